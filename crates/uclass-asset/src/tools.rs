//! For programs that work on files: linters, importers, editors and build steps.
//!
//! | To | Use |
//! |---|---|
//! | Report a fault at its line | [`EntryPath`], [`Diagnostic::at`](crate::Diagnostic::at), [`locate`] |
//! | Find and change the files that a file names | [`Document::for_each_reference`](crate::Document::for_each_reference), [`resolve_path`] |
//! | Notice that a loaded file has changed | [`stored_files`], [`missing_files`], [`Checksum`] |
//! | Convert between a file's data and a property's value | [`Data::from_view`](crate::Data::from_view), [`Data::to_value`](crate::Data::to_value) |
//! | Load another format, with messages that point into it | [`Load::document`](crate::Load::document), [`Load::locate`](crate::Load::locate) |
//! | Read your own options on the classes and properties of files | [`TextAttributes`] |
//! | Merge two people's changes to a file | [`merge`] |
//! | Read a text format of your own, with hot reload | [`TextFile`] |
//! | Have a load check text that names something | [`Vocabulary`] |
//!
//! A game needs none of this, so it is not in the prelude.

use std::collections::BTreeSet;

use uclass_core::Objects;

pub use crate::document::{EntryPath, Key};
pub use crate::load::{Review, StandIn};
pub use crate::merge::{Merged, merge};
use crate::paths::Format;
pub use crate::paths::{normalise_path, resolve_path};
pub use crate::registry::Checksum;
use crate::registry::Registry;
pub use crate::script_host::ScriptHost;
pub use crate::text_attributes::TextAttributes;
use crate::text_file::KeptTexts;
pub use crate::text_file::{Reloader, TextFile};
pub use crate::type_names::TypeNames;
pub use crate::vocabulary::{Term, Vocabulary};
use crate::{Diagnostic, FileSource, text};

/// Points each diagnostic at the line that its [keys](Diagnostic::at) lead to in the TOML file `path`,
/// or as far as they lead. For a binary file, or one that cannot be read, it returns them unchanged.
///
/// ```
/// use uclass_asset::tools::{EntryPath, locate};
/// use uclass_asset::{Diagnostic, MemoryFiles, Severity};
///
/// let files = MemoryFiles::new();
/// files.insert("keep.toml", "format = 1\n[objects.Gate]\nvalues.width = -3\n");
/// let gate = EntryPath::root().subobject("Gate");
/// let fault = Diagnostic::new(Severity::Error, "keep.toml", format!("{gate} has no width"));
/// let located = locate(&files, "keep.toml", vec![fault.at(gate.value_keys(&["width"]))]);
/// assert_eq!((located[0].message(), located[0].position()), ("`Gate` has no width", Some((3, 16))));
/// ```
pub fn locate(
    source: &dyn FileSource,
    path: &str,
    diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let has_lines = !diagnostics.is_empty() && Format::of(path) == Ok(Format::Text);
    let bytes = has_lines.then(|| source.read(path).ok()).flatten();
    match bytes.as_ref().and_then(|bytes| text::decode(path, bytes).ok()) {
        Some(text) => text::locate(&text, diagnostics),
        None => diagnostics,
    }
}

/// The files that the store has read from its source or written there, each with the checksum of the
/// content that the store knows. A path has the extension of the format that was found.
pub fn stored_files(objects: &Objects) -> impl Iterator<Item = (&str, Checksum)> {
    let stored = Registry::of(objects).records().filter_map(|record| record.stored.as_ref());
    let texts = objects.resource::<KeptTexts>().into_iter().flat_map(|texts| &texts.0);
    let texts = texts.map(|(path, (checksum, _))| (path.as_str(), *checksum));
    stored.map(|(path, checksum)| (path.as_str(), *checksum)).chain(texts)
}

/// The files that loaded files have named in vain, as a level in an editor can. When one is there,
/// [`reload_file`](crate::FileExt::reload_file) with its path mends them.
pub fn missing_files(objects: &Objects) -> BTreeSet<String> {
    crate::load::missing_files(objects).collect()
}
