//! Keeping names unique within an outer, at no cost to unnamed objects.
//!
//! A generated name takes the next number of a store-wide counter, so it can meet only a numbered
//! name that someone chose. An outer remembers whether it holds one, and only then is a generated
//! name checked.

mod counters;
mod index;
mod leases;

pub(crate) use counters::{Counter, Counters};
use index::Indices;
use leases::Leases;

use crate::handle::{RawHandle, Slot};
use crate::hash::SeededMap;
use crate::slots::{Flags, Slots};
use crate::{Error, Name};

pub(crate) const CDO_PREFIX: &str = "Default__";

/// What a store needs to give out names and to find objects by them. The names are in the slots.
#[derive(Default)]
pub(crate) struct Names {
    pub(crate) counters: Counters,
    pub(crate) indices: Indices,
    pub(crate) leases: Leases,
    /// What `Flags::NUMBERED_CHILDREN` says of an outer.
    top_level_is_numbered: bool,
    /// By outer and name, how many parked objects would want that name back.
    reserved: SeededMap<(RawHandle, Name), usize>,
    ignores_reservations: bool,
}

/// How a new object is named.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Naming {
    /// `<Class>_<N>`.
    Generated,
    Exact(Name),
    /// That name if it is free, and otherwise its stem with a new number.
    Unique(Name),
}

impl Names {
    /// The name for an object about to enter `outer`. An `Exact` one must be free.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn claim(
        &mut self,
        slots: &mut Slots,
        outer: Slot,
        naming: Naming,
        class: Counter,
    ) -> Name {
        if matches!(naming, Naming::Generated) && !self.may_be_taken(slots, outer, class) {
            self.counters.next(class)
        } else {
            self.claim_checked(slots, outer, naming, class)
        }
    }

    #[inline(never)]
    fn claim_checked(
        &mut self,
        slots: &mut Slots,
        outer: Slot,
        naming: Naming,
        class: Counter,
    ) -> Name {
        match naming {
            Naming::Generated => self.generate(slots, outer, class),
            Naming::Unique(name) => self.claim_unique(slots, outer, name),
            Naming::Exact(name) => self.claim_exact(slots, outer, name),
        }
    }

    /// `name` if it is free in `outer`, and otherwise its stem with a new number.
    pub(crate) fn claim_unique(&mut self, slots: &mut Slots, outer: Slot, name: Name) -> Name {
        if self.is_free(slots, outer, name) {
            return self.claim_exact(slots, outer, name);
        }
        let counter = self.counters.of(name.stem());
        self.generate(slots, outer, counter)
    }

    /// Notes that an object in `outer` gets `name`, which is free there, and returns it.
    pub(crate) fn claim_exact(&mut self, slots: &mut Slots, outer: Slot, name: Name) -> Name {
        self.leases.hold(name.stem());
        match outer.some() {
            _ if !name.is_numbered() => {}
            Some(outer) => *slots.flags_mut(outer) |= Flags::NUMBERED_CHILDREN,
            None => self.top_level_is_numbered = true,
        }
        name
    }

    fn generate(&mut self, slots: &Slots, outer: Slot, counter: Counter) -> Name {
        loop {
            let may_be_taken = self.may_be_taken(slots, outer, counter);
            let name = self.counters.next(counter);
            if !may_be_taken || self.is_free(slots, outer, name) {
                return name;
            }
        }
    }

    /// Gives an object that is in its outer's list `name`, or a new number if that is taken.
    pub(crate) fn rename(&mut self, slots: &mut Slots, slot: Slot, name: Name) {
        let outer = slots.links(slot).outer;
        let name = self.claim_unique(slots, outer, name);
        self.claim_exact(slots, outer, name);
        let old = std::mem::replace(&mut slots.links_mut(slot).name, name);
        self.indices.refile(slots, slot, old);
    }

    /// Whether someone has chosen a name in `outer` that a counter could give.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn has_numbered_child(&self, slots: &Slots, outer: Slot) -> bool {
        let is_numbered = |outer| slots.flags(outer).contains(Flags::NUMBERED_CHILDREN);
        outer.some().map_or(self.top_level_is_numbered, is_numbered)
    }

    /// Whether the counter's next name may be in use in `outer`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn may_be_taken(&self, slots: &Slots, outer: Slot, counter: Counter) -> bool {
        self.counters.may_repeat(counter) || self.has_numbered_child(slots, outer)
    }

    pub(crate) fn is_free(&self, slots: &Slots, outer: Slot, name: Name) -> bool {
        self.indices.find(slots, outer, name).is_none() && !self.is_reserved(slots, outer, name)
    }

    /// Adds to or takes from the number of parked objects that would want the name back.
    pub(crate) fn reserve(&mut self, outer: RawHandle, name: Name, change: isize) {
        let count = self.reserved.entry((outer, name)).or_default();
        *count = count.saturating_add_signed(change);
        if *count == 0 {
            self.reserved.remove(&(outer, name));
        }
    }

    /// While changes are recorded a reserved name is free, since whatever takes it is undone first.
    pub(crate) fn ignore_reservations(&mut self, is_ignoring: bool) {
        self.ignores_reservations = is_ignoring;
    }

    #[inline]
    pub(crate) fn is_reserved(&self, slots: &Slots, outer: Slot, name: Name) -> bool {
        !(self.ignores_reservations || self.reserved.is_empty())
            && self.reserved.contains_key(&(slots.handle(outer), name))
    }
}

/// Fails for what no object can be called.
#[doc(hidden)]
pub fn check_spelling(name: Name) -> Result<(), Error> {
    if !name.stem().is_odd() {
        return Ok(());
    }
    let stem = &*name.stem().text();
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
