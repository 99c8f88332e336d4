//! The errors of the object model.

use crate::handle::RawHandle;
use crate::suggest::hint;
use crate::{Class, ClassInfo, ConfigError, MAX_CALL_DEPTH, Role};

/// Why an operation on a store was refused. An operation that fails changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The handle is null.
    #[error("the `{class}` handle is null")]
    #[non_exhaustive]
    NullHandle {
        /// The class of the handle.
        class: &'static str,
    },
    /// The object is gone, or belongs to another store.
    #[error(
        "the `{class}` handle is stale: its object was destroyed, is in another store, or was collected because no root led to it. To keep an object, hold the guard from `handle.root(&mut objects)`, or store the handle in a property of an object that stays"
    )]
    #[non_exhaustive]
    StaleHandle {
        /// The class of the handle.
        class: &'static str,
    },
    /// An object or class is not of the class needed.
    #[error("expected class `{expected}`, found `{found}`")]
    #[non_exhaustive]
    WrongClass {
        /// The class needed.
        expected: String,
        /// The class found.
        found: String,
    },
    /// A template was about to be changed directly.
    #[error("`{object}` is a template: change it inside `edit_template`")]
    #[non_exhaustive]
    Template {
        /// The template's path.
        object: String,
    },
    /// The object cannot take part in this operation.
    #[error("cannot {action} `{object}`: {reason}")]
    #[non_exhaustive]
    Refused {
        /// What was asked.
        action: &'static str,
        /// The object's path.
        object: String,
        /// Why it cannot be done.
        reason: String,
    },
    /// A closure of a [`Behaviour`](crate::Behaviour), such as a script's function, has failed.
    #[error("`{function}` failed: {reason}")]
    #[non_exhaustive]
    CallFailed {
        /// Its class and name.
        function: String,
        /// What the closure has said.
        reason: String,
    },
    /// The outer already holds an object of that name.
    #[error("the name `{name}` is taken {}", place(.outer))]
    #[non_exhaustive]
    NameTaken {
        /// The name asked for.
        name: String,
        /// The outer's path, or `None` at the top level.
        outer: Option<String>,
    },
    /// The text cannot be a name.
    #[error("{name:?} cannot be a name: {reason}")]
    #[non_exhaustive]
    InvalidName {
        /// The name asked for.
        name: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The class handle is null.
    #[error("the class is null")]
    NullClass,
    /// The store knows no class of that name.
    #[error("there is no class `{name}`{}", unknown_class_hint(.name, .nearest))]
    #[non_exhaustive]
    UnknownClass {
        /// The name asked for.
        name: String,
        /// The most similar class name.
        nearest: Option<String>,
    },
    /// A short class name fits classes of several packages.
    #[error("the class name `{name}` is ambiguous: write one of `{}`", .candidates.join("`, `"))]
    #[non_exhaustive]
    AmbiguousClass {
        /// The name asked for.
        name: String,
        /// The qualified names that it fits.
        candidates: Vec<String>,
    },
    /// Two classes have the same qualified name.
    #[error(
        "`{first}` and `{second}` are both the class `{name}`: rename one with `#[uclass(name = \"..\")]`"
    )]
    #[non_exhaustive]
    ClassNameClash {
        /// The qualified name.
        name: String,
        /// The Rust type of one class.
        first: String,
        /// The Rust type of the other.
        second: String,
    },
    /// A class is wrongly defined.
    #[error("cannot construct {}: {reason}", .chain.join(" -> "))]
    #[non_exhaustive]
    InvalidClass {
        /// The classes and subobjects that led to the fault, outermost first.
        chain: Vec<String>,
        /// The fault.
        reason: String,
    },
    /// A template or class would be made from itself.
    #[error("a template cannot contain or derive from itself: {}", .chain.join(" -> "))]
    #[non_exhaustive]
    TemplateCycle {
        /// The templates and classes, each of which would be made from the next.
        chain: Vec<String>,
    },
    /// The history cannot move while a transaction, an undo or a redo is running.
    #[error("cannot undo or redo inside a transaction, an undo or a redo")]
    HistoryBusy,
    /// An abstract class has no instances.
    #[error("class `{class}` is abstract: create one of its subclasses")]
    #[non_exhaustive]
    AbstractClass {
        /// The class.
        class: String,
    },
    /// The store's role does not need the class or template.
    #[error("`{class}` is not instanced in a {role} store")]
    #[non_exhaustive]
    NotInRole {
        /// The class.
        class: String,
        /// The store's role.
        role: Role,
    },
    /// A batch would not fit in a store.
    #[error("cannot create {count} instances: a store holds at most {} objects", u32::MAX)]
    #[non_exhaustive]
    TooManyObjects {
        /// The size of the batch.
        count: usize,
    },
    /// A class, struct or variant has no property of that name.
    #[error("`{owner}` has no property `{name}`{}", hint(.nearest))]
    #[non_exhaustive]
    UnknownProperty {
        /// The class or type searched.
        owner: String,
        /// The name asked for.
        name: String,
        /// The most similar property name.
        nearest: Option<String>,
    },
    /// A class has no reflected function of that name.
    #[error("`{class}` has no `#[ufunction]` called `{name}`{}", hint(.nearest))]
    #[non_exhaustive]
    UnknownFunction {
        /// The class searched.
        class: String,
        /// The name asked for.
        name: String,
        /// The most similar function name.
        nearest: Option<String>,
    },
    /// The arguments of a call or an event do not fit a function's parameters.
    #[error("wrong arguments for `{function}`: {reason}")]
    #[non_exhaustive]
    WrongArguments {
        /// The function's signature.
        function: String,
        /// Which do not fit, and why.
        reason: String,
    },
    /// A property path is malformed, or leads nowhere in this object.
    #[error("cannot follow `{path}`: {reason}")]
    #[non_exhaustive]
    InvalidPath {
        /// The path.
        path: String,
        /// Where and why it ends.
        reason: String,
    },
    /// A property was read or written as another Rust type than its own.
    #[error("`{path}` has type `{actual}`, not `{given}`")]
    #[non_exhaustive]
    WrongType {
        /// The property's path.
        path: String,
        /// Its type.
        actual: String,
        /// The type that was used.
        given: String,
    },
    /// A value does not fit its property.
    #[error("cannot set `{path}`: {reason}")]
    #[non_exhaustive]
    InvalidValue {
        /// The path of the part that does not fit.
        path: String,
        /// Why not.
        reason: String,
    },
    /// Hooks are nested more than [`MAX_CALL_DEPTH`] deep.
    #[error("hooks are nested more than {MAX_CALL_DEPTH} deep")]
    TooDeep,
    /// A config value is wrong.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A call failed.
    #[error(transparent)]
    Call(#[from] CallError),
}

