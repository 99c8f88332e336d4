//! Loads and saves that fail, and the limits.

use std::io;

use uclass_asset::{Document, FileExt, FileSource, Folder, Load, MAX_OBJECT_DEPTH};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp};

#[test]
fn an_empty_class_is_an_error_and_no_unknown_class() {
    for section in ["objects", "templates"] {
        let mut game = Game::new();
        game.write("farm.toml", &format!("[{section}.Post]\nclass = ''"));
        assert_eq!(game.faults("farm.toml"), ["farm.toml:3: `Post`: `class` is empty"]);
    }
}

#[test]
fn a_load_reports_every_fault_with_its_place_and_the_nearest_name() {
    let mut game = Game::new();
    game.write(
        "farm.toml",
        "[classes.Guard]
        parent = 'Keeper'
        defaults.health = -1
        [objects.Ann]
        class = 'Guard'
        values.sped = 2
        values.mood = 3
        values.route = [{ luck = 1.5 }, { wit = 'x' }]
        values.friend = { ref = 'Bobb' }
        values.lamp = { ref = 'Bob' }
        values.scratch = 1
        [objects.Bob]
        class = 'Keeper'
        values.heir = 'Lamp'
        [objects.Cat]
        class = 'Kepper'
        [objects.Dog]
        template = 'Hound'
        [objects.Eel]
        [objects.'a/b']
        class = 'Lamp'",
    );
    let expected = [
        "4: `Guard`, `health`: -1 is outside 0..=4294967295",
        "7: `Ann`, `sped`: `Guard` has no such property; did you mean `speed`?",
        "8: `Ann`, `mood`: expected a variant of `Mood`: \"Name\" or `{ Name = .. }`, found an integer",
        "9: `Ann`, `route[0].luck`: 1.5 is no whole number",
        "9: `Ann`, `route[1].wit`: expected an integer, found a string",
        "10: `Ann`, `friend`: there is no object `Bobb`; did you mean `Bob`?",
        "11: `Ann`, `lamp`: `Bob` is of class `farm.Keeper`, not `farm.Lamp`",
        "12: `Ann`, `scratch`: it is transient, so no file can set it",
        "15: `Bob`, `heir`: class `Lamp` does not derive from `Keeper`",
        "17: `Cat`: there is no class `Kepper`; did you mean `Keeper`?",
        "19: `Dog`: there is no template `Hound`",
        "20: `Eel`: an object needs a `class` or a `template`",
        "21: `a/b`: \"a/b\" cannot be a name: `/` separates the names in a path",
    ];
    assert_eq!(game.faults("farm.toml"), expected.map(|it| format!("farm.toml:{it}")));
}

#[test]
fn a_fault_shows_its_line() {
    let mut game = Game::new();
    game.write("farm.toml", "[objects.Ann]\nclass = 'Keeper'\nvalues.health = 'full'");
    let shown = game.load_file("farm.toml").unwrap_err().to_string();
    let parts = [
        "error: `Ann`, `health`: expected an integer",
        "farm.toml:4:17",
        "4 | values.health = 'full'",
        "^^^^^^",
    ];
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_fault_in_one_file_takes_back_the_others() {
    let mut game = Game::new();
    game.write("good.toml", "[classes.Guard]\nparent = 'Keeper'\n[templates.T]\nclass = 'Guard'\n[objects.Bob]\ntemplate = 'T'");
    game.write("farm.toml", "imports = ['good.toml', 'gone.toml', '/abs.toml', 'x.txt']");
    let faults = game.faults("farm.toml");
    assert!(
        faults.len() == 3 && faults[0].starts_with("farm.toml:2: cannot read `gone.toml`"),
        "{faults:?}"
    );
    game.write(
        "farm.toml",
        "imports = ['good.toml']\nobjects.Ann = { class = 'Guard', values.speed = true }",
    );
    assert_eq!(game.faults("farm.toml").len(), 1);
    game.write("farm.toml", "imports = ['good.toml']\nobjects.Ann.class = 'Guard'");
    game.load("farm.toml");
}

#[test]
fn a_root_of_the_wrong_class_and_a_save_game_are_refused() {
    let mut game = Game::new();
    game.write("farm.toml", "root.class = 'Lamp'");
    let error = game.load_with(Load::file("farm.toml").root::<Keeper>()).unwrap_err();
    assert!(
        error.to_string().contains("the file's root is of class `farm.Lamp`, not `farm.Keeper`")
    );
    game.write("slot.toml", "[save_game]");
    assert!(game.faults("slot.toml")[0].contains("this is a save game"));
}

fn sample() -> (Game, Vec<u8>) {
    let game = Game::new();
    game.write(
        "farm.toml",
        "[classes.Guard]
        parent = 'Keeper'
        properties.rank = { type = 'f64', default = 0.1, range = [0, 1] }
        [templates.Tall]
        class = 'Guard'
        [objects.Ann]
        template = 'Tall'
        removed = ['Spare']
        values = { prices.hay = 2, route = [{ luck = -1 }], friend.ref = 'Ann', home = 'x', lucky_number.none = true }",
    );
    let bytes = Document::read(&game.files, "farm.toml").unwrap().to_binary().unwrap();
    (game.restart(), bytes)
}

#[test]
fn every_truncation_and_every_flipped_byte_is_an_error_that_changes_nothing() {
    let (mut game, bytes) = sample();
    let cut = (0..bytes.len()).map(|len| bytes[..len].to_vec());
    let flips = (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x80), (at, 0xff)]);
    let flipped = flips.map(|(at, mask)| {
        let mut bytes = bytes.clone();
        bytes[at] ^= mask;
        bytes
    });
    for damaged in cut.chain(flipped).chain([[&bytes[..], &[0]].concat()]) {
        game.files.insert("bad.ucb", damaged);
        assert_eq!(game.faults("bad.ucb").len(), 1);
    }
    game.files.insert("bad.ucb", bytes);
    game.load("bad.ucb");
}

