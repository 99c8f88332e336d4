//! Levels that are in the world for as long as an entity asks for them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bevy_asset::{AssetServer, Assets, Handle, LoadState};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::{
    Allow, Component, DetectChanges, DetectChangesMut, Entity, Query, Ref, Res, ResMut, Resource,
};
use uclass_actor::{Level, Transform};
use uclass_asset::FileError;
use uclass_core::Obj;
use uclass_levels::{LevelRequest, Streamed, WorldStreamExt};

use super::asset::twin_of;
use super::source::{asset_path, store_path};
use super::{AssetFiles, GameFile};
use crate::Game;

/// Streams a level into the world, and out again when it is removed or its entity is despawned.
///
/// The level's actors are no children of this entity. Its [`LevelState`] tells how it is going.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(immutable)]
#[require(LevelState)]
#[must_use]
pub struct LevelFile {
    file: Handle<GameFile>,
    name: Option<String>,
    offset: Transform,
    is_strict: bool,
}

impl LevelFile {
    /// The level in a file, as in `LevelFile::new(assets.load("camp.toml"))`.
    pub fn new(file: Handle<GameFile>) -> LevelFile {
        LevelFile { file, name: None, offset: Transform::IDENTITY, is_strict: false }
    }

    /// The name by which the world knows the level, in place of the file's. Entities that give one name
    /// share one level, so each further instance of a file needs its own.
    pub fn name(self, name: impl Into<String>) -> LevelFile {
        LevelFile { name: Some(name.into()), ..self }
    }

    /// Moves the whole level, as [`LevelRequest::offset`] does.
    pub fn offset(self, offset: Transform) -> LevelFile {
        LevelFile { offset, ..self }
    }

    /// Makes an unknown class or property an error, and not a logged warning.
    pub fn strict(self) -> LevelFile {
        LevelFile { is_strict: true, ..self }
    }
}

/// What has become of a [`LevelFile`].
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum LevelState {
    /// It is being read, or is entering the world.
    #[default]
    Coming,
    /// Its actors are playing, and have their entities.
    Present(Obj<Level>),
    /// It cannot be loaded. An app that watches its assets tries again when a file changes.
    Failed(FileError),
    /// The game has streamed it out, travelled, or restored a save without it. Insert the
    /// [`LevelFile`] again to have it back.
    Absent,
}

#[derive(Resource, Default)]
pub(super) struct Requests {
    by_entity: BTreeMap<Entity, Request>,
    /// A file has changed since the last frame.
    pub(super) should_retry: bool,
}

struct Request {
    level: LevelFile,
    /// The name under which the world has been asked for it.
    asked: Option<String>,
    /// In an app that preloads, its files by their paths.
    files: BTreeMap<String, Handle<GameFile>>,
}

pub(super) fn stream(
    mut levels: Query<(Entity, Ref<LevelFile>, &mut LevelState), Allow<Disabled>>,
    mut requests: ResMut<Requests>,
    game: ResMut<Game>,
    files: Res<AssetFiles>,
    server: Res<AssetServer>,
    assets: Res<Assets<GameFile>>,
) {
    let (Requests { by_entity, should_retry }, game) = (&mut *requests, game.into_inner());
    let is_stale = |entity: &Entity, request: &mut Request| {
        !levels.get(*entity).is_ok_and(|(_, level, _)| *level == request.level)
    };
    let ended: Vec<_> = by_entity.extract_if(.., is_stale).collect();
    for name in ended.into_iter().filter_map(|(_, request)| request.asked) {
        if by_entity.values().all(|other| other.asked.as_ref() != Some(&name))
            && game.world.is_valid(&game.objects)
            && let Err(error) = game.world.stream_out(&mut game.objects, &name)
        {
            tracing::warn!(target: "uclass::files", "{error}");
        }
    }

    let should_retry = std::mem::take(should_retry);
    // In an order that does not depend on Bevy's tables.
    let mut levels: Vec<_> = levels.iter_mut().collect();
    levels.sort_by_key(|(entity, ..)| entity.index());
    for (entity, level, mut state) in levels {
        let new =
            || Request { level: LevelFile::clone(&level), asked: None, files: BTreeMap::new() };
        let request = by_entity.entry(entity).or_insert_with(new);
        let has_failed = matches!(*state, LevelState::Failed(_));
        if level.is_changed() || (has_failed && should_retry) {
            request.asked = None;
        } else if has_failed && request.asked.is_none() {
            continue;
        }
        let now = request.advance(game, &files, &server, &assets).unwrap_or_else(|error| {
            tracing::warn!(target: "uclass::files", "streaming has failed: {error}");
            LevelState::Failed(error)
        });
        state.set_if_neq(now);
    }
}

impl Request {
    fn advance(
        &mut self,
        game: &mut Game,
        files: &AssetFiles,
        server: &AssetServer,
        assets: &Assets<GameFile>,
    ) -> Result<LevelState, FileError> {
        let Some(name) = &self.asked else {
            let no_path =
                || FileError::about("", "a `LevelFile` needs a handle from `AssetServer::load`");
            let path = store_path(self.level.file.path().ok_or_else(no_path)?);
            if !files.preloads() || self.preload(&path, files, server, assets) {
                self.asked = Some(self.ask(game, &path)?);
            }
            return Ok(LevelState::Coming);
        };
        Ok(match game.world.level_status(&game.objects, name) {
            Streamed::Coming(_) => LevelState::Coming,
            Streamed::Present(level) => LevelState::Present(level),
            Streamed::Failed(error) => LevelState::Failed(error),
            Streamed::Going(_) | Streamed::Absent => LevelState::Absent,
        })
    }

    fn ask(&self, game: &mut Game, path: &str) -> Result<String, FileError> {
        let stem = || Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into();
        let name = self.level.name.clone().unwrap_or_else(stem);
        let request = LevelRequest::file(path).name(&name).offset(self.level.offset);
        let request = if self.level.is_strict { request.strict() } else { request };
        game.world.stream_in(&mut game.objects, request).map(|()| name)
    }

    /// Loads the file and all that it leads to, and tells whether each has arrived or failed.
    fn preload(
        &mut self,
        path: &str,
        files: &AssetFiles,
        server: &AssetServer,
        assets: &Assets<GameFile>,
    ) -> bool {
        let (mut due, mut seen, mut is_done) = (vec![path.to_owned()], BTreeSet::new(), true);
        while let Some(path) = due.pop() {
            let Some(asset) = asset_path(&path).filter(|_| !seen.contains(&path)) else { continue };
            let handle = self.files.entry(path.clone()).or_insert_with(|| server.load(asset));
            match (assets.get(handle.id()), server.load_state(handle.id())) {
                (Some(file), _) => {
                    is_done &= files.state().loaded.contains_key(&path);
                    due.extend(file.needs.iter().cloned());
                }
                (None, LoadState::Failed(_)) => due.extend(twin_of(&path)),
                (None, _) => is_done = false,
            }
            seen.insert(path);
        }
        is_done
    }
}
