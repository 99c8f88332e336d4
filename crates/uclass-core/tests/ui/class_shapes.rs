use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Generic<T> {
    value: T,
}

#[derive(UClass, Default)]
#[repr(packed)]
struct Packed {
    tag: u8,
    value: u32,
}

#[derive(UClass, Default)]
enum Mood {
    #[default]
    Calm,
}

fn main() {
    let mut objects = Objects::new();
    objects.create::<Generic<u32>>().upcast::<Object>();
    objects.create::<Packed>();
    objects.create::<Mood>();
}
