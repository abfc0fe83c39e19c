//! Decides each agent's step.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    agent::{Agent, AtLinks, CellEvents, Drive},
    cruise::{self, Company, Unusual},
    events::{Report, Reports},
};
use crate::{
    grid::NavGrid,
    map::{
        area,
        layout::{Plane, Projection},
        line,
    },
    requests::{
        audit,
        path::{Ahead, End, Footing, Path, Stretch},
        place::{Hierarchy, Places},
    },
    smoothing::clearance::Body,
};

/// A body that is this near to where it should be has not been moved. In cells.
pub const IN_PLACE: f32 = 0.02;
/// Further than this from its line, it needs a new path even if the way on is clear. In cells.
const FURTHEST_OFF_LINE: f32 = 2.0;
/// A soft body that has made way at the end of its path stays within this distance. In cells.
const FURTHEST_OFF_END: f32 = 1.0;
/// Any more, and a step could be infinite.
pub const HIGHEST_SPEED: f32 = 1e18;

/// Decides the steps of agents that something else moves too. A crowd pushes about those that are
/// `Jostled`, and itself decides every step of those that are `Led`.
pub fn steer<Jostled: Component, Led: Component>(world: &mut World) {
    decide(world, cruise::loose::<Jostled, Led>);
}

/// Runs `shortcut`, and decides the steps that it leaves over.
pub fn decide<M>(world: &mut World, shortcut: impl IntoSystem<(), Vec<Unusual>, M> + 'static) {
    // The game's systems may have edited the grid since planning.
    audit::catch_up(world);
    // Without time or a grid, nothing walks.
    let unusual = world.run_system_cached(shortcut).unwrap_or_default();
    if !unusual.is_empty() {
        let _ = world.run_system_cached_with(decide_in_full, unusual);
    }
}

/// What all agents share in one tick.
pub struct Tick<'a> {
    pub grid: &'a NavGrid,
    pub plane: Plane,
    pub seconds: f32,
    /// The square of [`IN_PLACE`], in world units.
    in_place: f32,
    pub cell_length: f32,
    projection: Projection,
}

impl<'a> Tick<'a> {
    pub fn new(grid: &'a NavGrid, time: &Time) -> Self {
        let (layout, projection) = (grid.layout(), grid.default_walker().projection());
        let cell = layout
            .x_axis
            .length_squared()
            .min(layout.y_axis.length_squared());
        Self {
            grid,
            plane: projection.plane(),
            seconds: time.delta_secs(),
            in_place: cell * IN_PLACE * IN_PLACE,
            cell_length: layout.cell_length(),
            projection,
        }
    }

    /// Whether two positions lie in the same cell.
    #[inline]
    pub fn is_one_cell(&self, a: Vec3, b: Vec3) -> bool {
        let cell = |position| area::cell_at(self.projection.to_cell_space(position));
        a.is_finite() && cell(a) == cell(b)
    }

    #[inline]
    pub fn is_in_place(&self, position: Vec3, expected: Vec3) -> bool {
        let level = self.plane.at_height_of(position, expected);
        level.distance_squared(expected) <= self.in_place
    }
}

/// How closely an agent keeps to its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Following {
    Tight,
    Loose,
    /// A crowd moves it and keeps it out of walls, so its way on is checked only once a cell.
    Jostled,
}

/// One agent in one tick.
pub struct Walk<'a> {
    pub tick: &'a Tick<'a>,
    pub agent: &'a mut Agent,
    pub path: &'a mut Path,
    pub speed: f32,
    pub following: Following,
    entity: Entity,
    reports: &'a mut Vec<(Entity, Report)>,
}

fn decide_in_full(
    In(unusual): In<Vec<Unusual>>,
    time: Res<Time>,
    grid: Res<NavGrid>,
    mut walkers: Query<(&mut Agent, &mut Path, &Transform, Option<&ChildOf>)>,
    places: Places,
    mut reports: ResMut<Reports>,
    mut bad_speed: Local<Option<Entity>>,
) {
    let tick = &Tick::new(&grid, &time);
    for (entity, company) in unusual {
        let Ok((agent, mut path, transform, parent)) = walkers.get_mut(entity) else {
            continue;
        };
        let mut walk = Walk {
            tick,
            speed: checked_speed(entity, &agent, &mut bad_speed),
            following: match (company, agent.drive) {
                (Company::Crowd, _) => Following::Jostled,
                (Company::None, Drive::Game) => Following::Loose,
                (Company::None, Drive::Plugin) => Following::Tight,
            },
            agent: agent.into_inner(),
            path: path.bypass_change_detection(),
            entity,
            reports: &mut reports.0,
        };
        walk.decide(places.position(transform, parent));
    }
}

