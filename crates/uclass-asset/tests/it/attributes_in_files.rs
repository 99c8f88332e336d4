//! The `attributes` of classes and properties, which are text for other crates.

use uclass_asset::tools::TextAttributes;
use uclass_asset::{FileExt, FileSource, MemoryFiles};
use uclass_core::Objects;

const CHEST: &str = "format = 2
[classes.Chest]
parent = 'Object'
attributes = ['replicated']
properties.gold = { type = 'u32', default = 0, attributes = ['replicated(owner_only)', 'shiny'] }
";

fn store(path: &str, content: impl Into<Vec<u8>>) -> (Box<Objects>, MemoryFiles) {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    files.insert(path, content.into());
    objects.set_file_source(files.clone());
    (objects, files)
}

#[test]
fn they_are_kept_through_both_formats() {
    let (mut objects, files) = store("chest.toml", CHEST);
    let root = objects.load_file("chest.toml").unwrap().root();
    objects.save_file(root, "chest.toml").unwrap();
    assert_eq!(files.read("chest.toml").unwrap(), CHEST.as_bytes());
    objects.save_file(root, "chest.ucb").unwrap();

    let (mut objects, _) = store("chest.ucb", files.read("chest.ucb").unwrap());
    objects.load_file("chest.ucb").unwrap();
    let class = objects.find_class("Chest").unwrap().info(&objects).unwrap();
    assert_eq!(class.attribute::<TextAttributes>().unwrap().texts(), ["replicated"]);
    let gold = class.property("gold").unwrap().attribute::<TextAttributes>().unwrap();
    assert_eq!(gold.texts(), ["replicated(owner_only)", "shiny"]);
}

#[test]
fn format_1_has_none() {
    let old = CHEST.replace("format = 2", "format = 1");
    for text in [old.replace("attributes = ['replicated']\n", ""), old] {
        let error = store("chest.toml", text).0.load_file("chest.toml").unwrap_err().to_string();
        assert!(error.contains("format 1 has no `attributes`"), "{error}");
    }
}
