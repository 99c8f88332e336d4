//! The functions that every object, actor or component has in a script.

use uclass_actor::{
    Actor, ActorExt, AttachRule, Component, ComponentExt, Level, ObjWorldExt, SceneComponent,
    SceneComponentExt, TickExt, Transform, World, WorldTimerExt,
};
use uclass_core::extend::{InterfaceInfo, did_you_mean, retype};
use uclass_core::{Class, ClassInfo, NewObject, Obj, Object, UClass};

use super::Request;
use super::library::SPAWN_STEPS;
use super::waiting::checked_call;
use crate::datum::Datum;
use crate::error::Fault;

/// A built-in function.
pub(crate) struct Verb {
    pub(crate) name: &'static str,
    /// Its parameters after the receiver and its result, in Luau.
    pub(crate) signature: (&'static str, &'static str),
    pub(super) run: fn(&mut Request<'_, '_>) -> Result<Datum, Fault>,
}

pub(super) const fn verb(
    name: &'static str,
    parameters: &'static str,
    result: &'static str,
    run: fn(&mut Request<'_, '_>) -> Result<Datum, Fault>,
) -> Verb {
    Verb { name, signature: (parameters, result), run }
}

/// The class whose objects have some verbs.
type Receiver = fn() -> Class;

pub(crate) const VERBS: [(Receiver, &[Verb]); 4] = [
    (Class::of::<Object>, OF_OBJECTS),
    (Class::of::<Actor>, OF_ACTORS),
    (Class::of::<Component>, OF_COMPONENTS),
    (Class::of::<SceneComponent>, OF_SCENE_COMPONENTS),
];

pub(super) fn verbs_of(class: &ClassInfo) -> impl Iterator<Item = &'static Verb> {
    VERBS.into_iter().filter(|(receiver, _)| class.is_a(receiver())).flat_map(|(_, verbs)| verbs)
}

const OF_OBJECTS: &[Verb] = &[
    verb("is_valid", "", "boolean", |_| Ok(Datum::Bool(true))),
    verb("is_a", "class: string", "boolean", |call| call.reply(call.info()?.is_a(call.class(0)?))),
    verb("implements", "interface: string", "boolean", |call| {
        call.reply(interface(&call.argument::<String>(0)?)?.is_implemented_by(call.info()?))
    }),
    verb("class_name", "", "string", |call| Ok(Datum::Text(call.info()?.name().into()))),
    verb("name", "", "string", |call| {
        call.reply(call.scope.objects()?.object_name(call.object).map(|name| name.to_string()))
    }),
    verb("outer", "", "any", |call| call.reply(call.scope.objects()?.outer(call.object))),
    verb("subobject", "path: string", "any", |call| {
        call.reply(
            call.scope
                .objects()?
                .find_subobject::<Object>(call.object, &call.argument::<String>(0)?),
        )
    }),
    verb("create_subobject", "class: string", "any", |call| {
        call.scope.vm.spend(SPAWN_STEPS)?;
        let (class, owner) = (call.class::<Object>(0)?, call.object);
        let objects = call.scope.objects_mut()?;
        class.info(objects).map_or(Ok(()), check_within_world)?;
        if class.cast::<Actor>(objects).is_some() {
            return Err("an actor is made with `world.spawn`".into());
        }
        Ok(match (class.cast::<Component>(objects), owner.cast::<Actor>(objects)) {
            (Some(class), Some(actor)) => Datum::object(actor.add_component_with(
                objects,
                NewObject::new().class(class),
                |_| {},
            )?),
            _ => Datum::object(
                objects.create_with(NewObject::new().class(class).subobject_of(owner))?,
            ),
        })
    }),
    verb("destroy", "", "()", |call| {
        check_within_world(call.info()?)?;
        done(call.scope.objects_mut()?.try_destroy(call.object))
    }),
    verb("has_authority", "", "boolean", |call| {
        call.reply(super::remote::has_authority(call.scope.objects()?, call.object))
    }),
    verb("is_locally_owned", "", "boolean", |call| {
        call.reply(super::remote::is_locally_owned(call.scope.objects()?, call.object))
    }),
    verb("set_timer", "seconds: number, name: string, ...any", "Timer", |call| {
        set_timer(call, false)
    }),
    verb("set_repeating_timer", "seconds: number, name: string, ...any", "Timer", |call| {
        set_timer(call, true)
    }),
];

