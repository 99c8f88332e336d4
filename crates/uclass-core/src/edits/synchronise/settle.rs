//! Marking what a change has set on purpose, so that following the archetypes does not undo it.
//!
//! Say an undo gives a door back its old width. That value is final, although the capture, which was
//! taken before, may say that the door follows its template. The journal's entries tell what was set.

use super::{Capture, Captured};
use crate::handle::RawHandle;
use crate::heap::Heap;
use crate::history::{Change, replacements};
use crate::templates::Templates;
use crate::{EditReport, Obj};

impl Capture {
    /// As `settle`, for the entries of an undo, a redo or a rollback. Returns a report of the
    /// replacements that they have made.
    pub(crate) fn settle_replay(
        &mut self,
        heap: &Heap,
        templates: &Templates,
        changes: &[Change],
    ) -> EditReport {
        self.settle(heap, templates, changes);
        for Captured { kept, dangling, .. } in self.objects.values_mut() {
            let revived = dangling.iter().filter(|(_, target)| heap.contains(*target));
            revived.for_each(|&(leaf, _)| kept.set(leaf, true));
        }
        let written = self.replayed.get_or_insert_default();
        for change in changes {
            match *change {
                Change::Value { object, property, .. } => _ = written.insert((object, property)),
                Change::Presence { object, present: false, position } => {
                    if heap.contains(object) {
                        self.revived.extend(heap.is_template(object.slot()).then_some(object));
                    } else if let Some(outer) = self.objects.get_mut(&position.outer) {
                        outer.misses_subobject = true;
                    }
                }
                _ => {}
            }
        }
        self.replaced = replacements(heap, changes);
        let pairs = self.replaced.iter().map(|(&old, &new)| [old, new].map(Obj::from_raw).into());
        let mut report = EditReport { replaced: pairs.collect(), ..EditReport::default() };
        report.replaced.sort();
        report
    }

    /// Marks one property as having its final value.
    pub(crate) fn settle_value(&mut self, object: RawHandle, property: usize) {
        self.settled.insert((object, property));
    }

    /// Marks as settled what these entries, which were exchanged since the capture, have set.
    pub(crate) fn settle(&mut self, heap: &Heap, templates: &Templates, changes: &[Change]) {
        if self.order.is_empty() {
            return;
        }
        let outer_of = |object: RawHandle| heap.handle(heap.outer(object.slot()));
        let mut settle = |object, with_values: bool| {
            if let Some(captured) = self.objects.get_mut(&object) {
                captured.is_settled = true;
                captured.has_final_values |= with_values;
            }
        };
        for change in changes {
            match *change {
                Change::Value { object, property, is_inherited, .. }
                    if !(is_inherited && refers_to_the_dead(heap, object, property)) =>
                {
                    self.settled.insert((object, property));
                }
                Change::Pin { object, class, leaf, pinned }
                    if pinned != templates.has_pin(object.slot(), leaf) =>
                {
                    self.settled.insert((object, heap.classes[class].leaves[leaf].property));
                }
                // One that was destroyed for good could not come back, and is made anew.
                Change::Presence { object, position, .. } if !heap.is_dead(object) => {
                    settle(position.outer, false);
                }
                Change::Position { object, position, .. } if heap.contains(object) => {
                    settle(position.outer, false);
                    settle(outer_of(object), false);
                }
                Change::Name { object, .. } if heap.contains(object) => {
                    settle(outer_of(object), false)
                }
                Change::Archetype { object, .. } if heap.contains(object) => {
                    settle(object, true);
                    settle(outer_of(object), false);
                }
                Change::Class { object, .. } => settle(object, true),
                Change::Reviewed { object } => settle(object, false),
                _ => {}
            }
        }
    }
}

/// Whether the property refers to an object that is gone for good, such as a subobject that could not
/// be parked. It is better off following the archetype, to the copy that is made anew.
fn refers_to_the_dead(heap: &Heap, object: RawHandle, property: usize) -> bool {
    let properties = |slot| heap.properties_referring(slot, |target| heap.is_dead(target));
    heap.locate(object).is_some_and(|slot| properties(slot).contains(&property))
}
