//! The published crates, as cargo describes them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

pub(crate) struct Workspace {
    /// Ordered by name.
    pub(crate) published: Vec<Crate>,
    pub(crate) target_directory: PathBuf,
}

#[derive(Deserialize)]
pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) description: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) readme: Option<PathBuf>,
    pub(crate) rust_version: Option<String>,
    pub(crate) keywords: Vec<String>,
    pub(crate) categories: Vec<String>,
    pub(crate) features: BTreeMap<String, Vec<String>>,
    /// The registries that it may go to, unless that is all.
    publish: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
    target_directory: PathBuf,
}

impl Workspace {
    pub(crate) fn read() -> Result<Workspace> {
        let mut cargo = crate::cargo();
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        let json = output_of(cargo.current_dir(crate::workspace_root()))?;
        let Metadata { packages: mut published, target_directory } = serde_json::from_str(&json)?;
        published.retain(|it| it.publish.as_ref().is_none_or(|registries| !registries.is_empty()));
        published.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Workspace { published, target_directory })
    }

    /// The arguments that make cargo select the published crates.
    pub(crate) fn selection(&self) -> impl Iterator<Item = &str> {
        self.published.iter().flat_map(|it| ["--package", &it.name])
    }
}

/// What a command that has to succeed prints. Its errors go to ours.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let output = output.with_context(|| format!("cannot start `{line}`"))?;
    ensure!(output.status.success(), "`{line}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
