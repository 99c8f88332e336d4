//! `cargo xtask corpus`

mod ini;
mod t3d;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

/// Check a folder of Unreal's INI and T3D files against its expected.json, through the `uclass`
/// command.
#[derive(clap::Args)]
pub(crate) struct Corpus {
    /// The folder. Its expected.json maps each file's relative path to
    /// {"sections": N, "list_lengths": {"Section": {"Key": N}}} for INI, and for T3D to
    /// {"actors": N, "other_objects": N, "world_locations": {"Actor/Component": [x, y, z]}}.
    dir: PathBuf,
}

impl Corpus {
    pub(crate) fn run(self) -> Result<()> {
        let index = self.dir.join("expected.json");
        let entries =
            read_index(&index).with_context(|| format!("cannot read {}", index.display()))?;
        for file in unreal_files(&self.dir)? {
            let listed = entries.contains_key(file.strip_prefix(&self.dir)?);
            ensure!(listed, "{} has no entry in {}", file.display(), index.display());
        }
        ensure!(!entries.is_empty(), "{} lists no file", index.display());

        let mut failed = 0;
        for (file, expected) in &entries {
            let check = if has_extension(file, "t3d") { t3d::check } else { ini::check };
            match check(&self.dir.join(file), expected) {
                Ok(summary) => println!("ok      {}: {summary}", file.display()),
                Err(error) => {
                    println!("FAILED  {}: {error:#}", file.display());
                    failed += 1;
                }
            }
        }
        let total = entries.len();
        println!("{} of {total} files match", total - failed);
        ensure!(failed == 0, "{failed} of {total} files failed");
        Ok(())
    }
}

fn read_index(path: &Path) -> Result<BTreeMap<PathBuf, serde_json::Value>> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn unreal_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        let (entry, path) = entry.map(|entry| (entry.file_type(), entry.path()))?;
        if entry?.is_dir() {
            files.extend(unreal_files(&path)?);
        } else if has_extension(&path, "ini") || has_extension(&path, "t3d") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// The output of the command, which this program also holds, in a process of its own.
fn uclass(command: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<String> {
    let mut process = Command::new(std::env::current_exe()?);
    let output = process.args(["uclass", command]).args(arguments).output()?;
    if !output.status.success() {
        let said = [output.stdout, output.stderr].concat();
        bail!("`uclass {command}` failed:\n{}", String::from_utf8_lossy(&said));
    }
    Ok(String::from_utf8(output.stdout)?)
}
