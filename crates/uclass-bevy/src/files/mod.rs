//! The store's files as Bevy's assets.
//!
//! A store reads a file when it needs it, also inside a hook, and Bevy's assets arrive frames later. So
//! the store reads from Bevy's asset *sources*, and the assets serve to name levels and to hear of changes.
//! Only where nothing may wait, as on the web, does it read the assets themselves.
//!
//! | Module | Job |
//! |---|---|
//! | `asset` | The asset and its loader |
//! | `source` | The store's `FileSource` |
//! | `levels` | Streams a level in and out with its entity |
//! | `reload` | Applies changed files, and tries again what has failed |

mod asset;
mod levels;
mod reload;
mod source;

use bevy_app::{App, PreUpdate};
use bevy_asset::{AssetApp, AssetTrackingSystems};
use bevy_ecs::prelude::IntoScheduleConfigs;

pub use asset::GameFile;
pub use levels::{LevelFile, LevelState};
pub use reload::FileReloaded;
pub use source::AssetFiles;

use crate::UclassSystems;

pub(crate) fn install(app: &mut App, preloads: bool) {
    let files = AssetFiles::new(app, preloads);
    let systems = (reload::apply_changes, levels::stream).chain();
    app.insert_resource(files)
        .init_asset::<GameFile>()
        .register_asset_loader(asset::Loader { preloads })
        .init_resource::<levels::Requests>()
        .add_message::<FileReloaded>()
        .add_systems(PreUpdate, systems.in_set(UclassSystems::Files).after(AssetTrackingSystems));
}