/// Gives damaged content a header that vouches for it.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    let (length, checksum) =
        ((body.len() as u64).to_le_bytes(), crc32fast::hash(body).to_le_bytes());
    [b"\x89UCB\r\n\x1a\n\x01\0\0\0", &length[..], &checksum, body].concat()
}

#[test]
fn content_that_is_wrong_under_a_right_checksum_never_panics() {
    let (files, bytes) = sample();
    let mut refused = 0;
    for (at, byte) in (24..bytes.len()).flat_map(|at| [0, 1, 9, 0xff].map(|byte| (at, byte))) {
        let mut bytes = bytes.clone();
        bytes[at] = byte;
        let (mut game, bytes) = (files.restart(), sealed(&bytes[24..]));
        _ = Document::from_binary("odd.ucb", &bytes);
        game.files.insert("odd.ucb", bytes);
        match game.load_file("odd.ucb") {
            Ok(loaded) => game
                .save_with(uclass_asset::Save::to("again.ucb").root(loaded.root()).overwrite())
                .unwrap(),
            Err(_) => (refused += 1, assert!(game.is_empty())).1,
        }
    }
    assert!(refused > bytes.len());
}

#[test]
fn a_huge_length_and_a_newer_format_are_refused() {
    let mut game = Game::new();
    game.files.insert("huge.ucb", sealed(&[0xff, 0xff, 0xff, 0xff, 0xff, 0x0f]));
    assert_eq!(
        game.faults("huge.ucb"),
        ["huge.ucb: the file is malformed: a length is beyond its end"]
    );
    let mut newer = sample().1;
    newer[8] = 3;
    game.files.insert("new.ucb", newer.clone());
    assert_eq!(
        game.faults("new.ucb"),
        ["new.ucb: the file has format 3, but this program reads only up to 2"]
    );
    let root = game.root();
    assert!(game.save_file(root, "new.ucb").is_err());
    assert_eq!(game.files.read("new.ucb").unwrap(), newer);
}

#[test]
fn templates_that_multiply_are_refused_before_they_fill_the_memory() {
    let doubling = |levels: usize| {
        let level = |it| {
            format!(
                "[templates.T{}]\nclass = 'Object'\nsubobjects = {{ A.template = 'T{it}', B.template = 'T{it}' }}\n",
                it + 1
            )
        };
        "[templates.T0]\nclass = 'Object'\n".to_owned()
            + &(0..levels).map(level).collect::<String>()
    };
    let mut game = Game::new();
    game.write("bomb.toml", &doubling(60));
    let faults = game.faults("bomb.toml");
    assert!(
        faults.len() == 1 && faults[0].contains("templates would hold more than 262144 objects"),
        "{faults:?}"
    );
    let objects: String = (0..9_000).map(|it| format!("O{it}.template = 'T10'\n")).collect();
    game.write("bomb.toml", &format!("{}[objects]\n{objects}", doubling(10)));
    assert!(game.faults("bomb.toml")[0].contains("more than 16777216 objects"));
}

#[test]
fn a_chain_of_classes_has_a_limit_in_either_order() {
    let class = |it: usize| format!("classes.C{}.parent = 'C{it}'\n", it + 1);
    for chain in [(0..300).map(class).collect::<String>(), (0..300).rev().map(class).collect()] {
        let mut game = Game::new();
        game.write("chain.toml", &format!("classes.C0.parent = 'Object'\n{chain}"));
        let faults = game.faults("chain.toml");
        assert!(faults.len() == 1 && faults[0].contains("a chain of more than 256"), "{faults:?}");
    }
}

