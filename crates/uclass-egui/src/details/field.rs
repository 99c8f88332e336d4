//! What a row knows about the value that it shows.

use std::ops::RangeInclusive;

use uclass_core::{Kind, PropertyFlags, PropertyInfo, TypeInfo, Value, VariantInfo};

/// A property, or a part of one.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub(super) label: String,
    pub(super) path: String,
    pub(super) ty: &'static TypeInfo,
    pub(super) doc: &'a str,
    pub(super) flags: PropertyFlags,
    pub(super) range: Option<RangeInclusive<f64>>,
    pub(super) depth: u16,
    pub(super) reach: Reach,
    /// It can be overridden by itself, and not only as a part of a list or the like.
    pub(super) can_revert: bool,
}

/// Whether the store takes a field's path to mean that field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Direct,
    /// The content of an option, which shares its path.
    PartsOnly,
    /// Inside a set or a map.
    Never,
}

impl<'a> Field<'a> {
    pub(super) fn property(property: &'a PropertyInfo, path: String) -> Field<'a> {
        Field {
            label: sentence_case(property.name()),
            path,
            ty: property.ty(),
            doc: property.doc(),
            flags: property.flags(),
            range: property.range(),
            depth: 0,
            reach: Reach::Direct,
            can_revert: true,
        }
    }

    pub(super) fn unknown(path: String) -> Field<'a> {
        Field {
            label: path.clone(),
            // No property has such a path, so no other row has its id.
            path: format!("\"{path}\""),
            ty: TypeInfo::of::<String>(),
            doc: "No property took this value from the file. It is saved again as it was.",
            flags: PropertyFlags::NONE,
            range: None,
            depth: 0,
            reach: Reach::Never,
            can_revert: false,
        }
    }

    /// A member of a struct, or a field of a variant.
    pub(super) fn member(&self, member: &'a PropertyInfo) -> Field<'a> {
        let (label, step) = (sentence_case(member.name()), format!(".{}", member.name()));
        Field {
            doc: member.doc(),
            flags: self.flags | member.flags(),
            range: member.range().or(self.range.clone()),
            can_revert: self.can_revert && matches!(self.ty.kind(), Kind::Struct(_)),
            ..self.part(label, &step, member.ty())
        }
    }

    pub(super) fn part(&self, label: String, step: &str, ty: &'static TypeInfo) -> Field<'a> {
        Field {
            label,
            path: format!("{}{step}", self.path),
            ty,
            doc: "",
            depth: self.depth + 1,
            reach: if self.reach == Reach::Never { Reach::Never } else { Reach::Direct },
            can_revert: false,
            ..self.clone()
        }
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.flags.contains(PropertyFlags::READ_ONLY)
    }
}

/// `max_health` as `Max health`.
pub(super) fn sentence_case(name: &str) -> String {
    let words = name.replace('_', " ");
    let mut letters = words.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The value of a new element: the type's default, or for an enum without one, a variant's.
pub(super) fn fresh_value(ty: &'static TypeInfo) -> Option<Value> {
    fresh_within(ty, 8)
}

/// The members of a struct or variant, each with a fresh value.
pub(super) fn fresh_members(members: &[PropertyInfo]) -> Option<Vec<(String, Value)>> {
    members_within(members, 8)
}

/// `depth` ends the search in a type that contains itself.
fn fresh_within(ty: &'static TypeInfo, depth: u8) -> Option<Value> {
    ty.default_value().or_else(|| match (ty.kind(), depth.checked_sub(1)?) {
        (Kind::Struct(members), depth) => members_within(members, depth).map(Value::Struct),
        (Kind::Array(item, len), depth) => Some(Value::List(vec![fresh_within(item, depth)?; len])),
        // The shallowest variant wins, so a tree starts as a leaf.
        (Kind::Enum(variants), depth) => (0..=depth).find_map(|depth| {
            let variant = |it: &VariantInfo| {
                Some(Value::Variant(it.name().into(), members_within(it.fields(), depth)?))
            };
            variants.iter().find_map(variant)
        }),
        _ => None,
    })
}

fn members_within(members: &[PropertyInfo], depth: u8) -> Option<Vec<(String, Value)>> {
    members.iter().map(|it| Some((it.name().into(), fresh_within(it.ty(), depth)?))).collect()
}
