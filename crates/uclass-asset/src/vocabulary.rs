//! Text that has to be one of the terms that a store knows.

use uclass_core::Objects;
use uclass_core::extend::Attribute;

/// Marks a type that is stored as a string and names something, as a gameplay tag does. A load asks
/// the function about each such text before it makes a value of it.
///
/// ```
/// use uclass_asset::tools::{Term, Vocabulary};
/// use uclass_asset::Data;
/// use uclass_core::{Adapter, Objects, Property, Type, TypeInfo};
///
/// #[derive(Clone)]
/// struct Sound(String);
///
/// impl Adapter for Sound {
///     type Foreign = Sound;
///     type Proxy = String;
///     fn to_proxy(sound: &Sound) -> String { sound.0.clone() }
///     fn from_proxy(name: String) -> Result<Sound, String> { Ok(Sound(name)) }
/// }
///
/// impl Property for Sound {
///     const TYPE: Type<Self> = Type::adapted::<Sound>().with_attribute(&Vocabulary(|_, name| match name {
///         "Clang" => Term::Known,
///         _ => Term::Unknown(format!("there is no sound `{name}`")),
///     }));
/// }
///
/// let read = |name: &str| Data::Text(name.into()).to_value(&Objects::new(), TypeInfo::of::<Sound>(), |_| None);
/// assert!(read("Clang").is_ok());
/// assert_eq!(read("Clank").unwrap_err(), "there is no sound `Clank`");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(pub fn(&Objects, &str) -> Term);

impl Attribute for Vocabulary {}

/// What a [`Vocabulary`] says of one text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// It is read as it is.
    Known,
    /// This text is read in its place.
    Renamed(String),
    /// It names nothing, as this message says. That is an error, except in a save game and in an
    /// editor, which warn and keep the text as unknown data.
    Unknown(String),
    /// It cannot be read for this reason, which is an error everywhere.
    Refused(String),
}
