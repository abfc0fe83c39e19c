//! Seeded grids and edits.

use std::{
    env,
    ops::RangeInclusive,
    panic::{AssertUnwindSafe, catch_unwind},
};

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Floors, MOVEMENTS, Model, WorldKind,
    model::{KINDS, TERRAINS},
};

const MOST_FAILURES: usize = 8;

/// Runs a property for each of `count` seeds. In the environment, `SEED_FACTOR=100` runs a hundred
/// times as many, and `SEED=7` only that one.
pub fn for_seeds(count: u64, property: impl FnMut(&mut Random)) {
    for_cases([(WorldKind::Plain, count)], property);
}

/// Like [`for_seeds`], and for half as many seeds in each other kind of world. `WORLD=Hexes` runs
/// only that kind.
pub fn for_worlds(count: u64, property: impl FnMut(&mut Random)) {
    let share = |world| {
        if world == WorldKind::Plain {
            count
        } else {
            count.div_ceil(2)
        }
    };
    for_cases(WorldKind::ALL.map(|world| (world, share(world))), property);
}

fn for_cases(
    counts: impl IntoIterator<Item = (WorldKind, u64)>,
    mut property: impl FnMut(&mut Random),
) {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let mut failed = Vec::new();
    for (world, count) in counts {
        if env::var("WORLD").is_ok_and(|name| name != format!("{world:?}")) {
            continue;
        }
        let all = 0..count * number("SEED_FACTOR").unwrap_or(1);
        let seeds = number("SEED").map_or(all, |seed| seed..seed + 1);
        let fails = |&seed: &u64| {
            let case = AssertUnwindSafe(|| property(&mut Random::in_world(world, seed)));
            catch_unwind(case)
                .inspect_err(|_| eprintln!("in WORLD={world:?} SEED={seed}"))
                .is_err()
        };
        failed.extend(
            seeds
                .filter(fails)
                .take(MOST_FAILURES)
                .map(|seed| (world, seed)),
        );
    }
    assert!(
        failed.is_empty(),
        "to run a case alone, set WORLD and SEED to one of {failed:?}"
    );
}

