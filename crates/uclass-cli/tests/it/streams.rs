use std::process::Stdio;

use crate::*;

#[test]
fn wrong_usage_exits_with_2_and_help_has_examples() {
    let folder = Folder::with(&[]);
    for line in [
        "",
        "fly",
        "tree",
        "tree a.toml --json --dot",
        "run a.toml --frames x",
        "run a.toml --delta nan",
    ] {
        assert_eq!(folder.run(line).code, 2, "{line}");
    }
    for command in ["tree", "check", "convert", "diff", "run", "config", "classes", "schema"] {
        assert_has(
            &folder.out(&format!("{command} --help")),
            &[&format!("Examples:\n  uclass {command}")],
        );
    }
}

#[test]
fn colour_needs_a_terminal_and_obeys_no_color() {
    let folder = Folder::with(&[CAMP]);
    let is_coloured = |variables: &[(&str, &str)]| {
        let output = folder.command("tree camp.toml").envs(variables.iter().copied()).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly_and_keeps_its_verdict() {
    let folder = Folder::with(&[CAMP, DOCKS]);
    for (line, code) in [
        ("tree camp.toml --json", 0),
        ("schema", 0),
        ("--help", 0),
        ("run camp.toml --trace --frames 1000000000000", 0),
        ("diff camp.toml docks.t3d", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(code), &[][..]), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = Folder::with(&[CAMP]).command("tree camp.toml").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["cannot write the output"]);
}

#[test]
fn a_misspelt_class_is_never_passed_over_in_silence() {
    let folder = Folder::with(&[("a.toml", &CAMP.1.replace("\"Actor\"", "\"ACTOR\""))]);
    for line in ["tree a.toml", "tree a.toml --json", "run a.toml"] {
        let outcome = folder.run(line);
        assert_eq!((outcome.code, outcome.err.lines().count()), (0, 1), "{}", outcome.err);
        assert_has(&outcome.err, &["warning: a.toml:4: ", "did you mean `Actor`?"]);
    }
}

#[test]
fn a_config_key_that_sets_nothing_is_reported_once() {
    let folder = Folder::with(&[CAMP, ("b.toml", CAMP.1), ("a.ini", "[Actor]\nLifeSpam=1")]);
    let outcome = folder.run("check camp.toml b.toml --config a.ini");
    assert_eq!((outcome.code, outcome.err.lines().count()), (0, 1), "{}", outcome.err);
    assert_has(&outcome.err, &["warning: a.ini:2: `LifeSpam`"]);
}
