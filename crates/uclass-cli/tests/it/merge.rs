use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use uclass::Document;

use crate::{Folder, assert_has};

const BASE: &str = "\
# The keep
format = 1

[classes.Sniper]
parent = \"uclass.Actor\"
properties.range = { type = \"f32\", default = 80 }

[templates.Lamp]
class = \"uclass.Actor\"

# It creaks.
[objects.Gate]
class = \"game.Gate\"
values.height = 2 # metres
values.state = { Open = 0.5 }
values.way = [
    [0, 0], # start
    [1, 1],
]
values.width = 3
[objects.Gate.subobjects.Lock]
values.pins = 5

# Looks north.
[objects.Tower]
class = \"uclass.Actor\"
values.stats = { luck = 1, wit = 1 }
";

fn edited(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(BASE.into(), |text: String, (old, new)| {
        if old.is_empty() {
            return text + new;
        }
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

fn without(first: &str, next: &str) -> String {
    let end = if next.is_empty() { BASE.len() } else { BASE.find(next).unwrap() };
    BASE.replace(&BASE[BASE.find(first).unwrap()..end], "")
}

/// The merged text, and the messages if there are conflicts.
fn merge(base: &str, ours: &str, theirs: &str) -> (String, Option<String>) {
    let folder = Folder::with(&[("base", base), ("ours", ours), ("theirs", theirs)]);
    let outcome = folder.run("merge base ours theirs");
    let text = fs::read_to_string(folder.path("ours")).unwrap();
    assert_eq!(outcome.code, i32::from(text.contains("<<<<<<<")), "{}{text}", outcome.err);
    (text, (outcome.code == 1).then_some(outcome.err))
}

/// Each side's changes touch nothing of the other's, so the result has them all, byte for byte.
#[track_caller]
fn assert_merges(ours: &[(&str, &str)], theirs: &[(&str, &str)]) {
    let both = edited(&[ours, theirs].concat());
    assert_eq!(merge(BASE, &edited(ours), &edited(theirs)), (both, None));
}

/// The text as it is after keeping one side of each conflict.
fn resolved(marked: &str, keeps_ours: bool) -> String {
    let mut is_kept = true;
    let keep = |line: &&str| {
        is_kept = match line.trim_end() {
            "<<<<<<< ours" => keeps_ours,
            "=======" => !keeps_ours,
            ">>>>>>> theirs" => true,
            _ => return is_kept,
        };
        false
    };
    marked.split_inclusive('\n').filter(keep).collect()
}

fn document(text: &str) -> Document {
    Document::from_toml("merged.toml", text).unwrap()
}

/// There is one conflict, whichever side is ours. It gives the text as each way of resolving leaves it.
#[track_caller]
fn conflict(ours: &str, theirs: &str, message: &str) -> [String; 2] {
    assert_eq!(merge(BASE, theirs, ours).1.map(|messages| messages.lines().count()), Some(1));
    let (text, messages) = merge(BASE, ours, theirs);
    assert_eq!(messages, Some(format!("conflict: ours: {message}\n")));
    [true, false].map(|keeps_ours| resolved(&text, keeps_ours))
}

const WELL: &str = "\n# Ours.\n[objects.Well]\nclass = \"uclass.Actor\"\nvalues.depth = 9 # dry\n";
const CART: &str = "\n# Theirs.\n[objects.Cart]\nclass = \"uclass.Actor\"\nvalues.load = 2 # hay\n";

#[test]
fn two_new_actors_are_both_kept_with_their_comments() {
    assert_merges(&[("", WELL)], &[("", CART)]);
}

#[test]
fn neighbouring_values_members_and_flags_merge() {
    assert_merges(&[("height = 2", "height = 20")], &[("Open = 0.5", "Open = 1.0")]);
    assert_merges(&[("luck = 1", "luck = 2")], &[("wit = 1", "wit = 3")]);
    assert_merges(&[("default = 80", "default = 90, transient = true")], &[("f32", "f64")]);
    assert_merges(&[("values.width = 3\n", "")], &[("pins = 5", "pins = 6")]);
}

#[test]
fn comments_merge_by_what_they_are_about() {
    assert_merges(&[("# metres", "# feet")], &[("0.5 }", "0.5 } # ajar")]);
    assert_merges(
        &[("height = 2", "height = 4")],
        &[("# metres", "# feet"), ("# It creaks.\n", "")],
    );
    assert_merges(
        &[("[0, 0], # start\n", "[0, 0], # start\n    [5, 5],\n")],
        &[("[1, 1],", "[1, 1], # end")],
    );
    assert_merges(
        &[("", WELL)],
        &[("# The keep", "# The old keep"), ("wit = 1 }\n", "wit = 1 }\n# No more towers.\n")],
    );

    let [ours, theirs] = ["a", "b"].map(|who| {
        edited(&[
            ("# metres", &format!("# {who}")),
            ("creaks.\n", &format!("creaks.\n# Oil it, {who}.\n")),
        ])
    });
    let both = [
        ("# metres", "# a"),
        ("values.height", "# b\nvalues.height"),
        ("creaks.\n", "creaks.\n# Oil it, a.\n# Oil it, b.\n"),
    ];
    assert_eq!(merge(BASE, &ours, &theirs), (edited(&both), None));
}

#[test]
fn the_same_change_is_no_conflict_however_it_is_spelt() {
    let (ours, theirs) =
        (edited(&[("width = 3", "width = 4")]), edited(&[("width = 3", "width = 4.0")]));
    assert_eq!(merge(BASE, &ours, &theirs), (ours.clone(), None));
    assert_eq!(merge("", &ours, &theirs), (ours, None));
}

#[test]
fn a_change_follows_the_other_sides_rename() {
    let rename = [("[objects.Tower]\n", "[objects.Spire]\naliases = [\"Tower\"]\n")];
    assert_merges(
        &rename,
        &[("luck = 1", "luck = 2"), ("width = 3\n", "width = 3\nvalues.x = { ref = \"Tower\" }\n")],
    );
    assert_merges(&[("Lock]\n", "Bolt]\nfrom = \"Lock\"\n")], &[("pins = 5", "pins = 6")]);
}

#[test]
fn only_the_conflict_is_marked_and_it_has_both_values() {
    let ours = edited(&[("height = 2", "height = 3"), ("", WELL)]);
    let theirs = edited(&[("height = 2", "height = 4"), ("width = 3", "width = 8")]);
    let marked = "<<<<<<< ours\nvalues.height = 3 # metres\n=======\nvalues.height = 4 # metres\n>>>>>>> theirs\n";
    let expected =
        edited(&[("values.height = 2 # metres\n", marked), ("width = 3", "width = 8"), ("", WELL)]);
    let message = "conflict: ours: both sides change `height` of `Gate`\n";
    assert_eq!(merge(BASE, &ours, &theirs), (expected, Some(message.into())));
}

#[test]
fn what_cannot_be_mixed_is_a_conflict_between_the_whole_sides() {
    let tower = "[objects.Tower]\n";
    let cases: [(&[_], &[_], _); 6] = [
        (&[("[0, 0]", "[7, 0]")], &[("[1, 1]", "[1, 7]")], "both sides change `way` of `Gate`"),
        (
            &[("Open = 0.5", "Open = 1.0")],
            &[("Open = 0.5", "Shut = 2")],
            "both sides change `state` of `Gate`",
        ),
        (
            &[("= 80", "= 1")],
            &[("= 80", "= 2")],
            "both sides change `default` of the property `game.Sniper.range`",
        ),
        (
            &[("", WELL)],
            &[("", &WELL.replace("depth", "width"))],
            "both sides add `Well`; to keep both, rename one",
        ),
        (
            &[(tower, "[objects.Tower]\nversions.Tower = 1\n"), ("luck", "fortune")],
            &[("wit = 1", "wit = 2")],
            "the sides have values for different versions in `Tower`",
        ),
        (
            &[("[objects.Gate.subobjects.Lock]\nvalues.pins = 5\n", "removed = [\"Lock\"]\n")],
            &[("pins = 5", "pins = 6")],
            "ours deletes `Gate/Lock`, and theirs changes it",
        ),
    ];
    for (ours, theirs, message) in cases {
        let sides = [edited(ours), edited(theirs)];
        let results = conflict(&sides[0], &sides[1], message);
        assert_eq!(results.map(|text| document(&text)), sides.map(|text| document(&text)));
    }
}

#[test]
fn moving_what_the_other_side_changes_is_a_conflict_that_says_so() {
    let moved = without("\n# Looks", "").replace("format = 1", "format = 2")
        + "\n[moved]\nTower = { ref = \"Tower\", file = \"keep.toml\" }\n";
    let (_, message) = merge(BASE, &moved, &edited(&[("luck = 1", "luck = 2")]));
    assert_has(&message.unwrap(), &["ours moves `Tower` away, and theirs changes it"]);
}

#[test]
fn deleting_what_the_other_side_changes_or_now_refers_to_is_a_conflict() {
    let (no_tower, no_gate) = (without("\n# Looks", ""), without("# It creaks", "# Looks"));
    let changed = edited(&[("luck = 1", "luck = 2")]);
    let [ours, theirs] =
        conflict(&no_tower, &changed, "ours deletes `Tower`, and theirs changes it");
    assert_eq!((ours, document(&theirs)), (no_tower, document(&changed)));
    assert_has(&theirs, &["# Looks north.\n[objects.Tower]"]);

    for (deleted, line, target) in [
        (no_gate, "class = \"uclass.Actor\"\nvalues.keys = [{ ref = \"Gate/Lock\" }]", "`Gate`"),
        (without("[templates", "# It creaks"), "template = \"Lamp\"", "the template `Lamp`"),
        (without("[classes", "[templates"), "class = \"Sniper\"", "the class `game.Sniper`"),
    ] {
        let referring = edited(&[("", &format!("\n[objects.Guard]\n{line}\n"))]);
        let message = format!("ours deletes {target}, and theirs now refers to it from `Guard`");
        let [_, kept] = conflict(&deleted, &referring, &message);
        assert_eq!(document(&kept), document(&referring));
        assert_eq!(merge(BASE, &deleted, &edited(&[("", CART)])), (deleted + CART, None));
    }
}

#[test]
fn orders_merge_unless_both_sides_change_them() {
    let level = |names: &str| {
        let entries = names.chars().map(|name| format!("\n[objects.{name}]\nclass = \"Rock\"\n"));
        format!("format = 1\n{}", String::from_iter(entries))
    };
    let base = level("abc");
    assert_eq!(merge(&base, &level("axbc"), &level("ycab")), (level("ycaxb"), None));
    assert_eq!(merge(&base, &level("cba"), &level("axc")), (level("cax"), None));
    let (text, messages) = merge(&base, &level("bac"), &level("acb"));
    assert_has(&messages.unwrap(), &["both sides reorder"]);
    assert_eq!(
        [true, false].map(|side| document(&resolved(&text, side))),
        [level("bac"), level("acb")].map(|text| document(&text))
    );
}

#[test]
fn our_line_endings_and_byte_order_mark_stay() {
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let merged = merge(BASE, &windows(&edited(&[("", WELL)])), &edited(&[("", CART)]));
    assert_eq!(merged, (windows(&edited(&[("", WELL), ("", CART)])), None));
}

#[test]
fn a_malformed_side_is_named_and_changes_nothing() {
    let folder = Folder::with(&[
        ("a", BASE),
        ("b", &edited(&[("", WELL)])),
        ("c", &edited(&[("= 3", "= ")])),
    ]);
    assert_has(
        &folder.err("merge a b c --name keep.toml"),
        &["keep.toml (theirs):20", "nothing was merged"],
    );
    assert_has(&folder.err("merge a b missing"), &["cannot read `missing`"]);
    assert_eq!(fs::read_to_string(folder.path("b")).unwrap(), edited(&[("", WELL)]));
}

#[test]
fn git_merges_through_the_driver_that_the_manual_sets_up() {
    let folder = Folder::with(&[
        ("levels/keep.toml", BASE),
        (".gitattributes", "levels/**/*.toml merge=uclass\n"),
    ]);
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(arguments);
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.current_dir(folder.path("")).output().unwrap().status.success()
    };
    let commit = |branch: &str, text: &str| {
        assert!(git(&["checkout", "-b", branch, "base"]));
        fs::write(folder.path("levels/keep.toml"), text).unwrap();
        assert!(git(&["commit", "-am", branch]));
    };
    let driver = format!("'{}' merge %O %A %B --name %P", env!("CARGO_BIN_EXE_uclass"));
    assert!(git(&["init", "-b", "base"]) && git(&["add", "."]) && git(&["commit", "-m", "base"]));
    commit("cart", &edited(&[("", CART), ("width = 3", "width = 4")]));
    commit("wide", &edited(&[("width = 3", "width = 9")]));
    commit("well", &edited(&[("", WELL)]));
    assert!(!git(&["merge", "cart"]) && git(&["merge", "--abort"]), "a merge by lines conflicts");

    assert!(
        git(&["config", "merge.uclass.driver", &driver]) && git(&["merge", "--no-edit", "cart"])
    );
    let level = || fs::read_to_string(folder.path("levels/keep.toml")).unwrap();
    assert_eq!(level(), edited(&[("", WELL), ("", CART), ("width = 3", "width = 4")]));
    assert!(!git(&["merge", "wide"]));
    assert_has(
        &level(),
        &["<<<<<<< ours\nvalues.width = 4\n=======\nvalues.width = 9\n>>>>>>> theirs\n"],
    );
}

/// A level as the value of each object's properties, each with a comment that is its own.
type Model = BTreeMap<(u8, u8), (u32, u32)>;

fn spelt(model: &Model, random: &mut fastrand::Rng) -> String {
    let mut text = String::from("format = 1\n");
    for object in 0..4 {
        text += &format!("\n[objects.O{object}]\nclass = \"Rock\"\n");
        let (start, separator, end) =
            [("", "values.", ""), ("values = {\n", "", "}\n")][random.usize(..2)];
        let comma = if end.is_empty() { "" } else { "," };
        text += start;
        for ((_, property), (value, comment)) in model.range((object, 0)..(object + 1, 0)) {
            text += &match comment % 2 {
                0 => format!("# c{comment}.\n{separator}p{property} = {value}{comma}\n"),
                _ => format!("{separator}p{property} = {value}{comma} # c{comment}.\n"),
            };
        }
        text += end;
    }
    text
}

#[test]
fn random_edits_lose_no_value_and_no_comment() {
    let mut conflicts = 0;
    for seed in 0..60 {
        let (mut random, mut last) = (fastrand::Rng::with_seed(seed), 0);
        let mut edit = |mut model: Model, count, random: &mut fastrand::Rng| {
            for _ in 0..count {
                let place = (random.u8(..4), random.u8(..4));
                last += 1;
                match (model.get_mut(&place), random.u8(..3)) {
                    (None, _) => _ = model.insert(place, (last, last)),
                    (Some((value, _)), 0) => *value = last,
                    (Some((_, comment)), 1) => *comment = last,
                    _ => _ = model.remove(&place),
                }
            }
            model
        };
        let base = edit(Model::new(), 16, &mut random);
        let sides = [(); 2].map(|()| edit(base.clone(), 4, &mut random));
        let texts = [&base, &sides[0], &sides[1]].map(|model| spelt(model, &mut random));
        let (marked, messages) = merge(&texts[0], &texts[1], &texts[2]);
        conflicts += usize::from(messages.is_some());

        for winner in 0..2 {
            let (text, mut expected) = (resolved(&marked, winner == 0), Model::new());
            for place in (0..16).map(|at| (at / 4, at % 4)) {
                let [old, own, other] =
                    [&base, &sides[winner], &sides[1 - winner]].map(|model| model.get(&place));
                let value = |side: Option<&(u32, u32)>| side.map(|(value, _)| *value);
                let Some(&kept) = (if value(own) == value(old) { other } else { own }) else {
                    continue;
                };
                expected.insert(place, kept);
                for (_, comment) in [own, other]
                    .into_iter()
                    .flatten()
                    .filter(|new| Some(new.1) != old.map(|old| old.1))
                {
                    assert!(
                        text.contains(&format!("# c{comment}.")),
                        "seed {seed}: {comment}\n{text}"
                    );
                }
            }
            assert_eq!(document(&text), document(&spelt(&expected, &mut random)), "seed {seed}");
        }
    }
    assert!((10..50).contains(&conflicts), "{conflicts}");
}
