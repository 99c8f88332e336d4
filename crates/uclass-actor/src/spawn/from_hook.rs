//! The spawns of start-up hooks. Each is noted, and gives the same actor when its hook runs again in a
//! restored game or a returning level.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, PropertyFlags};

use super::params::Request;
use super::steps::{Home, source_of};
use crate::lifecycle::{
    ActorScope, Claim, HookRunner, Site, Wanted, actor_state, level_state, note_spawn,
};
use crate::privileged::hooks::check_depth;
use crate::world::check_open;
use crate::{Actor, CollisionHandling, World, WorldError};

pub(super) enum Spawn<T> {
    New(T),
    /// It has yet to [`catch_up`].
    Claimed(Obj<Actor>),
}

/// Claims the actor, or else has `spawn_new` make it.
#[cold]
pub(super) fn spawn<T>(
    objects: &mut Objects,
    world: Obj<World>,
    request: &Request,
    site: Site,
    spawn_new: fn(&mut Objects, Obj<World>, Home, &Request) -> Result<T, WorldError>,
    actor_of: fn(&T) -> Obj<Actor>,
) -> Result<Spawn<T>, WorldError> {
    let home = Home::new(objects, check_open(objects, world)?, request);
    if request.transient {
        return spawn_new(objects, world, home, request).map(Spawn::New);
    }
    match claim(objects, world, home, request, site)? {
        Claim::Found(actor) => {
            set_transient_values(objects, actor, request)?;
            Ok(Spawn::Claimed(actor))
        }
        Claim::Twin => spawn_new(objects, world, home, &twin_of(request)).map(Spawn::New),
        Claim::New(position) => {
            let new = spawn_new(objects, world, home, request)?;
            note_spawn(objects, world, (site, actor_of(&new)), position);
            Ok(Spawn::New(new))
        }
    }
}

fn claim(
    objects: &mut Objects,
    world: Obj<World>,
    home: Home,
    request: &Request,
    site: Site,
) -> Result<Claim, WorldError> {
    check_depth()?;
    let name = request.name.as_ref().filter(|_| request.name_is_required);
    let name = home.level.zip(name.map(|name| name.lent()));
    Ok(Wanted { site, source: source_of(objects, request)?, name }.claim(objects, world))
}

/// The first spawn succeeded, so this one must too, whatever has taken its place or its name since.
fn twin_of(request: &Request) -> Box<Request> {
    let collision = Some(CollisionHandling::AlwaysSpawn);
    Box::new(Request { collision, name_is_required: false, ..request.clone() })
}

/// The actor has the request's other values from the first time, or what play has made of them.
fn set_transient_values(
    objects: &mut Objects,
    actor: Obj<Actor>,
    request: &Request,
) -> Result<(), WorldError> {
    for value in &request.values {
        let property = objects.class_info_of(actor).and_then(|class| value.property(class));
        if property.is_some_and(|property| property.flags().contains(PropertyFlags::TRANSIENT)) {
            value.apply(objects, actor)?;
        }
    }
    Ok(())
}

/// Takes a claimed actor as far as its level has come, as its spawn did.
#[cold]
pub(super) fn catch_up(objects: &mut Objects, actor: Obj<Actor>) {
    let world = actor_state(objects, actor).map_or(Obj::null(), |state| state.record.world);
    let level = objects.outer(actor).and_then(|level| level_state(objects, retype(level)));
    let Some(stage) = level.filter(|level| !level.is_leaving).map(|level| level.stage) else {
        return;
    };
    HookRunner::run_holding(objects, world, |runner| {
        runner.undo_changes_to(world, actor);
        let mut scope = ActorScope::new(runner.objects, actor, world);
        runner.register(&mut scope);
        runner.catch_up(&mut scope, stage);
    });
}
