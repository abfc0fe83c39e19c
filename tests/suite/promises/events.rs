//! Events are true, and nobody waits for ever for one.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    WILD_TICKS,
    play::Play,
    unit::{Body, Unit},
};
use crate::support::*;

/// All the searches of a game fit into this many steps.
const AMPLE_STEPS: u32 = 50_000;

#[derive(Clone, Debug)]
pub enum Aim {
    Goal(Goal),
    /// In the cell space of the unit's kind.
    Point(Vec2),
    /// The target is an index of a unit.
    Chase {
        target: usize,
        distance: f32,
    },
}

/// What a search that began in one tick was asked.
struct Question {
    model: Arc<Model>,
    start: IVec2,
    goal: Goal,
}

pub struct Order {
    pub aim: Aim,
    is_sliced: bool,
    priority: Priority,
    /// One for each tick so far.
    questions: Vec<Question>,
    /// How many ticks in a row it has been searching, with no event.
    waited: u32,
    /// The last event that was not one of the way.
    pub last: Option<Heard>,
    /// It has failed or stopped short since the game left it alone.
    pub was_refused: bool,
    pub was_stuck: bool,
    /// It has stood on an open cell since the game left it alone.
    pub was_free: bool,
    /// The request and the order that the plugin last saw before this one.
    replaced: Option<Box<(PathRequest, Self)>>,
}

impl Order {
    pub fn new(aim: Aim, is_sliced: bool, priority: Priority) -> Self {
        Self {
            aim,
            is_sliced,
            priority,
            questions: Vec::new(),
            waited: 0,
            last: None,
            was_refused: false,
            was_stuck: false,
            was_free: false,
            replaced: None,
        }
    }

    /// A request that is replaced and put back between two ticks has not changed.
    pub fn replacing(self, old: Option<(PathRequest, Self)>, request: &PathRequest) -> Self {
        let seen = old.and_then(|old| match old.1.questions.is_empty() {
            true => old.1.replaced,
            false => Some(Box::new(old)),
        });
        match seen {
            Some(seen) if seen.0 == *request => seen.1,
            replaced => Self { replaced, ..self },
        }
    }

    #[cfg(feature = "serde")]
    pub fn restart(&mut self) {
        *self = Self::new(self.aim.clone(), self.is_sliced, self.priority);
    }

    /// The goal in each tick of the slowest door's last round.
    pub fn recent_goals(&self) -> impl Iterator<Item = &Goal> {
        let goals = self.questions.iter().rev().take(64).map(|it| &it.goal);
        let mut last = None;
        goals.filter(move |&goal| last.replace(goal) != Some(goal))
    }

    /// The cells under obstacles in that time.
    pub fn recent_obstacles(&self) -> impl Iterator<Item = IRect> {
        self.questions
            .iter()
            .rev()
            .take(64)
            .flat_map(|it| it.model.obstacles.clone())
    }

    /// Whether a search that began in one of the last `ticks` can have found no route. It may have
    /// seen each cell at any moment since.
    fn may_lack_route(&self, ticks: usize) -> bool {
        let mut model = Model::clone(&self.questions.last().unwrap().model);
        self.questions.iter().rev().take(ticks).any(|question| {
            model.narrow_to(&question.model);
            !model.has_route(question.start, &question.goal)
        })
    }
}

impl Play {
    /// The goal of an order, with its target where that is now.
    pub fn goal(&self, world: &World, unit: &Unit, aim: &Aim) -> Goal {
        match *aim {
            Aim::Goal(ref goal) => goal.clone(),
            Aim::Point(point) => unit.cell_at(point).into(),
            Aim::Chase { target, distance } => {
                let target = &self.units[target];
                let body = target.kind.footprint(unit.cell_at(target.track.shown));
                let cell = match target.body == Body::Solid && !target.is_disabled(world) {
                    true => unit
                        .stairs(world)
                        .map_or(unit.cell(world), |it| it[1])
                        .clamp(body.min, body.max),
                    false => unit.cell_at(target.centre(world)),
                };
                Goal::Within { cell, distance }
            }
        }
    }

    pub fn note_question(&mut self, world: &World, index: usize) {
        let unit = &self.units[index];
        let Some(order) = &unit.order else { return };
        let question = Question {
            model: unit.track.footing.model().clone(),
            start: unit.cell_at(unit.track.start),
            goal: self.goal(world, unit, &order.aim),
        };
        self.units[index]
            .order
            .as_mut()
            .unwrap()
            .questions
            .push(question);
    }

