//! Redefining a data-defined class while it has templates, subclasses and live objects.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Edit, EditReport, Error, PropertyDefinition, Value};

use crate::fixture::*;
use crate::garage::*;

fn guard() -> ClassDefinition<Truck> {
    below("Guard").property(property("health", 100_u32))
}

fn lost(report: &EditReport) -> Vec<String> {
    report.lost_overrides().iter().map(ToString::to_string).collect()
}

#[test]
fn a_reloaded_class_keeps_what_happened_in_play_and_a_bad_reload_changes_nothing() {
    let mut objects = store();
    let speed =
        |speed: Value| move |it: &mut Edit<Truck>| it.set_value(it.handle(), "speed", &speed);
    let class = objects.define_class(guard(), speed(Value::Int(1))).unwrap();
    let (live, camera) = (spawn_class(&mut objects, class, "Guard"), objects.create::<Part>());
    objects.set_property(live, "health", 40_u32).unwrap();
    let torch = add::<Part>(&mut objects, live, "Torch");
    objects[camera].link = live.upcast();
    take_log();

    objects.redefine_class(guard(), speed(Value::Int(2))).unwrap();
    assert_eq!(take_log(), ["edit Guard"]);
    assert_eq!((objects[live].speed, read(&objects, live, "health")), (2.0, 40_u32));
    assert_eq!((inner(&objects, live, "Torch"), objects[camera].link), (torch, live.upcast()));

    let trees = [live, objects.cdo_of(class).unwrap()];
    let before = state_of(&objects, &trees);
    let bad_default = objects.redefine_class(below("Guard"), speed(Value::Text("fast".into())));
    assert!(refusal(bad_default).starts_with("cannot set `speed`: "));
    let bad_property = PropertyDefinition::from_value::<u32>("armour", Value::Int(-1));
    let bad_property = objects.redefine_class(guard().property(bad_property), |_| Ok(()));
    assert!(refusal(bad_property).starts_with("cannot set `armour`: "));
    assert_eq!(panic_of(|| objects.redefine_class(guard(), |_| panic!("torn"))), "torn");
    assert_eq!((state_of(&objects, &trees), take_log().len()), (before, 0));
    let recruit = spawn_class(&mut objects, class, "Recruit");
    assert_eq!((objects[recruit].speed, read(&objects, recruit, "health")), (2.0, 100_u32));
}

#[test]
fn handles_survive_added_removed_and_reordered_properties() {
    let mut objects = store();
    let old =
        guard().property(property("motto", "halt".to_owned())).property(property("age", 1_u8));
    let class = define(&mut objects, old);
    let cdo = objects.cdo_of(class).unwrap();
    let veteran = variant(&mut objects, cdo, "Veteran");
    let live = spawn(&mut objects, veteran, "Live");
    let all = [cdo, veteran, live];
    let fronts = all.map(|it| objects[it].front);
    objects.set_property(live, "age", 1_u8).unwrap();
    objects.set_property(live, "motto", "go".to_owned()).unwrap();

    let new = below::<Truck>("Guard")
        .property(property("age", 2_u8))
        .property(property("route", vec![1_u64, 2]))
        .property(property("health", 150_u32));
    let report = redefine(&mut objects, new);
    assert_eq!(lost(&report), ["`Live` lost `motto` = \"go\""]);
    assert!(report.replaced().is_empty() && objects.cdo_of(class) == Ok(cdo));
    assert_eq!(all.map(|it| inner(&objects, it, "Front")), fronts);
    assert_eq!(all.map(|it| read::<u8>(&objects, it, "age")), [2, 2, 1]);
    assert_eq!(read::<u32>(&objects, live, "health"), 150);
    assert_eq!(read::<Vec<u64>>(&objects, live, "route"), [1, 2]);
    assert_eq!(overrides(&objects, live), ["age!"]);
    assert_eq!(refusal(objects.get_value(live, "motto")), "`Guard` has no property `motto`");
}

