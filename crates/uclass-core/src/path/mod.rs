//! Reading and writing properties by name and by path, such as `loadout[2].ammo`.
//!
//! A path is parsed and resolved against a class once, and can then be followed in any of its objects.

mod access;
mod parse;
mod resolve;
mod walk;

pub use resolve::PropertyPath;

/// A property path: text, which is resolved at each use, or a [`PropertyPath`].
pub trait AsPath: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        fn resolved_or_text(&self) -> Result<&super::PropertyPath, &str>;
    }
}

impl AsPath for PropertyPath {}

impl sealed::Sealed for PropertyPath {
    #[inline]
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Ok(self)
    }
}

impl AsPath for str {}

impl sealed::Sealed for str {
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Err(self)
    }
}

impl AsPath for String {}

impl sealed::Sealed for String {
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Err(self)
    }
}
