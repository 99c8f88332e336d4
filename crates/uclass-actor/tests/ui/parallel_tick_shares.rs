use std::rc::Rc;

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Wolf {
    #[base]
    actor: Actor,
    prey: Obj<Wolf>,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Wolf {}

impl ParallelTick for Wolf {
    type Input = &'static Wolf;

    fn read(this: &This<Self>, _: f32) -> &'static Wolf {
        &this[this.prey]
    }

    fn write(&mut self, _: &Wolf, _: f32, commands: &mut TickCommands<Self>) {
        self.prey.get(commands);
        let tally = Rc::new(0);
        commands.run(move |_| drop(tally));
    }
}

fn loops(objects: &mut Objects) {
    let mut count = 0;
    objects.par_for_each_mut(|_, wolf: &mut Wolf| wolf.prey = objects[wolf.prey].prey);
    objects.par_map(|_, _: &Wolf| count += 1);
}

fn main() {}
