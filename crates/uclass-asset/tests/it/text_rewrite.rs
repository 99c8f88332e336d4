//! Saving over a text.

use uclass_asset::{Document, MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH};

use crate::text_format::{SAMPLE, WRAPS, nested, read};

pub fn save(old: &str, document: &Document) -> String {
    let same_class = |old: &str, new: &str| new.strip_prefix("game.") == Some(old);
    document.to_toml_over("test.toml", old, same_class).unwrap_or_else(|error| {
        panic!("{error}\n\nsaving\n{}\nover\n{old}", document.to_toml().unwrap())
    })
}

/// Each line of `diff` starts with `-` if it is only in the old text, `+` if only in the new, and
/// otherwise with a space.
#[track_caller]
fn check(diff: &str) {
    let side = |other| {
        let lines = diff.lines().skip(1).filter(|line| !line.starts_with(other));
        lines.map(|line| format!("{}\n", line.get(1..).unwrap_or(""))).collect::<String>()
    };
    let (old, new) = (side('+'), side('-'));
    let saved = save(&old, &read(&new));
    assert!(saved == new, "expected\n{new}\nbut got\n{saved}");
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(save(&windows(&old), &read(&new)), windows(&new));
}

#[test]
fn other_spellings_of_the_same_stay() {
    let old = "format = 1\nimports = []\n[classes.A]\nparent = 'Hero'\nabstract = false\n\
               properties.p = { type = 'f32', range = [0, 1_0], shared = false, doc = '' }\n\
               [root]\n[objects.B]\nvalues.a.x = 5\nclass = 'Hero'\nvalues.a.y = 2.00\n\
               versions.Hero = 0x2\n[objects.C]\ntemplate.ref = 'T'\n[objects.C.values]\n";
    let new = old.replace("'Hero'", "'game.Hero'").replace(".Hero = 0x2", ".'game.Hero' = 2");
    assert_eq!(save(old, &read(&new.replace("= 5", "= 5.0").replace("2.00", "2"))), old);
}

#[test]
fn numbers_that_only_look_equal_change() {
    for (old, new) in [("0", "-0.0"), ("9007199254740993", "9007199254740992.0"), ("nan", "-nan")] {
        check(&format!("\n format = 2\n-save_game.x = {old}\n+save_game.x = {new}"));
    }
    check("\n-format = 1.0\n+format = 1");
}

#[test]
fn a_changed_value_changes_its_line() {
    check(
        r#"
 format = 1
 [objects.A]
-class = 'Hero'  # who
+class = "game.Boss"  # who
 values.z   = 0x10
-values.a   = 1.50 # why
+values.a   = 2.5 # why
-values.pos = {y=1e0,x=2} # where
+values.pos = {y=1e0,x=3} # where
-values.mood = "Calm" # how
+values.mood = { Burning = 2 } # how"#,
    );
}

#[test]
fn comments_follow_their_elements() {
    check(
        r#"
 format = 2
 [save_game]
 list = [ # head
-  1, # one
+  # about four
+  0x4, # four
   # about two
   2, # two
-  3, # three
+  30, # three
-  # about four
-  0x4, # four
+  5,
   # end
 ]
-zeros = [0, # x
+zeros = [1, # x
   0, # y
   0] # z
-flat = [1, 2]
+flat = [0, 1, 2, 3]
-table = { b = 1, c = 2 }
+table = { a = 0, b = 1, d = 3 }"#,
    );
}

#[test]
fn new_things_go_to_their_place() {
    check(
        r#"
 # The level.
 format = 1
+imports = ["a.toml"]
+
+[classes.K]
+parent = "Object"
+properties.p = { type = "f32" }

 # --- Objects ---

+[objects.First]
+
 # About A.
 [objects.A]
 class = "K"
+values.a = 1
 values.b = 2
+values.c.x = 3
 # values.old = 4
+[objects.A.subobjects.Gun]
+values.ammo = 3
+
+[objects.B]
+[objects.B.subobjects.Gun]

 [objects.C.values]
 x = 1
+y = 2
+
+[save_game]"#,
    );
}

#[test]
fn what_is_removed_takes_only_its_own_comments() {
    check(
        r#"
 # The level.
 format = 1

 # --- Objects ---

-# About A.
-[objects.A] # A
-values.a = 1
-
-# Inside A.
-
-values.b = 1
-[objects.A.subobjects.Gun]
-
 # About B.
 [objects.B]
-# About a.
-values.a = 1 # a
 values.b = 2
-
-[objects.C]"#,
    );
    check("\n # The level.\n-[objects.A]\n+format = 1");
}

#[test]
fn entries_move_with_their_comments() {
    check(
        r#"
 format = 1

 [classes.K]
 parent = "Object"
-properties.a = { type = "f32" } # a
 properties.b.type = 'f32' # b
+properties.a = { type = "f32" } # a

-# About A.
-[objects.A]
-[objects.A.subobjects.Gun] # gun
-
 # About B.
 [objects.B]
 values.x = 0x1
+
+# About A.
+[objects.A]
+[objects.A.subobjects.Gun] # gun"#,
    );
}

#[test]
fn an_entry_that_changes_its_style_keeps_its_comments() {
    check(
        r#"
 format = 1
 [objects]
-# About A.
-A = { class = "K" } # A

 [objects.B]
+
+# About A.
+# A
+[objects.A]
+class = "K""#,
    );
}

#[test]
fn lists_of_headers_stay_so() {
    check(
        r#"
 format = 2
-[[save_game.timers]] # first
-time = 1
 [[save_game.timers]] # second
 time = 2
+[[save_game.timers]]
+time = 3"#,
    );
}

#[test]
fn a_text_that_cannot_be_understood_is_not_touched() {
    for (old, cause) in [("format = 1\nx = [", "unclosed"), ("format = 3", "format 3")] {
        let error = Document::default().to_toml_over("a.toml", old, |_, _| false).unwrap_err();
        assert!(error.diagnostics()[0].message().contains(cause), "{error}");
    }
    assert_eq!(save("", &read(SAMPLE)), SAMPLE);
}

#[test]
fn the_deepest_documents_are_saved_over() {
    let [lists, tables] = WRAPS.map(|wrap| nested(MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, wrap));
    let shallower = nested(MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH - 1, WRAPS[1]).to_toml().unwrap();
    for old in [&*shallower, &lists.to_toml().unwrap(), "objects = { o = {} }"] {
        assert_eq!(read(&save(old, &lists)), lists);
        assert_eq!(read(&save(old, &tables)), tables);
    }
}

#[test]
fn a_file_gets_the_oldest_format_that_holds_it_and_a_text_keeps_a_newer_one() {
    let read = |text| Document::from_toml("a.toml", text).unwrap();
    let over = |new: &Document, old| new.to_toml_over("a.toml", old, |a, b| a == b).unwrap();
    let (first, second) = ("format = 1 # old\n", "format = 2 # old\n");
    let plain = read(second);
    assert_eq!([first, second].map(|old| over(&plain, old)), [first, second]);
    assert_eq!((&*plain.to_toml().unwrap(), plain.to_binary().unwrap()[8]), ("format = 1\n", 1));

    for new in ["\n[moved]\n\"A/B\" = { ref = \"B\" }\n", "\n[save_game]\ncomplete = true\n"] {
        let text = format!("{second}{new}");
        let document = Document::from_toml("a.toml", &text).unwrap();
        assert_eq!(over(&document, first), text);
        let binary = document.to_binary().unwrap();
        assert_eq!((binary[8], Document::from_binary("a.ucb", &binary).unwrap()), (2, document));
    }
}
