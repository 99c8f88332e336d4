//! An INI file, laid over itself, listed, and loaded as config for classes that are in use.

#![no_main]

use uclass::{IniConfig, IniKey, IniSection, MemoryFiles};
use uclass_fuzz::game::{self, Warden};
use uclass_fuzz::{accepted, required};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut config = IniConfig::new();
    if accepted(config.add_bytes("Default.ini", bytes)).is_none() {
        assert_eq!(config.sections().len(), 0);
        return;
    }
    required("add a file again", config.add_bytes("Game.ini", bytes));
    for value in config.sections().flat_map(IniSection::keys).flat_map(IniKey::values) {
        accepted(value.check_syntax());
    }

    let mut objects = game::store(&MemoryFiles::new());
    let warden = objects.create::<Warden>();
    let before = objects.dump(warden);
    if let Some(report) = accepted(objects.load_config(config)) {
        report.unknown_keys().iter().for_each(|key| assert!(!key.to_string().is_empty()));
        required("load an empty config", objects.load_config(IniConfig::new()));
    }
    assert_eq!(objects.dump(warden), before);
});
