//! Drawing up the baseline of a load.

use uclass_core::{Name, Obj, ObjectName, Objects};

use super::after_hooks::AfterHooks;
use super::baseline::Baseline;
use crate::hash::HashMap;
use crate::{UnknownData, tree};

/// A baseline that is being drawn up, some objects at a time.
pub(crate) struct Listing {
    members: Vec<(Obj, Obj, Name)>,
    unknown_counts: HashMap<Obj, usize>,
    texts: HashMap<Name, ObjectName>,
    /// The last few keys of `texts`. Most names repeat one, and so need no hashing.
    recent: [Option<Name>; 8],
    /// The object whose subobjects are being listed, and the last of them that has been.
    place: (Obj, Obj),
    /// The position in `members` of the next outer.
    next: usize,
}

impl Listing {
    pub(crate) fn new(root: Obj) -> Listing {
        let (members, unknown_counts, texts, recent) = Default::default();
        Listing { members, unknown_counts, texts, recent, place: (root, Obj::null()), next: 0 }
    }

    /// Looks at about `count` more objects, and tells whether that was all.
    pub(crate) fn advance(&mut self, objects: &Objects, mut count: usize) -> bool {
        loop {
            let (outer, last) = self.place;
            for object in tree::subobjects_after(objects, outer, last) {
                self.add(objects, object, outer);
                count = count.saturating_sub(1);
                if count == 0 {
                    self.place.1 = object;
                    return false;
                }
            }
            let Some(&(object, ..)) = self.members.get(self.next) else {
                self.place = Default::default();
                return true;
            };
            (self.place, self.next) = ((object, Obj::null()), self.next + 1);
            count = count.saturating_sub(1);
            if count == 0 {
                return false;
            }
        }
    }

    #[inline]
    fn add(&mut self, objects: &Objects, object: Obj, outer: Obj) {
        if objects.is_transient(object) {
            return;
        }
        if let Some(holder) = object.cast::<UnknownData>(objects) {
            let count = UnknownData::own(objects, holder).map(|kept| kept.values.len());
            self.unknown_counts.extend(count.map(|count| (outer, count)));
        } else if let Some(name) = tree::name(objects, object) {
            self.members.push((object, outer, name));
            let stem = name.with_number(0);
            if !self.recent.contains(&Some(stem)) {
                self.recent.rotate_right(1);
                self.recent[0] = Some(stem);
                self.texts.entry(stem).or_insert_with(|| stem.into());
            }
        }
    }

    pub(crate) fn finish(self, file: &str) -> Baseline {
        let Listing { members, unknown_counts, texts, .. } = self;
        Baseline {
            file: file.into(),
            members,
            texts: texts.into_values().collect(),
            unknown_counts,
            after_hooks: AfterHooks::default(),
        }
    }
}