const OF_ACTORS: &[Verb] = &[
    verb("location", "", "vector", |call| {
        call.reply(call.actor().actor_location(call.scope.objects()?))
    }),
    verb("rotation", "", "{ number }", |call| {
        call.reply(call.actor().actor_rotation(call.scope.objects()?))
    }),
    verb("scale", "", "vector", |call| call.reply(call.actor().actor_scale(call.scope.objects()?))),
    verb("transform", "", "Transform", |call| {
        call.reply(call.actor().actor_transform(call.scope.objects()?))
    }),
    verb("set_location", "location: vector", "()", |call| {
        let (actor, location): (_, [f32; 3]) = (call.actor(), call.argument(0)?);
        done(actor.set_actor_location(call.scope.objects_mut()?, location))
    }),
    verb("add_offset", "offset: vector", "()", |call| {
        let (actor, offset): (_, [f32; 3]) = (call.actor(), call.argument(0)?);
        done(actor.add_actor_offset(call.scope.objects_mut()?, offset))
    }),
    verb("set_rotation", "quaternion: { number }", "()", |call| {
        let (actor, rotation): (_, [f32; 4]) = (call.actor(), call.argument(0)?);
        done(actor.set_actor_rotation(call.scope.objects_mut()?, rotation))
    }),
    verb("set_scale", "scale: vector", "()", |call| {
        let (actor, scale): (_, [f32; 3]) = (call.actor(), call.argument(0)?);
        done(actor.set_actor_scale(call.scope.objects_mut()?, scale))
    }),
    verb("set_transform", "transform: Transform", "()", |call| {
        let (actor, transform): (_, Transform) = (call.actor(), call.argument(0)?);
        done(actor.set_actor_transform(call.scope.objects_mut()?, transform))
    }),
    verb("attach_to", "parent: Actor", "()", |call| {
        let (actor, parent): (_, Obj<Actor>) = (call.actor(), call.argument(0)?);
        done(actor.attach_to_actor(call.scope.objects_mut()?, parent, AttachRule::KeepWorld))
    }),
    verb("detach", "", "()", |call| {
        done(call.actor().detach_from_actor(call.scope.objects_mut()?, AttachRule::KeepWorld))
    }),
    verb("component", "class: string", "any", |call| {
        call.reply(components(call)?.first().copied())
    }),
    verb("components", "class: string", "{ any }", |call| call.reply(components(call)?)),
    verb("set_life_span", "seconds: number", "()", |call| {
        let (actor, seconds) = (call.actor(), call.argument(0)?);
        done(actor.set_life_span(call.scope.objects_mut()?, seconds))
    }),
    verb("set_tick_enabled", "enabled: boolean", "()", |call| {
        let (actor, enabled) = (call.actor(), call.argument(0)?);
        done(actor.set_tick_enabled(call.scope.objects_mut()?, enabled))
    }),
];

const OF_COMPONENTS: &[Verb] = &[
    verb("owning_actor", "", "any", |call| {
        call.reply(call.receiver::<Component>().owning_actor(call.scope.objects()?))
    }),
    verb("set_tick_enabled", "enabled: boolean", "()", |call| {
        let (component, enabled) = (call.receiver::<Component>(), call.argument(0)?);
        done(component.set_tick_enabled(call.scope.objects_mut()?, enabled))
    }),
];

const OF_SCENE_COMPONENTS: &[Verb] = &[
    verb("world_transform", "", "Transform", |call| {
        call.reply(call.receiver::<SceneComponent>().world_transform(call.scope.objects()?))
    }),
    verb("set_world_transform", "transform: Transform", "()", |call| {
        let (component, transform) = (call.receiver::<SceneComponent>(), call.argument(0)?);
        done(component.set_world_transform(call.scope.objects_mut()?, transform))
    }),
];

impl Request<'_, '_> {
    fn receiver<T: UClass>(&self) -> Obj<T> {
        retype(self.object)
    }

    fn actor(&self) -> Obj<Actor> {
        self.receiver()
    }

    fn info(&self) -> Result<&ClassInfo, Fault> {
        self.scope.converter()?.class_of(self.object)
    }
}

fn check_within_world(class: &ClassInfo) -> Result<(), Fault> {
    match class.is_a(Class::of::<World>()) || class.is_a(Class::of::<Level>()) {
        true => Err("only the game makes and destroys worlds and levels".into()),
        false => Ok(()),
    }
}

fn done(outcome: Result<(), impl Into<Fault>>) -> Result<Datum, Fault> {
    outcome.map(|()| Datum::Nil).map_err(Into::into)
}

pub(super) fn interface(name: &str) -> Result<&'static InterfaceInfo, Fault> {
    let all = InterfaceInfo::all();
    let found = all.iter().copied().find(|own| own.name() == name || own.full_name() == name);
    let hint = || did_you_mean(name, all.iter().map(|own| own.name()));
    Ok(found.ok_or_else(|| format!("there is no interface `{name}`{}", hint()))?)
}

fn components(call: &Request<'_, '_>) -> Result<Vec<Obj<Component>>, Fault> {
    let (class, objects) = (call.class::<Component>(0)?.upcast(), call.scope.objects()?);
    let fits =
        |own: &Obj<Component>| objects.class_info_of(*own).is_some_and(|own| own.is_a(class));
    Ok(call.actor().components::<Component>(objects).filter(fits).collect())
}

fn set_timer(call: &mut Request<'_, '_>, repeats: bool) -> Result<Datum, Fault> {
    call.scope.vm.spend(SPAWN_STEPS)?;
    let (object, seconds, name) = (call.object, call.argument(0)?, call.argument::<String>(1)?);
    let arguments = checked_call(call.scope, object, &name, &call.arguments[2..])?;
    let objects = call.scope.objects_mut()?;
    let world = object.world(objects);
    let timer = match repeats {
        true => world.set_repeating_function_timer_with(objects, object, seconds, &name, arguments),
        false => world.set_function_timer_with(objects, object, seconds, &name, arguments),
    };
    call.reply(timer?)
}
