//! Changing a row in the text of its file.

use uclass_asset::{Data, FileExt};
use uclass_data::{DataExt, RowEdit};

use crate::{Item, assert_fault, store};

fn set(member: &str, value: &str) -> RowEdit {
    RowEdit::Set(member.into(), Data::from_toml(value).unwrap())
}

/// The text after the edits, each of which has to load and to give the value that it sets.
#[track_caller]
fn edited(path: &str, text: &str, edits: &[(&str, RowEdit)]) -> String {
    let (mut objects, files) = store(&[(path, text)]);
    objects.load_table::<Item>(path).unwrap();
    for (row, edit) in edits {
        let (file, content) = objects.edit_table_file("Item", row, edit).unwrap();
        files.insert(&file, content);
        objects.reload_file(&file).unwrap();
        if let RowEdit::Set(member, value) = edit {
            let view = objects.row_by_name("Item", row).unwrap();
            let Ok(Data::Table(row)) = Data::from_view(view, |_| Default::default()) else {
                panic!("a row is a struct");
            };
            assert_eq!(&row[member], value);
        }
    }
    String::from_utf8(objects.file_source().read(path).unwrap()).unwrap()
}

#[test]
fn a_sheet_keeps_its_notes_delimiter_decimal_sign_and_line_ends() {
    let old = "\u{feff}Items\r\nlabel;row;weight;# why\r\n\"a;\"\"b\r\nc\";Axe;1,5;old\r\n;Bow\r\n# end\r\n";
    let edits = [
        ("Axe", set("weight", "1.125")),
        ("Bow", set("label", "'x;\"y'")),
        ("Cap", RowEdit::Add),
        ("Cap", set("tags", "['Status.Wet']")),
    ];
    let new = "\u{feff}Items\r\nlabel;row;weight;# why;tags\r\n\"a;\"\"b\r\nc\";Axe;1,1250;old\r\n\
               \"x;\"\"y\";Bow\r\n;Cap;;;\"[\"\"Status.Wet\"\"]\"\r\n# end\r\n";
    assert_eq!(edited("items.csv", old, &edits), new);
    let edits = [("Bow", RowEdit::Remove), ("Axe", set("is_rare", "true"))];
    assert_eq!(
        edited("items.csv", "row, price\nAxe\nBow, 2", &edits),
        "row, price, is_rare\nAxe,, TRUE"
    );
}

#[test]
fn toml_keeps_its_comments_and_the_style_of_each_row() {
    let old = "Cap = { price = 1 }\nHat.price = 2\n\n# Sharp.\n[Axe]\nprice = 5 # cheap\n\n[Bow]\nprice = 7\n";
    let edits = [
        ("Axe", set("price", "6")),
        ("Axe", set("label", "'An axe'")),
        ("Cap", set("price", "3")),
        ("Hat", set("is_rare", "true")),
        ("Bow", RowEdit::Remove),
        ("Old key", RowEdit::Add),
    ];
    let new = "Cap = { price = 3 }\nHat.price = 2\nHat.is_rare = true\n\n# Sharp.\n[Axe]\nprice = 6 # cheap\n\
               label = \"An axe\"\n\n[\"Old key\"]\n";
    assert_eq!(edited("items.toml", old, &edits), new);
    assert_eq!(edited("items.toml", "[Axe]\n", &[("Axe", RowEdit::Remove)]), "# No rows.\n");
}

#[test]
fn an_edit_goes_to_the_file_of_its_row_and_a_wrong_one_is_refused() {
    let (mut objects, files) = store(&[("b.toml", "[Bow]")]);
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    files.insert("a.txt", utf16("\u{feff}row\tprice\nAxe\t1\n"));
    ["a.txt", "b.toml"].iter().for_each(|path| objects.add_table::<Item>(path));
    objects.load_data().unwrap();
    assert!(objects.tables().map(|table| table.row.name()).eq(["Item"]));

    let mut edit = |table, row, edit| objects.edit_table_file(table, row, &edit);
    let expected = ("a.txt".into(), utf16("\u{feff}row\tprice\nAxe\t2\n"));
    assert_eq!(edit("Item", "Axe", set("price", "2")).unwrap(), expected);
    assert_eq!(edit("Item", "Cap", RowEdit::Add).unwrap().0, "b.toml");
    assert_fault(edit("Item", "Axe", RowEdit::Add), "there is a row `Axe` already");
    assert_fault(edit("Item", "# x", RowEdit::Add), "start with `#`");
    assert_fault(edit("Item", "Bows", RowEdit::Remove), "did you mean `Bow`?");
    assert_fault(edit("Itme", "Axe", RowEdit::Remove), "did you mean `Item`?");
}
