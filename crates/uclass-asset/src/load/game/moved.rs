//! Objects of files that play has renamed or moved.
//!
//! A restore makes each of them anew. What a file has set is not in the save, so the references that
//! it has set still lead to the object that was loaded.

use uclass_core::extend::View;
use uclass_core::{Obj, ObjectName, Objects, Value};

use super::matches::Matches;
use crate::builder::Builder;
use crate::codec::Plans;
use crate::hash::HashMap;
use crate::instances::Instances;
use crate::save_game::{Baselines, path_inside};
use crate::tree;

#[derive(Default)]
pub(super) struct Moved {
    /// The roots of the loads that made the objects.
    roots: Vec<Obj>,
    /// Each object as it was loaded, with the path that it has in the save.
    objects: Vec<(Obj, String)>,
}

impl Moved {
    /// To be called while the objects are still there as they were loaded.
    pub(super) fn find(objects: &Objects, matches: &Matches) -> Moved {
        let (state, mut moved) = (&matches.state, Moved::default());
        for start in state.files.keys().filter(|_| !state.moved.is_empty()) {
            let Some(root) = matches.at_path(start).map(|found| found.object) else { continue };
            let members = HashMap::from_iter(Baselines::members(objects, root, |_| true));
            let (prefix, step) = (path_inside(start, ""), |outer, name: &str| {
                matches.original_in(objects, outer, tree::lend(&ObjectName::from(name)))
            });
            moved.roots.push(root);
            moved.objects.extend(state.moved.iter().filter_map(|(old, new)| {
                let old = old.strip_prefix(&prefix)?;
                let by_former_names = || old.split('/').try_fold(root, step);
                Some((members.get(old).copied().or_else(by_former_names)?, new.clone()))
            }));
        }
        moved
    }

    /// Leads all references in the tree to the new objects. The saved values are written afterwards.
    pub(super) fn redirect(self, objects: &mut Objects, matches: &Matches, plans: &Plans) {
        let pairs = self
            .objects
            .iter()
            .filter_map(|(old, path)| Some((*old, matches.at_path(path)?.object)));
        let successors: HashMap<_, _> =
            pairs.filter(|(old, new)| old != new && new.is_valid(objects)).collect();
        if successors.is_empty() {
            return;
        }
        self.roots.into_iter().for_each(|root| Baselines::replace(objects, root, &successors));
        Instances::replace(objects, &successors);
        for object in Vec::from_iter(tree::descendants(objects, [matches.save.root.get()])) {
            let Some(plan) = plans.of(objects, object) else { continue };
            for member in &plan.leaves {
                if let Ok(mut value) = objects.view(object, &member.path).map(View::to_value)
                    && redirect(objects, &mut value, &successors)
                    && let Ok(mut copy) = objects.view(object, &member.path).map(View::to_owned_value)
                    // A placeholder is of the wrong class, and has had its warning.
                    && copy.view_mut().set_value(&value, objects).is_ok()
                {
                    Builder::new(objects).swap_members(object, [(member, &mut copy)].into_iter());
                }
            }
        }
    }
}

/// Tells whether any reference has got a successor. The others that lead nowhere become null.
fn redirect(objects: &Objects, value: &mut Value, successors: &HashMap<Obj, Obj>) -> bool {
    let mut has_any = false;
    tree::for_each_reference(value, &mut |target| {
        let successor = successors.get(target).copied();
        *target = successor.or(target.cast(objects)).unwrap_or_default();
        has_any |= successor.is_some();
    });
    has_any
}
