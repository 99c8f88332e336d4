//! Loading the server's levels from the client's own files, and having them enter and leave its world.

use std::collections::BTreeMap;
use std::task::Poll;

use uclass_actor::DestroyVeto;
use uclass_actor::prelude::*;
use uclass_actor::{NetRole, persist};
use uclass_asset::FileExt;
use uclass_asset::engine::{self, Loading, Remembered};
use uclass_asset::tools::normalise_path;
use uclass_core::extend::{Pinning, View};
use uclass_core::{Obj, Objects, Root};

use super::mirror::Mirror;
use crate::bytes::malformed;
use crate::directory::NetId;
use crate::messages::LevelSource;
use crate::{DisconnectReason, level_files};

/// How much of a load is done in one update, in units of about one object.
const WORK_PER_UPDATE: usize = 4096;

/// A level that is not in the world yet.
pub(super) struct Arrival {
    source: LevelSource,
    loading: Option<Loading<Level>>,
    /// The server has closed it, so its load is being taken back.
    is_cancelled: bool,
    /// Keeps the level once it is loaded.
    level: Option<Root<Level>>,
}

fn mismatch(source: &LevelSource, fault: impl std::fmt::Display) -> DisconnectReason {
    DisconnectReason::Mismatch(format!("the level `{}`: {fault}", source.file))
}

impl Mirror {
    pub(super) fn open_level(
        &mut self,
        objects: &mut Objects,
        id: NetId,
        source: LevelSource,
    ) -> Result<(), DisconnectReason> {
        if self.arrivals.contains_key(&id) || self.directory.level(id).is_some() {
            malformed("a level is opened twice")?;
        } else if !source.file.is_empty()
            && !objects.file_source().may_be_named(&normalise_path(&source.file))
        {
            return Err(mismatch(&source, "it is outside the client's files"));
        }
        let loading = (!source.file.is_empty())
            .then(|| Loading::start(objects, level_files::load(&source.file)));
        self.arrivals.insert(id, Arrival { source, loading, is_cancelled: false, level: None });
        Ok(())
    }

    /// Goes on with the loads, one after the other, and returns the levels that they have completed, each
    /// with whether it has the values that the server expects.
    pub(super) fn load_levels(
        &mut self,
        objects: &mut Objects,
    ) -> Result<Vec<(NetId, bool)>, DisconnectReason> {
        let (mut loaded, mut work) = (Vec::new(), 0);
        while let Some((&id, arrival)) =
            self.arrivals.iter_mut().find(|(_, arrival)| arrival.level.is_none())
        {
            let should_stop = &mut || {
                work += 1;
                work > WORK_PER_UPDATE
            };
            let outcome = match &mut arrival.loading {
                None => Ok(objects.create::<Level>()),
                Some(loading) => {
                    match loading.count_frame().then(|| loading.step(objects, should_stop)) {
                        Some(Poll::Ready(outcome)) => outcome.map(|loaded| loaded.root()),
                        _ => break,
                    }
                }
            };
            if arrival.is_cancelled {
                outcome.ok().map(|level| level.destroy(objects));
                self.arrivals.remove(&id);
                continue;
            }
            let level = outcome.map_err(|error| mismatch(&arrival.source, error))?;
            arrival.level = Some(level.root(objects));
            let actors = level_files::place(objects, level, arrival.source.offset);
            let expected = arrival.source.checksum;
            let found = arrival
                .loading
                .take()
                .map_or(expected, |_| level_files::checksum(objects, &mut self.layouts, &actors));
            if !level_files::have_same_actors(found, expected) {
                return Err(mismatch(
                    &arrival.source,
                    "the client's file has other replicated actors",
                ));
            }
            for &actor in actors.values() {
                if self.layouts.of_replicated(objects, actor).is_some() {
                    _ = actor.set_net_role(objects, NetRole::Proxy);
                    self.add_placed(objects, actor, id);
                }
            }
            self.directory.add_level(id, level, actors);
            loaded.push((id, found == expected));
        }
        Ok(loaded)
    }

