//! Merging two people's changes to one text file.
//!
//! The documents are merged once for each side, which wins every conflict in its own result. So the
//! two results are valid files, and differ only where the sides conflict.

mod classes;
mod entries;
mod needs;
mod order;
mod values;

use std::collections::BTreeMap;
use std::fmt::Display;

use self::needs::Needs;
use crate::{Diagnostic, Document, FileError, Severity, text};

/// What [`merge`] makes of two versions of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The text with the changes of both sides, and with ours where they conflict.
    pub ours: String,
    /// The same with theirs. It differs from `ours` only at the conflicts.
    pub theirs: String,
    /// One for each conflict, about the file that is called ours.
    pub conflicts: Vec<Diagnostic>,
}

/// Merges two versions of a TOML file by object and property, given the version that both started from.
///
/// Each of `base`, `ours` and `theirs` is a name for messages, and a file's content. `base` is empty if
/// both sides have made the file. The result has our layout and the comments of both. No class needs to
/// be known.
///
/// # Errors
/// If one of the three is malformed.
///
/// ```
/// let base = "format = 1\n[objects.Gate]\nvalues.height = 2\nvalues.width = 3\n";
/// let ours = base.replace("= 2", "= 20");
/// let theirs = base.replace("= 3", "= 30 # for carts");
/// let [base, ours, theirs] = [base, &ours, &theirs].map(|text| ("gate.toml", text.as_bytes()));
///
/// let merged = uclass_asset::tools::merge(base, ours, theirs)?;
/// assert!(merged.conflicts.is_empty());
/// assert!(merged.ours.ends_with("values.height = 20\nvalues.width = 30 # for carts\n"));
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
pub fn merge(
    base: (&str, &[u8]),
    ours: (&str, &[u8]),
    theirs: (&str, &[u8]),
) -> Result<Merged, FileError> {
    let base = if base.1.is_empty() { (base.0, &b"format = 1\n"[..]) } else { base };
    let [base, ours, theirs] = [Version::read(base)?, Version::read(ours)?, Version::read(theirs)?];
    let documents = [&base.document, &ours.document, &theirs.document];
    let needs = [&ours, &theirs].map(|side| Needs::new(&side.document, &base.document));

    // Without the comments of what we have deleted, so that they return with it if theirs wins.
    let base_text = base.saying(&ours.document)?;
    let resolve = |winner| {
        let mut merger = Merger { winner, needs: &needs, conflicts: Vec::new() };
        let merged = merger.document(documents);
        let base_text = merged.to_toml_over(base.name, &base_text, str::eq)?;
        let text =
            text::merge_comments(&base_text, &ours.saying(&merged)?, &theirs.saying(&merged)?);
        Ok::<_, FileError>((text, merger.conflicts))
    };
    let (text, conflicts) = resolve(Side::Ours)?;
    let theirs = if conflicts.is_empty() { text.clone() } else { resolve(Side::Theirs)?.0 };
    let report = |message| Diagnostic::new(Severity::Error, ours.name, message);
    Ok(Merged { ours: text, theirs, conflicts: conflicts.into_iter().map(report).collect() })
}

/// One of the three files.
struct Version<'a> {
    name: &'a str,
    text: std::borrow::Cow<'a, str>,
    document: Document,
}

impl<'a> Version<'a> {
    fn read((name, bytes): (&'a str, &'a [u8])) -> Result<Self, FileError> {
        let text = text::decode(name, bytes)?;
        Ok(Version { name, document: text::parse(name, &text)?, text })
    }

    /// Its text, changed to say `document`.
    fn saying(&self, document: &Document) -> Result<String, FileError> {
        document.to_toml_over(self.name, &self.text, str::eq)
    }
}

/// One thing as the base has it, as we have it and as they have it.
type Three<T> = [T; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Theirs,
}

impl Side {
    fn of<T>(self, [_, ours, theirs]: Three<T>) -> T {
        if self == Side::Ours { ours } else { theirs }
    }

    fn other(self) -> Side {
        if self == Side::Ours { Side::Theirs } else { Side::Ours }
    }

    fn name(self) -> &'static str {
        self.of(["", "ours", "theirs"])
    }
}

/// The side whose version has every change, if there is one.
fn leading<T: Copy>(
    [base, ours, theirs]: Three<T>,
    is_same: impl Fn(T, T) -> bool,
) -> Option<Side> {
    if is_same(theirs, base) || is_same(ours, theirs) {
        Some(Side::Ours)
    } else {
        is_same(ours, base).then_some(Side::Theirs)
    }
}

struct Merger<'a> {
    winner: Side,
    /// Ours, then theirs.
    needs: &'a [Needs; 2],
    conflicts: Vec<String>,
}

impl Merger<'_> {
    fn document(&mut self, all: Three<&Document>) -> Document {
        let state = all.map(|document| document.save_game.as_ref());
        Document {
            imports: order::merge_set(all.map(|document| &document.imports[..])),
            classes: self.entries("/classes", all.map(|document| &document.classes[..])),
            templates: self.entries("/templates", all.map(|document| &document.templates[..])),
            root: self.object("/objects", all.map(|document| &document.root)),
            moved: self.map("/objects", "moved", all.map(|document| &document.moved)),
            save_game: self.whole("/objects", "save_game", state).cloned(),
        }
    }

    /// Notes a conflict, and gives the side that wins it.
    fn conflict(&mut self, message: String) -> Side {
        self.conflicts.push(message);
        self.winner
    }

    fn both_change(&mut self, entry: &str, key: impl Display) -> Side {
        self.conflict(format!("both sides change `{key}` of {}", describe(entry)))
    }

    /// Merges what has no parts that could come from different sides.
    fn whole<T: Copy + PartialEq>(&mut self, entry: &str, key: impl Display, all: Three<T>) -> T {
        leading(all, |a, b| a == b).unwrap_or_else(|| self.both_change(entry, key)).of(all)
    }

    fn map<T: Clone + PartialEq>(
        &mut self,
        entry: &str,
        key: &str,
        all: Three<&BTreeMap<String, T>>,
    ) -> BTreeMap<String, T> {
        let merge = |name: &String| {
            let all = all.map(|map| map.get(name));
            Some((name.clone(), self.whole(entry, format_args!("{key}.{name}"), all)?.clone()))
        };
        values::keys(all).filter_map(merge).collect()
    }
}

/// How a message names the entry at a path from the top of its file, such as `/objects/Tower/Gun`.
fn describe(path: &str) -> String {
    match path[1..].split_once('/') {
        None if path == "/objects" => "the root".into(),
        None => format!("the {}", &path[1..]),
        Some(("objects", names)) => format!("`{names}`"),
        Some(("templates", names)) => format!("the template `{names}`"),
        Some(("classes", names)) => format!("the class `{names}`"),
        Some((_, names)) => format!("the property `{names}`"),
    }
}
