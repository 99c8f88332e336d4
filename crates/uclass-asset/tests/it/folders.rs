//! Files on disk: what a save keeps of them, and which of them a file may name.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use uclass_asset::{Document, FileExt, FileSource, Folder, SaveGameExt};
use uclass_core::{Objects, Soft, StoreOptions};

use crate::fixture::{Game, Keeper};

/// A temporary folder, with the source's root `assets` inside.
struct Disk(TempDir);

impl Disk {
    fn new() -> Disk {
        let disk = Disk(tempfile::tempdir().unwrap());
        fs::create_dir_all(disk.path("assets/levels")).unwrap();
        disk
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, body: &str) {
        fs::write(self.path(path), format!("format = 1\n{body}\n")).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    fn folder(&self) -> Folder {
        Folder::new(self.path("assets"))
    }

    fn game(&self) -> Game {
        let mut game = Game::new();
        game.set_file_source(self.folder());
        game
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_save_clears_leftovers_but_not_the_file_of_a_live_save() {
    let disk = Disk::new();
    for name in [".saving-dead01", ".saving-live01", ".saving-notes.txt"] {
        fs::write(disk.path("assets/levels").join(name), "half").unwrap();
    }
    let live = File::open(disk.path("assets/levels/.saving-live01")).unwrap();
    live.lock().unwrap();
    disk.folder().write("levels/a.ucb", b"new").unwrap();
    assert_eq!(
        names_in(&disk.path("assets/levels")),
        [".saving-live01", ".saving-notes.txt", "a.ucb"]
    );
}

#[test]
fn saves_side_by_side_all_succeed() {
    let disk = Disk::new();
    std::thread::scope(|scope| {
        for name in ["levels/a.ucb", "levels/b.ucb", "levels/b.ucb"] {
            let folder = disk.folder();
            scope.spawn(move || (0..30).for_each(|_| folder.write(name, b"new").unwrap()));
        }
    });
    assert_eq!(names_in(&disk.path("assets/levels")), ["a.ucb", "b.ucb"]);
}

#[cfg(unix)]
#[test]
fn a_save_keeps_hard_links_and_links_to_files_that_are_not_there_yet() {
    let disk = Disk::new();
    disk.link("assets/levels/a.ucb", "../new/a.ucb");
    disk.folder().write("levels/a.ucb", b"first").unwrap();
    fs::hard_link(disk.path("assets/new/a.ucb"), disk.path("twin.ucb")).unwrap();
    for content in ["a longer content", "short"] {
        disk.folder().write("levels/a.ucb", content.as_bytes()).unwrap();
        assert_eq!(fs::read_to_string(disk.path("twin.ucb")).unwrap(), content);
    }
    assert!(disk.path("assets/levels/a.ucb").is_symlink());
    assert_eq!(names_in(&disk.path("assets/new")), ["a.ucb"]);
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let (disk, owner) = (Disk::new(), |file: fs::Metadata| (file.uid(), file.gid()));
    let file = disk.path("assets/a.toml");
    disk.write("assets/a.toml", "");
    // Only the superuser can give a file away.
    _ = chown(&file, Some(4321), Some(4322));
    let before = owner(file.metadata().unwrap());
    disk.folder().write("a.toml", b"new").unwrap();
    assert_eq!(owner(file.metadata().unwrap()), before);
}

#[cfg(unix)]
#[test]
fn a_soft_path_cannot_leave_the_root_unless_the_program_has_loaded_its_file() {
    let disk = Disk::new();
    disk.write("private.toml", "objects.Ann.class = 'Keeper'");
    disk.link("assets/out", "..");
    disk.link("assets/twin.toml", "../private.toml");
    disk.link("assets/dangling.toml", "../missing.toml");
    let (mut game, absolute) = (disk.game(), disk.path("private.toml").display().to_string());
    for file in ["../private.toml", &absolute, "out/private.toml", "twin.ucb", "dangling.toml"] {
        let error = game.load_object::<Keeper>(&format!("{file}#Ann")).unwrap_err().to_string();
        assert!(error.contains("outside the source's root"), "{error}");
    }
    let root = game.load("../private.toml");
    assert_eq!(game.load_object::<Keeper>("../private.toml#Ann"), Ok(game.at(root, "Ann")));
}

#[test]
fn a_path_that_a_load_would_refuse_is_not_saved() {
    let disk = Disk::new();
    disk.write("private.toml", "objects.Ann.class = 'Keeper'");
    let mut game = disk.game();
    let (private, root) = (game.load("../private.toml"), game.root());
    let bo = game.add::<Keeper>(root, "Bo");
    game[bo].friend = game.at(private, "Ann");
    let error = game.save_file(root, "farm.toml").unwrap_err().to_string();
    assert!(error.contains("cannot save a path to `../private.toml`"), "{error}");
}

#[test]
fn no_error_quotes_a_file_that_is_not_ours() {
    let disk = Disk::new();
    let contents: [&[u8]; 5] = [
        b"hidden = 'hidden'",
        b"format = 'hidden'\n[objects.hidden]\nhidden = 1",
        b"hidden = 1\nhidden = hidden",
        b"hidden = 'caf\xe9 hidden'",
        b"<<<<<<< hidden\n",
    ];
    for content in contents {
        fs::write(disk.path("assets/other.toml"), content).unwrap();
        let errors = [
            disk.game().load_file("other.toml").unwrap_err(),
            Document::default().write(&disk.folder(), "other.toml").unwrap_err(),
        ];
        errors.iter().for_each(|error| assert!(!error.to_string().contains("hidden"), "{error}"));
    }
}

#[cfg(unix)]
#[test]
fn a_path_in_a_file_cannot_leave_the_root() {
    let disk = Disk::new();
    disk.write("private.toml", "templates.T.class = 'Keeper'\nobjects.Ann.class = 'Keeper'");
    disk.link("assets/out", "..");
    disk.link("assets/link.toml", "../private.toml");
    for file in ["../private.toml", "levels/../../private.ucb", "out/private.toml", "link.ucb"] {
        for body in [
            format!("imports = ['{file}']"),
            format!("objects.A.template = {{ ref = 'T', file = '{file}' }}"),
            format!(
                "[objects.A]\nclass = 'Keeper'\nvalues.friend = {{ ref = 'Ann', file = '{file}' }}"
            ),
        ] {
            disk.write("assets/mod.toml", &body);
            let faults = disk.game().faults("mod.toml");
            assert!(faults[0].contains("outside the source's root"), "{faults:?}");
        }
    }
    let mut unconfined = Game::new();
    unconfined.set_file_source(Folder::unconfined());
    unconfined.load(disk.path("assets/mod.toml").to_str().unwrap());
}

#[test]
fn a_save_game_may_lie_anywhere_but_names_only_files_inside_the_root() {
    let disk = Disk::new();
    disk.write("private.toml", "");
    disk.write("assets/items.toml", "");
    let restore = |body: &str| {
        disk.write("slot.toml", body);
        let mut game = disk.game();
        let root = game.root();
        game.restore_game(root, disk.path("slot.toml")).map_err(|error| error.to_string())
    };
    assert_eq!(restore("imports = ['items.toml']\n[save_game]"), Ok(Vec::new()));
    for file in ["../private.toml", disk.path("private.toml").to_str().unwrap()] {
        for body in [
            format!("imports = ['{file}']\n[save_game]"),
            format!("objects.A.class = 'Object'\nsave_game.files.A = '{file}'"),
        ] {
            let error = restore(&body).unwrap_err();
            assert!(error.contains("outside the source's root"), "{error}");
        }
    }
}

#[cfg(unix)]
#[test]
fn all_spellings_of_a_path_are_one_file() {
    let disk = Disk::new();
    disk.write("assets/items.toml", "classes.Guard.parent = 'Keeper'\nobjects.Ann.class = 'Guard'");
    disk.link("assets/link.toml", "items.toml");
    disk.link("assets/levels/up", "..");
    let (mut game, absolute) = (disk.game(), disk.path("assets/items.toml").display().to_string());
    let root = game.load(&absolute);
    let ann = game.at::<Keeper>(root, "Ann");
    let spellings =
        ["./items.toml", "levels//../items.toml", "../assets/items.toml", "levels/up/items.ucb"];
    for path in spellings.into_iter().chain(["link.toml"]) {
        assert_eq!(game.load(path), root, "{path}");
        assert_eq!(game.load_object(&format!("{path}#Ann")), Ok(ann));
        assert_eq!(Soft::<Keeper>::new(&format!("{path}#Ann")).resolve(&*game), Some(ann));
    }
    assert_eq!(game.files(), ["items.toml"]);

    disk.write(
        "assets/levels/a.toml",
        "imports = ['../link.toml', 'up/items.toml']\n[objects.Bo]\nclass = 'Guard'\n\
         values.friend = { ref = 'Ann', file = '../items.toml' }",
    );
    for game in [&mut game, &mut disk.game()] {
        let level = game.load("levels/a.toml");
        let friend = game[game.at::<Keeper>(level, "Bo")].friend;
        assert_eq!((game.load_object("items.toml#Ann"), game.files().len()), (Ok(friend), 2));
    }
    game.save_file(root, "link.toml").unwrap();
    assert_eq!(game.files(), ["items.toml", "levels/a.toml"]);
}

#[test]
fn a_file_that_is_saved_outside_the_root_names_those_inside() {
    let disk = Disk::new();
    disk.write("assets/items.toml", "objects.Ann.class = 'Keeper'");
    let mut game = disk.game();
    let root = game.root();
    let bo = game.add::<Keeper>(root, "Bo");
    game[bo].friend = game.load_object("items.toml#Ann").unwrap();
    game.save_file(root, disk.path("copy.toml")).unwrap();

    let mut next = disk.game();
    let root = next.load("../copy.toml");
    let friend = next[next.at::<Keeper>(root, "Bo")].friend;
    assert_eq!(next.load_object("items.toml#Ann"), Ok(friend));
}

#[test]
fn a_soft_path_that_leaves_the_root_is_not_saved() {
    let disk = Disk::new();
    let mut game = disk.game();
    let root = game.root();
    let bo = game.add::<Keeper>(root, "Bo");
    for (path, is_saved) in [("../private.toml#Ann", false), ("levels/later.toml#Ann", true)] {
        game[bo].home = Soft::new(path);
        let error = game.save_file(root, "farm.toml").err().map(|error| error.to_string());
        assert_eq!(error.is_none(), is_saved);
        assert!(error.is_none_or(|error| error.contains("outside the source's root")));
    }
}

#[cfg(unix)]
#[test]
fn by_default_a_file_reaches_only_the_folders_of_the_files_that_the_program_names() {
    let disk = Disk::new();
    let absolute = |path: &str| disk.path(path).display().to_string();
    let store = || {
        let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
        objects.register::<Keeper>().unwrap();
        objects
    };
    disk.write("private.toml", "objects.Ann.class = 'Keeper'");
    disk.write("assets/levels/a.toml", "objects.Ann.class = 'Keeper'");
    disk.link("assets/out", "..");
    for file in ["../private.toml", "out/private.toml"] {
        disk.write("assets/mod.toml", &format!("imports = ['{file}']"));
        let error = store().load_file(absolute("assets/mod.toml")).unwrap_err().to_string();
        assert!(error.contains("outside the source's root"), "{error}");
    }

    let [inside, outside] = ["assets/levels/a.toml#Ann", "private.toml#Ann"].map(absolute);
    disk.write(
        "assets/mod.toml",
        &format!(
            "objects.Bo = {{ class = 'Keeper', values.home = '{inside}' }}\n\
             objects.Cy = {{ class = 'Keeper', values.home = '{outside}' }}"
        ),
    );
    let mut objects = store();
    objects.load_file(absolute("assets/mod.toml")).unwrap();
    objects.load_object::<Keeper>(&inside).unwrap();
    let error = objects.load_object::<Keeper>(&outside).unwrap_err().to_string();
    assert!(error.contains("outside the source's root"), "{error}");
    // Where no file has said it, the path is the program's own.
    store().load_object::<Keeper>(&outside).unwrap();
}

#[test]
fn by_default_a_save_game_reaches_the_folders_beside_its_own_and_no_further() {
    let disk = Disk::new();
    fs::create_dir(disk.path("assets/saves")).unwrap();
    ["assets/levels/a.toml", "private.toml"].into_iter().for_each(|file| disk.write(file, ""));
    let restore = |slot: &str, file: &str| {
        let file = disk.path(file).display().to_string();
        disk.write(slot, &format!("objects.A.class = 'Object'\nsave_game.files.A = '{file}'"));
        let mut objects = Objects::new();
        let root = objects.create::<uclass_core::Object>();
        objects.restore_game(root, disk.path(slot)).map_err(|error| error.to_string())
    };
    restore("assets/saves/slot.toml", "assets/levels/a.toml").unwrap();
    let error = restore("assets/saves/slot.toml", "private.toml").unwrap_err();
    assert!(error.contains("outside the source's root"), "{error}");

    // Beside the folder of this save are those of all other programs.
    let other = Disk::new();
    other.write("private.toml", "");
    let error = restore("slot.toml", other.path("private.toml").to_str().unwrap()).unwrap_err();
    assert!(error.contains("outside the source's root"), "{error}");
}

#[test]
fn a_file_cannot_name_one_outside_the_root_that_the_program_has_loaded() {
    let disk = Disk::new();
    disk.write("private.toml", "");
    disk.write("assets/mod.toml", "imports = ['../private.toml']");
    let mut game = disk.game();
    game.load("../private.toml");
    let faults = game.faults("mod.toml");
    assert!(faults[0].contains("outside the source's root"), "{faults:?}");
}
