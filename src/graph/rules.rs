//! A movement rule as tables over a cell's open neighbours.
//!
//! Of the many equally cheap paths over even ground, a search needs only the one that takes its
//! *sweeping* steps first: diagonals, or in four-way movement verticals. That ordering is the basis
//! of jump point search (Harabor and Grastien, 2011).

use crate::topology::shape::CellShape;
use std::sync::LazyLock;

use crate::topology::{
    direction::{Direction, Directions},
    movement::{CornerCutting, GridMovement},
};

type ByNeighbours<T> = [T; 256];

pub struct Rules {
    pub movement: GridMovement,
    /// The directions that branch into two straight scans at every cell.
    pub sweeps: Directions,
    /// The turn from a sweep to its scans, in eighths of a circle.
    pub branch: i8,
    moves: ByNeighbours<Directions>,
    onward: [ByNeighbours<Directions>; 8],
    forced: ByNeighbours<Directions>,
}

impl Rules {
    pub fn of(movement: GridMovement) -> &'static Self {
        use CornerCutting::*;
        use GridMovement::*;
        static RULES: LazyLock<[Rules; 5]> = LazyLock::new(|| {
            [
                FourWay,
                EightWay(Never),
                EightWay(PastOneWall),
                EightWay(Always),
                Hex,
            ]
            .map(Rules::new)
        });
        match movement {
            FourWay => &RULES[0],
            EightWay(rule) => &RULES[1 + rule as usize],
            Hex => &RULES[4],
        }
    }

    fn new(movement: GridMovement) -> Self {
        let vertical = Directions(0).with(Direction::NORTH).with(Direction::SOUTH);
        let (sweeps, branch) = match movement {
            GridMovement::FourWay => (vertical, 2),
            GridMovement::EightWay(_) => (!Directions::STRAIGHT, 1),
            // Hexes are searched step by step.
            GridMovement::Hex => (Directions::NONE, 0),
        };
        let mut rules = Self {
            movement,
            sweeps,
            branch,
            moves: [Directions(0); 256],
            onward: [[Directions(0); 256]; 8],
            forced: [Directions(0); 256],
        };
        for (index, open) in (0..=u8::MAX).map(Directions).enumerate() {
            let moves = Directions::such_that(|step| {
                let sides =
                    u8::from(open.has(step.turned(1))) + u8::from(open.has(step.turned(-1)));
                open.has(step)
                    && match movement {
                        GridMovement::Hex => Directions::HEX.has(step),
                        _ => !step.is_diagonal() || movement.allows_diagonal(sides),
                    }
            });
            rules.moves[index] = moves;
            for arrival in Directions::ALL {
                let forced = rules.forced_turns(arrival, open).0 & moves.0;
                let natural = rules.natural_turns(arrival).0 & moves.0;
                rules.onward[arrival.index()][index] = Directions(forced | natural);
                if forced != 0 {
                    rules.forced[index] = rules.forced[index].with(arrival);
                }
            }
        }
        rules
    }

    fn natural_turns(&self, arrival: Direction) -> Directions {
        let ahead = Directions(0).with(arrival);
        if self.movement == GridMovement::Hex {
            // After a sharper turn, the cell before is itself beside the next one, whatever the costs.
            Directions::such_that(|step| {
                CellShape::Hex.length_squared(step.offset() - arrival.offset()) <= 1
            })
        } else if self.sweeps.has(arrival) {
            let (left, right) = (arrival.turned(self.branch), arrival.turned(-self.branch));
            ahead.with(left).with(right)
        } else {
            ahead
        }
    }

    /// The forced neighbours: turns that a wall prevented at the previous cell.
    fn forced_turns(&self, arrival: Direction, open: Directions) -> Directions {
        let cuts_corners = self.movement.allows_diagonal(1);
        [1, -1].into_iter().fold(Directions(0), |forced, side| {
            let [slant, beside, behind] = [1, 2, 3].map(|turn| arrival.turned(turn * side));
            match (cuts_corners, self.sweeps.has(arrival)) {
                _ if self.movement == GridMovement::Hex => forced,
                (false, false) if !open.has(behind) => forced.with(beside).with(slant),
                (true, false) if !open.has(beside) => forced.with(slant),
                (true, true) if !open.has(behind) => forced.with(beside),
                _ => forced,
            }
        })
    }

    /// The steps that connect cells. A diagonal joins nothing that straight steps do not, unless it
    /// may pass between two walls.
    pub fn connecting(&self) -> Directions {
        match self.movement {
            GridMovement::EightWay(CornerCutting::Always) => Directions::ALL,
            movement => movement.shape().sides(),
        }
    }

    /// The legal steps from a cell with these open neighbours.
    #[inline]
    pub fn moves(&self, open: Directions) -> Directions {
        self.moves[usize::from(open.0)]
    }

    /// The steps worth taking on even ground after arriving in this direction.
    #[inline]
    pub fn onward(&self, arrival: Direction, open: Directions) -> Directions {
        self.onward[arrival.index()][usize::from(open.0)]
    }

    /// The directions of arrival for which the cell is a jump point.
    #[inline]
    pub fn forced(&self, open: Directions) -> Directions {
        self.forced[usize::from(open.0)]
    }
}
