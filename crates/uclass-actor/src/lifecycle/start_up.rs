//! The steps from entering a world to being in play. Each does nothing unless it is due.

use uclass_core::Obj;

use super::parts::Part;
use super::{
    Driver, Flags, Member, Stage, Subject, actor_state_mut, component_state, component_state_mut,
};
use crate::component::actor_of;
use crate::privileged::hooks::has_hooks;
use crate::world::world_state;
use crate::{Actor, Component, World, WorldEvent, scene, tick};

impl Driver<'_> {
    /// The state of an actor that can take another step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn active(&mut self, actor: Obj<Actor>) -> Option<&mut Member> {
        let state = actor_state_mut(self.objects, actor)?;
        Some(&mut state.member).filter(|member| member.is_active())
    }

    /// Makes an actor that was loaded, duplicated or streamed out a member of `world`.
    pub(crate) fn join_loaded(&mut self, actor: Obj<Actor>, world: Obj<World>) {
        let Some(now) = world_state(self.objects, world).map(|it| it.clock.time) else { return };
        let Some(constructed) = self.objects.get(actor).map(|it| it.constructed) else { return };
        let Some(state) = actor_state_mut(self.objects, actor) else { return };
        if state.member.flags.intersects(Flags::IN_WORLD | Flags::DESTROYING) {
            return;
        }
        (state.member.world, state.creation_time) = (world, now);
        state.member.flags |= Flags::IN_WORLD | Flags::ALIVE;
        if constructed && !state.member.flags.contains(Flags::UNFINISHED) {
            state.member.flags |= Flags::CONSTRUCTED;
        }
        scene::migrate_placement(self.objects, actor);
        let mut subject = Subject::new(self.objects, actor, world);
        subject.refresh(self);
        for part in &subject.parts {
            if let Some(state) = component_state_mut(self.objects, part.handle) {
                (state.world, state.stage) = (world, state.stage.max(Stage::Created));
            }
        }
        for component in subject.components(self.objects) {
            scene::track_attachment(self.objects, component);
        }
    }

    /// The steps of a spawn that come before a deferred one stops.
    #[inline]
    pub(crate) fn create_spawned(&mut self, subject: &mut Subject) {
        self.advance(subject, Stage::Created);
        self.advance(subject, Stage::Registered);
        if self.active(subject.actor).is_some() {
            self.hook(subject.actor, "post_actor_created", subject.hooks.post_actor_created);
        }
    }

    /// The steps that follow registration, as far as a level at `stage` has come.
    #[inline]
    pub(crate) fn catch_up(&mut self, subject: &mut Subject, stage: Stage) {
        self.construct(subject);
        if stage >= Stage::Initialized {
            self.pre_initialize(subject);
            self.initialize(subject);
        } else {
            self.skip(subject.actor, "initialization", "its level is not initialized yet");
        }
        self.announce(subject);
        if stage == Stage::Begun {
            self.begin_play(subject);
        } else {
            self.skip(subject.actor, "begin_play", "its level is not playing yet");
        }
    }

    pub(crate) fn register(&mut self, subject: &mut Subject) {
        self.advance(subject, Stage::Registered);
    }

    /// Takes an actor and then its components to `stage`.
    #[inline]
    fn advance(&mut self, subject: &mut Subject, stage: Stage) {
        if let Some(state) = self.active(subject.actor).filter(|state| state.stage < stage) {
            state.stage = stage;
            self.raise(subject, stage);
        }
    }

    #[inline]
    pub(super) fn pre_initialize(&mut self, subject: &mut Subject) {
        let Some(state) = self.active(subject.actor) else { return };
        if state.flags & (Flags::CONSTRUCTED | Flags::PRE_INITIALIZED) == Flags::CONSTRUCTED {
            state.flags |= Flags::PRE_INITIALIZED;
            let hook = subject.hooks.pre_initialize_components;
            self.hook(subject.actor, "pre_initialize_components", hook);
        } else if state.flags.contains(Flags::UNFINISHED) {
            self.skip(subject.actor, "initialization", "its deferred spawn is not finished");
        }
    }

    #[inline]
    pub(super) fn initialize(&mut self, subject: &mut Subject) {
        let Some(state) = self.active(subject.actor) else { return };
        if state.stage != Stage::Registered || !state.flags.contains(Flags::PRE_INITIALIZED) {
            return;
        }
        state.stage = Stage::Initialized;
        let calls = self.calls;
        self.raise(subject, Stage::Initialized);
        if self.calls == calls || self.active(subject.actor).is_some() {
            let hook = subject.hooks.post_initialize_components;
            self.hook(subject.actor, "post_initialize_components", hook);
        }
    }

    #[inline]
    pub(super) fn announce(&mut self, subject: &mut Subject) {
        let Some(state) = self.active(subject.actor) else { return };
        if state.flags.contains(Flags::UNANNOUNCED | Flags::CONSTRUCTED) {
            state.flags -= Flags::UNANNOUNCED;
            self.emit(subject.world, WorldEvent::ActorSpawned, subject.actor);
        }
    }

    #[inline]
    pub(super) fn begin_play(&mut self, subject: &mut Subject) {
        let actor = subject.actor;
        let Some(state) = self.active(actor) else { return };
        if state.stage != Stage::Initialized {
            if state.flags.contains(Flags::UNFINISHED) {
                self.skip(actor, "begin_play", "its deferred spawn is not finished");
            }
            return;
        }
        state.stage = Stage::Begun;
        self.while_beginning(actor, |driver| {
            driver.raise(subject, Stage::Begun);
            let Some(state) = driver.active(actor) else { return };
            state.flags |= Flags::BEGUN;
            driver.hook(actor, "begin_play", subject.hooks.begin_play);
            tick::start_life_span(driver.objects, subject.world, actor);
            if subject.hooks.tick.is_some() {
                tick::start(driver.objects, subject.world, actor.upcast());
            }
        });
    }

    /// Makes a destruction of the actor wait until `steps` are over.
    #[inline]
    fn while_beginning(&mut self, actor: Obj<Actor>, steps: impl FnOnce(&mut Self)) {
        let Some(state) = self.active(actor) else { return };
        let is_outermost = !state.flags.contains(Flags::BEGINNING);
        state.flags |= Flags::BEGINNING;
        steps(self);
        if is_outermost && let Some(state) = self.active(actor) {
            state.flags -= Flags::BEGINNING;
            if state.flags.contains(Flags::DOOMED) {
                self.destroy(actor);
            }
        }
    }

    /// Runs the steps that `component` and those inside it have missed.
    pub(crate) fn catch_up_component(&mut self, actor: Obj<Actor>, component: Obj<Component>) {
        let Some(&mut Member { world, stage, .. }) = self.active(actor) else { return };
        let mut subject = Subject::new(self.objects, actor, world).only(component);
        self.raise(&mut subject, stage.min(Stage::Initialized));
        if stage == Stage::Begun {
            self.while_beginning(actor, |driver| driver.raise(&mut subject, Stage::Begun));
        }
    }

    /// Runs the components' steps up to `target`, one step for all at a time.
    #[inline]
    pub(super) fn raise(&mut self, subject: &mut Subject, target: Stage) {
        subject.refresh(self);
        if self.is_traced && target == Stage::Begun {
            self.trace_hookless(subject);
        }
        if !subject.parts.is_empty() {
            self.raise_parts(subject, target);
        }
    }

    #[cold]
    fn trace_hookless(&self, subject: &Subject) {
        for component in subject.components(self.objects) {
            if !has_hooks(self.objects, component) {
                self.skip(component, "every hook", "no class overrides any");
            }
        }
    }

    fn raise_parts(&mut self, subject: &mut Subject, target: Stage) {
        let offered = std::mem::replace(&mut subject.offered, target);
        let due = |stage| offered < stage && stage <= target;
        if due(Stage::Created) {
            self.each_part(subject, Self::create_part);
        }
        if due(Stage::Registered) {
            self.each_part(subject, Self::register_with_parents);
        }
        if due(Stage::Initialized) {
            self.each_part(subject, Self::initialize_part);
        }
        if due(Stage::Begun) {
            self.each_part(subject, Self::begin_part);
        }
    }

    #[inline]
    pub(super) fn each_part(
        &mut self,
        subject: &mut Subject,
        step: impl Fn(&mut Self, &Subject, &Part),
    ) {
        subject.refresh(self);
        for part in &subject.parts {
            step(self, subject, part);
        }
    }

    /// The state of a component whose next step is `stage`.
    #[inline]
    fn due(&mut self, part: &Part, stage: Stage) -> Option<&mut Member> {
        component_state_mut(self.objects, part.handle)
            .filter(|it| it.stage == stage.previous() && !it.flags.contains(Flags::DESTROYING))
    }

    #[inline]
    fn create_part(&mut self, subject: &Subject, part: &Part) {
        let Some(state) = self.due(part, Stage::Created) else { return };
        (state.world, state.stage) = (subject.world, Stage::Created);
        state.flags |= Flags::CREATED;
        self.hook(part.handle, "on_component_created", part.hooks.on_component_created);
    }

    #[inline]
    fn register_with_parents(&mut self, subject: &Subject, part: &Part) {
        let is_last = subject.parts.last().is_some_and(|last| last.handle == part.handle);
        if !part.parent.is_null()
            && (!is_last || subject.is_partial())
            && component_state(self.objects, part.parent.upcast())
                .is_some_and(|parent| parent.stage < Stage::Registered)
        {
            self.register_parents(subject, part);
        }
        self.register_part(subject, part);
    }

    #[cold]
    fn register_parents(&mut self, subject: &Subject, part: &Part) {
        let objects = &*self.objects;
        let waiting: Vec<Part> = scene::chain_from(objects, part.parent)
            .map(|(parent, _)| parent.upcast())
            .take_while(|&parent| {
                actor_of(objects, parent) == Some(subject.actor)
                    && component_state(objects, parent).is_some_and(|it| it.stage <= Stage::Created)
            })
            .filter_map(|parent| Part::new(objects, parent))
            .collect();
        for parent in waiting.iter().rev() {
            self.create_part(subject, parent);
            self.register_part(subject, parent);
        }
    }

    #[inline]
    fn register_part(&mut self, subject: &Subject, part: &Part) {
        let Some(state) = self.due(part, Stage::Registered) else { return };
        state.world = subject.world;
        if part.auto_register || state.flags.contains(Flags::WANTED) {
            state.stage = Stage::Registered;
            self.hook(part.handle, "on_register", part.hooks.on_register);
        } else {
            self.skip(part.handle, "on_register", "`auto_register` is off");
        }
    }

    #[inline]
    fn initialize_part(&mut self, _: &Subject, part: &Part) {
        let Some(state) = self.due(part, Stage::Initialized) else { return };
        state.stage = Stage::Initialized;
        if part.wants_initialize {
            state.flags |= Flags::INITIALIZED;
            self.hook(part.handle, "initialize_component", part.hooks.initialize_component);
        } else {
            self.skip(part.handle, "initialize_component", "`wants_initialize` is off");
        }
    }

    #[inline]
    fn begin_part(&mut self, subject: &Subject, part: &Part) {
        let Some(state) = self.due(part, Stage::Begun) else {
            if self.is_traced && self.due(part, Stage::Registered).is_some() {
                self.skip(part.handle, "begin_play", "it is not registered");
            }
            return;
        };
        state.stage = Stage::Begun;
        if part.hooks.begin_play.is_none() && part.hooks.tick.is_none() {
            return self.hook(part.handle, "begin_play", part.hooks.begin_play);
        }
        state.flags |= Flags::BEGINNING;
        self.hook(part.handle, "begin_play", part.hooks.begin_play);
        let Some(state) = component_state_mut(self.objects, part.handle) else { return };
        state.flags -= Flags::BEGINNING;
        if state.flags.contains(Flags::DOOMED) {
            self.destroy(part.handle);
        } else if part.hooks.tick.is_some() {
            tick::start(self.objects, subject.world, part.handle.upcast());
        }
    }
}
