//! Variants and members that the program does not know, inside values that it edits.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_asset::{FileExt, MemoryFiles, SaveGameExt};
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
                pub bags: BTreeMap<String, Slot>,
                pub by_level: BTreeMap<u8, Slot>,
                pub keys: [Spell; 3],
                pub best: Option<(Spell, u8)>,
                pub first: Slot,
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
fn an_id_decides_between_two_elements_that_fit_equally_well() {
    let slots = "[{ id = 1, count = 1, charm = 7 }, { id = 2, count = 5, charm = 8 }]";
    let saved = after("slots", slots, |mage| {
        mage.slots.remove(0);
        mage.slots[0].count = 1;
    });
    assert!(saved.contains("charm = 8") && !saved.contains("charm = 7"), "{saved}");
}

#[test]
fn a_save_recognises_elements_and_entries_as_the_last_save_had_them() {
    let values =
        "slots = [{ id = 1, charm = 7 }, { id = 2, charm = 8 }], bags.a = { id = 3, charm = 9 }";
    let mut guild = Guild::open(["", values, "", ""]);
    let mage = guild.at("Mage");
    let mut charms_after = |edit: fn(&mut early::Mage)| {
        edit(&mut guild.game[mage]);
        let all = |mage: &late::Mage| {
            Vec::from_iter(mage.slots.iter().chain(mage.bags.values()).map(|it| (it.id, it.charm)))
        };
        guild.later(all)[0].clone()
    };
    assert_eq!(charms_after(|mage| mage.slots.reverse()), [(2, 8), (1, 7), (3, 9)]);
    assert_eq!(charms_after(|mage| mage.slots[1].id = 5), [(2, 8), (5, 7), (3, 9)]);
    assert_eq!(charms_after(|mage| _ = mage.slots.pop()), [(2, 8), (3, 9)]);
    // As an undo would put it back.
    let put_back = |mage: &mut early::Mage| {
        mage.slots.push(early::Slot { id: 5, ..Default::default() });
        mage.bags.get_mut("a").unwrap().id = 6;
    };
    assert_eq!(charms_after(put_back), [(2, 8), (5, 7), (6, 9)]);
    let rename = |mage: &mut early::Mage| {
        let bag = mage.bags.remove("a").unwrap();
        mage.bags.insert("z".into(), bag);
    };
    assert_eq!(charms_after(rename), [(2, 8), (5, 7), (6, 9)]);
}

#[test]
fn a_save_game_keeps_the_unknown_parts_of_the_values_that_play_has_edited() {
    let storm = "known = ['Storm']";
    let mut guild = Guild::open([storm, "known = ['Fire', 'Storm']", "", "known = []"]);
    ["Mage", "Pupil", "Rival"].into_iter().for_each(|name| guild.learn_ice(name));
    for _ in 0..2 {
        guild.game.save_game(guild.root, "slot.toml").unwrap();
        let (mut game, root, _) = late::open(&guild.game.files);
        game.restore_game(root, "slot.toml").unwrap();
        let spells = |name| format!("{:?}", game[game.at::<late::Mage>(root, name)].known);
        let expected = ["{Fire, Ice, Storm}", "{Ice, Storm}", "{Ice}"];
        assert_eq!(["Mage", "Pupil", "Rival"].map(spells), expected);
        guild.game.restore_game(guild.root, "slot.toml").unwrap();
    }
}

