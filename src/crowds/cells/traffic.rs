//! Moves the holders through one tick: walk, choose the next steps, and walk on.

use std::collections::VecDeque;

use bevy::math::{IVec2, Vec2};

use super::{
    board::Board,
    errand::Upkeep,
    guide::{Course, Survey},
    holder::{Holder, Id, Lead, Mobility, Step, StepKind},
    round::{Decisions, Hindrance, Round},
};
use crate::{
    agents::agent::AtLinks,
    graph::Graph,
    grid::NavGrid,
    meter::{Meter, Progress},
};

/// The most steps that a holder takes in one tick.
const MOST_ROUNDS: usize = 64;
/// How long a holder may find no way before it is stuck, and then between its tries at a new one.
const PATIENCE_SECONDS: f32 = 2.0;
/// So many tows without progress use up that patience too.
const PATIENCE_TOWS: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Entered(IVec2),
    LinkStarted {
        from: IVec2,
        to: IVec2,
    },
    /// It has begun or ended a step.
    Stepped,
    Walked,
    /// It has no way back to its path.
    Lost,
    /// A fixed holder has the last cell of its path.
    Taken(IVec2),
    Stuck,
}

pub struct Traffic {
    pub board: Board,
    pub happenings: Vec<(Id, Happening)>,
    decisions: Decisions,
    /// Those who need a guide. The survey is that of the first, for the cell given.
    unguided: VecDeque<Id>,
    surveyed: Option<IVec2>,
    survey: Survey,
    /// Those between cells who have time left in this tick.
    striding: Vec<Id>,
    /// Those at rest who have an order.
    ready: Vec<Id>,
    tickets: u64,
    random: fastrand::Rng,
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            board: Board::default(),
            happenings: Vec::new(),
            decisions: Decisions::default(),
            unguided: VecDeque::new(),
            surveyed: None,
            survey: Survey::default(),
            striding: Vec::new(),
            ready: Vec::new(),
            tickets: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }
}

impl Traffic {
    pub fn next_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    /// To be called when a holder's order is replaced or removed.
    pub fn drop_survey(&mut self, id: Id) {
        if self.unguided.front() == Some(&id) {
            self.surveyed = None;
        }
    }

    pub fn tick(&mut self, seconds: f32, grid: &NavGrid) {
        let graphs = &crate::crowds::graphs(grid);
        self.ready.clear();
        for (id, holder) in self.board.iter_mut() {
            (holder.time_left, holder.heading) = (seconds, Vec2::ZERO);
            if holder.step.is_some() {
                self.striding.push(id);
            } else if holder.errand.is_some() {
                self.ready.push(id);
            }
        }
        self.walk();
        for round in 0..MOST_ROUNDS {
            self.end_errands();
            self.choose_steps(graphs);
            self.note_trouble(if round == 0 { seconds } else { 0.0 });
            self.start_steps(grid);
            if self.walk() == 0 {
                break;
            }
        }
    }

    fn end_errands(&mut self) {
        for &id in &self.ready {
            let holder = &mut self.board[id];
            if holder.is_ready()
                && holder
                    .errand
                    .as_ref()
                    .is_some_and(|it| it.is_walked(holder.at))
            {
                // Nobody pushes it off its goal before the game has seen it there.
                (holder.errand, holder.time_left) = (None, 0.0);
                self.happenings.push((id, Happening::Walked));
            }
        }
    }

    pub fn queue_unguided(&mut self) {
        for (id, holder) in self.board.iter_mut() {
            if let Some(errand) = holder
                .errand
                .as_mut()
                .filter(|it| it.upkeep == Upkeep::Outdated)
            {
                errand.upkeep = Upkeep::Queued;
                self.unguided.push_back(id);
            }
        }
    }

    pub fn make_guides(&mut self, graphs: &[&Graph], meter: &mut Meter) {
        while let Some(&id) = self.unguided.front() {
            if let Some(holder) = self.board.get(id)
                && let Some(errand) = holder
                    .errand
                    .as_deref()
                    .filter(|it| it.upkeep == Upkeep::Queued)
            {
                let at = *self.surveyed.get_or_insert_with(|| {
                    self.survey.reset();
                    holder.at
                });
                let graph = graphs[holder.build.walker];
                let Progress::Done(guide) =
                    self.survey.run((at, errand), graph, &self.board, meter)
                else {
                    return;
                };
                if guide.course == Course::ThroughFixedHolders
                    && self.board.has_fixed_owner(holder.footprint(errand.end()))
                {
                    self.happenings.push((id, Happening::Taken(errand.end())));
                }
                let holder = &mut self.board[id];
                if let Some(errand) = &mut holder.errand {
                    // Where there is no way at all, to look again at once would be in vain.
                    let is_worth_reading = guide.cost(at).is_some() && guide.end >= errand.passed;
                    (errand.guide, errand.upkeep) = (Some(guide), Upkeep::Current);
                    if is_worth_reading {
                        errand.advance(holder.at);
                    } else if errand.cost(at).is_none() {
                        self.happenings.push((id, Happening::Lost));
                    }
                }
            }
            self.surveyed = None;
            self.unguided.pop_front();
        }
    }

