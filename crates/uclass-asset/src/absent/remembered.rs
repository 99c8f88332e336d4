//! What stands for a tree of objects while that is away.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use uclass_core::extend::{Column, retype};
use uclass_core::{
    Adapter, Class, Error, NewObject, Obj, ObjectName, Objects, Property, UClass, Weak,
};

use super::{Absent, Address, Home, instances_in};
use crate::paths;
use crate::registry::Registry;
use crate::save_game::Baselines;

/// Stands for a tree that came from a file and has been taken out, such as a level that has streamed
/// out. It has the tree's name and lies where that did, and save games hold it.
///
/// [`Packing`](crate::engine::Packing) puts what play has changed into it, so that the tree can go,
/// and [`Unpacking`](crate::engine::Unpacking) applies that to a new load of the file.
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass")]
pub struct Remembered {
    /// The tree, until it is packed.
    #[uproperty(read_only, transient)]
    pub(crate) tree: Obj,
    #[uproperty(read_only, transient)]
    pub(crate) memory: Memory,
}

/// A packed tree. The names of these fields are in save games.
#[derive(Property, Clone, Debug, Default)]
pub(crate) struct Memory {
    pub(crate) file: String,
    /// Save games in binary form, each of some of the objects in the root. They are small, so that
    /// packing and unpacking can stop after any.
    #[uproperty(with = Part)]
    pub(crate) parts: Vec<Part>,
    /// What the parts refer to outside the tree. As handles these follow their targets.
    pub(crate) links: Vec<Link>,
    /// The classes of its objects that code has defined, for a save game to take along.
    pub(crate) classes: Vec<Class>,
    /// The objects of the file that play has renamed or moved, by the paths that it gives them.
    pub(crate) moved: BTreeMap<String, Weak>,
}

#[derive(Property, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Strong(Obj),
    Weak(Weak),
}

/// Bytes, which a file holds as Base64.
#[derive(Clone)]
pub(crate) struct Part(pub(crate) Arc<Vec<u8>>);

/// Beside the root of a tree that has been taken out.
struct Departed(Obj<Remembered>);

impl Column for Departed {}

impl Remembered {
    /// Makes the stand-in for `tree`, which has just left `outer`, where it was called `name`. There
    /// is none for a tree that came from no file, since nothing could load it again.
    ///
    /// # Errors
    /// If `outer` is stale, or has an object of that name.
    pub fn for_tree(
        objects: &mut Objects,
        tree: Obj<impl UClass>,
        outer: Obj<impl UClass>,
        name: ObjectName,
    ) -> Result<Option<Obj<Remembered>>, Error> {
        let tree = retype(tree);
        let Some(file) = Baselines::file(objects, tree).map(String::from) else { return Ok(None) };
        let remembered = Remembered::create(objects, retype(outer), name)?;
        (objects[remembered].tree, objects[remembered].memory.file) = (tree, file);
        objects.insert_column(tree, Departed(remembered))?;
        Ok(Some(remembered))
    }

    pub(crate) fn create(
        objects: &mut Objects,
        outer: Obj,
        name: ObjectName,
    ) -> Result<Obj<Remembered>, Error> {
        let remembered =
            objects.create_with(NewObject::new().subobject_of(outer).name(name).transient())?;
        let mut all = std::mem::take(&mut objects.resource_mut::<Absent>().memories);
        if all.len() == all.capacity() {
            all.retain(|other| other.is_valid(objects));
        }
        all.push(remembered);
        objects.resource_mut::<Absent>().memories = all;
        Ok(remembered)
    }

    /// The stand-in for a tree that has been taken out and is not packed yet.
    pub fn of(objects: &Objects, tree: Obj<impl UClass>) -> Option<Obj<Remembered>> {
        objects.column::<Departed>(tree)?.0.cast(objects)
    }

    /// The stand-ins in `outer` for loads of the file, in the order of their names.
    pub fn of_file(
        objects: &Objects,
        outer: Obj<impl UClass>,
        file: impl AsRef<Path>,
    ) -> Vec<Obj<Remembered>> {
        let file = paths::own(&*Registry::of(objects).source, file.as_ref()).unwrap_or_default();
        let instances =
            instances_in(objects, retype(outer), &crate::redirects::file(objects, &file));
        instances.into_iter().filter_map(|instance| instance.cast(objects)).collect()
    }

    /// Whether the store has a stand-in for a load of the file.
    pub(crate) fn has_any_for(objects: &Objects, file: &str) -> bool {
        Remembered::oldest_for(objects, file).is_some()
    }

    pub(crate) fn oldest_for(objects: &Objects, file: &str) -> Option<Obj<Remembered>> {
        let all = objects.resource::<Absent>().into_iter().flat_map(|absent| &absent.memories);
        all.copied()
            .find(|&one| objects.get(one).is_some_and(|one| paths::is_same_file(one.file(), file)))
    }

    /// The file that the tree came from.
    pub fn file(&self) -> &str {
        &self.memory.file
    }

    /// The tree, or null once packing it has come to destroying it.
    pub fn tree(&self) -> Obj {
        self.tree
    }

    /// Destroys the stand-in, so that the file's next load starts afresh. References into the tree will
    /// lead into that load, unless the outer has another of the same file.
    pub fn forget(objects: &mut Objects, remembered: Obj<Remembered>) {
        let Some(file) = objects.get(remembered).map(|memory| memory.file().to_owned()) else {
            return;
        };
        let outer = objects.outer(remembered).unwrap_or_default();
        let is_only = instances_in(objects, outer, &file).len() == 1;
        remembered.destroy(objects);
        for (handle, Address { home, path }) in Absent::entries(objects) {
            match (home == Home::Memory(remembered), is_only) {
                (true, true) => {
                    Absent::table_mut(objects).insert(handle, Address::in_file(&file, &path))
                }
                (true, false) => Absent::table_mut(objects).remove(handle),
                (false, _) => {}
            }
        }
    }
}

impl Link {
    pub(crate) fn target(self) -> Obj {
        match self {
            Link::Strong(target) => target,
            Link::Weak(target) => Obj::from_bits(target.to_bits()),
        }
    }
}

impl Default for Link {
    fn default() -> Link {
        Link::Weak(Weak::null())
    }
}

impl Adapter for Part {
    type Foreign = Part;
    type Proxy = String;

    fn to_proxy(part: &Part) -> String {
        BASE64_STANDARD.encode(&*part.0)
    }

    fn from_proxy(text: String) -> Result<Part, String> {
        let bytes =
            BASE64_STANDARD.decode(text).map_err(|error| format!("it is damaged: {error}"))?;
        Ok(Part(Arc::new(bytes)))
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}
