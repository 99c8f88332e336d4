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

#[test]
fn a_transform_that_a_spawn_would_refuse_is_an_error_where_it_is_written() {
    let level = "format = 1
classes.Mast.parent = 'Actor'
classes.Mast.subobjects.Top.class = 'SceneComponent'
classes.Mast.subobjects.Top.values.relative_transform.rotation = [0, 0, 0, 0]
templates.Far = { class = 'Actor', values.rootless_transform.scale = [inf, 1, 1] }
objects.Heir.class = 'Mast'
[objects.A]
class = 'Actor'
values.rootless_transform.location = [nan, 0, 0]
subobjects.Body.class = 'SceneComponent'
subobjects.Body.values.relative_transform.location = [1, 0, 0]
subobjects.Body.values.relative_transform.rotation = [0, 0, 90]
subobjects.Good = { class = 'SceneComponent', values.relative_transform.rotation = [0, 0, 0.707, 0.707] }
";
    let folder = Folder::with(&[("a.toml", level)]);
    folder.out("convert a.toml b.ucb");
    let faults = [
        "`Mast/Top`: `relative_transform.rotation`",
        "`Far`: `rootless_transform.scale` is [inf, 1.0, 1.0], which is not finite",
        "`A`: `rootless_transform.location`",
        "`A/Body`: `relative_transform.rotation` is [0.0, 0.0, 90.0, 1.0], which is not a unit",
    ];
    for line in ["check a.toml", "check b.ucb --strict"] {
        let outcome = folder.run(line);
        assert_has(&outcome.err, &faults);
        assert_eq!((outcome.code, &*outcome.out), (1, "1 file checked: 4 errors, 0 warnings\n"));
    }
    assert_has(&folder.err("check a.toml"), &["a.toml:4:", "a.toml:5:", "a.toml:9:", "a.toml:12:"]);
    for line in ["tree a.toml", "run a.toml --frames 1"] {
        let outcome = folder.run(line);
        assert_eq!(outcome.code, 0, "{}", outcome.err);
        assert_has(&outcome.err, &["warning: a.toml:4:", "and 3 more"]);
    }
}

#[test]
fn a_file_has_one_name_in_all_messages() {
    let level = "Begin Actor Class=Actor\nInitialLifeSpan=long\nEnd Actor";
    let folder = Folder::with(&[("yard.t3d", level), ("Game.ini", "[Nothing]\nA=1")]);
    let messages = folder.run("check .").err;
    assert_eq!(messages.matches("yard.t3d").count(), 2, "{messages}");
    assert!(messages.contains("Game.ini") && !messages.contains("./"), "{messages}");
}

#[test]
fn a_path_is_followed_upwards_but_a_foreign_file_is_not_quoted() {
    let level = ("levels/a.toml", "format = 1\nimports = ['../camp.toml', '../private.toml']");
    let folder = Folder::with(&[CAMP, level, ("private.toml", "token = 'made-up'")]);
    let message = folder.run("check levels").err;
    assert_has(&message, &["`format` is missing", "private.toml"]);
    assert!(
        !["token", "made-up", "camp.toml"].iter().any(|part| message.contains(part)),
        "{message}"
    );
}

#[test]
fn a_copy_file_is_t3d_unless_it_is_a_backup() {
    let clip = ("clip.copy", "Begin Actor Class=Actor Name=A\nEnd Actor");
    let folder = Folder::with(&[clip, ("level.toml.copy", "format = 1")]);
    assert_eq!(folder.out("check ."), "1 file checked: 0 errors, 0 warnings\n");
}
