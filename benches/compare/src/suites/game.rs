//! A running game: default settings, no `prepare`, 60 frames a second and a map that changes.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use cpu_time::ProcessTime;
use fastrand::Rng;

use crate::{
    contestants::{
        app::{FRAME, app, spawn_on},
        gridpath::{grid, write},
        pathfinding::{AStar, cost},
    },
    maps::{PLAIN, Terrain, WALL, Workload, generated, patches, public},
    measure::{geometric_mean, percentile, timed},
    options::Options,
    referee::agree,
    report::{
        Report,
        Target::{AtLeast, AtMost},
        line,
        units::{ratio, time},
    },
};

const WAITING: usize = 200;
const WARM_UP_FRAMES: usize = 600;
const TIMED_FRAMES: usize = 180;
/// Each ground, with its targets for each [`Change`].
const GROUNDS: [(&str, bool, [f64; 3]); 2] = [
    ("uniform", false, [55.0, 40.0, 30.0]),
    ("costs 1, 2, 4, 8", true, [60.0, 40.0, 15.0]),
];

/// What happens to one cell in each frame.
#[derive(Clone, Copy)]
enum Change {
    Still,
    /// A wall goes up, or one that went up comes down.
    Building,
    /// A wall that the map began with opens.
    Digging,
}

const CHANGES: [(&str, Change); 3] = [
    ("still", Change::Still),
    ("building", Change::Building),
    ("digging", Change::Digging),
];

/// The cells between which errands run, and the dice that choose them.
#[derive(Resource)]
struct Places(Vec<IVec2>, Rng);

impl Places {
    fn any(&mut self) -> IVec2 {
        self.0[self.1.usize(..self.0.len())]
    }
}

struct Game {
    app: App,
    terrain: Terrain,
    change: Change,
    old_walls: Vec<IVec2>,
    new_walls: Vec<(IVec2, u8)>,
    next_frame: Instant,
}

impl Game {
    fn new(terrain: &Terrain, change: Change, seed: u64) -> Self {
        let (mut app, mut rng) = (app(Some(grid(terrain))), Rng::with_seed(seed));
        let mut old_walls: Vec<_> = terrain.cells().filter(|&it| !terrain.is_open(it)).collect();
        rng.shuffle(&mut old_walls);
        app.insert_resource(Places(terrain.largest_region(), rng));
        Self {
            app,
            terrain: terrain.clone(),
            change,
            old_walls,
            new_walls: Vec::new(),
            next_frame: Instant::now(),
        }
    }

    fn any_cell(&mut self) -> IVec2 {
        self.app.world_mut().resource_mut::<Places>().any()
    }

    fn next_edit(&mut self) -> Option<(IVec2, u8)> {
        let mut places = self.app.world_mut().resource_mut::<Places>();
        match self.change {
            Change::Still => None,
            Change::Digging => Some((self.old_walls.pop()?, PLAIN)),
            Change::Building if places.1.bool() && !self.new_walls.is_empty() => {
                let index = places.1.usize(..self.new_walls.len());
                Some(self.new_walls.swap_remove(index))
            }
            Change::Building => {
                let cell = Some(places.any()).filter(|&it| self.terrain.is_open(it))?;
                self.new_walls.push((cell, self.terrain[cell]));
                Some((cell, WALL))
            }
        }
    }

    /// Waits for the frame's turn and plays it. Returns the seconds of its edit and its update.
    fn frame(&mut self) -> f64 {
        thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        self.next_frame = Instant::now() + FRAME;
        let edit = self.next_edit();
        let play = || {
            if let Some((cell, cost)) = edit {
                self.terrain[cell] = cost;
                write(&mut self.app.world_mut().resource_mut(), &[(cell, cost)]);
            }
            self.app.update();
        };
        timed(play).1
    }
}

#[derive(Resource, Default)]
struct Delivered(usize);

