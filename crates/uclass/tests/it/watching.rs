//! Hot reload from files on disk.

use std::fs;
use std::path::Path;
use std::time::Duration;

use uclass::prelude::*;
use uclass::{Folder, Reload, Watcher};

#[derive(UClass, Default)]
struct Sentry {
    speed: f32,
    #[uproperty(config)]
    sight: f32,
}

/// Runs frames until the watcher has something to say. The bound only keeps a failure from hanging.
fn next_reloads(watcher: &mut Watcher, objects: &mut Objects) -> Vec<Reload> {
    let frame = |_| {
        std::thread::sleep(Duration::from_millis(10));
        watcher.apply(objects)
    };
    (0..6_000).map(frame).find(|reloads| !reloads.is_empty()).expect("the change is noticed")
}

/// As an editor saves: beside the file, and then over it.
fn replace(path: &Path, text: &str) {
    let draft = path.with_extension("draft");
    fs::write(&draft, text).and_then(|()| fs::rename(&draft, path)).unwrap();
}

#[test]
fn a_changed_class_file_reaches_the_running_game_and_a_broken_one_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let class = |speed| {
        format!("format = 1\n[classes.Swift]\nparent = 'Sentry'\ndefaults.speed = {speed}\n")
    };
    let path = folder.path().join("swift.toml");
    replace(&path, &class("1"));
    let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
    objects.set_file_source(Folder::new(folder.path()));
    objects.load_file("swift.toml").unwrap();
    let swift = objects.find_class("Swift").unwrap().cast::<Sentry>(&objects).unwrap();
    let sentry = objects.create_with(NewObject::new().class(swift)).unwrap();
    assert!(watcher.apply(&mut objects).is_empty());

    for (written, is_good, speed) in [("2", true, 2.0), ("'fast'", false, 2.0), ("3", true, 3.0)] {
        // The store's own save, were it taken for a change, would be reported along with the next.
        objects.save_with(Save::to("copy.toml")).unwrap();
        replace(&path, &class(written));
        let [reload] = &next_reloads(&mut watcher, &mut objects)[..] else {
            panic!("one file changed")
        };
        assert_eq!(
            (&*reload.file, reload.outcome.is_ok(), objects[sentry].speed),
            ("swift.toml", is_good, speed)
        );
    }
}

#[cfg(feature = "unreal")]
#[test]
fn a_changed_config_file_reaches_the_running_game_and_a_broken_one_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ini");
    replace(&path, "");
    let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
    let sentry = objects.create::<Sentry>();
    watcher.watch_config([&path]).unwrap();
    for (written, says, sight) in [("5", "reloaded", 5.0), ("far", "game.ini:2", 5.0)] {
        replace(&path, &format!("[Sentry]\nSight={written}"));
        let reloads = next_reloads(&mut watcher, &mut objects);
        assert!(
            reloads[0].to_string().contains(says) && objects[sentry].sight == sight,
            "{}",
            reloads[0]
        );
    }
}
