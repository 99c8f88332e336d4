//! A class that names a script, in a program that has no script host.

use uclass_asset::{FileExt, FileSource, MemoryFiles, Save};
use uclass_core::Objects;

const TURRET: &str = "format = 2
[classes.Turret]
parent = 'Object'
script = '../code/turret.luau'
properties.heat = { type = 'f32', default = 0.0 }
[objects.North]
class = 'Turret'
values.heat = 3.0
";

fn store(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects
}

#[test]
fn the_script_and_the_values_are_kept_through_both_formats() {
    let files = MemoryFiles::new();
    files.insert("data/turret.toml", TURRET);
    let mut objects = store(&files);
    let root = objects.load_file("data/turret.toml").unwrap().root();
    objects.save_file(root, "data/turret.toml").unwrap();
    assert_eq!(files.read("data/turret.toml").unwrap(), TURRET.as_bytes());
    objects.save_file(root, "data/turret.ucb").unwrap();
    let document = objects.to_document(Save::to("data/turret.toml").root(root)).unwrap();
    assert_eq!(document.classes[0].script.as_deref(), Some("../code/turret.luau"));

    let binary = MemoryFiles::new();
    binary.insert("data/turret.ucb", files.read("data/turret.ucb").unwrap());
    let mut objects = store(&binary);
    let north = objects.load_object::<uclass_core::Object>("data/turret.ucb#North").unwrap();
    assert_eq!(objects.class_info_of(north).unwrap().script(), Some("code/turret.luau"));
    assert_eq!(objects.get_property::<f32>(north, "heat"), Ok(3.0));
    let error = objects.check_scripts(north).unwrap_err().to_string();
    assert!(error.contains("Turn on the feature `script`"), "{error}");
}

#[test]
fn format_1_has_no_scripts() {
    let files = MemoryFiles::new();
    files.insert("data/turret.toml", TURRET.replace("format = 2", "format = 1"));
    let error = store(&files).load_file("data/turret.toml").unwrap_err().to_string();
    assert!(error.contains("format 1 has no `script`"), "{error}");
}
