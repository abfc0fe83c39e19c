//! The spatial index: finds the pairs of bodies that are near each other.
//!
//! Bodies are sorted into rows, and along each row. Then every body's neighbours are a short run of
//! its own row and one of the next. Memory follows the number of bodies, however far apart they
//! are.

use bevy::math::Vec2;

use super::body::Body;
use crate::topology::area;

/// Larger bodies are looked up one by one, so that they do not widen the rows for all.
const LARGEST_USUAL_RADIUS: f32 = 1.0;
/// Bounds the work for many bodies on one point. No packing without overlap comes near it.
const LONGEST_RUN: usize = 64;

#[derive(Clone, Copy)]
struct SortedBody {
    /// The row, then x.
    key: u64,
    point: Vec2,
    radius: f32,
    body: u32,
}

#[derive(Default)]
pub struct Neighbours {
    entries: Vec<SortedBody>,
    /// Each body's centre and radius when the pairs were listed.
    listed: Vec<(Vec2, f32)>,
    pub pairs: Vec<[u32; 2]>,
}

impl Neighbours {
    /// Lists the pairs again, unless no body has moved further than `drift` since that was last
    /// done.
    pub fn refresh(&mut self, bodies: &[Body], gap: f32, drift: f32) {
        let is_current = |(body, &(point, radius)): (&Body, &(Vec2, f32))| {
            body.point.distance_squared(point) <= drift * drift && body.radius == radius
        };
        if bodies.len() != self.listed.len() || !bodies.iter().zip(&self.listed).all(is_current) {
            self.listed.clear();
            self.listed
                .extend(bodies.iter().map(|body| (body.point, body.radius)));
            self.find(bodies, gap);
        }
    }

    /// Lists once each pair of bodies whose edges are within `gap` of each other.
    fn find(&mut self, bodies: &[Body], gap: f32) {
        let radii = bodies.iter().map(|body| body.radius);
        let usual_radii = radii.filter(|&radius| radius <= LARGEST_USUAL_RADIUS);
        let usual = usual_radii.fold(0.0, f32::max);
        let reach = 2.0 * usual + gap;
        let row_of = |y: f32| area::cell_at(Vec2::splat(y / reach)).y;
        self.sort(bodies, row_of);
        let (entries, pairs) = (&self.entries, &mut self.pairs);
        pairs.clear();

        let mut next_row_start = 0;
        for (index, entry) in entries.iter().enumerate() {
            let (row, x) = (row_of(entry.point.y), entry.point.x);
            let mut pair_with =
                |run: &[SortedBody], last: u64, is_mine: &dyn Fn(&SortedBody) -> bool| {
                    for other in run.iter().take_while(|other| other.key <= last) {
                        let range = entry.radius + other.radius + gap;
                        if entry.point.distance_squared(other.point) < range * range
                            && is_mine(other)
                        {
                            pairs.push([entry.body, other.body]);
                        }
                    }
                };
            if entry.radius > usual {
                let reach = 2.0 * entry.radius + gap;
                let is_smaller =
                    |other: &SortedBody| (other.radius, other.body) < (entry.radius, entry.body);
                for row in row_of(entry.point.y - reach)..=row_of(entry.point.y + reach) {
                    let first = entries.partition_point(|other| other.key < key(row, x - reach));
                    pair_with(&entries[first..], key(row, x + reach), &is_smaller);
                }
                continue;
            }
            let next_row = row.saturating_add(1);
            let is_usual = |other: &SortedBody| other.radius <= usual;
            let first = key(next_row, x - reach);
            while entries
                .get(next_row_start)
                .is_some_and(|other| other.key < first)
            {
                next_row_start += 1;
            }
            let run = |start: usize| &entries[start..entries.len().min(start + LONGEST_RUN)];
            pair_with(run(index + 1), key(row, x + reach), &is_usual);
            pair_with(run(next_row_start), key(next_row, x + reach), &is_usual);
        }
    }

    /// Sorts the bodies, starting from the last order, which is nearly right if the bodies are the
    /// same.
    fn sort(&mut self, bodies: &[Body], row_of: impl Fn(f32) -> i32) {
        let entry = |body: u32| {
            let Body { point, radius, .. } = bodies[body as usize];
            let key = key(row_of(point.y), point.x);
            SortedBody {
                key,
                point,
                radius,
                body,
            }
        };
        let (entries, count) = (&mut self.entries, bodies.len() as u32);
        entries.retain(|entry| entry.body < count);
        entries.iter_mut().for_each(|old| *old = entry(old.body));
        entries.extend((entries.len() as u32..count).map(entry));
        entries.sort_by_key(|entry| entry.key);
    }
}

/// Sorts as the row and then x do, to a thousandth of a cell.
#[inline]
fn key(row: i32, x: f32) -> u64 {
    let ordered = |number: i32| u64::from(number.wrapping_sub(i32::MIN) as u32);
    ordered(row) << 32 | ordered((x * 1024.0) as i32)
}
