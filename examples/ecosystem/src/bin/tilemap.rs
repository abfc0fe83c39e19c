//! A grid from `bevy_ecs_tilemap` tiles: oblong ones, or diamonds with the argument `isometric`.

use bevy::prelude::*;
use bevy_ecs_tilemap::{anchor::TilemapAnchor, prelude::*};
use bevy_gridpath::prelude::*;

/// Places in the tile sheet. Every other tile is a wall.
const FLOOR: u32 = 0;
const MUD: u32 = 2;

const TILES: [[u32; 12]; 8] = [
    [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 1, 0, 1, 0, 1, 1, 1, 1, 0, 1, 0],
    [0, 1, 0, 0, 0, 0, 2, 2, 1, 0, 1, 0],
    [0, 1, 1, 1, 0, 0, 2, 2, 0, 0, 1, 0],
    [0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 0],
    [1, 1, 0, 1, 1, 0, 1, 0, 0, 0, 0, 0],
    [0, 0, 0, 2, 2, 0, 1, 1, 1, 0, 1, 1],
    [0, 1, 0, 2, 2, 0, 0, 0, 1, 0, 0, 0],
];

fn main() -> AppExit {
    App::new()
        .add_plugins((ecosystem::stage, ecosystem::wanderers, TilemapPlugin))
        .add_systems(Startup, (spawn_tiles, build_grid).chain())
        .run()
}

type Shape = (
    &'static TilemapSize,
    &'static TilemapGridSize,
    &'static TilemapTileSize,
    &'static TilemapType,
    &'static TilemapAnchor,
);

fn build_grid(
    map: Single<(&TileStorage, &Transform, Shape)>,
    tiles: Query<&TileTextureIndex>,
    mut commands: Commands,
) -> Result {
    let (storage, place, (size, step, tile, kind, anchor)) = *map;
    let centre = |x, y| TilePos { x, y }.center_in_world(size, step, tile, kind, anchor);
    let layout = GridLayout::from_centres(|x, y| *place * centre(x, y).extend(0.0));
    let texture = |cell: IVec2| tiles.get(storage.get(&cell.as_uvec2().into())?).ok();
    let grid = NavGrid::from_fn(size.x, size.y, |cell| match texture(cell) {
        Some(TileTextureIndex(FLOOR)) => Ground::OPEN,
        Some(TileTextureIndex(MUD)) => Ground::Cost(3.0),
        _ => Ground::Closed,
    })?;
    commands.insert_resource(grid.with_layout(layout));
    Ok(())
}

fn spawn_tiles(assets: Res<AssetServer>, mut commands: Commands) {
    let (sheet, map_type) = match std::env::args().nth(1).as_deref() {
        Some("isometric") => (
            "diamonds.png",
            TilemapType::Isometric(IsoCoordSystem::Diamond),
        ),
        _ => ("oblongs.png", TilemapType::Square),
    };
    let size = TilemapSize::new(TILES[0].len() as u32, TILES.len() as u32);
    let tile_size = TilemapTileSize::new(48.0, 32.0);
    let map = commands.spawn_empty().id();
    let mut storage = TileStorage::empty(size);
    for (y, row) in (0..).zip(TILES.iter().rev()) {
        for (x, &index) in (0..).zip(row) {
            let position = TilePos { x, y };
            let tile = commands.spawn(TileBundle {
                position,
                tilemap_id: TilemapId(map),
                texture_index: TileTextureIndex(index),
                ..default()
            });
            storage.set(&position, tile.id());
        }
    }
    commands.entity(map).insert(TilemapBundle {
        grid_size: tile_size.into(),
        map_type,
        size,
        storage,
        texture: TilemapTexture::Single(assets.load(sheet)),
        tile_size,
        // Any anchor, place and scale will do.
        anchor: TilemapAnchor::TopRight,
        transform: Transform::from_xyz(130.0, -70.0, 0.0).with_scale(Vec3::splat(1.5)),
        ..default()
    });
}
