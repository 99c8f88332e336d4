//! `cargo xtask package`

mod contents;
mod features;
mod first_program;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{Crate, Workspace, output_of};

/// Package the published crates, and use them from outside the checkout as a new user would.
///
/// Uncommitted changes count. It needs `git` and `tar`, and publishes nothing.
#[derive(clap::Args)]
pub(crate) struct Package {}

impl Package {
    pub(crate) fn run(self) -> Result<()> {
        let workspace = Workspace::read()?;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let target = workspace.target_directory.join("package-check");
        let scratch = Scratch { workspace, folder: folder.path(), target };

        let packages = scratch.unpack()?;
        for it in &scratch.workspace.published {
            contents::check(it, &packages.join(stem(it)))
                .with_context(|| format!("the package {} is incomplete", it.name))?;
            println!("ok  {} has its metadata, readme and licences", stem(it));
        }

        let outcome = features::check_lean_build(&scratch, &packages)
            .and_then(|()| first_program::run_from_packages(&scratch))
            .and_then(|()| first_program::run_from_git(&scratch))
            .and_then(|()| features::check_each(&scratch, &packages));
        outcome.and(scratch.clean(&packages))
    }
}

/// A temporary folder outside the checkout, whose workspaces all build in one target directory.
struct Scratch<'a> {
    workspace: Workspace,
    folder: &'a Path,
    target: PathBuf,
}

impl Scratch<'_> {
    fn cargo(&self, folder: &Path, command: &str) -> Command {
        let mut cargo = crate::cargo();
        cargo.current_dir(folder).args([command, "--quiet"]);
        cargo.env("CARGO_TARGET_DIR", &self.target).env("RUSTFLAGS", "-D warnings");
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// Packages the crates, and gives the workspace in which they lie unpacked.
    fn unpack(&self) -> Result<PathBuf> {
        // Cargo's own verification would build less than we do, and share none of it.
        let mut package = self.cargo(crate::workspace_root(), "package");
        output_of(package.args(["--no-verify", "--allow-dirty"]).args(self.workspace.selection()))?;

        let members: Vec<_> = self.workspace.published.iter().map(stem).collect();
        let packages = self.new_workspace("packages", &members, &self.patches())?;
        for member in members {
            let archive = self.target.join(format!("package/{member}.crate"));
            output_of(Command::new("tar").arg("-xzf").arg(archive).current_dir(&packages))?;
        }
        Ok(packages)
    }

    /// The table of a manifest that puts the packages in the registry's place.
    fn patches(&self) -> String {
        let line = |it: &Crate| format!("{}.path = '../packages/{}'\n", it.name, stem(it));
        let lines: String = self.workspace.published.iter().map(line).collect();
        format!("[patch.crates-io]\n{lines}")
    }

    /// It starts from our lock file, so that no release of a dependency changes the outcome.
    fn new_workspace(&self, name: &str, members: &[String], tables: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        fs::create_dir(&folder)?;
        let manifest = format!("[workspace]\nresolver = '3'\nmembers = {members:?}\n{tables}");
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(crate::workspace_root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(folder)
    }

    /// The next run has another folder, so it can reuse only what was built of other people's crates.
    fn clean(&self, packages: &Path) -> Result<()> {
        output_of(self.cargo(packages, "clean").args(self.workspace.selection())).map(drop)
    }
}

/// The name of a crate's archive, and of the folder inside that.
fn stem(it: &Crate) -> String {
    format!("{}-{}", it.name, it.version)
}
