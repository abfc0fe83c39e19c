//! The cost to the nearest goal from every cell.

use bevy::{
    ecs::{component::Component, reflect::ReflectComponent},
    math::IVec2,
    reflect::Reflect,
};

use super::{cell_path::CellPath, error::PathError, flood::Flood, options::SearchOptions};
use crate::{
    graph::{
        Graph,
        links::Flow,
        view::{Overlay, View},
    },
    map::{cost, journal::GridVersion},
    meter::{Meter, Progress, ready},
    search::{Arrival, steps::Pruning},
};

/// The cost to the nearest goal from every cell, and the way downhill. It comes from
/// [`NavGrid::distance_field`](crate::NavGrid::distance_field).
///
/// Spawned as a component, it follows the grid: after an edit the plugin makes it anew within the
/// [`SearchBudget`](crate::SearchBudget), and the old values serve until then.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct DistanceField {
    goals: Vec<IVec2>,
    pub(crate) options: SearchOptions,
    /// One from a scene has none until the plugin has filled it.
    #[reflect(ignore)]
    served: Option<Filling>,
    #[reflect(ignore)]
    next: Option<Filling>,
}

struct Filling {
    flood: Flood,
    overlay: Option<Box<Overlay>>,
    version: GridVersion,
}

impl Filling {
    fn new(graph: &Graph, version: GridVersion, goals: &[IVec2], options: &SearchOptions) -> Self {
        let seeds = goals.iter().filter_map(|&goal| graph.spot(goal));
        let seeds = seeds.filter(|&seed| graph.is_open(seed));
        Self {
            flood: Flood::new(graph, seeds, Flow::Backward, options.cost_limit()),
            overlay: options.overlay(graph, goals.iter().copied()),
            version,
        }
    }

    fn advance(&mut self, graph: &Graph, meter: &mut Meter) -> Progress {
        let overlay = self.overlay.as_deref();
        self.flood.fill(View { graph, overlay }, meter)
    }
}

impl DistanceField {
    pub(crate) fn new(
        graph: &Graph,
        version: GridVersion,
        goals: &[IVec2],
        options: &SearchOptions,
    ) -> Result<Self, PathError> {
        options.check()?;
        if goals.is_empty() {
            return Err(PathError::NoGoals);
        } else if !goals.iter().all(|&goal| graph.bounds().contains(goal)) {
            return Err(PathError::OutOfBounds);
        } else if !goals.iter().any(|&goal| graph.is_walkable(goal)) {
            return Err(PathError::GoalBlocked);
        }
        let mut served = Filling::new(graph, version, goals, options);
        Meter::finish(|meter| served.advance(graph, meter));
        Ok(Self {
            goals: goals.to_vec(),
            options: options.clone(),
            served: Some(served),
            next: None,
        })
    }

    /// Works on the next field. Edits in between do not restart it.
    pub(crate) fn refresh(
        &mut self,
        graph: &Graph,
        now: GridVersion,
        meter: &mut Meter,
    ) -> Progress {
        self.next.take_if(|next| !next.version.is_same_grid(now));
        let next = self.next.get_or_insert_with(|| {
            let mut next = Filling::new(graph, now, &self.goals, &self.options);
            // Unpruned, it misses no cell when others close meanwhile.
            next.flood.pruning = Pruning::None;
            next
        });
        ready!(next.advance(graph, meter));
        self.served = self.next.take();
        Progress::Done(())
    }

    /// The state of the grid that it describes. While that differs from
    /// [`NavGrid::version`](crate::NavGrid::version), it may lead into a new wall.
    pub fn version(&self) -> GridVersion {
        (self.served.as_ref()).map_or(GridVersion::NO_GRID, |served| served.version)
    }

    /// The cost of a cheapest path from a cell to a goal, if there is one.
    pub fn cost_from(&self, cell: IVec2) -> Option<f32> {
        let (_, node) = self.flood()?.at(cell)?;
        Some(cost::from_units(node.g))
    }

    /// The next cell of that path. A goal has none.
    pub fn downhill(&self, cell: IVec2) -> Option<IVec2> {
        let flood = self.flood()?;
        let (_, node) = flood.at(cell)?;
        (node.arrival != Arrival::Start).then(|| flood.cell(node.parent))
    }

    /// That whole path.
    pub fn path_from(&self, cell: IVec2) -> Option<CellPath> {
        self.flood()?.path(cell)
    }

    fn flood(&self) -> Option<&Flood> {
        self.served.as_ref().map(|served| &served.flood)
    }
}
