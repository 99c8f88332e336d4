//! Changing the class of an object. It keeps its handle unless its native class changes.

use super::{Captured, Pass};
use crate::class::{ClassId, LeafSet, OwnedObject};
use crate::handle::Slot;
use crate::history::{Change, ClassState, Journal};
use crate::mutator::Mutator;
use crate::reflect::{OwnedValue, Record, build};
use crate::slots::{Flags, Links};
use crate::supervisor::Operation;
use crate::templates::Inheritance;
use crate::{Error, LostOverride, Obj};

/// What an object takes along to another class, by the indices of that class.
#[derive(Default)]
struct Carried {
    values: Vec<Option<OwnedValue>>,
    overridden: LeafSet,
    kept: LeafSet,
    pins: LeafSet,
}

impl Pass<'_> {
    /// Returns the object, or the one that takes its place.
    pub(super) fn change_class(&mut self, slot: Slot, class: ClassId) -> Result<Slot, Error> {
        let Carried { values, overridden, kept, pins } = self.carry(slot, class);
        let captured = self.captured(slot);
        (captured.overridden, captured.kept) = (overridden, kept);
        let (heap, info) = (&self.store.heap, &self.store.heap.classes[class]);
        let native_count = info.native.layout.properties().len();
        let record = info.record_layout.as_ref().map(|layout| {
            Record::new(layout, |at| match &values[native_count + at] {
                Some(carried) => carried.view(),
                None => info.declared_default(&heap.classes, native_count + at),
            })
        });
        let (object, state) = (heap.handle(slot), ClassState { class, record, pins });
        if !std::ptr::eq(info.native, heap.slots.class(slot)) {
            return self.replace(slot, state, values);
        }
        self.store.journal().change(Change::Class { object, state: Box::new(state) });
        Ok(slot)
    }

    /// Matches properties by name or alias, and converts a value if its type has changed and nothing
    /// is lost. An override that has no place is reported.
    fn carry(&mut self, slot: Slot, class: ClassId) -> Carried {
        let Captured { overridden, kept, .. } = self.captured(slot).clone();
        let (heap, object) = (&self.store.heap, Inheritance::of(&self.store.heap, slot));
        let (from, to) = (heap.class_info(slot), &heap.classes[class]);
        let mut carried = Carried { values: vec![None; to.properties.len()], ..Carried::default() };
        for property in 0..from.properties.len() {
            let value = object.own(property);
            let target = from.counterpart(property, to).and_then(|target| {
                let ty = to.properties[target].ty();
                let same_type = (ty.id == value.ty().id).then(|| value.to_owned_value());
                let converted = same_type.or_else(|| build(ty, &heap.neutral(value), heap).ok())?;
                carried.values[target] = Some(converted);
                Some(target)
            });
            for leaf in from.leaves.of_property(property) {
                let mut places =
                    target.into_iter().flat_map(|target| to.leaves.of_property(target));
                match places.find(|&place| to.leaves[place].suffix == from.leaves[leaf].suffix) {
                    Some(place) => {
                        carried.overridden.set(place, overridden.contains(leaf));
                        carried.kept.set(place, kept.contains(leaf));
                        carried.pins.set(place, self.store.templates.has_pin(slot, leaf));
                    }
                    None if !overridden.contains(leaf) || object.is_transient(leaf) => {}
                    None => self.report.lost.push(LostOverride {
                        object: heap.path(slot),
                        property: object.leaf_name(leaf),
                        value: heap.neutral(from.leaves[leaf].of(value)),
                    }),
                }
            }
        }
        carried
    }

    /// Puts a new object of another native class in the place of `old`.
    fn replace(
        &mut self,
        old: Slot,
        state: ClassState,
        values: Vec<Option<OwnedValue>>,
    ) -> Result<Slot, Error> {
        let is_running =
            self.store.heap.slots.is_held(old).then_some("one of its hooks is running");
        if let Some(reason) = is_running.or_else(|| self.store.objection(old, Operation::Replace)) {
            return Err(self.store.heap.refusal("change the native class of", old, reason));
        }
        let mut journal = self.store.journal();
        let Mutator { heap, templates, .. } = &mut journal.mutator;
        let (native, pool) = (heap.classes[state.class].native, heap.classes[state.class].pool);
        let mut value = OwnedObject::default_of(native);
        for (at, carried) in values.into_iter().take(native.layout.properties().len()).enumerate() {
            carried
                .into_iter()
                .for_each(|mut carried| value.as_mut().property(at).swap(&mut carried));
        }

        let (was, links) = (heap.handle(old), *heap.slots.links(old));
        let mut flags = heap.slots.flags(old) & (Flags::COPIED | Flags::TEMPLATE);
        let is_excluded = flags.contains(Flags::EXCLUDED) || heap.excludes(state.class);
        flags.set(Flags::EXCLUDED, is_excluded && heap.is_template(old));
        let now = heap.slots.reserve(pool);
        let (new, slots) = (now.slot(), &mut heap.slots);
        *slots.links_mut(new) = Links::new(links.name, state.class, links.archetype);
        *slots.flags_mut(new) = flags;
        slots.fill(new, value);
        slots.replace_record(new, state.record);
        templates.replace_pins(slots, new, state.pins);
        journal.mutator.set_archetype(new, links.archetype);
        journal.note_births(&[now]);
        take_place_of(journal, old, new);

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
        for (old, new) in replaced {
            if self.store.heap.is_parked(*old) {
                move_instances(&mut self.store.journal(), old.slot(), new.slot());
            }
        }
    }

    /// Redirects every reference to a replaced object. Anything may hold one, so this reads the store.
    pub(super) fn redirect_replaced(&mut self) -> Result<(), Error> {
        if self.capture.replaced.is_empty() {
            return Ok(());
        }
        let replacement = |object| self.capture.replaced.get(&object).copied();
        let heap = &self.store.heap;
        let holders = heap.slots.occupied().filter(|&slot| heap.slots.is_live(slot));
        for (slot, property, value) in heap.redirected_properties(holders, replacement) {
            let heap = &self.store.heap;
            heap.check_references(&value).map_err(|misfit| {
                let property = heap.class_info(slot).property_name(property);
                misfit.at(&format!("{}.{property}", heap.path(slot)))
            })?;
            self.store.journal().assign(slot, property, value);
        }
        self.store.gc.extend_roots(replacement);
        Ok(())
    }
}

