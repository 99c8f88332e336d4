//! Starting actors that have played before: those of a restored game, and of a level that is back.
//!
//! Their start-up hooks run again, since they build what is `transient`. All else that they do was
//! done the first time, and is in the *listed* objects already. So two things keep it from being done
//! twice:
//!
//! - *Claiming*: a hook that makes what it made before gets the listed object back.
//! - *Holding*: after each step of an actor, the listed objects get their values and bindings back,
//!   and the *twins* are destroyed: what hooks have made although the save no longer had it.

mod claims;
mod holding;

use std::collections::{HashMap, VecDeque};

use indexmap::IndexSet;
use uclass_core::extend::{ChangeReader, LeafSet, retype};
use uclass_core::{Obj, Objects, Weak};

use super::state::level_state_mut;
use super::{
    Flags, Stage, actor_state_mut, component_state_mut, components_in, record_of, record_of_mut,
    require_cleanup,
};
use crate::privileged::hooks::actor_hooks;
use crate::privileged::unchecked::{self, ObjectMap, Originals};
use crate::snapshot::{
    Fact, Severed, Snapshot, Spawned, keep_detached_place, keep_rootless_place, may_matter,
};
use crate::tick::saved::{Closures, SavedTicking, settle_timers};
use crate::world::{world_of, world_state_mut};
use crate::{Actor, AttachRule, Level, SceneComponent, World, scene};
pub use claims::redirect_references;
pub(crate) use claims::{Claim, Site, Wanted, is_repeating, is_resumed, note_spawn};
pub(super) use claims::{note_move, oversee, spare_members};
use holding::Fate;

/// Saved objects that are in place, and how they are to start. Build it with `..Default::default()`.
///
/// The lists have each object of the save with its outers before it, levels and components included.
/// Any other object is newer than the save, and starts as on a first load.
#[derive(Debug, Default)]
pub struct Resumption {
    /// Its handles lead to the listed objects.
    pub snapshot: Snapshot,
    /// Those that came from a file. They get `post_load`.
    pub placed: Vec<Obj>,
    /// Those that came from a class or a template. They start as after a spawn or `add_component`.
    pub made: Vec<Obj>,
    /// Those of both lists that stand for objects whose classes this program lacks. What the snapshot
    /// says of them goes into later snapshots too.
    pub placeholders: Vec<Obj>,
    /// For a save of format 1, the leaves that it has of each placed object. What start-up does to
    /// the others, and to all bindings, stays.
    pub only: Option<HashMap<Obj, LeafSet>>,
    /// What the timers of a [`Paused`](crate::persist::Paused) level call.
    pub closures: Closures,
}

/// What a restore could not make as it was saved.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RestoreReport {
    /// A message for each such thing.
    pub warnings: Vec<String>,
    /// The components whose attach parents are gone. Each stays where it was in the world, so its
    /// saved `attach_parent` must not be kept for a later save.
    pub detached: Vec<Obj<SceneComponent>>,
}

/// A resumption under way. Its world has it while hooks run.
pub(crate) struct Resuming {
    /// The world or the level that is starting.
    scope: Obj,
    /// False for a level whose objects have stayed in memory, which only claims.
    pub(super) holds: bool,
    to_list: std::iter::Chain<std::vec::IntoIter<Obj>, std::vec::IntoIter<Obj>>,
    placed_left: usize,
    listed: ObjectMap<Listed>,
    to_apply: std::vec::IntoIter<(Weak, Fact)>,
    /// The facts that are put in place once start-up is over.
    to_finish: VecDeque<(Weak, Fact)>,
    pub(super) placeholders: IndexSet<Obj>,
    only: Option<HashMap<Obj, LeafSet>>,
    closures: Closures,
    /// Tells what hooks make. There is one whenever they can run, since only a store that is watched
    /// asks its overseer and keeps originals.
    pub(super) reader: Option<ChangeReader>,
    /// Empty, and kept between steps for the sake of its memory.
    originals: Option<Originals>,
    /// What hooks have made.
    new: HashMap<Obj, Fate>,
    twins: Vec<Obj>,
    /// For each object whose hooks have spawned again, its earlier spawns that are unclaimed.
    offers: HashMap<Obj, VecDeque<(usize, Spawned)>>,
    /// For a save of format 1, the unclaimed actors that were made from each archetype.
    spawned_from: HashMap<Obj, VecDeque<Obj<Actor>>>,
    pub(super) report: RestoreReport,
}

