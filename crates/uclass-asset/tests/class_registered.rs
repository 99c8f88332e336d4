//! A program that names a library's class in one line, and otherwise only in data.

use uclass_asset::{FileExt, Load, MemoryFiles};
use uclass_core::{Object, Objects};

#[test]
fn one_line_makes_a_librarys_class_load() {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    objects.register::<monsters::Ogre>().unwrap();

    files.insert("den.toml", "format = 1\nobjects.Grub = { class = 'Ogre', values.bite = 9 }");
    objects.set_file_source(files);
    let den = objects.load_with(Load::file("den.toml").strict()).unwrap().root();
    let grub = objects.find_subobject::<Object>(den, "Grub").unwrap();
    assert_eq!(objects.get_property::<u32>(grub, "bite"), Ok(9));
}