#[test]
fn a_save_game_does_not_bring_back_an_unknown_part_that_a_later_release_has_removed() {
    let mut guild = Guild::open(["", "known = ['Fire', 'Storm']", "", ""]);
    let (mut game, root, mage) = late::open(&guild.game.files);
    game[mage].known = [late::Spell::Ice].into();
    game.save_game(root, "slot.toml").unwrap();
    guild.game.restore_game(guild.root, "slot.toml").unwrap();
    guild.game.save_game(guild.root, "slot.toml").unwrap();
    assert!(!guild.game.text("slot.toml").contains("Storm"));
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
fn a_value_keeps_its_unknown_members_under_a_new_key() {
    let bags =
        "{ a = { id = 1, charm = 7 }, b = { id = 2, charm = 8 }, c = { id = 3, charm = 9 } }";
    let saved = after("bags", bags, |mage| {
        let [a, b, _] = ["a", "b", "c"].map(|key| mage.bags.remove(key).unwrap());
        let b = early::Slot { count: 5, ..b };
        let new = early::Slot { id: 4, ..Default::default() };
        mage.bags.extend([("z".into(), a), ("y".into(), b), ("x".into(), new)]);
    });
    assert!(
        saved.contains("y = { charm = 8, count = 5") && saved.contains("z = { charm = 7"),
        "{saved}"
    );
    assert!(!saved.contains("charm = 9"), "{saved}");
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

/// The early release, with a template and the objects `Mage`, `Pupil` and `Rival` that are made from it.
struct Guild {
    game: Game,
    root: Obj,
}

impl Guild {
    /// Each argument is the values of that entry.
    fn text([template, mage, pupil, rival]: [&str; 4]) -> String {
        let object = |name, values| {
            format!("objects.{name} = {{ template = 'Master', values = {{ {values} }} }}\n")
        };
        format!("format = 1\ntemplates.Master = {{ class = 'Mage', values = {{ {template} }} }}\n")
            + &(object("Mage", mage) + &object("Pupil", pupil) + &object("Rival", rival))
    }

    fn open(values: [&str; 4]) -> Guild {
        let files = MemoryFiles::new();
        files.insert("mage.toml", Guild::text(values));
        let (game, root, _) = early::open(&files);
        Guild { game, root }
    }

    fn at(&self, name: &str) -> Obj<early::Mage> {
        self.game.at(self.root, name)
    }

    fn learn_ice(&mut self, name: &str) {
        let mage = self.at(name);
        self.game[mage].known.insert(early::Spell::Ice);
    }

    /// Saves, and tells what each of the three is like in the late release.
    fn later<R>(&mut self, read: impl Fn(&late::Mage) -> R) -> [R; 3] {
        self.game.save_file(self.root, "mage.toml").unwrap();
        let (game, root, _) = late::open(&self.game.files);
        ["Mage", "Pupil", "Rival"].map(|name| read(&game[game.at::<late::Mage>(root, name)]))
    }

    fn spells_later(&mut self) -> [String; 3] {
        self.later(|mage| format!("{:?}", mage.known))
    }
}

#[test]
fn an_edit_of_an_inherited_value_keeps_the_templates_unknown_parts_and_an_entrys_own_gains_none() {
    let mut guild = Guild::open(["known = ['Fire', 'Storm']", "", "", "known = ['Fire']"]);
    ["Mage", "Rival"].into_iter().for_each(|name| guild.learn_ice(name));
    assert_eq!(guild.spells_later(), ["{Fire, Ice, Storm}", "{Fire, Storm}", "{Fire, Ice}"]);

    let rival = guild.at("Rival");
    guild.game.revert(rival, "known").unwrap();
    guild.learn_ice("Rival");
    assert_eq!(guild.spells_later()[2], "{Fire, Ice, Storm}");
}

#[test]
fn an_inherited_unknown_part_refers_into_the_objects_own_tree() {
    let mut guild = Guild::open(["friends = [[{ ref = '/' }, 'Storm']]", "", "", ""]);
    let mage = guild.at("Mage");
    guild.game[mage].friends.push((Obj::null(), early::Spell::Ice));
    guild.game.save_file(guild.root, "mage.toml").unwrap();
    let (game, _, mage) = late::open(&guild.game.files);
    assert_eq!(
        game[mage].friends,
        [(mage.upcast(), late::Spell::Storm), (Obj::null(), late::Spell::Ice)]
    );
}

#[test]
fn applying_a_value_takes_its_unknown_parts_along_and_an_undo_brings_them_back() {
    let mage = "known = ['Fire', 'Storm'], first = { id = 1, charm = 7 }";
    let mut guild = Guild::open(["", mage, "", "known = ['Ice']"]);
    let (mage, read) =
        (guild.at("Mage"), |mage: &late::Mage| format!("{:?} {}", mage.known, mage.first.charm));
    let apply = |objects: &mut Objects| {
        ["known", "first"].into_iter().try_for_each(|path| objects.apply_to_archetype(mage, path))
    };
    guild.game.transaction("Apply", apply).unwrap();
    let applied = ["{Fire, Storm} 7", "{Fire, Storm} 7", "{Ice} 7"];
    assert_eq!(guild.later(read), applied);
    assert_eq!(guild.game.text("mage.toml").matches("Storm").count(), 1);
    guild.game.undo().unwrap();
    assert_eq!(guild.later(read), ["{Fire, Storm} 7", "{} 0", "{Ice} 0"]);
    guild.game.redo().unwrap();
    assert_eq!(guild.later(read), applied);
}

#[test]
fn applying_a_value_without_unknown_parts_leaves_others_those_that_they_were_made_from() {
    let mut guild = Guild::open(["known = ['Storm']", "known = ['Fire']", "", ""]);
    guild.learn_ice("Rival");
    let mage = guild.at("Mage");
    guild.game.apply_to_archetype(mage, "known").unwrap();
    assert_eq!(guild.spells_later(), ["{Fire}", "{Fire}", "{Ice, Storm}"]);
}

#[test]
fn applying_a_value_to_a_rust_class_leaves_its_unknown_parts_in_the_file() {
    for known in ["['Storm']", "['Fire', 'Storm']"] {
        let files = MemoryFiles::new();
        files.insert(
            "mage.toml",
            format!("format = 1\nobjects.Mage = {{ class = 'Mage', values.known = {known} }}"),
        );
        let expected = late::open(&files);
        let (mut game, root, mage) = early::open(&files);
        game.apply_to_archetype(mage, "known").unwrap();
        game.save_file(root, "mage.toml").unwrap();
        let (game, _, mage) = late::open(&files);
        assert_eq!(game[mage].known, expected.0[expected.2].known);
    }
}

#[test]
fn an_override_neither_gains_nor_loses_unknown_parts_when_a_reload_changes_its_template() {
    let mut guild = Guild::open(["known = ['Fire']", "", "", "known = ['Ice']"]);
    let reload = |guild: &mut Guild, template| {
        guild.game.files.insert("mage.toml", Guild::text([template, "", "", "known = ['Ice']"]));
        guild.game.reload_file("mage.toml").unwrap();
    };
    guild.learn_ice("Mage");
    reload(&mut guild, "known = ['Fire', 'Storm']");
    guild.learn_ice("Pupil");
    reload(&mut guild, "known = ['Fire']");
    assert_eq!(guild.spells_later(), ["{Fire, Ice}", "{Fire, Ice, Storm}", "{Ice}"]);
}

#[test]
fn a_reload_brings_new_unknown_data_to_an_object_that_was_edited_and_saved() {
    let mut guild = Guild::open(["", "known = ['Storm']", "", ""]);
    guild.learn_ice("Mage");
    guild.spells_later();
    let mage = "known = ['Storm', 'Ice'], first.charm = 7";
    guild.game.files.insert("mage.toml", Guild::text(["", mage, "", ""]));
    guild.game.reload_file("mage.toml").unwrap();
    assert_eq!(guild.later(|mage| (mage.known.len(), mage.first.charm))[0], (2, 7));
}

#[test]
fn a_reload_brings_new_unknown_data_to_an_object_whose_template_has_got_its_first() {
    let master = "known = ['Storm']";
    let mut guild = Guild::open(["", master, "", "known = ['Ice']"]);
    let mage = guild.at("Mage");
    guild.game.apply_to_archetype(mage, "known").unwrap();
    guild.spells_later();
    let text = Guild::text([master, "", "first.charm = 7", "known = ['Ice'], first.charm = 8"]);
    guild.game.files.insert("mage.toml", text);
    guild.game.reload_file("mage.toml").unwrap();
    let read = |mage: &late::Mage| format!("{:?} {}", mage.known, mage.first.charm);
    assert_eq!(guild.later(read), ["{Storm} 0", "{Storm} 7", "{Ice} 8"]);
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

/// What a step of the property test does besides editing slots.
const RENAME_KEY: u8 = 6;
const APPLY: u8 = 7;
const APPLY_AND_UNDO: u8 = 8;

/// The slots of the list and of the map.
fn all_unknowns(mage: &late::Mage) -> BTreeMap<u32, (u32, usize)> {
    let mut all = BTreeMap::new();
    unknowns(&mage.slots, &mut all);
    unknowns(&Vec::from_iter(mage.bags.values().cloned()), &mut all);
    all
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_saves_and_loads_in_an_early_release_lose_nothing_of_a_later_one(
        shape in prop::collection::vec(any::<u8>(), 1..40),
        is_inherited: bool,
        rounds in prop::collection::vec(prop::collection::vec((0..=APPLY_AND_UNDO, prop::collection::vec(any::<u8>(), 1..4)), 0..5), 1..4),
    ) {
        let files = MemoryFiles::new();
        files.insert("mage.toml", "format = 1\ntemplates.Master.class = 'Mage'\nobjects.Mage.template = 'Master'");
        let (mut game, root, mage) = late::open(&files);
        let mut next = 0;
        game[mage].slots = numbered(&mut shape.iter().copied(), &mut next, 0);
        let bags = numbered(&mut shape.into_iter().rev(), &mut next, 1);
        game[mage].bags = bags.into_iter().map(|bag| (bag.id.to_string(), bag)).collect();
        for path in ["slots", "bags"].into_iter().filter(|_| is_inherited) {
            game.apply_to_archetype(mage, path).unwrap();
        }
        game.save_file(root, "mage.toml").unwrap();
        let (mut authored, mut stamp) = (all_unknowns(&game[mage]), 5000);

        for edits in rounds {
            let (mut game, root, mage) = early::open(&files);
            for (action, way) in edits {
                stamp += 1;
                let path = ["slots", "bags"][usize::from(way[0] % 2)];
                let apply = |objects: &mut Objects| objects.apply_to_archetype(mage, path);
                match action {
                    RENAME_KEY => {
                        let bag = game[mage].bags.pop_first();
                        game[mage].bags.extend(bag.map(|(_, bag)| (format!("key {stamp}"), bag)));
                    }
                    APPLY => apply(&mut game).unwrap(),
                    APPLY_AND_UNDO => {
                        game.clear_history();
                        game.transaction("Apply", apply).unwrap();
                        game.undo().unwrap();
                    }
                    _ => edit(&mut game[mage].slots, (action, &way), stamp),
                }
            }
            game.save_file(root, "mage.toml").unwrap();
            let (again, _, reloaded) = early::open(&files);
            prop_assert_eq!(&again[reloaded].slots, &game[mage].slots);
            prop_assert_eq!(&again[reloaded].bags, &game[mage].bags);

            let (game, _, mage) = late::open(&files);
            let mut left = all_unknowns(&game[mage]);
            left.retain(|id, _| authored.contains_key(id));
            authored.retain(|id, _| left.contains_key(id));
            prop_assert_eq!(&left, &authored);
        }
    }
}
