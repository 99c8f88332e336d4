//! The components that an app gives to a class's entities.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy_ecs::prelude::{Add, Component, DetectChanges, On, Query, Res};
use uclass::MemoryFiles;

use super::*;

#[derive(Component, Debug, PartialEq)]
struct Wheels(u32);

#[derive(Component, Debug, PartialEq)]
struct Weight(u32);

#[derive(Component, Debug, PartialEq)]
struct Armour(u32);

#[derive(UClass, Default)]
struct Cargo {
    #[base]
    component: uclass::Component,
    weight: u32,
}

#[test]
fn an_inserted_component_is_the_apps_and_a_followed_one_changes_only_with_its_value() {
    let (mut app, calls) = (app(), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    app.for_class::<Cart>().insert(|_| Wheels(4)).follow(move |cart| {
        counter.fetch_add(1, Ordering::Relaxed);
        Weight(cart.load)
    });
    let [cart, _idle] = [(); 2].map(|()| spawn::<Cart>(&mut app, 0.0));
    let rock = spawn::<Actor>(&mut app, 0.0);
    app.update();
    assert_eq!(app.world().get::<Wheels>(entity(&app, rock)), None);

    let own = entity(&app, cart);
    app.world_mut().get_mut::<Wheels>(own).unwrap().0 -= 1;
    objects(&mut app)[cart].load = 7;
    calls.store(0, Ordering::Relaxed);
    app.update();
    assert_eq!(
        app.world().entity(own).components::<(&Wheels, &Weight)>(),
        (&Wheels(3), &Weight(7))
    );
    assert_eq!(calls.load(Ordering::Relaxed), 1, "the idle cart costs nothing");

    let changed = |app: &App| app.world().entity(own).get_ref::<Weight>().unwrap().last_changed();
    let before = changed(&app);
    objects(&mut app)[cart].load = 7;
    app.update();
    assert_eq!(changed(&app), before);
}

#[test]
fn a_component_follows_what_is_inside_the_actor() {
    let mut app = app();
    let cart = spawn::<Cart>(&mut app, 0.0);
    let cargo = cart.add_component::<Cargo>(objects(&mut app), "Hay").unwrap();
    app.update();
    app.for_class::<Cart>().follow(|cart| {
        let all = cart.handle().components::<Cargo>(cart.objects());
        Weight(all.map(|cargo| cart.objects()[cargo].weight).sum())
    });
    let weight = |app: &mut App| {
        app.update();
        app.world().get::<Weight>(entity(app, cart)).unwrap().0
    };
    assert_eq!(weight(&mut app), 0);
    objects(&mut app)[cargo].weight = 5;
    assert_eq!(weight(&mut app), 5);
    cargo.destroy(objects(&mut app));
    assert_eq!(weight(&mut app), 0);
}

#[test]
fn a_files_class_has_its_own_components_over_its_bases_until_the_object_changes_class() {
    let level = |class| {
        format!(
            "format = 2\nobjects.One.class = '{class}'\n[classes.Tank]\nparent = 'Cart'\n\
             properties.armour = {{ type = 'u32', default = 8 }}"
        )
    };
    let (mut app, files) = (app(), MemoryFiles::new());
    app.for_class_named("Tank")
        .insert(|tank| (Wheels(12), Armour(tank.property("armour").unwrap())))
        .follow(|_| Weight(900));
    app.for_class::<Cart>().insert(|_| Wheels(4)).follow(|cart| Weight(cart.load));
    files.insert("yard.toml", level("Tank"));
    let (store, world) = game(&mut app);
    store.set_file_source(files.clone());
    let yard = world.load_level(store, "yard.toml").unwrap().root();
    let one = store.find_subobject::<Cart>(yard, "One").unwrap();
    let state = |app: &mut App| {
        app.update();
        let found = app.world().entity(entity(app, one));
        let (wheels, weight) = found.components::<(&Wheels, &Weight)>();
        (wheels.0, weight.0, found.get::<Armour>().map(|armour| armour.0))
    };
    assert_eq!(state(&mut app), (12, 900, Some(8)));

    files.insert("yard.toml", level("Cart"));
    objects(&mut app).reload_file("yard.toml").unwrap();
    assert_eq!(state(&mut app), (4, 0, None));
}

#[test]
fn an_observer_of_a_new_entity_can_read_the_game() {
    let (mut app, seen) = (app(), Arc::new(AtomicUsize::new(0)));
    let load = seen.clone();
    app.for_class::<Cart>().insert(|_| Wheels(4));
    app.add_observer(move |added: On<Add<Wheels>>, all: Query<&Mirrors>, game: Res<Game>| {
        let cart = all.get(added.entity).unwrap().cast::<Cart>(&game.objects).unwrap();
        load.store(game.objects[cart].load as usize, Ordering::Relaxed);
    });
    let cart = spawn::<Cart>(&mut app, 0.0);
    objects(&mut app)[cart].load = 6;
    app.update();
    assert_eq!(seen.load(Ordering::Relaxed), 6);
}
