use uclass_core::prelude::*;

#[derive(Clone, Default)]
struct NotDerived;

#[derive(UClass, Default)]
struct Hero {
    own: NotDerived,
    nested: Vec<Option<std::net::Ipv4Addr>>,
    not_clone: std::sync::Mutex<u32>,
}

#[derive(Property, Clone)]
enum Order {
    Wait(std::time::Instant),
}

fn main() {}
