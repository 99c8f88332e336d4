//! T3D text, whose import must survive both formats and is loaded as a level.

#![no_main]

use uclass::{MemoryFiles, T3dImport};
use uclass_fuzz::{accepted, documents, game, loading};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = MemoryFiles::new();
    let mut objects = game::store(&files);
    let Some(import) = accepted(T3dImport::from_bytes(&mut objects, "input.t3d", bytes)) else {
        return;
    };
    assert!(!import.report().to_string().is_empty());
    documents::check_round_trips(import.document());
    loading::check_level(&files, import.to_load(), "saved.toml");
});
