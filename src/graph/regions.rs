//! Which cells are connected. Every answer is right for the graph as it is.
//!
//! An edit only notes what needs repair. The repair is left to upkeep, or to the first question.

use std::{
    sync::{Mutex, OnceLock, PoisonError},
    task::Poll,
};

use bevy::platform::collections::HashMap;

use super::{
    labels::{Labels, PieceId},
    link_graph::LinkGraph,
    node::NodeId,
    view::View,
    walker_graph::{Change, Graph},
};
use crate::{map::cost::CLOSED, work::budget::WorkBudget};

/// The turns to wait after a repair that did not fit in one, so that constant edits starve nothing.
const REST_TURNS: u32 = 7;

/// Cells that steps and links join, whichever way the links lead.
#[derive(Clone, Copy)]
pub struct Region {
    pub cells: u32,
    /// Its lowest, leftmost cell.
    pub seed: NodeId,
}

#[derive(Default)]
pub struct Regions {
    /// The labels are here while they are right, and are then read without a lock.
    current: OnceLock<Box<Labels>>,
    /// They wait here for repair. Before the first labelling they are in neither place.
    stale: Mutex<Option<Box<Labels>>>,
    link_graph: OnceLock<LinkGraph>,
    /// The first cells of the regions that have been asked for since the last edit.
    first_cells: Mutex<HashMap<PieceId, NodeId>>,
    /// What a repair cost at the last edit or upkeep. `None` until the whole graph has been read.
    price: Option<u64>,
    rest: u32,
}

impl Clone for Regions {
    fn clone(&self) -> Self {
        let stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            current: self.current.clone(),
            stale: Mutex::new(stale.clone()),
            link_graph: self.link_graph.clone(),
            first_cells: Mutex::default(),
            ..*self
        }
    }
}

impl Regions {
    #[inline]
    fn labels(&self, graph: &Graph) -> &Labels {
        self.current.get_or_init(|| {
            let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
            let mut labels = stale.take().unwrap_or_else(|| Labels::new(graph).into());
            WorkBudget::finish(|budget| labels.repair(graph, budget));
            labels
        })
    }

    #[inline]
    fn link_graph(&self, graph: &Graph) -> &LinkGraph {
        self.link_graph
            .get_or_init(|| LinkGraph::new(graph, self.labels(graph)))
    }

    /// About the steps that the next question may cost, once the graph has been labelled. Questions
    /// do not change it, so a search that goes by it does the same whatever other threads have asked.
    #[inline]
    pub fn price(&self) -> Option<u64> {
        self.price
    }

    pub fn are_labelled(&self) -> bool {
        self.price.is_some()
    }

    /// Whether a way leads from one open cell to another.
    #[inline]
    pub fn connects(&self, graph: &Graph, from: NodeId, to: NodeId) -> bool {
        let labels = self.labels(graph);
        labels.share_component(from, to)
            || (!graph.links().is_empty() || graph.has_one_way())
                && (self.link_graph(graph)).lead(labels.component(from), labels.component(to))
    }

