//! What game code can ask and do, wherever it runs.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::take;
use std::sync::{Arc, Weak};

use uclass_actor::{Actor, ObjWorldExt, World};
use uclass_core::extend::{Column, OwnedValue, View, retype};
use uclass_core::{Context, Error, Obj, Objects, Property, Role, This, UClass, Value};

use crate::NetError;
use crate::calls::Outbound;
use crate::channel::Side;
use crate::directory::{actor_of, locate};
use crate::schema::{Remote, Target};

/// The number by which a server and its transport know a client.
#[derive(Property, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Beside a world that has a server or a client: what its game code has asked of that.
pub(crate) struct Session {
    side: Side,
    /// The session is over when its server or client is dropped.
    lease: Weak<()>,
    calls: Vec<Outbound>,
    /// The call that has arrived or been routed, and is about to run.
    admitted: Option<(Obj, String)>,
    /// The remote functions whose bodies have started on the server. Some may have returned since.
    running: Vec<Running>,
    /// The actors that have been given to each client. Some may have been destroyed since.
    pub(crate) given: BTreeMap<ClientId, Vec<Obj<Actor>>>,
    /// The actors that have been given or taken away since the last update.
    regiven: Vec<Obj<Actor>>,
}

impl Column for Session {}

struct Running {
    call: (Obj, &'static str),
    /// The class that has this body.
    class: TypeId,
    lease: Weak<()>,
}

/// Beside an actor that belongs to a client. In a client's world, only its own have one.
pub(crate) struct Given(pub(crate) ClientId);

impl Column for Given {}

/// Beside a client's copy of a placed actor, while the server sends it nothing of that.
pub(crate) struct OutOfDate;

impl Column for OutOfDate {}

impl Session {
    /// Starts the world's session, which lasts while the result does.
    pub(crate) fn start(
        objects: &mut Objects,
        world: Obj<World>,
        side: Side,
    ) -> Result<Arc<()>, NetError> {
        if Session::side_of(objects, world).is_some() {
            return Err(NetError::WorldTaken);
        }
        let (lease, (calls, admitted, running, given, regiven)) =
            (Arc::new(()), Default::default());
        let session = Session {
            side,
            lease: Arc::downgrade(&lease),
            calls,
            admitted,
            running,
            given,
            regiven,
        };
        let last = objects
            .insert_column(world, session)
            .map_err(|_| NetError::NotInWorld(format!("{world:?}")))?;
        for actor in last.into_iter().flat_map(|last| last.given.into_values().flatten()) {
            objects.remove_column::<Given>(actor);
        }
        Ok(lease)
    }

    /// Takes the calls that game code has made, and the actors that it has given or taken away.
    pub(crate) fn take_requests(
        objects: &mut Objects,
        world: Obj<World>,
    ) -> (Vec<Outbound>, Vec<Obj<Actor>>) {
        let session = objects.column_mut::<Session>(world);
        session
            .map(|session| (take(&mut session.calls), take(&mut session.regiven)))
            .unwrap_or_default()
    }

    fn side_of(objects: &Objects, world: Obj<World>) -> Option<Side> {
        let session = objects.column::<Session>(world)?;
        (session.lease.strong_count() > 0).then_some(session.side)
    }
}

/// The actor, its owner, that one's owner and so on, as far as any game nests them.
pub(crate) fn owners(objects: &Objects, actor: Obj<Actor>) -> impl Iterator<Item = Obj<Actor>> {
    const LONGEST_CHAIN: usize = 32;
    let owner =
        |&actor: &Obj<Actor>| Some(objects.get(actor)?.owner).filter(|owner| !owner.is_null());
    std::iter::successors(Some(actor), owner).take(LONGEST_CHAIN)
}

pub(crate) fn owning_client(objects: &Objects, actor: Obj<Actor>) -> Option<ClientId> {
    owners(objects, actor).find_map(|owner| objects.column::<Given>(owner)).map(|given| given.0)
}

mod sealed {
    pub trait Sealed {}

    impl<T> Sealed for super::Obj<T> {}
}

/// The questions and requests of networked code, on the handle of an actor or of anything inside one.
///
/// They work in any world, so the same code runs standalone, on a server and on a client.
pub trait NetExt: Copy + sealed::Sealed {
    /// Whether this side decides what happens in the object's world, which is so everywhere but on a client.
    fn has_authority(self, cx: &(impl Context + ?Sized)) -> bool;