/// Asks again for each entity that has its answer, so that as many always wait.
fn ask_again(
    mut askers: Query<(&mut PathRequest, &PathStatus)>,
    (mut places, mut delivered): (ResMut<Places>, ResMut<Delivered>),
) {
    for (mut request, status) in &mut askers {
        if matches!(status, PathStatus::Found | PathStatus::Failed(_)) {
            delivered.0 += usize::from(*status == PathStatus::Found);
            *request = any_request(&mut places);
        }
    }
}

fn any_request(places: &mut Places) -> PathRequest {
    let request = PathRequest::to(places.any()).starting_at(places.any());
    request.time_sliced()
}

/// The processor time for a path, for the plugin and for `pathfinding`, and the paths in a frame.
fn play(terrain: &Terrain, change: Change, options: &Options) -> Result<[f64; 3]> {
    let mut game = Game::new(terrain, change, options.seed);
    game.app.init_resource::<Delivered>();
    game.app.add_systems(PreUpdate, ask_again);
    for _ in 0..WAITING {
        let request = any_request(&mut game.app.world_mut().resource_mut());
        game.app.world_mut().spawn(request);
    }
    (0..WARM_UP_FRAMES).for_each(|_| _ = game.frame());
    game.app.insert_resource(Delivered(0));
    let started = ProcessTime::now();
    (0..TIMED_FRAMES).for_each(|_| _ = game.frame());
    let ours = started.elapsed().as_secs_f64();
    let paths = game.app.world().resource::<Delivered>().0.max(1) as f64;

    // A copy has no thread that could go on building tables while the rival is timed.
    let grid = game.app.world().resource::<NavGrid>().clone();
    game.app.world_mut().remove_resource::<NavGrid>();
    let (rival, mut theirs) = (AStar::new(&game.terrain), Vec::new());
    while theirs.len() < options.queries.get() {
        let (start, goal) = (game.any_cell(), game.any_cell());
        let Ok(path) = grid.find_path(start, goal) else {
            continue;
        };
        let started = ProcessTime::now();
        let found = rival.path(start, goal);
        let seconds = started.elapsed().as_secs_f64();
        let agrees = found.is_some_and(|(_, units)| agree(cost(units), path.cost().into()));
        ensure!(agrees, "the costs from {start} to {goal} differ");
        theirs.push(seconds);
    }
    let theirs = theirs.iter().sum::<f64>() / theirs.len() as f64;
    Ok([ours / paths, theirs, paths / TIMED_FRAMES as f64])
}

pub fn requests(options: &Options, report: &mut Report) -> Result<()> {
    let mut maps = generated::workloads(options, 512, 1);
    if options.maps.is_some() {
        maps.extend(public::workloads(options, 1)?);
    }
    for (ground, is_weighted, targets) in GROUNDS {
        let (mut rows, mut speed_ups) = (Vec::new(), [const { Vec::new() }; 3]);
        let paint = |map: &Workload| {
            (
                map.name.clone(),
                painted(&map.terrain, is_weighted, options),
            )
        };
        let mut terrains: Vec<_> = maps.iter().map(paint).collect();
        if is_weighted && options.maps.is_some() {
            terrains.extend(public::weighted_maps(options)?);
        }
        for (name, terrain) in terrains {
            let mut entries = Vec::new();
            for ((_, change), speed_ups) in CHANGES.into_iter().zip(&mut speed_ups) {
                let [ours, theirs, paths] = play(&terrain, change, options)?;
                speed_ups.push(theirs / ours);
                let (ours, speed_up) = (time(ours), ratio(theirs / ours));
                entries.push(format!("{ours} ({speed_up}), {paths:.1} a frame"));
            }
            rows.push(line(&name, entries));
        }
        let title = format!("Running game, {ground}: processor time per path");
        report.table(&title, &CHANGES.map(|(name, _)| name), rows.into_iter());
        for (((name, _), speed_ups), target) in CHANGES.into_iter().zip(speed_ups).zip(targets) {
            let least = speed_ups.iter().copied().fold(f64::NAN, f64::min);
            report.result(
                &format!("Running game, {ground}, {name}"),
                "× as fast as pathfinding",
                geometric_mean(speed_ups.into_iter()),
                &format!("least {}", ratio(least)),
                AtLeast(target),
            );
        }
    }
    Ok(())
}

