//! The spatial index through streaming, hot reload, restores and travel.

use uclass::MemoryFiles;
use uclass::prelude::*;

fn level(shift: usize) -> String {
    let rock = |number: usize| {
        let (x, y) = (number % 12 * 3 + shift, number / 12 * 3);
        format!(
            "[objects.Rock{number}]\nclass = 'Actor'\nvalues.rootless_transform.location = [{x}, {y}, 0]\n"
        )
    };
    format!("format = 2\n{}", String::from_iter((0..144).map(rock)))
}

/// The paths that some queries find, after comparing them with a scan before and after the index catches up.
#[track_caller]
fn survey(objects: &mut Objects, world: Obj<World>) -> Vec<String> {
    let mut paths = Vec::new();
    for _ in 0..2 {
        for corner in [0.0, 9.0, 20.0, 50.0] {
            let (min, max) = ([corner, corner, 0.0], [corner + 4.0, corner + 4.0, 0.0]);
            let scan = world.actors::<Actor>(objects).filter(|actor| {
                let at = actor.actor_location(objects).unwrap();
                (0..3).all(|axis| (min[axis]..=max[axis]).contains(&at[axis]))
            });
            let found = Vec::from_iter(world.actors_in_box::<Actor>(objects, min, max));
            assert_eq!(found, Vec::from_iter(scan));
            paths.extend(found.into_iter().map(|actor| objects.path(actor).unwrap()));
        }
        world.index_actors(objects);
    }
    paths
}

#[test]
fn queries_match_a_scan_and_a_restored_game_gives_the_same_order() {
    let (files, (mut store, world)) = (MemoryFiles::new(), World::for_test());
    let objects = &mut *store;
    files.insert("field.toml", level(0));
    files.insert("cave.toml", level(1));
    objects.set_file_source(files.clone());
    let field = world.load_level(objects, "field.toml").unwrap().root();
    world.set_streaming_budget(objects, uclass::StreamBudget::work(100));
    let stream = |objects: &mut Objects| {
        while world.is_streaming(objects) {
            world.tick(objects, 0.1);
            survey(objects, world);
        }
    };
    world.stream_in(objects, "cave.toml").unwrap();
    stream(objects);

    let [moved, lost] =
        ["Rock77", "Rock0"].map(|name| objects.find_subobject::<Actor>(field, name).unwrap());
    moved.set_actor_location(objects, [51.0, 51.0, 0.0]).unwrap();
    world.spawn::<Actor>(objects, Transform::IDENTITY).unwrap();
    let saved = survey(objects, world);
    assert!(saved.len() > 30, "{saved:?}");
    world.save_game(objects, "save.ucb").unwrap();

    moved.set_actor_location(objects, [10.0, 10.0, 0.0]).unwrap();
    lost.destroy(objects);
    world.stream_out(objects, "cave").unwrap();
    stream(objects);
    assert_ne!(survey(objects, world), saved);
    world.restore_game(objects, "save.ucb").unwrap();
    assert_eq!(survey(objects, world), saved);

    files.insert("field.toml", level(2));
    objects.reload_file("field.toml").unwrap();
    assert_ne!(survey(objects, world), saved);

    let next = objects.load_with(Load::file("cave.toml").level()).unwrap().root();
    world.travel(objects, next, &[moved]).unwrap();
    assert!(survey(objects, world).contains(&objects.path(moved).unwrap()));
}