    /// Whether the object belongs to the player at this machine: on a client, whether that owns it, and
    /// elsewhere, whether no client does.
    fn is_locally_owned(self, cx: &(impl Context + ?Sized)) -> bool;

    /// The client that has been given the object's actor, or else that actor's `owner`, and so on. A
    /// client knows this only of its own.
    fn owning_client(self, cx: &(impl Context + ?Sized)) -> Option<ClientId>;

    /// Whether the object is in a client's copy of a placed actor that has stopped being relevant, or
    /// that the viewer has come near and the server has elsewhere. Do not show such a copy.
    fn is_out_of_date(self, cx: &(impl Context + ?Sized)) -> bool;

    /// Gives the object's actor to a client, or takes it back. It is taken back when the client leaves.
    ///
    /// # Errors
    /// If the object is in no actor of a world, or that is a client's world.
    fn set_owning_client(
        self,
        cx: &mut (impl Context + ?Sized),
        client: Option<ClientId>,
    ) -> Result<(), NetError>;

    /// Calls a function by name, wherever its [`Remote`] attribute says. It is for functions that are not
    /// written in Rust: a `#[ufunction]` goes there however it is called.
    ///
    /// # Errors
    /// As [`Objects::call_function`]. A call that has the wrong arguments is not sent.
    fn call_remote(
        self,
        cx: &mut (impl Context + ?Sized),
        function: &str,
        arguments: &[Value],
    ) -> Result<(), Error>;
}

impl<T: UClass> NetExt for Obj<T> {
    fn has_authority(self, cx: &(impl Context + ?Sized)) -> bool {
        Session::side_of(cx.objects(), self.world(cx)) != Some(Side::Client)
    }

    fn is_locally_owned(self, cx: &(impl Context + ?Sized)) -> bool {
        self.owning_client(cx).is_none() == self.has_authority(cx)
    }

    fn owning_client(self, cx: &(impl Context + ?Sized)) -> Option<ClientId> {
        let objects = cx.objects();
        let actor = actor_of(objects, retype(self))?;
        match Session::side_of(objects, actor.world(objects))? {
            Side::Server => owning_client(objects, actor),
            Side::Client => objects.column::<Given>(actor).map(|given| given.0),
        }
    }

    fn is_out_of_date(self, cx: &(impl Context + ?Sized)) -> bool {
        let objects = cx.objects();
        actor_of(objects, retype(self))
            .is_some_and(|actor| objects.column::<OutOfDate>(actor).is_some())
    }

    fn set_owning_client(
        self,
        cx: &mut (impl Context + ?Sized),
        client: Option<ClientId>,
    ) -> Result<(), NetError> {
        give(cx.objects_mut(), retype(self), client)
    }

