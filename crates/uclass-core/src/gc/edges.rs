//! What one object keeps alive.

use super::seen::Seen;
use crate::class::ObjectRef;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{Record, RefMode, for_each_reference};
use crate::store::Store;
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

    #[inline]
    pub(super) fn add_record(&mut self, record: Option<&Record>) {
        if let Some(record) = record {
            record.for_each_reference(|target, mode, _| self.add_unless_weak(target, mode));
        }
    }

    pub(super) fn add_nested(&mut self, object: ObjectRef<'_>, site: usize) {
        let mode = object.class().layout.nested()[site].mode;
        for_each_reference(object.nested(site), mode, &mut |it, mode| {
            self.add_unless_weak(it, mode)
        });
    }
}

impl Store {
    /// All that is in the properties and the columns.
    pub(super) fn add_contents(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let Some(object) = self.slots.object(slot) else { return };
        collector.edges.extend(object.strong_words().flatten());
        (0..object.class().layout.nested().len()).for_each(|at| collector.add_nested(object, at));
        collector.add_record(self.slots.record(slot));
        self.slots.add_column_references(slot, collector);
    }

    /// What a parked object will need when it is back.
    pub(crate) fn edges_of_parked(&self, slot: Slot) -> Vec<RawHandle> {
        let mut collector = ReferenceCollector::new();
        collector.edges.push(self.slots.handle(self.slots.links(slot).archetype));
        self.add_contents(slot, &mut collector);
        self.as_objects().add_reported(slot, &mut collector);
        collector.edges
    }
}

impl Objects {
    /// What the object reports from its skipped fields.
    pub(super) fn add_reported(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let hooks = self.store.slots.class(slot).hooks.get::<dyn ObjectHooks>();
        if let Some(report) = hooks.add_referenced_objects {
            let handle = self.store.slots.handle(slot);
            This::<Object>::enter_shared(self, handle, |this| report(this, collector));
        }
    }
}
