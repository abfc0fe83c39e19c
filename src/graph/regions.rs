//! Which cells are connected, kept true under edits.
//!
//! A cell that opens joins its neighbours' regions at once, and one that closes keeps its label.
//! So cells in different regions are never connected. A closing that may have split a region only
//! costs the certainty that cells of one region *are* connected, until the labels are made anew.

use super::{
    Change, Graph,
    labels::{Labels, Region, RegionId},
    spot::{Directions, Spot},
};
use crate::{
    map::cost::CLOSED,
    meter::{Meter, Progress},
};

/// Past this many opened cells, labelling anew is cheaper than patching.
const MOST_PATCHES: usize = 8192;
/// The turns to sit out when labels were outdated before they were done, as under constant edits.
const REST_TURNS: u32 = 60;
/// The words and runs that count as one step of work.
const ITEMS_PER_STEP: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
    Apart,
    Maybe,
    Joined,
}

#[derive(Clone, Default)]
pub struct Regions {
    labels: Option<Labels>,
    /// No region has split since it was labelled.
    exact: bool,
    one_way_links: bool,
    labelling: Option<Labelling>,
    rest: u32,
    /// How often the labels have been made anew.
    edition: u32,
}

#[derive(Clone)]
struct Labelling {
    labels: Labels,
    /// Counts through the rows twice: to read them, then to name them.
    row: i32,
    opened: Vec<Spot>,
    undisturbed: bool,
}

impl Regions {
    #[inline]
    pub fn connection(&self, a: Spot, b: Spot) -> Connection {
        match &self.labels {
            Some(labels) if labels.region_of(a) != labels.region_of(b) => Connection::Apart,
            Some(_) if self.exact && !self.one_way_links => Connection::Joined,
            _ => Connection::Maybe,
        }
    }

    /// A test that fails only for cells known to be cut off from `start`.
    #[inline]
    pub fn may_reach_from(&self, start: Spot) -> impl Fn(Spot) -> bool {
        let own = self.id(start);
        move |spot| self.id(spot) == own
    }

    #[inline]
    pub fn id(&self, spot: Spot) -> Option<RegionId> {
        self.labels.as_ref()?.region_of(spot)
    }

    pub fn all(&self) -> impl Iterator<Item = Region> {
        self.labels.iter().flat_map(Labels::regions)
    }

    #[cfg(feature = "debug")]
    pub fn edition(&self) -> u32 {
        self.edition
    }

    pub fn are_labelled(&self) -> bool {
        self.labels.is_some()
    }

    /// Takes note of one edit, which the graph already shows.
    pub fn edited(&mut self, graph: &Graph, changes: &[Change]) {
        for change in changes {
            if change.before == CLOSED {
                self.opened(graph, change.spot);
            } else if change.after == CLOSED {
                let harmless = changes.len() == 1 && !may_split(graph, change.spot);
                self.exact &= harmless;
                self.disturb();
            }
        }
    }

    /// Takes note that a link between two cells came or went.
    pub fn relinked(&mut self, graph: &Graph, ends: [Spot; 2]) {
        self.exact = false;
        self.disturb();
        if graph.is_open(ends[0]) {
            self.opened(graph, ends[0]);
        }
    }

    fn disturb(&mut self) {
        if let Some(labelling) = &mut self.labelling {
            labelling.undisturbed = false;
        }
    }

    fn opened(&mut self, graph: &Graph, spot: Spot) {
        if let Some(labels) = &mut self.labels {
            // A label from before the cell closed may no longer be that of any neighbour.
            let old = labels.region_of(spot);
            self.exact &=
                old.is_none() || adjoining(graph, spot).any(|to| labels.region_of(to) == old);
            join_neighbours(labels, graph, spot);
            self.exact &= labels.added_cells() < MOST_PATCHES / 2;
            self.labels
                .take_if(|labels| labels.added_cells() > MOST_PATCHES);
        }
        if let Some(labelling) = &mut self.labelling {
            labelling.opened.push(spot);
            self.labelling
                .take_if(|next| next.opened.len() > MOST_PATCHES);
        }
    }

    /// Drops the pause that follows a disturbed labelling.
    pub fn hurry(&mut self) {
        self.rest = 0;
        self.labelling.take_if(|labelling| !labelling.undisturbed);
    }

    /// Labels the regions anew if that is needed. Edits in between do not restart it.
    pub fn upkeep(&mut self, graph: &Graph, meter: &mut Meter) -> Progress {
        if self.labelling.is_none() && self.labels.is_some() && (self.exact || self.rest > 0) {
            self.rest = self.rest.saturating_sub(1);
            return Progress::Done(());
        }
        let rows = graph.extent().y;
        let mut next = self.labelling.take().unwrap_or_else(|| Labelling {
            labels: Labels::new(graph),
            row: 0,
            opened: Vec::new(),
            undisturbed: true,
        });
        while next.row < 2 * rows {
            if meter.is_spent() {
                self.labelling = Some(next);
                return Progress::Paused;
            }
            let items = if next.row < rows {
                next.labels.read_row(graph, next.row)
            } else {
                next.labels.name_row(next.row - rows)
            };
            meter.spend(items.div_ceil(ITEMS_PER_STEP) as u64);
            next.row += 1;
        }
        let entrances = graph.links().all().iter().map(|hop| hop.here);
        for spot in entrances.chain(next.opened).filter(|&at| graph.is_open(at)) {
            join_neighbours(&mut next.labels, graph, spot);
            meter.spend(1);
        }
        *self = Self {
            labels: Some(next.labels),
            exact: next.undisturbed,
            one_way_links: graph.links().has_one_way(),
            labelling: None,
            rest: if next.undisturbed { 0 } else { REST_TURNS },
            edition: self.edition.wrapping_add(1),
        };
        Progress::Done(())
    }
}

/// The neighbours that connect. Unless it may pass between two walls, a diagonal joins nothing
/// that straight steps do not.
fn connecting(graph: &Graph) -> Directions {
    if graph.rules.movement.allows_diagonal(0) {
        Directions::ALL
    } else {
        Directions::STRAIGHT
    }
}

fn adjoining(graph: &Graph, spot: Spot) -> impl Iterator<Item = Spot> {
    let steps = Directions(connecting(graph).0 & graph.open_neighbours(spot).0);
    let linked = graph.links().touching(spot).map(|hop| hop.there);
    let linked = linked.filter(|&there| graph.is_open(there));
    steps.map(move |step| spot.step(step)).chain(linked)
}

fn join_neighbours(labels: &mut Labels, graph: &Graph, spot: Spot) {
    for other in adjoining(graph, spot).chain([spot]) {
        labels.join(spot, other);
    }
}

/// Whether the neighbours of a cell might need it to reach each other.
fn may_split(graph: &Graph, spot: Spot) -> bool {
    let open = graph.open_neighbours(spot);
    let arc_starts = Directions::such_that(|step| open.has(step) && !open.has(step.turned(-1)));
    let arcs =
        arc_starts.filter(|&start| connecting(graph).has(start) || open.has(start.turned(1)));
    arcs.count() > 1 || graph.links().touching(spot).next().is_some()
}
