//! Movement ranges, kinds of walker, a large unit, and other units in the way.
//!
//! `cargo run --example tactics --features demo`

#[path = "../common/mod.rs"]
mod common;
mod look;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_gridpath::prelude::*;

use common::{
    palette,
    screen::{Hovered, Screen, Status},
    tiles,
};

const MOVEMENT_POINTS: f32 = 6.0;
const GUARDS: [IVec2; 2] = [ivec2(9, 7), ivec2(19, 6)];
/// What it costs, on top of the ground, to step next to a guard.
const ZONE_OF_CONTROL: f32 = 2.0;

#[derive(Component)]
struct Unit {
    /// The name of its kind of walker.
    kind: &'static str,
    nature: &'static str,
    size: i32,
    cell: IVec2,
}

#[derive(Component)]
struct Selected;

/// Where the selected unit can go, and the way to the cursor.
#[derive(Resource, Default)]
struct Plan {
    range: Option<MovementRange>,
    whole_way: Option<CellPath>,
    this_turn: Option<CellPath>,
}

fn main() -> Result {
    let screen = Screen {
        title: "Tactics",
        controls: &[
            ("Click a unit", "select it"),
            ("Click a cell", "go there, or as far as one turn allows"),
        ],
    };
    let screen = screen.with_legend(look::legend());
    let click = click.run_if(input_just_pressed(MouseButton::Left));
    App::new()
        .add_plugins((screen, GridPathPlugin::default()))
        .insert_resource(battlefield()?)
        .init_resource::<Plan>()
        .add_systems(Startup, (tiles::spawn, spawn_units))
        .add_systems(
            Update,
            (plan, click, look::colour_tiles, look::draw_plan)
                .chain()
                .after(GridPathSystems::Move),
        )
        .run();
    Ok(())
}

fn battlefield() -> Result<NavGrid> {
    let legend = Legend::default()
        .with_terrain('f', "forest", Ground::Cost(3.0))
        .with_terrain('~', "water", Ground::Closed);
    let mut grid = TextMap::parse(include_str!("map.txt"), &legend)?.grid;
    grid.set_movement(GridMovement::FourWay);
    let plain = Walker::default;
    let afloat = plain().on("water", Ground::OPEN);
    grid.add_walker("Knight", plain())?;
    grid.add_walker("Ranger", plain().on("forest", Ground::OPEN))?;
    grid.add_walker(
        "Boat",
        afloat
            .on(DEFAULT_TERRAIN, Ground::Closed)
            .on("forest", Ground::Closed),
    )?;
    grid.add_walker("Giant", plain().with_size(2).on("water", Ground::Cost(2.0)))?;
    Ok(grid)
}

fn spawn_units(mut commands: Commands, grid: Res<NavGrid>) -> Result {
    let units = [
        ("Knight", "pays 3 in forest", 1, ivec2(4, 7)),
        ("Ranger", "pays 1 in forest", 1, ivec2(4, 9)),
        ("Boat", "keeps to water", 1, ivec2(11, 2)),
        ("Giant", "needs wide gaps, wades for 2", 2, ivec2(7, 2)),
    ];
    for (kind, nature, size, cell) in units {
        let position = grid.walker(kind)?.cell_to_world(cell);
        let unit = Unit {
            kind,
            nature,
            size,
            cell,
        };
        commands
            .spawn((
                unit,
                Agent::new(8.0),
                look::piece(&kind[..1], palette::TEXT, size, position),
            ))
            .insert_if(Selected, || kind == "Knight");
    }
    for guard in GUARDS {
        commands.spawn(look::piece("!", palette::RED, 1, grid.cell_to_world(guard)));
    }
    Ok(())
}

impl Unit {
    fn footprint(&self) -> impl Iterator<Item = IVec2> {
        self.footprint_on(self.cell)
    }

    /// A large unit's cell is the lowest, leftmost one under it.
    fn footprint_on(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        tiles::cells_in(IRect::from_corners(cell, cell + self.size - 1))
    }
}

fn watched_cells() -> impl Iterator<Item = IVec2> {
    const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
    GUARDS
        .into_iter()
        .flat_map(|guard| SIDES.map(|side| guard + side))
}

fn plan(
    grid: Res<NavGrid>,
    hovered: Res<Hovered>,
    selected: Single<(&Unit, Has<PathRequest>), With<Selected>>,
    others: Query<&Unit, Without<Selected>>,
    mut plan: ResMut<Plan>,
    mut status: ResMut<Status>,
) -> Result {
    let (unit, walking) = *selected;
    *plan = Plan::default();
    if walking {
        return Ok(());
    }
    let taken: Vec<_> = others
        .iter()
        .flat_map(Unit::footprint)
        .chain(GUARDS)
        .collect();
    let options = SearchOptions::default()
        .with_walker(unit.kind)
        .avoiding(taken.iter().copied())
        .with_extra_cost(watched_cells(), ZONE_OF_CONTROL);

    // A range has no goal to make an exception for, so no way out of it ends on another unit.
    let anywhere = grid.movement_range(unit.cell, f32::INFINITY, &options)?;
    let range = grid.movement_range(unit.cell, MOVEMENT_POINTS, &options)?;
    let whole_way = hovered.0.and_then(|cell| anywhere.path_to(cell));
    let last_in_range = whole_way
        .iter()
        .flat_map(CellPath::cells)
        .filter(|&cell| range.contains(cell))
        .last();

    let Unit {
        kind, nature, cell, ..
    } = unit;
    let price = match (&whole_way, hovered.0) {
        (Some(way), _) => format!(" The way there costs {}.", way.cost()),
        (None, Some(cell)) if !taken.contains(&cell) => " It cannot get there.".into(),
        (None, _) => String::new(),
    };
    let reach = range.cells().count() - 1;
    status.set_if_neq(Status(format!(
        "{kind} on {cell} {nature}. {MOVEMENT_POINTS} points reach {reach} cells.{price}"
    )));
    *plan = Plan {
        this_turn: last_in_range.and_then(|cell| range.path_to(cell)),
        range: Some(range),
        whole_way,
    };
    Ok(())
}

fn click(
    mut commands: Commands,
    hovered: Res<Hovered>,
    plan: Res<Plan>,
    selected: Single<(Entity, &mut Unit), With<Selected>>,
    others: Query<(Entity, &Unit), Without<Selected>>,
) {
    let (selected, mut unit) = selected.into_inner();
    let is_hovered = |unit: &Unit| unit.footprint().any(|cell| hovered.0 == Some(cell));
    if let Some((other, _)) = others.iter().find(|(_, unit)| is_hovered(unit)) {
        commands.entity(selected).remove::<Selected>();
        commands.entity(other).insert(Selected);
    } else if let Some(path) = plan.this_turn.clone() {
        unit.cell = path.end();
        let order = PathRequest::along(path).with_walker(unit.kind);
        commands.entity(selected).insert(order);
    }
}
