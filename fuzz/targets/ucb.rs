//! A `.ucb` file whose header is made right, so that the body is read. It is loaded and saved too.

#![no_main]

use uclass::{Document, MemoryFiles};
use uclass_fuzz::{accepted, documents, loading};

const HEADER_BYTES: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    let Some(body) = bytes.get(HEADER_BYTES..) else { return };
    let file = sealed(body);
    if let Some(document) = read(&file) {
        documents::check_round_trips(&document);
        loading::check_file("input.ucb", &file);
    }
});

fn read(file: &[u8]) -> Option<Document> {
    let files = MemoryFiles::new();
    files.insert("input.ucb", file);
    accepted(Document::read(&files, "input.ucb"))
}

/// As `docs/reference/binary-format.md` specifies.
fn sealed(body: &[u8]) -> Vec<u8> {
    let (length, checksum) = (body.len() as u64, crc32fast::hash(body));
    let magic: &[u8] = b"\x89UCB\r\n\x1a\n";
    [magic, &1_u32.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), body].concat()
}
