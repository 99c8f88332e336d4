use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_asset::FileExt;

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
fn a_file_that_is_not_whole_t3d_is_refused_with_its_line() {
    for (text, expected) in [
        (" \n".into(), "1: the file is empty"),
        ("[Section]".into(), "1: expected `Begin Map`"),
        ("End Actor".into(), "1: expected `Begin Map`"),
        (
            "Begin Map\nA=1".into(),
            "2: the file ends before the `End Map` for `Begin Map` on line 1",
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

/// Imports `text` and then a sound actor, which must be unharmed, and expects one warning.
#[track_caller]
fn odd(text: &str, warning: &str) -> T3dImport {
    let import = import(&format!("{text}Begin Actor Class=Light Name=Z\nGlow=1\nEnd Actor"));
    let warnings = warnings(&import);
    assert!(matches!(&warnings[..], [only] if only.starts_with(warning)), "{text}: {warnings:?}");
    assert_eq!(values(&import, "Z"), "Glow=1");
    Objects::new().load_with(import.to_load()).unwrap();
    import
}

fn part(name: &str, body: &str) -> String {
    format!("Begin Object Class=X Name={name}\n{body}\nEnd Object\n")
}

#[test]
fn a_line_that_makes_no_sense_is_kept_and_costs_only_itself() {
    for (line, warning) in [
        ("End Object", "2: it ends no block; the line is kept under `Unread lines`"),
        ("words", "2: expected `Name=Value`"),
        ("Location (X=1)", "2: expected `Name=Value`"),
        ("A=(X=1", "2: `A`: a `(` has no closing `)`"),
        ("A=\"b", "2: `A`: a quoted string has no closing"),
        ("A(99999999999)=1", "2: the index in `A(99999999999)` is too large"),
    ] {
        let import = odd(&actor("X", &format!("{line}\nB=2")), warning);
        assert_eq!(values(&import, "A"), format!("B=2 Unread lines=[<{line}>]"));
    }
    let between = odd(&(actor("X", "") + "words\n"), "4: this is in no block");
    assert_eq!(values(&between, ""), "Unread lines=[<words>]");
}

#[test]
fn a_begin_line_gives_the_attributes_that_can_be_read() {
    for (line, warning) in [
        ("Begin Actor Class=X Name=A Tag=\"cut", "1: a quoted string has no closing"),
        ("Begin Actor stray Class=X Name=A", "1: expected `Attribute=Value`, found `stray`"),
    ] {
        let import = odd(&format!("{line}\nEnd Actor\n"), warning);
        assert_eq!(entry(&import, "A").class.as_deref(), Some("X"));
        assert_eq!(values(&import, "A"), format!("Unread lines=[<{line}>]"));
    }
}

#[test]
fn a_block_without_an_end_stops_where_it_must() {
    let import = odd("Begin Actor Class=X Name=A\nB=2\n", "1: this has no `End Actor`");
    assert_eq!(values(&import, "A"), "B=2");
    let import =
        odd(&actor("X", "Begin Object Class=X Name=B\nC=3"), "2: this has no `End Object`");
    assert_eq!(values(&import, "A/B"), "C=3");
    let import = odd(&actor("X", "Begin Brush\nVertex 1"), "2: this has no `End Brush`");
    assert_eq!(values(&import, "A"), "Begin Brush=[<Begin Brush>,<Vertex 1>]");
}

#[test]
fn a_second_object_of_one_name_gets_another_and_keeps_its_values() {
    let import = odd(&(actor("X", "B=1") + &actor("X", "B=2")), "4: line 1 has the name `A` too");
    assert_eq!(values(&import, "A"), "B=1");
    assert_eq!(values(&import, "A_0"), "B=2 Begin Actor={Name:<A>}");
}

#[test]
fn an_object_without_a_class_gets_the_built_in_one_that_its_use_shows() {
    let shape = "Begin Object Name=B\nRelativeLocation=(X=1)\nEnd Object\nRootComponent=B";
    let import = odd(&actor("X", shape), "2: `B` has no `Class=`");
    assert_eq!(entry(&import, "A/B").class.as_deref(), Some("uclass.SceneComponent"));
    assert_eq!(
        values(&import, "A/B"),
        "Unread lines=[<Begin Object Name=B>] relative_transform={location:[1.0,0.0,0.0]}"
    );
    let import = odd("Begin Actor\nEnd Actor\n", "1: `Actor_0` has no `Class=`");
    assert_eq!(values(&import, "Actor_0"), "Unread lines=[<Begin Actor>]");
}

#[test]
fn a_place_that_cannot_be_is_kept() {
    for (name, value, kept, cause) in [
        ("RelativeLocation", "(X=far)", "{X:<far>}", "expected a number"),
        ("RelativeLocation", "(X=nan)", "{X:<nan>}", "expected a finite number"),
        ("RelativeScale3D", "(X=1,5)", "<(X=1,5)>", "expected `(X=..,Y=..,Z=..)`"),
    ] {
        let warning = format!("2: `{name}` is only kept: {cause}");
        let import = odd(&part("B", &format!("{name}={value}")), &warning);
        assert_eq!(values(&import, "B"), format!("{name}={kept}"));
    }
    let cycle = part("B", "AttachParent=C") + &part("C", "AttachParent=B");
    let import = odd(&actor("X", &cycle), "3: `B` is not attached");
    assert_eq!(values(&import, "A/B"), "Unread lines=[<AttachParent=C>]");
    assert_eq!(values(&import, "A/C"), "attach_parent=@A/B");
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