#[derive(Deref, DerefMut)]
pub struct Random {
    #[deref]
    rng: fastrand::Rng,
    /// The costs that this case uses. Few costs make even ground, on which searches jump.
    costs: &'static [f32],
    pub world: WorldKind,
    /// Whether the latest grid gets edges.
    pub has_edges: bool,
    /// How far the latest grid may grow.
    pub(super) most_side: u32,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self::in_world(WorldKind::Plain, seed)
    }

    pub fn in_world(world: WorldKind, seed: u64) -> Self {
        const COSTS: [&[f32]; 6] = [
            &[1.0],
            &[1.0, 10.0],
            &[1.0, 0.5],
            &[1.0, 2.0, 4.0, 8.0],
            &[1.0, 0.99, 1.01, 1.37],
            &[1.0, 0.01, 0.07, 33.33, 250.0],
        ];
        let mut rng = fastrand::Rng::with_seed(seed ^ ((world as u64) << 32));
        let costs = COSTS[rng.usize(..COSTS.len())];
        Self {
            rng,
            costs,
            world,
            has_edges: false,
            most_side: 0,
        }
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.usize(..items.len())].clone()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    pub fn cost(&mut self) -> f32 {
        self.pick(self.costs)
    }

    /// It draws no number where there is one floor.
    pub fn floor(&mut self, floors: impl Into<Floors>) -> IRect {
        let floors = floors.into();
        floors.floor(if floors.count > 1 {
            self.i32(0..floors.count)
        } else {
            0
        })
    }

    pub fn cell(&mut self, area: impl Into<Floors>) -> IVec2 {
        let area = self.floor(area);
        ivec2(
            self.i32(area.min.x..=area.max.x),
            self.i32(area.min.y..=area.max.y),
        )
    }

    pub fn cells(&mut self, area: impl Into<Floors>, count: RangeInclusive<usize>) -> Vec<IVec2> {
        let area = area.into();
        (0..self.usize(count)).map(|_| self.cell(area)).collect()
    }

    /// A cell that is open, unless few are.
    pub fn open_cell(&mut self, model: &Model) -> IVec2 {
        let found = (0..30)
            .map(|_| self.cell(model.floors))
            .find(|&cell| model.is_open(cell));
        found.unwrap_or(model.bounds.min)
    }

    /// A rectangle inside `bounds`, of at most `most` cells a side.
    pub fn rect(&mut self, bounds: impl Into<Floors>, most: IVec2) -> IRect {
        let bounds = self.floor(bounds);
        let min = self.cell(bounds);
        let max = min + ivec2(self.i32(0..most.x), self.i32(0..most.y));
        IRect::from_corners(min, max.min(bounds.max))
    }

    /// Scattered walls, long walls and patches of cost, under any movement rule.
    pub fn grid(&mut self, sides: RangeInclusive<u32>) -> NavGrid {
        let (width, height) = (self.u32(sides.clone()), self.u32(sides));
        let (walls, speckles) = (
            self.pick(&[0, 2, 10, 20, 35]),
            self.pick(&[0, 0, 0, 3, 100]),
        );
        let grid = NavGrid::from_fn(width, height, |_| match self.u32(..100) {
            roll if roll < walls => Ground::Closed,
            roll if roll < walls + speckles => Ground::Cost(self.cost()),
            _ => Ground::OPEN,
        });
        let mut grid = grid.unwrap().with_movement(self.pick(&MOVEMENTS));
        if self.one_in(3) {
            grid = grid.with_diagonal_cost(self.pick(&[1.0, 1.01, 1.5, 1.99, 2.0]));
        }
        if self.one_in(3) {
            grid = grid.with_first_cell(self.cell(IRect::new(-100, -100, 100, 100)));
        }
        let (bounds, size) = (grid.bounds(), grid.size().as_ivec2());
        for _ in 0..self.u32(..=(width + height) / 6) {
            let long = self.pick(&[size.with_x(1), size.with_y(1)]);
            let wall = self.rect(bounds, long);
            grid.set_blocked_rect(wall, true).unwrap();
            grid.set_blocked(self.cell(wall), false).unwrap();
        }
        for _ in 0..self.u32(..6) {
            let patch = self.rect(bounds, size / 2 + 1);
            grid.set_cost_rect(patch, self.cost()).unwrap();
        }
        self.vary(grid)
    }

    /// Like [`Self::grid`], with [`TERRAINS`], [`KINDS`] and often links.
    pub fn rich_grid(&mut self, sides: RangeInclusive<u32>) -> NavGrid {
        let mut grid = self.grid(sides);
        for (name, ground) in TERRAINS {
            grid.add_terrain(name, ground).unwrap();
        }
        for kind in &KINDS[1..] {
            let mut walker = Walker::default().with_size(kind.size as u32);
            for &(terrain, ground) in kind.grounds {
                walker = walker.on(terrain, ground);
            }
            grid.add_walker(kind.name.unwrap(), walker).unwrap();
        }
        for _ in 0..self.u32(..5) {
            self.paint_terrain(&mut grid);
        }
        for _ in 0..self.pick(&[0, 0, 1, 3, 12]) {
            self.add_link(&mut grid);
        }
        grid
    }

    fn paint_terrain(&mut self, grid: &mut NavGrid) {
        let patch = self.rect(&*grid, IVec2::splat(6));
        grid.set_terrain_rect(patch, self.pick(&TERRAINS).0)
            .unwrap();
    }

    fn add_link(&mut self, grid: &mut NavGrid) {
        let ends = [(); 2].map(|()| self.cell(&*grid));
        let new = self.pick(&[Link::one_way, Link::two_way]);
        // Between neighbours, a list of cells would not show whether the link or the step was taken.
        if ends[0].chebyshev_distance(ends[1]) > 1 && !ends.iter().any(|&end| grid.is_blocked(end))
        {
            let cost = self.pick(&[0.0, 0.5, 3.0, 20.0]);
            let link = new(ends[0], ends[1], cost);
            let is_walked = self.world != WorldKind::Plain && self.bool();
            grid.add_link(if is_walked { link.walked() } else { link })
                .unwrap();
        }
    }

    /// Changes some walls or costs.
    pub fn edit(&mut self, grid: &mut NavGrid) {
        if self.edit_world(grid) {
            return;
        }
        let size = grid.size().as_ivec2();
        let most = self.pick(&[
            IVec2::ONE,
            IVec2::ONE,
            ivec2(3, 3),
            size.with_x(1),
            size.with_y(1),
        ]);
        let area = self.rect(&*grid, most);
        let edited = match self.u32(..4) {
            0 => grid.set_cost_rect(area, self.cost()),
            1 => grid.set_blocked_rect(area, true),
            2 => grid.set_blocked_rect(area, false),
            _ => {
                let walls = Floors::from(&*grid)
                    .cells()
                    .filter(|&cell| grid.is_blocked(cell));
                let door = self.choice(walls.collect::<Vec<_>>()).unwrap_or(area.min);
                grid.set_blocked(door, false)
            }
        };
        edited.unwrap();
    }

    /// Changes some walls, costs, terrain or links of a [`Self::rich_grid`].
    pub fn rich_edit(&mut self, grid: &mut NavGrid) {
        match (self.u32(..12), self.rng.choice(grid.links()).copied()) {
            (0, _) => self.paint_terrain(grid),
            (1, Some(_)) => self.add_link(grid),
            (2, Some(link)) => assert_eq!(grid.remove_link(link.from, link.to), Some(link)),
            (3, None) if self.one_in(4) => self.add_link(grid),
            _ => self.edit(grid),
        }
    }
}
