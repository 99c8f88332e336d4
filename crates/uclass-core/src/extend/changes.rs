//! Telling any number of readers what has happened to objects.

use std::sync::Arc;

use crate::mutator::Subscription;
use crate::{Obj, Objects};

/// One reader's place in the changes of a store. Its clones share that place.
///
/// Changes pile up for it until it reads them, or until it and its clones are dropped. While a store
/// has no reader, changes cost nothing. A [`Shadow`](super::Shadow) tells which values differ.
///
/// ```
/// # use uclass_core::prelude::*;
/// use uclass_core::ObjectChange::{Changed, Created};
/// use uclass_core::extend::ChangeReader;
///
/// #[derive(UClass, Default)]
/// struct Lamp { lit: bool }
///
/// let mut objects = Objects::new();
/// let [renderer, autosave] = [(); 2].map(|()| ChangeReader::new(&mut objects));
/// let lamp = objects.create::<Lamp>();
/// assert_eq!(renderer.read(&mut objects), [Created(lamp.upcast())]);
///
/// objects[lamp].lit = true;
/// assert_eq!(renderer.read(&mut objects), [Changed(lamp.upcast())]);
/// assert_eq!(autosave.read(&mut objects), [Created(lamp.upcast())]);
/// ```
#[derive(Clone, Debug)]
#[must_use = "changes are kept only while the reader lives"]
pub struct ChangeReader(Arc<Subscription>);

impl ChangeReader {
    /// A reader of all that happens in the store from now on.
    pub fn new(objects: &mut Objects) -> ChangeReader {
        let store = &mut objects.store;
        ChangeReader(store.changes.subscribe(&mut store.heap.slots))
    }

    /// As [`read`](Self::read), but replaces what `list` holds. The store fills that list's memory next, so
    /// a reader that brings the same list to each frame causes no allocation.
    ///
    /// # Panics
    /// If the reader was made for another store.
    pub fn read_into(&self, objects: &mut Objects, list: &mut Vec<ObjectChange>) {
        let old = std::mem::replace(list, self.read(objects));
        objects.store.changes.recycle(old);
    }

    /// Takes what has happened since this reader last read, in order. Outers are created before the
    /// objects inside them. A handle may have gone stale since, and then a `Destroyed` entry follows.
    ///
    /// # Panics
    /// If the reader was made for another store.
    pub fn read(&self, objects: &mut Objects) -> Vec<ObjectChange> {
        let store = &mut objects.store;
        let changes = store.changes.read(&mut store.heap.slots, &self.0);
        changes.expect("a `ChangeReader` reads the store that it was made for")
    }

    /// The unread entries that have come since `bookmark`, which moves to their end. Some may come a
    /// second time after another reader has read.
    ///
    /// They stay unread, so an object that they name may change again without a further entry.
    ///
    /// # Panics
    /// If the reader was made for another store.
    pub fn peek<'a>(
        &self,
        objects: &'a Objects,
        bookmark: &mut Bookmark,
    ) -> impl Iterator<Item = ObjectChange> + use<'a> {
        let lists = objects.store.changes.peek(&self.0, bookmark);
        lists
            .expect("a `ChangeReader` reads the store that it was made for")
            .into_iter()
            .flatten()
            .copied()
    }
}

/// How far one reader has been [peeked](ChangeReader::peek) at. The default is before all its entries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bookmark {
    /// How often the reader had read, and how many entries it had been handed since.
    pub(crate) backlog: (u64, usize),
    /// How often the store had handed out its list, and how long the next one was.
    pub(crate) recent: (u64, usize),
}

/// One thing that happened to an object. Templates are not reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectChange {
    /// The object was created, or brought back by an undo or redo.
    Created(Obj),
    /// The object was borrowed mutably, set through reflection, reached by an edit, renamed or
    /// moved. It is reported once between two reads, and not besides its creation.
    Changed(Obj),
    /// The object got another name or outer, or another place among its siblings. It is reported
    /// each time, and not for the objects inside it.
    Relocated(Obj),
    /// The object was destroyed or collected. Its handle is stale.
    Destroyed(Obj),
}

impl ObjectChange {
    pub(crate) fn object(self) -> Obj {
        let (ObjectChange::Created(object)
        | ObjectChange::Changed(object)
        | ObjectChange::Relocated(object)
        | ObjectChange::Destroyed(object)) = self;
        object
    }
}

impl Objects {
    /// Switches the change feed on or off: a [`ChangeReader`] that the store keeps for its host.
    ///
    /// While it is off, which is the default, it costs nothing. While it is on, entries pile up until
    /// [`Objects::drain_changes`] takes them.
    pub fn set_change_feed(&mut self, enabled: bool) {
        if enabled != self.store.changes.feed.is_some() {
            self.store.changes.feed = enabled.then(|| ChangeReader::new(self));
            self.store.changes.forget_lost_readers(&mut self.store.heap.slots);
        }
    }

    /// [Reads](ChangeReader::read) the change feed, which is empty while it is off.
    pub fn drain_changes(&mut self) -> Vec<ObjectChange> {
        self.store.changes.feed.clone().map(|feed| feed.read(self)).unwrap_or_default()
    }
}
