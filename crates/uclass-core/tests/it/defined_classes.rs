//! A class that is defined in data behaves like a native one.

use std::collections::BTreeMap;

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error, PropertyDefinition, PropertyFlags, Value};

use crate::fixture::*;
use crate::garage::*;

/// A truck with added properties, changed defaults and a new subobject.
fn crane(objects: &mut Objects) -> Class<Truck> {
    let definition = below::<Truck>("Crane")
        .property(property("reach", 8.0_f32))
        .property(property("label", "crane".to_owned()))
        .property(property("hook", Obj::<Part>::null()));
    let defined = objects.define_class(definition, |crane| {
        let (front, hook) = (crane.front, crane.add_subobject(named::<Part>("Hook"))?);
        crane.speed = 2.0;
        crane[front].grip = 3.0;
        crane[hook].link = crane.handle().upcast();
        crane.set_property(crane.handle(), "hook", hook)
    });
    defined.unwrap()
}

#[test]
fn its_instances_get_added_properties_changed_defaults_and_new_subobjects() {
    let mut objects = store();
    let class = crane(&mut objects);
    let mut all = objects.create_batch(NewObject::new().class(class), 3).unwrap();
    all.push(spawn_class(&mut objects, class, "Single"));
    objects.set_property(all[0], "label", "changed".to_owned()).unwrap();
    for &crane in &all[1..] {
        let hook = inner::<Part>(&objects, crane, "Hook");
        assert_eq!((objects[crane].speed, objects[objects[crane].front].grip), (2.0, 3.0));
        assert_eq!(read::<f32>(&objects, crane, "reach"), 8.0);
        assert_eq!(read::<String>(&objects, crane, "label"), "crane");
        assert_eq!((read(&objects, crane, "hook"), objects[hook].link), (hook, crane.upcast()));
        assert!(overrides(&objects, crane).is_empty());
    }
    let truck = objects.create::<Truck>();
    assert_eq!((objects[truck].speed, names_in(&objects, truck).len()), (0.0, 2));
}

#[test]
fn a_plan_and_a_walk_of_the_tree_make_the_same_instance() {
    let mut objects = store();
    let class = crane(&mut objects);
    let planned = spawn_class(&mut objects, class, "Planned");
    let walked = objects.create_with(named("Walked").class(class).transients_from_cdo()).unwrap();
    let duplicate = objects.duplicate(planned).unwrap();
    assert_eq!(contents(&objects, walked), contents(&objects, planned));
    assert_eq!(contents(&objects, duplicate), contents(&objects, planned));
}

#[test]
fn it_has_a_name_a_cdo_and_a_place_in_the_hierarchy() {
    let mut objects = store();
    let class = crane(&mut objects);
    let cdo = objects.cdo_of(class).unwrap();
    assert_eq!(objects.find("Default__Crane"), Some(cdo));
    assert_eq!(objects.archetype(cdo), Some(objects.cdo::<Truck>().upcast()));
    assert_eq!(
        ["Crane", "data.Crane"].map(|it| objects.find_class(it).unwrap()),
        [class.upcast(); 2]
    );

    let info = objects.class_info(class.upcast()).unwrap();
    assert_eq!((info.package(), info.is_native()), ("data", false));
    assert_eq!(info.parent(), Some(Class::of::<Truck>()));
    assert!(objects.subclasses(Class::of::<Part>()).any(|it| it.name() == "Crane"));
    let unnamed = objects.create_with(NewObject::new().class(class)).unwrap();
    assert_eq!(name_of(&objects, unnamed), "Crane_0");
}

#[test]
fn it_casts_and_dispatches_as_its_native_class() {
    let mut objects = store();
    let slick = define(&mut objects, below::<Wheel>("Slick"));
    let soft = define(&mut objects, ClassDefinition::new("data.Soft", slick));
    let tyre: Obj<Part> = spawn_class(&mut objects, soft, "Tyre").upcast();
    assert_eq!(take_log(), ["init Tyre"]);
    assert_eq!(tyre.noise(&objects), Ok("whirr"));
    assert_eq!(objects.class_of(tyre), Some(soft.upcast()));
    assert!(tyre.cast::<Wheel>(&objects).is_some() && tyre.cast::<SpikedWheel>(&objects).is_none());
    assert_eq!(soft.upcast::<Part>().cast::<Wheel>(&objects), Some(soft));

    let is_a = |class: Class<Wheel>, base: Class<Wheel>| {
        objects.class_info(class.upcast()).unwrap().is_a(base.upcast())
    };
    assert!(is_a(soft, slick) && !is_a(slick, soft));
}

