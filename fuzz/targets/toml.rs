//! A TOML document, which must survive both formats and a save over itself, and is loaded. With a
//! second one after a line of `---`, each is saved over the other.

#![no_main]

use uclass::{Document, FileSource, MemoryFiles};
use uclass_fuzz::documents::{check_round_trips, check_write};
use uclass_fuzz::{accepted, loading};

const PATH: &str = "input.toml";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match str::from_utf8(bytes).ok().and_then(|text| text.split_once("\n---\n")) {
        Some((first, second)) => check_pair(first.as_bytes(), second.as_bytes()),
        None => check_one(bytes),
    }
});

fn read(bytes: &[u8]) -> Option<(Document, MemoryFiles)> {
    let files = MemoryFiles::new();
    files.insert(PATH, bytes);
    Some((accepted(Document::read(&files, PATH))?, files))
}

fn check_one(bytes: &[u8]) {
    let Some((document, files)) = read(bytes) else { return };
    check_round_trips(&document);
    check_write(&document, &files, PATH);
    // UTF-16 becomes UTF-8.
    if let Ok(text) = str::from_utf8(bytes) {
        assert_eq!(str::from_utf8(&files.read(PATH).unwrap()), Ok(text));
    }
    loading::check_file(PATH, bytes);
}

fn check_pair(first: &[u8], second: &[u8]) {
    let Some((one, one_file)) = read(first) else { return };
    let Some((other, other_file)) = read(second) else { return };
    for (files, old, new) in [(one_file, &one, &other), (other_file, &other, &one)] {
        check_write(new, &files, PATH);
        check_write(old, &files, PATH);
    }
}
