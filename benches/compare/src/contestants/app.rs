//! `bevy_gridpath` through its plugin.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_gridpath::prelude::*;

use super::{
    Pathfinder, Route,
    gridpath::{grid, prepared, route, write},
};
use crate::{
    maps::{Query, Terrain},
    measure::timed,
};

/// Enough that the cost of an empty frame, which is counted too, is spread thinly.
const REQUESTS_PER_FRAME: usize = 100;
pub const FRAME: Duration = Duration::from_micros(16_667);

/// A headless app at 60 frames a second, past its first frame. With a grid, it has the plugin.
pub fn app(grid: Option<NavGrid>) -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    if let Some(grid) = grid {
        app.add_plugins(GridPathPlugin::default())
            .insert_resource(grid);
    }
    app.finish();
    app.update();
    app
}

pub fn spawn_on(app: &mut App, cell: IVec2, bundle: impl Bundle) -> Entity {
    let position = app.world().resource::<NavGrid>().cell_to_world(cell);
    app.world_mut()
        .spawn((Transform::from_translation(position), bundle))
        .id()
}

/// Units that stand at their starts and are given requests, all in one frame.
pub struct Requests(App);

impl Requests {
    pub fn new(terrain: &Terrain) -> Self {
        Self(app(Some(prepared(grid(terrain)))))
    }
}

impl Pathfinder for Requests {
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64) {
        let app = &mut self.0;
        let units: Vec<_> = queries
            .iter()
            .map(|query| spawn_on(app, query.start, ()))
            .collect();
        let ((), mut total) = timed(|| {
            for (&unit, query) in units.iter().zip(queries) {
                app.world_mut()
                    .entity_mut(unit)
                    .insert(PathRequest::to(query.goal));
            }
            app.update();
        });
        let routes = units.iter().map(|&unit| {
            let path = app.world().get::<Path>(unit)?;
            let (route, seconds) = timed(|| route(path.cells(), path.cost()));
            total += seconds;
            Some(route)
        });
        let routes = routes.collect();
        for unit in units {
            app.world_mut().despawn(unit);
        }
        app.update();
        (routes, total)
    }

    fn batch_size(&self) -> usize {
        REQUESTS_PER_FRAME
    }

    fn write(&mut self, cells: &[(IVec2, u8)]) {
        write(&mut self.0.world_mut().resource_mut(), cells);
        self.0.update();
    }
}
