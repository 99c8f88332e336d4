//! The tree and its search.

use egui::{Key, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use uclass_actor::prelude::*;
use uclass_core::prelude::*;

use crate::host::Host;

fn rows(host: &Host) -> Vec<String> {
    let rows = host.harness.query_all_by_role(Role::TreeItem);
    rows.map(|row| row.accesskit_node().label().unwrap()).collect()
}

#[test]
fn rows_unfold_and_select_by_mouse_and_by_keys() {
    let mut host = Host::new();
    host.click("Inside Red");
    assert_eq!(rows(&host), ["Red", "Root", "Engine", "Blue"]);
    host.harness.get_by_role_and_label(Role::TreeItem, "Engine").click();
    host.settle();
    assert_eq!(host.harness.state().selection, host.tram().engine.upcast());

    host.press(Key::ArrowDown);
    assert_eq!(host.harness.state().selection, host.blue.upcast());
    host.press(Key::ArrowRight);
    (0..3).for_each(|_| host.press(Key::ArrowUp));
    host.press(Key::ArrowLeft);
    assert_eq!(rows(&host), ["Red", "Blue", "Root", "Engine"]);
}

#[test]
fn a_search_finds_names_and_classes_at_any_depth_with_their_outers() {
    let mut host = Host::new();
    host.write("Search objects", "scenecomp");
    assert_eq!(rows(&host), ["Red", "Root", "Blue", "Root"]);
    host.write("Search objects", "tram BLU");
    assert_eq!(rows(&host), ["Blue"]);
    host.write("Search objects", "bus");
    assert!(rows(&host).is_empty() && host.shows("No match"));
}

#[test]
fn rows_follow_spawns_renames_destruction_and_undo() {
    let mut host = Host::new();
    let (world, red, blue) = (host.harness.state().world, host.red, host.blue);
    host.write("Search objects", "re");
    let changes: [&dyn Fn(&mut Objects); 3] = [
        &|it| _ = world.spawn_with(it, SpawnParams::<Actor>::new().name("Tree")).unwrap(),
        &|it| it.rename(blue, "Green").unwrap(),
        &|it| it.try_destroy(red).unwrap(),
    ];
    let expected: [&[&str]; 3] = [&["Red", "Tree"], &["Red", "Green", "Tree"], &["Green", "Tree"]];
    for (change, expected) in changes.into_iter().zip(expected) {
        let work = |objects: &mut Objects| {
            change(objects);
            Ok::<_, ()>(())
        };
        host.objects().transaction("Change", work).unwrap();
        host.settle();
        assert_eq!(rows(&host), expected);
    }
    host.undo_all();
    assert_eq!(rows(&host), ["Red"]);
}

#[test]
fn of_a_hundred_thousand_objects_only_those_in_view_are_drawn() {
    let mut host = Host::new();
    let level = host.harness.state().world.persistent_level(host.objects());
    let all = host.objects().create_batch(NewObject::<Object>::new().subobject_of(level), 100_000);
    let inner = NewObject::<Object>::new().subobject_of(all.unwrap()[77_777]).name("Needle");
    let needle = host.objects().create_with(inner).unwrap();

    host.select(needle);
    let shown = rows(&host);
    assert!(shown.len() < 80 && shown.contains(&"Needle".into()), "{shown:?}");
    host.write("Search objects", "needle");
    assert_eq!(rows(&host), ["Object_77777", "Needle"]);
}
