//! Readers of changes, and shadows.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_core::ObjectChange::{self, Changed, Created, Destroyed};
use uclass_core::PropertyFlags;
use uclass_core::extend::{ChangeReader, Shadow};
use uclass_core::prelude::*;

#[derive(Property, Clone, Default)]
struct Stats {
    armor: u8,
    speed: f32,
}

#[derive(UClass, Default)]
struct Tank {
    #[uproperty(save_game)]
    stats: Stats,
    cargo: Vec<u32>,
}

#[test]
fn a_slow_reader_hears_of_each_object_once_however_often_a_fast_one_reads() {
    let mut objects = Objects::new();
    let tank = objects.create::<Tank>();
    let [fast, slow] = [(); 2].map(|()| ChangeReader::new(&mut objects));
    for armor in 0..100 {
        objects[tank].stats.armor = armor;
        assert_eq!(fast.read(&mut objects), [Changed(tank.upcast())]);
    }
    tank.destroy(&mut objects);
    assert_eq!(slow.clone().read(&mut objects), [Changed(tank.upcast()), Destroyed(tank.upcast())]);
    assert_eq!(slow.read(&mut objects), []);
}

#[test]
fn a_reader_starts_from_now_and_outlives_the_feed_and_other_readers() {
    let mut objects = Objects::new();
    objects.set_change_feed(true);
    let (dropped, tank) = (ChangeReader::new(&mut objects), objects.create::<Tank>());
    let late = ChangeReader::new(&mut objects);
    objects[tank].cargo.push(1);
    drop(dropped);
    assert_eq!(objects.drain_changes(), [Created(tank.upcast())]);
    objects.set_change_feed(false);
    assert_eq!(late.read(&mut objects), [Changed(tank.upcast())]);

    objects[tank].cargo.push(2);
    drop(late);
    objects[tank].cargo.push(3);
    let next = ChangeReader::new(&mut objects);
    assert_eq!(next.read(&mut objects), []);
    objects[tank].cargo.push(4);
    assert_eq!(next.read(&mut objects), [Changed(tank.upcast())]);
}

#[test]
#[should_panic = "reads the store that it was made for"]
fn a_reader_refuses_another_store() {
    ChangeReader::new(&mut Objects::new()).read(&mut Objects::new());
}

/// Plays `steps`, each an action and its subject, and lists what `reader` reads of three readers.
fn play(steps: &[(u8, usize)], reader: usize, is_alone: bool) -> Vec<Vec<ObjectChange>> {
    let mut objects = Objects::with_options(uclass_core::StoreOptions::default().salt(1));
    let is_there = |at| at == reader || !is_alone;
    let readers = [0, 1, 2].map(|at| is_there(at).then(|| ChangeReader::new(&mut objects)));
    let (mut tanks, mut heard) = (vec![objects.create::<Tank>()], Vec::new());
    for &(action, subject) in steps {
        let tank = tanks[subject % tanks.len()];
        match action {
            0 => tanks.push(objects.create()),
            1 | 2 => _ = objects.get_mut(tank),
            3 => _ = objects.rename(tank, format!("Tank{}", heard.len() + tanks.len())),
            4 => _ = objects.transaction("Scrap", |objects| objects.try_destroy(tank)),
            5 => _ = objects.undo(),
            _ => {
                let changes = readers[subject % 3].as_ref().map(|own| own.read(&mut objects));
                heard.extend(changes.filter(|_| subject % 3 == reader));
            }
        }
    }
    heard
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_reader_hears_what_it_would_alone(steps in prop::collection::vec((0..9_u8, 0..12_usize), 0..80), reader in 0..3_usize) {
        prop_assert_eq!(play(&steps, reader, false), play(&steps, reader, true));
    }
}

fn differences(shadow: &mut Shadow, objects: &Objects, object: Obj<Tank>) -> Vec<String> {
    let mut all = Vec::new();
    let report = |change: uclass_core::extend::Difference<'_>| {
        all.push(format!(
            "{} {}: {:?} to {:?}",
            change.leaf,
            change.path(),
            change.old,
            change.new
        ));
    };
    shadow.update(objects, object, report).unwrap();
    all
}

#[test]
fn a_shadow_tells_each_member_that_differs_with_its_old_value() {
    let mut objects = Objects::new();
    let (tank, mut shadow) = (objects.create::<Tank>(), Shadow::default());
    let first = ["0 stats.armor: None to 0", "1 stats.speed: None to 0.0", "2 cargo: None to []"];
    assert_eq!(differences(&mut shadow, &objects, tank), first);

    objects[tank].stats.speed = -0.0;
    objects[tank].cargo.push(4);
    let second = ["1 stats.speed: Some(0.0) to -0.0", "2 cargo: Some([]) to [4]"];
    assert_eq!(differences(&mut shadow, &objects, tank), second);
    assert!(differences(&mut shadow, &objects, tank).is_empty());
}

