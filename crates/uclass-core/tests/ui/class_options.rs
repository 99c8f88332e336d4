use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(abstrakt, cluster, cluster)]
struct UnknownAndRepeated;

#[derive(UClass, Default)]
#[uclass(name = "game.Hero", package = game, alias = "", cluster = true)]
struct BadValues;

#[derive(UClass, Default)]
#[uclass(only_for(console), overrides())]
struct BadLists;

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ObjectHooks))]
struct ListedTwice;

#[uoverride]
impl ObjectHooks for ListedTwice {}

#[derive(UClass, Default)]
#[uproperty(config)]
#[base]
struct Misplaced {
    #[uclass(abstract)]
    health: f32,
}

fn main() {
    // The classes exist all the same, so their uses add no errors.
    Objects::new().create::<BadValues>();
}
