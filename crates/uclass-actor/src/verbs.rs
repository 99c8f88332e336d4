//! The short forms of the verbs that a hook calls on its own actor or component.
//!
//! They are associated functions. A method of `This` would shadow a user's method of the same name.

use uclass_core::{IsA, Obj, ObjectName, This};

use crate::{
    Actor, ActorExt, AttachRule, Component, ComponentExt, Handles, SceneComponent, TickExt,
    TickSettings, Transform, WorldError,
};

/// Declares `Class::short(this, ..)` for each `this.handle().long(this, ..)`.
macro_rules! short_forms {
    ($class:ident: $(
        $short:ident $(<$part:ident>)? ($this:ident: $receiver:ty $(, $name:ident: $ty:ty)*) -> $result:ty
            = $owner:ident::$long:ident;
    )*) => {$(
        #[doc = concat!("[`", stringify!($owner), "::", stringify!($long), "`] for a hook's own object.")]
        #[inline]
        #[allow(clippy::missing_errors_doc, reason = "the long form has them")]
        pub fn $short $(<$part: IsA<Component>>)? ($this: $receiver $(, $name: $ty)*) -> $result {
            $owner::$long($this.handle().upcast::<$class>(), $this $(, $name)*)
        }
    )*};
}

/// The verbs of an actor's handle, for its own hooks.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// #[uclass(overrides(ActorHooks))]
/// struct Spark { #[base] actor: Actor }
///
/// #[uoverride]
/// impl ActorHooks for Spark {
///     fn tick(this: &mut This<Self>, delta: f32) {
///         Actor::add_offset(this, [0.0, 0.0, delta]).expect("the offset is finite");
///         if Actor::location(this).is_some_and(|[.., height]| height > 1.0) {
///             Actor::destroy(this);
///         }
///     }
/// }
///
/// let (mut objects, world) = World::for_test();
/// let spark = world.spawn::<Spark>(&mut objects, Transform::IDENTITY)?;
/// world.tick(&mut objects, 2.0);
/// assert!(!spark.is_valid(&objects));
/// # Ok::<(), WorldError>(())
/// ```
impl Actor {
    short_forms! { Actor:
        destroy(this: &mut This<impl IsA<Actor>>) -> bool = Obj::destroy;
        set_life_span(this: &mut This<impl IsA<Actor>>, seconds: f32) -> Result<(), WorldError>
            = ActorExt::set_life_span;
        remaining_life_span(this: &This<impl IsA<Actor>>) -> Option<f32> = ActorExt::remaining_life_span;

        transform(this: &This<impl IsA<Actor>>) -> Option<Transform> = ActorExt::actor_transform;
        location(this: &This<impl IsA<Actor>>) -> Option<[f32; 3]> = ActorExt::actor_location;
        rotation(this: &This<impl IsA<Actor>>) -> Option<[f32; 4]> = ActorExt::actor_rotation;
        scale(this: &This<impl IsA<Actor>>) -> Option<[f32; 3]> = ActorExt::actor_scale;
        set_transform(this: &mut This<impl IsA<Actor>>, transform: Transform) -> Result<(), WorldError>
            = ActorExt::set_actor_transform;
        set_location(this: &mut This<impl IsA<Actor>>, location: impl Into<[f32; 3]>)
            -> Result<(), WorldError> = ActorExt::set_actor_location;
        set_rotation(this: &mut This<impl IsA<Actor>>, rotation: impl Into<[f32; 4]>)
            -> Result<(), WorldError> = ActorExt::set_actor_rotation;
        set_scale(this: &mut This<impl IsA<Actor>>, scale: impl Into<[f32; 3]>)
            -> Result<(), WorldError> = ActorExt::set_actor_scale;
        add_offset(this: &mut This<impl IsA<Actor>>, offset: impl Into<[f32; 3]>)
            -> Result<(), WorldError> = ActorExt::add_actor_offset;

        attach_to(this: &mut This<impl IsA<Actor>>, parent: Obj<impl IsA<Actor>>, rule: AttachRule)
            -> Result<(), WorldError> = ActorExt::attach_to_actor;
        detach(this: &mut This<impl IsA<Actor>>, rule: AttachRule) -> Result<(), WorldError>
            = ActorExt::detach_from_actor;
        attach_parent(this: &This<impl IsA<Actor>>) -> Option<Obj<Actor>> = ActorExt::attach_parent_actor;
        attached_actors(this: &This<impl IsA<Actor>>) -> Handles<Actor> = ActorExt::attached_actors;

        root_component(this: &This<impl IsA<Actor>>) -> Option<Obj<SceneComponent>>
            = ActorExt::root_component;
        component<C>(this: &This<impl IsA<Actor>>) -> Option<Obj<C>> = ActorExt::component;
        components<C>(this: &This<impl IsA<Actor>>) -> Handles<C> = ActorExt::components;
        add_component<C>(this: &mut This<impl IsA<Actor>>, name: impl Into<ObjectName>)
            -> Result<Obj<C>, WorldError> = ActorExt::add_component;

        set_tick_enabled(this: &mut This<impl IsA<Actor>>, enabled: bool) -> Result<(), WorldError>
            = TickExt::set_tick_enabled;
        change_tick_settings(this: &mut This<impl IsA<Actor>>, change: impl FnOnce(&mut TickSettings))
            -> Result<(), WorldError> = TickExt::change_tick_settings;
    }
}

/// The verbs of a component's handle, for its own hooks.
impl Component {
    short_forms! { Component:
        destroy(this: &mut This<impl IsA<Component>>) -> bool = Obj::destroy;
        owning_actor(this: &This<impl IsA<Component>>) -> Obj<Actor> = ComponentExt::owning_actor;
        set_tick_enabled(this: &mut This<impl IsA<Component>>, enabled: bool) -> Result<(), WorldError>
            = TickExt::set_tick_enabled;
        change_tick_settings(this: &mut This<impl IsA<Component>>, change: impl FnOnce(&mut TickSettings))
            -> Result<(), WorldError> = TickExt::change_tick_settings;
    }
}
