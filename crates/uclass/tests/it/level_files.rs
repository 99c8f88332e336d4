//! The files of levels that are renamed, edited or left behind.

use uclass::prelude::*;
use uclass::{MemoryFiles, Value};

const HOUSE: &str = "format = 1\ntemplates.House.class = 'Actor'\nobjects.Home.template = 'House'";

#[test]
#[cfg(feature = "unreal")]
fn config_renames_a_level_also_for_the_first_read_ahead() {
    let (files, mut config) = (MemoryFiles::new(), uclass::IniConfig::new());
    files.insert("maps/village.toml", HOUSE);
    let redirect = r#"+FileRedirects=(OldName="cell_1.toml",NewName="maps/village.toml")"#;
    config.add_text("Game.ini", &format!("[CoreRedirects]\n{redirect}")).unwrap();
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files);
    objects.register::<uclass::CoreRedirects>().unwrap();
    objects.load_config(config).unwrap();

    let ahead = Load::file("cell_1.toml").level().read_ahead(&*objects.file_source()).unwrap();
    let first = objects.load_with(ahead).unwrap().root();
    let second = world.load_level(&mut objects, "cell_1.toml").unwrap().root();
    assert_eq!([first, second].map(|level| objects.file_of(level)), [Some("maps/village.toml"); 2]);
}

#[test]
fn a_map_that_a_travel_has_left_keeps_its_templates_only_for_a_traveller() {
    let files = MemoryFiles::new();
    let maps = ["a.toml", "b.toml", "c.toml", "d.toml"];
    maps.iter().for_each(|map| files.insert(map, HOUSE));
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files);
    let mut travellers = Vec::new();
    for map in maps {
        let level = objects.load_with(Load::file(map).level()).unwrap().root();
        world.travel(&mut objects, level, &travellers).unwrap();
        if map == "b.toml" {
            travellers.extend(objects.find_subobject::<Actor>(level, "Home"));
        }
    }
    objects.collect_garbage();
    assert_eq!(objects.files(), ["b.toml", "d.toml"]);
    assert_eq!(objects.top_level().filter(|&top| objects.is_template(top)).count(), 2);
}

/// An editor's world, on files with those bodies.
fn editor(bodies: &[(&str, &str)]) -> (Box<Objects>, Obj<World>, MemoryFiles) {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    bodies.iter().for_each(|(path, body)| files.insert(path, format!("format = 1\n{body}\n")));
    objects.set_file_source(files.clone());
    let world = World::create_editor(&mut objects);
    (objects, world, files)
}

fn saved(objects: &mut Objects, level: Obj<Level>, path: &str) -> String {
    objects.save_file(level, path).unwrap();
    String::from_utf8(objects.file_source().read(path).unwrap()).unwrap()
}

#[test]
fn a_placeholder_takes_the_import_that_it_waits_for_into_another_level() {
    let (mut objects, world, files) = editor(&[
        ("a.toml", "imports = ['lib.toml']\nobjects.Home.template = 'House'"),
        ("b.toml", "objects.Well.class = 'Actor'"),
    ]);
    let [a, b] = ["a.toml", "b.toml"].map(|it| world.load_level(&mut objects, it).unwrap().root());
    let home = objects.find_subobject::<Actor>(a, "Home").unwrap();
    objects.reparent(home, b).unwrap();
    objects.save_file(b, "b.toml").unwrap();

    files.insert("lib.toml", "format = 1\ntemplates.House.class = 'Actor'");
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files);
    assert_eq!(world.load_level(&mut objects, "b.toml").unwrap().warnings().len(), 0);
}

#[test]
fn null_replaces_a_missing_reference_until_that_is_undone() {
    let body = "objects.Ann = { class = 'Actor', values.owner = { ref = 'Gone' } }";
    let (mut objects, world, _) = editor(&[("a.toml", body)]);
    let level = world.load_level(&mut objects, "a.toml").unwrap().root();
    let ann = objects.find_subobject::<Actor>(level, "Ann").unwrap();
    let clear = |objects: &mut Objects| objects.edit_value(ann, "owner", &Value::Ref(Obj::null()));
    objects.transaction("Clear", clear).unwrap();
    assert!(!saved(&mut objects, level, "a.toml").contains("Gone"));
    objects.undo().unwrap();
    assert!(saved(&mut objects, level, "a.toml").contains("Gone"));
    objects.set_property(ann, "owner", Obj::<Actor>::null()).unwrap();
    assert!(!saved(&mut objects, level, "a.toml").contains("Gone"));
}

#[test]
fn the_comments_of_a_place_follow_it_to_the_root_component() {
    let body = "templates.Cart = { class = 'Actor', subobjects.Root.class = 'SceneComponent' }
        [objects.Ann]
        template = 'Cart'
        # by the gate
        values.rootless_transform.location = [1, 0, 0] # keep clear";
    let (mut objects, world, _) = editor(&[("a.toml", body)]);
    let level = world.load_level(&mut objects, "a.toml").unwrap().root();
    let text = saved(&mut objects, level, "a.toml");
    let line = "# by the gate\nvalues.relative_transform.location = [1.0, 0.0, 0.0] # keep clear";
    assert!(text.contains(line), "{text}");
}
