//! Keeping names unique within an outer, at no cost to unnamed objects.
//!
//! A generated name takes the next number of a store-wide counter, so it can meet only a numbered
//! name that someone chose. An outer remembers whether it holds one, and only then is a generated
//! name checked. Large outers get a hash index at their first search, extended at each later one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::Store;
use crate::handle::Slot;
use crate::hash::HashMap;
use crate::name::Stem;
use crate::slots::Flags;
use crate::{Error, Name};

pub(crate) const CDO_PREFIX: &str = "Default__";
/// Up to this many children are searched one by one.
const MOST_UNINDEXED: usize = 16;

/// How a new object is named.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Naming {
    /// `<Class>_<N>`.
    Generated,
    Exact(Name),
    /// That name if it is free, and otherwise its stem with a new number.
    Unique(Name),
}

/// The numbering of one stem.
#[derive(Clone, Copy)]
pub(crate) struct Counter(u32);

struct Count {
    stem: Stem,
    next: u32,
    /// Lower numbers may be in use: the count has wrapped around, or a save game has set it back.
    unused_from: u32,
}

#[derive(Default)]
pub(crate) struct Names {
    counters: Vec<Count>,
    by_stem: HashMap<Stem, Counter>,
    top_level_is_numbered: bool,
    /// Behind a lock, since a search takes `&Objects`.
    indices: Mutex<HashMap<Slot, ChildIndex>>,
    /// The outer whose index was used last, plus one. A search in it goes straight there.
    last_indexed: AtomicU64,
}

/// The children of one outer by name, from the first one up to `last`.
struct ChildIndex {
    by_name: HashMap<Name, Slot>,
    last: Slot,
}

impl Names {
    pub(crate) fn counter(&mut self, stem: Stem) -> Counter {
        *self.by_stem.entry(stem).or_insert_with(|| {
            self.counters.push(Count { stem, next: 0, unused_from: 0 });
            Counter(self.counters.len() as u32 - 1)
        })
    }

    #[inline]
    fn next(&mut self, counter: Counter) -> Name {
        let count = &mut self.counters[counter.0 as usize];
        let name = count.stem.numbered(count.next);
        count.next += 1;
        if count.next > Stem::MAX_NUMBER {
            std::hint::cold_path();
            (count.next, count.unused_from) = (0, u32::MAX);
        }
        name
    }

    /// Each stem that has generated a name, with its next number.
    pub(crate) fn numbering(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.counters.iter().filter(|it| it.next > 0).map(|it| (it.stem.text(), it.next))
    }

    /// Makes `numbering` what it gives. Names that are in use are skipped when their turn comes.
    pub(crate) fn set_numbering<'a>(&mut self, numbering: impl Iterator<Item = (&'a str, u32)>) {
        for count in &mut self.counters {
            count.unused_from = count.unused_from.max(std::mem::take(&mut count.next));
        }
        for (stem, next) in numbering {
            let counter = self.counter(Stem::new(stem));
            self.counters[counter.0 as usize].next = next.min(Stem::MAX_NUMBER);
        }
    }

    /// The counter's stem and its next number, for the caller to give out and advance, unless one of
    /// the next `count` names may have been given before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn unused(&mut self, counter: Counter, count: usize) -> Option<(Stem, &mut u32)> {
        let Count { stem, next, unused_from } = &mut self.counters[counter.0 as usize];
        (*next >= *unused_from && count <= (Stem::MAX_NUMBER - *next) as usize)
            .then_some((*stem, next))
    }

    #[inline]
    fn index_of(&mut self, outer: Slot) -> Option<&mut ChildIndex> {
        let indices = self.indices.get_mut();
        if indices.is_empty() { None } else { indices.get_mut(&outer) }
    }

    /// `elder` is the sibling before it, if there is one.
    #[inline]
    pub(super) fn forget_child(&mut self, child: Slot, name: Name, outer: Slot, elder: Slot) {
        if !self.indices.get_mut().is_empty() {
            self.unindex(child, name, outer, elder);
        }
    }

    #[inline(never)]
    fn unindex(&mut self, child: Slot, name: Name, outer: Slot, elder: Slot) {
        let Some(index) = self.index_of(outer) else { return };
        index.remove(name, child);
        if index.last == child {
            index.last = elder;
        }
    }

    /// For a child that is not at the end of its list, where a search would come upon it.
    pub(super) fn index_now(&mut self, child: Slot, outer: Slot, name: Name) {
        if let Some(index) = self.index_of(outer) {
            index.by_name.insert(name, child);
        }
    }

    #[inline]
    pub(crate) fn forget_outer(&mut self, outer: Slot) {
        if !self.indices.get_mut().is_empty() {
            self.remove_index(outer);
        }
    }

    #[inline(never)]
    fn remove_index(&mut self, outer: Slot) {
        if self.indices.get_mut().remove(&outer).is_some() {
            *self.last_indexed.get_mut() = 0;
        }
    }
}

