//! Names, paths, renaming and moving.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_core::prelude::*;

use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "naming")]
struct Item;

#[derive(UClass, Default)]
#[uclass(package = "naming")]
struct Shelf;

impl Construct for Shelf {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Item>("Item_0");
    }
}

fn new_name(objects: &mut Objects, new: NewObject<Item>) -> String {
    let item = objects.create_with(new).unwrap();
    name_of(objects, item)
}

#[test]
fn a_name_prints_as_it_was_written() {
    let texts = [
        "A",
        "A_0",
        "A_00",
        "A_01",
        "A_1",
        "A_+1",
        "A_1_2",
        "A_",
        "_1",
        "",
        "a",
        "Ünï_7",
        "A_4294967294",
        "A_4294967295",
        "A_99999999999",
    ];
    for (at, text) in texts.into_iter().enumerate() {
        assert_eq!(Name::new(text).to_string(), text);
        assert_eq!(texts.iter().position(|other| Name::new(text) == Name::new(other)), Some(at));
        assert_eq!(texts.iter().position(|other| Name::new(text) == *other), Some(at));
    }
    assert_eq!((Name::NONE, size_of::<Name>()), (Name::new("None"), 8));
}

#[test]
fn names_sort_by_text_and_then_by_number() {
    let mut names = ["Zebra", "Ant_10", "Ant_9", "Ant"].map(Name::new);
    names.sort();
    assert_eq!(names, ["Ant", "Ant_9", "Ant_10", "Zebra"]);
}

#[test]
fn an_unnamed_object_is_numbered_by_class_in_each_store() {
    for mut objects in [store(), store()] {
        let made = [
            objects.create::<Item>().upcast(),
            objects.create::<Object>(),
            objects.create::<Item>().upcast(),
        ];
        assert_eq!(made.map(|it| name_of(&objects, it)), ["Item_0", "Object_0", "Item_1"]);
    }
}

#[test]
fn names_are_case_sensitive_and_unique_only_within_an_outer() {
    let mut objects = store();
    let [left, right] = [(); 2].map(|()| objects.create::<Object>());
    let made = [(left, "Key"), (left, "key"), (right, "Key")]
        .map(|(outer, name)| Some(add::<Item>(&mut objects, outer, name)));
    assert_eq!(["Object_0/Key", "Object_0/key", "Object_1/Key"].map(|it| objects.find(it)), made);
    assert_eq!(objects.find::<Item>("Object_0/KEY"), None);
}

#[test]
fn a_path_finds_only_a_live_object_of_the_class_asked_for() {
    let mut objects = store();
    let shelf = objects.create::<Shelf>();
    let item = objects.find::<Item>("Shelf_0/Item_0").unwrap();
    assert_eq!(objects.find::<Object>("Shelf_0/Item_0"), Some(item.upcast()));
    assert_eq!(objects.find::<Shelf>("Shelf_0/Item_0"), None);
    for path in ["", "/", "/Shelf_0", "Shelf_0/", "Shelf_0//Item_0", "Item_0", "Default__"] {
        assert_eq!(objects.find::<Object>(path), None, "{path}");
    }
    shelf.destroy(&mut objects);
    assert_eq!(objects.find::<Item>("Shelf_0/Item_0"), None);
}

#[test]
fn a_default_object_is_found_by_its_path_even_if_its_class_has_a_namesake() {
    #[derive(UClass, Default)]
    #[uclass(package = "elsewhere", name = "Shelf")]
    struct OtherShelf;

    let mut objects = store();
    let shelf = objects.cdo::<Shelf>();
    let item = objects.subobjects(shelf).next();
    assert_eq!(objects.find("Default__Shelf"), Some(shelf));
    assert_eq!(objects.find("Default__naming.Shelf/Item_0"), item);

    let other = objects.cdo::<OtherShelf>();
    for object in [shelf.upcast(), item.unwrap(), other.upcast()] {
        assert_eq!(objects.find(&objects.path(object).unwrap()), Some(object));
    }
}

