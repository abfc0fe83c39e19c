//! A grid from one layer of a Tiled map, in which every tile is a wall.
//!
//! The arguments name another map among the assets, and its layer of walls.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_gridpath::prelude::*;

const ANCHOR: TilemapAnchor = TilemapAnchor::Center;

fn main() -> AppExit {
    App::new()
        .add_plugins((ecosystem::stage, ecosystem::wanderers))
        .add_plugins(TiledPlugin::default())
        .add_systems(Startup, spawn_map)
        .add_systems(Update, build_grid)
        .run()
}

fn spawn_map(assets: Res<AssetServer>, mut commands: Commands) {
    let file = std::env::args().nth(1).unwrap_or("garden.tmx".into());
    commands.spawn((TiledMap(assets.load(file)), ANCHOR));
}

fn build_grid(
    mut created: MessageReader<TiledEvent<LayerCreated>>,
    maps: Res<Assets<TiledMapAsset>>,
    transforms: TransformHelper,
    mut commands: Commands,
) -> Result {
    for event in created.read() {
        let name = std::env::args().nth(2).unwrap_or("Walls".into());
        let layer = event.get_layer(&maps).filter(|layer| layer.name == name);
        let walls = layer.and_then(|layer| layer.as_tile_layer());
        let Some((map, walls)) = event.get_map_asset(&maps).zip(walls) else {
            continue;
        };
        let place = transforms.compute_global_transform(event.origin)?;
        let tile = map.largest_tile_size;
        let centre = |x, y| map.tile_relative_position(&TilePos { x, y }, &tile, &ANCHOR);
        let layout = GridLayout::from_centres(|x, y| place * centre(x, y).extend(0.0));
        let mut grid = NavGrid::try_new(map.tilemap_size.x, map.tilemap_size.y)?;
        let mut cells = Vec::new();
        map.for_each_tile(&walls, |_, _, at, _| {
            cells.push(uvec2(at.x, at.y).as_ivec2())
        });
        cells
            .into_iter()
            .try_for_each(|cell| grid.set_blocked(cell, true))?;
        commands.insert_resource(grid.with_layout(layout));
    }
    Ok(())
}
