//! The work of a spawn that is not a hook: checking, creating and placing.

use uclass_core::extend::retype;
use uclass_core::{Class, NewObject, Obj, Objects};

use super::ScaleMethod;
use super::from_hook::{self, Spawn};
use super::params::Request;
use crate::collision::find_place;
use crate::error::check_instance;
use crate::handles::path_of;
use crate::lifecycle::{
    ActorScope, Flags, HookRunner, Site, Stage, actor_state, actor_state_mut, components_in,
    level_state,
};
use crate::privileged::hooks::check_depth;
use crate::privileged::unchecked;
use crate::world::{WorldState, check_open, is_game};
use crate::{
    Actor, AttachRule, CollisionHandling, Level, SceneComponent, Transform, World, WorldError,
    WorldEvent, scene,
};

/// What a deferred spawn remembers for `finish`.
pub(super) struct Unfinished {
    pub(super) actor: Obj<Actor>,
    class: Class<Actor>,
    transform: Transform,
    /// The root's transform before the spawn placed it.
    default: Transform,
    scale_method: ScaleMethod,
    collision: Option<CollisionHandling>,
    no_fail: bool,
    /// The actor is one that a start-up hook has claimed, and was finished long ago.
    is_claimed: bool,
}

/// A spawn that has passed its checks.
struct SpawnPlan {
    world: Obj<World>,
    level: Obj<Level>,
    stage: Stage,
    time: f64,
    /// The CDO, archetype or live actor to copy.
    source: Obj<Actor>,
    is_from_live: bool,
    /// Where collision handling has put the root.
    adjusted: Option<[f32; 3]>,
}

pub(super) fn spawn(
    objects: &mut Objects,
    world: Obj<World>,
    request: &Request,
    site: Site,
) -> Result<Obj<Actor>, WorldError> {
    let state = check_open(objects, world)?;
    if !state.starter.is_null() {
        return spawn_from_hook(objects, world, request, site);
    }
    let home = Home::new(objects, state, request);
    spawn_at(objects, world, home, request)
}

