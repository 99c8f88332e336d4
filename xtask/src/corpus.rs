//! `cargo xtask corpus`

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use uclass_unreal::{IniConfig, IniKey, IniSection};

/// Check a folder of Unreal INI files against its expected.json.
#[derive(clap::Args)]
pub(crate) struct Corpus {
    /// The folder. Its expected.json maps each file's relative path to
    /// {"sections": N, "list_lengths": {"Section": {"Key": N}}}.
    dir: PathBuf,
}

/// What one INI file holds when it is read alone.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedIni {
    sections: usize,
    list_lengths: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Corpus {
    pub(crate) fn run(self) -> Result<()> {
        let index = self.dir.join("expected.json");
        let mut entries =
            read_index(&index).with_context(|| format!("cannot read {}", index.display()))?;
        let t3d = entries.extract_if(.., |file, _| has_extension(file, "t3d")).count();
        for file in ini_files(&self.dir)? {
            let listed = entries.contains_key(file.strip_prefix(&self.dir)?);
            ensure!(listed, "{} has no entry in {}", file.display(), index.display());
        }
        ensure!(!entries.is_empty(), "{} lists no INI file", index.display());

        let mut failed = 0;
        for (file, expected) in &entries {
            match check_ini(&self.dir.join(file), expected) {
                Ok(summary) => println!("ok      {}: {summary}", file.display()),
                Err(error) => {
                    println!("FAILED  {}: {error:#}", file.display());
                    failed += 1;
                }
            }
        }
        let total = entries.len();
        println!("{} of {total} INI files match; {t3d} T3D entries are left out", total - failed);
        ensure!(failed == 0, "{failed} of {total} INI files failed");
        Ok(())
    }
}

fn read_index(path: &Path) -> Result<BTreeMap<PathBuf, serde_json::Value>> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn ini_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(ini_files(&entry.path())?);
        } else if has_extension(&entry.path(), "ini") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// Returns a summary of what was checked.
fn check_ini(path: &Path, expected: &serde_json::Value) -> Result<String> {
    let expected = ExpectedIni::deserialize(expected).context("its entry is malformed")?;
    let mut config = IniConfig::new();
    config.add_file(path)?;

    let sections = config.sections().len();
    ensure!(sections == expected.sections, "{sections} sections, expected {}", expected.sections);

    let mut lists = 0;
    for (name, lengths) in &expected.list_lengths {
        let section = config.section(name).with_context(|| format!("no section [{name}]"))?;
        for (key, &length) in lengths {
            let list = section.key(key).with_context(|| format!("no key {key} in [{name}]"))?;
            let found = list.values().len();
            ensure!(found == length, "{key} in [{name}] has {found} values, expected {length}");
            lists += 1;
        }
    }

    let mut values = 0;
    for value in config.sections().flat_map(IniSection::keys).flat_map(IniKey::values) {
        value.check_syntax()?;
        values += 1;
    }
    Ok(format!("{sections} sections, {lists} list lengths, {values} values parsed"))
}
