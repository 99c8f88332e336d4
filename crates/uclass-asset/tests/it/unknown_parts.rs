//! Variants and members that the program does not know, inside values that it edits.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_asset::{FileExt, MemoryFiles};
use uclass_core::StoreOptions;
use uclass_core::prelude::*;

use crate::fixture::Game;

/// The same class in two releases of a game. The later has one more variant and one more member.
macro_rules! release {
    ($release:ident, [$($variant:ident)?], [$($member:ident)?]) => {
        mod $release {
            use super::*;

            #[derive(Property, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
            pub enum Spell {
                #[default]
                Fire,
                Ice,
                Bound(Box<Slot>),
                $($variant,)?
            }

            #[derive(Property, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
            pub struct Slot {
                pub id: u32,
                pub count: u32,
                pub spells: Vec<Spell>,
                pub inner: Vec<Slot>,
                $(pub $member: u32,)?
            }

            /// It has no default.
            #[derive(Property, Clone, Debug, PartialEq)]
            pub enum School {
                Light,
                $($variant,)?
            }

            #[derive(Property, Clone, Debug, PartialEq)]
            pub struct Lesson {
                pub school: School,
                pub hours: u8,
            }

            #[derive(UClass, Default)]
            #[uclass(package = "magic")]
            pub struct Mage {
                pub slots: Vec<Slot>,
                pub known: BTreeSet<Spell>,
                pub by_name: BTreeMap<String, Spell>,
                pub by_level: BTreeMap<u8, Slot>,
                pub keys: [Spell; 3],
                pub best: Option<(Spell, u8)>,
                pub lessons: Vec<Lesson>,
                pub friends: Vec<(Obj, Spell)>,
            }

            pub fn open(files: &MemoryFiles) -> (Game, Obj, Obj<Mage>) {
                let mut game = Game::bare(files, StoreOptions::default());
                game.register::<Mage>().unwrap();
                let root = game.load_file("mage.toml").unwrap().root();
                let mage = game.find_subobject(root, "Mage").unwrap();
                (game, root, mage)
            }
        }
    };
}

release!(early, [], []);
release!(late, [Storm], [charm]);

/// Opens those values in the early release, saves them after `edit`, and gives the saved value.
fn after(property: &str, value: &str, edit: impl FnOnce(&mut early::Mage)) -> String {
    let files = MemoryFiles::new();
    files.insert(
        "mage.toml",
        format!("format = 1\n[objects.Mage]\nclass = 'Mage'\nvalues.{property} = {value}\n"),
    );
    let (mut game, root, mage) = early::open(&files);
    edit(&mut game[mage]);
    game.save_file(root, "mage.toml").unwrap();
    late::open(&files);
    let saved = uclass_asset::Document::read(&files, "mage.toml").unwrap();
    saved.root.subobjects[0].values[property].to_string().replace('"', "'")
}

#[test]
fn an_unknown_variant_costs_a_list_only_that_element_and_keeps_its_place() {
    use early::Spell::*;
    let slots = "[{ spells = ['Storm', 'Fire', 'Storm', 'Ice'] }]";
    let spells = |edit: fn(&mut Vec<early::Spell>)| {
        let saved = after("slots", slots, |mage| {
            assert_eq!(mage.slots[0].spells, [Fire, Ice]);
            edit(&mut mage.slots[0].spells);
        });
        saved.split_once("spells = ").unwrap().1.trim_end_matches(" }]").to_owned()
    };
    assert_eq!(spells(|_| {}), "['Storm', 'Fire', 'Storm', 'Ice']");
    assert_eq!(spells(|spells| spells.push(Fire)), "['Storm', 'Fire', 'Storm', 'Ice', 'Fire']");
    assert_eq!(spells(|spells| spells.reverse()), "['Storm', 'Ice', 'Fire', 'Storm']");
    assert_eq!(spells(Vec::clear), "['Storm', 'Storm']");
}

#[test]
fn a_moved_and_changed_element_is_known_by_its_values_wherever_they_are_now() {
    let slots = "[{ inner = [{ id = 5 }] }, { inner = [{ id = 1, charm = 7 }] }]";
    let saved = after("slots", slots, |mage| {
        mage.slots.remove(0);
        mage.slots[0].inner.insert(0, Default::default());
    });
    assert!(saved.contains("{ charm = 7, id = 1 }"), "{saved}");
}

#[test]
fn a_new_element_gets_nothing_from_a_removed_one_for_a_value_that_others_have_too() {
    let slots = "[{ id = 1, count = 5, charm = 7 }, { id = 2, count = 5, charm = 8 }]";
    let saved = after("slots", slots, |mage| {
        mage.slots.remove(0);
        mage.slots.push(early::Slot { id: 9, count: 5, ..Default::default() });
    });
    assert!(saved.contains("charm = 8") && !saved.contains("charm = 7"), "{saved}");
}

#[test]
fn sets_and_maps_keep_their_unknown_entries_and_members() {
    use early::Spell::*;
    let known = after("known", "['Ice', 'Storm', 'Fire']", |mage| _ = mage.known.remove(&Fire));
    assert_eq!(known, "['Ice', 'Storm']");
    let by_name = after("by_name", "{ a = 'Storm', b = 'Ice', c = 'Ice' }", |mage| {
        assert_eq!(mage.by_name.remove("b"), Some(Ice));
        mage.by_name.insert("d".into(), Fire);
    });
    assert_eq!(by_name, "{ a = 'Storm', c = 'Ice', d = 'Fire' }");
    let by_level = after("by_level", "{ 10 = { charm = 1 }, 9 = { charm = 2 } }", |mage| {
        mage.by_level.get_mut(&10).unwrap().count = 5;
    });
    let tenth = "[10, { charm = 1, count = 5, id = 0, inner = [], spells = [] }]";
    assert!(by_level.starts_with("[[9, { charm = 2") && by_level.contains(tenth), "{by_level}");
}

