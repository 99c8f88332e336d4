//! Streaming as waits of tasks.

use uclass_actor::prelude::*;
use uclass_asset::FileError;
use uclass_core::{Obj, Objects, Property, Soft, This, UClass};

use super::{LevelRequest, Streamed, WorldStreamExt};

const TOPIC: &str = "uclass::streaming";

/// Has the tasks that wait for streaming look again, since a request is over or withdrawn.
pub(super) fn notify(objects: &mut Objects, world: Obj<World>) {
    world.notify_tasks(objects, TOPIC);
}

mod sealed {
    pub trait Sealed {}

    impl<T> Sealed for uclass_actor::Task<T> {}
}

/// The waits of a [`Task`] for streaming. Each makes the request of [`WorldStreamExt`] that has its
/// name, and costs nothing in a frame until a request is over.
///
/// Dropping the wait, or ending the task, leaves the request in force.
pub trait TaskStreamExt: sealed::Sealed {
    /// Streams a level in, and gives it.
    ///
    /// # Errors
    /// If the request is refused, fails or is cancelled.
    fn stream_in(
        &self,
        level: impl Into<LevelRequest>,
    ) -> impl Future<Output = Result<Obj<Level>, FileError>> + Send;

    /// Streams the level of that name out.
    ///
    /// # Errors
    /// If the request is refused, fails or is cancelled.
    fn stream_out(&self, name: &str) -> impl Future<Output = Result<(), FileError>> + Send;

    /// Streams in the file of a soft reference, and gives its target.
    ///
    /// # Errors
    /// If the reference is null, or the request is refused, fails or is cancelled.
    fn stream_soft<U: UClass>(
        &self,
        soft: &Soft<U>,
    ) -> impl Future<Output = Result<Obj<U>, FileError>> + Send;
}

impl<T: UClass> TaskStreamExt for Task<T> {
    #[track_caller]
    fn stream_in(
        &self,
        level: impl Into<LevelRequest>,
    ) -> impl Future<Output = Result<Obj<Level>, FileError>> + Send {
        let level: LevelRequest = level.into();
        let (file, name) = (level.file.clone(), level.name.clone());
        let status = move |this: &This<T>| this.world().level_status(this, &name);
        stream(self, file, |this| this.world().stream_in(this, level), status, Streamed::present)
    }

    #[track_caller]
    fn stream_out(&self, name: &str) -> impl Future<Output = Result<(), FileError>> + Send {
        let status = move |this: &This<T>| this.world().level_status(this, name);
        let is_out = |status: &Streamed<Level>| matches!(status, Streamed::Absent).then_some(());
        stream(self, name.into(), |this| this.world().stream_out(this, name), status, is_out)
    }

    #[track_caller]
    fn stream_soft<U: UClass>(
        &self,
        soft: &Soft<U>,
    ) -> impl Future<Output = Result<Obj<U>, FileError>> + Send {
        let request = |this: &mut This<T>| match soft.is_null() {
            true => Err(FileError::about("", "the soft reference is null")),
            false => this.world().stream_soft(this, soft),
        };
        let status = |this: &This<T>| this.world().soft_status(this, soft);
        stream(self, soft.path().into(), request, status, Streamed::present)
    }
}

/// Makes a request about `subject`, waits until its `status` is at rest, and gives what `goal` finds.
#[track_caller]
fn stream<T: UClass, U: UClass, R: Property>(
    task: &Task<T>,
    subject: String,
    request: impl FnOnce(&mut This<T>) -> Result<(), FileError> + Send,
    status: impl Fn(&This<T>) -> Streamed<U> + Clone + Send + Sync,
    goal: fn(&Streamed<U>) -> Option<R>,
) -> impl Future<Output = Result<R, FileError>> + Send {
    let watched = status.clone();
    let at_rest = task.until_notified(TOPIC, move |this| {
        !matches!(watched(this), Streamed::Coming(_) | Streamed::Going(_))
    });
    async move {
        attempt(task, &subject, request)?;
        at_rest.await;
        attempt(task, &subject, |this| match status(this) {
            Streamed::Failed(error) => Err(error),
            status => goal(&status)
                .ok_or_else(|| FileError::about(&subject, "the request has been cancelled")),
        })
    }
}

/// A step that can fail. An error is no property, so a task that catches up gets only its text back.
fn attempt<T: UClass, R: Property>(
    task: &Task<T>,
    subject: &str,
    step: impl FnOnce(&mut This<T>) -> Result<R, FileError>,
) -> Result<R, FileError> {
    let mut whole = None;
    let (result, text) = task.with(|this| match step(this) {
        Ok(result) => (Some(result), String::new()),
        Err(error) => (None, whole.insert(error).to_string()),
    });
    result.ok_or_else(|| whole.unwrap_or_else(|| FileError::about(subject, text)))
}