#[test]
fn a_shadow_keeps_to_its_filter_and_starts_again_when_the_class_is_redefined() {
    let mut objects = Objects::new();
    let scout = ClassDefinition::new("game.Scout", Class::<Tank>::of::<Tank>());
    let class = objects.define_class(scout.clone(), |_| Ok(())).unwrap();
    let tank = objects.create_with(NewObject::new().class(class)).unwrap();
    let mut shadow = Shadow::only(|property| property.flags().contains(PropertyFlags::SAVE_GAME));
    assert_eq!(differences(&mut shadow, &objects, tank).len(), 2);
    objects[tank].cargo.push(1);
    assert!(differences(&mut shadow, &objects, tank).is_empty());

    let sight = PropertyDefinition::new("sight", 9_u8).flags(PropertyFlags::SAVE_GAME);
    objects.redefine_class(scout.property(sight), |_| Ok(())).unwrap();
    assert_eq!(differences(&mut shadow, &objects, tank)[2], "3 sight: None to 9");
}

#[test]
fn each_write_is_heard_once_over_hundreds_of_reads_of_many_or_few_changes() {
    let mut objects = Objects::new();
    let tanks = objects.create_batch::<Tank>(NewObject::new(), 3000).unwrap();
    let reader = ChangeReader::new(&mut objects);
    for round in 0..700 {
        // The last tank's writes are as far apart as it takes a byte to wrap around.
        let count = if round % 7 == 6 { 3 } else { 1000 };
        let rare = tanks[2400..].get(round % 298).into_iter();
        let written: Vec<_> = tanks[round..round + count].iter().chain(rare).collect();
        written.iter().chain(&written).for_each(|&&tank| objects[tank].stats.armor = 1);
        let expected: Vec<_> = written.iter().map(|tank| Changed(tank.upcast())).collect();
        assert_eq!(reader.read(&mut objects), expected, "round {round}");
    }
}

#[test]
fn objects_made_without_a_reader_or_for_an_earlier_one_are_heard_of_when_they_change() {
    let mut objects = Objects::new();
    let mut tanks = vec![objects.create::<Tank>(), objects.create()];
    for _ in 0..3 {
        let reader = ChangeReader::new(&mut objects);
        tanks.iter().for_each(|&tank| objects[tank].cargo.push(1));
        let expected: Vec<_> = tanks.iter().map(|tank| Changed(tank.upcast())).collect();
        assert_eq!(reader.read(&mut objects), expected);
        tanks.push(objects.create());
        drop(reader);
        tanks.extend(objects.create_batch::<Tank>(NewObject::new(), 500).unwrap());
    }
}

#[test]
fn reading_into_a_list_replaces_its_content_and_uses_its_memory_again() {
    let mut objects = Objects::new();
    let tank = objects.create::<Tank>();
    let (reader, mut list) = (ChangeReader::new(&mut objects), Vec::with_capacity(1000));
    let memory = list.as_ptr();
    for _ in 0..2 {
        objects[tank].stats.armor += 1;
        reader.read_into(&mut objects, &mut list);
        assert_eq!(list, [Changed(tank.upcast())]);
    }
    assert_eq!(list.as_ptr(), memory);
    reader.read_into(&mut objects, &mut list);
    assert_eq!(list, []);
}

#[test]
fn a_peek_gives_what_is_new_since_its_bookmark_and_leaves_it_unread() {
    let mut objects = Objects::new();
    let [first, second] = [(); 2].map(|()| objects.create::<Tank>());
    let [own, other] = [(); 2].map(|()| ChangeReader::new(&mut objects));
    let mut bookmark = uclass_core::extend::Bookmark::default();
    let mut peek = |objects: &Objects| Vec::from_iter(own.peek(objects, &mut bookmark));

    objects[first].stats.armor = 1;
    assert_eq!(peek(&objects), [Changed(first.upcast())]);
    assert_eq!(peek(&objects), []);
    other.read(&mut objects);
    objects[second].stats.armor = 1;
    assert_eq!(peek(&objects).last(), Some(&Changed(second.upcast())));
    assert_eq!(own.read(&mut objects), [Changed(first.upcast()), Changed(second.upcast())]);

    objects[second].stats.armor = 2;
    assert_eq!(peek(&objects), [Changed(second.upcast())]);
}
