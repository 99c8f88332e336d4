use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Ogre {
    #[base]
    actor: Actor,
    rage: u32,
}

fn attack(this: &mut This<Ogre>) {
    Task::start(this, async |task| {
        let shared = std::rc::Rc::new(1);
        task.wait(2.0).await;
        drop(shared);
    });
}

fn main() {}
