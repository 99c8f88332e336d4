//! Reading an object's new values without touching the object.
//!
//! Following a reference borrows the store, so no field can be borrowed meanwhile. Each leaf is read
//! into a value of its plan's, to be swapped in afterwards. That also leaves a leaf as it was if its
//! value turns out not to fit.

use uclass_core::extend::{LeafSet, Member, OwnedValue};
use uclass_core::{Kind, Obj};

use super::{Decoder, Layout, Plan};
use crate::Data;
use crate::binary::Cursor;
use crate::builder::Builder;

pub(crate) struct Stage<'a> {
    plan: &'a Plan,
    /// Whose values fill the gaps in what the file gives.
    object: Obj,
    /// The leaves whose new values are in the plan.
    pub(crate) leaves: LeafSet,
    pub(crate) unread: Vec<Unread>,
}

/// What a file says and was not understood, or only in part.
pub(crate) struct Unread {
    /// The present names of the property and the members that lead to it.
    pub(crate) path: Vec<String>,
    pub(crate) data: Data,
    /// The leaf that has the part that was understood.
    pub(crate) leaf: Option<usize>,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(plan: &'a Plan, object: Obj) -> Self {
        Stage { plan, object, leaves: LeafSet::default(), unread: Vec::new() }
    }

    /// Reads the value of a property, or of a member of one.
    #[inline]
    pub(crate) fn read(
        &mut self,
        decoder: &mut Decoder<'_>,
        (member, layout): (&Member, &Layout),
        tag: u8,
        cursor: &mut Cursor<'_>,
    ) {
        let known = self.unread.len();
        match &member.members {
            None => self.read_leaf(decoder, (member, layout), tag, cursor),
            Some(members) => self.read_struct(decoder, (members, layout), tag, cursor),
        }
        self.unread[known..]
            .iter_mut()
            .for_each(|unread| unread.path.insert(0, member.name.clone()));
    }

    /// Keeps the value of a property or a member that there is none of.
    pub(crate) fn keep(&mut self, name: &str, data: Data) {
        self.unread.push(Unread { path: vec![name.into()], data, leaf: None });
    }

    fn read_struct(
        &mut self,
        decoder: &mut Decoder<'_>,
        (members, layout): (&[Member], &Layout),
        tag: u8,
        cursor: &mut Cursor<'_>,
    ) {
        let table = layout.table(0);
        // It fails only for a value of the wrong sort, which it has noted and passed over.
        _ = decoder.members(tag, cursor, (layout.ty, table), |decoder, found, tag, cursor| {
            match found {
                Ok(at) => self.read(decoder, (&members[at], &table.fields[at].layout), tag, cursor),
                Err(name) => self.keep(name, cursor.tagged_data(tag)),
            }
            Ok(())
        });
    }

    #[inline]
    fn read_leaf(
        &mut self,
        decoder: &mut Decoder<'_>,
        (member, layout): (&Member, &Layout),
        tag: u8,
        cursor: &mut Cursor<'_>,
    ) {
        let (leaf, start, objects) =
            (member.leaves.start, cursor.position(), decoder.names.objects());
        let present = || objects.view(self.object, &member.path).expect("the plan is the object's");
        let mut staged = self.plan.leaves[leaf].staged.borrow_mut();
        let value: &mut OwnedValue = match &mut *staged {
            Some(value) if self.leaves.contains(leaf) || is_given_whole(layout) => value,
            Some(value) => {
                value.view_mut().assign(present());
                value
            }
            room => room.insert(present().to_owned_value()),
        };
        let was_partial = std::mem::take(&mut decoder.is_partial);
        let outcome = decoder.value(tag, cursor, value.view_mut(), layout);
        let is_read = outcome.map_err(|refused| decoder.noted(refused)).is_ok();
        self.leaves.set(leaf, is_read);
        if decoder.is_partial {
            cursor.go_to(start);
            let (data, leaf) = (cursor.tagged_data(tag), is_read.then_some(leaf));
            self.unread.push(Unread { path: Vec::new(), data, leaf });
        }
        decoder.is_partial |= was_partial;
    }
}

impl Plan {
    #[inline]
    pub(crate) fn property(&self, at: usize) -> (&Member, &Layout) {
        (&self.properties[at], &self.table.fields[at].layout)
    }

    /// Swaps the staged values of those leaves into the object, and pins none.
    #[inline]
    pub(crate) fn commit(&self, leaves: &LeafSet, builder: &mut Builder<'_>, object: Obj) {
        for (_, leaf) in self.leaves.iter().enumerate().filter(|(at, _)| leaves.contains(*at)) {
            let mut staged = leaf.staged.borrow_mut();
            builder
                .view_mut(object, &leaf.member)
                .swap(staged.as_mut().expect("the leaf is staged"));
        }
    }
}

/// Whether reading a value replaces all that was there. A file can leave out members and the last
/// elements of an array, which then keep their values.
#[inline]
fn is_given_whole(layout: &Layout) -> bool {
    !matches!(layout.kind, Kind::Array(..) | Kind::Option(_) | Kind::Struct(_) | Kind::Enum(_))
}
