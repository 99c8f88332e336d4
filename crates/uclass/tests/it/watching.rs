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

/// A store that has loaded `data/swift.toml` from a folder, with an instance of its class.
struct Game {
    objects: Box<Objects>,
    watcher: Watcher,
    sentry: Obj<Sentry>,
}

impl Game {
    fn start(folder: &Path) -> Game {
        let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
        objects.set_file_source(Folder::new(folder));
        objects.load_file("data/swift.toml").unwrap();
        let swift = objects.find_class("Swift").unwrap().cast::<Sentry>(&objects).unwrap();
        let sentry = objects.create_with(NewObject::new().class(swift)).unwrap();
        assert!(watcher.apply(&mut objects).is_empty());
        Game { objects, watcher, sentry }
    }

    fn next_speed(&mut self) -> f32 {
        next_reloads(&mut self.watcher, &mut self.objects);
        self.objects[self.sentry].speed
    }
}

fn write_swift(folder: &Path, speed: u8) {
    fs::create_dir_all(folder).unwrap();
    let text =
        format!("format = 1\n[classes.Swift]\nparent = 'Sentry'\ndefaults.speed = {speed}\n");
    replace(&folder.join("swift.toml"), &text);
}

#[test]
fn a_folder_may_be_deleted_and_made_again_or_swapped() {
    let folder = tempfile::tempdir().unwrap();
    let [game_folder, old, new] = ["game", "old", "new"].map(|name| folder.path().join(name));
    let data = game_folder.join("data");
    write_swift(&data, 1);
    let mut game = Game::start(&game_folder);

    fs::remove_dir_all(&data).unwrap();
    assert!(game.watcher.apply(&mut game.objects).is_empty());
    write_swift(&data, 2);
    assert_eq!(game.next_speed(), 2.0);

    write_swift(&new.join("data"), 3);
    fs::rename(&game_folder, old).and_then(|()| fs::rename(new, &game_folder)).unwrap();
    assert_eq!(game.next_speed(), 3.0);
    write_swift(&data, 4);
    assert_eq!(game.next_speed(), 4.0);
}

#[cfg(unix)]
#[test]
fn links_to_files_and_folders_are_followed_also_when_they_change() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [data, first, second, real] =
        ["data", "first", "second", "real"].map(|name| folder.path().join(name));
    write_swift(&real, 1);
    fs::create_dir(&first).unwrap();
    symlink("../real/swift.toml", first.join("swift.toml")).unwrap();
    symlink("first", &data).unwrap();
    let mut game = Game::start(folder.path());

    write_swift(&real, 2);
    assert_eq!(game.next_speed(), 2.0);
    write_swift(&second, 3);
    fs::remove_file(&data).and_then(|()| symlink("second", &data)).unwrap();
    assert_eq!(game.next_speed(), 3.0);
}

#[cfg(feature = "unreal")]
#[test]
fn a_config_layer_that_is_being_written_counts_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let layers = ["base.ini", "user.ini"].map(|name| folder.path().join(name));
    replace(&layers[0], "[Sentry]\nSight=5\n");
    replace(&layers[1], "[Other]\n");
    let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
    let sentry = objects.create::<Sentry>();
    watcher.watch_config(&layers).unwrap();

    replace(&layers[1], "[Other]\nKey=1\n");
    // The first layer changes in every frame, so it is never finished, however slow the machine is.
    let frame = |number| {
        replace(&layers[0], &";".repeat(number));
        std::thread::sleep(Duration::from_millis(10));
        watcher.apply(&mut objects)
    };
    let reloads = (0..6_000).map(frame).find(|reloads| !reloads.is_empty()).unwrap();
    assert!(reloads[0].file.ends_with("user.ini"), "{}", reloads[0]);
    assert_eq!(objects[sentry].sight, 5.0);
}

