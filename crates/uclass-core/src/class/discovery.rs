//! Finds the classes and interfaces linked into the program.

use super::{NativeClass, Object, UClass};
use crate::extend::InterfaceInfo;

/// Every class that discovery finds, in an order that does not depend on the linker.
pub(super) fn discovered() -> Vec<&'static NativeClass> {
    let mut classes: Vec<_> = backend::classes().map(|class| (class.vouched)()).collect();
    classes.push(Object::__native());
    classes.sort_by_key(|class| (class.package(), class.name(), (class.ops.type_name)()));
    classes.dedup_by(|a, b| std::ptr::eq(*a, *b));
    classes
}

#[cfg(all(feature = "linkme", not(any(feature = "inventory", target_family = "wasm"))))]
#[allow(unsafe_code, reason = "linkme places its slice in a link section")]
#[doc(hidden)]
pub mod backend {
    pub use linkme;

    use super::{InterfaceInfo, NativeClass};

    #[linkme::distributed_slice]
    pub static UCLASS_CLASSES: [&'static NativeClass];

    #[linkme::distributed_slice]
    pub static UCLASS_INTERFACES: [&'static InterfaceInfo];

    pub(crate) fn interfaces() -> impl Iterator<Item = &'static InterfaceInfo> {
        UCLASS_INTERFACES.iter().copied()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_interface {
        ($interface:expr) => {
            #[$crate::__private::backend::linkme::distributed_slice(
                $crate::__private::backend::UCLASS_INTERFACES
            )]
            #[linkme(crate = $crate::__private::backend::linkme)]
            static __UCLASS_DISCOVERY: &'static $crate::extend::InterfaceInfo = $interface;
        };
    }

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

// WebAssembly has no link sections of the sort that linkme needs.
#[cfg(any(feature = "inventory", all(feature = "linkme", target_family = "wasm")))]
#[doc(hidden)]
pub mod backend {
    pub use inventory;

    use super::{InterfaceInfo, NativeClass};

    #[derive(Debug)]
    pub struct InterfaceEntry(pub &'static InterfaceInfo);

    inventory::collect!(InterfaceEntry);

    pub(crate) fn interfaces() -> impl Iterator<Item = &'static InterfaceInfo> {
        inventory::iter::<InterfaceEntry>.into_iter().map(|entry| entry.0)
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_interface {
        ($interface:expr) => {
            $crate::__private::backend::inventory::submit! {
                $crate::__private::backend::InterfaceEntry($interface)
            }
        };
    }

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
    use super::{InterfaceInfo, NativeClass};

    pub(crate) fn interfaces() -> impl Iterator<Item = &'static InterfaceInfo> {
        std::iter::empty()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_interface {
        ($interface:expr) => {};
    }

    pub(super) fn classes() -> impl Iterator<Item = &'static NativeClass> {
        std::iter::empty()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register_class {
        ($class:ident) => {};
    }
}
