//! The world class, and what happens to a world as a whole.

mod events;
mod queries;
mod state;
mod travel;

use std::cell::Cell;

use uclass_core::extend::retype;
use uclass_core::{
    Context, IsA, NewObject, Obj, ObjectHooks, Objects, Root, This, UClass, uoverride,
};

pub use events::{ListenerHandle, WorldEvent, WorldEventExt};
pub use queries::{ObjWorldExt, ThisWorldExt, WorldQueryExt};
pub(crate) use queries::{world_members, world_of};
use state::keep_world;
pub(crate) use state::{WorldState, check_open, forget_world, world_state, world_state_mut};
pub use travel::Travel;

use crate::handles::HandleOf;
use crate::lifecycle::{HookRunner, Stage, Transition, level_state};
use crate::privileged::supervisors::WorldSupervisor;
use crate::privileged::unchecked;
use crate::{Actor, EndPlayReason, Handles, Level, WorldError};

/// Levels of actors that play together under one clock. A store can hold any number of worlds.
///
/// A world lives until it is destroyed, which ends its play, or until its store is dropped. Its
/// methods are on its handle: see [`WorldExt`], [`WorldSpawnExt`](crate::WorldSpawnExt),
/// [`WorldQueryExt`], [`WorldTickExt`](crate::WorldTickExt),
/// [`WorldTimerExt`](crate::WorldTimerExt) and [`WorldEventExt`].
#[doc(alias("UWorld", "quit"))]
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass", column = WorldState, supervisor = WorldSupervisor, overrides(ObjectHooks))]
pub struct World {
    /// The objects that `singleton` finds, the newest last.
    #[uproperty(read_only)]
    singletons: Vec<Obj>,
}

/// What a world is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldKind {
    /// Playing.
    #[default]
    Game,
    /// Editing: its actors are registered and constructed, and never begin play.
    Editor,
    /// Playing a copy of another world.
    PlayInEditor,
}

/// How far a world has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldPhase {
    /// Its actors are registered and constructed.
    Loaded,
    /// Its actors are initialized.
    Initialized,
    /// Its actors begin play and tick.
    Playing,
    /// It is being destroyed.
    Ending,
}

impl World {
    /// Creates a game world with an empty persistent level. It does not play until
    /// [`start_play`](WorldExt::start_play).
    ///
    /// # Panics
    /// If hooks are nested too deep to create an object.
    pub fn create(cx: &mut (impl Context + ?Sized)) -> Obj<World> {
        cx.objects_mut().create()
    }

    /// As [`World::create`], for a world that is edited and never plays: see
    /// [`play_in_editor`](WorldExt::play_in_editor).
    ///
    /// # Panics
    /// If hooks are nested too deep to create an object.
    pub fn create_editor(cx: &mut (impl Context + ?Sized)) -> Obj<World> {
        let world = World::create(cx);
        if let Some(state) = world_state_mut(cx.objects_mut(), world) {
            state.kind = WorldKind::Editor;
        }
        world
    }

    /// A new store with a world that is already playing.
    ///
    /// # Panics
    /// If hooks are nested too deep to create an object.
    pub fn for_test() -> (Box<Objects>, Obj<World>) {
        let mut objects = Objects::new();
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        (objects, world)
    }
}

// Setting up in hooks covers every way to make a world: `create`, `duplicate` and loading a file.
#[uoverride]
impl ObjectHooks for World {
    fn post_init_properties(this: &mut This<Self>) {
        let world = this.handle();
        set_up(this.objects_mut(), world);
    }

    fn post_load(this: &mut This<Self>) {
        let world = this.handle();
        set_up_again(this.objects_mut(), world);
        advance(this.objects_mut(), world, Stage::Registered);
    }
}

/// A load adds its levels and actors after `post_init_properties`, which has found none.
fn set_up_again(objects: &mut Objects, world: Obj<World>) {
    let is_empty = world.actors::<crate::Actor>(objects).len() == 0;
    let state = world_state_mut(objects, world);
    let Some(state) = state.filter(|state| is_empty && state.stage == Stage::Registered) else {
        return;
    };
    state.stage = Stage::None;
    let levels = state.levels.clone();
    HookRunner::run(objects, |runner| {
        levels.iter().for_each(|&level| runner.unlist_level(world, level));
    });
    set_up(objects, world);
}

