//! Which objects' entities may be out of date.
//!
//! A change is only a hint. The object is then read as it is, so the number and order of changes do not matter.

use bevy_ecs::prelude::Resource;
use uclass_actor::{Actor, ActorExt, Component, ComponentExt, ObjWorldExt, SceneComponent, World};
use uclass_core::extend::{self, ChangeReader};
use uclass_core::{Obj, ObjectChange, Objects};

use super::{HashMap, HashSet, ObjectEntities};
use crate::Game;

#[derive(Resource, Default)]
pub(super) struct Suspects {
    list: Vec<Obj>,
    are_all: bool,
    /// How many stores the app has had.
    stores: u64,
    world: Obj<World>,
    rules: usize,
    /// The actor of each of the world's components, which the store cannot tell once that has gone.
    owners: HashMap<Obj, Obj>,
    /// Objects whose parents have no entities. Nothing is reported for them when an undo brings a parent back.
    pub(super) orphans: HashSet<Obj>,
}

/// It lies in the store, so that another store is known by its lack, and its reader goes with it.
#[derive(Default)]
struct Subscription {
    store: u64,
    reader: Option<ChangeReader>,
}

impl extend::Resource for Subscription {}

impl Suspects {
    pub(super) fn add(&mut self, objects: Vec<Obj>) {
        self.list.extend(objects);
    }

    pub(super) fn add_all(&mut self) {
        self.are_all = true;
    }

    /// Tells whether the store is another than last time.
    pub(super) fn follow_store(&mut self, objects: &mut Objects) -> bool {
        let is_new = objects.resource::<Subscription>().is_none_or(|own| own.store != self.stores);
        if is_new {
            *self = Suspects { stores: self.stores + 1, are_all: true, ..Suspects::default() };
            let reader = Some(ChangeReader::new(objects));
            *objects.resource_mut() = Subscription { store: self.stores, reader };
        }
        is_new
    }

    /// Each suspect once.
    pub(super) fn take(
        &mut self,
        game: &mut Game,
        entities: &ObjectEntities,
        rules: usize,
    ) -> Vec<Obj> {
        let reader = game.objects.resource_mut::<Subscription>().reader.clone();
        let changes = reader.map(|reader| reader.read(&mut game.objects)).unwrap_or_default();
        let objects = &*game.objects;
        let mut walked = HashSet::default();
        if self.are_all || (self.world, self.rules) != (game.world, rules) {
            (self.are_all, self.world, self.rules) = (false, game.world, rules);
            self.owners.clear();
            self.add_tree(objects, game.world.upcast(), &mut walked);
            let mut linked: Vec<_> = entities.links.keys().copied().collect();
            linked.sort_unstable();
            self.list.append(&mut linked);
        }
        for change in changes {
            match change {
                ObjectChange::Relocated(object) => self.add_tree(objects, object, &mut walked),
                ObjectChange::Created(object)
                | ObjectChange::Changed(object)
                | ObjectChange::Destroyed(object) => self.add_with_outers(objects, object),
                _ => {}
            }
        }

        let (mut suspects, mut seen) = (Vec::new(), HashSet::default());
        for object in std::mem::take(&mut self.list) {
            if !seen.insert(object) {
                continue;
            }
            let (link, actor) = (entities.links.get(&object), object.cast::<Actor>(objects));
            if link.is_some() || actor.is_some() || object.cast::<SceneComponent>(objects).is_some()
            {
                suspects.push(object);
            }
            // A component becomes the root, or ceases to be it, without a change of its own.
            let root = actor.and_then(|actor| actor.root_component(objects)).unwrap_or_default();
            if let Some(old) = link.map(|link| link.place.root).filter(|&old| old != root) {
                let roots = [old, root].into_iter().filter(|root| !root.is_null());
                suspects.extend(roots.map(Obj::upcast).filter(|&root| seen.insert(root)));
            }
        }
        suspects
    }

    /// What is inside an object moves with it into a world or out of one, and is not reported.
    fn add_tree(&mut self, objects: &Objects, top: Obj, walked: &mut HashSet<Obj>) {
        let mut level = vec![top];
        while !level.is_empty() {
            level.retain(|&object| walked.insert(object));
            level.iter().for_each(|&object| self.add_with_outers(objects, object));
            level = level.iter().flat_map(|&object| objects.subobjects(object)).collect();
        }
    }

    /// An actor's place is its root's, and its entity's components may follow anything inside it.
    fn add_with_outers(&mut self, objects: &Objects, object: Obj) {
        let component = object.cast::<Component>(objects);
        let former_owner = match component.filter(|_| object.world(objects) == self.world) {
            Some(component) => self.owners.insert(object, component.owning_actor(objects).upcast()),
            None => self.owners.remove(&object),
        };
        self.list.extend(former_owner);
        for outer in std::iter::successors(Some(object), |&inner| objects.outer(inner)) {
            self.list.push(outer);
            if outer.cast::<Actor>(objects).is_some() {
                break;
            }
        }
    }
}
