//! Unreal's value text, read as each of the types that a class has.

#![no_main]

use std::cell::RefCell;

use uclass::prelude::*;
use uclass::{ConfigSource, IniConfig, IniKey, IniSection, MemoryFiles, PropertyFlags};
use uclass_fuzz::accepted;
use uclass_fuzz::game::{self, Keeper};

thread_local! {
    // The parser leaves no state in a store, and making one costs more than the rest of a run.
    static STORE: RefCell<Box<Objects>> = RefCell::new(game::store(&MemoryFiles::new()));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if !text.contains(['\r', '\n']) {
        STORE.with_borrow_mut(|objects| check(objects, text));
    }
});

fn check(objects: &mut Objects, text: &str) {
    let keeper = objects.create::<Keeper>();
    let class: Class = Class::of::<Keeper>();
    let properties = objects.class_info(class).unwrap().property_link();
    let names: Vec<_> = (properties.filter(|it| it.flags().contains(PropertyFlags::CONFIG)))
        .map(|property| property.name().to_owned())
        .collect();

    for name in &names {
        let mut config = IniConfig::new();
        if accepted(config.add_text("Game.ini", &format!("[Keeper]\n{name}={text}"))).is_none() {
            break;
        }
        for value in config.sections().flat_map(IniSection::keys).flat_map(IniKey::values) {
            accepted(value.check_syntax());
        }
        let current = objects.get_value(keeper, name.as_str()).unwrap();
        let info = objects.class_info(class).unwrap();
        accepted(config.value(&[], info, info.property(name).unwrap(), &current));
    }
    keeper.destroy(objects);
    objects.collect_garbage();
}
