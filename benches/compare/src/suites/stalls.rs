//! What edits cost a game with thousands of paths. A frame's time is all of `App::update`.

use anyhow::Result;
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use crate::{
    contestants::{
        app::{app, spawn_on},
        gridpath::{grid, prepared},
    },
    maps::{Query, Workload, generated},
    measure::{percentile, timed},
    options::Options,
    report::{
        Report,
        Target::{self, AtMost},
        units::time,
    },
};

const SIDE: i32 = 512;
const CROWD: usize = 10_000;
const SPEED: f32 = 4.0;
/// The default `SearchBudget`, in seconds.
const BUDGET: f64 = 1e-3;
/// The frames that are watched after an edit.
const AFTERMATH: usize = 30;

type Row = fn(&Rooms, &str, &mut Report) -> Result<()>;

pub fn among_paths(options: &Options, report: &mut Report) -> Result<()> {
    let rows: [(&str, Row); 6] = [
        ("3,000 agents, 300 moving obstacles", obstacles),
        ("10,000 paths, 1,000 links, a cell opens", links),
        ("10,000 paths, 4,000 edits at once", scattered),
        ("10,000 paths, a terrain changes on two cells", terrain),
        ("2,000 walkers, an edit off their paths", aside::<2000>),
        ("10,000 walkers, an edit off their paths", aside::<CROWD>),
    ];
    let rooms = Rooms {
        workload: generated::workload(generated::ROOMS, SIDE, CROWD, options.seed),
        seed: options.seed,
    };
    let mut chosen = rows.into_iter().filter(|(work, _)| options.wants(work));
    chosen.try_for_each(|(work, row)| row(&rooms, work, report))
}

struct Rooms {
    workload: Workload,
    seed: u64,
}

impl Rooms {
    fn grid(&self) -> NavGrid {
        grid(&self.workload.terrain)
    }

    /// Endless random cells that are open.
    fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let (open, mut rng) = (
            self.workload.terrain.open_cells(),
            Rng::with_seed(self.seed),
        );
        std::iter::repeat_with(move || open[rng.usize(..open.len())])
    }

    /// A game in which this many agents have set off.
    fn game(&self, grid: NavGrid, count: usize) -> (App, Vec<Entity>) {
        let mut app = app(Some(prepared(grid)));
        let set_off = |&Query { start, goal, .. }: &_| {
            spawn_on(&mut app, start, (Agent::new(SPEED), PathRequest::to(goal)))
        };
        let agents = self.workload.timed[..count].iter().map(set_off).collect();
        frames(&mut app, AFTERMATH);
        (app, agents)
    }
}

fn frames(app: &mut App, count: usize) -> Vec<f64> {
    (0..count).map(|_| timed(|| app.update()).1).collect()
}

fn is_searching(app: &App, entity: Entity) -> bool {
    app.world().get(entity) == Some(&PathStatus::Searching)
}

fn obstacles(rooms: &Rooms, work: &str, report: &mut Report) -> Result<()> {
    const AGENTS: usize = 3000;
    const OBSTACLES: usize = 300;
    const ROUNDS: usize = 20;
    const LONGEST_WAIT: usize = 100;
    let (mut app, mut agents) = rooms.game(rooms.grid(), AGENTS + OBSTACLES);
    for mover in agents.split_off(AGENTS) {
        if let Ok(mut mover) = app.world_mut().get_entity_mut(mover) {
            mover.insert(Obstacle::default());
        }
    }
    let (mut standing, mut waits, mut times) = (0, Vec::new(), Vec::new());
    for query in rooms.workload.timed.iter().rev().take(ROUNDS) {
        times.extend(frames(&mut app, AFTERMATH));
        let stands = |&&agent: &&Entity| {
            let velocity = app.world().get(agent).map(Agent::velocity);
            is_searching(&app, agent) && velocity == Some(Vec3::ZERO)
        };
        standing += agents.iter().filter(stands).count();
        let request = PathRequest::to(query.goal).time_sliced();
        let new = spawn_on(&mut app, query.start, request);
        let waited = (1..LONGEST_WAIT).find(|_| {
            app.update();
            !is_searching(&app, new)
        });
        waits.push(waited.unwrap_or(LONGEST_WAIT) as f64);
        app.world_mut().despawn(new);
    }
    let share = 100.0 * standing as f64 / (ROUNDS * AGENTS) as f64;
    let detail = format!("{} a frame", time(percentile(&mut times, 50)));
    report.result(work, "% stand", share, &detail, AtMost(1.0));
    let [median, worst] = [50, 100].map(|percent| percentile(&mut waits, percent));
    let (measure, detail) = ("frames for a new request", format!("median {median}"));
    report.result(work, measure, worst, &detail, AtMost(10.0));
    Ok(())
}

