//! A hand-written `Property` has no way to describe its type wrongly.

use uclass_core::prelude::*;
use uclass_core::{Adapter, Type};

#[derive(Clone)]
struct Byte(u8);

impl Property for Byte {
    const TYPE: Type<Self> = String::TYPE;
}

#[derive(Clone)]
struct Adapted(u8);

impl Property for Adapted {
    const TYPE: Type<Self> = Type::<String>::adapted::<AsText<String>>();
}

#[derive(Clone)]
struct Shared(std::rc::Rc<u8>);

impl Adapter for Shared {
    type Foreign = Shared;
    type Proxy = u8;

    fn to_proxy(value: &Shared) -> u8 {
        *value.0
    }

    fn from_proxy(proxy: u8) -> Result<Shared, String> {
        Ok(Shared(proxy.into()))
    }
}

#[derive(UClass, Default)]
struct Small;

#[derive(UClass, Default)]
struct Large([u64; 32]);

impl IsA<Large> for Small {
    const __OFFSET: usize = 0;
}

fn main() {}
