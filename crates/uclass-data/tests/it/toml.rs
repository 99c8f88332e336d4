use uclass_data::{DataExt, DataTable};

use crate::*;

fn read(text: &str) -> Result<DataTable<Item>, FileError> {
    store(&[("t.toml", text)]).0.load_table("t.toml")
}

#[test]
fn rows_keep_the_order_of_the_file() {
    let text = "\u{feff}Zweihander = { price = 90, weight = 0.333333333333333 }\r\n[Axe]\r\n\
                aliases = ['Hatchet']\r\ntags = ['Damage.Burn']\r\nupgrade = 'Zweihander'\r\n[format]";
    let table = read(text).unwrap();
    let names = Vec::from_iter(table.iter().map(|(row, _)| row.to_string()));
    assert_eq!(names, ["Zweihander", "Axe", "format"]);
    assert_eq!((table.rows()[0].price, table.rows()[0].weight), (90, 1.0 / 3.0));
    assert_eq!(table["Hatchet"].tags, [BURN].into());
    assert_eq!(table.find("Hatchet"), Some(RowRef::new("Axe")));
}

#[test]
fn every_fault_has_its_line() {
    let text = "Loose = 3\n[Axe]\nprise = 1\nupgrade = 'Ax'\naliases = 'Hatchet'\n[Bow]\naliases = ['Axe']";
    assert_eq!(
        faults(read(text)),
        [
            "t.toml:1:9: `Loose`: expected a table with the members of `Item`, found an integer",
            "t.toml:3:9: `Axe.prise`: `Item` has no member `prise`; did you mean `price`?",
            "t.toml:4:11: `Axe.upgrade`: there is no row `Ax` in `t.toml`; did you mean `Axe`?",
            "t.toml:5:11: `Axe.aliases`: expected a list of names",
            "t.toml:6:2: `Bow`: an earlier row in `t.toml` is called `Axe` already",
        ]
    );
    assert_fault(read("[Axe]\n[Axe]"), "t.toml:2:");
}

#[test]
fn a_file_that_is_no_table_is_refused() {
    let (mut objects, _) = store(&[("t.xlsx", ""), ("t.toml", "")]);
    assert_fault(objects.load_table::<Item>("t.xlsx"), "must end in `.csv`");
    assert_fault(objects.load_table::<Item>("u.csv"), "u.csv: cannot read the file");
    assert_fault(objects.load_table::<Item>("t.toml"), "the file is empty");
    assert_fault(objects.load_table::<u8>("t.toml"), "rows must be structs");
    assert!(objects.table::<Item>().is_none());
}
