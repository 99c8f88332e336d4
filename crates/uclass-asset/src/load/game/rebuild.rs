//! Giving a tree the objects of a save game, and no others.
//!
//! Objects are made one at a time and in the save's order, each before what was added to it. So its
//! hooks find what they found the first time, and what they make is taken over where it fits.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::{Error, Name, Obj, Objects, Root};

use super::Engine;
use super::matches::{Kind, Match, Matches};
use crate::builder::{Builder, Panic, restoring};
use crate::hash::HashSet;
use crate::load::files::Entry;
use crate::load::maker::{Maker, Origin};
use crate::load::values::Filler;
use crate::{UnknownData, tree};

/// Hooks that answer each destruction with a new object are given up on after this many rounds.
const MOST_ROUNDS: usize = 16;

pub(super) struct Rebuild<'a, 'r> {
    pub(super) matches: &'r mut Matches<'a>,
    pub(super) maker: Maker<'a>,
    pub(super) filler: &'r Filler<'a>,
    pub(super) engine: &'r mut dyn Engine,
    pub(super) panic: &'r FirstPanic,
    /// The loose objects, which nothing may refer to until the values are in place.
    pub(super) guards: Vec<Root>,
    pub(super) warnings: Vec<String>,
}

/// Holds back the first panic of a hook until the restore is complete.
#[derive(Default)]
pub(super) struct FirstPanic(OnceCell<Panic>);

impl FirstPanic {
    /// `None` if `step` panics.
    pub(super) fn catch<R>(&self, step: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(step)).map_err(|panic| _ = self.0.set(panic)).ok()
    }

    pub(super) fn resume(self) {
        if let Some(panic) = self.0.into_inner() {
            resume_unwind(panic);
        }
    }
}

impl Rebuild<'_, '_> {
    pub(super) fn run(&mut self, objects: &mut Objects) {
        let top = self.matches.save.entry(0);
        self.matches.set_targets(|_| None);
        for entry in top.tree() {
            if !self.object(entry).is_null() {
                self.claim(objects, entry, self.object(entry));
            }
        }
        self.build_top(objects, top);
        self.panic.catch(|| self.engine.start(objects));

        // What hooks make from here on cannot take a generated name that the save has.
        restoring::resume_numbering(objects, &self.matches.state.numbering);
        self.find_inside(objects, top);
        self.remove_extras(objects, top.tree());
        self.build_inside(objects, top);
        let paths = self.matches.restored(objects);
        self.panic.catch(|| self.engine.settle(objects, &paths));
        if (0..MOST_ROUNDS).all(|_| self.remove_extras(objects, top.tree())) {
            let warning =
                "hooks went on making objects, so some remain that the save does not have";
            self.warnings.push(warning.into());
        }
        top.tree().for_each(|entry| self.put_in_order(objects, entry));
    }

    fn object(&self, entry: Entry) -> Obj {
        self.matches.all[entry.node].object
    }

    /// The root's own subobjects, such as levels and singletons, are all there before any is started.
    fn build_top(&mut self, objects: &mut Objects, top: Entry) {
        top.children().for_each(|entry| self.find(objects, entry, top));
        // A host makes these itself before it restores, and their generated names can differ.
        let mut spare: Vec<_> = objects.subobjects(self.object(top)).collect();
        spare.retain(|object| {
            self.matches.state.has_engine && !self.matches.claimed.contains(object)
        });
        for entry in top.children() {
            let fits = |&object: &Obj| self.matches.fits(objects, entry, top, object);
            if self.object(entry).is_null()
                && let Some(twin) = spare.iter().position(fits)
            {
                self.claim(objects, entry, spare.remove(twin));
            }
        }
        self.remove_extras(objects, [top]);
        let new: Vec<_> =
            top.children().filter(|&entry| self.obtain(objects, entry, top)).collect();
        self.preview_values(objects, top);
        new.into_iter().for_each(|entry| self.admit(objects, entry));
    }

    fn claim(&mut self, objects: &mut Objects, entry: Entry, object: Obj) {
        self.matches.claim(entry, object);
        restoring::protect(objects, [object]);
        if !objects.is_owned(object) {
            self.guards.push(object.root(objects));
        }
    }

    /// Gives the entry an object that is there already, if one fits.
    fn find(&mut self, objects: &mut Objects, entry: Entry, outer: Entry) {
        let name = self.matches.name(objects, entry);
        let fits = |&object: &Obj| self.matches.fits(objects, entry, outer, object);
        let found = match self.matches.all[entry.node].kind {
            _ if !self.object(entry).is_null() => None,
            Kind::Made => objects.subobject_named(self.object(outer), name).filter(fits),
            Kind::Inherited => objects.subobjects(self.object(outer)).find(fits),
            Kind::Original | Kind::Unknown => None,
        };
        found.into_iter().for_each(|object| self.claim(objects, entry, object));
    }

