//! How a crate that runs objects through stages of its own has a say when the store moves, removes,
//! replaces or copies them. Some of these calls come in the middle of a change, so it is not public.

mod calls;
mod writer;

use std::ops::Range;

pub(crate) use calls::LocalHolders;
pub use writer::Writer;

use crate::class::LeafSet;
use crate::privileged::Builder;
use crate::{Obj, Objects, PropertyInfo};

/// Speaks for the live objects of a class and its subclasses: `#[uclass(supervisor = TheValue)]`.
#[doc(hidden)]
#[allow(unused_variables)]
pub trait Supervisor: Sync {
    /// Called on each object of the tree at `root` before that is destroyed, outers first, while all
    /// handles are valid. After a destruction that is deferred or refused, a later one calls this
    /// again. One in which this panics is completed first.
    fn destroying(&self, objects: &mut Objects, object: Obj, root: Obj) -> Destroy {
        Destroy::Proceed
    }

    /// Why the store may not do that to the object now.
    fn objection(&self, objects: &Objects, object: Obj, to: Operation) -> Option<&'static str> {
        None
    }

    /// What is to become of a request to give the object that `outer`, which may be null.
    fn moving(&self, objects: &Objects, object: Obj, outer: Obj) -> Move {
        Move::AskTree
    }

    /// Hears what an edit, an undo or a redo does to the object.
    fn notify(&self, objects: &mut Objects, object: Obj, notice: Notice) {}

    /// Whether the property is *local*: it belongs to the object's situation, and so counts as pinned
    /// without a pin.
    fn is_local(&self, objects: &Objects, object: Obj, property: &PropertyInfo) -> bool {
        false
    }

    /// Why the object's value of the property may not become its archetype's.
    fn objection_to_applying(
        &self,
        objects: &Objects,
        object: Obj,
        property: &PropertyInfo,
    ) -> Option<&'static str> {
        None
    }

    /// Which object of its tree holds the object's local values. It is asked before the object follows
    /// a template, after which another may have to hold them.
    fn local_holder(&self, objects: &Objects, object: Obj) -> Option<Obj> {
        None
    }

    /// Called with the answer of `local_holder` once the object has followed its template.
    fn carry_local(&self, writer: &mut Writer<'_>, object: Obj, former_holder: Obj) {}

    /// Whether each instance of a template makes such an object for itself, so that a template that
    /// is made from a live tree leaves it out.
    fn is_generated(&self, objects: &Objects, object: Obj) -> bool {
        false
    }

    /// Takes what is local out of the copy of `source` in a new template. `copy_of` gives null for an
    /// object that was left out.
    fn strip_local(&self, writer: &mut Writer<'_>, source: Obj, copy_of: &dyn Fn(Obj) -> Obj) {}

    /// One of the objects or templates whose references break a rule of their classes, with the reason.
    /// `changed` may have objects of any class.
    fn broken_reference(&self, objects: &Objects, changed: &[Obj]) -> Option<(Obj, &'static str)> {
        None
    }

    /// Called on a subobject, also of a template, inside the change in which its outer gives up overrides.
    fn outer_released(&self, builder: &mut Builder<'_>, release: &Release) {}
}

/// Overrides that `revert` or `apply_to_archetype` has ended, or that a null reference has replaced.
#[derive(Debug)]
#[doc(hidden)]
pub struct Release {
    pub object: Obj,
    /// By its position in the class.
    pub property: usize,
    pub leaves: Range<usize>,
    /// All that the object overrode before.
    pub overridden: LeafSet,
    /// The values have become the archetype's.
    pub is_applied: bool,
}

/// The answer of [`Supervisor::destroying`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Destroy {
    Proceed,
    /// The supervisor will ask again later.
    Defer,
    /// The destruction fails, for this reason.
    Refuse(&'static str),
}

/// The answer of [`Supervisor::moving`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Move {
    /// It moves unless an object of its tree has an objection to [`Operation::Move`].
    AskTree,
    /// It moves with all that is inside it.
    Proceed,
    /// The request succeeds, and the object stays where it is.
    Ignore,
    /// The request fails, for this reason.
    Refuse(&'static str),
}

/// What a supervisor can object to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Operation {
    /// Giving it, or something that it is inside, another outer.
    Move,
    /// Removing it so that an undo or a redo can bring it back.
    Park,
    /// Replacing it by an object of another native class.
    Replace,
}

/// What a supervisor is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Notice {
    /// Its tree is about to be parked, and so gets no `destroying`. Its columns are kept meanwhile.
    Parking,
    /// Its tree is back from being parked, or an edit has added that to a live object.
    Arrived,
    /// It has another outer: after [`Move::Proceed`], or without being asked by an undo or a redo.
    Moved,
    /// Its values have changed. This comes before any `post_edit_change`.
    Edited,
    /// Follows `Edited`, once all the objects that the edit has reached have had `post_edit_change`.
    Settled,
    /// That object has taken its place and its subobjects, and it will be parked or destroyed next.
    /// No hook may run.
    ReplacedBy(Obj),
}
