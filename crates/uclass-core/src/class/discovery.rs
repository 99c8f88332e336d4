//! Finds the classes linked into the program.

use super::{NativeClass, Object, UClass};

/// Every class that discovery finds, in an order that does not depend on the linker.
pub(super) fn discovered() -> Vec<&'static NativeClass> {
    let mut classes: Vec<_> = backend::classes().map(|class| (class.vouched)()).collect();
    classes.push(Object::__native());
    classes.sort_by_key(|class| (class.package(), class.name(), (class.ops.type_name)()));
    classes.dedup_by(|a, b| std::ptr::eq(*a, *b));
    classes
}

#[cfg(all(feature = "linkme", not(feature = "inventory")))]
#[allow(unsafe_code, reason = "linkme places its slice in a link section")]
#[doc(hidden)]
pub mod backend {
    pub use linkme;

    use super::NativeClass;

    #[linkme::distributed_slice]
    pub static UCLASS_CLASSES: [&'static NativeClass];

    pub(super) fn classes() -> impl Iterator<Item = &'static NativeClass> {
        UCLASS_CLASSES.iter().copied()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_class {
        ($class:ident) => {
            #[$crate::__private::backend::linkme::distributed_slice(
                $crate::__private::backend::UCLASS_CLASSES
            )]
            #[linkme(crate = $crate::__private::backend::linkme)]
            static __UCLASS_DISCOVERY: &'static $crate::__private::NativeClass = &$class;
        };
    }
}

#[cfg(feature = "inventory")]
#[doc(hidden)]
pub mod backend {
    pub use inventory;

    use super::NativeClass;

    #[derive(Debug)]
    pub struct Entry(pub &'static NativeClass);

    inventory::collect!(Entry);

    pub(super) fn classes() -> impl Iterator<Item = &'static NativeClass> {
        inventory::iter::<Entry>.into_iter().map(|entry| entry.0)
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_class {
        ($class:ident) => {
            $crate::__private::backend::inventory::submit! {
                $crate::__private::backend::Entry(&$class)
            }
        };
    }
}

#[cfg(not(any(feature = "linkme", feature = "inventory")))]
#[doc(hidden)]
pub mod backend {
    use super::NativeClass;

    pub(super) fn classes() -> impl Iterator<Item = &'static NativeClass> {
        std::iter::empty()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_class {
        ($class:ident) => {};
    }
}
