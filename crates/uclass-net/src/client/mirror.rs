//! The client's copies of the server's actors, as they come and go.

use std::collections::BTreeMap;
use std::sync::Arc;

use uclass_actor::DestroyVeto;
use uclass_actor::prelude::*;
use uclass_core::extend::{ChangeReader, OwnedValue};
use uclass_core::{Class, Obj, ObjectChange, Objects, Root};

use super::levels::Arrival;
use super::panics::FirstPanic;
use super::smoothing::Glide;
use crate::bytes::{Decoded, malformed};
use crate::directory::{Directory, NetId, actor_of, descend, subobjects_of};
use crate::hash::HashMap;
use crate::messages::Spawn;
use crate::schema::{Layout, Layouts, Origin};
use crate::session::{Given, OutOfDate};
use crate::state::{Image, Node, PartHeader, Tick, patch};
use crate::watches::Watches;
use crate::{ClientId, DisconnectReason, NetError};

pub(super) struct Mirror {
    pub(super) directory: Directory,
    pub(super) layouts: Layouts,
    /// The levels that have not entered the world yet.
    pub(super) arrivals: BTreeMap<NetId, Arrival>,
    pub(super) proxies: HashMap<Obj<Actor>, Proxy>,
    /// The actor of each object that stands for one of the server's.
    pub(super) members: HashMap<Obj, Obj<Actor>>,
    /// The proxies whose objects may differ from their trees.
    pub(super) unsettled: Vec<Obj<Actor>>,
    /// The proxies that refer to a spawned actor, or into a level.
    pub(super) referrers: Watches<NetId, Obj<Actor>>,
    pub(super) glides: BTreeMap<Obj, Glide>,
    /// Counts the patches. Trees are stamped with it, since the server's ticks can come in any order.
    pub(super) stamp: Tick,
    pub(super) errors: Vec<NetError>,
    pub(super) panic: FirstPanic,
    /// On each proxy that has started, until the connection ends.
    pub(super) veto: Option<DestroyVeto>,
    archetypes: BTreeMap<u64, Archetype>,
    reader: ChangeReader,
}

/// One replicated actor.
pub(super) struct Proxy {
    /// What the server has said of it. A placed actor has none until it changes.
    pub(super) tree: Option<Node>,
    /// The server's tick of that.
    tick: Tick,
    pub(super) own: Part,
    pub(super) parts: BTreeMap<String, Part>,
    pub(super) stage: Stage,
    pub(super) is_unsettled: bool,
    /// Something that it refers to has come or gone.
    pub(super) must_relink: bool,
}

pub(super) enum Stage {
    Spawning(PendingSpawn),
    /// It is placed in that level, which has not started.
    Loaded(NetId),
    Started,
}

/// An actor or one of its subobjects.
pub(super) struct Part {
    /// Null for a subobject that a store of this role does not have.
    pub(super) object: Obj,
    pub(super) layout: Option<Arc<Layout>>,
    pub(super) serial: u64,
    /// The stamp up to which the tree has been written to it.
    pub(super) settled: Tick,
    /// For each field, the value that it is held to, if any.
    pub(super) values: Vec<Option<OwnedValue>>,
    pub(super) targets: Vec<(usize, NetId)>,
}

struct Archetype {
    origin: Origin,
    class: Class<Actor>,
    template: Option<Root<Actor>>,
    tree: Node,
}

impl Part {
    pub(super) fn new(objects: &Objects, layouts: &mut Layouts, object: Obj, serial: u64) -> Part {
        let layout = layouts.of(objects, object);
        let values = vec![None; layout.as_ref().map_or(0, |layout| layout.fields.len())];
        Part { object, layout, serial, settled: 0, values, targets: Vec::new() }
    }

    /// Holds it to the values that it has now.
    fn held_as_it_is(mut self, objects: &Objects) -> Part {
        for (value, field) in
            self.values.iter_mut().zip(self.layout.iter().flat_map(|layout| &layout.fields))
        {
            *value = objects.view(self.object, &field.path).ok().map(|view| view.to_owned_value());
        }
        self
    }
}