#[test]
fn a_destroyed_or_collected_objects_name_is_free_at_once() {
    let mut objects = store();
    let new = NewObject::<Item>::new().name("Key");
    objects.create_with(new.clone()).unwrap().destroy(&mut objects);
    objects.create_with(new.clone()).unwrap();
    objects.collect_garbage();
    let third = objects.create_with(new).unwrap();
    assert_eq!(objects.find("Key"), Some(third));
}

#[test]
fn text_that_would_break_a_path_is_no_name() {
    let mut objects = store();
    let item = objects.create::<Item>();
    for (name, reason) in [
        ("", "it is empty"),
        ("a/b_1", "`/` separates the names in a path"),
        ("Default__Item", "`Default__` marks class default objects"),
        ("Default__1", "`Default__` marks class default objects"),
    ] {
        let error = format!("{name:?} cannot be a name: {reason}");
        assert_eq!(refusal(objects.create_with(NewObject::<Item>::new().name(name))), error);
        assert_eq!(refusal(objects.create_with(NewObject::<Item>::new().unique_name(name))), error);
        assert_eq!(refusal(objects.rename(item, name)), error);
    }
    assert_eq!((objects.len(), name_of(&objects, item)), (1, "Item_0".into()));
}

#[test]
fn a_number_added_to_a_name_never_hides_its_object() {
    let mut objects = store();
    let items = objects.create_batch(NewObject::<Item>::new().unique_name("Default_"), 2).unwrap();
    assert_eq!(objects.find(&objects.path(items[1]).unwrap()), Some(items[1]));
}

#[test]
fn a_generated_name_skips_those_that_were_chosen() {
    let mut objects = store();
    let shelf = objects.create::<Shelf>();
    let inside = NewObject::new().outer(shelf);
    assert_eq!(new_name(&mut objects, inside.clone()), "Item_1");

    let renamed = objects.create_with(NewObject::<Item>::new().name("Old")).unwrap();
    objects.rename(renamed, "Item_2").unwrap();
    assert_eq!(new_name(&mut objects, NewObject::new()), "Item_3");

    let (empty, moved) = (objects.create::<Object>(), add::<Item>(&mut objects, shelf, "Item_4"));
    objects.reparent(moved, empty).unwrap();
    assert_eq!(new_name(&mut objects, NewObject::new().outer(empty)), "Item_5");
    assert_eq!(new_name(&mut objects, inside.unique_name("Item_0")), "Item_6");
}

#[test]
fn a_large_outer_finds_every_name_through_changes() {
    let mut objects = store();
    let bag = objects.create::<Object>();
    let items = objects.create_batch(NewObject::<Item>::new().subobject_of(bag), 3000).unwrap();
    assert_eq!(objects.find_subobject(bag, "Item_2999"), Some(items[2999]));
    for (at, &item) in items.iter().enumerate().rev() {
        match at % 3 {
            0 => objects.rename(item, format!("Gem_{at}")).unwrap(),
            1 => objects.reparent(item, NO_OUTER).unwrap(),
            _ => objects.try_destroy(item).unwrap(),
        }
    }
    for (at, &item) in items.iter().enumerate() {
        let paths = [format!("Object_0/Gem_{at}"), format!("Item_{at}")];
        let expected = [0, 1].map(|fate| Some(item).filter(|_| at % 3 == fate));
        assert_eq!(paths.map(|path| objects.find(&path)), expected);
        let successor = add::<Item>(&mut objects, bag, &format!("Item_{at}"));
        assert_eq!(objects.find_subobject(bag, &format!("Item_{at}")), Some(successor));
    }
}

