use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Undeclared {
    #[base]
    actor: Actor,
}

impl ParallelTick for Undeclared {
    type Input = ();

    fn read(_: &This<Self>, _: f32) {}

    fn write(&mut self, (): (), _: f32, _: &mut TickCommands<Self>) {}
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Unimplemented {
    #[base]
    actor: Actor,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Unimplemented {
    fn tick(_: &mut This<Self>, _: f32) {}
}

fn main() {}
