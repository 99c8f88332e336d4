//! Makes any one step of user code panic, and counts drops. The asset crate's tests use it too.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::prelude::*;

thread_local! {
    /// How many more steps of user code succeed.
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
    static MADE: Cell<usize> = const { Cell::new(0) };
    static ALIVE: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
}

struct Blown(&'static str);

/// One step of user code.
pub fn burn(step: &'static str) {
    let left = FUSE.get();
    FUSE.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(Blown(step)));
    }
}

/// Runs `action` with a panic after that many steps. The error is the sort of step that panicked.
pub fn with_fuse<R>(steps: usize, action: impl FnOnce() -> R) -> Result<R, &'static str> {
    FUSE.set(Some(steps));
    let outcome = catch_unwind(AssertUnwindSafe(action));
    let is_blown = FUSE.take().is_none();
    assert!(outcome.is_err() || !is_blown, "the panic of step {steps} was swallowed");
    outcome.map_err(|it| it.downcast::<Blown>().unwrap_or_else(|other| resume_unwind(other)).0)
}

/// The tokens that have not been dropped.
pub fn alive() -> BTreeSet<usize> {
    ALIVE.with_borrow(Clone::clone)
}

/// A value that must be dropped exactly once, and not be read after that.
#[derive(Property)]
pub struct Token {
    #[uproperty(skip)]
    serial: usize,
}

impl Token {
    fn new(step: &'static str) -> Token {
        burn(step);
        let serial = MADE.replace(MADE.get() + 1);
        ALIVE.with_borrow_mut(|alive| alive.insert(serial));
        Token { serial }
    }

    pub fn check(&self) {
        assert!(ALIVE.with_borrow(|alive| alive.contains(&self.serial)), "used after its drop");
    }
}

impl Default for Token {
    fn default() -> Self {
        Token::new("default")
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        self.check();
        Token::new("clone")
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        assert!(ALIVE.with_borrow_mut(|alive| alive.remove(&self.serial)), "dropped twice");
    }
}
