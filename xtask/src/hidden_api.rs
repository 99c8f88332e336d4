//! `cargo xtask hidden-api`: keeps the crates on the API that anyone else's crate could use.

mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use proc_macro2::{TokenStream, TokenTree};

use names::HiddenNames;

/// The crates that declare the macros' hidden items, and the macros' checked-in output.
const EXEMPT: [&str; 3] =
    ["crates/uclass-core", "crates/uclass-derive", "xtask/sample/hierarchy.expanded.rs"];

/// The crates that have privileged fast paths, and in how many of their files between them.
const PRIVILEGED: [&str; 3] =
    ["crates/uclass-actor", "crates/uclass-asset", "crates/uclass-unreal"];
const MOST_PRIVILEGED_FILES: usize = 12;

/// The file that passes core's hidden module on to the macros, and the one line that does.
const FACADE: (&str, &str) = ("crates/uclass/src/lib.rs", "pub use uclass_core::__private;");

/// Fails if code uses a hidden item of another crate where it should use the public API.
#[derive(clap::Args)]
pub(crate) struct HiddenApi {
    /// The folder to check, in place of this repository.
    root: Option<PathBuf>,
}

impl HiddenApi {
    pub(crate) fn run(self) -> Result<()> {
        let root = self.root.as_deref().unwrap_or(crate::workspace_root());
        let mut sources = BTreeMap::new();
        read_sources(root, Path::new(""), &mut sources)?;
        ensure!(!sources.is_empty(), "there is no Rust file in {}", root.display());
        let libraries = sources.keys().filter(|path| path.ends_with("src/lib.rs"));
        let folders = libraries.filter_map(|path| path.parent()?.parent());
        let hidden =
            folders.map(|folder| Ok((folder, HiddenNames::of(&folder.join("src"), &sources)?)));
        let hidden = hidden.collect::<Result<Vec<_>>>()?;

        let (mut privileged, mut forbidden) = (Vec::new(), Vec::new());
        for (path, text) in sources.iter().filter(|(path, _)| !is_in(path, &EXEMPT)) {
            let text =
                if path == Path::new(FACADE.0) { &text.replacen(FACADE.1, "", 1) } else { text };
            let tokens = text.parse().map_err(|error| anyhow!("{}: {error}", path.display()))?;
            let others = hidden.iter().filter(|(folder, _)| !path.starts_with(folder.join("src")));
            let mut used = BTreeSet::new();
            find_uses(tokens, &Vec::from_iter(others.map(|(_, names)| names)), &mut used);
            if !used.is_empty() {
                let list = if is_in(path, &PRIVILEGED) { &mut privileged } else { &mut forbidden };
                list.push(format!("\n  {}: {}", path.display(), Vec::from_iter(used).join(", ")));
            }
        }
        ensure!(
            forbidden.is_empty(),
            "these files may use only the public API:{}",
            forbidden.concat()
        );
        let count = format!(
            "{} files of the actor, asset and Unreal crates use hidden items",
            privileged.len()
        );
        ensure!(
            privileged.len() <= MOST_PRIVILEGED_FILES,
            "{count}, and at most {MOST_PRIVILEGED_FILES} may:{}",
            privileged.concat()
        );
        println!("{count}, and none of any other crate");
        Ok(())
    }
}

fn is_in(path: &Path, places: &[&str]) -> bool {
    places.iter().any(|place| path.starts_with(place))
}

/// Reads every Rust file in `folder` that is not a build's output. Paths start at `root`.
fn read_sources(root: &Path, folder: &Path, sources: &mut BTreeMap<PathBuf, String>) -> Result<()> {
    let cannot_read = |path: &Path| format!("cannot read {}", root.join(path).display());
    for entry in fs::read_dir(root.join(folder)).with_context(|| cannot_read(folder))? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), folder.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            if name != "target" && !name.as_encoded_bytes().starts_with(b".") {
                read_sources(root, &path, sources)?;
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(entry.path()).with_context(|| cannot_read(&path))?;
            sources.insert(path, text);
        }
    }
    Ok(())
}

/// It goes by tokens, so it sees into macros, and not into comments or strings. Names that start with
/// `__` always count, since that is how the macros name the hidden items that they declare.
fn find_uses(tokens: TokenStream, hidden: &[&HiddenNames], used: &mut BTreeSet<String>) {
    let mut before = [' '; 2];
    for token in tokens {
        match &token {
            TokenTree::Group(group) => find_uses(group.stream(), hidden, used),
            TokenTree::Ident(name) => {
                let (name, is_member) = (name.to_string(), matches!(before, [_, '.'] | [':', ':']));
                let has_it = |names: &&HiddenNames| {
                    names.exported.contains(&name) || is_member && names.members.contains(&name)
                };
                if name.starts_with("__") || hidden.iter().any(has_it) {
                    used.insert(name);
                }
            }
            _ => {}
        }
        before = [before[1], if let TokenTree::Punct(mark) = token { mark.as_char() } else { ' ' }];
    }
}
