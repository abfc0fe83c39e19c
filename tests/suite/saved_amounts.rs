//! Infinite amounts, for which JSON has no number.

use std::fmt::Debug;

use bevy::{
    prelude::*,
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use bevy_gridpath::prelude::*;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use crate::support::Game;

/// Through `serde`, and through reflection as in a scene, each in JSON and in RON.
fn assert_comes_back<T>(value: T)
where
    T: Serialize + DeserializeOwned + FromReflect + Debug,
{
    let game = Game::for_scenes();
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let writer = ReflectSerializer::new(&value, &registry);
    let reader = || ReflectDeserializer::new(&registry);
    let reflected = [
        (reader().deserialize(serde_json::to_value(&writer).unwrap())).unwrap(),
        (ron::Options::default().from_str_seed(&ron::to_string(&writer).unwrap(), reader()))
            .unwrap(),
    ];
    let plain: [T; 2] = [
        serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap(),
        ron::from_str(&ron::to_string(&value).unwrap()).unwrap(),
    ];
    let reflected = reflected.map(|it| T::from_reflect(&*it).unwrap());
    for loaded in plain.into_iter().chain(reflected) {
        // Unlike `==`, this holds for NaN.
        assert_eq!(format!("{loaded:?}"), format!("{value:?}"));
    }
}

#[test]
fn every_amount_comes_back() {
    for amount in [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX, 0.1] {
        let (cell, range, distance) = (IVec2::ONE, amount, amount);
        for goal in [
            Goal::Wander { range, seed: 1 },
            Goal::Within { cell, distance },
            Goal::AwayFrom {
                threat: cell,
                range,
            },
        ] {
            assert_comes_back(PathRequest::to_goal(goal.clone()));
            assert_comes_back(goal);
        }
        let options = SearchOptions::default()
            .with_weight(amount)
            .with_max_cost(amount)
            .with_extra_cost([cell], amount);
        assert_comes_back(options.clone());
        assert_comes_back(PathRequest::to(cell).within(amount).with_options(options));
        assert_comes_back(AgentRadius(amount));
        assert_comes_back(Agent::new(amount));
    }
}

#[test]
fn an_agent_of_infinite_speed_comes_back_from_any_frame() {
    let agent = Agent::new(f32::INFINITY);
    for agent in [agent.clone(), agent.steering_only()] {
        let mut game = Game::new(NavGrid::new(9, 9));
        let unit = (agent, PathRequest::to(ivec2(8, 4)));
        let unit = game.world_mut().spawn(unit).id();
        for _ in 0..4 {
            game.frames(1);
            assert_comes_back(game.get::<Agent>(unit).clone());
        }
    }
}

#[test]
fn the_infinities_of_0_1_load() {
    let range = f32::INFINITY;
    let goal = Goal::Wander { range, seed: 1 };
    let json = r#"{"Wander":{"range":null,"seed":1}}"#;
    assert_eq!(serde_json::from_str::<Goal>(json).unwrap(), goal);
    assert_eq!(ron::from_str("Wander(range:inf,seed:1)"), Ok(goal));
    assert_eq!(ron::from_str("(2)"), Ok(AgentRadius(2.0)));
    assert!(serde_json::from_str::<AgentRadius>(r#""wide""#).is_err());
}

/// Like bincode, it holds a bare `f32` and cannot say what it holds.
struct Binary(f32);

impl<'de> serde::Deserializer<'de> for Binary {
    type Error = serde::de::value::Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: serde::de::Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(serde::de::Error::custom("the format has no types"))
    }

    fn deserialize_f32<V: serde::de::Visitor<'de>>(self, to: V) -> Result<V::Value, Self::Error> {
        to.visit_f32(self.0)
    }

    fn deserialize_newtype_struct<V: serde::de::Visitor<'de>>(
        self,
        _: &str,
        to: V,
    ) -> Result<V::Value, Self::Error> {
        to.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

#[test]
fn a_binary_format_holds_a_bare_number() {
    let radius = AgentRadius::deserialize(Binary(f32::INFINITY));
    assert_eq!(radius, Ok(AgentRadius(f32::INFINITY)));
}
