//! Streaming: levels that enter and leave a world, and files that load, a little in each frame.
//!
//! | Module | Job |
//! |---|---|
//! | `budget` | Says when a frame has done enough |
//! | `queue` | A world's requests, of which one at a time is carried out |
//! | `job` | Takes one request through its phases |
//! | `driver` | Runs the jobs when a frame ends |
//! | `waits` | Lets tasks wait for requests |

mod budget;
mod cycles;
mod driver;
mod job;
mod queue;
mod request;
mod waits;

use uclass_actor::prelude::*;
use uclass_asset::{FileError, engine};
use uclass_core::extend::retype;
use uclass_core::{Context, Obj, Object, Objects, Soft, UClass};

pub use budget::StreamBudget;
pub(crate) use driver::{cancel_all, finish, run};
use queue::Queue;
pub(crate) use queue::{Waiting, set_waiting, waiting};
pub use request::LevelRequest;
use request::{Request, Subject, is_same_file, known_name};
pub use waits::TaskStreamExt;

use crate::levels::sealed::Sealed;

/// How far a level, or the target of a soft reference, has come.
#[derive(Debug)]
pub enum Streamed<T: UClass> {
    /// It is not there, and nobody has asked for it.
    Absent,
    /// It is on its way, with a progress from 0 to 1.
    Coming(f32),
    /// It is all there.
    Present(Obj<T>),
    /// It is leaving, with a progress from 0 to 1.
    Going(f32),
    /// The last request for it has failed, and has left nothing behind.
    Failed(FileError),
}

impl<T: UClass> Streamed<T> {
    /// The object, if it is all there.
    pub fn present(&self) -> Option<Obj<T>> {
        if let Streamed::Present(object) = self { Some(*object) } else { None }
    }
}

/// The methods of a world's handle that stream levels and files.
///
/// Requests are carried out in their order when frames end, as far as the [budget](StreamBudget)
/// allows. They can come from hooks, and repeating one does nothing.
///
/// ```
/// # use uclass::{MemoryFiles, prelude::*};
/// let files = MemoryFiles::new();
/// files.insert("cave.toml", "format = 1\nobjects.Rock.class = 'Actor'");
/// let (mut objects, world) = World::for_test();
/// objects.set_file_source(files);
///
/// world.stream_in(&mut objects, "cave.toml")?;
/// while world.is_streaming(&objects) {
///     world.tick(&mut objects, 0.02);
/// }
/// let cave = world.level_status(&objects, "cave").present().unwrap();
/// assert_eq!(cave.level_actors::<Actor>(&objects).len(), 1);
/// # Ok::<(), uclass::FileError>(())
/// ```
pub trait WorldStreamExt: Sealed {
    /// Asks for a level to be loaded and added. One that the world remembers by that name comes back
    /// as it left.
    ///
    /// # Errors
    /// If the world is gone, the name or the offset is invalid, or the name is that of a level with
    /// another file or offset. What goes wrong later shows in [`level_status`](Self::level_status).
    #[doc(alias = "LoadStreamLevel", alias = "LoadLevelInstance")]
    fn stream_in(
        self,
        cx: &mut (impl Context + ?Sized),
        level: impl Into<LevelRequest>,
    ) -> Result<(), FileError>;

    /// Asks for the level of that name to leave, and to be remembered. If it is still on its way in,
    /// that is cancelled.
    ///
    /// # Errors
    /// If the world is gone, or it is the persistent level.
    #[doc(alias = "UnloadStreamLevel")]
    fn stream_out(self, cx: &mut (impl Context + ?Sized), name: &str) -> Result<(), FileError>;

    /// How far the level of that name has come.
    fn level_status(self, cx: &(impl Context + ?Sized), name: &str) -> Streamed<Level>;

    /// Asks for the file of a soft reference, as [`load_object`](uclass_asset::FileExt::load_object) loads it.
    ///
    /// # Errors
    /// If the world is gone. What goes wrong later shows in [`soft_status`](Self::soft_status).
    #[doc(alias = "RequestAsyncLoad")]
    fn stream_soft<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        soft: &Soft<T>,
    ) -> Result<(), FileError>;

    /// Takes back a request of [`stream_soft`](Self::stream_soft) that is not complete.
    fn cancel_soft<T: UClass>(self, cx: &mut (impl Context + ?Sized), soft: &Soft<T>);

    /// How far the target of a soft reference has come.
    fn soft_status<T: UClass>(self, cx: &(impl Context + ?Sized), soft: &Soft<T>) -> Streamed<T>;

    /// Whether any request is still to be carried out.
    #[expect(clippy::wrong_self_convention, reason = "a handle is `Copy`")]
    fn is_streaming(self, cx: &(impl Context + ?Sized)) -> bool;

    /// Carries out all requests now, as behind a loading screen, and tells whether it could. It cannot
    /// inside a transaction, or from a start-up or an end hook.
    ///
    /// # Panics
    /// If a hook does.
    #[doc(alias = "FlushLevelStreaming")]
    fn finish_streaming(self, cx: &mut (impl Context + ?Sized)) -> bool;

    /// Sets how much streaming each frame does. It is a setting of the program, so no save holds it.
    fn set_streaming_budget(self, cx: &mut (impl Context + ?Sized), budget: StreamBudget);
}

impl WorldStreamExt for Obj<World> {
    fn stream_in(
        self,
        cx: &mut (impl Context + ?Sized),
        level: impl Into<LevelRequest>,
    ) -> Result<(), FileError> {
        stream_in(cx.objects_mut(), self, level.into())
    }

