//! Finds the open cells nearest to a goal in a straight line, without a search.

use bevy::math::{IRect, IVec2};

use super::goal::Goal;
use crate::{
    graph::{spot::Spot, view::View},
    map::{area, cost::CLOSED},
    meter::{Meter, Progress},
};

/// The squared distance between a body on `cell` and an area.
pub fn distance_squared(cell: IVec2, body_size: i32, to: IRect) -> u64 {
    let gap = area::gap(area::footprint(cell, body_size), to).as_u64vec2();
    gap.length_squared()
}

/// Looks through the rows on both sides of each of the goal's areas, a stretch at a time.
pub struct NearestScan {
    body_size: i32,
    area: usize,
    /// How far the next rows are from the middle one.
    offset: i32,
    least: Option<u64>,
    nearest: Vec<Spot>,
}

impl NearestScan {
    /// Distances are measured from the nearest cell under a body of this size.
    pub fn new(body_size: i32) -> Self {
        Self {
            body_size,
            area: 0,
            offset: 0,
            least: None,
            nearest: Vec::new(),
        }
    }

    /// Gives all equally near cells that are `eligible`, which must hold for the whole of a
    /// stretch or for none of it.
    pub fn advance(
        &mut self,
        view: View,
        goal: &Goal,
        eligible: impl Fn(Spot) -> bool,
        meter: &mut Meter,
    ) -> Progress<Vec<Spot>> {
        let (graph, bounds) = (view.graph, view.graph.bounds());
        while let Some(area) = goal.area(self.area) {
            if meter.is_spent() {
                return Progress::Paused;
            }
            let middle = area.min.clamp(bounds.min, bounds.max);
            let mut rows_in_reach = 0;
            for y in [middle.y + self.offset, middle.y - self.offset - 1] {
                let cell = middle.with_y(y);
                if let Some(spot) = graph.spot(cell)
                    && self.may_beat(distance_squared(cell, self.body_size, area))
                {
                    rows_in_reach += 1;
                    meter.spend(self.scan(view, area, spot, 1, &eligible));
                    meter.spend(self.scan(
                        view,
                        area,
                        Spot::new(spot.x() - 1, spot.y()),
                        -1,
                        &eligible,
                    ));
                }
            }
            (self.area, self.offset) = match rows_in_reach {
                0 => (self.area + 1, 0),
                _ => (self.area, self.offset + 1),
            };
        }
        Progress::Done(std::mem::take(&mut self.nearest))
    }

    fn may_beat(&self, distance: u64) -> bool {
        self.least.is_none_or(|least| distance <= least)
    }

    /// Goes along a row while cells are near enough. Returns the steps of work.
    fn scan(
        &mut self,
        view: View,
        area: IRect,
        mut spot: Spot,
        step: i32,
        eligible: impl Fn(Spot) -> bool,
    ) -> u64 {
        let (graph, mut steps) = (view.graph, 1);
        while graph.bounds().contains(graph.cell(spot)) {
            let distance = distance_squared(graph.cell(spot), self.body_size, area);
            if !self.may_beat(distance) {
                break;
            }
            let mut x = spot.x();
            if view.cost(spot) != CLOSED && eligible(spot) {
                if self.least.replace(distance) != Some(distance) {
                    self.nearest.clear();
                }
                self.nearest.push(spot);
            } else {
                let (first, last) = view.stretch(spot);
                x = if step > 0 { last } else { first.max(1) };
            }
            spot = Spot::new(x + step, spot.y());
            steps += 1;
        }
        steps
    }
}
