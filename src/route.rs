//! The questions that a grid answers, each put to the one search with other arguments.

pub mod atlas;
pub mod blocking;
pub mod cell_path;
pub mod error;
pub mod estimate;
pub mod field;
pub mod flood;
pub mod goal;
pub mod nearest;
pub mod options;
pub mod planner;
pub mod range;
pub mod rating;
pub mod seek;
pub mod stepped;
pub mod target;
pub mod trace;

use bevy::math::IVec2;

use self::{atlas::Atlas, goal::Goal, options::SearchOptions};
use crate::{graph::view::Overlay, map::Map};

/// What a search is asked, and of which grid. A sliced search is given it anew at each turn.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub map: &'a Map,
    pub atlas: &'a Atlas,
    pub goal: &'a Goal,
    pub options: &'a SearchOptions,
}

impl Question<'_> {
    /// The cells that the options close or make dearer, on the way from `start`.
    #[inline]
    pub fn overlay(&self, start: IVec2) -> Option<Box<Overlay>> {
        let goals: &[IVec2] = match self.goal {
            Goal::Cell(cell) => std::slice::from_ref(cell),
            Goal::AnyOf(cells) => cells,
            _ => &[],
        };
        let excepted = goals.iter().copied().chain([start]);
        self.options.overlay(&self.atlas.graph, excepted)
    }
}
