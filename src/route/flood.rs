//! Dijkstra's search outward from some cells, which can be resumed and read at any time.

use bevy::math::{IRect, IVec2};

use super::{cell_path::CellPath, trace::Trace};
use crate::{
    graph::{Graph, links::Flow, rules::Rules, spot::Spot, view::View},
    meter::{Meter, Progress, ready},
    search::{
        ByCost, Reached, Verdict,
        nodes::{Node, Nodes},
        scratch::Scratch,
        steps::{Pruning, Steps},
    },
};

pub struct Flood {
    scratch: Scratch,
    flow: Flow,
    pub pruning: Pruning,
    /// In units. Dearer cells are not reached.
    limit: u64,
    bounds: IRect,
    offset: IVec2,
    rules: &'static Rules,
}

impl Flood {
    pub fn new(
        graph: &Graph,
        seeds: impl IntoIterator<Item = Spot>,
        flow: Flow,
        limit: u64,
    ) -> Self {
        let mut scratch = Scratch::new(graph);
        for seed in seeds {
            scratch.search(&ByCost).start_at(seed);
        }
        Self {
            scratch,
            flow,
            pruning: Pruning::best_for(graph),
            limit,
            bounds: graph.bounds(),
            offset: graph.offset(),
            rules: graph.rules,
        }
    }

    /// Shows `judge` each cell in order of cost, until none is left within the limit.
    #[inline]
    pub fn visit(
        &mut self,
        view: View,
        meter: &mut Meter,
        mut judge: impl FnMut(&Reached) -> Verdict<()>,
    ) -> Progress {
        let steps = Steps {
            view,
            flow: self.flow,
            pruning: self.pruning,
        };
        let limit = self.limit;
        let mut search = self.scratch.search(&ByCost);
        ready!(search.run(&steps, meter, |reached| {
            if reached.g > limit {
                Verdict::Stop(())
            } else {
                judge(reached)
            }
        }));
        Progress::Done(())
    }

    pub fn fill(&mut self, view: View, meter: &mut Meter) -> Progress {
        self.visit(view, meter, |_| Verdict::Expand)
    }

    pub fn nodes(&self) -> &Nodes {
        &self.scratch.nodes
    }

    /// The node of a spot whose cost is final and within the limit.
    #[inline]
    pub fn settled(&self, spot: Spot) -> Option<&Node> {
        self.nodes().get(spot).filter(|node| self.counts(node))
    }

    #[inline]
    fn counts(&self, node: &Node) -> bool {
        node.closed && node.g <= self.limit
    }

    /// Takes any cell.
    #[inline]
    pub fn at(&self, cell: IVec2) -> Option<(Spot, &Node)> {
        let local = self.bounds.contains(cell).then(|| cell - self.offset)?;
        let spot = Spot::new(local.x, local.y);
        Some((spot, self.settled(spot)?))
    }

    #[inline]
    pub fn cell(&self, spot: Spot) -> IVec2 {
        spot.xy() + self.offset
    }

    pub fn cells(&self) -> impl Iterator<Item = (IVec2, u64)> {
        let settled = self.nodes().iter().filter(|(_, node)| self.counts(node));
        settled.map(|(spot, node)| (self.cell(spot), node.g))
    }

    pub fn trace(&self, spot: Spot) -> Trace {
        Trace::new(self.nodes(), spot, self.offset, self.rules, self.flow)
    }

    /// The path between a cell and its nearest seed, in the order of walking.
    pub fn path(&self, cell: IVec2) -> Option<CellPath> {
        let mut trace = self.trace(self.at(cell)?.0);
        Some(Meter::finish(|meter| trace.advance(self.nodes(), meter)))
    }
}
