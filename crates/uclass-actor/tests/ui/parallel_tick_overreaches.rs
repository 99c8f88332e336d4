use uclass_actor::prelude::*;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Wolf {
    #[base]
    actor: Actor,
    hunger: u32,
    prey: Obj<Wolf>,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Wolf {}

impl ParallelTick for Wolf {
    type Input = ();

    fn read(this: &This<Self>, _: f32) {
        this.hunger += 1;
        this.prey.destroy(this);
        this.objects_mut().create::<Wolf>();
    }

    fn write(&mut self, (): (), _: f32, commands: &mut TickCommands<Self>) {
        commands.call(self.prey, |prey| prey.hunger = self.hunger);
    }
}

fn main() {}
