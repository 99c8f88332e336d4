//! Scene components and the tree that they form.
//!
//! The tree is its `attach_parent` properties and nothing else, so copies and files carry it, and no
//! cached transform can go out of date. A component's children are found by looking through its
//! actor; only those in other actors are also noted on the parent.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;
use uclass_core::extend::{Member, retype};
use uclass_core::{Class, Context, IsA, Obj, Object, Objects, UClass};

use crate::component::actor_of;
use crate::error::check_instance;
use crate::handles::{HandleOf, enclosing, path_of};
use crate::lifecycle::{component_state, component_state_mut, components_in, entangle};
use crate::privileged::unchecked;
use crate::world::world_of;
use crate::{Actor, Component, Handles, Level, Transform, WorldError};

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
    #[uproperty(category = "Transform", save_game)]
    pub relative_transform: Transform,
    /// The component that this one moves with.
    #[uproperty(category = "Transform", read_only, save_game)]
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
    }
}

/// What happens to a component's transform when its parent changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttachRule {
    /// It keeps its relative transform, and so moves.
    KeepRelative,
    /// It stays where it is.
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

    /// Moves the component, with all that is attached to it. Fails for an invalid transform.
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

    /// Attaches the component to `parent`, of the same actor or of another.
    ///
    /// Fails if that makes a cycle, or if `parent` is in another world or is being destroyed.
    fn attach_to_component(
        self,
        cx: &mut (impl Context + ?Sized),
        parent: Obj<impl IsA<SceneComponent>>,
        rule: AttachRule,
    ) -> Result<(), WorldError> {
        attach(cx.objects_mut(), self.base_handle(), parent.upcast(), rule)
    }

    /// Detaches the component from its parent, if it has one. Snapping takes it to the origin.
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

/// `start` and its ancestors. It ends even on a cycle, which a plain write can make.
pub(crate) fn chain_from(
    objects: &Objects,
    start: Obj<SceneComponent>,
) -> impl Iterator<Item = (Obj<SceneComponent>, &SceneComponent)> {
    let (mut next, mut landmark, mut steps) = (start, Obj::null(), 0_usize);
    std::iter::from_fn(move || {
        let (handle, component) = (next, objects.get(next).filter(|_| next != landmark)?);
        steps += 1;
        if steps.is_power_of_two() {
            landmark = handle;
        }
        next = component.attach_parent;
        Some((handle, component))
    })
}

/// Composes transforms that are listed from a child up to its outermost parent.
pub(crate) fn compose(chain: impl Iterator<Item = Transform>) -> Option<Transform> {
    // From the top down, since composing without shear is not associative.
    let chain: SmallVec<[_; 8]> = chain.collect();
    chain.into_iter().rev().reduce(|parent, child| child.then(parent))
}

pub(crate) fn world_transform(objects: &Objects, start: Obj<SceneComponent>) -> Option<Transform> {
    compose(chain_from(objects, start).map(|(_, component)| component.relative_transform))
}

#[inline]
pub(crate) fn set_world_transform(
    objects: &mut Objects,
    component: Obj<SceneComponent>,
    transform: Transform,
) {
    let Some(parent) = objects.get(component).map(|it| it.attach_parent) else { return };
    let parent = if parent.is_null() { None } else { world_transform(objects, parent) };
    objects[component].relative_transform =
        parent.map_or(transform, |it| transform.relative_to(it));
}

#[inline]
pub(crate) fn root_of(objects: &Objects, actor: Obj<Actor>) -> Option<Obj<SceneComponent>> {
    let is_own = |it: Obj<SceneComponent>| !it.is_null() && belongs_to(objects, it, actor);
    Some(objects.get(actor)?.root).filter(|&named| is_own(named)).or_else(|| {
        let mut scene = components_in(objects, actor.upcast()).filter_map(|it| it.cast(objects));
        scene.find(|&it: &Obj<SceneComponent>| !is_own(objects[it].attach_parent))
    })
}

#[inline]
fn belongs_to(objects: &Objects, component: Obj<SceneComponent>, actor: Obj<Actor>) -> bool {
    objects.outer(component) == Some(actor.upcast())
        || actor_of(objects, component.upcast()) == Some(actor)
}

pub(crate) fn actor_transform(objects: &Objects, actor: Obj<Actor>) -> Option<Transform> {
    match root_of(objects, actor) {
        Some(root) => world_transform(objects, root),
        None => objects.get(actor).map(|actor| actor.rootless_transform),
    }
}

pub(crate) fn set_actor_transform(objects: &mut Objects, actor: Obj<Actor>, transform: Transform) {
    if let Some(root) = root_of(objects, actor) {
        set_world_transform(objects, root, transform);
    } else if let Some(actor) = objects.get_mut(actor) {
        actor.rootless_transform = transform;
    }
}

