//! What the text format refuses, and where it points.

use uclass_asset::tools::{Key, locate};
use uclass_asset::{Diagnostic, Document, FileError, MemoryFiles, Severity};

use crate::random_documents::Random;
use crate::text_format::SAMPLE;

fn lines(error: &FileError) -> String {
    let lines = error.diagnostics().iter().map(|it| {
        let (line, column) = it.position().expect("every fault has a position");
        format!("{line}:{column} {}\n", it.message())
    });
    lines.collect()
}

fn faults(text: &str) -> String {
    lines(&Document::from_toml("test.toml", text).unwrap_err())
}

#[test]
fn every_fault_is_reported_once() {
    let text = r#"format = 1
import = []
[classes.A]
health = 3
properties.x = { default = 1, range = [1], sharde = true }
[objects.B]
clas = "A"
health = 3
loose = 1
aliases = ["a", 2]
versions = { game.Hero = 2, B = -1 }
values.when = 2020-01-01
values.big = 18446744073709551615
values.huge = 1e999
values.word = hello
values.ref = 1
values.foe = { ref = "A", x = 1 }
values.no = { none = false }
values.big = 2
values.open = [1, 2
[objects.C
class = "A"
[objects.D]
class = "A"
template = "T"
from =
[root.subobjects]
"#;
    let expected = r#"2:1 `import` is not a key of a file; did you mean `imports`?
3:10 the class `A` needs a `parent`, such as `parent = "Object"`
4:1 `health` is not a key of a class; properties go under `defaults`, as in `defaults.health`
5:12 the property `x` needs a `type`, such as `type = "f32"`
5:39 `range` must be two numbers, as in `range = [0, 100]`
5:44 `sharde` is not a key of a property; did you mean `shared`?
7:1 `clas` is not a key of an object; did you mean `class`? Properties go under `values`
8:1 `health` is not a key of an object; properties go under `values`, as in `values.health`
9:9 `loose` must be `true` or `false`, but is an integer
10:17 this element must be a string, but is an integer
11:14 put the class in quotes: `"game.Hero"`
11:33 a version is from 0 to 4294967295
12:15 a value cannot be a date or a time; put it in quotes
13:14 this integer is beyond TOML's 64 signed bits; write it in decimal, in quotes
14:15 this float is too large for 64 bits; infinity is `inf`
15:15 string values must be quoted; expected literal string
16:8 `ref` is a keyword: a reference is `{ ref = "path" }`, with at most a `file = "path"` more; a property or member of that name is `_ref`
17:16 `ref` is a keyword: a reference is `{ ref = "path" }`, with at most a `file = "path"` more; a property or member of that name is `_ref`
18:15 `none` is a keyword: `None` is `{ none = true }`, with nothing more; a property or member of that name is `_none`
19:8 `big` is already defined
20:15 unclosed array; expected `]`
21:1 unclosed table; expected `]`
25:12 `D` has both a `class` and a `template`; keep one, as a template has its own class
26:7 a value is missing
27:7 the root's subobjects go under `objects`, as in `[objects.Name]`
"#;
    assert_eq!(faults(text), expected);
    assert_eq!(faults(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
}

#[test]
fn a_fault_shows_its_line() {
    let error = Document::from_toml("a.toml", "format = 1\r\nimports = 'é'\r\n").unwrap_err();
    let shown = error.to_string();
    assert!(shown.contains("a.toml:2:11") && shown.contains("2 | imports = 'é'\n"), "{shown}");
}

#[test]
fn the_format_is_checked_first() {
    let missing = "1:1 `format` is missing; add `format = 1` as the first line\n";
    assert_eq!(faults(""), missing);
    assert_eq!(faults("\u{feff}[objects.A]"), missing);
    assert_eq!(faults("format = 0"), "1:10 `format` must be 1 or 2\n");
    let newer = "1:10 the file has format 3, and this program reads up to format 2\n";
    assert_eq!(faults("format = 3\nnovelty = @\n[[["), newer);
}

#[test]
fn a_key_of_format_2_asks_for_that_number() {
    let moved = "moved.A = { ref = 'B/A' }";
    let fault = "2:1 format 1 has no `moved`; write `format = 2`\n";
    assert_eq!(faults(&format!("format = 1\n{moved}")), fault);
    assert_eq!(faults(moved), "1:1 `format` is missing; add `format = 2` as the first line\n");
    let fault = "3:11 format 1 has no `edits`; write `format = 2`\n";
    assert_eq!(faults("format = 1\nsave_game.files = {}\nsave_game.edits = 1"), fault);
}

#[test]
fn what_other_programs_do_to_a_text_is_named() {
    assert_eq!(
        faults("format = 1\r[objects.A]\rclass = 'B'\r"),
        "1:12 a line ends in CR alone; save the file with LF or CRLF line ends\n"
    );
    assert_eq!(
        faults("format = '1'"),
        "1:10 `format` must be the integer 1 or 2, but is a string\n"
    );
    for (line, cause) in [
        ("root.values.x =\u{a0}1", "U+00A0 only looks like a space"),
        ("root.values.x\u{3000}= 1", "U+3000 only looks like a space"),
        ("root.class = \u{201c}Actor\u{201d}", "U+201C only looks like a quote"),
        ("```toml", "Markdown's fence"),
        ("root.values.x = \u{2212}1", "U+2212 only looks like a minus sign"),
    ] {
        let found = faults(&format!("format = 1\r\n{line}\r\n"));
        assert!(found.starts_with("2:") && found.contains(cause), "{found}");
    }
    assert!(!faults("format = 1\nroot.class = \"a\u{a0}b").contains("U+"));
}

#[test]
fn a_merge_conflict_is_named() {
    let conflict = "<<<<<<< HEAD\nvalues.x = 1\n=======\nvalues.x = 2\n>>>>>>> theirs\n";
    let message = "3:1 the file has an unresolved merge conflict; \
                   keep one side and delete the lines that mark it\n";
    assert_eq!(faults(&format!("format = 1\n[root]\n{conflict}")), message);
    let quoted = format!("format = 1\n[root]\nclass = '''\n{conflict}'''\nloose = yes");
    assert!(faults(&quoted).starts_with("10:9 "));
}

#[test]
fn no_nesting_overflows_the_stack() {
    let dotted = "a.".repeat(100);
    for unit in ["[", "{a=", "[{a=", &format!("{{{dotted}a=")] {
        let text = format!("format = 1\nsave_game.x = {}", unit.repeat(200_000 / unit.len()));
        assert!(faults(&text).contains("nested too deeply"), "{unit}");
    }
    let key = "a.".repeat(100_000);
    for text in [format!("save_game.{key}a = 1"), format!("[objects.{key}a]")] {
        assert!(faults(&text).contains("nested too deeply"));
    }
}

#[test]
fn columns_count_characters_along_a_long_line() {
    let text = format!("format = 1\nimports = [{}]", "'é', 1, ".repeat(5000));
    let error = Document::from_toml("", &text).unwrap_err();
    let positions = error.diagnostics().iter().map(|it| it.position().unwrap());
    assert!(positions.eq((0..5000).map(|at| (2, 17 + 8 * at))));
}

#[test]
fn damaged_text_that_another_parser_refuses_is_refused() {
    let pieces =
        ["[", "]", "{", "}", "=", ",", ".", "\"", "'", "\n", "\r", "#", " ", "é", "1", "\\"];
    for seed in 0..3000 {
        let mut random = Random::new(seed);
        let mut text = SAMPLE.to_owned();
        for _ in 0..=random.below(2) {
            let at = text.floor_char_boundary(random.below(text.len()));
            let end = text.floor_char_boundary(at + random.below(3));
            text.replace_range(at..end, pieces[random.below(pieces.len())]);
        }
        match (Document::from_toml("", &text), text.parse::<toml::Table>()) {
            (Ok(_), Ok(_)) => {}
            (Ok(_), Err(error)) => panic!("seed {seed} was read, despite {error}"),
            (Err(error), _) => assert!(!lines(&error).is_empty() && !error.to_string().is_empty()),
        }
    }
}

#[test]
fn other_encodings_are_refused_with_their_line() {
    let fault = |bytes: &[u8]| {
        let files = MemoryFiles::new();
        files.insert("a.toml", bytes);
        lines(&Document::read(&files, "a.toml").unwrap_err())
    };
    assert_eq!(
        fault(b"format = 1\n# caf\xe9 noir\n"),
        "2:6 the file is not valid UTF-8 here; save it as UTF-8\n"
    );
    assert!(fault(b"\xff\xfea\0\n\0\0\xd8a\0").starts_with("2:1 the file is not valid UTF-16"));
    assert!(fault(b"\xff\xfea\0b").starts_with("1:2 the file is not valid UTF-16"));
    assert!(fault(b"f\0o\0").contains("UTF-16 without a byte order mark"));
    assert!(fault(b"\xff\xfe\0\0f\0\0\0").starts_with("1:1 the file holds a NUL"));
}

#[test]
fn keys_lead_to_positions() {
    let cases = [
        ("objects Watchman subobjects Gun values ammo", Some((25, 15))),
        ("imports 0", Some((2, 12))),
        ("classes Sniper defaults health", Some((7, 19))),
        ("objects Watchman values ref", Some((22, 8))),
        ("objects Watchman values stats missing", Some((23, 8))),
        ("objects Watchman", Some((17, 10))),
        ("objects Cart values route 1 pause", Some((32, 15))),
        ("objects Cart values route 1", Some((32, 5))),
        ("nothing", None),
    ];
    let faults = cases.map(|(keys, _)| {
        let key = |it: &str| it.parse().map_or_else(|_| Key::Name(it.into()), Key::Index);
        Diagnostic::new(Severity::Warning, "", keys).at(keys.split(' ').map(key).collect())
    });
    let files = MemoryFiles::new();
    files.insert("a.toml", SAMPLE);
    let located = locate(&files, "a.toml", faults.into());
    assert_eq!(located.iter().map(|it| (it.message(), it.position())).collect::<Vec<_>>(), cases);
}

#[test]
fn a_slip_in_a_header_gets_what_was_meant() {
    let text = "format = 1
[classes.Spider]
parent = 'Object'
[classes.Spider.values]
[classes.Spidr.defaults]
[objects.Ann.defaults]";
    let expected = r#"4:17 `values` is not a key of a class; did you mean `defaults`?
5:10 the class `Spidr` needs a `parent`, such as `parent = "Object"`; did you mean `Spider`?
6:14 `defaults` is not a key of an object; did you mean `values`?
"#;
    assert_eq!(faults(text), expected);
}
