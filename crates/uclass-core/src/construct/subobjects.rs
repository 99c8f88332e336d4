//! Creating the default subobjects of one object under construction.

use super::{Stage, SubobjectOverrides};
use crate::class::{Fingerprint, Linked, OwnedObject};
use crate::handle::{RawHandle, Slot};
use crate::instancing::{InstancingGraph, Purpose};
use crate::slots::Flags;
use crate::store::Store;
use crate::{Error, Name};

/// The state that the `construct` calls of one object share.
pub(crate) struct Construction {
    /// Reserved, but not resolvable until construction ends.
    pub(super) object: RawHandle,
    pub(super) overrides: SubobjectOverrides,
    /// The first mistake.
    pub(super) error: Option<Error>,
    /// What `construct` goes on with after a mistake, since its calls return no `Result`.
    pub(super) stand_ins: Vec<OwnedObject>,
    /// The skipped fields of each subobject before it was first borrowed mutably.
    pub(super) borrowed: Vec<(RawHandle, Vec<Fingerprint>)>,
}

/// No object has generation 0, so those handles are free to number the stand-ins.
const STAND_IN_GENERATION: u32 = 0;

impl Construction {
    /// `None` if the subobject is optional and suppressed.
    pub(super) fn create(
        &mut self,
        store: &mut Store,
        requested: &'static Linked,
        name: Name,
        optional: bool,
    ) -> Option<RawHandle> {
        store.underway.push(Stage::Subobject(name));
        let mut store = scopeguard::guard(store, |store| {
            store.underway.pop();
        });
        let created = self.try_create(&mut store, requested, name, optional);
        created.unwrap_or_else(|error| Some(self.fail(error, requested)))
    }

    fn try_create(
        &mut self,
        store: &mut Store,
        requested: &'static Linked,
        name: Name,
        optional: bool,
    ) -> Result<Option<RawHandle>, Error> {
        let outer = self.object.slot();
        let base = requested.identity.class();
        let (choice, nested) = self.overrides.take(&name.text());
        let class = match choice {
            None => base,
            Some(None) if optional => return Ok(None),
            Some(None) => {
                return Err(store.invalid_class("it is suppressed, but is not optional".into()));
            }
            Some(Some(class)) if store.heap.classes.derives_from(class, base) => class,
            Some(Some(class)) => {
                let (class, base) = (class.short_name(), base.short_name());
                let reason = format!("its replacement `{class}` does not derive from `{base}`");
                return Err(store.invalid_class(reason));
            }
        };
        let named = store.heap.check_name_is_free(outer, name);
        named.map_err(|error| store.invalid_class(error.to_string()))?;
        let class = store.heap.register(class)?;
        if store.heap.classes[class].is_abstract() && !store.heap.class_info(outer).is_abstract() {
            let class = store.heap.classes[class].name();
            let reason =
                format!("its class `{class}` is abstract: replace it in `override_subobjects`");
            return Err(store.invalid_class(reason));
        }

        let cdo = store.unedited_default_object(class)?;
        let subobject = if nested.is_empty() {
            InstancingGraph::copy_template(&mut store.journal(), cdo, outer, Purpose::Template)[0]
        } else {
            store.construct_object(class, name, cdo, nested)?.object
        };
        let slot = subobject.slot();
        store.heap.slots.links_mut(slot).name = name;
        store.heap.slots.flags_mut(slot).insert(Flags::OWNED);
        store.mutator().insert(slot, outer, Slot::NONE);
        Ok(Some(subobject))
    }

    /// Records a mistake, and gives a stand-in of `class`.
    pub(super) fn fail(&mut self, error: Error, class: &'static Linked) -> RawHandle {
        self.error.get_or_insert(error);
        self.stand_ins.push(OwnedObject::default_of(class));
        RawHandle::new(Slot(self.stand_ins.len() as u32), STAND_IN_GENERATION)
    }

    pub(super) fn stand_in(&self, handle: RawHandle) -> Option<usize> {
        let index = (handle.slot().0 as usize).checked_sub(1)?;
        (handle.generation() == STAND_IN_GENERATION && index < self.stand_ins.len())
            .then_some(index)
    }
}