#[test]
fn a_rename_changes_paths_but_not_the_archetype() {
    let mut objects = store();
    let shelf = objects.create::<Shelf>();
    let item = objects.find::<Item>("Shelf_0/Item_0").unwrap();
    objects.rename(item, "Vase").unwrap();
    objects.rename(item, "Vase").unwrap();
    objects.rename(shelf, "Mantel").unwrap();
    assert_eq!(objects.path(item).unwrap(), "Mantel/Vase");
    assert_eq!(objects.find::<Shelf>("Shelf_0"), None);
    assert_eq!(objects.archetype(item), objects.find("Default__Shelf/Item_0"));
    assert!(objects.archetype(item).is_some());
}

#[test]
fn a_moved_object_goes_last_and_with_its_new_outer() {
    let mut objects = store();
    let [from, to] = [(); 2].map(|()| objects.create::<Shelf>());
    let vase = add::<Shelf>(&mut objects, from, "Vase");
    objects.reparent(vase, to).unwrap();
    assert_eq!(names_in(&objects, to), ["Item_0", "Vase"]);
    objects.reparent(objects.find::<Item>("Shelf_1/Item_0").unwrap(), to).unwrap();
    assert_eq!(names_in(&objects, to), ["Vase", "Item_0"]);

    from.destroy(&mut objects);
    assert!(objects.is_owned(vase) && objects.find::<Item>("Shelf_1/Vase/Item_0").is_some());
    objects.reparent(vase, NO_OUTER).unwrap();
    to.destroy(&mut objects);
    assert_eq!((objects.is_owned(vase), objects.path(vase).unwrap()), (false, "Vase".into()));
}

#[test]
fn a_refused_rename_or_move_changes_nothing() {
    let mut objects = store();
    let [shelf, gone] = [(); 2].map(|()| objects.create::<Shelf>());
    let inner = add::<Shelf>(&mut objects, shelf, "Inner");
    let item = objects.find::<Item>("Shelf_0/Inner/Item_0").unwrap();
    let cdo = objects.cdo::<Shelf>();
    gone.destroy(&mut objects);
    let before = objects.dump(shelf);

    let taken = "the name `Item_0` is taken in `Shelf_0`";
    assert_eq!(refusal(objects.rename(inner, "Item_0")), taken);
    assert_eq!(refusal(objects.reparent(item, shelf)), taken);
    let cycle = "cannot move `Shelf_0`: it would be inside itself";
    assert_eq!(refusal(objects.reparent(shelf, item)), cycle);
    assert_eq!(refusal(objects.reparent(shelf, shelf)), cycle);
    let template = "`Default__Shelf` is a template: change it inside `edit_template`";
    let fixed = "cannot rename `Default__Shelf`: it is a class default object";
    assert_eq!(refusal(objects.rename(cdo, "Mine")), fixed);
    assert_eq!(refusal(objects.reparent(cdo, shelf)), template);
    assert_eq!(refusal(objects.reparent(inner, cdo)), template);
    assert_eq!(refusal(objects.rename(gone, "Back")), stale_text("Shelf"));
    assert_eq!(refusal(objects.reparent(inner, gone)), stale_text("Shelf"));
    assert_eq!(objects.dump(shelf), before);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn names_agree_with_a_map_through_random_changes(
        steps in prop::collection::vec((0..12, 0..2_usize, 0..120, any::<prop::sample::Index>()), 300),
    ) {
        let mut objects = store();
        let bag = objects.create::<Object>().root(&mut objects);
        let outers = [(NO_OUTER, ""), (bag.handle(), "Object_0/")];
        let mut model = BTreeMap::<String, Root<Item>>::new();
        for (action, outer, number, pick) in steps {
            let ((outer, prefix), name) = (outers[outer], format!("Item_{number}"));
            let is_free = |model: &BTreeMap<_, _>, name: &str| !model.contains_key(&format!("{prefix}{name}"));
            let new = if outer.is_null() { NewObject::new() } else { NewObject::new().outer(outer) };
            let picked = model.keys().nth(pick.index(model.len().max(1))).cloned();
            let picked = picked.filter(|_| action >= 6).and_then(|path| model.remove(&path));
            let item = match (action, picked) {
                (0 | 1, _) => {
                    let item = objects.create_with(new.name(&name)).ok();
                    prop_assert_eq!(item.is_some(), is_free(&model, &name));
                    item
                }
                (2, _) => Some(objects.create_with(new.unique_name(&name)).unwrap()),
                (_, None) => Some(objects.create_with(new).unwrap()),
                (6 | 7, Some(item)) => {
                    let path = objects.path(item.handle()).unwrap();
                    let wanted = format!("{}{name}", &path[..path.find("Item").unwrap()]);
                    let renamed = objects.rename(item.handle(), &name);
                    prop_assert_eq!(renamed.is_ok(), !model.contains_key(&wanted));
                    Some(item.handle())
                }
                (8 | 9, Some(item)) => {
                    let fits = is_free(&model, &name_of(&objects, item.handle()));
                    prop_assert_eq!(objects.reparent(item.handle(), outer).is_ok(), fits);
                    Some(item.handle())
                }
                (10, Some(item)) => {
                    item.handle().destroy(&mut objects);
                    None
                }
                (_, Some(item)) => {
                    drop(item);
                    objects.collect_garbage();
                    None
                }
            };
            if let Some(item) = item {
                let path = objects.path(item).unwrap();
                prop_assert!(model.insert(path, item.root(&mut objects)).is_none());
            }
        }
        for (path, item) in &model {
            prop_assert_eq!(objects.find(path), Some(item.handle()));
        }
        prop_assert_eq!(objects.len(), model.len() + 1);
    }
}

