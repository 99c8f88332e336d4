use crate::*;

#[test]
fn classes_are_listed_under_their_bases() {
    let listing = Folder::with(&[CAMP]).out("classes --load camp.toml");
    assert_has(&listing, &["uclass.Object\n  uclass.Actor\n    game.Tent (defined in data)\n"]);
}

#[test]
fn one_class_is_shown_with_its_defaults() {
    let folder = Folder::with(&[CAMP]);
    assert_has(
        &folder.out("classes Tent --load camp.toml"),
        &["  beds: u32 = 2", "  tags: Vec<Name> = []"],
    );
    assert_has(&folder.err("classes Actr"), &["Actr", "`Actor`"]);
}

#[test]
fn the_schema_covers_the_classes_of_a_file() {
    let folder = Folder::with(&[CAMP]);
    assert!(folder.json("schema")["$schema"].is_string());
    assert!(!folder.out("schema").contains("beds"));
    assert_has(&folder.out("schema --load camp.toml"), &["beds"]);
}

#[test]
fn an_unknown_class_points_to_the_option_that_loads_a_file() {
    let message = Folder::with(&[CAMP]).err("classes Tent");
    assert_has(&message, &["there is no class `Tent`", "`--load FILE`"]);
    assert!(!message.contains("register"), "{message}");
}
