//! Handles, the store as a value, and services.

use std::cell::Cell;
use std::collections::HashSet;

use uclass_core::prelude::*;
use uclass_core::{Error, PropertyPath, StoreOptions, Value};

use crate::fixture::*;

#[derive(UClass, Default, Debug)]
#[uclass(package = "handles")]
struct Door {
    width: u8,
}

#[derive(UClass, Default, Debug)]
#[uclass(package = "handles")]
#[repr(C, align(64))]
struct Gate {
    bars: u64,
    #[base]
    door: Door,
}

/// Checks that `door` reaches nothing, for `reason`.
#[track_caller]
fn assert_unusable(objects: &mut Objects, door: Obj<Door>, reason: &str) {
    assert!(objects.get(door).is_none() && objects.get_mut(door).is_none());
    assert!(!door.is_valid(objects) && !door.destroy(objects));
    assert_eq!(door.cast::<Object>(objects), None);
    assert_eq!(door.downgrade().upgrade(objects), None);
    assert_eq!((objects.name(door), objects.path(door)), (None, None));
    assert_eq!((objects.outer(door), objects.archetype(door)), (None, None));
    assert_eq!((objects.class_of(door), objects.subobjects(door).count()), (None, 0));
    assert_eq!(refusal(objects.try_get(door)), reason);
    assert_eq!(refusal(objects.try_get_mut(door)), reason);
    assert_eq!(refusal(objects.try_destroy(door)), reason);
    assert_eq!(refusal(objects.get_value(door, "width")), reason);
    assert_eq!(refusal(objects.set_property(door, "width", 1_u8)), reason);
    assert_eq!(panic_of(|| objects[door].width), reason);
    assert_eq!(panic_of(|| objects[door].width = 1), reason);
    assert_eq!(objects.dump(door), format!("<{reason}>\n"));
}

#[test]
fn a_handle_is_eight_bytes_also_in_an_option() {
    assert_eq!([size_of::<Obj<Door>>(), size_of::<Option<Obj<Door>>>()], [8; 2]);
    assert_eq!([size_of::<Weak<Door>>(), size_of::<Option<Weak<Door>>>()], [8; 2]);
    assert_ne!(Some(Obj::<Door>::null()), None);
}

#[test]
fn the_default_handle_is_null() {
    let mut objects = store();
    objects.create::<Door>();
    assert!(Obj::<Door>::default().is_null() && Weak::<Door>::default().is_null());
    assert!(Soft::<Door>::default().is_null() && Class::<Door>::default().is_null());
    assert_unusable(&mut objects, Obj::default(), "the `Door` handle is null");
}

#[test]
fn a_stale_handle_never_reaches_a_later_object() {
    let mut objects = store();
    let mut stale = HashSet::new();
    for _ in 0..5 {
        let doors = objects.create_batch(NewObject::<Door>::new(), 1500).unwrap();
        assert!(stale.iter().all(|&door| objects.get(door).is_none()));
        doors[0].destroy(&mut objects);
        assert!(!doors[0].is_null());
        assert_unusable(&mut objects, doors[0], &stale_text("Door"));
        stale.extend(doors);
        objects.collect_garbage();
        objects.collect_garbage();
    }
    assert_eq!(stale.len(), 5 * 1500);
}

#[test]
fn a_handle_from_another_store_is_stale() {
    let (mut objects, mut other) = (store(), store());
    objects.create::<Door>();
    assert_unusable(&mut objects, other.create(), &stale_text("Door"));
}

#[test]
fn a_fixed_salt_repeats_handles_and_the_class_is_still_checked() {
    for salt in [0, 7, u32::MAX] {
        let salted = || Objects::with_options(StoreOptions::default().discovery(false).salt(salt));
        let (mut objects, door) = (salted(), salted().create::<Door>());
        assert_eq!(salted().create::<Door>(), door);

        #[derive(UClass, Default)]
        #[uclass(package = "handles")]
        struct Window;
        objects.create::<Window>();
        assert!(objects.get(door).is_none() && objects.get_mut(door).is_none());
        assert_eq!(refusal(objects.try_get(door)), "expected class `Door`, found `Window`");
    }
}

#[test]
fn casts_reach_a_base_wherever_it_lies() {
    let mut objects = store();
    let (gate, plain) = (objects.create::<Gate>(), objects.create::<Door>());
    let door = gate.upcast::<Door>();
    objects[door].width = 3;
    assert_eq!((objects[gate].bars, objects[gate].door.width), (0, 3));
    assert_eq!(door.upcast::<Object>().cast::<Gate>(&objects), Some(gate));
    assert_eq!(plain.cast::<Gate>(&objects), None);
    assert_eq!(gate.downgrade().upcast::<Door>().upgrade(&objects), Some(door));
}

