//! Which steps a walker may take.

use super::shape::CellShape;
use bevy::reflect::Reflect;

/// Which neighbours a walker can step to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum GridMovement {
    /// Left, right, up and down.
    FourWay,
    /// Diagonals too, under a rule for the walls beside them.
    EightWay(CornerCutting),
    /// Hexes in axial coordinates, as in `hexx` and `bevy_ecs_tilemap`. The neighbours are ±(1, 0),
    /// ±(0, 1) and ±(1, -1), each a step of length 1. Use it with [`GridLayout::hex`](crate::GridLayout::hex).
    #[doc(alias("hexagon", "axial"))]
    Hex,
}

impl Default for GridMovement {
    fn default() -> Self {
        Self::EightWay(CornerCutting::Never)
    }
}

/// When a diagonal step may pass the two cells beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum CornerCutting {
    /// Both must be open.
    #[default]
    Never,
    /// One must be open.
    PastOneWall,
    /// Both may be walls.
    Always,
}

impl GridMovement {
    #[inline]
    pub(crate) const fn shape(self) -> CellShape {
        match self {
            Self::Hex => CellShape::Hex,
            _ => CellShape::Square,
        }
    }

    /// Whether a diagonal step is allowed when this many of the two cells beside it are open.
    pub(crate) const fn allows_diagonal(self, open_sides: u8) -> bool {
        match self {
            Self::FourWay => false,
            Self::EightWay(CornerCutting::Never) => open_sides == 2,
            Self::EightWay(CornerCutting::PastOneWall) => open_sides >= 1,
            Self::EightWay(CornerCutting::Always) | Self::Hex => true,
        }
    }
}
