//! Finding and calling lifecycle hooks without a dispatch for each call.
//!
//! Through the public API a hook can only be called. A world also has to know whether a class
//! overrides it, so that spawns and frames pass over those that do not, and has to run one `tick`
//! over a whole class in a tight loop. Both need core's hook tables and its count of nested hooks.

use uclass_core::__private::{Family, downcast, privileged};
use uclass_core::extend::retype;
use uclass_core::{Error, Obj, Object, ObjectHooks, Objects, This, UClass};

use crate::{Actor, ActorHooks, Component, ComponentHooks, WorldError};

/// A class's [`ActorHooks`], each `None` unless the class or a base overrides it.
pub(crate) type ActorTable = <dyn ActorHooks as Family>::Table;
/// The same for [`ComponentHooks`].
pub(crate) type ComponentTable = <dyn ComponentHooks as Family>::Table;

/// A stale actor has no hooks.
#[inline]
pub(crate) fn actor_hooks(objects: &Objects, actor: Obj<Actor>) -> &'static ActorTable {
    privileged::hooks::<dyn ActorHooks>(objects, actor).unwrap_or_else(<dyn ActorHooks>::base_table)
}

#[inline]
pub(crate) fn component_hooks(
    objects: &Objects,
    component: Obj<Component>,
) -> Option<&'static ComponentTable> {
    privileged::hooks::<dyn ComponentHooks>(objects, component)
}

/// Whether the `tick` of an actor or a component is a closure of a data-defined class.
#[inline]
pub(crate) fn has_defined_tick(objects: &Objects, ticker: Obj, hook: usize) -> bool {
    let native = match ticker.cast::<Actor>(objects) {
        Some(actor) => privileged::native_hooks::<dyn ActorHooks>(objects, actor)
            .and_then(|hooks| Some(hooks.tick? as usize)),
        None => privileged::native_hooks::<dyn ComponentHooks>(objects, retype(ticker))
            .and_then(|hooks| Some(hooks.tick? as usize)),
    };
    // An inherited entry is a copy of the native pointer, so the addresses compare reliably.
    native != Some(hook)
}

/// A number that changes when a class overrides other hooks than it did.
#[inline]
pub(crate) fn hook_changes(objects: &Objects) -> u64 {
    privileged::hook_changes(objects)
}

/// Whether the component's class, or a base of it, overrides any of [`ComponentHooks`].
#[inline]
pub(crate) fn has_hooks(objects: &Objects, component: Obj<Component>) -> bool {
    privileged::overrides::<dyn ComponentHooks>(objects, component)
}

/// False only if neither `root` nor anything inside it is a component that [`has_hooks`].
#[inline]
pub(crate) fn may_hold_hooked_components(objects: &Objects, root: Obj) -> bool {
    privileged::tree_overrides::<dyn ComponentHooks>(objects, root)
}

/// The same for the actor that has just been made from `source`.
#[inline]
pub(crate) fn copy_may_hold_hooked_components(objects: &mut Objects, source: Obj<Actor>) -> bool {
    privileged::copy_may_override::<dyn ComponentHooks>(objects, source)
}

/// Whether `post_load` would run any hook of `object`.
#[inline]
pub(crate) fn has_load_hooks(objects: &Objects, object: Obj) -> bool {
    let hooks = privileged::hooks::<dyn ObjectHooks>(objects, object);
    hooks.is_some_and(|hooks| hooks.post_load.or(hooks.post_load_subobjects).is_some())
}

/// False only if the actor can leave its world without a hook.
pub(crate) fn has_end_hooks(objects: &Objects, actor: Obj<Actor>) -> bool {
    actor_hooks(objects, actor).end_play.is_some()
        || may_hold_hooked_components(objects, actor.upcast())
}

/// Fails if hooks are nested so deep that no operation may start which runs more of them.
#[inline]
pub(crate) fn check_depth() -> Result<(), WorldError> {
    privileged::check_depth().map_err(|_| Error::TooDeep.into())
}

/// Runs listeners as one more level of nested hooks, so that those which spawn cannot recurse for ever.
#[inline]
pub(crate) fn as_nested_hook(listeners: impl FnOnce()) {
    let _level = privileged::nest();
    listeners();
}

/// The receiver of a task, which the world polls without knowing its class.
pub(crate) fn as_class<T: UClass>(this: &mut This<Object>) -> &mut This<T> {
    downcast(this)
}

/// Calls `tick` on each object with its delta. Objects that lie side by side share one look-up.
#[inline]
pub(crate) fn tick_each<T: UClass>(
    objects: &mut Objects,
    due: impl Iterator<Item = (Obj<T>, f32)>,
    tick: impl FnMut(&mut This<T>, f32),
) {
    privileged::with_each(objects, due, tick);
}

pub(crate) use privileged::read_then_write as tick_in_phases;
pub(crate) use uclass_core::__private::DeclaresParallelTick as Declared;

/// Where the fields lie that an object's `tick` is likely to use: those that subclasses add to the
/// built-in class.
///
/// It is an address that is never read through.
#[derive(Clone, Copy)]
pub(crate) struct TickFields(pub(crate) usize);

impl TickFields {
    pub(crate) fn of<T: UClass>(objects: &Objects, ticker: Obj<T>) -> Option<TickFields> {
        privileged::own_fields(objects, ticker).map(|hint| TickFields(hint.0))
    }

    /// Starts to load them into the cache. It is harmless once the object is gone.
    #[inline]
    pub(crate) fn prefetch(self) {
        privileged::CacheHint(self.0).fetch();
    }
}
