use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Ogre {
    #[base]
    actor: Actor,
    rage: u32,
}

async fn keeps_a_field(task: Task<Ogre>) {
    let mut rage = &mut 0;
    task.with(|this| rage = &mut this.rage);
    task.wait(2.0).await;
    *rage += 1;
}

async fn keeps_what_a_condition_saw(task: Task<Ogre>) {
    let mut rage = &0;
    let keep = task.until(|this| {
        rage = &this.rage;
        true
    });
    keep.await;
    println!("{rage}");
}

fn main() {}