#[test]
fn observers_of_a_native_base_see_its_instances() {
    let mut objects = store();
    let class = crane(&mut objects);
    objects.on_post_init_instance::<Truck>(|objects, truck| {
        log(format!("reach {}", read::<f32>(objects, truck, "reach")));
    });
    spawn_class(&mut objects, class, "Crane");
    assert_eq!(take_log().last().unwrap(), "reach 8");
}

#[test]
fn a_subclass_inherits_added_properties_and_edits_of_them() {
    let mut objects = store();
    let parent = crane(&mut objects);
    let definition = ClassDefinition::new("data.Tower", parent).property(property("floors", 3_u8));
    let tower = define(&mut objects, definition);
    let live = spawn_class(&mut objects, tower, "Live");
    let cdo = objects.cdo_of(parent).unwrap();
    edit(&mut objects, cdo, |crane| crane.set_property(cdo, "reach", 9.0_f32).unwrap());
    edit_cdo::<Truck>(&mut objects, |truck| (truck.speed, truck.colour) = (1.0, 1));

    assert_eq!((read(&objects, live, "reach"), read(&objects, live, "floors")), (9.0_f32, 3_u8));
    assert_eq!((objects[live].speed, objects[live].colour), (2.0, 1));
    assert_eq!(read::<Obj<Part>>(&objects, live, "hook"), inner(&objects, live, "Hook"));
}

#[test]
fn an_added_property_may_hide_an_inherited_one() {
    let mut objects = store();
    let class = define(&mut objects, below::<Truck>("Toy").property(property("speed", 7_u8)));
    let toy = spawn_class(&mut objects, class, "Toy");
    objects.set_property(toy, "Truck.speed", 2.0_f32).unwrap();
    assert_eq!((read(&objects, toy, "speed"), objects[toy].speed), (7_u8, 2.0));
    assert_eq!(overrides(&objects, toy), ["Truck.speed!"]);
}

#[test]
fn added_references_are_traced_and_weak_ones_keep_nothing() {
    let mut objects = store();
    let [by_default, strong, nested, weak] = [(); 4].map(|()| objects.create::<Object>());
    let definition = below::<Part>("Holder")
        .property(property("fixed", by_default))
        .property(property("strong", Obj::<Object>::null()))
        .property(property("nested", BTreeMap::<u8, Vec<Obj>>::new()))
        .property(property("weak", Weak::<Object>::null()));
    let class = define(&mut objects, definition);
    let holder = spawn_class(&mut objects, class, "Holder");
    let root = holder.root(&mut objects);
    objects.set_property(holder, "strong", strong).unwrap();
    objects.set_property(holder, "nested", BTreeMap::from([(1_u8, vec![nested])])).unwrap();
    objects.set_property(holder, "weak", weak.downgrade()).unwrap();

    let survivors = |objects: &mut Objects| {
        objects.collect_garbage();
        [by_default, strong, nested, weak].map(|it| it.is_valid(objects))
    };
    assert_eq!(survivors(&mut objects), [true, true, true, false]);
    drop(root);
    assert_eq!(survivors(&mut objects), [true, false, false, false]);
}

#[test]
fn a_reference_is_traced_where_the_native_class_has_none() {
    let mut objects = store();
    let class = define(&mut objects, below::<Object>("Box").property(property("held", NO_OUTER)));
    let (holder, held) = (spawn_class(&mut objects, class, "Box"), objects.create::<Object>());
    objects.set_property(holder, "held", held).unwrap();
    let _root = holder.root(&mut objects);
    assert_eq!(objects.collect_garbage().unreachable, 0);
}

