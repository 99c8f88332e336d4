//! What a crate needs to build on uclass, as a serialiser, a network layer or a script host does.
//!
//! | To | Use |
//! |---|---|
//! | Read and write any property in place | [`View`], [`ViewMut`], [`Member`] |
//! | Keep a value beside each object | [`Column`] |
//! | Keep state in a store | [`Resource`] |
//! | Put your own options on classes, properties and functions | [`Attribute`] |
//! | Hear what has changed | [`ChangeReader`], [`Shadow`] |
//! | Store values of any type, and the bindings made in play | [`WeakValue`], [`Bindings`] |
//! | Give a data-defined class code | [`Behaviour`](crate::Behaviour), [`Call`] |
//!
//! A game needs none of this, so it is not in the prelude.

pub(crate) mod changes;
mod columns;
mod members;
mod objects;
mod resources;
mod shadow;
mod weak_value;

pub use changes::{Bookmark, ChangeReader};
pub use columns::Column;
pub use members::{Member, Pinning};
pub use objects::retype;
pub use resources::Resource;
pub(crate) use resources::Resources;
pub use shadow::{Difference, Shadow};
pub use weak_value::WeakValue;

pub use crate::attribute::Attribute;
pub use crate::class::LeafSet;
pub use crate::functions::{Access, Bindings, Call, InterfaceInfo};
pub use crate::name::TentativeNames;
pub use crate::reflect::{
    Content, Entries, Fields, FieldsMut, Freeform, Items, ItemsMut, Misfit, OwnedValue, Scalar,
    UnknownPart, View, ViewMut,
};
pub use crate::suggest::{did_you_mean, nearest_name};
