//! The object model of uclass: reflection, classes, templates, instancing and garbage collection.
//!
//! Most programs depend on the `uclass` crate instead, which gathers all of its crates and has the
//! manual.
//!
//! ```
//! use uclass_core::prelude::*;
//!
//! #[derive(UClass, Default)]
//! struct Animal { legs: u32 }
//!
//! #[derive(UClass, Default)]
//! struct Spider { #[base] animal: Animal }
//!
//! impl Construct for Spider {
//!     fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
//!         self.legs = 8;
//!     }
//! }
//!
//! let mut objects = Objects::new();
//! let animal: Obj<Animal> = objects.create::<Spider>().upcast();
//! assert_eq!(objects[animal].legs, 8);
//! ```

// Lets the macros name this crate from inside it.
extern crate self as uclass_core;

mod attribute;
mod bulk;
mod class;
mod config;
mod construct;
mod edits;
mod error;

pub mod extend;
mod functions;
mod gc;
mod handle;
mod hash;
mod heap;
mod history;
mod hooks;
mod instancing;
mod mutator;
mod name;
mod naming;
mod panics;
mod path;
#[doc(hidden)]
mod privileged;
mod reflect;
mod role;
#[cfg(feature = "serde")]
mod serde_impls;
mod slots;
mod store;
mod suggest;
#[doc(hidden)]
mod supervisor;
mod templates;

pub use bulk::{SingleThread, ThreadPool};
pub use class::{
    Class, ClassDefinition, ClassInfo, IsA, Object, ObjectHooks, PropertyDefinition, UClass,
};
pub use config::{ConfigError, ConfigOrigin, ConfigReport, ConfigSource, ConfigValue, UnknownKey};
pub use construct::{Construct, ObjectInitializer, SubobjectOverrides};
pub use edits::{Edit, EditReport, LostOverride, Override};
pub use error::{CallError, Error};
pub use extend::changes::ObjectChange;
pub use functions::{Behaviour, Event, FunctionDefinition, FunctionInfo, Interface, UInterface};
pub use gc::{
    ClassUsage, GcBudget, GcPolicy, GcReport, KeptBy, MemoryUsage, Reachability, ReferenceCollector,
};
pub use handle::{Obj, Root, Soft, Weak};
pub use history::{Gesture, Revision};
pub use hooks::{Context, MAX_CALL_DEPTH, This};
pub use instancing::NewObject;
pub use name::{Name, ObjectName};
pub use path::{AsPath, PropertyPath};
pub use reflect::{
    Adapter, AsText, Kind, Property, PropertyFlags, PropertyInfo, Type, TypeInfo, Value,
    VariantInfo,
};
pub use role::Role;
pub use store::{HandleGroup, Objects, StoreOptions};
pub use uclass_derive::{Property, UClass, ufunction, uinterface, umethods, uoverride, uvirtual};

/// What nearly every file that declares or uses classes needs.
pub mod prelude {
    pub use crate::{
        AsText, CallError, Class, ClassDefinition, Construct, Context, Event, Interface, IsA, Name,
        NewObject, Obj, Object, ObjectHooks, ObjectInitializer, Objects, Property,
        PropertyDefinition, ReferenceCollector, Root, Soft, SubobjectOverrides, This, UClass, Weak,
        ufunction, uinterface, umethods, uoverride, uvirtual,
    };
}

/// Support for the macros and the sibling crates. Not public API: it changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::__register_class as register_class;
    pub use crate::__register_interface as register_interface;
    pub use crate::attribute::{Distinct, Pair, Unlike};
    pub use crate::class::{
        ClassDecl, Fallback, NativeClass, Plain, Probe, ancestor_offset, backend,
    };
    pub use crate::construct::Constructor;
    pub use crate::extend::retype;
    pub use crate::functions::{
        FunctionDecl, HookDecl, Invoke, OneFamilyWithFunctions, OneUmethodsBlockWithFunctions,
        Returned, function, returned,
    };
    pub use crate::hooks::{
        Declares, DeclaresParallelTick, Family, FamilyOverride, Overrides, call, call_ref,
        downcast, downcast_ref, forward, forward_ref, native_table, self_call, super_table, table,
        unimplemented,
    };
    pub use crate::privileged::migration;
    pub use crate::reflect::{
        Assemble, EnumAccess, Parts, PropertyDecl, adapted, enum_type, property, struct_type,
        variant,
    };
    pub use crate::slots::DeclaredColumn;

    pub mod privileged {
        pub use crate::privileged::*;
        pub use crate::supervisor::Move;
    }
}