    pub(super) fn enter_level(
        &mut self,
        objects: &mut Objects,
        id: NetId,
        is_persistent: bool,
    ) -> Result<(), DisconnectReason> {
        let Some(Arrival { source, level: Some(guard), .. }) = self.arrivals.remove(&id) else {
            return Ok(malformed("a level enters before it is loaded")?);
        };
        let (world, level) = (self.directory.world, guard.handle());
        self.relink(id);
        if is_persistent && source.file.is_empty() {
            level.destroy(objects);
            self.directory.add_level(id, world.persistent_level(objects), BTreeMap::new());
            return Ok(());
        }
        level.level_actors::<Actor>(objects).for_each(|actor| self.unsettle(actor));
        self.settle_around(objects, |mirror, objects| {
            // Without a keeper of levels, nothing else leads references from one level into another.
            if !persist::has_keeper(objects) {
                engine::Arrival::new(level, world).finish(objects, None, &|_, _| {});
            }
            _ = objects.rename(level, &*source.name);
            let entered = mirror.panic.catch(|| {
                if is_persistent {
                    let travellers: Vec<_> =
                        world.persistent_level(objects).level_actors(objects).collect();
                    world.travel(objects, level, &travellers)
                } else {
                    world.add_level(objects, level)
                }
            });
            entered.unwrap_or(Ok(())).unwrap_or_else(|error| mirror.report(&source.name, error));
            // Only now, or a keeper would move the actors by it again.
            _ = objects
                .view_mut(level, "offset", Pinning::Keep)
                .map(|offset| offset.assign(View::of(&source.offset)));
        })
    }

    pub(super) fn close_level(&mut self, objects: &mut Objects, id: NetId) {
        self.relink(id);
        if let Some(level) = self.directory.level(id) {
            let actors = level.level_actors::<Actor>(objects);
            // As when a level streams out, but the server does the remembering.
            let _guard = self.panic.catch(|| self.directory.world.remove_level(objects, level));
            if let Some(memory) = Remembered::of(objects, level) {
                Remembered::forget(objects, memory);
            }
            self.panic.catch(|| level.destroy(objects));
            actors.for_each(|actor| self.forget(actor));
        }
        self.drop_level(id);
    }

    fn drop_level(&mut self, id: NetId) {
        self.directory.remove_level(id);
        match self.arrivals.get_mut(&id) {
            Some(Arrival { loading: Some(loading), is_cancelled, .. }) => {
                loading.cancel();
                *is_cancelled = true;
            }
            _ => _ = self.arrivals.remove(&id),
        }
    }

    /// Ends all levels. The travellers wait in an empty one until the next has been loaded.
    pub(super) fn travel(&mut self, objects: &mut Objects, kept: &[NetId]) {
        self.arrivals
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.close_level(objects, id));
        let kept: Vec<_> = kept
            .iter()
            .filter_map(|&id| self.directory.actor(id))
            .filter(|actor| actor.is_valid(objects))
            .collect();
        let (world, empty) = (self.directory.world, objects.create::<Level>());
        let actors = world.actors::<Actor>(objects);
        // The travellers are covered again below.
        world.actors::<Actor>(objects).for_each(|actor| DestroyVeto::lift(objects, actor));
        let travelled = self.panic.catch(|| world.travel(objects, empty, &kept));
        travelled.unwrap_or(Ok(())).unwrap_or_else(|error| self.report("the next level", error));
        if let Some(veto) = &self.veto {
            kept.iter().for_each(|&actor| veto.cover(objects, actor));
        }
        for id in self.directory.level_ids() {
            self.relink(id);
            self.drop_level(id);
        }
        let kept: std::collections::BTreeSet<_> = kept.into_iter().collect();
        for actor in actors.filter(|actor| !kept.contains(actor)) {
            // One that is attached to a traveller has come along, but the server will send its own.
            if self.proxies.contains_key(&actor) {
                self.destroy(objects, actor);
            }
        }
    }

    pub(super) fn move_actor(
        &mut self,
        objects: &mut Objects,
        actor: Obj<Actor>,
        level: Obj<Level>,
    ) {
        self.relink_to(actor);
        self.directory.displace(actor);
        self.relink_to(actor);
        if let Err(error) = objects.reparent_unique(actor, level) {
            self.report(&objects.path(actor).unwrap_or_default(), error);
        }
    }
}
