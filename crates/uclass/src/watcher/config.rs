//! Reloading the layers of INI config.

use std::path::PathBuf;
use std::time::Instant;
use std::{fs, io};

use uclass_asset::tools::Checksum;
use uclass_asset::{Diagnostic, FileError, Severity};
use uclass_core::{Error, Objects};
use uclass_unreal::IniConfig;

use super::Reload;
use super::tracker::{Content, Tracker};

/// One watched INI file.
pub(super) struct Layer {
    path: PathBuf,
    tracker: Tracker,
    /// Its last finished content, which counts while the file is being written.
    content: Content,
}

impl Layer {
    pub(super) fn new(path: PathBuf, now: Instant) -> io::Result<Layer> {
        // The file may be written later, but a missing folder is likely a mistake.
        std::path::absolute(&path)?.parent().map(fs::metadata).transpose()?;
        let mut layer = Layer { tracker: Tracker::new(&path, now), content: fs::read(&path), path };
        layer.has_changed(now);
        Ok(layer)
    }

    fn has_changed(&mut self, now: Instant) -> bool {
        let in_use = self.content.as_deref().ok().map(Checksum::of);
        let Some(new) = self.tracker.poll(&self.path, now, in_use, || fs::read(&self.path)) else {
            return false;
        };
        let old = std::mem::replace(&mut self.content, new);
        old.as_ref().ok() != self.content.as_ref().ok()
    }

    fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }
}

/// Makes the layers the store's config again, if one has changed.
pub(super) fn reload(layers: &mut [Layer], objects: &mut Objects, now: Instant) -> Option<Reload> {
    let changed =
        layers.iter_mut().filter_map(|layer| layer.has_changed(now).then(|| layer.name()));
    let file = changed.last()?;
    Some(Reload { file, outcome: load(layers, objects) })
}

fn load(layers: &[Layer], objects: &mut Objects) -> Result<Vec<Diagnostic>, FileError> {
    let mut config = IniConfig::new();
    for layer in layers {
        let name = layer.name();
        let unreadable = |error| FileError::about(&name, format!("cannot read the file: {error}"));
        let bytes = layer.content.as_ref().map_err(unreadable)?;
        config.add_bytes(&name, bytes).map_err(|error| FileError::about(&name, error))?;
    }
    let report = objects.load_config(config).map_err(|error| match &error {
        Error::Config(wrong) => FileError::about(wrong.origin().file(), &error),
        _ => FileError::about("config", &error),
    })?;
    let keys = report.unknown_keys().iter().map(|key| (key.origin(), key.to_string()));
    let lines = report.warnings().iter().map(|line| (line.origin(), line.to_string()));
    let warnings = keys.chain(lines);
    Ok(warnings
        .map(|(origin, text)| Diagnostic::new(Severity::Warning, origin.file(), text))
        .collect())
}
