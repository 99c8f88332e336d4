//! Misuse of the macros and the borrow rules, against snapshots of the compiler's messages.
//!
//! After changing a message, run `TRYBUILD=overwrite cargo test -p uclass-core --test ui` and read
//! the diff.

#[test]
#[cfg_attr(miri, ignore = "runs the compiler")]
fn misuse_is_refused_with_a_remedy() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