impl ChildIndex {
    /// Garbage that awaits its sweep may have passed its name on already.
    fn remove(&mut self, name: Name, child: Slot) {
        if self.by_name.get(&name) == Some(&child) {
            self.by_name.remove(&name);
        }
        if self.by_name.capacity() > 1024.max(8 * self.by_name.len()) {
            self.by_name.shrink_to(2 * self.by_name.len());
        }
    }
}

impl Store {
    pub(crate) fn child_named(&self, outer: Slot, name: Name) -> Option<Slot> {
        if self.names.last_indexed.load(Relaxed) != u64::from(outer.0) + 1 {
            let mut child = self.first_child(outer);
            for _ in 0..=MOST_UNINDEXED {
                let links = self.slots.links(child.some()?);
                if links.name == name && self.slots.is_live(child) {
                    return Some(child);
                }
                child = links.next;
            }
        }
        self.indexed_child(outer, name)
    }

    #[inline(never)]
    fn indexed_child(&self, outer: Slot, name: Name) -> Option<Slot> {
        let has_name =
            |&slot: &Slot| self.slots.links(slot).name == name && self.slots.is_live(slot);
        self.names.last_indexed.store(u64::from(outer.0) + 1, Relaxed);
        let mut indices = self.names.indices.lock();
        let empty = || ChildIndex { by_name: HashMap::default(), last: Slot::NONE };
        let index = indices.entry(outer).or_insert_with(empty);
        let after = |last| self.slots.links(last).next;
        for child in self.siblings_from(index.last.some().map_or(self.first_child(outer), after)) {
            if self.slots.is_live(child) {
                index.by_name.insert(self.slots.links(child).name, child);
            }
            index.last = child;
        }
        index.by_name.get(&name).copied().filter(has_name)
    }

    /// Follows names separated by `/`.
    pub(crate) fn descend(&self, from: Slot, path: &str) -> Option<Slot> {
        path.split('/').try_fold(from, |outer, name| self.child_named(outer, Name::existing(name)?))
    }

