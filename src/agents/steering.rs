//! Decides each agent's step.

use bevy::prelude::*;

use super::{
    agent::{Agent, AtLinks, CellEvents, Drive, Gait},
    events::{Report, Reports},
};
use crate::{
    grid::NavGrid,
    map::{area, cost, layout::Plane, line},
    requests::{
        audit,
        path::{Ahead, End, Footing, Path, Stretch},
        place::{Hierarchy, Places},
    },
    smoothing::clearance::Body,
};

/// A body that is this near to where it should be has not been moved. In cells.
const IN_PLACE: f32 = 0.02;
/// Further than this from its line, it needs a new path even if the way on is clear. In cells.
const FURTHEST_OFF_LINE: f32 = 2.0;
/// Any more, and a step could be infinite.
const HIGHEST_SPEED: f32 = 1e18;

pub fn steer(world: &mut World) {
    // The game's systems may have edited the grid since planning.
    audit::catch_up(world);
    // Without `Time`, nothing walks.
    let _ = world.run_system_cached(steer_agents);
}

/// What all agents share in one tick.
pub struct Tick<'a> {
    pub grid: &'a NavGrid,
    pub plane: Plane,
    pub seconds: f32,
    /// The square of [`IN_PLACE`], in world units.
    in_place: f32,
}

/// One agent in one tick.
pub struct Walk<'a> {
    pub tick: &'a Tick<'a>,
    pub agent: &'a mut Agent,
    pub path: &'a mut Path,
    pub speed: f32,
    entity: Entity,
    reports: &'a mut Vec<(Entity, Report)>,
}

fn steer_agents(
    time: Res<Time>,
    grid: Option<Res<NavGrid>>,
    mut agents: Query<(
        Entity,
        &mut Agent,
        Option<&mut Path>,
        &Transform,
        Option<&ChildOf>,
    )>,
    places: Places,
    mut reports: ResMut<Reports>,
    mut bad_speed: Local<Option<Entity>>,
) {
    let tick = grid.as_deref().map(|grid| {
        let (layout, plane) = (grid.layout(), grid.default_walker().projection().plane());
        let cell = layout
            .x_axis
            .length_squared()
            .min(layout.y_axis.length_squared());
        Tick {
            grid,
            plane,
            seconds: time.delta_secs(),
            in_place: cell * IN_PLACE * IN_PLACE,
        }
    });
    let reports = &mut reports.0;
    agents
        .iter_mut()
        .for_each(|(entity, mut agent, path, transform, parent)| {
            let (Some(tick), Some(mut path)) = (&tick, path) else {
                return rest(&mut agent);
            };
            let mut speed = agent.speed.min(HIGHEST_SPEED);
            if agent.speed < 0.0 || agent.speed.is_nan() {
                speed = 0.0;
                bad_speed.get_or_insert_with(|| {
                    log::warn!(
                        "agent {entity} stands still: its speed is {}, not 0 or more",
                        agent.speed
                    );
                    entity
                });
            }
            let mut walk = Walk {
                tick,
                agent: &mut agent,
                path: path.bypass_change_detection(),
                speed,
                entity,
                reports,
            };
            walk.decide(places.position(transform, parent));
        });
}

/// Leaves an agent that is already at rest unchanged.
#[inline]
fn rest(agent: &mut Mut<Agent>) {
    if agent.velocity != Vec3::ZERO || agent.step.is_some() {
        (agent.velocity, agent.step) = (Vec3::ZERO, None);
    }
    if let CellEvents::On(Some(_)) = agent.cell_events {
        agent.cell_events = CellEvents::On(None);
    }
}

impl Walk<'_> {
    #[inline]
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
        let slack = match self.agent.drive {
            Drive::Plugin => self.tick.in_place,
            Drive::Game => 0.0,
        };
        if here.distance_squared(before) <= slack {
            here = before;
        } else if self.take_up_line(here) {
            self.path.at = here;
        } else {
            return;
        }
        let reached = match self.agent.drive {
            Drive::Plugin => self.walk_tight(),
            Drive::Game => self.walk_loose(),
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
        match (self.agent.gait, graph.spot(cell)) {
            (Gait::SlowedByCost, Some(spot)) => cost::to_f32(graph.cost(spot)).max(1.0),
            _ => 1.0,
        }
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