impl Mirror {
    pub(super) fn new(objects: &mut Objects, world: Obj<World>) -> Mirror {
        Mirror {
            directory: Directory::new(world),
            layouts: Layouts::default(),
            arrivals: BTreeMap::new(),
            proxies: HashMap::default(),
            members: HashMap::default(),
            unsettled: Vec::new(),
            referrers: Watches::default(),
            glides: BTreeMap::new(),
            stamp: 1,
            errors: Vec::new(),
            panic: FirstPanic::default(),
            veto: Some(DestroyVeto::new("only the server destroys a replicated actor")),
            archetypes: BTreeMap::new(),
            reader: ChangeReader::new(objects),
        }
    }

    pub(super) fn add_archetype(
        &mut self,
        objects: &mut Objects,
        number: u64,
        origin: Origin,
        bytes: &[u8],
    ) -> Result<(), DisconnectReason> {
        let (class, template) = origin.find(objects, &mut self.layouts)?;
        let layout = class.info(objects).map(|class| self.layouts.of_class(objects, class));
        let Some((class, layout)) =
            class.cast(objects).zip(layout.filter(|layout| layout.options.is_some()))
        else {
            return Ok(malformed("an archetype is of no replicated class")?);
        };
        let template = template
            .and_then(|template| template.cast::<Actor>(objects))
            .filter(|&template| objects.is_template(template));
        let (template, mut tree) =
            (template.map(|template| template.root(objects)), Node::default());
        patch::apply(&mut tree, layout.fields.len() + 1, bytes, self.stamp)?;
        self.archetypes.insert(number, Archetype { origin, class, template, tree });
        Ok(())
    }

    /// Makes a proxy of an actor that its level's file has just made.
    pub(super) fn add_placed(&mut self, objects: &Objects, actor: Obj<Actor>, level: NetId) {
        self.add_proxy(objects, actor, Stage::Loaded(level));
        let Some(proxy) = self.proxies.get_mut(&actor) else { return };
        let mut part =
            |object| Part::new(objects, &mut self.layouts, object, 0).held_as_it_is(objects);
        proxy.own = part(actor.upcast());
        for (object, path) in subobjects_of(objects, actor) {
            proxy.parts.insert(path, part(object));
            self.members.insert(object, actor);
        }
    }

    fn add_proxy(&mut self, objects: &Objects, actor: Obj<Actor>, stage: Stage) {
        let (own, parts) =
            (Part::new(objects, &mut self.layouts, actor.upcast(), 0), BTreeMap::new());
        self.proxies.insert(
            actor,
            Proxy {
                tree: None,
                tick: 0,
                own,
                parts,
                stage,
                is_unsettled: false,
                must_relink: false,
            },
        );
        self.members.insert(actor.upcast(), actor);
    }