    fn find_inside(&mut self, objects: &mut Objects, outer: Entry) {
        for entry in outer.children() {
            self.find(objects, entry, outer);
            self.find_inside(objects, entry);
        }
    }

    fn build_inside(&mut self, objects: &mut Objects, outer: Entry) {
        for entry in outer.children() {
            if self.obtain(objects, entry, outer) {
                self.admit(objects, entry);
            }
            if self.object(entry).is_valid(objects) {
                self.build_inside(objects, entry);
            }
        }
    }

    /// Puts the entry's object into `outer` under its name, and tells whether it is new there.
    fn obtain(&mut self, objects: &mut Objects, entry: Entry, outer: Entry) -> bool {
        self.find(objects, entry, outer);
        let (object, outer, name) =
            (self.object(entry), self.object(outer), self.matches.name(objects, entry));
        let is_new = objects.outer(object) != Some(outer);
        if !is_new && tree::name(objects, object) == Some(name) {
            return false;
        }
        let outcome = self.panic.catch(|| {
            if let Some(namesake) = objects.subobject_named(outer, name) {
                Builder::new(objects).rename_aside(namesake)?;
            }
            if object.is_null() {
                return self.make(objects, entry, outer, name);
            } else if is_new {
                restoring::move_into(objects, object, outer);
            }
            objects.rename(object, name)
        });
        if let Some(Err(error)) = outcome {
            self.warnings.push(format!("`{}` is not restored: {error}", self.matches.path(entry)));
        }
        is_new
    }

    fn make(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        outer: Obj,
        name: Name,
    ) -> Result<(), Error> {
        let (builder, Match { kind, model, .. }) =
            (&mut Builder::new(objects), &mut self.matches.all[entry.node]);
        let made = match kind {
            Kind::Unknown => self.maker.add_placeholder(builder, entry, outer, Origin::Unknown),
            _ => match builder.add(outer, name, *model, !entry.details().is_loose) {
                Err(Error::NotInRole { .. }) => {
                    *kind = Kind::Unknown;
                    self.maker.add_placeholder(builder, entry, outer, Origin::Excluded(*model))
                }
                made => Some(made?),
            },
        };
        if let Some(object) = made {
            self.claim(objects, entry, object);
            self.find_inside(objects, entry);
            entry.tree().for_each(|inner| self.preview_values(objects, inner));
        }
        Ok(())
    }

    /// Gives a new object the values that its start-up hooks can use.
    fn preview_values(&self, objects: &mut Objects, entry: Entry) {
        let (Match { kind, object, .. }, root) =
            (self.matches.all[entry.node], entry.file.root.get());
        if matches!(kind, Kind::Made | Kind::Inherited) {
            self.filler.preview(&mut Builder::new(objects), entry, object, root);
        }
    }

    fn admit(&mut self, objects: &mut Objects, entry: Entry) {
        let Match { kind, object, .. } = self.matches.all[entry.node];
        if kind != Kind::Unknown {
            self.panic.catch(|| self.engine.admit(objects, object, self.matches.path(entry)));
        }
    }

    /// Removes what should not be inside the objects of `outers`, and tells whether there was any.
    fn remove_extras<'e>(
        &mut self,
        objects: &mut Objects,
        outers: impl IntoIterator<Item = Entry<'e>>,
    ) -> bool {
        let (mut extras, mut kept) = (Vec::new(), Vec::new());
        let is_unlisted =
            |object: &Obj| !self.matches.claimed.contains(object) && !objects.is_transient(*object);
        for outer in outers {
            for object in objects.subobjects(self.object(outer)).filter(is_unlisted) {
                let stays = object.cast::<UnknownData>(objects).is_some()
                    || self.matches.is_newer_than_save(objects, outer, object);
                if stays { kept.push(object) } else { extras.push(object) }
            }
        }
        let kept = Vec::from_iter(tree::descendants(objects, kept));
        restoring::protect(objects, kept);
        if !extras.is_empty() {
            self.panic.catch(|| self.engine.remove(objects, &extras));
        }
        !extras.is_empty()
    }

    /// The subobjects that the save does not list keep their places.
    fn put_in_order(&self, objects: &mut Objects, entry: Entry) {
        let (outer, listed) =
            (self.object(entry), entry.children().map(|child| self.object(child)));
        let mut listed = listed.filter(|&child| objects.outer(child) == Some(outer));
        if listed
            .clone()
            .eq(objects.subobjects(outer).filter(|child| self.matches.claimed.contains(child)))
        {
            return;
        }
        let is_listed: HashSet<_> = listed.clone().collect();
        let place = |child| if is_listed.contains(&child) { listed.next() } else { Some(child) };
        let order: Vec<_> = objects.subobjects(outer).filter_map(place).collect();
        Builder::new(objects).reorder(order);
    }
}
