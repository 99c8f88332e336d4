//! What gives access to a store.

use crate::{Objects, This, UClass};

/// Whatever gives access to a store: [`Objects`] itself, or the [`This`] of a running hook.
///
/// Methods of handles take one as `cx`, so the same code works inside and outside hooks.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a context",
    note = "pass `this` inside a hook, and `&mut objects` or `&objects` outside"
)]
pub trait Context: sealed::Sealed {
    /// The store.
    fn objects(&self) -> &Objects;
    /// The store, mutably.
    fn objects_mut(&mut self) -> &mut Objects;
}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for Objects {}

impl Context for Objects {
    #[inline]
    fn objects(&self) -> &Objects {
        self
    }

    #[inline]
    fn objects_mut(&mut self) -> &mut Objects {
        self
    }
}

impl<T: UClass> sealed::Sealed for This<T> {}

impl<T: UClass> Context for This<T> {
    #[inline]
    fn objects(&self) -> &Objects {
        This::objects(self)
    }

    #[inline]
    fn objects_mut(&mut self) -> &mut Objects {
        This::objects_mut(self)
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<C: Context + ?Sized> sealed::Sealed for $pointer {}

        impl<C: Context + ?Sized> Context for $pointer {
            #[inline]
            fn objects(&self) -> &Objects {
                C::objects(self)
            }

            #[inline]
            fn objects_mut(&mut self) -> &mut Objects {
                C::objects_mut(self)
            }
        }
    )*};
}

forward!(Box<C>, &mut C);
