//! Any serde type as a property.
//!
//! The proxy holds only what every file format gives back unchanged: bools, integers within `i64`,
//! `f64`, text, lists, tables and `None`. Whatever else serde's data model has is a table with one
//! marked key. So the proxy describes itself, as untagged enums and `flatten` need it to.

mod de;
mod ignored;
mod ser;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::marker::PhantomData;

pub(crate) use de::Source;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uclass_core::extend::Freeform;
use uclass_core::{Adapter, Value};

use crate::SerdeError;
use crate::spelling::{Marks, SOME};

/// An integer beyond `i64`, as decimal text.
const INT: &str = "$int";
/// A map with keys that are not text, as a list of pairs.
const MAP: &str = "$map";
/// Bytes, as hexadecimal text.
const BYTES: &str = "$bytes";
pub(crate) const MARKS: Marks = Marks(&[SOME, INT, MAP, BYTES]);

/// The [`Adapter`] behind `#[uproperty(serde)]`, for a type that implements serde's traits.
///
/// That option adapts the field's whole type. `#[uproperty(with = AsSerde<T>)]` adapts each `T` inside
/// a list, a map or an option, which stays an ordinary property around them.
///
/// ```
/// # use uclass_core::{prelude::*, Value};
/// #[derive(UClass, Default)]
/// struct Trap {
///     #[uproperty(serde)]
///     damage: std::ops::Range<u32>,
/// }
///
/// let mut objects = Objects::new();
/// let trap = objects.create::<Trap>();
/// objects[trap].damage = 5..9;
/// assert_eq!(objects.get_value(trap, "damage")?.to_string(), "{ start: 5, end: 9 }");
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[derive(Debug)]
pub struct AsSerde<T>(PhantomData<T>);

impl<T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static> Adapter for AsSerde<T> {
    type Foreign = T;
    type Proxy = Freeform;

    fn to_proxy(value: &T) -> Freeform {
        value
            .serialize(ser::Sink)
            .map_or_else(|error| Freeform::failed(error.to_string()), Freeform::new)
    }

    fn from_proxy(proxy: Freeform) -> Result<T, String> {
        let (given, unknown) = (proxy.value()?, RefCell::default());
        let value = T::deserialize(Source::new(given, Some(&unknown)))
            .map_err(|error| error.to_string())?;
        let Ok(written) = value.serialize(ser::Sink) else { return Ok(value) };
        // Serde passes over a key that a struct lacks. That loses data, unless the type writes the key
        // itself, as for a tag or a field with `skip_deserializing`.
        let mut unknown = unknown.into_inner().into_iter();
        if let Some(lost) = unknown.find(|unknown| !has_key(&written, &unknown.key)) {
            return Err(lost.message);
        }
        let rewrite = |given: &Value| {
            T::deserialize(Source::new(given, None)).ok()?.serialize(ser::Sink).ok()
        };
        ignored::check(given, &written, &rewrite).map_err(|error| error.to_string())?;
        Ok(value)
    }
}

fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| has_key(item, key)),
        Value::Struct(members) => {
            members.iter().any(|(name, member)| name == key || has_key(member, key))
        }
        _ => false,
    }
}

/// Keeps serde's error traits out of the public type.
#[derive(Debug)]
pub(crate) struct Error(SerdeError);

impl Error {
    fn inside(self, step: impl Display) -> Error {
        Error(self.0.inside(step))
    }

    pub(crate) fn reason(&self) -> &str {
        self.0.reason()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: Display>(reason: T) -> Error {
        Error(SerdeError::new(reason))
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(reason: T) -> Error {
        Error(SerdeError::new(reason))
    }
}
