//! Changing the class of an object. It keeps its handle unless its native class changes.

use super::LostOverride;
use super::capture::Captured;
use super::synchronise::Pass;
use crate::class::{ClassId, LeafSet, OwnedObject};
use crate::handle::{RawHandle, Slot};
use crate::history::{Change, ClassState, Position};
use crate::reflect::{OwnedValue, Record, RefMode, apply, build, redirect_references};
use crate::slots::{Flags, Links};
use crate::store::{Naming, Store};
use crate::{Error, Obj};

/// What an object takes along to another class, by the indices of that class.
#[derive(Default)]
struct Carried {
    values: Vec<Option<OwnedValue>>,
    own: LeafSet,
    kept: LeafSet,
    pins: LeafSet,
}

impl Pass<'_> {
    /// Returns the object, or the one that takes its place.
    pub(super) fn change_class(&mut self, slot: Slot, class: ClassId) -> Result<Slot, Error> {
        let Carried { values, own, kept, pins } = self.carry(slot, class);
        let captured = self.captured(slot);
        (captured.own, captured.kept) = (own, kept);
        let info = &self.store.classes[class];
        let native_count = info.native.layout.properties().len();
        let record = info.record_layout.as_ref().map(|layout| {
            Record::new(layout, |at| match &values[native_count + at] {
                Some(carried) => carried.view(),
                None => info.declared_default(&self.store.classes, native_count + at),
            })
        });
        let state = Box::new(ClassState { class, record, pins });
        if !std::ptr::eq(info.native, self.store.slots.class(slot)) {
            return self.replace(slot, *state, values);
        }
        self.store.change(Change::Class { object: self.store.slots.handle(slot), state });
        Ok(slot)
    }

    /// Matches properties by name or alias, and converts a value if its type has changed and nothing
    /// is lost. An override that has no place is reported.
    fn carry(&mut self, slot: Slot, class: ClassId) -> Carried {
        let Captured { own, kept, .. } = self.captured(slot).clone();
        let store = &*self.store;
        let (from, to) = (store.class_info(slot), &store.classes[class]);
        let values = vec![None; to.properties.len()];
        let mut carried = Carried { values, ..Carried::default() };
        for property in 0..from.properties.len() {
            let value = store.property(slot, property);
            let converted = from.counterpart(property, to).and_then(|target| {
                let ty = to.properties[target].ty();
                let same_type = (ty.id == value.ty().id).then(|| value.to_owned_value());
                Some((target, same_type.or_else(|| build(ty, &store.neutral(value), store).ok())?))
            });
            for leaf in from.leaves.of_property(property) {
                let mut places =
                    converted.iter().flat_map(|(target, _)| to.leaves.of_property(*target));
                match places.find(|&place| to.leaves[place].suffix == from.leaves[leaf].suffix) {
                    Some(place) => {
                        carried.own.set(place, own.contains(leaf));
                        carried.kept.set(place, kept.contains(leaf));
                        carried
                            .pins
                            .set(place, store.pins(slot).is_some_and(|it| it.contains(leaf)));
                    }
                    None if !own.contains(leaf) || store.is_transient_leaf(slot, leaf) => {}
                    None => self.report.lost.push(LostOverride {
                        object: store.path(slot),
                        property: store.leaf_name(slot, leaf),
                        value: store.neutral(from.leaves[leaf].of(value)),
                    }),
                }
            }
            if let Some((target, value)) = converted {
                carried.values[target] = Some(value);
            }
        }
        carried
    }

    fn replace(
        &mut self,
        old: Slot,
        state: ClassState,
        values: Vec<Option<OwnedValue>>,
    ) -> Result<Slot, Error> {
        let store = &mut *self.store;
        if store.slots.pins().contains(&old) {
            return Err(store.refusal(
                "change the native class of",
                old,
                "one of its hooks is running",
            ));
        }
        if let Some(reason) = store.objection(old, crate::supervisor::Operation::Replace) {
            return Err(store.refusal("change the native class of", old, reason));
        }
        let (native, pool) = (store.classes[state.class].native, store.classes[state.class].pool);
        let mut value = OwnedObject::default_of(native);
        for (property, carried) in
            values.into_iter().take(native.layout.properties().len()).enumerate()
        {
            carried.into_iter().for_each(|mut it| value.as_mut().property(property).swap(&mut it));
        }

        let (was, links) = (store.slots.handle(old), *store.slots.links(old));
        let now = store.slots.reserve(pool);
        let new = now.slot();
        *store.slots.links_mut(new) = Links::new(links.name, state.class, links.archetype);
        let mut flags = store.slots.flags(old) & (Flags::COPIED | Flags::TEMPLATE);
        let is_excluded = native.only_for.is_some_and(|audience| !store.role.needs(audience));
        flags.set(
            Flags::EXCLUDED,
            flags.contains(Flags::TEMPLATE) && (is_excluded || flags.contains(Flags::EXCLUDED)),
        );
        *store.slots.flags_mut(new) = flags;
        store.slots.fill(new, value);
        store.slots.replace_record(new, state.record);
        store.replace_pins(new, state.pins);
        store.set_archetype(new, links.archetype);
        store.note_births(&[now]);
        store.take_place_of(old, new);

        if let Some(captured) = self.capture.objects.remove(&was) {
            self.capture.objects.insert(now, captured);
        }
        self.capture.replaced.insert(was, now);
        self.report.replaced.push((Obj::from_raw(was), Obj::from_raw(now)));
        Ok(new)
    }

    /// After a replay that has swapped templates for others, moves the newer instances over.
    pub(super) fn follow_replacements(&mut self) {
        let mut replaced: Vec<_> = self.capture.replaced.iter().collect();
        replaced.sort_unstable();
        for (gone, heir) in replaced {
            if self.store.is_parked(*gone) {
                for instance in self.store.instances_of(gone.slot()) {
                    self.store.change_archetype(instance, heir.slot());
                }
            }
        }
    }

    /// Redirects every reference to a replaced object. Anything may hold one, so this reads the store.
    pub(super) fn redirect_replaced(&mut self) -> Result<(), Error> {
        let (store, replaced) = (&mut *self.store, &self.capture.replaced);
        if replaced.is_empty() {
            return Ok(());
        }
        let mut holders = Vec::new();
        for slot in store.slots.occupied().filter(|&slot| store.slots.is_live(slot)) {
            store.for_each_reference(slot, |target, _, property| {
                holders.extend(replaced.contains_key(&target).then_some((slot, property)));
            });
        }
        holders.sort_unstable();
        holders.dedup();
        for (slot, property) in holders {
            let mut value = store.property(slot, property).to_owned_value();
            let redirect = |target, _| replaced.get(&target).copied().unwrap_or(target);
            redirect_references(value.as_mut(), RefMode::empty(), &redirect);
            // Setting a value checks the class of each reference in it.
            let path = || {
                format!("{}.{}", store.path(slot), store.class_info(slot).property_name(property))
            };
            apply(value.clone().as_mut(), &store.neutral(value.view()), store)
                .map_err(|it| it.at(&path()))?;
            store.assign(slot, property, value);
        }
        store.extend_roots(|object| replaced.get(&object).copied());
        Ok(())
    }
}

