//! How an `f32` that may be infinite is stored. JSON has no number for it, so text formats get a
//! string such as `"inf"`. Binary formats keep the bare number.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Amount(#[serde(with = "self")] f32);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or \"inf\"")]
enum WrittenAmount {
    Number(f32),
    Word(String),
    /// Version 0.1 left infinity to the format, and JSON writes `null`.
    Null,
}

pub fn serialize<S: Serializer>(amount: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    if amount.is_finite() || !serializer.is_human_readable() {
        serializer.serialize_f32(*amount)
    } else {
        serializer.collect_str(amount)
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    if !deserializer.is_human_readable() {
        return f32::deserialize(deserializer);
    }
    match WrittenAmount::deserialize(deserializer)? {
        WrittenAmount::Number(amount) => Ok(amount),
        WrittenAmount::Word(word) => word.parse().map_err(de::Error::custom),
        WrittenAmount::Null => Ok(f32::INFINITY),
    }
}

/// The same for an `Option<f32>`, where `null` is `None`.
pub mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(amount: &Option<f32>, to: S) -> Result<S::Ok, S::Error> {
        amount.map(Amount).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f32>, D::Error> {
        Ok(Option::deserialize(from)?.map(|Amount(amount)| amount))
    }
}
