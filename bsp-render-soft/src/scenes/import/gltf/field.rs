//! How the schema's fields are read: JSON has one kind of number, so `6.0` and `6e0` are integers.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use serde_json::value::RawValue;

pub(super) trait Field: Sized {
    /// What stands for it in the file.
    type Json: DeserializeOwned;

    fn from_json(json: Self::Json) -> Self;

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::Json::deserialize(deserializer).map(Self::from_json)
    }
}

/// Makes fields of types that are read as `serde` reads them.
macro_rules! plain_fields {
    ($($kind:ty),*) => {$(
        impl Field for $kind {
            type Json = Self;

            fn from_json(json: Self) -> Self {
                json
            }
        }
    )*};
}
pub(super) use plain_fields;

plain_fields!(bool, f32, f64, String, IgnoredAny, Box<RawValue>);
plain_fields!([f32; 2], [f32; 3], [f32; 4], [f64; 3], [f64; 4], [f64; 16]);

/// A count or an index. One that is too large for its field becomes the largest there is.
pub(super) struct Whole(usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = Number::deserialize(deserializer)?;
        match number.as_f64() {
            Some(value) if value >= 0.0 && value.fract() == 0.0 => Ok(Self(value as usize)),
            _ => Err(D::Error::custom(format_args!(
                "{number} is not a count or an index"
            ))),
        }
    }
}

impl Field for usize {
    type Json = Whole;

    fn from_json(json: Whole) -> Self {
        json.0
    }
}

impl Field for u32 {
    type Json = Whole;

    fn from_json(json: Whole) -> Self {
        json.0.try_into().unwrap_or(Self::MAX)
    }
}

impl<T: Field> Field for Option<T> {
    type Json = Option<T::Json>;

    fn from_json(json: Self::Json) -> Self {
        json.map(T::from_json)
    }
}

impl<T: Field> Field for Box<T> {
    type Json = T::Json;

    fn from_json(json: Self::Json) -> Self {
        Self::new(T::from_json(json))
    }
}

impl<T: Field> Field for Vec<T> {
    type Json = Vec<T::Json>;

    fn from_json(json: Self::Json) -> Self {
        json.into_iter().map(T::from_json).collect()
    }
}

impl<T: Field> Field for BTreeMap<String, T> {
    type Json = BTreeMap<String, T::Json>;

    fn from_json(json: Self::Json) -> Self {
        let entries = json.into_iter();
        entries
            .map(|(name, value)| (name, T::from_json(value)))
            .collect()
    }
}
