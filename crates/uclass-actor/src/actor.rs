//! The actor class, its hooks, and the methods of its handle.

use uclass_core::extend::retype;
use uclass_core::{
    Class, Context, IsA, Name, NewObject, Obj, ObjectName, Objects, This, UClass, uvirtual,
};

use crate::component::actor_of;
use crate::error::check_instance;
use crate::handles::HandleOf;
use crate::lifecycle::{
    ActorState, Flags, HookRunner, Stage, actor_state, actor_state_mut, components_in, is_resumed,
    rerun_construction,
};
use crate::privileged::hooks::check_depth;
use crate::privileged::supervisors::ActorSupervisor;
use crate::world::world_of;
use crate::{
    AttachRule, CollisionHandling, Component, Handles, Level, SceneComponent, TickSettings,
    Transform, WorldError, scene, tick,
};

/// An object that lives in a level. Its components are its subobjects of class [`Component`].
///
/// Its methods are on its handle: see [`ActorExt`] and [`TickExt`](crate::TickExt). Its own hooks have
/// short forms of them, such as [`Actor::destroy`].
#[doc(alias = "AActor")]
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass", column = ActorState, supervisor = ActorSupervisor)]
pub struct Actor {
    /// The component whose transform is the actor's. While this names none of the actor's own, the
    /// root is its first scene component that is not attached to another of them.
    #[uproperty(category = "Actor")]
    pub root: Obj<SceneComponent>,
    /// The actor that this one belongs to, such as the wielder of a weapon.
    #[uproperty(category = "Actor")]
    pub owner: Obj<Actor>,
    /// The actor that answers for what this one does, such as the shooter of a projectile.
    #[uproperty(category = "Actor")]
    pub instigator: Obj<Actor>,
    /// Labels to find the actor by.
    #[uproperty(category = "Actor")]
    pub tags: Vec<Name>,
    /// How the actor ticks when it begins play, if its class overrides `tick`.
    #[uproperty(category = "Actor")]
    pub initial_tick: TickSettings,
    /// The seconds from beginning play to being destroyed, or zero to live on.
    #[uproperty(category = "Actor")]
    pub initial_life_span: f32,
    /// What a spawn does when the actor's place is blocked, unless its parameters say otherwise.
    #[uproperty(category = "Actor")]
    pub spawn_collision: CollisionHandling,
    /// The actor's transform while it has no root.
    #[uproperty(category = "Actor")]
    pub(crate) rootless_transform: Transform,
    /// Whether `on_construction` has run, so that it does not run again in a loaded copy.
    #[uproperty(read_only)]
    pub(crate) constructed: bool,
    /// Hashes of the template that an editor last constructed it from, and of the values that this
    /// gave its components. They tell those values from edits.
    #[uproperty(read_only)]
    pub(crate) construction: String,
}

impl Actor {
    /// The transform that the actor has while it has no root component. To find where an actor is,
    /// use [`actor_transform`](ActorExt::actor_transform).
    #[inline]
    pub fn rootless_transform(&self) -> Transform {
        self.rootless_transform
    }
}

/// The hooks that a world calls on an actor, in the order in which they come.
///
/// The world's own work happens outside them, so calling the parent's version matters only to the
/// parent class.
#[uvirtual(Actor, lifecycle)]
pub trait ActorHooks {
    /// The actor was spawned, and its components are registered. A loaded actor never gets this.
    #[overridable]
    fn post_actor_created(this: &mut This<Self>) {}

    /// Builds what depends on the actor's values, such as more components. It runs when a spawn
    /// finishes, for a loaded actor that has not had it, in an editor's world when the actor's
    /// template has changed, and in [`rerun_construction`](ActorExt::rerun_construction).
    #[doc(alias = "ConstructionScript")]
    #[overridable]
    fn on_construction(this: &mut This<Self>) {}

    /// The components are about to be initialized.
    #[overridable]
    fn pre_initialize_components(this: &mut This<Self>) {}

    /// The components are initialized.
    #[overridable]
    fn post_initialize_components(this: &mut This<Self>) {}

