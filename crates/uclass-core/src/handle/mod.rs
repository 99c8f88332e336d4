//! The ways to refer to an object.

mod obj;
mod raw;
mod root;
mod soft;
mod weak;

pub use obj::Obj;
pub(crate) use raw::{RawHandle, Slot};
pub use root::Root;
pub use soft::Soft;
pub use weak::Weak;

/// Implements the std traits of a typed wrapper around one field. Derives would bound `T`.
macro_rules! by_value {
    ($wrapper:ident $(: ?$sized:ident)?, $field:ident) => {
        impl<T $(: ?$sized)?> PartialEq for $wrapper<T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl<T $(: ?$sized)?> Eq for $wrapper<T> {}

        impl<T $(: ?$sized)?> PartialOrd for $wrapper<T> {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T $(: ?$sized)?> Ord for $wrapper<T> {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.$field.cmp(&other.$field)
            }
        }

        impl<T $(: ?$sized)?> std::hash::Hash for $wrapper<T> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.$field.hash(state);
            }
        }

        impl<T $(: ?$sized)?> Default for $wrapper<T> {
            #[inline]
            fn default() -> Self {
                Self::null()
            }
        }
    };
    ($wrapper:ident $(: ?$sized:ident)?, $field:ident, Copy) => {
        $crate::handle::by_value!($wrapper $(: ?$sized)?, $field);

        impl<T $(: ?$sized)?> Clone for $wrapper<T> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T $(: ?$sized)?> Copy for $wrapper<T> {}
    };
}
pub(crate) use by_value;
