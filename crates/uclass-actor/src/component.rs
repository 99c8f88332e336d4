//! The component class, its hooks, and the methods of its handle.

use uclass_core::{Context, IsA, Obj, Objects, This, UClass, uvirtual};

use crate::error::check_instance;
use crate::handles::{HandleOf, enclosing};
use crate::lifecycle::{
    ComponentState, Flags, HookRunner, Stage, actor_state, component_state, component_state_mut,
    require_cleanup,
};
use crate::privileged::hooks::{check_depth, has_hooks};
use crate::privileged::supervisors::ComponentSupervisor;
use crate::{Actor, EndPlayReason, TickSettings, WorldError, scene};

/// A part of an actor, which follows it through its lifecycle.
///
/// Make one in `construct` with `create_default_subobject`, or later with
/// [`add_component`](crate::ActorExt::add_component). Its methods are on its handle: see
/// [`ComponentExt`] and [`TickExt`](crate::TickExt).
#[doc(alias = "UActorComponent")]
#[derive(UClass, Debug)]
#[uclass(package = "uclass", column = ComponentState, supervisor = ComponentSupervisor)]
pub struct Component {
    /// How the component ticks when it begins play, if its class overrides `tick`.
    #[uproperty(category = "Component")]
    pub initial_tick: TickSettings,
    /// Whether it is registered with its actor, as by default. If not, it is neither initialized nor
    /// begun until `register_component`.
    #[uproperty(category = "Component")]
    pub auto_register: bool,
    /// Whether it gets `initialize_component` and `uninitialize_component`, as by default.
    #[uproperty(category = "Component")]
    pub wants_initialize: bool,
    /// Whether its actor's `on_construction` made it, and would replace it.
    #[uproperty(read_only)]
    pub(crate) made_by_construction: bool,
}

impl Default for Component {
    fn default() -> Self {
        Component {
            initial_tick: TickSettings::default(),
            auto_register: true,
            wants_initialize: true,
            made_by_construction: false,
        }
    }
}

/// The hooks that a world calls on a component, in the order in which they come.
///
/// The last four undo the first four, and each runs only if its counterpart did.
#[uvirtual(Component, lifecycle)]
pub trait ComponentHooks {
    /// The component was spawned with its actor, or added to it. A loaded one never gets this.
    #[overridable]
    fn on_component_created(this: &mut This<Self>) {}

    /// The component enters a world, playing or not, after its attach parent. This is the place to
    /// tell the host's renderer or physics.
    #[overridable]
    fn on_register(this: &mut This<Self>) {}

    /// Prepares for play, before any component of the actor begins.
    #[overridable]
    fn initialize_component(this: &mut This<Self>) {}

    /// The component enters play, before its actor.
    #[overridable]
    fn begin_play(this: &mut This<Self>) {}

    /// Runs each frame while the component is in play. `delta` is the seconds since its last tick.
    /// A [`ParallelTick`](crate::ParallelTick) can take its place.
    #[doc(alias = "TickComponent")]
    #[overridable]
    #[looped(crate::tick::Ticks<'_>)]
    fn tick(this: &mut This<Self>, delta: f32) {}

    /// The component leaves play, after its actor.
    #[overridable]
    fn end_play(this: &mut This<Self>, reason: EndPlayReason) {}

    /// Undoes `initialize_component`.
    #[overridable]
    fn uninitialize_component(this: &mut This<Self>) {}

    /// The component leaves its world.
    #[overridable]
    fn on_unregister(this: &mut This<Self>) {}

    /// Undoes `on_component_created`.
    #[overridable]
    fn on_component_destroyed(this: &mut This<Self>) {}
}

/// The methods of a component's handle.
pub trait ComponentExt: HandleOf<Component> {
    /// The actor that the component is part of, or null.
    #[doc(alias = "GetOwner")]
    fn owning_actor(self, cx: &(impl Context + ?Sized)) -> Obj<Actor> {
        actor_of(cx.objects(), self.base_handle()).unwrap_or_default()
    }

    /// Whether it is between `on_register` and `on_unregister`.
    fn is_component_registered(self, cx: &(impl Context + ?Sized)) -> bool {
        stage_of(cx.objects(), self.base_handle()) >= Stage::Registered
    }

    /// Whether it is between `begin_play` and `end_play`.
    fn is_component_playing(self, cx: &(impl Context + ?Sized)) -> bool {
        stage_of(cx.objects(), self.base_handle()) == Stage::Begun
    }

    /// Registers a component that opted out, or that was made directly as a subobject. It runs the
    /// steps that it has missed at once, and the rest with its actor.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template, no actor owns the component, or hooks
    /// are nested too deep.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    fn register_component(self, cx: &mut (impl Context + ?Sized)) -> Result<(), WorldError> {
        register(cx.objects_mut(), self.base_handle())
    }
}

impl<T: IsA<Component>> ComponentExt for Obj<T> {}

pub(crate) fn actor_of(objects: &Objects, component: Obj<Component>) -> Option<Obj<Actor>> {
    enclosing(objects, objects.outer(component)?)
}

fn stage_of(objects: &Objects, component: Obj<Component>) -> Stage {
    let Some(state) = component_state(objects, component) else { return Stage::None };
    if has_hooks(objects, component) {
        return state.stage;
    }
    let registers =
        objects[component].auto_register || state.flags.contains(Flags::REGISTER_REQUESTED);
    let actor = actor_of(objects, component).and_then(|actor| actor_state(objects, actor));
    let follows = registers && objects.is_owned(component);
    actor.filter(|_| follows).map_or(Stage::None, |actor| actor.record.stage)
}

fn register(objects: &mut Objects, component: Obj<Component>) -> Result<(), WorldError> {
    check_instance(objects, component)?;
    check_depth()?;
    let owns = |actor: &Obj<Actor>| {
        std::iter::successors(Some(component.upcast()), |&inner: &Obj| objects.outer(inner))
            .take_while(|&inner| inner != actor.upcast())
            .all(|inner| objects.is_owned(inner))
    };
    let Some(actor) = actor_of(objects, component).filter(owns) else {
        return Err(WorldError::refused(objects, "register", component, "no actor owns it"));
    };
    if let Some(state) = component_state_mut(objects, component) {
        state.flags |= Flags::REGISTER_REQUESTED;
    }
    require_cleanup(objects, component);
    scene::track_attachment(objects, component);
    let world = actor_state(objects, actor).map_or(Obj::null(), |state| state.record.world);
    HookRunner::run_holding(objects, world, |runner| runner.catch_up_component(actor, component));
    Ok(())
}
