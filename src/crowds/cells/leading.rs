//! Runs a tick of traffic, and gives each agent the step that its holder took.

use bevy::prelude::*;

use super::{
    CellHolder, CellHolders,
    holder::Holder,
    traffic::{Happening, Traffic},
};
use crate::{
    agents::{
        agent::{Agent, AtLinks, CellEvents},
        events::{Report, Reports},
        steering::checked_speed,
    },
    grid::NavGrid,
    requests::{
        obstacle::Obstacle,
        path::{Footing, Path},
        place::{Hierarchy, Places},
    },
};

pub fn lead_all(
    time: Res<Time>,
    grid: Res<NavGrid>,
    mut holders: ResMut<CellHolders>,
    mut agents: Query<
        (
            Entity,
            &mut Agent,
            Option<&mut Path>,
            &Transform,
            Option<&ChildOf>,
        ),
        (With<CellHolder>, Without<Obstacle>),
    >,
    places: Places,
    mut reports: ResMut<Reports>,
    mut bad_speed: Local<Option<Entity>>,
) {
    let (CellHolders { traffic, ids, .. }, seconds) = (&mut *holders, time.delta_secs());
    traffic.tick(seconds, &grid);
    let Traffic {
        board, happenings, ..
    } = traffic;
    for (entity, mut agent, mut path, transform, parent) in &mut agents {
        checked_speed(entity, &agent, &mut bad_speed);
        let path = path.as_mut().map(Mut::bypass_change_detection);
        let is_in_link = path
            .as_ref()
            .is_some_and(|it| it.footing == Footing::InLink);
        let (mut step, mut velocity) = (None, Vec3::ZERO);
        if let Some(&id) = ids
            .get(&entity)
            .filter(|_| !(is_in_link && agent.is_paused()))
        {
            let holder = &mut board[id];
            let projection = grid.walker_at(holder.build.walker).projection();
            let (position, point) = (places.position(transform, parent), holder.point());
            let reached = projection.to_world(point);
            let lifted = projection.plane().at_height_of(reached, position);
            // On a tilted grid, rounding would keep a holder at rest on the move.
            if (position, point) != (holder.shown, holder.shown_point) {
                step = Some(lifted).filter(|&lifted| lifted != position);
                (holder.shown, holder.shown_point) = (lifted, point);
            }
            if seconds > 0.0 {
                velocity = grid.layout().span(holder.heading) / seconds;
            }
            if let Some(path) = path {
                (path.at, path.footing) = (reached, Footing::OnLine);
            }
        }
        if (agent.step, agent.velocity) != (step, velocity) {
            (agent.step, agent.velocity) = (step, velocity);
        }
    }
    for (id, happening) in happenings.drain(..) {
        let holder = &board[id];
        let Ok((entity, mut agent, Some(mut path), transform, parent)) =
            agents.get_mut(holder.entity)
        else {
            continue;
        };
        let path = path.bypass_change_detection();
        let report = match happening {
            Happening::Stepped => {
                note_progress(holder, path);
                continue;
            }
            Happening::Entered(_) if agent.cell_events == CellEvents::Off => continue,
            Happening::Entered(cell) => Report::Entered(cell),
            Happening::LinkStarted { from, to } => {
                if agent.at_links == AtLinks::Wait {
                    let walker = path.walker(&grid);
                    let (plane, position) = (
                        walker.projection().plane(),
                        places.position(transform, parent),
                    );
                    agent.step = Some(plane.at_height_of(walker.cell_to_world(from), position));
                    agent.velocity = Vec3::ZERO;
                    agent.pause();
                    (path.at, path.footing) = (walker.cell_to_world(to), Footing::InLink);
                }
                Report::Link(from, to)
            }
            Happening::Walked => {
                path.head_for(path.waypoints().len());
                Report::AtEnd
            }
            Happening::Lost => Report::Strayed,
            Happening::Taken(end) => Report::Taken(end),
            Happening::Stuck => Report::Stuck,
        };
        reports.0.push((entity, report));
    }
}

fn note_progress(holder: &Holder, path: &mut Path) {
    if let Some(errand) = &holder.errand {
        let is_entering = holder.step.is_some() && errand.route[errand.passed] == holder.at;
        let next = errand.passed + usize::from(!is_entering);
        path.head_for(next.min(errand.route.len() - 1));
    }
}
