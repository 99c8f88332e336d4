use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const TAGS: [Tag; 5] = [DAMAGE, FIRE, BURN, FIREWORK, WET];

#[test]
fn not_binds_closest_and_or_least() {
    for (text, query) in [
        ("", TagQuery::default()),
        ("Damage | Status.Wet & !Damage.Fire", DAMAGE | (WET & !FIRE)),
        ("( Damage||Status.Wet )&&!!=Damage.Fire", (DAMAGE | WET) & TagQuery::exact(FIRE)),
        ("Damage.Burn & (Damage & Status.Wet)", TagQuery::all([BURN, DAMAGE, WET])),
        ("!()", TagQuery::any([])),
    ] {
        assert_eq!(text.parse(), Ok(query));
    }
}

#[test]
fn a_malformed_query_says_what_is_missing() {
    for (text, message) in [
        ("Damage &", "expected a tag at the end of the query"),
        ("(Damage", "expected `)` at the end of the query"),
        ("Damage) | Status", "expected `&` or `|` in the query, before `) | Status`"),
        ("Damage !Status", "expected `&` or `|` in the query, before `!Status`"),
        (&"(".repeat(100_000), "the query is nested more than 64 deep"),
    ] {
        assert_eq!(text.parse::<TagQuery>().unwrap_err().to_string(), message);
    }
}

#[test]
fn the_deepest_query_that_code_can_make_is_read_back() {
    let deeper = |query: TagQuery, level| if level % 2 == 0 { query & WET } else { query | FIRE };
    let deepest = (0..64).fold(BURN.into(), deeper);
    assert_eq!(deepest.to_string().parse(), Ok(deepest.clone()));
    assert!(std::panic::catch_unwind(|| deeper(deepest, 0)).is_err());
}

/// A query, with a bit for each subset of `TAGS` that it is to match.
fn query_with_truth() -> impl Strategy<Value = (TagQuery, u32)> {
    let truth = |holds: &dyn Fn(Tag) -> bool| -> u32 {
        (0..32).map(|bits| u32::from(subset(bits).iter().any(holds)) << bits).sum()
    };
    let tag = || prop::sample::select(&TAGS[..]);
    let leaf = prop_oneof![
        tag().prop_map(move |tag| (tag.into(), truth(&|own| own.ancestors().any(|a| a == tag)))),
        tag().prop_map(move |tag| (TagQuery::exact(tag), truth(&|own| own == tag))),
        Just((TagQuery::default(), u32::MAX)),
        Just((Tag::NONE.into(), 0)),
    ];
    leaf.prop_recursive(6, 32, 2, |inner| {
        let pair = (inner.clone(), inner.clone());
        prop_oneof![
            inner.prop_map(|(query, truth)| (!query, !truth)),
            pair.clone().prop_map(|(a, b)| (a.0 & b.0, a.1 & b.1)),
            pair.prop_map(|(a, b)| (a.0 | b.0, a.1 | b.1)),
        ]
    })
}

fn subset(bits: u32) -> TagSet {
    (0..TAGS.len()).filter(|at| bits >> at & 1 == 1).map(|at| TAGS[at]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_query_follows_its_truth_table_and_survives_its_text((query, truth) in query_with_truth()) {
        for bits in 0..32 {
            prop_assert_eq!(query.matches(&subset(bits)), truth >> bits & 1 == 1);
        }
        prop_assert_eq!(query.to_string().parse(), Ok(query));
    }
}

#[test]
fn a_query_in_words_is_told_the_signs() {
    for text in ["Damage and not Status", "Damage OR !Status", "not Damage", "Damage, Status"] {
        let message = text.parse::<TagQuery>().unwrap_err().to_string();
        assert!(message.ends_with("`&` for and, `|` for or, and `!` for not"), "{message}");
    }
}
