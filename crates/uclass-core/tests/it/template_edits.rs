//! An edit of a template's values reaches whatever does not override them.

use uclass_core::prelude::*;
use uclass_core::{Error, MAX_CALL_DEPTH};

use crate::fixture::*;
use crate::garage::*;

#[derive(UClass, Default)]
#[uclass(package = "template_edits")]
struct Convoy {
    lead: Obj<Truck>,
    tail: Obj<Truck>,
}

impl Construct for Convoy {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.lead = init.create_default_subobject("Lead");
        self.tail = init.create_default_subobject("Tail");
    }
}

#[test]
fn an_edit_reaches_archetypes_to_any_depth_and_their_instances() {
    let mut objects = store();
    let mut chain = vec![objects.cdo::<Truck>()];
    for depth in 0..200 {
        chain.push(template_of(&mut objects, chain[depth]));
    }
    let live: Vec<_> = chain.iter().map(|&it| instance_of(&mut objects, it)).collect();

    edit(&mut objects, chain[150], |truck| truck.speed = 2.0);
    edit(&mut objects, chain[0], |truck| truck.speed = 1.0);
    for depth in 0..=200 {
        let speed = if depth < 150 { 1.0 } else { 2.0 };
        assert_eq!((objects[chain[depth]].speed, objects[live[depth]].speed), (speed, speed));
    }
}

#[test]
fn an_edit_reaches_neither_the_archetype_nor_a_sibling() {
    let mut objects = store();
    let [red, blue] = ["Red", "Blue"].map(|name| template::<Truck>(&mut objects, name));
    let others = [objects.cdo(), blue, instance_of(&mut objects, blue), objects.create()];
    let before = state_of(&objects, &others);
    edit(&mut objects, red, |truck| truck.colour = 1);
    assert_eq!((objects[red].colour, state_of(&objects, &others)), (1, before));
}

#[test]
fn an_edit_of_a_cdo_reaches_the_subclasses_that_keep_the_value() {
    let mut objects = store();
    let spiked = objects.create::<SpikedWheel>();
    edit_cdo::<Wheel>(&mut objects, |wheel| (wheel.radius, wheel.grip) = (1.0, 0.5));
    assert_eq!((objects[spiked].radius, objects[spiked].grip), (3.0, 0.5));
}

#[test]
fn objects_made_after_an_edit_have_it_though_a_plan_was_compiled_before() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let make = |objects: &mut Objects| {
        let convoy = objects.create::<Convoy>();
        let trucks = [objects[convoy].tail, objects.create(), instance_of(objects, lorry)];
        trucks.map(|truck| objects[objects[truck].back].radius)
    };
    assert_eq!(make(&mut objects), [0.0; 3]);
    edit_cdo::<Wheel>(&mut objects, |wheel| wheel.radius = 2.0);
    assert_eq!(make(&mut objects), [2.0; 3]);
}

#[test]
fn nested_templates_follow_except_where_a_level_between_overrides() {
    let mut objects = store();
    let wheel = template::<Wheel>(&mut objects, "Wheel");
    let [truck, convoy] = ["Truck", "Convoy"].map(|name| template::<Part>(&mut objects, name));
    edit(&mut objects, truck, |truck| {
        truck.add_subobject(named::<Wheel>("Left").template(wheel)).unwrap();
        let right = truck.add_subobject(named::<Wheel>("Right").template(wheel)).unwrap();
        truck[right].grip = 9.0;
    });
    edit(&mut objects, convoy, |convoy| {
        for name in ["A", "B"] {
            convoy.add_subobject(named::<Part>(name).template(truck)).unwrap();
        }
    });
    let live = spawn(&mut objects, convoy, "Live");

    edit(&mut objects, wheel, |wheel| (wheel.radius, wheel.grip) = (2.0, 0.5));
    for (path, grip) in [("A/Left", 0.5), ("A/Right", 9.0), ("B/Left", 0.5), ("B/Right", 9.0)] {
        let wheel = &objects[inner::<Wheel>(&objects, live, path)];
        assert_eq!((wheel.radius, wheel.grip), (2.0, grip), "{path}");
    }
    assert_as_new(&mut objects, live);
}

#[test]
fn an_edit_inside_an_inherited_subobject_belongs_to_that_template() {
    let mut objects = store();
    let racing = template::<Convoy>(&mut objects, "Racing");
    let (racer, plain) = (instance_of(&mut objects, racing), objects.create::<Convoy>());
    let wheel = inner::<Wheel>(&objects, racing, "Lead/Front");
    edit(&mut objects, racing, |convoy| convoy[wheel].grip = 9.0);
    edit_cdo::<Wheel>(&mut objects, |wheel| wheel.grip = 1.0);

    let grip = |convoy, path| objects[inner::<Wheel>(&objects, convoy, path)].grip;
    assert_eq!([grip(racer, "Lead/Front"), grip(racer, "Tail/Front")], [9.0, 1.0]);
    assert_eq!(grip(plain, "Lead/Front"), 1.0);
    assert_eq!(overrides(&objects, wheel), ["grip!"]);
}

