//! A library whose class the tests name only in data.

use uclass_core::UClass;

/// No code of the game uses it.
#[derive(UClass, Debug, Default)]
pub struct Ogre {
    /// In teeth.
    pub bite: u32,
}
