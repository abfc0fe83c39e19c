//! Ranks cells by their cost so far plus a guess at the rest.

use bevy::math::{IRect, IVec2};

use super::{
    options::{Heuristic, SearchOptions},
    target::Target,
};
use crate::{
    graph::{
        Graph,
        distance::{Detours, Metric},
        spot::Spot,
    },
    landmarks::table::{Bounds, Table},
    map::{
        area,
        cost::{self, STRAIGHT},
    },
    search::Ranking,
};

/// Scattered goals are bounded in this many groups at most, to keep an estimate quick.
const MOST_GROUPS: usize = 16;
/// Goals that fill at least one part in this of their bounding box are one group.
const COMPACT_DIVISOR: u64 = 8;
/// No guess is higher, so that adding a path's cost cannot overflow.
const HIGHEST_GUESS: u64 = 1 << 62;

pub struct Estimate<'a> {
    graph: &'a Graph,
    metric: Metric,
    table: Option<&'a Table>,
    first: Group,
    /// Absent in the usual case: one group, no links, and the grid's own estimate.
    extras: Option<Extras<'a>>,
}

struct Group {
    /// In spots.
    area: IRect,
    bounds: Option<Bounds>,
}

struct Extras<'a> {
    others: Vec<Group>,
    detours: Detours,
    options: &'a SearchOptions,
}

impl<'a> Estimate<'a> {
    /// `landmarks` is a table with a bit for each lane of it that holds.
    #[inline]
    pub fn new(
        graph: &'a Graph,
        landmarks: Option<(&'a Table, u32)>,
        target: &Target,
        options: &'a SearchOptions,
    ) -> Self {
        let landmarks = landmarks.filter(|_| matches!(options.heuristic, Heuristic::Auto));
        let group = |spots: &[Spot]| Group {
            area: around(spots),
            bounds: landmarks
                .map(|(table, lanes)| table.bounds(graph, spots.iter().copied(), lanes)),
        };
        let mut others = Vec::new();
        let first = match target {
            Target::Cell(spot) => group(&[*spot]),
            Target::Sighted(sighted) if sighted.candidates.is_empty() => Group {
                area: sighted.zone,
                bounds: None,
            },
            Target::Sighted(sighted) => group(&sighted.candidates),
            Target::Cells(marks) => {
                let spots = marks.spots();
                if area::count(around(spots)) > COMPACT_DIVISOR * spots.len() as u64 {
                    others.extend(spots.chunks(spots.len().div_ceil(MOST_GROUPS)).map(group));
                }
                others.pop().unwrap_or_else(|| group(spots))
            }
        };
        let mut estimate = Self {
            graph,
            metric: Metric::of(graph),
            table: landmarks.map(|(table, _)| table),
            first,
            extras: None,
        };
        if !(others.is_empty() && graph.links().is_empty() && options.has_own_estimate()) {
            estimate.add_extras(others, options);
        }
        estimate
    }

    fn add_extras(&mut self, others: Vec<Group>, options: &'a SearchOptions) {
        let detours = Detours::new(self.graph, |exit| {
            let exit = area::single(exit - self.graph.offset());
            let groups = others.iter().chain([&self.first]);
            let walks = groups.map(|group| self.metric.across(area::gap(exit, group.area)));
            walks.min().unwrap_or(0)
        });
        self.extras = Some(Extras {
            others,
            detours,
            options,
        });
    }

    #[inline(always)]
    pub fn guess(&self, spot: Spot) -> u64 {
        if let Some(extras) = &self.extras {
            return self.guess_with(extras, spot);
        }
        let walking = self.metric.across(self.first.gap(spot));
        walking.max(self.by_landmarks(&self.first, spot))
    }

    #[inline(always)]
    fn by_landmarks(&self, group: &Group, spot: Spot) -> u64 {
        match (self.table, &group.bounds) {
            (Some(table), Some(bounds)) => table.lower_bound(self.graph, spot, bounds),
            _ => 0,
        }
    }

    #[inline(never)]
    fn guess_with(&self, extras: &Extras, spot: Spot) -> u64 {
        let (graph, cell) = (self.graph, self.graph.cell(spot));
        let by_links = extras
            .detours
            .lower(u64::MAX, self.metric, area::single(cell));
        let guesses = extras.others.iter().chain([&self.first]).map(|group| {
            let across = |diagonal| Metric::with_diagonal(graph, diagonal).across(group.gap(spot));
            let walking = match extras.options.heuristic {
                Heuristic::Auto => self.metric.across(group.gap(spot)),
                Heuristic::Manhattan => across(2 * STRAIGHT),
                Heuristic::Chebyshev => across(STRAIGHT),
                Heuristic::Octile => across(graph.diagonal_length()),
                Heuristic::Euclidean => {
                    let step = STRAIGHT * u64::from(graph.cheapest());
                    (group.gap(spot).as_dvec2().length() * step as f64) as u64
                }
                Heuristic::Custom(guess) => {
                    let goal = spot.xy().clamp(group.area.min, group.area.max);
                    return cost::to_units(guess(cell, goal + graph.offset()));
                }
            };
            walking.min(by_links).max(self.by_landmarks(group, spot))
        });
        let guess = guesses.min().unwrap_or(0);
        let weighted = (guess as f64 * f64::from(extras.options.weight)) as u64;
        weighted.min(HIGHEST_GUESS)
    }
}

#[inline]
fn around(spots: &[Spot]) -> IRect {
    area::around(spots.iter().map(|spot| spot.xy())).unwrap_or_default()
}

impl Group {
    #[inline(always)]
    fn gap(&self, spot: Spot) -> IVec2 {
        let (at, area) = (spot.xy(), self.area);
        (area.min - at).max(at - area.max).max(IVec2::ZERO)
    }
}

impl Ranking for Estimate<'_> {
    #[inline(always)]
    fn key(&self, spot: Spot, g: u64) -> u64 {
        g + self.guess(spot)
    }
}
