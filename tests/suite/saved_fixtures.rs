//! Games that released versions saved. `tests/fixtures` is never regenerated: it pins stored names.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Game, Heard};

const GAME_SCENE: &str = include_str!("../fixtures/0.1/game.scn.ron");
const OTHER_TYPES_SCENE: &str = include_str!("../fixtures/0.1/other-types.scn.ron");

const DEBUG_SCENE: &str = include_str!("../fixtures/0.1/debug.scn.ron");

const LOCAL_GRID_SCENE: &str = include_str!("../fixtures/0.2/local-grid.scn.ron");

const SQUAD_SCENE: &str = include_str!("../fixtures/0.2/squad.scn.ron");

type Unit = (
    Name,
    Transform,
    Option<Agent>,
    Option<PathRequest>,
    Option<Patrol>,
    Option<Obstacle>,
    Option<AgentRadius>,
    Option<SoftBody>,
    Option<CellHolder>,
    Option<Pinned>,
    Option<WalksAs>,
);

fn load((grid, units): (NavGrid, Vec<Unit>)) -> Game {
    fn put(entity: &mut EntityWorldMut, part: Option<impl Component>) {
        part.map(|part| entity.insert(part).id());
    }
    let mut game = Game::new(grid);
    for unit in units {
        let entity = &mut game.world_mut().spawn((unit.0, unit.1));
        put(entity, unit.2);
        put(entity, unit.3);
        put(entity, unit.4);
        put(entity, unit.5);
        put(entity, unit.6);
        put(entity, unit.7);
        put(entity, unit.8);
        put(entity, unit.9);
        put(entity, unit.10);
    }
    game
}

fn assert_plays_on(game: Game) {
    let mut game = game.with_frames_of(0.02);
    game.frames(1000);
    for (name, x, y) in [
        ("plain", 22, 1),
        ("point", 22, 3),
        ("along", 22, 5),
        ("archer", 19, 7),
        ("boat", 22, 9),
        ("soft", 22, 11),
        ("holder", 22, 13),
        ("nearest", 18, 15),
        ("miner", 21, 17),
        ("paused", 0, 19),
    ] {
        let unit = game.named(name);
        assert_eq!(game.cell(unit), ivec2(x, y), "{name}");
    }
    assert!(!game.grid().is_walkable(ivec2(0, 23)));
    let guard = game.named("guard");
    game.heard(guard);
    game.until(200, |game| game.heard(guard).contains(&Heard::Arrived));
}

#[test]
fn a_ron_save_of_0_1_plays_on() {
    let saved = ron::from_str(include_str!("../fixtures/0.1/game.ron"));
    assert_plays_on(load(saved.unwrap()));
}

#[test]
fn a_json_save_of_0_1_plays_on() {
    let saved = serde_json::from_str(include_str!("../fixtures/0.1/game.json"));
    assert_plays_on(load(saved.unwrap()));
}

#[test]
fn a_scene_of_0_1_plays_on() {
    let mut game = Game::for_scenes();
    game.load_scene(GAME_SCENE);
    assert_plays_on(game);
}

/// It has the types and the variants that the saved game lacks.
#[cfg(feature = "asset")]
#[test]
fn the_other_types_of_0_1_load_from_a_scene() {
    let mut game = Game::for_scenes();
    let mut scene = game.read_scene(OTHER_TYPES_SCENE);
    let is_source = |it: &dyn PartialReflect| GridSource::from_reflect(it).is_some();
    let index = scene.resources.iter().position(|it| is_source(&**it));
    let source = GridSource::from_reflect(&*scene.resources.remove(index.unwrap())).unwrap();
    assert_eq!(source.path().to_string(), "levels/yard.txt");
    scene
        .write_to_world(game.world_mut(), &mut default())
        .unwrap();
    game.frames(60);

    let [target, chaser, woodcutter, rabbit, field] =
        ["target", "chaser", "woodcutter", "rabbit", "field"].map(|name| game.named(name));
    assert_eq!(game.cell(chaser), game.cell(target));
    assert_eq!(game.cell(woodcutter), ivec2(5, 2));
    assert_eq!(game.heard(rabbit), [Heard::Found, Heard::Arrived]);
    let field = game.get::<DistanceField>(field);
    assert_eq!(field.cost_from(ivec2(4, 0)), Some(4.0));
}

#[cfg(feature = "debug")]
#[test]
fn the_debug_settings_of_0_1_load_from_a_scene() {
    let mut game = Game::for_scenes();
    game.add_plugins(GridPathDebugPlugin);
    game.load_scene(DEBUG_SCENE);
    assert!(!game.world().resource::<GridPathDebug>().regions);
}

#[test]
fn every_stored_type_has_a_fixture() {
    let game = Game::for_scenes();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let stored = registry.iter_with_data::<ReflectComponent>();
    let paths = stored.map(|(registration, _)| registration.type_info().type_path());
    let ours: Vec<_> = paths.filter(|it| it.starts_with("bevy_gridpath")).collect();
    assert!(ours.len() >= 15, "{ours:?}");
    for path in ours {
        let key = format!("\"{path}\":");
        let is_stored = [
            GAME_SCENE,
            OTHER_TYPES_SCENE,
            DEBUG_SCENE,
            LOCAL_GRID_SCENE,
            SQUAD_SCENE,
        ]
        .iter()
        .any(|it| it.contains(&key));
        assert!(is_stored, "{path} is in no fixture");
    }
}
