//! The root class and its hooks.

use uclass_derive::uvirtual;

use crate::{ReferenceCollector, This};

/// The root of every class hierarchy, and the base of a class that names none.
#[doc(alias = "UObject")]
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Object;

/// The hooks that the store calls on every object but a template.
///
/// Within one tree, inner objects get each start-up hook before their outers.
#[uvirtual(Object, lifecycle)]
pub trait ObjectHooks {
    /// The object's tree is copied and its references are redirected. Per-instance set-up goes here.
    #[doc(alias = "PostInitProperties")]
    #[overridable]
    fn post_init_properties(this: &mut This<Self>) {}

    /// The object was made by duplication, and holds its source's values.
    #[overridable]
    fn post_duplicate(this: &mut This<Self>) {}

    /// The object was loaded or duplicated; `post_load` follows.
    #[overridable]
    fn post_load_subobjects(this: &mut This<Self>) {}

    /// The object was loaded or duplicated, and all values and references are in place.
    #[overridable]
    fn post_load(this: &mut This<Self>) {}

    /// Saved state was restored over the object, or has brought it back, and all other objects are in
    /// place. Rebuild here what is derived from saved values.
    #[overridable]
    fn post_restore(this: &mut This<Self>) {}

    /// An edit of a template, a revert, an undo or a redo has changed the object's properties or
    /// subobjects.
    #[doc(alias = "PostEditChangeProperty")]
    #[overridable]
    fn post_edit_change(this: &mut This<Self>) {}

    /// A collection found the object destroyed or unreachable. Its handle is already stale.
    fn begin_destroy(this: &mut This<Self>) {}

    /// Whether the clean-up that `begin_destroy` started is over. Asked again at each later
    /// collection until it is true.
    fn is_ready_for_finish_destroy(this: &mut This<Self>) -> bool {
        let _ = this;
        true
    }

    /// The last hook before the object is dropped.
    fn finish_destroy(this: &mut This<Self>) {}

    /// Reports references held in skipped fields, so that the collector keeps their targets.
    fn add_referenced_objects(this: &This<Self>, collector: &mut ReferenceCollector) {}
}
