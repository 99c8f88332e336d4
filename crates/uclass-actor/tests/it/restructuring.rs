//! Changes of an actor's native class or root, and templates that are made from placed actors.

use uclass_actor::NetRole;
use uclass_actor::prelude::*;
use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error};

use crate::editing::{Lantern, Marker, StormLantern, Watchman, at, idle_world, log, logged};

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Avenue {
    #[base]
    actor: Actor,
}

impl Construct for Avenue {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Road");
    }
}

#[uoverride]
impl ActorHooks for Avenue {
    fn on_construction(this: &mut This<Self>) {
        let lamp = this.handle().add_component::<Lantern>(this, "Lamp").unwrap();
        this[lamp].relative_transform = at(2.0);
    }
}

/// It needs its lantern to the last.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Lamplighter {
    #[base]
    watchman: Watchman,
}

#[uoverride]
impl ActorHooks for Lamplighter {
    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        let lantern = this.lantern;
        this[lantern].glow = 0.0;
        log(this, "end_play");
    }
}

fn post<P: IsA<Actor>>() -> ClassDefinition<Actor> {
    ClassDefinition::new("game.Post", Class::<Actor>::of::<P>())
}

fn spawn_post<P: IsA<Actor>>(objects: &mut Objects, world: Obj<World>) -> Obj<Actor> {
    let class = objects.define_class(post::<P>(), |_| Ok(())).unwrap();
    world
        .spawn_with(objects, SpawnParams::new().class(class).name("Post").transform(at(3.0)))
        .unwrap()
}

/// Gives the class of the actor `Post` a new parent, and returns the actor in its place.
fn reparent<P: IsA<Actor>>(objects: &mut Objects, world: Obj<World>, undoably: bool) -> Obj<Actor> {
    let redefine = |objects: &mut Objects| objects.redefine_class(post::<P>(), |_| Ok(()));
    if undoably { objects.transaction("Reparent", redefine) } else { redefine(objects) }.unwrap();
    objects.find_subobject(world.persistent_level(objects), "Post").unwrap()
}

fn hooks(log: &[String]) -> Vec<&str> {
    log.iter().map(|line| line.strip_prefix("Post_1 ").unwrap_or(line)).collect()
}

fn part(objects: &Objects, actor: Obj<impl UClass>, name: &str) -> Obj<SceneComponent> {
    objects.find_subobject(actor, name).unwrap()
}

#[test]
fn a_component_that_a_replaced_actor_loses_ends_play_after_that_actor() {
    for undoably in [false, true] {
        let (mut objects, world) = World::for_test();
        spawn_post::<Lamplighter>(&mut objects, world);
        let log = logged(&mut objects, |it| _ = reparent::<Marker>(it, world, undoably));
        assert_eq!(hooks(&log), ["end_play", "Lantern end_play", "Lantern on_unregister"]);
    }
}

#[test]
fn a_component_that_a_replaced_actor_loses_outside_play_is_unregistered_until_an_undo() {
    let (mut objects, world) = idle_world();
    let old = spawn_post::<Watchman>(&mut objects, world);
    let log = logged(&mut objects, |it| _ = reparent::<Marker>(it, world, true));
    assert_eq!(log, ["Lantern on_unregister"]);
    assert_eq!(logged(&mut objects, |it| _ = it.undo().unwrap()), ["Lantern on_register"]);
    assert_eq!(old.actor_transform(&objects), Some(at(3.0)));
    assert_eq!(logged(&mut objects, |it| _ = it.redo().unwrap()), ["Lantern on_unregister"]);
}

#[test]
fn a_component_ends_play_when_one_edit_removes_it_and_then_its_outer() {
    let (mut objects, world) = World::for_test();
    let (cdo, mut wick) = (objects.cdo::<Watchman>(), Obj::null());
    let added = cdo.edit_template(&mut objects, |edit| {
        let new = NewObject::<Lantern>::new().name("Wick").subobject_of(edit.lantern);
        edit.add_subobject(new).map(|added| wick = added)
    });
    added.unwrap();
    world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let log = logged(&mut objects, |objects| {
        let removed = cdo.edit_template(objects, |edit| {
            edit.remove_subobject(wick)?;
            edit.remove_subobject(edit.lantern)
        });
        removed.unwrap();
    });
    assert_eq!(
        log,
        ["Wick end_play", "Wick on_unregister", "Lantern end_play", "Lantern on_unregister"]
    );
}

#[test]
fn a_replaced_actor_keeps_its_place_and_its_attachments() {
    for undoably in [false, true] {
        let (mut objects, world) = World::for_test();
        let old = spawn_post::<Watchman>(&mut objects, world);
        let [above, below] =
            [10.0, 4.0].map(|x| world.spawn::<Watchman>(&mut objects, at(x)).unwrap());
        old.attach_to_actor(&mut objects, above, AttachRule::KeepWorld).unwrap();
        below.attach_to_actor(&mut objects, old, AttachRule::KeepWorld).unwrap();

        let new = reparent::<Avenue>(&mut objects, world, undoably);
        assert_eq!(new.actor_transform(&objects), Some(at(3.0)));
        assert_eq!(part(&objects, new, "Lamp").world_transform(&objects), Some(at(5.0)));
        above.set_actor_transform(&mut objects, at(11.0)).unwrap();
        assert_eq!(new.actor_transform(&objects), Some(at(4.0)));
        assert_eq!(below.actor_transform(&objects), Some(at(5.0)));
        new.destroy(&mut objects);
        assert_eq!(below.actor_transform(&objects), Some(at(5.0)));
    }
}

