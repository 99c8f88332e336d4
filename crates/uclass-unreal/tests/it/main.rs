//! Tests of `uclass-unreal`, through its public API.

#![forbid(unsafe_code)]

mod encodings;
mod layering;
mod lines;
mod random;
mod value_syntax;

use uclass_unreal::IniConfig;

/// A config with one layer for each text, called `0.ini`, `1.ini` and so on.
fn layers(texts: &[&str]) -> IniConfig {
    let mut config = IniConfig::new();
    for (number, text) in texts.iter().enumerate() {
        config.add_text(&format!("{number}.ini"), text).unwrap();
    }
    config
}

/// Every section and value, one a line.
fn listing(config: &IniConfig) -> Vec<String> {
    let mut lines = Vec::new();
    for section in config.sections() {
        lines.push(format!("[{}]", section.name()));
        for key in section.keys() {
            lines.extend(key.values().map(|value| format!("{}={}", key.name(), value.text())));
        }
    }
    lines
}
