//! Spending a client's budget on spawns, updates and large messages.

use super::peer::Peer;
use super::replica::Slot;
use super::scene::Scene;
use super::views::Stage;
use crate::channel::Lane;
use crate::directory::name_of;
use crate::limits::MAX_CHUNK_BYTES;
use crate::messages::{Spawn, ToClient};
use crate::state::patch::{self, Base};
use crate::state::{Image, Tick};

/// A longer message goes in the bulk lane.
const MAX_CONTROL_BYTES: usize = 8 << 10;
/// While a lane has more than this that it has not sent, no actor's state is added to it.
const MAX_UNSENT_BYTES: usize = 32 << 10;
/// How much more often a client is sent its own actors, when the budget is short.
const OWNERS_PRIORITY: f32 = 4.0;

impl Peer {
    #[inline]
    pub(super) fn queue_update(&mut self, slot: Slot, priority: f32, now: Tick) {
        if let Some(view) =
            self.views.get_mut(slot).filter(|view| !view.is_queued && view.stage == Stage::Shown)
        {
            view.is_queued = true;
            self.updates.push(
                slot,
                if view.is_owner { priority * OWNERS_PRIORITY } else { priority },
                now,
            );
        }
    }

    /// Acts on the packets that have arrived or been lost.
    pub(super) fn follow_up(&mut self, scene: &Scene) {
        for (cargo, has_arrived) in std::mem::take(&mut self.channel.fates) {
            for slot in cargo.updates {
                let Some(view) = self.views.get_mut(slot).filter(|view| view.since <= cargo.tick)
                else {
                    continue;
                };
                if has_arrived {
                    view.base = view.base.max(cargo.tick);
                } else if view.sent == cargo.tick {
                    self.queue_update(slot, scene.replicas[slot].options.priority, scene.tick);
                }
            }
        }
        while let Some((_, slot, tick)) =
            self.bulk.pop_front_if(|(end, ..)| self.channel.lane(Lane::Bulk).has_arrived(*end))
        {
            let is_wanted = self
                .views
                .get(slot)
                .is_some_and(|view| view.stage == Stage::InBulk && view.sent == tick);
            let position = self.tell(&ToClient::Bulk { is_wanted });
            if is_wanted {
                self.note_reliable(slot, tick, position);
                self.queue_update(slot, scene.replicas[slot].options.priority, scene.tick);
            }
        }
        if !self.parked.is_empty()
            && !self.is_clogged(Lane::Control)
            && !self.is_clogged(Lane::Bulk)
        {
            for slot in std::mem::take(&mut self.parked) {
                let Some(view) = self.views.get(slot) else { continue };
                let queue =
                    if view.stage == Stage::Wanted { &mut self.spawns } else { &mut self.updates };
                queue.push(slot, scene.replicas[slot].options.priority, scene.tick);
            }
        }
    }

    /// Updates, the control lane and the bulk lane each get a third of the budget, and then what the
    /// others have left. They take turns to go first, in case a third is less than one message.
    pub(super) fn send(&mut self, objects: &uclass_core::Objects, scene: &mut Scene) {
        let share = self.channel.allowance() / 3.0;
        if self.budget.is_some() {
            self.spawns.sort(scene.tick);
            self.updates.sort(scene.tick);
        }
        for turn in 0..6 {
            let floor = if turn < 3 && self.budget.is_some() {
                (self.channel.allowance() - share).max(0.0)
            } else {
                0.0
            };
            match (scene.tick + turn) % 3 {
                0 => self.send_updates(scene, floor),
                1 => self.send_control(objects, scene, floor),
                _ => self.channel.send_segments(Lane::Bulk, floor),
            }
        }
    }

    fn send_control(&mut self, objects: &uclass_core::Objects, scene: &mut Scene, floor: f64) {
        while self.channel.allowance() > floor {
            // A spawn is written as late as can be, so that it is fresh and holds up no call.
            while self.channel.lane(Lane::Control).unsent() < MAX_CHUNK_BYTES
                && let Some(slot) = self.spawns.pop()
            {
                self.spawn(objects, scene, slot, true);
            }
            self.channel.send_segments(Lane::Control, floor);
            if self.spawns.is_empty() || self.channel.lane(Lane::Control).unsent() > 0 {
                return;
            }
        }
    }