/// What is known of a listed object.
#[derive(Default)]
struct Listed {
    is_made: bool,
    is_outside: bool,
    has_creation_time: bool,
    is_claimed: bool,
    rebuilds: bool,
    has_ended_bindings: bool,
    life_span: Option<f32>,
    ended_leaves: Option<Box<LeafSet>>,
    ticking: Option<Box<SavedTicking>>,
}

/// How an actor joins a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joining {
    /// As on a first load.
    Loaded,
    /// It has come from a file, and has its saved values.
    Placed,
    /// As a spawn.
    Made,
    Never,
}

impl Resuming {
    /// It takes the facts of `resumption`, and gives the rest of its snapshot back.
    pub(super) fn new(
        scope: Obj,
        resumption: Resumption,
        holds: bool,
    ) -> (Box<Resuming>, Snapshot) {
        let Resumption { mut snapshot, placed, made, placeholders, only, closures } = resumption;
        let resuming = Resuming {
            scope,
            holds,
            placed_left: placed.len(),
            to_list: placed.into_iter().chain(made),
            listed: ObjectMap::default(),
            to_apply: std::mem::take(&mut snapshot.facts.0).into_iter(),
            to_finish: VecDeque::new(),
            placeholders: placeholders.into_iter().collect(),
            only,
            closures,
            reader: None,
            originals: None,
            new: HashMap::new(),
            twins: Vec::new(),
            offers: HashMap::new(),
            spawned_from: HashMap::new(),
            report: RestoreReport::default(),
        };
        (Box::new(resuming), snapshot)
    }

    pub(super) fn is_listed(&self, object: Obj) -> bool {
        self.listed.get(object).is_some()
    }

    pub(super) fn is_made(&self, object: Obj) -> bool {
        self.listed.get(object).is_some_and(|listed| listed.is_made)
    }

    pub(super) fn has_creation_time(&self, level: Obj<Level>) -> bool {
        self.listed.get(level.upcast()).is_some_and(|listed| listed.has_creation_time)
    }

    /// Lists the next object of the resumption, and tells whether there was one.
    pub(super) fn list_next(&mut self, objects: &mut Objects) -> bool {
        let Some(object) = self.to_list.next() else { return false };
        let is_made = self.placed_left == 0;
        self.placed_left = self.placed_left.saturating_sub(1);
        self.listed.insert(objects, object, Listed { is_made, ..Listed::default() });
        if object.cast::<World>(objects).is_none() {
            unchecked::set_loaded(objects, object, is_made);
        }
        if is_made
            && self.only.is_some()
            && let Some((actor, archetype)) = object.cast(objects).zip(objects.archetype(object))
        {
            self.spawned_from.entry(archetype).or_default().push_back(actor);
        }
        true
    }

    /// Lists an object that has stayed in memory.
    pub(super) fn list(&mut self, objects: &Objects, object: Obj) {
        self.listed.insert(objects, object, Listed::default());
    }

    /// Puts the next fact in place or aside for later, and tells whether there was one.
    pub(super) fn apply_next(&mut self, objects: &mut Objects, world: Obj<World>) -> bool {
        let Some((object, fact)) = self.to_apply.next() else { return false };
        if let Fact::Severed(_) = fact {
            // Its child may be in another level, and so neither listed nor there.
            keep(objects, world, (object, fact));
        } else if let Some(object) = object.upgrade(objects) {
            self.apply(objects, world, object, fact);
        }
        true
    }