#[test]
fn an_unknown_variant_in_a_fixed_place_stays_until_that_place_is_changed() {
    use early::Spell::*;
    let keys = "['Storm', 'Fire', 'Storm']";
    assert_eq!(after("keys", keys, |mage| mage.keys[0] = Ice), "['Ice', 'Fire', 'Storm']");
    assert_eq!(after("keys", keys, |mage| mage.keys[1] = Ice), "['Storm', 'Ice', 'Storm']");
    let best = after("best", "['Storm', 3]", |mage| mage.best.as_mut().unwrap().1 += 1);
    assert_eq!(best, "['Storm', 4]");
}

#[test]
fn an_element_that_cannot_be_made_without_its_unknown_variant_is_kept_whole() {
    let lessons = "[{ hours = 1, school = 'Storm' }, { hours = 2, school = 'Light' }]";
    let saved = after("lessons", lessons, |mage| {
        assert_eq!(mage.lessons.len(), 1);
        mage.lessons[0].hours = 3;
    });
    assert_eq!(saved, lessons.replace('2', "3"));
}

#[test]
fn references_beside_unknown_parts_are_saved_as_they_are_now() {
    let friends = "[[{ ref = 'Mage' }, 'Storm'], [{ ref = '/' }, 'Ice']]";
    let saved =
        after("friends", friends, |mage| mage.friends.push((mage.friends[0].0, early::Spell::Ice)));
    assert_eq!(
        saved,
        "[[{ ref = 'Mage' }, 'Storm'], [{ ref = '/' }, 'Ice'], [{ ref = 'Mage' }, 'Ice']]"
    );
}

/// Numbers each slot, so that what belongs to one can be told afterwards.
fn numbered(shape: &mut impl Iterator<Item = u8>, next: &mut u32, depth: usize) -> Vec<late::Slot> {
    let count = if depth < 3 { shape.next().unwrap_or(0) % 4 } else { 0 };
    let slot = |_| {
        *next += 1;
        let (id, choice) = (*next, shape.next().unwrap_or(0));
        let all = [late::Spell::Storm, late::Spell::Fire, late::Spell::Storm, late::Spell::Ice];
        let spells = all.into_iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
        let spells = spells.map(|(_, spell)| spell).collect();
        late::Slot {
            id,
            count: 100 + id,
            charm: 1000 + id,
            spells,
            inner: numbered(shape, next, depth + 1),
        }
    };
    (0..count).map(slot).collect()
}

fn edit(slots: &mut Vec<early::Slot>, (action, way): (u8, &[u8]), stamp: u32) {
    let at = usize::from(way[0]) % slots.len().max(1);
    match (action, slots.get_mut(at)) {
        (_, Some(slot)) if way.len() > 1 => edit(&mut slot.inner, (action, &way[1..]), stamp),
        (0, Some(slot)) => slot.count = stamp,
        (1, Some(slot)) => slot.spells.push(early::Spell::Ice),
        (2, Some(slot)) => slot.spells.clear(),
        (3, Some(_)) => _ = slots.remove(at),
        (4, Some(_)) => slots.rotate_left(at),
        _ => slots.insert(at, early::Slot { id: stamp, count: stamp, ..Default::default() }),
    }
}

/// Each slot's charm and number of storms, by its number.
fn unknowns(slots: &[late::Slot], all: &mut BTreeMap<u32, (u32, usize)>) {
    for slot in slots {
        let storms = slot.spells.iter().filter(|spell| **spell == late::Spell::Storm);
        all.insert(slot.id, (slot.charm, storms.count()));
        unknowns(&slot.inner, all);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_saves_and_loads_in_an_early_release_lose_nothing_of_a_later_one(
        shape in prop::collection::vec(any::<u8>(), 1..40),
        rounds in prop::collection::vec(prop::collection::vec((0..6_u8, prop::collection::vec(any::<u8>(), 1..4)), 0..4), 1..4),
    ) {
        let files = MemoryFiles::new();
        files.insert("mage.toml", "format = 1\nobjects.Mage.class = 'Mage'");
        let (mut game, root, mage) = late::open(&files);
        game[mage].slots = numbered(&mut shape.into_iter(), &mut 0, 0);
        game.save_file(root, "mage.toml").unwrap();
        let (mut authored, mut stamp) = (BTreeMap::new(), 5000);
        unknowns(&game[mage].slots, &mut authored);

        for edits in rounds {
            let (mut game, root, mage) = early::open(&files);
            for (action, way) in edits {
                stamp += 1;
                edit(&mut game[mage].slots, (action, &way), stamp);
            }
            game.save_file(root, "mage.toml").unwrap();
            let (again, _, reloaded) = early::open(&files);
            prop_assert_eq!(&again[reloaded].slots, &game[mage].slots);

            let ((game, _, mage), mut left) = (late::open(&files), BTreeMap::new());
            unknowns(&game[mage].slots, &mut left);
            left.retain(|id, _| authored.contains_key(id));
            authored.retain(|id, _| left.contains_key(id));
            prop_assert_eq!(&left, &authored);
        }
    }
}
