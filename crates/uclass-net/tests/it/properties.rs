//! Values of every type, what a change costs, conditions and notifies.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::net::Ipv4Addr;
use std::num::NonZeroU8;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use uclass::Value;
use uclass::extend::Freeform;
use uclass::prelude::*;
use uclass_net::{MAX_PROPERTY_BYTES, NetError, NetExt, ServerEvent};

use crate::fixture::*;

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Angry(u8),
    Torn {
        between: Vec<Mood>,
        why: Option<Box<Mood>>,
    },
}

#[derive(Property, Clone, Debug, PartialEq)]
struct Everything {
    integers: (i8, u8, i64, u64, i128, NonZeroU8, usize),
    floats: (f32, f64, [f32; 3], [f32; 5], [f64; 2]),
    texts: (char, String, Name, PathBuf, Box<str>),
    flags: [bool; 2],
    nested: Option<Option<()>>,
    moods: Vec<Mood>,
    bytes: (VecDeque<u8>, [u8; 20], Box<[u8]>),
    sets: (HashSet<String>, BTreeSet<(i8, bool)>),
    map: BTreeMap<Name, BTreeMap<u16, Vec<i16>>>,
    time: Duration,
    range: RangeInclusive<i32>,
    class: Class<Actor>,
    soft: Soft<Gem>,
    free: Freeform,
    #[uproperty(with = AsText<Ipv4Addr>)]
    address: Ipv4Addr,
}

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Museum {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    exhibit: Option<Everything>,
    #[uproperty(replicated)]
    mood: Mood,
    #[uproperty(replicated)]
    opened: Event<u32>,
}

#[test]
fn every_type_arrives_and_follows_changes() {
    let mut game = game(&[BAD]);
    let mut value = Everything {
        integers: (-128, 255, i64::MIN, u64::MAX, i128::MIN, NonZeroU8::MAX, 128),
        floats: (f32::INFINITY, -1e300, [1.0, -0.0, 3.5], [0.5; 5], [1.0, 2.0]),
        texts: ('🦀', "tab\t\n".into(), "Sword_3".into(), "a/b".into(), "".into()),
        flags: [true, false],
        nested: Some(None),
        moods: vec![
            Mood::Calm,
            Mood::Torn { between: vec![Mood::Angry(2)], why: Some(Box::default()) },
        ],
        bytes: ((0..40).collect(), [7; 20], [].into()),
        sets: (["a".into(), "b".into()].into(), [(-1, true)].into()),
        map: [("x".into(), [(300, vec![-1, 1])].into())].into(),
        time: Duration::from_nanos(1_000_000_001),
        range: -3..=4,
        class: Class::of::<Scout>(),
        soft: Soft::new("things.toml#Ruby"),
        free: Freeform::new(Value::List(vec![Value::Int(1), Value::Text("two".into())])),
        address: Ipv4Addr::LOCALHOST,
    };
    let museum = game.world.spawn::<Museum>(&mut game.objects, Transform::IDENTITY).unwrap();
    for round in 0..2 {
        game.objects[museum].exhibit = Some(value.clone());
        game.agree();
        let side = &game.clients[0];
        let copy = side.world.actors::<Museum>(&side.objects).next().unwrap();
        assert_eq!(side.objects[copy].exhibit.as_ref(), Some(&value), "round {round}");

        value.moods = vec![Mood::Angry(9)];
        value.bytes.0.rotate_left(33);
        value.sets.0.remove("a");
        value.map.values_mut().for_each(|inner| inner.clear());
        (value.nested, value.class, value.address) =
            (Some(Some(())), Class::null(), Ipv4Addr::BROADCAST);
    }
}

#[test]
fn a_replicated_event_keeps_the_bindings_of_each_side() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    let museum = game.world.spawn::<Museum>(&mut game.objects, Transform::IDENTITY).unwrap();
    game.agree();
    let listener = game.find(0, 1).unwrap();
    let side = &mut game.clients[0];
    let copy = side.world.actors::<Museum>(&side.objects).next().unwrap();
    Event::bind(&mut side.objects, copy, |museum| &mut museum.opened, listener, "tell").unwrap();
    game.objects[museum].opened.add(pawn, "shout").unwrap();
    game.agree();

    game.log(0);
    copy.broadcast(&mut game.clients[0].objects, |museum| &museum.opened, 5).unwrap();
    assert_eq!(game.log(0), ["shout 1 5", "tell 5"]);
}

#[test]
fn one_member_or_element_sends_only_itself() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    let stats = Stats { might: 1, title: "long ".repeat(100) };
    game.objects[pawn].scores = (0..1000).collect();
    game.objects[pawn].blob = vec![1; 5000];
    game.objects[pawn].bag = (0..100).map(|key| (key.to_string(), stats.clone())).collect();
    game.objects[pawn].stats = stats;

    assert_eq!(game.cost(|objects| objects[pawn].label = 2), 3);
    assert_eq!(game.cost(|objects| objects[pawn].stats.might = 2), 5);
    assert_eq!(game.cost(|objects| objects[pawn].scores[500] = 7), 7);
    assert_eq!(game.cost(|objects| objects[pawn].scores.push(7)), 7);
    assert_eq!(game.cost(|objects| objects[pawn].blob[2500] = 7), 22);
    assert_eq!(game.cost(|objects| objects[pawn].bag.get_mut("50").unwrap().might = 7), 11);
    assert_eq!(game.cost(|objects| _ = objects[pawn].bag.remove("50")), 8);
    assert_eq!(game.cost(|objects| objects[pawn].plan = "Not replicated".into()), 0);
    assert_eq!(game.cost(|objects| objects[pawn].health = 100), 0);
    assert_eq!(game.copy(0, 2).plan, "");
}

