//! The functions of the globals `world` and `data`.

use uclass_actor::{
    Actor, Handles, SpawnParams, TimerHandle, Transform, World, WorldQueryExt, WorldSpatialExt,
    WorldSpawnExt, WorldTickExt, WorldTimerExt,
};
use uclass_core::extend::did_you_mean;
use uclass_core::{ClassInfo, Name, Obj, Object, Objects};
use uclass_data::DataExt;

use super::Request;
use super::verbs::{Verb, interface, verb};
use crate::convert::inside;
use crate::datum::Datum;
use crate::error::Fault;
use crate::scope::Scope;

/// What a new object or timer costs, so that the budget of steps also bounds their memory.
pub(super) const SPAWN_STEPS: usize = 100;
/// For a query, of all the actors in the world.
const ACTORS_PER_STEP: usize = 4;

/// Each by the name of its library and its own.
pub(crate) const LIBRARY: &[Verb] = &[
    verb(
        "world.spawn",
        "class: string, place: (vector | Transform)?, values: { [string]: any }?",
        "any",
        spawn,
    ),
    verb("world.actors", "class: string", "{ any }", |call| {
        let class = call.class::<Actor>(0)?.upcast();
        actors(call, |_, own| own.is_a(class))
    }),
    verb("world.actors_with_tag", "tag: string", "{ any }", |call| {
        let tag: String = call.argument(0)?;
        actors(call, |actor, _| actor.tags.iter().any(|own: &Name| *own == *tag))
    }),
    verb("world.actors_with_interface", "interface: string", "{ any }", |call| {
        let interface = interface(&call.argument::<String>(0)?)?;
        actors(call, |_, class| interface.is_implemented_by(class))
    }),
    verb(
        "world.actors_in_radius",
        "class: string, centre: vector, radius: number",
        "{ any }",
        |call| {
            let (centre, radius): ([f32; 3], f32) = (call.argument(1)?, call.argument(2)?);
            nearby(call, |world, objects| world.actors_in_radius(objects, centre, radius))
        },
    ),
    verb("world.actors_in_box", "class: string, min: vector, max: vector", "{ any }", |call| {
        let (min, max): ([f32; 3], [f32; 3]) = (call.argument(1)?, call.argument(2)?);
        nearby(call, |world, objects| world.actors_in_box(objects, min, max))
    }),
    verb("world.singleton", "class: string", "any", |call| {
        let (class, objects) = (call.class::<Object>(0)?, call.scope.objects()?);
        let all: Vec<Obj> = objects.get_property(world(call)?, "singletons")?;
        let fits = |own: &Obj| objects.class_info_of(*own).is_some_and(|own| own.is_a(class));
        call.reply(all.into_iter().rfind(fits))
    }),
    verb("world.time", "", "number", |call| call.reply(world(call)?.time(call.scope.objects()?))),
    verb("world.cancel_timer", "timer: Timer", "boolean", |call| {
        let (world, timer): (_, TimerHandle) = (world(call)?, call.argument(0)?);
        Ok(Datum::Bool(world.cancel_timer(call.scope.objects_mut()?, timer)))
    }),
    verb("data.row", "table: string, name: string", "any", |call| {
        let (table, name): (String, String) = (call.argument(0)?, call.argument(1)?);
        let row = call.scope.objects()?.row_by_name(&table, &name)?;
        Ok(Datum::Frozen(Box::new(call.scope.converter()?.copy(row)?)))
    }),
    verb("data.row_names", "table: string", "{ string }", |call| {
        let names = call.scope.objects()?.row_names(&call.argument::<String>(0)?)?;
        call.reply(Vec::from_iter(names.into_iter().map(String::from)))
    }),
    verb("data.tag_matches", "tag: string, other: string", "boolean", |call| {
        let tag =
            |at| Ok::<_, Fault>(call.scope.objects()?.find_tag(&call.argument::<String>(at)?)?);
        call.reply(tag(0)?.matches(tag(1)?))
    }),
];

pub(super) fn missing(library: &str, name: &str) -> Fault {
    let names =
        LIBRARY.iter().filter_map(|verb| verb.name.strip_prefix(library)?.strip_prefix('.'));
    format!("`{library}` has no function `{name}`{}", did_you_mean(name, names)).into()
}

pub(super) fn call(scope: &mut Scope<'_>, name: &str, arguments: &[Datum]) -> Result<Datum, Fault> {
    let verb = LIBRARY.iter().find(|verb| verb.name == name).ok_or("there is no such function")?;
    inside(name, (verb.run)(&mut Request { object: scope.run.object, scope, arguments }))
}

fn world(call: &Request<'_, '_>) -> Result<Obj<World>, Fault> {
    Ok(call.scope.world().ok_or("the script's object is in no world")?)
}

fn actors(
    call: &Request<'_, '_>,
    fits: impl Fn(&Actor, &ClassInfo) -> bool,
) -> Result<Datum, Fault> {
    let objects = call.scope.objects()?;
    let all = world(call)?.actors::<Actor>(objects);
    call.scope.vm.spend(all.len() / ACTORS_PER_STEP)?;
    let fits = |&actor: &Obj<Actor>| {
        objects.class_info_of(actor).is_some_and(|class| fits(&objects[actor], class))
    };
    call.reply(Vec::from_iter(all.filter(fits)))
}

/// It is charged as a scan, so that no budget shows whether the world has an index.
fn nearby(
    call: &Request<'_, '_>,
    find: impl FnOnce(Obj<World>, &Objects) -> Handles<Actor>,
) -> Result<Datum, Fault> {
    let (class, objects, world) = (call.class::<Actor>(0)?, call.scope.objects()?, world(call)?);
    call.scope.vm.spend(world.actors::<Actor>(objects).len() / ACTORS_PER_STEP)?;
    let fits = |&actor: &Obj<Actor>| {
        objects.class_info_of(actor).is_some_and(|own| own.is_a(class.upcast()))
    };
    call.reply(Vec::from_iter(find(world, objects).filter(fits)))
}

fn spawn(call: &mut Request<'_, '_>) -> Result<Datum, Fault> {
    call.scope.vm.spend(SPAWN_STEPS)?;
    let (world, class) = (world(call)?, call.class::<Actor>(0)?);
    let transform = match *call.datum(1) {
        Datum::Nil => Transform::IDENTITY,
        Datum::Vector(location) => Transform::IDENTITY.with_location(location),
        _ => call.argument(1)?,
    };
    let values = match call.arguments.get(2) {
        Some(Datum::Table(values)) => &values[..],
        None | Some(Datum::Nil) => &[],
        Some(Datum::List(none)) if none.is_empty() => &[],
        Some(other) => {
            return Err(format!("expected values by name, found {}", other.describe()).into());
        }
    };
    let mut params = SpawnParams::new().class(class).transform(transform);
    let defaults = call.scope.objects_mut()?.cdo_of(class)?;
    for (key, value) in values {
        let Datum::Text(path) = key else {
            return Err(format!("{} names no property", key.describe()).into());
        };
        let mut typed = call.scope.objects()?.view(defaults, path)?.to_owned_value();
        inside(path, call.scope.converter()?.write(typed.view_mut(), value))?;
        params = params.set_value(path, typed.view().to_value());
    }
    let actor = world.spawn_with(call.scope.objects_mut()?, params)?;
    call.reply(actor)
}
