//! Which whole templates are made from which. That relation must stay free of cycles.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::Error;
use crate::handle::Slot;
use crate::hash::HashMap;
use crate::heap::Heap;

/// The other whole templates that parts of `template` were made from.
fn dependencies(heap: &Heap, template: Slot) -> BTreeSet<Slot> {
    let archetypes = heap.live_tree(template).filter_map(|part| heap.archetype(part).some());
    archetypes.map(|part| heap.outermost(part)).filter(|&other| other != template).collect()
}

/// Fails, naming the chain, if `template` may not be made from `source` because that is made from it.
pub(crate) fn check_no_cycle(heap: &Heap, template: Slot, source: Slot) -> Result<(), Error> {
    let start = heap.outermost(source);
    let mut reached_from = HashMap::from_iter([(start, Slot::NONE)]);
    let mut queue = VecDeque::from([start]);
    while !reached_from.contains_key(&template) {
        let Some(from) = queue.pop_front() else { return Ok(()) };
        for dependency in dependencies(heap, from) {
            if let Entry::Vacant(entry) = reached_from.entry(dependency) {
                entry.insert(from);
                queue.push_back(dependency);
            }
        }
    }
    let label = |step| {
        if heap.is_cdo(step) { heap.class_info(step).name().into() } else { heap.path(step) }
    };
    let backwards = std::iter::successors(Some(template), |step| reached_from[step].some());
    let mut chain: Vec<_> = backwards.chain([template]).map(label).collect();
    chain.reverse();
    Err(Error::TemplateCycle { chain })
}

/// The whole templates with each after those that it is made from.
pub(crate) fn archetypes_first(heap: &Heap, templates: &BTreeSet<Slot>) -> Vec<Slot> {
    let mut waiting = BTreeMap::new();
    let mut dependants = BTreeMap::<Slot, Vec<Slot>>::new();
    for &template in templates {
        let needed = &dependencies(heap, template) & templates;
        needed.iter().for_each(|&source| dependants.entry(source).or_default().push(template));
        waiting.insert(template, needed.len());
    }
    let mut order: Vec<_> = templates.iter().copied().filter(|first| waiting[first] == 0).collect();
    let mut next = 0;
    while let Some(&done) = order.get(next) {
        next += 1;
        for dependant in dependants.remove(&done).unwrap_or_default() {
            waiting.entry(dependant).and_modify(|count| *count -= 1);
            order.extend((waiting[&dependant] == 0).then_some(dependant));
        }
    }
    order
}
