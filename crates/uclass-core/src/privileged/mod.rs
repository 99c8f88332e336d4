//! What the sibling crates may do and no other crate can, since it passes by the store's checks or
//! hooks, or shows its tables for the sake of speed. It is not public API, and they pin this crate's
//! version. Whatever can be offered safely belongs in [`extend`](crate::extend) instead.

mod builder;
mod contents;
mod copies;
mod definitions;
mod dispatch;
mod object_map;
mod originals;
mod queries;
mod state;
mod stray;
mod types;
mod unchecked;
mod walks;

pub use builder::Builder;
pub use contents::{
    copy_saved_properties, create_bare, set_soft_origins, soft_properties, swap_contents,
};
pub use copies::copy_may_override;
pub use definitions::{commit, revise};
pub use dispatch::{
    hook_changes, hooks, native_hooks, overrides, own_fields, tree_overrides, with_each,
};
pub use object_map::ObjectMap;
pub use originals::{add_leaves_at, keep_originals, leaf_name, leaf_refers_to};
pub use queries::{
    Standing, authored_value, declared_aliases, has_edited_native_cdos, has_fixed_objects,
    is_inherited, is_lacked, lasting_subobjects, leaf_values, names_inside, newest_subobjects,
    numbering, own_leaves, prefetch, standing, unedited_copy,
};
pub use state::{configured_value, relocations, template_edits};
pub use stray::{
    for_each_target, handle_of_nothing, is_guarded, objects_in_slots, redirect_in, redirect_value,
    slot_count,
};
pub use types::{
    Migratable, Migration, class_versions, has_field_adapter, inner_types, migration, property_of,
    property_type,
};
pub use unchecked::{
    duplicate_with, forget_override, redirect, relocate, set_loaded, set_numbering, set_overseer,
    set_owned, skip_post_load, unpin_all,
};
pub use walks::{inner_first_after, post_load, subobjects_after};

pub use crate::bulk::read_then_write;
pub use crate::edits::{Rework, edit_quietly, reorder_quietly};
pub use crate::functions::{has_late_targets, unfit_targets};
pub use crate::gc::remove_unused;
pub use crate::history::Receipt;
pub use crate::hooks::{check_depth, nest};
pub use crate::instancing::Overseer;
pub use crate::mutator::{Original, Originals};
pub use crate::naming::check_spelling as check_name;
pub use crate::slots::CacheHint;
pub use crate::supervisor::{Destroy, Notice, Operation, Release, Supervisor, Writer};
