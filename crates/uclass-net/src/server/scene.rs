//! Following the server's world. An update looks only at the objects that the store says have changed.

use std::sync::Arc;

use uclass_actor::prelude::*;
use uclass_core::extend::ChangeReader;
use uclass_core::{Obj, ObjectChange, Objects};

use super::grid::{Grid, Spot};
use super::levels::OpenLevel;
use super::replica::{Archetype, Patches, Replica, Replicas, Slot, Work};
use crate::NetError;
use crate::directory::{Directory, NetId, actor_of};
use crate::hash::HashMap;
use crate::schema::{Layout, Layouts, Origin};
use crate::session::{owners, owning_client};
use crate::state::{Image, Node, Survey, Tick};
use crate::stats::Tally;
use crate::watches::Watches;

pub(super) struct Scene {
    pub(super) tick: Tick,
    pub(super) directory: Directory,
    pub(super) layouts: Layouts,
    /// The persistent one first.
    pub(super) levels: Vec<OpenLevel>,
    pub(super) replicas: Replicas,
    pub(super) archetypes: Vec<Archetype>,
    pub(super) grid: Grid,
    /// The homes of the placed replicas.
    pub(super) homes: Grid,
    pub(super) patches: Patches,
    pub(super) news: News,
    pub(super) tally: Tally,
    pub(super) errors: Vec<NetError>,
    /// The replica of each replicated actor and of each of its subobjects.
    pub(super) members: HashMap<Obj, Slot>,
    /// The actors that may have to get a replica.
    pub(super) newcomers: Vec<Obj<Actor>>,
    reader: ChangeReader,
    last_id: NetId,
    archetype_numbers: HashMap<(String, u64), usize>,
    /// The replicas that have a reference to an object, and so change when its name does.
    referrers: Watches<Obj, Slot>,
    /// The replicas whose client or location depends on an object: its chains of owners and attach parents.
    dependants: Watches<Obj, Slot>,
    /// The replicas that are attached to each.
    pub(super) riders: Watches<Slot, Slot>,
    /// The replicas that have work.
    busy: Vec<Slot>,
}

/// What this update has found, for each client to follow.
#[derive(Default)]
pub(super) struct News {
    /// With their priorities.
    pub(super) changed: Vec<(Slot, f32)>,
    /// Those that may have become relevant or irrelevant, or have another owner.
    pub(super) to_review: Vec<Slot>,
    /// Where those with a distance have moved to.
    pub(super) spots: Vec<Spot>,
    /// Each with the level whose file had it until now, if any.
    pub(super) moved: Vec<(Slot, Option<NetId>)>,
    pub(super) removed: Vec<Slot>,
}

impl Scene {
    pub(super) fn new(objects: &mut Objects, world: Obj<World>) -> Scene {
        Scene {
            tick: 0,
            directory: Directory::new(world),
            layouts: Layouts::default(),
            levels: Vec::new(),
            replicas: Replicas::default(),
            archetypes: Vec::new(),
            grid: Grid::default(),
            homes: Grid::default(),
            patches: Patches::default(),
            news: News::default(),
            tally: Tally::default(),
            errors: Vec::new(),
            members: HashMap::default(),
            newcomers: Vec::new(),
            reader: ChangeReader::new(objects),
            last_id: 0,
            archetype_numbers: HashMap::default(),
            referrers: Watches::default(),
            dependants: Watches::default(),
            riders: Watches::default(),
            busy: Vec::new(),
        }
    }

    /// Finds what has happened since the last update. `regiven` are the actors that have another client.
    pub(super) fn scan(&mut self, objects: &mut Objects, regiven: &[Obj<Actor>]) {
        self.tick += 1;
        self.patches.clear();
        for change in self.reader.read(objects) {
            self.note(objects, change);
        }
        regiven.iter().for_each(|actor| self.note(objects, ObjectChange::Changed(actor.upcast())));
        self.follow_levels(objects);

        // All actors get their names before any reference is looked at.
        let mut next = 0;
        while let Some(&slot) = self.busy.get(next) {
            if self.replicas[slot].work == Work::Restructure {
                self.relocate(objects, slot);
            }
            next += 1;
        }
        std::mem::take(&mut self.newcomers)
            .into_iter()
            .for_each(|actor| self.admit(objects, actor));
        std::mem::take(&mut self.busy).into_iter().for_each(|slot| self.compare(objects, slot));
        // A packet has each id as a step from the last.
        self.news.changed.sort_by_key(|&(slot, _)| self.replicas[slot].id);
    }

    /// Forgets this update's news, and the replicas that it has removed.
    pub(super) fn finish_update(&mut self) {
        for slot in std::mem::take(&mut self.news).removed {
            self.referrers.set(slot, Vec::new());
            self.dependants.set(slot, Vec::new());
            self.riders.set(slot, Vec::new());
            self.replicas.remove(slot);
        }
    }

