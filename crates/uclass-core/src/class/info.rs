//! What a store knows about one class.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::dispatch::Dispatch;
use super::{Declaration, Leaves, Linked, Recipe};
use crate::attribute::{self, Attribute, Attributes};
use crate::handle::RawHandle;
use crate::hash::SeededMap;
use crate::hooks::HookTables;
use crate::naming::Counter;
use crate::reflect::{OwnedValue, RecordLayout, holds_references};
use crate::slots::PoolId;
use crate::suggest::nearest_name;
use crate::{Class, Error, Obj, PropertyInfo};

/// Up to this many properties are searched one by one.
const MOST_UNINDEXED: usize = 32;

/// A class's position in its store's registry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(pub(super) u32);

impl ClassId {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The reflected description of a class.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Pawn { speed: f32 }
///
/// #[derive(UClass, Default)]
/// struct Guard { #[base] pawn: Pawn, target: Obj<Pawn> }
///
/// let mut objects = Objects::new();
/// let class = objects.register::<Guard>()?;
/// let guard = class.info(&objects).unwrap();
/// assert!(guard.property_link().map(|property| property.name()).eq(["target", "speed"]));
/// assert!(guard.ref_link().map(|property| property.name()).eq(["target"]));
/// # Ok::<(), uclass_core::Error>(())
/// ```
pub struct ClassInfo {
    pub(crate) id: ClassId,
    pub(crate) class: Class,
    pub(crate) native: &'static Linked,
    pub(crate) pool: PoolId,
    /// From `Object` to this class.
    pub(crate) lineage: Vec<Generation>,
    /// Bases first, so that a property has the same index in every subclass.
    pub(crate) properties: Vec<PropertyInfo>,
    /// For a class with many properties, those that have each name or alias, in link order.
    pub(super) by_name: OnceLock<SeededMap<Box<str>, Vec<usize>>>,
    /// Which properties can hold events, so that a search for bindings passes most objects by.
    pub(crate) event_mask: u64,
    pub(crate) cdo: Option<RawHandle>,
    /// For a native class with its CDO, the indices of the properties in PostConstructLink.
    pub(crate) post_construct: Vec<usize>,
    /// The values that code gave config properties, to which a reload applies its config afresh.
    pub(crate) unconfigured: Vec<(usize, OwnedValue)>,
    pub(crate) leaves: Leaves,
    pub(crate) is_abstract: bool,
    /// For a data-defined class.
    pub(crate) declaration: Option<Arc<Declaration>>,
    /// For the properties that data-defined classes add, if there are any.
    pub(crate) record_layout: Option<Arc<RecordLayout>>,
    pub(crate) recipe: Recipe,
    pub(crate) counter: Counter,
    /// Its native class's, unless a behaviour overrides a hook or implements an interface.
    pub(crate) hooks: &'static HookTables,
    /// If it or a base has a behaviour or names a script.
    pub(crate) dispatch: Option<Arc<Dispatch>>,
    pub(crate) stamp: u64,
}

/// One class of a lineage, and the indices of the properties that it declares.
#[derive(Clone)]
pub(crate) struct Generation {
    pub(crate) id: ClassId,
    pub(crate) class: Class,
    pub(crate) properties: Range<usize>,
    /// Unique in the process, so that a resolved path can tell whether its indices still hold.
    pub(crate) stamp: u64,
    /// Those that the class itself declares.
    attributes: Attributes,
}

impl Generation {
    pub(super) fn new(
        id: ClassId,
        class: Class,
        properties: Range<usize>,
        attributes: Attributes,
    ) -> Generation {
        Generation { id, class, properties, stamp: new_stamp(), attributes }
    }
}

pub(super) fn new_stamp() -> u64 {
    static NEXT_STAMP: AtomicU64 = AtomicU64::new(0);
    NEXT_STAMP.fetch_add(1, Ordering::Relaxed)
}

impl ClassInfo {
    /// The class as a value.
    pub fn class(&self) -> Class {
        self.class
    }

    /// The short name, such as `Hero`.
    pub fn name(&self) -> &str {
        self.class.short_name()
    }

    /// The package: the name of the class's crate, unless `#[uclass(package = "..")]` sets it.
    pub fn package(&self) -> &str {
        self.class.package()
    }

    /// The class's identity, `package.Class`.
    pub fn qualified_name(&self) -> &str {
        self.class.qualified_name()
    }

    /// The doc comment, or an empty string.
    pub fn doc(&self) -> &str {
        self.declaration
            .as_ref()
            .map_or(self.native.native.decl.doc, |declared| &declared.description.texts().doc)
    }

    /// Former names that still find the class.
    pub fn aliases(&self) -> &[&str] {
        self.declaration
            .as_ref()
            .map_or(self.native.native.decl.aliases, |declared| declared.description.aliases())
    }

