//! Adding land. To all that reads the grid, that is an edit of the new cells.

use bevy::prelude::*;

use super::nav_grid::NavGrid;
use crate::{
    map::{
        cells::Tile, error::GridError, journal::Effect, projection::GridProjection, terrain::Ground,
    },
    topology::area,
};

impl NavGrid {
    /// Adds open cells until every floor covers `area`. The old cells keep their numbers and their
    /// places in the world, and agents keep their paths. Over many calls, the cost follows the new
    /// cells.
    pub fn grow(&mut self, area: IRect) -> Result<(), GridError> {
        self.grow_with(area, Ground::OPEN)
    }

    /// Like [`grow`](Self::grow), with new land of this kind.
    pub fn grow_with(&mut self, area: IRect, ground: Ground) -> Result<(), GridError> {
        let (tile, old, area) = (
            Tile::new(ground)?,
            self.map.addresses(),
            area::ordered(area),
        );
        // An area on an upper floor stands for the one below it.
        let floor = old.floor_near(area.min).min(old.floor_near(area.max));
        let bounds = old.bounds.union(area::moved(area, -old.lift(floor)));
        if bounds == old.bounds {
            return Ok(());
        }
        let grown = old.with_bounds(bounds.min, area::size(bounds))?;
        grown.check_walkers(self.kinds.len())?;
        let share = self.table_memory / self.kinds.len();
        if let Some(numbering) = self.map.numbering.making_room(grown, self.kinds.len()) {
            self.map.renumber(numbering);
            self.kinds
                .iter_mut()
                .for_each(|kind| kind.layer.renumber(numbering, share));
            self.journal.note_renumbering();
        }
        self.map.numbering.addresses = grown;
        self.kinds
            .iter_mut()
            .for_each(|kind| kind.layer.grow(grown, share));
        self.journal.note_growth();
        self.layout.origin = Some(self.projection.origin);
        self.projection = GridProjection::new(self.layout, &self.map)?;
        let on_each_floor =
            |strip| (0..grown.floors).map(move |floor| area::moved(strip, grown.lift(floor)));
        let strips = Vec::from_iter(around(old.bounds, bounds).flat_map(on_each_floor));
        for cell in strips.iter().copied().flat_map(area::cells) {
            *self.map.tile_mut(cell) = tile;
        }
        for strip in strips {
            // A large body can now stand on edges along the old rim.
            for kind in self.kinds.iter_mut().filter(|_| self.map.has_edges()) {
                kind.layer.update_sides(&self.map, strip);
            }
            self.publish(strip, Effect::DECREASED);
        }
        Ok(())
    }
}

/// The strips that make `inner` into `outer`.
fn around(inner: IRect, outer: IRect) -> impl Iterator<Item = IRect> {
    let strips = [
        (
            outer.min.with_y(inner.min.y),
            ivec2(inner.min.x - 1, inner.max.y),
        ),
        (
            ivec2(inner.max.x + 1, inner.min.y),
            outer.max.with_y(inner.max.y),
        ),
        (outer.min, outer.max.with_y(inner.min.y - 1)),
        (outer.min.with_y(inner.max.y + 1), outer.max),
    ];
    strips
        .into_iter()
        .filter_map(move |(min, max)| area::overlap(IRect { min, max }, outer))
}
