//! Finding out what is alive, and why.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::fmt;

use super::ReferenceCollector;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::reflect::RefMode;
use crate::slots::{Flags, Slots};
use crate::{Class, ClassInfo, Obj, Objects, UClass};

/// The shortest chain from a root to an object. It displays with one object on each line.
#[derive(Clone, Debug)]
pub struct Reachability {
    steps: Vec<(Obj, KeptBy)>,
    paths: Vec<String>,
}

/// What keeps one object of a [`Reachability`] alive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeptBy {
    /// A [`Root`](crate::Root) guard.
    Root,
    /// It is a class default object.
    Class,
    /// It is being created, or it or a destroyed object that refers to it is in a hook.
    RunningHook,
    /// The undo history needs it.
    History,
    /// That property of the object before it.
    Property(String),
    /// The object before it reports it, or holds it in a [column](crate::extend::Column).
    Report,
    /// The object before it owns it.
    Owner,
    /// The object before it is inside it.
    Subobject,
    /// The object before it was made from it.
    Instance,
}

impl Reachability {
    /// The objects from the root to the one asked about, each with what keeps it.
    pub fn steps(&self) -> &[(Obj, KeptBy)] {
        &self.steps
    }
}

impl fmt::Display for Reachability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((_, kept_by), path) in self.steps.iter().zip(&self.paths) {
            match kept_by {
                KeptBy::Root => writeln!(f, "{path} is a root"),
                KeptBy::Class => writeln!(f, "{path} is a class default object"),
                KeptBy::RunningHook => writeln!(f, "{path} is in use by a running hook"),
                KeptBy::History => writeln!(f, "{path} is needed by the undo history"),
                KeptBy::Property(name) => writeln!(f, "  whose `{name}` refers to {path}"),
                KeptBy::Report => writeln!(f, "  which reports {path}"),
                KeptBy::Owner => writeln!(f, "  which owns {path}"),
                KeptBy::Subobject => writeln!(f, "  which is inside {path}"),
                KeptBy::Instance => writeln!(f, "  whose archetype is {path}"),
            }?;
        }
        Ok(())
    }
}

/// The memory of a store's objects. What their own fields allocate is not counted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// The classes that have objects, templates included, the largest first.
    pub classes: Vec<ClassUsage>,
    /// The bytes of all blocks, with their free slots.
    pub reserved_bytes: usize,
    /// The clusters that collections have formed.
    pub clusters: usize,
}

/// The objects of exactly one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassUsage {
    /// The class.
    pub class: Class,
    /// Its live objects, templates apart.
    pub instances: usize,
    /// Its CDO and its other templates.
    pub templates: usize,
    /// Its objects that are destroyed or unreachable, but not yet dropped.
    pub awaiting_drop: usize,
    /// The bytes of all those, with the store's headers and their columns.
    pub bytes: usize,
}

impl Objects {
    /// The shortest chain of objects and properties that keeps `object` alive, or `None` if it is
    /// garbage or gone. It may search the whole store.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Cache { entries: Vec<Obj> }
    ///
    /// let mut objects = Objects::new();
    /// let cache = objects.create::<Cache>().root(&mut objects);
    /// let leak = objects.create::<Object>();
    /// objects[cache.handle()].entries.push(leak);
    /// let chain = objects.why_alive(leak).unwrap().to_string();
    /// assert_eq!(chain, "Cache_0 is a root\n  whose `entries` refers to Object_0\n");
    /// ```
    pub fn why_alive<T: UClass>(&self, object: Obj<T>) -> Option<Reachability> {
        let goal = self.store.heap.live_slot(object)?;
        let mut found = HashMap::<Slot, (Slot, KeptBy)>::default();
        let mut queue = VecDeque::new();
        let (mut from, mut edges) = (Slot::NONE, self.root_edges());
        loop {
            for (target, kept_by) in edges {
                if self.store.heap.contains(target)
                    && let Entry::Vacant(entry) = found.entry(target.slot())
                {
                    entry.insert((from, kept_by));
                    queue.push_back(target.slot());
                }
            }
            if found.contains_key(&goal) {
                break;
            }
            from = queue.pop_front()?;
            edges = self.edges_from(from);
        }
        let mut chain: Vec<_> =
            std::iter::successors(Some(goal), |step| found[step].0.some()).collect();
        chain.reverse();
        let step = |slot: &Slot| (self.store.heap.obj(*slot), found[slot].1.clone());
        Some(Reachability {
            steps: chain.iter().map(step).collect(),
            paths: chain.iter().map(|&slot| self.store.heap.path(slot)).collect(),
        })
    }

