//! Cases that are easy to make slow, each beside the usual case that it should be close to.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    contestants::{app::app, gridpath::prepared},
    measure::{repeated, timed},
    options::Options,
    report::{Report, line, units::time},
};

const LARGE: i32 = 2048;
const SMALL: i32 = 256;
const CALLS: i32 = 1000;
const LISTED: usize = 100_000;

/// Gives the seconds of the usual case and of the awkward one.
type Case = (&'static str, fn(&Options) -> Result<[f64; 2]>);

const CASES: &[Case] = &[
    (
        "1,000 `is_connected` on 2048², and with a door that has just shut",
        |options| {
            connections(options, |grid| {
                grid.set_blocked(door(LARGE), false)?;
                black_box(grid.region(IVec2::ZERO));
                grid.set_blocked(door(LARGE), true)
            })
        },
    ),
    (
        "1,000 `is_connected` on 2048², and with a one-way link",
        |options| {
            connections(options, |grid| {
                grid.add_link(Link::one_way(IVec2::ZERO, IVec2::splat(LARGE - 1), 1.0))
            })
        },
    ),
    (
        "A path round a long wall on 256², and with weight 2",
        |options| round_a_wall(options, &prepared(muddy().with_table_memory(0))),
    ),
    ("The same with tables", |options| {
        round_a_wall(options, &prepared(muddy()))
    }),
    (
        "The longest frame of a sliced request, and with 100,000 goals out of reach",
        |options| {
            longest_frames(options, |cells| {
                PathRequest::to_goal(Goal::AnyOf(cells)).or_nearest()
            })
        },
    ),
    (
        "The longest frame of a sliced request, and with 100,000 extra costs",
        |options| {
            longest_frames(options, |cells| {
                let extra = SearchOptions::default().with_extra_cost(cells, 2.0);
                PathRequest::to(door(SMALL)).with_options(extra)
            })
        },
    ),
    ("Adding a walker on 2048², and one of 16×16", |options| {
        let mut grid = halves(LARGE);
        both([1, 16], |size| {
            repeated(options, || {
                let (added, seconds) =
                    timed(|| grid.add_walker("new", Walker::default().with_size(size)));
                Ok(added.map(|_| seconds)?)
            })
        })
    }),
];

fn both<T>(
    [usual, awkward]: [T; 2],
    mut seconds: impl FnMut(T) -> Result<f64>,
) -> Result<[f64; 2]> {
    Ok([seconds(usual)?, seconds(awkward)?])
}

fn door(side: i32) -> IVec2 {
    IVec2::splat(side / 2)
}

/// An open grid with a wall down its middle.
fn halves(side: i32) -> NavGrid {
    let ground = |cell: IVec2| match cell.x == door(side).x {
        true => Ground::Closed,
        false => Ground::OPEN,
    };
    let grid = NavGrid::from_fn(side as u32, side as u32, ground).expect("it is within the limits");
    prepared(grid.with_table_memory(0))
}

/// Costs of 1 to 2, with a long wall near the east side.
fn muddy() -> NavGrid {
    let mut rng = fastrand::Rng::with_seed(0);
    let ground = |cell: IVec2| match cell.x == SMALL - 8 && cell.y > 0 {
        true => Ground::Closed,
        false => Ground::Cost(1.0 + rng.f32()),
    };
    NavGrid::from_fn(SMALL as u32, SMALL as u32, ground).expect("it is within the limits")
}

type Edit = fn(&mut NavGrid) -> Result<(), GridError>;

fn connections(options: &Options, edit: Edit) -> Result<[f64; 2]> {
    let mut grid = halves(LARGE);
    both([(|_| Ok(())) as Edit, edit], |edit| {
        repeated(options, || {
            edit(&mut grid)?;
            let connected = |&y: &i32| grid.is_connected(ivec2(y, 2 * y), ivec2(LARGE - 1 - y, y));
            Ok(timed(|| (0..CALLS).filter(connected).count()).1)
        })
    })
}

fn round_a_wall(options: &Options, grid: &NavGrid) -> Result<[f64; 2]> {
    let [start, goal] = [0, SMALL - 1].map(|x| ivec2(x, SMALL / 2));
    both([1.0, 2.0], |weight| {
        let weighted = SearchOptions::default().with_weight(weight);
        repeated(options, || {
            let (path, seconds) = timed(|| grid.find_path_with(start, goal, &weighted));
            Ok(path.map(|_| seconds)?)
        })
    })
}

/// `request` is given one cell beyond a wall, and then very many.
fn longest_frames(options: &Options, request: fn(Vec<IVec2>) -> PathRequest) -> Result<[f64; 2]> {
    let (side, mut rng) = (LARGE / 2, fastrand::Rng::with_seed(options.seed));
    let grid = halves(side);
    both([1, LISTED], |count| {
        repeated(options, || {
            let beyond = |_| ivec2(rng.i32(door(side).x + 1..side), rng.i32(0..side));
            let request = request((0..count).map(beyond).collect());
            let mut app = app(Some(grid.clone()));
            let asker = app
                .world_mut()
                .spawn(request.starting_at(IVec2::ZERO).time_sliced())
                .id();
            let mut longest = 0.0_f64;
            while app.world().get(asker) == Some(&PathStatus::Searching) {
                longest = longest.max(timed(|| app.update()).1);
            }
            ensure!(app.world().get::<Path>(asker).is_some(), "it has no path");
            Ok(longest)
        })
    })
}

pub fn cases(options: &Options, report: &mut Report) -> Result<()> {
    if cfg!(debug_assertions) {
        return Ok(());
    }
    let wanted = CASES.iter().filter(|(name, _)| options.wants(name));
    let rows = wanted.map(|(name, case)| Ok(line(name, case(options)?.map(time))));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    report.table("Awkward cases", &["usual", "awkward"], rows.into_iter());
    Ok(())
}