    /// The actor enters play, after its components.
    #[overridable]
    fn begin_play(this: &mut This<Self>) {}

    /// Runs each frame while the actor is in play. `delta` is the seconds since its last tick.
    /// A [`ParallelTick`](crate::ParallelTick) can take its place.
    #[overridable]
    #[looped(crate::tick::Ticks<'_>)]
    fn tick(this: &mut This<Self>, delta: f32) {}

    /// The actor leaves play, before its components. There is one for each `begin_play`.
    #[overridable]
    fn end_play(this: &mut This<Self>, reason: EndPlayReason) {}

    /// The actor is being destroyed, and is still in its level.
    #[overridable]
    fn destroyed(this: &mut This<Self>) {}
}

/// Why an actor or a component leaves play.
#[derive(uclass_core::Property, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndPlayReason {
    /// It was destroyed, or its life span ran out.
    Destroyed,
    /// The world is travelling to another level without it.
    LevelTransition,
    /// Its world was a copy for playing in the editor, and is ending.
    EndPlayInEditor,
    /// Its level is streaming out.
    RemovedFromWorld,
    /// Its world is ending, or its store is being dropped.
    Quit,
}

/// Who decides what an actor does. The host's networking gives it meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NetRole {
    /// This process.
    Authority,
    /// Another process, which this actor stands in for.
    Proxy,
}

/// Where an actor in a world stands at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorStatus {
    /// Its level.
    pub level: Obj<Level>,
    /// The world's time when it was spawned or its level was added.
    pub creation_time: f64,
    /// `Proxy` if it was spawned as remote-owned, or has been [made one](ActorExt::set_net_role).
    pub net_role: NetRole,
    /// False while a deferred spawn awaits its `finish`.
    pub is_finished: bool,
    /// Whether the initialization of its components has started, and its play has not ended.
    pub is_initialized: bool,
    /// Whether its `begin_play` has been called, and its `end_play` has not.
    pub is_playing: bool,
    /// Whether its destruction is under way, or waits for its `begin_play` to end.
    pub is_being_destroyed: bool,
}

/// The methods of an actor's handle.
pub trait ActorExt: HandleOf<Actor> {
    /// Where the actor stands, or `None` if it is in no world.
    fn actor_status(self, cx: &(impl Context + ?Sized)) -> Option<ActorStatus> {
        let (objects, actor) = (cx.objects(), self.base_handle());
        let state = actor_state(objects, actor)?;
        let flags = Some(state.record.flags).filter(|flags| flags.contains(Flags::IN_WORLD))?;
        Some(ActorStatus {
            level: objects.outer(actor)?.cast(objects)?,
            creation_time: state.creation_time,
            net_role: match flags.contains(Flags::REMOTE) {
                true => NetRole::Proxy,
                false => NetRole::Authority,
            },
            is_finished: !flags.contains(Flags::UNFINISHED),
            is_initialized: state.record.stage >= Stage::Initialized,
            is_playing: flags.contains(Flags::BEGUN),
            is_being_destroyed: flags.intersects(Flags::DESTROY_PENDING | Flags::DESTROYING),
        })
    }

    /// Gives the actor another net role, as a network layer does with one that a level's file has made.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template.
    fn set_net_role(
        self,
        cx: &mut (impl Context + ?Sized),
        role: NetRole,
    ) -> Result<(), WorldError> {
        check_instance(cx.objects_mut(), self.base_handle())?;
        if let Some(state) = actor_state_mut(cx.objects_mut(), self.base_handle()) {
            state.record.flags.set(Flags::REMOTE, role == NetRole::Proxy);
        }
        Ok(())
    }

    /// The actor's first component of class `C` or a subclass.
    #[doc(alias = "FindComponentByClass")]
    fn component<C: IsA<Component>>(self, cx: &(impl Context + ?Sized)) -> Option<Obj<C>> {
        let objects = cx.objects();
        components_in(objects, self.base_handle().upcast())
            .find_map(|component| component.cast(objects))
    }

