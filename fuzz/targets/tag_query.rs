//! A tag query, whose own text must read back as the same query.

#![no_main]

use uclass::{TagQuery, TagSet};
use uclass_fuzz::{accepted, required};

uclass::tags! {
    BURN = "A.B", aliases = ["Old"];
    WET = "C";
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(query) = accepted(text.parse::<TagQuery>()) {
        let again: TagQuery = required("read a query's own text", query.to_string().parse());
        assert_eq!(again, query);
        assert_eq!(again.matches(&TagSet::from([BURN])), query.matches(&TagSet::from([BURN])));
    }
});
