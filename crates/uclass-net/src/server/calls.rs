//! The server's side of remote calls: sending its own when a client can run them, and checking a client's.

use std::collections::BTreeSet;
use std::sync::Arc;

use uclass_actor::Actor;
use uclass_asset::FileExt;
use uclass_core::{Obj, Objects};

use super::peer::Peer;
use super::relevancy::Judge;
use super::replica::{Slot, Work};
use super::scene::Scene;
use crate::bytes::{Decoded, malformed};
use crate::calls::{Outbound, decode_arguments};
use crate::channel::Lane;
use crate::directory::{NetId, Reference, actor_of, descend};
use crate::messages::{Call, ToClient};
use crate::schema::Target;
use crate::session::{owning_client, run_here};
use crate::state::Restore;
use crate::{ClientId, DisconnectReason};

/// How many calls can wait for one client to get their actors.
const MAX_HELD_CALLS: usize = 16 << 10;

/// A call of the server's, for all the clients that it goes to.
pub(super) struct Encoded {
    actor: (Slot, NetId),
    /// `None` for a multicast.
    only_to: Option<ClientId>,
    is_reliable: bool,
    message: Vec<u8>,
    /// The replicated actors and the levels that its arguments refer to.
    actors: Vec<(Slot, NetId)>,
    levels: Vec<NetId>,
}

#[derive(PartialEq, Eq)]
enum Presence {
    There,
    Coming,
    Never,
}

impl Scene {
    /// To be called after the scan. It gives nothing for a call that no client can get.
    pub(super) fn encode(&mut self, objects: &Objects, call: &Outbound) -> Option<Arc<Encoded>> {
        let mut removed = self.news.removed.iter();
        let slot = self
            .members
            .get(&call.actor.upcast())
            .or_else(|| removed.find(|&&slot| self.replicas[slot].actor == call.actor));
        let Some(&slot) = slot else {
            let reason =
                "its actor's class is not `replicated`, or the actor's spawn is unfinished";
            self.errors
                .extend(call.actor.is_valid(objects).then(|| call.error(objects, reason.into())));
            return None;
        };
        let replica = &mut self.replicas[slot];
        if std::mem::take(&mut replica.is_pristine) {
            self.news.to_review.push(slot);
        }
        let actor = (slot, replica.id);
        let encoded =
            call.encode(objects, &self.directory, actor.1, |call| ToClient::Call(call).to_bytes());
        let (message, references) = encoded.map_err(|error| self.errors.push(error)).ok()?;
        let (mut actors, mut levels) = (Vec::new(), Vec::new());
        for reference in references {
            let found = self.directory.find(objects, &reference, Obj::null());
            let slot = found.and_then(|found| self.members.get(&found));
            actors.extend(slot.map(|&slot| (slot, self.replicas[slot].id)));
            levels.extend(reference.id().filter(|_| matches!(reference, Reference::Placed(..))));
        }
        let only_to = call.owner.filter(|_| call.remote.target == Target::Client);
        Some(Arc::new(Encoded {
            actor,
            only_to,
            is_reliable: call.remote.is_reliable,
            message,
            actors,
            levels,
        }))
    }
}

impl Peer {
    /// Sends the calls that the client can run, and holds the reliable ones that it can run later.
    pub(super) fn send_calls(
        &mut self,
        judge: Judge<'_>,
        scene: &mut Scene,
        calls: &[Arc<Encoded>],
    ) -> Result<(), DisconnectReason> {
        let id = self.id;
        let own =
            calls.iter().filter(|call| call.only_to.is_none_or(|client| client == id)).cloned();
        // Unreliable calls leave half of the budget for the rest.
        let (floor, mut waiting) =
            (self.budget.map_or(0.0, |_| self.channel.allowance() / 2.0), BTreeSet::new());
        for call in std::mem::take(&mut self.held).into_iter().chain(own) {
            let presence = match waiting.contains(&call.actor) {
                true => Presence::Coming,
                false => self.presence(judge, scene, call.actor),
            };
            if presence == Presence::Never {
                continue;
            }
            let is_on_its_way = |level: &NetId| {
                scene.directory.level(*level).is_some() && !self.has_entered(*level)
            };
            let must_wait = presence == Presence::Coming
                || call.is_reliable
                    && (call.levels.iter().any(is_on_its_way)
                        || call
                            .actors
                            .iter()
                            .any(|&actor| self.presence(judge, scene, actor) == Presence::Coming));
            match (call.is_reliable, must_wait) {
                (true, true) => {
                    waiting.insert(call.actor);
                    self.held.push(call);
                    continue;
                }
                (true, false) => _ = self.channel.lane(Lane::Control).push(&call.message),
                (false, false) if self.channel.allowance() > floor => {
                    self.channel.send_call(&call.message)
                }
                (false, _) => continue,
            }
            scene.tally.count_sent(scene.replicas[call.actor.0].class, call.message.len());
        }
        if self.held.len() > MAX_HELD_CALLS { Err(DisconnectReason::Overwhelmed) } else { Ok(()) }
    }