    fn note(&mut self, objects: &Objects, change: ObjectChange) {
        let (object, work) = match change {
            ObjectChange::Changed(object) => (object, Work::Compare),
            ObjectChange::Created(object)
            | ObjectChange::Relocated(object)
            | ObjectChange::Destroyed(object) => {
                self.note_new_name(object);
                if let Some(actor) = actor_of(objects, object) {
                    match self.members.get(&actor.upcast()) {
                        Some(&slot) => self.assign(slot, Work::Restructure),
                        None => self.newcomers.extend((object == actor.upcast()).then_some(actor)),
                    }
                }
                (object, Work::Restructure)
            }
            _ => return,
        };
        if let Some(&slot) = self.members.get(&object) {
            let fits =
                self.replicas[slot].image.layout.fits(objects, self.replicas[slot].actor.upcast());
            self.assign(slot, if fits { work } else { Work::Restructure });
        }
        self.dependants
            .of(object)
            .for_each(|slot| assign(&mut self.replicas, &mut self.busy, slot, Work::Compare));
    }

    pub(super) fn note_new_name(&mut self, object: Obj) {
        self.referrers
            .of(object)
            .for_each(|slot| assign(&mut self.replicas, &mut self.busy, slot, Work::Compare));
    }

    pub(super) fn assign(&mut self, slot: Slot, work: Work) {
        assign(&mut self.replicas, &mut self.busy, slot, work);
    }

