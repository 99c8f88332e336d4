//! A program that depends on a library, and names its class only in data.

use uclass_asset::{FileExt, Load, MemoryFiles};
use uclass_core::Objects;

#[test]
fn the_error_names_the_class_and_the_line_that_is_missing() {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    files.insert(
        "den.toml",
        "format = 1\nobjects.Grub = { class = 'monsters.Ogre', values.bite = 9 }",
    );
    objects.set_file_source(files);
    let error = objects.load_with(Load::file("den.toml").strict()).unwrap_err().to_string();
    assert!(
        error.contains("no class `monsters.Ogre`") && error.contains("objects.register::<Ogre>()"),
        "{error}"
    );
}
