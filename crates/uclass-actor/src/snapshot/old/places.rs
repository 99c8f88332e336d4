//! Keeping actors where they were saved, although the game has since lost an actor's attach parent
//! or given the actor a root component.

use indexmap::IndexSet;
use uclass_core::{Obj, Objects};

use super::{PathSnapshot, Paths};
use crate::lifecycle::components_in;
use crate::privileged::unchecked;
use crate::{Actor, SceneComponent, Transform, scene};

impl PathSnapshot {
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
            let child = paths.get(path).and_then(|object| object.cast::<SceneComponent>(objects));
            if let Some(child) =
                child.filter(|&child| !objects[child].attach_parent().is_valid(objects))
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
            placeholders.values().filter_map(|&placeholder| objects.outer(placeholder)).collect();
        for (path, &object) in paths {
            let Some(actor) = object.cast::<Actor>(objects) else { continue };
            let Some(root) = scene::root_of(objects, actor) else { continue };
            if saved.contains(&root.upcast()) || objects.is_transient(root) {
                continue;
            }
            let placement = objects[actor].rootless_transform;
            let is_saved_scene = |inner: Obj| {
                saved.contains(&inner) && inner.cast::<SceneComponent>(objects).is_some()
            };
            // If one of its subobjects is a placeholder, that may have been its root.
            let had_root = components_in(objects, object)
                .any(|inner| is_saved_scene(inner.upcast()))
                || incomplete.contains(&object) && placement == Transform::IDENTITY;
            if had_root {
                let root = objects.name(root).unwrap_or_default();
                warnings.push(format!(
                    "`{path}` has the new root `{root}`, which does not get the saved transform of \
                     the old one"
                ));
                continue;
            }
            // The root's own transform has the level file's placement in it, so start from its default.
            let archetype = objects
                .archetype(root)
                .and_then(|template| template.cast::<SceneComponent>(objects));
            let default =
                archetype.map(|template| objects[template].relative_transform).unwrap_or_default();
            objects[root].relative_transform = default.then(placement);
            unchecked::revert_rootless_transform(objects, actor);
        }
        detached
    }
}