    pub fn check_events(
        &mut self,
        world: &World,
        index: usize,
        heard: &[Heard],
        is_stuck: bool,
    ) -> Result<(), String> {
        if self.units[index].squad.is_some() {
            self.hear_member(heard, is_stuck);
            return Ok(());
        }
        let is_told = |it: &&Heard| !matches!(it, Heard::Entered(_) | Heard::LinkReached(..));
        let told: Vec<_> = heard.iter().filter(is_told).copied().collect();
        let Some(mut order) = self.units[index].order.take() else {
            return require(told.is_empty() && !is_stuck, "an event without an order");
        };
        let unit = &self.units[index];
        let status = world.get::<PathStatus>(unit.entity);
        let is_waiting = status == Some(&PathStatus::Searching) && told.is_empty() && !is_stuck;
        order.waited = if is_waiting { order.waited + 1 } else { 0 };
        let patience = 32 + AMPLE_STEPS / self.budget;
        // Others may search again in every tick, and then it gets only its share.
        let turns = if order.priority == Priority::Low {
            3
        } else {
            1
        };
        require(
            order.waited <= turns * patience || order.was_stuck,
            "it starves",
        )?;
        let is_due = !order.is_sliced && order.questions.len() == 1;
        require(!is_due || !told.is_empty(), "a plain request waits")?;

        // With an ample budget every search ends in the tick in which it began.
        let age = if self.budget < AMPLE_STEPS {
            patience as usize
        } else {
            1
        };
        for &event in &told {
            let is_true = match event {
                Heard::Arrived => self.is_there(world, unit, &order.aim),
                Heard::Failed(_) => order.may_lack_route(age),
                Heard::StoppedShort => order.may_lack_route(usize::MAX),
                _ => true,
            };
            require(is_true, &format!("a false event for {:?}", order.aim))?;
            let is_refusal = matches!(event, Heard::Failed(_) | Heard::StoppedShort);
            order.was_refused |= is_refusal && self.tick() >= WILD_TICKS;
            order.last = Some(event);
        }
        order.was_stuck |= is_stuck;
        let is_free = unit.track.footing.model().is_open(unit.cell(world));
        order.was_free |= is_free && self.tick() >= WILD_TICKS;
        let has_ended = told.contains(&Heard::Arrived) && !matches!(order.aim, Aim::Chase { .. });
        require(has_ended == status.is_none(), "only arrival ends an order")?;
        self.units[index].order = (!has_ended).then_some(order);
        Ok(())
    }

    fn is_there(&self, world: &World, unit: &Unit, aim: &Aim) -> bool {
        // One that something else moves arrives within a tenth of a cell, which may be over a border.
        if matches!(*aim, Aim::Point(point) if point.distance(unit.point(world)) <= 0.1) {
            return true;
        }
        let goal = self.goal(world, unit, aim);
        let is_in_group = matches!(goal, Goal::Cell(_))
            && match unit.body {
                Body::Soft => self.is_jostled(world, unit, unit.centre(world), 0.5),
                Body::Holder => self.is_beside_holder(world, unit),
                _ => false,
            };
        unit.track.footing.model().is_at(&goal, unit.cell(world)) || is_in_group
    }

    /// The other may be stepping to or from the cell beside it.
    fn is_beside_holder(&self, world: &World, unit: &Unit) -> bool {
        let body = |it: &Unit| it.kind.footprint(it.cell(world));
        let mut others = self
            .units
            .iter()
            .filter(|it| it.entity != unit.entity && it.body == Body::Holder);
        others.any(|it| crate::support::gap(body(it), body(unit)).max_element() <= 2)
    }

    /// Whether another member of its crowd is at most `gap` cells from touching it, if it stands there.
    pub fn is_jostled(&self, world: &World, unit: &Unit, centre: Vec2, gap: f32) -> bool {
        let reach = |it: &Unit| it.radius + it.offset();
        self.units.iter().any(|other| {
            let distance = unit
                .track
                .footing
                .model()
                .distance(other.centre(world), centre);
            other.entity != unit.entity
                && other.body == unit.body
                && distance <= reach(unit) + reach(other) + gap
        })
    }
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| fault.into())
}
