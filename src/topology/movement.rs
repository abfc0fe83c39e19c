//! Which steps a walker may take.

use bevy::reflect::Reflect;

/// Which neighbours a walker can step to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum GridMovement {
    /// Left, right, up and down.
    FourWay,
    /// Diagonals too, under a rule for the walls beside them.
    EightWay(CornerCutting),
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
    /// Whether a diagonal step is allowed when this many of the two cells beside it are open.
    pub(crate) const fn allows_diagonal(self, open_sides: u8) -> bool {
        match self {
            Self::FourWay => false,
            Self::EightWay(CornerCutting::Never) => open_sides == 2,
            Self::EightWay(CornerCutting::PastOneWall) => open_sides >= 1,
            Self::EightWay(CornerCutting::Always) => true,
        }
    }
}
