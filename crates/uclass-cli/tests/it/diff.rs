use crate::*;

#[test]
fn the_format_and_the_spelling_of_a_number_make_no_difference() {
    let folder = Folder::with(&[DOCKS, CAMP, ("floats.toml", &CAMP.1.replace("[1, 2", "[1.0, 2"))]);
    folder.out("convert docks.t3d docks.ucb");
    assert_eq!(folder.out("diff docks.t3d docks.ucb"), "");
    assert_eq!(folder.out("diff camp.toml floats.toml"), "");
}

#[test]
fn differences_are_listed_by_object_and_property() {
    let changed = CAMP.1.replace("default = 2", "default = 3").replace("2, 3]", "2, 4]");
    let changed = changed.replace("values.beds = 4\n", "").replace("South", "West");
    let outcome = Folder::with(&[CAMP, ("b.toml", &changed)]).run("diff camp.toml b.toml");
    assert_eq!(outcome.code, 1);
    assert_eq!(
        outcome.out,
        r#"~ property Tent.beds
    - (default) = 2
    + (default) = 3
~ object North
    - beds = 4
~ object North/Pole
    - relative_transform.location = [1, 2, 3]
    + relative_transform.location = [1, 2, 4]
- object South
    - (class) = "Tent"
    - initial_life_span = 0.5
+ object West
    + (class) = "Tent"
    + initial_life_span = 0.5
"#
    );
}

#[test]
fn the_order_of_objects_counts() {
    let level =
        |a, b| format!("format = 1\nobjects.{a}.class = 'Actor'\nobjects.{b}.class = 'Actor'");
    let folder = Folder::with(&[("a.toml", &level("A", "B")), ("b.toml", &level("B", "A"))]);
    let outcome = folder.run("diff a.toml b.toml");
    assert_eq!((outcome.code, &*outcome.out), (1, "~ file\n    ~ B now comes before A\n"));
}
