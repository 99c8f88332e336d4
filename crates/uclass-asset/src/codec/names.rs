//! Sparing most names in a file the way through the process's table of names.

use std::cell::RefCell;

use uclass_core::extend::{Misfit, OwnedValue, Scalar};
use uclass_core::{Name, TypeInfo};

/// The last few names that were read for one property, by a hash of their texts.
#[derive(Default)]
pub(super) struct RecentNames(RefCell<Vec<(Vec<u8>, Option<Name>)>>);

const SLOTS: usize = 32;

impl RecentNames {
    /// The name with that text, which has been checked.
    #[inline]
    pub(super) fn get(&self, text: &[u8]) -> Result<Name, Misfit> {
        // A collision costs only a look in the table, so a few bytes will do.
        let samples = [0, text.len() / 2, text.len().saturating_sub(1)];
        let mix = |hash: usize, at| 5 * hash + usize::from(text.get(at).copied().unwrap_or(0));
        let slot = samples.into_iter().fold(text.len() % SLOTS, mix) % SLOTS;
        if let Some((known, Some(name))) = self.0.borrow().get(slot)
            && known == text
        {
            return Ok(*name);
        }
        self.add(slot, text)
    }

    #[inline(never)]
    fn add(&self, slot: usize, text: &[u8]) -> Result<Name, Misfit> {
        // Through a view, as all text from files goes, so that core's rules for that hold.
        let spelt = Scalar::Text(str::from_utf8(text).unwrap_or_default());
        let name = OwnedValue::build(TypeInfo::of::<Name>(), |name| name.set(spelt))?.into_inner();
        let mut slots = self.0.borrow_mut();
        slots.resize_with(SLOTS, Default::default);
        text.clone_into(&mut slots[slot].0);
        Ok(*slots[slot].1.insert(name))
    }
}
