//! Tests of `uclass-unreal`, through its public API.

#![forbid(unsafe_code)]

mod classes;
mod encodings;
mod layering;
mod lines;
mod random;
mod reload;
mod t3d;
mod value_syntax;
mod values;

use uclass_core::{Error, Objects};
use uclass_unreal::IniConfig;

/// A config with one layer for each text, called `0.ini`, `1.ini` and so on.
fn layers(texts: &[&str]) -> IniConfig {
    let mut config = IniConfig::new();
    for (number, text) in texts.iter().enumerate() {
        config.add_text(&format!("{number}.ini"), text).unwrap();
    }
    config
}

/// A store that has loaded those layers.
fn loaded(texts: &[&str]) -> Result<Box<Objects>, Error> {
    let mut objects = Objects::new();
    objects.load_config(layers(texts))?;
    Ok(objects)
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
