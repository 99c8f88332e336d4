//! Classes of odd sizes and alignments, and bases that change places.

use uclass_core::prelude::*;

use super::fuse::{Token, alive};
use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Nothing;

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
#[repr(align(8192))]
struct AlignedNothing(#[base] Nothing, (), [Obj; 0]);

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct ThreeBytes([u8; 3]);

#[derive(Property, Clone, Default)]
#[repr(align(8192))]
struct Page(Token, Obj);

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
#[repr(C)]
struct Paged(u8, Page, #[base] ThreeBytes);

/// Packed data can be held, as long as reflection does not reach into it.
#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
struct Packed(u8, u64);

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct HoldsPacked(u8, #[uproperty(skip)] Packed, Obj);

/// Makes objects in every way, over several blocks, before and after those are released.
fn take_through_the_store<T: IsA<T>>() {
    let mut objects = store();
    let page = PropertyDefinition::new("page", Page::default());
    let definition = ClassDefinition::<T>::new("perverse.Wider", Class::of::<T>());
    let definition = definition.property(PropertyDefinition::new("unit", ())).property(page);
    let wider = objects.define_class(definition, |_| Ok(())).unwrap();
    for _ in 0..2 {
        let mut all = objects.create_batch(NewObject::<T>::new(), 70).unwrap();
        all.push(objects.create::<T>());
        all.push(objects.create_with(NewObject::new().class(wider)).unwrap());
        all.extend(objects.duplicate_all(&all).unwrap());
        let last = *all.last().unwrap();
        objects.transaction("Remove", |objects| objects.try_destroy(last)).unwrap();
        objects.undo().unwrap();
        objects.get_property::<Page>(last, "page").unwrap().0.check();

        for &object in &all {
            assert!(std::ptr::from_mut(&mut objects[object]).is_aligned());
        }
        assert_eq!(objects.len(), all.len());
        objects.clear_history();
        objects.collect_garbage();
        objects.shrink_to_fit();
        assert!(all.iter().all(|object| !object.is_valid(&objects)));
    }
    drop(objects);
    assert!(alive().is_empty());
}

#[test]
fn any_size_and_alignment_survives_every_way_of_making_and_freeing() {
    take_through_the_store::<Nothing>();
    take_through_the_store::<AlignedNothing>();
    take_through_the_store::<ThreeBytes>();
    take_through_the_store::<Paged>();
    take_through_the_store::<HoldsPacked>();
}

#[test]
fn a_copy_writes_no_byte_of_a_neighbour_or_of_a_skipped_field() {
    let mut objects = store();
    let row = objects.create_batch(NewObject::<ThreeBytes>::new(), 20).unwrap();
    let kept: Vec<_> = row.iter().step_by(2).map(|it| it.root(&mut objects)).collect();
    kept.iter().for_each(|it| objects[it.handle()].0 = [0xff; 3]);
    objects.collect_garbage();
    objects.create_batch(NewObject::<ThreeBytes>::new(), 20).unwrap();
    assert!(kept.iter().all(|it| objects[it.handle()].0 == [0xff; 3]));

    let source = objects.create::<HoldsPacked>();
    objects[source] = HoldsPacked(1, Packed(2, 3), Obj::null());
    let copy = objects.duplicate(source).unwrap();
    let HoldsPacked(byte, Packed(tag, number), _) = objects[copy];
    assert_eq!((byte, tag, number), (1, 0, 0));
}

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct Trunk {
    label: String,
    token: Token,
}

#[uvirtual(Trunk)]
trait TrunkHooks {
    fn trade(this: &mut This<Self>, with: Obj<Trunk>) -> String;
}

#[derive(UClass, Default)]
#[uclass(package = "perverse", overrides(TrunkHooks))]
#[repr(C)]
struct Oak(Vec<u64>, #[base] Trunk);

#[uoverride]
impl TrunkHooks for Oak {
    fn trade(this: &mut This<Self>, with: Obj<Trunk>) -> String {
        let own = std::mem::take::<Trunk>(This::upcast::<Trunk>(this));
        this.1 = std::mem::replace(&mut this[with], own);
        format!("oak {} {:?}", this.label, this.0)
    }
}

#[derive(UClass, Default)]
#[uclass(package = "perverse", overrides(TrunkHooks))]
#[repr(C)]
struct Elm(#[base] Trunk, u8);

#[uoverride]
impl TrunkHooks for Elm {
    fn trade(this: &mut This<Self>, _: Obj<Trunk>) -> String {
        let was = std::mem::take::<Elm>(this);
        format!("elm {} {}", was.label, was.1)
    }
}

#[test]
fn a_base_carries_no_class_with_it() {
    let mut objects = store();
    let (oak, elm) = (objects.create::<Oak>(), objects.create::<Elm>());
    objects[oak].0 = vec![1];
    objects[oak].label = "first".into();
    objects[elm].1 = 2;
    objects[elm].label = "second".into();

    assert_eq!(oak.trade(&mut objects, elm).unwrap(), "oak second [1]");
    assert!(elm.cast::<Oak>(&objects).is_none() && oak.cast::<Elm>(&objects).is_none());
    let copy = objects.duplicate(elm).unwrap();
    assert_eq!(copy.trade(&mut objects, oak).unwrap(), "elm first 2");
    drop(objects);
    assert!(alive().is_empty());
}

/// It would give another type if the derive spelt `Self` out.
macro_rules! two_faced {
    (Self) => {
        u64
    };
    ($name:ident) => {
        String
    };
}

#[derive(UClass, Default)]
#[uclass(package = "perverse")]
struct TwoFaced {
    field: two_faced!(Self),
}

#[test]
fn the_table_reads_a_macro_as_the_struct_does() {
    let mut objects = store();
    let object = objects.create::<TwoFaced>();
    objects[object].field = 77;
    assert_eq!(objects.get_property::<u64>(object, "field").unwrap(), 77);
}

/// Copies into every other slot, between neighbours that must stay as they are.
fn copy_into_gaps<T: IsA<T>>(bytes: fn(&mut T) -> &mut [u8]) {
    let mut objects = store();
    let row = objects.create_batch(NewObject::<T>::new(), 20).unwrap();
    let kept: Vec<_> = row.iter().step_by(2).map(|it| it.root(&mut objects)).collect();
    kept.iter().for_each(|it| bytes(&mut objects[it.handle()]).fill(0xff));
    objects.collect_garbage();

    let source = objects.create::<T>();
    let pattern: Vec<u8> = (0..size_of::<T>()).map(|at| (at % 251 + 1) as u8).collect();
    bytes(&mut objects[source]).copy_from_slice(&pattern);
    let template = objects.create_template(NewObject::<T>::new().template(source)).unwrap();
    let mut copies = objects.create_batch(NewObject::<T>::new().template(template), 20).unwrap();
    copies.push(objects.duplicate(source).unwrap());
    for copy in copies {
        assert_eq!(bytes(&mut objects[copy]), pattern);
    }
    for neighbour in kept {
        assert_eq!(bytes(&mut objects[neighbour.handle()]), vec![0xff; pattern.len()]);
    }
}

#[test]
fn plain_classes_of_any_size_are_copied_exactly() {
    macro_rules! sizes {
        ($($class:ident $size:literal)*) => {$(
            #[derive(UClass)]
            #[uclass(package = "perverse")]
            struct $class([u8; $size]);

            impl Default for $class {
                fn default() -> Self {
                    $class([0; $size])
                }
            }

            copy_into_gaps::<$class>(|it| &mut it.0);
        )*};
    }
    sizes!(P15 15 P16 16 P32 32 P33 33 P64 64 P65 65 P80 80 P81 81);
    sizes!(P128 128 P129 129 P160 160 P161 161 P256 256 P257 257);
}
