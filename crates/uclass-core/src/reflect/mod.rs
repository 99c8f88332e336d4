//! Type descriptions, and the algorithms that are written once against them.

mod adapter;
mod aggregate;
mod apply;
mod compare;
mod duration;
mod erased;
mod freeform;
#[cfg(any(feature = "glam-0_33", feature = "glam-0_34"))]
mod glam;
mod keyed;
mod number;
mod property_info;
mod record;
mod references;
mod scalar;
mod sequence;
mod standard;
mod texts;
mod type_info;
mod value;
mod view;
mod view_mut;

pub use adapter::{Adapter, AsText, adapted};
pub use aggregate::{Assemble, EnumAccess, Parts, enum_type};
pub use apply::Misfit;
pub(crate) use apply::{Resolver, apply, build, child_named, write};
pub(crate) use compare::identical;
pub(crate) use erased::ValueMut;
pub use erased::{OwnedValue, View, struct_type};
pub use freeform::{Freeform, UnknownPart};
pub use property_info::{
    PropertyDecl, PropertyFlags, PropertyInfo, VariantInfo, property, variant,
};
pub(crate) use record::{Record, RecordLayout};
pub(crate) use references::{RefMode, for_each_reference, holds_references, redirect_references};
pub use scalar::Scalar;
pub(crate) use sequence::SequenceKind;
pub(crate) use texts::{Description, Texts};
pub use type_info::{Kind, Property, Type, TypeInfo};
pub(crate) use type_info::{Shape, without_module_paths};
pub use value::Value;
pub use view::{Content, Entries, Fields, Items};
pub use view_mut::{FieldsMut, ItemsMut, ViewMut};
