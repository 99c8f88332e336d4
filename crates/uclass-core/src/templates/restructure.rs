//! The edits that change a template's subobjects. Each must run while recording.

use super::{Capture, EditReport};
use crate::handle::{RawHandle, Slot};
use crate::history::Change;
use crate::reflect::{RefMode, redirect_references};
use crate::store::Store;
use crate::{Class, Error, Name, NewObject};

impl Store {
    pub(super) fn add_subobject<T>(
        &mut self,
        new: &NewObject<T>,
        outer: Slot,
        report: &mut EditReport,
    ) -> Result<RawHandle, Error> {
        let (source, top) = (self.check_subobject_request(new, outer)?, self.top(outer));
        self.check_no_cycle(top, source)?;
        self.following(top, report, |store| Ok(store.add_template_subobject(new, source, outer)))
    }

    pub(super) fn remove_subobject(
        &mut self,
        slot: Slot,
        report: &mut EditReport,
    ) -> Result<(), Error> {
        let top = self.top(slot);
        self.following(top, report, |store| {
            store.clear_references_into(slot, top);
            store.remove(slot);
            Ok(())
        })
    }

    pub(super) fn rename_subobject(
        &mut self,
        slot: Slot,
        name: Name,
        report: &mut EditReport,
    ) -> Result<(), Error> {
        let old = self.slots.links(slot).name;
        if old == name {
            return Ok(());
        }
        self.following(self.top(slot), report, |store| store.rename(slot, name))?;
        self.add_former_name(slot, old);
        Ok(())
    }

    pub(crate) fn add_former_name(&mut self, slot: Slot, name: Name) {
        let mut names = self.templates.former_names.get(&slot).cloned().unwrap_or_default();
        names.retain(|&former| former != name && former != self.slots.links(slot).name);
        names.push(name);
        self.change(Change::FormerNames { object: self.slots.handle(slot), names });
    }

    /// Returns the subobject, or the one that takes its place.
    pub(super) fn reclass_subobject(
        &mut self,
        slot: Slot,
        class: Class,
        report: &mut EditReport,
    ) -> Result<RawHandle, Error> {
        let (subobject, top, class) =
            (self.slots.handle(slot), self.top(slot), self.class_id(class)?);
        if self.class_info(slot).id == class {
            return Ok(subobject);
        }
        let cdo = self.default_object(class)?.slot();
        self.check_instantiable_in(cdo, top)?;
        self.check_no_cycle(top, cdo)?;
        self.disinherit(slot);
        let capture = Capture::new(self, [top]);
        self.change_archetype(slot, cdo);
        self.synchronise(capture, report)?;
        let replacement = report.replaced.iter().rfind(|(old, _)| old.raw == subobject);
        Ok(replacement.map_or(subobject, |(_, new)| new.raw))
    }

    /// Changes the structure of the template `top`, and makes what is derived from it follow.
    fn following<R>(
        &mut self,
        top: Slot,
        report: &mut EditReport,
        change: impl FnOnce(&mut Store) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (mut capture, mark) = (Capture::new(self, [top]), self.flush());
        let result = change(self)?;
        capture.leave_alone(self, self.changes_since(mark));
        self.synchronise(capture, report)?;
        Ok(result)
    }

    /// Makes the references from the rest of the template `top` into the tree of `root` null.
    pub(crate) fn clear_references_into(&mut self, root: Slot, top: Slot) {
        let leads_in = |store: &Store, it| {
            store.slots.resolve(it).is_some() && store.is_within(it.slot(), root)
        };
        for holder in
            self.live_tree(top).filter(|&it| !self.is_within(it, root)).collect::<Vec<_>>()
        {
            let mut properties = Vec::new();
            self.for_each_reference(holder, |it, _, at| {
                properties.extend(leads_in(self, it).then_some(at))
            });
            properties.sort_unstable();
            properties.dedup();
            for property in properties {
                let mut value = self.property(holder, property).to_owned_value();
                let clear =
                    |target, _| if leads_in(self, target) { RawHandle::NULL } else { target };
                redirect_references(value.as_mut(), RefMode::empty(), &clear);
                self.assign(holder, property, value);
            }
        }
    }
}
