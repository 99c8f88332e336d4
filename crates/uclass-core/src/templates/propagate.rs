//! Passing changed values on from a template to everything made from it.

use std::collections::VecDeque;

use super::engine::Places;
use crate::handle::Slot;
use crate::hash::{HashMap, HashSet};
use crate::history::Change;
use crate::reflect::{OwnedValue, holds_references, identical};
use crate::store::Store;

/// A property of a template that has changed, with its value before.
pub(super) struct Edited {
    pub(super) template: Slot,
    pub(super) property: usize,
    pub(super) old: OwnedValue,
}

impl Store {
    /// Passes on the values that were written to templates from the entry `mark` on.
    pub(super) fn propagate_since(&mut self, mark: usize) {
        self.flush();
        let mut seen = HashSet::default();
        let edited = self.changes_since(mark).iter().filter_map(|change| match change {
            Change::Value { object, property, value, .. }
                if self.slots.resolve(*object).is_some() && seen.insert((*object, *property)) =>
            {
                Some(Edited { template: object.slot(), property: *property, old: value.clone() })
            }
            _ => None,
        });
        self.propagate(edited.collect(), |_, _| true);
    }

    /// Reaches the instances that `reaches` allows, and all that is made from those in turn.
    pub(super) fn propagate(
        &mut self,
        mut queue: VecDeque<Edited>,
        reaches: fn(&Store, Slot) -> bool,
    ) {
        let mut places = Places::default();
        while let Some(Edited { template, property, old }) = queue.pop_front() {
            let new = self.property(template, property).to_owned_value();
            let leaves = &self.class_info(template).leaves;
            let differs =
                |&at: &usize| !identical(leaves[at].of(old.view()), leaves[at].of(new.view()));
            let changed: Vec<usize> = leaves.of_property(property).filter(differs).collect();
            if changed.is_empty() {
                continue;
            }
            // Only a reference can make another subobject the holder of an object's place.
            let may_move_places = holds_references(new.view().ty());
            let mut skipped = Vec::new();
            for instance in self.review_instances(template) {
                if !reaches(self, instance) {
                    continue;
                }
                let (before, after) = (old.view(), new.view());
                let (before, after) = (
                    self.instanced(instance, property, before),
                    self.instanced(instance, property, after),
                );
                let (leaves, value) =
                    (&self.class_info(instance).leaves, self.property(instance, property));
                let merged = self.merged(instance, property, after.as_ref(), |at| {
                    if !changed.contains(&at) || self.is_pinned(instance, at) {
                        return false;
                    }
                    let [value, before, after] =
                        [value, before.as_ref(), after.as_ref()].map(|it| leaves[at].of(it));
                    let follows = self.agree(value, before);
                    // Without a pin, the template could pass through this value and take it along.
                    if !follows
                        && !self.agree(before, after)
                        && !self.is_transient_leaf(instance, at)
                    {
                        skipped.push(at);
                    }
                    follows
                });
                if let Some(merged) = merged {
                    if self.is_template(instance) {
                        queue.push_back(Edited {
                            template: instance,
                            property,
                            old: value.to_owned_value(),
                        });
                    } else if may_move_places {
                        self.outers_from(instance).for_each(|it| places.note(self, it));
                    }
                    self.inherit(instance, property, merged);
                }
                skipped.drain(..).for_each(|leaf| self.pin(instance, leaf..leaf + 1, true));
            }
        }
        places.keep(self, &HashMap::default());
    }
}
