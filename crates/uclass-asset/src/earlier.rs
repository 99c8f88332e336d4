//! The store's books on a file are not in the undo history. They keep what each reload has replaced in
//! them, so that the reload after an undo can start from there.

use crate::builder::Receipt;

/// The state before each reload that is undone or still can be, oldest first.
#[derive(Clone)]
pub(crate) struct Earlier<T>(Vec<(Receipt, T)>);

impl<T> Default for Earlier<T> {
    fn default() -> Self {
        Earlier(Vec::new())
    }
}

impl<T> Earlier<T> {
    /// The state that undos have led back to, if any.
    pub(crate) fn in_force(&self) -> Option<&T> {
        self.0.iter().find(|(receipt, _)| receipt.is_undone()).map(|(_, state)| state)
    }

    /// Notes that a reload has started from `state`. The undone ones can no longer be redone.
    pub(crate) fn push(&mut self, receipt: &Receipt, state: T) {
        self.0.retain(|(earlier, _)| !earlier.is_undone() && !earlier.is_final());
        if !receipt.is_final() {
            self.0.push((receipt.clone(), state));
        }
    }

    pub(crate) fn states_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, state)| state)
    }
}