/// Warns of the first agent whose speed is no speed.
pub fn checked_speed(entity: Entity, agent: &Agent, warned: &mut Option<Entity>) -> f32 {
    let speed = agent.speed;
    if speed >= 0.0 {
        return speed.min(HIGHEST_SPEED);
    }
    if warned.replace(entity).is_none() {
        log::warn!("agent {entity} stands still: its speed is {speed}, not 0 or more");
    }
    0.0
}

/// An agent that has lost its path stands, and from then on costs nothing.
pub fn come_to_rest(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        (agent.velocity, agent.step) = (Vec3::ZERO, None);
        if agent.cell_events != CellEvents::Off {
            agent.cell_events = CellEvents::On(None);
        }
    }
}

impl Walk<'_> {
    fn decide(&mut self, position: Vec3) {
        (self.agent.velocity, self.agent.step) = (Vec3::ZERO, None);
        if self.agent.is_paused() {
            return;
        }
        let (plane, before) = (self.tick.plane, self.path.at);
        let mut here = plane.at_height_of(position, before);
        if self.path.footing == Footing::InLink {
            self.path.footing = Footing::OnLine;
            self.agent.step = Some(plane.at_height_of(before, position));
            here = before;
        }
        // A step begins on the line, so that neither rounding nor a slow push adds up.
        let slack = match self.following {
            Following::Tight => self.tick.in_place,
            Following::Loose | Following::Jostled => 0.0,
        };
        if here.distance_squared(before) <= slack {
            here = before;
        } else if (self.following == Following::Jostled && self.tick.is_one_cell(here, before))
            || self.take_up_line(here)
        {
            self.path.move_to(here);
        } else {
            return;
        }
        let reached = match self.following {
            Following::Tight => self.walk_tight(),
            Following::Loose | Following::Jostled => self.walk_loose(),
        };
        if reached != here {
            self.agent.step = Some(plane.at_height_of(reached, position));
        }
        if self.path.ahead == Ahead::Nothing
            && self.path.end != End::Open
            && !self.agent.is_paused()
        {
            self.report(Report::AtEnd);
        }
    }

    /// Says whether an agent that something else has moved can go on. If not, it asks for a new path.
    #[cold]
    fn take_up_line(&mut self, here: Vec3) -> bool {
        let walker = self.path.walker(self.tick.grid);
        let (point, Stretch { from, to, .. }) =
            (walker.projection().to_cell_space(here), self.path.leg());
        let can_go_on = match self.path.ahead {
            Ahead::Walk(_) => {
                let off = point.distance(from.lerp(to, line::nearest_fraction(from, to, point)));
                let sight = Body {
                    view: (&walker.atlas.graph).into(),
                    radius: 0.0,
                };
                off <= IN_PLACE || (off <= FURTHEST_OFF_LINE && sight.clears(point, to))
            }
            Ahead::Nothing if self.following == Following::Jostled => {
                point.distance(from) <= FURTHEST_OFF_END
            }
            Ahead::Link(_) | Ahead::Nothing => area::cell_at(point) == area::cell_at(from),
        };
        if !can_go_on || !point.is_finite() {
            self.path.halt();
            self.report(Report::Strayed);
            return false;
        }
        true
    }

    pub fn report(&mut self, report: Report) {
        self.reports.push((self.entity, report));
    }

    /// Where it is, in its own cell space.
    pub fn point(&self) -> Vec2 {
        let projection = self.path.walker(self.tick.grid).projection();
        projection.to_cell_space(self.path.at)
    }

    /// What its speed is divided by in a cell.
    pub fn drag(&self, cell: IVec2) -> f32 {
        let graph = &self.path.walker(self.tick.grid).atlas.graph;
        self.agent.gait.drag(graph, cell)
    }

    /// Takes note that it is in a cell.
    pub fn enter(&mut self, cell: IVec2) {
        if let CellEvents::On(current) = &mut self.agent.cell_events
            && current.replace(cell).is_some_and(|before| before != cell)
        {
            self.report(Report::Entered(cell));
        }
    }

    /// Takes the link that is ahead, or waits at it. Returns where that leaves its body.
    pub fn take_link(&mut self, exit: Vec3) -> Vec3 {
        let Stretch { from, to, .. } = self.path.leg();
        let (from, to) = (area::cell_at(from), area::cell_at(to));
        self.enter(from);
        self.report(Report::Link(from, to));
        let entrance = std::mem::replace(&mut self.path.at, exit);
        self.path.pass();
        if self.agent.at_links == AtLinks::Wait {
            self.agent.pause();
            self.agent.velocity = Vec3::ZERO;
            self.path.footing = Footing::InLink;
            return entrance;
        }
        self.enter(to);
        exit
    }
}