#[test]
fn an_edited_reference_into_the_template_leads_to_each_instances_own_copy() {
    let mut objects = store();
    let (convoy, depot) = (objects.create::<Convoy>(), objects.create::<Object>());
    edit_cdo::<Truck>(&mut objects, |truck| {
        let (front, back) = (truck.front, truck.back);
        truck.link = back.upcast();
        truck[front].link = truck.handle().upcast();
        truck[back].link = depot;
    });
    for truck in [objects[convoy].lead, objects[convoy].tail] {
        let Truck { front, back, .. } = objects[truck];
        assert_eq!(objects[truck].link, back.upcast());
        assert_eq!((objects[front].link, objects[back].link), (truck.upcast(), depot));
        assert!(overrides(&objects, truck).is_empty() && overrides(&objects, front).is_empty());
    }
}

#[test]
fn a_skipped_value_is_pinned_so_that_the_template_cannot_capture_it() {
    let mut objects = store();
    edit_cdo::<Truck>(&mut objects, |truck| truck.speed = 1.0);
    let own = objects.create::<Truck>();
    (objects[own].speed, objects[own].colour) = (2.0, 7);
    for speed in [2.0, 3.0] {
        edit_cdo::<Truck>(&mut objects, |truck| truck.speed = speed);
    }
    assert_eq!(objects[own].speed, 2.0);
    assert_eq!(overrides(&objects, own), ["speed!", "colour"]);
}

#[test]
fn following_an_edit_invents_no_override() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let live = instance_of(&mut objects, lorry);
    for speed in [1.0, f32::NAN, 3.0] {
        edit_cdo::<Truck>(&mut objects, |truck| truck.speed = speed);
        assert!(overrides(&objects, lorry).is_empty() && overrides(&objects, live).is_empty());
    }
    assert_eq!(objects[live].speed, 3.0);
}

#[test]
fn post_edit_change_runs_once_on_each_live_object_that_changed() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let [_, own] = ["Follower", "Own"].map(|name| spawn(&mut objects, lorry, name));
    objects.set_property(own, "speed", 5.0_f32).unwrap();
    objects.set_property(own, "colour", 5_u32).unwrap();
    take_log();

    edit_cdo::<Truck>(&mut objects, |truck| {
        let front = truck.front;
        (truck.speed, truck.colour) = (1.0, 1);
        truck[front].grip = 1.0;
    });
    assert_eq!(sorted_log(), ["edit Follower", "edit Follower/Front", "edit Own/Front"]);

    edit_cdo::<Truck>(&mut objects, |truck| truck.speed = 1.0);
    assert_eq!(take_log(), [""; 0]);
}

/// Runs `reaction` in its `post_edit_change`.
#[derive(UClass, Default)]
#[uclass(package = "template_edits", overrides(ObjectHooks))]
struct Reactor {
    level: usize,
    #[uproperty(skip)]
    reaction: Option<fn(&mut This<Reactor>)>,
}

#[uoverride]
impl ObjectHooks for Reactor {
    fn post_edit_change(this: &mut This<Self>) {
        this.reaction.into_iter().for_each(|reaction| reaction(this));
    }
}

fn reactors(objects: &mut Objects, reaction: fn(&mut This<Reactor>)) -> [Obj<Reactor>; 3] {
    let all = [(); 3].map(|()| objects.create::<Reactor>());
    all.iter().for_each(|&it| objects[it].reaction = Some(reaction));
    all
}

#[test]
fn every_object_has_the_edit_before_the_first_hook_runs() {
    let mut objects = store();
    reactors(&mut objects, |this| {
        let last = this.objects().find::<Reactor>("Reactor_2").unwrap();
        log(this[last].level.to_string());
    });
    edit_cdo::<Reactor>(&mut objects, |reactor| reactor.level = 4);
    assert_eq!(take_log(), ["4"; 3]);
}

#[test]
fn a_hook_may_destroy_and_collect_the_objects_that_are_still_to_be_told() {
    let mut objects = store();
    let [first, second, third] = reactors(&mut objects, |this| {
        log("told");
        this.objects().find::<Reactor>("Reactor_1").unwrap().destroy(this);
        this.objects_mut().collect_garbage();
    });
    edit_cdo::<Reactor>(&mut objects, |reactor| reactor.level = 4);
    assert_eq!(take_log(), ["told"]);
    assert_eq!([first, second, third].map(|it| it.is_valid(&objects)), [true, false, false]);
}