    /// The actor's components of class `C` or a subclass, in creation order, each followed by those
    /// inside it.
    fn components<C: IsA<Component>>(self, cx: &(impl Context + ?Sized)) -> Handles<C> {
        let objects = cx.objects();
        let components = components_in(objects, self.base_handle().upcast());
        Handles::new(components.filter_map(|component| component.cast(objects)))
    }

    /// Creates a component, which at once runs the steps that the actor's others have run.
    ///
    /// A scene component is attached to the root, or becomes the root if there is none. Remove a
    /// component with `destroy`.
    ///
    /// # Errors
    /// If the actor is stale, a template or being destroyed, the name is taken, hooks are nested
    /// too deep, or a hook destroys the component.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// let (mut objects, world) = World::for_test();
    /// let actor = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
    /// let body = actor.add_component::<SphereComponent>(&mut objects, "Body")?;
    /// assert!(body.is_component_playing(&objects));
    /// assert_eq!(actor.component::<SphereComponent>(&objects), Some(body));
    /// # Ok::<(), WorldError>(())
    /// ```
    fn add_component<C: IsA<Component>>(
        self,
        cx: &mut (impl Context + ?Sized),
        name: impl Into<ObjectName>,
    ) -> Result<Obj<C>, WorldError> {
        self.add_component_with(cx, NewObject::new().name(name), |_| {})
    }

    /// As [`add_component`](Self::add_component), with a class or template from `new`. `set_up`
    /// gives the component its values before `on_component_created`.
    ///
    /// # Errors
    /// As for `add_component`, and if `new` names a class or a template that cannot be created.
    ///
    /// # Panics
    /// If `set_up` or a hook does. A panic of `set_up` leaves no component.
    fn add_component_with<C: IsA<Component>>(
        self,
        cx: &mut (impl Context + ?Sized),
        new: NewObject<C>,
        set_up: impl FnOnce(&mut C),
    ) -> Result<Obj<C>, WorldError> {
        let actor = self.base_handle();
        let component = add_component(cx.objects_mut(), actor, |runner| {
            let objects = &mut *runner.objects;
            let component = objects.create_with(new.subobject_of(actor))?;
            // Nothing would take `set_up` back from a component that has stayed in memory.
            if is_resumed(objects, world_of(objects, actor), retype(component)) != Some(false)
                && runner.call(|objects| objects.get_mut(component).map(set_up)).is_none()
            {
                runner.destroy(component);
            }
            Ok(retype(component))
        });
        component?
            .cast(cx)
            .ok_or_else(|| WorldError::destroyed(cx.objects(), Class::<Component>::of::<C>()))
    }

    /// The component whose transform is the actor's: see [`Actor::root`].
    fn root_component(self, cx: &(impl Context + ?Sized)) -> Option<Obj<SceneComponent>> {
        scene::root_of(cx.objects(), self.base_handle())
    }

    /// The actor's world transform, which is its root's if it has one.
    fn actor_transform(self, cx: &(impl Context + ?Sized)) -> Option<Transform> {
        scene::actor_transform(cx.objects(), self.base_handle())
    }

    /// Moves the actor, with all that is attached to it.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template, or the transform is
    /// [invalid](Transform::validate).
    fn set_actor_transform(
        self,
        cx: &mut (impl Context + ?Sized),
        transform: Transform,
    ) -> Result<(), WorldError> {
        check_instance(cx.objects_mut(), self.base_handle())?;
        transform.validate()?;
        scene::set_actor_transform(cx.objects_mut(), self.base_handle(), transform);
        Ok(())
    }

    /// Where the actor is in the world.
    fn actor_location(self, cx: &(impl Context + ?Sized)) -> Option<[f32; 3]> {
        Some(self.actor_transform(cx)?.location)
    }

