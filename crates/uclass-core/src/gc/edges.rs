//! What one object keeps alive.

use super::seen::Seen;
use crate::class::ObjectRef;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{Record, RefMode, View, for_each_reference};
use crate::slots::Slots;
use crate::{Obj, Object, ObjectHooks, Objects, This};

/// Takes the references that an object holds outside its properties, in
/// [`add_referenced_objects`](crate::ObjectHooks::add_referenced_objects).
///
/// ```
/// # use uclass_core::prelude::*;
/// use std::collections::BinaryHeap;
///
/// #[derive(UClass, Default)]
/// #[uclass(overrides(ObjectHooks))]
/// struct Queue { #[uproperty(skip)] waiting: BinaryHeap<Obj> }
///
/// #[uoverride]
/// impl ObjectHooks for Queue {
///     fn add_referenced_objects(this: &This<Self>, collector: &mut ReferenceCollector) {
///         this.waiting.iter().for_each(|&object| collector.add(object));
///     }
/// }
///
/// let mut objects = Objects::new();
/// let queue = objects.create::<Queue>().root(&mut objects);
/// let customer = objects.create::<Object>();
/// objects[queue.handle()].waiting.push(customer);
/// objects.collect_garbage();
/// assert!(customer.is_valid(&objects));
/// ```
#[doc(alias = "FReferenceCollector")]
#[derive(Debug)]
pub struct ReferenceCollector {
    pub(super) edges: Vec<RawHandle>,
}

impl ReferenceCollector {
    /// Keeps `object` alive. A null or stale handle is ignored.
    #[inline]
    pub fn add<T>(&mut self, object: Obj<T>) {
        self.edges.push(object.raw);
    }

    pub(super) const fn new() -> Self {
        ReferenceCollector { edges: Vec::new() }
    }

    #[inline]
    pub(super) fn add_unless_weak(&mut self, target: RawHandle, mode: RefMode) {
        if !mode.contains(RefMode::WEAK) {
            self.edges.push(target);
        }
    }

    /// Adds the words that lead to slots which are not seen, and returns how many it looked at. It
    /// does not branch on what is seen, which no processor could predict.
    #[inline(always)]
    pub(super) fn add_unseen_words(&mut self, object: ObjectRef<'_>, seen: &Seen) -> usize {
        let words = object.strong_words();
        let count = words.len();
        for target in words.flatten().filter(|target| !target.is_null()) {
            let kept = self.edges.len() + usize::from(!seen.contains(target.slot()));
            self.edges.push(target);
            self.edges.truncate(kept);
        }
        count
    }

    fn add_record(&mut self, record: Option<&Record>) {
        if let Some(record) = record {
            record.for_each_reference(|target, mode, _| self.add_unless_weak(target, mode));
        }
    }

    pub(super) fn add_value(&mut self, value: View<'_>, mode: RefMode) {
        for_each_reference(value, mode, &mut |target, mode| self.add_unless_weak(target, mode));
    }

    /// Adds all that is in the object's properties and columns.
    pub(super) fn add_contents(&mut self, slots: &Slots, slot: Slot) {
        let Some(object) = slots.object(slot) else { return };
        self.edges.extend(object.strong_words().flatten());
        for (at, site) in object.class().layout.nested().iter().enumerate() {
            self.add_value(object.nested(at), site.mode);
        }
        self.add_record(slots.record(slot));
        slots.add_column_references(slot, self);
    }
}

impl Objects {
    /// What the history needs for its replays, with all that its parked objects refer to.
    pub(super) fn history_roots(&self) -> Vec<RawHandle> {
        let heap = &self.store.heap;
        self.store.history.roots(heap, |parked| {
            let mut collector =
                ReferenceCollector { edges: vec![heap.handle(heap.archetype(parked))] };
            collector.add_contents(&heap.slots, parked);
            self.add_reported(parked, &mut collector);
            collector.edges
        })
    }
    /// What the object reports from its skipped fields.
    pub(super) fn add_reported(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let hooks = self.store.heap.slots.class(slot).hooks.get::<dyn ObjectHooks>();
        if let Some(report) = hooks.add_referenced_objects {
            let handle = self.store.heap.handle(slot);
            This::<Object>::enter_shared(self, handle, |this| report(this, collector));
        }
    }
}
