use std::fs;
use std::process::Command;

const CORE: &str = "
    mod inner;
    pub mod extend;
    #[doc(hidden)] pub mod __private { pub use crate::inner::{Builder, call}; }
    #[doc(hidden)] pub fn at_the_root() {}
    pub use inner::Store;";

const INNER: &str = "
    pub struct Store { #[doc(hidden)] pub raw: u8 }
    impl Store { pub fn len(&self) {} #[doc(hidden)] pub fn peek(&self) {} }
    #[doc(hidden)] impl Store { pub fn poke(&self) {} }
    #[doc(hidden)] pub struct Builder;
    #[doc(hidden)] impl Builder { pub fn new() {} }
    #[doc(hidden)] pub struct Leaked;
    #[doc(hidden)] pub fn call() { Store::peek() }";

/// Checks a repository with those files beside a core and a facade. Either result is what was printed.
fn check(files: &[(&str, &str)]) -> Result<String, String> {
    let root = tempfile::tempdir().unwrap();
    let base = [
        ("crates/uclass-core/src/lib.rs", CORE),
        ("crates/uclass-core/src/inner.rs", INNER),
        ("crates/uclass-core/src/extend/mod.rs", "pub use crate::inner::Leaked;"),
        ("crates/uclass/src/lib.rs", "#[doc(hidden)]\npub use uclass_core::__private;"),
    ];
    for (path, text) in base.iter().chain(files) {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut task = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = task.arg("hidden-api").arg(root.path()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn the_public_api_passes_and_so_do_comments_strings_and_namesakes() {
    let code = r#"
        // uclass::__private
        fn call(store: Store, raw: u8) { let peek = "__private"; store.len(); Builder::new(); }"#;
    let files =
        [("benches/src/main.rs", code), ("benches/target/out.rs", "use uclass::__private;")];
    assert!(check(&files).unwrap().starts_with("0 files"));
}

#[test]
fn each_way_to_a_hidden_item_fails_in_an_ordinary_crate() {
    let cases = [
        ("crates/uclass-cli/src/lib.rs", "use uclass::{Obj, __private as open};", "__private"),
        ("crates/uclass/examples/a.rs", "fn f() { dbg!(uclass::__private::call()); }", "__private"),
        ("crates/uclass-editor/src/a.rs", "fn f() { Hero::__native(); }", "__native"),
        ("crates/uclass-new/tests/a.rs", "use uclass::*; fn f() { at_the_root() }", "at_the_root"),
        ("fuzz/a.rs", "use uclass::extend::Leaked;", "Leaked"),
        (
            "benches/src/a.rs",
            "fn f(s: Store) { s.peek(); Store::poke(&s); s.raw; }",
            "peek, poke, raw",
        ),
        (
            "crates/uclass/src/lib.rs",
            "pub use uclass_core::__private;\nuse __private::call;",
            "__private",
        ),
    ];
    for (path, code, names) in cases {
        let error = check(&[(path, code)]).unwrap_err().replace('\\', "/");
        assert!(error.ends_with(&format!("only the public API:\n  {path}: {names}\n")), "{error}");
    }
}

#[test]
fn twelve_privileged_files_pass_and_thirteen_fail() {
    let crates = ["actor", "asset", "unreal"].iter().cycle();
    let paths = Vec::from_iter(
        (0..13).zip(crates).map(|(n, name)| format!("crates/uclass-{name}/src/m{n}.rs")),
    );
    let files = Vec::from_iter(paths.iter().map(|path| (&**path, "use uclass_core::__private;")));
    assert!(check(&files[..12]).unwrap().starts_with("12 files"));
    let error = check(&files).unwrap_err();
    assert!(error.contains("13 files") && error.contains("m12.rs: __private"), "{error}");
}
