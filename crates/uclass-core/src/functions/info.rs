//! The description of a reflected function.

use std::fmt;
use std::sync::Arc;

use super::FunctionDefinition;
use crate::attribute::{self, Attribute, Attributes};
use crate::hooks::HookTables;
use crate::reflect::{Description, OwnedValue, Parts, PropertyDecl, Texts};
use crate::{CallError, Class, Obj, Objects, Property, PropertyInfo, TypeInfo};

/// A hook or shared method marked `#[ufunction]`, or a function of a [`Behaviour`](crate::Behaviour).
/// It can be listed, called by name and bound to an [`Event`](crate::Event).
#[doc(alias = "UFunction")]
#[derive(Clone)]
pub struct FunctionInfo {
    pub(super) decl: FunctionDecl,
    hook: Option<HookDecl>,
    /// For a function that is defined at run time, in place of those parts of `decl`.
    defined: Option<Arc<Defined>>,
}

struct Defined {
    name: String,
    doc: String,
    parameters: Vec<PropertyInfo>,
}

impl FunctionInfo {
    /// The function's name.
    #[inline]
    pub fn name(&self) -> &str {
        self.defined.as_ref().map_or(self.decl.name, |own| &own.name)
    }

    /// Its doc comment, or an empty string.
    pub fn doc(&self) -> &str {
        self.defined.as_ref().map_or(self.decl.doc, |own| &own.doc)
    }

    /// Its attribute of type `A`.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        attribute::find(self.decl.attributes)
    }

    /// All its attributes, in the order given.
    pub fn attributes(&self) -> &'static [&'static dyn Attribute] {
        self.decl.attributes
    }

    /// The names and types of its parameters after `this`.
    pub fn parameters(&self) -> &[PropertyInfo] {
        self.defined.as_ref().map_or(self.decl.parameters, |own| &own.parameters)
    }

    /// The type of its result, which may be `()`.
    pub fn returns(&self) -> &'static TypeInfo {
        (self.decl.returns)()
    }

    /// Whether it takes `&This`, and so can be called with a shared store.
    #[inline]
    pub fn only_reads(&self) -> bool {
        matches!(self.decl.invoke, Invoke::Shared(_))
    }

    /// Whether a data-defined class can override it.
    pub(crate) fn is_virtual(&self) -> bool {
        self.hook.is_some() || self.defined.is_some()
    }

    pub(crate) fn is_listed(&self) -> bool {
        self.hook.is_none_or(|hook| hook.is_listed)
    }

    pub(crate) fn forwarding(&self) -> Option<fn(&mut HookTables)> {
        self.hook.map(|hook| hook.forward)
    }

    pub(super) fn defined(definition: FunctionDefinition) -> FunctionInfo {
        let FunctionDefinition { name, doc, parameters, returns, attributes } = definition;
        let parameters = parameters.into_iter().map(|(name, ty)| PropertyInfo {
            decl: PropertyDecl { ty, ..PropertyDecl::BLANK },
            declared_by: Class::null(),
            description: Some(Arc::new(Description::of(Texts { name, ..Texts::default() }))),
        });
        let defined = Some(Arc::new(Defined { name, doc, parameters: parameters.collect() }));
        let invoke = Invoke::Closure;
        let decl = FunctionDecl { name: "", doc: "", attributes, parameters: &[], returns, invoke };
        FunctionInfo { decl, hook: None, defined }
    }

    #[doc(hidden)]
    pub const fn __hook(mut self, hook: HookDecl) -> FunctionInfo {
        self.hook = Some(hook);
        self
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
#[derive(Clone, Copy, Debug)]
pub struct FunctionDecl {
    pub name: &'static str,
    pub doc: &'static str,
    pub attributes: Attributes,
    pub parameters: &'static [PropertyInfo],
    pub returns: fn() -> &'static TypeInfo,
    pub invoke: Invoke,
}

/// Runs what the object's native class has for a function. It gets a value for each parameter.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Invoke {
    Exclusive(fn(&mut Objects, Obj, &mut Parts) -> Result<Returned, CallError>),
    Shared(fn(&Objects, Obj, &mut Parts) -> Result<Returned, CallError>),
    /// No native class has it.
    Closure,
}

/// What the macros add for a function that is a hook.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct HookDecl {
    /// False for one that data-defined classes can override, but that only the engine calls.
    pub is_listed: bool,
    /// Makes the hook's entry lead to the closure of the object's class.
    pub forward: fn(&mut HookTables),
}

#[doc(hidden)]
pub const fn function(decl: FunctionDecl) -> FunctionInfo {
    FunctionInfo { decl, hook: None, defined: None }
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