impl Store {
    /// Gives `new`, which is in no list, the place, the subobjects and the instances of `old`.
    fn take_place_of(&mut self, old: Slot, new: Slot) {
        let (was, now) = (self.slots.handle(old), self.slots.handle(new));
        let links = *self.slots.links(old);
        if self.is_cdo(old) {
            self.classes[self.slots.links(new).class].cdo = Some(now);
        } else {
            // Under a spare name at first, so that exchanging the entries never meets two of one name.
            let counter = self.class_info(new).counter;
            self.slots.links_mut(new).name =
                self.claim_name(links.outer, Naming::Unique(links.name), counter);
            self.attach_before(new, links.outer, old);
        }
        self.record_creation(new);
        for child in self.children(old).collect::<Vec<_>>() {
            let owned = self.slots.flags(child).contains(Flags::OWNED);
            let position = Position { outer: now, next: RawHandle::NULL };
            self.change(Change::Position { object: self.slots.handle(child), position, owned });
        }
        self.instances_of(old)
            .into_iter()
            .for_each(|instance| self.change_archetype(instance, new));
        if let Some(names) = self.templates.former_names.get(&old).cloned() {
            self.change(Change::FormerNames { object: now, names });
        }
        self.remove(old);
        self.record(Change::Replaced { object: was, by: now });
        self.change(Change::Name { object: now, name: links.name });
    }
}
