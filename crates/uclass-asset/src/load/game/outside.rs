//! Giving the top level the objects that a save game has taken along from there.

use std::collections::BTreeMap;

use uclass_core::{Obj, Object, Objects};

use super::stage::Stage;
use crate::builder::{Builder, restoring};
use crate::save_game::Outsider;
use crate::tree;

/// A staged object that is at the top level now.
pub(super) struct Outside {
    pub(super) staged: Obj,
    /// The object that the program holds, as it did at the save. It keeps its handle. Else null.
    pub(super) twin: Obj,
}

/// Moves those objects out of the stage. The save's paths to them from `root` go on leading to them.
pub(super) fn move_out(
    objects: &mut Objects,
    stage: &Stage,
    root: Obj,
    outsiders: &BTreeMap<String, Outsider>,
) -> Vec<Outside> {
    let move_out = |(entry, Outsider { name, rooted }): (&String, &Outsider)| {
        let staged = tree::child_called(objects, stage.found.top, entry)?;
        let is_alike = |old: &Obj| objects.archetype(*old) == objects.archetype(staged);
        let old = objects.find::<Object>(name).filter(is_alike);
        let twin = old.filter(|&old| *rooted && tree::is_guarded(objects, old));
        // This is most likely what the object was before the restore, and soon garbage.
        if let Some(old) = old.filter(|&old| !tree::is_guarded(objects, old)) {
            _ = Builder::new(objects).rename_aside(old);
        }
        restoring::relocate(objects, staged, Obj::null());
        // If the name is taken, it keeps the one that it has just got.
        _ = objects.rename(staged, name);
        stage.parts.forwarded.borrow_mut().insert((root, entry.into()), twin.unwrap_or(staged));
        Some(Outside { staged, twin: twin.unwrap_or_default() })
    };
    outsiders.iter().filter_map(move_out).collect()
}