#[test]
fn a_rootless_actor_keeps_its_place_when_it_gets_several_components() {
    let (mut objects, world) = World::for_test();
    spawn_post::<Marker>(&mut objects, world);
    let new = reparent::<Watchman>(&mut objects, world, false);
    assert_eq!(new.actor_transform(&objects), Some(at(3.0)));
}

#[test]
fn a_replaced_actor_keeps_its_age_its_net_role_and_the_rest_of_its_life() {
    let (mut objects, world) = World::for_test();
    let class = objects.define_class(post::<Watchman>(), |_| Ok(())).unwrap();
    let params = SpawnParams::new().class(class).name("Post").remote_owned();
    let old = world.spawn_with(&mut objects, params).unwrap();
    old.set_life_span(&mut objects, 9.0).unwrap();
    world.tick(&mut objects, 2.0);

    let new = reparent::<Avenue>(&mut objects, world, true);
    let status = new.actor_status(&objects).unwrap();
    assert_eq!((status.creation_time, status.net_role), (0.0, NetRole::Proxy));
    assert_eq!(new.remaining_life_span(&objects), Some(7.0));
    world.tick(&mut objects, 7.5);
    assert!(!new.is_valid(&objects));
}

#[test]
fn an_unfinished_actor_is_not_replaced() {
    let (mut objects, world) = World::for_test();
    let class = objects.define_class(post::<Watchman>(), |_| Ok(())).unwrap();
    let _token = world.spawn_deferred_with(&mut objects, SpawnParams::new().class(class)).unwrap();
    let refusal = objects.redefine_class(post::<Marker>(), |_| Ok(())).unwrap_err().to_string();
    assert!(refusal.ends_with("its deferred spawn is not finished"), "{refusal}");
}

#[test]
fn actors_stay_in_place_when_their_root_gets_a_parent_and_when_that_is_undone() {
    let (mut objects, world) = idle_world();
    let older = world.spawn::<Watchman>(&mut objects, at(3.0)).unwrap();
    let cdo = objects.cdo::<Watchman>();
    let body = part(&objects, cdo, "Body");
    let edited = objects.transaction("Add feet", |objects| {
        cdo.edit_template(objects, |edit| {
            let feet = edit.add_subobject(NewObject::<SceneComponent>::new().name("Feet"))?;
            edit[body].setup_attachment(feet);
            edit[body].relative_transform = at(1.0);
            Ok(())
        })
    });
    edited.unwrap();
    let newer = world.spawn::<Watchman>(&mut objects, at(3.0)).unwrap();
    let check = |objects: &Objects, body_at| {
        for actor in [older, newer] {
            assert_eq!(actor.actor_transform(objects), Some(at(3.0)));
            assert_eq!(part(objects, actor, "Body").world_transform(objects), Some(at(body_at)));
        }
    };
    check(&objects, 4.0);
    objects.undo().unwrap();
    check(&objects, 3.0);
    objects.redo().unwrap();
    check(&objects, 4.0);
}

#[test]
fn undoing_a_reclass_of_the_root_keeps_attachments_to_other_actors() {
    let (mut objects, world) = idle_world();
    let template = objects.create_template(NewObject::<Watchman>::new()).unwrap();
    let params = SpawnParams::<Watchman>::new().template(template).transform(at(1.0));
    let middle = world.spawn_with(&mut objects, params).unwrap();
    let [above, below] = [10.0, 4.0].map(|x| world.spawn::<Watchman>(&mut objects, at(x)).unwrap());
    middle.attach_to_actor(&mut objects, above, AttachRule::KeepWorld).unwrap();
    below.attach_to_actor(&mut objects, middle, AttachRule::KeepWorld).unwrap();
    let (body, class) =
        (part(&objects, template, "Body"), Class::<SceneComponent>::of::<StormLantern>());
    let reclass = |objects: &mut Objects| {
        template.edit_template(objects, |edit| edit.reclass_subobject(body, class).map(drop))
    };
    objects.transaction("Reclass", reclass).unwrap();

    for travel in [Objects::undo, Objects::redo, Objects::undo] {
        travel(&mut objects).unwrap().unwrap();
        assert_eq!(middle.attach_parent_actor(&objects), Some(above.upcast()));
        assert_eq!(below.attach_parent_actor(&objects), Some(middle.upcast()));
        assert_eq!(below.actor_transform(&objects), Some(at(4.0)));
        assert!(
            part(&objects, above, "Body")
                .attach_children(&objects)
                .any(|it| it == part(&objects, middle, "Body"))
        );
    }
}

