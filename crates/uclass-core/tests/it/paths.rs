//! Property paths.

use std::collections::{BTreeMap, HashMap, HashSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_core::Value;
use uclass_core::prelude::*;

use crate::fixture::*;

#[derive(Property, Clone, Default)]
struct Slot {
    label: String,
    #[uproperty(alias = "rounds")]
    ammo: u32,
}

#[derive(Property, Clone, Default, PartialEq, Eq, Hash)]
enum Task {
    #[default]
    Rest,
    Guard {
        post: u32,
        note: bool,
    },
    Patrol {
        note: char,
        post: u32,
    },
}

#[derive(UClass, Default)]
#[uclass(package = "paths")]
struct Soldier {
    health: u32,
    loadout: [Slot; 3],
    pair: (bool, u32),
    pack: Vec<Slot>,
    spare: Option<Box<Slot>>,
    task: Task,
    prices: HashMap<String, u32>,
    by_number: BTreeMap<i8, Vec<u32>>,
    by_task: HashMap<Task, u32>,
    by_flag: HashMap<bool, u32>,
    tags: HashSet<u32>,
    friend: Obj<Soldier>,
}

#[derive(UClass, Default)]
#[uclass(package = "paths")]
#[repr(C)]
struct Captain {
    rank: u64,
    #[base]
    soldier: Soldier,
}

fn equipped(objects: &mut Objects) -> Obj<Soldier> {
    let handle = objects.create::<Captain>().upcast::<Soldier>();
    objects[handle] = Soldier {
        pack: vec![Slot::default(); 2],
        spare: Some(Box::default()),
        task: Task::Patrol { note: 'x', post: 0 },
        prices: [("iron".into(), 0), ("a.\"b\"]".into(), 0)].into(),
        by_number: [(-3, vec![0])].into(),
        by_task: [(Task::Rest, 0)].into(),
        by_flag: [(true, 0)].into(),
        ..Soldier::default()
    };
    handle
}

#[test]
fn a_path_reaches_through_every_container_as_text_and_resolved() {
    type Read = fn(&Soldier) -> u32;
    let cases: [(&str, Read); 12] = [
        ("health", |it| it.health),
        ("loadout[2].ammo", |it| it.loadout[2].ammo),
        ("loadout[ 0 ].rounds", |it| it.loadout[0].ammo),
        ("pair.1", |it| it.pair.1),
        ("pack[1].ammo", |it| it.pack[1].ammo),
        ("spare.ammo", |it| it.spare.as_ref().unwrap().ammo),
        ("task.post", |it| if let Task::Patrol { post, .. } = it.task { post } else { 0 }),
        ("prices[iron]", |it| it.prices["iron"]),
        (r#"prices["a.\"b\"]"]"#, |it| it.prices["a.\"b\"]"]),
        ("by_number[-3][0]", |it| it.by_number[&-3][0]),
        ("by_task[Rest]", |it| it.by_task[&Task::Rest]),
        ("by_flag[true]", |it| it.by_flag[&true]),
    ];
    for (text, read) in cases {
        let mut objects = store();
        let soldier = equipped(&mut objects);
        let path = objects.resolve_path(Class::of::<Soldier>(), text).unwrap();
        assert!(path.ty().is::<u32>() && path.to_string() == text);

        objects.set_property(soldier, text, 7_u32).unwrap();
        assert_eq!(objects.get_value(soldier, &path), Ok(Value::Int(7)), "{text}");
        objects.set_value(soldier, &path, &Value::Int(8)).unwrap();
        assert_eq!(objects.get_property(soldier, text), Ok(8_u32), "{text}");
        assert_eq!(read(&objects[soldier]), 8, "{text}");
        assert_eq!(cases.iter().map(|(_, read)| read(&objects[soldier])).sum::<u32>(), 8);
    }
}

#[test]
fn a_resolved_path_serves_subclasses_and_other_stores_but_no_other_class() {
    let health = store().resolve_path(Class::of::<Soldier>(), "health").unwrap();
    let inherited = store().resolve_path(Class::of::<Captain>(), "health").unwrap();
    let mut objects = store();
    let (plain, captain) = (objects.create::<Object>(), objects.create::<Captain>());
    let soldier = objects.create::<Soldier>();
    for object in [soldier, captain.upcast()] {
        objects.set_property(object, &health, 5_u32).unwrap();
        assert_eq!(objects[object].health, 5);
    }
    assert_eq!(
        refusal(objects.set_property(plain, &health, 5_u32)),
        "expected class `Soldier`, found `Object`"
    );
    assert_eq!(
        refusal(objects.get_value(soldier, &inherited)),
        "expected class `Captain`, found `Soldier`"
    );
}

#[test]
fn the_wrong_rust_type_is_refused_by_name() {
    let mut objects = store();
    let soldier = objects.create::<Soldier>();
    assert_eq!(
        refusal(objects.set_property(soldier, "health", 5)),
        "`health` has type `u32`, not `i32`"
    );
    assert_eq!(
        refusal(objects.get_property::<Vec<String>>(soldier, "pack")),
        "`pack` has type `Vec<Slot>`, not `Vec<String>`"
    );
    assert_eq!(objects[soldier].health, 0);
}

#[test]
fn a_path_that_cannot_fit_the_class_is_refused_when_it_is_resolved() {
    let mut objects = store();
    let mut refused = |path| refusal(objects.resolve_path(Class::of::<Soldier>(), path));
    for (path, reason) in [
        ("", "a name is missing"),
        ("pair.", "a name is missing"),
        ("[0]", "a name is missing"),
        ("pack[0", "a `[` is not closed"),
        ("prices[\"a", "a quoted key is not closed"),
        ("pack[0]é", "expected `.` or `[` before `é`"),
        ("pack[-1]", "`-1` is not an index"),
        ("loadout[3]", "index 3 is outside an array of 3"),
        ("by_number[x]", "`x` is not a `i8`"),
        ("by_number[200]", "200 is outside -128..=127"),
        ("by_task[Nap]", "`Task` has no variant `Nap`"),
        ("health[0]", "`u32` cannot be indexed"),
        ("tags[0]", "`HashSet<u32>` cannot be indexed"),
        (
            "friend.health",
            "a path does not follow references; get the `Obj<Soldier>`, and then its `health`",
        ),
        ("task.note", "the variants of `Task` give `note` different types"),
    ] {
        assert_eq!(refused(path), format!("cannot follow `{path}`: {reason}"));
    }
    assert_eq!(refused("helth"), "`Soldier` has no property `helth`; did you mean `health`?");
    assert_eq!(refused("spare.amo"), "`Slot` has no property `amo`; did you mean `ammo`?");
    assert_eq!(refused("task.pest"), "`Task` has no property `pest`; did you mean `post`?");
    assert_eq!(refusal(objects.resolve_path(Class::null(), "health")), "the class is null");
}

#[test]
fn a_path_that_ends_early_in_this_object_says_where_and_creates_nothing() {
    let mut objects = store();
    let soldier = objects.create::<Soldier>();
    let before = objects.dump(soldier);
    for (path, reason) in [
        ("pack[0].ammo", "`pack` has length 0"),
        ("pack[18446744073709551615].ammo", "`pack` has length 0"),
        ("spare.ammo", "`spare` is `None`"),
        ("task.post", "`task` is `Rest`, which has no such field"),
        ("prices[iron]", "`prices` has no such key"),
    ] {
        let error = format!("cannot follow `{path}`: {reason}");
        assert_eq!(refusal(objects.get_value(soldier, path)), error);
        assert_eq!(refusal(objects.set_property(soldier, path, 1_u32)), error);
        assert_eq!(refusal(objects.set_value(soldier, path, &Value::Int(1))), error);
    }
    assert_eq!(objects.dump(soldier), before);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_refused_or_reads_a_value_that_can_be_written_back(
        path in r#"(Soldier\.)?(pack|spare|prices|task|pair)(\.ammo|\.1|\[1\]|\[iron\]|[.\[\]"\\é ]){0,3}"#,
    ) {
        let mut objects = store();
        let soldier = equipped(&mut objects);
        let before = objects.dump(soldier);
        if let Ok(value) = objects.get_value(soldier, &path) {
            prop_assert_eq!(objects.set_value(soldier, &path, &value), Ok(()));
        }
        prop_assert_eq!(objects.dump(soldier), before);
    }
}

#[derive(UClass, Default)]
struct Leash {
    held_by: Obj<Leash>,
}

#[test]
fn a_stale_handle_is_not_set_and_a_path_stops_at_a_reference() {
    let mut objects = Objects::new();
    let (leash, gone) = (objects.create::<Leash>(), objects.create::<Leash>());
    gone.destroy(&mut objects);
    let stale = format!("cannot set `held_by`: {}", stale_text("Leash"));
    assert_eq!(refusal(objects.set_property(leash, "held_by", gone)), stale);
    assert!(objects[leash].held_by.is_null());
    assert!(
        refusal(objects.get_value(leash, "held_by.held_by")).contains("does not follow references")
    );
}
