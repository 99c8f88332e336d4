//! The types of the standard library and of other crates as properties, in a store and in files.

mod containers;
mod everyday;
#[cfg(feature = "glam-0_34")]
mod glam;

use std::fmt::Debug;

use uclass::prelude::*;
use uclass::{Diagnostic, FileSource, MemoryFiles, PropertyDefinition, StoreOptions};

/// A store whose class `Holder` has one property, `value`, of the type `T`.
struct Bench<T> {
    objects: Box<Objects>,
    files: MemoryFiles,
    class: Class,
    default: T,
}

impl<T: Property + PartialEq + Debug> Bench<T> {
    fn new(default: T) -> Self {
        Bench::on(MemoryFiles::new(), default)
    }

    fn on(files: MemoryFiles, default: T) -> Self {
        let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
        objects.set_file_source(files.clone());
        let holder = ClassDefinition::<Object>::new("game.Holder", Class::of::<Object>())
            .property(PropertyDefinition::new("value", default.clone()));
        objects.define_class(holder, |_| Ok(())).unwrap();
        objects.register_type::<T>();
        let class = objects.find_class("Holder").unwrap();
        Bench { objects, files, class, default }
    }

    /// The root of a file, and the one holder in it.
    fn tree(&mut self, value: T) -> (Obj, Obj) {
        let root = self.objects.create::<Object>();
        let new = NewObject::<Object>::new().class(self.class).subobject_of(root).name("It");
        let holder = self.objects.create_with(new).unwrap();
        self.objects.set_property(holder, "value", value).unwrap();
        (root, holder)
    }

    /// The root of that file in a new store, and its warnings or else its errors.
    fn load(&self, path: &str) -> Result<(Bench<T>, Obj, Vec<String>), Vec<String>> {
        let messages =
            |all: &[Diagnostic]| all.iter().map(|fault| fault.message().into()).collect();
        let mut next = Bench::on(self.files.clone(), self.default.clone());
        let loaded = next.objects.load_file(path).map_err(|error| messages(error.diagnostics()))?;
        Ok((next, loaded.root(), messages(loaded.warnings())))
    }

    fn holder_in(&self, root: Obj) -> Obj {
        self.objects.find_subobject(root, "It").unwrap()
    }

    fn value_in(&self, root: Obj) -> T {
        self.objects.get_property(self.holder_in(root), "value").unwrap()
    }

    fn write(&self, spelling: &str) {
        let text =
            format!("format = 1\n[objects.It]\nclass = 'Holder'\nvalues.value = {spelling}\n");
        self.files.insert("typed.toml", text);
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.files.read(path).unwrap()).unwrap()
    }

    #[track_caller]
    fn read(&self, spelling: &str) -> T {
        self.write(spelling);
        let (next, root, warnings) = self.load("typed.toml").unwrap();
        assert_eq!(warnings, [""; 0]);
        next.value_in(root)
    }

    #[track_caller]
    fn assert_refuses(&self, spelling: &str, end: &str) {
        self.write(spelling);
        let errors = self.load("typed.toml").map(drop).unwrap_err();
        assert!(matches!(&errors[..], [error] if error.ends_with(end)), "{spelling}: {errors:?}");
    }

    /// Checks that the value comes back from both formats, from a `Value` and from serde, and gives the TOML.
    #[track_caller]
    fn round_trip(&self, value: &T) -> String {
        let mut bench = Bench::new(self.default.clone());
        let (root, holder) = bench.tree(value.clone());
        for path in ["text.toml", "binary.ucb"] {
            bench.objects.save_file(root, path).unwrap();
            let (next, root, warnings) = bench.load(path).unwrap();
            let back = next.value_in(root);
            // The text shows an order, which `==` may not.
            assert_eq!(
                (&back, format!("{back:?}"), warnings),
                (value, format!("{value:?}"), vec![])
            );
        }
        let neutral = bench.objects.get_value(holder, "value").unwrap();
        let (other, holder) = bench.tree(self.default.clone());
        bench.objects.set_value(holder, "value", &neutral).unwrap();
        assert_eq!(format!("{:?}", bench.value_in(other)), format!("{value:?}"));
        #[cfg(feature = "serde")]
        {
            use uclass::SerdeExt;

            let json = serde_json::to_string(&bench.objects.serializable(root)).unwrap();
            let input = &mut serde_json::Deserializer::from_str(&json);
            let copy = bench.objects.deserialize(NewObject::<Object>::new(), input).unwrap();
            assert_eq!(format!("{:?}", bench.value_in(copy)), format!("{value:?}"), "{json}");
        }
        bench.text("text.toml")
    }

    #[track_caller]
    fn assert_spells(&self, value: T, spelling: &str) {
        let text = self.round_trip(&value);
        assert!(text.contains(&format!("value = {spelling}\n")), "{text}");
    }
}