#[test]
fn undoing_an_edit_in_play_ends_the_components_that_it_added_and_a_redo_makes_new_ones() {
    let (mut objects, world) = World::for_test();
    let watchman = world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let cdo = objects.cdo::<Watchman>();
    let spare = NewObject::<Lantern>::new().name("Spare");
    let add = |it: &mut Objects| cdo.edit_template(it, |edit| edit.add_subobject(spare).map(drop));
    objects.transaction("Add", add).unwrap();
    for _ in 0..3 {
        let log = logged(&mut objects, |it| _ = it.undo().unwrap());
        assert_eq!(log, ["Spare end_play", "Spare on_unregister"]);
        assert_eq!(watchman.components::<Lantern>(&objects).len(), 1);
        objects.collect_garbage();
        let log = logged(&mut objects, |it| _ = it.redo().unwrap());
        assert_eq!(log, ["Spare on_register", "Spare begin_play"]);
    }
}

#[test]
fn undoing_a_redefinition_in_play_makes_anew_a_component_that_it_removed() {
    let (mut objects, world) = World::for_test();
    let post = spawn_post::<Watchman>(&mut objects, world).cast::<Watchman>(&objects).unwrap();
    let unlit = ClassDefinition::<Watchman>::new("game.Post", Class::of::<Watchman>());
    let redefine = |objects: &mut Objects| {
        objects.redefine_class(unlit, |edit| edit.remove_subobject(edit.lantern))
    };
    objects.transaction("Put out", redefine).unwrap();
    for _ in 0..3 {
        let log = logged(&mut objects, |it| _ = it.undo().unwrap());
        assert_eq!(log, ["Lantern on_register", "Lantern begin_play"]);
        assert_eq!(objects[post].lantern.world_transform(&objects), Some(at(3.0)));
        let log = logged(&mut objects, |it| _ = it.redo().unwrap());
        assert_eq!(log, ["Lantern end_play", "Lantern on_unregister"]);
        assert_eq!(post.components::<Lantern>(&objects).len(), 0);
    }
}

#[test]
fn a_step_that_spawned_into_play_can_be_undone_once_the_actor_is_gone() {
    let (mut objects, world) = World::for_test();
    let spawned = objects.transaction("Place", |it| world.spawn::<Marker>(it, at(0.0))).unwrap();
    assert_eq!(
        objects.undo().unwrap_err().to_string(),
        "cannot undo the step that made `World_0/Level/Marker_0`: it is in play"
    );
    spawned.destroy(&mut objects);
    assert!(objects.undo().unwrap().is_some());
}

#[test]
fn a_template_from_a_placed_actor_spawns_as_that_actor_does()
-> Result<(), Box<dyn std::error::Error>> {
    let (mut objects, world) = idle_world();
    let objects = &mut *objects;
    let [placed, town] = [7.0, 20.0].map(|x| world.spawn::<Avenue>(objects, at(x)).unwrap());
    placed.attach_to_actor(objects, town, AttachRule::KeepWorld)?;
    objects[placed].owner = town.upcast();
    let sign = placed.add_component::<SceneComponent>(objects, "Sign")?;
    sign.attach_to_component(objects, part(objects, placed, "Lamp"), AttachRule::SnapToTarget)?;

    let template = objects.create_template(NewObject::<Avenue>::new().template(placed))?;
    assert_eq!(objects.overrides(template)?, []);
    assert_eq!(objects.overrides(part(objects, template, "Road"))?, []);
    for source in [template, placed] {
        let params = SpawnParams::<Avenue>::new().template(source).transform(at(1.0));
        let spawned = world.spawn_with(objects, params)?;
        let places =
            ["Road", "Sign", "Lamp"].map(|it| part(objects, spawned, it).world_transform(objects));
        assert_eq!(places, [1.0, 3.0, 3.0].map(|x| Some(at(x))));
        assert_eq!(spawned.attach_parent_actor(objects), None);
    }
    assert_eq!(placed.actor_transform(objects), Some(at(7.0)));
    Ok(())
}

#[test]
fn a_template_from_a_rootless_actor_has_no_place() {
    let (mut objects, world) = idle_world();
    let placed = world.spawn::<Marker>(&mut objects, at(7.0)).unwrap();
    let template = objects.create_template(NewObject::<Marker>::new().template(placed)).unwrap();
    assert_eq!(template.actor_transform(&objects), Some(Transform::IDENTITY));
}

#[test]
fn a_live_component_that_is_copied_into_a_template_is_neither_attached_nor_constructed()
-> Result<(), Error> {
    let (mut objects, world) = idle_world();
    let placed = world.spawn::<Avenue>(&mut objects, at(7.0)).unwrap();
    let lamp =
        NewObject::<SceneComponent>::new().template(part(&objects, placed, "Lamp")).name("Lamp");
    let cdo = objects.cdo::<Marker>();
    cdo.edit_template(&mut objects, |edit| edit.add_subobject(lamp).map(drop))?;
    let overrides = objects.overrides(part(&objects, cdo, "Lamp"))?;
    assert!(
        overrides.iter().map(|it| &it.path).eq(["relative_transform.location"]),
        "{overrides:?}"
    );
    Ok(())
}