    /// Its attribute of type `A`, or else that of the nearest base that has one.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        self.lineage.iter().rev().find_map(|generation| attribute::find(generation.attributes))
    }

    /// The attributes that it does not inherit, in the order given.
    pub fn own_attributes(&self) -> &'static [&'static dyn Attribute] {
        self.lineage.last().map_or(&[], |own| own.attributes)
    }

    /// The direct base class; `None` for `Object`.
    pub fn parent(&self) -> Option<Class> {
        self.parent_generation().map(|parent| parent.class)
    }

    pub(crate) fn parent_generation(&self) -> Option<&Generation> {
        self.lineage.iter().rev().nth(1)
    }

    /// Whether only its subclasses can have instances.
    #[inline]
    pub fn is_abstract(&self) -> bool {
        self.is_abstract
    }

    /// Whether it is written in Rust, and not defined in data.
    pub fn is_native(&self) -> bool {
        self.declaration.is_none()
    }

    /// Whether this is `base` or derives from it.
    #[inline]
    pub fn is_a(&self, base: Class) -> bool {
        self.class == base || self.lineage.iter().any(|generation| generation.class == base)
    }

    /// The class default object, if it has been built.
    pub fn existing_cdo(&self) -> Option<Obj> {
        self.cdo.map(Obj::from_raw)
    }

    /// All properties: this class's in declaration order, then its base's, and so on.
    #[doc(alias = "PropertyLink")]
    pub fn property_link(&self) -> impl Iterator<Item = &PropertyInfo> {
        self.link_order().map(|index| &self.properties[index])
    }

    /// The properties that can hold references to objects, in the order of `property_link`.
    #[doc(alias = "RefLink")]
    pub fn ref_link(&self) -> impl Iterator<Item = &PropertyInfo> {
        self.property_link().filter(|property| holds_references(property.ty()))
    }

    /// The property with that name or alias. If a subclass repeats a name, that finds the
    /// subclass's property, and `Base.name` the other.
    pub fn property(&self, name: &str) -> Option<&PropertyInfo> {
        self.find_property(name).map(|index| &self.properties[index])
    }

    pub(crate) fn link_order(&self) -> impl Iterator<Item = usize> + Clone {
        self.lineage.iter().rev().flat_map(|generation| generation.properties.clone())
    }

    pub(crate) fn config_properties(&self) -> impl Iterator<Item = usize> {
        (0..self.properties.len()).filter(|&index| self.properties[index].flags().is_config())
    }

    pub(crate) fn find_property(&self, name: &str) -> Option<usize> {
        let (visible, name) = match name.split_once('.') {
            Some((base, name)) => (self.base_named(base)?.properties.end, name),
            None => (self.properties.len(), name),
        };
        let find = |matches: &dyn Fn(&PropertyInfo) -> bool| {
            self.search(name, |index| index < visible && matches(&self.properties[index]))
        };
        find(&|property| property.name() == name)
            .or_else(|| find(&|property| property.aliases().contains(&name)))
    }

    /// The first index in link order that `matches`, which only a property with that name or alias may.
    pub(super) fn search(&self, name: &str, matches: impl Fn(usize) -> bool) -> Option<usize> {
        if self.properties.len() <= MOST_UNINDEXED {
            return self.link_order().find(|&index| matches(index));
        }
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = SeededMap::<Box<str>, Vec<usize>>::default();
            for index in self.link_order() {
                let property = &self.properties[index];
                for &name in property.aliases().iter().chain([&property.name()]) {
                    by_name.entry(name.into()).or_default().push(index);
                }
            }
            by_name
        });
        by_name.get(name)?.iter().copied().find(|&index| matches(index))
    }

    pub(crate) fn base_named(&self, name: &str) -> Option<&Generation> {
        let bases = self.lineage.iter().rev().skip(1);
        // A class may share its base's short name, and then only the base needs the prefix.
        bases.chain(self.lineage.last()).find(|base| base.class.short_name() == name)
    }

    /// The shortest name that finds the property: `name`, or `Base.name` if a subclass repeats it.
    pub(crate) fn property_name(&self, index: usize) -> String {
        let property = &self.properties[index];
        if self.find_property(property.name()) == Some(index) {
            property.name().into()
        } else {
            format!("{}.{}", property.declared_by().short_name(), property.name())
        }
    }

    pub(crate) fn unknown_property(&self, name: &str) -> Error {
        Error::UnknownProperty {
            owner: self.name().into(),
            name: name.into(),
            nearest: nearest_name(name, self.properties.iter().map(PropertyInfo::name))
                .map(Into::into),
        }
    }
}

impl fmt::Debug for ClassInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut class = f.debug_struct(self.qualified_name());
        for property in self.property_link() {
            class.field(property.name(), property.ty());
        }
        class.finish()
    }
}
