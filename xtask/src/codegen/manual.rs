//! The module that has the README and every page of the manual compiled as doctests.

use std::fmt::Write;
use std::fs;

use anyhow::Result;

/// The pages whose code needs a feature that is off by default.
const FEATURES: [(&str, &str); 5] = [
    ("networking", "net"),
    ("replication", "net"),
    ("script_authors", "script"),
    ("scripting", "script"),
    ("serde", "serde"),
];

pub(super) fn generate() -> Result<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(crate::workspace_root().join("docs"))? {
        let name = entry?.file_name();
        pages.extend(name.to_string_lossy().strip_suffix(".md").map(|stem| format!("docs/{stem}")));
    }
    // Its blocks are the files of one crate, which a test of its own builds.
    pages.retain(|page| page != "docs/tutorial");
    // The code of each needs another crate, which compiles the page itself.
    pages.retain(|page| !["docs/bevy", "docs/command", "docs/editor"].contains(&page.as_str()));
    pages.sort();
    let mut text = format!("//! {}\n", super::NOTICE);
    for page in ["README".to_owned()].into_iter().chain(pages) {
        let module = page.trim_start_matches("docs/").replace('-', "_").to_lowercase();
        let needs = FEATURES.iter().find(|(gated, _)| *gated == module);
        let gate = needs.map(|(_, feature)| format!("\n#[cfg(feature = \"{feature}\")]"));
        let gate = gate.unwrap_or_default();
        write!(text, "{gate}\n#[doc = include_str!(\"../../../{page}.md\")]\nmod {module} {{}}\n")?;
    }
    Ok(text)
}
