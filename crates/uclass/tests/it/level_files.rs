//! The files of levels that are renamed or left behind.

use uclass::MemoryFiles;
use uclass::prelude::*;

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
