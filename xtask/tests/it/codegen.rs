use std::fs;
use std::path::Path;
use std::process::Command;

const EXPANSION: &str = "xtask/sample/hierarchy.expanded.rs";
const REFERENCE: &str = "docs/reference/built-in-classes.md";

/// The task's error, if it fails.
fn run(root: &Path, flags: &[&str]) -> Result<(), String> {
    let mut task = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output =
        task.args(["codegen", "--skip-api", "--root"]).arg(root).args(flags).output().unwrap();
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_check_names_missing_files_and_writes_nothing() {
    let root = tempfile::tempdir().unwrap();
    let error = run(root.path(), &["--check"]).unwrap_err();
    assert!(error.contains(EXPANSION) && error.contains(REFERENCE), "{error}");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn a_check_passes_on_fresh_files_and_names_only_the_stale_one() {
    let root = tempfile::tempdir().unwrap();
    run(root.path(), &[]).unwrap();
    run(root.path(), &["--check"]).unwrap();
    let reference = root.path().join(REFERENCE);
    assert!(fs::read_to_string(&reference).unwrap().contains("\n## Object\n"));

    fs::write(&reference, "edited").unwrap();
    let error = run(root.path(), &["--check"]).unwrap_err();
    assert_eq!(error, format!("error: out of date: {REFERENCE}; run `cargo xtask codegen`\n"));
    assert_eq!(fs::read_to_string(&reference).unwrap(), "edited");
}
