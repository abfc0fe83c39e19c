//! The step of an agent with [`Momentum`]. The follower says what it wants, as for an agent that the
//! game moves, and this brakes for what is ahead and keeps to the limits.

use bevy::prelude::*;

use super::{
    momentum::{Momentum, MotionLimits},
    walls::Walls,
};
use crate::smoothing::clearance::Disc;
use crate::{graph::view::View, map::projection::GridProjection, request::path::Path};

/// In a turn it swings out no further than this. In cells, like the next two.
const WIDEST_SWING: f32 = 1.5;
/// It may always swing out this far.
const LEAST_SWING: f32 = 0.01;
/// It looks this far for the wall on the outside of a turn.
const SIGHT: f32 = 3.0;
pub struct Vehicle<'a> {
    pub view: View<'a>,
    pub projection: GridProjection,
    pub limits: MotionLimits,
    pub cell_length: f32,
    /// How far a turn keeps its centre from walls, in cells.
    pub clearance: f32,
    /// In the cell space of its kind of walker.
    pub point: Vec2,
}

impl Vehicle<'_> {
    /// Brings the momentum nearer to `wanted`, a velocity along `path`.
    pub fn drive(&self, momentum: &mut Momentum, wanted: Vec3, path: Option<&Path>) {
        let (way, speed) = (wanted.try_normalize(), wanted.length());
        let speed = way.zip(path).map_or(0.0, |(way, path)| {
            let turn = self.turning_speed(
                self.point,
                momentum.heading,
                momentum.angle_left(self.limits, way),
                path.cursor.left,
            );
            self.speed_for_bends(path, speed.min(turn))
        });
        momentum.steer(self.limits, way, speed);
    }

    /// Lowers `speed` to what lets it take the bends ahead, and stop at the end, at a link or before a tight leg.
    fn speed_for_bends(&self, path: &Path, mut speed: f32) -> f32 {
        let (line, horizon) = (&path.plan.line, self.limits.braking_distance(speed));
        let (mut from, mut distance) = (self.point, 0.0);
        for (index, &bend) in line.points.iter().enumerate().skip(path.cursor.next) {
            let (way, length) = self.projection.span(bend - from).normalize_and_length();
            (from, distance) = (bend, distance + length);
            if distance > horizon {
                break;
            }
            let Some(after) = line
                .walked_to(index + 1)
                .filter(|&after| !is_tight(self.view, bend, after))
            else {
                return speed.min(self.limits.braking_speed(distance, 0.0));
            };
            let onward = self.projection.span(after - bend);
            let at_bend = self.turning_speed(
                bend,
                way,
                self.limits.angle(way, onward).abs(),
                onward.length(),
            );
            speed = speed.min(self.limits.braking_speed(distance, at_bend.min(speed)));
        }
        speed
    }

    fn turning_speed(&self, point: Vec2, heading: Vec3, angle: f32, distance: f32) -> f32 {
        let room = || {
            let (ahead, walls) = (
                self.projection
                    .span_to_cell_space(heading)
                    .normalize_or_zero(),
                Walls::new(self.view, 0.0),
            );
            let run = walls.free_run(point, point + ahead * SIGHT) * SIGHT;
            // A wall across its heading is taken to run along its new way.
            let beside = if run < SIGHT {
                (run * ops::sin(angle).abs() - self.clearance).max(LEAST_SWING)
            } else {
                WIDEST_SWING
            };
            beside.min(WIDEST_SWING) * self.cell_length
        };
        self.limits
            .turning_speed(angle, if angle > 0.0 { room() } else { 0.0 }, distance)
    }
}

/// Whether a leg passes so near a wall that a vehicle must stop at its start, and keep exactly to it.
pub fn is_tight(view: View, from: Vec2, to: Vec2) -> bool {
    const ROOM: f32 = 0.15;
    !Disc { view, radius: ROOM }.clears(from, to)
}