#[test]
fn an_override_follows_an_alias_and_a_type_that_can_hold_it() {
    let mut objects = store();
    let class = define(&mut objects, guard());
    let [small, large] = ["Small", "Large"].map(|name| spawn_class(&mut objects, class, name));
    objects.set_property(small, "health", 40_u32).unwrap();
    objects.set_property(large, "health", 400_u32).unwrap();
    let narrower = below::<Truck>("Guard").property(property("life", 9_u8).alias("health"));
    let report = redefine(&mut objects, narrower);
    assert_eq!([small, large].map(|it| read::<u8>(&objects, it, "life")), [40, 9]);
    assert_eq!(lost(&report), ["`Large` lost `health` = 400"]);
}

#[test]
fn new_defaults_replace_the_old_ones_and_edits_of_the_cdo() {
    let mut objects = store();
    let class = objects.define_class(guard(), |it| it.set_property(it.handle(), "speed", 1.0_f32));
    let class = class.unwrap();
    let (cdo, live) = (objects.cdo_of(class).unwrap(), spawn_class(&mut objects, class, "Live"));
    edit(&mut objects, cdo, |guard| guard.colour = 5);
    redefine(&mut objects, guard());
    assert_eq!((objects[live].speed, objects[live].colour), (0.0, 0));

    edit_cdo::<Truck>(&mut objects, |truck| truck.speed = 7.0);
    assert_eq!(objects[live].speed, 7.0);
}

#[test]
fn subobjects_are_matched_by_name() {
    let mut objects = store();
    let carrying = |names: [&'static str; 3], colour| {
        move |guard: &mut Edit<Truck>| {
            names.into_iter().try_for_each(|name| {
                let part = guard.add_subobject(named::<Part>(name))?;
                (guard[part].colour, guard.link) = (colour, part.upcast());
                Ok(())
            })
        }
    };
    let class = objects.define_class(guard(), carrying(["Hat", "Belt", "Sword"], 1)).unwrap();
    let live = spawn_class(&mut objects, class, "Live");
    let [hat, belt, sword] = ["Hat", "Belt", "Sword"].map(|it| inner::<Part>(&objects, live, it));
    objects[belt].colour = 9;

    let armoured = guard().property(property("armour", 5_u8));
    let report = objects.redefine_class(armoured, carrying(["Hat", "Cape", "Bow"], 2)).unwrap();
    assert_eq!(read::<u8>(&objects, live, "armour"), 5);
    assert_eq!(names_in(&objects, live), ["Front", "Back", "Hat", "Cape", "Bow", "Belt"]);
    assert_eq!((objects[hat].colour, objects[belt].colour), (2, 9));
    assert!(!sword.is_valid(&objects) && report.orphans() == [belt.upcast()]);
    assert_eq!(objects[live].link, inner(&objects, live, "Bow"));
}

#[test]
fn a_new_definition_may_reorder_subobjects() {
    let mut objects = store();
    let carrying = |names: [&'static str; 2]| {
        move |it: &mut Edit<Part>| {
            names.into_iter().try_for_each(|name| it.add_subobject(named::<Part>(name)).map(drop))
        }
    };
    let class = objects.define_class(below("Kit"), carrying(["Hat", "Belt"])).unwrap();
    let live = spawn_class(&mut objects, class, "Live");
    objects.redefine_class(below("Kit"), carrying(["Belt", "Hat"])).unwrap();
    let fresh = spawn_class(&mut objects, class, "Fresh");
    assert_eq!(names_in(&objects, fresh), ["Belt", "Hat"]);
    assert_as_new(&mut objects, live);
}

#[test]
fn subclasses_and_templates_that_contain_the_class_follow() {
    let mut objects = store();
    let class = define(&mut objects, guard());
    let captain = ClassDefinition::new("data.Captain", class).property(property("rank", 3_u8));
    let captain = define(&mut objects, captain);
    let post = template::<Part>(&mut objects, "Post");
    edit(&mut objects, post, |it| _ = it.add_subobject(named("Chief").class(captain)).unwrap());
    let live = spawn(&mut objects, post, "Live");
    let chief = inner::<Truck>(&objects, live, "Chief");
    objects.set_property(chief, "rank", 4_u8).unwrap();

    redefine(&mut objects, guard().property(property("armour", 5_u64)));
    assert_eq!((read(&objects, chief, "armour"), read(&objects, chief, "rank")), (5_u64, 4_u8));
    assert_eq!(objects.class_of(chief), Some(captain));
    assert_eq!(objects.subclasses(class.upcast()).filter(|it| it.name() == "Captain").count(), 1);
    objects.revert(chief, "rank").unwrap();
    assert_as_new(&mut objects, live);
}

