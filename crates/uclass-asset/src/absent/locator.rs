//! Between objects and their addresses.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use uclass_core::{Obj, Objects};

use super::{Absent, Address, Home, Remembered};
use crate::aliases::Aliases;
use crate::hash::HashMap;
use crate::moves::{self, MOST_MOVES};
use crate::registry::Registry;
use crate::save_game::{Baselines, Destroyed};
use crate::{paths, tree};

/// Answers for one moment: it keeps what took time to find out.
#[derive(Default)]
pub(crate) struct Locator {
    /// The object whose subobjects are the instances that count, such as a world. With null, a file's
    /// instance is the one that the store has on record.
    scope: Obj,
    moved: RefCell<HashMap<Obj, BTreeMap<String, Obj>>>,
    destroyed: OnceCell<Destroyed>,
}

pub(crate) enum Whereabouts {
    Here(Obj),
    /// The address is the most exact that there is.
    Away(Address),
    Gone,
}

/// The loads of `file` directly in `outer` and the stand-ins for such, in the order of their names,
/// which outlast streaming and saving.
pub(crate) fn instances_in(objects: &Objects, outer: Obj, file: &str) -> Vec<Obj> {
    let is_instance = |&object: &Obj| {
        let remembered = object.cast::<Remembered>(objects).map(|memory| objects[memory].file());
        let source = remembered.or_else(|| Baselines::file(objects, object));
        source.is_some_and(|source| paths::is_same_file(source, file))
    };
    let mut instances: Vec<_> = objects.subobjects(outer).filter(is_instance).collect();
    instances.sort_by_key(|&instance| {
        tree::name(objects, instance).map(|name| (name.with_number(0).to_string(), name.number()))
    });
    instances
}

/// The object at `path` inside `start`, by present or former names.
pub(crate) fn descend(objects: &Objects, start: Obj, path: &str) -> Option<Obj> {
    path.split('/').filter(|name| !name.is_empty()).try_fold(start, |outer, name| {
        let name = tree::existing_name(name)?;
        objects.subobject_named(outer, name).or_else(|| Aliases::child(objects, outer, name))
    })
}

/// The entry for `path` or for its nearest outer, with the rest of the way.
fn nearest<'p, V: Copy>(entries: &BTreeMap<String, V>, path: &'p str) -> Option<(V, &'p str)> {
    let ends = path.rmatch_indices('/').map(|(slash, _)| slash);
    let entry = |end: usize| Some((*entries.get(&path[..end])?, path.get(end + 1..).unwrap_or("")));
    [path.len()].into_iter().chain(ends).find_map(entry)
}

impl Locator {
    pub(crate) fn new(scope: Obj) -> Locator {
        Locator { scope, ..Locator::default() }
    }

    /// For objects that are not yet in any scope, and so find no instance.
    pub(crate) fn nowhere() -> Locator {
        Locator::new(tree::handle_of_nothing(0))
    }

    fn first_instance(&self, objects: &Objects, file: &str) -> Option<Obj> {
        match self.scope.is_null() {
            true => Registry::of(objects).present_root(objects, file),
            false => instances_in(objects, self.scope, file).first().copied(),
        }
    }

    pub(crate) fn locate(&self, objects: &Objects, address: Address) -> Whereabouts {
        self.locate_after(objects, address, 0)
    }

    /// `steps` counts the files that have sent it on, which may do so in a circle.
    fn locate_after(&self, objects: &Objects, address: Address, steps: usize) -> Whereabouts {
        let instance = match &address.home {
            Home::Memory(memory) if memory.is_valid(objects) => return Whereabouts::Away(address),
            Home::Memory(_) => return Whereabouts::Gone,
            Home::File(file) => self.first_instance(objects, file),
        };
        let Some(instance) = instance else { return Whereabouts::Away(address) };
        self.in_instance(objects, instance, address, steps)
    }

    /// The live object that play has moved away from `path` in a load or its stand-in.
    pub(crate) fn moved_from(objects: &Objects, instance: Obj, path: &str) -> Option<Obj> {
        let locator = Locator::new(objects.outer(instance)?);
        match locator.in_instance(objects, instance, Address::in_file("", path), 0) {
            // One in a tree that has been taken out is away.
            Whereabouts::Here(found) => locator.address(objects, found).is_none().then_some(found),
            _ => None,
        }
    }

