//! Sparing most names in a file the way through the process's table of names, which has a lock.

use std::cell::RefCell;

use uclass_core::extend::{Misfit, OwnedValue, Scalar};
use uclass_core::{Name, TypeInfo};

use crate::hash::HashMap;

/// The first names that one load has read for one property, by their texts.
#[derive(Default)]
pub(super) struct KnownNames(RefCell<Option<HashMap<Box<[u8]>, Name>>>);

/// A property that has more different names is unlikely to repeat them.
const MOST_NAMES: usize = 256;

impl KnownNames {
    /// What to set a name to for that text, which has been checked.
    #[inline]
    pub(super) fn scalar<'t>(&self, text: &'t [u8]) -> Result<Scalar<'t>, Misfit> {
        let known = self.0.borrow().as_ref().and_then(|names| names.get(text).copied());
        known.map_or_else(|| self.add(text), |name| Ok(Scalar::Name(name)))
    }

    #[inline(never)]
    fn add<'t>(&self, text: &'t [u8]) -> Result<Scalar<'t>, Misfit> {
        let (spelt, mut names) =
            (Scalar::Text(str::from_utf8(text).unwrap_or_default()), self.0.borrow_mut());
        let names = names.get_or_insert_default();
        if names.len() == MOST_NAMES {
            return Ok(spelt);
        }
        // Through a view, which keeps to the limit on names from outside.
        let name = OwnedValue::build(TypeInfo::of::<Name>(), |name| name.set(spelt))?.into_inner();
        names.insert(text.into(), name);
        Ok(Scalar::Name(name))
    }
}
