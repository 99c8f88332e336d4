//! Template edits, data-defined classes and undo, on actors.

use uclass_actor::prelude::*;
use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error, PropertyDefinition};

type Log = Vec<String>;

pub fn log<T: UClass>(this: &mut This<T>, hook: &str) {
    let line = format!("{} {hook}", this.objects().name(this.handle()).unwrap());
    if let Some(log) = this.objects_mut().service_mut::<Log>() {
        log.push(line);
    }
}

pub fn logged(objects: &mut Objects, work: impl FnOnce(&mut Objects)) -> Log {
    let mut log = Log::new();
    objects.lend(&mut log, work);
    log
}

#[derive(UClass, Default)]
#[uclass(overrides(ComponentHooks))]
pub struct Lantern {
    #[base]
    scene: SceneComponent,
    pub glow: f32,
}

#[uoverride]
impl ComponentHooks for Lantern {
    fn on_register(this: &mut This<Self>) {
        log(this, "on_register");
    }

    fn begin_play(this: &mut This<Self>) {
        log(this, "begin_play");
    }

    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        log(this, "end_play");
    }

    fn on_unregister(this: &mut This<Self>) {
        log(this, "on_unregister");
    }
}

#[derive(UClass, Default)]
pub struct StormLantern {
    #[base]
    lantern: Lantern,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Watchman {
    #[base]
    actor: Actor,
    pub lantern: Obj<Lantern>,
    ticks: u32,
}

impl Construct for Watchman {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let body = init.create_default_subobject::<SceneComponent>("Body");
        self.lantern = init.create_default_subobject("Lantern");
        init[self.lantern].setup_attachment(body);
    }
}

#[uoverride]
impl ActorHooks for Watchman {
    fn tick(this: &mut This<Self>, _: f32) {
        this.ticks += 1;
    }
}

#[derive(UClass, Default)]
struct Sergeant {
    #[base]
    watchman: Watchman,
}

#[derive(UClass, Default)]
pub struct Marker {
    #[base]
    actor: Actor,
}

pub fn at(x: f32) -> Transform {
    Transform::IDENTITY.with_location([x, 0.0, 0.0])
}

pub fn idle_world() -> (Box<Objects>, Obj<World>) {
    let mut objects = Objects::new();
    let world = World::create(&mut objects);
    (objects, world)
}

#[test]
fn a_component_added_to_a_template_begins_play_in_live_actors() {
    let (mut objects, world) = World::for_test();
    world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let log = logged(&mut objects, |objects| {
        let spare = NewObject::<Lantern>::new().name("Spare");
        objects
            .cdo::<Watchman>()
            .edit_template(objects, |edit| edit.add_subobject(spare).map(drop))
            .unwrap();
    });
    assert_eq!(log, ["Spare on_register", "Spare begin_play"]);
}

#[test]
fn a_component_removed_from_a_template_ends_play_and_returns_with_an_undo() {
    let (mut objects, world) = World::for_test();
    let watchman = world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let (cdo, lantern) = (objects.cdo::<Watchman>(), objects[watchman].lantern);
    let log = logged(&mut objects, |objects| {
        let remove = |objects: &mut Objects| {
            cdo.edit_template(objects, |edit| edit.remove_subobject(edit.lantern))
        };
        objects.transaction("Remove", remove).unwrap();
    });
    assert_eq!(log, ["Lantern end_play", "Lantern on_unregister"]);
    assert!(!lantern.is_valid(&objects) && objects[watchman].lantern.is_null());

    let log = logged(&mut objects, |objects| assert!(objects.undo().unwrap().is_some()));
    assert_eq!(log, ["Lantern on_register", "Lantern begin_play"]);
    assert_eq!(objects.find_subobject(watchman, "Lantern"), Some(objects[watchman].lantern));
}

