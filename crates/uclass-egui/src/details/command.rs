//! What the rows ask for. They only read the store, and their commands run once all are drawn.

use uclass_actor::{ObjWorldExt, WorldExt, WorldPhase};
use uclass_core::{Gesture, Obj, Objects, Value};

pub(super) struct Command {
    pub(super) object: Obj,
    pub(super) path: String,
    pub(super) verb: Verb,
}

pub(super) enum Verb {
    Set(Value),
    Revert,
    Apply,
    Rename(String),
    /// The row has itself found the input wrong, for this reason.
    Refuse(String),
}

impl Command {
    /// Gives the object that changed, or the text of the error.
    pub(super) fn run(self, objects: &mut Objects, gesture: Gesture) -> Result<Obj, String> {
        let Command { object, path, verb } = self;
        let name = objects.name(object).unwrap_or_default();
        let (label, changed) = match verb {
            Verb::Set(_) | Verb::Refuse(_) => (format!("Set {path}"), object),
            Verb::Revert => (format!("Revert {path}"), object),
            Verb::Apply => (format!("Apply {path}"), objects.archetype(object).unwrap_or_default()),
            Verb::Rename(_) => (format!("Rename {name}"), object),
        };
        let work = |objects: &mut Objects| {
            let outcome = match verb {
                Verb::Set(value) => objects.edit_value(object, &path, &value),
                Verb::Revert => objects.revert(object, &path),
                Verb::Apply => objects.apply_to_archetype(object, &path),
                Verb::Rename(name) => objects.rename(object, name),
                Verb::Refuse(reason) => return Err(format!("cannot set `{path}`: {reason}")),
            };
            outcome.map(|()| changed).map_err(|error| error.to_string())
        };
        if changed.world(objects).phase(objects) == Some(WorldPhase::Playing) {
            work(objects)
        } else {
            objects.transaction_in(gesture, &label, work)
        }
    }
}
