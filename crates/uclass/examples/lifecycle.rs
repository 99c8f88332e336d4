//! Prints the order of hooks on each path through an actor's life.
//!
//! ```text
//! cargo run -p uclass --example lifecycle
//! ```

#![forbid(unsafe_code)]

use uclass::prelude::*;

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ActorHooks))]
struct Lamp {
    #[base]
    actor: Actor,
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ComponentHooks))]
struct Bulb {
    #[base]
    scene: SceneComponent,
}

impl Construct for Lamp {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Bulb>("Bulb");
    }
}

/// Lent to the store for as long as its hooks are to be printed.
struct Printer;

fn report(objects: &Objects, who: &str, what: &str) {
    if objects.service::<Printer>().is_some() {
        println!("  {who:<6} {what}");
    }
}

/// Implements a family with hooks that only report themselves.
macro_rules! reporting {
    ($family:ident for $class:ident: $($hook:ident $(($argument:ident: $type:ty))?),*) => {
        #[uoverride]
        impl $family for $class {$(
            fn $hook(this: &mut This<Self> $(, $argument: $type)?) {
                let call = [stringify!($hook).to_owned() $(, format!("({:?})", $argument))?];
                report(this.objects(), stringify!($class), &call.concat());
            }
        )*}
    };
}

reporting!(ObjectHooks for Lamp: post_init_properties, post_duplicate, post_load_subobjects,
    post_load, begin_destroy, finish_destroy);
reporting!(ObjectHooks for Bulb: post_init_properties, post_duplicate, post_load_subobjects,
    post_load, begin_destroy, finish_destroy);
reporting!(ActorHooks for Lamp: post_actor_created, on_construction, pre_initialize_components,
    post_initialize_components, begin_play, tick(delta: f32), end_play(reason: EndPlayReason),
    destroyed);
reporting!(ComponentHooks for Bulb: on_component_created, on_register, initialize_component,
    begin_play, tick(delta: f32), end_play(reason: EndPlayReason), uninitialize_component,
    on_unregister, on_component_destroyed);

/// Runs `path` under a heading, and prints the hooks that it calls.
fn show<R>(objects: &mut Objects, heading: &str, path: impl FnOnce(&mut Objects) -> R) -> R {
    println!("{heading}");
    let result = objects.lend(&mut Printer, path);
    println!();
    result
}

fn report_events(objects: &mut Objects, world: Obj<World>) -> Result<(), WorldError> {
    for (event, name) in [
        (WorldEvent::ActorPreSpawn, "actor_pre_spawn"),
        (WorldEvent::ActorSpawned, "actor_spawned"),
        (WorldEvent::ActorDestroyed, "actor_destroyed"),
    ] {
        world.listen(objects, event, move |objects, _| report(objects, "World", name))?;
    }
    Ok(())
}

fn level_with_lamp(objects: &mut Objects) -> Result<Obj<Level>, WorldError> {
    let level = objects.create::<Level>();
    level.place_actor::<Lamp>(objects, "Lamp", Transform::IDENTITY)?;
    Ok(level)
}

fn main() -> Result<(), WorldError> {
    let objects = &mut *Objects::new();
    let world = World::create(objects);
    report_events(objects, world)?;
    world.start_play(objects);
    let here = Transform::IDENTITY;

    let lamp = show(objects, "spawn", |cx| world.spawn::<Lamp>(cx, here))?;
    show(objects, "tick", |cx| world.tick(cx, 0.25));
    show(objects, "destroy", |cx| lamp.destroy(cx));
    show(objects, "collection", Objects::collect_garbage);

    let pending = show(objects, "deferred spawn", |cx| world.spawn_deferred::<Lamp>(cx, here))?;
    let traveller = show(objects, "finish", |cx| pending.finish(cx, here))?;

    let cellar = show(objects, "load", |cx| {
        let level = level_with_lamp(cx)?;
        world.add_level(cx, level).map(|()| level)
    })?;
    let kept = show(objects, "stream out", |cx| world.remove_level(cx, cellar))?;
    show(objects, "stream in", |cx| world.add_level(cx, kept.handle()))?;

    let attic = level_with_lamp(objects)?;
    let heading = "travel (one lamp is left behind, one is kept, one is in the new level)";
    show(objects, heading, |cx| world.travel(cx, attic, &[traveller.upcast()]))?;
    traveller.destroy(objects);
    show(objects, "quit", |cx| world.destroy(cx));

    let editor = World::create_editor(objects);
    editor.spawn::<Lamp>(objects, here)?;
    let copy = show(objects, "play in editor", |cx| editor.play_in_editor(cx))?;
    report_events(objects, copy)?;
    show(objects, "end play in editor", |cx| copy.destroy(cx));
    Ok(())
}
