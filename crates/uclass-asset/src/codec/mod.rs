//! The one way between the binary format and values of any type.
//!
//! `encode` writes a [`View`] as bytes, and `decode` reads bytes into a [`ViewMut`], with nothing in
//! between. Both follow a `Layout`, which holds what they would otherwise work out for each value.
//! Whoever has or wants [`Data`] goes through a scratch file, so a value has only one spelling.
//!
//! [`View`]: uclass_core::extend::View
//! [`ViewMut`]: uclass_core::extend::ViewMut
//! [`Data`]: crate::Data

mod alignment;
mod decode;
mod encode;
mod layout;
mod lookup;
mod merge;
mod names;
mod numbers;
mod plan;
mod stage;
mod stencil;
mod untyped;

pub(crate) use decode::{Decoder, Note, read_value};
pub(crate) use encode::{Encoded, Mentions, Sink, below, encode, to_data};
pub(crate) use layout::{Form, Layout, Table};
pub(crate) use lookup::{Lookup, NameLookup, StoreLookup};
pub(crate) use merge::{Pairing, merge};
pub(crate) use plan::{Plan, Plans, Version, is_transient};
pub(crate) use stage::{Stage, Unread};
pub(crate) use untyped::struct_data;
