//! Sizes at which work that grows with their square would not end.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error, PropertyDefinition};

#[derive(UClass, Default)]
struct Belfry {
    rung: Event<()>,
    heard: u32,
}

#[umethods]
impl Belfry {
    #[ufunction]
    fn hear(this: &mut This<Self>) {
        this.heard += 1;
    }
}

fn class(name: &str) -> ClassDefinition<Object> {
    ClassDefinition::new(name, Class::of::<Object>())
}

#[test]
fn many_classes_are_found_suggested_and_redefined() {
    let mut objects = Objects::new();
    let definition = |n| class(&format!("many.Tower{n}Keep")).alias(&format!("Fort{n}"));
    for n in 0..10_000 {
        objects.define_class(definition(n), |_| Ok(())).unwrap();
    }
    for n in 0..10_000 {
        objects.redefine_class(definition(n), |_| Ok(())).unwrap();
        let found = objects.find_class(&format!("Tower{n}Keep")).unwrap();
        assert_eq!(objects.find_class(&format!("Fort{n}")).unwrap(), found);
        assert_eq!(objects.find_class(&format!("many.Fort{n}")).unwrap(), found);
    }
    for n in (0..10_000).step_by(10) {
        for typo in [format!("Twoer{n}Keep"), format!("Tower{n}Kep")] {
            let Err(Error::UnknownClass { nearest, .. }) = objects.find_class(&typo) else {
                panic!("`{typo}` was found");
            };
            assert_eq!(nearest.as_deref(), Some(&*format!("Tower{n}Keep")));
        }
    }
    objects.redefine_class(class("many.Tower7Keep"), |_| Ok(())).unwrap();
    assert!(objects.find_class("Fort7").is_err());
}

#[test]
fn many_properties_are_found_and_carried_over() {
    let mut objects = Objects::new();
    let wide = |property: fn(u32) -> PropertyDefinition| {
        (0..30_000).map(property).fold(class("many.Wide"), ClassDefinition::property)
    };
    let before = wide(|n| PropertyDefinition::new(&format!("old{n}"), 0_u32));
    let defined = objects.define_class(before, |_| Ok(())).unwrap();
    let object = objects.create_with(NewObject::new().class(defined)).unwrap();
    for n in 0..30_000_u32 {
        objects.set_property(object, &*format!("old{n}"), n).unwrap();
    }
    let after =
        wide(|n| PropertyDefinition::new(&format!("new{n}"), 0_u32).alias(&format!("old{n}")));
    objects.redefine_class(after, |_| Ok(())).unwrap();
    for n in 0..30_000 {
        assert_eq!(objects.get_property::<u32>(object, &*format!("new{n}")).unwrap(), n);
    }
}

#[test]
fn a_very_long_name_is_not_compared_with_another() {
    let mut objects = Objects::new();
    let name = "x".repeat(300_000);
    objects.define_class(class(&format!("many.{name}a")), |_| Ok(())).unwrap();
    assert!(matches!(objects.find_class(&name), Err(Error::UnknownClass { nearest: None, .. })));
}

#[test]
fn many_listeners_that_are_bound_twice_hear_once() {
    let mut objects = Objects::new();
    let all = objects.create_batch(NewObject::<Belfry>::new(), 60_000).unwrap();
    for &listener in all.iter().chain(&all) {
        Event::bind(&mut objects, all[0], |belfry| &mut belfry.rung, listener, "hear").unwrap();
    }
    assert!(objects[all[0]].rung.remove(all[1], "hear"));
    all[0].broadcast(&mut objects, |belfry| &belfry.rung, ()).unwrap();
    assert!(all.iter().all(|&listener| objects[listener].heard == u32::from(listener != all[1])));
}
