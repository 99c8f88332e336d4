//! The list of a tree's objects. It comes before their values, so that every object exists by the time
//! a reference to it is read.

mod build;
mod fingerprint;
mod survey;

use std::collections::BTreeMap;

pub(crate) use build::{Placement, build, check, restore_pins};
pub(crate) use survey::Survey;
use uclass_core::{ClassInfo, Objects, Property};

/// One object, listed after its outer. It is a property type so that the code for values can read it.
#[derive(Property, Clone, Default)]
pub(crate) struct Entry {
    /// As a reference to it.
    pub(crate) path: String,
    class: String,
    /// A reference to its archetype, unless that is its class's default object or comes with its outer.
    archetype: String,
    /// Of that archetype, whose path may lead to another template in another store.
    fingerprint: String,
    /// For the root alone.
    pub(crate) template: bool,
    /// It is not the copy of a subobject of its outer's archetype.
    added: bool,
    /// Its outer does not keep it alive.
    unowned: bool,
    /// The names of its archetype's subobjects that it lacks.
    removed: Vec<String>,
    /// The paths of its pinned values.
    pinned: Vec<String>,
    /// Of its class and that one's bases, where they declare one.
    versions: BTreeMap<String, u32>,
}

/// The class, and then its bases.
fn lineage<'a>(objects: &'a Objects, class: &'a ClassInfo) -> impl Iterator<Item = &'a ClassInfo> {
    std::iter::successors(Some(class), |class| objects.class_info(class.parent()?))
}