    fn choose_steps(&mut self, graphs: &[&Graph]) {
        let ticket = |holder: &Holder| {
            let errand = holder.errand.as_ref()?;
            let is_guided = errand.upkeep == Upkeep::Current
                || errand.cost(holder.at).is_some() && errand.guide.as_ref()?.end > errand.passed;
            (holder.is_ready() && is_guided).then_some(errand.ticket)
        };
        let tickets = self
            .ready
            .iter()
            .filter_map(|&id| Some((ticket(&self.board[id])?, id)));
        let mut queue: Vec<_> = tickets.collect();
        queue.sort_unstable();
        let mut round = Round {
            board: &self.board,
            graphs,
            decisions: &mut self.decisions,
            random: &mut self.random,
            leader: 0,
        };
        round.play(queue.into_iter().map(|(_, id)| id));
    }

    fn note_trouble(&mut self, seconds: f32) {
        for &(id, tow) in &self.decisions.tows {
            if let Some(errand) = &mut self.board[id].errand {
                if errand.tow.is_none() {
                    errand.trouble.seconds += PATIENCE_SECONDS / PATIENCE_TOWS;
                }
                errand.tow = tow;
            }
        }
        for &(id, why) in &self.decisions.hindered {
            let at = self.board[id].at;
            let Some(errand) = &mut self.board[id].errand else {
                continue;
            };
            let knows_of_no_way = errand.guide.as_ref().is_some_and(|guide| {
                guide.course == Course::ThroughFixedHolders || guide.cost(at).is_none()
            });
            if why == Hindrance::Fixed && !knows_of_no_way {
                errand.outdate();
            } else if why <= Hindrance::DeadEnd || knows_of_no_way {
                errand.trouble.seconds += seconds;
            }
            if errand.trouble.seconds >= PATIENCE_SECONDS {
                if errand.trouble.setbacks == 0 {
                    self.happenings.push((id, Happening::Stuck));
                }
                // Those whom it has held up now go first.
                self.tickets += 1;
                (errand.ticket, errand.tow) = (self.tickets, None);
                errand.trouble.seconds = 0.0;
                errand.trouble.setbacks += 1;
                errand.outdate();
            }
        }
    }

    fn start_steps(&mut self, grid: &NavGrid) {
        let mut steps = Vec::with_capacity(self.decisions.steps.len());
        for &(id, choice) in &self.decisions.steps {
            let holder = &mut self.board[id];
            let (from, to, kind) = (holder.at, choice.to, choice.kind);
            if let Some(errand) = &mut holder.errand {
                errand.advance(to);
            }
            if kind == StepKind::Link {
                self.happenings
                    .push((id, Happening::LinkStarted { from, to }));
                if holder.build.at_links == AtLinks::Wait {
                    holder.build.mobility = Mobility::Fixed;
                }
            }
            let mut step = Step::new(from, kind, holder.step_seconds);
            let (graph, layout) = (
                &grid.walker_at(holder.build.walker).atlas.graph,
                grid.layout(),
            );
            let [leaving, entering] = [from, to].map(|cell| holder.build.gait.drag(graph, cell));
            let length = layout.span(step.span(to)).length() / layout.cell_length();
            step.seconds *= length * leaving.midpoint(entering);
            steps.push((id, to, step));
        }
        self.board.start_steps(&steps);
        self.striding.extend(steps.iter().map(|&(id, ..)| id));
        self.happenings
            .extend(steps.iter().map(|&(id, ..)| (id, Happening::Stepped)));
        self.ready.retain(|&id| self.board[id].step.is_none());
    }

    /// Spends the time that the holders have left on their steps. Returns how many ended.
    fn walk(&mut self) -> usize {
        self.find_reaches();
        let earlier = self.ready.len();
        for id in self.striding.drain(..) {
            let holder = &mut self.board[id];
            let cell = holder.cell();
            let Some(step) = &mut holder.step else {
                continue;
            };
            let (gain, has_ended) = (step.reach - step.progress, step.reach == 1.0);
            let stride = step.span(holder.at) * gain;
            if let Some(way) = stride.try_normalize() {
                holder.heading = way * (holder.heading.length() + stride.length());
            }
            holder.time_left = if has_ended {
                holder.time_left - gain * step.seconds
            } else {
                0.0
            };
            step.progress = step.reach;
            if holder.cell() != cell {
                self.happenings
                    .push((id, Happening::Entered(holder.cell())));
            }
            if has_ended {
                self.board.finish_step(id);
                self.happenings.push((id, Happening::Stepped));
                self.ready.push(id);
            }
        }
        self.ready.len() - earlier
    }

    /// Each gets as far as its time allows, and no further than one whose cell it is entering.
    fn find_reaches(&mut self) {
        let mut followers = Vec::new();
        for &id in &self.striding {
            let holder = &mut self.board[id];
            if let Some(step) = holder.step.as_mut().filter(|_| holder.time_left > 0.0) {
                step.reach = (step.progress + holder.time_left / step.seconds).min(1.0);
                followers.extend((step.lead == Lead::Another).then_some(id));
            }
        }
        while let Some(id) = followers.pop() {
            let steps = self
                .board
                .leaders(id)
                .filter_map(|leader| self.board[leader].step);
            let limit = steps.fold(1.0, |limit, step| step.reach.min(limit));
            if let Some(step) = self.board[id]
                .step
                .as_mut()
                .filter(|step| step.reach > limit.max(step.progress))
            {
                step.reach = limit.max(step.progress);
                followers.extend(self.board.followers(id));
            }
        }
    }
}
