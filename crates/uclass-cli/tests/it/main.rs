//! Tests of the command, as a process.

#![forbid(unsafe_code)]

mod check;
mod classes;
mod config;
mod convert;
mod data;
mod diff;
mod game;
mod merge;
mod run;
mod save_games;
mod scripts;
mod streams;
mod tree;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const DOCKS: (&str, &str) = ("docks.t3d", include_str!("docks.t3d"));
const CAMP: (&str, &str) = ("camp.toml", include_str!("camp.toml"));

/// A working directory with files in it.
struct Folder(TempDir);

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_uclass"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { code: output.status.code().unwrap(), out, err }
    }

    /// The output of a command that succeeds.
    #[track_caller]
    fn out(&self, line: &str) -> String {
        let Outcome { code, out, err } = self.run(line);
        assert_eq!(code, 0, "{line}: {err}");
        out
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.out(line)).unwrap()
    }

    /// The messages of a command that exits with 1.
    #[track_caller]
    fn err(&self, line: &str) -> String {
        let Outcome { code, err, .. } = self.run(line);
        assert_eq!(code, 1, "{line}: {err}");
        err
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
