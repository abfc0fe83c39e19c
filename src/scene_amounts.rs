//! Infinite amounts in scenes. Reflection ignores `serde` attributes, and these types cannot be
//! handed to `serde`, which writes a skipped field in another way than saved scenes have it.

use std::{any::TypeId, sync::LazyLock};

use bevy::{
    app::App,
    reflect::{
        FromReflect, PartialReflect, TypeRegistration, TypeRegistry,
        serde::{
            DeserializeWithRegistry, ReflectDeserializeWithRegistry, ReflectDeserializerProcessor,
            ReflectSerializeWithRegistry, ReflectSerializerProcessor, SerializeWithRegistry,
            TypedReflectDeserializer, TypedReflectSerializer,
        },
    },
};
use serde::{Deserializer, Serialize, Serializer, de, de::DeserializeSeed};

use crate::{
    agent::components::Agent,
    map::amount,
    query::{goal::Goal, options::SearchOptions},
    request::path_request::{AgentRadius, PathRequest},
};

/// Makes scenes store each `f32` in these types as an [`amount`]. The game's own are left alone.
macro_rules! store_amounts_in {
    ($($stored:ty),*) => {
        /// The types without the hooks, which would otherwise call themselves.
        static PLAIN: LazyLock<TypeRegistry> = LazyLock::new(|| {
            let mut registry = TypeRegistry::new();
            $(registry.register::<$stored>();)*
            registry
        });

        pub fn register(app: &mut App) {
            $(app.register_type::<$stored>()
                .register_type_data::<$stored, ReflectSerializeWithRegistry>()
                .register_type_data::<$stored, ReflectDeserializeWithRegistry>();)*
        }

        $(impl SerializeWithRegistry for $stored {
            fn serialize<S: Serializer>(&self, to: S, _: &TypeRegistry) -> Result<S::Ok, S::Error> {
                TypedReflectSerializer::with_processor(self, &PLAIN, &AsAmount).serialize(to)
            }
        }

        impl<'de> DeserializeWithRegistry<'de> for $stored {
            fn deserialize<D: Deserializer<'de>>(
                from: D,
                _: &TypeRegistry,
            ) -> Result<Self, D::Error> {
                read(from)
            }
        })*
    };
}

store_amounts_in!(Agent, AgentRadius, Goal, PathRequest, SearchOptions);

fn read<'de, T: FromReflect, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let registration = PLAIN.get(TypeId::of::<T>()).expect("it is listed above");
    let value = TypedReflectDeserializer::with_processor(registration, &PLAIN, &mut AsAmount)
        .deserialize(from)?;
    let name = registration.type_info().type_path();
    T::from_reflect(&*value).ok_or_else(|| de::Error::custom(format!("{name} lacks a field")))
}

struct AsAmount;

impl ReflectSerializerProcessor for AsAmount {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        _: &TypeRegistry,
        to: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        match value.try_downcast_ref() {
            Some(value) => amount::serialize(value, to).map(Ok),
            None => Ok(Err(to)),
        }
    }
}

impl ReflectDeserializerProcessor for AsAmount {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        from: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        if registration.type_id() == TypeId::of::<f32>() {
            Ok(Ok(Box::new(amount::deserialize(from)?)))
        } else {
            Ok(Err(from))
        }
    }
}