/// Moves an actor that was saved before its class had a root component to where it was saved.
///
/// Such a file sets [`Actor::rootless_transform`], and not the root's transform. This composes the
/// root's with it, and does nothing to any other actor. A world does so to each actor that enters it;
/// call this to see the same places in a level that is in no world.
pub fn migrate_placement(objects: &mut Objects, actor: Obj<Actor>) {
    static ROOTLESS: BuiltInProperty = BuiltInProperty::named("rootless_transform");
    static RELATIVE: BuiltInProperty = BuiltInProperty::named("relative_transform");
    if ROOTLESS.is_pinned_in(objects, actor)
        && let Some(root) = root_of(objects, actor)
        && !RELATIVE.is_pinned_in(objects, root)
    {
        let placement = objects[actor].rootless_transform;
        objects[root].relative_transform = objects[root].relative_transform.then(placement);
        unchecked::revert_rootless_transform(objects, actor);
    }
}

/// A property of a built-in class, whose leaves have the same numbers in every subclass and store.
struct BuiltInProperty {
    name: &'static str,
    leaves: OnceLock<Range<usize>>,
}

impl BuiltInProperty {
    const fn named(name: &'static str) -> BuiltInProperty {
        BuiltInProperty { name, leaves: OnceLock::new() }
    }

    /// Whether any part of it was set from a file or through reflection. `T` declares it.
    fn is_pinned_in<T: IsA<Object>>(&self, objects: &Objects, object: Obj<T>) -> bool {
        let Some(pinned) = objects.pinned_leaves(object) else { return false };
        let leaves = self.leaves.get_or_init(|| {
            let class = objects.class_info(Class::of::<T>());
            let mut members = class.into_iter().flat_map(Member::all);
            members.find(|member| member.name == self.name).expect("the class declares it").leaves
        });
        leaves.clone().any(|leaf| pinned.contains(leaf))
    }
}

pub(crate) fn attach(
    objects: &mut Objects,
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    rule: AttachRule,
) -> Result<(), WorldError> {
    check_instance(objects, child)?;
    check_instance(objects, parent)?;
    let (world, parents_world) = (world_of(objects, child), world_of(objects, parent));
    if world != parents_world {
        let (stranger, world) =
            if world.is_null() { (child, parents_world) } else { (parent, world) };
        return Err(WorldError::not_in(objects, stranger, world));
    }
    let actor = actor_of(objects, parent.upcast()).unwrap_or_default();
    if objects.is_being_destroyed(parent) || objects.is_being_destroyed(actor) {
        return Err(WorldError::torn_down(objects, parent));
    }
    if chain_from(objects, parent).any(|(ancestor, _)| ancestor == child) {
        let (child, parent) = (path_of(objects, child), path_of(objects, parent));
        return Err(WorldError::AttachmentCycle { child, parent });
    }
    set_parent(objects, child, parent, rule);
    Ok(())
}

pub(crate) fn detach(objects: &mut Objects, child: Obj<SceneComponent>, rule: AttachRule) {
    if objects.get(child).is_some_and(|child| !child.attach_parent.is_null()) {
        set_parent(objects, child, Obj::null(), rule);
    }
}

fn set_parent(
    objects: &mut Objects,
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    rule: AttachRule,
) {
    let Some(before) = world_transform(objects, child) else { return };
    let old = std::mem::replace(&mut objects[child].attach_parent, parent);
    let extras = component_state_mut(objects, old.upcast()).and_then(|it| it.extras.as_mut());
    extras.map(|extras| extras.attached.swap_remove(&child));
    track_attachment(objects, child.upcast());
    match rule {
        AttachRule::KeepRelative => {}
        AttachRule::KeepWorld => set_world_transform(objects, child, before),
        AttachRule::SnapToTarget => objects[child].relative_transform = Transform::IDENTITY,
    }
}

/// Notes the component on its parent, if that is in another actor.
pub(crate) fn track_attachment(objects: &mut Objects, component: Obj<Component>) {
    let Some(child) = component.cast::<SceneComponent>(objects) else { return };
    let parent = objects[child].attach_parent.upcast();
    if !parent.is_null()
        && actor_of(objects, component).is_none_or(|own| actor_of(objects, parent) != Some(own))
        && !objects.is_template(parent)
        && let Some(state) = component_state_mut(objects, parent)
    {
        state.extras_mut().attached.insert(child);
        entangle(objects, component);
        entangle(objects, parent);
    }
}

pub(crate) fn children_in_other_actors(
    objects: &Objects,
    parent: Obj<Component>,
) -> impl Iterator<Item = Obj<SceneComponent>> {
    let extras = component_state(objects, parent).and_then(|state| state.extras.as_deref());
    let noted = extras.into_iter().flat_map(|extras| extras.attached.iter().copied());
    noted.filter(move |&it| objects.get(it).is_some_and(|it| it.attach_parent.upcast() == parent))
}