#[test]
fn edits_that_hooks_start_without_end_stop_with_an_error() {
    let mut objects = store();
    let reactor = objects.create::<Reactor>();
    objects[reactor].reaction = Some(|this| {
        let outcome = this.objects_mut().cdo::<Reactor>().edit_template(this, |edit| {
            edit.level += 1;
            Ok(())
        });
        outcome.err().into_iter().for_each(|error| log(error.to_string()));
    });
    edit_cdo::<Reactor>(&mut objects, |reactor| reactor.level = 1);
    assert_eq!(take_log(), [Error::TooDeep.to_string()]);
    assert_eq!(objects[reactor].level, MAX_CALL_DEPTH);
}

#[test]
fn a_hook_that_panics_leaves_the_edit_applied() {
    let mut objects = store();
    let all = reactors(&mut objects, |_| panic!("meltdown"));
    let raise = || edit_cdo::<Reactor>(&mut objects, |reactor| reactor.level = 4);
    assert_eq!(panic_of(raise), "meltdown");
    assert_eq!(all.map(|it| objects[it].level), [4; 3]);
}

#[test]
fn a_hook_that_panics_takes_back_an_edit_that_is_a_step_of_the_history() {
    let mut objects = store();
    let all = objects.transaction("Build", |it| Ok::<_, Error>(reactors(it, |_| {}))).unwrap();
    objects[all[0]].reaction = Some(|this| assert!(this.level == 0, "meltdown"));
    let raise = || edit_cdo::<Reactor>(&mut objects, |reactor| reactor.level = 4);
    assert_eq!(panic_of(raise), "meltdown");
    assert_eq!((all.map(|it| objects[it].level), objects.undo_label()), ([0; 3], Some("Build")));
}

#[test]
fn an_edit_passes_over_a_slot_that_another_object_has_taken() {
    let mut objects = store();
    let kept = template::<Wheel>(&mut objects, "Kept").root(&mut objects);
    objects.create_batch(NewObject::<Wheel>::new().template(kept.handle()), 200).unwrap();
    objects.collect_garbage();
    let strangers = objects.create_batch(NewObject::<Wheel>::new(), 200).unwrap();
    edit(&mut objects, kept.handle(), |wheel| wheel.grip = 1.0);
    assert!(strangers.iter().all(|&it| objects[it].grip == 0.0));

    let latecomer = instance_of(&mut objects, kept.handle());
    edit(&mut objects, kept.handle(), |wheel| wheel.grip = 2.0);
    assert_eq!(objects[latecomer].grip, 2.0);
}

#[test]
fn a_template_refuses_changes_outside_an_edit() {
    let mut objects = store();
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let front = objects[lorry].front;
    let text = |path| format!("`{path}` is a template: change it inside `edit_template`");

    assert_eq!(panic_of(|| objects[lorry].speed = 1.0), text("Lorry"));
    assert_eq!(refusal(objects.try_get_mut(front).map(drop)), text("Lorry/Front"));
    assert_eq!(refusal(objects.set_property(lorry, "speed", 1.0_f32)), text("Lorry"));
    assert_eq!(refusal(objects.rename(front, "Fore")), text("Lorry/Front"));
    let inside = objects.create_with(NewObject::<Part>::new().subobject_of(lorry));
    assert_eq!(refusal(inside), text("Lorry"));
    assert_eq!(
        refusal(objects.try_destroy(front)),
        "cannot destroy `Lorry/Front`: it is part of a template; remove it inside `edit_template`"
    );
}

#[test]
fn only_a_template_that_is_there_can_be_edited() {
    let mut objects = store();
    let live = objects.create::<Truck>();
    let gone = template::<Truck>(&mut objects, "Gone");
    gone.destroy(&mut objects);
    let mut attempt =
        |it: Obj<Truck>| refusal(it.edit_template(&mut objects, |_| panic!("it ran")));

    assert_eq!(attempt(live), "cannot edit `Truck_0`: it is no template, so change it directly");
    assert_eq!(attempt(gone), stale_text("Truck"));
    assert_eq!(attempt(Obj::null()), "the `Truck` handle is null");
}

#[test]
fn an_edit_reaches_only_into_its_own_template() {
    let mut objects = store();
    let [lorry, van] = ["Lorry", "Van"].map(|name| template::<Truck>(&mut objects, name));
    let stranger = objects[van].front;
    let text = "cannot edit `Van/Front`: it is not part of `Lorry`";

    edit(&mut objects, lorry, |truck| {
        assert_eq!(refusal(truck.set_property(stranger, "grip", 1.0_f32)), text);
        assert_eq!(refusal(truck.revert(stranger, "grip")), text);
        assert_eq!(refusal(truck.remove_subobject(stranger)), text);
        assert_eq!(refusal(truck.add_subobject(named::<Part>("Cap").subobject_of(stranger))), text);
    });
    assert_eq!(panic_of(|| edit(&mut objects, lorry, |truck| truck[stranger].grip = 1.0)), text);
}
