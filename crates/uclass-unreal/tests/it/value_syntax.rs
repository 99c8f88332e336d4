fn check(text: &str) -> Result<(), String> {
    let config = crate::layers(&[&format!("[A]\nK={text}")]);
    let value = config.section("A").unwrap().key("K").unwrap().values().next().unwrap();
    value.check_syntax().map_err(|error| error.to_string())
}

#[test]
fn the_forms_that_unreal_writes_are_well_formed() {
    for text in [
        "",
        "CN=Us, O=Them :)",
        r#""a \"b\" \\ // (""#,
        "()",
        r"(Responses=,Type=Length:120,Path=G:\Cache\Zen,Note=a (b, c))",
        "((A=1),(A=2),)",
        "(Curves[0]=(),Pin.Category=\"x\",Lift Time=1.25,Links=(Node_1 5B36,))",
        r#"NSLOCTEXT("[/Script/Game]", "key", "a, b)")"#,
        "(Mesh=StaticMesh'/Game/A.A',Skin=Material'\"/Game/B.B\"')",
    ] {
        assert_eq!(check(text), Ok(()), "{text}");
    }
}

#[test]
fn broken_value_text_names_its_cause() {
    for (text, cause) in [
        ("(X=1", "a `(` has no closing `)`"),
        ("(X=1,", "a `(` has no closing `)`"),
        ("(X=1))", "unexpected `)` after the value"),
        (r#""abc\""#, "a quoted string has no closing `\"`"),
        (r#""a" b"#, "unexpected `b` after the value"),
        (r#"(A="a" B=1)"#, "expected `,` or `)`, found `B=1)`"),
        ("(A=a B=1)", "`a B=1` needs a comma between members, or quotes"),
        ("(=1)", "a member's name is missing before `=1)`"),
        ("(A[70000]=1)", "expected an index from [0] to [65535] in `A[70000]`"),
        (r#""\ud800""#, r"`\ud800` is no character"),
    ] {
        assert_eq!(check(text), Err(format!("0.ini:2: `K`: {cause}")), "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    for open in ["(", "(A=", "Some("] {
        let nested = |depth| check(&format!("{}{}", open.repeat(depth), ")".repeat(depth)));
        assert_eq!(nested(64), Ok(()));
        for depth in [65, 100_000] {
            assert!(nested(depth).unwrap_err().ends_with("parentheses nest more than 64 deep"));
        }
    }
}
