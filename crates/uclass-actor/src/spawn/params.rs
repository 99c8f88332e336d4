//! The parameters of a spawn.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use uclass_core::{
    Class, ClassInfo, Error, IsA, Obj, ObjectName, Objects, Property, PropertyFlags, PropertyInfo,
    UClass, Value,
};

use crate::{Actor, CollisionHandling, Level, Transform, WorldError};

/// What becomes of the scale that an actor's root has by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScaleMethod {
    /// It is multiplied by the spawn transform's.
    #[default]
    Multiply,
    /// It is replaced by the spawn transform's.
    Override,
}

impl ScaleMethod {
    /// Where a root with the transform `default` goes.
    #[inline]
    pub(super) fn place(self, default: Transform, spawn: Transform) -> Transform {
        match self {
            _ if default == Transform::IDENTITY => spawn,
            ScaleMethod::Multiply => default.then(spawn),
            ScaleMethod::Override => default.then(spawn).with_scale(spawn.scale),
        }
    }
}

/// The parameters of [`spawn_with`](crate::WorldSpawnExt::spawn_with), for an actor of class `T` or
/// a subclass.
///
/// ```
/// # use {uclass_actor::prelude::*, uclass_core::prelude::*};
/// #[derive(UClass, Default)]
/// struct Arrow { #[base] actor: Actor, #[uproperty(expose_on_spawn)] speed: f32 }
///
/// let (mut objects, world) = World::for_test();
/// let archer = world.spawn::<Actor>(&mut objects, Transform::IDENTITY)?;
/// let params = SpawnParams::<Arrow>::new().instigator(archer).set_property("speed", 30.0_f32);
/// let arrow = world.spawn_with(&mut objects, params)?;
/// assert_eq!((objects[arrow].speed, objects[arrow].instigator), (30.0, archer));
/// # Ok::<(), WorldError>(())
/// ```
#[doc(alias = "FActorSpawnParameters")]
#[must_use]
pub struct SpawnParams<T = Actor> {
    pub(super) request: Request,
    class: PhantomData<fn() -> T>,
}

/// The parameters without their type.
#[derive(Clone, Debug)]
pub(super) struct Request {
    /// The class of the handle that the caller gets.
    pub(super) base: Class<Actor>,
    pub(super) class: Option<Class<Actor>>,
    pub(super) template: Option<Obj<Actor>>,
    pub(super) transform: Transform,
    pub(super) scale_method: ScaleMethod,
    pub(super) name: Option<ObjectName>,
    pub(super) name_is_required: bool,
    pub(super) level: Option<Obj<Level>>,
    pub(super) owner: Obj<Actor>,
    pub(super) instigator: Obj<Actor>,
    pub(super) values: Vec<Exposed>,
    pub(super) collision: Option<CollisionHandling>,
    pub(super) remote_owned: bool,
    pub(super) no_fail: bool,
    pub(super) transient: bool,
}

impl<T: IsA<Actor>> SpawnParams<T> {
    /// An unnamed `T` at the origin of the persistent level.
    #[inline]
    pub fn new() -> Self {
        let request = Request {
            base: Class::of::<T>(),
            class: None,
            template: None,
            transform: Transform::IDENTITY,
            scale_method: ScaleMethod::Multiply,
            name: None,
            name_is_required: false,
            level: None,
            owner: Obj::null(),
            instigator: Obj::null(),
            values: Vec::new(),
            collision: None,
            remote_owned: false,
            no_fail: false,
            transient: false,
        };
        SpawnParams { request, class: PhantomData }
    }