    /// Checks that an object in `outer` can be named so, before anything changes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn check_naming(&self, outer: Slot, naming: Naming) -> Result<(), Error> {
        if matches!(naming, Naming::Generated) { Ok(()) } else { self.check_chosen(outer, naming) }
    }

    fn check_chosen(&self, outer: Slot, naming: Naming) -> Result<(), Error> {
        match naming {
            Naming::Generated => Ok(()),
            Naming::Unique(name) => check_spelling(name),
            Naming::Exact(name) => {
                check_spelling(name)?;
                if self.is_reserved(outer, name) {
                    let reason =
                        "it is reserved for a destroyed object that an undo can bring back";
                    return Err(Error::InvalidName { name: name.to_string(), reason });
                }
                self.child_named(outer, name).map_or(Ok(()), |_| Err(self.name_taken(outer, name)))
            }
        }
    }

    pub(crate) fn name_taken(&self, outer: Slot, name: Name) -> Error {
        Error::NameTaken { name: name.to_string(), outer: outer.some().map(|it| self.path(it)) }
    }

    /// The name for an object about to enter `outer`. `naming` has passed `check_naming`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn claim_name(&mut self, outer: Slot, naming: Naming, class: Counter) -> Name {
        if matches!(naming, Naming::Generated) && !self.may_be_taken(outer, class) {
            self.names.next(class)
        } else {
            self.claim_checked_name(outer, naming, class)
        }
    }

    /// Whether someone has chosen a name in `outer` that a counter could give.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn has_numbered_child(&self, outer: Slot) -> bool {
        let is_numbered = |outer| self.slots.flags(outer).contains(Flags::NUMBERED_CHILDREN);
        outer.some().map_or(self.names.top_level_is_numbered, is_numbered)
    }

    /// Whether the counter's next name may be in use in `outer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_be_taken(&self, outer: Slot, counter: Counter) -> bool {
        let count = &self.names.counters[counter.0 as usize];
        count.next < count.unused_from || self.has_numbered_child(outer)
    }

    #[inline(never)]
    fn claim_checked_name(&mut self, outer: Slot, naming: Naming, class: Counter) -> Name {
        match naming {
            Naming::Generated => self.generate_name(outer, class),
            Naming::Unique(name) if !self.is_free(outer, name) => {
                let counter = self.names.counter(name.stem());
                self.generate_name(outer, counter)
            }
            Naming::Unique(name) | Naming::Exact(name) => {
                self.note_chosen_name(outer, name);
                name
            }
        }
    }

    fn is_free(&self, outer: Slot, name: Name) -> bool {
        self.child_named(outer, name).is_none() && !self.is_reserved(outer, name)
    }

    pub(crate) fn note_chosen_name(&mut self, outer: Slot, name: Name) {
        match outer.some() {
            _ if !name.is_numbered() => {}
            Some(outer) => *self.slots.flags_mut(outer) |= Flags::NUMBERED_CHILDREN,
            None => self.names.top_level_is_numbered = true,
        }
    }

    fn generate_name(&mut self, outer: Slot, counter: Counter) -> Name {
        loop {
            let may_be_taken = self.may_be_taken(outer, counter);
            let name = self.names.next(counter);
            if !may_be_taken || self.is_free(outer, name) {
                return name;
            }
        }
    }

    /// Gives `slot` a name that is free in its outer.
    pub(crate) fn set_name(&mut self, slot: Slot, name: Name) {
        let links = self.slots.links_mut(slot);
        let (outer, old) = (links.outer, std::mem::replace(&mut links.name, name));
        self.note_chosen_name(outer, name);
        if let Some(index) = self.names.index_of(outer) {
            index.remove(old, slot);
            index.by_name.insert(name, slot);
        }
    }
}

pub(crate) fn check_spelling(name: Name) -> Result<(), Error> {
    let stem = name.stem().text();
    let reason = if stem.is_empty() && !name.is_numbered() {
        "it is empty"
    } else if stem.contains('/') {
        "`/` separates the names in a path"
    } else if stem.starts_with(CDO_PREFIX)
        || (name.is_numbered() && CDO_PREFIX.strip_suffix('_') == Some(stem))
    {
        "`Default__` marks class default objects"
    } else {
        return Ok(());
    };
    Err(Error::InvalidName { name: name.to_string(), reason })
}

#[cfg(test)]
mod tests {
    use crate::name::Stem;
    use crate::{NewObject, Object, Objects};

    #[test]
    fn a_counter_that_wraps_around_skips_the_names_in_use() {
        let mut objects = Objects::new();
        let first = objects.create::<Object>();
        objects.store.names.counters.iter_mut().for_each(|count| count.next = Stem::MAX_NUMBER);
        let made = [first, objects.create::<Object>(), objects.create::<Object>()];
        let names = made.map(|object| objects.name(object).unwrap().to_string());
        assert_eq!(names, ["Object_0", "Object_4294967294", "Object_1"]);
    }

    #[test]
    fn a_batch_goes_on_across_the_wrap() {
        let mut objects = Objects::new();
        objects.create::<Object>();
        let near_the_end = Stem::MAX_NUMBER - 1;
        objects.store.names.counters.iter_mut().for_each(|count| count.next = near_the_end);
        let made = objects.create_batch(NewObject::<Object>::new(), 4).unwrap();
        let names: Vec<_> = made.iter().map(|&it| objects.name(it).unwrap().to_string()).collect();
        assert_eq!(names, ["Object_4294967293", "Object_4294967294", "Object_1", "Object_2"]);
    }
}
