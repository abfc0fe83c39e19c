//! Scenes, written and read as Bevy does it.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    transform::components::TransformTreeChanged,
    world_serialization::{DynamicWorld, serde::WorldDeserializer},
};
use bevy_gridpath::prelude::*;

use super::Game;

impl Game {
    /// A game that can read scenes, and has no grid yet.
    pub fn for_scenes() -> Self {
        let mut game = Self::without_grid(GridPathPlugin::default());
        game.add_plugins(AssetPlugin::default())
            .register_type::<Name>()
            .register_type::<Transform>()
            .register_type::<GlobalTransform>()
            .register_type::<TransformTreeChanged>();
        game
    }

    pub fn read_scene(&self, text: &str) -> DynamicWorld {
        let reader = WorldDeserializer {
            type_registry: &self.world().resource::<AppTypeRegistry>().read(),
            load_from_path: &mut self.world().resource::<AssetServer>().clone(),
        };
        ron::Options::default().from_str_seed(text, reader).unwrap()
    }

    /// Spawns the entities of a scene, and inserts its resources.
    pub fn load_scene(&mut self, text: &str) {
        let scene = self.read_scene(text);
        let entities = &mut EntityHashMap::default();
        scene.write_to_world(self.world_mut(), entities).unwrap();
    }

    #[track_caller]
    pub fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world_mut().query::<(Entity, &Name)>();
        let mut all = names.iter(self.world());
        all.find(|(_, it)| it.as_str() == name).unwrap().0
    }
}