    /// Has a level's actors be sent as if they had changed, for a client whose load of it has other values.
    pub(super) fn doubt_level(&mut self, level: NetId) {
        let inside = self
            .replicas
            .iter()
            .filter(|(_, replica)| replica.level == level && replica.is_pristine);
        for slot in inside.map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.replicas[slot].is_pristine = false;
            self.news.to_review.push(slot);
        }
    }

    pub(super) fn new_id(&mut self) -> NetId {
        self.last_id += 1;
        self.last_id
    }

    fn level_of(&self, objects: &Objects, actor: Obj<Actor>) -> Option<NetId> {
        self.directory.level_id(objects.outer(actor)?)
    }

    /// Follows an actor that has been destroyed, has left its level, or has another class.
    fn relocate(&mut self, objects: &Objects, slot: Slot) {
        let Replica { actor, level: old_level, ref image, .. } = self.replicas[slot];
        let level =
            self.level_of(objects, actor).filter(|_| image.layout.fits(objects, actor.upcast()));
        if level == Some(old_level) {
            return;
        }
        self.note_new_name(actor.upcast());
        if let Some((_, name)) = self.directory.displace(actor)
            && let Some(open) = self.levels.iter_mut().find(|open| open.id == old_level)
        {
            open.gone.push(name);
        }
        let replica = &mut self.replicas[slot];
        if let Some(home) = replica.home.take() {
            self.homes.remove(home);
        }
        if let Some(level) = level {
            self.news.moved.push((slot, replica.filed_parts.take().map(|_| old_level)));
            self.news.to_review.push(slot);
            (replica.level, replica.is_pristine) = (level, false);
            return;
        }
        replica.work = Work::Remove;
        if let Some(spot) = replica.spot.take() {
            self.grid.remove(spot);
        }
        forget_parts(&mut self.members, replica, slot);
        self.members.remove(&actor.upcast());
        self.directory.remove_actor(actor);
        self.news.removed.push(slot);
        // One whose class has been redefined starts again.
        self.newcomers.push(actor);
    }

    fn admit(&mut self, objects: &Objects, actor: Obj<Actor>) {
        let Some(level) =
            self.level_of(objects, actor).filter(|_| !self.members.contains_key(&actor.upcast()))
        else {
            return;
        };
        let Some(layout) = self.layouts.of_replicated(objects, actor) else { return };
        match actor.actor_status(objects).is_some_and(|status| status.is_finished) {
            true => self.add_replica(objects, actor, level, layout, None),
            false => self.newcomers.push(actor),
        }
    }

    /// `filed` is the actor's tree and its location, as its level's file has it.
    pub(super) fn add_replica(
        &mut self,
        objects: &Objects,
        actor: Obj<Actor>,
        level: NetId,
        layout: Arc<Layout>,
        filed: Option<(Node, [f32; 3])>,
    ) {
        let (filed, location) = filed.unzip();
        let (id, archetype) = (self.new_id(), self.archetype_of(objects, actor, &layout));
        let paths = |tree| Image::parts_of(tree).into_iter().flat_map(|parts| parts.keys());
        let filed_parts = filed
            .as_ref()
            .map(|tree| paths(tree).map(|path| String::from_utf8_lossy(path).into()).collect());
        self.tally.add(&layout);
        let slot = self.replicas.insert(Replica {
            id,
            actor,
            level,
            options: layout.options.unwrap_or_default(),
            class: layout.number,
            archetype,
            is_pristine: filed.is_some(),
            image: Image::new(
                filed.unwrap_or_else(|| self.archetypes[archetype].tree.clone()),
                layout,
            ),
            filed_parts,
            owner: None,
            spot: None,
            home: None,
            carrier: None,
            work: Work::Nothing,
            last_patch: (0, 0),
        });
        let replica = &mut self.replicas[slot];
        if let Some((location, distance)) = location.zip(replica.options.distance) {
            self.homes.insert(*replica.home.insert(Spot { slot, location, distance }));
        }
        self.members.insert(actor.upcast(), slot);
        self.directory.add_actor(id, actor);
        self.note_new_name(actor.upcast());
        self.assign(slot, Work::Restructure);
        self.news.to_review.push(slot);
    }

    fn archetype_of(
        &mut self,
        objects: &Objects,
        actor: Obj<Actor>,
        layout: &Arc<Layout>,
    ) -> usize {
        // By its path, since a template gets another handle each time that its file is loaded.
        let (origin, template) = Origin::of(objects, actor.upcast(), layout);
        *self.archetype_numbers.entry((origin.template.clone(), layout.stamp)).or_insert_with(
            || {
                // All clients get this tree, so it refers to nothing in the world.
                let nowhere = Directory::new(Obj::null());
                let template = template.cast(objects).unwrap_or_default();
                let tree = Survey::new(objects, &nowhere, &mut self.layouts, 0)
                    .original(template, Arc::clone(layout));
                self.archetypes.push(Archetype { origin, tree });
                self.archetypes.len() - 1
            },
        )
    }

    /// Brings a replica up to date with its actor.
    fn compare(&mut self, objects: &Objects, slot: Slot) {
        let replica = &mut self.replicas[slot];
        if replica.work == Work::Remove {
            return;
        }
        let mut survey = Survey::new(objects, &self.directory, &mut self.layouts, self.tick);
        survey.tally = Some(&mut self.tally);
        let mut has_config = false;
        if replica.work == Work::Restructure || !replica.image.parts_fit(objects) {
            forget_parts(&mut self.members, replica, slot);
            replica.image.list_parts(&mut survey, replica.actor, false);
            self.members.extend(replica.image.parts.iter().map(|part| (part.object, slot)));
            has_config = replica.image.has_config();
        }
        replica.image.update(&mut survey, replica.actor);
        replica.work = Work::Nothing;
        self.errors.append(&mut survey.errors);
        self.referrers.set(slot, survey.targets);

        let has_changed = replica.image.root.changed == self.tick;
        if has_changed {
            self.news.changed.push((slot, replica.options.priority));
        }
        let before = (replica.owner, replica.carrier, replica.is_pristine);
        let carrier = replica
            .actor
            .attach_parent_actor(objects)
            .and_then(|parent| self.members.get(&parent.upcast()));
        replica.carrier = carrier.copied().filter(|&carrier| carrier != slot);
        self.riders.set(slot, replica.carrier.into_iter().collect());
        replica.owner = owning_client(objects, replica.actor);
        replica.is_pristine &= !has_changed && !has_config && replica.owner.is_none();
        let mut sources: Vec<Obj> =
            owners(objects, replica.actor).skip(1).map(Obj::upcast).collect();
        if let Some(distance) = replica.options.distance {
            sources.extend(attach_parents(objects, replica.actor));
            let spot = Spot {
                slot,
                location: replica.actor.actor_location(objects).unwrap_or_default(),
                distance,
            };
            if replica.spot != Some(spot) {
                replica.spot.replace(spot).into_iter().for_each(|old| self.grid.remove(old));
                self.grid.insert(spot);
                self.news.spots.push(spot);
            }
        }
        self.dependants.set(slot, sources);
        if before != (replica.owner, replica.carrier, replica.is_pristine) {
            self.news.to_review.push(slot);
        }
    }
}

fn assign(replicas: &mut Replicas, busy: &mut Vec<Slot>, slot: Slot, work: Work) {
    let replica = &mut replicas[slot];
    if replica.work == Work::Nothing {
        busy.push(slot);
    }
    replica.work = replica.work.max(work);
}

/// A subobject that has moved may be another replica's by now.
fn forget_parts(members: &mut HashMap<Obj, Slot>, replica: &Replica, slot: Slot) {
    for part in &replica.image.parts {
        if members.get(&part.object) == Some(&slot) {
            members.remove(&part.object);
        }
    }
}

/// What the actor's root hangs from, as far as any game nests that.
fn attach_parents(objects: &Objects, actor: Obj<Actor>) -> impl Iterator<Item = Obj> {
    const LONGEST_CHAIN: usize = 256;
    let parent = |&child: &Obj<SceneComponent>| {
        Some(objects.get(child)?.attach_parent()).filter(|parent| !parent.is_null())
    };
    std::iter::successors(actor.root_component(objects), parent)
        .skip(1)
        .take(LONGEST_CHAIN)
        .map(Obj::upcast)
}