    /// Sends an actor whole, if its view still wants that.
    pub(super) fn spawn(
        &mut self,
        objects: &uclass_core::Objects,
        scene: &mut Scene,
        slot: Slot,
        may_wait: bool,
    ) {
        let Some(view) = self.views.get(slot).filter(|view| view.stage == Stage::Wanted) else {
            return;
        };
        let (is_owner, tick, replica) = (view.is_owner, scene.tick, &mut scene.replicas[slot]);
        let archetype = &scene.archetypes[replica.archetype];
        if self.archetypes.insert(replica.archetype) {
            let mut tree = Vec::new();
            patch::write(&archetype.tree, Base::Nothing, true, &mut tree);
            self.tell(&ToClient::Archetype {
                number: replica.archetype as u64,
                origin: archetype.origin.clone(),
                tree: &tree,
            });
        }
        let patch = scene.patches.get(replica, tick, Base::Tree(&archetype.tree), is_owner);
        if may_wait && patch.len() > MAX_CONTROL_BYTES && self.is_clogged(Lane::Bulk) {
            return self.parked.push(slot);
        }
        let place = scene.directory.place_of(replica.actor);
        let name =
            place.map_or_else(|| name_of(objects, replica.actor.upcast()), |(_, name)| name.into());
        let suffix = name.strip_prefix(archetype.origin.short_name());
        let is_lost = |path: &&str| {
            Image::parts_of(&replica.image.root)
                .is_ok_and(|parts| !parts.contains_key(path.as_bytes()))
        };
        let spawn = ToClient::Spawn(Spawn {
            id: replica.id,
            tick,
            archetype: replica.archetype as u64,
            level: replica.level,
            is_owner,
            is_placed: replica.is_placed(),
            is_named_by_class: suffix.is_some(),
            name: suffix.unwrap_or(&name),
            lost_parts: replica
                .filed_parts
                .iter()
                .flatten()
                .map(String::as_str)
                .filter(is_lost)
                .collect(),
            patch,
        });
        let spawn = spawn.to_bytes();
        scene.tally.count_sent(replica.class, spawn.len());
        if let Some(view) = self.views.get_mut(slot) {
            view.since = tick;
        }
        self.send_reliably(slot, tick, &spawn);
    }

    fn send_updates(&mut self, scene: &mut Scene, floor: f64) {
        let tick = scene.tick;
        while self.channel.allowance() > floor
            && let Some(slot) = self.updates.pop()
        {
            let Some(view) = self.views.get_mut(slot).filter(|view| view.is_queued) else {
                continue;
            };
            view.is_queued = false;
            let replica = &mut scene.replicas[slot];
            let patch = scene.patches.get(replica, tick, Base::Tick(view.base), view.is_owner);
            if patch.is_empty() {
                continue;
            }
            let is_small = patch.len() <= MAX_CHUNK_BYTES;
            if is_small && self.channel.lane(Lane::Control).has_arrived(view.prerequisite) {
                view.sent = tick;
                self.channel.send_update(tick, replica.id, patch, slot);
            } else if self.is_clogged(if patch.len() > MAX_CONTROL_BYTES {
                Lane::Bulk
            } else {
                Lane::Control
            }) {
                if let Some(view) = self.views.get_mut(slot) {
                    view.is_queued = true;
                }
                self.parked.push(slot);
                continue;
            } else {
                let update = ToClient::Update { id: replica.id, tick, patch };
                // If this one became the prerequisite, an actor that keeps changing would never leave the lane.
                match is_small {
                    true => _ = self.tell(&update),
                    false => self.send_reliably(slot, tick, &update.to_bytes()),
                }
                self.channel.send_segments(Lane::Control, floor);
            }
            scene.tally.count_sent(replica.class, patch.len());
        }
    }

    fn is_clogged(&mut self, lane: Lane) -> bool {
        self.channel.lane(lane).unsent() > MAX_UNSENT_BYTES
    }

    /// A large message takes effect at its place in the control lane, which it gets once all of it has arrived.
    fn send_reliably(&mut self, slot: Slot, tick: Tick, message: &[u8]) {
        if message.len() <= MAX_CONTROL_BYTES {
            let position = self.channel.lane(Lane::Control).push(message);
            self.note_reliable(slot, tick, position);
        } else if let Some(view) = self.views.get_mut(slot) {
            (view.stage, view.sent) = (Stage::InBulk, tick);
            self.bulk.push_back((self.channel.lane(Lane::Bulk).push(message), slot, tick));
        }
    }

    fn note_reliable(&mut self, slot: Slot, tick: Tick, position: u64) {
        if let Some(view) = self.views.get_mut(slot) {
            (view.stage, view.is_known) = (Stage::Shown, true);
            (view.base, view.sent, view.prerequisite) = (tick, tick, position);
        }
    }
}
