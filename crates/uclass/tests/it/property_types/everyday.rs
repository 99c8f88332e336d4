//! Durations, paths, ranges, numbers that are not zero, and UUIDs.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use uclass::Value;
use uclass::prelude::*;

use super::Bench;

#[test]
fn a_duration_reads_as_seconds_or_with_units() {
    let bench = Bench::new(Duration::ZERO);
    let cases = [
        ("2", 2_000_000_000),
        ("0.1", 100_000_000),
        ("0.016666666666666666", 16_666_667),
        ("'2.5'", 2_500_000_000),
        ("'250ms'", 250_000_000),
        ("'.5 s'", 500_000_000),
        ("'1h 30min'", 5_400_000_000_000),
        ("'1m0.5s'", 60_500_000_000),
        ("'1d 3us 4ns'", 86_400_000_003_004),
    ];
    for (spelling, nanos) in cases {
        assert_eq!(bench.read(spelling), Duration::from_nanos(nanos), "{spelling}");
    }
}

#[test]
fn a_bad_duration_says_what_is_wrong() {
    let bench = Bench::new(Duration::ZERO);
    bench.assert_refuses("-1.5", "`-1.5` is no duration: it is negative");
    bench.assert_refuses("'-2s'", "it is negative");
    for spelling in ["nan", "inf", "''", "'s'", "'2 weeks'", "'1.2.3s'", "'1m 30'"] {
        bench
            .assert_refuses(spelling, "write seconds, or text such as `1.5s`, `250ms` or `1h 30m`");
    }
    for spelling in ["1e20", "1e300", "'18446744073709551616s'"] {
        bench.assert_refuses(spelling, "it is longer than a `Duration` can be");
    }
    bench.assert_refuses("true", "expected seconds, or a string such as \"250ms\", found a bool");
}

#[test]
fn every_duration_comes_back_exactly() {
    let bench = Bench::new(Duration::from_secs(7));
    bench.assert_spells(Duration::ZERO, "\"0s\"");
    bench.assert_spells(Duration::from_millis(250), "\"250ms\"");
    bench.assert_spells(Duration::from_millis(1500), "\"1.5s\"");
    bench.assert_spells(Duration::from_secs(300), "\"5m\"");
    bench.assert_spells(Duration::from_secs(7200), "\"2h\"");
    bench.assert_spells(Duration::MAX, "\"18446744073709551615.999999999s\"");
    let spread =
        |bit: u64| Duration::new((1 << bit) - 1, (bit * 123_456_791 % 1_000_000_000) as u32);
    Bench::new(Vec::new()).round_trip(&Vec::from_iter((0..64).map(spread)));
    Bench::new(BTreeMap::new()).round_trip(&[(spread(3), Some(spread(4)))].into());
}

#[test]
fn a_duration_can_be_set_to_a_number() {
    let mut bench = Bench::new(Duration::ZERO);
    let (root, holder) = bench.tree(Duration::ZERO);
    bench.objects.set_value(holder, "value", &Value::F32(0.1)).unwrap();
    assert!(bench.objects.set_value(holder, "value", &Value::Int(-1)).is_err());
    assert_eq!(bench.value_in(root), Duration::from_millis(100));
}

#[test]
fn a_path_is_its_text() {
    let bench = Bench::new(PathBuf::from("art"));
    bench.assert_spells("art/é.png".into(), "\"art/é.png\"");
    // It equals the default as a path, but is other text.
    bench.assert_spells("art/".into(), "\"art/\"");
    bench.assert_refuses("3", "expected a string, found an integer");
}

#[cfg(unix)]
#[test]
fn a_path_that_is_no_text_fails_a_save() {
    use std::os::unix::ffi::OsStringExt;

    let mut bench = Bench::new(BTreeMap::new());
    let path = PathBuf::from(std::ffi::OsString::from_vec(vec![b'a', 0xff]));
    for entry in [(path.clone(), PathBuf::new()), (PathBuf::new(), path)] {
        let (root, holder) = bench.tree([entry].into());
        for file in ["text.toml", "binary.ucb"] {
            let error = bench.objects.save_file(root, file).unwrap_err().to_string();
            assert!(error.contains("`value`: the path is not valid UTF-8"), "{error}");
        }
        assert!(bench.objects.get_value(holder, "value").is_err());
    }
}

