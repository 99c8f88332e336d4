//! The rows of a property table.

use std::fmt;
use std::ops::{BitOr, RangeInclusive};
use std::sync::Arc;

use super::{Description, TypeInfo};
use crate::Class;
use crate::attribute::{self, Attribute, Attributes};

/// One reflected field of a class, struct or enum variant.
#[doc(alias = "FProperty")]
#[derive(Clone)]
pub struct PropertyInfo {
    pub(crate) decl: PropertyDecl,
    pub(crate) declared_by: Class,
    /// For a property that is defined at run time, in place of the texts in `decl`.
    pub(crate) description: Option<Arc<Description>>,
}

impl PropertyInfo {
    /// The field's name, or its position in a tuple.
    pub fn name(&self) -> &str {
        self.description.as_ref().map_or(self.decl.name, |own| &own.texts().name)
    }

    /// The field's type.
    #[inline]
    pub fn ty(&self) -> &'static TypeInfo {
        (self.decl.ty)()
    }

    /// The flags among its `#[uproperty(..)]` options.
    #[inline]
    pub fn flags(&self) -> PropertyFlags {
        self.decl.flags
    }

    /// Its doc comment, or an empty string.
    pub fn doc(&self) -> &str {
        self.description.as_ref().map_or(self.decl.doc, |own| &own.texts().doc)
    }

    /// The heading under which an editor shows it.
    pub fn category(&self) -> Option<&str> {
        let category =
            self.description.as_ref().map_or(self.decl.category, |own| &own.texts().category);
        Some(category).filter(|category| !category.is_empty())
    }

    /// The values that an editor offers. Nothing enforces it.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        self.decl.range.map(|(min, max)| min..=max)
    }

    /// Former names that still find it.
    pub fn aliases(&self) -> &[&str] {
        self.description.as_ref().map_or(self.decl.aliases, |own| own.aliases())
    }

    /// Its attribute of type `A`.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        attribute::find(self.decl.attributes)
    }

    /// All its attributes, in the order given.
    pub fn attributes(&self) -> &'static [&'static dyn Attribute] {
        self.decl.attributes
    }

    /// The class that declares it; null for a member of a struct or variant.
    pub fn declared_by(&self) -> Class {
        self.declared_by
    }
}

impl fmt::Debug for PropertyInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.name(), self.ty())
    }
}

/// A field as the derive describes it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct PropertyDecl {
    pub name: &'static str,
    pub offset: usize,
    pub ty: fn() -> &'static TypeInfo,
    /// The type is `Copy`. This and `offset` are believed only in a table that came through `unsafe`:
    /// an impl of `UClass`, or for `offset` a call of `struct_type`.
    pub plain: bool,
    pub flags: PropertyFlags,
    pub doc: &'static str,
    pub category: &'static str,
    pub range: Option<(f64, f64)>,
    pub aliases: &'static [&'static str],
    pub attributes: Attributes,
}

impl PropertyDecl {
    pub const BLANK: PropertyDecl = PropertyDecl {
        name: "",
        offset: 0,
        ty: TypeInfo::of::<()>,
        plain: false,
        flags: PropertyFlags::NONE,
        doc: "",
        category: "",
        range: None,
        aliases: &[],
        attributes: &[],
    };
}

#[doc(hidden)]
pub const fn property(decl: PropertyDecl) -> PropertyInfo {
    PropertyInfo { decl, declared_by: Class::null(), description: None }
}

/// One variant of a reflected enum.
#[derive(Debug)]
pub struct VariantInfo {
    name: &'static str,
    doc: &'static str,
    aliases: &'static [&'static str],
    attributes: Attributes,
    fields: &'static [PropertyInfo],
}

impl VariantInfo {
    /// The variant's name.
    pub fn name(&self) -> &str {
        self.name
    }

    /// Its doc comment, or an empty string.
    pub fn doc(&self) -> &str {
        self.doc
    }

    /// Former names that still find it.
    pub fn aliases(&self) -> &[&str] {
        self.aliases
    }

    /// Its attribute of type `A`.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        attribute::find(self.attributes)
    }

    /// All its attributes, in the order given.
    pub fn attributes(&self) -> &'static [&'static dyn Attribute] {
        self.attributes
    }

    /// Its reflected fields.
    pub fn fields(&self) -> &[PropertyInfo] {
        self.fields
    }

    #[doc(hidden)]
    pub const fn __with_attributes(self, attributes: Attributes) -> Self {
        VariantInfo { attributes, ..self }
    }
}

#[doc(hidden)]
pub const fn variant(
    name: &'static str,
    doc: &'static str,
    aliases: &'static [&'static str],
    fields: &'static [PropertyInfo],
) -> VariantInfo {
    VariantInfo { name, doc, aliases, attributes: &[], fields }
}

/// The flags of a property, named as in `#[uproperty(..)]`.
// Not `bitflags`, whose traits and iterators would become part of the API.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PropertyFlags(u32);

impl PropertyFlags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The class default comes from config.
    pub const CONFIG: Self = Self(1);
    /// As `CONFIG`, but only from the section of the class that declares the property.
    pub const GLOBAL_CONFIG: Self = Self(1 << 1);
    /// Never saved. In a copy, its references into the copied tree are null.
    pub const TRANSIENT: Self = Self(1 << 2);
    /// A duplicate takes the archetype's value.
    pub const DUPLICATE_TRANSIENT: Self = Self(1 << 3);
    /// Part of a save game.
    pub const SAVE_GAME: Self = Self(1 << 4);
    /// Can be given a value in the parameters of a spawn.
    pub const EXPOSE_ON_SPAWN: Self = Self(1 << 5);
    /// Instancing leaves its references as they are.
    pub const SHARED: Self = Self(1 << 6);
    /// An editor shows it but does not change it.
    pub const READ_ONLY: Self = Self(1 << 7);

    const NAMES: [&'static str; 8] = [
        "config",
        "global_config",
        "transient",
        "duplicate_transient",
        "save_game",
        "expose_on_spawn",
        "shared",
        "read_only",
    ];

    /// The flags of both.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` are set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any of `other` is set.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) const fn is_config(self) -> bool {
        self.intersects(Self::CONFIG.union(Self::GLOBAL_CONFIG))
    }
}

impl BitOr for PropertyFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// As in the attribute: `config, save_game`.
impl fmt::Display for PropertyFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = Self::NAMES.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        f.pad(&set.map(|(_, name)| *name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for PropertyFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PropertyFlags({self})")
    }
}
