//! Any serde type as a property.
//!
//! The proxy holds only what every file format gives back unchanged: bools, integers within `i64`,
//! `f64`, text, lists, tables and `None`. Whatever else serde's data model has is a table with one
//! marked key. So the proxy describes itself, as untagged enums and `flatten` need it to.

mod de;
mod ignored;
mod ser;
mod unknown;

use std::fmt::{self, Display};
use std::marker::PhantomData;

pub(crate) use de::Source;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uclass_core::extend::{Freeform, UnknownPart};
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
        let (value, passed_over) =
            unknown::read::<T>(proxy.value()?, 1).map_err(|error| error.to_string())?;
        passed_over.into_iter().next().map_or(Ok(value), |key| Err(key.message))
    }

    fn unknown_parts(proxy: &Freeform) -> Vec<UnknownPart> {
        let read = |given: &Value| Ok(unknown::read::<T>(given, usize::MAX)?.1);
        proxy.value().ok().and_then(|given| unknown::parts(given, &read)).unwrap_or_default()
    }
}

/// Keeps serde's error traits out of the public type.
#[derive(Debug)]
pub(crate) struct Error {
    inner: SerdeError,
    /// The innermost value of a [`Source`] that it concerns.
    at: Option<Address>,
    /// The name that is no variant, if that is the fault.
    variant: Option<String>,
}

/// Tells one value of a tree from the others, while the tree stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Address(usize);

impl Address {
    fn of(value: &Value) -> Address {
        Address(std::ptr::from_ref(value).addr())
    }
}

impl Error {
    fn new(reason: impl Display) -> Error {
        Error { inner: SerdeError::new(reason), at: None, variant: None }
    }

    fn inside(self, step: impl Display) -> Error {
        Error { inner: self.inner.inside(step), ..self }
    }

    pub(crate) fn reason(&self) -> &str {
        self.inner.reason()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: Display>(reason: T) -> Error {
        Error::new(reason)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(reason: T) -> Error {
        Error::new(reason)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Error {
        let wording = serde::de::value::Error::unknown_variant(variant, expected);
        Error { variant: Some(variant.into()), ..Error::new(wording) }
    }
}
