//! The asset that stands for any of the store's files.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use uclass_asset::tools::{Checksum, resolve_path};
use uclass_asset::{Document, MemoryFiles};

use super::source::store_path;

/// A level, a class file, a script or a table, as an asset. A [`LevelFile`](crate::LevelFile) plays one.
#[derive(Asset, TypePath, Debug)]
pub struct GameFile {
    pub(super) checksum: Checksum,
    /// Only an app that preloads has this, and `needs`.
    pub(super) content: Option<Arc<[u8]>>,
    /// The files that it names. They are no dependencies to Bevy, because files may name each other.
    pub(super) needs: Vec<String>,
}

/// It claims no extension, since `.toml` may be another plugin's. Bevy finds it by the asset's type.
#[derive(TypePath)]
pub(super) struct Loader {
    pub(super) preloads: bool,
}

impl AssetLoader for Loader {
    type Asset = GameFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<GameFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut file =
            GameFile { checksum: Checksum::of(&bytes), content: None, needs: Vec::new() };
        if self.preloads {
            file.needs = named_files(&store_path(context.path()), &bytes);
            file.content = Some(bytes.into());
        }
        Ok(file)
    }
}

/// None for a file with a fault, which the store reports when it reads that.
fn named_files(path: &str, bytes: &[u8]) -> Vec<String> {
    let files = MemoryFiles::new();
    files.insert(path, bytes);
    let Ok(mut document) = Document::read(&files, path) else { return Vec::new() };
    let mut documents = std::mem::take(&mut document.imports);
    document.for_each_reference(&mut |reference| documents.extend(reference.file.clone()));
    // A store first tries the format of the file that names another.
    let format = Path::new(path).extension().unwrap_or_default();
    let documents = documents.iter().map(|file| Path::new(file).with_extension(format));
    let documents = documents.map(|file| file.to_string_lossy().into_owned());
    let scripts = document.classes.into_iter().filter_map(|class| class.script);
    let mut named: Vec<_> =
        documents.chain(scripts).map(|file| resolve_path(path, &file)).collect();
    named.sort_unstable();
    named.dedup();
    named
}

/// The same document in the other format.
pub(super) fn twin_of(path: &str) -> Option<String> {
    let binary = path.strip_suffix(".toml").map(|stem| format!("{stem}.ucb"));
    binary.or_else(|| path.strip_suffix(".ucb").map(|stem| format!("{stem}.toml")))
}
