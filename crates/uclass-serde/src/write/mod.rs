//! Writing a tree: the list of its objects, the root's properties, and then each subobject's.

mod order;
mod value;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::OnceLock;

use serde::ser::{self, Serialize, SerializeMap, Serializer};
use uclass_core::extend::{Content, Member, View};
use uclass_core::{ClassInfo, Obj, Objects, PropertyFlags};

use crate::SerdeError;
use crate::error::Trail;
use crate::outline::{Entry, Survey};
use crate::spelling::OUTLINE;

/// An object and everything inside it, from [`SerdeExt::serializable`](crate::SerdeExt::serializable).
///
/// Serializing it fails if the handle is null or stale, if a saved property refers to a transient
/// object that was added to the tree, if values nest too deep, or if a serde field's `Serialize` fails.
#[must_use]
pub struct Serializable<'a> {
    objects: &'a Objects,
    root: Obj,
    has_null: bool,
    error: OnceLock<SerdeError>,
}

impl<'a> Serializable<'a> {
    pub(crate) fn new(objects: &'a Objects, root: Obj) -> Self {
        Serializable { objects, root, has_null: false, error: OnceLock::new() }
    }

    /// Writes `None` as the format's null, in place of `{ "$none": true }`. TOML has no null, and
    /// then fails on a `None`.
    pub fn with_null(self) -> Self {
        Serializable { has_null: true, ..self }
    }

    /// Why serializing has failed, for a format such as postcard, whose errors hold no message.
    pub fn error(&self) -> Option<&SerdeError> {
        self.error.get()
    }

    fn fail<E: ser::Error>(&self, error: SerdeError) -> E {
        E::custom(self.error.get_or_init(|| error))
    }
}

impl Serialize for Serializable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let survey = Survey::of(self.objects, self.root);
        let survey = survey.map_err(|reason| self.fail(SerdeError::new(reason)))?;
        let writer = Writer {
            objects: self.objects,
            survey,
            is_readable: serializer.is_human_readable(),
            has_null: self.has_null,
            depth: Cell::new(0),
            trail: RefCell::default(),
        };
        writer.tree(serializer).map_err(|error| match writer.trail.take() {
            trail if trail.has_reason() => self.fail(trail.finish("")),
            _ => error,
        })
    }
}

impl fmt::Debug for Serializable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Serializable").field("root", &self.root).finish_non_exhaustive()
    }
}

/// What one pass over a tree shares.
struct Writer<'a> {
    objects: &'a Objects,
    survey: Survey<'a>,
    is_readable: bool,
    has_null: bool,
    depth: Cell<usize>,
    trail: RefCell<Trail>,
}

impl Writer<'_> {
    fn fail<E: ser::Error>(&self, reason: impl Display) -> E {
        E::custom(self.trail.borrow_mut().fail(reason))
    }

    fn leave(&self, step: impl Display) {
        self.trail.borrow_mut().leave(step);
    }

    fn tree<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let listed = &self.survey.listed;
        let mut members = HashMap::new();
        for (_, class, _) in listed {
            members.entry(class.index()).or_insert_with(|| saved_members(class));
        }
        let properties = |at: usize| {
            let (object, class, entry) = &listed[at];
            (
                &entry.path,
                Properties { writer: self, object: *object, members: &members[&class.index()] },
            )
        };
        let (_, own) = properties(0);
        let inner =
            (1..listed.len()).map(properties).filter(|(_, inner)| !inner.members.is_empty());
        let mut table =
            serializer.serialize_map(Some(1 + own.members.len() + inner.clone().count()))?;
        let outline: Vec<_> = listed.iter().map(|(.., entry)| Sparse(self, entry)).collect();
        table.serialize_entry(OUTLINE, &outline)?;
        own.add_to(&mut table)?;
        for (path, properties) in inner {
            let written = table.serialize_entry(path, &properties);
            written.inspect_err(|_| self.trail.borrow_mut().leave_object(path))?;
        }
        table.end()
    }
}

fn saved_members(class: &ClassInfo) -> Vec<Member> {
    let mut members = Member::all(class);
    members.retain(|member| !member.info.flags().contains(PropertyFlags::TRANSIENT));
    members
}

struct Properties<'a> {
    writer: &'a Writer<'a>,
    object: Obj,
    members: &'a [Member],
}

impl Properties<'_> {
    fn add_to<M: SerializeMap>(&self, table: &mut M) -> Result<(), M::Error> {
        let writer = self.writer;
        self.members.iter().try_for_each(|member| {
            let view =
                writer.objects.view(self.object, &member.path).map_err(|error| writer.fail(error));
            view.and_then(|view| table.serialize_entry(&member.name, &writer.value(view)))
                .inspect_err(|_| writer.leave(format_args!(".{}", member.name)))
        })
    }
}

impl Serialize for Properties<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut table = serializer.serialize_map(Some(self.members.len()))?;
        self.add_to(&mut table)?;
        table.end()
    }
}

/// An entry without its empty members.
struct Sparse<'a>(&'a Writer<'a>, &'a Entry);

impl Serialize for Sparse<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let blank = Entry::default();
        let (Content::Struct(given), Content::Struct(blank)) =
            (View::of(self.1).read(), View::of(&blank).read())
        else {
            unreachable!("an entry is a struct")
        };
        let filled = given
            .iter()
            .zip(blank.iter())
            .filter(|((_, given), (_, blank))| !given.is_identical(*blank));
        let filled = filled.map(|((field, view), _)| (field.name(), self.0.value(view)));
        serializer.collect_map(filled.collect::<Vec<_>>())
    }
}
