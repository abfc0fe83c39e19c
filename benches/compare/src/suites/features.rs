//! The calls and requests that have no rival, each on a small map and a large one.

mod awkward;

use std::{hint::black_box, iter};

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    contestants::{
        app::{app, spawn_on},
        gridpath::{grid, prepared},
    },
    maps::{Query, Workload, generated, patches},
    measure::{repeated, timed},
    options::Options,
    report::{Report, line, units::time},
};

/// Each map's queries, which are also the entities of a frame.
const COUNT: usize = 100;
const FRAMES: usize = 60;
const SPEED: f32 = 4.0;
const RANGE: f32 = 16.0;
/// A corner, which is a wall on both maps.
const WALLED_IN: IVec2 = IVec2::ZERO;

struct Scene {
    work: Workload,
    grid: NavGrid,
    paths: Vec<CellPath>,
}

/// Gives the seconds of one call, request or frame.
type Feature = (&'static str, fn(&Scene) -> Result<f64>);

const PLAIN: fn() -> SearchOptions = SearchOptions::default;

const CALLS: &[Feature] = &[
    ("Make a grid", |scene| {
        Ok(timed(|| grid(&scene.work.terrain)).1)
    }),
    ("Read a text map", |scene| {
        let text = scene.grid.to_string();
        let (grid, seconds) = timed(|| NavGrid::from_text(&text));
        Ok(grid.map(|_| seconds)?)
    }),
    ("Prepare, on one thread", |scene| {
        let mut fresh = grid(&scene.work.terrain);
        Ok(timed(|| fresh.prepare()).1)
    }),
    ("Close a cell and open it", |scene| {
        scene.edit(|grid, query| {
            grid.set_blocked(query.start, true)?;
            grid.set_blocked(query.start, false)
        })
    }),
    ("Set the cost of 8×8 cells", |scene| {
        scene.edit(|grid, query| {
            let area = IRect::from_corners(query.start, query.start + 7);
            grid.set_cost_rect(area.intersect(grid.bounds()), 5.0)
        })
    }),
    ("Add a link and remove it", |scene| {
        scene.edit(|grid, query| {
            grid.add_link(Link::two_way(query.start, query.goal, 1.0))?;
            grid.remove_link(query.start, query.goal);
            Ok(())
        })
    }),
    ("Find a path", |scene| {
        scene.find(|query| query.goal.into(), &PLAIN())
    }),
    ("Find a path with weight 1.5", |scene| {
        scene.find(|query| query.goal.into(), &PLAIN().with_weight(1.5))
    }),
    ("Find a path by the Euclidean estimate", |scene| {
        scene.find(
            |query| query.goal.into(),
            &PLAIN().with_heuristic(Heuristic::Euclidean),
        )
    }),
    ("Find a path next to a 3×2 thing", |scene| {
        scene.find(next_to, &PLAIN())
    }),
    ("Find a path to near a wall", |scene| {
        scene.find(|_| WALLED_IN.into(), &PLAIN().or_nearest())
    }),
    ("Step A* 100 times by hand", |scene| {
        each(&scene.work.timed, |query| {
            let (grid, algorithm) = (&scene.grid, Algorithm::AStar);
            let mut search =
                SteppedSearch::new(grid, query.start, query.goal, algorithm, &PLAIN())?;
            search.step(grid, 100);
            Ok(search.cells().count())
        })
    }),
    ("Smooth a path", |scene| {
        each(&scene.paths, |path| {
            Ok(scene.grid.smooth(path, Smoothing::Auto, 0.4))
        })
    }),
    ("Cut a path to 16 points", |scene| {
        each(&scene.paths, |path| Ok(scene.grid.cut_path(path, RANGE)))
    }),
    ("Line of sight", |scene| {
        each(&scene.work.timed, |query| {
            Ok(scene.grid.line_of_sight(query.start, query.goal))
        })
    }),
    ("Cell to world and back", |scene| {
        let grid = &scene.grid;
        each(&scene.work.timed, |query| {
            Ok(grid.world_to_cell(grid.cell_to_world(query.start)))
        })
    }),
];

const REQUESTS: &[Feature] = &[
    ("Request: to a cell", |scene| {
        scene.request(|query| PathRequest::to(query.goal))
    }),
    ("Request: next to a 3×2 thing", |scene| {
        scene.request(|query| PathRequest::to_goal(next_to(query)))
    }),
    ("Request: to within sight", |scene| {
        scene.request(|query| PathRequest::to(query.goal).within(6.0))
    }),
    ("Request: to either of two cells", |scene| {
        scene.request(|query| PathRequest::to_goal(Goal::AnyOf(vec![query.goal, query.goal.yx()])))
    }),
    ("Request: to near a wall", |scene| {
        scene.request(|_| PathRequest::to(WALLED_IN).or_nearest())
    }),
    ("Request: wander", |scene| {
        scene.request(|_| {
            PathRequest::to_goal(Goal::Wander {
                range: RANGE,
                seed: 1,
            })
        })
    }),
    ("Request: flee", |scene| {
        scene.request(|&Query { start: threat, .. }| {
            PathRequest::to_goal(Goal::AwayFrom {
                threat,
                range: RANGE,
            })
        })
    }),
    ("Frame: 100 agents walk", |scene| {
        Ok(scene.play(|query, _| PathRequest::to(query.goal)))
    }),
    ("Frame: 100 agents patrol", |scene| {
        Ok(scene.play(|query, _| Patrol::new([query.goal, query.start])))
    }),
    ("Frame: 100 agents chase one", |scene| {
        Ok(scene.play(|_, quarry| PathRequest::chase(quarry)))
    }),
    ("Frame: 100 agents that are obstacles", |scene| {
        Ok(scene.play(|query, _| (PathRequest::to(query.goal), Obstacle::default())))
    }),
];

fn next_to(query: &Query) -> Goal {
    Goal::NextTo(IRect::from_corners(query.goal, query.goal + ivec2(2, 1)))
}

fn each<I, T>(items: &[I], mut call: impl FnMut(&I) -> Result<T>) -> Result<f64> {
    let mut call = |item| call(item).map(|answer| drop(black_box(answer)));
    let (outcome, seconds) = timed(|| items.iter().try_for_each(&mut call));
    outcome.map(|()| seconds / items.len() as f64)
}

impl Scene {
    fn new(kind: generated::Kind, side: i32, seed: u64) -> Result<Self> {
        let mut work = generated::workload(kind, side, COUNT, seed);
        work.name = format!("{side}² {}", work.name);
        work.timed.retain(|query| query.start != query.goal);
        patches::swamps(&mut work.terrain, seed);
        let grid = prepared(grid(&work.terrain));
        ensure!(!grid.is_walkable(WALLED_IN), "the corner is open");
        let find = |query: &Query| grid.find_path(query.start, query.goal);
        let paths = work.timed.iter().map(find).collect::<Result<_, _>>()?;
        Ok(Self { work, grid, paths })
    }

    fn edit(&self, edit: fn(&mut NavGrid, &Query) -> Result<(), GridError>) -> Result<f64> {
        let mut grid = self.grid.clone();
        each(&self.work.timed, |query| Ok(edit(&mut grid, query)?))
    }

    fn find(&self, goal: fn(&Query) -> Goal, options: &SearchOptions) -> Result<f64> {
        each(&self.work.timed, |query| {
            let path = self
                .grid
                .find_path_with(query.start, goal(query), options)?;
            Ok(path.cells().collect::<Vec<_>>())
        })
    }

    /// All are answered in one frame, whose time they share.
    fn request(&self, request: fn(&Query) -> PathRequest) -> Result<f64> {
        let (mut app, queries) = (app(Some(self.grid.clone())), &self.work.timed);
        for query in queries {
            spawn_on(&mut app, query.start, request(query));
        }
        let seconds = timed(|| app.update()).1;
        let answered = app.world_mut().query::<&Path>().iter(app.world()).count();
        ensure!(answered == queries.len(), "a request has no path");
        Ok(seconds / answered as f64)
    }

    /// The mean frame after the first. `orders` is also given one more agent, who walks about.
    fn play<B: Bundle>(&self, orders: fn(&Query, Entity) -> B) -> f64 {
        let (mut app, other) = (app(Some(self.grid.clone())), self.work.warm_up[0]);
        let walker = (Agent::new(SPEED), PathRequest::to(other.goal));
        let other = spawn_on(&mut app, other.start, walker);
        for query in &self.work.timed {
            spawn_on(
                &mut app,
                query.start,
                (Agent::new(SPEED), orders(query, other)),
            );
        }
        app.update();
        timed(|| (0..FRAMES).for_each(|_| app.update())).1 / FRAMES as f64
    }
}

pub fn without_rivals(options: &Options, report: &mut Report) -> Result<()> {
    let scenes = [
        Scene::new(generated::ROOMS, 64, options.seed)?,
        Scene::new(generated::ROOMS, 1024, options.seed)?,
    ];
    let mut rows = Vec::new();
    for (name, feature) in iter::chain(CALLS, REQUESTS).filter(|(name, _)| options.wants(name)) {
        let time_on = |scene| {
            repeated(options, || feature(scene))
                .map_err(|error| error.context(*name))
                .map(time)
        };
        rows.push(line(
            name,
            scenes.iter().map(time_on).collect::<Result<Vec<_>>>()?,
        ));
    }
    let title = if cfg!(debug_assertions) {
        "Other features, in a game's debug build"
    } else {
        "Other features"
    };
    let names = scenes.each_ref().map(|scene| &scene.work.name);
    report.table(title, &names, rows.into_iter());
    awkward::cases(options, report)
}
