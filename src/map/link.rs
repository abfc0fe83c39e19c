//! Moves between cells that need not be neighbours.

use bevy::{math::IVec2, reflect::Reflect};

/// A teleporter, a ladder or a drop between any two cells. It is out of use while either end is
/// closed to the walker.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Link {
    /// The entrance.
    pub from: IVec2,
    /// The exit.
    pub to: IVec2,
    /// The whole cost of taking the link, from 0 to a million. The cost of the cell entered is not
    /// added.
    pub cost: f32,
    /// Whether the link also leads back.
    pub direction: LinkDirection,
    /// How an agent gets from end to end.
    #[reflect(default)]
    #[cfg_attr(feature = "serde", serde(default))]
    pub crossing: LinkCrossing,
}

/// Which ways a [`Link`] can be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LinkDirection {
    /// From its `from` to its `to` only.
    OneWay,
    /// Both ways, at the same cost.
    TwoWay,
}

/// How an agent gets from one end of a [`Link`] to the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LinkCrossing {
    /// At once.
    #[default]
    Jump,
    /// In a straight line, at its own speed.
    Walk,
}

impl Link {
    /// A link that cannot be taken back.
    pub fn one_way(from: IVec2, to: IVec2, cost: f32) -> Self {
        Self {
            from,
            to,
            cost,
            direction: LinkDirection::OneWay,
            crossing: LinkCrossing::Jump,
        }
    }

    /// A link that can be taken from either end.
    pub fn two_way(from: IVec2, to: IVec2, cost: f32) -> Self {
        Self {
            direction: LinkDirection::TwoWay,
            ..Self::one_way(from, to, cost)
        }
    }

    /// Makes it stairs or a ramp: an agent walks from end to end instead of jumping.
    #[must_use]
    #[doc(alias("stairs", "ramp", "ladder"))]
    pub fn walked(mut self) -> Self {
        self.crossing = LinkCrossing::Walk;
        self
    }

    /// Each way in which the link can be taken, as entrance and exit.
    pub(crate) fn ways(&self) -> impl Iterator<Item = (IVec2, IVec2)> + use<> {
        let back = (self.direction == LinkDirection::TwoWay).then_some((self.to, self.from));
        [(self.from, self.to)].into_iter().chain(back)
    }
}
