//! Making a client's objects as their trees say, and only then running its hooks and notifies.

use std::sync::Arc;

use uclass_actor::prelude::*;
use uclass_asset::FileExt;
use uclass_core::extend::{OwnedValue, Pinning, View};
use uclass_core::{Obj, Object, Objects};

use super::mirror::{Mirror, Part, Proxy, Stage};
use super::smoothing::Glide;
use crate::bytes::{Decoded, malformed};
use crate::calls::live_value;
use crate::directory::{NetId, Reference};
use crate::schema::{Condition, Field, FieldRole, Layout};
use crate::state::{Image, Node, Restore};
use crate::{DisconnectReason, NetError};

/// What is left to do once all values are in place.
#[derive(Default)]
pub(super) struct Sequel {
    attachments: Vec<(Obj<SceneComponent>, Obj<SceneComponent>)>,
    /// The new components, which have waited for their values.
    pub(super) unregistered: Vec<Obj<Component>>,
    /// The object, its layout, the field's position and the old value.
    notifies: Vec<(Obj, Arc<Layout>, usize, OwnedValue)>,
}

/// What writing a part needs to know of its proxy.
#[derive(Clone, Copy)]
struct Writing {
    actor: Obj<Actor>,
    must_relink: bool,
    smoothing: Option<f32>,
}

impl Mirror {
    pub(super) fn settle(&mut self, objects: &mut Objects) -> Result<(), DisconnectReason> {
        if self.unsettled.is_empty() { Ok(()) } else { self.settle_around(objects, |_, _| {}) }
    }

    /// `start_level` is called when the actors that are to start have their values.
    pub(super) fn settle_around(
        &mut self,
        objects: &mut Objects,
        start_level: impl FnOnce(&mut Mirror, &mut Objects),
    ) -> Result<(), DisconnectReason> {
        let mut sequel = Sequel::default();
        let written = self.write_all(objects, &mut sequel)?;
        start_level(self, objects);
        for actor in written {
            let Some(proxy) = self.proxies.get_mut(&actor) else { continue };
            match std::mem::replace(&mut proxy.stage, Stage::Started) {
                Stage::Started => continue,
                // It fails only if a hook panics or destroys the actor, which is then forgotten like any other.
                Stage::Spawning(pending) => {
                    _ = self.panic.catch(|| pending.finish(objects, Transform::IDENTITY))
                }
                Stage::Loaded(_) => {}
            }
            // The server says when it ends.
            self.veto.iter().for_each(|veto| veto.cover(objects, actor));
            if actor.remaining_life_span(objects).is_some() {
                _ = actor.set_life_span(objects, 0.0);
            }
            self.unsettle(actor);
        }
        // Start-up hooks may have added subobjects that the server has too, and written values.
        self.write_all(objects, &mut sequel)?;

        for (object, layout, position, old) in sequel.notifies {
            let Some(notify) = layout.fields[position].notify.filter(|_| object.is_valid(objects))
            else {
                continue;
            };
            let old = notify.takes_old_value.then(|| live_value(objects, old.view()));
            if let Some(Err(error)) =
                self.panic.catch(|| objects.call_function(object, notify.function, old.as_slice()))
            {
                let object = objects.path(object).unwrap_or_default();
                self.errors.push(NetError::Call {
                    object,
                    function: notify.function.into(),
                    reason: error.to_string(),
                });
            }
        }
        Ok(())
    }

