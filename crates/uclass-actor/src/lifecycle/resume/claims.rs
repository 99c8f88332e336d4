//! Noting what start-up hooks spawn, and giving it back to them when they run again.

use std::panic::Location;

use uclass_core::extend::retype;
use uclass_core::{Name, Obj, Objects, Weak};

use super::{Listed, Resuming, for_tree, with_resuming};
use crate::handles::enclosing;
use crate::lifecycle::{actor_state, record_of, record_of_mut, require_cleanup};
use crate::privileged::unchecked::{self, Overseer};
use crate::snapshot::Spawned;
use crate::world::{world_state, world_state_mut};
use crate::{Actor, Level, World, WorldKind, tick};

/// The place in the source from which a spawn is called.
pub(crate) type Site = &'static Location<'static>;

fn number_of(site: Site) -> u32 {
    site.line().wrapping_mul(256).wrapping_add(site.column())
}

/// What a start-up hook asks to have spawned.
pub(crate) struct Wanted {
    pub(crate) site: Site,
    /// The CDO, archetype or live actor to copy.
    pub(crate) source: Obj<Actor>,
    /// The name, if it must have that one, with its level.
    pub(crate) name: Option<(Obj<Level>, Name)>,
}

/// The answer to that.
pub(crate) enum Claim {
    /// The hook spawned this actor before.
    Found(Obj<Actor>),
    /// The actor is spawned, and destroyed at the end of the step.
    Twin,
    /// The actor is spawned and noted, in place of the note at this position if there is one.
    New(Option<usize>),
}

impl Wanted {
    /// To be called while a start-up hook of `world` is running.
    pub(crate) fn claim(&self, objects: &mut Objects, world: Obj<World>) -> Claim {
        let starter = starter_of(objects, world);
        let claim = with_resuming(objects, world, |resuming, objects| {
            resuming.claim_actor(objects, world, starter, self)
        });
        claim.unwrap_or(Claim::New(None))
    }

    fn is_met_by(&self, objects: &Objects, world: Obj<World>, actor: Obj<Actor>) -> bool {
        let record = actor_state(objects, actor).map(|state| &state.record);
        record.is_some_and(|record| record.is_active() && record.world == world)
            && match objects.is_template(self.source) {
                true => objects.archetype(actor) == Some(self.source.upcast()),
                false => objects.class_of(actor) == objects.class_of(self.source),
            }
    }
}

impl Resuming {
    fn claim_actor(
        &mut self,
        objects: &Objects,
        world: Obj<World>,
        starter: Obj,
        wanted: &Wanted,
    ) -> Claim {
        let repeats = self.repeats(objects, starter);
        if !repeats && !self.is_listed(starter) {
            return Claim::New(None);
        }
        let fits = |actor| wanted.is_met_by(objects, world, actor);
        let listed = &self.listed;
        let is_free = |&actor: &Obj<Actor>| {
            listed.get(actor.upcast()).is_some_and(|listed| !listed.is_claimed) && fits(actor)
        };
        let named = wanted.name.and_then(|(level, name)| objects.subobject_named(level, name));
        let named = named.map(retype).filter(is_free);

        let offers = self.offers.entry(starter).or_insert_with(|| {
            let extras = record_of(objects, starter).and_then(|record| record.extras.as_ref());
            extras
                .into_iter()
                .flat_map(|extras| extras.spawned.iter().copied())
                .enumerate()
                .collect()
        });
        let find = |test: &dyn Fn(&Spawned) -> bool| offers.iter().position(|offer| test(&offer.1));
        let may_be = |offer: &Spawned| offer.actor.upgrade(objects).is_none_or(fits);
        let at = match named {
            Some(named) => find(&|offer| offer.actor == named.downgrade()),
            // A patch of the program moves the sites, and then the order has to do.
            None => find(&|offer| offer.site == number_of(wanted.site) && may_be(offer))
                .or_else(|| find(&may_be)),
        };
        let offer = at.and_then(|at| offers.remove(at));

        let found =
            named.or(offer.and_then(|(_, offer)| offer.actor.upgrade(objects))).or_else(|| {
                let unclaimed = self.spawned_from.get_mut(&wanted.source.upcast());
                let unclaimed = unclaimed.filter(|_| wanted.name.is_none())?;
                std::iter::from_fn(|| unclaimed.pop_front()).find(is_free)
            });
        match found {
            Some(actor) => {
                if self.holds && !self.is_listed(actor.upcast()) {
                    self.hold_outsider(objects, actor);
                }
                if let Some(listed) = self.listed.get_mut(actor.upcast()) {
                    listed.is_claimed = true;
                }
                Claim::Found(actor)
            }
            None if repeats => Claim::Twin,
            None => Claim::New(offer.map(|(position, _)| position)),
        }
    }

    /// An actor in another level has played on meanwhile, and is not to be set up again either. Its
    /// bindings are left to the hook, since an end hook may have removed them.
    fn hold_outsider(&mut self, objects: &Objects, actor: Obj<Actor>) {
        for object in unchecked::inner_first(objects, actor.upcast()) {
            if !objects.is_transient(object) {
                self.listed.insert(
                    objects,
                    object,
                    Listed { has_ended_bindings: true, ..Listed::default() },
                );
            }
        }
    }
}

/// The actor or the component whose start-up hook is running innermost, or null.
fn starter_of(objects: &Objects, world: Obj<World>) -> Obj {
    world_state(objects, world).map_or(Obj::null(), |state| state.starter)
}