#[test]
fn a_resolved_path_follows_its_property_or_fails() {
    let mut objects = store();
    let class = define(&mut objects, guard().property(property("age", 1_u32)));
    let live = spawn_class(&mut objects, class, "Live");
    let [health, age, speed] =
        ["health", "age", "speed"].map(|it| objects.resolve_path(class.upcast(), it).unwrap());

    let moved = below::<Truck>("Guard").property(property("name", String::new()));
    redefine(&mut objects, moved.property(property("health", 150_u32)));
    objects.set_property(live, &speed, 2.0_f32).unwrap();
    assert_eq!(objects.get_property(live, &health), Ok(150_u32));
    objects.set_property(live, &health, 40_u32).unwrap();
    assert_eq!(overrides(&objects, live), ["health!", "speed!"]);
    assert!(matches!(objects.get_value(live, &age), Err(Error::UnknownProperty { .. })));

    redefine(&mut objects, below::<Truck>("Guard").property(property("health", 1.0_f64)));
    let as_before = objects.set_property(live, &health, 1_u32);
    assert_eq!(refusal(as_before), "`health` has type `f64`, not `u32`");
}

#[test]
fn a_class_can_be_redefined_from_the_hook_of_its_own_instance() {
    let mut objects = store();
    let class = define(&mut objects, guard());
    let live = spawn_class(&mut objects, class, "Live");
    let mut action = |this: &mut This<Part>| {
        redefine(this.objects_mut(), guard().property(property("armour", [5_u64; 32])));
        this.colour = 3;
    };
    live.during_hook(&mut objects, &mut action).unwrap();
    assert_eq!((objects[live].colour, read(&objects, live, "armour[31]")), (3, 5_u64));
}

#[test]
fn a_removed_reference_no_longer_keeps_its_target() {
    let mut objects = store();
    let class = define(&mut objects, guard().property(property("foe", NO_OUTER)));
    let (live, foe) = (spawn_class(&mut objects, class, "Live"), objects.create::<Object>());
    objects.set_property(live, "foe", foe).unwrap();
    let _root = live.root(&mut objects);
    redefine(&mut objects, guard());
    objects.collect_garbage();
    assert!(!foe.is_valid(&objects));

    let count = objects.len();
    (0..10).for_each(|_| _ = redefine(&mut objects, guard()));
    objects.collect_garbage();
    assert_eq!(objects.len(), count);
}

#[test]
fn another_data_defined_parent_of_the_same_native_class_keeps_handles() {
    let mut objects = store();
    let class = define(&mut objects, guard());
    let live = spawn_class(&mut objects, class, "Live");
    let parent =
        define(&mut objects, below::<Truck>("Soldier").property(property("health", 7_u32)));
    objects.set_property(live, "health", 40_u32).unwrap();
    let report = redefine(&mut objects, ClassDefinition::new("data.Guard", parent));
    assert!(report.replaced().is_empty() && report.lost_overrides().is_empty());
    assert_eq!(read::<u32>(&objects, live, "health"), 40);
    objects.revert(live, "health").unwrap();
    assert_eq!(read::<u32>(&objects, live, "health"), 7);
}

fn runner<T: IsA<Part>>() -> ClassDefinition<Part> {
    ClassDefinition::new("data.Runner", Class::of::<T>()).property(property("wear", 1_u8))
}