    #[inline]
    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.request);
        self
    }

    /// The class to spawn.
    pub fn class(self, class: Class<T>) -> Self {
        self.with(|request| request.class = Some(class.upcast()))
    }

    /// The archetype or live actor to copy, whose class the new actor has.
    ///
    /// A live actor's placement, its root's attachment and the components that its
    /// `on_construction` made are not copied.
    pub fn template(self, template: Obj<impl IsA<T> + IsA<Actor>>) -> Self {
        self.with(|request| request.template = Some(template.upcast()))
    }

    /// Where to spawn. The root's default transform is composed with it.
    #[inline]
    pub fn transform(self, transform: Transform) -> Self {
        self.with(|request| request.transform = transform)
    }

    /// What becomes of the root's default scale.
    pub fn scale_method(self, method: ScaleMethod) -> Self {
        self.with(|request| request.scale_method = method)
    }

    /// The actor's name. The spawn fails if that is taken in the level.
    pub fn name(self, name: impl Into<ObjectName>) -> Self {
        self.with(|request| (request.name, request.name_is_required) = (Some(name.into()), true))
    }

    /// The actor's name, which gets a new number if it is taken in the level.
    pub fn unique_name(self, name: impl Into<ObjectName>) -> Self {
        self.with(|request| (request.name, request.name_is_required) = (Some(name.into()), false))
    }

    /// The level to spawn in. Without it, that is the owner's level unless it is streaming out, and
    /// otherwise the persistent one.
    pub fn level(self, level: Obj<impl IsA<Level>>) -> Self {
        self.with(|request| request.level = Some(level.upcast()))
    }

    /// The actor's [`owner`](Actor::owner), which must be null or in the same world.
    pub fn owner(self, owner: Obj<impl IsA<Actor>>) -> Self {
        self.with(|request| request.owner = owner.upcast())
    }

    /// The actor's [`instigator`](Actor::instigator), which must be null or in the same world.
    pub fn instigator(self, instigator: Obj<impl IsA<Actor>>) -> Self {
        self.with(|request| request.instigator = instigator.upcast())
    }

    /// Gives a value to an `expose_on_spawn` property, or to a part of one such as `loadout.ammo`.
    /// `V` must be exactly its type.
    pub fn set_property<V: Property>(self, path: impl Into<String>, value: V) -> Self {
        let exposed = Exposed {
            path: path.into(),
            check: |objects, source, path| objects.get_property::<V>(source, path).map(drop),
            apply: Arc::new(move |objects, to, path| objects.set_property(to, path, value.clone())),
        };
        self.with(|request| request.values.push(exposed))
    }

    /// As [`SpawnParams::set_property`], for a value in neutral form, which converts where nothing is lost.
    pub fn set_value(self, path: impl Into<String>, value: Value) -> Self {
        let exposed = Exposed {
            path: path.into(),
            check: |objects, source, path| objects.view(source, path).map(drop),
            apply: Arc::new(move |objects, to, path| objects.set_value(to, path, &value)),
        };
        self.with(|request| request.values.push(exposed))
    }

    /// What to do if the place is blocked, in place of [`Actor::spawn_collision`].
    pub fn collision(self, handling: CollisionHandling) -> Self {
        self.with(|request| request.collision = Some(handling))
    }

    /// Makes the actor a [`NetRole::Proxy`](crate::NetRole::Proxy).
    pub fn remote_owned(self) -> Self {
        self.with(|request| request.remote_owned = true)
    }

    /// Spawns even in a blocked place, and returns the stale handle of an actor that destroys
    /// itself. Wrong parameters are errors all the same.
    pub fn no_fail(self) -> Self {
        self.with(|request| request.no_fail = true)
    }

    /// Leaves the actor out of files and duplicates of its level.
    pub fn transient(self) -> Self {
        self.with(|request| request.transient = true)
    }
}

impl<T: IsA<Actor>> Default for SpawnParams<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for SpawnParams<T> {
    fn clone(&self) -> Self {
        SpawnParams { request: self.request.clone(), class: PhantomData }
    }
}

impl<T: UClass> fmt::Debug for SpawnParams<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpawnParams").field(&self.request).finish()
    }
}

type Apply = dyn Fn(&mut Objects, Obj<Actor>, &str) -> Result<(), Error> + Send + Sync;

/// A value for an `expose_on_spawn` property.
#[derive(Clone)]
pub(super) struct Exposed {
    path: String,
    check: fn(&Objects, Obj<Actor>, &str) -> Result<(), Error>,
    apply: Arc<Apply>,
}

impl Exposed {
    /// Tries the path on the object that is about to be copied.
    pub(super) fn check(&self, objects: &Objects, source: Obj<Actor>) -> Result<(), WorldError> {
        (self.check)(objects, source, &self.path)?;
        let Some(class) = objects.class_info_of(source) else { return Ok(()) };
        match self.property(class) {
            Some(property) if property.flags().contains(PropertyFlags::EXPOSE_ON_SPAWN) => Ok(()),
            found => Err(WorldError::NotExposed {
                class: class.name().into(),
                property: found.map_or(&*self.path, |property| property.name()).into(),
            }),
        }
    }

    /// The shortest start of the path that names a property, such as `Base.name`.
    pub(super) fn property<'a>(&self, class: &'a ClassInfo) -> Option<&'a PropertyInfo> {
        let ends = self.path.match_indices(['.', '[']).map(|(at, _)| at).chain([self.path.len()]);
        ends.into_iter().find_map(|end| class.property(&self.path[..end]))
    }

    pub(super) fn apply(&self, objects: &mut Objects, actor: Obj<Actor>) -> Result<(), Error> {
        (self.apply)(objects, actor, &self.path)
    }
}

impl fmt::Debug for Exposed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}
