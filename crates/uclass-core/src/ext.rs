//! What the sibling crates build on. It is not public API, and they pin this crate's version.

pub use crate::extend::retype as cast_unchecked;
use crate::handle::Slot;
use crate::hooks::Family;
pub use crate::hooks::{check_depth, nest};
pub use crate::slots::CacheHint;
use crate::slots::Flags;
pub use crate::suggest::{hint, nearest_name as nearest};
pub use crate::supervisor::Writer;
pub use crate::supervisor::{Destroy, Notice, Operation, Supervisor};
use crate::{Error, Name, Obj, Objects, This, UClass};

/// An [`Error::Refused`].
pub fn refusal(action: &'static str, object: String, reason: String) -> Error {
    Error::Refused { action, object, reason }
}

/// The name's number plus one, or zero if it has none.
#[inline]
pub fn suffix(name: Name) -> u32 {
    name.suffix()
}

/// A small number for the name's text without its number. It differs from run to run.
#[inline]
pub fn stem_index(name: Name) -> usize {
    name.stem_index()
}

/// The same stem with another `suffix`. With zero it is good only for its text, and as a key.
#[inline]
pub fn with_suffix(name: Name, suffix: u32) -> Name {
    name.with_suffix(suffix)
}

/// The object's table for the family `F`, which is the same for its whole native class.
#[inline]
pub fn hooks<F: ?Sized + Family>(
    objects: &Objects,
    object: Obj<F::Root>,
) -> Option<&'static F::Table> {
    Some(objects.store.heap.slots.class(objects.store.heap.live_slot(object)?).hooks.get::<F>())
}

/// As `with_this` for each object in turn, with the argument that comes with it.
#[inline]
pub fn with_each<T: UClass, A>(
    objects: &mut Objects,
    targets: impl Iterator<Item = (Obj<T>, A)>,
    hook: impl FnMut(&mut This<T>, A),
) {
    This::enter_each(objects, targets.map(|(object, argument)| (object.raw, argument)), hook);
}

/// Where the fields begin that subclasses add to `T`, which is what their hooks mostly use.
pub fn own_fields<T: UClass>(objects: &Objects, object: Obj<T>) -> Option<CacheHint> {
    let (slots, slot) = (&objects.store.heap.slots, objects.store.heap.live_slot(object)?);
    let base = slots.class(slot).layout.offset_of(T::__native(), T::__DEPTH)?;
    Some(slots.cache_hint(slot, if base == 0 { size_of::<T>() } else { 0 }))
}

/// Whether the object's class, or one of its bases, overrides the family `F`.
#[inline]
pub fn overrides<F: ?Sized + Family>(objects: &Objects, object: Obj<impl UClass>) -> bool {
    let slots = &objects.store.heap.slots;
    slots.resolve(object.raw).is_some() && slots.class(object.raw.slot()).hooks.overrides::<F>()
}

/// False only if `overrides` is false for the object and for all that is inside it.
#[inline]
pub fn tree_overrides<F: ?Sized + Family>(objects: &Objects, root: Obj<impl UClass>) -> bool {
    let store = &objects.store;
    store.heap.contains(root.raw)
        && store.heap.slots.tree(root.raw.slot()).any(|entry| entry.class.hooks.overrides::<F>())
}

/// Takes away all the pins of a live object, and leaves its values.
pub fn unpin_all(objects: &mut Objects, object: Obj<impl UClass>) {
    if let Ok(slot) = objects.store.heap.instance_slot(object) {
        objects.store.journal().unpin_all(slot);
    }
}

/// Whether any part of the property was set through reflection or from a file.
pub fn has_pin(objects: &Objects, object: Obj<impl UClass>, property: &str) -> bool {
    let store = &objects.store;
    let pinned = store
        .heap
        .live_slot(object)
        .and_then(|slot| Some((store.heap.class_info(slot), store.templates.pins(slot)?)));
    pinned.is_some_and(|(class, pins)| {
        let mut leaves =
            class.find_property(property).into_iter().flat_map(|it| class.leaves.of_property(it));
        leaves.any(|leaf| pins.contains(leaf))
    })
}

/// As `revert` for a live object, without a hook. It does nothing where that would fail.
pub fn forget_override(objects: &mut Objects, object: Obj<impl UClass>, property: &str) {
    _ = objects
        .store
        .heap
        .instance_slot(object)
        .and_then(|slot| objects.store.journal().revert_path(slot, property));
}

/// A small number for the object's native class. It depends on the order of registration.
#[inline]
pub fn native_class_index(objects: &Objects, object: Obj<impl UClass>) -> Option<u32> {
    Some(objects.store.heap.slots.pool(objects.store.heap.live_slot(object)?).0)
}

