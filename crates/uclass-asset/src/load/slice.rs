//! Dividing a load's work among frames.

use uclass_core::{Obj, Objects};

/// How many objects count as one unit of work, where little is done with each.
pub(super) const LIGHT_OBJECTS: usize = 8;

/// An object with more subobjects than this is not destroyed in one go.
const MOST_DESTROYED_AT_ONCE: usize = 32;

/// What may be done in one go.
pub(crate) struct Slice<'a> {
    /// `None` if there is no limit.
    should_stop: Option<&'a mut dyn FnMut() -> bool>,
}

/// Why a step has not come to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    /// The slice is over. The next call goes on from there.
    Paused,
    /// An error has been reported.
    Failed,
}

pub(super) type Step = Result<(), Halt>;

impl<'a> Slice<'a> {
    pub(crate) fn unlimited() -> Self {
        Slice { should_stop: None }
    }

    pub(crate) fn until(should_stop: &'a mut dyn FnMut() -> bool) -> Self {
        Slice { should_stop: Some(should_stop) }
    }

    #[inline]
    pub(super) fn is_limited(&self) -> bool {
        self.should_stop.is_some()
    }

    /// How many items to take at once, if `unit` of them are a unit of work.
    pub(super) fn batch(&self, unit: usize) -> usize {
        if self.is_limited() { unit } else { usize::MAX }
    }

    /// Counts a unit of work that has been done, so that every slice makes progress.
    #[inline]
    pub(super) fn spend(&mut self) -> Step {
        let is_over = self.should_stop.as_mut().is_some_and(|should_stop| should_stop());
        if is_over { Err(Halt::Paused) } else { Ok(()) }
    }

    /// Counts that many units at once, and tells whether the slice is over.
    pub(crate) fn is_over_after(&mut self, units: usize) -> bool {
        // Each is counted, since the budget may be one of work.
        self.is_limited() && (0..units).filter(|_| self.spend().is_err()).count() > 0
    }

    /// Destroys a tree piece by piece, or without a limit at once.
    pub(super) fn destroy(&mut self, objects: &mut Objects, root: Obj) -> Step {
        while self.is_limited()
            && let Some(mut piece) = { objects.subobjects(root).next() }
        {
            while objects.subobjects(piece).nth(MOST_DESTROYED_AT_ONCE).is_some() {
                piece = objects.subobjects(piece).next().unwrap_or_default();
            }
            piece.destroy(objects);
            if piece.is_valid(objects) {
                // It can go only with its outer.
                break;
            }
            self.spend()?;
        }
        root.destroy(objects);
        Ok(())
    }
}

/// Destroys a part of the tree at `root`, and tells whether all of it is gone.
///
/// It asks `should_stop` after each subobject. It is for a large tree that is out of use, such as a
/// level that is in no world.
///
/// # Panics
/// As [`Objects::try_destroy`].
pub fn dismantle(objects: &mut Objects, root: Obj, should_stop: &mut dyn FnMut() -> bool) -> bool {
    // References to what is in it are not to wait for the file's next load.
    crate::save_game::Baselines::forget(objects, root);
    Slice::until(should_stop).destroy(objects, root).is_ok()
}
