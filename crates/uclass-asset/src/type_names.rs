//! The types that a class in a file can give its properties.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::Duration;

use uclass_core::__private::privileged;
use uclass_core::extend::did_you_mean;
use uclass_core::{
    Class, Event, Name, Obj, Objects, Property, PropertyDefinition, Soft, TypeInfo, Value, Weak,
};

use crate::hash::HashSet;
use crate::registry::Registry;

/// A type, in the form that a property's description holds it in.
pub(crate) type LazyType = fn() -> &'static TypeInfo;

/// A property for a class in a file, of a type that [`TypeNames`] has found.
pub(crate) fn new_property(name: &str, ty: LazyType, default: Value) -> PropertyDefinition {
    privileged::property_of(name, ty, default)
}

/// `T`, and the containers of it that come along.
pub(crate) fn family<T: Property>() -> [LazyType; 3] {
    [TypeInfo::of::<T>, TypeInfo::of::<Option<T>>, TypeInfo::of::<Vec<T>>]
}

fn built_in() -> Vec<LazyType> {
    macro_rules! types {
        ($($family:ty),*; $($single:ty),*) => {
            [$(&family::<$family>()[..],)* &[$(TypeInfo::of::<$single> as LazyType),*]].concat()
        };
    }
    types!(
        bool, u8, i32, u32, i64, u64, f32, f64, String, Name, [f32; 2], [f32; 3], [f32; 4],
        Obj, Weak, Soft, Class, Duration;
        i8, i16, u16, char, [u8; 4], BTreeSet<String>, BTreeMap<String, bool>,
        BTreeMap<String, i32>, BTreeMap<String, f32>, BTreeMap<String, String>, BTreeMap<String, Obj>,
        PathBuf, NonZero<u32>, Range<i32>, Range<f32>, RangeInclusive<i32>, RangeInclusive<f32>,
        Event<()>, Event<bool>, Event<i32>, Event<f32>, Event<String>, Event<Name>, Event<Obj>
    )
}

/// The types that a file can name: those that are built in, registered, or part of a registered class.
#[derive(Debug)]
pub struct TypeNames {
    by_name: BTreeMap<String, Vec<LazyType>>,
}

/// Rust leaves a default parameter out of a type's name, and people space theirs as they like.
fn key(name: &str) -> String {
    let tight: String = name.split_whitespace().collect();
    let tight = tight.replace("Event<()>", "Event");
    let handles = ["Obj", "Weak", "Soft", "Class"];
    handles.iter().fold(tight, |name, handle| name.replace(&format!("{handle}<Object>"), handle))
}

impl TypeNames {
    /// Lists those of a store. That visits all its classes, so keep the list for several names.
    pub fn of(objects: &Objects) -> TypeNames {
        let mut pending = built_in();
        pending.extend(&Registry::of(objects).types);
        let properties = objects.classes().flat_map(|class| class.property_link());
        pending.extend(properties.map(privileged::property_type));
        let (mut by_name, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::default());
        while let Some(ty) = pending.pop() {
            let full = ty().full_name();
            // One foreign type can have several adapters, so its name does not say which.
            let is_adapted = privileged::has_field_adapter(ty());
            if seen.insert((full, is_adapted)) {
                pending.extend(privileged::inner_types(ty()));
                let mut names = vec![key(&ty().name()), key(full)];
                names.dedup();
                for name in names.into_iter().filter(|_| !is_adapted) {
                    by_name.entry(name).or_default().push(ty);
                }
            }
        }
        // A type that the program registers is the one that it means.
        for &ty in &Registry::of(objects).types {
            by_name.insert(key(&ty().name()), vec![ty]);
        }
        TypeNames { by_name }
    }

    /// The type that is spelt as in Rust, such as `Vec<Name>`.
    ///
    /// # Errors
    /// Says that there is none, with the nearest name, or that there are several.
    pub fn find(&self, name: &str) -> Result<fn() -> &'static TypeInfo, String> {
        match self.by_name.get(&key(name)).map(Vec::as_slice) {
            Some(&[ty]) => Ok(ty),
            Some(types) => {
                let mut names: Vec<_> = types.iter().map(|ty| ty().full_name()).collect();
                names.sort_unstable();
                Err(format!(
                    "the type `{name}` is ambiguous: write one of `{}`",
                    names.join("`, `")
                ))
            }
            None => Err(match &*did_you_mean(name, self.by_name.keys().map(String::as_str)) {
                "" => format!(
                    "there is no type `{name}`; if it is a Rust type, call `objects.register_type::<{name}>()` first"
                ),
                hint => format!("there is no type `{name}`{hint}"),
            }),
        }
    }

    /// The shortest name that finds `ty`.
    pub(crate) fn name(&self, ty: &TypeInfo) -> String {
        let (short, full) = (ty.name(), ty.full_name());
        let finds_another = |found: &Vec<LazyType>| found.iter().any(|ty| ty().full_name() != full);
        if self.by_name.get(&key(&short)).is_some_and(finds_another) { full.into() } else { short }
    }
}