    pub(super) fn spawn(
        &mut self,
        objects: &mut Objects,
        spawn: &Spawn<'_>,
        client: ClientId,
    ) -> Decoded {
        let Some(archetype) = self.archetypes.get(&spawn.archetype) else {
            return malformed("an archetype is missing");
        };
        let prefix = if spawn.is_named_by_class { archetype.origin.short_name() } else { "" };
        let (name, mut tree) = (format!("{prefix}{}", spawn.name), archetype.tree.clone());
        let inherited: Vec<String> = Image::parts_of(&tree)?
            .keys()
            .map(|path| String::from_utf8_lossy(path).into())
            .collect();
        let len = tree.items()?.len();
        self.stamp += 1;
        patch::apply(&mut tree, len, spawn.patch, self.stamp)?;

        let placed = self.directory.placed(spawn.level, &name).filter(|_| spawn.is_placed);
        let known =
            self.directory.actor(spawn.id).or(placed).filter(|actor| actor.is_valid(objects));
        let Some(actor) = known.or_else(|| self.start_spawn(objects, spawn, &name)) else {
            return Ok(());
        };
        let Some(proxy) = self.proxies.get_mut(&actor) else {
            return malformed("a placed actor is not replicated");
        };
        if proxy.tree.is_none() {
            // The server has no say in a subobject that only a client's store has.
            let listed = Image::parts_of(&tree)?;
            let is_servers = |path: &String| {
                listed.contains_key(path.as_bytes())
                    || inherited.contains(path)
                    || spawn.lost_parts.contains(&&**path)
            };
            proxy
                .parts
                .extract_if(.., |path, _| !is_servers(path))
                .for_each(|(_, part)| _ = self.members.remove(&part.object));
            let filed = listed.iter().filter(|(_, part)| {
                spawn.is_placed && PartHeader::of(part).is_ok_and(|header| header.serial == 0)
            });
            for path in inherited
                .iter()
                .cloned()
                .chain(filed.map(|(path, _)| String::from_utf8_lossy(path).into()))
            {
                let object =
                    descend(objects, actor, &path).filter(|_| !path.is_empty()).unwrap_or_default();
                self.members.extend((!object.is_null()).then_some((object, actor)));
                proxy
                    .parts
                    .entry(path)
                    .or_insert_with(|| Part::new(objects, &mut self.layouts, object, 0));
            }
        }
        // The new tree has the archetype's old stamps where it is like that.
        proxy
            .parts
            .values_mut()
            .chain([&mut proxy.own])
            .for_each(|part| part.settled = part.settled.min(1));
        (proxy.tree, proxy.tick) = (Some(tree), spawn.tick);
        match spawn.is_owner {
            true => _ = objects.insert_column(actor, Given(client)),
            false => _ = objects.remove_column::<Given>(actor),
        }
        if objects.remove_column::<OutOfDate>(actor).is_some() {
            report_change(objects, actor);
        }
        self.directory.add_actor(spawn.id, actor);
        self.unsettle(actor);
        self.relink(spawn.id);
        Ok(())
    }

    /// Spawns an actor as far as `post_actor_created`.
    fn start_spawn(
        &mut self,
        objects: &mut Objects,
        spawn: &Spawn<'_>,
        name: &str,
    ) -> Option<Obj<Actor>> {
        let archetype = self.archetypes.get(&spawn.archetype)?;
        let mut params = SpawnParams::<Actor>::new()
            .class(archetype.class)
            .remote_owned()
            .collision(CollisionHandling::AlwaysSpawn);
        if let Some(template) = &archetype.template {
            params = params.template(template.handle());
        }
        if let Some(level) = self.directory.level(spawn.level) {
            params = params.level(level);
        }
        if !name.is_empty() {
            params = params.unique_name(name);
        }
        let pending =
            self.panic.catch(|| self.directory.world.spawn_deferred_with(objects, params))?;
        let pending = pending.map_err(|error| self.report(name, error)).ok()?;
        let actor = pending.handle();
        self.add_proxy(objects, actor, Stage::Spawning(pending));
        Some(actor)
    }

    /// An update of an actor that is gone, or older than what the client has, is of no use.
    pub(super) fn update(&mut self, id: NetId, tick: Tick, bytes: &[u8]) -> Decoded {
        let Some(actor) = self.directory.actor(id) else { return Ok(()) };
        if let Some(Proxy { tree: Some(tree), tick: known, .. }) =
            self.proxies.get_mut(&actor).filter(|proxy| proxy.tick < tick)
        {
            (*known, self.stamp) = (tick, self.stamp + 1);
            patch::apply(tree, tree.items()?.len(), bytes, self.stamp)?;
            self.unsettle(actor);
        }
        Ok(())
    }

    /// Notes that the server does not keep a placed actor's copy up to date for now.
    pub(super) fn release(&self, objects: &mut Objects, actor: Obj<Actor>) {
        objects.remove_column::<Given>(actor);
        _ = objects.insert_column(actor, OutOfDate);
        report_change(objects, actor);
    }

    pub(super) fn destroy(&mut self, objects: &mut Objects, actor: Obj<Actor>) {
        DestroyVeto::lift(objects, actor);
        self.panic.catch(|| actor.destroy(objects));
        self.forget(actor);
    }

