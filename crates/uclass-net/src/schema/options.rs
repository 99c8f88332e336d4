//! The attributes that mark classes, properties and functions for replication.

use uclass_core::extend::Attribute;

/// Marks a property as replicated. It is what `#[uproperty(replicated(..))]` attaches, and the options
/// there are these methods.
///
/// ```
/// # use uclass_core::PropertyDefinition;
/// # use uclass_net::Replicated;
/// let gold = PropertyDefinition::new("gold", 0_u32).attribute(const { &Replicated::new().owner_only() });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Replicated {
    pub(crate) condition: Condition,
    pub(crate) step: Option<f64>,
    pub(crate) notify: Option<&'static str>,
}

impl Attribute for Replicated {}

/// Who is sent a property.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Condition {
    #[default]
    Always,
    OwnerOnly,
    SkipOwner,
    InitialOnly,
}

impl Condition {
    pub(crate) fn admits(self, is_owner: bool) -> bool {
        self != if is_owner { Condition::SkipOwner } else { Condition::OwnerOnly }
    }
}

impl Replicated {
    /// Every client that has the actor gets every change, exactly.
    pub const fn new() -> Self {
        Replicated { condition: Condition::Always, step: None, notify: None }
    }

    /// Only the client that owns the actor gets it.
    pub const fn owner_only(self) -> Self {
        Replicated { condition: Condition::OwnerOnly, ..self }
    }

    /// All clients but the actor's owner get it. The owner may write its own copy.
    pub const fn skip_owner(self) -> Self {
        Replicated { condition: Condition::SkipOwner, ..self }
    }

    /// A client gets it with the object, and never again.
    pub const fn initial_only(self) -> Self {
        Replicated { condition: Condition::InitialOnly, ..self }
    }

    /// Clients get each float in it rounded to a multiple of `step`. A smaller change sends nothing.
    pub const fn quantize(self, step: f64) -> Self {
        Replicated { step: Some(step), ..self }
    }

    /// A client calls the `#[ufunction]` of that name after the value has changed. It takes the old
    /// value, or nothing.
    pub const fn notify(self, function: &'static str) -> Self {
        Replicated { notify: Some(function), ..self }
    }
}

/// Marks an actor class and its subclasses as replicated. It is what `#[uclass(replicated(..))]`
/// attaches, and the options there are these methods.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ReplicatedClass {
    pub(crate) is_owner_only: bool,
    pub(crate) distance: Option<f32>,
    pub(crate) priority: f32,
    pub(crate) smoothing: Option<f32>,
}

impl Attribute for ReplicatedClass {}

impl Default for ReplicatedClass {
    fn default() -> Self {
        ReplicatedClass::new()
    }
}

impl ReplicatedClass {
    /// Its actors are relevant to all clients.
    pub const fn new() -> Self {
        ReplicatedClass { is_owner_only: false, distance: None, priority: 1.0, smoothing: None }
    }

    /// An actor is relevant only to the client that owns it.
    pub const fn owner_only(self) -> Self {
        ReplicatedClass { is_owner_only: true, ..self }
    }

    /// An actor becomes relevant within that distance of a client's viewer, and stays so for a tenth more.
    pub const fn distance(self, distance: f32) -> Self {
        ReplicatedClass { distance: Some(distance), ..self }
    }

    /// When the budget is short, an actor is sent that many times as often as one of the default, 1.
    pub const fn priority(self, priority: f32) -> Self {
        ReplicatedClass { priority, ..self }
    }

    /// On a client, an actor and its components glide to each new transform over that many seconds.
    pub const fn smoothing(self, seconds: f32) -> Self {
        ReplicatedClass { smoothing: Some(seconds), ..self }
    }
}

/// Marks a function as remote. It is what `#[ufunction(server)]` and its like attach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Remote {
    pub(crate) target: Target,
    pub(crate) is_reliable: bool,
}

impl Attribute for Remote {}

/// Where a remote function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Server,
    Client,
    Multicast,
}

impl Remote {
    /// It runs on the server, for the client that owns the actor.
    pub const SERVER: Remote = Remote { target: Target::Server, is_reliable: true };
    /// It runs on the client that owns the actor.
    pub const CLIENT: Remote = Remote { target: Target::Client, is_reliable: true };
    /// It runs on the server, and on each client that the actor is relevant to.
    pub const MULTICAST: Remote = Remote { target: Target::Multicast, is_reliable: true };

    /// A call is sent once. It does not run if it is lost, or a later call overtakes it.
    pub const fn unreliable(self) -> Self {
        Remote { is_reliable: false, ..self }
    }
}