#[cfg(feature = "data")]
#[test]
fn a_changed_table_reaches_the_running_game_and_a_broken_one_is_reported() {
    #[derive(Property, Clone, Default)]
    struct Ration {
        days: u32,
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rations.csv");
    replace(&path, "row,days\nBread,1\n");
    let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
    objects.set_file_source(Folder::new(folder.path()));
    let bread = objects.load_table::<Ration>("rations.csv").unwrap().find("Bread").unwrap();
    assert!(watcher.apply(&mut objects).is_empty());

    for (days, is_taken, in_use) in [("2", true, 2), ("many", false, 2), ("3", true, 3)] {
        replace(&path, &format!("row,days\nBread,{days}\n"));
        assert_eq!(next_reloads(&mut watcher, &mut objects)[0].outcome.is_ok(), is_taken);
        assert_eq!(bread.get(&objects).unwrap().days, in_use);
    }
}

/// A store with `camp.toml` opened for editing, and the root of that.
fn watch_camp(folder: &Path, body: &str) -> (Box<Objects>, Watcher, Obj) {
    replace(&folder.join("camp.toml"), &format!("format = 1\n{body}\n"));
    let (mut objects, mut watcher) = (Objects::new(), Watcher::new().unwrap());
    objects.set_file_source(Folder::new(folder));
    let camp = objects.load_with(Load::file("camp.toml").for_editing()).unwrap().root();
    assert!(watcher.apply(&mut objects).is_empty());
    (objects, watcher, camp)
}

const CAMP: &str = "imports = ['data/swift.toml']\nobjects.Lookout.class = 'Swift'";

#[test]
fn a_failed_reload_is_tried_again_when_what_it_needs_arrives() {
    for is_imported in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        if is_imported {
            fs::create_dir(folder.path().join("data")).unwrap();
            replace(&folder.path().join("data/swift.toml"), "format = 1\n");
        }
        let imports = if is_imported { "imports = ['data/swift.toml']" } else { "" };
        let (mut objects, mut watcher, camp) = watch_camp(folder.path(), imports);
        replace(&folder.path().join("camp.toml"), &format!("format = 1\n{CAMP}\n"));
        assert!(next_reloads(&mut watcher, &mut objects)[0].outcome.is_err());

        write_swift(&folder.path().join("data"), 4);
        while objects.find_subobject::<Sentry>(camp, "Lookout").is_none() {
            let reloads = next_reloads(&mut watcher, &mut objects);
            assert!(reloads.iter().all(|reload| reload.outcome.is_ok()), "{reloads:?}");
        }
    }
}

#[cfg(feature = "script")]
#[test]
fn a_failed_reload_is_tried_again_when_its_script_or_what_that_requires_arrives() {
    let folder = tempfile::tempdir().unwrap();
    let (mut objects, mut watcher, _) = watch_camp(folder.path(), "");
    let camp = "format = 2\n[classes.Owl]\nparent = 'Sentry'\nscript = 'owl.luau'\n";
    replace(&folder.path().join("camp.toml"), camp);
    assert!(next_reloads(&mut watcher, &mut objects)[0].outcome.is_err());
    replace(&folder.path().join("owl.luau"), "return {}");
    assert_eq!(next_reloads(&mut watcher, &mut objects)[0].to_string(), "reloaded camp.toml");
    assert!(objects.find_class("game.Owl").is_ok());

    replace(&folder.path().join("owl.luau"), "return require('./hoot')");
    assert!(next_reloads(&mut watcher, &mut objects)[0].outcome.is_err());
    replace(&folder.path().join("hoot.luau"), "return {}");
    assert_eq!(next_reloads(&mut watcher, &mut objects)[0].to_string(), "reloaded owl.luau");
}

#[test]
fn a_file_with_gaps_is_mended_when_its_import_arrives() {
    let folder = tempfile::tempdir().unwrap();
    let (mut objects, mut watcher, camp) = watch_camp(folder.path(), CAMP);
    write_swift(&folder.path().join("data"), 4);
    assert_eq!(next_reloads(&mut watcher, &mut objects)[0].to_string(), "reloaded data/swift.toml");
    assert_eq!(objects[objects.find_subobject::<Sentry>(camp, "Lookout").unwrap()].speed, 4.0);
}
