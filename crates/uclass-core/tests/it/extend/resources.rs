//! State that a crate keeps in a store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use uclass_core::extend::Resource;
use uclass_core::prelude::*;

use crate::fixture::store;
use crate::garage::*;

/// Gives one object the path `favourite`.
#[derive(Default)]
struct Favourite {
    object: Obj,
    was_there_at_the_end: Arc<AtomicBool>,
}

impl Resource for Favourite {
    fn before_shutdown(objects: &mut Objects) {
        let favourite = objects.resource::<Self>().unwrap();
        favourite.was_there_at_the_end.store(favourite.object.is_valid(objects), Ordering::Relaxed);
    }

    fn objects_replaced(objects: &mut Objects, pairs: &[(Obj, Obj)]) {
        let object = &mut objects.resource_mut::<Self>().object;
        *object = pairs.iter().find(|(old, _)| old == object).map_or(*object, |&(_, new)| new);
    }

    fn resolve_soft(objects: &Objects, path: &str, _: Obj) -> Option<Obj> {
        (path == "favourite").then_some(objects.resource::<Self>()?.object)
    }
}

#[test]
fn a_resource_belongs_to_one_store_and_hears_from_it() {
    let (mut objects, other) = (store(), store());
    let lorry = template::<Truck>(&mut objects, "Lorry");
    let (original, soft) = (objects[lorry].front, Soft::<Wheel>::new("favourite"));
    assert_eq!(soft.resolve(&objects), None);

    objects.resource_mut::<Favourite>().object = original.upcast();
    assert_eq!(soft.resolve(&objects), Some(original));
    assert!(other.resource::<Favourite>().is_none());

    edit(&mut objects, lorry, |truck| {
        truck.reclass_subobject(original, Class::<Wheel>::of::<SpikedWheel>()).unwrap();
    });
    assert_eq!(soft.resolve(&objects), Some(objects[lorry].front));

    let was_there = Arc::clone(&objects.resource_mut::<Favourite>().was_there_at_the_end);
    drop(objects);
    assert!(was_there.load(Ordering::Relaxed));
}