#[test]
fn a_spawn_sends_only_its_differences() {
    let mut game = game(&[PERFECT]);
    game.spawn::<Pawn>(1, 0.0);
    let world = game.world;
    let cost = game.cost(|objects| _ = world.spawn::<Pawn>(objects, Transform::IDENTITY));
    assert!(cost <= 12, "{cost}");
}

#[test]
fn conditions_choose_who_gets_a_value() {
    let mut game = game(&[BAD, BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.give(pawn, 0);
    let set = |game: &mut uclass_net::Simulation, number: u32| {
        let pawn = &mut game.objects[pawn];
        (pawn.secret, pawn.aim, pawn.birth) = (number.to_string(), number as f32, number);
        game.agree();
        [0, 1]
            .map(|client| game.copy(client, 1))
            .map(|copy| format!("{}|{}|{}", copy.secret, copy.aim, copy.birth))
    };
    assert_eq!(set(&mut game, 1), ["1|0|1", "|1|1"]);
    assert_eq!(set(&mut game, 2), ["2|0|1", "|2|1"]);

    // The owner's own copy of a `skip_owner` value is its to write.
    let copy = game.find(0, 1).unwrap();
    game.clients[0].objects[copy].aim = 9.0;
    assert_eq!(set(&mut game, 3), ["3|9|1", "|3|1"]);

    game.give(pawn, 1);
    assert_eq!(set(&mut game, 4), ["|4|1", "4|3|1"]);
    assert!(!copy.is_locally_owned(&game.clients[0].objects));
    assert!(game.find(1, 1).unwrap().is_locally_owned(&game.clients[1].objects));
}

#[test]
fn a_quantized_value_is_rounded_and_ignores_small_changes() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.objects[pawn].heading = [1.3, f32::NEG_INFINITY];
    assert_eq!(game.cost(|objects| objects[pawn].heading[0] = 1.2), 0);
    assert_eq!(game.copy(0, 1).heading, [1.25, f32::NEG_INFINITY]);
    assert_eq!(game.cost(|objects| objects[pawn].heading[0] = -2.1), 4);
    assert_eq!(game.copy(0, 1).heading[0], -2.0);
}

#[test]
fn a_notify_gets_the_old_value_once_the_whole_update_is_in_place() {
    let mut game = game(&[BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.agree();
    assert_eq!(game.log(0), ["begin 1 with 100"]);

    (game.objects[pawn].health, game.objects[pawn].stats.might) = (60, 5);
    game.agree();
    assert_eq!(game.log(0), ["health 100 to 60, might 5"]);
    assert_eq!(take_log(&mut game.objects), ["begin 1 with 100"]);
}

#[test]
fn what_a_client_writes_is_put_back() {
    let mut game = game(&[PERFECT]);
    game.spawn::<Pawn>(1, 3.0);
    game.world.load_level(&mut game.objects, "hall.toml").unwrap();
    game.agree();
    game.log(0);
    for label in [1, 1002] {
        let (copy, objects) = (game.find(0, label).unwrap(), &mut game.clients[0].objects);
        (objects[copy].health, objects[copy].plan) = (5, "Mine".into());
        copy.set_actor_location(objects, [9.0; 3]).unwrap();
        game.agree();
        assert_eq!((game.copy(0, label).health, &*game.copy(0, label).plan), (100, "Mine"));
    }
    assert_eq!(game.log(0), [""; 0]);
}

#[test]
fn a_value_past_the_limit_is_an_error_that_names_it() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.objects[pawn].stats.title = "Small".into();
    game.agree();

    game.objects[pawn].stats.title = "x".repeat(MAX_PROPERTY_BYTES);
    for health in 0..5 {
        game.objects[pawn].health = health;
        game.step();
    }
    let [ServerEvent::Joined(_), ServerEvent::Error(error @ NetError::TooLarge { .. })] =
        &game.events[..]
    else {
        panic!("{:?}", game.events);
    };
    assert!(
        error
            .to_string()
            .starts_with("cannot replicate `stats` of `World_0/Level/Pawn_0`: it takes 41943"),
        "{error}"
    );
    assert_eq!((&*game.copy(0, 1).stats.title, game.copy(0, 1).health), ("Small", 4));

    game.events.clear();
    game.objects[pawn].stats.title = "Small again".into();
    game.agree();
}

#[test]
fn a_value_that_nests_too_deep_is_an_error() {
    let mut game = game(&[PERFECT]);
    let museum = game.world.spawn::<Museum>(&mut game.objects, Transform::IDENTITY).unwrap();
    let nest = |mood| Mood::Torn { between: vec![mood], why: None };
    game.objects[museum].mood = (0..32).fold(Mood::Calm, |mood, _| nest(mood));
    game.agree();
    game.objects[museum].mood = nest(game.objects[museum].mood.clone());
    game.step();
    assert!(
        matches!(game.events.last(), Some(ServerEvent::Error(error)) if error.to_string().contains("nests 66 deep"))
    );
}

#[test]
fn statistics_name_the_class_and_the_property() {
    let mut game = game(&[PERFECT, PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    let lamp = pawn.component::<Lamp>(&game.objects).unwrap();
    for oil in 1..=3 {
        game.objects[lamp].oil = oil;
        game.agree();
    }
    let stats = game.server.class_stats();
    let of = |name: &str| stats.iter().find(|stats| stats.class.ends_with(name)).unwrap();
    let oil = &of(".Lamp").properties[0];
    assert_eq!((&*oil.name, oil.changes, oil.bytes), ("oil", 3, 6));
    assert!((1..game.bytes_sent(0) * 2).contains(&of(".Pawn").bytes_sent));
}
