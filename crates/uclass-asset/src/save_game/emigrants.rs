//! Objects that have moved out of a loaded tree, and outlast it.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property, UClass, Weak};

use super::Baselines;
use crate::absent::{Absent, Home, Remembered, descend, instances_in};
use crate::builder::restoring;
use crate::hash::HashMap;
use crate::instances::Instances;
use crate::{paths, redirects, tree};

/// An object that a file has put directly in its root, and that lives elsewhere now. An engine that
/// starts the tree afresh keeps this, so that the next load does not make the object a second time.
// The names of these fields are in save games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Emigrant {
    file: String,
    /// The name of the tree's root.
    tree: String,
    /// The object's name in the file.
    name: String,
    /// The engine has to [redirect](crate::engine::Redirect) it.
    pub object: Weak,
}

impl Emigrant {
    /// Those of a loaded tree, or of the one that a [`Remembered`] stands for. The objects that are
    /// `leaving` it count too.
    pub fn of(
        objects: &Objects,
        tree: Obj<impl UClass>,
        leaving: &dyn Fn(Obj) -> bool,
    ) -> Vec<Emigrant> {
        let tree: Obj = retype(tree);
        let tree_name = tree::name(objects, tree).unwrap_or_default().to_string();
        let emigrant = |file: &str, name, object| Emigrant {
            file: file.into(),
            tree: tree_name.clone(),
            name,
            object,
        };
        let stand_in = tree.cast::<Remembered>(objects).map(|stand_in| &objects[stand_in]);
        let root = stand_in.map_or(tree, Remembered::tree);
        if let Some(baseline) = Baselines::get(objects, root) {
            let has_left = |object| objects.outer(object) != Some(root) || leaving(object);
            let left = baseline
                .members
                .iter()
                .filter(|&&(object, outer, _)| outer == root && has_left(object));
            return left
                .map(|(object, _, name)| {
                    emigrant(&baseline.file, name.to_string(), object.downgrade())
                })
                .collect();
        }
        let Some(Remembered { memory, .. }) = stand_in else { return Vec::new() };
        let moved = memory.moved.iter().filter(|(path, _)| !path.contains('/'));
        moved.map(|(name, &object)| emigrant(&memory.file, name.clone(), object)).collect()
    }

    /// Whether the object is live, or in a tree that is remembered.
    pub fn is_somewhere(&self, objects: &Objects) -> bool {
        let object = self.handle();
        let home = || Absent::address(objects, object).map(|address| address.home);
        object.is_valid(objects)
            || matches!(home(), Some(Home::Memory(memory)) if memory.is_valid(objects))
    }

    fn handle(&self) -> Obj {
        Obj::from_bits(self.object.to_bits())
    }

    /// Takes out of `all` those that a new load at `root`, which is about to enter `outer`, has made
    /// again. It destroys those twins, and leads their references to the emigrants.
    pub fn displace_twins(
        objects: &mut Objects,
        all: &mut Vec<Emigrant>,
        root: Obj<impl UClass>,
        outer: Obj<impl UClass>,
    ) {
        let root: Obj = retype(root);
        let Some(file) = Baselines::file(objects, root).filter(|_| !all.is_empty()) else { return };
        // Another instance of the file has objects of its own.
        let is_only = instances_in(objects, retype(outer), file).is_empty();
        let name = tree::name(objects, root).unwrap_or_default();
        let is_own = |one: &mut Emigrant| {
            paths::is_same_file(&redirects::file(objects, &one.file), file)
                && (is_only || name == *one.tree)
        };
        let own = all.extract_if(.., is_own).filter(|one| one.is_somewhere(objects));
        let twin = |one: Emigrant| Some((descend(objects, root, &one.name)?, one.handle()));
        let successors: HashMap<Obj, Obj> = own.filter_map(twin).collect();
        if successors.is_empty() {
            return;
        }
        let holders = Vec::from_iter(tree::descendants(objects, [root]));
        restoring::redirect_where_it_fits(objects, &holders, &|twin| {
            successors.get(&twin).copied()
        });
        Baselines::replace(objects, root, &successors);
        Instances::replace(objects, &successors);
        successors.keys().for_each(|twin| _ = twin.destroy(objects));
    }
}
