//! A subobject that `post_init_properties` makes is in a copy once, with its source's state.

use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Burrow {
    depth: u32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Badger {
    unnamed: Obj<Burrow>,
    named: Obj<Burrow>,
    #[uproperty(skip)]
    hidden: Obj<Burrow>,
    #[uproperty(transient)]
    passing: Obj<Burrow>,
}

#[uoverride]
impl ObjectHooks for Badger {
    fn post_init_properties(this: &mut This<Self>) {
        let new = NewObject::<Burrow>::new().subobject_of(this.handle());
        let news = [new.clone(), new.clone().name("Main"), new.clone(), new.name("Spare")];
        let made = news.map(|new| this.objects_mut().create_with(new).unwrap());
        [this.unnamed, this.named, this.hidden, this.passing] = made;
    }
}

fn burrows(objects: &Objects, badger: Obj<Badger>) -> [Obj<Burrow>; 4] {
    let Badger { unnamed, named, hidden, passing } = objects[badger];
    [unnamed, named, hidden, passing]
}

/// The name and depth of each, which must be the badger's own.
fn state(objects: &Objects, badger: Obj<Badger>) -> [(Name, u32); 4] {
    assert_eq!(objects.subobjects(badger).count(), 4);
    burrows(objects, badger).map(|burrow| {
        assert_eq!(objects.outer(burrow), Some(badger.upcast()));
        (objects.name(burrow).unwrap(), objects[burrow].depth)
    })
}

#[test]
fn a_copy_has_each_once_however_its_owner_holds_it() {
    let mut objects = Objects::new();
    let source = objects.create::<Badger>();
    for (burrow, depth) in burrows(&objects, source).into_iter().zip(1..) {
        objects[burrow].depth = depth;
    }
    let hidden = objects[source].hidden;
    objects.create_with(NewObject::<Object>::new().subobject_of(hidden).name("Nest")).unwrap();

    let duplicate = objects.duplicate(source).unwrap();
    let instance = objects.create_with(NewObject::<Badger>::new().template(duplicate)).unwrap();
    let recorded = objects.transaction("Copy", |objects| objects.duplicate(instance)).unwrap();
    objects.undo().unwrap();
    objects.redo().unwrap();
    for copy in [duplicate, instance, recorded] {
        assert_eq!(state(&objects, copy), state(&objects, source));
        assert!(objects.find_subobject::<Object>(objects[copy].hidden, "Nest").is_some());
    }
}

#[test]
fn a_copy_lacks_the_one_that_its_source_has_lost() {
    let mut objects = Objects::new();
    let source = objects.create::<Badger>();
    std::mem::take(&mut objects[source].named).destroy(&mut objects);
    let copy = objects.duplicate(source).unwrap();
    assert_eq!(objects.subobjects(copy).count(), 3);
    assert!(objects[copy].named.is_null());
}
