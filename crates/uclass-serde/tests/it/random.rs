//! Random trees survive every format.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use uclass_core::prelude::*;

use crate::fixture::*;

/// It has no default, so a reader makes it from its parts.
#[derive(Property, Clone, Debug)]
enum Part {
    Nothing,
    Integers(i128, u64, i8),
    Floats { narrow: f32, wide: f64 },
    Text(Box<(String, char)>),
    Maybe(Option<Option<Box<Part>>>),
    Queue(VecDeque<Option<Part>>),
    Pair(Box<[Part; 2]>),
    Table(Option<HashMap<String, Part>>),
    Numbered(BTreeMap<u64, BTreeSet<Option<bool>>>),
}

#[derive(UClass, Default)]
struct Knot {
    parts: Vec<Part>,
    ties: HashMap<Obj<Knot>, Option<Weak<Knot>>>,
}

fn part() -> impl Strategy<Value = Part> {
    use prop::collection::{btree_map, btree_set, hash_map, vec_deque};
    use prop::option::of;
    let text = || prop_oneof![".{0,4}", r"\${0,3}(none|some|objects)"];
    let bits =
        prop_oneof![any::<u32>(), 0x7f80_0000_u32..0x7f80_0003, Just(0x15ae_43fd), Just(1 << 31)];
    let leaf = prop_oneof![
        Just(Part::Nothing),
        any::<(i128, u64, i8)>()
            .prop_map(|(wide, unsigned, small)| Part::Integers(wide, unsigned, small)),
        (bits, prop::num::f64::ANY)
            .prop_map(|(bits, wide)| Part::Floats { narrow: f32::from_bits(bits), wide }),
        (text(), any::<char>()).prop_map(|text| Part::Text(Box::new(text))),
        btree_map(any::<u64>(), btree_set(any::<Option<bool>>(), 0..3), 0..3)
            .prop_map(Part::Numbered),
    ];
    leaf.prop_recursive(3, 12, 3, move |part| {
        prop_oneof![
            of(of(part.clone().prop_map(Box::new))).prop_map(Part::Maybe),
            vec_deque(of(part.clone()), 0..3).prop_map(Part::Queue),
            [part.clone(), part.clone()].prop_map(|pair| Part::Pair(Box::new(pair))),
            of(hash_map(text(), part, 0..3)).prop_map(Part::Table),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn values_and_references_come_back(
        knots in prop::collection::vec((any::<usize>(), prop::collection::vec(part(), 0..3)), 1..5),
        ties in prop::collection::vec(any::<(usize, usize, Option<usize>)>(), 0..6),
    ) {
        let mut objects = store();
        let mut tree = Vec::<Obj<Knot>>::new();
        for (outer, parts) in knots {
            let knot: Obj<Knot> = match tree.len() {
                0 => objects.create(),
                len => add(&mut objects, tree[outer % len], &format!("K{len}")),
            };
            objects[knot].parts = parts;
            tree.push(knot);
        }
        let pick = |number: usize| tree[number % tree.len()];
        for (holder, key, value) in ties {
            objects[pick(holder)].ties.insert(pick(key), value.map(|value| pick(value).downgrade()));
        }
        for format in FORMATS {
            let root = format.copy(&mut objects, tree[0]);
            let copy_of = |knot: Obj<Knot>| match objects.path(knot).unwrap().split_once('/') {
                Some((_, path)) => objects.find_subobject::<Knot>(root, path).unwrap(),
                None => root,
            };
            for &knot in &tree {
                let copy = copy_of(knot);
                prop_assert_eq!(objects.get_value(copy, "parts"), objects.get_value(knot, "parts"));
                let tie = |(&key, value): (&Obj<Knot>, &Option<Weak<Knot>>)| {
                    (copy_of(key), value.map(|value| copy_of(value.upgrade(&objects).unwrap()).downgrade()))
                };
                prop_assert_eq!(&objects[copy].ties, &objects[knot].ties.iter().map(tie).collect());
            }
        }
    }
}
