//! Taking a client through the levels that come and go, and the actors that leave them.
//!
//! ```text
//! server:  Open ─────────────┐      Gone, Spawn for what play has changed ─ Enter ─ Spawn for the others
//! client:       loads it ─ Loaded                                            adds it to its world
//! ```

use std::collections::btree_map::Entry;

use super::peer::Peer;
use super::relevancy::Judge;
use super::replica::{Replica, Slot};
use super::scene::Scene;
use super::views::Stage;
use crate::directory::NetId;
use crate::messages::ToClient;

/// How far one client has come with one level.
pub(super) struct LevelView {
    phase: Phase,
    /// How many of the level's lost actors it has been told of.
    gone: usize,
}

enum Phase {
    Loading,
    Loaded,
    /// These placed actors are to be sent before it enters the client's world.
    Preparing(Vec<Slot>),
    Entered,
}

impl LevelView {
    pub(super) fn has_entered(&self) -> bool {
        matches!(self.phase, Phase::Entered)
    }

    pub(super) fn wait_for(&mut self, slot: Slot) {
        if let Phase::Preparing(slots) = &mut self.phase {
            slots.push(slot);
        }
    }
}

impl Peer {
    pub(super) fn has_entered(&self, level: NetId) -> bool {
        self.levels.get(&level).is_some_and(LevelView::has_entered)
    }

    /// Whether the client has come far enough with the actor's level to be sent the actor.
    pub(super) fn has_room_for(&self, replica: &Replica) -> bool {
        match self.levels.get(&replica.level).map(|level| &level.phase) {
            Some(Phase::Preparing(_)) => replica.is_placed(),
            phase => matches!(phase, Some(Phase::Entered)),
        }
    }

    /// Tells whether the client was loading that level. It may have been closed meanwhile.
    pub(super) fn note_loaded(&mut self, level: NetId) -> bool {
        let loading =
            self.levels.get_mut(&level).filter(|level| matches!(level.phase, Phase::Loading));
        loading.map(|level| level.phase = Phase::Loaded).is_some()
    }

    /// Tells the client of travels, and of actors and levels that have moved or gone.
    pub(super) fn follow_departures(&mut self, judge: Judge<'_>, scene: &Scene) {
        let persistent = scene.levels.first().map(|open| open.id);
        let has_travelled = std::mem::replace(&mut self.persistent, persistent)
            .is_some_and(|last| Some(last) != persistent);
        let mut kept = Vec::new();
        for &(slot, filed_in) in &scene.news.moved {
            let replica @ &Replica { id, level, .. } = &scene.replicas[slot];
            let is_known = self.views.get(slot).is_some_and(|view| view.is_known);
            let is_in_world = is_known && filed_in.is_none_or(|level| self.has_entered(level));
            if is_in_world && has_travelled {
                kept.push(id);
            } else if is_in_world && self.has_entered(level) {
                self.tell(&ToClient::Move { id, level });
            } else {
                self.hide(replica, slot);
                self.review(judge, scene, slot);
            }
        }
        if has_travelled {
            self.levels.clear();
            self.tell(&ToClient::Travel(kept));
        }
        if self.levels.len() != scene.levels.len()
            || scene.levels.iter().any(|open| !self.levels.contains_key(&open.id))
        {
            self.open_and_close(scene);
        }
        for open in &scene.levels {
            let Some(level) = self
                .levels
                .get_mut(&open.id)
                .filter(|level| !matches!(level.phase, Phase::Loading))
            else {
                continue;
            };
            for name in &open.gone[std::mem::replace(&mut level.gone, open.gone.len())..] {
                self.tell(&ToClient::Gone { level: open.id, name });
            }
        }
        for &slot in &scene.news.removed {
            self.away.remove(&scene.replicas[slot].id);
            match self.levels.contains_key(&scene.replicas[slot].level) {
                true => self.hide(&scene.replicas[slot], slot),
                false => _ = self.views.remove(slot),
            }
        }
    }

    fn open_and_close(&mut self, scene: &Scene) {
        let closed = self.levels.extract_if(.., |&id, _| scene.directory.level(id).is_none());
        for (id, _) in closed.collect::<Vec<_>>() {
            self.tell(&ToClient::Close(id));
        }
        for open in &scene.levels {
            if let Entry::Vacant(entry) = self.levels.entry(open.id) {
                entry.insert(LevelView { phase: Phase::Loading, gone: 0 });
                self.tell(&ToClient::Open(open.id, open.source.clone()));
            }
        }
    }

    /// Takes each level that the client has loaded as far as it can go.
    pub(super) fn follow_arrivals(&mut self, judge: Judge<'_>, scene: &Scene) {
        for (position, open) in scene.levels.iter().enumerate() {
            let is_persistent = position == 0;
            if let Some(LevelView { phase: phase @ Phase::Loaded, .. }) =
                self.levels.get_mut(&open.id)
            {
                *phase = Phase::Preparing(Vec::new());
                self.review_level(judge, scene, open.id);
            }
            // A client gets its persistent level by a travel, which would end the others.
            let is_its_turn = is_persistent || self.has_entered(scene.levels[0].id);
            let Some(level) = self.levels.get_mut(&open.id) else { continue };
            let Phase::Preparing(slots) = &mut level.phase else { continue };
            while slots
                .pop_if(|slot| {
                    self.views
                        .get(*slot)
                        .is_none_or(|view| view.is_known || view.stage == Stage::Shown)
                })
                .is_some()
            {}
            if slots.is_empty() && is_its_turn {
                level.phase = Phase::Entered;
                self.tell(&ToClient::Enter { level: open.id, is_persistent });
                self.review_level(judge, scene, open.id);
            }
        }
    }

    fn review_level(&mut self, judge: Judge<'_>, scene: &Scene, level: NetId) {
        let inside = scene.replicas.iter().filter(|(_, replica)| replica.level == level);
        inside.for_each(|(slot, _)| self.review(judge, scene, slot));
    }
}
