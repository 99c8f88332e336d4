//! Another way to fight, for a kind of enemy to name as its `parent`: two blows after one warning.

use uclass::prelude::*;

use crate::enemy::{Enemy, EnemyMethodsSelfCalls};

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Berserker {
    #[base]
    enemy: Enemy,
}

#[uoverride]
impl ActorHooks for Berserker {
    fn begin_play(this: &mut This<Self>) {
        this.rage();
    }
}

#[umethods]
impl Berserker {
    #[ufunction]
    fn rage(this: &mut This<Self>) {
        Task::start(this, async |task| {
            loop {
                task.stand_in("rage", ());
                task.until(|this| this.prey().is_some()).await;
                task.with(|this| this.warn());
                for _ in 0..2 {
                    task.wait(task.with(|this| this.attack.wind_up)).await;
                    task.with(|this| this.land_blow());
                }
                task.wait(task.with(|this| this.attack.recovery)).await;
            }
        });
    }
}
