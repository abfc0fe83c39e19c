//! Walking along a link. Meanwhile the agent counts as being on its exit, as one does that waits at
//! a link, so searches and edits need know nothing of the way between.

use bevy::prelude::*;

use crate::{grid::walker_view::WalkerView, map::link::LinkCrossing, topology::line};

/// An agent that is further than this from the stairs, along the floor, was put elsewhere. The
/// second is for one that the game moves. In cells.
const FURTHEST_OFF: [f32; 2] = [0.25, 1.0];

/// An agent's way along a link that is walked. This is saved with the agent.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Climb {
    pub from: IVec2,
    /// How high the agent is above the ground. Between floors, its position does not tell.
    height: f32,
}

impl Climb {
    /// For an agent on the floor of the entrance. `None` if the link is jumped.
    pub fn new(walker: WalkerView, from: IVec2, to: IVec2, position: Vec3) -> Option<Self> {
        let link = walker.grid.map.links.get(from, to)?;
        let (ground, plane) = (walker.cell_to_world(from), walker.projection().plane());
        let height = (plane.at_height_of(ground, position) - ground).dot(plane.normal());
        (link.crossing == LinkCrossing::Walk).then_some(Self { from, height })
    }

    /// Where the agent is when it stands on this cell.
    pub fn position_on(self, walker: WalkerView, cell: IVec2) -> Vec3 {
        walker.cell_to_world(cell) + walker.projection().plane().normal() * self.height
    }

    /// Whether a position is on the way to `exit`, at any height between the two floors.
    pub fn passes(self, walker: WalkerView, exit: IVec2, position: Vec3, is_steered: bool) -> bool {
        let addresses = walker.grid.map.addresses();
        let point = walker.projection().to_cell_space(position);
        let [first, last, floor] =
            [self.from, exit, point.as_ivec2()].map(|it| addresses.floor_near(it));
        let [from, to] = [self.from, exit].map(|it| addresses.on_ground_floor(it).as_vec2());
        let point = point - addresses.lift(floor).as_vec2();
        let off = point.distance(from.lerp(to, line::nearest_fraction(from, to, point)));
        off <= FURTHEST_OFF[usize::from(is_steered)]
            && (first.min(last)..=first.max(last)).contains(&floor)
    }
}
