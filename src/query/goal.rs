//! Where a path may end.

use crate::topology::shape::CellShape;
use bevy::{
    math::{IRect, IVec2},
    reflect::Reflect,
};

use crate::topology::area;

/// Where a path may end. A plain `IVec2` converts to [`Goal::Cell`].
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Goal {
    /// On this cell.
    Cell(IVec2),
    /// On whichever of these cells is cheapest to reach. Blocked ones are passed over.
    AnyOf(Vec<IVec2>),
    /// Beside a solid thing that covers these cells, both corners included. A cell at its corner
    /// counts if the movement rule would allow that diagonal, and one behind a thin wall does not.
    NextTo(IRect),
    /// Beside whichever of these solid things is cheapest to reach.
    NextToAny(Vec<IRect>),
    /// Within a straight-line distance of a cell, and in sight of it.
    Within {
        /// The cell to see, which may be solid.
        cell: IVec2,
        /// The distance in cells, from centre to centre.
        #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
        distance: f32,
    },
    /// On the cell that is the longest walk from a threat, by a way that the threat cannot cut off.
    AwayFrom {
        /// Where the threat is.
        threat: IVec2,
        /// The most that the path may cost.
        #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
        range: f32,
    },
    /// On a random reachable cell, which is the start only if there is no other.
    Wander {
        /// The most that the path may cost.
        #[cfg_attr(feature = "serde", serde(with = "crate::map::amount"))]
        range: f32,
        /// The same seed picks the same cell.
        seed: u64,
    },
}

impl From<IVec2> for Goal {
    fn from(cell: IVec2) -> Self {
        Self::Cell(cell)
    }
}

impl Goal {
    /// Whether the search picks the end, as it does to flee or to wander.
    pub(crate) fn is_picked(&self) -> bool {
        matches!(self, Self::AwayFrom { .. } | Self::Wander { .. })
    }

    /// How many cells or things it names.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::AnyOf(cells) => cells.len(),
            Self::NextToAny(things) => things.len(),
            _ => 1,
        }
    }

    /// The cells that it names as ends.
    #[inline]
    pub(crate) fn cells(&self) -> &[IVec2] {
        match self {
            Self::Cell(cell) => std::slice::from_ref(cell),
            Self::AnyOf(cells) => cells,
            _ => &[],
        }
    }

    /// Rectangles that hold every cell on which a body of this size can be at the goal.
    pub(crate) fn zones(&self, size: i32, shape: CellShape) -> impl Iterator<Item = IRect> {
        self.areas().map(move |thing| match *self {
            Self::Within { distance, .. } => area::widened(
                area::anchors(thing, size),
                shape.along_axis(distance) as i32,
            ),
            Self::NextTo(_) | Self::NextToAny(_) => area::widened(area::anchors(thing, size), 1),
            _ => thing,
        })
    }

    /// The rectangles that a partial path tries to get near.
    pub(crate) fn area(&self, index: usize) -> Option<IRect> {
        match *self {
            Self::AnyOf(ref cells) => cells.get(index).copied().map(area::single),
            Self::NextToAny(ref things) => things.get(index).copied().map(area::ordered),
            _ if index > 0 => None,
            Self::Cell(cell) | Self::Within { cell, .. } => Some(area::single(cell)),
            Self::NextTo(thing) => Some(area::ordered(thing)),
            Self::AwayFrom { .. } | Self::Wander { .. } => None,
        }
    }

    pub(crate) fn areas(&self) -> impl Iterator<Item = IRect> {
        (0..).map_while(|index| self.area(index))
    }
}
