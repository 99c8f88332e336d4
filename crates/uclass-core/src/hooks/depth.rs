//! The limit on nested hooks. It is counted by thread, as the stack that it protects is.

use std::cell::Cell;

use crate::CallError;

/// How deep hooks can nest before verbs and the creation of objects return an error.
///
/// A hook calling its own object's hooks has no error to return, and panics at four times this.
pub const MAX_CALL_DEPTH: usize = 64;

const MAX_SELF_CALL_DEPTH: usize = 4 * MAX_CALL_DEPTH;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Counts as one more nested hook, until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct Nesting {
    outside: usize,
}

impl Drop for Nesting {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(self.outside);
    }
}

/// How deep one thread's hooks are nested, for another thread that works on its behalf.
#[derive(Clone, Copy)]
pub(crate) struct Depth(usize);

impl Depth {
    pub(crate) fn current() -> Depth {
        Depth(DEPTH.get())
    }

    pub(crate) fn enter(self) -> Nesting {
        Nesting { outside: DEPTH.replace(self.0) }
    }
}

#[inline]
#[doc(hidden)]
pub fn nest() -> Nesting {
    let outside = DEPTH.get();
    DEPTH.set(outside + 1);
    Nesting { outside }
}

#[inline]
#[doc(hidden)]
pub fn check_depth() -> Result<(), CallError> {
    if DEPTH.get() < MAX_CALL_DEPTH { Ok(()) } else { Err(CallError::TooDeep) }
}

#[inline]
#[track_caller]
#[doc(hidden)]
pub fn self_call() -> Nesting {
    let nesting = nest();
    assert!(
        nesting.outside < MAX_SELF_CALL_DEPTH,
        "hooks are nested more than {MAX_SELF_CALL_DEPTH} deep"
    );
    nesting
}
