//! What the last save made of each edited value that has unknown parts.

use uclass_core::extend::Resource;
use uclass_core::{Obj, Objects};

use super::AnchoredData;
use crate::codec::Pairing;
use crate::hash::HashMap;

/// By object and leaf, each with the loaded value that it leads back to. It is no part of
/// [`UnknownData`](super::UnknownData), since a save must not be a change to the object.
#[derive(Default)]
pub(crate) struct Pairings(HashMap<(Obj, usize), (AnchoredData, Pairing)>);

impl Resource for Pairings {}

impl Pairings {
    /// The store's pairing for the leaf, unless that has been loaded with another value since.
    pub(crate) fn last(objects: &Objects, leaf: (Obj, usize), loaded: &AnchoredData) -> Pairing {
        let found = objects.resource::<Pairings>().and_then(|all| all.0.get(&leaf));
        let found = found.filter(|(base, _)| base == loaded);
        found.map(|(_, pairing)| pairing.clone()).unwrap_or_default()
    }

    pub(crate) fn insert(&mut self, leaf: (Obj, usize), loaded: &AnchoredData, pairing: Pairing) {
        self.0.insert(leaf, (loaded.clone(), pairing));
    }

    /// Gives the store those of a save that has succeeded.
    pub(crate) fn remember(mut self, objects: &mut Objects) {
        for (leaf, earlier) in std::mem::take(&mut objects.resource_mut::<Pairings>().0) {
            if !objects.is_gone_for_good(leaf.0) {
                self.0.entry(leaf).or_insert(earlier);
            }
        }
        *objects.resource_mut() = self;
    }
}
