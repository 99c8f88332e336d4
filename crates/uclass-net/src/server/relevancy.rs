//! Which actors a client is to have.

use uclass_actor::prelude::*;
use uclass_core::{Obj, Objects};

use super::grid::Spot;
use super::peer::Peer;
use super::replica::{Replica, Slot, Work};
use super::scene::Scene;
use super::views::View;
use crate::ClientId;
use crate::messages::ToClient;
use crate::session::Session;

pub(super) type Rule = dyn Fn(&Objects, Obj<Actor>, ClientId) -> bool + Send + Sync;

/// What relevancy depends on, besides the client and the replica.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) objects: &'a Objects,
    pub(super) rule: Option<&'a Rule>,
}

/// How many slots each update asks the game's rule about for each client, though nothing has happened to them.
const REVIEWS_PER_UPDATE: Slot = 1024;

/// How far relevancy follows a chain of attachments, which between actors can be a cycle.
const LONGEST_CHAIN: usize = 8;

impl Peer {
    /// An attached actor's transform means nothing without its parent, so that must be relevant too.
    pub(super) fn is_relevant(&self, judge: Judge<'_>, scene: &Scene, slot: Slot) -> bool {
        let mut next = Some(slot);
        for step in 0..=LONGEST_CHAIN {
            let Some((slot, replica)) =
                next.and_then(|slot| Some((slot, scene.replicas.get(slot)?)))
            else {
                break;
            };
            if replica.owner == Some(self.id) || step > 0 && replica.is_pristine {
                break;
            } else if !self.is_relevant_by_itself(judge, replica, slot) {
                return false;
            }
            next = replica.carrier;
        }
        true
    }

    fn is_relevant_by_itself(&self, judge: Judge<'_>, replica: &Replica, slot: Slot) -> bool {
        let is_near = |spot: Spot| spot.is_near(&self.viewpoints, self.views.contains(slot));
        !replica.options.is_owner_only
            && replica.spot.is_none_or(is_near)
            && judge.rule.is_none_or(|rule| rule(judge.objects, replica.actor, self.id))
    }

    /// Reviews all that this update's news and the client's own movement may bear on.
    pub(super) fn review_news(&mut self, judge: Judge<'_>, scene: &Scene) {
        let viewpoints = if scene.grid.is_empty() {
            Vec::new()
        } else {
            self.find_viewpoints(judge.objects, scene)
        };
        let before = std::mem::replace(&mut self.viewpoints, viewpoints);
        if before != self.viewpoints {
            let places = before.into_iter().chain(self.viewpoints.clone());
            scene.grid.around(places).for_each(|spot| self.review_distance(judge, scene, spot));
            for home in scene.homes.around(self.viewpoints.clone().into_iter()) {
                if !self.views.contains(home.slot) && home.is_near(&self.viewpoints, false) {
                    self.review(judge, scene, home.slot);
                }
            }
        }
        scene.news.to_review.iter().for_each(|&slot| self.review(judge, scene, slot));
        scene.news.spots.iter().for_each(|spot| self.review_distance(judge, scene, spot));
        if judge.rule.is_some() {
            // The rule can read anything, so no change is reported for its answers.
            scene.news.changed.iter().for_each(|&(slot, _)| self.review(judge, scene, slot));
            for _ in 0..scene.replicas.end().min(REVIEWS_PER_UPDATE) {
                self.next_to_review = (self.next_to_review + 1) % scene.replicas.end();
                self.review(judge, scene, self.next_to_review);
            }
        }
    }

    /// Reviews an actor if it is far and seen, or near and not.
    #[inline]
    fn review_distance(&mut self, judge: Judge<'_>, scene: &Scene, spot: &Spot) {
        let is_seen = self.views.contains(spot.slot);
        if spot.is_near(&self.viewpoints, is_seen) != is_seen {
            self.review(judge, scene, spot.slot);
        }
    }

    fn find_viewpoints(&self, objects: &Objects, scene: &Scene) -> Vec<[f32; 3]> {
        if let Some(location) = self.viewer.actor_location(objects) {
            return vec![location];
        }
        let given = objects
            .column::<Session>(scene.directory.world)
            .and_then(|session| session.given.get(&self.id));
        given.into_iter().flatten().filter_map(|actor| actor.actor_location(objects)).collect()
    }

    /// Reviews an actor, and those that are attached to it.
    pub(super) fn review(&mut self, judge: Judge<'_>, scene: &Scene, slot: Slot) {
        self.review_from(judge, scene, slot, 0);
    }

    fn review_from(&mut self, judge: Judge<'_>, scene: &Scene, slot: Slot, depth: usize) {
        self.review_alone(judge, scene, slot);
        if depth < LONGEST_CHAIN {
            scene
                .riders
                .of(slot)
                .for_each(|rider| self.review_from(judge, scene, rider, depth + 1));
        }
    }

    /// Starts or ends the client's view of an actor, if it should.
    fn review_alone(&mut self, judge: Judge<'_>, scene: &Scene, slot: Slot) {
        let Some(replica) = scene
            .replicas
            .get(slot)
            .filter(|replica| !replica.is_pristine && replica.work != Work::Remove)
        else {
            return;
        };
        if !self.is_relevant(judge, scene, slot) {
            self.hide(replica, slot);
            return self.report_absence(scene, replica);
        }
        let is_owner = replica.owner == Some(self.id);
        let is_known = match self.views.get(slot) {
            Some(view) if view.is_owner == is_owner => return,
            Some(view) => view.is_known,
            None if self.has_room_for(replica) => false,
            None => return,
        };
        self.views.insert(slot, View::wanted(is_known, is_owner));
        if let Some(level) = self.levels.get_mut(&replica.level) {
            level.wait_for(slot);
        }
        // A player's own actors do not wait behind all the others.
        self.spawns.push(
            slot,
            if is_owner { f32::INFINITY } else { replica.options.priority },
            scene.tick,
        );
    }

    /// Keeps a viewer from meeting the file's copy of an actor that is elsewhere. From so near, that
    /// gives away nothing.
    fn report_absence(&mut self, scene: &Scene, replica: &Replica) {
        if replica.home.is_some_and(|home| home.is_near(&self.viewpoints, false))
            && self.has_room_for(replica)
            && let Some((level, name)) = scene.directory.place_of(replica.actor)
            && self.away.insert(replica.id)
        {
            self.tell(&ToClient::Away { level, name });
        }
    }

    /// Ends a view. A placed actor stays on the client as it last was, since the client's file has it anyway.
    pub(super) fn hide(&mut self, replica: &Replica, slot: Slot) {
        match self.views.remove(slot) {
            Some(view) if view.is_known && !replica.is_placed() => {
                _ = self.tell(&ToClient::Despawn(replica.id))
            }
            Some(view) if view.is_known && replica.work != Work::Remove => {
                _ = self.tell(&ToClient::Release(replica.id))
            }
            _ => {}
        }
    }
}
