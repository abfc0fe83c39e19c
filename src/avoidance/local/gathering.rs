//! Decides when a body has arrived although others are on its goal.
//!
//! A body has arrived when it touches one that has gathered there, and is within the ground that all
//! of those would fill. Further out it pushes on, so that a group forms a ring and not a queue.

use super::goal_state::GoalState;
use std::{f32::consts::PI, sync::OnceLock};

use bevy::{
    math::{IVec2, Vec2},
    platform::collections::HashMap,
};

use super::{
    body::{Body, Role},
    contacts::TOUCHING,
    solver::Solver,
};
use crate::{
    agent::walls::Walls, graph::flood::Flood, grid::nav_grid::NavGrid, request::path::Path,
};

/// The share of the ground that a group at rest covers.
const PACKING: f32 = 0.6;
/// A body that cannot push in stays this many times as far out.
const BULGE: f32 = 1.2;
/// One that is sent to its cell again stays this many times as far out.
const RECALL_BULGE: f32 = 2.0;
/// A path over open ground is no longer than this many times the straight line.
const LONGEST_DETOUR: f32 = 1.5;

/// What a body that is bound for a cell is touching.
#[derive(Clone, Copy)]
enum GoalContact {
    Nothing,
    Gathered,
    /// A body that leaves it no room on the cell, and will not make way. This distance is near
    /// enough.
    Occupant(f32),
    /// A solid body that stands on its next waypoint.
    Blocker,
}

/// The bodies that have gathered at one cell.
struct Gathering {
    squared_radii: f32,
    diameters: f32,
    /// How far the innermost body is from the cell, which a solid body may have taken.
    hollow: f32,
    /// How far the group reaches among walls, for each kind of walker that has asked.
    extents: Vec<OnceLock<f32>>,
}

#[derive(Default)]
pub struct Gatherings {
    /// The state of each of the solver's bodies.
    pub goal_states: Vec<GoalState>,
    touches: Vec<GoalContact>,
    groups: HashMap<IVec2, Gathering>,
}