/// Roots the world and takes in the levels inside it, the first of which is the persistent one.
fn set_up(objects: &mut Objects, world: Obj<World>) {
    let Some(state) = objects.column_mut::<WorldState>(world) else { return };
    if std::mem::replace(&mut state.stage, Stage::Registered) != Stage::None {
        return;
    }
    keep_world(objects, world);
    let mut levels: Vec<Obj<Level>> =
        objects.subobjects(world).filter_map(|object| object.cast(objects)).collect();
    let is_new = levels.is_empty();
    if is_new {
        let new = NewObject::<Level>::new().subobject_of(world).unique_name("Level");
        levels.push(objects.create_with(new).unwrap_or_else(|error| panic!("{error}")));
    }
    HookRunner::run(objects, |runner| {
        levels.iter().for_each(|&level| runner.join_level(world, level))
    });
    if is_new {
        advance(objects, world, Stage::Registered);
    }
}

fn advance(objects: &mut Objects, world: Obj<World>, stage: Stage) -> bool {
    let is_editor =
        world_state(objects, world).is_some_and(|state| state.kind == WorldKind::Editor);
    let result = if is_editor && stage > Stage::Registered {
        Err(WorldError::refused(objects, "play", world, "it is an editor world"))
    } else {
        Transition::Advance(stage).request(objects, world)
    };
    result.inspect_err(|error| HookRunner::warn("starting a world", error)).is_ok()
}

/// The methods of a world's handle that start its play and change its levels.
///
/// Called from a start-up or an end hook of the same world, those that change something check their
/// arguments and then wait until the outermost spawn, destruction or transition is over. So does
/// destroying the world or one of its levels. From a tick, a timer or the host they act at once.
/// Levels cannot be added, removed or travelled to inside a transaction.
pub trait WorldExt: HandleOf<World> {
    /// What the world is for.
    fn kind(self, cx: &(impl Context + ?Sized)) -> Option<WorldKind> {
        world_state(cx.objects(), self.base_handle()).map(|state| state.kind)
    }

    /// How far the world has come.
    fn phase(self, cx: &(impl Context + ?Sized)) -> Option<WorldPhase> {
        world_state(cx.objects(), self.base_handle()).map(|state| match state.stage {
            _ if state.is_ending => WorldPhase::Ending,
            Stage::Begun => WorldPhase::Playing,
            Stage::Initialized => WorldPhase::Initialized,
            _ => WorldPhase::Loaded,
        })
    }

    /// The first half of [`start_play`](Self::start_play): initializes the actors, and begins none.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    #[doc(alias = "InitializeActorsForPlay")]
    fn initialize_actors(self, cx: &mut (impl Context + ?Sized)) -> bool {
        advance(cx.objects_mut(), self.base_handle(), Stage::Initialized)
    }

