//! Going through a level several times while its objects come and go.

use uclass_core::{Obj, Objects};

use crate::Level;
use crate::privileged::unchecked;

/// A place in one of several passes over a level's direct subobjects. It lists them as it goes, so no
/// call takes time in proportion to the level, and each pass meets the newcomers.
#[derive(Default)]
pub(super) struct Roll {
    objects: Vec<Obj>,
    at: usize,
    /// How many passes are over.
    pub(super) pass: usize,
}

impl Roll {
    /// The pass's next object, which may have gone or left the level since it was listed.
    #[inline]
    pub(super) fn next(&mut self, objects: &Objects, level: Obj<Level>) -> Option<Obj> {
        if self.at == self.objects.len() {
            let has_left = |object: &mut Obj| objects.outer(*object) != Some(level.upcast());
            while self.objects.pop_if(has_left).is_some() {}
            self.at = self.objects.len();
            let last = self.objects.last().copied().unwrap_or_default();
            self.objects.push(unchecked::subobjects_after(objects, level.upcast(), last).next()?);
        }
        self.at += 1;
        Some(self.objects[self.at - 1])
    }

    /// Forgets the object that `next` has just given, which has moved to the level's end.
    pub(super) fn meet_again(&mut self) {
        self.at -= 1;
        self.objects.remove(self.at);
    }

    pub(super) fn end_pass(&mut self) {
        (self.at, self.pass) = (0, self.pass + 1);
    }

    /// The share of `passes` that is done. The first one over the level counts only once it is over.
    pub(super) fn progress(&self, passes: usize) -> f32 {
        let is_known = self.at < self.objects.len();
        let within = if is_known { self.at as f32 / self.objects.len() as f32 } else { 0.0 };
        (self.pass as f32 + within) / passes as f32
    }
}
