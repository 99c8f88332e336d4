use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLE: &str = r#"Begin Map Name=/Game/M
Begin Actor Class=DockCrane Name=A ParentActor=B
Begin Object Class=SceneComponent Name="R"
AttachParent="Base"
RelativeRotation=(Yaw=9)
End Object
Begin Object Name=Base
End Object
Loads(1)=(Mass=1,On="X'/Game/M.M:PersistentLevel.B'")
End Actor
Begin Actor Class=Brush Name=B
Location=(X=1)
Label="é"
Begin Brush
Vertex 1,2
End Brush
End Actor
End Map"#;

/// Each error as `line: message`.
fn errors(bytes: &[u8]) -> Vec<String> {
    let Err(error) = T3dImport::from_bytes(&mut Objects::new(), "a.t3d", bytes) else {
        return Vec::new();
    };
    let errors = error.diagnostics().iter().inspect(|it| assert_eq!(it.file(), "a.t3d"));
    errors.map(|it| format!("{}: {}", it.position().unwrap().0, it.message())).collect()
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let part = |name, body| format!("Begin Object Class=X Name={name}\n{body}\nEnd Object\n");
    for (text, expected) in [
        (" \n".into(), "1: the file is empty"),
        ("[Section]".into(), "1: expected `Begin Map`"),
        ("End Actor".into(), "1: `End Actor` ends no block"),
        (
            "Begin Map\nA=1".into(),
            "2: the file ends before the `End Map` for `Begin Map` on line 1",
        ),
        (actor("X", "End Object"), "2: expected `End Actor` for the block on line 1"),
        (actor("X", "Begin Actor Class=X"), "2: expected `End Actor` for the block on line 1"),
        (actor("X", "Begin Brush"), "3: expected `End Brush` for the block on line 2"),
        (actor("X", "words"), "2: expected `Name=Value`"),
        (actor("X", "Location (X=1)"), "2: expected `Name=Value`"),
        (actor("X", "A=(X=1"), "2: `A`: a `(` has no closing `)`"),
        (actor("X", "A=\"b"), "2: `A`: a quoted string has no closing"),
        (actor("X", "A(99999999999)=1"), "2: the index in `A(99999999999)` is too large"),
        (actor("\"X", ""), "1: a quoted string has no closing"),
        (actor("X", "").repeat(2), "4: `A` is declared on line 1 already"),
        (actor("X", "Begin Object Name=B\nEnd Object"), "2: `B` has no `Class=`"),
        (part("B", "RelativeLocation=(X=far)"), "2: `RelativeLocation`: expected a number"),
        (part("B", "RelativeLocation=(X=nan)"), "2: `RelativeLocation`: expected a finite number"),
        (part("B", "RelativeScale3D=(X=1,5)"), "2: `RelativeScale3D`: expected `(X=..,Y=..,Z=..)`"),
        (
            part("B", "AttachParent=C") + &part("C", "AttachParent=B"),
            "2: this attaches `B` to itself",
        ),
        ("Begin Object Class=X\n".repeat(100_000), "33: blocks nest too deep"),
        ("Begin Brush\n".repeat(100_000), "38: blocks nest too deep"),
    ] {
        let errors = errors(text.as_bytes());
        assert!(
            matches!(&errors[..], [only] if only.starts_with(expected)),
            "{expected}: {errors:?}"
        );
    }
    assert!(errors(b"Begin Map\nA=\xe9\nEnd Map")[0].starts_with("2: the text is not valid UTF-8"));
}

#[test]
fn every_wrong_line_is_reported() {
    assert_eq!(errors(actor("X", "one\nA=1\ntwo").as_bytes()).len(), 2);
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    assert_eq!(errors(SAMPLE.as_bytes()), [""; 0]);
    for length in 0..SAMPLE.len() {
        assert!(!errors(&SAMPLE.as_bytes()[..length]).is_empty(), "{length}");
    }
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(257 << 20).unwrap();
    let error = T3dImport::from_file(&mut Objects::new(), file.path()).unwrap_err();
    assert!(error.to_string().contains("larger than 256 MiB"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn damage_gives_a_document_or_errors_on_lines_of_the_file(
        edits in prop::collection::vec((0..SAMPLE.len(), prop::sample::select(&b"()\"'=,.:/\\ \nAB0"[..])), 1..4),
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        for error in errors(&bytes) {
            let line: usize = error.split(':').next().unwrap().parse().unwrap();
            prop_assert!((1..=bytes.split(|&it| it == b'\n').count()).contains(&line), "{error}");
        }
    }
}
