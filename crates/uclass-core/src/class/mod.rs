//! Classes: what the derive declares, what linking adds, and what a store knows.

mod definition;
mod directory;
mod discovery;
mod dispatch;
mod fingerprint;
mod identity;
mod info;
mod instance;
mod layout;
mod leaves;
mod linked;
mod native;
mod object;
mod probe;
mod registry;
mod versions;

pub(crate) use definition::Declaration;
pub use definition::{ClassDefinition, PropertyDefinition};
pub use discovery::backend;
pub(crate) use dispatch::Implementation;
pub(crate) use fingerprint::Fingerprint;
pub use identity::Class;
pub(crate) use info::ClassId;
pub use info::ClassInfo;
pub(crate) use instance::{ObjectMut, ObjectRef, OwnedObject, Recipe};
use layout::CopyList;
pub(crate) use layout::{Place, Places, RefSite};
pub use leaves::LeafSet;
pub(crate) use leaves::{Leaf, Leaves};
pub(crate) use linked::Linked;
pub use native::{ClassDecl, IsA, NativeClass, UClass, ancestor_offset};
pub use object::{Object, ObjectHooks};
pub use probe::{Fallback, Plain, Probe};
pub(crate) use registry::Registry;