#[test]
fn added_references_are_instanced_according_to_their_flags() {
    let mut objects = store();
    let outside = objects.create::<Object>();
    let list = |name, flags| property(name, Vec::<Obj>::new()).flags(flags);
    let definition = below::<Truck>("Rig")
        .property(list("plain", PropertyFlags::NONE))
        .property(list("shared", PropertyFlags::SHARED))
        .property(list("passing", PropertyFlags::TRANSIENT));
    let class = define(&mut objects, definition);
    let (cdo, early) = (objects.cdo_of(class).unwrap(), spawn_class(&mut objects, class, "Early"));
    let targets = vec![cdo.upcast(), objects[cdo].back.upcast(), outside];
    edit(&mut objects, cdo, |rig| {
        for name in ["plain", "shared", "passing"] {
            rig.set_property(cdo, name, targets.clone()).unwrap();
        }
    });

    for rig in [early, spawn_class(&mut objects, class, "Late")] {
        let list = |name| read::<Vec<Obj>>(&objects, rig, name);
        assert_eq!(list("plain"), [rig.upcast(), objects[rig].back.upcast(), outside]);
        assert_eq!(list("shared"), targets);
        assert_eq!(list("passing"), [Obj::null(), Obj::null(), outside]);
    }
}

#[test]
fn added_values_are_dropped_with_their_objects() {
    #[derive(Property, Clone, Default)]
    struct Share {
        #[uproperty(skip)]
        count: std::sync::Arc<()>,
    }
    let (mut objects, share) = (store(), Share::default());
    let shares = || std::sync::Arc::strong_count(&share.count);
    let class =
        define(&mut objects, below::<Part>("Owner").property(property("it", share.clone())));
    let before = shares();
    objects.create_batch(NewObject::new().class(class), 5).unwrap();
    assert_eq!(shares(), before + 5);
    objects.collect_garbage();
    assert_eq!(shares(), before);
    drop(objects);
    assert_eq!(shares(), 1);
}

#[derive(UClass, Default)]
#[uclass(package = "defined_classes", post_construct)]
struct Cart {
    load: u32,
    axles: u32,
}

#[test]
fn added_properties_and_changed_defaults_are_in_the_post_construct_link() {
    let mut objects = store();
    let definition = below::<Cart>("Wagon").property(property("horses", 2_u8));
    let wagon = objects.define_class(definition, |it| it.set_property(it.handle(), "axles", 4_u32));
    let wagon = wagon.unwrap();
    let link = objects.post_construct_link(wagon.upcast()).unwrap();
    assert_eq!(link.iter().map(|it| it.name()).collect::<Vec<_>>(), ["horses", "axles"]);
    let early = spawn_class(&mut objects, wagon, "Early");
    assert_eq!((read(&objects, early, "horses"), objects[early].axles), (2_u8, 4));

    edit_cdo::<Cart>(&mut objects, |cart| cart.load = 9);
    let late = spawn_class(&mut objects, wagon, "Late");
    assert_eq!((objects[early].load, objects[late].load), (9, 9));
}

#[test]
fn descriptions_and_aliases_reach_reflection() {
    let mut objects = store();
    let reach = PropertyDefinition::from_value::<f32>("reach", Value::Int(8))
        .doc("In metres.")
        .category("Arm")
        .range(0.0..=50.0)
        .alias("span")
        .flags(PropertyFlags::EXPOSE_ON_SPAWN);
    let definition = below::<Truck>("Crane").doc("Lifts.").alias("Hoist").property(reach);
    let class = define(&mut objects, definition);
    let crane = spawn_class(&mut objects, class, "Crane");
    assert_eq!(read::<f32>(&objects, crane, "span"), 8.0);

    let info = objects.class_info(objects.find_class("Hoist").unwrap()).unwrap();
    let reach = info.property_link().next().unwrap();
    assert_eq!((info.doc(), reach.doc(), reach.category()), ("Lifts.", "In metres.", Some("Arm")));
    assert_eq!((reach.range(), reach.flags()), (Some(0.0..=50.0), PropertyFlags::EXPOSE_ON_SPAWN));
    assert_eq!(reach.declared_by(), class.upcast());
}

#[test]
fn an_abstract_one_has_instances_only_through_subclasses() {
    let mut objects = store();
    let base = define(&mut objects, below::<Truck>("Vehicle").make_abstract());
    assert_eq!(
        refusal(objects.create_with(NewObject::new().class(base))),
        "class `Vehicle` is abstract: create one of its subclasses"
    );
    let concrete = define(&mut objects, ClassDefinition::new("data.Bus", base));
    spawn_class(&mut objects, concrete, "Bus");
}

