//! The table at the top: the list of objects, the root's properties, and a table for each subobject.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::rc::Rc;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use uclass_core::extend::{Member, Pinning, TentativeNames, View};
use uclass_core::{Obj, Objects, Root, Value};

use super::staging::{Staged, Staging};
use super::value::Target;
use super::{Reader, hint};
use crate::error::Trail;
use crate::outline::{self, Entry, Placement};
use crate::plain::Anything;
use crate::references::{self, INSIDE};
use crate::spelling::{MAX_DEPTH, OUTLINE};
use crate::{SerdeError, adapter};

pub(super) struct Document<'a> {
    reader: Reader<'a>,
    /// `None` for a patch.
    placement: Option<&'a dyn Placement>,
    made: &'a mut Vec<Root>,
    names: &'a TentativeNames,
    /// The input is a copy in which the list of objects, if there is one, has been moved to the front.
    is_reordered: bool,
    /// By the index of their class.
    members: HashMap<usize, Rc<[Member]>>,
    /// The properties read so far, by their position in the class.
    seen: HashSet<(Obj, usize)>,
    values: Staging,
}

impl<'a> Document<'a> {
    /// A patch has a `root`. A load has a `placement` for one, and puts its objects into `made`.
    pub(super) fn new(
        objects: &'a mut Objects,
        root: Obj,
        placement: Option<&'a dyn Placement>,
        made: &'a mut Vec<Root>,
        names: &'a TentativeNames,
    ) -> Self {
        let (trail, named) = (Trail::default(), Vec::new());
        Document {
            reader: Reader { objects, root, is_readable: true, depth: 0, trail, named },
            placement,
            made,
            names,
            is_reordered: false,
            members: HashMap::new(),
            seen: HashSet::new(),
            values: Staging::default(),
        }
    }

