//! A grid from one layer of a Tiled map, in which every tile is a wall.
//!
//! The arguments name another map among the assets, and its layer of walls.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use ecosystem::{hexes, layers};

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
        let layer = event.layer(&maps).filter(|layer| layer.name == name);
        let walls = layer.and_then(|layer| layer.as_tile_layer());
        let Some((map, walls)) = event.map_asset(&maps).zip(walls) else {
            continue;
        };
        let kind = tilemap_type_from_map(&map.map);
        let mut grid = hexes::open_grid(&kind, map.tilemap_size)?;
        let mut cells = Vec::new();
        let mut uses = vec![0; map.map.tilesets().len()];
        map.for_each_tile(&walls, |tile, _, at, _| {
            cells.push(hexes::cell_of(&kind, at));
            uses[tile.tileset_index()] += 1;
        });
        for cell in cells {
            grid.set_blocked(cell, true)?;
        }
        // Each tileset is drawn with its own offset and tile size. Follow that of most walls.
        let tilesets = map.map.tilesets().iter().zip(uses);
        let (tileset, _) =
            (tilesets.max_by_key(|&(_, uses)| uses)).ok_or("the map has no tileset")?;
        let tile = TilemapTileSize::new(tileset.tile_width as f32, tileset.tile_height as f32);
        let centre =
            |x, y| map.tile_relative_position(&hexes::tile_of(&kind, x, y), &tile, &ANCHOR);
        let place = transforms.compute_global_transform(event.origin)?;
        let offset = ivec2(tileset.offset_x, tileset.offset_y);
        grid.set_layout(layers::layout(&place, offset, centre))?;
        commands.insert_resource(grid);
    }
    Ok(())
}
