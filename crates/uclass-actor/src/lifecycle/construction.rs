//! Running `on_construction`, and noting what it makes.

use indexmap::IndexSet;
use uclass_core::{Obj, Objects};

use super::{ActorScope, Flags, HookRunner, Stage, components_in, fingerprints};
use crate::privileged::unchecked;
use crate::{Actor, Component, scene};

impl HookRunner<'_> {
    #[inline]
    pub(super) fn construct(&mut self, scope: &mut ActorScope) {
        let actor = scope.actor;
        let Some(state) = self.active(actor) else { return };
        let not_due = Flags::CONSTRUCTED | Flags::UNFINISHED;
        if state.flags.intersects(not_due) || state.stage < Stage::Registered {
            return;
        }
        state.flags |= Flags::CONSTRUCTED;
        // Saved only for a class with the hook, so that one which gains it later runs it on load.
        if scope.hooks.on_construction.is_some()
            && let Some(actor) = self.objects.get_mut(actor)
        {
            actor.constructed = true;
        }
        self.run_construction(scope);
    }

    #[inline]
    pub(super) fn run_construction(&mut self, scope: &mut ActorScope) {
        let (actor, hook) = (scope.actor, scope.hooks.on_construction);
        if hook.is_none() {
            return self.hook(actor, "on_construction", hook);
        }
        self.run_construction_hook(scope);
    }

    fn run_construction_hook(&mut self, scope: &ActorScope) {
        let (actor, hook) = (scope.actor, scope.hooks.on_construction);
        let before = scope.components(self.objects);
        let Some(state) = self.active(actor) else { return };
        state.flags |= Flags::CONSTRUCTING;
        self.start_hook(scope.world, actor, "on_construction", hook);
        let Some(state) = self.active(actor) else { return };
        state.flags -= Flags::CONSTRUCTING;

        let components = || components_in(self.objects, actor.upcast());
        if components().eq(before.iter().copied()) {
            return fingerprints::record(self.objects, actor, scope.world);
        }
        let before: IndexSet<_> = before.into_iter().collect();
        let made: Vec<_> = components().filter(|component| !before.contains(component)).collect();
        for &component in &made {
            self.objects[component].made_by_construction = true;
            unchecked::unpin_constructed(self.objects, component);
        }
        made.into_iter().for_each(|component| self.catch_up_component(actor, component));
        fingerprints::record(self.objects, actor, scope.world);
    }

    /// Destroys the components that `on_construction` made, in this actor or in its original.
    pub(crate) fn destroy_constructed(&mut self, actor: Obj<Actor>) {
        let mut doomed = constructed(self.objects, actor);
        // The root goes last, or each of its children in turn would inherit all the others.
        let root = scene::root_of(self.objects, actor).map(Obj::upcast);
        doomed.sort_by_key(|&component| Some(component) == root);
        doomed.into_iter().for_each(|component| self.destroy(component));
    }
}

pub(super) fn constructed(objects: &Objects, actor: Obj<Actor>) -> Vec<Obj<Component>> {
    components_in(objects, actor.upcast())
        .filter(|&component| objects[component].made_by_construction)
        .collect()
}
