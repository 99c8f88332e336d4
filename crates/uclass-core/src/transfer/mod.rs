//! What a file format needs of a store, as part of `ext`: values without their Rust types, what an
//! object overrides, and ways to build objects, templates and classes from a description.

mod builder;
mod definitions;
mod parts;
mod state;
mod types;
mod view;

pub use builder::Builder;
pub use definitions::{atomically, commit, revise};
pub use parts::{
    LeafMask, Part, Standing, authored_value, class_key, declared_aliases, find_part, is_inherited,
    is_lacked, lasting_subobjects, leaf_value, names_inside, own_leaves, parts, pinned_leaves,
    prefetch, standing,
};
pub use state::{check_name, from_value, has_fixed_objects, to_value};
pub use types::{
    LazyType, Migratable, Migration, class_versions, full_type_name, has_proxy, inner_types,
    is_never_saved, migration, property_of, property_type,
};
pub use view::{View, ViewMut};
