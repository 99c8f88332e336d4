//! Creating many objects that have no hooks, which is done in a loop of its own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass_core::GcBudget;
use uclass_core::prelude::*;

thread_local! {
    static CLONES_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

#[derive(Property, Default)]
struct Fuse {
    length: u8,
}

impl Clone for Fuse {
    fn clone(&self) -> Fuse {
        CLONES_LEFT.set(CLONES_LEFT.get().checked_sub(1).expect("the fuse has burnt down"));
        Fuse { length: self.length }
    }
}

#[derive(UClass, Default)]
struct Sack {
    fuse: Fuse,
    first: Obj<Grain>,
}

#[derive(UClass, Default)]
struct Grain {
    fuse: Fuse,
    other: Obj<Grain>,
}

impl Construct for Sack {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let [first, second] = ["Rye", "Oat"].map(|name| init.create_default_subobject(name));
        self.first = first;
        init[first].other = second;
    }
}

fn barn() -> (Box<Objects>, Root<Object>) {
    let mut objects = Objects::new();
    let barn = objects.create::<Object>().root(&mut objects);
    (objects, barn)
}

/// Makes waves of objects, with gaps in the memory that the later ones go to.
fn waves<T: UClass + IsA<Object>>(
    (objects, barn): &mut (Box<Objects>, Root<Object>),
    make: impl Fn(&mut Objects, NewObject<T>, &mut Vec<Obj<T>>),
) -> String {
    let mut made = Vec::new();
    for _ in 0..3 {
        make(objects, NewObject::new().subobject_of(barn.handle()), &mut made);
        made.retain(|&it| name_ends_in_seven(objects, it) || !it.destroy(objects));
        objects.collect_garbage();
    }
    make(objects, NewObject::new().subobject_of(barn.handle()), &mut made);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    assert!(objects.subobjects(barn.handle()).eq(made.iter().map(|it| it.upcast())));
    objects.dump(barn.handle()).to_string()
}

fn name_ends_in_seven(objects: &Objects, object: Obj<impl UClass>) -> bool {
    objects.name(object).unwrap().to_string().ends_with('7')
}

fn compare_with_named_ones<T: UClass + IsA<Object>>(stem: &str) {
    const WAVE: usize = 150;
    let count = Cell::new(0);
    let named = waves::<T>(&mut barn(), |objects, new, made| {
        for number in count.get()..count.get() + WAVE {
            let name = Name::new(&format!("{stem}_{number}"));
            made.push(objects.create_with(new.clone().name(name)).unwrap());
        }
        count.set(count.get() + WAVE);
    });
    let single = waves::<T>(&mut barn(), |objects, new, made| {
        made.extend((0..WAVE).map(|_| objects.create_with(new.clone()).unwrap()));
    });
    let batched = waves::<T>(&mut barn(), |objects, new, made| {
        objects.create_batch_into(new, WAVE, made).unwrap();
    });
    assert_eq!(single, named);
    assert_eq!(batched, named);
}

#[test]
fn a_batch_and_unnamed_objects_equal_objects_that_were_given_their_names() {
    compare_with_named_ones::<Grain>("Grain");
    compare_with_named_ones::<Sack>("Sack");
}

fn burn_at_every_clone<T: UClass + IsA<Object>>(clones: usize) {
    let (mut objects, barn) = barn();
    let new = || NewObject::<T>::new().subobject_of(barn.handle());
    let mut made = objects.create_batch(new(), 2).unwrap();
    let (kept, len) = (made.clone(), objects.len());
    for left in 0..clones {
        CLONES_LEFT.set(left);
        catch_unwind(AssertUnwindSafe(|| objects.create_batch_into(new(), 12, &mut made)))
            .unwrap_err();
        assert_eq!((&made, objects.len()), (&kept, len));
    }
    CLONES_LEFT.set(clones);
    objects.create_batch_into(new(), 12, &mut made).unwrap();
    assert_eq!(CLONES_LEFT.replace(usize::MAX), 0);
    assert!(objects.subobjects(barn.handle()).eq(made.iter().map(|it| it.upcast())));
}

#[test]
fn a_panic_anywhere_in_a_batch_leaves_the_list_and_the_siblings_as_they_were() {
    burn_at_every_clone::<Grain>(12);
    burn_at_every_clone::<Sack>(36);
}

#[test]
fn a_template_that_a_collection_has_given_up_cannot_be_used_before_it_is_swept() {
    let (mut objects, _barn) = barn();
    let template = objects.create_template(NewObject::<Sack>::new()).unwrap();
    let new = NewObject::<Sack>::new().template(template);
    objects.create_batch(new.clone(), 2).unwrap();
    objects.create_with(new.clone()).unwrap();
    while template.is_valid(&objects) {
        objects.collect_step(GcBudget::work(1));
    }
    assert!(objects.is_collecting());
    let error = objects.create_with(new).unwrap_err();
    assert!(matches!(error, uclass_core::Error::StaleHandle { class: "Sack", .. }), "{error}");
}

#[test]
fn a_plain_object_of_any_size_is_copied_whole_and_leaves_its_neighbours_alone() {
    macro_rules! check {
        ($($name:ident $size:literal)*) => {$(
            #[derive(UClass)]
            struct $name {
                bytes: [u8; $size],
            }

            impl Default for $name {
                fn default() -> Self {
                    $name { bytes: std::array::from_fn(|at| at as u8 + u8::from(at == 0)) }
                }
            }

            let mut objects = Objects::new();
            let [before, gap, after] = [(); 3].map(|()| objects.create::<$name>().root(&mut objects));
            for object in [&before, &gap, &after] {
                objects[object.handle()].bytes.fill(0);
            }
            drop(gap);
            objects.collect_garbage();
            for made in objects.create_batch(NewObject::<$name>::new(), 3).unwrap() {
                assert_eq!(objects[made].bytes, $name::default().bytes);
            }
            assert!([before, after].iter().all(|it| objects[it.handle()].bytes == [0; $size]));
        )*};
    }
    check!(Of15 15 Of16 16 Of32 32 Of33 33 Of64 64 Of65 65 Of80 80 Of81 81);
    check!(Of128 128 Of129 129 Of160 160 Of161 161 Of256 256 Of257 257);
}

#[test]
fn a_numbered_name_cannot_spell_the_prefix_of_a_default_object() {
    let mut objects = Objects::new();
    let mut is_valid =
        |name: &str| objects.create_with(NewObject::<Grain>::new().name(name)).is_ok();
    assert!(!is_valid("Default__7") && !is_valid("Default__Grain_7"));
    assert!(is_valid("Default_") && is_valid("Default_7"));
}
