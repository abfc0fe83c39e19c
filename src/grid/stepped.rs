//! A search that the game steps by hand.

use bevy::math::{IRect, IVec2};

use super::NavGrid;
use crate::{
    map::journal::GridVersion,
    route::{
        error::PathError,
        goal::Goal,
        options::SearchOptions,
        stepped::{Algorithm, SearchState, SearchedCell, Watched},
    },
};

/// A search to step by hand and look into, for teaching and debugging. It uses no speed-up tables,
/// and of the options it ignores `or_nearest` and the limit on steps.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// let grid = NavGrid::new(8, 8);
/// let options = SearchOptions::default();
/// let mut search = SteppedSearch::new(&grid, ivec2(0, 0), ivec2(7, 3), Algorithm::AStar, &options)?;
/// while *search.step(&grid, 1) == SearchState::Searching {
///     let open = search.cells().filter(|cell| cell.list == SearchList::Open);
///     println!("at {:?}, with {} cells open", search.current(), open.count());
/// }
/// # Ok::<(), PathError>(())
/// ```
pub struct SteppedSearch {
    start: IVec2,
    goal: Goal,
    algorithm: Algorithm,
    options: SearchOptions,
    version: GridVersion,
    bounds: IRect,
    watched: Watched,
    state: SearchState,
}

impl SteppedSearch {
    /// A search with only its start open.
    pub fn new(
        grid: &NavGrid,
        start: IVec2,
        goal: impl Into<Goal>,
        algorithm: Algorithm,
        options: &SearchOptions,
    ) -> Result<Self, PathError> {
        let goal = goal.into();
        Ok(Self {
            watched: Watched::new(grid.question(&goal, options)?, start, algorithm)?,
            start,
            goal,
            algorithm,
            options: options.clone(),
            version: grid.version(),
            bounds: grid.bounds(),
            state: SearchState::Searching,
        })
    }

    /// Expands up to this many cells. If the grid has changed, it starts again first.
    pub fn step(&mut self, grid: &NavGrid, expansions: u32) -> &SearchState {
        if std::mem::replace(&mut self.version, grid.version()) != grid.version() {
            match Self::new(
                grid,
                self.start,
                self.goal.clone(),
                self.algorithm,
                &self.options,
            ) {
                Ok(fresh) => *self = fresh,
                Err(error) => self.state = SearchState::Failed(error),
            }
        }
        if self.state == SearchState::Searching {
            let question = grid.question(&self.goal, &self.options);
            let step = |question| self.watched.step(question, expansions);
            self.state = question.map_or_else(SearchState::Failed, step);
        }
        &self.state
    }

    /// How far it has come.
    pub fn state(&self) -> &SearchState {
        &self.state
    }

    /// The cell that it expanded last.
    pub fn current(&self) -> Option<IVec2> {
        self.watched.current
    }

    /// How many cells it has expanded.
    pub fn expanded(&self) -> u64 {
        self.watched.expanded
    }

    /// Every open and closed cell, in no particular order.
    pub fn cells(&self) -> impl Iterator<Item = SearchedCell> {
        self.watched.cells()
    }

    /// One cell, if the search has come to it.
    pub fn cell(&self, cell: IVec2) -> Option<SearchedCell> {
        self.bounds
            .contains(cell)
            .then(|| self.watched.cell(cell))?
    }
}
