use uclass_asset::tools::{Checksum, stored_files};
use uclass_data::DataExt;

use crate::*;

const TAGS: &str = "[/Script/GameplayTags.GameplayTagsList]\n";

fn game() -> (Box<Objects>, MemoryFiles) {
    let (mut objects, files) = store(&[
        ("Tags.ini", &format!("{TAGS}GameplayTagList=(Tag=Gear.Sharp)")),
        ("items.csv", "row,price,tags\nSword,30,Gear.Sharp\nRope,1"),
        ("more.toml", "Whip.upgrade = 'Sword'"),
    ]);
    objects.add_tags("Tags.ini");
    objects.add_table::<Item>("items.csv");
    objects.add_table::<Item>("more.toml");
    objects.load_data().unwrap();
    (objects, files)
}

fn price(objects: &Objects, name: &str) -> Option<u32> {
    RowRef::<Item>::new(name).get(objects).map(|item| item.price)
}

#[test]
fn references_see_the_new_rows_and_a_clone_keeps_the_old() {
    let (mut objects, files) = game();
    let (before, text) = (objects.table::<Item>().unwrap().clone(), "row,price\nSword,45");
    files.insert("items.csv", text);
    let reloaded = objects.reload_file("items.csv").unwrap();
    assert!(
        listed(reloaded.warnings())[0].starts_with("items.csv: references in play to `Rope` now")
    );
    assert_eq!((price(&objects, "Sword"), price(&objects, "Rope")), (Some(45), None));
    assert_eq!(before["Sword"].price, 30);
    assert!(
        stored_files(&objects).any(|file| file == ("items.csv", Checksum::of(text.as_bytes())))
    );
}

#[test]
fn a_reload_with_a_fault_or_one_that_breaks_another_file_changes_nothing() {
    for (path, text, fault) in [
        ("items.csv", "row,price\nSword,45\nRope,lots", "items.csv:3:6"),
        ("items.csv", "row,price\nBlade,45", "more.toml:1:16: `Whip.upgrade`: there is no row"),
        ("Tags.ini", TAGS, "items.csv:2:10: row 2, column C (`tags`): there is no tag"),
    ] {
        let (mut objects, files) = game();
        let stored = |objects: &Objects| Vec::from_iter(stored_files(objects).map(|(_, sum)| sum));
        let before = stored(&objects);
        files.insert(path, text);
        let faults = faults(objects.reload_file(path));
        assert!(faults.iter().any(|found| found.starts_with(fault)), "{faults:?}");
        assert_eq!((price(&objects, "Sword"), price(&objects, "Blade")), (Some(30), None));
        assert!(objects.find_tag("Gear.Sharp").is_ok());
        assert_eq!(stored(&objects), before);
    }
}

#[test]
fn files_that_need_each_others_changes_are_reloaded_together() {
    let (mut objects, files) = game();
    files.insert("Tags.ini", format!("{TAGS}GameplayTagList=(Tag=Gear.Keen)"));
    files.insert("items.csv", "row,price,tags\nBlade,45,Gear.Keen");
    files.insert("more.toml", "Whip.upgrade = 'Blade'");
    objects.reload_file("more.toml").unwrap();
    assert_eq!(price(&objects, "Blade"), Some(45));
    assert!(objects.find_tag("Gear.Sharp").is_err());
}

#[test]
fn a_panic_in_a_rows_default_leaves_no_half_loaded_table() {
    #[derive(Property, Clone)]
    struct Cursed {
        power: u8,
    }

    impl Default for Cursed {
        fn default() -> Self {
            panic!("cursed")
        }
    }

    let (mut objects, _) = store(&[("t.csv", "row,power\nA,1")]);
    let load = std::panic::AssertUnwindSafe(|| objects.load_table::<Cursed>("t.csv").is_ok());
    assert!(std::panic::catch_unwind(load).is_err());
    assert_eq!(objects.data_files().count(), 0);
}