    fn call_remote(
        self,
        cx: &mut (impl Context + ?Sized),
        function: &str,
        arguments: &[Value],
    ) -> Result<(), Error> {
        call_by_name(cx.objects_mut(), retype(self), function, arguments)
    }
}

/// Whether this side decides what happens in the world of a hook's object: [`NetExt::has_authority`].
pub fn has_authority<T: UClass>(this: &This<T>) -> bool {
    this.handle().has_authority(this)
}

pub(crate) fn give(
    objects: &mut Objects,
    object: Obj,
    client: Option<ClientId>,
) -> Result<(), NetError> {
    let world = object.world(objects);
    let path = || objects.path(object).unwrap_or_else(|| format!("{object:?}"));
    let actor = actor_of(objects, object)
        .filter(|_| !world.is_null())
        .ok_or_else(|| NetError::NotInWorld(path()))?;
    match Session::side_of(objects, world) {
        Some(Side::Client) => return Err(NetError::NoAuthority(path())),
        None => return Ok(()),
        Some(Side::Server) => {}
    }
    let last = objects.remove_column::<Given>(actor).map(|given| given.0);
    let listed = |session: &mut Session, client| session.given.get_mut(&client).map(take);
    for affected in last.into_iter().chain(client) {
        let mut actors = objects
            .column_mut(world)
            .and_then(|session| listed(session, affected))
            .unwrap_or_default();
        actors.retain(|&other| other != actor && other.is_valid(objects));
        actors.extend((Some(affected) == client).then_some(actor));
        objects.column_mut::<Session>(world).map(|session| match actors.is_empty() {
            true => session.given.remove(&affected),
            false => session.given.insert(affected, actors),
        });
    }
    client.map(|client| objects.insert_column(actor, Given(client)));
    if let Some(session) = objects.column_mut::<Session>(world) {
        session.regiven.push(actor);
    }
    Ok(())
}

fn call_by_name(
    objects: &mut Objects,
    object: Obj,
    function: &str,
    arguments: &[Value],
) -> Result<(), Error> {
    objects.check_call(object, function, arguments)?;
    let parameters = objects.class_info_of(object).and_then(|class| class.function(function));
    let typed = parameters.into_iter().flat_map(|function| function.parameters()).zip(arguments);
    let typed = typed.map(|(parameter, argument)| {
        let value = OwnedValue::build(parameter.ty(), |target| target.set_value(argument, objects));
        value.map_err(|misfit| misfit.at(parameter.name()))
    });
    let typed = typed.collect::<Result<Vec<_>, _>>()?;
    let views = Vec::from_iter(typed.iter().map(OwnedValue::view));
    if session_of(objects, object).is_none_or(|at| route(objects, at, object, function, &views)) {
        run_here(objects, object, function, arguments)?;
    }
    Ok(())
}

/// Runs a function on this side, even if it is remote.
pub(crate) fn run_here(
    objects: &mut Objects,
    object: Obj,
    function: &str,
    arguments: &[Value],
) -> Result<(), Error> {
    let world = object.world(objects);
    let admit = |objects: &mut Objects, call| {
        objects.column_mut::<Session>(world).map(|session| session.admitted = call)
    };
    admit(objects, Some((object, function.into())));
    let outcome = objects.call_function(object, function, arguments);
    admit(objects, None);
    outcome.map(drop)
}

/// Held while the body of a remote function runs. On a server it keeps the call listed as running.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Lease {
    _listed: Option<Arc<()>>,
}

/// The first statement of each remote function: it sends the call if need be, and gives `None` unless
/// the body is to run here.
#[doc(hidden)]
pub fn runs_here<T: UClass>(
    this: &mut This<T>,
    function: &'static str,
    arguments: &[View<'_>],
) -> Option<Lease> {
    let (object, class) = (retype(this.handle()), TypeId::of::<T>());
    let (objects, call) = (this.objects_mut(), (object, function));
    let Some(at @ (world, side)) = session_of(objects, object) else {
        return Some(Lease::default());
    };
    if side != Side::Server {
        return route(objects, at, object, function, arguments).then(Lease::default);
    }
    let running = &mut objects.column_mut::<Session>(world)?.running;
    running.retain(|other| other.lease.strong_count() > 0);
    // A subclass's function that calls its base's has been sent, and makes that call on each side.
    if running.iter().any(|other| other.call == call && other.class != class) {
        return Some(Lease::default());
    }
    let lease = Arc::new(());
    running.push(Running { call, class, lease: Arc::downgrade(&lease) });
    route(objects, at, object, function, arguments).then_some(Lease { _listed: Some(lease) })
}

/// The object's world and its side, unless that is standalone.
fn session_of(objects: &Objects, object: Obj) -> Option<(Obj<World>, Side)> {
    let world = object.world(objects);
    Some((world, Session::side_of(objects, world)?))
}

fn route(
    objects: &mut Objects,
    (world, side): (Obj<World>, Side),
    object: Obj,
    function: &str,
    arguments: &[View<'_>],
) -> bool {
    let is_this_call =
        |(admitted, name): &mut (Obj, String)| *admitted == object && name == function;
    if objects
        .column_mut::<Session>(world)
        .and_then(|session| session.admitted.take_if(is_this_call))
        .is_some()
    {
        return true;
    }
    let Some(class) = objects.class_info_of(object) else { return true };
    let Some(&remote) =
        class.function(function).and_then(|function| function.attribute::<Remote>())
    else {
        return true;
    };
    let (is_sent, runs_here) = match (side, remote.target) {
        (Side::Client, Target::Server) => (true, false),
        (Side::Server, Target::Multicast) => (true, true),
        (Side::Server, Target::Client) => {
            let is_owned = object.owning_client(objects).is_some();
            (is_owned, !is_owned && objects.role() != Role::Server)
        }
        _ => (false, true),
    };
    if is_sent && let Some((actor, path)) = locate(objects, object) {
        let call = Outbound::new(objects, actor, path, class, function, remote, arguments);
        if let Some(session) = objects.column_mut::<Session>(world) {
            session.calls.push(call);
        }
    }
    runs_here
}
