//! What the hooks that a restore runs can and cannot do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

/// It takes revenge on everything when it goes.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Keg {
    #[base]
    actor: Actor,
    is_armed: bool,
    panics: bool,
}

#[uoverride]
impl ActorHooks for Keg {
    fn end_play(this: &mut This<Self>, reason: EndPlayReason) {
        assert!(!this.panics || reason != EndPlayReason::RemovedFromWorld, "a bad keg");
    }

    fn destroyed(this: &mut This<Self>) {
        let world = this.world();
        for tower in world.actors::<Tower>(this).filter(|_| this.is_armed).collect::<Vec<_>>() {
            this[tower].health = 0;
            _ = tower.add_component::<Component>(this, "Fire");
            tower.destroy(this);
            _ = world.spawn::<Keg>(this, HERE);
            let next = this.objects_mut().create::<Level>();
            _ = world.travel(this, next, &[]);
        }
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks, ObjectHooks))]
struct Tower {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    health: u32,
    guard: Obj<Actor>,
    #[uproperty(transient)]
    health_at_begin: u32,
    #[uproperty(transient)]
    health_after_restore: Vec<u32>,
}

#[uoverride]
impl ActorHooks for Tower {
    fn begin_play(this: &mut This<Self>) {
        this.health_at_begin = std::mem::replace(&mut this.health, 100);
        let name = format!("{}Guard", this.objects().name(this.handle()).unwrap());
        let guard = SpawnParams::<Actor>::new().name(name.as_str());
        this.guard = this.world().spawn_with(this, guard).unwrap();
    }
}

#[uoverride]
impl ObjectHooks for Tower {
    fn post_restore(this: &mut This<Self>) {
        let health = this.health;
        this.health_after_restore.push(health);
    }
}

/// A game in which the keg is gone, and has done no harm.
fn without_keg(keg: &str) -> MemoryFiles {
    let map = format!("objects.West.class = 'Tower'\nobjects.Keg = {{ class = 'Keg', {keg} }}");
    let files = files(&[("map.toml", &map)]);
    let (mut objects, world) = playing(&files);
    let keg = find::<Keg>(&objects, world, "map/Keg");
    objects[keg].is_armed = false;
    keg.destroy(&mut objects);
    let west = find::<Tower>(&objects, world, "map/West");
    let east = world.spawn_with(&mut objects, SpawnParams::<Tower>::new().name("East")).unwrap();
    (objects[west].health, objects[east].health) = (7, 8);
    world.save_game(&objects, "slot.toml").unwrap();
    files
}

#[test]
fn the_hooks_of_a_removed_actor_change_nothing_that_the_save_has() {
    let files = without_keg("values.is_armed = true");
    for start in STARTS {
        let (mut objects, world) = start(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        world.tick(&mut objects, 1.0);
        assert_eq!(actor_names(&objects, world), ["West", "WestGuard", "East", "EastGuard"]);
        let west = find::<Tower>(&objects, world, "map/West");
        assert_eq!((objects[west].health, objects.subobjects(west).count()), (7, 0));
        assert!(west.destroy(&mut objects) && !west.is_valid(&objects));
    }
}

#[test]
fn an_actor_begins_with_its_saved_values_and_ends_up_with_them() {
    let files = without_keg("values.is_armed = false");
    let (mut objects, world) = empty(&files);
    world.restore_game(&mut objects, "slot.toml").unwrap();
    let east = &objects[find::<Tower>(&objects, world, "map/East")];
    assert_eq!((east.health_at_begin, east.health, &*east.health_after_restore), (8, 8, &[8][..]));
    let west = &objects[find::<Tower>(&objects, world, "map/West")];
    assert_eq!((west.health_at_begin, &*west.health_after_restore), (7, &[7][..]));
    assert_eq!(west.guard, find(&objects, world, "map/WestGuard"));
}

#[test]
fn a_restore_is_completed_before_a_hooks_panic_goes_on() {
    let files = without_keg("values.panics = true");
    let (mut objects, world) = playing(&files);
    let restore = AssertUnwindSafe(|| world.restore_game(&mut objects, "slot.toml"));
    assert!(catch_unwind(restore).is_err());
    assert_eq!(actor_names(&objects, world), ["West", "WestGuard", "East", "EastGuard"]);
    assert_eq!(objects[find::<Tower>(&objects, world, "map/West")].health, 7);
    assert!(world.tick(&mut objects, 1.0));
}

#[test]
fn a_transient_actor_is_not_saved_and_does_not_outlast_a_restore() {
    let files = files(&[("map.toml", "")]);
    let (mut objects, world) = playing(&files);
    world.spawn_with(&mut objects, SpawnParams::<Actor>::new().name("Old").transient()).unwrap();
    world.save_game(&objects, "slot.ucb").unwrap();
    let (mut objects, world) = playing(&files);
    world.spawn_with(&mut objects, SpawnParams::<Actor>::new().name("Hud").transient()).unwrap();
    world.restore_game(&mut objects, "slot.ucb").unwrap();
    assert_eq!(world.actors::<Actor>(&objects).len(), 0);
}
