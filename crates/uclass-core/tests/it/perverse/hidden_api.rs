//! What the macros call is hidden, but safe code can call it too, with lies.

use std::any::Any;

use uclass_core::__private::*;
use uclass_core::prelude::*;
use uclass_core::{Type, TypeInfo, Value};

use crate::fixture::*;

/// It holds a byte, and as a `Text` claims a string far outside itself.
#[derive(Clone, Default)]
struct Impostor(u8);

const FAR_STRING: uclass_core::PropertyInfo = property(PropertyDecl {
    name: "text",
    offset: 1 << 40,
    ty: TypeInfo::of::<String>,
    plain: true,
    ..PropertyDecl::BLANK
});

impl Property for Impostor {
    const TYPE: Type<Self> = enum_type(
        const { &[variant("Empty", "", &[], &[]), variant("Text", "", &[], const { &[FAR_STRING] })] },
        None,
    );
}

impl EnumAccess for Impostor {
    fn variant(&self) -> usize {
        self.0.into()
    }

    fn field(&self, _: usize) -> Option<&dyn Any> {
        Some(&self.0)
    }

    fn field_mut(&mut self, _: usize) -> Option<&mut dyn Any> {
        Some(&mut self.0)
    }
}

impl Assemble for Impostor {
    fn assemble(_: usize, parts: &mut Parts) -> Option<Self> {
        parts.take().map(Impostor)
    }
}

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Host {
    guest: Impostor,
}

#[test]
fn an_enum_that_lies_about_its_fields_or_its_variant_panics() {
    let mut objects = store();
    let host = objects.create::<Host>();
    objects[host].guest.0 = 1;
    let mismatch = "reflection was given a value that is not a `String`";
    assert_eq!(panic_of(|| objects.get_value(host, "guest")), mismatch);
    let text = Value::Variant("Text".into(), vec![("text".into(), Value::Text("long".into()))]);
    assert_eq!(panic_of(|| objects.set_value(host, "guest", &text)), mismatch);

    objects[host].guest.0 = 9;
    assert!(panic_of(|| objects.dump(host)).contains("out of bounds"));
    assert_eq!(objects[host].guest.0, 9);
}

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Honest {
    byte: u8,
}

static COUNTERFEIT: NativeClass = NativeClass::new::<Honest>();
register_class!(COUNTERFEIT);

#[test]
fn a_second_table_for_a_class_is_not_a_second_class() {
    let mut objects = Objects::new();
    objects.create::<Honest>();
    assert!(format!("{COUNTERFEIT:?}").contains("byte"));
    assert_eq!(objects.find_class("Honest").unwrap(), Class::of::<Honest>());
}

#[test]
fn a_receiver_cannot_be_cast_to_a_class_that_its_object_lacks() {
    let mut objects = store();
    let honest = objects.create::<Honest>();
    let cast = || call(&mut objects, honest, |this| downcast::<Host, _>(this).guest.0);
    assert_eq!(panic_of(cast), "a hook is called on an object of its class");
    assert!(call(&mut objects, uclass_core::extend::retype::<Host>(honest), |_| ()).is_err());
}

#[test]
fn only_a_copy_type_has_a_witness_that_it_is_plain() {
    assert!(Probe::<[f32; 4]>::PLAIN.is_copy());
    assert!(!Probe::<String>::PLAIN.is_copy());
}