#[test]
fn a_reclassed_component_ends_and_its_replacement_begins() {
    let (mut objects, world) = World::for_test();
    let watchman = world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let old = objects[watchman].lantern;
    objects[old].glow = 3.0;
    let log = logged(&mut objects, |objects| {
        let class = Class::<Lantern>::of::<StormLantern>();
        let cdo = objects.cdo::<Watchman>();
        cdo.edit_template(objects, |edit| edit.reclass_subobject(edit.lantern, class).map(drop))
            .unwrap();
    });
    let hooks: Vec<_> = log.iter().filter_map(|line| line.split(' ').nth(1)).collect();
    assert_eq!(hooks, ["end_play", "on_unregister", "on_register", "begin_play"]);
    let new = objects[watchman].lantern.cast::<StormLantern>(&objects).unwrap();
    assert!(objects[new].glow == 3.0 && !old.is_valid(&objects));
}

#[test]
fn placement_is_pinned_even_at_the_default() {
    let (mut objects, world) = World::for_test();
    let watchman = world.spawn::<Watchman>(&mut objects, Transform::IDENTITY).unwrap();
    let cdo = objects.cdo::<Watchman>();
    let body = objects.find_subobject::<SceneComponent>(cdo, "Body").unwrap();
    let edited = cdo.edit_template(&mut objects, |edit| {
        let lantern = edit.lantern;
        edit[body].relative_transform = at(5.0);
        edit[lantern].relative_transform = at(1.0);
        Ok(())
    });
    edited.unwrap();
    assert_eq!(watchman.actor_transform(&objects), Some(Transform::IDENTITY));
    assert_eq!(objects[watchman].lantern.world_transform(&objects), Some(at(1.0)));
}

#[test]
fn an_actor_stays_in_place_when_its_template_gets_a_root() {
    let (mut objects, world) = World::for_test();
    let marker = world.spawn::<Marker>(&mut objects, at(7.0)).unwrap();
    let root = NewObject::<SceneComponent>::new().name("Root");
    objects
        .cdo::<Marker>()
        .edit_template(&mut objects, |edit| edit.add_subobject(root).map(drop))
        .unwrap();
    assert_eq!(marker.actor_transform(&objects), Some(at(7.0)));
}

#[test]
fn undo_brings_a_destroyed_actor_back_with_its_attachments() {
    let (mut objects, world) = idle_world();
    let watchman = world.spawn::<Watchman>(&mut objects, at(10.0)).unwrap();
    let follower = world.spawn::<Watchman>(&mut objects, at(12.0)).unwrap();
    let lantern = objects[watchman].lantern;
    let body = objects.find_subobject::<SceneComponent>(follower, "Body").unwrap();
    body.attach_to_component(&mut objects, lantern, AttachRule::KeepWorld).unwrap();

    let log =
        logged(&mut objects, |it| it.transaction("Delete", |it| it.try_destroy(watchman)).unwrap());
    assert_eq!(log, ["Lantern on_unregister"]);
    assert!(world.actors::<Watchman>(&objects).eq([follower]));
    assert_eq!(follower.actor_transform(&objects), Some(at(12.0)));
    objects.collect_garbage();

    assert_eq!(
        logged(&mut objects, |it| assert!(it.undo().unwrap().is_some())),
        ["Lantern on_register"]
    );
    assert!(world.actors::<Watchman>(&objects).eq([watchman, follower]));
    assert!(lantern.attach_children(&objects).eq([body]));
    world.start_play(&mut objects);
    world.tick(&mut objects, 0.1);
    assert_eq!(objects[watchman].ticks, 1);
}

#[test]
fn undo_and_redo_of_a_spawn_take_the_actor_out_of_its_world_and_back() {
    let (mut objects, world) = idle_world();
    let watchman = objects.transaction("Place", |it| world.spawn::<Watchman>(it, at(3.0))).unwrap();
    assert_eq!(
        logged(&mut objects, |it| assert!(it.undo().unwrap().is_some())),
        ["Lantern on_unregister"]
    );
    assert_eq!(world.actors::<Actor>(&objects).len(), 0);
    assert_eq!(
        logged(&mut objects, |it| assert!(it.redo().unwrap().is_some())),
        ["Lantern on_register"]
    );
    assert_eq!(
        (watchman.actor_transform(&objects), watchman.world(&objects)),
        (Some(at(3.0)), world)
    );
}

