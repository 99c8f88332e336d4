//! A property path, which must lead to the same value as text and resolved, and can set that value.

#![no_main]

use std::cell::RefCell;

use uclass::prelude::*;
use uclass::{Load, MemoryFiles};
use uclass_fuzz::{accepted, game, required};

thread_local! {
    // No run changes a value, and loading costs more than the rest of one.
    static STORE: RefCell<(Box<Objects>, Obj)> = RefCell::new(full_object());
}

fn full_object() -> (Box<Objects>, Obj) {
    let mut objects = game::store(&MemoryFiles::new());
    let text = include_str!("../seeds/toml/values.toml");
    let document = uclass::Document::from_toml("values.toml", text).unwrap();
    let root = objects.load_with(Load::document("values.toml", document)).unwrap().root();
    let object = objects.find_subobject(root, "Ann").unwrap();
    (objects, object)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    STORE.with_borrow_mut(|(objects, object)| check(objects, *object, text));
});

fn check(objects: &mut Objects, object: Obj, text: &str) {
    let value = accepted(objects.get_value(object, text));
    let path = accepted(objects.resolve_path(objects.class_of(object).unwrap(), text));
    assert_eq!(path.as_ref().and_then(|path| accepted(objects.get_value(object, path))), value);
    let Some(path) = path else { return };
    accepted(objects.get_property::<f32>(object, &path));

    if let Some(value) = value {
        let before = objects.dump(object);
        required("set a value to itself", objects.set_value(object, &path, &value));
        assert_eq!(objects.dump(object), before);
    }
}
