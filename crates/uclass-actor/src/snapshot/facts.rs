//! The parts of a snapshot that are about one object each.
// The names of these types, their variants and their fields are in saved games.

use uclass_core::extend::retype;
use uclass_core::{Obj, Objects, Property, UClass, Weak};

use super::Findings;
use crate::handles::{erase, path_of};
use crate::lifecycle::{Flags, Record, actor_state, component_state, components_in};
use crate::tick::saved::{SavedTicking, SavedTimers};
use crate::{Actor, SceneComponent, Transform, scene};

/// Each fact with the object that it is about.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Facts(pub(crate) Vec<(Weak, Fact)>);

/// One way in which an object differs from one that was just loaded.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) enum Fact {
    /// The actor lies in a level of the world, and has not been added to that.
    #[default]
    Outside,
    /// When the level entered, or when an actor was created if that was at another time.
    CreatedAt(f64),
    RemoteOwned,
    /// What `set_life_span` has chosen.
    LifeSpan(f32),
    /// `register_component` was called for it.
    Registered,
    /// The order of a component's children in other actors, where it has several.
    Children(Vec<Weak<SceneComponent>>),
    /// The component is attached to another actor's.
    Place(Box<Place>),
    /// What its start-up hooks have spawned, in order.
    Spawned(Vec<Spawned>),

    // Only of a level that has left:
    /// The actor's end hooks have destroyed objects, so those that its start-up hooks make stay.
    Rebuilds,
    /// End hooks have changed the leaf with this path, so what start-up hooks do to it stays.
    EndedLeaf(String),
    /// The same for the object's bindings.
    EndedBindings,
    /// The component was attached to one in another level, or is such a one.
    Severed(Box<Severed>),
    Timers(Box<SavedTimers>),
    Ticking(Box<SavedTicking>),
}

/// Where a component is to stay if its attach parent is gone.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) parent: Weak<SceneComponent>,
    pub(crate) world_transform: Transform,
}

/// An attachment that ended because one of its ends left the world.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Severed {
    pub(crate) parent: Weak<SceneComponent>,
    pub(crate) relative_transform: Transform,
    /// Where the child stayed. If it has moved on since, it is not attached again.
    pub(crate) left_at: Transform,
}

/// One spawn of a start-up hook. It is kept after its actor is gone, so that the next ones keep
/// their turns.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spawned {
    pub(crate) actor: Weak<Actor>,
    /// Stands for the line and the column of the call.
    pub(crate) site: u32,
}

impl Facts {
    pub(crate) fn push(&mut self, object: Obj<impl UClass>, fact: Fact) {
        self.0.push((erase(object).downgrade(), fact));
    }

    /// Records an actor and its components. Its level has entered at `entered_at`.
    #[inline]
    pub(crate) fn record_actor(&mut self, objects: &Objects, actor: Obj<Actor>, entered_at: f64) {
        let Some(state) = actor_state(objects, actor) else { return };
        if state.creation_time != entered_at {
            self.push(actor, Fact::CreatedAt(state.creation_time));
        }
        self.record(objects, actor.upcast(), &state.record);
        if state.record.flags.contains(Flags::NEEDS_CLEANUP) {
            for component in components_in(objects, actor.upcast()) {
                if let Some(record) = component_state(objects, component)
                    && !objects.is_transient(component)
                {
                    self.record(objects, component.upcast(), record);
                    self.record_place(objects, retype(component));
                }
            }
        }
    }

    fn record(&mut self, objects: &Objects, object: Obj, record: &Record) {
        if record.flags.contains(Flags::REMOTE) {
            self.push(object, Fact::RemoteOwned);
        }
        if record.flags.contains(Flags::REGISTER_REQUESTED) {
            self.push(object, Fact::Registered);
        }
        let Some(extras) = &record.extras else { return };
        if let Some(seconds) = extras.life_span {
            self.push(object, Fact::LifeSpan(seconds));
        }
        if !extras.spawned.is_empty() {
            self.push(object, Fact::Spawned(extras.spawned.clone()));
        }
        let children = scene::children_in_other_actors(objects, retype(object));
        let children = children.filter(|&child| !is_in_transient(objects, child.upcast()));
        let children: Vec<_> = children.map(Obj::downgrade).collect();
        if children.len() > 1 {
            self.push(object, Fact::Children(children));
        }
    }

    fn record_place(&mut self, objects: &Objects, child: Obj<SceneComponent>) {
        if let Some(parent) = scene::parent_in_other_actor(objects, child)
            && let Some(world_transform) = scene::uncollapsed_transform(objects, child)
        {
            let is_saved = !is_in_transient(objects, parent.upcast());
            let parent = if is_saved { parent.downgrade() } else { Weak::null() };
            self.push(child, Fact::Place(Box::new(Place { parent, world_transform })));
        }
    }

    /// Replaces the ends of severed attachments by what `new` gives for them, if anything.
    pub(crate) fn redirect(&mut self, new: &dyn Fn(Weak) -> Option<Obj>) {
        for (child, fact) in &mut self.0 {
            if let Fact::Severed(severed) = fact {
                *child = new(*child).map_or(*child, Obj::downgrade);
                let parent = new(severed.parent.upcast());
                severed.parent = parent.map_or(severed.parent, |parent| retype(parent).downgrade());
            }
        }
    }

    pub(super) fn check(&self, objects: &Objects, findings: &mut Findings) {
        for (object, fact) in &self.0 {
            let object = object.upgrade(objects).unwrap_or_default();
            let name = std::fmt::from_fn(|f| f.write_str(&path_of(objects, object)));
            match fact {
                Fact::CreatedAt(time) => {
                    findings.check_time(format_args!("the creation time of `{name}`"), *time);
                }
                Fact::LifeSpan(seconds) => {
                    findings.check_time(format_args!("the life span of `{name}`"), *seconds);
                }
                Fact::Timers(timers) => timers.check(objects, findings),
                Fact::Ticking(ticking) => ticking.check(objects, findings),
                _ => {}
            }
        }
    }
}

/// Whether each object that the fact needs is there, or may come back.
pub(crate) fn may_matter(objects: &Objects, (object, fact): &(Weak, Fact)) -> bool {
    let may_be_there = |end: Weak| end.upgrade(objects).is_some() || objects.is_awaited(end);
    match fact {
        Fact::Severed(severed) => may_be_there(*object) && may_be_there(severed.parent.upcast()),
        _ => object.upgrade(objects).is_some(),
    }
}

fn is_in_transient(objects: &Objects, object: Obj) -> bool {
    std::iter::successors(Some(object), |&inner| objects.outer(inner))
        .any(|outer| objects.is_transient(outer))
}
