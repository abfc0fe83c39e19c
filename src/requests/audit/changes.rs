//! The edits since some moment, sorted by what they can do to a path.

use bevy::math::{IRect, Vec2};

use super::{
    footprint::Footprint,
    review::{Finding, harm, is_escape_outdated, may_gain},
};
use crate::{
    grid::NavGrid,
    map::{
        area,
        journal::{Edit, Effect, GridVersion},
        terrain::MAX_BODY_SIZE,
    },
    requests::{
        order::{Follower, Need},
        path::Path,
    },
};

pub struct Changes {
    /// Those that closed a cell or made one dearer.
    harmful: Vec<(Footprint, Edit)>,
    all_harmful: Footprint,
    /// Round all that opened or grew cheaper.
    pub eased: Option<IRect>,
    /// Round all of them.
    pub edited: Option<IRect>,
}

impl Changes {
    pub fn since(grid: &NavGrid, version: GridVersion) -> Self {
        let bounds = grid.bounds();
        let everything = Edit {
            area: bounds,
            effect: Effect::ALL,
        };
        let known = grid.journal.since(version);
        let edits: Vec<_> = known.map_or_else(|| vec![everything], Iterator::collect);
        let around = |counts: fn(Effect) -> bool| {
            let counted = edits.iter().filter(|edit| counts(edit.effect));
            counted.map(|edit| edit.area).reduce(|a, b| a.union(b))
        };
        let harmful = edits
            .iter()
            .filter(|edit| edit.effect.closed || edit.effect.dearer);
        Self {
            all_harmful: Footprint::new(bounds, harmful.clone().map(|edit| edit.area)),
            harmful: harmful
                .map(|&edit| (Footprint::new(bounds, [edit.area]), edit))
                .collect(),
            eased: around(|effect| effect.eased),
            edited: around(|effect| effect != Effect::NONE),
        }
    }

    /// Judges a path, and cuts a broken one short. `own_cells` are under its entity's obstacle.
    #[inline]
    pub fn review(&self, grid: &mut NavGrid, path: &mut Path, own_cells: Option<IRect>) -> Finding {
        let footprint = &path.stake.footprint.clone();
        let mut finding = Finding::Sound;
        if self.all_harmful.meets(footprint) {
            let near = self
                .harmful
                .iter()
                .filter(|(edit, _)| edit.meets(footprint));
            finding = grid.without_obstacle(own_cells, |grid| {
                near.fold(finding, |worst, &(_, edit)| {
                    worst.or_worse(harm(grid, path, edit))
                })
            });
        }
        match self.eased {
            Some(_)
                if path.stake.escapes
                    && grid.without_obstacle(own_cells, |grid| is_escape_outdated(grid, path)) =>
            {
                path.halt();
                Finding::Broken
            }
            Some(eased) if finding == Finding::Sound && may_gain(grid, path, eased) => {
                Finding::Improvable(eased)
            }
            _ => finding,
        }
    }

    /// `origin` is where the entity stands, which may have been walled over.
    pub fn need_after_failure(&self, origin: Option<Vec2>) -> Need {
        let body = origin
            .map(area::cell_at)
            .map(|cell| area::widened(area::single(cell), MAX_BODY_SIZE as i32 / 2));
        let walled = body.filter(|&body| self.closes(body));
        self.eased.or(walled).map_or(Need::Nothing, Need::Recheck)
    }

    pub fn note_wall_over(&self, follower: &mut Follower, point: Option<Vec2>) {
        let cell = point
            .map(area::cell_at)
            .filter(|&cell| self.closes(area::single(cell)));
        follower.walled_over = cell.or(follower.walled_over);
    }

    /// Whether they may have closed one of these cells.
    fn closes(&self, cells: IRect) -> bool {
        let mut walls = self.harmful.iter().filter(|(_, edit)| edit.effect.closed);
        walls.any(|(_, edit)| area::overlap(edit.area, cells).is_some())
    }
}
