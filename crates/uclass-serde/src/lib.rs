//! Objects in any serde format and back, patches, and serde types as properties.
//!
//! ```
//! use uclass_core::prelude::*;
//! use uclass_serde::SerdeExt;
//!
//! #[derive(UClass, Default)]
//! struct Lamp { brightness: f32, lit: bool }
//!
//! let mut objects = Objects::new();
//! let lamp = objects.create::<Lamp>();
//! objects.patch(lamp, serde_json::json!({ "lit": true }))?;
//!
//! let json = serde_json::to_value(objects.serializable(lamp))?;
//! let copy = objects.deserialize(NewObject::<Lamp>::new(), json)?;
//! assert!(objects[copy].lit);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate uses only the public API of uclass, mostly [`uclass_core::extend`].

#![forbid(unsafe_code)]

mod adapter;
mod error;
mod outline;
mod plain;
mod read;
mod references;
mod spelling;
mod write;

pub use adapter::AsSerde;
pub use error::SerdeError;
use serde::Deserializer;
use uclass_core::extend::retype;
use uclass_core::{IsA, NewObject, Obj, Objects, UClass};
pub use write::Serializable;

/// Moves objects to and from serde's formats.
pub trait SerdeExt: sealed::Sealed {
    /// The object and everything inside it, ready for any serializer. It may be a template.
    ///
    /// Transient properties and subobjects are left out. References to objects outside the tree are
    /// written as their paths.
    fn serializable(&self, root: Obj<impl UClass>) -> Serializable<'_>;

    /// Makes a new tree from what [`serializable`](SerdeExt::serializable) wrote, and then runs its
    /// `post_load` hooks. `new` gives the root's name and outer, and also its class and template if the
    /// input holds only values.
    ///
    /// # Errors
    /// If the input is malformed, names something that the store lacks, or has a value that does not
    /// fit. Also if it holds a world, or if a template that it names is not as it was when the input
    /// was written. None of the new objects is left.
    ///
    /// # Panics
    /// If a hook does.
    fn deserialize<'de, T: IsA<T>>(
        &mut self,
        new: NewObject<T>,
        input: impl Deserializer<'de>,
    ) -> Result<Obj<T>, SerdeError>;

    /// Sets and pins the values that `input` names, in `root` and its subobjects, as
    /// [`Objects::set_value`] would. For a template this is one edit.
    ///
    /// # Errors
    /// As for [`deserialize`](SerdeExt::deserialize), and if `root` is null or stale. Nothing has
    /// changed then.
    fn patch<'de>(
        &mut self,
        root: Obj<impl UClass>,
        input: impl Deserializer<'de>,
    ) -> Result<(), SerdeError>;
}

impl SerdeExt for Objects {
    fn serializable(&self, root: Obj<impl UClass>) -> Serializable<'_> {
        Serializable::new(self, retype(root))
    }

    fn deserialize<'de, T: IsA<T>>(
        &mut self,
        new: NewObject<T>,
        input: impl Deserializer<'de>,
    ) -> Result<Obj<T>, SerdeError> {
        read::load(self, &new, input).map(retype)
    }

    fn patch<'de>(
        &mut self,
        root: Obj<impl UClass>,
        input: impl Deserializer<'de>,
    ) -> Result<(), SerdeError> {
        read::patch(self, retype(root), input)
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for uclass_core::Objects {}
}
