//! The derives look for `packed` only to explain. What keeps it out is a borrow of each field.

use uclass_core::prelude::*;

#[derive(Property, Clone, Copy, Default)]
#[repr(C, r#packed)]
struct Header {
    tag: u8,
    target: Obj,
}

#[derive(UClass, Default)]
struct Wide(u64);

#[derive(UClass)]
#[repr(C, r#packed)]
struct Narrow {
    #[uproperty(skip)]
    tag: u8,
    #[base]
    wide: Wide,
}

impl Default for Narrow {
    fn default() -> Self {
        Narrow { tag: 0, wide: Wide(0) }
    }
}

fn main() {}
