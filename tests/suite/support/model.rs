//! The rules of a grid, written as plainly as they can be, to check the crate against.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_gridpath::prelude::*;

use super::{
    ALWAYS, Floors, HEX, NEVER, PAST_ONE_WALL, assert_close, cells, gap,
    sides::{barred_steps, sides},
};

/// The terrains that [`Random::rich_grid`](super::Random::rich_grid) adds.
pub const TERRAINS: [(&str, Ground); 3] = [
    (DEFAULT_TERRAIN, Ground::OPEN),
    ("water", Ground::Closed),
    ("forest", Ground::Cost(3.0)),
];

/// A kind of walker.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: Option<&'static str>,
    pub size: i32,
    pub grounds: &'static [(&'static str, Ground)],
}

/// The default walker, and those that [`Random::rich_grid`](super::Random::rich_grid) adds.
pub const KINDS: [Kind; 4] = [
    Kind {
        name: None,
        size: 1,
        grounds: &[],
    },
    Kind {
        name: Some("frog"),
        size: 1,
        grounds: &[("water", Ground::Cost(0.5)), ("forest", Ground::Closed)],
    },
    Kind {
        name: Some("ogre"),
        size: 2,
        grounds: &[("forest", Ground::OPEN)],
    },
    Kind {
        name: Some("giant"),
        size: 3,
        grounds: &[("water", Ground::Cost(2.0))],
    },
];

impl Kind {
    pub fn options(self) -> SearchOptions {
        let plain = SearchOptions::default();
        self.name
            .into_iter()
            .fold(plain, SearchOptions::with_walker)
    }

    pub fn footprint(self, cell: IVec2) -> IRect {
        IRect::from_corners(cell, cell + self.size - 1)
    }

    fn cost(self, grid: &NavGrid, cell: IVec2) -> Option<f64> {
        let terrain = grid.terrain(cell)?;
        let mut grounds = self.grounds.iter().chain(&TERRAINS);
        match grounds.find(|(name, _)| *name == terrain)?.1 {
            Ground::Cost(factor) if !grid.is_blocked(cell) => {
                let hundredths = (f64::from(grid.cost(cell)?) * 100.0).round() * f64::from(factor);
                Some((hundredths.round() / 100.0).clamp(0.01, 250.0))
            }
            _ => None,
        }
    }
}

/// A snapshot of a grid's walls, costs and links, as one kind of walker sees them.
#[derive(Clone)]
pub struct Model {
    /// Those of floor 0.
    pub bounds: IRect,
    pub floors: Floors,
    pub kind: Kind,
    pub movement: GridMovement,
    diagonal: f64,
    /// What it costs to enter each cell, if that is open.
    costs: Vec<Option<f64>>,
    /// Whether each cell blocks sight.
    walls: Vec<bool>,
    /// The steps of a single cell that edges bar.
    pub(super) barred: Arc<HashSet<[IVec2; 2]>>,
    pub links: Vec<(IVec2, IVec2, f64)>,
    /// The cells under each [`Obstacle`].
    pub obstacles: Vec<IRect>,
}

impl Model {
    pub fn of(grid: &NavGrid) -> Self {
        Self::for_kind(grid, KINDS[0])
    }

    pub fn for_kind(grid: &NavGrid, kind: Kind) -> Self {
        Self::among_edges(grid, kind, Arc::new(barred_steps(grid)))
    }

    /// The same as `for_kind`, if the grid is still as it was.
    pub fn for_other_kind(&self, grid: &NavGrid, kind: Kind) -> Self {
        Self::among_edges(grid, kind, self.barred.clone())
    }

    fn among_edges(grid: &NavGrid, kind: Kind, barred: Arc<HashSet<[IVec2; 2]>>) -> Self {
        let dearest = |cell| {
            let mut under = cells(kind.footprint(cell)).map(|cell| kind.cost(grid, cell));
            under.try_fold(0.0, |most: f64, cost| Some(most.max(cost?)))
        };
        let mut links = Vec::new();
        for link in grid.links() {
            links.push((link.from, link.to, link.cost.into()));
            if link.direction == LinkDirection::TwoWay {
                links.push((link.to, link.from, link.cost.into()));
            }
        }
        let floors = Floors::from(grid);
        let mut model = Self {
            bounds: grid.bounds(),
            floors,
            barred,
            kind,
            movement: grid.movement(),
            diagonal: grid.diagonal_cost().into(),
            costs: floors.cells().map(dearest).collect(),
            walls: Vec::from_iter(floors.cells().map(|cell| grid.is_blocked(cell))),
            links,
            obstacles: Vec::new(),
        };
        model.close_straddling_cells();
        model
    }

