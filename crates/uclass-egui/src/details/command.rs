//! What the rows ask for. They only read the store, and their commands run once all are drawn.

use uclass_actor::{ObjWorldExt, WorldExt, WorldPhase};
use uclass_core::{Gesture, Obj, Objects, Value};

use super::peers::Peers;

pub(super) struct Command {
    pub(super) object: Obj,
    pub(super) path: String,
    pub(super) verb: Verb,
}

pub(super) enum Verb {
    Set(Value),
    /// Sets an array of numbers. The other selected objects get only the elements that have changed.
    SetElements(Vec<Value>),
    Revert,
    Apply,
    Rename(String),
    /// The row has itself found the input wrong, for this reason.
    Refuse(String),
}

impl Command {
    /// Gives the object that changed, or the text of the error.
    pub(super) fn run(
        self,
        objects: &mut Objects,
        peers: Peers<'_>,
        gesture: Gesture,
    ) -> Result<Obj, String> {
        let Command { object, path, verb } = &self;
        let (object, name) = (*object, objects.name(*object).unwrap_or_default());
        let (label, changed) = match verb {
            Verb::Set(_) | Verb::SetElements(_) | Verb::Refuse(_) => {
                (format!("Set {path}"), object)
            }
            Verb::Revert => (format!("Revert {path}"), object),
            Verb::Apply => (format!("Apply {path}"), objects.archetype(object).unwrap_or_default()),
            Verb::Rename(_) => (format!("Rename {name}"), object),
        };
        let work = |objects: &mut Objects| self.run_on_all(objects, peers).map(|()| changed);
        if changed.world(objects).phase(objects) == Some(WorldPhase::Playing) {
            work(objects)
        } else {
            objects.transaction_in(gesture, &label, work)
        }
    }

    fn run_on_all(&self, objects: &mut Objects, peers: Peers<'_>) -> Result<(), String> {
        let Command { object, path, verb } = self;
        let mut places = vec![(*object, path.clone())];
        if !matches!(verb, Verb::Apply | Verb::Rename(_)) {
            places.extend(peers.counterparts(objects, *object, path).flatten());
        }
        let before = elements(objects, *object, path);
        for (object, path) in places {
            let outcome = match verb {
                Verb::Set(value) => objects.edit_value(object, &path, value),
                Verb::SetElements(after) => {
                    let own = elements(objects, object, &path).into_iter().zip(&before).zip(after);
                    let new =
                        own.map(|((own, old), new)| if old == new { own } else { new.clone() });
                    objects.edit_value(object, &path, &Value::List(new.collect()))
                }
                Verb::Revert => objects.revert(object, &path),
                Verb::Apply => objects.apply_to_archetype(object, &path),
                Verb::Rename(name) => objects.rename(object, name),
                Verb::Refuse(reason) => return Err(format!("cannot set `{path}`: {reason}")),
            };
            outcome.map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

fn elements(objects: &Objects, object: Obj, path: &str) -> Vec<Value> {
    match objects.get_value(object, path) {
        Ok(Value::List(elements)) => elements,
        _ => Vec::new(),
    }
}