    fn stream_out(self, cx: &mut (impl Context + ?Sized), name: &str) -> Result<(), FileError> {
        stream_out(cx.objects_mut(), self, name)
    }

    fn level_status(self, cx: &(impl Context + ?Sized), name: &str) -> Streamed<Level> {
        let (objects, name) = (cx.objects(), &known_name(cx.objects(), self, name));
        status(objects, self, Subject::Level(name), level_named(objects, self, name))
    }

    fn stream_soft<T: UClass>(
        self,
        cx: &mut (impl Context + ?Sized),
        soft: &Soft<T>,
    ) -> Result<(), FileError> {
        let is_due = !soft.is_null() && soft.resolve(cx).is_none();
        let queue = open_queue(cx.objects_mut(), self, soft.path())?;
        if is_due && queue.last_about(Subject::Soft(soft.path())).is_none() {
            queue.push(Request::Soft(soft.path().into()));
        }
        Ok(())
    }

    fn cancel_soft<T: UClass>(self, cx: &mut (impl Context + ?Sized), soft: &Soft<T>) {
        if let Some(queue) = cx.objects_mut().column_mut::<Queue>(self) {
            queue.withdraw(Subject::Soft(soft.path()));
            waits::notify(cx.objects_mut(), self);
        }
    }

    fn soft_status<T: UClass>(self, cx: &(impl Context + ?Sized), soft: &Soft<T>) -> Streamed<T> {
        let (objects, path) = (cx.objects(), soft.path());
        let Some(target) = Soft::<Object>::new(path).resolve(objects) else {
            return status(objects, self, Subject::Soft(path), None);
        };
        match objects.try_get::<T>(retype(target)) {
            Ok(_) => Streamed::Present(retype(target)),
            Err(error) => Streamed::Failed(FileError::about(path, error)),
        }
    }

    fn is_streaming(self, cx: &(impl Context + ?Sized)) -> bool {
        cx.objects().column::<Queue>(self).is_some_and(|queue| !queue.is_idle())
    }

    fn finish_streaming(self, cx: &mut (impl Context + ?Sized)) -> bool {
        driver::finish_all(cx.objects_mut(), self)
    }

    fn set_streaming_budget(self, cx: &mut (impl Context + ?Sized), budget: StreamBudget) {
        if let Ok(queue) = Queue::of(cx.objects_mut(), self) {
            queue.budget = budget;
        }
    }
}

fn stream_in(
    objects: &mut Objects,
    world: Obj<World>,
    level: LevelRequest,
) -> Result<(), FileError> {
    level.check()?;
    let level = LevelRequest { name: known_name(objects, world, &level.name), ..level };
    let subject = Subject::Level(&level.name);
    let queue = open_queue(objects, world, &level.file)?;
    let (coming, is_going) = match queue.last_about(subject) {
        Some(Request::In(other)) => (Some((Some(other.file.clone()), other.offset)), false),
        last => (None, last.is_some()),
    };
    let is_under_way = queue.is_working_on(subject);
    let present = level_named(objects, world, &level.name).filter(|_| !is_under_way);
    let place = |there: Obj<Level>| {
        (engine::source_of(objects, there.upcast()).map(str::to_owned), objects[there].offset())
    };
    if let Some((file, offset)) = coming.clone().or(present.map(place)) {
        let is_same = file.is_some_and(|file| is_same_file(objects, &file, &level.file));
        if !is_same || offset != level.offset {
            return Err(level.name_is_taken());
        }
    }
    let queue = open_queue(objects, world, &level.file)?;
    match (coming, present) {
        (Some(_), _) => {}
        (None, Some(_)) if is_going => queue.withdraw(subject),
        (None, Some(_)) => {}
        (None, None) => queue.push(Request::In(level)),
    }
    if is_going {
        waits::notify(objects, world);
    }
    Ok(())
}

fn stream_out(objects: &mut Objects, world: Obj<World>, name: &str) -> Result<(), FileError> {
    let name = &known_name(objects, world, name);
    let (subject, level) = (Subject::Level(name), level_named(objects, world, name));
    if level == Some(world.persistent_level(objects)) {
        return Err(FileError::about(name, "the persistent level cannot stream out"));
    }
    let queue = open_queue(objects, world, name)?;
    if !matches!(queue.last_about(subject), Some(Request::Out(_))) {
        queue.withdraw(subject);
        if level.is_some() && !queue.is_working_on(subject) {
            queue.push(Request::Out(name.into()));
        }
        waits::notify(objects, world);
    }
    Ok(())
}

/// The world's queue, for a request about `file`.
fn open_queue<'o>(
    objects: &'o mut Objects,
    world: Obj<World>,
    file: &str,
) -> Result<&'o mut Queue, FileError> {
    Queue::of(objects, world).map_err(|error| FileError::about(file, error))
}

fn level_named(objects: &Objects, world: Obj<World>, name: &str) -> Option<Obj<Level>> {
    objects
        .find_subobject(world, name)
        .filter(|&level| world.levels(objects).any(|own| own == level))
}

fn status<T: UClass>(
    objects: &Objects,
    world: Obj<World>,
    subject: Subject,
    present: Option<Obj<T>>,
) -> Streamed<T> {
    let queue = objects.column::<Queue>(world);
    let failed = || queue?.failure(subject).cloned().map(Streamed::Failed);
    let settled = || present.map(Streamed::Present).or_else(failed).unwrap_or(Streamed::Absent);
    queue.and_then(|queue| queue.status(subject)).unwrap_or_else(settled)
}
