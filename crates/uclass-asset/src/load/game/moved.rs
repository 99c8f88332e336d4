//! Objects of files that play has renamed or moved.
//!
//! A restore makes each of them anew. What a file has set is not in the save, so the references that
//! it has set still lead to the object that was loaded.

use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Obj, Objects, Value};

use super::Restore;
use crate::hash::HashMap;
use crate::save_game::{Baselines, path_inside};

/// An object that a load has made, and the entry that it has become.
pub(super) struct Moved {
    root: Obj,
    loaded: Obj,
    node: usize,
}

impl Restore<'_> {
    /// To be called while the originals are still there.
    pub(super) fn find_moved(&self, objects: &Objects) -> Vec<Moved> {
        let (nodes, mut all) = (&self.loader.targets.nodes, Vec::new());
        for start in self.state.files.keys().filter(|_| !self.state.moved.is_empty()) {
            let Some(root) = nodes.get(start).map(|&it| self.spots[it].object) else { continue };
            let members: HashMap<_, _> =
                Baselines::members(objects, root, |_| true).into_iter().collect();
            let prefix = path_inside(start, "");
            all.extend(self.state.moved.iter().filter_map(|(old, new)| {
                let old = old.strip_prefix(&prefix)?;
                let by_former_names = || {
                    old.split('/')
                        .try_fold(root, |it, name| self.original_in(objects, it, name.into()))
                };
                let loaded = members.get(old).copied().or_else(by_former_names)?;
                Some(Moved { root, loaded, node: *nodes.get(new)? })
            }));
        }
        all
    }

    /// Leads all references in the tree to the new objects. The saved values are written afterwards.
    pub(super) fn follow_moved(&mut self, objects: &mut Objects, moved: &[Moved]) {
        let pairs = moved.iter().map(|it| (it.loaded, self.spots[it.node].object));
        let successors: HashMap<_, _> =
            pairs.filter(|(old, new)| old != new && new.is_valid(objects)).collect();
        if successors.is_empty() {
            return;
        }
        let mut roots: Vec<_> = moved.iter().map(|it| it.root).collect();
        roots.dedup();
        roots.into_iter().for_each(|root| Baselines::replace(objects, root, &successors));

        let mut pending = vec![self.spots[0].object];
        while let Some(object) = pending.pop() {
            pending.extend(objects.subobjects(object));
            let Some(plan) = self.loader.plans.of(objects, object) else { continue };
            for leaf in plan.parts.iter().flat_map(|part| part.leaves.clone()) {
                let mut value = transfer::leaf_value(objects, object, leaf).to_value();
                if redirect(objects, &mut value, &successors) {
                    // A placeholder is of the wrong class, and has had its warning.
                    _ = Builder::new(objects).set_leaf(object, leaf, &value);
                }
            }
        }
    }
}

/// Tells whether any reference has got a successor. The others that lead nowhere become null.
fn redirect(objects: &Objects, value: &mut Value, successors: &HashMap<Obj, Obj>) -> bool {
    let inner: Vec<&mut Value> = match value {
        Value::Ref(target) => {
            let successor = successors.get(target).copied();
            *target = successor.or(target.cast(objects)).unwrap_or_default();
            return successor.is_some();
        }
        Value::Option(Some(inner)) => vec![inner],
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.iter_mut().flat_map(|(key, it)| [key, it]).collect(),
        Value::Struct(members) | Value::Variant(_, members) => {
            members.iter_mut().map(|(_, it)| it).collect()
        }
        _ => return false,
    };
    inner.into_iter().filter_map(|it| redirect(objects, it, successors).then_some(())).count() > 0
}