#[cold]
fn spawn_from_hook(
    objects: &mut Objects,
    world: Obj<World>,
    request: &Request,
    site: Site,
) -> Result<Obj<Actor>, WorldError> {
    match from_hook::spawn(objects, world, request, site, spawn_at, |&actor| actor)? {
        Spawn::New(actor) => Ok(actor),
        Spawn::Claimed(actor) => {
            from_hook::catch_up(objects, actor);
            Ok(actor)
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn spawn_at(
    objects: &mut Objects,
    world: Obj<World>,
    home: Home,
    request: &Request,
) -> Result<Obj<Actor>, WorldError> {
    let plan = SpawnPlan::new(objects, world, home, request)?;
    let actor = HookRunner::run_holding(objects, world, |runner| {
        let (actor, _) = plan.start(runner, request, Flags::empty())?;
        Ok::<_, WorldError>(abandon_after_panic(runner, actor))
    })?;
    check_survived(objects, actor, request.no_fail, || class_of(objects, plan.source, request))
}

pub(super) fn spawn_deferred(
    objects: &mut Objects,
    world: Obj<World>,
    request: &Request,
    site: Site,
) -> Result<Unfinished, WorldError> {
    let state = check_open(objects, world)?;
    if state.starter.is_null() {
        let home = Home::new(objects, state, request);
        return spawn_deferred_at(objects, world, home, request);
    }
    match from_hook::spawn(objects, world, request, site, spawn_deferred_at, |new| new.actor)? {
        Spawn::New(unfinished) => Ok(unfinished),
        Spawn::Claimed(actor) => {
            let claimed = Unfinished::new(actor, request.base, request, Transform::IDENTITY);
            Ok(Unfinished { is_claimed: true, ..claimed })
        }
    }
}

fn spawn_deferred_at(
    objects: &mut Objects,
    world: Obj<World>,
    home: Home,
    request: &Request,
) -> Result<Unfinished, WorldError> {
    let plan = SpawnPlan::new(objects, world, home, request)?;
    let class = class_of(objects, plan.source, request);
    let (actor, default) = HookRunner::run_holding(objects, world, |runner| {
        let (actor, default) = plan.start(runner, request, Flags::UNFINISHED)?;
        Ok::<_, WorldError>((abandon_after_panic(runner, actor), default))
    })?;
    let actor = check_survived(objects, actor, request.no_fail, || class)?;
    Ok(Unfinished::new(actor, class, request, default))
}

pub(super) fn finish(
    objects: &mut Objects,
    spawn: &Unfinished,
    transform: Transform,
) -> Result<Obj<Actor>, WorldError> {
    let actor = spawn.actor;
    if spawn.is_claimed {
        from_hook::catch_up(objects, actor);
        return check_survived(objects, actor, spawn.no_fail, || spawn.class);
    }
    let state =
        actor_state(objects, actor).filter(|state| !state.record.flags.contains(Flags::DESTROYING));
    let Some(world) = state.map(|state| state.record.world) else {
        return if spawn.no_fail {
            Ok(actor)
        } else {
            Err(WorldError::destroyed(objects, spawn.class))
        };
    };
    HookRunner::run_holding(objects, world, |runner| {
        // `finish` has consumed the `PendingSpawn`, so an actor that fails here is destroyed.
        match runner.call(|objects| spawn.take_final_place(objects, world, transform)) {
            Some(Ok(())) => {}
            refusal => {
                runner.destroy(actor);
                return refusal.unwrap_or(Ok(()));
            }
        }
        if let Some(state) = actor_state_mut(runner.objects, actor) {
            state.record.flags -= Flags::UNFINISHED;
        }
        // In a level that is out of the world, the rest runs when that is added again.
        let level = runner.objects.outer(actor).map(retype).unwrap_or_default();
        if let Some(level) = level_state(runner.objects, level).filter(|state| !state.is_leaving) {
            let stage = level.stage;
            runner.catch_up(&mut ActorScope::new(runner.objects, actor, world), stage);
        }
        abandon_after_panic(runner, actor);
        Ok(())
    })?;
    check_survived(objects, actor, spawn.no_fail, || spawn.class)
}

impl Unfinished {
    fn new(actor: Obj<Actor>, class: Class<Actor>, request: &Request, default: Transform) -> Self {
        let &Request { transform, scale_method, collision, no_fail, .. } = request;
        let is_claimed = false;
        Unfinished {
            actor,
            class,
            transform,
            default,
            scale_method,
            collision,
            no_fail,
            is_claimed,
        }
    }

    /// Puts the actor in its final place.
    fn take_final_place(
        &self,
        objects: &mut Objects,
        world: Obj<World>,
        transform: Transform,
    ) -> Result<(), WorldError> {
        check_depth()?;
        transform.validate()?;
        let actor = self.actor;
        if transform != self.transform {
            let placement = self.scale_method.place(self.default, transform);
            scene::set_actor_transform(objects, actor, placement);
        }
        let handling = self.collision.unwrap_or(objects[actor].spawn_collision);
        if handling != CollisionHandling::AlwaysSpawn
            && let Some(placement) = scene::actor_transform(objects, actor)
        {
            let query = crate::SpawnQuery { world, actor, transform: placement, is_placed: true };
            if let Some(location) = find_place(objects, &query, handling, self.no_fail)? {
                scene::set_actor_transform(objects, actor, placement.with_location(location));
            }
        }
        Ok(())
    }
}

pub(super) fn add_actor(
    objects: &mut Objects,
    world: Obj<World>,
    actor: Obj<Actor>,
) -> Result<(), WorldError> {
    check_depth()?;
    check_instance(objects, actor)?;
    let levels = &check_open(objects, world)?.levels;
    let outer = objects.outer(actor).map(retype);
    let level = outer.filter(|outer| levels.contains(outer)).or(levels.first().copied());
    let stage = open_level(objects, world, level)?;
    let Some(state) = actor_state(objects, actor) else { return Ok(()) };
    if objects.is_being_destroyed(actor) {
        return Err(WorldError::torn_down(objects, actor));
    } else if !state.record.world.is_null() {
        return Err(WorldError::AlreadyInWorld { object: path_of(objects, actor) });
    }
    let is_new = !state.record.flags.contains(Flags::ALIVE);
    if let Some(level) = level.filter(|&level| Some(level) != outer) {
        objects.reparent(actor, level)?;
    }
    unchecked::adopt(objects, actor.upcast());
    HookRunner::run_holding(objects, world, |runner| {
        runner.join_loaded(actor, world);
        if is_new {
            runner.call(|objects| objects.finish_loading(actor));
        }
        let mut scope = ActorScope::new(runner.objects, actor, world);
        runner.register(&mut scope);
        runner.catch_up(&mut scope, stage);
    });
    Ok(())
}

/// The stage of a level of `world` that can take an actor. There is none in the middle of a travel.
#[cfg_attr(not(debug_assertions), inline(always))]
fn open_level(
    objects: &Objects,
    world: Obj<World>,
    level: Option<Obj<Level>>,
) -> Result<Stage, WorldError> {
    let level = level.ok_or_else(|| WorldError::torn_down(objects, world))?;
    match level_state(objects, level).filter(|state| state.world == world) {
        Some(state) if state.is_leaving => Err(WorldError::torn_down(objects, level)),
        Some(state) => Ok(state.stage),
        None => Err(WorldError::not_in(objects, level, world)),
    }
}

/// What a spawn takes from its world.
#[derive(Clone, Copy)]
pub(super) struct Home {
    /// The level that it goes to.
    pub(super) level: Option<Obj<Level>>,
    time: f64,
}

impl Home {
    #[inline]
    pub(super) fn new(objects: &Objects, world: &WorldState, request: &Request) -> Home {
        let owners_level = || {
            let level = objects.outer(request.owner).map(retype);
            level
                .filter(|&level| level_state(objects, level).is_some_and(|state| !state.is_leaving))
        };
        let level = request.level.or_else(owners_level).or(world.levels.first().copied());
        Home { level, time: world.clock.time }
    }
}

/// The CDO, archetype or live actor that a spawn copies.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn source_of(
    objects: &mut Objects,
    request: &Request,
) -> Result<Obj<Actor>, WorldError> {
    match request.template {
        Some(template) => Ok(template),
        None => Ok(objects.cdo_of(request.class.unwrap_or(request.base))?),
    }
}

// Out of line, these would hand their results back through memory, at a tenth of a spawn's time.
impl SpawnPlan {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(
        objects: &mut Objects,
        world: Obj<World>,
        Home { level, time }: Home,
        request: &Request,
    ) -> Result<SpawnPlan, WorldError> {
        check_depth()?;
        request.transform.validate()?;
        for actor in [request.owner, request.instigator] {
            if !actor.is_null()
                && actor_state(objects, actor).is_none_or(|state| state.record.world != world)
            {
                return Err(WorldError::not_in(objects, actor, world));
            }
        }
        let stage = open_level(objects, world, level)?;

        let source = source_of(objects, request)?;
        let handling = request.collision.unwrap_or(objects.try_get(source)?.spawn_collision);
        if let Err(error) = objects.check_scripts(source)
            && is_game(objects, world)
        {
            return Err(error.into());
        }
        let is_from_live = request.template.is_some() && !objects.is_template(source);
        request.values.iter().try_for_each(|value| value.check(objects, source))?;
        let mut adjusted = None;
        if handling != CollisionHandling::AlwaysSpawn {
            let default = default_transform(objects, source, scene::root_of(objects, source));
            let transform = request.scale_method.place(default, request.transform);
            let query = crate::SpawnQuery { world, actor: source, transform, is_placed: false };
            adjusted = find_place(objects, &query, handling, request.no_fail)?;
        }
        let level = level.unwrap_or_default();
        Ok(SpawnPlan { world, level, stage, time, source, is_from_live, adjusted })
    }

    /// Runs the spawn as far as its level has come, or with `Flags::UNFINISHED` through
    /// `post_actor_created`. It also gives the root's default transform.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(
        &self,
        runner: &mut HookRunner,
        request: &Request,
        mut flags: Flags,
    ) -> Result<(Obj<Actor>, Transform), WorldError> {
        let actor = self.create(runner, request)?;
        let mut scope = ActorScope::of_copy(runner, actor, self.world, self.source);
        // `post_init_properties` may have destroyed it, or moved it away.
        let is_in_level = runner.objects.outer(actor) == Some(self.level.upcast());
        let state = actor_state_mut(runner.objects, actor);
        let Some(state) = state.filter(|state| is_in_level && state.record.world.is_null()) else {
            runner.destroy(actor);
            return Ok((actor, Transform::IDENTITY));
        };
        flags.set(Flags::REMOTE, request.remote_owned);
        state.record.flags |= flags | Flags::IN_WORLD | Flags::ALIVE | Flags::UNANNOUNCED;
        (state.record.world, state.creation_time) = (self.world, self.time);
        let is_heard = runner.is_heard(self.world);
        if is_heard {
            runner.emit(self.world, WorldEvent::ActorPreSpawn, actor);
        }

        let default = self.place(runner.objects, actor, request);
        if flags.contains(Flags::UNFINISHED) {
            runner.create_spawned(&mut scope);
        } else {
            runner.start_spawned(&mut scope, self.stage, is_heard);
        }
        Ok((actor, default))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn create(&self, runner: &mut HookRunner, request: &Request) -> Result<Obj<Actor>, WorldError> {
        let mut new = NewObject::<Actor>::new().subobject_of(self.level);
        new = match (request.class, request.template) {
            (Some(class), Some(template)) => new.class(class).template(template),
            (None, Some(template)) => new.template(template),
            (class, None) => new.class(class.unwrap_or(request.base)),
        };
        new = match request.name.clone() {
            Some(name) if request.name_is_required => new.name(name),
            Some(name) => new.unique_name(name),
            None => new,
        };
        let actor =
            runner.objects.create_with(if request.transient { new.transient() } else { new })?;
        if self.is_from_live {
            forget_placement(runner, actor);
        }
        for value in &request.values {
            if actor.is_valid(runner.objects)
                && let refusal @ (None | Some(Err(_))) =
                    runner.call(|objects| value.apply(objects, actor))
            {
                runner.destroy(actor);
                refusal.transpose()?;
            }
        }
        Ok(actor)
    }

    /// Sets the owner, the instigator and the transform, and gives the root's default transform.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn place(&self, objects: &mut Objects, actor: Obj<Actor>, request: &Request) -> Transform {
        let root = scene::root_of(objects, actor);
        let Some(fields) = objects.get_mut(actor) else { return Transform::IDENTITY };
        (fields.owner, fields.instigator) = (request.owner, request.instigator);
        fields.constructed = false;

        let (transform, is_attached) = match root {
            None => (&mut fields.rootless_transform, false),
            Some(root) => {
                let root = objects.get_mut(root).expect("an actor's root is live");
                let is_attached = !root.attach_parent().is_null();
                (&mut root.relative_transform, is_attached)
            }
        };
        let default = *transform;
        let mut placement = request.scale_method.place(default, request.transform);
        placement.location = self.adjusted.unwrap_or(placement.location);
        *transform = placement;
        if is_attached {
            scene::set_actor_transform(objects, actor, placement);
        }
        default
    }
}

/// The transform that a root has before it is placed, which for a live actor is its archetype's.
fn default_transform(
    objects: &Objects,
    actor: Obj<Actor>,
    root: Option<Obj<SceneComponent>>,
) -> Transform {
    fn unplaced<T: uclass_core::UClass>(objects: &Objects, object: Obj<T>) -> Option<&T> {
        let template = match objects.is_template(object) {
            true => object,
            false => objects.archetype(object)?.cast(objects)?,
        };
        objects.get(template)
    }
    let default = match root {
        Some(root) => unplaced(objects, root).map(|root| root.relative_transform),
        None => unplaced(objects, actor).map(|actor| actor.rootless_transform),
    };
    default.unwrap_or_default()
}

/// Resets the copy of a live actor: its constructed components, its attachment and its transform.
#[cold]
fn forget_placement(runner: &mut HookRunner, actor: Obj<Actor>) {
    runner.destroy_constructed(actor);
    let objects = &mut *runner.objects;
    let root = scene::root_of(objects, actor);
    if let Some(root) = root {
        scene::detach(objects, root, AttachRule::KeepRelative);
    }
    scene::set_actor_transform(objects, actor, default_transform(objects, actor, root));
    for component in components_in(objects, actor.upcast()).collect::<Vec<_>>() {
        scene::track_attachment(objects, component);
    }
}

/// After a panic the caller gets no handle, so the actor does not stay.
#[inline]
fn abandon_after_panic(runner: &mut HookRunner, actor: Obj<Actor>) -> Obj<Actor> {
    if runner.has_panicked() {
        runner.destroy(actor);
    }
    actor
}

#[inline]
fn check_survived(
    objects: &Objects,
    actor: Obj<Actor>,
    no_fail: bool,
    class: impl FnOnce() -> Class<Actor>,
) -> Result<Obj<Actor>, WorldError> {
    if no_fail || actor.is_valid(objects) {
        Ok(actor)
    } else {
        Err(WorldError::destroyed(objects, class()))
    }
}

fn class_of(objects: &Objects, source: Obj<Actor>, request: &Request) -> Class<Actor> {
    objects.class_of(source).unwrap_or(request.base)
}
