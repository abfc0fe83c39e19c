//! A hundred small grids, against the same rooms side by side in one grid.

use anyhow::Result;
use bevy::prelude::*;
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use crate::{
    contestants::app::app,
    maps::generated,
    measure::cpu_timed,
    options::Options,
    report::{Report, Target::AtMost, units::time},
};

const SIDE: i32 = 50;
/// The matches along each side of the large grid.
const ROW: i32 = 10;
const WALKERS_EACH: usize = 50;
const FRAMES: u32 = 600;

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    OneGrid,
    Still,
    Moving,
}

/// The cells to which a walker is sent.
#[derive(Component)]
struct Errands(Vec<IVec2>);

pub fn against_one(options: &Options, report: &mut Report) -> Result<()> {
    let (one, searches) = play(options, Arrangement::OneGrid)?;
    for (work, arrangement) in [
        ("100 grids of 50²", Arrangement::Still),
        ("100 moving grids of 50²", Arrangement::Moving),
    ] {
        let (many, searched) = play(options, arrangement)?;
        let detail = format!(
            "{} a frame against {}; {searched} searches against {searches}",
            time(many),
            time(one)
        );
        report.result(
            work,
            "× as long as one of 500²",
            many / one,
            &detail,
            AtMost(2.0),
        );
    }
    Ok(())
}

/// Walkers run errands while one cell changes in each frame. Gives the mean frame, and the searches.
fn play(options: &Options, arrangement: Arrangement) -> Result<(f64, u64)> {
    let (mut rng, is_one) = (
        Rng::with_seed(options.seed),
        arrangement == Arrangement::OneGrid,
    );
    let terrain = generated::workload(generated::ROOMS, SIDE, 1, options.seed).terrain;
    let open = terrain.largest_region();
    let grid_of = |side: i32| {
        let ground = |cell: IVec2| {
            if terrain.is_open(cell % SIDE) {
                Ground::OPEN
            } else {
                Ground::Closed
            }
        };
        NavGrid::from_fn(side as u32, side as u32, ground).map(|it| it.with_origin(Vec3::ZERO))
    };
    let mut app = app(Some(grid_of(if is_one { SIDE * ROW } else { 1 })?));
    app.insert_resource(SearchBudget::Steps(40_000));
    let mut errands = rng.fork();
    app.add_observer(
        move |arrived: On<Arrived>,
              walkers: Query<&Errands>,
              mut commands: Commands|
              -> Result<(), BevyError> {
            let Errands(cells) = walkers.get(arrived.entity)?;
            commands
                .entity(arrived.entity)
                .insert(PathRequest::to(cells[errands.usize(..cells.len())]).time_sliced());
            Ok(())
        },
    );
    let mut matches = Vec::new();
    for index in 0..ROW * ROW {
        let corner = if is_one {
            ivec2(index % ROW, index / ROW) * SIDE
        } else {
            IVec2::ZERO
        };
        let local = (!is_one).then(|| grid_of(SIDE)).transpose()?;
        let local = local.map(|grid| app.world_mut().spawn(LocalGrid(grid)).id());
        for _ in 0..WALKERS_EACH {
            let cells = Vec::from_iter((0..16).map(|_| corner + open[rng.usize(..open.len())]));
            let place = Transform::from_translation(cells[0].extend(0).as_vec3());
            let mut walker = app.world_mut().spawn((
                Agent::new(10.0),
                place,
                PathRequest::to(cells[1]),
                Errands(cells),
            ));
            if let Some(grid) = local {
                walker.insert((OnGrid(grid), ChildOf(grid)));
            }
        }
        matches.push((corner, local));
    }
    app.update();

    let (mut total, mut door) = (0.0, (matches[0], open[0]));
    for frame in 0..FRAMES {
        let shuts = frame.is_multiple_of(2);
        if shuts {
            door = (
                matches[rng.usize(..matches.len())],
                open[rng.usize(..open.len())],
            );
        }
        let (((corner, local), cell), world) = (door, app.world_mut());
        match local.and_then(|it| world.get_mut::<LocalGrid>(it)) {
            Some(mut grid) => grid.set_blocked(cell, shuts)?,
            None => world
                .resource_mut::<NavGrid>()
                .set_blocked(corner + cell, shuts)?,
        }
        for grid in matches
            .iter()
            .filter_map(|it| it.1)
            .filter(|_| arrangement == Arrangement::Moving)
        {
            world
                .entity_mut(grid)
                .insert(Transform::from_xyz(frame as f32, 0.0, 0.0));
        }
        total += cpu_timed(|| app.update()).1;
    }
    Ok((
        total / f64::from(FRAMES),
        app.world().resource::<PathStats>().searches,
    ))
}
