//! Exempting from `synchronise` what the entries of the journal have decided already.

use super::Capture;
use super::capture::Captured;
use crate::handle::RawHandle;
use crate::hash::HashMap;
use crate::history::Change;
use crate::store::Store;
use crate::{EditReport, Obj};

impl Capture {
    /// As `leave_alone`, for the entries of an undo, a redo or a rollback.
    pub(crate) fn note_replay(&mut self, store: &Store, changes: &[Change]) {
        self.leave_alone(store, changes);
        let written = changes.iter().filter_map(|change| match *change {
            Change::Value { object, property, .. } => Some((object, property)),
            _ => None,
        });
        self.replayed = Some(written.collect());
        for Captured { kept, dangling, .. } in self.objects.values_mut() {
            let revived = dangling.iter().filter(|(_, it)| store.slots.resolve(*it).is_some());
            revived.for_each(|&(leaf, _)| kept.set(leaf, true));
        }
        self.replaced.extend(store.heirs(changes));
        for change in changes {
            let &Change::Presence { object, present: false, position } = change else { continue };
            if store.slots.resolve(object).is_some() {
                self.revived.extend(store.is_template(object.slot()).then_some(object));
            } else if let Some(outer) = self.objects.get_mut(&position.outer) {
                outer.is_bereft = true;
            }
        }
    }

    /// The replacements that the replayed entries have made.
    pub(crate) fn report_of_replay(&self) -> EditReport {
        let pairs = self.replaced.iter().map(|(&was, &now)| [was, now].map(Obj::from_raw));
        let mut replaced: Vec<_> = pairs.map(Into::into).collect();
        replaced.sort();
        EditReport { replaced, ..Default::default() }
    }

    pub(crate) fn is_replaced(&self, object: RawHandle) -> bool {
        self.replaced.contains_key(&object)
    }

    /// Exempts from `synchronise` whatever these entries, which were exchanged since, have decided.
    pub(super) fn leave_alone(&mut self, store: &Store, changes: &[Change]) {
        if self.order.is_empty() {
            return;
        }
        for change in changes {
            let mut settle = |object: &RawHandle, with_values: bool| {
                if let Some(captured) = self.objects.get_mut(object) {
                    captured.is_settled = true;
                    captured.has_final_values |= with_values;
                }
            };
            match change {
                Change::Value { object, property, is_inherited, .. }
                    if !(*is_inherited && store.refers_to_the_dead(*object, *property)) =>
                {
                    self.settled.insert((*object, *property));
                }
                Change::Pin { object, class, leaf, pinned }
                    if *pinned
                        != store.pins(object.slot()).is_some_and(|it| it.contains(*leaf)) =>
                {
                    self.settled.insert((*object, store.classes[*class].leaves[*leaf].property));
                }
                // One that was destroyed for good could not come back, and is made anew.
                Change::Presence { object, position, .. }
                    if store.is_parked(*object) || store.slots.resolve(*object).is_some() =>
                {
                    settle(&position.outer, false);
                }
                Change::Position { object, position, .. }
                    if store.slots.resolve(*object).is_some() =>
                {
                    settle(&position.outer, false);
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Name { object, .. } if store.slots.resolve(*object).is_some() => {
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Archetype { object, .. } if store.slots.resolve(*object).is_some() => {
                    settle(object, true);
                    settle(&store.position(object.slot()).outer, false);
                }
                Change::Class { object, .. } => settle(object, true),
                Change::Reviewed { object } => settle(object, false),
                _ => {}
            }
        }
    }
}

impl Store {
    /// Which live object stands for each of those that the entries have replaced, in either direction.
    pub(crate) fn heirs<'a>(
        &self,
        changes: impl IntoIterator<Item = &'a Change>,
    ) -> HashMap<RawHandle, RawHandle> {
        let (mut successions, mut heirs) = (HashMap::default(), HashMap::default());
        for change in changes {
            if let &Change::Replaced { object, by } = change {
                successions.entry(object).or_insert_with(Vec::new).push(by);
                successions.entry(by).or_insert_with(Vec::new).push(object);
            }
        }
        // Of the objects that have replaced one another, at most one is live.
        for &heir in successions.keys().filter(|&&it| self.slots.resolve(it).is_some()) {
            let mut pending = successions[&heir].clone();
            while let Some(other) = pending.pop() {
                if other != heir && heirs.insert(other, heir).is_none() {
                    pending.extend(&successions[&other]);
                }
            }
        }
        heirs
    }

    /// Whether the property refers to an object that is gone for good, such as a component that was in
    /// play. It is better off following the archetype, to the copy that is made anew.
    fn refers_to_the_dead(&self, object: RawHandle, property: usize) -> bool {
        let is_gone = |it| self.is_stale(it) && !self.is_parked(it);
        let mut dangles = false;
        if self.slots.resolve(object).is_some() {
            self.for_each_reference(object.slot(), |it, _, at| {
                dangles |= at == property && is_gone(it)
            });
        }
        dangles
    }
}
