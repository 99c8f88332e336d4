//! The advice for a file that is not imported, and for a path or a value in the wrong place.

use uclass_asset::{FileExt, Folder};

use crate::fixture::{Game, messages};

const KINDS: &str = "[classes.Guard]\nparent = 'Keeper'\n[templates.Torch]\nclass = 'Lamp'";

#[test]
fn a_class_or_template_of_a_file_nearby_gets_the_import_to_add() {
    let mut game = Game::new();
    game.write("shared/kinds.toml", KINDS);
    game.write(
        "levels/keep.toml",
        "[classes.Captain]
        parent = 'game.Guard'
        [objects.Ann]
        class = 'Guard'
        [objects.Light]
        template = 'Torch'
        [objects.Cat]
        class = 'Feline'",
    );
    let advice = "`shared/kinds.toml` defines it, so add \"../shared/kinds.toml\" to `imports`";
    let faults = game.faults("levels/keep.toml");
    let ends = [advice, advice, advice, "call `objects.register::<Feline>()` first"];
    assert_eq!(faults.len(), ends.len(), "{faults:#?}");
    assert!(faults.iter().zip(ends).all(|(fault, end)| fault.ends_with(end)), "{faults:#?}");
}

#[test]
fn the_search_on_disk_stays_within_the_folder() {
    let outside = tempfile::tempdir().unwrap();
    let root = outside.path().join("assets");
    std::fs::create_dir_all(root.join("levels")).unwrap();
    let write =
        |path, body| std::fs::write(root.join(path), format!("format = 1\n{body}")).unwrap();
    write("kinds.toml", KINDS);
    write("../other.toml", "[classes.Feline]\nparent = 'Keeper'");
    write("levels/keep.toml", "[objects.Ann]\nclass = 'Guard'\n[objects.Cat]\nclass = 'Feline'");
    let mut game = Game::new();
    game.set_file_source(Folder::new(&root));
    let warnings = messages(game.load_file("levels/keep.toml").unwrap().warnings());
    assert!(warnings[0].ends_with("add \"../kinds.toml\" to `imports`"), "{warnings:?}");
    assert!(!warnings[1].contains("other.toml"), "{warnings:?}");
}

#[test]
fn a_path_that_starts_at_the_wrong_place_gets_the_right_one() {
    let in_object = "[objects.Bob]\nclass = 'Keeper'\n[objects.Ann]\nclass = 'Keeper'\nvalues";
    let in_template = "[templates.Cook]\nclass = 'Keeper'\nvalues";
    let cases = [
        (
            in_object,
            "ref = 'Lamp'",
            "a path starts at the file's root, so did you mean `Ann/Lamp`?",
        ),
        (in_object, "ref = './Spare'", "did you mean `Ann/Spare`?"),
        (in_object, "ref = '../Bob/Lamp'", "did you mean `Bob/Lamp`?"),
        (in_object, "ref = 'objects/Bob'", "did you mean `Bob`?"),
        (in_object, "ref = '/Bob'", "or `classes`; did you mean `Bob`?"),
        (in_object, "ref = 'Torch'", "did you mean `/templates/Torch`?"),
        (in_object, "ref = 'Ann/Lmp'", "`Ann/Lmp`; did you mean `Lamp`?"),
        (
            in_object,
            "ref = 'Spare', file = 'inn.toml'",
            "that file's root, so did you mean `Host/Spare`?",
        ),
        (in_template, "ref = 'Cook/Lamp'", "class that it is in, so did you mean `Lamp`?"),
        (in_template, "ref = 'Torch'", "did you mean `/templates/Torch`?"),
    ];
    for (start, reference, end) in cases {
        let mut game = Game::new();
        game.write("inn.toml", "[objects.Host]\nclass = 'Keeper'");
        game.write("farm.toml", &format!("{KINDS}\n{start}.anything = {{ {reference} }}"));
        let faults = match game.load_file("farm.toml") {
            Ok(loaded) => messages(loaded.warnings()),
            Err(error) => messages(error.diagnostics()),
        };
        assert!(matches!(&faults[..], [fault] if fault.ends_with(end)), "{reference}: {faults:?}");
    }
}

#[test]
fn a_member_outside_its_struct_gets_the_way_to_it() {
    for (value, end) in [
        ("luck = 1", "no such property; did you mean `stats.luck`?"),
        ("traits.luck = 1", "no such property; did you mean `stats.luck`?"),
        ("traits.charm = 1", "no such property"),
    ] {
        let mut game = Game::new();
        game.write("farm.toml", &format!("[objects.Ann]\nclass = 'Keeper'\nvalues.{value}"));
        let faults = messages(game.load_file("farm.toml").unwrap().warnings());
        assert!(matches!(&faults[..], [fault] if fault.ends_with(end)), "{value}: {faults:?}");
    }
}
