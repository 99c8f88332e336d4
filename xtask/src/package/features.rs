//! What features cost, and that none needs another.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Scratch;
use crate::workspace::output_of;

/// How the names start of the crates that serve files, serde, the network, scripts, threads, Bevy, the
/// command line or a UI.
const OPTIONAL: [&str; 27] = [
    "annotate-snippets",
    "anst",
    "bevy",
    "clap",
    "crc32fast",
    "csv",
    "eframe",
    "egui",
    "encoding_rs",
    "mlua",
    "rayon",
    "renet",
    "serde",
    "tempfile",
    "toml",
    "uclass-asset",
    "uclass-bevy",
    "uclass-cli",
    "uclass-data",
    "uclass-editor",
    "uclass-egui",
    "uclass-levels",
    "uclass-net",
    "uclass-script",
    "uclass-serde",
    "uclass-unreal",
    "walkdir",
];

/// Without default features, `uclass` needs none of the optional crates, on any platform.
pub(super) fn check_lean_build(scratch: &Scratch, packages: &Path) -> Result<()> {
    let optional_crates = |features| -> Result<BTreeSet<String>> {
        let mut tree = scratch.cargo(packages, "tree");
        tree.args(["--package=uclass", features, "--edges=no-dev", "--target=all"]);
        // The macros read the user's Cargo.toml through it, to find a renamed dependency.
        tree.args(["--prefix=none", "--prune=proc-macro-crate"]);
        let lines = output_of(&mut tree)?;
        let names = lines.lines().filter_map(|line| line.split(' ').next());
        let is_optional = |name: &&str| OPTIONAL.iter().any(|start| name.starts_with(start));
        Ok(names.filter(is_optional).map(Into::into).collect())
    };
    let (all, lean) =
        (optional_crates("--all-features")?, optional_crates("--no-default-features")?);
    ensure!(!all.is_empty(), "`cargo tree` shows no optional crate even with all features");
    ensure!(lean.is_empty(), "without default features, uclass still builds {lean:?}");
    println!("ok  uclass without default features builds none of {} optional crates", all.len());
    Ok(())
}

/// Each crate compiles by itself with no feature, and with each one alone.
pub(super) fn check_each(scratch: &Scratch, packages: &Path) -> Result<()> {
    for it in &scratch.workspace.published {
        // The README's program has been built with the default ones.
        let features = it.features.keys().map(String::as_str).filter(|&name| name != "default");
        for feature in [""].into_iter().chain(features) {
            let mut check = scratch.cargo(packages, "check");
            check.args(["--package", &it.name, "--no-default-features", "--features", feature]);
            let subject = format!("{} with the features [{feature}]", it.name);
            output_of(&mut check).with_context(|| format!("{subject} does not compile"))?;
            println!("ok  {subject} compiles");
        }
    }
    Ok(())
}
