//! Random options for a query, with the model that they imply.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Floors, Model, Random, for_worlds,
    model::{KINDS, Kind},
};

/// Runs a property on random grids, with and without tables, from a start that is open.
pub fn for_askers(count: u64, property: impl Fn(&mut Random, &NavGrid, &Asker, IVec2)) {
    for_worlds(count, |random| {
        let mut grid = random.rich_grid(3..=28);
        if random.one_in(3) {
            grid.prepare();
            (0..random.u32(..3)).for_each(|_| random.rich_edit(&mut grid));
        }
        for _ in 0..4 {
            let asker = Asker::random(random, &grid);
            let start = random.open_cell(&asker.model);
            if asker.model.is_open(start) {
                property(random, &grid, &asker, start);
            }
        }
    });
}

/// Any kind of walker on a [`Random::rich_grid`], often with other units in its way.
#[derive(Clone)]
pub struct Asker {
    pub kind: Kind,
    pub options: SearchOptions,
    /// Without the hindrances.
    pub model: Model,
    hindrances: Vec<(IVec2, Ground)>,
}

impl Asker {
    /// The default walker, with nobody in its way.
    pub fn plain(grid: &NavGrid) -> Self {
        Self {
            kind: KINDS[0],
            options: default(),
            model: Model::of(grid),
            hindrances: Vec::new(),
        }
    }

    pub fn random(random: &mut Random, grid: &NavGrid) -> Self {
        let kind = random.pick(&KINDS);
        let (mut options, mut hindrances) = (kind.options(), Vec::new());
        let most = random.pick(&[0, 0, 4, 30]);
        for cell in random.cells(Floors::from(grid).inflate(1), 0..=most) {
            let ground = random.pick(&[Ground::Closed, Ground::Cost(0.5), Ground::Cost(250.0)]);
            hindrances.push((cell, ground));
            options = match ground {
                Ground::Closed => options.avoiding([cell]),
                Ground::Cost(extra) => options.with_extra_cost([cell], extra),
            };
        }
        let model = Model::for_kind(grid, kind);
        Self {
            kind,
            options,
            model,
            hindrances,
        }
    }

    /// The model with the hindrances, but for those under a body on one of `ends`.
    pub fn model_between(&self, ends: impl IntoIterator<Item = IVec2>) -> Model {
        let mut hindrances = self.hindrances.clone();
        for end in ends {
            hindrances.retain(|&(cell, _)| !self.kind.footprint(end).contains(cell));
        }
        self.model.clone().hindered(&hindrances)
    }

    /// Checks a few paths from one start.
    #[track_caller]
    pub fn assert_cheapest_paths(&self, random: &mut Random, grid: &NavGrid) {
        let start = random.open_cell(&self.model);
        // Hindrances make the model depend on the goal.
        let count = if self.hindrances.is_empty() { 12 } else { 1 };
        let goals = random.cells(grid, count..=count);
        let model = self.model_between([start, goals[0]]);
        let costs = model.costs_from(start);
        for goal in goals {
            model.assert_answer(
                &grid.find_path_with(start, goal, &self.options),
                &costs,
                &[goal],
            );
        }
    }
}
