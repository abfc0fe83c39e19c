//! Which cells are connected, kept correct as the grid is edited.
//!
//! A cell that opens joins its neighbours' regions at once, and one that closes keeps its label.
//! So cells in different regions are never connected. After a closing that may have split a region,
//! cells with the same label may not be connected, until the labels are made again.

use std::task::Poll;

use super::{
    labels::{Labels, Region, RegionId},
    node::NodeId,
    view::View,
    walker_graph::{Change, Graph},
};
use crate::{map::cost::CLOSED, topology::direction::Directions, work::budget::WorkBudget};

/// Past this many opened cells, labelling again is cheaper than patching.
const MOST_PATCHES: usize = 8192;
/// The turns to wait after a labelling that edits made out of date before it was done.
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
    /// How often the labels have been made again.
    edition: u32,
}

#[derive(Clone)]
struct Labelling {
    labels: Labels,
    /// Counts through the rows twice: to read them, then to label them.
    row: i32,
    opened: Vec<NodeId>,
    undisturbed: bool,
}

impl Regions {
    #[inline]
    pub fn connection(&self, a: NodeId, b: NodeId) -> Connection {
        match &self.labels {
            Some(labels) if labels.region_of(a) != labels.region_of(b) => Connection::Apart,
            Some(_) if self.exact && !self.one_way_links => Connection::Joined,
            _ => Connection::Maybe,
        }
    }

    /// A test that fails only for cells that are known to be cut off from `start`.
    #[inline]
    pub fn may_reach_from<'a>(
        &'a self,
        view: View<'a>,
        start: NodeId,
    ) -> impl Fn(NodeId) -> bool + 'a {
        // A reopened cell can join the regions around it, which the labels do not show.
        let reopened = view.reopened().iter();
        let around = reopened.flat_map(|&(node, _)| adjoining(view.graph, node));
        let mut joined: Vec<_> = around.map(|node| self.id(node)).collect();
        joined.dedup();
        let own = self.id(start);
        move |node| {
            let region = self.id(node);
            region == own || joined.contains(&region) || !view.graph.is_open(node)
        }
    }

    #[inline]
    pub fn id(&self, node: NodeId) -> Option<RegionId> {
        self.labels.as_ref()?.region_of(node)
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
                self.opened(graph, change.node);
            } else if change.after == CLOSED {
                let harmless = changes.len() == 1 && !may_split(graph, change.node);
                self.exact &= harmless;
                self.disturb();
            }
        }
    }

    /// Takes note that a link between two cells came or went.
    pub fn relinked(&mut self, graph: &Graph, ends: [NodeId; 2]) {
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

    fn opened(&mut self, graph: &Graph, node: NodeId) {
        if let Some(labels) = &mut self.labels {
            // A label from before the cell closed may no longer be that of any neighbour.
            let old = labels.region_of(node);
            self.exact &=
                old.is_none() || adjoining(graph, node).any(|to| labels.region_of(to) == old);
            join_neighbours(labels, graph, node);
            self.exact &= labels.added_cells() < MOST_PATCHES / 2;
            self.labels
                .take_if(|labels| labels.added_cells() > MOST_PATCHES);
        }
        if let Some(labelling) = &mut self.labelling {
            labelling.opened.push(node);
            self.labelling
                .take_if(|next| next.opened.len() > MOST_PATCHES);
        }
    }

    /// Drops the pause that follows a disturbed labelling.
    pub fn skip_pause(&mut self) {
        self.rest = 0;
        self.labelling.take_if(|labelling| !labelling.undisturbed);
    }

    /// Labels the regions again if that is needed. Edits in between do not restart it.
    pub fn upkeep(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if self.labelling.is_none() && self.labels.is_some() && (self.exact || self.rest > 0) {
            self.rest = self.rest.saturating_sub(1);
            return Poll::Ready(());
        }
        let rows = graph.extent().y;
        let mut next = self.labelling.take().unwrap_or_else(|| Labelling {
            labels: Labels::new(graph),
            row: 0,
            opened: Vec::new(),
            undisturbed: true,
        });
        while next.row < 2 * rows {
            if budget.is_spent() {
                self.labelling = Some(next);
                return Poll::Pending;
            }
            let items = if next.row < rows {
                next.labels.read_row(graph, next.row)
            } else {
                next.labels.label_row(next.row - rows)
            };
            budget.spend(items.div_ceil(ITEMS_PER_STEP) as u64);
            next.row += 1;
        }
        let entrances = graph.links().all().iter().map(|edge| edge.here);
        for node in entrances.chain(next.opened).filter(|&at| graph.is_open(at)) {
            join_neighbours(&mut next.labels, graph, node);
            budget.spend(1);
        }
        *self = Self {
            labels: Some(next.labels),
            exact: next.undisturbed,
            one_way_links: graph.links().has_one_way(),
            labelling: None,
            rest: if next.undisturbed { 0 } else { REST_TURNS },
            edition: self.edition.wrapping_add(1),
        };
        Poll::Ready(())
    }
}

fn adjoining(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    let steps = Directions(graph.rules.connecting().0 & graph.open_neighbours(node).0);
    let linked = graph.links().touching(node).map(|edge| edge.there);
    let linked = linked.filter(|&there| graph.is_open(there));
    steps.map(move |step| node.step(step)).chain(linked)
}

fn join_neighbours(labels: &mut Labels, graph: &Graph, node: NodeId) {
    for other in adjoining(graph, node).chain([node]) {
        labels.join(node, other);
    }
}

/// Whether the neighbours of a cell might need it to reach each other.
fn may_split(graph: &Graph, node: NodeId) -> bool {
    let open = graph.open_neighbours(node);
    let arc_starts = Directions::such_that(|step| open.has(step) && !open.has(step.turned(-1)));
    let arcs = arc_starts
        .filter(|&start| graph.rules.connecting().has(start) || open.has(start.turned(1)));
    arcs.count() > 1 || graph.links().touching(node).next().is_some()
}