    /// Reads the input into the tree, and returns the root.
    pub(super) fn read<'de>(mut self, input: impl Deserializer<'de>) -> Result<Obj, SerdeError> {
        self.reader.is_readable = input.is_human_readable();
        if let Err(error) = (Table { document: &mut self, subobject: None }).deserialize(input) {
            return Err(self.reader.trail.finish(error));
        }
        // A patch waits for the format's last word, since it cannot be taken back as a load can.
        if self.placement.is_none() {
            let Document { values, reader: Reader { objects, root, .. }, .. } = self;
            return values
                .apply(objects, root, Pinning::Pin)
                .map(|()| root)
                .map_err(SerdeError::new);
        }
        Ok(self.made[0].handle())
    }

    fn top<'de, A: MapAccess<'de>>(&mut self, mut table: A) -> Result<(), A::Error> {
        let first = table.next_key_seed(self.reader.key())?;
        let Some(placement) = self.placement else { return self.read_values(first, table) };
        if first.as_deref() == Some(OUTLINE) {
            let outline = self.read_outline(&mut table)?;
            let objects = &*self.reader.objects;
            let has_history = objects.undo_label().or(objects.redo_label()).is_some();
            return match has_history && outline.first().is_some_and(|root| root.template) {
                true => self.load_as_one_step(placement, &outline, table),
                false => self.load(placement, &outline, table),
            };
        }
        if self.reader.is_readable && !self.is_reordered {
            return self.reorder(first, table);
        }
        let root = placement.create(self.reader.objects, None, false);
        self.reader.root = root.map_err(|reason| self.reader.fail(reason))?;
        self.made.push(self.reader.root.root(self.reader.objects));
        self.read_values(first, table)?;
        self.apply(Pinning::Pin)
    }

    fn load<'de, A: MapAccess<'de>>(
        &mut self,
        placement: &dyn Placement,
        outline: &[Entry],
        mut table: A,
    ) -> Result<(), A::Error> {
        let built = outline::build(self.reader.objects, outline, placement, self.made);
        built.map_err(|error| self.reader.fail_with(error))?;
        self.reader.root = self.made[0].handle();
        self.read_values(table.next_key_seed(self.reader.key())?, table)?;
        // Such input holds every value, and lists those that were pinned.
        self.apply(Pinning::Keep)?;
        let pinned = outline::restore_pins(self.reader.objects, self.reader.root, outline);
        pinned.map_err(|error| self.reader.fail_with(error))
    }

    /// While the history has steps, each edit of the new template would be another, and would stay
    /// there if the load failed.
    fn load_as_one_step<'de, A: MapAccess<'de>>(
        &mut self,
        placement: &dyn Placement,
        outline: &[Entry],
        table: A,
    ) -> Result<(), A::Error> {
        self.reader.objects.transaction("Load template", |objects| {
            let mut inner =
                Document::new(objects, Obj::null(), Some(placement), self.made, self.names);
            inner.reader.is_readable = self.reader.is_readable;
            inner
                .load(placement, outline, table)
                .inspect_err(|_| self.reader.trail = inner.reader.trail)
        })
    }

    fn apply<E: de::Error>(&mut self, pinning: Pinning) -> Result<(), E> {
        let applied =
            std::mem::take(&mut self.values).apply(self.reader.objects, self.reader.root, pinning);
        applied.map_err(|error| self.reader.fail(error))
    }

    /// Reads the rest of the table at the top, from the key `next` on.
    fn read_values<'de, A: MapAccess<'de>>(
        &mut self,
        mut next: Option<String>,
        mut table: A,
    ) -> Result<(), A::Error> {
        while let Some(key) = next {
            if key == OUTLINE && self.placement.is_some() {
                return Err(self
                    .reader
                    .fail(format_args!("`{OUTLINE}` must come first, and once")));
            } else if key == OUTLINE {
                let outline = self.read_outline(&mut table)?;
                let checked = outline::check(self.reader.objects, self.reader.root, &outline);
                checked.map_err(|error| self.reader.fail_with(error))?;
            } else if key.starts_with(INSIDE) {
                let found = references::inside(self.reader.objects, self.reader.root, &key);
                let subobject = Some(found.map_err(|reason| self.reader.fail(reason))?);
                let read = table.next_value_seed(Table { document: self, subobject });
                read.inspect_err(|_| self.reader.trail.leave_object(&key))?;
            } else {
                self.read_property(self.reader.root, &key, &mut table)?;
            }
            next = table.next_key_seed(self.reader.key())?;
        }
        Ok(())
    }

    /// The keys of JSON have no order, so the list of objects may come after the values that need it.
    /// Only such input is held in memory.
    fn reorder<'de, A: MapAccess<'de>>(
        &mut self,
        first: Option<String>,
        table: A,
    ) -> Result<(), A::Error> {
        // A variant takes two levels of input for one of values.
        let mut copy =
            Anything { room: 2 * MAX_DEPTH + 2, is_verbatim: true }.table(first, table)?;
        if let Value::Struct(entries) = &mut copy {
            entries.sort_by_key(|(key, _)| key != OUTLINE);
        }
        self.is_reordered = true;
        let read = Table { document: self, subobject: None }
            .deserialize(adapter::Source::new(&copy, None));
        // Not as the format's error, whose position would be the end of the input.
        read.map_err(|error| {
            self.reader.trail.fail(error.reason());
            de::Error::custom("")
        })
    }

    fn read_outline<'de, A: MapAccess<'de>>(
        &mut self,
        table: &mut A,
    ) -> Result<Vec<Entry>, A::Error> {
        let mut entries = View::of(&Vec::<Entry>::new()).to_owned_value();
        let read = table.next_value_seed(Target::new(&mut self.reader, entries.view_mut(), None));
        read.inspect_err(|_| self.reader.trail.leave(OUTLINE))?;
        Ok(entries.into_inner())
    }

    fn read_property<'de, A: MapAccess<'de>>(
        &mut self,
        object: Obj,
        name: &str,
        table: &mut A,
    ) -> Result<(), A::Error> {
        let mut staged = self.stage(object, name).map_err(|reason| self.reader.fail(reason))?;
        let member = &staged.members[staged.position];
        let target = Target::new(&mut self.reader, staged.value.view_mut(), Some(member));
        let read = self.names.during(|| table.next_value_seed(target));
        read.inspect_err(|_| self.reader.trail.leave(format_args!(".{name}")))?;
        staged.named = std::mem::take(&mut self.reader.named);
        self.values.push(staged);
        Ok(())
    }

    /// A copy of the property with that name or alias.
    fn stage(&mut self, object: Obj, name: &str) -> Result<Staged, String> {
        let objects = &*self.reader.objects;
        let class = objects.class_info_of(object).ok_or("a hook has destroyed the object")?;
        let members =
            self.members.entry(class.index()).or_insert_with(|| Member::all(class).into());
        let position = Member::position(class, name).ok_or_else(|| {
            let names = members.iter().map(|member| member.name.as_str()).chain([OUTLINE]);
            let hint = match references::child(objects, object, name) {
                Some(_) if object == self.reader.root => {
                    format!("; did you mean `{INSIDE}{name}`?")
                }
                _ => hint(name, names),
            };
            format!("`{}` has no property `{name}`{hint}", class.name())
        })?;
        if !self.seen.insert((object, position)) {
            return Err(format!("`{}` is given twice", members[position].name));
        }
        let present =
            objects.view(object, &members[position].path).map_err(|error| error.to_string())?;
        Ok(Staged {
            object,
            members: members.clone(),
            position,
            value: present.to_owned_value(),
            named: Vec::new(),
        })
    }
}

/// The table at the top, or that of a subobject.
struct Table<'d, 'a> {
    document: &'d mut Document<'a>,
    subobject: Option<Obj>,
}

impl<'de> DeserializeSeed<'de> for Table<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        if self.document.reader.is_readable {
            input.deserialize_any(self)
        } else {
            input.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for Table<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of properties")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        let Some(subobject) = self.subobject else { return self.document.top(table) };
        while let Some(name) = table.next_key_seed(self.document.reader.key())? {
            self.document.read_property(subobject, &name, &mut table)?;
        }
        Ok(())
    }
}