fn children(objects: &Objects, parent: Obj<SceneComponent>) -> Vec<Obj<SceneComponent>> {
    let actor = actor_of(objects, parent.upcast()).unwrap_or_default();
    let own = components_in(objects, actor.upcast()).filter_map(|it| it.cast(objects));
    let own = own.filter(|&child: &Obj<SceneComponent>| objects[child].attach_parent == parent);
    own.chain(children_in_other_actors(objects, parent.upcast())).collect()
}

/// Undoes the component's attachments to other actors whose far end is `foreign`. Nothing moves.
#[inline]
fn detach_where(
    objects: &mut Objects,
    component: Obj<Component>,
    foreign: impl Fn(&Objects, Obj<SceneComponent>) -> bool,
) {
    let Some(component) = component.cast::<SceneComponent>(objects) else { return };
    let children = children_in_other_actors(objects, component.upcast());
    let mut leaving: Vec<_> = children.filter(|&child| foreign(objects, child)).collect();
    let parent = objects[component].attach_parent;
    if !parent.is_null() && foreign(objects, parent) {
        leaving.push(component);
    }
    leaving.into_iter().for_each(|child| detach(objects, child, AttachRule::KeepWorld));
}

pub(crate) fn detach_from_others(
    objects: &mut Objects,
    component: Obj<Component>,
    own: Obj<Actor>,
) {
    detach_where(objects, component, |objects, other| !belongs_to(objects, other, own));
}

pub(crate) fn detach_from_other_levels(
    objects: &mut Objects,
    component: Obj<Component>,
    own: Obj<Level>,
) {
    detach_where(objects, component, |objects, it| enclosing(objects, it.upcast()) != Some(own));
}

/// Takes a component that is being destroyed alone out of the tree. Nothing moves: its children go
/// to its parent if that is in their actor, and the first child of a root becomes the root.
pub(crate) fn cut_loose(objects: &mut Objects, component: Obj<Component>) {
    let Some(component) = component.cast::<SceneComponent>(objects) else { return };
    let actor = actor_of(objects, component.upcast()).unwrap_or_default();
    let is_root = root_of(objects, actor) == Some(component);
    if is_root && let Some(placement) = world_transform(objects, component) {
        objects[actor].rootless_transform = placement;
    }
    let parent = objects[component].attach_parent;
    let mut heir = Some(parent).filter(|&parent| belongs_to(objects, parent, actor));
    for child in children(objects, component) {
        if !belongs_to(objects, child, actor) {
            detach(objects, child, AttachRule::KeepWorld);
            continue;
        }
        set_parent(objects, child, heir.unwrap_or(parent), AttachRule::KeepWorld);
        if heir.is_none() && is_root {
            (heir, objects[actor].root) = (Some(child), child);
        }
    }
    if !belongs_to(objects, parent, actor) {
        detach(objects, component, AttachRule::KeepWorld);
    }
}

/// Gives a component that was just added to `actor`, whose root was `root`, its place in the tree.
pub(crate) fn place_added(
    objects: &mut Objects,
    actor: Obj<Actor>,
    component: Obj<Component>,
    root: Option<Obj<SceneComponent>>,
) {
    let Some(added) = component.cast::<SceneComponent>(objects) else { return };
    match (objects[added].attach_parent.is_null(), root, objects.get(actor)) {
        (true, Some(root), _) => objects[added].attach_parent = root,
        (true, None, Some(&Actor { rootless_transform, .. })) => {
            let relative = &mut objects[added].relative_transform;
            *relative = relative.then(rootless_transform);
        }
        _ => track_attachment(objects, component),
    }
}

/// An attachment across actors, kept while one of its ends is being replaced.
pub(crate) struct Link {
    child: Obj<SceneComponent>,
    parent: Obj<SceneComponent>,
    relative_transform: Transform,
}

pub(crate) fn links_to_other_actors(objects: &Objects, components: &[Obj<Component>]) -> Vec<Link> {
    let hangs_elsewhere = |child: &Obj<SceneComponent>| {
        let parent = actor_of(objects, objects[*child].attach_parent.upcast());
        parent.is_some_and(|parent| !belongs_to(objects, *child, parent))
    };
    let own = components.iter().filter_map(|it| it.cast(objects)).filter(hangs_elsewhere);
    let others = components.iter().flat_map(|&it| children_in_other_actors(objects, it));
    let link = |child: Obj<SceneComponent>| {
        let SceneComponent { attach_parent: parent, relative_transform, .. } = objects[child];
        Link { child, parent, relative_transform }
    };
    own.chain(others).map(link).collect()
}

/// Makes each link again between the successors of its ends, where both exist.
pub(crate) fn restore_links(
    objects: &mut Objects,
    links: Vec<Link>,
    successor: impl Fn(Obj) -> Obj,
) {
    for link in links {
        let [child, parent] = [link.child, link.parent].map(|end| retype(successor(end.upcast())));
        if attach(objects, child, parent, AttachRule::KeepRelative).is_ok() {
            objects[child].relative_transform = link.relative_transform;
        }
    }
}
