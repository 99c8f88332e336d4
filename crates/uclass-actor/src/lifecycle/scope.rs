//! Finding an actor's components, and keeping a list of those that an operation must call.
//!
//! Most components, the built-in ones among them, override no hook. No step visits those or records
//! anything for them: they count as being at their actor's stage.

use std::cell::RefCell;

use smallvec::SmallVec;
use uclass_core::extend::retype;
use uclass_core::{Obj, Objects};

use super::{Flags, HookRunner, Stage, actor_state};
use crate::privileged::hooks::{
    ActorTable, ComponentTable, actor_hooks, component_hooks, copy_may_hold_hooked_components,
    has_hooks, may_hold_hooked_components,
};
use crate::{Actor, Component, SceneComponent, World};

/// The components that `outer` owns, at any depth and outers first. Those of a nested actor are left out.
#[inline]
pub(crate) fn components_in(objects: &Objects, outer: Obj) -> impl Iterator<Item = Obj<Component>> {
    let mut siblings = objects.subobjects(outer);
    let mut suspended = SmallVec::<[_; 4]>::new();
    std::iter::from_fn(move || {
        loop {
            let Some(object) = siblings.next() else {
                siblings = suspended.pop()?;
                continue;
            };
            let component = object.cast::<Component>(objects);
            if !objects.is_owned(object)
                || (component.is_none() && object.cast::<Actor>(objects).is_some())
            {
                continue;
            }
            if objects.subobjects(object).next().is_some() {
                suspended.push(std::mem::replace(&mut siblings, objects.subobjects(object)));
            }
            if component.is_some() {
                return component;
            }
        }
    })
}

/// A component that has hooks, with what its steps need to know.
#[derive(Clone, Copy)]
pub(super) struct HookedComponent {
    pub(super) handle: Obj<Component>,
    pub(super) hooks: &'static ComponentTable,
    pub(super) parent: Obj<SceneComponent>,
    pub(super) auto_register: bool,
    pub(super) wants_initialize: bool,
}

impl HookedComponent {
    #[inline]
    pub(super) fn new(objects: &Objects, handle: Obj<Component>) -> Option<HookedComponent> {
        has_hooks(objects, handle).then_some(())?;
        let scene = objects.get::<SceneComponent>(retype(handle));
        let component = scene.map(|scene| &**scene).or_else(|| objects.get(handle))?;
        Some(HookedComponent {
            handle,
            hooks: component_hooks(objects, handle)?,
            parent: scene.map_or(Obj::null(), SceneComponent::attach_parent),
            auto_register: component.auto_register,
            wants_initialize: component.wants_initialize,
        })
    }
}

thread_local! {
    /// Lists to use again, so that a spawn does not allocate.
    static SPARE: RefCell<Vec<Vec<HookedComponent>>> = const { RefCell::new(Vec::new()) };
}

/// The actor that an operation works on, or one component of it, with a list of the components
/// that have hooks. The list is a copy, so hooks can add and destroy components during a step.
pub(crate) struct ActorScope {
    pub(crate) actor: Obj<Actor>,
    pub(crate) world: Obj<World>,
    pub(super) hooks: &'static ActorTable,
    pub(super) hooked: Vec<HookedComponent>,
    /// Limits the list to one component and those inside it.
    only: Option<Obj<Component>>,
    /// The runner's count of calls when the list was made.
    listed_at: Option<u64>,
    /// The steps up to this one have been tried on the whole list, and need not be again.
    pub(super) offered: Stage,
}

impl ActorScope {
    #[inline]
    pub(crate) fn new(objects: &Objects, actor: Obj<Actor>, world: Obj<World>) -> ActorScope {
        ActorScope {
            actor,
            world,
            hooks: actor_hooks(objects, actor),
            hooked: Vec::new(),
            only: None,
            listed_at: None,
            offered: Stage::None,
        }
    }

    /// For an actor that has just been made from `source`, which may spare listing its components.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_copy(
        runner: &mut HookRunner,
        actor: Obj<Actor>,
        world: Obj<World>,
        source: Obj<Actor>,
    ) -> ActorScope {
        let mut scope = ActorScope::new(runner.objects, actor, world);
        if runner.calls == 0 && !copy_may_hold_hooked_components(runner.objects, source) {
            scope.listed_at = Some(0);
        }
        scope
    }

    /// Whether a component has any hook, or the actor one that comes before `begin_play`.
    #[inline]
    pub(super) fn has_early_hooks(&mut self, runner: &HookRunner) -> bool {
        let hooks = self.hooks;
        let creation = hooks.post_actor_created.or(hooks.on_construction);
        let initialization = hooks.pre_initialize_components.or(hooks.post_initialize_components);
        creation.or(initialization).is_some() || {
            self.refresh(runner);
            !self.hooked.is_empty()
        }
    }

    /// Whether the list is up to date, and empty.
    #[inline]
    pub(super) fn is_known_alone(&self, runner: &HookRunner) -> bool {
        self.listed_at == Some(runner.calls) && self.hooked.is_empty()
    }

    pub(crate) fn only(mut self, component: Obj<Component>) -> ActorScope {
        self.only = Some(component);
        self
    }

    pub(super) fn is_partial(&self) -> bool {
        self.only.is_some()
    }

    /// Lists the hooked components, unless no user code has run since the last time.
    #[inline]
    pub(super) fn refresh(&mut self, runner: &HookRunner) {
        if self.listed_at != Some(runner.calls) {
            self.listed_at = Some(runner.calls);
            self.list(runner.objects);
        }
    }

    fn list(&mut self, objects: &Objects) {
        self.offered = Stage::None;
        self.hooked.clear();
        if may_hold_hooked_components(objects, self.outer()) {
            if self.hooked.capacity() == 0 {
                let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
                self.hooked = spare.ok().flatten().unwrap_or_default();
                self.hooked.clear();
            }
            let components = self.only.into_iter().chain(components_in(objects, self.outer()));
            components
                .for_each(|component| self.hooked.extend(HookedComponent::new(objects, component)));
        }
    }

    #[inline]
    fn outer(&self) -> Obj {
        self.only.map_or(self.actor.upcast(), Obj::upcast)
    }

    /// The components, with hooks or without.
    pub(super) fn components(&self, objects: &Objects) -> SmallVec<[Obj<Component>; 16]> {
        self.only.into_iter().chain(components_in(objects, self.outer())).collect()
    }

    /// As `components`, or none if the actor lacks [`Flags::NEEDS_CLEANUP`].
    #[inline]
    pub(super) fn components_to_clean_up(
        &self,
        objects: &Objects,
    ) -> SmallVec<[Obj<Component>; 16]> {
        let state = actor_state(objects, self.actor);
        match state.is_some_and(|state| state.record.flags.contains(Flags::NEEDS_CLEANUP)) {
            true => self.components(objects),
            false => SmallVec::new(),
        }
    }
}

impl Drop for ActorScope {
    #[inline]
    fn drop(&mut self) {
        if self.hooked.capacity() > 0 {
            // A store in another thread-local may be dropped after this one.
            let _ =
                SPARE.try_with(|spare| spare.borrow_mut().push(std::mem::take(&mut self.hooked)));
        }
    }
}