    fn apply(
        &mut self,
        objects: &mut Objects,
        world: Obj<World>,
        object: Obj,
        fact: Fact,
    ) -> Option<()> {
        let listed = self.listed.get_mut(object)?;
        let is_inert =
            record_of(objects, object).is_none() && object.cast::<Level>(objects).is_none();
        if is_inert && !matches!(fact, Fact::Timers(_) | Fact::Ticking(_)) {
            keep(objects, world, (object.downgrade(), fact));
            return None;
        }
        match fact {
            Fact::Outside => listed.is_outside = true,
            Fact::CreatedAt(time) => {
                // A level can move to another world, whose clock is behind.
                let time = time.min(world_state_mut(objects, world)?.clock.time);
                listed.has_creation_time = true;
                match level_state_mut(objects, retype(object)) {
                    Some(level) => level.entered_at = time,
                    None => actor_state_mut(objects, retype(object))?.creation_time = time,
                }
            }
            Fact::RemoteOwned => {
                actor_state_mut(objects, retype(object))?.record.flags |= Flags::REMOTE;
            }
            Fact::LifeSpan(seconds) => {
                let record = &mut actor_state_mut(objects, retype(object))?.record;
                (listed.life_span, record.extras_mut().life_span) = (Some(seconds), Some(seconds));
            }
            Fact::Registered => {
                component_state_mut(objects, retype(object))?.flags |= Flags::REGISTER_REQUESTED;
                require_cleanup(objects, retype(object));
            }
            Fact::Place(place) => {
                keep_detached_place(objects, retype(object), &place, &mut self.report);
            }
            Fact::Spawned(spawned) => {
                spawned.iter().for_each(|spawn| claims::track(objects, world, object, spawn));
                record_of_mut(objects, object)?.extras_mut().spawned = spawned;
            }
            Fact::Rebuilds => listed.rebuilds = true,
            Fact::EndedLeaf(path) => {
                let leaves = listed.ended_leaves.get_or_insert_default();
                unchecked::add_leaves_at(objects, object, &path, leaves);
            }
            Fact::EndedBindings => listed.has_ended_bindings = true,
            Fact::Ticking(ticking) => listed.ticking = Some(ticking),
            Fact::Timers(timers) => {
                timers.resume(objects, world, &mut self.closures, &self.placeholders);
            }
            Fact::Children(_) | Fact::Severed(_) => {
                self.to_finish.push_back((object.downgrade(), fact))
            }
        }
        Some(())
    }

    /// How the actor joins, and whether it has a creation time of its own.
    pub(super) fn joining(&self, actor: Obj<Actor>) -> (Joining, bool) {
        let Some(listed) = self.listed.get(actor.upcast()) else { return (Joining::Loaded, false) };
        // Format 1 has the creation time of each actor that is in the world.
        let is_unrecorded = self.only.is_some() && !listed.has_creation_time;
        let joining = match listed.is_made {
            _ if listed.is_outside => Joining::Never,
            true if is_unrecorded => Joining::Never,
            true => Joining::Made,
            false => Joining::Placed,
        };
        (joining, listed.has_creation_time)
    }

    /// Readies an actor for its start-up, once it has joined.
    pub(super) fn prepare(&mut self, objects: &mut Objects, object: Obj) {
        let is_held = self.holds && self.is_listed(object);
        let Some(actor) = object.cast::<Actor>(objects).filter(|_| is_held) else { return };
        // Set now, so that holding does not take it back.
        if actor_hooks(objects, actor).on_construction.is_some() {
            objects[actor].constructed = true;
        }
        if let Some(root) = scene::root_of(objects, actor)
            && !self.is_listed(root.upcast())
            && !objects.is_transient(root)
        {
            let listed = &self.listed;
            let is_saved = |object| listed.get(object).is_some();
            let is_placeholder = |object| self.placeholders.contains(&object);
            keep_rootless_place(
                objects,
                (actor, root),
                &is_saved,
                &is_placeholder,
                &mut self.report,
            );
        }
    }

    /// Gives an actor that has been through its start-up the life span that it had chosen.
    pub(super) fn restore_life_span(&self, objects: &mut Objects, actor: Obj<Actor>) {
        if let Some(listed) = self.listed.get(actor.upcast())
            && let Some(extras) =
                actor_state_mut(objects, actor).and_then(|state| state.record.extras.as_mut())
        {
            extras.life_span = listed.life_span;
        }
    }

    /// Has the saved timers of all inside `owner` take the place of those that start-up has set.
    pub(super) fn settle_timers(&mut self, objects: &mut Objects, world: Obj<World>, owner: Obj) {
        let started = |object| self.listed.get(object).is_some();
        settle_timers(objects, world, owner, &started, &mut self.report.warnings);
    }

    /// Gives an actor of a level its tick settings and prerequisites back.
    pub(super) fn resume_ticking(
        &mut self,
        objects: &mut Objects,
        world: Obj<World>,
        actor: Obj<Actor>,
    ) {
        let saved = self.listed.get_mut(actor.upcast()).and_then(|listed| listed.ticking.take());
        let started = |object| self.listed.get(object).is_some();
        let (none, warnings) = (SavedTicking::default(), &mut self.report.warnings);
        let saved = saved.as_deref().unwrap_or(&none);
        saved.resume(objects, world, actor, &started, &self.placeholders, warnings);
    }

