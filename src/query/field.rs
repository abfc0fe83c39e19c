//! The cost to the nearest goal from every cell.

use std::task::{Poll, ready};

use bevy::{
    ecs::{component::Component, reflect::ReflectComponent},
    math::IVec2,
    reflect::Reflect,
};

use super::options::SearchOptions;
use crate::{
    graph::{links::Flow, overrides::Overrides, view::View},
    grid::walker_view::WalkerView,
    map::{cost, journal::GridVersion},
    search::{
        best_first::Arrival, cell_path::CellPath, dijkstra::Dijkstra, error::PathError,
        steps::Pruning,
    },
    work::budget::WorkBudget,
};

/// The cost to the nearest goal from every cell, and the way downhill. It comes from
/// [`NavGrid::distance_field`](crate::NavGrid::distance_field).
///
/// Spawned as a component, it follows the grid: after an edit the plugin makes it again within the
/// [`SearchBudget`](crate::SearchBudget), and the old values serve until then.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_gridpath::route::field"]
#[doc(alias("flow field", "Dijkstra map", "heat map"))]
pub struct DistanceField {
    goals: Vec<IVec2>,
    pub(crate) options: SearchOptions,
    /// The values in use. A field loaded from a scene has none until the plugin has filled it.
    #[reflect(ignore)]
    served: Option<GoalField>,
    #[reflect(ignore)]
    next: Option<GoalField>,
}

/// A search outward from some goals, which can pause. Requests for one goal share one of these too.
pub struct GoalField {
    pub dijkstra: Dijkstra,
    overrides: Option<Box<Overrides>>,
    version: GridVersion,
}

impl GoalField {
    pub fn new(walker: WalkerView, goals: &[IVec2], options: &SearchOptions) -> Self {
        let graph = walker.graph();
        let seeds = goals.iter().filter_map(|&goal| graph.node(goal));
        let seeds = seeds.filter(|&seed| graph.is_open(seed));
        let (map, excepted) = (&walker.grid.map, goals.iter().copied());
        Self {
            dijkstra: Dijkstra::new(
                graph,
                &walker.layer.pool,
                seeds,
                Flow::Backward,
                options.cost_limit(),
            ),
            overrides: Overrides::new(map, graph, options.surcharges(), excepted, None),
            version: walker.grid.version(),
        }
    }

    pub fn advance(&mut self, walker: WalkerView, budget: &mut WorkBudget) -> Poll<()> {
        self.dijkstra
            .fill(View::new(walker.graph(), &self.overrides), budget)
    }
}

impl DistanceField {
    pub(crate) fn new(
        walker: WalkerView,
        goals: &[IVec2],
        options: &SearchOptions,
    ) -> Result<Self, PathError> {
        options.check()?;
        let graph = walker.graph();
        if goals.is_empty() {
            return Err(PathError::NoGoals);
        } else if !goals.iter().all(|&goal| graph.addresses().contains(goal)) {
            return Err(PathError::OutOfBounds);
        } else if !goals.iter().any(|&goal| graph.is_walkable(goal)) {
            return Err(PathError::GoalBlocked);
        }
        let mut served = GoalField::new(walker, goals, options);
        WorkBudget::finish(|budget| served.advance(walker, budget));
        Ok(Self {
            goals: goals.to_vec(),
            options: options.clone(),
            served: Some(served),
            next: None,
        })
    }

    /// Works on the next field. Edits in between do not restart it.
    pub(crate) fn refresh(&mut self, walker: WalkerView, budget: &mut WorkBudget) -> Poll<()> {
        self.next
            .take_if(|next| !next.version.has_same_nodes(walker.grid.version()));
        let next = self.next.get_or_insert_with(|| {
            let mut next = GoalField::new(walker, &self.goals, &self.options);
            // Without pruning, the search misses no cell when others close meanwhile.
            next.dijkstra.pruning = Pruning::None;
            next
        });
        ready!(next.advance(walker, budget));
        self.served = self.next.take();
        Poll::Ready(())
    }

    /// The state of the grid that the field describes. While that differs from
    /// [`NavGrid::version`](crate::NavGrid::version), the field may lead into a new wall.
    pub fn version(&self) -> GridVersion {
        (self.served.as_ref()).map_or(GridVersion::NO_GRID, |served| served.version)
    }

    /// The cost of a cheapest path from a cell to a goal, if there is one.
    pub fn cost_from(&self, cell: IVec2) -> Option<f32> {
        let (_, record) = self.dijkstra()?.at(cell)?;
        Some(cost::from_units(record.g))
    }

    /// The next cell of a cheapest path to a goal. A goal has none.
    pub fn downhill(&self, cell: IVec2) -> Option<IVec2> {
        let dijkstra = self.dijkstra()?;
        let (_, record) = dijkstra.at(cell)?;
        (record.arrival != Arrival::Start).then(|| dijkstra.cell(record.parent))
    }

    /// A cheapest path from a cell to a goal.
    pub fn path_from(&self, cell: IVec2) -> Option<CellPath> {
        self.dijkstra()?.path(cell)
    }

    fn dijkstra(&self) -> Option<&Dijkstra> {
        self.served.as_ref().map(|served| &served.dijkstra)
    }
}