    /// Changes the actor's location in the world, and nothing else of its transform.
    ///
    /// # Errors
    /// As for [`set_actor_transform`](Self::set_actor_transform).
    fn set_actor_location(
        self,
        cx: &mut (impl Context + ?Sized),
        location: impl Into<[f32; 3]>,
    ) -> Result<(), WorldError> {
        let value = Transform::IDENTITY.with_location(location.into());
        set_part(cx.objects_mut(), self.base_handle(), value, |to, from| {
            to.location = from.location
        })
    }

    /// The actor's rotation in the world, as a quaternion.
    fn actor_rotation(self, cx: &(impl Context + ?Sized)) -> Option<[f32; 4]> {
        Some(self.actor_transform(cx)?.rotation)
    }

    /// Changes the actor's rotation in the world, and nothing else of its transform.
    ///
    /// # Errors
    /// As for [`set_actor_transform`](Self::set_actor_transform).
    fn set_actor_rotation(
        self,
        cx: &mut (impl Context + ?Sized),
        rotation: impl Into<[f32; 4]>,
    ) -> Result<(), WorldError> {
        let value = Transform::IDENTITY.with_rotation(rotation.into());
        set_part(cx.objects_mut(), self.base_handle(), value, |to, from| {
            to.rotation = from.rotation
        })
    }

    /// The actor's scale in the world.
    fn actor_scale(self, cx: &(impl Context + ?Sized)) -> Option<[f32; 3]> {
        Some(self.actor_transform(cx)?.scale)
    }

    /// Changes the actor's scale in the world, and nothing else of its transform.
    ///
    /// # Errors
    /// As for [`set_actor_transform`](Self::set_actor_transform).
    fn set_actor_scale(
        self,
        cx: &mut (impl Context + ?Sized),
        scale: impl Into<[f32; 3]>,
    ) -> Result<(), WorldError> {
        let value = Transform::IDENTITY.with_scale(scale.into());
        set_part(cx.objects_mut(), self.base_handle(), value, |to, from| to.scale = from.scale)
    }

    /// Moves the actor by `offset`, along the world's axes.
    ///
    /// # Errors
    /// As for [`set_actor_transform`](Self::set_actor_transform).
    #[doc(alias = "AddActorWorldOffset")]
    fn add_actor_offset(
        self,
        cx: &mut (impl Context + ?Sized),
        offset: impl Into<[f32; 3]>,
    ) -> Result<(), WorldError> {
        let (from, offset) = (self.actor_location(cx).unwrap_or_default(), offset.into());
        self.set_actor_location(cx, [0, 1, 2].map(|axis| from[axis] + offset[axis]))
    }

    /// Attaches the actor's root to the root of `parent`.
    ///
    /// # Errors
    /// If either has no root, and as for
    /// [`attach_to_component`](crate::SceneComponentExt::attach_to_component).
    fn attach_to_actor(
        self,
        cx: &mut (impl Context + ?Sized),
        parent: Obj<impl IsA<Actor>>,
        rule: AttachRule,
    ) -> Result<(), WorldError> {
        let objects = cx.objects_mut();
        let child = required_root(objects, self.base_handle())?;
        let parent = required_root(objects, parent.upcast())?;
        scene::attach(objects, child, parent, rule)
    }

    /// Detaches the actor's root from its parent, if it has both. Snapping takes it to the origin.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template.
    fn detach_from_actor(
        self,
        cx: &mut (impl Context + ?Sized),
        rule: AttachRule,
    ) -> Result<(), WorldError> {
        let objects = cx.objects_mut();
        check_instance(objects, self.base_handle())?;
        if let Some(root) = scene::root_of(objects, self.base_handle()) {
            scene::detach(objects, root, rule);
        }
        Ok(())
    }

    /// The actor that this one's root is attached to.
    fn attach_parent_actor(self, cx: &(impl Context + ?Sized)) -> Option<Obj<Actor>> {
        let (objects, actor) = (cx.objects(), self.base_handle());
        let parent = objects.get(scene::root_of(objects, actor)?)?.attach_parent();
        actor_of(objects, parent.upcast()).filter(|&parent| parent != actor)
    }

