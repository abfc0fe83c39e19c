//! A game saved mid-walk, with plain `serde` and through reflection as scenes do it.

use std::any::TypeId;

use bevy::{
    ecs::{entity::EntityHashMap, relationship::RelationshipHookMode},
    prelude::*,
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use bevy_gridpath::prelude::*;

use crate::{
    mutation::mutated,
    support::{Game, Heard},
};

const YARD: &str = "
    ....#.....
    .##.#.##..
    .#..~..#..
    .#.###.#..
    ..........";
const GOAL: IVec2 = ivec2(9, 4);
const CRATE: IVec2 = ivec2(4, 0);

type Saved = (NavGrid, Vec<Piece>);
type Piece = (
    Transform,
    Option<Agent>,
    Option<PathRequest>,
    Option<Patrol>,
    Option<Obstacle>,
);

/// A walker, a guard, a crate and one who follows a given path, a few frames in.
fn mid_walk() -> (Game, [Entity; 4]) {
    let mut game = Game::new(NavGrid::from_text(YARD).unwrap().with_cell_size(2.0));
    let agent = || Agent::new(7.0).facing(Facing::Towards { forward: Dir3::X });
    let given = game.grid().find_path(ivec2(0, 4), ivec2(6, 4)).unwrap();
    let pieces = [
        game.spawn_at(IVec2::ZERO, (agent(), PathRequest::to(GOAL).or_nearest())),
        game.spawn_at(GOAL, (agent(), Patrol::new([ivec2(9, 3), ivec2(9, 0)]))),
        game.spawn_at(CRATE, Obstacle::default()),
        game.spawn_at(given.start(), (agent(), PathRequest::along(given))),
    ];
    game.frames(5);
    (game, pieces)
}

fn empty_game() -> Game {
    Game::without_grid(GridPathPlugin::default())
}

fn save(game: &Game, pieces: &[Entity]) -> String {
    let world = game.world();
    let piece = |&entity: &Entity| -> Piece {
        (
            *game.get(entity),
            world.get(entity).cloned(),
            world.get(entity).cloned(),
            world.get(entity).cloned(),
            world.get(entity).cloned(),
        )
    };
    ron::to_string(&(game.grid(), Vec::from_iter(pieces.iter().map(piece)))).unwrap()
}

fn load(game: &mut Game, (grid, pieces): Saved) -> Vec<Entity> {
    fn put(entity: &mut EntityWorldMut, part: Option<impl Component>) {
        part.map(|part| entity.insert(part).id());
    }
    game.insert_resource(grid);
    let spawn = |(place, agent, request, patrol, obstacle): Piece| {
        let mut entity = game.world_mut().spawn(place);
        put(&mut entity, agent);
        put(&mut entity, request);
        put(&mut entity, patrol);
        put(&mut entity, obstacle);
        entity.id()
    };
    pieces.into_iter().map(spawn).collect()
}

/// Sends the grid and all that is reflected on the entities through text into a new game.
fn through_scene(game: &Game, entities: &[Entity]) -> (Game, Vec<Entity>) {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    registry.write().register::<Transform>();
    let (registry, mut copy) = (registry.read(), empty_game());
    let through_text = |value: &dyn Reflect| {
        let text = ron::to_string(&ReflectSerializer::new(value, &registry)).unwrap();
        let reader = ReflectDeserializer::new(&registry);
        ron::Options::default()
            .from_str_seed(&text, reader)
            .unwrap()
    };
    let grid = NavGrid::from_reflect(&*through_text(game.grid()));
    copy.insert_resource(grid.unwrap());
    // The entities get other numbers.
    (0..7).for_each(|_| _ = copy.spawn(()));
    let copies: Vec<_> = entities.iter().map(|_| copy.spawn(())).collect();
    let mut map = EntityHashMap::from_iter(entities.iter().copied().zip(copies.clone()));
    for (&from, &to) in entities.iter().zip(&copies) {
        for (_, component) in registry.iter_with_data::<ReflectComponent>() {
            if let Some(value) = component.reflect(game.world().entity(from)) {
                let (value, hooks) = (through_text(value), RelationshipHookMode::Skip);
                component.apply_or_insert_mapped(
                    &mut copy.entity(to),
                    &*value,
                    &registry,
                    &mut map,
                    hooks,
                );
            }
        }
    }
    (copy, copies)
}

fn assert_plays_on((mut game, pieces): (Game, &[Entity]), mut copy: Game, copies: &[Entity]) {
    for (&piece, &copied) in pieces.iter().zip(copies) {
        assert_eq!(copy.point(copied), game.point(piece));
    }
    for frame in 0..80 {
        game.update();
        copy.update();
        for (&piece, &copied) in pieces.iter().zip(copies) {
            let apart = copy.point(copied).distance(game.point(piece));
            assert!(apart < 0.5, "{piece} is {apart} off in frame {frame}");
        }
    }
    assert_eq!(copy.heard(copies[0]), [Heard::Found, Heard::Arrived]);
    assert_eq!(copy.point(copies[0]), GOAL.as_vec2());
    // The crate's cell came from the crate, and not from the saved grid.
    assert!(!copy.grid().is_walkable(CRATE));
    copy.entity(copies[2]).despawn();
    copy.update();
    assert!(copy.grid().is_walkable(CRATE));
}

#[test]
fn a_game_saved_with_serde_plays_on() {
    let ((game, pieces), mut copy) = (mid_walk(), empty_game());
    let copies = load(&mut copy, ron::from_str(&save(&game, &pieces)).unwrap());
    assert_plays_on((game, &pieces), copy, &copies);
}

#[test]
fn a_game_saved_as_a_scene_plays_on() {
    let (game, pieces) = mid_walk();
    let (copy, copies) = through_scene(&game, &pieces);
    assert_plays_on((game, &pieces), copy, &copies);
}

#[test]
fn a_scene_keeps_chases_fields_pauses_and_custom_heuristics() {
    let (mut game, [walker, ..]) = mid_walk();
    game.agent(walker).pause();
    let options = SearchOptions::default().with_heuristic(Heuristic::Custom(|_, _| 0.5));
    let chaser = game.walker(GOAL, PathRequest::chase(walker).with_options(options));
    game.entity(walker).remove::<PathRequest>();
    let field = game.grid().distance_field(&[GOAL], &default()).unwrap();
    let field = game.spawn(field);
    game.update();

    let (mut copy, copies) = through_scene(&game, &[walker, chaser, field]);
    copy.frames(30);
    assert!(copy.agent(copies[0]).is_paused());
    assert_eq!(copy.cell(copies[1]), game.cell(walker));
    let cost = copy.grid().find_path(IVec2::ZERO, GOAL).unwrap().cost();
    let field = copy.get::<DistanceField>(copies[2]);
    assert_eq!(field.cost_from(IVec2::ZERO), Some(cost));
}

#[test]
fn a_damaged_game_is_refused_or_runs() {
    let (game, pieces) = mid_walk();
    let text = save(&game, &pieces);
    let (mut copy, mut rng, mut accepted) = (empty_game(), fastrand::Rng::with_seed(5), 0);
    for _ in 0..4000 {
        let Ok(saved) = ron::from_str(&mutated(&text, &mut rng)) else {
            continue;
        };
        accepted += 1;
        let copies = load(&mut copy, saved);
        copy.frames(3);
        for entity in copies {
            assert_eq!(
                copy.has::<PathRequest>(entity),
                copy.has::<PathStatus>(entity)
            );
            copy.entity(entity).despawn();
        }
    }
    assert!((20..2000).contains(&accepted), "{accepted} accepted");
}

#[test]
fn the_plugin_registers_its_components_and_resources() {
    let game = empty_game();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let components = [
        TypeId::of::<Agent>(),
        TypeId::of::<AgentRadius>(),
        TypeId::of::<Obstacle>(),
        TypeId::of::<Path>(),
        TypeId::of::<PathStatus>(),
    ];
    for id in components {
        assert!(registry.get_type_data::<ReflectComponent>(id).is_some());
    }
    let resources = [
        TypeId::of::<NavGrid>(),
        TypeId::of::<PathStats>(),
        TypeId::of::<SearchBudget>(),
    ];
    for id in resources {
        assert!(registry.get_type_data::<ReflectResource>(id).is_some());
    }
}
