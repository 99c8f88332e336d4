//! A world's saves, when a patch changes its tags and tables.

use uclass::MemoryFiles;
use uclass::prelude::*;

#[derive(Property, Clone, Default)]
struct Relic {
    worth: u32,
}

#[derive(UClass, Default)]
struct Shrine {
    #[base]
    actor: Actor,
    blessings: TagSet,
    relics: Vec<RowRef<Relic>>,
}

/// A new run of the game, in a version that has those blessings and relics.
fn run(files: &MemoryFiles, names: &[&str]) -> (Box<Objects>, Obj<World>) {
    let tags =
        String::from_iter(names.iter().map(|name| format!("GameplayTagList=(Tag={name})\n")));
    files.insert("Tags.ini", format!("[/Script/GameplayTags.GameplayTagsList]\n{tags}"));
    files.insert("relics.csv", format!("row\n{}", names.join("\n")));
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files.clone());
    objects.load_tags("Tags.ini").unwrap();
    objects.load_table::<Relic>("relics.csv").unwrap();
    (objects, world)
}

/// The blessings and then the relics of each shrine.
fn holdings(objects: &Objects, world: Obj<World>) -> Vec<String> {
    let spell = |shrine: Obj<Shrine>| {
        let Shrine { blessings, relics, .. } = &objects[shrine];
        format!("{blessings:?} {:?}", Vec::from_iter(relics.iter().map(RowRef::name)))
    };
    world.actors::<Shrine>(objects).map(spell).collect()
}

#[test]
fn placed_and_spawned_actors_get_back_the_tags_and_rows_that_one_version_lacked() {
    let files = MemoryFiles::new();
    files.insert(
        "hill.toml",
        "format = 1\n[objects.Old]\nclass = 'Shrine'\nvalues = { blessings = ['Sun'], relics = ['Sun'] }",
    );
    let (mut objects, world) = run(&files, &["Sun", "Moon"]);
    world.load_level(&mut objects, "hill.toml").unwrap();
    world.spawn::<Shrine>(&mut objects, Transform::IDENTITY).unwrap();
    let moon = objects.find_tag("Moon").unwrap();
    for shrine in Vec::from_iter(world.actors::<Shrine>(&objects)) {
        objects[shrine].blessings.insert(moon);
        objects[shrine].relics.push(RowRef::new("Moon"));
    }
    let saved = holdings(&objects, world);
    world.save_game(&objects, "slot.ucb").unwrap();

    let (mut objects, world) = run(&files, &["Sun"]);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap().len(), 4);
    assert_eq!(holdings(&objects, world), ["{} []", r#"{"Sun"} ["Sun"]"#]);
    world.save_game(&objects, "slot.ucb").unwrap();

    let (mut objects, world) = run(&files, &["Sun", "Moon"]);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
    assert_eq!(holdings(&objects, world), saved);
}