#[test]
fn it_belongs_to_its_store() {
    let (mut objects, mut other) = (store(), store());
    let class = crane(&mut objects);
    let unknown = other.create_with(NewObject::new().class(class));
    assert!(matches!(unknown, Err(Error::UnknownClass { .. })));

    let namesake = define(&mut other, below::<Wheel>("Crane"));
    assert_eq!(
        refusal(other.create_with(NewObject::new().class(class))),
        "expected class `Truck`, found `Crane`"
    );
    spawn_class(&mut other, namesake, "Crane");
}

#[test]
fn a_wrong_definition_is_refused_and_leaves_no_class() {
    let mut objects = store();
    crane(&mut objects);
    let count = (objects.len(), objects.classes().count());
    let truck = Class::of::<Truck>();
    let bad_name =
        |name| format!("{name:?} cannot be a name: a class is called `package.Class`, with no `/`");
    let cases: [(ClassDefinition<Truck>, String); 12] = [
        (ClassDefinition::new("Bus", truck), bad_name("Bus")),
        (ClassDefinition::new("data.", truck), bad_name("data.")),
        (ClassDefinition::new("a/b.Bus", truck), bad_name("a/b.Bus")),
        (ClassDefinition::new("data.Bus", Class::null()), "the class is null".into()),
        (
            ClassDefinition::new("garage.Wheel", truck),
            "cannot define `garage.Wheel`: a Rust class has that name".into(),
        ),
        (
            below("Crane"),
            "cannot define `data.Crane`: it is defined already; use `redefine_class`".into(),
        ),
        (
            below("Bus").property(property("a.b", 1_u8)),
            "\"a.b\" cannot be a name: a property's name is not empty, and has no `.`, `[` or `]`"
                .into(),
        ),
        (
            below("Bus").property(property("", 1_u8)),
            "\"\" cannot be a name: a property's name is not empty, and has no `.`, `[` or `]`"
                .into(),
        ),
        (
            below("Bus").property(property("seats", 1_u8)).property(property("seats", 1_u16)),
            "cannot construct Bus: it has two properties called `seats`".into(),
        ),
        (
            below("Bus").property(property("seats", 1_u8).range(9.0..=2.0)),
            "cannot construct Bus: the range of `seats` is empty: 9..=2".into(),
        ),
        (
            below("Bus").property(property("seats", 1_u8).range(f64::NAN..=2.0)),
            "cannot construct Bus: the range of `seats` is empty: NaN..=2".into(),
        ),
        (
            below("Bus").property(PropertyDefinition::from_value::<u8>("seats", Value::Int(300))),
            "cannot set `seats`: 300 is outside 0..=255".into(),
        ),
    ];
    for (definition, text) in cases {
        assert_eq!(refusal(objects.define_class(definition, |_| Ok(()))), text);
    }
    assert_eq!((objects.len(), objects.classes().count()), count);
}

#[test]
fn a_native_class_cannot_take_its_name() {
    let mut objects = store();
    define(&mut objects, ClassDefinition::<Part>::new("garage.Ski", Class::of::<Part>()));
    assert_eq!(
        refusal(objects.register::<Ski>()),
        "cannot register `garage.Ski`: a class defined in data has that name"
    );
}

#[test]
fn defaults_that_fail_or_panic_leave_the_name_free() {
    let mut objects = store();
    objects.cdo::<Truck>();
    let count = objects.len();
    let wrong = objects.define_class(below::<Truck>("Crane"), |crane| {
        crane.add_subobject(named::<Part>("Hook"))?;
        crane.set_property(crane.handle(), "speed", 1_u8)
    });
    assert_eq!(refusal(wrong), "`speed` has type `f32`, not `u8`");
    let panicking = || objects.define_class(below::<Truck>("Crane"), |_| panic!("snapped"));
    assert_eq!(panic_of(panicking), "snapped");

    objects.collect_garbage();
    assert!(objects.find_class("Crane").is_err() && objects.len() == count);
    crane(&mut objects);
}

#[test]
fn it_cannot_contain_itself() {
    let mut objects = store();
    let outcome = objects.define_class(below::<Part>("Doll"), |doll| {
        let itself = doll.objects().class_of(doll.handle()).unwrap();
        doll.add_subobject(named("Inner").class(itself)).map(drop)
    });
    assert_eq!(refusal(outcome), "a template cannot contain or derive from itself: Doll -> Doll");
}
