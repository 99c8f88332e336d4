//! Follows `docs/tutorial.md` in an empty folder: writes its files, runs its commands, and compares
//! what they print.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Reader {
    repository: PathBuf,
    folder: PathBuf,
    printed: String,
}

impl Reader {
    fn write(&self, caption: &str, text: &str) {
        let name = caption.strip_prefix('`').and_then(|rest| rest.strip_suffix("`:"));
        let path = self.folder.join(name.expect("a file's name stands above its block"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn run(&mut self, line: &str) {
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder);
            // The same versions as the workspace's are at hand without a network.
            fs::copy(self.repository.join("Cargo.lock"), self.folder.join("Cargo.lock")).unwrap();
            return;
        }
        let arguments = line.strip_prefix("cargo ").expect("only cargo and cd are needed");
        let output = Command::new(env!("CARGO"))
            .args(arguments.split(' ').map(|word| match word.strip_prefix("../uclass/") {
                Some(inside) => self.repository.join(inside),
                None => word.into(),
            }))
            .current_dir(&self.folder)
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial"))
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("warning:"), "{line}\n{log}");
        self.printed = String::from_utf8(output.stdout).unwrap();
    }
}

#[test]
fn the_tutorial_prints_what_it_says() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(repository.join("docs/tutorial.md")).unwrap().replace('\r', "");
    let empty = tempfile::tempdir().unwrap();
    let mut reader = Reader {
        repository: repository.into(),
        folder: empty.path().into(),
        printed: String::new(),
    };

    let pieces: Vec<&str> = page.split("```").collect();
    for [prose, block] in pieces.as_chunks().0 {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => commands.lines().for_each(|line| reader.run(line)),
            ("text", expected) => assert_eq!(reader.printed, expected),
            (_, text) => reader.write(prose.trim_end().lines().last().unwrap(), text),
        }
    }
    assert!(reader.folder.join("assets/hall.toml").is_file());
}
