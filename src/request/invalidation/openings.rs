//! Which paths can gain from the cells that opened or became cheaper.

use std::cell::{LazyCell, OnceCell};

use bevy::math::IRect;

use super::{
    bounds::{Gain, PathBounds, Proof},
    check::{cells_affected, remainder},
    shortcut,
    via::{Ends, Via},
};
use crate::{
    accel::tables::Tables,
    graph::view::View,
    grid::{nav_grid::NavGrid, walker_view::WalkerView},
    map::journal::Edit,
    request::path::Path,
    topology::area,
};

/// More edits than this are judged as one box.
const MOST_APART: usize = 1024;
/// With more openings than this, none is examined for being a shortcut.
const MOST_EXAMINED: usize = 16;
/// Once so many openings may serve a path, the others are assumed to.
const MOST_NAMED: usize = 4;

/// Some edits, with what has been worked out about them for each kind of walker.
pub struct Openings<'a> {
    grid: &'a NavGrid,
    edits: Vec<Edit>,
    /// The box around them all.
    pub around: Option<IRect>,
    /// Nothing has opened since. A later opening could pass for the way round one of these.
    pub are_the_latest: bool,
    /// One that is as new to any path as the newest of them.
    newest: Option<Edit>,
    kinds: Vec<OnceCell<Vec<Opening<'a>>>>,
}

#[derive(Default)]
struct Opening<'a> {
    via: OnceCell<Via<'a>>,
    confines: OnceCell<Option<IRect>>,
}

impl<'a> Openings<'a> {
    pub fn new(grid: &'a NavGrid, mut edits: Vec<Edit>) -> Self {
        let around = edits.iter().map(|it| it.area).reduce(|a, b| a.union(b));
        if let Some(around) = around.filter(|_| edits.len() > MOST_APART) {
            edits = vec![Edit::unknown(around)];
        }
        let kinds = if edits.is_empty() {
            0
        } else {
            grid.kinds.len()
        };
        Self {
            grid,
            newest: edits.iter().copied().min_by_key(|edit| edit.restores),
            edits,
            around,
            are_the_latest: true,
            kinds: (0..kinds).map(|_| OnceCell::new()).collect(),
        }
    }

    /// A glance at whether [`Self::serving`] can find anything, which never reads the path.
    #[inline]
    pub fn may_serve(&self, bounds: &PathBounds, is_obstacle: impl FnOnce() -> bool) -> bool {
        self.newest
            .as_ref()
            .is_some_and(|newest| match bounds.gain {
                Gain::None => false,
                Gain::ToCells(_) => !bounds.proof.covers(newest) || is_obstacle(),
                Gain::ToZone(_) | Gain::Any => true,
            })
    }

