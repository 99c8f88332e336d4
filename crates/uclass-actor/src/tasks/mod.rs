//! Tasks: `async` blocks that run on an object, a stretch at a time.
//!
//! Each task has a timer, which gives it its handle, its place in the order, its end with its object
//! and its way through saves. The timer's deadline is that of the task's earliest wait for time.
//!
//! | Module | Job |
//! |---|---|
//! | `job` | A task's future, and the waits that it has in progress |
//! | `waits` | The futures that a task awaits |
//! | `agenda` | Knows which of a world's tasks wait for what |
//! | `driver` | Starts tasks, and polls them when a wait may be over |
//! | `journal` | What a task has done since it named its stand-in, and catching up with that |
//! | `saved` | A task in a save game |

mod agenda;
mod driver;
mod job;
mod journal;
mod saved;
mod waits;

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use uclass_core::extend::{View, WeakValue};
use uclass_core::{Class, ClassInfo, Context, Name, Obj, Objects, Property, This, UClass};

pub(crate) use agenda::{Agenda, end_tasks_of};
pub(crate) use job::Job;
use job::Shared;
pub(crate) use saved::SavedTask;
pub use waits::{IntoSeconds, Winner};

use crate::handles::{HandleOf, erase};
use crate::lifecycle::HookRunner;
use crate::tick::{Site, checked_arguments};
use crate::world::world_state_mut;
use crate::{ThisWorldExt, TimerHandle, World, WorldError};

/// What a task's `async` block is given, to wait with and to reach its object.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// #[uclass(overrides(ActorHooks))]
/// struct Ogre { #[base] actor: Actor, shouts: u32, slams: u32 }
///
/// #[uoverride]
/// impl ActorHooks for Ogre {
///     fn begin_play(this: &mut This<Self>) {
///         Task::start(this, async |task| {
///             task.with(|this| this.shouts += 1);
///             task.wait(2.0).await;
///             task.with(|this| this.slams += 1);
///         });
///     }
/// }
///
/// let (mut objects, world) = World::for_test();
/// let ogre = world.spawn::<Ogre>(&mut objects, Transform::IDENTITY)?;
/// assert_eq!((objects[ogre].shouts, objects[ogre].slams), (1, 0));
/// world.tick(&mut objects, 2.0);
/// assert_eq!(objects[ogre].slams, 1);
/// # Ok::<(), WorldError>(())
/// ```
#[doc(alias("coroutine", "latent action"))]
pub struct Task<T> {
    shared: Arc<Shared>,
    class: PhantomData<fn(T) -> T>,
}

impl<T: UClass> Task<T> {
    /// Starts a task on a hook's object, and runs it up to its first wait.
    ///
    /// Where [`start_task`](WorldTaskExt::start_task) would fail, this logs why and gives a handle
    /// that names no task.
    ///
    /// # Panics
    /// If the task does before its first wait.
    #[track_caller]
    pub fn start<F>(this: &mut This<T>, body: impl FnOnce(Task<T>) -> F) -> TaskHandle
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let started = this.world().start_task(this, this.handle(), body);
        started.inspect_err(|error| HookRunner::warn("starting a task", error)).unwrap_or_default()
    }

    /// Calls `step` with the same `this` as a hook has, and gives its result.
    ///
    /// The result is a property, such as nothing, a number or a handle, so that a save can hold it: a
    /// task that [catches up](Self::stand_in) gets it back, and does not call `step` again.
    ///
    /// # Panics
    /// If it is called from anywhere but the task's own `async` code, such as another `with`.
    #[track_caller]
    pub fn with<R: Property>(&self, step: impl FnOnce(&mut This<T>) -> R) -> R {
        self.enter(|this| {
            let replayed = self.shared.state().replay_step(this.objects());
            replayed.unwrap_or_else(|| {
                let result = step(this);
                self.shared.state().record_step(View::of(&result));
                result
            })
        })
    }

    /// Lets a save game hold this task, by naming a `#[ufunction]` of its object that starts it again.
    /// `arguments` is `()`, one value, a tuple, or a `Vec<WeakValue>` that lists them.
    ///
    /// A restore calls that function. The task that it starts takes over this one's handle and catches
    /// up from this call: each [`with`](Self::with) and each wait that was over gives its saved result
    /// at once, and the waits that were in progress keep their deadlines. So name the stand-in first.
    ///
    /// A later call replaces the stand-in and forgets those results. A task that loops for ever makes
    /// one at the top of each round.
    ///
    /// # Panics
    /// If the object has no such function or the arguments do not fit it, and as `with` does.
    ///
    /// ```
    /// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Ogre { #[base] actor: Actor, shouts: u32, damage: u32 }
    ///
    /// #[umethods]
    /// impl Ogre {
    ///     #[ufunction]
    ///     fn attack(this: &mut This<Self>, force: u32) {
    ///         Task::start(this, async move |task| {
    ///             task.stand_in("attack", force);
    ///             task.with(|this| this.shouts += 1);
    ///             task.wait(2.0).await;
    ///             task.with(|this| this.damage += force);
    ///         });
    ///     }
    /// }
    ///
    /// let (mut objects, world) = World::for_test();
    /// let ogre = world.spawn::<Ogre>(&mut objects, Transform::IDENTITY)?;
    /// ogre.attack(&mut objects, 7)?;
    /// world.tick(&mut objects, 2.0);
    /// assert_eq!(objects[ogre].damage, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn stand_in(&self, function: &str, arguments: impl Property) {
        let class = self.enter(|this| {
            let objects = this.objects_mut();
            objects.register::<T>().ok()?.info(&*objects).map(ClassInfo::class)
        });
        self.stand_in_as(class.unwrap_or_default(), function, arguments);
    }

    /// As [`stand_in`](Self::stand_in), for a task that the behaviour of a data-defined `class` has started.
    ///
    /// A restore leaves out the overrides of the data-defined classes below that one, as it does below `T`
    /// for `stand_in`. They have done their part, or have tasks of their own.
    ///
    /// # Panics
    /// As `stand_in` does.
    #[track_caller]
    pub fn stand_in_as(&self, class: Class, function: &str, arguments: impl Property) {
        let mut class_name = String::new();
        let checked: Option<Result<Vec<WeakValue>, _>> = self.enter(|this| {
            let (objects, object) = (this.objects(), erase(this.handle()));
            class_name.extend(objects.class_info(class).map(ClassInfo::qualified_name));
            let check = || checked_arguments(objects, object, function, View::of(&arguments));
            // A task whose object has destroyed itself is as good as over.
            object.is_valid(objects).then(check)
        });
        match checked {
            Some(Ok(arguments)) => {
                self.shared.state().name_stand_in(class_name, Name::new(function), arguments)
            }
            Some(Err(error)) => panic!("`{function}` cannot stand in for a task: {error}"),
            None => {}
        }
    }

    /// For a task that runs a script: makes this the place of the waits that begin from now on. Saves
    /// tell waits apart by their places, and messages name them.
    pub fn set_script_line(&self, file: &str, line: u32) {
        self.shared.state().script_site = Some(Site::in_script(file, line));
    }

    /// Calls `code` with the object, past the journal.
    #[track_caller]
    fn enter<R>(&self, code: impl FnOnce(&mut This<T>) -> R) -> R {
        let is_polled = self.shared.state().is_polled;
        let result = is_polled.then(|| driver::with_this(code)).flatten();
        result.expect("a `Task` works only in its own `async` code, and not inside `with`")
    }
}

