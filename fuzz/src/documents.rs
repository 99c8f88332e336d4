//! What must hold for any document.

use uclass::{Document, MemoryFiles};

use crate::required;

/// Both formats give `document` back.
pub fn check_round_trips(document: &Document) {
    for path in ["new.toml", "new.ucb"] {
        check_write(document, &MemoryFiles::new(), path);
    }
}

/// The file at `path`, new or old, says `document` once that is written to it.
pub fn check_write(document: &Document, files: &MemoryFiles, path: &str) {
    required("write a document", document.write(files, path));
    let read = required("read what was written", Document::read(files, path));
    assert_same(&read, document);
}

/// Shows a difference as text, which is easier to compare.
#[track_caller]
pub fn assert_same(found: &Document, expected: &Document) {
    if found != expected {
        let [found_text, expected_text] =
            [found, expected].map(|it| it.to_toml().unwrap_or_else(|error| error.to_string()));
        assert!(found_text == expected_text, "found\n{found_text}\nexpected\n{expected_text}");
        assert_eq!(found, expected);
    }
}
