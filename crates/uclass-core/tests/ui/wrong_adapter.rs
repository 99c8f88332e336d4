use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Server {
    #[uproperty(with = AsText<std::net::Ipv4Addr>)]
    port: u16,
}

fn main() {}
