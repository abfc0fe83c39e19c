//! A lower bound on the cost of any way through some cells.

use crate::graph::links::Flow;
use bevy::math::{IRect, IVec2};

use crate::{
    accel::{landmarks::table::GoalRanges, tables::Tables},
    graph::{
        metric::{LinkBound, Metric},
        node::NodeId,
        walker_graph::Graph,
    },
    topology::area,
};

/// Landmarks are read for an area of at most this many cells.
const MOST_CELLS: u64 = 256;

/// What is left of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remainder {
    pub from: IVec2,
    pub units: u64,
}

/// The part of the bound that is the same for all paths.
pub struct Via<'a> {
    graph: &'a Graph,
    metric: Metric,
    cells: IRect,
    inbound: LinkBound,
    /// The least that it costs to get from the cells across a link, and the box around all exits.
    outbound: Option<(u64, IRect)>,
    /// Each cell with its landmark distances. Absent without tables, and for a large area.
    nodes: Option<Vec<(NodeId, GoalRanges)>>,
}

/// The part of the bound that is the same for all areas.
pub struct Ends<'a> {
    tables: &'a Tables,
    goal: Option<GoalRanges>,
}

impl<'a> Ends<'a> {
    pub fn new(tables: &'a Tables, goal: IRect) -> Self {
        let nodes = listed(tables, goal).filter(|nodes| nodes.clone().next().is_some());
        let goal = nodes.and_then(|nodes| tables.ranges(nodes));
        Self { tables, goal }
    }
}

impl<'a> Via<'a> {
    pub fn new(graph: &'a Graph, tables: Option<&Tables>, cells: IRect) -> Self {
        let (metric, links) = (Metric::of(graph.into()), graph.links());
        let inside = graph.addresses().parts(cells).reduce(|a, b| a.union(b));
        let places = graph.nodes_of(inside.unwrap_or(graph.addresses().span()));
        let entrances = links.groups(Flow::Forward).iter();
        let crossings =
            entrances.map(|&(entrances, units)| metric.between(places, entrances) + units);
        let exits = links
            .groups(Flow::Backward)
            .iter()
            .map(|it| it.0)
            .reduce(|a, b| a.union(b));
        let exits = exits.map(|IRect { min, max }| {
            IRect::from_corners(graph.numbering.cell(min), graph.numbering.cell(max))
        });
        let nodes = tables.and_then(|tables| {
            let with_ranges = |node| Some((node, tables.ranges(std::iter::once(node))?));
            listed(tables, cells)?.map(with_ranges).collect()
        });
        Self {
            graph,
            metric,
            cells,
            inbound: LinkBound::of_all(graph, metric, [places].into_iter()),
            outbound: crossings.min().zip(exits),
            nodes,
        }
    }

    /// Whether a way through the cells to `goal` could cost less than `rest`.
    #[inline]
    pub fn may_beat<'e>(
        &self,
        rest: Remainder,
        goal: IRect,
        ends: impl FnOnce() -> Option<&'e Ends<'e>>,
    ) -> bool {
        let (metric, from) = (self.metric, area::single(rest.from));
        let there_by_link = self
            .inbound
            .from(&metric, area::single(self.graph.numbering.place(rest.from)));
        let on_by_link = self.outbound.map_or(u64::MAX, |(crossing, exits)| {
            crossing + metric.between(exits, goal)
        });
        let there = |cells| metric.between(from, cells).min(there_by_link);
        let onward = |cells| metric.between(cells, goal).min(on_by_link);
        if there(self.cells) + onward(self.cells) >= rest.units {
            return false;
        }
        let Some((nodes, ends)) = self.nodes.as_ref().and_then(|it| Some((it, ends()?))) else {
            let is_on_the_way = |cell| there(cell) + onward(cell) < rest.units;
            return area::count(self.cells) > MOST_CELLS
                || area::cells(self.cells).map(area::single).any(is_on_the_way);
        };
        let (base, tables) = (&ends.tables.base, ends.tables);
        let start = base.node(rest.from).filter(|&node| base.is_open(node));
        nodes.iter().any(|(node, ranges)| {
            let cell = area::single(self.graph.cell(*node));
            let first = start.map_or(0, |start| tables.lower_bound(start, ranges));
            let goal = ends.goal.as_ref();
            let second = goal.map_or(0, |goal| tables.lower_bound(*node, goal));
            first.max(there(cell)) + second.max(onward(cell)) < rest.units
        })
    }
}

/// The cells that have been open at some time, unless the area is large.
fn listed(tables: &Tables, cells: IRect) -> Option<impl Iterator<Item = NodeId> + Clone> {
    let nodes = area::cells(cells).filter_map(|cell| tables.base.node(cell));
    (area::count(cells) <= MOST_CELLS).then(|| nodes.filter(|&node| tables.base.is_open(node)))
}
