//! References from other files to objects that a reload removes. They keep their addresses, so a save
//! writes them as they were, and a reload that puts an object back connects them again.

use uclass_core::{Obj, Objects};

use super::search::stale_holders;
use super::{Absent, Address, descend};
use crate::builder::restoring;
use crate::hash::{HashMap, HashSet};
use crate::registry::Registry;
use crate::tree;

/// The objects that other files refer to before a reload, each with its file's root and its address.
pub(crate) struct Referenced(HashMap<Obj, (Obj, Address)>);

impl Referenced {
    /// It also forgets the removed objects that nothing can refer to any more.
    pub(crate) fn find(objects: &mut Objects) -> Referenced {
        let (registry, mut found, mut stale) =
            (Registry::of(objects), HashMap::default(), HashSet::default());
        let home = |object| {
            tree::outwards(objects, object).find_map(|top| Some((top, registry.home(top)?)))
        };
        let place = |holder, target| {
            let (root, record) = home(target)?;
            let is_outside =
                home(holder).map_or(objects.is_template(holder), |(top, _)| top != root);
            is_outside.then_some(())?;
            let path = tree::path_inside(objects, root, target)?;
            Some((root, Address::in_file(&record.path, &path)))
        };
        for holder in tree::everything(objects) {
            tree::for_each_target(objects, holder, |target| {
                if !target.is_valid(objects) {
                    stale.insert(target);
                } else if !objects.is_template(target) && !found.contains_key(&target) {
                    found.extend(place(holder, target).map(|place| (target, place)));
                }
            });
        }
        if objects.undo_label().or(objects.redo_label()).is_none() {
            let table = Absent::table_mut(objects);
            let idle = table.removed.keys().filter(|handle| !stale.contains(handle));
            Vec::from_iter(idle.copied()).into_iter().for_each(|handle| table.remove(handle));
        }
        Referenced(found)
    }

    /// Notes the addresses of those that the reload has removed. `current` follows replacements.
    pub(crate) fn note_removed(self, objects: &mut Objects, current: impl Fn(Obj) -> Obj) {
        for (target, (root, address)) in self.0 {
            if !current(target).is_valid(objects) {
                let table = Absent::table_mut(objects);
                table.insert(target, address);
                table.removed.insert(target, current(root));
            }
        }
    }
}

/// Points the references to removed objects at what their trees now have in their places.
pub(crate) fn reconnect_removed(objects: &mut Objects) {
    let removed = Absent::table(objects).map(|table| table.removed.clone()).unwrap_or_default();
    let successor = |(handle, root): (Obj, Obj)| {
        let path = Absent::address(objects, handle)?.path;
        Some((handle, descend(objects, root.cast(objects)?, &path)?))
    };
    let successors: HashMap<_, _> = removed.into_iter().filter_map(successor).collect();
    if !successors.is_empty() {
        let holders = stale_holders(objects);
        restoring::redirect_where_it_fits(objects, &holders, &|old| successors.get(&old).copied());
    }
}
