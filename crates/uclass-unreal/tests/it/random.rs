//! Seeded property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use uclass_core::Error;
use uclass_unreal::{IniConfig, IniError};

use crate::listing;
use crate::values::{Point, Route, read};

/// Text dense in the characters that the parsers look for.
fn noise() -> impl Strategy<Value = String> {
    let pieces = r#"( ( ) ) , = " " \ \u d83e [ ] 0 1 -1 .f K X ' ; é 🦀 None INVTEXT("#;
    let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
    vec(select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

fn route() -> impl Strategy<Value = Route> {
    let float = || any::<f32>();
    let points = vec((float(), float()).prop_map(|(x, y)| Point { x, y }), 0..3);
    (prop_oneof![noise(), any::<String>()], any::<bool>(), points, any::<[u8; 3]>())
        .prop_map(|(name, closed, points, weights)| Route { name, closed, points, weights })
}

fn value_text(Route { name, closed, points, weights: [a, b, c] }: &Route) -> String {
    let name = name.replace('\\', r"\\").replace('"', r#"\""#);
    let points: Vec<_> = points.iter().map(|it| format!("(X={:?},Y={}f)", it.x, it.y)).collect();
    let points = points.join(", ");
    format!(r#"(Weights=({a},{b},{c}),Name="{name}",Points=({points}),bClosed={closed})"#)
}

/// The layering rules on a dense list, written for clarity alone.
fn layered_by_hand(layers: &[Vec<(&str, usize, u8)>]) -> Vec<(usize, String)> {
    let mut list: Vec<Option<u8>> = Vec::new();
    for lines in layers {
        if lines.iter().any(|line| line.0 == "K") {
            list.clear();
        }
        let last_set = lines.iter().rposition(|line| line.0 == "K").unwrap_or(0);
        for (number, &(form, index, value)) in lines.iter().enumerate() {
            let found = list.iter().position(|&held| held == Some(value));
            match (form, found) {
                ("+K" | ".K", _) if number < last_set => {}
                ("K" | ".K", _) | ("+K", None) => list.push(Some(value)),
                ("-K", Some(at)) => drop(list.remove(at)),
                ("!K", _) => list.clear(),
                ("K[N]", _) => {
                    list.resize(list.len().max(index + 1), None);
                    list[index] = Some(value);
                }
                _ => {}
            }
            while list.pop_if(|last| last.is_none()).is_some() {}
        }
    }
    list.iter().enumerate().filter_map(|(at, held)| Some((at, (*held)?.to_string()))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(0x1d1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn layering_agrees_with_a_plain_list(
        layers in vec(
            vec((select(vec!["K", "+K", "+K", ".K", "-K", "!K", "K[N]"]), 0..6_usize, 0..4_u8), 1..8),
            1..4,
        ),
    ) {
        let mut config = IniConfig::new();
        for lines in &layers {
            let lines = lines.iter().map(|(form, index, value)| {
                format!("{}={value}\n", form.replace('N', &index.to_string()))
            });
            config.add_text("a.ini", &format!("[A]\n{}", lines.collect::<String>()))?;
        }
        let values = config.section("A").unwrap().key("K").unwrap().values();
        let values: Vec<_> = values.map(|value| (value.index(), value.text().to_owned())).collect();
        prop_assert_eq!(values, layered_by_hand(&layers));
    }

    #[test]
    fn written_values_read_back_whole_and_by_element(routes in vec(route(), 1..4)) {
        let texts: Vec<_> = routes.iter().map(value_text).collect();
        let whole = format!("Routes=({})", texts.join(","));
        let by_element = format!(".Routes={}", texts.join("\n.Routes="));
        for lines in [whole, by_element] {
            prop_assert_eq!(&read(&lines, |it| it.routes.clone())?, &routes);
        }
    }

    #[test]
    fn any_value_is_read_or_refused_at_its_line(
        key in select(vec!["Text", "Single", "Point", "Shape", "Chain", "Rows", "Map", "Soft"]),
        text in noise(),
        parenthesised in any::<bool>(),
    ) {
        let text = if parenthesised { format!("({text})") } else { text };
        if let Err(error) = read(&format!("{key}={text}"), |_| ()) {
            let at_its_line = matches!(&error, Error::Config(it) if it.origin().line() == 2);
            prop_assert!(at_its_line, "{error}");
        }
    }

    #[test]
    fn any_line_is_read_or_refused_at_its_number(line in noise()) {
        let mut config = IniConfig::new();
        match config.add_text("a.ini", &format!("[A]\nFirst=1\n{line}")) {
            Ok(()) => prop_assert_eq!(&listing(&config)[..2], ["[A]", "First=1"]),
            Err(error) => {
                prop_assert!(matches!(error, IniError::Malformed { line: 3, .. }), "{error}");
                prop_assert_eq!(config.sections().len(), 0);
            }
        }
    }

    #[test]
    fn damaged_bytes_are_read_or_change_nothing(
        wide in any::<bool>(),
        damage in vec((0..20_usize, any::<u8>()), 1..4),
        length in 0..40_usize,
    ) {
        let text = "\u{feff}[A]\r\n+K=(X=\"é🦀\")\r\n";
        let wide_bytes = || text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut bytes: Vec<u8> = if wide { wide_bytes() } else { text.into() };
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(length);
        let mut config = crate::layers(&["[Z]\nK=1"]);
        if config.add_bytes("a.ini", &bytes).is_err() {
            prop_assert_eq!(listing(&config), ["[Z]", "K=1"]);
        }
    }
}
