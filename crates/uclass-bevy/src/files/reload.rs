//! Hot reload: each file that the store reads gets an asset, whose changes Bevy reports.

use std::collections::{BTreeMap, BTreeSet};

use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets, Handle};
use bevy_ecs::prelude::{Commands, Local, Message, MessageReader, Query, Res, ResMut};
use uclass_asset::tools::{Checksum, stored_files};
use uclass_asset::{Diagnostic, FileError, FileExt};

use super::levels::Requests;
use super::source::{asset_path, store_path};
use super::{AssetFiles, GameFile, LevelState};
use crate::{Game, sync};

/// What became of a file that changed while the store had it. It is logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct FileReloaded {
    /// The file's path.
    pub file: String,
    /// The warnings, or why nothing has changed.
    pub outcome: Result<Vec<Diagnostic>, FileError>,
}

#[derive(Default)]
pub(super) struct Watched {
    handles: BTreeMap<String, Handle<GameFile>>,
    /// The path of each loaded asset, which Bevy forgets before it reports that one as removed.
    paths: BTreeMap<AssetId<GameFile>, String>,
    /// What the store found when it read each file whose asset has not arrived yet.
    found: BTreeMap<String, Option<Checksum>>,
    /// Files whose reload has failed. The cause may lie in another file.
    failed: BTreeSet<String>,
}

pub(super) fn apply_changes(
    mut watched: Local<Watched>,
    mut events: MessageReader<AssetEvent<GameFile>>,
    (files, server, assets): (Res<AssetFiles>, Res<AssetServer>, Res<Assets<GameFile>>),
    (mut game, mut requests): (ResMut<Game>, ResMut<Requests>),
    levels: Query<&LevelState>,
    mut commands: Commands,
) {
    let has_failed_level = levels.iter().any(|state| matches!(state, LevelState::Failed(_)));
    watched.watch_new_files(&files, &server, has_failed_level);

    let mut arrived = BTreeMap::new();
    let mut has_news = false;
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let (Some(file), Some(path)) = (assets.get(id), server.get_path(id)) else {
                    continue;
                };
                let path = store_path(&path);
                if let Some(content) = &file.content {
                    files.state().loaded.insert(path.clone(), content.clone());
                }
                let found = watched.found.remove(&path);
                has_news |=
                    event.is_modified(id) || found.is_some_and(|old| old != Some(file.checksum));
                watched.paths.insert(id, path.clone());
                arrived.insert(path, file.checksum);
            }
            AssetEvent::Removed { id } => {
                let path = watched.paths.remove(&id);
                let unused = path.filter(|path| watched.paths.values().all(|other| other != path));
                unused.map(|path| files.state().loaded.remove(&path));
            }
            _ => {}
        }
    }
    if arrived.is_empty() {
        return;
    }

    requests.should_retry |= has_news;
    let is_due = |&(path, in_use): &(&str, Checksum)| match arrived.get(path) {
        Some(&content) => content != in_use,
        None => has_news && watched.failed.contains(path),
    };
    let due = stored_files(&game.objects).filter(is_due).map(|(path, _)| path.to_owned());
    let due: Vec<_> = due.collect();
    watched.failed.retain(|path| !has_news && !arrived.contains_key(path));
    for reload in reload_all(&mut game, due) {
        match &reload.outcome {
            Ok(_) => tracing::info!(target: "uclass::files", "reloaded {}", reload.file),
            Err(error) => {
                tracing::warn!(target: "uclass::files", "a reload has failed: {error}");
                watched.failed.insert(reload.file.clone());
            }
        }
        commands.write_message(reload);
        // A component may follow a table's row, whose change is no object's.
        commands.queue(sync::suspect_all);
    }
}

/// One file may need what another gains, so those that fail are tried again while any succeeds.
fn reload_all(game: &mut Game, mut due: Vec<String>) -> Vec<FileReloaded> {
    let mut done = Vec::new();
    loop {
        let reload = |file: String| {
            let outcome = game.objects.reload_file(&file).map(|loaded| loaded.warnings().to_vec());
            FileReloaded { file, outcome }
        };
        let (applied, failed): (Vec<_>, Vec<_>) =
            due.into_iter().map(reload).partition(|reload| reload.outcome.is_ok());
        if applied.is_empty() {
            done.extend(failed);
            return done;
        }
        done.extend(applied);
        due = failed.into_iter().map(|reload| reload.file).collect();
    }
}

impl Watched {
    /// A store also looks for files that it does not need, and Bevy logs an error for each that is
    /// missing. So those are watched only after a failure.
    fn watch_new_files(
        &mut self,
        files: &AssetFiles,
        server: &AssetServer,
        has_failed_level: bool,
    ) {
        let read = std::mem::take(&mut files.state().read);
        let mut new = Vec::from_iter(read.into_iter().map(|(path, content)| (path, Some(content))));
        if has_failed_level || !self.failed.is_empty() {
            let missed = std::mem::take(&mut files.state().missed);
            new.extend(missed.into_iter().map(|path| (path, None)));
        }
        for (path, content) in new {
            if let Some(asset) = asset_path(&path).filter(|_| !self.handles.contains_key(&path)) {
                self.handles.insert(path.clone(), server.load(asset));
                self.found.insert(path, content);
            }
        }
    }
}
