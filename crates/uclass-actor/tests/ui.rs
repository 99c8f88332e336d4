//! What tasks and parallel ticks forbid, against snapshots of the compiler's messages.
//!
//! After changing a signature, run `TRYBUILD=overwrite cargo test -p uclass-actor --test ui` and read
//! the diff.

#[test]
#[cfg_attr(miri, ignore = "runs the compiler")]
fn misuse_is_refused() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