    /// A test that fails only for cells that are cut off from `start`.
    #[inline]
    pub fn may_reach_from<'a>(
        &'a self,
        view: View<'a>,
        start: NodeId,
    ) -> impl Fn(NodeId) -> bool + 'a {
        // A reopened cell can join the regions around it, which the labels do not show.
        let (graph, mut sources) = (view.graph, Vec::new());
        let own = graph.is_open(start).then_some(start);
        if own.is_none() || !view.reopened().is_empty() {
            let closed = view.reopened().iter().map(|&(node, _)| node).chain([start]);
            sources.extend(closed.flat_map(|node| adjoining(graph, node)));
            sources.dedup_by(|a, b| self.labels(graph).share_component(*a, *b));
        }
        move |node| {
            let mut sources = own.iter().chain(&sources);
            !graph.is_open(node) || sources.any(|&source| self.connects(graph, source, node))
        }
    }

    /// The lowest, leftmost cell of an open cell's [`Region`].
    pub fn first_cell(&self, graph: &Graph, node: NodeId) -> NodeId {
        let (labels, id) = (self.labels(graph), self.id(graph, node));
        let mut known = self
            .first_cells
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *known.entry(id).or_insert_with(|| {
            let components = self.link_graph(graph).members(id);
            components
                .filter_map(|it| labels.first_cell(graph, it))
                .fold(node, NodeId::min)
        })
    }

    /// A number for an open cell's [`Region`], which any edit may change.
    pub fn id(&self, graph: &Graph, node: NodeId) -> PieceId {
        self.link_graph(graph)
            .group(self.labels(graph).component(node))
    }

    /// Every region, in the order of their seeds.
    pub fn all(&self, graph: &Graph) -> impl Iterator<Item = Region> {
        let mut regions = HashMap::<PieceId, Region>::new();
        self.labels(graph).each_tile_piece(graph, |seed, cells| {
            let region = regions.entry(self.id(graph, seed));
            let region = region.or_insert(Region { cells: 0, seed });
            (region.cells, region.seed) = (region.cells + cells, region.seed.min(seed));
        });
        let mut regions: Vec<_> = regions.into_values().collect();
        regions.sort_unstable_by_key(|region| region.seed);
        regions.into_iter()
    }

    /// Takes note of one edit, which the graph already shows.
    pub fn edited(&mut self, graph: &Graph, changes: &[Change]) {
        let Some(mut labels) = self.take_labels() else {
            return;
        };
        for change in changes {
            if change.before == CLOSED || change.after == CLOSED {
                self.first_cells = Mutex::default();
                labels.flipped(graph, change.node, changes.len() == 1);
                if graph.is_near_edge(change.node)
                    || graph.links().touching(change.node).next().is_some()
                {
                    self.relinked();
                }
            }
        }
        self.keep(labels);
    }

    /// Takes note that other sides of these nodes are barred.
    pub fn sides_changed(&mut self, nodes: &[NodeId]) {
        if let Some(mut labels) = self.take_labels() {
            nodes.iter().for_each(|&node| labels.outdate(node));
            self.keep(labels);
        }
    }

    /// Takes note that a link came or went.
    pub fn relinked(&mut self) {
        self.link_graph.take();
        self.first_cells = Mutex::default();
    }

    /// Drops the pause that follows an unfinished repair.
    pub fn skip_pause(&mut self) {
        self.rest = 0;
    }

    /// Labels or repairs what is due. Edits in between do not restart it.
    pub fn upkeep(&mut self, graph: &Graph, budget: &mut WorkBudget) -> Poll<()> {
        if self.rest > 0 && self.current.get().is_none() {
            self.rest -= 1;
            return Poll::Ready(());
        }
        let labels = self.take_labels();
        let mut labels = labels.unwrap_or_else(|| Labels::new(graph).into());
        let progress = labels.repair(graph, budget);
        let must_rest = progress.is_pending() && self.are_labelled();
        self.rest = if must_rest { REST_TURNS } else { 0 };
        self.keep(labels);
        progress
    }

    fn take_labels(&mut self) -> Option<Box<Labels>> {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.current.take().or_else(|| stale.take())
    }

    fn keep(&mut self, labels: Box<Labels>) {
        self.price = labels.has_read_all().then(|| labels.price());
        if self.price == Some(0) {
            self.current = labels.into();
        } else {
            self.stale = Mutex::new(Some(labels));
            self.relinked();
        }
    }
}

fn adjoining(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> {
    let steps = match graph.is_near_edge(node) {
        true => graph.open_neighbours(node),
        false => graph.open_neighbours(node) & graph.rules.connecting(),
    };
    let linked = graph.links().touching(node).map(|edge| edge.there);
    let linked = linked.filter(|&there| graph.is_open(there));
    steps.map(move |step| node.step(step)).chain(linked)
}
