//! Lists what each published crate exports, so that a break shows in review.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use public_api::PublicItem;
use public_api::tokens::Token;

use crate::workspace::{Workspace, output_of};

/// The path and the text of each crate's listing.
pub(super) fn generate() -> Result<Vec<(String, String)>> {
    let workspace = Workspace::read()?;
    // Rustdoc's JSON is unstable, and the pinned toolchain keeps it from changing. The variable makes
    // build scripts run again, so this has a target directory of its own.
    let target = workspace.target_directory.join("public-api");
    let mut doc = crate::cargo();
    doc.current_dir(crate::workspace_root()).env("RUSTC_BOOTSTRAP", "1");
    doc.env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json --cap-lints=allow");
    doc.args(["doc", "--quiet", "--lib", "--no-deps", "--all-features", "--target-dir"]);
    output_of(doc.arg(&target).args(workspace.selection()))?;

    let files = workspace.published.iter().map(|it| {
        let json = target.join(format!("doc/{}.json", it.name.replace('-', "_")));
        let text = listing(&json).with_context(|| format!("cannot list the API of {}", it.name))?;
        Ok((format!("api/{}.txt", it.name), text))
    });
    files.collect()
}

fn listing(json: &Path) -> Result<String> {
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .include_function_parameter_names(true)
        .build()?;
    let modules = api.items().filter(|item| is_kind(item, "mod"));
    let modules: HashSet<_> = modules.map(PublicItem::id).collect();
    let is_inner = |item: &PublicItem| item.parent_id().is_some_and(|it| !modules.contains(&it));

    let items: Vec<_> = api.items().collect();
    let mut text = format!("// {}\n", super::NOTICE);
    for group in items.chunk_by(|_, next| is_inner(next)) {
        let (head, inner) = group.split_first().expect("a chunk is not empty");
        let path = head.to_string();
        if is_kind(head, "mod") || is_kind(head, "use") {
            writeln!(text, "{path}")?;
        } else if let Some((before, after)) = path.split_once("::prelude::") {
            // The item is listed in full where it is at home.
            let home = before.rsplit(' ').next().unwrap_or(before);
            let name = after.split(['<', ':', '(', ' ']).next().unwrap_or(after);
            writeln!(text, "pub use {home}::prelude::{name}")?;
        } else {
            write!(text, "\n{}\n{}", short(head), members(inner))?;
        }
    }
    Ok(text)
}

/// A line for each field, variant and method, and one for all the traits that a type implements
/// under the same conditions. The methods of such an impl are left out, since the trait has them.
fn members(items: &[&PublicItem]) -> String {
    let mut lines = Vec::new();
    let mut traits = BTreeMap::<_, BTreeSet<_>>::new();
    let mut trait_impls = HashSet::new();
    for item in items {
        let line = short(item);
        if let Some((generics, name, subject)) = split_trait_impl(&line) {
            trait_impls.insert(item.id());
            if is_promised(name) {
                let key = (subject.to_owned(), generics.to_owned());
                traits.entry(key).or_default().insert(name.to_owned());
            }
        } else if is_kind(item, "type")
            || item.parent_id().is_none_or(|parent| !trait_impls.contains(&parent))
        {
            lines.push(line);
        }
    }
    // An `impl` without conditions says nothing, and how many there are is no part of the API.
    lines.retain(|line| !line.starts_with("impl "));
    lines.dedup();
    for ((subject, generics), names) in traits {
        lines.push(format!("{generics} {} for {subject}", Vec::from_iter(names).join(" + ")));
    }
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

/// Splits `impl<T> Trait for Type<T>` around the trait.
fn split_trait_impl(line: &str) -> Option<(&str, &str, &str)> {
    let (start, subject) = line.split_once(" for ").filter(|_| line.starts_with("impl"))?;
    let mut depth = 0;
    let (space, _) = start.char_indices().find(|&(at, it)| {
        depth += i32::from(it == '<') - i32::from(it == '>' && !start[..at].ends_with('-'));
        it == ' ' && depth == 0
    })?;
    Some((&start[..space], &start[space + 1..], subject))
}

/// Of the traits that the compiler implements, `Send` and `Sync` are part of the API.
fn is_promised(name: &str) -> bool {
    let incidental =
        ["Freeze", "RefUnwindSafe", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe"];
    !incidental.contains(&name.trim_start_matches('!'))
}

fn is_kind(item: &PublicItem, kind: &str) -> bool {
    item.tokens().any(|token| matches!(token, Token::Kind(found) if found == kind))
}

/// The item with the modules taken out of its paths, since many of those are private.
fn short(item: &PublicItem) -> String {
    let (mut text, mut modules) = (String::new(), Vec::new());
    let mut tokens = item.tokens().map(Token::text).peekable();
    while let Some(token) = tokens.next() {
        if token.starts_with(char::is_lowercase) && tokens.next_if_eq(&"::").is_some() {
            modules.push(token);
            continue;
        }
        let qualifier = match modules[..] {
            ["alloc" | "core" | "std", module @ ("error" | "fmt" | "io"), ..] => Some(module),
            [home, ..] if !["alloc", "core", "std"].contains(&home) => {
                Some(home).filter(|home| !home.starts_with("uclass"))
            }
            _ => None,
        };
        text.extend(qualifier.into_iter().flat_map(|it| [it, "::"]).chain([token]));
        modules.clear();
    }
    text
}