/// Notes that the running start-up hook has spawned `actor`.
pub(crate) fn note_spawn(
    objects: &mut Objects,
    world: Obj<World>,
    (site, actor): (Site, Obj<Actor>),
    position: Option<usize>,
) -> Option<()> {
    // An editor constructs its actors again and again, and never resumes them.
    let starter = world_state(objects, world).filter(|own| own.kind != WorldKind::Editor)?.starter;
    let note = Spawned { actor: actor.downgrade(), site: number_of(site) };
    let spawned = &mut record_of_mut(objects, starter)?.extras_mut().spawned;
    match position.and_then(|position| spawned.get_mut(position)) {
        Some(old) => *old = note,
        None => spawned.push(note),
    }
    track(objects, world, starter, &note);
    Some(())
}

/// Makes sure that snapshots and `redirect_references` find a note of `starter`.
pub(super) fn track(objects: &mut Objects, world: Obj<World>, starter: Obj, note: &Spawned) {
    if starter.cast::<Actor>(objects).is_none() {
        require_cleanup(objects, retype(starter));
    }
    let actor = note.actor.upgrade(objects).unwrap_or_default();
    if let Some(record) = record_of_mut(objects, actor.upcast()) {
        record.extras_mut().spawner = starter;
    }
    if objects.outer(actor) != enclosing::<Level>(objects, starter).map(Obj::upcast) {
        note_far(objects, world, starter);
    }
}

/// For an actor that has left its level, and with it what it has spawned or the one that spawned it.
pub(in crate::lifecycle) fn note_move(objects: &mut Objects, world: Obj<World>, actor: Obj<Actor>) {
    for_tree(objects, actor.upcast(), |objects, object| {
        let Some(extras) = record_of(objects, object).and_then(|record| record.extras.as_ref())
        else {
            return;
        };
        let starters = [(!extras.spawned.is_empty()).then_some(object), Some(extras.spawner)];
        starters.into_iter().flatten().for_each(|starter| note_far(objects, world, starter));
    });
}

fn note_far(objects: &mut Objects, world: Obj<World>, starter: Obj) {
    if starter.is_valid(objects)
        && let Some(state) = world_state_mut(objects, world)
    {
        let mut far = std::mem::take(&mut state.far_spawners);
        if far.len() == far.capacity() {
            far.retain(|starter| starter.is_valid(objects));
            far.reserve(far.len());
        }
        far.insert(starter);
        if let Some(state) = world_state_mut(objects, world) {
            state.far_spawners = far;
        }
    }
}

/// Shows `new` each handle that `world` keeps outside any property and that may lead into another
/// level, and replaces those for which it gives an object.
pub fn redirect_references(
    objects: &mut Objects,
    world: Obj<World>,
    new: &dyn Fn(Weak) -> Option<Obj>,
) {
    tick::saved::redirect(objects, world, new);
    if let Some(state) = world_state_mut(objects, world) {
        state.kept_facts.redirect(new);
    }
    let far = world_state(objects, world).map(|state| state.far_spawners.clone());
    for starter in far.into_iter().flatten() {
        let extras = record_of_mut(objects, starter).and_then(|record| record.extras.as_mut());
        for note in extras.into_iter().flat_map(|extras| &mut extras.spawned) {
            if let Some(actor) = new(note.actor.upcast()) {
                note.actor = retype(actor).downgrade();
            }
        }
    }
}

fn resuming_of(objects: &Objects, world: Obj) -> Option<&Resuming> {
    world_state(objects, retype(world))?.resuming.as_deref()
}

/// For an object that the running resumption lists, whether its values are held.
pub(crate) fn is_resumed(objects: &Objects, world: Obj<World>, object: Obj) -> Option<bool> {
    let resuming = resuming_of(objects, world.upcast())?;
    resuming.is_listed(object).then_some(resuming.holds)
}

/// Whether the running hook has run before, so that what it does to listed objects is put back.
pub(crate) fn is_repeating(objects: &Objects, world: Obj<World>) -> bool {
    let resuming = resuming_of(objects, world.upcast());
    resuming.is_some_and(|resuming| resuming.repeats(objects, starter_of(objects, world)))
}

/// Has the store give listed subobjects back to the hooks that make them again, and spare those that
/// are held. It returns the overseer from before.
pub(in crate::lifecycle) fn oversee(objects: &mut Objects, world: Obj<World>) -> Option<Overseer> {
    let overseer = Overseer {
        holder: world.upcast(),
        spares: |objects, world, object| is_resumed(objects, retype(world), object) == Some(true),
        // A level has many objects, and its actors are claimed by their spawns.
        offers: |objects, world, outer| {
            is_resumed(objects, retype(world), outer).is_some()
                && outer.cast::<Level>(objects).is_none()
        },
        claims: |objects, world, object| {
            let starter = starter_of(objects, retype(world));
            let claim = with_resuming(objects, retype(world), |resuming, objects| {
                let may_claim = resuming.is_listed(starter) || resuming.repeats(objects, starter);
                let listed = resuming.listed.get_mut(object).filter(|_| may_claim);
                listed.is_some_and(|listed| !std::mem::replace(&mut listed.is_claimed, true))
            });
            claim == Some(true)
        },
    };
    unchecked::set_overseer(objects, Some(overseer))
}

/// Has the store spare the actors of `world`. It returns the overseer from before.
pub(in crate::lifecycle) fn spare_members(
    objects: &mut Objects,
    world: Obj<World>,
) -> Option<Overseer> {
    let overseer = Overseer {
        holder: world.upcast(),
        spares: |objects, world, actor| {
            actor_state(objects, retype(actor))
                .is_some_and(|own| own.record.world.upcast() == world)
        },
        offers: |_, _, _| false,
        claims: |_, _, _| false,
    };
    unchecked::set_overseer(objects, Some(overseer))
}
