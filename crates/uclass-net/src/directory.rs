//! The names that objects have on both sides of a connection.
//!
//! As in files and save games, a placed actor is known by its level's instance and its name in the file,
//! and a spawned one by a number. No number is used twice, so a name never leads to a wrong object.

use std::collections::BTreeMap;
use std::fmt;

use uclass_actor::{Actor, Level, World};
use uclass_asset::FileExt;
use uclass_core::extend::retype;
use uclass_core::{Obj, Object, Objects, Soft};

use crate::bytes::{Decoded, Put, Reader, malformed, text};
use crate::hash::HashMap;

/// The number of an actor or of a level's instance.
pub(crate) type NetId = u64;

/// A reference as it is on the wire. A path leads from an actor to one of its subobjects, or is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reference {
    Null,
    World,
    /// Into the actor that has the reference.
    Own(String),
    Spawned(NetId, String),
    /// A level, and a path that starts with the name of an actor in its file.
    Placed(NetId, String),
    /// The soft path of an object that is in a file and in no world.
    Asset(String),
}

impl Reference {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let (sort, id, path) = match self {
            Reference::Null => (0, 0, ""),
            Reference::World => (1, 0, ""),
            Reference::Own(path) => (2, 0, &**path),
            Reference::Spawned(id, path) => (3, *id, &**path),
            Reference::Placed(level, path) => (4, *level, &**path),
            Reference::Asset(path) => (5, 0, &**path),
        };
        let mut out = Vec::new();
        out.number(id << 3 | sort);
        out.extend_from_slice(path.as_bytes());
        out
    }

    pub(crate) fn read(bytes: &[u8]) -> Decoded<Reference> {
        let mut reader = Reader(bytes);
        let (head, path) = (reader.number()?, text(reader.rest())?.into());
        Ok(match head & 7 {
            0 => Reference::Null,
            1 => Reference::World,
            2 => Reference::Own(path),
            3 => Reference::Spawned(head >> 3, path),
            4 => Reference::Placed(head >> 3, path),
            5 => Reference::Asset(path),
            _ => return malformed("a reference is of no known sort"),
        })
    }

    /// The spawned actor or the level that must be there for it to lead anywhere.
    pub(crate) fn id(&self) -> Option<NetId> {
        if let Reference::Spawned(id, _) | Reference::Placed(id, _) = self {
            Some(*id)
        } else {
            None
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reference::Null => f.write_str("null"),
            Reference::World => f.write_str("world"),
            Reference::Own(path) => f.write_str(&join("this", path)),
            Reference::Spawned(id, path) => f.write_str(&join(&format!("#{id}"), path)),
            Reference::Placed(level, path) => f.write_str(&join(&format!("level#{level}"), path)),
            Reference::Asset(path) => f.write_str(path),
        }
    }
}

/// One side's table of names.
pub(crate) struct Directory {
    pub(crate) world: Obj<World>,
    ids: HashMap<Obj<Actor>, NetId>,
    actors: HashMap<NetId, Obj<Actor>>,
    places: HashMap<Obj<Actor>, (NetId, String)>,
    levels: BTreeMap<NetId, Listed>,
}

struct Listed {
    level: Obj<Level>,
    placed: BTreeMap<String, Obj<Actor>>,
}

impl Directory {
    pub(crate) fn new(world: Obj<World>) -> Directory {
        let (ids, actors, places, levels) = Default::default();
        Directory { world, ids, actors, places, levels }
    }

    pub(crate) fn add_level(
        &mut self,
        id: NetId,
        level: Obj<Level>,
        placed: BTreeMap<String, Obj<Actor>>,
    ) {
        self.places.extend(placed.iter().map(|(name, &actor)| (actor, (id, name.clone()))));
        self.levels.insert(id, Listed { level, placed });
    }

    /// Returns the actors that have lost their names with it.
    pub(crate) fn remove_level(&mut self, id: NetId) -> Vec<Obj<Actor>> {
        let placed =
            self.levels.remove(&id).into_iter().flat_map(|level| level.placed.into_values());
        placed.inspect(|actor| _ = self.places.remove(actor)).collect()
    }

    pub(crate) fn level(&self, id: NetId) -> Option<Obj<Level>> {
        self.levels.get(&id).map(|listed| listed.level)
    }

    pub(crate) fn level_ids(&self) -> Vec<NetId> {
        self.levels.keys().copied().collect()
    }

    pub(crate) fn level_id(&self, level: Obj) -> Option<NetId> {
        self.levels.iter().find(|(_, listed)| listed.level.upcast() == level).map(|(&id, _)| id)
    }

    pub(crate) fn add_actor(&mut self, id: NetId, actor: Obj<Actor>) {
        self.ids.insert(actor, id);
        self.actors.insert(id, actor);
    }

    pub(crate) fn remove_actor(&mut self, actor: Obj<Actor>) {
        self.ids.remove(&actor).map(|id| self.actors.remove(&id));
        self.displace(actor);
    }

    /// Takes from an actor the name that its file gave it, and returns that with its level.
    pub(crate) fn displace(&mut self, actor: Obj<Actor>) -> Option<(NetId, String)> {
        let (level, name) = self.places.remove(&actor)?;
        self.levels.get_mut(&level)?.placed.remove(&name);
        Some((level, name))
    }

    pub(crate) fn actor(&self, id: NetId) -> Option<Obj<Actor>> {
        self.actors.get(&id).copied()
    }

