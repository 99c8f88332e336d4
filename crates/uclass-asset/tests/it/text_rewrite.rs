//! Saving over a text.

use uclass_asset::__private::rewrite;
use uclass_asset::{Data, Document, MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, ObjectEntry, Values};

use crate::random_documents::Random;
use crate::text_format::{SAMPLE, WRAPS, nested, read};
use crate::text_styles::restyle;

fn save(old: &str, document: &Document) -> String {
    let same_class = |old: &str, new: &str| new.strip_prefix("game.") == Some(old);
    rewrite("test.toml", old, document, &same_class)
        .unwrap_or_else(|error| panic!("{error}\n\nsaving\n{}\nover\n{old}", document.to_toml()))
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
        check(&format!("\n format = 1\n-save_game.x = {old}\n+save_game.x = {new}"));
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
 format = 1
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
 format = 1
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
    for (old, cause) in [("format = 1\nx = [", "unclosed"), ("format = 2", "format 2")] {
        let error = rewrite("a.toml", old, &Document::default(), &|_, _| false).unwrap_err();
        assert!(error.diagnostics()[0].message().contains(cause), "{error}");
    }
    assert_eq!(save("", &read(SAMPLE)), SAMPLE);
}

#[test]
fn the_deepest_documents_are_saved_over() {
    let [lists, tables] = WRAPS.map(|wrap| nested(MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, wrap));
    let shallower = nested(MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH - 1, WRAPS[1]).to_toml();
    for old in [&*shallower, &lists.to_toml(), "objects = { o = {} }"] {
        assert_eq!(read(&save(old, &lists)), lists);
        assert_eq!(read(&save(old, &tables)), tables);
    }
}

fn shake<T>(list: &mut Vec<T>, random: &mut Random, new: Option<T>) {
    if !list.is_empty() && random.one_in(4) {
        let taken = list.remove(random.below(list.len()));
        if random.one_in(2) {
            list.insert(random.below(list.len() + 1), taken);
        }
    }
    if let Some(new) = new.filter(|_| random.one_in(4)) {
        list.insert(random.below(list.len() + 1), new);
    }
}

fn unused_name<T>(list: &[T], name: fn(&T) -> &str, random: &mut Random) -> Option<String> {
    Some(random.name()).filter(|new| list.iter().all(|it| name(it) != new))
}

fn change_data(data: &mut Data, random: &mut Random) {
    match data {
        _ if random.one_in(8) => *data = random.data(2),
        Data::Table(values) => change_values(values, random),
        Data::List(list) => {
            list.iter_mut().for_each(|it| change_data(it, random));
            let new = if random.one_in(2) { random.data(1) } else { Data::Table(random.values(0)) };
            shake(list, random, Some(new));
        }
        _ => {}
    }
}

fn change_values(values: &mut Values, random: &mut Random) {
    values.retain(|_, _| !random.one_in(6));
    values.values_mut().for_each(|data| change_data(data, random));
    if random.one_in(4) {
        values.extend(random.values(1));
    }
}

fn change_objects(objects: &mut Vec<ObjectEntry>, random: &mut Random) {
    for object in &mut *objects {
        if random.one_in(8) {
            *object = random.object(object.name.clone(), 1);
        }
        change_values(&mut object.values, random);
        change_objects(&mut object.subobjects, random);
    }
    let new = unused_name(objects, |it| &it.name, random).map(|name| random.object(name, 1));
    shake(objects, random, new);
}

fn change(document: &mut Document, random: &mut Random) {
    for class in &mut document.classes {
        let new =
            unused_name(&class.properties, |it| &it.name, random).map(|it| random.property(it));
        shake(&mut class.properties, random, new);
        change_values(&mut class.defaults.values, random);
        change_objects(&mut class.defaults.subobjects, random);
    }
    let new = unused_name(&document.classes, |it| &it.name, random).map(|it| random.class(it));
    shake(&mut document.classes, random, new);
    change_objects(&mut document.templates, random);
    change_objects(&mut document.root.subobjects, random);
}

/// `document` with integers in place of the floats that equal them.
fn meaning(mut document: Document) -> Document {
    fn data(it: &mut Data) {
        match it {
            Data::Float(float) if (*float as i64 as f64).to_bits() == float.to_bits() => {
                *it = Data::Int(*float as i64);
            }
            Data::List(list) => list.iter_mut().for_each(data),
            Data::Table(table) => table.values_mut().for_each(data),
            _ => {}
        }
    }
    fn object(it: &mut ObjectEntry) {
        it.values.values_mut().for_each(data);
        it.subobjects.iter_mut().for_each(object);
    }
    for class in &mut document.classes {
        class.properties.iter_mut().flat_map(|it| &mut it.default).for_each(data);
        object(&mut class.defaults);
    }
    document.templates.iter_mut().chain([&mut document.root]).for_each(object);
    document.save_game.iter_mut().flat_map(Values::values_mut).for_each(data);
    document
}

#[test]
fn any_document_saves_over_any_style() {
    let seeds = std::env::var("UCLASS_SEEDS").map_or(250, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let random = &mut Random::new(seed);
        let mut document = random.document();
        let old = restyle(&document.to_toml(), random);
        assert_eq!(read(&old), document, "seed {seed}:\n{old}");
        assert_eq!(save(&old, &document), old, "seed {seed}");

        if random.one_in(8) {
            document = random.document()
        } else {
            change(&mut document, random)
        }
        let new = save(&old, &document);
        assert_eq!(meaning(read(&new)), meaning(document), "seed {seed}:\n{old}\n\n{new}");
        assert!(new.parse::<toml::Table>().is_ok(), "seed {seed}:\n{new}");
        assert!(new.trim_start_matches('\u{feff}').starts_with("# top"), "seed {seed}");
        assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'), "seed {seed}");
    }
}

#[test]
fn moving_objects_loses_no_comment() {
    for seed in 0..150 {
        let random = &mut Random::new(seed);
        let mut document = random.document();
        let old = restyle(&document.to_toml(), random);
        document.root.subobjects.reverse();
        document.root.subobjects.iter_mut().for_each(|it| it.subobjects.reverse());
        document.classes.iter_mut().for_each(|it| it.properties.reverse());
        let new = save(&old, &document);
        assert_eq!(read(&new), document, "seed {seed}");
        assert_eq!(new.matches("# c").count(), old.matches("# c").count(), "seed {seed}:\n{new}");
    }
}