impl Gatherings {
    pub fn note_contacts(&mut self, solver: &Solver, grid: &NavGrid) {
        self.touches.clear();
        self.touches
            .resize(self.goal_states.len(), GoalContact::Nothing);
        self.groups.clear();
        for pair in solver.contacts.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            let [me, other] = pair.map(|index| index as usize);
            let (GoalState::BoundFor(cell) | GoalState::RecalledTo(cell)) = self.goal_states[me]
            else {
                continue;
            };
            let (body, touched) = (&solver.bodies[me], &solver.bodies[other]);
            let is_gathered = self.goal_states[other].gathered_at() == Some(cell);
            let (spacing, is_solid) = (
                body.radius + touched.radius,
                touched.role == Role::Solid
                    || touched.is_obstacle_to(body)
                    || body.course.target == Some(other as u32),
            );
            // Two bodies that reach the cell together would otherwise circle around it.
            let may_occupy = is_solid || self.goal_states[other] == self.goal_states[me];
            if !(is_gathered || may_occupy)
                || body.point.distance(touched.point) > spacing + TOUCHING
            {
                continue;
            }
            let is_on_goal = |it: &Body| it.point.distance(centre(cell, body, grid)) < spacing;
            if may_occupy && (is_solid || is_on_goal(body)) && is_on_goal(touched) {
                self.touches[me] =
                    GoalContact::Occupant(if is_solid { 2.0 * spacing } else { spacing });
            } else if is_gathered && !matches!(self.touches[me], GoalContact::Occupant(_)) {
                self.touches[me] = GoalContact::Gathered;
                self.groups
                    .entry(cell)
                    .or_insert_with(|| Gathering::empty(grid));
            } else if matches!(self.touches[me], GoalContact::Nothing)
                && is_solid
                && touched.point.distance(body.waypoint) < spacing
            {
                self.touches[me] = GoalContact::Blocker;
            }
        }
        if self.groups.is_empty() {
            return;
        }
        for (goal_state, body) in self.goal_states.iter().zip(&solver.bodies) {
            if let Some(cell) = goal_state.gathered_at()
                && let Some(group) = self.groups.get_mut(&cell)
            {
                group.squared_radii += body.radius * body.radius;
                group.diameters += 2.0 * body.radius + TOUCHING;
                let distance = body.point.distance(centre(cell, body, grid));
                // Those that were moved away together must not make their own place the middle.
                let is_recalled = matches!(goal_state, GoalState::RecalledTo(_));
                group.hollow = group.hollow.min(if is_recalled { 0.0 } else { distance });
            }
        }
    }

    /// The bodies that touch something on the way to their goals.
    pub fn in_contact(&self) -> impl Iterator<Item = usize> {
        (0..self.touches.len())
            .filter(|&index| !matches!(self.touches[index], GoalContact::Nothing))
    }

    pub fn is_kept_from_waypoint(&self, index: usize) -> bool {
        matches!(self.touches[index], GoalContact::Blocker)
    }

    /// Whether the body of this index is as near to the end of its path as it needs to be.
    #[inline]
    pub fn is_there(&self, index: usize, body: &Body, path: &Path, grid: &NavGrid) -> bool {
        let (Role::Walking, GoalState::BoundFor(cell) | GoalState::RecalledTo(cell)) =
            (body.role, self.goal_states[index])
        else {
            return false;
        };
        let reach = match self.touches[index] {
            GoalContact::Nothing | GoalContact::Blocker => return false,
            GoalContact::Occupant(reach) => reach,
            GoalContact::Gathered if self.goal_states[index] == GoalState::RecalledTo(cell) => {
                RECALL_BULGE * (self.groups[&cell].reach(cell, body, grid) + body.radius)
            }
            GoalContact::Gathered => self.groups[&cell].reach(cell, body, grid) + body.radius,
        } + TOUCHING;
        // The way there must be short too, or a wall lies between.
        let longest_way = LONGEST_DETOUR * reach * grid.layout().cell_length();
        body.point.distance(centre(cell, body, grid)) <= reach && path.length_left() <= longest_way
    }
}

impl Gathering {
    fn empty(grid: &NavGrid) -> Self {
        Self {
            squared_radii: 0.0,
            diameters: 0.0,
            hollow: f32::MAX,
            extents: vec![OnceLock::new(); grid.kinds.len()],
        }
    }

    /// How far from the cell the group's edge may be.
    fn reach(&self, cell: IVec2, newcomer: &Body, grid: &NavGrid) -> f32 {
        let hollow = self.hollow.min(self.diameters);
        let disc = (hollow * hollow + self.squared_radii / PACKING).sqrt();
        let walker = grid.walker_at(newcomer.walker);
        if !newcomer.is_jammed() {
            disc
        } else if Walls::new(walker.graph().into(), 0.0).are_beside(
            walker.graph().shape().to_cell_space(newcomer.point) - walker.centre_offset(),
        ) {
            // Walls may leave the group less than a disc, and at worst a line.
            let extent = self.extents[newcomer.walker].get_or_init(|| {
                let ground =
                    Flood::new(walker.graph(), cell).take((PI * disc * disc).ceil() as usize);
                let away = |(to, steps): (IVec2, u32)| {
                    walker
                        .graph()
                        .shape()
                        .length((to - cell).as_vec2())
                        .max(steps as f32)
                };
                ground.map(away).fold(disc, f32::max)
            });
            (extent * BULGE).min(hollow + self.diameters)
        } else {
            disc * BULGE
        }
    }
}

/// Where the body's centre is when it stands on the cell.
fn centre(cell: IVec2, body: &Body, grid: &NavGrid) -> Vec2 {
    grid.movement()
        .shape()
        .to_plane(cell.as_vec2() + grid.walker_at(body.walker).centre_offset())
}
