//! The former names that files give to their objects. Those of templates are kept by the store.

use uclass_core::extend::Resource;
use uclass_core::{Name, Obj, ObjectName, Objects};

use crate::hash::HashMap;
use crate::tree;

/// Aliases are kept by handle, not in the object, so that a duplicate does not answer to the former name of its source.
#[derive(Default)]
pub(crate) struct Aliases {
    /// Each with the root of its load. While that lives, an undo or a restore can ask for an object
    /// that is gone. The names are lent by the last list.
    by_object: HashMap<Obj, (Obj, Vec<Name>, Vec<ObjectName>)>,
    by_name: HashMap<Name, Vec<Obj>>,
    /// The size of `by_object` at which to drop the entries whose object and root are both gone.
    next_sweep: usize,
}

impl Resource for Aliases {}

impl Aliases {
    /// Notes the aliases that its file gives an object, in place of any others.
    pub(crate) fn insert(&mut self, objects: &Objects, object: Obj, held: Vec<ObjectName>) {
        if self.by_object.len() >= self.next_sweep {
            self.by_object
                .retain(|bearer, (root, ..)| bearer.is_valid(objects) || root.is_valid(objects));
            self.by_name.retain(|_, bearers| {
                bearers.retain(|bearer| self.by_object.contains_key(bearer));
                !bearers.is_empty()
            });
            self.next_sweep = 2 * self.by_object.len();
        }
        for former in self.by_object.remove(&object).into_iter().flat_map(|(_, names, _)| names) {
            self.by_name.entry(former).or_default().retain(|&bearer| bearer != object);
        }
        let names = Vec::from_iter(held.iter().map(tree::lend));
        names.iter().for_each(|&name| self.by_name.entry(name).or_default().push(object));
        let root = tree::outwards(objects, object).last().unwrap_or(object);
        self.by_object.insert(object, (root, names, held));
    }

    pub(crate) fn set(objects: &mut Objects, object: Obj, names: Vec<ObjectName>) {
        let mut all = std::mem::take(objects.resource_mut::<Aliases>());
        all.insert(objects, object, names);
        *objects.resource_mut() = all;
    }

    /// Gives each of the `successors` the aliases of the object whose place it takes.
    pub(crate) fn follow(objects: &mut Objects, successors: &HashMap<Obj, Obj>) {
        let bearers = objects.resource::<Aliases>().into_iter().flat_map(|all| &all.by_object);
        let heirs =
            bearers.filter_map(|(old, (.., names))| Some((*successors.get(old)?, names.clone())));
        for (heir, names) in Vec::from_iter(heirs) {
            Aliases::set(objects, heir, names);
        }
    }

    /// False if no object of the store has had an alias.
    pub(crate) fn are_used(objects: &Objects) -> bool {
        objects.resource::<Aliases>().is_some_and(|all| !all.by_object.is_empty())
    }

    pub(crate) fn of(objects: &Objects, object: Obj) -> &[Name] {
        let entry = objects.resource::<Aliases>().and_then(|all| all.by_object.get(&object));
        entry.map_or(&[], |(_, names, _)| names)
    }

    /// The object directly inside `outer` that has had the name, by an alias or as the copy of a
    /// subobject that is called that.
    pub(crate) fn child(objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        let bearers = objects.resource::<Aliases>().and_then(|all| all.by_name.get(&name));
        let mut bearers = bearers.into_iter().flatten().copied();
        bearers.find(|&bearer| objects.outer(bearer) == Some(outer)).or_else(|| {
            let original = objects.subobject_named(objects.archetype(outer)?, name)?;
            objects.subobjects(outer).find(|&copy| objects.archetype(copy) == Some(original))
        })
    }
}
