//! Refusing a save that would drop what the store has never read.

use crate::binary::Packed;
use crate::document::qualified;
use crate::hash::HashSet;
use crate::paths::Format;
use crate::registry::{Checksum, Record};
use crate::{Document, FileError};

/// Checks the content `old` that the binary form `new` is about to replace.
pub(super) fn check(path: &str, record: &Record, old: &[u8], new: &[u8]) -> Result<(), FileError> {
    let fault = match &record.stored {
        _ if old.is_empty() => None,
        _ if record.seen.is_reload_undone() => Some(
            "the file's last reload is undone, and saving would drop what that had read".into(),
        ),
        Some((stored, checksum)) if stored == path => {
            let of_root = record.seen.roots.iter().find(|(root, _)| *root == record.root);
            let has_changed =
                Checksum::of(old) != *checksum || of_root.is_some_and(|seen| seen.1 != *checksum);
            has_changed.then(|| {
                "the file has changed since it was loaded, and saving would drop that change".into()
            })
        }
        Some((stored, _)) => is_unseen_text(path, record, old)
            .then(|| format!("the file differs from `{stored}`, which was loaded in its place")),
        None => first_dropped(path, record, old, new)
            .map(|what| format!("the file is not loaded, and saving would drop its {what}")),
    };
    let remedy = "load what it holds now, or use `Save::overwrite`";
    fault.map_or(Ok(()), |fault: String| {
        Err(FileError::conflict(path, format!("{fault}: {remedy}")))
    })
}

/// Names the first thing in the old file that the new one lacks. Its objects count only if the save
/// has no root, since the objects of a root are meant to replace them.
fn first_dropped(path: &str, record: &Record, old: &[u8], new: &[u8]) -> Option<String> {
    let old = Document::from_bytes(path, old).ok()?;
    if record.root.is_null() && !(old.root.subobjects.is_empty() && old.root.values.is_empty()) {
        return Some("objects".into());
    }
    let new = Packed::parse(new.to_vec()).ok()?;
    let classes = old.classes.iter().map(|class| ("class", qualified(&class.name)));
    let templates = old.templates.iter().map(|template| ("template", template.name.clone()));
    let new_classes = new.classes.iter().map(|(class, _)| ("class", qualified(&class.name)));
    let kept: HashSet<_> =
        new_classes.chain(new.templates.iter().map(|&at| ("template", new.name(at)))).collect();
    let (sort, name) = classes.chain(templates).find(|old| !kept.contains(old))?;
    Some(format!("{sort} `{name}`"))
}

/// Whether `old` is a text that differs from the binary file which the store read in its place. The
/// other way round nothing can be lost, since a binary file is made from the text.
fn is_unseen_text(path: &str, record: &Record, old: &[u8]) -> bool {
    let is_seen = |content: &[u8]| record.seen.checksums.contains(&Checksum::of(content));
    let binary = || Document::from_bytes(path, old)?.to_binary();
    Format::of(path) == Ok(Format::Text)
        && !is_seen(old)
        && binary().is_ok_and(|twin| !is_seen(&twin))
}