#[test]
fn an_actor_in_play_is_not_parked() {
    let (mut objects, world) = World::for_test();
    let watchman = objects.transaction("Place", |it| world.spawn::<Watchman>(it, at(0.0))).unwrap();
    let refusal = objects.undo().unwrap_err().to_string();
    assert!(refusal.ends_with("Watchman_0`: it is in play"), "{refusal}");
    let destroyed = objects.transaction("Delete", |objects| objects.try_destroy(watchman));
    assert!(matches!(destroyed, Err(Error::Refused { .. })));
    world.tick(&mut objects, 0.1);
    assert_eq!(objects[watchman].ticks, 1);
}

#[test]
fn a_failed_transaction_ends_the_play_of_what_it_spawned() {
    let (mut objects, world) = World::for_test();
    let log = logged(&mut objects, |objects| {
        let failed = objects.transaction("Place", |objects| {
            world.spawn::<Watchman>(objects, at(0.0)).unwrap();
            Err::<(), _>("changed my mind")
        });
        assert!(failed.is_err());
    });
    assert_eq!(
        log,
        ["Lantern on_register", "Lantern begin_play", "Lantern end_play", "Lantern on_unregister"]
    );
    assert_eq!(world.actors::<Actor>(&objects).len(), 0);
}

#[test]
fn a_data_defined_actor_keeps_playing_through_redefinitions() {
    let (mut objects, world) = World::for_test();
    let captain = |parent| ClassDefinition::<Watchman>::new("game.Captain", parent);
    let class = objects.define_class(captain(Class::of::<Watchman>()), |_| Ok(())).unwrap();
    let params = SpawnParams::new().transform(at(4.0)).class(class);
    let first = world.spawn_with(&mut objects, params).unwrap();

    let ranked = captain(Class::of::<Watchman>()).property(PropertyDefinition::new("rank", 2_u8));
    objects.redefine_class(ranked, |_| Ok(())).unwrap();
    world.tick(&mut objects, 0.1);
    assert_eq!((objects[first].ticks, objects.get_property::<u8>(first, "rank")), (1, Ok(2)));

    let lantern = objects[first].lantern;
    let log = logged(&mut objects, |objects| {
        objects.redefine_class(captain(Class::of::<Sergeant>()), |_| Ok(())).unwrap();
    });
    let promoted: Vec<_> = world.actors::<Sergeant>(&objects).collect();
    world.tick(&mut objects, 0.1);
    assert!(log.is_empty() && !first.is_valid(&objects), "{log:?}");
    assert_eq!((objects[promoted[0]].ticks, objects[promoted[0]].lantern), (2, lantern));
    assert_eq!(promoted[0].actor_transform(&objects), Some(at(4.0)));
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks), implements(Lit))]
struct Beacon {
    #[base]
    actor: Actor,
    glow: f32,
}

#[uoverride]
impl ActorHooks for Beacon {
    fn on_construction(this: &mut This<Self>) {
        let lantern = this.handle().add_component::<Lantern>(this, "Top").unwrap();
        this[lantern].glow = this.glow;
    }
}

#[test]
fn constructing_again_keeps_a_pinned_value_that_equalled_the_constructed_one() {
    let (mut objects, world) = idle_world();
    let beacon = world.spawn::<Beacon>(&mut objects, at(0.0)).unwrap();
    let top = |objects: &Objects| objects.find_subobject::<Lantern>(beacon, "Top").unwrap();
    objects.set_property(top(&objects), "glow", 0.0_f32).unwrap();
    objects[beacon].glow = 9.0;
    beacon.rerun_construction(&mut objects).unwrap();
    assert_eq!(objects[top(&objects)].glow, 0.0);
}

#[uinterface]
trait Lit {
    fn brightness(this: &This<Self>) -> f32;
}

#[uoverride]
impl Lit for Beacon {
    fn brightness(this: &This<Self>) -> f32 {
        this.glow
    }
}

#[test]
fn a_world_finds_the_actors_that_implement_an_interface() {
    let (mut objects, world) = World::for_test();
    world.spawn::<Watchman>(&mut objects, at(0.0)).unwrap();
    let beacon = world.spawn::<Beacon>(&mut objects, at(0.0)).unwrap();
    objects[beacon].glow = 2.0;
    let lit = world.actors_with_interface::<dyn Lit>(&objects);
    assert_eq!(lit.iter().map(|it| it.brightness(&objects)).collect::<Vec<_>>(), [Ok(2.0)]);
}
