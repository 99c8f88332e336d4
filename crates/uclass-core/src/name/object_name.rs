//! The names of objects, which are freed when nothing has them any more.

use std::fmt;

use super::{Lease, Name, split};

/// What an object is called: as a [`Name`], but its text is freed with the last object or
/// `ObjectName` that has it.
///
/// Whatever names an object takes one, and so takes text or a `Name`. A server can thus name objects
/// as strangers ask, and read the names back with [`Objects::object_name`](crate::Objects::object_name).
///
/// ```
/// # use uclass_core::prelude::*;
/// let mut objects = Objects::new();
/// let guest = objects.create_with(NewObject::<Object>::new().name("xX_Guest_Xx"))?;
/// let name = objects.object_name(guest).unwrap();
/// drop(objects);
/// assert_eq!(name, "xX_Guest_Xx");
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ObjectName {
    lease: Lease,
    suffix: u32,
}

impl ObjectName {
    /// The same as a `Name` that is good only while this, or an object of that name, is there. It must
    /// not reach a program.
    #[doc(hidden)]
    #[inline]
    pub fn lent(&self) -> Name {
        Name { stem: self.lease.stem(), suffix: self.suffix }
    }
}

impl From<Name> for ObjectName {
    #[inline]
    fn from(name: Name) -> ObjectName {
        ObjectName { lease: Lease::of(name.stem), suffix: name.suffix }
    }
}

/// Keeps the text for the rest of the process.
impl From<ObjectName> for Name {
    fn from(name: ObjectName) -> Name {
        name.lent().made_permanent()
    }
}

impl From<&str> for ObjectName {
    fn from(text: &str) -> ObjectName {
        let (stem, suffix) = split(text);
        ObjectName { lease: Lease::new(stem), suffix }
    }
}

impl From<String> for ObjectName {
    fn from(text: String) -> ObjectName {
        text.as_str().into()
    }
}

impl From<&String> for ObjectName {
    fn from(text: &String) -> ObjectName {
        text.as_str().into()
    }
}

impl PartialEq<&str> for ObjectName {
    fn eq(&self, text: &&str) -> bool {
        self.lent() == *text
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.lent(), f)
    }
}

impl fmt::Debug for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.lent(), f)
    }
}