#[test]
fn a_range_is_its_two_ends() {
    let half_open = Bench::new(0.0_f32..1.0);
    half_open.assert_spells(0.5..2.0, "[0.5, 2.0]");
    assert_eq!(half_open.read("{ end = 3 }"), 0.0..3.0);
    half_open.assert_refuses("[1]", "expected `[start, end]`, found a list of 1");

    let inclusive = Bench::new(1_u8..=6);
    inclusive.assert_spells(2..=12, "[2, 12]");
    assert_eq!(inclusive.read("{ end = 20 }"), 1..=20);
    inclusive.assert_refuses("[1, 2, 3]", "expected `[start, end]`, found a list of 3");
    inclusive.assert_refuses("'1..3'", "expected `[start, end]`, found a string");
    inclusive.assert_refuses("3", "expected `[start, end]`, found an integer");
    inclusive.assert_refuses("[-1, 2]", "-1 is outside 0..=255");
    inclusive.write("{ min = 1 }");
    let (_, _, warnings) = inclusive.load("typed.toml").unwrap();
    assert!(warnings[0].ends_with("has no member `min`; it is `[start, end]`"), "{warnings:?}");

    Bench::new(Vec::new()).round_trip(&vec![0.5_f32..1.5, 3.0..-1.0]);
    Bench::new(None).round_trip(&Some(Duration::from_millis(1)..=Duration::MAX));
}

#[test]
fn a_number_that_is_not_zero_refuses_zero() {
    let unsigned = Bench::new(NonZero::<u64>::MIN);
    unsigned.assert_spells(NonZero::new(3).unwrap(), "3");
    unsigned.round_trip(&NonZero::<u64>::MAX);
    unsigned.assert_refuses("0", "it cannot be 0");
    unsigned.assert_refuses("-2", "-2 is outside 1..=18446744073709551615");

    let signed = Bench::new(Vec::<NonZero<i8>>::new());
    signed.assert_spells(vec![NonZero::<i8>::MIN, NonZero::<i8>::MAX], "[-128, 127]");
    signed.assert_refuses("[1, 0]", "`value[1]`: it cannot be 0");
}

#[test]
fn a_class_in_a_file_can_name_these_types() {
    let bench = Bench::new(false);
    bench.files.insert(
        "trap.toml",
        "format = 1
        [classes.Trap]
        parent = 'Object'
        properties.delay = { type = 'Duration', default = '2s' }
        properties.damage = { type = 'RangeInclusive<i32>', default = [2, 5] }
        properties.charges = { type = 'NonZero<u32>' }
        [objects.It]
        class = 'Trap'",
    );
    let (next, root, _) = bench.load("trap.toml").unwrap();
    let (objects, trap) = (&next.objects, next.holder_in(root));
    assert_eq!(objects.get_property(trap, "delay"), Ok(Duration::from_secs(2)));
    assert_eq!(objects.get_property(trap, "damage"), Ok(2..=5));
    assert_eq!(objects.get_property(trap, "charges"), Ok(NonZero::<u32>::MIN));
}

#[cfg(feature = "uuid-1")]
#[test]
fn a_uuid_is_its_usual_text() {
    let (bench, id) = (Bench::new(uuid::Uuid::nil()), uuid::Uuid::from_u128(0xa1 << 120 | 7));
    bench.assert_spells(id, "\"a1000000-0000-0000-0000-000000000007\"");
    assert_eq!(bench.read("'A1000000000000000000000000000007'"), id);
    bench.write("'a1'");
    assert!(bench.load("typed.toml").map(drop).unwrap_err()[0].contains("\"a1\" does not parse"));
    Bench::new(BTreeMap::new()).round_trip(&[(id, vec![id])].into());
}
