//! The edits that change a template's subobjects.

use super::Editor;
use super::synchronise::{Capture, disinherit};
use crate::handle::{RawHandle, Slot};
use crate::store::Store;
use crate::templates::check_no_cycle;
use crate::{Class, Error, Name, NewObject};

impl Editor<'_> {
    pub(super) fn add_subobject<T>(
        &mut self,
        new: &NewObject<T>,
        outer: Slot,
    ) -> Result<RawHandle, Error> {
        let source = self.store.source_of_subobject(new, outer)?;
        check_no_cycle(&self.store.heap, self.store.heap.outermost(outer), source)?;
        self.change_structure(outer, |store| Ok(store.copy_as_template(new, source, outer)))
    }

    pub(super) fn remove_subobject(&mut self, slot: Slot) -> Result<(), Error> {
        self.change_structure(slot, |store| {
            store.journal().remove_from_template(slot);
            Ok(())
        })
    }

    pub(super) fn rename_subobject(&mut self, slot: Slot, name: Name) -> Result<(), Error> {
        let old = self.store.heap.name(slot);
        if old != name {
            self.change_structure(slot, |store| store.journal().rename(slot, name))?;
            self.store.journal().add_former_name(slot, old);
        }
        Ok(())
    }

    /// Returns the subobject, or the one that takes its place.
    pub(super) fn reclass_subobject(
        &mut self,
        slot: Slot,
        class: Class,
    ) -> Result<RawHandle, Error> {
        let store = &mut *self.store;
        let (subobject, whole) = (store.heap.handle(slot), store.heap.outermost(slot));
        let class = store.heap.register(class)?;
        if store.heap.class_id(slot) == class {
            return Ok(subobject);
        }
        let cdo = store.default_object(class)?;
        store.heap.check_instantiable_in(cdo, whole)?;
        check_no_cycle(&store.heap, whole, cdo)?;
        disinherit(store.journal(), slot);
        let capture = Capture::new(store, [whole]);
        store.journal().change_archetype(slot, cdo);
        capture.synchronise(store, self.report)?;
        Ok(self.report.current(subobject))
    }

    /// Changes the template that `part` belongs to, and makes what is derived from it follow.
    fn change_structure<R>(
        &mut self,
        part: Slot,
        change: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let store = &mut *self.store;
        let mut capture = Capture::new(store, [store.heap.outermost(part)]);
        let mark = store.journal().flush();
        let result = change(store)?;
        capture.settle(&store.heap, &store.templates, store.history.since(mark));
        capture.synchronise(store, self.report)?;
        Ok(result)
    }
}