    pub(crate) fn id_of(&self, actor: Obj<Actor>) -> Option<NetId> {
        self.ids.get(&actor).copied()
    }

    pub(crate) fn place_of(&self, actor: Obj<Actor>) -> Option<(NetId, &str)> {
        self.places.get(&actor).map(|(level, name)| (*level, &**name))
    }

    pub(crate) fn placed(&self, level: NetId, name: &str) -> Option<Obj<Actor>> {
        self.levels.get(&level)?.placed.get(name).copied()
    }

    /// The object's name, which is null if the other side cannot have it.
    pub(crate) fn name(&self, objects: &Objects, object: Obj) -> Reference {
        let of_actor = |(actor, path): (Obj<Actor>, String)| match self.place_of(actor) {
            Some((level, name)) => Some(Reference::Placed(level, join(name, &path))),
            None => Some(Reference::Spawned(self.id_of(actor)?, path)),
        };
        (locate(objects, object).and_then(of_actor))
            .or_else(|| {
                (object == self.world.upcast() && !object.is_null()).then_some(Reference::World)
            })
            .or_else(|| Some(Reference::Placed(self.level_id(object)?, String::new())))
            .or_else(|| asset_path(objects, object).map(Reference::Asset))
            .unwrap_or(Reference::Null)
    }

    /// What a reference of the actor `own` leads to now. It loads nothing.
    pub(crate) fn find(
        &self,
        objects: &Objects,
        reference: &Reference,
        own: Obj<Actor>,
    ) -> Option<Obj> {
        match reference {
            Reference::Null => None,
            Reference::World => Some(self.world.upcast()),
            Reference::Own(path) => descend(objects, own, path),
            Reference::Spawned(id, path) => descend(objects, self.actor(*id)?, path),
            Reference::Placed(level, path) if path.is_empty() => {
                self.level(*level).map(Obj::upcast)
            }
            Reference::Placed(level, path) => {
                let (name, path) = path.split_once('/').unwrap_or((path, ""));
                descend(objects, self.placed(*level, name)?, path)
            }
            // A soft path can lead to any object, and only those of files are assets.
            Reference::Asset(path) => {
                let found = Soft::<Object>::new(path).resolve(objects);
                found.filter(|&found| asset_path(objects, found).as_ref() == Some(path))
            }
        }
    }
}

pub(crate) fn join(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() {
        format!("{outer}{inner}")
    } else {
        format!("{outer}/{inner}")
    }
}

pub(crate) fn name_of(objects: &Objects, object: Obj) -> String {
    objects.object_name(object).map(|name| name.to_string()).unwrap_or_default()
}

fn outwards(objects: &Objects, object: Obj) -> impl Iterator<Item = Obj> {
    std::iter::successors(object.is_valid(objects).then_some(object), |&inner| objects.outer(inner))
}

/// The actor that the object is, or is in.
pub(crate) fn actor_of(objects: &Objects, object: Obj) -> Option<Obj<Actor>> {
    outwards(objects, object)
        .filter(|outer| outer.cast::<Actor>(objects).is_some())
        .last()
        .map(retype)
}

fn path_below(objects: &Objects, top: Obj, object: Obj) -> String {
    let inner = outwards(objects, object).take_while(|&outer| outer != top);
    inner.fold(String::new(), |path, outer| join(&name_of(objects, outer), &path))
}

/// The object's actor, and the path from there to it.
pub(crate) fn locate(objects: &Objects, object: Obj) -> Option<(Obj<Actor>, String)> {
    let actor = actor_of(objects, object)?;
    Some((actor, path_below(objects, actor.upcast(), object)))
}

pub(crate) fn descend(objects: &Objects, actor: Obj<Actor>, path: &str) -> Option<Obj> {
    match path {
        "" => actor.is_valid(objects).then(|| actor.upcast()),
        _ => objects.find_subobject(actor, path),
    }
}

/// All that is inside an actor, or inside the instances of a template, outers first, with its path.
pub(crate) fn subobjects_of(objects: &Objects, actor: Obj<Actor>) -> Vec<(Obj, String)> {
    fn add(objects: &Objects, outer: Obj, path: &str, all: &mut Vec<(Obj, String)>) {
        for inner in
            objects.subobjects(outer).filter(|&inner| !objects.is_left_out_of_instances(inner))
        {
            let path = join(path, &name_of(objects, inner));
            all.push((inner, path.clone()));
            add(objects, inner, &path, all);
        }
    }
    let mut all = Vec::new();
    add(objects, actor.upcast(), "", &mut all);
    all
}

/// The soft path of a class's default object, or of an object or a template that a file has made
/// outside any world.
pub(crate) fn asset_path(objects: &Objects, object: Obj) -> Option<String> {
    let root =
        outwards(objects, object).last().filter(|root| root.cast::<World>(objects).is_none())?;
    let (class, inside) = (objects.class_info_of(root)?, path_below(objects, root, object));
    let is_defaults = class.existing_cdo() == Some(root);
    let path = match objects.file_of(root) {
        Some(file) if is_defaults => join(&format!("{file}#/classes/{}", class.name()), &inside),
        Some(file) if objects.is_template(root) => {
            join(&format!("{file}#/templates/{}", name_of(objects, root)), &inside)
        }
        Some(file) => format!("{file}#{inside}"),
        None if is_defaults => format!("/classes/{}", class.qualified_name()),
        None => return None,
    };
    (Soft::<Object>::new(&path).resolve(objects) == Some(object)).then_some(path)
}
