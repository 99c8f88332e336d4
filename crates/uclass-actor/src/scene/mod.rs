//! Scene components and the tree that they form.
//!
//! The tree is its `attach_parent` properties and nothing else, so copies and files carry it, and no
//! cached transform can go out of date. A component's children are found by looking through its
//! actor, or its `index` if that is large; only those in other actors are also noted on the parent.

mod attachment;
mod index;
mod migration;
mod transforms;

use uclass_core::{Context, IsA, Obj, UClass};

pub(crate) use attachment::{
    attach, children, children_in_other_actors, detach, detach_from_other_levels,
    detach_from_others, lasting_attachments, order_children, parent_in_other_actor, place_added,
    reinstate_root, remove_from_tree, restore_attachments, track_attachment,
};
pub(crate) use index::{SceneIndex, index_if_large};
pub(crate) use migration::has_own_rootless_transform;
pub use migration::{as_loaded, migrate_placement};
pub(crate) use transforms::{
    actor_transform, compose, placement_of, restore_placement, root_of, self_and_ancestors,
    set_actor_transform, set_world_transform, uncollapsed_space, uncollapsed_transform,
    world_transform,
};

use crate::error::check_instance;
use crate::handles::HandleOf;
use crate::{Component, Handles, Transform, WorldError};

/// A component with a transform, which can be attached to another.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// struct Tank { #[base] actor: Actor, turret: Obj<SceneComponent> }
///
/// impl Construct for Tank {
///     fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
///         let hull = init.create_default_subobject::<SceneComponent>("Hull");
///         self.turret = init.create_default_subobject("Turret");
///         init[self.turret].setup_attachment(hull);
///         init[self.turret].relative_transform.location = [0.0, 0.0, 2.0];
///     }
/// }
///
/// let (mut objects, world) = World::for_test();
/// let tank = world.spawn::<Tank>(&mut objects, Transform::from_location([5.0, 0.0, 0.0]))?;
/// let turret = objects[tank].turret.world_transform(&objects).unwrap();
/// assert_eq!(turret.location, [5.0, 0.0, 2.0]);
/// # Ok::<(), WorldError>(())
/// ```
#[doc(alias = "USceneComponent")]
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass")]
pub struct SceneComponent {
    #[base]
    component: Component,
    /// The transform in the space of the attach parent, or of the world if there is none.
    #[uproperty(category = "Transform")]
    pub relative_transform: Transform,
    /// The component that this one moves with.
    #[uproperty(category = "Transform", read_only)]
    attach_parent: Obj<SceneComponent>,
}

impl SceneComponent {
    /// The component that this one is attached to, or null.
    #[inline]
    pub fn attach_parent(&self) -> Obj<SceneComponent> {
        self.attach_parent
    }

    /// Names the parent of a component that is not in a world yet, as in `construct`.
    ///
    /// It checks nothing. In a world, use
    /// [`attach_to_component`](SceneComponentExt::attach_to_component).
    pub fn setup_attachment(&mut self, parent: Obj<impl IsA<SceneComponent>>) {
        self.attach_parent = parent.upcast();
        index::count_direct_write();
    }
}

/// What happens to a component's transform when its parent changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttachRule {
    /// It keeps its relative transform, and so moves.
    KeepRelative,
    /// It stays where it is. A scale of its old or new ancestors below a billionth counts as one.
    KeepWorld,
    /// It takes its new parent's location, rotation and scale.
    SnapToTarget,
}

/// The methods of a scene component's handle.
pub trait SceneComponentExt: HandleOf<SceneComponent> {
    /// The component's transform in the world, composed from those of its ancestors.
    fn world_transform(self, cx: &(impl Context + ?Sized)) -> Option<Transform> {
        world_transform(cx.objects(), self.base_handle())
    }

    /// Moves the component, with all that is attached to it. Along an axis that its parent scales to
    /// nothing, it keeps its relative location and scale.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template, or the transform is
    /// [invalid](Transform::validate).
    fn set_world_transform(
        self,
        cx: &mut (impl Context + ?Sized),
        transform: Transform,
    ) -> Result<(), WorldError> {
        check_instance(cx.objects_mut(), self.base_handle())?;
        transform.validate()?;
        set_world_transform(cx.objects_mut(), self.base_handle(), transform);
        Ok(())
    }

    /// Attaches the component to `parent`, of the same actor or of another. If both tick, it ticks
    /// after `parent`.
    ///
    /// # Errors
    /// If either is stale or a template, `parent` is in another world or is being destroyed, or the
    /// component would be its own ancestor.
    fn attach_to_component(
        self,
        cx: &mut (impl Context + ?Sized),
        parent: Obj<impl IsA<SceneComponent>>,
        rule: AttachRule,
    ) -> Result<(), WorldError> {
        attach(cx.objects_mut(), self.base_handle(), parent.upcast(), rule)
    }

    /// Detaches the component from its parent, if it has one. Snapping takes it to the origin.
    ///
    /// # Errors
    /// If the handle is null or stale, or names a template.
    fn detach_from_component(
        self,
        cx: &mut (impl Context + ?Sized),
        rule: AttachRule,
    ) -> Result<(), WorldError> {
        check_instance(cx.objects_mut(), self.base_handle())?;
        detach(cx.objects_mut(), self.base_handle(), rule);
        Ok(())
    }

    /// The components attached directly to this one: those of its own actor, then the others.
    fn attach_children(self, cx: &(impl Context + ?Sized)) -> Handles<SceneComponent> {
        Handles::new(children(cx.objects(), self.base_handle()))
    }
}

impl<T: IsA<SceneComponent>> SceneComponentExt for Obj<T> {}
