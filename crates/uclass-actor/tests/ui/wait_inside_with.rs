use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Ogre {
    #[base]
    actor: Actor,
    rage: u32,
}

async fn attack(task: Task<Ogre>) {
    task.with(|this| {
        task.wait(2.0).await;
        this.rage = 0;
    });
}

fn main() {}