/// As `duplicate_all`, or with `outer` as `duplicate_into`. `before_hooks` sees each source with its
/// copy.
pub fn duplicate_with(
    objects: &mut Objects,
    sources: &[Obj],
    outer: Option<Obj>,
    before_hooks: crate::instancing::BeforeHooks<'_>,
) -> Result<Vec<Obj>, Error> {
    objects.duplicate_with(sources, outer, before_hooks)
}

/// Makes `run_post_load` pass over the objects that are now in a tree.
pub fn skip_post_load(objects: &mut Objects, root: Obj<impl UClass>) {
    let Ok(root) = objects.store.heap.instance_slot(root) else { return };
    for object in objects.store.heap.inner_first(root) {
        crate::instancing::mark_loaded(&mut objects.store.heap, object);
    }
}

/// As `reparent`, but a taken name gets a new number, and side data cannot object. It does nothing
/// where `reparent` would fail otherwise.
pub fn relocate(objects: &mut Objects, object: Obj<impl UClass>, outer: Obj) {
    let store = &mut objects.store;
    if let (Ok(slot), Ok(outer)) = (store.heap.instance_slot(object), store.heap.outer_slot(outer))
        && !store.heap.is_within(outer, slot)
    {
        store.journal().move_to(slot, outer, Slot::NONE);
    }
}

/// Makes an object that has an outer a subobject of that. It moves to the end unless it was one.
pub fn set_owned(objects: &mut Objects, object: Obj<impl UClass>) {
    let store = &mut objects.store;
    let Ok(slot) = store.heap.instance_slot(object) else { return };
    let outer = store.heap.outer(slot);
    if outer != Slot::NONE && !store.heap.slots.flags(slot).contains(Flags::OWNED) {
        // Attaching is what tells a collection that is under way.
        store.mutator().detach(slot);
        store.heap.slots.flags_mut(slot).insert(Flags::OWNED);
        store.mutator().attach(slot, outer);
    }
}

/// Checks that objects of `class` have a `#[ufunction]` of that name without parameters.
pub fn check_call(objects: &Objects, class: crate::Class, function: &str) -> Result<(), Error> {
    objects.class_info(class).map_or(Ok(()), |class| class.check_call(function))
}

/// Makes `destroy` pass over the object, until `spare_none`.
pub fn spare(objects: &mut Objects, object: Obj) {
    objects.store.destruction.spared.insert(object.raw);
}

pub fn spare_none(objects: &mut Objects) {
    objects.store.destruction.spared = Default::default();
}

/// Each stem from which the store has generated a name, with its next number.
pub fn numbering(objects: &Objects) -> impl Iterator<Item = (&'static str, u32)> {
    objects.store.heap.names.counters.numbering()
}

/// Makes generated names go on from these numbers, and those of any other stem from zero.
pub fn set_numbering<'a>(objects: &mut Objects, numbering: impl Iterator<Item = (&'a str, u32)>) {
    objects.store.heap.names.counters.set_numbering(numbering);
}

// All from here on has a public form in `extend`, and goes when its last caller has moved there.

#[derive(Default)]
pub(crate) struct Extension<E>(pub(crate) E);

impl<E: Default + Send + Sync + 'static> crate::extend::Resource for Extension<E> {}

pub fn extension<E: Default + Send + Sync + 'static>(objects: &Objects) -> Option<&E> {
    objects.resource::<Extension<E>>().map(|extension| &extension.0)
}

pub fn extension_mut<E: Default + Send + Sync + 'static>(objects: &mut Objects) -> &mut E {
    &mut objects.resource_mut::<Extension<E>>().0
}

type Follow = fn(&mut Objects, &[(Obj, Obj)]);

#[derive(Default)]
struct Callbacks(Option<fn(&Objects, &str) -> Option<Obj>>, Option<Follow>);

impl crate::extend::Resource for Callbacks {
    fn objects_replaced(objects: &mut Objects, pairs: &[(Obj, Obj)]) {
        objects.resource_mut::<Self>().1.inspect(|follow| follow(objects, pairs));
    }

    fn resolve_soft(objects: &Objects, path: &str) -> Option<Obj> {
        objects.resource::<Self>()?.0?(objects, path)
    }
}

pub fn set_soft_finder(objects: &mut Objects, find: fn(&Objects, &str) -> Option<Obj>) {
    objects.resource_mut::<Callbacks>().0 = Some(find);
}

pub fn set_replacement_follower(objects: &mut Objects, follow: Follow) {
    objects.resource_mut::<Callbacks>().1 = Some(follow);
}

pub fn is_recording(objects: &Objects) -> bool {
    objects.is_recording()
}

pub fn run_post_load(objects: &mut Objects, root: Obj<impl UClass>) {
    objects.finish_loading(root);
}

#[inline]
pub fn child_named(objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
    objects.subobject_named(outer, name)
}

pub fn with_this<T: UClass, R>(
    objects: &mut Objects,
    object: Obj<T>,
    hook: impl FnOnce(&mut This<T>) -> R,
) -> Option<R> {
    objects.with_this(object, hook)
}
