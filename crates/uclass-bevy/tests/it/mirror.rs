//! What each side sees of the other's writes.

use bevy_ecs::prelude::{Changed, Query};
use uclass::extend::ChangeReader;

use super::*;

fn carts<const N: usize>() -> (App, [Obj<Cart>; N], [Entity; N]) {
    let mut app = app();
    let carts = [(); N].map(|()| spawn::<Cart>(&mut app, 1.0));
    app.update();
    let entities = carts.map(|cart| entity(&app, cart));
    (app, carts, entities)
}

fn move_entity(app: &mut App, entity: Entity, x: f32) {
    app.world_mut().get_mut::<EntityTransform>(entity).unwrap().translation.x = x;
}

fn x(app: &mut App, cart: Obj<Cart>) -> f32 {
    cart.actor_location(objects(app)).unwrap()[0]
}

#[test]
fn a_written_transform_moves_the_actor_unless_that_has_moved_too() {
    let (mut app, [alone, contested, touched], entities) = carts();
    entities.into_iter().for_each(|entity| move_entity(&mut app, entity, 5.0));
    contested.set_actor_location(objects(&mut app), [9.0, 0.0, 0.0]).unwrap();
    objects(&mut app)[touched].load = 3;
    update_and_compare(&mut app);
    assert_eq!([alone, contested, touched].map(|cart| x(&mut app, cart)), [5.0, 9.0, 5.0]);
}

#[test]
fn the_entity_of_a_root_component_moves_its_actor_once() {
    let (mut app, [cart], _) = carts();
    let root = cart.root_component(objects(&mut app)).unwrap();
    let root = entity(&app, root);
    move_entity(&mut app, root, 2.0);
    update_and_compare(&mut app);
    update_and_compare(&mut app);
    assert_eq!(x(&mut app, cart), 3.0);
}

#[test]
fn no_write_comes_back_to_the_side_that_made_it() {
    let (mut app, [moved, loaded, pushed], [moved_entity, _, pushed_entity]) = carts();
    let changed = |query: Query<Entity, Changed<EntityTransform>>| Vec::from_iter(&query);
    let changed = app.world_mut().register_system(changed);
    app.world_mut().run_system(changed).unwrap();

    moved.set_actor_location(objects(&mut app), [2.0; 3]).unwrap();
    objects(&mut app)[loaded].load = 9;
    let reader = ChangeReader::new(objects(&mut app));
    app.update();
    app.update();
    assert_eq!(app.world_mut().run_system(changed).unwrap(), [moved_entity]);
    assert_eq!(reader.read(objects(&mut app)), []);

    move_entity(&mut app, pushed_entity, 4.0);
    app.world_mut().run_system(changed).unwrap();
    app.update();
    assert_eq!(x(&mut app, pushed), 4.0);
    assert_eq!(app.world_mut().run_system(changed).unwrap(), []);
}

#[test]
fn a_parent_and_a_child_can_change_places_in_one_frame() {
    let (mut app, [one, other], [one_entity, other_entity]) = carts();
    app.world_mut().entity_mut(other_entity).insert(ChildOf(one_entity));
    update_and_compare(&mut app);
    assert_eq!(other.attach_parent_actor(objects(&mut app)), Some(one.upcast()));
    assert_eq!(x(&mut app, other), 2.0);

    app.world_mut().entity_mut(other_entity).remove::<ChildOf>();
    app.world_mut().entity_mut(one_entity).insert(ChildOf(other_entity));
    update_and_compare(&mut app);
    let parents = [one, other].map(|cart| cart.attach_parent_actor(objects(&mut app)));
    assert_eq!(parents, [Some(other.upcast()), None]);
}

#[test]
fn what_an_actor_cannot_do_is_put_back() {
    let (mut app, carts, [lost, adopted, looped, bare]) = carts();
    let stranger = app.world_mut().spawn(EntityTransform::IDENTITY).id();
    let seat = objects(&mut app)[carts[2]].seat;
    let seat = entity(&app, seat);
    move_entity(&mut app, lost, f32::NAN);
    app.world_mut().entity_mut(adopted).insert(ChildOf(stranger));
    app.world_mut().entity_mut(looped).insert(ChildOf(seat));
    app.world_mut().entity_mut(bare).remove::<EntityTransform>();
    assert_eq!(update_and_compare(&mut app), 4);
    assert_eq!(carts.map(|cart| x(&mut app, cart)), [1.0; 4]);
}

#[test]
fn destroying_spares_attached_actors_and_despawning_does_not() {
    let (mut app, [destroyed, spared, despawned, taken], entities) = carts();
    spared.attach_to_actor(objects(&mut app), destroyed, AttachRule::KeepWorld).unwrap();
    taken.attach_to_actor(objects(&mut app), despawned, AttachRule::KeepWorld).unwrap();
    let lamp = app.world_mut().spawn(ChildOf(entities[0])).id();
    app.update();

    destroyed.destroy(objects(&mut app));
    app.world_mut().despawn(entities[2]);
    assert_eq!(update_and_compare(&mut app), 1);
    assert_eq!(entity(&app, spared), entities[1]);
    assert!(app.world().get_entity(lamp).is_err());
}

#[test]
fn a_traveller_keeps_its_entity() {
    let (mut app, [hero, _], [before, _]) = carts();
    let (objects, world) = game(&mut app);
    let cave = objects.create::<Level>();
    cave.place_actor::<Actor>(objects, "Bat", Transform::IDENTITY).unwrap();
    world.travel(objects, cave, &[hero.upcast()]).unwrap();
    assert_eq!(update_and_compare(&mut app), 2);
    assert_eq!(entity(&app, hero), before);
}

#[test]
fn entities_follow_undo_another_world_and_another_store() {
    let (mut app, [cart], [first]) = carts();
    let editor = World::create_editor(objects(&mut app));
    app.world_mut().resource_mut::<Game>().world = editor;
    let place = |objects: &mut Objects| editor.spawn::<Cart>(objects, Transform::IDENTITY);
    objects(&mut app).transaction("Place", place).unwrap();
    assert_eq!(update_and_compare(&mut app), 1);
    assert!(app.world().get_entity(first).is_err() && cart.is_valid(objects(&mut app)));
    objects(&mut app).undo().unwrap();
    assert_eq!(update_and_compare(&mut app), 0);
    objects(&mut app).redo().unwrap();
    assert_eq!(update_and_compare(&mut app), 1);

    let (objects, world) = World::for_test();
    app.insert_resource(Game { objects, world });
    [1.0, 2.0].into_iter().for_each(|x| _ = spawn::<Cart>(&mut app, x));
    assert_eq!(update_and_compare(&mut app), 2);
    world.destroy(super::objects(&mut app));
    assert_eq!(update_and_compare(&mut app), 0);
}
