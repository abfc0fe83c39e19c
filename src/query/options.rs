//! What a game can ask of a search besides its goal.

use bevy::{math::IVec2, reflect::Reflect};

use crate::{
    graph::overrides::BLOCKED,
    map::{cost, cost::Cost, terrain::Ground},
    search::error::{PathError, check_amount},
};

/// An estimate of the cost from a cell to the goal. A path is a cheapest one as long as the
/// estimate is never too high. The named ones are scaled to the grid's cheapest cell and allow for
/// links.
#[derive(Clone, Copy, Debug, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Clone, Debug, PartialEq)]
pub enum Heuristic {
    /// The best that the grid has, landmark tables included. Always cheapest.
    #[default]
    Auto,
    /// Cheapest only in four-way movement, or on squares when a diagonal costs 2.
    Manhattan,
    /// Cheapest unless a diagonal of squares costs less than √2.
    Euclidean,
    /// Always cheapest.
    Chebyshev,
    /// With the grid's own diagonal cost. Always cheapest.
    Octile,
    /// Your own estimate, from the first cell to the second. A function cannot be saved: once
    /// loaded, it estimates zero, which finds cheapest paths slowly.
    Custom(
        #[reflect(ignore, default = "no_estimate")]
        #[cfg_attr(feature = "serde", serde(skip, default = "no_estimate"))]
        fn(IVec2, IVec2) -> f32,
    ),
}

fn no_estimate() -> fn(IVec2, IVec2) -> f32 {
    |_, _| 0.0
}

impl PartialEq for Heuristic {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Custom(a), Self::Custom(b)) => std::ptr::fn_addr_eq(*a, *b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// What to do when the goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Fallback {
    Fail,
    Nearest,
}

/// What a search can be asked besides its goal. The default finds a cheapest path.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SearchOptions {
    pub(crate) walker: Option<String>,
    pub(crate) heuristic: Heuristic,
    #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
    pub(crate) weight: f32,
    #[cfg_attr(
        feature = "serde",
        serde(default, with = "crate::map::amount::optional")
    )]
    pub(crate) max_cost: Option<f32>,
    pub(crate) max_steps: Option<u32>,
    /// The cost overrides: cells that are closed, or have an extra cost. Saves use this name.
    pub(crate) hindrances: Vec<(IVec2, Ground)>,
    pub(crate) fallback: Fallback,
    /// The edges that an order has learnt to keep off.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) avoided_edges: Vec<[IVec2; 2]>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl SearchOptions {
    pub(crate) const DEFAULT: Self = Self {
        walker: None,
        heuristic: Heuristic::Auto,
        weight: 1.0,
        max_cost: None,
        max_steps: None,
        hindrances: Vec::new(),
        fallback: Fallback::Fail,
        avoided_edges: Vec::new(),
    };

    /// Searches for a kind of walker that was added with
    /// [`NavGrid::add_walker`](crate::NavGrid::add_walker).
    #[must_use]
    pub fn with_walker(mut self, name: impl Into<String>) -> Self {
        self.walker = Some(name.into());
        self
    }

    /// Replaces the heuristic. The default is the fastest one that keeps paths cheapest.
    #[must_use]
    pub fn with_heuristic(mut self, heuristic: Heuristic) -> Self {
        self.heuristic = heuristic;
        self
    }

    /// Multiplies the estimate. Up to 1, paths stay cheapest; above, they may cost up to `weight`
    /// times as much.
    #[must_use]
    pub fn with_weight(mut self, weight: f32) -> Self {
        self.weight = weight;
        self
    }

    /// Fails with [`PathError::TooCostly`] instead of finding a more costly path.
    #[must_use]
    pub fn with_max_cost(mut self, cost: f32) -> Self {
        self.max_cost = Some(cost);
        self
    }

    /// Fails with [`PathError::TooMuchWork`] after this many steps. A step is about the work of
    /// expanding one cell.
    #[must_use]
    pub fn with_max_steps(mut self, steps: u32) -> Self {
        self.max_steps = Some(steps);
        self
    }

    /// Treats these cells as blocked, except the start and the goal.
    #[must_use]
    pub fn avoiding(self, cells: impl IntoIterator<Item = IVec2>) -> Self {
        self.with_cost_overrides(cells, Ground::Closed)
    }

    /// Adds up to 250 to the cost of these cells, except the start and the goal. Where a cell is
    /// named twice, the higher amount counts.
    #[must_use]
    pub fn with_extra_cost(self, cells: impl IntoIterator<Item = IVec2>, extra: f32) -> Self {
        self.with_cost_overrides(cells, Ground::Cost(extra))
    }

    fn with_cost_overrides(
        mut self,
        cells: impl IntoIterator<Item = IVec2>,
        ground: Ground,
    ) -> Self {
        let cells = cells.into_iter().map(|cell| (cell, ground));
        self.hindrances.extend(cells);
        self
    }

    /// If the goal cannot be reached, ends on the reachable cell nearest to it in a straight line,
    /// and among equals on the cheapest to reach. That is on the goal's floor, unless none of that
    /// can be reached. Under a limit on steps, that is the nearest cell
    /// that the search had come to.
    #[must_use]
    pub fn or_nearest(mut self) -> Self {
        self.fallback = Fallback::Nearest;
        self
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), PathError> {
        check_amount(self.weight)?;
        check_amount(self.max_cost.unwrap_or(0.0))?;
        let mut grounds = self.hindrances.iter();
        grounds.try_for_each(|&(_, ground)| surcharge(ground).map(drop))
    }

    /// The most that a path may cost, in units.
    #[inline]
    pub(crate) fn cost_limit(&self) -> u64 {
        self.max_cost.map_or(u64::MAX, cost::limit_to_units)
    }

    /// Whether the estimate is the grid's own.
    #[inline]
    pub(crate) fn has_own_estimate(&self) -> bool {
        matches!(self.heuristic, Heuristic::Auto) && self.weight == 1.0
    }

    /// Whether a weight inflates one of the grid's own estimates, and so may be dropped.
    #[inline]
    pub(crate) fn is_inflated(&self) -> bool {
        self.weight > 1.0 && !matches!(self.heuristic, Heuristic::Custom(_))
    }

    /// What a search under way reads of these options, without the weight.
    pub(crate) fn unweighted(&self) -> Self {
        Self {
            walker: None,
            weight: 1.0,
            hindrances: Vec::new(),
            avoided_edges: Vec::new(),
            ..*self
        }
    }

    /// Whether any way at all will do, however long it takes to find.
    pub(crate) fn asks_only_for_a_way(&self) -> bool {
        let unlimited = self.max_cost.is_none() && self.max_steps.is_none();
        unlimited && self.hindrances.is_empty() && self.has_own_estimate()
    }

    pub(crate) fn surcharges(&self) -> impl Iterator<Item = (IVec2, Cost)> {
        surcharges(&self.hindrances)
    }
}

pub fn surcharges(cells: &[(IVec2, Ground)]) -> impl Iterator<Item = (IVec2, Cost)> {
    let cells = cells.iter();
    cells.filter_map(|&(cell, ground)| Some((cell, surcharge(ground).ok()?)))
}

fn surcharge(ground: Ground) -> Result<Cost, PathError> {
    match ground {
        Ground::Closed => Ok(BLOCKED),
        Ground::Cost(0.0..0.01) => Ok(0),
        Ground::Cost(extra) => cost::parse(extra).map_err(|_| PathError::BadOption),
    }
}
