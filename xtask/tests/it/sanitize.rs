use std::process::Command;

/// What the task prints as it fails.
fn failure(task: &mut Command) -> String {
    let output = task.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn without_a_nightly_it_says_what_to_install() {
    let task = || Command::new(env!("CARGO_BIN_EXE_xtask"));
    let empty = tempfile::tempdir().unwrap();
    let no_rustup = failure(task().arg("sanitize").env("PATH", empty.path()));
    assert!(no_rustup.contains("cannot start rustup"), "{no_rustup}");
    let no_toolchain = failure(task().args(["sanitize", "--toolchain", "absent"]));
    for message in [no_rustup, no_toolchain] {
        assert!(message.contains("`rustup toolchain install nightly"), "{message}");
    }
}