#[test]
fn another_native_parent_replaces_the_objects_and_redirects_references() {
    let mut objects = store();
    let class = define(&mut objects, runner::<Wheel>());
    let (old, watcher) = (spawn_class(&mut objects, class, "Live"), objects.create::<Part>());
    let strap = add::<Part>(&mut objects, old, "Strap");
    objects[watcher].link = old.upcast();
    objects.set_property(old, "wear", 2_u8).unwrap();
    objects.set_property(old, "grip", 3.0_f32).unwrap();
    objects.set_property(old, "radius", 4.5_f32).unwrap();

    let report = redefine(&mut objects, runner::<Ski>());
    let new = objects.find::<Ski>("Live").unwrap();
    assert!(!old.is_valid(&objects) && report.replaced().contains(&(old.upcast(), new.upcast())));
    assert_eq!(lost(&report), ["`Live` lost `radius` = 4.5"]);
    assert_eq!((objects[new].grip, read(&objects, new, "wear")), (3.0, 2_u8));
    assert_eq!((objects[watcher].link, inner(&objects, new, "Strap")), (new.upcast(), strap));
    assert_eq!(new.noise(&objects), Ok("clank"));

    let cdo = objects.cdo_of(class).unwrap();
    assert_eq!(objects.archetype(cdo), Some(objects.cdo::<Ski>().upcast()));
    edit(&mut objects, cdo, |runner| runner.colour = 6);
    let fresh = spawn_class(&mut objects, class, "Fresh").cast::<Ski>(&objects).unwrap();
    assert_eq!((objects[new].colour, objects[fresh].colour), (6, 6));
}

#[test]
fn another_native_parent_is_refused_during_a_hook_and_by_a_typed_reference() {
    let mut objects = store();
    let class = define(&mut objects, runner::<Wheel>());
    let live = spawn_class(&mut objects, class, "Live");
    let trees = [live, objects.cdo_of(class).unwrap()];
    let before = state_of(&objects, &trees);
    let attempt =
        |objects: &mut Objects| refusal(objects.redefine_class(runner::<Ski>(), |_| Ok(())));

    let mut text = String::new();
    live.during_hook(&mut objects, &mut |this| text = attempt(this.objects_mut())).unwrap();
    assert_eq!(text, "cannot change the native class of `Live`: one of its hooks is running");

    let truck = objects.create::<Truck>();
    objects[truck].front = live.cast(&objects).unwrap();
    assert_eq!(
        attempt(&mut objects),
        "cannot set `Truck_0.front`: expected class `Wheel`, found `Runner`"
    );
    assert_eq!(state_of(&objects, &trees), before);
    assert_as_new(&mut objects, live);
}

#[test]
fn a_class_cannot_come_to_derive_from_or_contain_itself() {
    let mut objects = store();
    let a = define(&mut objects, below::<Part>("A"));
    let of_a = define(&mut objects, ClassDefinition::new("data.OfA", a));
    let holding = |class| {
        move |it: &mut Edit<Part>| it.add_subobject(named::<Part>("Inner").class(class)).map(drop)
    };
    let b = objects.define_class(below("B"), holding(a)).unwrap();
    let trees = [a, of_a, b].map(|class| objects.cdo_of(class).unwrap());
    let before = state_of(&objects, &trees);

    let text = |chain| format!("a template cannot contain or derive from itself: {chain}");
    for (parent, chain) in [(a, "A -> A"), (of_a, "A -> OfA -> A"), (b, "A -> B -> A")] {
        let derived = objects.redefine_class(ClassDefinition::new("data.A", parent), |_| Ok(()));
        assert_eq!(refusal(derived), text(chain));
        assert_eq!(refusal(objects.redefine_class(below("A"), holding(parent))), text(chain));
    }
    assert_eq!(state_of(&objects, &trees), before);
}

#[test]
fn only_a_data_defined_class_can_be_redefined() {
    let mut objects = store();
    objects.cdo::<Truck>();
    let mut attempt = |name| {
        let definition = ClassDefinition::<Part>::new(name, Class::of::<Part>());
        refusal(objects.redefine_class(definition, |_| Ok(())))
    };
    assert_eq!(
        attempt("data.Zeppelin"),
        "cannot redefine `data.Zeppelin`: it is not defined; use `define_class`"
    );
    assert_eq!(attempt("garage.Truck"), "cannot redefine `garage.Truck`: it is a Rust class");
}