    fn in_instance(
        &self,
        objects: &Objects,
        instance: Obj,
        address: Address,
        steps: usize,
    ) -> Whereabouts {
        let Some(memory) = instance.cast::<Remembered>(objects) else {
            return self.in_tree(objects, instance, &address.path, steps);
        };
        match nearest(&objects[memory].memory.moved, &address.path) {
            _ if objects[memory].tree.is_valid(objects) => {
                self.in_tree(objects, objects[memory].tree, &address.path, steps)
            }
            Some((moved, rest)) => self.follow(objects, Obj::from_bits(moved.to_bits()), rest),
            None => Whereabouts::Away(Address { home: Home::Memory(memory), ..address }),
        }
    }

    /// What has become of the object that the file of `root` has at `path`.
    fn in_tree(&self, objects: &Objects, root: Obj, path: &str, steps: usize) -> Whereabouts {
        if let Some(found) = descend(objects, root, path) {
            return self.follow(objects, found, "");
        }
        let in_play = nearest(
            self.moved.borrow_mut().entry(root).or_insert_with(|| Baselines::moved(objects, root)),
            path,
        );
        if let Some((moved, rest)) = in_play {
            return self.follow(objects, moved, rest);
        }
        match moves::forwarded(objects, root, path).filter(|_| steps < MOST_MOVES) {
            Some((file, path)) => {
                self.locate_after(objects, Address::in_file(&file, &path), steps + 1)
            }
            None => Whereabouts::Gone,
        }
    }

    fn follow(&self, objects: &Objects, start: Obj, rest: &str) -> Whereabouts {
        if let Some(address) = Absent::address(objects, start) {
            return Whereabouts::Away(address.and(rest));
        }
        let found = descend(objects, start, rest).filter(|found| found.is_valid(objects));
        found.map_or(Whereabouts::Gone, Whereabouts::Here)
    }

    /// The object at the address, or a handle that stands for it, unless it is gone.
    pub(crate) fn handle(&self, objects: &Objects, address: Address) -> Option<Obj> {
        match self.locate(objects, address.clone()) {
            Whereabouts::Here(object) => Some(object),
            Whereabouts::Away(address) => Some(Absent::handle(objects, address)),
            // What is being loaded may yet enter a scope with another instance, as in a travel.
            Whereabouts::Gone => (self.scope.is_null()
                && self.as_loaded(objects, &address).is_some())
            .then(|| Absent::handle(objects, address)),
        }
    }

    /// The object that the file's instance had at the address when it was loaded.
    fn as_loaded(&self, objects: &Objects, address: &Address) -> Option<Obj> {
        let Home::File(file) = &address.home else { return None };
        let root = self.first_instance(objects, file)?;
        address
            .path
            .split('/')
            .try_fold(root, |outer, name| Baselines::member(objects, root, outer, name))
    }

    /// The address of a target that is away, or in a tree that has been taken out.
    pub(crate) fn address(&self, objects: &Objects, target: Obj) -> Option<Address> {
        if let Some(address) = Absent::address(objects, target) {
            return Some(address);
        } else if target.is_valid(objects) {
            let top = tree::outwards(objects, target).last()?;
            let home = Home::Memory(Remembered::of(objects, top)?);
            return Some(Address { home, path: tree::path_inside(objects, top, target)? });
        }
        self.address_in_destroyed(objects, target, &[])
    }

    /// The address of an object that went with the whole load that made it. It has none while the
    /// scope has another instance of that file, except for those that are `arriving`: a reference
    /// must not pass to the neighbouring copy of a room.
    pub(super) fn address_in_destroyed(
        &self,
        objects: &Objects,
        target: Obj,
        arriving: &[Obj],
    ) -> Option<Address> {
        let destroyed = self.destroyed.get_or_init(|| Baselines::destroyed(objects));
        let (file, path) = destroyed.origin(objects, target)?;
        let mut others = instances_in(objects, self.scope, file).into_iter();
        others.all(|other| arriving.contains(&other)).then(|| Address::in_file(file, &path))
    }
}