fn painted(terrain: &Terrain, is_weighted: bool, options: &Options) -> Terrain {
    let mut terrain = terrain.clone();
    if is_weighted {
        patches::patchwork(&mut terrain, options.seed);
    }
    terrain
}

/// For how many frames a walker has stood since its order was given. `None` once it has moved.
#[derive(Component)]
struct Waited(Option<usize>);

#[derive(Resource, Default)]
struct TownLog {
    /// The frames that each order waited.
    waits: Vec<f64>,
    /// The walkers that stood, summed over the frames.
    standing: usize,
}

fn run_errands(
    mut walkers: Query<(Entity, &Agent, Option<&PathStatus>, &mut Waited)>,
    (mut places, mut log): (ResMut<Places>, ResMut<TownLog>),
    mut commands: Commands,
) {
    for (entity, agent, status, mut waited) in &mut walkers {
        if matches!(status, None | Some(PathStatus::Failed(_))) {
            let request = PathRequest::to(places.any()).time_sliced();
            commands.entity(entity).insert(request);
            waited.0 = Some(0);
        } else if agent.velocity() == Vec3::ZERO {
            log.standing += 1;
            waited.0 = waited.0.map(|frames| frames + 1);
        } else {
            log.waits.extend(waited.0.take().map(|it| it as f64));
        }
    }
}

/// Walkers on long errands across a city in which a cell changes in each frame.
pub fn town(options: &Options, report: &mut Report) -> Result<()> {
    const WALKERS: usize = 2000;
    const SPEED: f32 = 10.0;
    const FRAMES: usize = 900;
    let city = generated::workload(generated::OPEN, 512, 1, options.seed).terrain;
    for (ground, is_weighted, _) in GROUNDS {
        let terrain = painted(&city, is_weighted, options);
        let mut game = Game::new(&terrain, Change::Building, options.seed);
        game.app.init_resource::<TownLog>();
        game.app.add_systems(PreUpdate, run_errands);
        for _ in 0..WALKERS {
            let cell = game.any_cell();
            spawn_on(&mut game.app, cell, (Agent::new(SPEED), Waited(None)));
        }
        (0..WARM_UP_FRAMES).for_each(|_| _ = game.frame());
        let world = game.app.world_mut();
        let mut walkers = world.query::<&Waited>();
        // An order of the last few frames is a second errand.
        let is_late = |waited: &&Waited| waited.0.is_some_and(|it| it > WARM_UP_FRAMES / 2);
        let late = walkers.iter(world).filter(is_late).count();
        world.insert_resource(TownLog::default());

        let mut frames: Vec<_> = (0..FRAMES).map(|_| game.frame()).collect();
        let world = game.app.world_mut();
        let TownLog {
            mut waits,
            standing,
        } = std::mem::take(&mut *world.resource_mut());
        waits.extend(walkers.iter(world).filter_map(|it| Some(it.0? as f64)));
        let standing = 100.0 * standing as f64 / (WALKERS * FRAMES) as f64;
        let (orders, work) = (format!("{} orders", waits.len()), format!("Town, {ground}"));
        let median = format!("median {}", time(percentile(&mut frames, 50)));
        let slow_frame = Duration::from_secs_f64(percentile(&mut frames, 99));
        for (measure, value, detail, most) in [
            ("walkers not under way after 10 s", late as f64, "", 0.0),
            (
                "frames until an order moves, 99th percentile",
                percentile(&mut waits, 99),
                &orders,
                6.0,
            ),
            ("% of walkers that stand waiting", standing, "", 0.5),
            (
                "ms a frame, 99th percentile",
                slow_frame.div_duration_f64(Duration::from_millis(1)),
                &median,
                1.5,
            ),
        ] {
            report.result(&work, measure, value, detail, AtMost(most));
        }
    }
    Ok(())
}
