//! The description of a reflected function.

use std::fmt;

use crate::attribute::{self, Attribute, Attributes};
use crate::reflect::{OwnedValue, Parts};
use crate::{CallError, Obj, Objects, Property, PropertyInfo, TypeInfo};

/// A hook or shared method marked `#[ufunction]`, which can be listed, called by name and bound to
/// an [`Event`](crate::Event).
#[doc(alias = "UFunction")]
pub struct FunctionInfo(pub(super) FunctionDecl);

impl FunctionInfo {
    /// The function's name.
    pub fn name(&self) -> &str {
        self.0.name
    }

    /// Its doc comment, or an empty string.
    pub fn doc(&self) -> &str {
        self.0.doc
    }

    /// Its attribute of type `A`.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        attribute::find(self.0.attributes)
    }

    /// All its attributes, in the order given.
    pub fn attributes(&self) -> &'static [&'static dyn Attribute] {
        self.0.attributes
    }

    /// The names and types of its parameters after `this`.
    pub fn parameters(&self) -> &[PropertyInfo] {
        self.0.parameters
    }

    /// The type of its result, which may be `()`.
    pub fn returns(&self) -> &'static TypeInfo {
        (self.0.returns)()
    }
}

/// The signature, such as `fire(power: f32) -> bool`.
impl fmt::Display for FunctionInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> =
            self.parameters().iter().map(|parameter| format!("{parameter:?}")).collect();
        write!(f, "{}({})", self.name(), parameters.join(", "))?;
        if self.returns().is::<()>() { Ok(()) } else { write!(f, " -> {:?}", self.returns()) }
    }
}

impl fmt::Debug for FunctionInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A function as the macros describe it.
#[doc(hidden)]
#[derive(Debug)]
pub struct FunctionDecl {
    pub name: &'static str,
    pub doc: &'static str,
    pub attributes: Attributes,
    pub parameters: &'static [PropertyInfo],
    pub returns: fn() -> &'static TypeInfo,
    /// Gets a value for each parameter.
    pub invoke: fn(&mut Objects, Obj, &mut Parts) -> Result<Returned, CallError>,
}

#[doc(hidden)]
pub const fn function(decl: FunctionDecl) -> FunctionInfo {
    FunctionInfo(decl)
}

#[doc(hidden)]
pub struct Returned(pub(super) OwnedValue);

#[doc(hidden)]
pub fn returned<R: Property>(result: R) -> Returned {
    Returned(OwnedValue::new(result, TypeInfo::of::<R>()))
}

impl fmt::Debug for Returned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Returned").finish_non_exhaustive()
    }
}

// The derive finds these two by probing, so a class needs no list of its functions. Their names are
// what a user reads in the error for a second impl.

#[doc(hidden)]
pub trait OneUmethodsBlockWithFunctions {
    const FUNCTIONS: &'static [FunctionInfo];
}

#[doc(hidden)]
pub trait OneFamilyWithFunctions {
    const FUNCTIONS: &'static [FunctionInfo];
}