    /// The box around the openings through which the rest of a cheapest path may now be beaten.
    pub fn serving(
        &self,
        bounds: &mut PathBounds,
        path: &Path,
        own_obstacle: Option<IRect>,
    ) -> Option<IRect> {
        let around = self.around?;
        let goal = match bounds.gain {
            Gain::None => return None,
            Gain::Any => return Some(around),
            Gain::ToCells(goal) | Gain::ToZone(goal) => goal,
        };
        let (kind, proof) = (bounds.kind, bounds.proof);
        let walker = self.grid.walker_at(kind);
        let ends = LazyCell::new(|| Some(Ends::new(tables_for(walker, own_obstacle)?, goal)));
        let (mut serving, mut count, mut is_rest_fresh) = (None::<IRect>, 0, false);
        // Bounds hold for the grid's past states too, so they keep the proof whole.
        let mut is_proof_whole = proof.has_same_bounds(walker);
        for (edit, opening) in self
            .of_kind(kind)
            .filter(|(edit, _)| edit.follows >= path.plan.made)
        {
            let cells = cells_affected(walker.graph(), edit.area);
            let meets = |other| area::overlap(other, cells).is_some();
            if !bounds.gain.shifts_with(cells) {
                if proof.covers(edit) && !own_obstacle.is_some_and(meets) {
                    continue;
                }
                let via = opening.via(walker, cells);
                let may_beat = |rest| via.may_beat(rest, goal, || ends.as_ref());
                // What cannot serve an earlier cell of the path cannot serve a later one.
                if !may_beat(bounds.rest) {
                    continue;
                }
                if !std::mem::replace(&mut is_rest_fresh, true) {
                    bounds.rest = remainder(walker.graph(), path);
                    if !may_beat(bounds.rest) {
                        continue;
                    }
                }
                let passes_through = |confines: IRect| {
                    !confines.contains(bounds.rest.from) && area::overlap(confines, goal).is_none()
                };
                if proof.is_unhindered
                    && self.are_the_latest
                    && own_obstacle.is_none()
                    && self
                        .confines(walker, edit, opening)
                        .is_some_and(passes_through)
                {
                    // It may become a shortcut when a cell beside it opens again.
                    is_proof_whole = false;
                    continue;
                }
            }
            serving = Some(serving.map_or(edit.area, |it| it.union(edit.area)));
            count += 1;
            if count == MOST_NAMED {
                serving = Some(around);
                break;
            }
        }
        if !is_proof_whole {
            bounds.proof = Proof::new(walker, proof.is_unhindered);
        }
        serving
    }

    /// Whether a search that began in the state of `begun` can have missed a cheaper way for these
    /// edits. Even a wall can lead it astray, from a way that lies anywhere.
    pub fn may_have_misled(
        &self,
        bounds: &PathBounds,
        begun: Proof,
        own_obstacle: Option<IRect>,
    ) -> bool {
        let goal = match bounds.gain {
            _ if self.edits.is_empty() => return false,
            Gain::None => return false,
            Gain::Any => return true,
            Gain::ToCells(goal) | Gain::ToZone(goal) => goal,
        };
        let walker = self.grid.walker_at(bounds.kind);
        let tables = tables_for(walker, own_obstacle).filter(|_| begun.has_same_bounds(walker));
        let ends = tables.map(|tables| Ends::new(tables, goal));
        self.of_kind(bounds.kind).any(|(edit, opening)| {
            let cells = cells_affected(walker.graph(), edit.area);
            let is_harmless =
                bounds.proof.is_for_base && (!edit.effect.decreased || bounds.proof.covers(edit));
            bounds.gain.shifts_with(cells)
                || (!is_harmless
                    && (opening.via(walker, cells)).may_beat(bounds.rest, goal, || ends.as_ref()))
        })
    }

    fn of_kind(&self, kind: usize) -> impl Iterator<Item = (&Edit, &Opening<'a>)> {
        let blank = || self.edits.iter().map(|_| Opening::default()).collect();
        self.edits.iter().zip(self.kinds[kind].get_or_init(blank))
    }

    fn confines(&self, walker: WalkerView, edit: &Edit, opening: &Opening) -> Option<IRect> {
        *opening.confines.get_or_init(|| {
            let anchors = |edit: &Edit| area::anchors(edit.area, walker.size());
            let few = Some(&self.edits).filter(|edits| edits.len() <= MOST_EXAMINED)?;
            let all: Vec<_> = few.iter().map(anchors).collect();
            shortcut::confines(walker.layer, anchors(edit), &all)
        })
    }
}

impl<'a> Opening<'a> {
    fn via(&self, walker: WalkerView<'a>, cells: IRect) -> &Via<'a> {
        self.via
            .get_or_init(|| Via::new(walker.graph(), tables_for(walker, None), cells))
    }
}

/// The tables, if their landmarks bound every way of an entity with this obstacle.
fn tables_for(walker: WalkerView<'_>, own_obstacle: Option<IRect>) -> Option<&Tables> {
    let tables = walker.layer.tables.as_deref()?;
    let overrides = walker.ignoring(own_obstacle);
    let view = View::new(walker.graph(), &overrides);
    tables.covers(view).then_some(tables)
}