    /// Initializes all actors and then begins their play. Doing it twice is harmless.
    ///
    /// It returns `false`, and logs why, for a stale or ending world and for an editor world.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn start_play(self, cx: &mut (impl Context + ?Sized)) -> bool {
        advance(cx.objects_mut(), self.base_handle(), Stage::Begun)
    }

    /// Duplicates the world and starts the copy. Destroying the copy ends its play with
    /// [`EndPlayReason::EndPlayInEditor`], and leaves the original as it was.
    ///
    /// The copy has the original's collision provider, and none of its listeners or timers.
    ///
    /// # Errors
    /// If the world is stale or ending, it cannot be [duplicated](Objects::duplicate), or a hook
    /// destroys the copy.
    ///
    /// # Panics
    /// If a hook does. The copy is destroyed first.
    #[doc(alias = "PIE")]
    fn play_in_editor(self, cx: &mut (impl Context + ?Sized)) -> Result<Obj<World>, WorldError> {
        play_in_editor(cx.objects_mut(), self.base_handle())
    }

    /// The level that stays until the world travels, and that spawns go to by default.
    fn persistent_level(self, cx: &(impl Context + ?Sized)) -> Obj<Level> {
        let state = world_state(cx.objects(), self.base_handle());
        state.and_then(|state| state.levels.first().copied()).unwrap_or_default()
    }

    /// The persistent level, then the others in the order in which they were added.
    fn levels(self, cx: &(impl Context + ?Sized)) -> Handles<Level> {
        let state = world_state(cx.objects(), self.base_handle());
        Handles::new(state.into_iter().flat_map(|state| state.levels.iter().copied()))
    }

    /// Streams a level in, and takes its actors as far as the world has come.
    ///
    /// The level moves inside the world, with a new number if its name is taken. The first time,
    /// its objects get `post_load` unless they have had it. One that has streamed out goes on where
    /// it was: a start-up hook that spawns or adds what it did before gets the old object back.
    ///
    /// # Errors
    /// If the world is stale or ending, a transaction is open, or hooks are nested too deep. Also
    /// if the level is stale, is in a world or in another level, has attachments that form a
    /// cycle, or cannot be made as the world remembers it.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn add_level(
        self,
        cx: &mut (impl Context + ?Sized),
        level: Obj<impl IsA<Level>>,
    ) -> Result<(), WorldError> {
        let level = level.upcast().root(cx);
        Transition::AddLevel(level).request(cx.objects_mut(), self.base_handle())
    }

    /// Streams a level out: its actors end play with [`EndPlayReason::RemovedFromWorld`] and keep
    /// their values, and their timers and life spans pause. The guard keeps the level from being collected, to be added again.
    ///
    /// # Errors
    /// If the world is stale or ending, a transaction is open, or hooks are nested too deep. Also
    /// for the persistent level, and for one that is not in this world.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn remove_level(
        self,
        cx: &mut (impl Context + ?Sized),
        level: Obj<impl IsA<Level>>,
    ) -> Result<Root<Level>, WorldError> {
        let guard = level.upcast().root(cx);
        Transition::RemoveLevel(guard.handle()).request(cx.objects_mut(), self.base_handle())?;
        Ok(guard)
    }

    /// Replaces all levels by `level`, which becomes the persistent one.
    ///
    /// The actors in `keep`, and those attached to them, move there and play on. The others end play with
    /// [`EndPlayReason::LevelTransition`] and are destroyed with the old levels; no actor can be
    /// spawned meanwhile. To load a map, keep none.
    ///
    /// # Errors
    /// As for [`add_level`](Self::add_level), and if an actor in `keep` is not in this world.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    #[doc(alias("SeamlessTravel", "LoadMap", "OpenLevel"))]
    fn travel(
        self,
        cx: &mut (impl Context + ?Sized),
        level: Obj<impl IsA<Level>>,
        keep: &[Obj<Actor>],
    ) -> Result<(), WorldError> {
        self.travel_with(cx, level, Travel::new().keep(keep.iter().copied()))
    }

    /// As [`travel`](Self::travel), which can also [remember](Travel::remember_levels) the old levels.
    ///
    /// # Errors
    /// As for `travel`.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn travel_with(
        self,
        cx: &mut (impl Context + ?Sized),
        level: Obj<impl IsA<Level>>,
        travel: Travel,
    ) -> Result<(), WorldError> {
        let level = level.upcast().root(cx);
        Transition::Travel(level, travel).request(cx.objects_mut(), self.base_handle())
    }
}

impl WorldExt for Obj<World> {}

fn play_in_editor(objects: &mut Objects, source: Obj<World>) -> Result<Obj<World>, WorldError> {
    let collision = check_open(objects, source)?.collision.clone();
    objects.check_scripts(source)?;
    let copy = Cell::new(Obj::<World>::null());
    let prepare = |objects: &mut Objects, pairs: &[(Obj, Obj)]| {
        copy.set(retype(pairs[0].1));
        // A level that merely lies inside the original must not join the copy.
        for &(original, duplicate) in pairs {
            let state = level_state(objects, retype(original));
            if state.is_some_and(|state| state.world.is_null())
                && objects.outer(original) == Some(source.upcast())
            {
                unchecked::move_level(objects, retype(duplicate), Obj::null());
            }
        }
        set_up(objects, copy.get());
        if let Some(state) = world_state_mut(objects, copy.get()) {
            state.kind = WorldKind::PlayInEditor;
            state.end_reason = EndPlayReason::EndPlayInEditor;
            state.collision = collision.clone();
            // No actor may start before all have had `post_load`.
            state.holds += 1;
        }
    };
    HookRunner::run(objects, |runner| {
        let result = runner.call(|objects| unchecked::duplicate_world(objects, source, prepare));
        if let Some(state) = world_state_mut(runner.objects, copy.get()) {
            if result.is_some() {
                state.waiting.push_front(Transition::Advance(Stage::Begun));
            }
            runner.release(copy.get());
        }
        // The caller gets no handle to end it with.
        if runner.has_panicked() {
            runner.destroy(copy.get());
        }
        result.transpose()
    })?;
    copy.get().cast(objects).ok_or_else(|| WorldError::Destroyed { class: "World".into() })
}

/// Whether the world plays or can come to, which an editor's cannot.
pub(crate) fn is_game(objects: &Objects, world: Obj<World>) -> bool {
    world_state(objects, world).is_some_and(|state| state.kind != WorldKind::Editor)
}
