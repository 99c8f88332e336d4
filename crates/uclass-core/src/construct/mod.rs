//! Building class default objects (CDOs), the templates from which a class's objects are copied.

mod cdo;
mod initializer;
mod overrides;
mod skipped;
mod subobjects;

pub use initializer::{Construct, Constructor, ObjectInitializer};
pub use overrides::SubobjectOverrides;

use crate::Name;
use crate::class::ClassId;

/// One stage of the construction in progress, for finding cycles and for naming the way to a fault.
#[derive(PartialEq)]
pub(crate) enum Stage {
    Class(ClassId),
    Subobject(Name),
}