    fn write_all(
        &mut self,
        objects: &mut Objects,
        sequel: &mut Sequel,
    ) -> Result<Vec<Obj<Actor>>, DisconnectReason> {
        let mut next = 0;
        while let Some(&actor) = self.unsettled.get(next) {
            if self
                .with_proxy(actor, |mirror, proxy| {
                    mirror.match_parts(objects, actor, proxy, sequel)
                })
                .transpose()?
                == Some(true)
            {
                self.relink_to(actor);
            }
            next += 1;
        }
        let mut written = Vec::new();
        for actor in std::mem::take(&mut self.unsettled) {
            if let Some(proxy) = self.proxies.get_mut(&actor) {
                proxy.is_unsettled = false;
            }
            let outcome = self.with_proxy(actor, |mirror, proxy| {
                mirror.write_proxy(objects, actor, proxy, sequel)
            });
            written.extend(outcome.transpose()?.map(|()| actor));
        }
        // All old attachments are undone by now, so only an update that is still to come makes a cycle.
        for (child, parent) in sequel.attachments.drain(..) {
            if child.attach_to_component(objects, parent, AttachRule::KeepRelative).is_err()
                && let Some(&actor) =
                    self.members.get(&child.upcast()).filter(|_| parent.is_valid(objects))
            {
                self.unsettle(actor);
            }
        }
        for component in sequel.unregistered.drain(..) {
            if let Some(component) = component.get_mut(objects) {
                component.auto_register = true;
            }
            self.panic.catch(|| component.register_component(objects));
        }
        Ok(written)
    }

    /// Lends out a proxy, unless its level is not to start yet.
    fn with_proxy<R>(
        &mut self,
        actor: Obj<Actor>,
        work: impl FnOnce(&mut Mirror, &mut Proxy) -> R,
    ) -> Option<R> {
        if matches!(self.proxies.get(&actor)?.stage, Stage::Loaded(level) if self.arrivals.contains_key(&level))
        {
            return None;
        }
        let mut proxy = self.proxies.remove(&actor)?;
        let result = work(self, &mut proxy);
        self.proxies.insert(actor, proxy);
        Some(result)
    }

    fn write_proxy(
        &mut self,
        objects: &mut Objects,
        actor: Obj<Actor>,
        proxy: &mut Proxy,
        sequel: &mut Sequel,
    ) -> Decoded {
        let options = proxy.own.layout.as_ref().and_then(|layout| layout.options);
        let smoothing = options
            .and_then(|options| options.smoothing)
            .filter(|_| matches!(proxy.stage, Stage::Started));
        let writing =
            Writing { actor, must_relink: std::mem::take(&mut proxy.must_relink), smoothing };
        self.write_part(objects, writing, &mut proxy.own, proxy.tree.as_ref(), sequel)?;
        let nodes = proxy.tree.as_ref().map(Image::parts_of).transpose()?;
        for (path, part) in &mut proxy.parts {
            self.write_part(
                objects,
                writing,
                part,
                nodes.and_then(|nodes| nodes.get(path.as_bytes())),
                sequel,
            )?;
        }
        let targets = proxy.parts.values().chain([&proxy.own]).flat_map(|part| &part.targets);
        self.referrers.set(actor, targets.map(|&(_, target)| target).collect());
        Ok(())
    }

