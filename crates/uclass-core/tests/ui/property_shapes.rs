use uclass_core::prelude::*;

#[derive(Property, Clone, Copy)]
union Bits {
    int: u32,
    float: f32,
}

#[derive(Property, Clone)]
struct Borrowing<'a> {
    text: &'a str,
}

#[derive(Property, Clone, Copy, Default)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    value: u32,
}

#[derive(UClass, Default)]
struct Holder {
    packed: Packed,
}

fn main() {}