fn links(rooms: &Rooms, work: &str, report: &mut Report) -> Result<()> {
    const LINKS: usize = 1000;
    const LINK_COST: f32 = 400.0;
    const OPENINGS: usize = 9;
    let frame_with = |links| -> Result<f64> {
        let (mut grid, mut cells) = (rooms.grid(), rooms.cells());
        let pillars: Vec<_> = cells.by_ref().take(OPENINGS).collect();
        for (from, to) in cells.zip(rooms.cells().skip(CROWD)).take(links) {
            grid.add_link(Link::one_way(from, to, LINK_COST))?;
        }
        for &pillar in &pillars {
            grid.set_blocked(pillar, true)?;
        }
        let ((mut app, _), mut times) = (rooms.game(grid, CROWD), Vec::new());
        for pillar in pillars {
            let mut grid = app.world_mut().resource_mut::<NavGrid>();
            grid.set_blocked(pillar, false)?;
            times.push(percentile(&mut frames(&mut app, AFTERMATH), 100));
        }
        Ok(percentile(&mut times, 50))
    };
    let (with, without) = (frame_with(LINKS)?, frame_with(0)?);
    let detail = format!("{} against {}", time(with), time(without));
    let measure = "× the longest frame without links";
    report.result(work, measure, with / without, &detail, AtMost(1.5));
    Ok(())
}

fn scattered(rooms: &Rooms, work: &str, report: &mut Report) -> Result<()> {
    const EDITS: usize = 4000;
    let (mut app, _) = rooms.game(rooms.grid(), CROWD);
    let mut grid = app.world_mut().resource_mut::<NavGrid>();
    for cell in rooms.cells().take(EDITS) {
        grid.set_blocked(cell, true)?;
    }
    report_aftermath(&mut app, work, report);
    Ok(())
}

fn terrain(rooms: &Rooms, work: &str, report: &mut Report) -> Result<()> {
    let mut grid = rooms.grid();
    grid.add_terrain("mud", Ground::OPEN)?;
    for cell in rooms.cells().take(2) {
        grid.set_terrain(cell, "mud")?;
    }
    let (mut app, _) = rooms.game(grid, CROWD);
    let mut grid = app.world_mut().resource_mut::<NavGrid>();
    grid.add_terrain("mud", Ground::Cost(9.0))?;
    report_aftermath(&mut app, work, report);
    Ok(())
}

fn report_aftermath(app: &mut App, work: &str, report: &mut Report) {
    let mut times = frames(app, AFTERMATH);
    let (first, worst) = (times[0], percentile(&mut times, 100));
    let detail = format!("first frame {}", time(first));
    let measure = "× the 1 ms budget, longest frame";
    report.result(work, measure, worst / BUDGET, &detail, AtMost(5.0));
}

/// A cell that no path touches closes and opens, so all that is added is the time to find that out.
fn aside<const WALKERS: usize>(rooms: &Rooms, work: &str, report: &mut Report) -> Result<()> {
    const FRAMES: usize = 100;
    /// The inner corner of a room in the middle of the map.
    const CORNER: IVec2 = IVec2::splat(251);
    let (mut app, _) = rooms.game(rooms.grid(), WALKERS);
    let quiet = percentile(&mut frames(&mut app, FRAMES), 50);
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let mut pair = 0.0;
        for is_blocked in [true, false] {
            let mut grid = app.world_mut().resource_mut::<NavGrid>();
            grid.set_blocked(CORNER, is_blocked)?;
            pair += timed(|| app.update()).1;
        }
        times.push(pair / 2.0);
    }
    let edited = percentile(&mut times, 50);
    let detail = format!("{} against {}", time(edited), time(quiet));
    let measure = "× a frame without edits";
    report.result(work, measure, edited / quiet, &detail, Target::None);
    Ok(())
}
