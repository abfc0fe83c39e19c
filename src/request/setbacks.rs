//! The places where edits have spoiled an order's path.
//!
//! A door on a timer would turn a walker back for ever, although another way stays open. So an order
//! stops trusting a place that has let it down twice. There are only so many places, so it arrives.

use bevy::math::{IRect, IVec2};

use super::{
    pacing::{PACING_RANGE, ReturnPoint},
    state::Cause,
};
use crate::{search::cell_path::CellPath, topology::area};

/// No more places are remembered. Those that are still trusted are forgotten first.
const MOST_PLACES: usize = 64;
/// An order is stuck once its path was blocked this often without getting any cheaper.
const STUCK_AFTER: u32 = 8;
/// After so many second looks that brought a new path and no progress, openings are ignored.
const MOST_VAIN_RECHECKS: u8 = 8;

struct Setback {
    area: IRect,
    change: PlaceChange,
    /// It has spoiled the path twice.
    is_distrusted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum PlaceChange {
    Closed,
    EdgeClosed([IVec2; 2]),
    Costlier,
}

#[derive(Default)]
pub struct Setbacks {
    /// The one that has been quiet for longest comes first.
    places: Vec<Setback>,
    /// The cost of the cheapest path so far, in units, and where a chased target was at the time.
    cheapest: Option<(u64, Option<IVec2>)>,
    /// How often the path has been blocked since that one was found.
    pub in_a_row: u32,
    /// How often a second look has replaced the path since then.
    pub rechecks: u8,
    /// Where the latest path ended.
    pub end: Option<IVec2>,
    pub return_point: Option<Box<ReturnPoint>>,
}

impl Setbacks {
    /// Takes note of the cause of a search. Says whether the order is stuck from now on.
    pub fn note(&mut self, cause: Cause) -> bool {
        let (area, change) = match cause {
            Cause::PathBlocked(area) => (area, PlaceChange::Closed),
            Cause::EdgeClosed([a, b]) => {
                let (low, high) = if a.to_array() < b.to_array() {
                    (a, b)
                } else {
                    (b, a)
                };
                (
                    IRect::from_corners(a, b),
                    PlaceChange::EdgeClosed([low, high]),
                )
            }
            Cause::CostRaised(area) => (area, PlaceChange::Costlier),
            _ => return false,
        };
        // Places that overlap share the blame. A box around them could hold the way that stays open.
        let mut is_distrusted = false;
        for place in &mut self.places {
            if place.change == change && area::overlap(place.area, area).is_some() {
                (place.is_distrusted, is_distrusted) = (true, true);
            }
        }
        self.places
            .retain(|place| (place.area, place.change) != (area, change));
        if self.places.len() == MOST_PLACES {
            let trusted = self.places.iter().position(|place| !place.is_distrusted);
            self.places.remove(trusted.unwrap_or(0));
        }
        self.places.push(Setback {
            area,
            change,
            is_distrusted,
        });
        let closed = change != PlaceChange::Costlier;
        self.in_a_row += u32::from(closed);
        closed && self.in_a_row == STUCK_AFTER
    }

    /// A chaser that forgot the places too would return to one that keeps driving it off.
    pub fn note_arrival(&mut self) {
        let places = std::mem::take(&mut self.places);
        *self = Self {
            places,
            ..Self::default()
        };
    }

    pub fn note_path(&mut self, units: u64, target: Option<IVec2>) {
        let is_progress = |(cheapest, old_target): (u64, Option<IVec2>)| {
            let moved = old_target.zip(target).map(|(a, b)| a.chebyshev_distance(b));
            units < cheapest || moved > Some(PACING_RANGE)
        };
        if self.cheapest.is_none_or(is_progress) {
            (self.cheapest, self.in_a_row, self.rechecks) = (Some((units, target)), 0, 0);
        }
    }

    /// A path through a distrusted place shows that there is no way round them all. The one that has
    /// been quiet for longest may have stopped changing, so it is trusted again.
    pub fn note_cells(&mut self, path: &CellPath, body_size: i32) {
        self.end = Some(path.end());
        let is_avoided =
            |place: &Setback| place.change != PlaceChange::Costlier && place.is_distrusted;
        let is_entered = |place: &Setback| {
            let anchors = area::anchors(place.area, body_size);
            match place.change {
                PlaceChange::EdgeClosed(_) => path
                    .moves()
                    .any(|(from, to, _)| anchors.contains(from) && anchors.contains(to)),
                _ => {
                    !anchors.contains(path.start())
                        && path.cells().any(|cell| anchors.contains(cell))
                }
            }
        };
        let mut avoided = self
            .places
            .iter()
            .enumerate()
            .filter(|(_, it)| is_avoided(it));
        if avoided.clone().count() > 1
            && avoided.clone().any(|(_, it)| is_entered(it))
            && let Some((quietest, _)) = avoided.next()
        {
            self.places.remove(quietest);
        }
    }

    /// Whether an order whose path leads to its goal should walk on in spite of this.
    pub fn ignores(&self, cause: Cause) -> bool {
        let (Cause::WayOpened(area) | Cause::CostRaised(area)) = cause else {
            return false;
        };
        self.rechecks >= MOST_VAIN_RECHECKS
            || self
                .distrusted()
                .any(|place| place.area.union(area) == place.area)
    }

    /// Whether one of these cells has spoiled the path twice.
    pub fn distrusts(&self, cells: IRect) -> bool {
        self.distrusted()
            .any(|place| area::overlap(place.area, cells).is_some())
    }

    /// The cells that a search should avoid if it can.
    pub fn avoided(&self) -> impl Iterator<Item = IVec2> {
        let closed = self
            .distrusted()
            .filter(|place| place.change == PlaceChange::Closed);
        closed.flat_map(|place| area::cells(place.area))
    }

    /// The same for edges.
    pub fn avoided_edges(&self) -> impl Iterator<Item = [IVec2; 2]> {
        self.distrusted().filter_map(|place| match place.change {
            PlaceChange::EdgeClosed(cells) => Some(cells),
            _ => None,
        })
    }

    pub fn avoids_any(&self) -> bool {
        self.distrusted()
            .any(|place| place.change != PlaceChange::Costlier)
    }

    fn distrusted(&self) -> impl Iterator<Item = &Setback> {
        self.places.iter().filter(|place| place.is_distrusted)
    }
}
