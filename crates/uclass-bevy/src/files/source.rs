//! Bevy's asset sources as a store's source of files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use bevy_app::App;
use bevy_asset::io::{AssetReaderError, ErasedAssetReader};
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_ecs::prelude::Resource;
use uclass_asset::tools::{Checksum, normalise_path};
use uclass_asset::{FileSource, Folder};

/// The [`FileSource`] of the plugin's store. Give a clone to a store of your own.
///
/// A path is an asset's, such as `levels/camp.toml` or `dlc://cave.toml`. One that is absolute or starts
/// with `..` leads from the asset folder to a file on disk, such as a save game. Writes go to disk too.
#[derive(Resource, Clone)]
pub struct AssetFiles(Arc<Shared>);

struct Shared {
    server: AssetServer,
    folder: Folder,
    preloads: bool,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// In an app that preloads, the content of each loaded asset.
    pub(super) loaded: BTreeMap<String, Arc<[u8]>>,
    /// In an app that watches, the assets that have been read since the last frame.
    pub(super) read: BTreeMap<String, Checksum>,
    /// Likewise, those that were not there.
    pub(super) missed: BTreeSet<String>,
}

impl AssetFiles {
    pub(super) fn new(app: &App, preloads: bool) -> AssetFiles {
        let (server, folder) = (app.world().resource::<AssetServer>().clone(), asset_folder(app));
        AssetFiles(Arc::new(Shared { server, folder, preloads, state: Mutex::default() }))
    }

    pub(super) fn preloads(&self) -> bool {
        self.0.preloads
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_asset(&self, path: &str, asset: &AssetPath<'_>) -> io::Result<Vec<u8>> {
        if self.0.preloads {
            let content = self.state().loaded.get(path).map(|content| content.to_vec());
            let fault = "it is missing, or has not been loaded as a `GameFile`";
            return content.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, fault));
        }
        let source = self.0.server.get_source(asset.source()).map_err(io::Error::other)?;
        // The original comes first, because a read of a processed file waits for the processor.
        match read_from(source.reader(), asset.path()) {
            Err(_) if self.0.server.mode() == AssetServerMode::Processed => {
                read_from(source.processed_reader().map_err(io::Error::other)?, asset.path())
            }
            read => read,
        }
    }
}

impl FileSource for AssetFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let Some(asset) = asset_path(path) else { return self.0.folder.read(path) };
        // Bevy's source need not be the folder to which the store writes.
        let read = self.read_asset(path, &asset).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound if !self.0.preloads => self.0.folder.read(path).or(Err(error)),
            _ => Err(error),
        });
        if self.0.server.watching_for_changes() {
            match read.as_deref().map(Checksum::of) {
                Ok(content) => _ = self.state().read.insert(path.into(), content),
                Err(_) => _ = self.state().missed.insert(path.into()),
            }
        }
        read
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        if named_source(path).is_some() {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "that asset source is read-only",
            ));
        }
        self.0.folder.write(path, bytes)?;
        if self.0.preloads && asset_path(path).is_some() {
            self.state().loaded.insert(path.into(), bytes.into());
        }
        Ok(())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.folder.list(folder)
    }

    fn disk_path(&self, path: &str) -> Option<PathBuf> {
        self.0.folder.disk_path(path)
    }

    fn canonical(&self, path: &str) -> String {
        self.0.folder.canonical(path)
    }

    fn may_be_named(&self, path: &str) -> bool {
        asset_path(path).is_some() || self.0.folder.may_be_named(path)
    }
}

impl fmt::Debug for AssetFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AssetFiles").field("folder", &self.0.folder).finish_non_exhaustive()
    }
}

fn read_from(reader: &dyn ErasedAssetReader, path: &Path) -> io::Result<Vec<u8>> {
    let read = bevy_tasks::block_on(async {
        let mut bytes = Vec::new();
        reader.read(path).await?.read_to_end(&mut bytes).await?;
        Ok(bytes)
    });
    read.map_err(|error| match error {
        AssetReaderError::NotFound(place) => {
            io::Error::new(io::ErrorKind::NotFound, format!("there is no `{}`", place.display()))
        }
        other => io::Error::other(other),
    })
}

#[cfg(not(target_family = "wasm"))]
fn asset_folder(app: &App) -> Folder {
    let plugins = app.get_added_plugins::<bevy_asset::AssetPlugin>();
    let folder = plugins.first().map_or("assets", |plugin| &plugin.file_path);
    Folder::new(bevy_asset::io::file::FileAssetReader::get_base_path().join(folder))
}

#[cfg(target_family = "wasm")]
fn asset_folder(_: &App) -> Folder {
    Folder::new("assets")
}

/// A store spells `dlc://cave.toml` as `dlc:/cave.toml`. A single letter is a drive.
fn named_source(path: &str) -> Option<(&str, &str)> {
    path.split_once(":/").filter(|(source, _)| source.len() > 1 && !source.contains('/'))
}

/// `None` for a path that leaves the assets.
pub(super) fn asset_path(path: &str) -> Option<AssetPath<'static>> {
    let (source, inside) = named_source(path).unzip();
    let asset = AssetPath::from_path_buf(inside.unwrap_or(path).into());
    let is_inside = !asset.is_unapproved() && !asset.path().as_os_str().is_empty();
    is_inside.then(|| match source {
        Some(source) => asset.with_source(source.to_owned()),
        None => asset,
    })
}

/// The path by which a store knows the asset.
pub(super) fn store_path(asset: &AssetPath<'_>) -> String {
    let source = asset.source().as_str().map(|source| format!("{source}:/")).unwrap_or_default();
    source + &normalise_path(&asset.path().to_string_lossy())
}