    /// Gives a whole world its order of ticks back.
    pub(super) fn restore_ticking(
        &mut self,
        objects: &mut Objects,
        world: Obj<World>,
        saved: &SavedTicking,
    ) {
        let started = |object| self.listed.get(object).is_some();
        saved.restore(objects, world, &started, &self.placeholders, &mut self.report.warnings);
    }

    /// Has `finish_next` try the world's severed attachments too.
    pub(super) fn take_severed(&mut self, objects: &mut Objects, world: Obj<World>) {
        if let Some(state) = world_state_mut(objects, world) {
            let is_severed = |(_, fact): &mut (Weak, Fact)| matches!(fact, Fact::Severed(_));
            self.to_finish.extend(state.kept_facts.0.extract_if(.., is_severed));
        }
    }

    /// Puts the next attachment in place, and tells whether there was one.
    pub(super) fn finish_next(&mut self, objects: &mut Objects, world: Obj<World>) -> bool {
        let Some(next) = self.to_finish.pop_front() else { return false };
        match &next {
            (parent, Fact::Children(children)) => {
                let children = children.iter().filter_map(|child| child.upgrade(objects));
                let (children, parent) = (Vec::from_iter(children), parent.upgrade(objects));
                scene::order_children(objects, retype(parent.unwrap_or_default()), &children);
            }
            (child, Fact::Severed(severed)) => {
                let is_over = mend(objects, world, *child, severed).is_some();
                if !is_over && may_matter(objects, &next) {
                    keep(objects, world, next);
                }
            }
            _ => {}
        }
        true
    }

    pub(super) fn into_report(self) -> RestoreReport {
        self.report
    }

    /// Frees what is kept about an object. A level in slices does so one by one.
    pub(super) fn forget(&mut self, object: Obj) {
        self.listed.remove(object);
    }

    /// Has the components that `add_component` once made get `on_component_created` again.
    pub(super) fn uncreate_components(&self, objects: &mut Objects, actor: Obj<Actor>) {
        let components = components_in(objects, actor.upcast());
        let made: Vec<_> = components.filter(|&inner| self.is_made(inner.upcast())).collect();
        for component in made {
            if let Some(record) = component_state_mut(objects, component) {
                record.stage = Stage::None;
            }
        }
    }
}

fn keep(objects: &mut Objects, world: Obj<World>, fact: (Weak, Fact)) {
    if let Some(state) = world_state_mut(objects, world) {
        state.kept_facts.0.push(fact);
    }
}

/// Makes a severed attachment again unless its child has moved on. `None` if an end is not in `world`.
fn mend(objects: &mut Objects, world: Obj<World>, child: Weak, severed: &Severed) -> Option<()> {
    let child: Obj<SceneComponent> = child.upgrade(objects)?.cast(objects)?;
    let parent = severed.parent.upgrade(objects)?;
    [child, parent].iter().all(|&end| world_of(objects, end) == world).then_some(())?;
    if objects[child].attach_parent().is_null()
        && objects[child].relative_transform == severed.left_at
        && scene::attach(objects, child, parent, AttachRule::KeepRelative).is_ok()
    {
        objects[child].relative_transform = severed.relative_transform;
    }
    Some(())
}

/// Runs `work`, which must run no hook, with the resumption that `world` has now.
#[inline]
pub(super) fn with_resuming<R>(
    objects: &mut Objects,
    world: Obj<World>,
    work: impl FnOnce(&mut Resuming, &mut Objects) -> R,
) -> Option<R> {
    let mut resuming = world_state_mut(objects, world)?.resuming.take()?;
    let result = work(&mut resuming, objects);
    world_state_mut(objects, world)?.resuming = Some(resuming);
    Some(result)
}

/// Calls `visit` with `root` and each object inside it.
pub(super) fn for_tree(objects: &mut Objects, root: Obj, mut visit: impl FnMut(&mut Objects, Obj)) {
    let tree: smallvec::SmallVec<[Obj; 16]> = unchecked::inner_first(objects, root).collect();
    tree.into_iter().for_each(|object| visit(objects, object));
}
