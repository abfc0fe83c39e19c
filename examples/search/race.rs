//! Two searches on one course, a few cells at a time.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::course::Course;

/// In cells expanded a second.
pub const SPEEDS: [u32; 9] = [2, 8, 30, 100, 500, 1_500, 5_000, 25_000, 100_000];
pub const WEIGHTS: [f32; 7] = [0.0, 0.5, 1.0, 1.2, 1.5, 2.0, 5.0];
/// So that no frame is long, however large the map.
const MOST_CELLS_A_FRAME: f32 = 20_000.0;
/// How far apart, relatively, two costs may be and count as equal.
const COST_TOLERANCE: f32 = 1e-5;

#[derive(Resource)]
pub struct Race {
    pub lanes: [Lane; 2],
    pub field: Field,
    pub playback: Playback,
    /// An index into [`SPEEDS`].
    pub speed: usize,
    /// Expansions that are due and not yet made.
    due: f32,
    /// The grid, start and goal that the lanes are searching.
    searched: Option<(GridVersion, IVec2, IVec2)>,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Solo,
    Duel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Playback {
    Playing,
    Paused,
    /// As fast as it goes, also after each edit.
    Instant,
}

pub struct Lane {
    pub algorithm: Algorithm,
    pub heuristic: Heuristic,
    /// An index into [`WEIGHTS`].
    pub weight: usize,
    pub search: Option<SteppedSearch>,
    pub outcome: Option<Result<Finish, PathError>>,
}

pub struct Finish {
    pub path: CellPath,
    pub smoothed: Vec<Vec3>,
    /// How much more it costs than the cheapest path, as a share of that. `None` if no more.
    pub excess: Option<f32>,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

impl Race {
    pub fn new(course: &Course) -> Self {
        Self {
            lanes: [Algorithm::AStar, Algorithm::Greedy].map(Lane::new),
            field: Field::Duel,
            playback: Playback::Playing,
            speed: Self::speed_for(course),
            due: 0.0,
            searched: None,
        }
    }

    /// A speed at which a search across the map takes some seconds.
    pub fn speed_for(course: &Course) -> usize {
        let wanted = (course.grid.size().element_product() as f32).powf(2.0 / 3.0) as u32;
        SPEEDS
            .partition_point(|&speed| speed < wanted)
            .min(SPEEDS.len() - 1)
    }

    pub fn sides(&self) -> &'static [Side] {
        match self.field {
            Field::Solo => &[Side::Left],
            Field::Duel => &Side::BOTH,
        }
    }

    pub fn lane(&self, side: Side) -> &Lane {
        &self.lanes[side as usize]
    }

    pub fn is_over(&self) -> bool {
        let mut sides = self.sides().iter();
        sides.all(|&side| self.lane(side).outcome.is_some())
    }

    pub fn restart(&mut self) {
        self.searched = None;
    }

    pub fn step_once(&mut self) {
        self.playback = Playback::Paused;
        self.due = self.due.floor() + 1.0;
    }
}

impl Lane {
    fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            heuristic: Heuristic::Octile,
            weight: WEIGHTS.partition_point(|&weight| weight < 1.0),
            search: None,
            outcome: None,
        }
    }

    pub fn uses_heuristic(&self) -> bool {
        self.uses_weight() || self.algorithm == Algorithm::Greedy
    }

    pub fn uses_weight(&self) -> bool {
        matches!(self.algorithm, Algorithm::AStar | Algorithm::JumpPoint)
    }

    pub fn expanded(&self) -> u64 {
        self.search.as_ref().map_or(0, SteppedSearch::expanded)
    }

    pub fn finish(&self) -> Option<&Finish> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    fn start(&mut self, course: &Course) {
        let mut options = SearchOptions::default().with_heuristic(self.heuristic);
        if self.uses_weight() {
            options = options.with_weight(WEIGHTS[self.weight]);
        }
        let Course { start, goal, .. } = *course;
        let search = SteppedSearch::new(&course.grid, start, goal, self.algorithm, &options);
        self.outcome = search.as_ref().err().map(|&error| Err(error));
        self.search = search.ok();
    }

    fn step(&mut self, course: &Course, expansions: u32) {
        let (Some(search), None) = (&mut self.search, &self.outcome) else {
            return;
        };
        self.outcome = match search.step(&course.grid, expansions) {
            SearchState::Searching => None,
            SearchState::Found(path) => Some(Ok(Finish::judge(course, path))),
            SearchState::Failed(error) => Some(Err(*error)),
        };
    }
}

impl Finish {
    fn judge(course: &Course, path: &CellPath) -> Self {
        let cheapest = course.grid.find_path(course.start, course.goal);
        let excess = cheapest.map(|cheapest| path.cost() / cheapest.cost() - 1.0);
        Self {
            path: path.clone(),
            smoothed: course.grid.smooth(path, Smoothing::AnyAngle, 0.3),
            excess: excess.ok().filter(|&excess| excess > COST_TOLERANCE),
        }
    }
}

pub fn advance(mut race: ResMut<Race>, course: Res<Course>, time: Res<Time>) {
    let wanted = Some((course.grid.version(), course.start, course.goal));
    if race.searched != wanted {
        race.searched = wanted;
        race.lanes.iter_mut().for_each(|lane| lane.start(&course));
    }
    // The boards are painted again when `Race` changes, so the clock alone must not count.
    let clock = race.bypass_change_detection();
    clock.due += match clock.playback {
        Playback::Playing => SPEEDS[clock.speed] as f32 * time.delta_secs(),
        Playback::Paused => 0.0,
        Playback::Instant => MOST_CELLS_A_FRAME,
    };
    let expansions = clock.due.min(MOST_CELLS_A_FRAME) as u32;
    clock.due = clock.due.fract();
    if expansions > 0 && !race.is_over() {
        for &side in race.sides() {
            race.lanes[side as usize].step(&course, expansions);
        }
    }
}
