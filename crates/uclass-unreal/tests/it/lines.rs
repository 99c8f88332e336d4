use crate::{layers, listing};

#[test]
fn comments_blank_lines_and_padding_are_ignored() {
    let config = layers(&[
        ";+K=\"a\n\n  [ A ] ; why\n# K=b\n// K=c\n\t+ r.Some Key = CN=Us, O=\"Them\" \nEmpty=",
    ]);
    assert_eq!(listing(&config), ["[A]", "r.Some Key=CN=Us, O=\"Them\"", "Empty="]);
}

#[test]
fn sections_and_keys_ignore_case_and_keep_their_first_spelling() {
    let config = layers(&["[Waves]\n+Foes=a\n[Empty]\n[WAVES]\n+foes=b", "[waves]\n+FOES=c"]);
    assert_eq!(listing(&config), ["[Waves]", "Foes=a", "Foes=b", "Foes=c", "[Empty]"]);
}

#[test]
fn a_malformed_line_names_file_line_and_cause_and_changes_nothing() {
    for (line, cause) in [
        ("Health 5", "expected `Key=Value`, `[Section]` or `; comment`, found `Health 5`"),
        ("+Health", "expected `Key=Value`"),
        ("[B", "the section header has no closing `]`"),
        ("[ ]", "the section has no name"),
        ("[B] K=1", "unexpected `K=1` after the section header"),
        ("=5", "the key is missing"),
        ("!", "the key is missing"),
        ("[0]=5", "unexpected `=5`"),
        ("+-K=5", "`+-K=5` has more than one operator"),
        ("!K ; why", "`K ; why` is not a key"),
        ("@K=", "`@K=` names no member"),
        ("K={(A=1,", "the `{` has no closing `}`"),
        ("K={(A=1,\nB=2} )", "the closing `}` must end its line"),
    ] {
        let mut config = layers(&["[A]\nK=old"]);
        let error = config.add_text("b.ini", &format!("[A]\nK=new\n[New]\n{line}")).unwrap_err();
        assert!(error.to_string().starts_with(&format!("b.ini:4: {cause}")), "{line}: {error}");
        assert_eq!(listing(&config), ["[A]", "K=old"]);
    }
}

#[test]
fn a_key_needs_a_section_in_its_own_file() {
    let error = layers(&["[A]"]).add_text("b.ini", "\nK=1").unwrap_err();
    assert_eq!(error.to_string(), "b.ini:2: `K` comes before any `[Section]`");
}

#[test]
fn a_message_quotes_little_and_no_control_characters() {
    let line = format!("\u{1b}[2J{}", "x".repeat(10_000));
    let message = layers(&[]).add_text("a.ini", &line).unwrap_err().to_string();
    assert!(message.contains(r"`\u{1b}[2Jxxx") && message.len() < 160, "{message}");
}

#[test]
fn brackets_that_are_no_index_are_part_of_the_key() {
    let lines =
        ["Pad4,[12]=a", "Pad4,[34]=b", "Pad5,[1-3]=c", "Slot[one]=d", "*.txt=e", "K[0].X=f"];
    let config = layers(&[&format!("[A]\n{}", lines.join("\n"))]);
    assert_eq!(listing(&config)[1..], lines);
}

#[test]
fn a_backslash_or_braces_continue_a_value() {
    for (lines, joined) in [
        ("K=(X=1,\\\n  Y=2, \\\\\n  Z=3)", "K=(X=1, Y=2, Z=3)"),
        ("K=one \\\nmore=2", "K=one more=2"),
        ("K=one\\\nword", "K=one word"),
        ("K=\\\n(X=1)", "K=(X=1)"),
        ("+K={(\n  X=\"}\",\n  ; why\n  Y=2\n)}", "K=( X=\"}\", Y=2 )"),
        ("K={1}", "K={1}"),
        ("K=C:\\Temp\\", "K=C:\\Temp\\"),
        ("; old \\\n~K=1", "K=1"),
    ] {
        let config = layers(&[&format!("[A]\n{lines}\nNext=1")]);
        assert_eq!(listing(&config), ["[A]", joined, "Next=1"]);
        let next = config.section("A").unwrap().key("Next").unwrap().values().next().unwrap();
        assert_eq!(next.line(), lines.lines().count() + 2);
    }
}
