//! Names and earlier versions of classes are freed once nothing uses them, and no sooner.

use std::sync::Arc;

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error, ObjectName, PropertyDefinition};

fn is_interned(text: &str) -> bool {
    Name::existing(text).is_some()
}

fn named(objects: &mut Objects, name: impl Into<ObjectName>) -> Obj {
    objects.create_with(NewObject::<Object>::new().name(name)).unwrap()
}

/// Lets enough guests come and go that the store looks for unused names several times.
fn churn(objects: &mut Objects, prefix: &str) {
    for n in 0..3000 {
        named(objects, format!("{prefix}{n}x")).destroy(objects);
        if n % 100 == 0 {
            objects.collect_garbage();
        }
    }
}

#[test]
fn the_names_of_objects_go_with_their_store() {
    let (mut first, mut second) = (Objects::new(), Objects::new());
    let (_, kept) = (named(&mut first, "SharedGuest_4"), named(&mut second, "SharedGuest"));
    assert!(first.create_with(NewObject::<Object>::new().name("Refused/Guest")).is_err());
    drop(first);
    assert!(!is_interned("Refused/Guest"));
    assert_eq!(second.object_name(kept).unwrap(), "SharedGuest");
    assert_eq!(second.find("SharedGuest"), Some(kept));
    drop(second);
    assert!(!is_interned("SharedGuest"));
}

#[test]
fn a_store_that_runs_on_frees_the_names_of_objects_that_are_gone() {
    let mut objects = Objects::new();
    let resident = named(&mut objects, "LongResident");
    let _root = resident.root(&mut objects);
    churn(&mut objects, "Passer");
    assert!((0..3000).filter(|n| is_interned(&format!("Passer{n}x"))).count() < 1000);
    assert_eq!(objects.path(resident).unwrap(), "LongResident");
}

#[test]
fn a_name_that_a_program_has_had_never_changes() {
    let mut objects = Objects::new();
    let (read, spelt) = (named(&mut objects, "ReadBack_3"), named(&mut objects, "SpeltToo"));
    let names = [objects.name(read).unwrap(), Name::new("SpeltToo")];
    assert_eq!(objects.name(spelt), Some(names[1]));
    drop(objects);
    churn(&mut Objects::new(), "Successor");
    assert_eq!(names, ["ReadBack_3", "SpeltToo"]);
}

#[test]
fn the_history_keeps_the_names_that_it_can_bring_back() {
    let mut objects = Objects::new();
    let (renamed, destroyed) =
        (named(&mut objects, "NameBefore"), named(&mut objects, "NameParked"));
    let step = |objects: &mut Objects| {
        objects.rename(renamed, "NameAfter")?;
        objects.try_destroy(destroyed)
    };
    objects.transaction("Step", step).unwrap();
    churn(&mut objects, "Meanwhile");
    objects.undo().unwrap();
    let paths = [renamed, destroyed].map(|object| objects.path(object).unwrap());
    assert_eq!(paths, ["NameBefore", "NameParked"]);
}

#[test]
fn threads_that_share_and_free_names_each_see_their_own() {
    let work = || {
        for n in 0..2000 {
            let text = format!("Contended{}x", n % 7);
            let name = ObjectName::from(&text);
            assert_eq!(name.clone().to_string(), text);
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
    assert!(!is_interned("Contended0x"));
}

fn holding(token: &Arc<str>, property: &str) -> ClassDefinition<Object> {
    let property = PropertyDefinition::new(property, Arc::clone(token)).doc("A doc of a property.");
    ClassDefinition::new("leaks.Holder", Class::of::<Object>()).property(property)
}

#[test]
fn refused_and_replaced_definitions_are_freed() {
    let (mut objects, token) = (Objects::new(), Arc::<str>::from("token"));
    let class = objects.define_class(holding(&token, "kept"), |_| Ok(())).unwrap();
    let info = class.info(&objects).unwrap();
    let (first_index, first_stamp) = (info.index(), info.stamp());
    let property = info.property("kept").unwrap().clone();
    for _ in 0..1000 {
        objects.redefine_class(holding(&token, "refused"), |_| Err(Error::NullClass)).unwrap_err();
        objects.redefine_class(holding(&token, "kept"), |_| Ok(())).unwrap();
        objects.collect_garbage();
        assert_ne!(class.info(&objects).unwrap().stamp(), first_stamp);
    }
    assert!(Arc::strong_count(&token) < 100);
    assert!(class.info(&objects).unwrap().index() < first_index + 100);
    assert_eq!((property.name(), property.doc()), ("kept", "A doc of a property."));
    assert!(!is_interned("A doc of a property."));
}

#[test]
fn the_history_keeps_the_definitions_that_it_can_bring_back() {
    let (mut objects, token) = (Objects::new(), Arc::<str>::from("token"));
    let class = objects.define_class(holding(&token, "p0"), |_| Ok(())).unwrap();
    for n in 1..=250 {
        let definition = holding(&token, &format!("p{n}"));
        objects
            .transaction("Redefine", |objects| objects.redefine_class(definition, |_| Ok(())))
            .unwrap();
        objects.collect_garbage();
    }
    for n in (150..250).rev() {
        objects.undo().unwrap();
        let object = objects.create_with(NewObject::new().class(class)).unwrap();
        assert_eq!(objects.get_property::<Arc<str>>(object, &*format!("p{n}")).unwrap(), token);
    }
}
