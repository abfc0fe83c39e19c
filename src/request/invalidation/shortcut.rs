//! Whether an opening shortens any way that only passes through, judged from the cells around it.

use std::task::Poll;

use bevy::math::IRect;

use crate::{
    accel::layer::NavLayer,
    graph::{node::NodeId, walker_graph::Graph},
    search::{
        best_first::{
            Arrival, ByCost, ClosedNode, NodeStore, PriorityFn, Search, Successors, Visit,
        },
        scratch::Scratch,
    },
    topology::{area, direction::Directions},
    work::budget::WorkBudget,
};

/// Dead ends and ways round are looked for this many cells from the opening.
const REACH: i32 = 8;
/// A larger opening is taken for a shortcut.
const MOST_CELLS: u64 = 16;

/// If the opening is no shortcut, gives the box around it and the dead ends behind it. Only a way
/// that begins or ends there can gain. `all` has every opening that is being judged, since two of
/// them could otherwise each pass for the way round the other.
pub fn confines(layer: &NavLayer, opening: IRect, all: &[IRect]) -> Option<IRect> {
    let graph = &layer.graph;
    let open_nodes = |cells| {
        let nodes = area::cells(cells).filter_map(|cell| graph.node(cell));
        nodes.filter(|&node| graph.is_open(node))
    };
    let has_link = |node| graph.links().touching(node).next().is_some();
    let is_near_another = |cells: IRect| {
        let mut others = all.iter().filter(|&&other| other != opening);
        others.any(|&other| area::gap(other, cells).max_element() <= 1)
    };
    if graph.barriers().has_one_way()
        || area::count(opening) > MOST_CELLS
        || is_near_another(opening)
        || open_nodes(opening).any(has_link)
    {
        return None;
    }
    let (mut confines, window) = (area::widened(opening, 1), area::widened(opening, REACH));
    let mut unsorted: Vec<_> = open_nodes(confines)
        .filter(|&node| !opening.contains(graph.cell(node)))
        .collect();
    let mut approaches = Vec::new();
    while let Some(&first) = unsorted.first() {
        let mut reached = confines;
        let (flood, leads_on) = explore(layer, first, all, |at| {
            let cell = area::single(graph.cell(at.node));
            reached = reached.union(cell);
            if !window.contains(cell.min) || has_link(at.node) || is_near_another(cell) {
                return Visit::Stop(());
            }
            Visit::Expand
        });
        let joined = unsorted.extract_if(.., |&mut node| flood.store.get(node).is_some());
        if leads_on {
            approaches.extend(joined);
        } else {
            joined.for_each(drop);
            confines = reached;
        }
    }
    let needs_no_opening = |&from: &NodeId| {
        let costs = |shut, within: IRect| {
            let (ways, _) = explore(layer, from, shut, |at| {
                match within.contains(graph.cell(at.node)) {
                    true => Visit::Expand,
                    false => Visit::Skip,
                }
            });
            let cost = move |&to: &NodeId| ways.store.get(to).map_or(u64::MAX, |way| way.g);
            approaches.iter().map(cost)
        };
        let mut pairs = costs(all, area::widened(confines, 1)).zip(costs(&[], confines));
        pairs.all(|(around, through)| around <= through)
    };
    approaches.iter().all(needs_no_opening).then_some(confines)
}

/// Searches outward as if the cells of `shut` were walls. Also says whether `visitor` stopped it.
fn explore(
    layer: &NavLayer,
    from: NodeId,
    shut: &[IRect],
    mut visitor: impl FnMut(&ClosedNode) -> Visit<()>,
) -> (Scratch, bool) {
    let graph = &layer.graph;
    let mut scratch = Scratch::new(graph, &layer.pool);
    let mut search = scratch.search(&ByCost);
    search.start_at(from);
    let steps = StepsAround { graph, shut };
    let end = search.run(&steps, &mut WorkBudget::steps(u64::MAX), &mut visitor);
    (scratch, end != Poll::Ready(None))
}

struct StepsAround<'a> {
    graph: &'a Graph,
    shut: &'a [IRect],
}

impl Successors for StepsAround<'_> {
    fn expand<L: NodeStore, R: PriorityFn>(
        &self,
        from: ClosedNode,
        search: &mut Search<L, R>,
    ) -> u64 {
        let (graph, node) = (self.graph, from.node);
        let open = Directions::such_that(|step| {
            let cell = graph.cell(node) + step.offset();
            graph.open_neighbours(node).has(step) && !self.shut.iter().any(|it| it.contains(cell))
        });
        for step in graph.rules.moves(open) & graph.moves(node) {
            let next = node.step(step);
            let g = from.g + graph.length(step) * u64::from(graph.cost(next));
            search.offer(next, g, node, Arrival::Step(step));
        }
        0
    }
}