    pub(super) fn forget(&mut self, actor: Obj<Actor>) {
        self.relink_to(actor);
        self.directory.remove_actor(actor);
        self.referrers.set(actor, Vec::new());
        for part in self
            .proxies
            .remove(&actor)
            .into_iter()
            .flat_map(|proxy| proxy.parts.into_values().chain([proxy.own]))
        {
            self.members.remove(&part.object);
        }
    }

    pub(super) fn unsettle(&mut self, actor: Obj<Actor>) {
        if let Some(proxy) = self.proxies.get_mut(&actor)
            && !std::mem::replace(&mut proxy.is_unsettled, true)
        {
            self.unsettled.push(actor);
        }
    }

    /// Has the references to a spawned actor, or into a level, looked up again.
    pub(super) fn relink(&mut self, target: NetId) {
        for actor in self.referrers.of(target).collect::<Vec<_>>() {
            if let Some(proxy) = self.proxies.get_mut(&actor) {
                proxy.must_relink = true;
            }
            self.unsettle(actor);
        }
    }

    pub(super) fn relink_to(&mut self, actor: Obj<Actor>) {
        let level = self.directory.place_of(actor).map(|(level, _)| level);
        self.directory.id_of(actor).into_iter().chain(level).for_each(|target| self.relink(target));
    }

    /// Takes back what the client's own code has done to the server's objects, and destroys what it has
    /// made that only the server may make.
    pub(super) fn review_local_changes(&mut self, objects: &mut Objects) {
        for change in self.reader.read(objects) {
            match change {
                ObjectChange::Changed(object) | ObjectChange::Created(object)
                    if let Some(&actor) = self.members.get(&object) =>
                {
                    self.unsettle(actor);
                }
                ObjectChange::Created(object) | ObjectChange::Relocated(object) => {
                    self.remove_stand_in(objects, object)
                }
                ObjectChange::Destroyed(object) if let Some(&actor) = self.members.get(&object) => {
                    match actor.is_valid(objects) {
                        true => self.make_again(actor, object),
                        false => self.forget(actor),
                    }
                }
                _ => {}
            }
        }
    }

    /// Has a destroyed subobject made anew from what the server has said of it.
    fn make_again(&mut self, actor: Obj<Actor>, object: Obj) {
        if let Some(proxy) = self.proxies.get_mut(&actor).filter(|proxy| proxy.tree.is_some()) {
            proxy.parts.retain(|_, part| part.object != object);
            self.members.remove(&object);
            self.unsettle(actor);
        }
    }

    /// Lets changes go unreviewed, once there is no server to follow.
    pub(super) fn ignore_local_changes(&self, objects: &mut Objects) {
        self.reader.read(objects);
    }

    pub(super) fn remove_stand_in(&mut self, objects: &mut Objects, object: Obj) {
        // A level's actors are made outside the world, and are not reported when it enters.
        for actor in object
            .cast::<Level>(objects)
            .map(|level| level.level_actors::<Actor>(objects))
            .into_iter()
            .flatten()
        {
            self.remove_stand_in(objects, actor.upcast());
        }
        let Some(actor) = actor_of(objects, object).filter(|_| !self.members.contains_key(&object))
        else {
            return;
        };
        let Some(layout) = self
            .layouts
            .of(objects, object)
            .filter(|_| object.world(objects) == self.directory.world)
        else {
            return;
        };
        if layout.options.is_some() || layout.is_marked() && self.proxies.contains_key(&actor) {
            self.panic.catch(|| object.destroy(objects));
        }
    }

    pub(super) fn report(&mut self, object: &str, reason: impl ToString) {
        self.errors.push(NetError::Object { object: object.into(), reason: reason.to_string() });
    }
}

/// A column is no change by itself, and a renderer that follows the changes has to hear of this one.
fn report_change(objects: &mut Objects, actor: Obj<Actor>) {
    _ = actor.get_mut(objects);
}
