//! Checking that another file has the object that a reference leads to, and has it at that path.

use std::sync::Arc;

use uclass_core::{Obj, Objects};

use super::saver::Saver;
use crate::binary::Packed;
use crate::hash::HashMap;
use crate::instances::Instances;
use crate::{paths, tree};

/// For the root of each file that has been asked about, the places of its objects.
#[derive(Default)]
pub(super) struct FiledObjects(HashMap<Obj, Option<Places>>);

/// The outer and the name of each object that had an entry when its file was last loaded or saved.
struct Places(HashMap<Obj, (Obj, String)>);

impl Places {
    fn of(objects: &Objects, root: Obj, file: &str) -> Option<Places> {
        let all = Instances::of(objects, &paths::identity(file));
        let instance = all.into_iter().find(|instance| instance.root == root)?;
        let packed = Packed::parse(Arc::clone(&instance.content)).ok()?;
        let (by_node, mut places) = (HashMap::from_iter(instance.objects), HashMap::default());
        for (&node, &outer) in &by_node {
            let place = |child| Some((*by_node.get(&child)?, (outer, packed.name(child))));
            places.extend(packed.children(node).filter_map(place));
        }
        Some(Places(places))
    }

    /// Whether a load of the file gives the object's outer such a subobject.
    fn has(&self, objects: &Objects, object: Obj) -> bool {
        let (outer, name) =
            (objects.outer(object).unwrap_or_default(), tree::name(objects, object));
        match self.0.get(&object) {
            Some((filed_in, filed_as)) => {
                *filed_in == outer && name.is_some_and(|name| name == **filed_as)
            }
            None if tree::is_inherited(objects, object) => {
                objects.archetype(object).and_then(|original| tree::name(objects, original)) == name
            }
            // One that its outer's hook makes needs no entry.
            None => tree::has_post_init(objects, outer),
        }
    }
}

impl Saver<'_> {
    /// Notes the file of `top` as one to be saved first, if it lacks `target`, which lies inside that.
    pub(super) fn check_filed(&mut self, top: Obj, target: Obj) {
        let objects = self.objects;
        if top == target || self.game.is_some() {
            return;
        } else if objects.is_template(top) {
            // This compares the template with its file.
            self.edited_leaves(target, top);
            return;
        }
        let Some(home) = self.registry.home(top) else { return };
        let places =
            self.filed.0.entry(top).or_insert_with(|| Places::of(objects, top, &home.path));
        let mut way = tree::outwards(objects, target).take_while(|&inner| inner != top);
        if places.as_ref().is_some_and(|places| !way.all(|inner| places.has(objects, inner))) {
            let name = || objects.path(target).unwrap_or_default();
            self.archetypes.unsaved.entry(home.path.clone()).or_insert_with(name);
        }
    }
}
