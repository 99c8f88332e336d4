//! The errors of worlds and actors, and the checks of arguments that many operations share.

use uclass_core::{Class, Error, IsA, Obj, Object, Objects, UClass};

use crate::handles::path_of;
use crate::{Transform, World};

/// Why a spawn or another operation on a world or an actor was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The store refused: a stale handle, an abstract class, a taken name, a value of the wrong
    /// type, or hooks nested too deep.
    #[error(transparent)]
    Object(#[from] Error),
    /// The object is in another world, or in none.
    #[error("`{object}` is not in the world `{world}`")]
    #[non_exhaustive]
    NotInWorld {
        /// The object's path.
        object: String,
        /// The world's path.
        world: String,
    },
    /// The actor or level is in a world already.
    #[error("`{object}` is already in a world")]
    #[non_exhaustive]
    AlreadyInWorld {
        /// Its path.
        object: String,
    },
    /// The world is ending or travelling, the level is leaving it, or the actor is being destroyed.
    #[error("`{object}` is being torn down")]
    #[non_exhaustive]
    TornDown {
        /// Its path.
        object: String,
    },
    /// The transform has a number that is not finite, or a rotation that is not of unit length.
    #[error("{reason}: {transform:?}")]
    #[non_exhaustive]
    InvalidTransform {
        /// The transform.
        transform: Transform,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A length of time is negative or not finite, or a period is zero.
    #[error("{seconds} seconds cannot be {what}")]
    #[non_exhaustive]
    InvalidTime {
        /// What the time was for.
        what: &'static str,
        /// The time.
        seconds: f32,
    },
    /// A spawn gave a value to a property that is not `expose_on_spawn`.
    #[error(
        "`{class}.{property}` is not exposed: mark it `#[uproperty(expose_on_spawn)]`, or in a file `expose_on_spawn = true`"
    )]
    #[non_exhaustive]
    NotExposed {
        /// The class being spawned.
        class: String,
        /// The property.
        property: String,
    },
    /// The place is taken, and the collision handling does not allow spawning anyway.
    #[error("cannot spawn a `{class}` at {location:?}: the place is blocked")]
    #[non_exhaustive]
    Blocked {
        /// The class being spawned.
        class: String,
        /// Where its root would have been.
        location: [f32; 3],
    },
    /// A hook or a listener destroyed the new actor or component before it was handed over.
    #[error("the new `{class}` was destroyed while it was starting up")]
    #[non_exhaustive]
    Destroyed {
        /// Its class.
        class: String,
    },
    /// A scene component would be attached to itself or to one of its descendants.
    #[error("cannot attach `{child}` to `{parent}`: it would be its own ancestor")]
    #[non_exhaustive]
    AttachmentCycle {
        /// The path of the component being attached.
        child: String,
        /// The path of its new parent.
        parent: String,
    },
    /// An object would have to tick after itself.
    #[error("tick prerequisites would form a cycle: {}", .chain.join(" after "))]
    #[non_exhaustive]
    PrerequisiteCycle {
        /// The paths around the cycle, with the first repeated at the end.
        chain: Vec<String>,
    },
    /// The object is in no state for this operation.
    #[error("cannot {action} `{object}`: {reason}")]
    #[non_exhaustive]
    Refused {
        /// What was asked.
        action: &'static str,
        /// The object's path.
        object: String,
        /// Why it cannot be done.
        reason: String,
    },
}

impl WorldError {
    #[cold]
    pub(crate) fn not_in(objects: &Objects, object: Obj<impl UClass>, world: Obj<World>) -> Self {
        match objects.try_get(object) {
            Ok(_) => WorldError::NotInWorld {
                object: path_of(objects, object),
                world: path_of(objects, world),
            },
            Err(error) => error.into(),
        }
    }

    #[cold]
    pub(crate) fn destroyed(objects: &Objects, class: Class<impl IsA<Object>>) -> Self {
        let info = objects.class_info(class.upcast());
        WorldError::Destroyed {
            class: info.map_or_else(|| class.to_string(), |info| info.name().into()),
        }
    }

    #[cold]
    pub(crate) fn torn_down(objects: &Objects, object: Obj<impl UClass>) -> Self {
        WorldError::TornDown { object: path_of(objects, object) }
    }

    #[cold]
    pub(crate) fn refused(
        objects: &Objects,
        action: &'static str,
        object: Obj<impl UClass>,
        reason: &str,
    ) -> Self {
        WorldError::Refused { action, object: path_of(objects, object), reason: reason.into() }
    }
}

pub(crate) fn check_time(what: &'static str, seconds: f32) -> Result<(), WorldError> {
    let valid = seconds.is_finite() && seconds >= 0.0;
    valid.then_some(()).ok_or(WorldError::InvalidTime { what, seconds })
}

/// Fails for a null or stale handle, and for a template.
pub(crate) fn check_instance(
    objects: &mut Objects,
    object: Obj<impl UClass>,
) -> Result<(), WorldError> {
    Ok(objects.try_get_mut(object).map(drop)?)
}
