//! Ranks cells by their cost so far plus an estimate of the rest.

use bevy::math::{IRect, IVec2};

use super::{
    options::{Heuristic, SearchOptions},
    target::Target,
};
use crate::{
    accel::{
        landmarks::{Landmarks, table::GoalRanges},
        tables::Tables,
    },
    graph::{
        metric::{LinkBound, Metric},
        node::NodeId,
        view::View,
        walker_graph::Graph,
    },
    map::{cost, cost::STRAIGHT},
    search::best_first::PriorityFn,
    topology::area,
};

/// Scattered goals are bounded in this many groups at most, to keep an estimate quick.
const MOST_GROUPS: usize = 16;
/// Goals that fill at least one part in this of their bounding box are one group.
const COMPACT_DIVISOR: u64 = 8;
/// More goals than this are bounded by their box alone, since each turn would go through them all.
const MOST_READ_GOALS: usize = 8192;
/// No estimate is higher, so that adding a path's cost cannot overflow.
const HIGHEST_ESTIMATE: u64 = 1 << 62;

pub struct GoalHeuristic<'a> {
    graph: &'a Graph,
    metric: Metric,
    /// With the graph that they describe.
    landmarks: Option<(&'a Graph, &'a Landmarks)>,
    first: GoalGroup,
    /// Absent in the usual case: one group, no link that may help, and the grid's own estimate.
    extras: Option<ExtraTerms<'a>>,
}

struct GoalGroup {
    /// The bounding box of the goals, in nodes.
    area: IRect,
    bounds: Option<GoalRanges>,
}

struct ExtraTerms<'a> {
    others: Vec<GoalGroup>,
    detours: LinkBound,
    options: &'a SearchOptions,
}

impl<'a> GoalHeuristic<'a> {
    #[inline]
    pub fn new(
        view: View<'a>,
        tables: Option<&'a Tables>,
        target: &Target,
        options: &'a SearchOptions,
    ) -> Self {
        let graph = view.graph;
        let tables = tables.filter(|_| matches!(options.heuristic, Heuristic::Auto));
        let landmarks = tables.and_then(|it| Some((&it.base, it.landmarks()?)));
        let group = |nodes: &[NodeId]| GoalGroup {
            area: around(nodes),
            bounds: landmarks.map(|(base, landmarks)| {
                landmarks
                    .table
                    .bounds(base, nodes.iter().copied(), &landmarks.slack)
            }),
        };
        let mut others = Vec::new();
        let first = match target {
            Target::Cell(node) => group(&[*node]),
            Target::InSight(sight) if sight.candidates.is_empty() => GoalGroup {
                area: sight.zone,
                bounds: None,
            },
            Target::InSight(sight) => group(&sight.candidates),
            Target::Cells(marks) if marks.nodes().len() > MOST_READ_GOALS => GoalGroup {
                area: marks.bounds(),
                bounds: None,
            },
            Target::Cells(marks) => {
                let nodes = marks.nodes();
                if area::count(marks.bounds()) > COMPACT_DIVISOR * nodes.len() as u64 {
                    others.extend(nodes.chunks(nodes.len().div_ceil(MOST_GROUPS)).map(group));
                }
                others.pop().unwrap_or_else(|| group(nodes))
            }
        };
        let mut estimate = Self {
            graph,
            metric: Metric::of(view),
            landmarks,
            first,
            extras: None,
        };
        let detours = match graph.links().is_empty() {
            true => LinkBound::default(),
            false => LinkBound::new(
                graph,
                estimate.metric,
                others.iter().chain([&estimate.first]).map(|it| it.area),
            ),
        };
        if !(others.is_empty() && detours.is_empty() && options.has_own_estimate()) {
            estimate.extras = Some(ExtraTerms {
                others,
                detours,
                options,
            });
        }
        estimate
    }

    #[inline(always)]
    pub fn estimate(&self, node: NodeId) -> u64 {
        if let Some(extras) = &self.extras {
            return self.estimate_with(extras, node);
        }
        let walking = self.metric.across(self.first.span(node));
        walking.max(self.by_landmarks(&self.first, node))
    }

    #[inline(always)]
    fn by_landmarks(&self, group: &GoalGroup, node: NodeId) -> u64 {
        match (self.landmarks, &group.bounds) {
            (Some((base, landmarks)), Some(bounds)) => {
                landmarks.table.lower_bound(base, node, bounds)
            }
            _ => 0,
        }
    }

    #[inline(never)]
    fn estimate_with(&self, extras: &ExtraTerms, node: NodeId) -> u64 {
        let graph = self.graph;
        let by_links = extras.detours.from(&self.metric, area::single(node.xy()));
        if extras.others.is_empty() && extras.options.has_own_estimate() {
            let walking = self.metric.across(self.first.span(node));
            return walking
                .min(by_links)
                .max(self.by_landmarks(&self.first, node));
        }
        let estimates = extras.others.iter().chain([&self.first]).map(|group| {
            let across = |diagonal| {
                Metric::with_diagonals(graph.into(), [diagonal; 2]).across(group.span(node))
            };
            let walking = match extras.options.heuristic {
                Heuristic::Auto => self.metric.across(group.span(node)),
                Heuristic::Manhattan => across(2 * STRAIGHT),
                Heuristic::Chebyshev => across(STRAIGHT),
                Heuristic::Octile => across(graph.diagonal_length()),
                Heuristic::Euclidean => {
                    let step = STRAIGHT * u64::from(graph.cheapest());
                    ((graph.shape().length_squared(group.span(node)) as f64).sqrt() * step as f64)
                        as u64
                }
                Heuristic::Custom(estimate) => {
                    let goal = node.xy().clamp(group.area.min, group.area.max);
                    return cost::to_units(estimate(
                        graph.cell(node),
                        graph.cell(NodeId::at(goal)),
                    ));
                }
            };
            walking.min(by_links).max(self.by_landmarks(group, node))
        });
        let estimate = estimates.min().unwrap_or(0);
        let weighted = (estimate as f64 * f64::from(extras.options.weight)) as u64;
        weighted.min(HIGHEST_ESTIMATE)
    }
}

#[inline]
fn around(nodes: &[NodeId]) -> IRect {
    area::around(nodes.iter().map(|node| node.xy())).unwrap_or_default()
}

impl GoalGroup {
    #[inline(always)]
    fn span(&self, node: NodeId) -> IVec2 {
        let (at, area) = (node.xy(), self.area);
        at.max(area.min).min(area.max) - at
    }
}

impl PriorityFn for GoalHeuristic<'_> {
    #[inline(always)]
    fn key(&self, node: NodeId, g: u64) -> u64 {
        g + self.estimate(node)
    }
}
