//! One occupant of the table, and the step that it is taking.

use super::throttle::Throttle;
use crate::agent::components::Agent;
use crate::agent::doors::Doors;
use crate::avoidance::rules::Standing;
use crate::map::cells::Map;
use crate::topology::shape::CellShape;
use bevy::{
    ecs::entity::Entity,
    math::{IRect, IVec2, Vec2, Vec3},
};

use super::route::Route;
use crate::{
    agent::{
        components::{AtLinks, Gait},
        escape::Surroundings,
    },
    request::path::Path,
    topology::area,
};

/// A holder is never shown this near to the middle of a step, where rounding could put it in a
/// cell that another holds.
const BORDER_GAP: f32 = 1.0 / 64.0;
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// The most seconds that a step takes. The limit keeps times finite.
const SLOWEST_STEP: f32 = 1e9;

/// A holder's index in the table's list.
pub type HolderId = usize;

pub struct Holder {
    pub entity: Entity,
    pub spec: HolderSpec,
    /// The cell that the holder stands on, or is stepping to.
    pub at: IVec2,
    pub step: Option<HolderStep>,
    pub route: Option<Box<Route>>,
    /// The entity has a newer path, which waits until the route's detour has ended.
    pub has_newer_path: bool,
    pub way_out: Option<Box<Escape>>,
    /// About how long a straight step takes.
    pub step_seconds: f32,
    /// The part of this tick that the holder has not yet spent walking, in seconds.
    pub time_left: f32,
    /// How far the holder has walked in this tick, in the direction of its last step.
    pub heading: Vec2,
    /// The position that the holder's entity was last given, and its point at that time.
    pub shown: Vec3,
    pub shown_point: Vec2,
    /// What the path's cursor leads to, until the step or the path changes.
    pub waypoint: Option<Vec2>,
    pub standing: Standing,
    /// The goal at which it last arrived, with others or alone.
    pub gathered_at: Option<IVec2>,
    pub throttle: Option<Box<Throttle>>,
    pub doors: Option<Box<Doors>>,
}

/// A holder's way out of a wall.
pub struct Escape {
    /// What is left of it. The last cell is the exit.
    pub cells: Vec<IVec2>,
    /// The cells that it was allowed to cross.
    pub surroundings: Option<Surroundings>,
}

/// How a holder moves.
#[derive(Clone, Copy)]
pub struct HolderSpec {
    /// The index of the holder's graph.
    pub walker: usize,
    /// The side of the holder's footprint.
    pub size: i32,
    pub shape: CellShape,
    /// A fixed holder starts no step, so others must go around it.
    pub is_fixed: bool,
    pub gait: Gait,
    pub at_links: AtLinks,
}

impl HolderSpec {
    pub fn new(walker: usize, size: i32, shape: CellShape) -> Self {
        Self {
            walker,
            size,
            shape,
            is_fixed: true,
            gait: Gait::Even,
            at_links: AtLinks::Cross,
        }
    }
}

#[derive(Clone, Copy)]
pub struct HolderStep {
    pub from: IVec2,
    pub kind: StepKind,
    /// From 0 to 1. A step is never ahead of the step of a holder whose cell this step enters.
    pub progress: f32,
    /// How long the whole step takes at the holder's own pace.
    pub seconds: f32,
    /// The progress that the step will have made when the holders have walked.
    pub reach: f32,
    /// Whether another holder was still leaving the end of the step when it began.
    pub follows: bool,
    /// It crosses a link that is walked.
    pub is_stairs: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    Walk,
    Link,
    /// From this point to the centre of the holder's own cell. Nobody follows such a step.
    Centre(Vec2),
}

impl Holder {
    /// A holder that takes one second for each step until it is given a pace.
    pub fn new(entity: Entity, spec: HolderSpec, at: IVec2, step: Option<HolderStep>) -> Self {
        Self {
            entity,
            spec,
            at,
            step,
            route: None,
            has_newer_path: false,
            way_out: None,
            step_seconds: 1.0,
            time_left: 0.0,
            heading: Vec2::ZERO,
            shown: Vec3::NAN,
            shown_point: Vec2::NAN,
            waypoint: None,
            standing: Standing::default(),
            gathered_at: None,
            throttle: None,
            doors: None,
        }
    }

    /// Changes the holder's pace, for the step that it is taking too.
    pub fn set_step_seconds(&mut self, seconds: f32) {
        let seconds = seconds.min(SLOWEST_STEP);
        if let Some(step) = self.step.as_mut().filter(|_| seconds != self.step_seconds) {
            step.seconds *= seconds / self.step_seconds;
        }
        self.step_seconds = seconds;
    }

    #[inline]
    pub fn set_standing(&mut self, standing: Standing) {
        if std::mem::replace(&mut self.standing, standing) != standing
            && let Some(route) = &mut self.route
        {
            route.standing = standing;
        }
    }

    /// Takes the agent's limits, and the ground that it waits before.
    #[inline]
    pub fn take_limits(&mut self, agent: &Agent) {
        if self.doors.as_deref() != agent.doors.as_ref() {
            self.doors = agent.doors.clone().map(Box::new);
        }
        match agent.momentum {
            Some(momentum) => {
                **self.throttle.get_or_insert_default() = Throttle {
                    momentum,
                    scale: agent.scale(),
                }
            }
            None => self.throttle = None,
        }
    }

