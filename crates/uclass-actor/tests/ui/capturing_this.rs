use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Ogre {
    #[base]
    actor: Actor,
    rage: u32,
}

fn borrows_a_local(this: &mut This<Ogre>) {
    let delay = 2.0;
    Task::start(this, |task| {
        let delay = &delay;
        async move { task.wait(*delay).await }
    });
}

fn borrows_this(this: &mut This<Ogre>) {
    let rage = &mut this.rage;
    Task::start(this, async move |task| {
        task.wait(2.0).await;
        *rage = 0;
    });
}

fn main() {}
