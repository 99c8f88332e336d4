//! Unreal's text for property values, as in `(Name="Jump",Keys=(SpaceBar,W))`.
//!
//! `syntax` finds the structure and knows no types; the other modules give it a property's type.

mod collection;
mod convert;
mod freeform;
mod quoted;
mod scalar;
mod syntax;
mod unknown;

pub(crate) use collection::Collection;
pub(crate) use convert::{convert, is_none, is_tuple, read};
pub(crate) use quoted::unquote;
pub(crate) use syntax::{Form, Item, Node, split_index};
pub(crate) use unknown::{Unknown, known};
