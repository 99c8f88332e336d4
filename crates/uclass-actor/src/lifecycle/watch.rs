//! Finding out what hooks do to the values and bindings of chosen objects.

use uclass_core::extend::{Bindings, ChangeReader};
use uclass_core::{Obj, ObjectChange, Objects};

use crate::privileged::unchecked::{HeldLeaves, ObjectMap};

/// Copies of the chosen objects, and a reader that tells which of them to compare.
pub(super) struct Watch {
    reader: ChangeReader,
    pub(super) held: ObjectMap<Held>,
}

/// What one object was like.
pub(super) struct Held {
    pub(super) leaves: HeldLeaves,
    pub(super) bindings: Bindings,
}

impl Watch {
    pub(super) fn new(objects: &mut Objects) -> Watch {
        Watch { reader: ChangeReader::new(objects), held: ObjectMap::default() }
    }

    /// Copies the object as it is now.
    pub(super) fn hold(&mut self, objects: &Objects, object: Obj) {
        if let Some(leaves) = HeldLeaves::of(objects, object) {
            self.held.insert(objects, object, Held { leaves, bindings: objects.bindings(object) });
        }
    }

    /// What has happened in the store since the last call.
    pub(super) fn read(&self, objects: &mut Objects) -> Vec<ObjectChange> {
        self.reader.read(objects)
    }

    /// Takes in what play has done between two slices of work, which is not the hooks' doing.
    pub(super) fn accept_changes(&mut self, objects: &mut Objects) {
        for change in self.read(objects) {
            if let ObjectChange::Changed(object) = change
                && self.held.get(object).is_some()
            {
                self.hold(objects, object);
            }
        }
    }
}
