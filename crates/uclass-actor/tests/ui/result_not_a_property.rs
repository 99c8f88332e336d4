use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Ogre {
    #[base]
    actor: Actor,
    rage: u32,
}

async fn attack(task: Task<Ogre>) {
    let _ = task.with(|this| Actor::set_life_span(this, 2.0));
}

fn main() {}
