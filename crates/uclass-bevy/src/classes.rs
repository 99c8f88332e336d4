//! The components that an app gives to the entities of a class.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::bundle::Bundle;
use bevy_ecs::prelude::{Component, Entity, EntityWorldMut, Resource};
use bevy_ecs::world::World as Ecs;
use uclass_core::extend::retype;
use uclass_core::{Class, ClassInfo, IsA, Obj, Object, Objects, UClass};

use crate::{Game, ObjectEntities};

/// The methods of an `App` that choose a class of actors or scene components, with its subclasses.
///
/// ```
/// # use {bevy_app::App, uclass::bevy::prelude::*, uclass::{Actor, UClass}};
/// # use bevy_ecs::component::Component;
/// #[derive(UClass, Default)]
/// struct Goblin { #[base] actor: Actor, health: f32 }
///
/// #[derive(Component)]
/// struct Enemy;
///
/// #[derive(Component, PartialEq)]
/// struct Health(f32);
///
/// # let mut app = App::new();
/// app.for_class::<Goblin>().insert(|_| Enemy).follow(|goblin| Health(goblin.health));
/// ```
pub trait ClassAppExt: sealed::Sealed {
    /// The entities of a Rust class.
    fn for_class<T: IsA<Object>>(&mut self) -> ClassEntities<'_, T>;

    /// The entities of the class with this name, such as `Marksman` or `game.Marksman`, which a file
    /// may define later. Its properties are read with [`Mirrored::property`].
    fn for_class_named(&mut self, name: &str) -> ClassEntities<'_, Object>;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy_app::App {}
}

impl ClassAppExt for App {
    fn for_class<T: IsA<Object>>(&mut self) -> ClassEntities<'_, T> {
        ClassEntities { app: self, class: Selector::Native(Class::of::<T>()), of: PhantomData }
    }

    fn for_class_named(&mut self, name: &str) -> ClassEntities<'_, Object> {
        ClassEntities { app: self, class: Selector::Named(name.into()), of: PhantomData }
    }
}

/// Gives components to the entities of one class. A subclass's component replaces its base's of the same
/// type. An object that gets another class gets that one's components instead.
pub struct ClassEntities<'a, T> {
    app: &'a mut App,
    class: Selector,
    of: PhantomData<fn() -> T>,
}

impl<T: UClass> ClassEntities<'_, T> {
    /// Inserts a bundle once, when the entity is made. From then on it is the app's to change.
    pub fn insert<B: Bundle>(
        &mut self,
        make: impl Fn(Mirrored<'_, T>) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        self.add::<B>(None, move |ecs, object| {
            let bundle = make(Mirrored { ecs, handle: retype(object) });
            Box::new(move |entity| _ = entity.insert(bundle))
        })
    }

    /// Keeps a component up with the object. It is made again when the object or anything inside it may
    /// have changed, and replaces the entity's only if it differs.
    pub fn follow<C: Component + PartialEq>(
        &mut self,
        make: impl Fn(Mirrored<'_, T>) -> C + Send + Sync + 'static,
    ) -> &mut Self {
        self.add::<C>(Some(TypeId::of::<C>()), move |ecs, object| {
            let component = make(Mirrored { ecs, handle: retype(object) });
            Box::new(move |entity| {
                if entity.get::<C>() != Some(&component) {
                    entity.insert(component);
                }
            })
        })
    }

    fn add<B: Bundle>(
        &mut self,
        follows: Option<TypeId>,
        make: impl Fn(&Ecs, Obj) -> Edit + Send + Sync + 'static,
    ) -> &mut Self {
        let remove: fn(&mut EntityWorldMut<'_>) = |entity| _ = entity.remove::<B>();
        let rule = Rule { class: self.class.clone(), follows, make: Box::new(make), remove };
        self.app.world_mut().get_resource_or_init::<Rules>().0.push(rule);
        self
    }
}

impl<T> fmt::Debug for ClassEntities<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassEntities").field("class", &self.class).finish_non_exhaustive()
    }
}

/// The object for whose entity a component is being made. It dereferences to the object.
pub struct Mirrored<'a, T> {
    ecs: &'a Ecs,
    handle: Obj<T>,
}

impl<'a, T: UClass> Mirrored<'a, T> {
    /// The object's handle.
    pub fn handle(&self) -> Obj<T> {
        self.handle
    }

    /// The store.
    pub fn objects(&self) -> &'a Objects {
        &self.resource::<Game>().objects
    }

    /// A property by its path, such as one that a file declares.
    ///
    /// # Errors
    /// If the object has no such property, or it is no `V`.
    pub fn property<V: Clone + 'static>(&self, path: &str) -> Result<V, uclass_core::Error> {
        self.objects().get_property(self.handle, path)
    }

    /// One of Bevy's resources, such as the `AssetServer`.
    ///
    /// # Panics
    /// If the app lacks it.
    pub fn resource<R: Resource>(&self) -> &'a R {
        self.ecs.resource()
    }

    /// The entity of another object, if it has one.
    pub fn entity_of(&self, other: Obj<impl UClass>) -> Option<Entity> {
        self.resource::<ObjectEntities>().get(other)
    }
}

impl<T: UClass> Deref for Mirrored<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.objects()[self.handle]
    }
}

impl<T: UClass> fmt::Debug for Mirrored<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mirrored").field(&self.handle).finish()
    }
}

#[derive(Clone, Debug)]
enum Selector {
    Native(Class),
    Named(String),
}

impl Selector {
    fn is(&self, class: &ClassInfo) -> bool {
        match self {
            Selector::Native(own) => class.class() == *own,
            Selector::Named(name) => class.name() == name || class.qualified_name() == name,
        }
    }
}

pub(crate) type Edit = Box<dyn FnOnce(&mut EntityWorldMut<'_>) + Send>;
type Maker = Box<dyn Fn(&Ecs, Obj) -> Edit + Send + Sync>;

/// One call of `insert` or `follow`.
struct Rule {
    class: Selector,
    follows: Option<TypeId>,
    make: Maker,
    remove: fn(&mut EntityWorldMut<'_>),
}

/// The positions of the rules that hold for a class, with those of its bases first.
pub(crate) type RuleSet = Arc<[usize]>;

#[derive(Resource, Default)]
pub(crate) struct Rules(Vec<Rule>);

impl Rules {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn of(&self, objects: &Objects, class: &ClassInfo) -> RuleSet {
        let (mut set, mut followed) = (Vec::new(), Vec::new());
        for class in std::iter::successors(Some(class), |class| objects.class_info(class.parent()?))
        {
            for (position, rule) in self.0.iter().enumerate().rev() {
                // Two rules that follow with one component would undo each other at every change.
                if rule.class.is(class) && rule.follows.is_none_or(|id| !followed.contains(&id)) {
                    followed.extend(rule.follows);
                    set.push(position);
                }
            }
        }
        set.into_iter().rev().collect()
    }

    /// What takes an entity that has had the rules `old` to the present state of its object.
    pub(crate) fn edits(&self, ecs: &Ecs, object: Obj, old: &[usize], new: &[usize]) -> Vec<Edit> {
        let lapsed = old.iter().filter(|position| old != new && !new.contains(position));
        let mut edits: Vec<_> = lapsed.map(|&at| Box::new(self.0[at].remove) as Edit).collect();
        // A bundle that goes may take along a component which another rule gives too.
        let kept = if edits.is_empty() { old } else { &[] };
        let due = new.iter().filter(|&at| self.0[*at].follows.is_some() || !kept.contains(at));
        edits.extend(due.map(|&at| (self.0[at].make)(ecs, object)));
        edits
    }
}
