//! A place on a line.

use bevy::math::Vec2;

use crate::{map::projection::GridProjection, smoothing::polyline::Polyline};

/// How far along a [`Polyline`] an entity is.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    /// The index of the next waypoint. At the end, it is the number of waypoints.
    pub next: usize,
    /// Where the way to that waypoint began. An entity that was pushed aside begins a new one.
    pub from: Vec2,
    /// The distance to the waypoint, in world units. Counting back from there cannot drift.
    pub left: f32,
}

/// A straight part of a line, in cell space.
#[derive(Clone, Copy)]
pub struct Segment {
    /// Of the waypoint at its end.
    pub index: usize,
    pub from: Vec2,
    pub to: Vec2,
}

impl Cursor {
    /// At `from`, heading for the waypoint of index `next`.
    #[inline]
    pub fn new(line: &Polyline, projection: &GridProjection, next: usize, from: Vec2) -> Self {
        debug_assert!(
            (1..=line.points.len()).contains(&next),
            "waypoint {next} is not ahead"
        );
        let left = line
            .points
            .get(next)
            .map_or(0.0, |&to| projection.span(to - from).length());
        Self { next, from, left }
    }

    /// Where the entity is, in cell space.
    #[inline]
    pub fn point(self, line: &Polyline, projection: &GridProjection) -> Vec2 {
        let Some(&to) = line.points.get(self.next) else {
            return self.from;
        };
        match projection.span(to - self.from).length() {
            length if self.left < length => to + (self.from - to) * (self.left / length),
            _ => self.from,
        }
    }

    /// The whole segment of the line that the entity is on, or at the end the last point.
    pub fn segment(self, line: &Polyline) -> Segment {
        let index = self.next.min(line.points.len() - 1);
        Segment {
            index,
            from: line.points[self.next - 1],
            to: line.points[index],
        }
    }
}
