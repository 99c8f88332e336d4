//! The timers that tasks ride on, as the `tasks` module sees them.

use std::sync::Arc;

use uclass_core::{Obj, Objects};

use super::queue::{Action, Key};
use super::{TimerHandle, cancel, remaining_time, set_timer};
use crate::tasks::Job;
use crate::world::{world_state, world_state_mut};
use crate::{World, WorldError};

/// The deadline of a task that waits for no time. Infinity is taken, and a save cannot hold it.
pub(crate) const NEVER: f64 = 1e30;

/// A copy of what a task's timer says.
pub(crate) struct TaskTimer {
    pub(crate) job: Arc<Job>,
    pub(crate) world: Obj<World>,
    pub(crate) object: Obj,
    pub(crate) deadline: f64,
    pub(crate) turn: u64,
    pub(crate) is_alive: bool,
}

impl TaskTimer {
    /// False while start-up has started it again, and the saved one has yet to take it over.
    pub(crate) fn is_settled(&self) -> bool {
        self.deadline.is_finite()
    }
}

pub(crate) fn set_task_timer(
    objects: &mut Objects,
    world: Obj<World>,
    object: Obj,
    job: Arc<Job>,
) -> Result<TimerHandle, WorldError> {
    set_timer(objects, world, object, 0.0, false, Action::Task(job))
}

/// The object's tasks, also if it has left the world. One may come twice.
pub(crate) fn tasks_of(objects: &Objects, world: Obj<World>, object: Obj) -> Vec<TimerHandle> {
    let owner = world_state(objects, world).and_then(|state| state.timers.owners.get(&object));
    let numbers = owner.into_iter().flat_map(|owner| &owner.numbers);
    let timers = numbers.map(|&number| TimerHandle::new(world, (object.downgrade(), number)));
    timers.filter(|timer| timer.task(objects).is_some()).collect()
}

impl TimerHandle {
    pub(crate) fn new(world: Obj<World>, (object, number): Key) -> TimerHandle {
        TimerHandle { world: world.downgrade(), object, number }
    }

    pub(crate) fn task(self, objects: &Objects) -> Option<TaskTimer> {
        let world = self.world.upgrade(objects)?;
        let timer = world_state(objects, world)?.timers.all.get(&self.key())?;
        let Action::Task(job) = &timer.action else { return None };
        let (object, deadline, turn) = (timer.object, timer.deadline, timer.turn);
        let (job, is_alive) = (Arc::clone(job), timer.is_alive(objects));
        Some(TaskTimer { job, world, object, deadline, turn, is_alive })
    }

    pub(crate) fn is_running(self, objects: &Objects) -> bool {
        let both = self.world.upgrade(objects).zip(self.object.upgrade(objects));
        both.and_then(|(world, object)| remaining_time(objects, world, object, self.number))
            .is_some()
    }

    pub(crate) fn move_task(self, objects: &mut Objects, deadline: f64) -> Option<()> {
        world_state_mut(objects, self.world.upgrade(objects)?)?.timers.requeue(self.key(), deadline)
    }

    /// Ends the timer at a user's wish.
    pub(crate) fn cancel(self, objects: &mut Objects) -> Option<()> {
        cancel(objects, self.world.upgrade(objects)?, self.key())
    }

    /// Ends the timer because its work is done.
    pub(crate) fn remove(self, objects: &mut Objects) -> Option<()> {
        world_state_mut(objects, self.world.upgrade(objects)?)?.timers.remove(self.key()).map(drop)
    }
}
