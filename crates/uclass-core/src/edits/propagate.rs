//! Passing changed values on from a template to everything made from it.

use std::collections::VecDeque;

use super::Editor;
use crate::handle::Slot;
use crate::hash::{HashMap, HashSet};
use crate::history::Change;
use crate::reflect::{OwnedValue, holds_references, identical};
use crate::store::Store;
use crate::supervisor::LocalHolders;
use crate::templates::Inheritance;

/// A property of a template that has changed, with its value before.
pub(super) struct Edited {
    pub(super) template: Slot,
    pub(super) property: usize,
    pub(super) old: OwnedValue,
}

impl Editor<'_> {
    /// Passes on the values that were written to templates from the entry `mark` on.
    pub(super) fn propagate_since(&mut self, mark: usize) {
        self.store.journal().flush();
        let mut seen = HashSet::default();
        let edited = self.store.history.since(mark).iter().filter_map(|change| {
            let &Change::Value { object, property, ref value, .. } = change else { return None };
            let heap = &self.store.heap;
            let template = heap.locate(object).filter(|&slot| heap.is_template(slot))?;
            seen.insert((object, property)).then(|| Edited {
                template,
                property,
                old: value.clone(),
            })
        });
        self.propagate(edited.collect(), |_, _| true);
    }

    /// Reaches the instances that `reaches` allows, and all that is made from those in turn.
    pub(super) fn propagate(
        &mut self,
        mut queue: VecDeque<Edited>,
        reaches: fn(&Store, Slot) -> bool,
    ) {
        let (store, mut holders) = (&mut *self.store, LocalHolders::default());
        while let Some(Edited { template, property, old }) = queue.pop_front() {
            let new = store.heap.property(template, property).to_owned_value();
            let (leaves, old, new) =
                (&store.heap.class_info(template).leaves, old.view(), new.view());
            let differs = |&at: &usize| !identical(leaves[at].of(old), leaves[at].of(new));
            let changed: Vec<usize> = leaves.of_property(property).filter(differs).collect();
            if changed.is_empty() {
                continue;
            }
            // Only a reference can make another subobject the holder of an object's local values.
            let may_change_holders = holds_references(new.ty());
            let mut overridden = Vec::new();
            store.plans.forget_around(&store.heap, template);
            for instance in store.templates.instances.prune(&store.heap, template) {
                if !reaches(store, instance) {
                    continue;
                }
                let object = Inheritance::of(&store.heap, instance);
                let [before, after] = [old, new].map(|value| object.instanced(property, value));
                let (leaves, value) = (object.leaves(), object.own(property));
                let merged = object.merged(property, after.view(), |at| {
                    if !changed.contains(&at) || store.is_pinned(instance, at) {
                        return false;
                    }
                    let [value, before, after] =
                        [value, before.view(), after.view()].map(|whole| leaves[at].of(whole));
                    let follows = object.agree(value, before);
                    // Without a pin, the template could pass through this value and take it along.
                    if !follows && !object.agree(before, after) && !object.is_transient(at) {
                        overridden.push(at);
                    }
                    follows
                });
                if let Some(merged) = merged {
                    if store.heap.is_template(instance) {
                        let old = value.to_owned_value();
                        queue.push_back(Edited { template: instance, property, old });
                    } else if may_change_holders {
                        store
                            .heap
                            .slots
                            .outers_from(instance)
                            .for_each(|outer| holders.note(store, outer));
                    }
                    store.journal().inherit(instance, property, merged);
                }
                store.journal().set_pins(instance, overridden.drain(..), true);
            }
        }
        holders.carry_over(store, &HashMap::default());
    }
}
