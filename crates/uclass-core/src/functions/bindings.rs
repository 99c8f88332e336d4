//! An event's two lists of bindings, and the indices that spare a long one a search for each change.
//!
//! Reflection can change a list without its index hearing of it. So a position from an index is
//! checked before it is used, and of a binding that a list repeats only the first counts.

use crate::handle::RawHandle;
use crate::hash::SeededMap;
use crate::{Name, Obj, Objects, Property, Weak};

/// Up to this many bindings are compared one by one.
pub(super) const FEW: usize = 16;

#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub(super) target: Weak,
    pub(super) function: Name,
}

impl Binding {
    /// Keeps the place of one that was removed, so that the later ones need not move.
    pub(super) const REMOVED: Binding =
        Binding { target: Weak::from_raw(RawHandle::NULL), function: Name::NONE };

    pub(super) fn new<U>(target: Obj<U>, function: &str) -> Binding {
        Binding { target: Weak::from_raw(target.raw), function: Name::new(function) }
    }

    /// Whether its target is there, or may come back.
    pub(super) fn may_be_called(&self, objects: &Objects) -> bool {
        self.target.upgrade(objects).is_some() || objects.is_awaited(self.target)
    }

    /// One to search by, unless nothing can be bound to a function of that name.
    pub(super) fn existing<U>(target: Obj<U>, function: &str) -> Option<Binding> {
        Some(Binding { target: Weak::from_raw(target.raw), function: Name::existing(function)? })
    }
}

/// The position of each binding among the first `len` of a list.
#[derive(Default)]
struct Positions {
    of: SeededMap<Binding, usize>,
    len: usize,
}

/// Made when a binding is added to a long list, and again when that is another list.
#[derive(Default)]
pub(super) struct AuthoredIndex(Option<Box<(usize, Positions)>>);

impl AuthoredIndex {
    /// Appends the binding, unless the list has it.
    pub(super) fn add(&mut self, list: &mut Vec<Binding>, binding: Binding) {
        if list.len() < FEW {
            self.0 = None;
            return list.extend((!list.contains(&binding)).then_some(binding));
        }
        let (address, positions) = &mut **self.0.get_or_insert_default();
        if (*address, positions.len) != (list.as_ptr().addr(), list.len()) {
            positions.of = list.iter().copied().zip(0..).collect();
        }
        if positions.of.get(&binding).is_none_or(|&at| list[at] != binding) {
            positions.of.insert(binding, list.len());
            list.push(binding);
        }
        (*address, positions.len) = (list.as_ptr().addr(), list.len());
    }

    /// Tells whether the list had the binding. The list is a saved value, so its later ones move up.
    pub(super) fn remove(&mut self, list: &mut Vec<Binding>, binding: Binding) -> bool {
        let len = list.len();
        list.retain(|&other| other != binding);
        self.0.take_if(|_| list.len() < len);
        list.len() < len
    }
}

/// The bindings that were made in play. It is a type of its own, so that overriding can tell it from
/// the rest and leave it out.
///
/// A long list may repeat a binding, which spares `bind` a search. The first removal from it makes the index.
#[derive(Property, Default)]
pub(super) struct RuntimeBindings(
    pub(super) Vec<Binding>,
    #[uproperty(skip)] Option<Box<Positions>>,
);

impl RuntimeBindings {
    pub(super) fn new(list: Vec<Binding>) -> Self {
        RuntimeBindings(list, None)
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&Binding) -> bool) {
        self.0.retain(keep);
        self.1 = None;
    }

    pub(super) fn contains(&self, binding: &Binding) -> bool {
        let Some(positions) = &self.1 else { return self.0.contains(binding) };
        positions.of.get(binding).is_some_and(|&at| self.0.get(at) == Some(binding))
            || self.0.iter().skip(positions.len).any(|newer| newer == binding)
    }

    /// Tells whether the binding was there.
    pub(super) fn remove(&mut self, binding: Binding) -> bool {
        let len = self.0.len();
        if len <= FEW {
            self.retain(|&other| other != binding);
            return self.0.len() < len;
        }
        let positions = self.1.get_or_insert_default();
        for (at, newer) in self.0.iter_mut().enumerate().skip(positions.len) {
            if *positions.of.entry(*newer).or_insert(at) != at {
                *newer = Binding::REMOVED;
            }
        }
        positions.len = len;
        let found = positions.of.remove(&binding).and_then(|at| self.0.get_mut(at));
        let was_bound = found
            .filter(|found| **found == binding)
            .map(|found| *found = Binding::REMOVED)
            .is_some();
        if 2 * positions.of.len() < len {
            self.retain(|&other| other != Binding::REMOVED);
        }
        was_bound
    }
}

impl Clone for RuntimeBindings {
    fn clone(&self) -> Self {
        RuntimeBindings::new(self.0.clone())
    }
}
