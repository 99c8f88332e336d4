use std::fs;
use std::process::Command;

const INDEX: (&str, &str) = (
    "expected.json",
    r#"{"a.ini": {"sections": 1, "list_lengths": {"A": {"K": 2}}}, 
        "b.t3d": {"actors": 1, "other_objects": 0, "world_locations": {"B": [0, 0, 5]}}}"#,
);
const MATCHING: (&str, &str) = ("a.ini", "[A]\n+K=1\n+K=2");
const LEVEL: (&str, &str) = ("b.t3d", "Begin Actor Class=X Name=B\nLocation=(Z=5)\nEnd Actor");

/// Whether the task passes on a folder of these files, and all that it prints.
fn run(files: &[(&str, &str)]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut task = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = task.arg("corpus").arg(folder.path()).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_matching_corpus_passes() {
    let (passed, output) = run(&[INDEX, MATCHING, LEVEL]);
    assert!(passed, "{output}");
    assert!(output.contains("2 of 2 files match"), "{output}");
}

#[test]
fn any_difference_or_gap_fails() {
    for (files, cause) in [
        (&[][..], "expected.json"),
        (&[("expected.json", "{}")], "lists no file"),
        (&[INDEX], "cannot read"),
        (&[INDEX, MATCHING, ("c.ini", "")], "c.ini has no entry"),
        (&[INDEX, ("a.ini", "[A]\n[B]")], "2 sections, expected 1"),
        (&[INDEX, ("a.ini", "[A]\n+K=1\n+K=1")], "K in [A] has 1 values, expected 2"),
        (&[INDEX, ("a.ini", "[A]\n+K=1\n+K=(2")], "a.ini:3: `K`: a `(` has no closing `)`"),
        (&[INDEX, ("b.t3d", "Begin Map\nEnd Map")], "0 actors, expected 1"),
        (
            &[INDEX, ("b.t3d", "Begin Actor Class=X Name=B\nEnd Actor")],
            "B is at Some([0.0, 0.0, 0.0])",
        ),
        (&[INDEX, ("b.t3d", "Begin Map")], "b.t3d:1"),
    ] {
        let (passed, output) = run(files);
        assert!(!passed && output.contains(cause), "{cause}: {output}");
    }
}
