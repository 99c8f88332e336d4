//! What is known of a new instance without looking at it.

use crate::class::ClassId;
use crate::hooks::Family;
use crate::{Obj, Objects, UClass};

/// False only if nothing in the instance that has just been made of `template` overrides the family `F`.
#[inline]
pub fn copy_may_override<F: ?Sized + Family>(
    objects: &mut Objects,
    template: Obj<impl UClass>,
) -> bool {
    let store = &mut objects.store;
    let is_only_copied = store.observers.is_empty() && store.overseer.is_none();
    let classes = store.plans.classes_of_copy(&store.heap.slots, template.raw);
    let overrides = |&class: &ClassId| store.heap.classes[class].hooks.overrides::<F>();
    classes.filter(|_| is_only_copied).is_none_or(|classes| classes.iter().any(overrides))
}