    fn close_straddling_cells(&mut self) {
        for (index, cell) in self.floors.cells().enumerate() {
            if self.straddles(cell) {
                self.costs[index] = None;
            }
        }
    }

    pub fn with_thin_walls(mut self, walls: impl IntoIterator<Item = [IVec2; 2]>) -> Self {
        Arc::make_mut(&mut self.barred)
            .extend(walls.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]));
        self.close_straddling_cells();
        self
    }

    pub fn with_obstacles(&self, obstacles: impl IntoIterator<Item = IRect>) -> Self {
        Self {
            obstacles: obstacles.into_iter().collect(),
            ..self.clone()
        }
    }

    /// Leaves only the cells, links and sight that the other has too.
    pub fn narrow_to(&mut self, other: &Self) {
        for (index, cell) in self.floors.cells().enumerate() {
            self.costs[index].take_if(|_| !other.is_open(cell));
            self.walls[index] |= other.is_solid(cell);
        }
        Arc::make_mut(&mut self.barred).extend(other.barred.iter());
        self.links.retain(|link| other.links.contains(link));
    }

    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.floors
            .index(cell)
            .is_none_or(|index| self.walls[index])
            || self.obstacles.iter().any(|area| area.contains(cell))
    }

    /// Closes cells, or adds to their cost. A body pays the highest extra under it.
    pub fn hindered(mut self, hindrances: &[(IVec2, Ground)]) -> Self {
        for (cost, anchor) in self.costs.iter_mut().zip(self.floors.cells()) {
            let body = self.kind.footprint(anchor);
            let mut under = hindrances.iter().filter(|(cell, _)| body.contains(*cell));
            let extra = under.try_fold(0.0, |most: f32, (_, ground)| match *ground {
                Ground::Cost(extra) => Some(most.max(extra)),
                Ground::Closed => None,
            });
            *cost = cost.zip(extra).map(|(cost, extra)| cost + f64::from(extra));
        }
        self
    }

    pub fn cost(&self, cell: IVec2) -> Option<f64> {
        let is_clear = |&area: &IRect| gap(self.kind.footprint(cell), area) != IVec2::ZERO;
        self.costs[self.floors.index(cell)?].filter(|_| self.obstacles.iter().all(is_clear))
    }

    pub fn is_open(&self, cell: IVec2) -> bool {
        self.cost(cell).is_some()
    }

    pub fn open_cells(&self) -> impl Iterator<Item = IVec2> {
        self.floors.cells().filter(|&cell| self.is_open(cell))
    }

    /// Whether the movement rule, the cells beside a step and the edges allow it.
    pub fn allows(&self, from: IVec2, to: IVec2) -> bool {
        if self.movement == HEX {
            return sides(HEX).contains(&(to - from)) && !self.bars(from, to);
        }
        let sides = || [from.with_x(to.x), from.with_y(to.y)].map(|side| self.is_open(side));
        let is_step = match ((to - from).abs().to_array(), self.movement) {
            ([0, 1] | [1, 0], _) | ([1, 1], ALWAYS) => true,
            ([1, 1], NEVER) => sides() == [true; 2],
            ([1, 1], PAST_ONE_WALL) => sides() != [false; 2],
            _ => false,
        };
        is_step && !self.bars(from, to)
    }

    /// The cheapest single move between two cells, by step or by link.
    pub fn move_cost(&self, from: IVec2, to: IVec2) -> Option<f64> {
        let entered = self.cost(to)?;
        let length = if self.movement != HEX && from.cmpne(to).all() {
            self.diagonal
        } else {
            1.0
        };
        let step = self.allows(from, to).then_some(length * entered);
        let links = self
            .links
            .iter()
            .filter(|link| (link.0, link.1) == (from, to));
        links.map(|link| link.2).chain(step).reduce(f64::min)
    }

    /// The cost of getting from `start` to every cell.
    pub fn costs_from(&self, start: IVec2) -> Costs {
        self.dijkstra(&[start], |here, there| self.move_cost(here, there))
    }

    /// The cost of getting from every cell to the nearest of `goals`.
    pub fn costs_to(&self, goals: &[IVec2]) -> Costs {
        self.dijkstra(goals, |here, there| {
            self.cost(there)?;
            self.move_cost(there, here)
        })
    }

    /// Dijkstra's search over neighbours and links, each priced by `edge`.
    pub fn dijkstra(&self, seeds: &[IVec2], edge: impl Fn(IVec2, IVec2) -> Option<f64>) -> Costs {
        let mut costs = vec![None; self.costs.len()];
        // Floats that are not negative sort as their bits do.
        let entry = |cost: f64, cell: IVec2| Reverse((cost.to_bits(), cell.to_array()));
        let seeds = seeds.iter().filter(|&&seed| self.is_open(seed));
        let mut open: BinaryHeap<_> = seeds.map(|&seed| entry(0.0, seed)).collect();
        while let Some(Reverse((cost, here))) = open.pop() {
            let (cost, here) = (f64::from_bits(cost), IVec2::from(here));
            let known = &mut costs[self.floors.index(here).unwrap()];
            if known.is_some() {
                continue;
            }
            *known = Some(cost);
            let ends = self
                .links
                .iter()
                .flat_map(|link| [(link.0, link.1), (link.1, link.0)]);
            let linked = ends.filter(|ends| ends.0 == here).map(|ends| ends.1);
            for there in cells(IRect::from_corners(here - 1, here + 1)).chain(linked) {
                if self
                    .floors
                    .index(there)
                    .is_some_and(|index| costs[index].is_none())
                {
                    open.extend(edge(here, there).map(|edge| entry(cost + edge, there)));
                }
            }
        }
        Costs(self.floors, costs)
    }

    /// The cost of walking these cells. Panics at a move that is not allowed.
    #[track_caller]
    pub fn walk(&self, path: impl IntoIterator<Item = IVec2>) -> f64 {
        let (path, mut total): (Vec<_>, _) = (path.into_iter().collect(), 0.0);
        for pair in path.windows(2) {
            let cost = self.move_cost(pair[0], pair[1]);
            assert!(cost.is_some(), "no move {pair:?} in {path:?}");
            total += cost.unwrap();
        }
        total
    }

    /// That `path` can be walked from `start`, and costs what it says and what is expected.
    #[track_caller]
    pub fn assert_path(&self, path: &CellPath, start: IVec2, cost: f64) {
        let cells: Vec<IVec2> = path.cells().collect();
        assert_eq!([cells[0], path.start()], [start; 2]);
        assert_eq!(cells.last(), Some(&path.end()));
        assert_close(path.cost(), self.walk(cells));
        assert_close(path.cost(), cost);
    }

    /// That `answer` is a cheapest path to one of `goals`, or else the right error.
    #[track_caller]
    pub fn assert_answer(
        &self,
        answer: &Result<CellPath, PathError>,
        from: &Costs,
        goals: &[IVec2],
    ) {
        let start = from.iter().find(|&(_, cost)| cost == 0.0);
        let cheapest = goals
            .iter()
            .filter_map(|&goal| from.at(goal))
            .reduce(f64::min);
        match (answer, cheapest) {
            (Ok(path), Some(cheapest)) => {
                assert!(
                    goals.contains(&path.end()) && !path.is_partial(),
                    "{path:?}"
                );
                assert_eq!(from.at(path.start()), Some(0.0));
                self.assert_path(path, path.start(), cheapest);
            }
            (Err(error), None) if start.is_none() => assert_eq!(*error, PathError::StartBlocked),
            (Err(error), None) if goals.iter().any(|&goal| self.is_open(goal)) => {
                assert_eq!(*error, PathError::Unreachable);
            }
            (Err(error), None) => assert_eq!(*error, PathError::GoalBlocked),
            _ => panic!("from {start:?} to {goals:?} costs {cheapest:?}, not {answer:?}"),
        }
    }
}

/// A cost for each cell that a search reached.
pub struct Costs(Floors, Vec<Option<f64>>);

impl Costs {
    pub fn at(&self, cell: IVec2) -> Option<f64> {
        self.1[self.0.index(cell)?]
    }

    pub fn iter(&self) -> impl Iterator<Item = (IVec2, f64)> {
        self.0
            .cells()
            .zip(&self.1)
            .filter_map(|(cell, cost)| Some((cell, (*cost)?)))
    }
}