    /// The actors whose roots are attached directly to a component of this one.
    fn attached_actors(self, cx: &(impl Context + ?Sized)) -> Handles<Actor> {
        let objects = cx.objects();
        let components = components_in(objects, self.base_handle().upcast());
        let children =
            components.flat_map(|component| scene::children_in_other_actors(objects, component));
        Handles::new(children.filter_map(|child| {
            let actor = actor_of(objects, child.upcast())?;
            (scene::root_of(objects, actor) == Some(child)).then_some(actor)
        }))
    }

    /// Has the actor destroyed after `seconds` of play from now, or with zero lets it live on.
    ///
    /// Before play it replaces [`Actor::initial_life_span`].
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template, or the time is negative or not finite.
    fn set_life_span(
        self,
        cx: &mut (impl Context + ?Sized),
        seconds: f32,
    ) -> Result<(), WorldError> {
        tick::set_life_span(cx.objects_mut(), self.base_handle(), seconds)
    }

    /// The seconds until the actor's life span runs out, if one is running.
    fn remaining_life_span(self, cx: &(impl Context + ?Sized)) -> Option<f32> {
        tick::remaining_life_span(cx.objects(), self.base_handle())
    }

    /// Destroys the components that `on_construction` made, and runs it again.
    ///
    /// A new component with the name and class of an old one gets the values that were pinned in
    /// that since, as `set_property` does, and its attachments to components that stay. In an editor's
    /// world it also takes over the references to the old one, which means reading the whole store.
    ///
    /// # Errors
    /// If the actor is stale, unfinished or in no world, its own `on_construction` or `begin_play`
    /// is running, or hooks are nested too deep.
    ///
    /// # Panics
    /// If a hook does, once the operation is complete.
    #[doc(alias = "RerunConstructionScripts")]
    fn rerun_construction(self, cx: &mut (impl Context + ?Sized)) -> Result<(), WorldError> {
        rerun_construction(cx.objects_mut(), self.base_handle())
    }
}

impl<T: IsA<Actor>> ActorExt for Obj<T> {}

/// Sets the part of the actor's world transform that `copy` takes from `value`.
fn set_part(
    objects: &mut Objects,
    actor: Obj<Actor>,
    value: Transform,
    copy: fn(&mut Transform, &Transform),
) -> Result<(), WorldError> {
    check_instance(objects, actor)?;
    value.validate()?;
    let Some(root) = scene::root_of(objects, actor) else {
        copy(&mut objects[actor].rootless_transform, &value);
        return Ok(());
    };
    let mut relative = objects[root].relative_transform;
    let mut wanted = scene::actor_transform(objects, actor).unwrap_or_default();
    copy(&mut wanted, &value);
    scene::set_actor_transform(objects, actor, wanted);
    // The way through a parent's space would round the other parts a little each time.
    copy(&mut relative, &objects[root].relative_transform);
    objects[root].relative_transform = relative;
    Ok(())
}

fn required_root(objects: &Objects, actor: Obj<Actor>) -> Result<Obj<SceneComponent>, WorldError> {
    objects.try_get(actor)?;
    scene::root_of(objects, actor)
        .ok_or_else(|| WorldError::refused(objects, "attach", actor, "it has no scene component"))
}

/// The result is stale if a hook destroyed the component.
fn add_component(
    objects: &mut Objects,
    actor: Obj<Actor>,
    create: impl FnOnce(&mut HookRunner) -> Result<Obj<Component>, WorldError>,
) -> Result<Obj<Component>, WorldError> {
    check_instance(objects, actor)?;
    check_depth()?;
    if objects.is_being_destroyed(actor) {
        return Err(WorldError::torn_down(objects, actor));
    }
    let world = actor_state(objects, actor).map_or(Obj::null(), |state| state.record.world);
    HookRunner::run_holding(objects, world, |runner| {
        let root = scene::root_of(runner.objects, actor);
        let component = create(runner)?;
        if is_resumed(runner.objects, world, component.upcast()).is_none() {
            scene::place_added(runner.objects, actor, component, root);
        }
        runner.catch_up_component(actor, component);
        Ok(component)
    })
}
