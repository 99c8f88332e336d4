//! Keeping actors where they were saved, when a patch has changed what their places hang on.

use indexmap::IndexSet;
use uclass_core::{Obj, Objects};

use super::{Paths, Snapshot};
use crate::lifecycle::components_in;
use crate::privileged::unchecked;
use crate::{Actor, SceneComponent, Transform, scene};

impl Snapshot {
    /// To be called when the saved values are in place. Returns the components that have lost their
    /// attach parents.
    pub(crate) fn keep_places(
        &self,
        objects: &mut Objects,
        paths: &Paths,
        placeholders: &Paths,
        warnings: &mut Vec<String>,
    ) -> Vec<Obj<SceneComponent>> {
        let mut detached = Vec::new();
        for (path, &place) in &self.places {
            let child = paths.get(path).and_then(|it| it.cast::<SceneComponent>(objects));
            if let Some(child) = child.filter(|&it| !objects[it].attach_parent().is_valid(objects))
            {
                objects[child].relative_transform = place;
                detached.push(child);
                warnings.push(format!(
                    "`{path}` is detached and stays where it was, since its attach parent is gone"
                ));
            }
        }

        let saved: IndexSet<_> = paths.values().copied().collect();
        let incomplete: IndexSet<_> =
            placeholders.values().filter_map(|&it| objects.outer(it)).collect();
        for (path, &object) in paths {
            let Some(actor) = object.cast::<Actor>(objects) else { continue };
            let Some(root) = scene::root_of(objects, actor) else { continue };
            if saved.contains(&root.upcast()) || objects.is_transient(root) {
                continue;
            }
            let placement = objects[actor].rootless_transform;
            let is_saved_scene =
                |it: Obj| saved.contains(&it) && it.cast::<SceneComponent>(objects).is_some();
            // A placeholder may stand for the root that it had.
            let had_root = components_in(objects, object).any(|it| is_saved_scene(it.upcast()))
                || incomplete.contains(&object) && placement == Transform::IDENTITY;
            if had_root {
                let root = objects.name(root).unwrap_or_default();
                warnings.push(format!(
                    "`{path}` has the new root `{root}`, which does not get the saved transform of \
                     the old one"
                ));
                continue;
            }
            // Not from the root's own transform, in which a load has put the file's placement.
            let archetype =
                objects.archetype(root).and_then(|it| it.cast::<SceneComponent>(objects));
            let default = archetype.map(|it| objects[it].relative_transform).unwrap_or_default();
            objects[root].relative_transform = default.then(placement);
            unchecked::revert_rootless_transform(objects, actor);
        }
        detached
    }
}
