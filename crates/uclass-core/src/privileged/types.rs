//! What files need to know of types and classes, beyond what reflection tells everyone.

use std::any::Any;
use std::collections::BTreeMap;

use crate::reflect::Shape;
use crate::{Class, ClassInfo, Objects, PropertyDefinition, PropertyInfo, TypeInfo, Value};

type LazyType = fn() -> &'static TypeInfo;

pub fn property_type(property: &PropertyInfo) -> LazyType {
    property.decl.ty
}

/// The types directly inside `ty`. An adapted type has none.
pub fn inner_types(ty: &TypeInfo) -> Vec<LazyType> {
    match ty.shape {
        Shape::Scalar(_) | Shape::Handle { .. } | Shape::Proxy { .. } => Vec::new(),
        Shape::Struct { fields, .. } => fields.iter().map(property_type).collect(),
        Shape::Enum { variants, .. } => {
            variants.iter().flat_map(|variant| variant.fields()).map(property_type).collect()
        }
        Shape::Sequence { item, .. } => vec![item],
        Shape::Keyed { key, value, .. } => [Some(key), value].into_iter().flatten().collect(),
    }
}

/// Whether it has a field's adapter, or holds something that has.
pub fn has_field_adapter(ty: &TypeInfo) -> bool {
    ty.contains(&|part| part.has_field_adapter)
}

/// As `PropertyDefinition::from_value`, for a type that is known only at run time.
pub fn property_of(name: &str, ty: LazyType, default: Value) -> PropertyDefinition {
    PropertyDefinition::neutral(name, ty, default)
}

/// Brings a file's values up from the given version to the next. Core does not know their type.
pub type Migration = fn(u32, &mut dyn Any) -> Result<(), String>;

/// Implemented by the one type of value that a migration can take.
#[diagnostic::on_unimplemented(
    message = "a migration cannot take values of type `{Self}`",
    note = "write `fn migrate(from: u32, values: &mut uclass::Values) -> Result<(), String>`"
)]
pub trait Migratable: 'static {}

/// Calls the function that `#[uclass(migrate = ..)]` names.
pub fn migration<V: Migratable>(
    migrate: fn(u32, &mut BTreeMap<String, V>) -> Result<(), String>,
    from: u32,
    values: &mut dyn Any,
) -> Result<(), String> {
    migrate(from, values.downcast_mut().expect("only one type is migratable"))
}

/// The classes of the lineage that declare a version, bases first.
pub fn class_versions(
    objects: &Objects,
    class: &ClassInfo,
) -> Vec<(Class, u32, Option<Migration>)> {
    let lineage = std::iter::successors(Some(class), |class| objects.class_info(class.parent()?));
    let versioned = lineage.filter(|class| class.version() > 0);
    let declared =
        |class: &ClassInfo| (class.class(), class.version(), class.native.native.decl.migrate);
    let mut versions: Vec<_> = versioned.map(declared).collect();
    versions.reverse();
    versions
}