#[test]
fn an_object_keeps_its_aligned_address_as_the_store_grows() {
    let mut objects = store();
    let first = objects.create::<Gate>();
    let address = &raw const objects[first];
    let more = objects.create_batch(NewObject::<Gate>::new(), 3000).unwrap();
    assert_eq!(&raw const objects[first], address);
    assert!(more.iter().all(|&gate| (&raw const objects[gate]).is_aligned()));
}

#[test]
fn a_template_can_be_read_but_not_changed_directly() {
    let mut objects = store();
    let cdo = objects.cdo::<Door>();
    let reason = "`Default__Door` is a template: change it inside `edit_template`";
    assert!(objects.get_mut(cdo).is_none() && !cdo.destroy(&mut objects));
    assert_eq!(refusal(objects.try_get_mut(cdo)), reason);
    assert_eq!(refusal(objects.set_value(cdo, "width", &Value::Int(1))), reason);
    assert_eq!(refusal(objects.set_property(cdo, "width", 1_u8)), reason);
    assert_eq!(panic_of(|| objects[cdo].width = 1), reason);
    assert_eq!(objects[cdo].width, 0);
}

#[test]
fn a_soft_reference_finds_whatever_is_at_its_path_now() {
    let mut objects = store();
    let soft = Soft::<Door>::new("Front");
    assert_eq!(soft.resolve(&objects), None);
    objects.create_with(NewObject::<Object>::new().name("Front")).unwrap();
    assert_eq!(soft.resolve(&objects), None);
    objects.collect_garbage();
    let gate = objects.create_with(NewObject::<Gate>::new().name("Front")).unwrap();
    assert_eq!(soft.resolve(&objects), Some(gate.upcast()));
}

#[test]
fn a_store_and_what_it_hands_out_cross_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let mut objects = shared(store());
    let door = shared(objects.create::<Door>());
    let root = shared(door.root(&mut objects));
    let path: PropertyPath = shared(objects.resolve_path(Class::of::<Door>(), "width").unwrap());
    shared((door.downgrade(), Soft::<Door>::null(), Error::NullClass, Value::Int(0)));
    shared(objects.class_info(Class::of::<Door>()));

    let writer = std::thread::spawn(move || {
        objects[root.handle()].width = 9;
        objects
    });
    let objects = writer.join().unwrap();
    std::thread::scope(|scope| {
        let readers = [(); 2].map(|()| scope.spawn(|| objects.get_property::<u8>(door, &path)));
        assert_eq!(readers.map(|reader| reader.join().unwrap()), [Ok(9), Ok(9)]);
    });
}

trait Audio: Send {
    fn play(&mut self, sound: &'static str);
}

impl Audio for Vec<&'static str> {
    fn play(&mut self, sound: &'static str) {
        self.push(sound);
    }
}

#[test]
fn a_hook_reaches_a_mock_that_is_lent_as_a_trait_object() {
    #[derive(UClass, Default)]
    #[uclass(package = "handles", overrides(ObjectHooks))]
    struct Bell;

    #[uoverride]
    impl ObjectHooks for Bell {
        fn post_init_properties(this: &mut This<Self>) {
            if let Some(audio) = this.objects_mut().service_mut::<dyn Audio>() {
                audio.play("ding");
            }
        }
    }

    let (mut objects, mut played) = (store(), Vec::new());
    objects.lend::<dyn Audio, _>(&mut played, |objects| objects.create::<Bell>());
    objects.create::<Bell>();
    assert_eq!(played, ["ding"]);
}

#[test]
fn the_innermost_loan_of_a_type_is_found() {
    let mut objects = store();
    let (mut outer, mut inner, mut unsync) = (1_u32, 2_u32, Cell::new(3));
    objects.lend(&mut outer, |objects| {
        objects.lend(&mut unsync, |objects| {
            objects.lend(&mut inner, |objects| *objects.service_mut::<u32>().unwrap() += 10);
            objects.service_mut::<Cell<i32>>().unwrap().set(4);
            assert_eq!((objects.service::<u32>(), objects.service::<u64>()), (Some(&1), None));
        });
    });
    assert_eq!((outer, inner, unsync.get()), (1, 12, 4));
}

#[test]
fn a_loan_ends_when_its_scope_panics() {
    let mut objects = store();
    assert_eq!(panic_of(|| objects.lend(&mut 1_u32, |_| panic!("boom"))), "boom");
    assert_eq!(objects.service::<u32>(), None);
}