    /// Whether the client will have the actor when it reads the next message. One that is waiting for
    /// its turn is sent now.
    fn presence(
        &mut self,
        judge: Judge<'_>,
        scene: &mut Scene,
        (slot, id): (Slot, NetId),
    ) -> Presence {
        if scene.replicas.get(slot).is_none_or(|replica| replica.id != id) {
            return Presence::Never;
        }
        self.review(judge, scene, slot);
        self.spawn(judge.objects, scene, slot, false);
        let replica = &scene.replicas[slot];
        let is_in_world = !replica.is_placed() || self.has_entered(replica.level);
        match self.views.get(slot) {
            Some(view) if view.is_known && is_in_world => Presence::There,
            _ if replica.work == Work::Remove => Presence::Never,
            None if replica.is_pristine && is_in_world => Presence::There,
            None if !self.is_relevant(judge, scene, slot) => Presence::Never,
            _ => Presence::Coming,
        }
    }

    /// Runs a client's call. The inner error is for one that an honest client could have made, such as
    /// just after it has lost the actor.
    pub(super) fn run_call(
        &self,
        objects: &mut Objects,
        scene: &mut Scene,
        call: &Call<'_>,
    ) -> Decoded<Result<(), String>> {
        let is_its_own = |&actor: &Obj<Actor>| {
            owning_client(objects, actor) == Some(self.id) && self.sees(scene, actor)
        };
        let actor = scene.directory.actor(call.actor).filter(is_its_own);
        let object = actor.and_then(|actor| descend(objects, actor, call.path));
        let Some((object, layout)) =
            object.and_then(|object| Some((object, scene.layouts.of(objects, object)?)))
        else {
            return Ok(Err("it owns no such object".into()));
        };
        let function =
            usize::try_from(call.function).ok().and_then(|number| layout.functions.get(number));
        let Some(function) = function.filter(|function| function.remote.target == Target::Server)
        else {
            return malformed("a call is of no server function");
        };
        let find = &mut |objects: &mut Objects, reference: &Reference| {
            self.find_seen(objects, scene, reference)
        };
        let mut restore = Restore::from_client(objects, find);
        let arguments = decode_arguments(call.arguments, &function.parameters, &mut restore)?;
        let outcome = match restore.refusal {
            Some(refusal) => Err(refusal),
            None => run_here(objects, object, &function.name, &arguments)
                .map_err(|error| error.to_string()),
        };
        Ok(outcome.map_err(|reason| format!("`{}.{}`: {reason}", layout.class, function.name)))
    }

    /// Whether the client has the actor as the server does. An actor that is not replicated is its file's.
    pub(super) fn sees(&self, scene: &Scene, actor: Obj<Actor>) -> bool {
        match scene.members.get(&actor.upcast()).filter(|&&slot| !scene.replicas[slot].is_pristine)
        {
            Some(&slot) => self.views.get(slot).is_some_and(|view| view.is_known),
            None => {
                scene.directory.place_of(actor).is_some_and(|(level, _)| self.has_entered(level))
            }
        }
    }

    /// What a client's reference leads to, unless the client cannot know of that.
    fn find_seen(&self, objects: &Objects, scene: &Scene, reference: &Reference) -> Option<Obj> {
        const LONGEST_PATH: usize = 512;
        if let Reference::Asset(path) = reference {
            let is_loaded =
                |(file, _): (&str, &str)| objects.files().iter().any(|loaded| loaded == file);
            let is_of_class = || {
                objects
                    .classes()
                    .any(|class| path.strip_prefix("/classes/") == Some(class.qualified_name()))
            };
            if path.len() > LONGEST_PATH
                || !path.split_once('#').map_or_else(is_of_class, is_loaded)
            {
                return None;
            }
            return scene.directory.find(objects, reference, Obj::null());
        }
        let found = scene.directory.find(objects, reference, Obj::null())?;
        actor_of(objects, found).is_none_or(|actor| self.sees(scene, actor)).then_some(found)
    }
}
