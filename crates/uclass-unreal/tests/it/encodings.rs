use std::fs;

use uclass_unreal::{IniConfig, IniError};

use crate::listing;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn refusal(bytes: &[u8]) -> String {
    IniConfig::new().add_bytes("a.ini", bytes).unwrap_err().to_string()
}

#[test]
fn every_encoding_and_line_ending_reads_alike() {
    for mark in ["", "\u{feff}"] {
        for ending in ["\n", "\r\n", "\r"] {
            let text = format!("{mark}[Größe]{ending}; 港{ending}Name=🦀 é{ending}");
            let encoded = [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes)];
            let wide = encoded.iter().filter(|_| !mark.is_empty()).map(Vec::as_slice);
            for bytes in wide.chain([text.as_bytes()]) {
                let mut config = IniConfig::new();
                config.add_bytes("a.ini", bytes).unwrap();
                assert_eq!(listing(&config), ["[Größe]", "Name=🦀 é"], "{bytes:?}");
                let name = config.section("GRÖßE").unwrap().key("name").unwrap();
                assert_eq!(name.values().next().unwrap().line(), 3);
            }
        }
    }
}

#[test]
fn an_empty_file_is_an_empty_layer() {
    for bytes in [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
        let mut config = IniConfig::new();
        config.add_bytes("a.ini", bytes).unwrap();
        assert_eq!(config.sections().len(), 0);
    }
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    let config = crate::layers(&["\u{feff}[A]\n\u{feff}[B]\nK=1"]);
    assert_eq!(listing(&config), ["[A]", "[B]", "K=1"]);
}

#[test]
fn bytes_that_are_not_text_are_refused_with_their_line() {
    assert_eq!(
        refusal(b"[A]\r\nK=Gr\xf6\xdfe"),
        "a.ini:2: the text is not valid UTF-8; save the file as UTF-8"
    );
    let start = utf16("\u{feff}[A]\n\nK=", u16::to_le_bytes);
    assert_eq!(
        refusal(&[&start[..], b"\x00\xd8a\x00"].concat()),
        "a.ini:3: the text is not valid UTF-16LE; save the file as UTF-8"
    );
    assert!(
        refusal(&[&start[..], b"a"].concat()).starts_with("a.ini:3: the text is not valid UTF-16")
    );
    assert!(refusal(b"\xff\xfe\0\0[\0\0\0").ends_with("save the file as UTF-8"));
    assert!(refusal(&utf16("[Größe]", u16::to_le_bytes)).contains("without a byte-order mark"));
    assert!(refusal(b"[A]\nK=\0").starts_with("a.ini:2: the text holds a NUL"));
}

#[test]
fn a_file_is_named_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Game.ini");
    let mut config = IniConfig::new();

    let missing = config.add_file(&path).unwrap_err();
    assert!(matches!(&missing, IniError::Unreadable { path: named, .. } if *named == path));

    fs::write(&path, "[A]\nK=1").unwrap();
    config.add_file(&path).unwrap();
    let value = config.section("A").unwrap().key("K").unwrap().values().next().unwrap();
    assert_eq!(value.file(), path.to_str().unwrap());
}

#[test]
fn an_oversized_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((64 << 20) + 1).unwrap();
    let error = IniConfig::new().add_file(file.path()).unwrap_err();
    assert!(error.to_string().ends_with("it is larger than 64 MiB"), "{error}");
}
