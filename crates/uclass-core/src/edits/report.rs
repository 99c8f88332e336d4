//! What an edit could not simply pass on.

use std::fmt;

use crate::handle::RawHandle;
use crate::{Obj, Value};

/// What an edit, a redefinition, an undo or a redo did besides passing values on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditReport {
    pub(super) orphans: Vec<Obj>,
    pub(super) lost: Vec<LostOverride>,
    pub(super) replaced: Vec<(Obj, Obj)>,
}

impl EditReport {
    /// Copies of removed subobjects that were kept, because they had overrides or subobjects of their
    /// own. Each is now its outer's own subobject, with all its values.
    pub fn orphans(&self) -> &[Obj] {
        &self.orphans
    }

    /// Overrides of properties that the object's new class lacks, with the values that they had.
    pub fn lost_overrides(&self) -> &[LostOverride] {
        &self.lost
    }

    /// Objects whose native class changed: each stale handle, with that of the object in its place.
    /// Properties have been redirected; handles in variables have not.
    pub fn replaced(&self) -> &[(Obj, Obj)] {
        &self.replaced
    }

    /// The object, or the one that has last taken its place.
    pub(super) fn current(&self, object: RawHandle) -> RawHandle {
        self.replaced.iter().rfind(|(old, _)| old.raw == object).map_or(object, |(_, new)| new.raw)
    }
}

/// An override that has no place in its object's new class.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LostOverride {
    /// The object's path.
    pub object: String,
    /// The property's path.
    pub property: String,
    /// The value that it had.
    pub value: Value,
}

impl fmt::Display for LostOverride {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` lost `{}` = {}", self.object, self.property, self.value)
    }
}