    fn write_part(
        &mut self,
        objects: &mut Objects,
        mut writing: Writing,
        part: &mut Part,
        tree: Option<&Node>,
        sequel: &mut Sequel,
    ) -> Decoded {
        let Some(layout) = part.layout.clone().filter(|layout| layout.fits(objects, part.object))
        else {
            return Ok(());
        };
        let nodes = tree.map(Node::items).transpose()?;
        if nodes.is_some_and(|nodes| nodes.len() != layout.fields.len() + 1) {
            return malformed("an object has another number of properties");
        }
        // 1 stands for a part that has had values, but none of its present tree.
        let (is_first, is_fresh) = (part.settled == 0, part.settled <= 1);
        for (position, field) in layout.fields.iter().enumerate() {
            let is_news = |node: &&Node| {
                let is_relinked = writing.must_relink && field.has_references;
                is_relinked
                    || (is_fresh || node.changed > part.settled)
                        && (is_first || field.condition != Condition::InitialOnly)
            };
            let mut has_changed = false;
            match nodes.map(|nodes| &nodes[position]).filter(is_news) {
                Some(node) if node.is_withheld() => {
                    // A former owner ends up like a client that never was one.
                    let was_sent = part.values[position].take().is_some() && !is_first;
                    if was_sent && field.condition == Condition::OwnerOnly {
                        self.panic.catch(|| objects.revert(part.object, &field.path));
                    }
                }
                Some(node) => {
                    let Ok(present) =
                        objects.view(part.object, &field.path).map(View::to_owned_value)
                    else {
                        continue;
                    };
                    let new = self.decode(
                        objects,
                        writing.actor,
                        part,
                        (position, field),
                        node,
                        present.clone(),
                    )?;
                    let old = part.values[position]
                        .take()
                        .filter(|_| !field.has_local_parts)
                        .unwrap_or(present);
                    has_changed = !old.view().is_identical(new.view());
                    part.values[position] = Some(new);
                    if has_changed && field.notify.is_some() {
                        sequel.notifies.push((part.object, Arc::clone(&layout), position, old));
                    }
                }
                None => {}
            }
            if let Some(value) =
                part.values[position].as_ref().filter(|_| has_changed || !field.has_local_parts)
            {
                // A transform in the space of another parent is nothing to glide to.
                if is_first || has_changed && field.role == FieldRole::AttachParent {
                    writing.smoothing = None;
                    self.glides.remove(&part.object);
                }
                self.put(
                    objects,
                    part.object,
                    field,
                    value.view(),
                    writing.smoothing.filter(|_| has_changed),
                    sequel,
                );
            }
        }
        if tree.is_some() {
            part.settled = self.stamp;
        }
        Ok(())
    }

    /// Writes a node over a copy of the present value, which so keeps what is not reflected.
    fn decode(
        &mut self,
        objects: &mut Objects,
        actor: Obj<Actor>,
        part: &mut Part,
        (position, field): (usize, &Field),
        node: &Node,
        mut value: OwnedValue,
    ) -> Decoded<OwnedValue> {
        part.targets.retain(|&(other, _)| other != position);
        let find = &mut |objects: &mut Objects, reference: &Reference| {
            part.targets.extend(reference.id().map(|target| (position, target)));
            self.find(objects, reference, actor)
        };
        Restore::from_server(objects, field.step, find).value(node, value.view_mut())?;
        Ok(value)
    }

    /// What a reference of the server's leads to here, if that is there. It loads an asset.
    pub(super) fn find(
        &mut self,
        objects: &mut Objects,
        reference: &Reference,
        own: Obj<Actor>,
    ) -> Option<Obj> {
        let is_away = |level: NetId| self.arrivals.contains_key(&level);
        match reference {
            Reference::Placed(level, _) if is_away(*level) => None,
            Reference::Asset(path) => objects
                .load_object::<Object>(path)
                .map_err(|error| self.errors.push(error.into()))
                .ok(),
            _ => self.directory.find(objects, reference, own),
        }
    }

    /// Gives a property its value, at once or by gliding there in that many seconds.
    fn put(
        &mut self,
        objects: &mut Objects,
        object: Obj,
        field: &Field,
        value: View<'_>,
        seconds: Option<f32>,
        sequel: &mut Sequel,
    ) {
        let Ok(present) = objects.view(object, &field.path) else { return };
        if field.role == FieldRole::Transform {
            if let (Some(seconds), Some(&from), Some(&to)) =
                (seconds, present.downcast(), value.downcast())
            {
                self.glides.insert(object, Glide::new(field.path.clone(), from, to, seconds));
            }
            if self.glides.contains_key(&object) {
                return;
            }
        }
        if present.is_identical(value) {
            return;
        }
        match (
            field.role,
            object.cast::<SceneComponent>(objects),
            value.downcast::<Obj<SceneComponent>>(),
        ) {
            (FieldRole::AttachParent, Some(child), Some(&parent)) => {
                _ = child.detach_from_component(objects, AttachRule::KeepRelative);
                sequel.attachments.extend((!parent.is_null()).then_some((child, parent)));
            }
            _ => {
                _ = objects
                    .view_mut(object, &field.path, Pinning::Keep)
                    .map(|target| target.assign(value))
            }
        }
    }
}
