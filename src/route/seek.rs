//! A search from a start towards a target.

use bevy::math::IRect;

use super::{Question, error::PathError, estimate::Estimate, target::Target, trace::Trace};
use crate::{
    graph::{Graph, links::Flow, spot::Spot, view::View},
    map::area,
    meter::{Meter, Progress, ready},
    search::{
        ByCost, Ranking, Reached, Verdict,
        jumps::Jumps,
        scratch::Scratch,
        steps::{Pruning, Steps},
    },
};

/// Jumps pay while at most one open cell in this many stops them by its cost.
const UNEVEN_DIVISOR: u64 = 2;
/// A goal this many cells away or less is sought without landmarks at first: reading them misses
/// the cache, which costs more than they save in a short search.
const NEAR: i32 = 24;
const UNAIDED_STEPS: u64 = 64;
/// A smaller table stays in the cache, and so is read at once for a single goal.
const LARGE_TABLE_BYTES: usize = 1 << 19;

/// How a cell's successors are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Jumps,
    Steps(Pruning),
}

impl Stride {
    #[inline]
    pub fn fastest(graph: &Graph) -> Self {
        match Pruning::best_for(graph) {
            Pruning::Canonical if graph.uneven_cells() * UNEVEN_DIVISOR <= graph.open_cells() => {
                Self::Jumps
            }
            pruning => Self::Steps(pruning),
        }
    }
}

pub struct Seek {
    pub scratch: Scratch,
    pub target: Target,
    stride: Stride,
    /// What to report if no cell is left.
    failure: PathError,
    /// The steps to take before landmarks are read.
    unaided: u64,
}

impl Seek {
    #[inline]
    pub fn new(graph: &Graph, start: Spot, target: Target, stride: Stride) -> Self {
        let mut scratch = Scratch::new(graph);
        scratch.search(&ByCost).start_at(start);
        let is_near = |goal: Spot| (goal.xy() - start.xy()).abs().max_element() <= NEAR;
        let unaided = match target {
            Target::Cell(goal) if is_near(goal) => UNAIDED_STEPS,
            Target::Cells(ref goals) if goals.spots().iter().copied().any(is_near) => UNAIDED_STEPS,
            _ => 0,
        };
        Self {
            unaided,
            scratch,
            target,
            stride,
            failure: PathError::Unreachable,
        }
    }

    /// [`Self::advance`], by the estimate that the question asks for.
    #[inline]
    pub fn pursue(
        &mut self,
        question: Question,
        view: View,
        meter: &mut Meter,
    ) -> Progress<Result<Spot, PathError>> {
        let landmarks = question.atlas.landmarks.usable();
        let one_goal = matches!(self.target, Target::Cell(_));
        if landmarks.is_none_or(|(table, _)| one_goal && table.bytes() < LARGE_TABLE_BYTES) {
            self.unaided = 0;
        }
        loop {
            let (landmarks, steps) = match self.unaided {
                0 => (landmarks, u64::MAX),
                steps => (None, steps),
            };
            let estimate = Estimate::new(view.graph, landmarks, &self.target, question.options);
            let before = meter.spent();
            let progress = meter.lend(steps, |meter| {
                self.advance(question, view, &estimate, meter, |_| {})
            });
            self.unaided = self.unaided.saturating_sub(meter.spent() - before);
            if progress != Progress::Paused || meter.is_spent() {
                return progress;
            }
        }
    }

    /// Gives the spot of the target that was reached. `watch` sees each cell as it is closed.
    #[inline]
    pub fn advance(
        &mut self,
        question: Question,
        view: View,
        ranking: &impl Ranking,
        meter: &mut Meter,
        mut watch: impl FnMut(&Reached),
    ) -> Progress<Result<Spot, PathError>> {
        let (target, failure) = (&self.target, &mut self.failure);
        let limit = question.options.cost_limit();
        let key_bounds_cost = question.options.has_own_estimate();
        let judge = |reached: &Reached| {
            watch(reached);
            if reached.g > limit || (key_bounds_cost && reached.key > limit) {
                *failure = PathError::TooCostly;
                Verdict::Skip
            } else if target.holds(question, reached.spot) {
                Verdict::Stop(reached.spot)
            } else {
                Verdict::Expand
            }
        };
        let mut search = self.scratch.search(ranking);
        let end = ready!(match self.stride {
            Stride::Jumps => search.run(&jumps(view, target), meter, judge),
            Stride::Steps(pruning) => {
                let steps = Steps {
                    view,
                    flow: Flow::Forward,
                    pruning,
                };
                search.run(&steps, meter, judge)
            }
        });
        Progress::Done(end.ok_or(self.failure))
    }

    #[inline]
    pub fn trace(&self, graph: &Graph, end: Spot) -> Trace {
        let nodes = &self.scratch.nodes;
        Trace::new(nodes, end, graph.offset(), graph.rules, Flow::Forward)
    }
}

#[inline]
fn jumps<'a>(view: View<'a>, target: &'a Target) -> Jumps<'a> {
    let (goal_zone, goal_marks) = match target {
        Target::Cell(spot) => (area::single(spot.xy()), None),
        Target::Cells(marks) => (IRect::EMPTY, Some(&**marks)),
        Target::Sighted(sighted) => (sighted.zone, None),
    };
    Jumps {
        view,
        goal_zone,
        goal_marks,
    }
}