    fn root_edges(&self) -> Vec<(RawHandle, KeptBy)> {
        let (store, mut running) = (&self.store, ReferenceCollector::new());
        running.edges.extend(&store.gc.roots.in_use);
        for &slot in store.heap.slots.held() {
            running.edges.push(store.heap.handle(slot));
            if !store.heap.slots.is_live(slot) {
                running.add_contents(&store.heap.slots, slot);
                self.add_reported(slot, &mut running);
            }
        }
        let guarded = store.gc.roots.guarded().map(|object| (object, KeptBy::Root));
        let cdos = store.templates.default_objects(&store.heap).map(|cdo| (cdo, KeptBy::Class));
        let remembered = self.history_roots().into_iter().map(|object| (object, KeptBy::History));
        let running = running.edges.into_iter().map(|object| (object, KeptBy::RunningHook));
        guarded.chain(cdos).chain(running).chain(remembered).collect()
    }

    fn edges_from(&self, slot: Slot) -> Vec<(RawHandle, KeptBy)> {
        let (heap, mut held) = (&self.store.heap, Vec::new());
        heap.for_each_reference(slot, |target, mode, property| {
            held.extend((!mode.contains(RefMode::WEAK)).then_some((property, target)))
        });
        // Sorted, so that the answer does not depend on the order of a hash map.
        held.sort_unstable();
        let name = |property| KeptBy::Property(heap.class_info(slot).property_name(property));
        let mut edges: Vec<_> = held.into_iter().map(|(at, target)| (target, name(at))).collect();

        let is_owned = |&child: &Slot| heap.slots.flags(child).intersects(Flags::KEPT_BY_OUTER);
        let owned = heap.slots.children(slot).filter(is_owned);
        edges.extend(owned.map(|child| (heap.handle(child), KeptBy::Owner)));
        let mut reported = ReferenceCollector::new();
        heap.slots.add_column_references(slot, &mut reported);
        self.add_reported(slot, &mut reported);
        edges.extend(reported.edges.into_iter().map(|target| (target, KeptBy::Report)));
        edges.push((heap.handle(heap.outer(slot)), KeptBy::Subobject));
        edges.push((heap.handle(heap.archetype(slot)), KeptBy::Instance));
        edges
    }

    /// Counts objects and bytes by class. It looks at every object.
    pub fn memory_usage(&self) -> MemoryUsage {
        let (heap, mut by_class) = (&self.store.heap, HashMap::default());
        for slot in heap.slots.occupied() {
            let ClassInfo { id, class, native, ref record_layout, .. } = *heap.class_info(slot);
            let empty =
                ClassUsage { class, instances: 0, templates: 0, awaiting_drop: 0, bytes: 0 };
            let usage = by_class.entry(id).or_insert(empty);
            usage.bytes += record_layout.as_ref().map_or(0, |layout| layout.size());
            usage.bytes += Slots::slot_size(native) + heap.slots.inserted_bytes(slot);
            match (heap.slots.is_live(slot), heap.is_template(slot)) {
                (false, _) => usage.awaiting_drop += 1,
                (true, true) => usage.templates += 1,
                (true, false) => usage.instances += 1,
            }
        }
        let mut classes: Vec<_> = by_class.into_values().collect();
        classes.sort_by_key(|usage| (std::cmp::Reverse(usage.bytes), usage.class));
        let clusters = self.store.gc.clusters.len();
        MemoryUsage { classes, reserved_bytes: heap.slots.reserved_bytes(), clusters }
    }
}
