//! One INI file of the corpus.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use uclass::{IniConfig, IniKey, IniSection};

use super::uclass;

type BySectionAndKey<T> = BTreeMap<String, BTreeMap<String, T>>;

/// What the file holds when it is read alone.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    sections: usize,
    list_lengths: BySectionAndKey<usize>,
}

/// Returns a summary of what was checked.
pub(super) fn check(path: &Path, expected: &serde_json::Value) -> Result<String> {
    let expected = Expected::deserialize(expected).context("its entry is malformed")?;
    let config: BySectionAndKey<Vec<String>> =
        serde_json::from_str(&uclass("config", &[&path, &"--json"])?)?;

    let sections = config.len();
    ensure!(sections == expected.sections, "{sections} sections, expected {}", expected.sections);

    let mut lists = 0;
    for (name, lengths) in &expected.list_lengths {
        let section = config.get(name).with_context(|| format!("no section [{name}]"))?;
        for (key, &length) in lengths {
            let found =
                section.get(key).with_context(|| format!("no key {key} in [{name}]"))?.len();
            ensure!(found == length, "{key} in [{name}] has {found} values, expected {length}");
            lists += 1;
        }
    }
    Ok(format!("{sections} sections, {lists} list lengths, {} values parsed", parse_values(path)?))
}

/// The command parses a value only for a class that it knows, so this asks the library.
fn parse_values(path: &Path) -> Result<usize> {
    let mut config = IniConfig::new();
    config.add_file(path)?;
    let mut values = config.sections().flat_map(IniSection::keys).flat_map(IniKey::values);
    Ok(values.try_fold(0, |count, value| value.check_syntax().map(|()| count + 1))?)
}