/// Gives `new`, which is in no list, the place, the subobjects and the instances of `old`.
fn take_place_of(mut journal: Journal<'_>, old: Slot, new: Slot) {
    let heap = &mut *journal.mutator.heap;
    let (was, now, links) = (heap.handle(old), heap.handle(new), *heap.slots.links(old));
    if heap.is_cdo(old) {
        heap.classes[heap.slots.links(new).class].cdo = Some(now);
    } else {
        // Under a spare name at first, so that exchanging the entries never meets two of one name.
        journal.mutator.insert(new, links.outer, old);
    }
    journal.record_creation(new);
    for child in journal.heap().slots.children(old).collect::<Vec<_>>() {
        journal.move_to(child, new, Slot::NONE);
    }
    move_instances(&mut journal, old, new);
    let names = journal.mutator.templates.former_names(old).to_vec();
    if !names.is_empty() {
        journal.change(Change::FormerNames { object: now, names });
    }
    journal.remove(old);
    journal.record(Change::Replaced { object: was, by: now });
    journal.change(Change::Name { object: now, name: links.name });
}

fn move_instances(journal: &mut Journal<'_>, from: Slot, to: Slot) {
    for instance in journal.mutator.templates.instances.of(journal.heap(), from) {
        journal.change_archetype(instance, to);
    }
}