impl Error {
    /// For a handle of that class which leads to no object.
    #[cold]
    pub(crate) fn dangling(handle: RawHandle, class: &'static str) -> Error {
        if handle.is_null() { Error::NullHandle { class } } else { Error::StaleHandle { class } }
    }
}

impl ClassInfo {
    /// The error for finding this class where `expected` is needed.
    #[cold]
    pub(crate) fn mismatch(&self, expected: Class) -> Error {
        Error::WrongClass { expected: expected.short_name().into(), found: self.name().into() }
    }
}

/// As `unwrap`, with the error's message, for the methods that have a fallible twin.
#[inline]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic_with(error),
    }
}

#[cold]
#[track_caller]
fn panic_with(error: Error) -> ! {
    panic!("{error}")
}

fn place(outer: &Option<String>) -> String {
    outer.as_ref().map_or_else(|| "at the top level".into(), |outer| format!("in `{outer}`"))
}

fn unknown_class_hint(name: &str, nearest: &Option<String>) -> String {
    if nearest.is_some() {
        return hint(nearest);
    }
    let short = name.rsplit('.').next().unwrap_or(name);
    format!("; if it is a Rust class, call `objects.register::<{short}>()` first")
}

/// Why a verb did not run its hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The handle is null.
    #[error("cannot call a null `{class}` handle")]
    #[non_exhaustive]
    NullHandle {
        /// The class of the handle.
        class: &'static str,
    },
    /// The object is gone, or belongs to another store.
    #[error(
        "cannot call a stale `{class}` handle: its object was destroyed, is in another store, or was collected because no root led to it. To keep an object, hold the guard from `handle.root(&mut objects)`, or store the handle in a property of an object that stays"
    )]
    #[non_exhaustive]
    StaleHandle {
        /// The class of the handle.
        class: &'static str,
    },
    /// The hook may change its object, and the object is a template.
    #[error("cannot call a changing hook on a `{class}` template: use `edit_template`")]
    #[non_exhaustive]
    Template {
        /// The template's class.
        class: &'static str,
    },
    /// The hook has no body, and the object's class does not override it.
    #[error("class `{class}` does not implement the abstract hook `{hook}`")]
    #[non_exhaustive]
    Unimplemented {
        /// The object's class.
        class: &'static str,
        /// The hook.
        hook: &'static str,
    },
    /// Hooks are nested more than [`MAX_CALL_DEPTH`] deep.
    #[error("hooks are nested more than {MAX_CALL_DEPTH} deep")]
    TooDeep,
}
