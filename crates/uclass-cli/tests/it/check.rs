use crate::*;

#[test]
fn every_error_of_every_file_in_a_folder_is_reported_with_its_line() {
    let wrong: String = (0..60)
        .map(|it| format!("objects.A{it} = {{ class = 'Actor', values.tags = 1 }}\n"))
        .collect();
    let outcome = Folder::with(&[
        CAMP,
        ("maps/wrong.toml", &format!("format = 1\n{wrong}")),
        ("maps/deep/CUT.T3D", "Begin Map\nBegin Level"),
        ("maps/no-format.toml", "[objects.A]"),
        ("Game.ini", "[Game]\nnonsense"),
        ("Cargo.toml", "[package]\nname = 'game'"),
        (".git/broken.ucb", "?"),
        ("notes.txt", "?"),
    ])
    .run("check .");
    assert_eq!((outcome.code, &*outcome.out), (1, "5 files checked: 63 errors, 0 warnings\n"));
    assert_has(&outcome.err, &["wrong.toml:2:", "wrong.toml:61:", "CUT.T3D:2:", "Game.ini:2"]);
}

#[test]
fn an_unknown_class_is_a_warning_unless_strict() {
    let folder = Folder::with(&[DOCKS, CAMP]);
    let lenient = folder.run("check docks.t3d");
    assert_eq!(lenient.code, 0);
    assert_has(&lenient.err, &["warning: ", "Winch_C", "docks.t3d:3:"]);
    assert_has(&folder.err("check docks.t3d --strict"), &["error: ", "Winch_C", "docks.t3d:22:"]);
    assert_eq!(folder.out("check camp.toml --strict"), "1 file checked: 0 errors, 0 warnings\n");
}

#[test]
fn a_warning_that_many_objects_share_is_shown_once() {
    let level = "Begin Actor Class=Actor\nLeaves=3\nEnd Actor\n".repeat(30);
    let outcome = Folder::with(&[("a.t3d", &level)]).run("check a.t3d");
    assert_eq!(outcome.out, "1 file checked: 0 errors, 30 warnings\n");
    assert_eq!(outcome.err.matches("warning: ").count(), 1, "{}", outcome.err);
    assert_has(&outcome.err, &["and 29 more like it"]);
}

#[test]
fn a_path_with_nothing_to_check_fails() {
    let folder = Folder::with(&[CAMP, ("empty/notes.txt", "")]);
    assert_has(&folder.err("check empty"), &["has no `.toml`"]);
    assert_has(&folder.err("check empty/notes.txt"), &["must end in"]);
    assert_has(&folder.err("check camp.ucb"), &["camp.ucb", "cannot read"]);
}
