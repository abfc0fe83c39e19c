//! A path beside a group's line, made without a search.
//!
//! Where there is room, it is that line moved by an offset. Where there is none, it goes over to the
//! line itself, and is pulled taut.

use crate::topology::shape::CellShape;
use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    graph::view::View,
    search::cell_path::{CellPath, Leg, move_cost},
    smoothing::{
        bends::{Bends, ROWS_PER_STEP},
        clearance::Disc,
        polyline::Polyline,
    },
    work::budget::WorkBudget,
};

/// The line is looked at this often. In cells, like the other lengths.
const SAMPLE_SPACING: f32 = 1.0;
/// A body leaves its place this far before a narrow part, besides the length of its offset.
const APPROACH: f32 = 2.0;
/// A body that has been pushed from its place is back by the next waypoint, so those must be near.
const SAMPLES_A_WAYPOINT: usize = 8;
/// A wider body could not pass between the walls beside a line through centres.
const WIDEST_RADIUS: f32 = 0.45;

#[derive(Clone)]
pub struct Guide {
    /// It runs through the middle of a body, whatever the size.
    pub line: Arc<Polyline>,
    pub offset: Vec2,
    /// The place on the line that the entity has come to, and the index of the next waypoint.
    pub from: Vec2,
    pub next: usize,
    /// The request to which this applies is to this point.
    pub goal: Vec3,
    /// The line ends short of the group's goal.
    pub is_partial: bool,
}

#[derive(Clone, Copy)]
struct Sample {
    point: Vec2,
    is_bend: bool,
    leg: Leg,
    /// The way beside the line is clear here.
    has_room: bool,
}

impl Guide {
    /// From the centre of one cell to that of the other. `None` if the body cannot walk it.
    pub fn path(
        &self,
        body: Disc,
        start: IVec2,
        end: IVec2,
        budget: &mut WorkBudget,
    ) -> Option<(CellPath, Polyline)> {
        let body = Disc {
            radius: body.radius.min(WIDEST_RADIUS),
            ..body
        };
        let (samples, mut bends) = (
            self.samples(body),
            Bends::new(start.as_vec2(), self.line.points.len()),
        );
        let reach = ((self.offset.length() + APPROACH) / SAMPLE_SPACING) as usize;
        let is_in_place = |index: usize| {
            let around = index
                .checked_sub(reach)
                .map(|first| &samples[first..samples.len().min(index + reach + 1)]);
            index < samples.len() && around.is_some_and(|it| it.iter().all(|it| it.has_room))
        };
        let mut rows = samples.len() as u64 * reach as u64;
        for (
            index,
            &Sample {
                point,
                is_bend,
                leg,
                has_room,
            },
        ) in samples.iter().enumerate()
        {
            let before = index.checked_sub(1).map(|it| samples[it]);
            if leg == Leg::Link {
                bends.link_to(point);
            } else if !has_room {
                let way_back = before.filter(|it| it.has_room).map(|it| it.point);
                rows += way_back
                    .into_iter()
                    .chain([point])
                    .map(|it| bends.add(body, it))
                    .sum::<u64>();
            } else if !is_in_place(index) {
                let way_out = before.filter(|it| !it.has_room).map(|_| point);
                rows += way_out
                    .into_iter()
                    .chain([point + self.offset])
                    .map(|it| bends.add(body, it))
                    .sum::<u64>();
            } else if index + 1 < samples.len()
                && (is_bend
                    || index.is_multiple_of(SAMPLES_A_WAYPOINT)
                    || !is_in_place(index - 1)
                    || !is_in_place(index + 1))
            {
                rows += bends.add(body, point + self.offset);
                bends.pin();
            }
        }
        rows += bends.add(body, end.as_vec2());
        budget.spend(rows / ROWS_PER_STEP);
        Some((cells_under(body.view, &bends.line)?, bends.line))
    }

    /// What is left of the line, in the cell space of the body's kind.
    fn samples(&self, body: Disc) -> Vec<Sample> {
        let (line, corner) = (&*self.line, (body.view.graph.profile.size - 1) as f32 / 2.0);
        let (mut from, mut samples) = (self.from, Vec::<Sample>::new());
        for (index, &to) in line.points.iter().enumerate().skip(self.next) {
            let leg = if line.is_link_exit(index) {
                Leg::Link
            } else {
                Leg::Walk
            };
            let count = if leg == Leg::Link {
                1
            } else {
                (from.distance(to) / SAMPLE_SPACING).ceil().max(1.0) as u32
            };
            for done in 1..=count {
                let is_bend = done == count;
                let point = if is_bend {
                    to
                } else {
                    from.lerp(to, done as f32 / count as f32)
                } - corner;
                let is_link_end = leg == Leg::Link || (is_bend && line.is_link_exit(index + 1));
                let (beside, before) =
                    (point + self.offset, samples.last().filter(|it| it.has_room));
                let has_room = !is_link_end
                    && body.clears(point, beside)
                    && before.is_none_or(|it| body.clears(it.point + self.offset, beside));
                samples.push(Sample {
                    point,
                    is_bend,
                    leg,
                    has_room,
                });
            }
            from = to;
        }
        samples
    }
}

/// The moves that follow a line. `None` if one is not legal.
fn cells_under(view: View, line: &Polyline) -> Option<CellPath> {
    let mut moves = vec![(view.cell_at(line.points[0]), Leg::Walk)];
    let is_step = |from: IVec2, to| {
        from.chebyshev_distance(to) == 1 && move_cost(view, from, to, Leg::Walk).is_some()
    };
    for (index, &[from, to]) in line.points.array_windows().enumerate() {
        if line.is_link_exit(index + 1) {
            let (entrance, exit) = (moves[moves.len() - 1].0, view.cell_at(to));
            let is_exact = [from, to] == [entrance, exit].map(|it| it.as_vec2());
            moves.push(is_exact.then_some((exit, Leg::Link))?);
            continue;
        }
        // Bodies slide past the corner of a square. A line that grazes a side may leave them on the wrong one.
        let has_sides = view.shape() == CellShape::Hex || view.graph.barriers().exist();
        if has_sides && !(Disc { view, radius: 0.0 }).clears(from, to) {
            return None;
        }
        let entered = view
            .shape()
            .crossings(from, to)
            .filter(|it| it.is_entered(from, to))
            .map(|it| it.cell);
        for cell in entered.chain([view.cell_at(to)]) {
            let last = moves[moves.len() - 1].0;
            if cell == last {
                continue;
            } else if !is_step(last, cell) {
                // The line passes through a corner, which no step may.
                let mut sides = [last.with_x(cell.x), last.with_y(cell.y)].into_iter();
                moves.push((
                    sides.find(|&it| is_step(last, it) && is_step(it, cell))?,
                    Leg::Walk,
                ));
            } else if let [.., (before, _), (_, Leg::Walk)] = moves[..]
                && is_step(before, cell)
            {
                moves.pop();
            }
            moves.push((cell, Leg::Walk));
        }
    }
    let mut cells = CellPath::at(moves[0].0, line.points.len());
    for &(cell, leg) in &moves[1..] {
        cells.units += move_cost(view, cells.end(), cell, leg)?;
        cells.push(cell, leg);
    }
    Some(cells)
}
