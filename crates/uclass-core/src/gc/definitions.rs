//! Removing data-defined classes that nothing uses, with the templates that go with them.
//!
//! Marking cannot tell that a class is unused: its CDO is a root, and a [`Class`] in a property is no
//! reference. So this searches the store, until it has found a user of each class.

use super::ReferenceCollector;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::reflect::{Content, Scalar, View};
use crate::slots::Status;
use crate::{Class, Kind, Obj, Objects, TypeInfo};

/// Removes the `groups` of whole templates and data-defined CDOs that nothing uses, each with its
/// classes, and tells for each whether it has gone. Uses among the groups that go do not count.
///
/// It looks at the `users` first, and leaves there those that it has found. While changes are being
/// recorded it removes nothing.
pub fn remove_unused(
    objects: &mut Objects,
    groups: &[Vec<Obj>],
    users: &mut Vec<Obj>,
) -> Vec<bool> {
    if objects.store.history.is_recording() || !objects.store.underway.is_empty() {
        return vec![false; groups.len()];
    }
    let is_used = Search::new(objects, groups).run(users);
    let unused = groups.iter().zip(&is_used).filter(|(_, is_used)| !**is_used);
    for top in unused.flat_map(|(tops, _)| tops) {
        let mut mutator = objects.store.mutator();
        let Some(slot) = mutator.heap.locate(top.raw) else { continue };
        let tree = Vec::from_iter(mutator.heap.live_tree(slot));
        if mutator.heap.is_cdo(slot) {
            let (class, record) =
                (mutator.heap.class_info(slot).class, mutator.heap.class_id(slot));
            mutator.heap.classes[record].cdo = None;
            mutator.heap.classes.bind(class, None);
        } else {
            mutator.detach(slot);
        }
        tree.into_iter().for_each(|part| mutator.kill(part, Status::Dead));
    }
    is_used.into_iter().map(|is_used| !is_used).collect()
}

struct Search<'a> {
    objects: &'a Objects,
    /// The group of each object in the groups' trees, and of each of their classes.
    of_slot: HashMap<Slot, usize>,
    of_class: HashMap<Class, usize>,
    /// For each group, those that it uses.
    uses: Vec<Vec<usize>>,
    is_used: Vec<bool>,
    in_doubt: usize,
    /// For each class that has been met, the properties that can hold a class.
    class_properties: HashMap<usize, Vec<usize>>,
    collector: ReferenceCollector,
}

impl<'a> Search<'a> {
    fn new(objects: &'a Objects, groups: &[Vec<Obj>]) -> Self {
        let (heap, mut of_slot, mut of_class) =
            (&objects.store.heap, HashMap::default(), HashMap::default());
        for (group, tops) in groups.iter().enumerate() {
            for top in tops.iter().filter_map(|top| heap.locate(top.raw)) {
                of_slot.extend(heap.live_tree(top).map(|part| (part, group)));
                of_class.extend(heap.is_cdo(top).then(|| (heap.class_info(top).class, group)));
            }
        }
        Search {
            objects,
            of_slot,
            of_class,
            uses: vec![Vec::new(); groups.len()],
            is_used: vec![false; groups.len()],
            in_doubt: groups.len(),
            class_properties: HashMap::default(),
            collector: ReferenceCollector::new(),
        }
    }

    /// Tells for each group whether it is used.
    fn run(mut self, users: &mut Vec<Obj>) -> Vec<bool> {
        let (objects, heap) = (self.objects, &self.objects.store.heap);
        for (slot, group) in self.of_slot.clone() {
            let used = self.used_by(slot);
            self.uses[group].extend(used);
        }
        let roots = &objects.store.gc.roots;
        for root in roots.guarded().chain(roots.in_use.clone()).chain(objects.history_roots()) {
            self.mark(Vec::from_iter(self.group_of(root)));
        }
        let suspects = std::mem::take(users).into_iter().filter_map(|user| heap.locate(user.raw));
        let can_run = |&slot: &Slot| {
            let slots = &heap.slots;
            slots.is_live(slot) || slots.is_held(slot) || slots.status(slot) == Status::Parked
        };
        for slot in suspects.chain(heap.slots.occupied().filter(can_run)) {
            let before = self.in_doubt;
            if before == 0 {
                break;
            } else if !(heap.is_template(slot) && self.of_slot.contains_key(&slot)) {
                let used = self.used_by(slot);
                self.mark(used);
                users.extend((self.in_doubt < before).then(|| heap.obj(slot)));
            }
        }
        self.is_used
    }

    fn mark(&mut self, mut groups: Vec<usize>) {
        while let Some(group) = groups.pop() {
            if !std::mem::replace(&mut self.is_used[group], true) {
                self.in_doubt -= 1;
                groups.append(&mut self.uses[group]);
            }
        }
    }

    fn group_of(&self, target: RawHandle) -> Option<usize> {
        let heap = &self.objects.store.heap;
        self.of_slot.get(&heap.locate(target).filter(|&slot| heap.is_template(slot))?).copied()
    }

    /// The groups that the object is made from, refers to, or names a class of.
    fn used_by(&mut self, slot: Slot) -> Vec<usize> {
        let heap = &self.objects.store.heap;
        self.collector.edges.clear();
        self.collector.edges.push(heap.handle(heap.archetype(slot)));
        self.collector.add_contents(&heap.slots, slot);
        if heap.slots.is_live(slot) {
            self.objects.add_reported(slot, &mut self.collector);
        }
        let edges = self.collector.edges.iter();
        let mut used = Vec::from_iter(edges.filter_map(|&target| self.group_of(target)));
        let properties = self.class_properties.entry(heap.class_id(slot).index());
        for &property in &*properties.or_insert_with(|| class_properties(heap, slot)) {
            for_each_class(heap.property(slot, property), &mut |class| {
                used.extend(self.of_class.get(&class));
            });
        }
        used
    }
}

fn class_properties(heap: &Heap, slot: Slot) -> Vec<usize> {
    let is_class = |ty: &TypeInfo| matches!(ty.kind(), Kind::Class(_));
    let properties = heap.class_info(slot).properties.iter().enumerate();
    properties.filter(|(_, property)| property.ty().contains(&is_class)).map(|(at, _)| at).collect()
}

fn for_each_class(value: View<'_>, visit: &mut dyn FnMut(Class)) {
    match value.read() {
        Content::Scalar(Scalar::Class(class)) => visit(class),
        Content::Option(Some(content)) => for_each_class(content, visit),
        Content::Adapted(proxy) => for_each_class(proxy.view(), visit),
        Content::List(items) => items.iter().for_each(|item| for_each_class(item, visit)),
        Content::Set(entries) | Content::Map(entries) => entries.for_each(|key, mapped| {
            for_each_class(key, visit);
            for_each_class(mapped, visit);
        }),
        Content::Struct(fields) | Content::Variant(.., fields) => {
            fields.iter().for_each(|(_, field)| for_each_class(field, visit));
        }
        _ => {}
    }
}
