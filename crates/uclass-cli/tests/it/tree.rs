use serde_json::json;

use crate::*;

#[test]
fn json_lists_each_object_once_with_its_class_and_place() {
    let tree = Folder::with(&[DOCKS]).json("tree docks.t3d --json");
    let objects = tree["objects"].as_array().unwrap().iter();
    let rows =
        objects.map(|it| json!([it["path"], it["class"], it["actor"], it["world_location"]]));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            json!([["Winch_1"], "/Game/Winch.Winch_C", true, [100.0, 0.0, 5.0]]),
            json!([
                ["Winch_1", "Rope End"],
                "/Script/Engine.CableComponent",
                false,
                [70.0, 0.0, 5.0]
            ]),
            json!([["Winch_1", "Base"], "uclass.SceneComponent", false, [100.0, 0.0, 5.0]]),
            json!([["Winch_1", "Easing"], "/Script/Engine.CurveFloat", false, null]),
            json!([["Barrel"], "/Script/Engine.Brush", true, [0.0, -8.0, 0.0]]),
        ]
    );
    assert_eq!(
        tree["objects"][0]["properties"],
        json!({"Load": {"ref": "Barrel"}, "Pull Rate": 1.5, "root": {"ref": "Winch_1/Base"}})
    );
}

#[test]
fn the_text_shows_classes_and_what_each_object_overrides() {
    assert_eq!(
        Folder::with(&[CAMP]).out("tree camp.toml"),
        "\
class Tent: Actor
  property beds: u32 = 2
  Pole: SceneComponent
North: game.Tent at (1, 2, 3)
  beds = 4
  Pole: uclass.SceneComponent at (1, 2, 3)
    relative_transform = { location = [1, 2, 3] }
South: game.Tent at (0, 0, 0)
  initial_life_span = 0.5
  Pole: uclass.SceneComponent at (0, 0, 0)
"
    );
}

#[test]
fn the_graph_has_subobjects_and_references() {
    assert_has(
        &Folder::with(&[DOCKS]).out("tree docks.t3d --dot"),
        &[
            r#"n1 [label="Rope End\n/Script/Engine.CableComponent"];"#,
            "n0 -> n1;",
            "n0 -> n4 [style=dashed",
        ],
    );
}

#[test]
fn text_from_a_file_stays_text_in_every_output() {
    let level = "Begin Actor Class=\"C\\x1b[2J\" Name=\"\\\"]; x [\\\\N&lt;\\x9b\\u202e\"\n\
                 Key\x07=\"\\x1b]0;title\\nformat = 2\"\nEnd Actor";
    let folder = Folder::with(&[("odd.t3d", level), ("none.toml", "format = 1")]);
    for line in [
        "tree odd.t3d",
        "tree odd.t3d --json",
        "tree odd.t3d --dot",
        "check odd.t3d",
        "diff none.toml odd.t3d",
        "run odd.t3d --frames 1 --trace",
        "convert odd.t3d odd.toml",
    ] {
        // With colour on, since without it every escape sequence is stripped anyway.
        let output = folder.command(line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains("[2J") || line.starts_with("run"), "{line}: {said}");
        for active in ["\x1b[2J", "\x1b]", "\x07", "\u{9b}", "\u{202e}"] {
            assert!(!said.contains(active), "{line}: {said:?}");
        }
    }
    let tree = folder.json("tree odd.toml --json");
    assert_eq!(tree["objects"][0]["path"], json!(["\"]; x [\\N&lt;\u{9b}\u{202e}"]));
    assert_eq!(tree["objects"][0]["properties"], json!({"Key\x07": "\x1b]0;title\nformat = 2"}));
    assert_has(&folder.out("tree odd.t3d --dot"), &[r#"[label="\"]; x [\\N&amp;lt;\\u{9b}"#]);
}

#[test]
fn actors_are_where_a_world_puts_them() {
    use uclass::prelude::*;

    let level = "format = 1
imports = ['camp.toml']
objects.A = { class = 'Tent', values.rootless_transform.location = [4, 0, 0] }
objects.B = { class = 'Tent', subobjects.Pole.values.attach_parent = { ref = 'A/Pole' } }
[objects.C]
class = 'Tent'
values.rootless_transform.location = [4, 0, 0]
subobjects.Pole.values.relative_transform.location = [0, 7, 0]";
    let folder = Folder::with(&[CAMP, ("a.toml", level)]);
    let (mut objects, world) = World::for_test();
    let level = world.load_level(&mut objects, folder.path("a.toml")).unwrap().root();
    let actors = level.level_actors::<Actor>(&objects);
    let played: Vec<_> = actors.map(|it| it.actor_transform(&objects).unwrap().location).collect();
    assert_eq!(played, [[4.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 7.0, 0.0]]);

    let tree = folder.json("tree a.toml --json");
    let rows = tree["objects"].as_array().unwrap().iter().filter(|it| it["actor"] == true);
    assert_eq!(json!(rows.map(|it| &it["world_location"]).collect::<Vec<_>>()), json!(played));
    assert_has(&folder.out("tree a.toml"), &["Pole: uclass.SceneComponent at (4, 0, 0)"]);
}

#[test]
fn an_object_in_another_file_is_written_as_the_api_takes_it() {
    let level = "format = 1
objects.A = { class = 'Actor', values.owner = { ref = 'North', file = 'camp.toml' } }";
    let tree = Folder::with(&[CAMP, ("a.toml", level)]).out("tree a.toml");
    assert_has(&tree, &["owner = @camp.toml#North"]);
}