impl<T> Clone for Task<T> {
    fn clone(&self) -> Self {
        Task { shared: Arc::clone(&self.shared), class: PhantomData }
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let site = self.shared.state().site;
        write!(f, "Task({site})")
    }
}

/// Names a task. The default names none, and dropping a handle does nothing to its task.
///
/// In a property, it names the same task after a restore, and after the task's level has been out.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TaskHandle {
    #[uproperty(read_only)]
    timer: TimerHandle,
}

impl TaskHandle {
    /// Whether the task has not ended, and its level is in the world.
    pub fn is_running(self, cx: &(impl Context + ?Sized)) -> bool {
        self.timer.is_running(cx.objects()) && !driver::is_vacant(cx.objects(), self.timer)
    }

    /// Ends the task, and tells whether it was running. A task that cancels itself ends at its next
    /// wait.
    pub fn cancel(self, cx: &mut (impl Context + ?Sized)) -> bool {
        let was_running = self.is_running(cx);
        if !driver::is_vacant(cx.objects(), self.timer) {
            agenda::forget(cx.objects_mut(), self.timer);
            self.timer.cancel(cx.objects_mut());
        }
        was_running
    }

    /// Lets a game be saved without this task, and returns the handle. A task with a
    /// [stand-in](Task::stand_in) is saved all the same.
    pub fn expendable(self, cx: &mut (impl Context + ?Sized)) -> TaskHandle {
        if let Some(task) = self.timer.task(cx.objects()) {
            task.job.shared.state().is_expendable = true;
        }
        self
    }
}

/// The methods of a world's handle that concern [tasks](Task).
pub trait WorldTaskExt: HandleOf<World> {
    /// Starts a task on `object`, and runs it up to its first wait. In a hook, [`Task::start`] is
    /// shorter.
    ///
    /// # Errors
    /// If the world is stale or ending, or hooks are nested too deep. Also if the object is stale, a
    /// template, in another world, or in an actor that is in none.
    ///
    /// # Panics
    /// If the task does before its first wait.
    #[track_caller]
    fn start_task<T: UClass, F>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        body: impl FnOnce(Task<T>) -> F,
    ) -> Result<TaskHandle, WorldError>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        start(cx.objects_mut(), self.base_handle(), object, Location::caller().into(), body)
    }

    /// As [`start_task`](Self::start_task), for a task that runs a script and was started at that file
    /// and line of it.
    ///
    /// # Errors
    /// As that.
    fn start_script_task<T: UClass, F>(
        self,
        cx: &mut (impl Context + ?Sized),
        object: Obj<T>,
        (file, line): (&str, u32),
        body: impl FnOnce(Task<T>) -> F,
    ) -> Result<TaskHandle, WorldError>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        start(cx.objects_mut(), self.base_handle(), object, Site::in_script(file, line), body)
    }

    /// Has the tasks that wait in [`until_notified`](Task::until_notified) on `topic` check their
    /// conditions, when tasks next have their turn. It runs none of them now.
    fn notify_tasks(self, cx: &mut (impl Context + ?Sized), topic: &'static str) {
        if let Some(state) = world_state_mut(cx.objects_mut(), self.base_handle()) {
            state.timers.agenda.notify(agenda::Topic::Notice(topic));
        }
    }
}

impl WorldTaskExt for Obj<World> {}

fn start<T: UClass, F: Future<Output = ()> + Send + 'static>(
    objects: &mut Objects,
    world: Obj<World>,
    object: Obj<T>,
    site: Site,
    body: impl FnOnce(Task<T>) -> F,
) -> Result<TaskHandle, WorldError> {
    let (timer, job) = driver::admit(objects, world, erase(object), site)?;
    let task = Task { shared: Arc::clone(&job.shared), class: PhantomData };
    driver::launch(objects, timer, &job, Box::pin(body(task)));
    Ok(TaskHandle { timer })
}