#[test]
fn the_top_level_lists_live_objects_and_archetypes_without_an_outer() {
    let mut objects = store();
    let [first, gone] = [(); 2].map(|()| objects.create::<Object>());
    let archetype = objects.create_template(NewObject::<Object>::new()).unwrap();
    objects.create_with(NewObject::<Object>::new().outer(first)).unwrap();
    gone.destroy(&mut objects);
    assert!(objects.top_level().eq([first, archetype]));
}

#[test]
fn a_move_can_find_a_name_that_is_free_and_an_undo_gives_the_old_one_back() {
    let mut objects = store();
    let (from, to) = (objects.create::<Object>(), objects.create::<Object>());
    let [key, _, map] = ["Key", "Key_0", "Map"].map(|name| add::<Item>(&mut objects, from, name));
    add::<Item>(&mut objects, to, "Key");
    objects.reparent_unique(map, to).unwrap();
    objects.transaction("Take", |objects| objects.reparent_unique(key, to)).unwrap();
    assert_eq!(names_in(&objects, to), ["Key", "Map", "Key_1"]);
    objects.undo().unwrap();
    assert_eq!(names_in(&objects, from), ["Key", "Key_0"]);
    objects.redo().unwrap();
    objects.reparent_unique(key, to).unwrap();
    assert_eq!(names_in(&objects, to), ["Key", "Map", "Key_1"]);
}

#[test]
fn the_text_of_a_name_outlasts_the_input_that_it_came_from() {
    use uclass_core::extend::{OwnedValue, Scalar, TentativeNames};

    let names = TentativeNames::default();
    let read = |text| {
        let build = || {
            OwnedValue::build(uclass_core::TypeInfo::of::<Name>(), |name| {
                name.set(Scalar::Text(text))
            })
        };
        names.during(build).unwrap().into_inner::<Name>()
    };
    let (asked, unasked) = (read("SpeltInTime_7"), read("SpeltTooLate"));
    let text = asked.as_str();
    names.take_back();
    assert_eq!((text, unasked.as_str()), ("SpeltInTime_7", "(forgotten)"));
    assert!(std::ptr::eq(text, Name::new("SpeltInTime_7").as_str()));
    assert_eq!(asked.with_number(8).as_str(), "SpeltInTime_8");
}
