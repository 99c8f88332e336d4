use uclass_asset::SaveGameExt;
use uclass_data::DataExt;

use crate::*;

const ITEMS: (&str, &str) = ("items.csv", "row,price\nSword,30\nDagger,5\nRope,1");

fn run(files: &MemoryFiles, items: &str) -> Box<Objects> {
    files.insert("items.csv", items);
    let mut objects = store_on(files);
    objects.load_table::<Item>("items.csv").unwrap();
    objects
}

#[test]
fn a_file_can_name_only_rows_that_are_there() {
    let (mut objects, files) = store(&[ITEMS, ("hero.toml", &hero_file("weapon = 'Swrod'"))]);
    assert_fault(load_hero(&mut objects), "no such table is loaded; call `load_table::<Item>`");
    objects.load_table::<Item>("items.csv").unwrap();
    assert_fault(
        load_hero(&mut objects),
        "hero.toml:4:10: the root, `weapon`: there is no row `Swrod` in `items.csv`; did you mean `Sword`?",
    );
    files.insert("hero.toml", hero_file("weapon = 'Sword'"));
    let hero = load_hero(&mut objects).unwrap();
    let price = || assert_eq!(objects[hero].weapon.get(&objects).unwrap().price, 30);
    assert_eq!(allocation_counter::measure(price).count_total, 0);
}

#[test]
fn a_large_table_still_suggests_a_name() {
    let rows = String::from_iter((0..20_000).map(|at| format!("Item{at},1\n")));
    let objects = &mut *store(&[("t.csv", &format!("row,price,upgrade\n{rows}Wand,1,Wnad"))]).0;
    assert_fault(objects.load_table::<Item>("t.csv"), "did you mean `Wand`?");
}

#[test]
fn a_save_follows_a_patch_of_the_table_and_loses_no_row() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = MemoryFiles::new();
        let mut old = run(&files, ITEMS.1);
        let hero = old.create::<Hero>();
        old[hero].weapon = RowRef::new("Sword");
        old[hero].bag = ["Rope", "Dagger", "Sword"].map(RowRef::new).into();
        old.save_game(hero, slot).unwrap();

        let mut patched = run(&files, "row,price,aliases\nBlade,40,Sword\nRope,1,");
        let hero = patched.create::<Hero>();
        let warnings = patched.restore_game(hero, slot).unwrap();
        assert!(matches!(&warnings[..], [only] if only.message().contains("no row `Dagger`")));
        assert_eq!(patched[hero].weapon.get(&patched).unwrap().price, 40);
        assert_eq!(patched[hero].bag, ["Rope", "Blade"].map(RowRef::new));
        patched[hero].bag.remove(0);
        patched.save_game(hero, slot).unwrap();

        let mut mended = run(&files, "row,aliases\nBlade,Sword\nRope\nDagger");
        let hero = mended.create::<Hero>();
        assert_eq!(mended.restore_game(hero, slot).unwrap(), []);
        assert_eq!(mended[hero].bag, ["Dagger", "Blade"].map(RowRef::new));
    }
}

#[test]
fn tables_that_load_together_can_refer_to_each_other() {
    #[derive(Property, Clone, Debug, Default)]
    struct Lock {
        key: RowRef<Key>,
    }

    #[derive(Property, Clone, Debug, Default)]
    struct Key {
        opens: Vec<RowRef<Lock>>,
    }

    let (mut objects, _) =
        store(&[("locks.csv", "row,key\nGate,Iron"), ("keys.toml", "Iron.opens = ['Gate']")]);
    assert_fault(objects.load_table::<Lock>("locks.csv"), "no such table is loaded");
    objects.add_table::<Lock>("locks.csv");
    objects.add_table::<Key>("keys.toml");
    assert_eq!(objects.load_data().unwrap(), []);
    let key = objects.table::<Lock>().unwrap()["Gate"].key.get(&objects).unwrap();
    assert_eq!(key.opens, [RowRef::new("Gate")]);
}

#[test]
fn further_files_add_rows_to_the_table() {
    let more = ("more.toml", "Whip.upgrade = 'Sword'");
    let (mut objects, _) = store(&[ITEMS, more, ("clash.toml", "[Rope]")]);
    objects.load_table::<Item>("items.csv").unwrap();
    assert_eq!(objects.load_table::<Item>("./items.csv").unwrap().len(), 3);
    assert_fault(
        objects.load_table::<Item>("clash.toml"),
        "in `items.csv` is called `Rope` already",
    );
    assert_eq!(objects.load_table::<Item>("more.toml").unwrap().len(), 4);
}
