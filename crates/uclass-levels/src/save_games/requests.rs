//! Saves and restores that wait for the end of the frame.

use std::collections::VecDeque;
use std::path::PathBuf;

use uclass_actor::{World, WorldError};
use uclass_asset::{Diagnostic, FileError};
use uclass_core::extend::Column;
use uclass_core::{Obj, Objects};

use super::WorldSaveExt;
use crate::{level_memory, streaming};

/// What has come of a [`request_save`](WorldSaveExt::request_save) or a
/// [`request_restore`](WorldSaveExt::request_restore).
#[derive(Debug)]
#[non_exhaustive]
pub struct RequestOutcome {
    /// The save game.
    pub path: PathBuf,
    /// Whether it was restored, and not saved.
    pub is_restore: bool,
    /// The warnings, or why it failed.
    pub result: Result<Vec<Diagnostic>, FileError>,
}

#[derive(PartialEq)]
pub(super) struct Request {
    pub(super) path: PathBuf,
    pub(super) is_restore: bool,
}

/// Beside a world.
#[derive(Default)]
struct Requests {
    waiting: VecDeque<Request>,
    outcomes: Vec<RequestOutcome>,
}

impl Column for Requests {}

pub(super) fn add(
    objects: &mut Objects,
    world: Obj<World>,
    request: Request,
) -> Result<(), WorldError> {
    level_memory::install(objects);
    let mut requests = objects.remove_column::<Requests>(world).unwrap_or_default();
    // Several hooks of one frame may ask for the same.
    if requests.waiting.back() != Some(&request) {
        requests.waiting.push_back(request);
    }
    objects.insert_column(world, requests)?;
    Ok(())
}

pub(super) fn take_waiting(objects: &mut Objects, world: Obj<World>) -> VecDeque<Request> {
    let requests = objects.column_mut::<Requests>(world);
    requests.map(|requests| std::mem::take(&mut requests.waiting)).unwrap_or_default()
}

pub(super) fn set_waiting(objects: &mut Objects, world: Obj<World>, waiting: VecDeque<Request>) {
    if let Some(requests) = objects.column_mut::<Requests>(world) {
        requests.waiting = waiting;
    }
}

pub(super) fn take_outcomes(objects: &mut Objects, world: Obj<World>) -> Vec<RequestOutcome> {
    let requests = objects.column_mut::<Requests>(world);
    requests.map(|requests| std::mem::take(&mut requests.outcomes)).unwrap_or_default()
}

pub(crate) fn carry_out_requests(objects: &mut Objects, world: Obj<World>) {
    for Request { path, is_restore } in take_waiting(objects, world) {
        let result = match is_restore {
            true => world.restore_game(objects, &path),
            false => {
                streaming::finish(objects, world);
                world.save_game(objects, &path)
            }
        };
        if let Err(error) = &result {
            tracing::error!(target: "uclass::files", "a request has failed: {error}");
        }
        if let Some(Requests { outcomes, .. }) = objects.column_mut(world) {
            outcomes.retain(|earlier| (&earlier.path, earlier.is_restore) != (&path, is_restore));
            outcomes.push(RequestOutcome { path, is_restore, result });
        }
    }
}
