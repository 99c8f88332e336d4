//! Giving a tree the objects of a save game, and no others.
//!
//! Objects are made one at a time and in the save's order, each before what was added to it. So its
//! hooks find what they found the first time, and what they make is taken over where it fits.

use uclass_core::__private::ext;
use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Error, Name, Obj, Objects};

use super::check::at;
use super::{Kind, Restore};
use crate::UnknownData;
use crate::hash::HashSet;
use crate::load::structure::Origin;

/// Hooks that answer each destruction with a new object are given up on after this many rounds.
const MOST_ROUNDS: usize = 16;

impl Restore<'_> {
    pub(super) fn build(&mut self, objects: &mut Objects) {
        for node in 0..self.spots.len() {
            let object = self.spots[node].object;
            self.loader.targets.objects[node] = None;
            if !object.is_null() {
                self.claim(objects, node, object);
            }
        }
        self.build_top(objects);
        self.guarded(objects, |restore, objects| restore.engine.start(objects));

        // What hooks make from here on cannot take a generated name that the save has.
        self.state.set_numbering(objects);
        self.match_inside(objects, 0);
        self.remove_extras(objects, self.spots.len());
        self.build_inside(objects, 0);
        let paths = self.paths(objects);
        self.guarded(objects, |restore, objects| restore.engine.settle(objects, &paths));
        if (0..MOST_ROUNDS).all(|_| self.remove_extras(objects, self.spots.len())) {
            self.warn(
                "hooks went on making objects, so some remain that the save does not have".into(),
            );
        }
        (0..self.spots.len()).for_each(|node| self.put_in_order(objects, node));
    }

    /// The root's own subobjects, such as levels and singletons, are all there before any is started.
    fn build_top(&mut self, objects: &mut Objects) {
        let (root, top) = (self.spots[0].object, self.save.packed.children(0));
        top.clone().for_each(|node| self.find(objects, node, 0));
        // A host makes these itself before it restores, and their generated names can differ.
        let mut spare: Vec<_> =
            objects.subobjects(root).filter(|it| !self.claimed.contains(it)).collect();
        for node in top.clone().filter(|_| self.engine.state_type().is_some()).collect::<Vec<_>>() {
            if self.spots[node].object.is_null()
                && let Some(twin) = spare.iter().position(|&it| self.fits(objects, node, 0, it))
            {
                self.claim(objects, node, spare.remove(twin));
            }
        }
        self.remove_extras(objects, 1);
        let new: Vec<_> = top.filter(|&node| self.obtain(objects, node, 0)).collect();
        if self.spots[0].kind != Kind::Original {
            self.fill_early(objects, 0);
        }
        new.into_iter().for_each(|node| self.admit(objects, node));
    }

    fn claim(&mut self, objects: &mut Objects, node: usize, object: Obj) {
        self.spots[node].object = object;
        self.loader.targets.objects[node] = Some(object);
        self.claimed.insert(object);
        ext::spare(objects, object);
        if !objects.is_owned(object) {
            self.loader.guards.push(object.root(objects));
        }
    }

    fn name(&mut self, objects: &Objects, node: usize) -> Name {
        let (entry, spot) = (&self.save.packed.nodes[node], &self.spots[node]);
        // It may have been found under a former name.
        let keeps_own = match spot.kind {
            Kind::Original => self.origins.file(spot.model).is_none(),
            Kind::Inherited => entry.details.as_ref().is_none_or(|details| details.from.is_none()),
            _ => false,
        };
        objects
            .name(spot.model)
            .filter(|_| keeps_own)
            .unwrap_or_else(|| self.loader.name(0, entry.name))
    }

    fn is_owned(&self, node: usize) -> bool {
        self.save.packed.nodes[node].details.as_ref().is_none_or(|details| !details.is_loose)
    }

    /// Whether `object`, which is inside that of `outer`, can stand for an entry that is no original.
    fn fits(&self, objects: &Objects, node: usize, outer: usize, object: Obj) -> bool {
        objects.archetype(object) == Some(self.spots[node].model)
            && objects.is_owned(object) == self.is_owned(node)
            && !objects.is_transient(object)
            && !self.claimed.contains(&object)
            && !(self.origins.is_original(object) && self.spots[outer].kind == Kind::Original)
    }

    /// Gives the entry an object that is there already, if one fits.
    fn find(&mut self, objects: &mut Objects, node: usize, outer: usize) {
        let name = self.name(objects, node);
        let fits = |&it: &Obj| self.fits(objects, node, outer, it);
        let outer = self.spots[outer].object;
        let found = match self.spots[node].kind {
            _ if !self.spots[node].object.is_null() => None,
            Kind::Made => ext::child_named(objects, outer, name).filter(fits),
            Kind::Inherited => objects.subobjects(outer).find(fits),
            Kind::Original | Kind::Unknown => None,
        };
        found.into_iter().for_each(|object| self.claim(objects, node, object));
    }

    fn match_inside(&mut self, objects: &mut Objects, outer: usize) {
        for node in self.save.packed.children(outer) {
            self.find(objects, node, outer);
            self.match_inside(objects, node);
        }
    }

    fn build_inside(&mut self, objects: &mut Objects, outer: usize) {
        for node in self.save.packed.children(outer) {
            if self.obtain(objects, node, outer) {
                self.admit(objects, node);
            }
            if self.spots[node].object.is_valid(objects) {
                self.build_inside(objects, node);
            }
        }
    }

    /// Puts the entry's object into `outer` under its name, and tells whether it is new there.
    fn obtain(&mut self, objects: &mut Objects, node: usize, outer: usize) -> bool {
        self.find(objects, node, outer);
        let outer = self.spots[outer].object;
        let (name, object) = (self.name(objects, node), self.spots[node].object);
        let is_new = objects.outer(object) != Some(outer);
        if !is_new && objects.name(object) == Some(name) {
            return false;
        }
        let outcome = self.guarded(objects, |restore, objects| {
            if let Some(namesake) = ext::child_named(objects, outer, name) {
                Builder::new(objects).rename_aside(namesake)?;
            }
            if object.is_null() {
                return restore.make(objects, node, outer, name);
            } else if is_new {
                ext::relocate(objects, object, outer);
                ext::set_owned(objects, object);
            }
            objects.rename(object, name)
        });
        if let Some(Err(error)) = outcome {
            self.warn(format!("`{}` is not restored: {error}", self.spots[node].path));
        }
        is_new
    }

    fn make(
        &mut self,
        objects: &mut Objects,
        node: usize,
        outer: Obj,
        name: Name,
    ) -> Result<(), Error> {
        let (builder, model) = (&mut Builder::new(objects), self.spots[node].model);
        let made = match self.spots[node].kind {
            Kind::Unknown => Err(self.loader.origin(builder, at(node), false)),
            _ => match builder.add(outer, name, model, self.is_owned(node)) {
                Err(Error::NotInRole { .. }) => Err(Origin::Excluded(model)),
                made => Ok(made?),
            },
        };
        let object = made.or_else(|origin| {
            self.spots[node].kind = Kind::Unknown;
            self.loader.add_placeholder(builder, at(node), outer, origin).ok_or(())
        });
        if let Ok(object) = object {
            self.claim(objects, node, object);
            self.match_inside(objects, node);
            self.save.packed.tree(node).for_each(|inner| self.fill_early(objects, inner));
        }
        Ok(())
    }

    fn admit(&mut self, objects: &mut Objects, node: usize) {
        if self.spots[node].kind != Kind::Unknown {
            self.guarded(objects, |restore, objects| {
                let spot = &restore.spots[node];
                restore.engine.admit(objects, spot.object, &spot.path);
            });
        }
    }

    /// Removes what should not be inside the first `count` spots, and tells whether there was any.
    fn remove_extras(&mut self, objects: &mut Objects, count: usize) -> bool {
        let (mut extras, mut kept) = (Vec::new(), Vec::new());
        for node in 0..count {
            let is_unknown = |it: &Obj| !self.claimed.contains(it) && !objects.is_transient(*it);
            for object in objects.subobjects(self.spots[node].object).filter(is_unknown) {
                let is_new = object.cast::<UnknownData>(objects).is_some()
                    || self.is_newer(objects, node, object);
                if is_new { kept.push(object) } else { extras.push(object) }
            }
        }
        while let Some(object) = kept.pop() {
            kept.extend(objects.subobjects(object));
            ext::spare(objects, object);
        }
        if !extras.is_empty() {
            self.guarded(objects, |restore, objects| restore.engine.remove(objects, &extras));
        }
        !extras.is_empty()
    }

    /// Whether a file or a class has gained `object`, which the save does not list, since it was made.
    fn is_newer(&self, objects: &Objects, outer: usize, object: Obj) -> bool {
        let (packed, spot) = (&self.save.packed, &self.spots[outer]);
        if spot.kind == Kind::Original {
            let is_own = self.origins.is_original(object) && self.origins.file(object).is_none();
            return is_own && !self.removed.contains(&object);
        }
        let Some(part) =
            objects.archetype(object).filter(|_| transfer::is_inherited(objects, object))
        else {
            return false;
        };
        let mut removed = packed.nodes[outer].details.iter().flat_map(|details| &details.removed);
        packed.children(outer).all(|node| self.spots[node].model != part)
            && removed.all(|name| self.part_of(objects, spot.model, name.into()) != Some(part))
    }

    /// Those that the save does not list keep their places.
    fn put_in_order(&mut self, objects: &mut Objects, outer: usize) {
        let object = self.spots[outer].object;
        let listed = self.save.packed.children(outer).map(|node| self.spots[node].object);
        let mut listed = listed.filter(|&it| objects.outer(it) == Some(object));
        if listed.clone().eq(objects.subobjects(object).filter(|it| self.claimed.contains(it))) {
            return;
        }
        let is_listed: HashSet<_> = listed.clone().collect();
        let place = |it| if is_listed.contains(&it) { listed.next() } else { Some(it) };
        let order: Vec<_> = objects.subobjects(object).filter_map(place).collect();
        order.into_iter().for_each(|it| Builder::new(objects).move_to_end(it));
    }
}