    /// The cell for which it must wait before a step to `to`.
    #[inline]
    pub fn door_before(&self, map: &Map, to: IVec2) -> Option<IVec2> {
        self.doors
            .as_ref()?
            .before_step(map, self.at, to, self.spec.size)
    }

    /// Whether it will not make way for this route.
    #[inline]
    pub fn bars(&self, route: &Route) -> bool {
        let is_too_heavy = self.route.is_none()
            && !route.pushes_heavier
            && self.standing.outweighs(route.standing);
        // A chaser that pushed its own target would never catch it.
        self.spec.is_fixed
            || route.target == Some(self.entity)
            || is_too_heavy
            || (self.standing.team != route.standing.team && self.step.is_none())
    }

    /// Whether the holder could start a step.
    pub fn is_ready(&self) -> bool {
        self.step.is_none() && !self.spec.is_fixed
    }

    /// Whether the holder has walked this path, and is no longer at its end.
    pub fn has_left(&self, path: &Path) -> bool {
        self.route.is_none() && path.plan.cells.end() != self.at
    }

    /// The cost to go from a cell, if the holder's field knows it.
    pub fn cost(&self, cell: IVec2) -> Option<u64> {
        self.route.as_ref()?.cost(cell)
    }

    pub fn footprint(&self, anchor: IVec2) -> IRect {
        area::footprint(anchor, self.spec.size)
    }

    /// The cells that the holder is leaving. A step to a centre may cut through any on its way.
    pub fn leaving(&self) -> Option<IRect> {
        let step = self.step?;
        let from = self.footprint(step.from);
        Some(match step.is_centring() {
            true => from.union(self.footprint(self.at)),
            false => from,
        })
    }

    /// Where the holder is, in cell space.
    pub fn point(&self) -> Vec2 {
        let end = self.at.as_vec2();
        let Some(step) = self.step else {
            return end;
        };
        // One with limits must not be seen to jump, so it keeps only the gap that rounding needs.
        let gap = if self.throttle.is_some() {
            (end.abs().max_element() * ROUNDING).clamp(BORDER_GAP.powi(3), BORDER_GAP)
        } else {
            BORDER_GAP
        };
        let clear_of_border = if step.is_past_border() {
            step.progress.max(0.5 + gap)
        } else {
            step.progress.min(0.5 - gap)
        };
        match step.kind {
            StepKind::Walk => step.from.as_vec2().lerp(end, clear_of_border),
            StepKind::Link => self.cell().as_vec2(),
            StepKind::Centre(start) => start.lerp(end, step.progress),
        }
    }

    /// The cell in which [`Self::point`] lies.
    pub fn cell(&self) -> IVec2 {
        match self.step {
            Some(step) if step.is_centring() => self.spec.shape.cell_at(self.point()),
            Some(step) if !step.is_past_border() => step.from,
            _ => self.at,
        }
    }

    pub fn seconds_until_rest(&self) -> f32 {
        self.step
            .map_or(0.0, |step| (1.0 - step.progress) * step.seconds)
    }
}

impl HolderStep {
    pub fn new(from: IVec2, kind: StepKind, seconds: f32) -> Self {
        Self {
            from,
            kind,
            progress: 0.0,
            seconds,
            reach: 0.0,
            follows: false,
            is_stairs: false,
        }
    }

    /// The vector from the step's start to its end, which is `to`. A link covers no ground.
    pub fn span(self, to: IVec2) -> Vec2 {
        match self.kind {
            StepKind::Walk => (to - self.from).as_vec2(),
            StepKind::Link => Vec2::ZERO,
            StepKind::Centre(start) => to.as_vec2() - start,
        }
    }

    pub fn is_centring(self) -> bool {
        matches!(self.kind, StepKind::Centre(_))
    }

    pub fn is_past_border(self) -> bool {
        self.progress > 0.5
    }
}

/// A body's move from one footprint to another.
#[derive(Clone, Copy)]
pub struct BodyMove {
    pub from: IRect,
    pub to: IRect,
}

impl BodyMove {
    /// Whether the two swap places, cross on a diagonal, or turn too sharply around each other.
    ///
    /// One may follow the other through a turn of 90 degrees, or of 135 if `is_tight`. Then the two
    /// brush against each other, but that may be the only way past.
    pub fn collides_with(self, other: Self, is_tight: bool) -> bool {
        let enters = |a: Self, b: Self| area::overlap(a.to, b.from).is_some();
        // Halfway, and in half cells. To follow around a right angle is to share one quarter.
        let low = (self.from.min + self.to.min).max(other.from.min + other.to.min);
        let high = (self.from.max + self.to.max).min(other.from.max + other.to.max) + 2;
        let shared_quarters = (high - low).max(IVec2::ZERO).element_product();
        let allowed = if is_tight { 2 } else { 1 };
        (enters(self, other) && enters(other, self)) || shared_quarters > allowed
    }
}
