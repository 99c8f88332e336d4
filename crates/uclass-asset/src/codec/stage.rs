//! Reading an object's new values without touching the object.
//!
//! Following a reference borrows the store, so no field can be borrowed meanwhile. Each leaf is read
//! into a value of its plan's, to be swapped in afterwards. That also leaves a leaf as it was if its
//! value turns out not to fit.

use std::cell::RefMut;

use uclass_core::Obj;
use uclass_core::extend::{LeafSet, Member, OwnedValue};

use super::decode::Decoded;
use super::{Decoder, Layout, NameLookup, Plan, is_transient};
use crate::Data;
use crate::binary::Cursor;
use crate::builder::Builder;

pub(crate) struct Stage<'a> {
    values: RefMut<'a, Vec<Option<OwnedValue>>>,
    /// Whose values fill the gaps in what the file gives.
    object: Obj,
    /// The leaves whose new values are in the plan.
    leaves: &'a mut LeafSet,
    pub(crate) unread: &'a mut Vec<Unread>,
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
    #[inline]
    pub(crate) fn new(
        plan: &'a Plan,
        object: Obj,
        leaves: &'a mut LeafSet,
        unread: &'a mut Vec<Unread>,
    ) -> Self {
        Stage { values: plan.staged.borrow_mut(), object, leaves, unread }
    }

    /// Reads the value of a property, or of a member of one.
    #[inline(always)]
    pub(crate) fn read(
        &mut self,
        decoder: &mut Decoder<'_>,
        (member, layout): (&Member, &Layout),
        tag: u8,
        cursor: &mut Cursor<'_>,
    ) {
        if member.members.is_some() {
            return self.read_struct(decoder, (member, layout), tag, cursor);
        }
        let (leaf, start) = (member.leaves.start, cursor.position());
        let value = match &mut self.values[leaf] {
            Some(value) if layout.is_read_whole || layout.is_whole_array(tag, cursor) => value,
            _ => self.start_from_present(decoder, member),
        };
        decoder.is_partial = false;
        match decoder.value(tag, cursor, value.view_mut(), layout) {
            Ok(()) if !decoder.is_partial => self.leaves.set(leaf, true),
            outcome => {
                self.keep_leaf(decoder, member, outcome, cursor.over(start).tagged_data(tag))
            }
        }
    }

    /// Keeps the value of a property or a member that there is none of.
    pub(crate) fn keep(&mut self, name: &str, data: Data) {
        self.unread.push(Unread { path: vec![name.into()], data, leaf: None });
    }

    /// The staged value, with the object's own in whatever the file may leave out.
    fn start_from_present(&mut self, decoder: &Decoder<'_>, member: &Member) -> &mut OwnedValue {
        let present = || {
            decoder
                .names
                .objects()
                .view(self.object, &member.path)
                .expect("the plan is the object's")
        };
        match &mut self.values[member.leaves.start] {
            Some(value) => {
                // A value under the property's own name goes over one under a former name.
                if !self.leaves.contains(member.leaves.start) {
                    value.view_mut().assign(present());
                }
                value
            }
            room => room.insert(present().to_owned_value()),
        }
    }

    #[cold]
    fn keep_leaf(
        &mut self,
        decoder: &mut Decoder<'_>,
        member: &Member,
        outcome: Decoded,
        data: Data,
    ) {
        let is_read = outcome.map_err(|refused| decoder.noted(refused)).is_ok();
        self.leaves.set(member.leaves.start, is_read);
        let leaf = is_read.then_some(member.leaves.start);
        self.unread.push(Unread { path: vec![member.name.clone()], data, leaf });
    }

    fn read_struct(
        &mut self,
        decoder: &mut Decoder<'_>,
        (member, layout): (&Member, &Layout),
        tag: u8,
        cursor: &mut Cursor<'_>,
    ) {
        let (table, members, known) =
            (layout.table(0), member.members.as_deref().unwrap_or_default(), self.unread.len());
        // It fails only for a value of the wrong sort, which it has noted and passed over.
        _ = decoder.members(tag, cursor, (layout.ty, table), |decoder, found, tag, cursor| {
            match found {
                Ok(at) => self.read(decoder, (&members[at], &table.fields[at].layout), tag, cursor),
                Err(name) => self.keep(name, cursor.tagged_data(tag)),
            }
            Ok(())
        });
        self.unread[known..]
            .iter_mut()
            .for_each(|unread| unread.path.insert(0, member.name.clone()));
    }
}

impl Plan {
    #[inline]
    pub(crate) fn property(&self, at: usize) -> (&Member, &Layout) {
        (&self.properties[at], &self.table.fields[at].layout)
    }

    /// Stages the table of values at the cursor and gives their leaves, if there is nothing to say or
    /// to keep: each has its property's own name, fits whole, and waits for nothing. Most are so, and
    /// this spares them the bookkeeping for the others.
    #[inline]
    pub(crate) fn stage_regular(
        &self,
        names: &impl NameLookup,
        object: Obj,
        cursor: &mut Cursor<'_>,
    ) -> Option<LeafSet> {
        let (mut decoder, mut leaves, mut unread) =
            (Decoder::new(names), LeafSet::default(), Vec::new());
        let (mut stage, mut next) = (Stage::new(self, object, &mut leaves, &mut unread), 0);
        while let Some(key) = cursor.checked_key() {
            let property = self.property(self.table.find(cursor, key, &mut next)?);
            if is_transient(property.0) {
                return None;
            }
            stage.read(&mut decoder, property, cursor.byte(), cursor);
        }
        drop(stage);
        (decoder.notes.is_empty() && !decoder.is_pending && unread.is_empty()).then_some(leaves)
    }

    /// Swaps the staged values of those leaves into the object, and pins none.
    #[inline]
    pub(crate) fn commit(&self, leaves: &LeafSet, builder: &mut Builder<'_>, object: Obj) {
        builder.swap_leaves(object, leaves, &mut self.staged.borrow_mut());
    }
}
