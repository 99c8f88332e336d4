//! Freeing the names and the earlier versions of classes that nothing uses any more.
//!
//! Neither is counted, since that would slow creation. The store is searched once enough has been
//! added to pay for it, so what lies idle stays in proportion to what is in use.

use super::Store;
use crate::hash::HashSet;
use crate::history::Change;

impl Store {
    /// Does nothing in the middle of work that may have names or classes in hand.
    #[inline]
    pub(crate) fn tidy(&mut self) {
        let (heap, slots) = (&self.heap, self.heap.slots.end() as usize);
        if (heap.names.leases.are_worth_a_search(slots) || heap.classes.are_worth_a_search(slots))
            && self.history.holds_all_entries()
            && self.underway.is_empty()
            && self.displaceable.is_empty()
        {
            self.free_unused();
        }
    }

    #[cold]
    fn free_unused(&mut self) {
        let heap = &mut self.heap;
        let (mut stems, mut classes) = (HashSet::default(), HashSet::default());
        for links in heap.slots.occupied().map(|slot| heap.slots.links(slot)) {
            stems.insert(links.name.stem());
            classes.insert(links.class);
        }
        stems.extend(self.templates.all_former_names().map(|name| name.stem()));
        for change in self.history.entries_of_steps() {
            match change {
                Change::Name { name, .. } => _ = stems.insert(name.stem()),
                Change::FormerNames { names, .. } => {
                    stems.extend(names.iter().map(|name| name.stem()))
                }
                Change::Value { class, .. } | Change::Pin { class, .. } => {
                    _ = classes.insert(*class)
                }
                Change::Class { state, .. } => _ = classes.insert(state.class),
                Change::Binding { version, .. } => classes.extend(*version),
                _ => {}
            }
        }
        heap.names.leases.keep_only(&stems);
        // Dropped last, since the `Drop` of a default value can panic.
        let _unused = heap.classes.take_unused(classes);
    }
}
