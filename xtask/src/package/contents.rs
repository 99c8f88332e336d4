//! What every package has to hold.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::workspace::Crate;

pub(super) fn check(it: &Crate, unpacked: &Path) -> Result<()> {
    for (key, is_set) in [
        ("description", it.description.is_some()),
        ("license", it.license.is_some()),
        ("readme", it.readme.is_some()),
        ("rust-version", it.rust_version.is_some()),
        ("keywords", !it.keywords.is_empty()),
        ("categories", !it.categories.is_empty()),
    ] {
        ensure!(is_set, "its manifest has no `{key}`");
    }
    let read = |name| fs::read(unpacked.join(name)).with_context(|| format!("it has no {name}"));
    ensure!(!read("README.md")?.is_empty(), "its README.md is empty");
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        // Where git makes no symbolic links, each is a file that holds a path.
        let is_whole = read(name)? == fs::read(crate::workspace_root().join(name))?;
        ensure!(is_whole, "its {name} differs from the workspace's, to which it should link");
    }
    Ok(())
}