#[test]
fn what_could_not_be_loaded_again_is_not_saved() {
    #[derive(Property, Clone, Default)]
    struct Nest {
        inner: Vec<Nest>,
    }
    #[derive(UClass, Default)]
    struct Bird {
        nest: Nest,
    }
    for path in ["deep.toml", "deep.ucb"] {
        let mut game = Game::new();
        let root = game.root();
        let deepest =
            (0..MAX_OBJECT_DEPTH).fold(root, |outer, _| game.add::<Bird>(outer, "Bird").upcast());
        let bird = deepest.cast::<Bird>(&*game).unwrap();
        game[bird].nest = (1..32).fold(Nest::default(), |inner, _| Nest { inner: vec![inner] });
        game.save_file(root, path).unwrap();
        let mut next = game.restart();
        next.register::<Bird>().unwrap();
        let loaded = next.load(path);
        assert_eq!(next.saved(loaded), game.saved(root));

        let extra = game.add::<Lamp>(bird, "Extra");
        assert!(
            game.save_file(root, path)
                .unwrap_err()
                .to_string()
                .contains("nested more than 32 deep")
        );
        extra.destroy(&mut *game);
        game[bird].nest = Nest { inner: vec![game[bird].nest.clone()] };
        assert!(
            game.save_file(root, path)
                .unwrap_err()
                .to_string()
                .contains("nested more than 64 deep")
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_is_not_saved_over() {
    let mut game = Game::new();
    let root = game.root();
    for old in ["format = 1\n<<<<<<< ours\n", "[package]\nname = 'mine'\n", "format = 3\n"] {
        game.files.insert("farm.toml", old);
        assert!(
            game.save_file(root, "farm.toml").unwrap_err().to_string().contains("was not replaced")
        );
        assert_eq!(game.text("farm.toml"), old);
    }
}

#[test]
fn a_source_that_cannot_write_fails_the_save_and_the_store_forgets_it() {
    struct Archive;
    impl FileSource for Archive {
        fn read(&self, _: &str) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::NotFound.into())
        }
    }
    let mut game = Game::new();
    game.set_file_source(Archive);
    let root = game.root();
    assert!(game.save_file(root, "farm.ucb").unwrap_err().to_string().contains("read-only"));
    assert_eq!(game.file_of(root), None);
}

#[cfg(unix)]
#[test]
fn a_save_replaces_the_file_behind_a_link_and_keeps_its_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.ucb"), folder.path().join("link.ucb"));
    fs::write(&real, "old").and(symlink(&real, &link)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    Folder::new(folder.path()).write("link.ucb", b"new").unwrap();
    assert_eq!(
        (fs::read(&real).unwrap(), fs::metadata(&real).unwrap().permissions().mode() & 0o777),
        (b"new".into(), 0o640)
    );
    assert!(link.is_symlink() && fs::read_dir(folder.path()).unwrap().count() == 2);
}

/// The child's files may not grow past 512 bytes, so its write fails halfway, as on a full disk.
#[cfg(unix)]
#[test]
fn a_save_that_fails_halfway_leaves_the_old_file_whole() {
    const FOLDER: &str = "UCLASS_TEST_FULL_DISK";
    let mut game = Game::new();
    let root = game.root();
    if let Some(folder) = std::env::var_os(FOLDER) {
        game.set_file_source(Folder::new(folder));
        (0..500).for_each(|it| _ = game.add::<Lamp>(root, &format!("Lamp{it}")));
        return assert!(
            game.save_file(root, "farm.ucb").unwrap_err().to_string().contains("cannot write")
        );
    }
    let folder = tempfile::tempdir().unwrap();
    game.set_file_source(Folder::new(folder.path()));
    game.save_file(root, "farm.ucb").unwrap();
    let old = std::fs::read(folder.path().join("farm.ucb")).unwrap();
    let child = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" a_save_that_fails_halfway"])
        .arg(std::env::current_exe().unwrap())
        .env(FOLDER, folder.path())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("1 passed"), "{child:?}");
    assert_eq!(std::fs::read(folder.path().join("farm.ucb")).unwrap(), old);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_bytes_that_templates_bring_are_counted_before_they_are_copied() {
    let heavy = format!(
        "classes.Book = {{ parent = 'Object', properties.text = {{ type = 'String', default = '{}' }} }}",
        "x".repeat(1 << 18)
    );
    let books = |count| (0..count).map(|at| format!("B{at}.class = 'Book'\n")).collect::<String>();
    let mut game = Game::new();
    game.write("shelf.toml", &format!("{heavy}\n[objects]\n{}", books(5_000)));
    let faults = game.faults("shelf.toml");
    assert!(
        faults[0].contains("would create more than 10") && faults[0].ends_with("MiB of objects")
    );

    let shelf = "[templates.Shelf]\nclass = 'Object'\n[templates.Shelf.subobjects]";
    game.write("shelf.toml", &format!("{heavy}\n{shelf}\n{}", books(2_000)));
    assert!(game.faults("shelf.toml")[0].contains("templates would hold more than 2"));
}
