//! Filling an array, a list, a set or a map.

use std::fmt;

use super::{
    Fill, Filled, Place, ViewMut, default_of, erased, kept, make_owned, reunite, wrong_sort,
};
use crate::reflect::erased::RunMut;
use crate::reflect::sequence::Growing;
use crate::reflect::{Misfit, OwnedValue, SequenceKind, Shape, TypeInfo, ValueMut};

impl ViewMut<'_> {
    /// Empties a list, a set or a map, and has `write` fill it. In an array it writes over the
    /// elements from the first on, and the rest keep their values.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if it is none of those.
    #[inline]
    pub fn set_items<E: From<Misfit>>(
        self,
        write: impl FnOnce(&mut ItemsMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.unwrapped(|target| match target.ty().shape {
            Shape::Sequence { kind: SequenceKind::List, .. } => refill(target.or_default()?, write),
            Shape::Sequence { kind: SequenceKind::Array(len), item, ops } => {
                let (ty, mut made) = (target.ty(), Vec::new());
                if matches!(target.0, Place::Existing(_)) || ty.has_blank() {
                    return write(&mut ItemsMut(
                        item(),
                        Sink::Array(RunMut::of_array(target.or_default()?)),
                    ));
                }
                write(&mut ItemsMut(item(), Sink::NewArray(&mut made, len)))?;
                while made.len() < len {
                    let at = made.len();
                    made.push(default_of(item()).map_err(|misfit| misfit.in_element(at, &at))?);
                }
                target.put(ops.collect(ty, made));
                Ok(())
            }
            Shape::Keyed { key, ops, .. } => {
                let mut map = target.or_default()?;
                ops.clear(map.reborrow());
                write(&mut ItemsMut(key(), Sink::Keyed(map)))
            }
            _ => Err(wrong_sort(target.ty(), "a list").into()),
        })
    }
}

/// Empties a list or an option, and has `write` fill it.
#[inline]
pub(super) fn refill<E>(
    list: ValueMut<'_>,
    write: impl FnOnce(&mut ItemsMut<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let Shape::Sequence { item, ops, .. } = list.ty().shape else { unreachable!("callers check") };
    let (mut write, mut outcome) = (Some(write), Ok(()));
    ops.refill(list, &mut |items| {
        if let Some(write) = write.take() {
            outcome = write(&mut ItemsMut(item(), Sink::List(items)));
        }
    });
    outcome
}

/// An array, a list, a set or a map that is being filled.
pub struct ItemsMut<'a>(&'static TypeInfo, Sink<'a>);

enum Sink<'a> {
    List(&'a mut dyn Growing),
    /// The elements that are yet to be written.
    Array(RunMut<'a>),
    /// The elements so far of an array that has no default to start from, and its length.
    NewArray(&'a mut Vec<OwnedValue>, usize),
    Keyed(ValueMut<'a>),
}

impl ItemsMut<'_> {
    /// Makes room in a list for that many more elements. Do not pass on a number from untrusted input.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        if let Sink::List(list) = &mut self.1 {
            list.reserve(count);
        }
    }

    /// Has `write` give the next element of an array, a list or a set.
    ///
    /// # Errors
    /// Those of `write`, and a [`Misfit`] if an array is full or this is a map.
    #[inline]
    pub fn push<E: From<Misfit>>(
        &mut self,
        write: impl FnOnce(ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        erased(write, |fill| self.push_erased(fill))
    }

    /// As [`ItemsMut::push`] for each position up to `count`, but faster. It takes the memory for all of
    /// them first, so do not pass on a number from untrusted input.
    ///
    /// # Errors
    /// As for `push`. The elements from the one that failed on may be there as defaults.
    #[inline]
    pub fn push_many<E: From<Misfit>>(
        &mut self,
        count: usize,
        mut write: impl FnMut(usize, ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(run) = self.grow(count) {
            for (at, item) in run.enumerate() {
                write(at, ViewMut::existing(item))?;
            }
            return Ok(());
        }
        (0..count).try_for_each(|at| self.push(|item| write(at, item)))
    }

    /// The next `count` elements, if they can be written in place.
    #[inline]
    fn grow(&mut self, count: usize) -> Option<RunMut<'_>> {
        match &mut self.1 {
            Sink::List(list) => list.grow(self.0, count),
            Sink::Array(rest) => rest.split_off(count),
            Sink::NewArray(..) | Sink::Keyed(_) => None,
        }
    }

    #[inline]
    fn push_erased(&mut self, fill: Fill<'_>) -> Filled {
        const FULL: &str = "the array is full";
        let refuse = |reason: &str| Err(Some(Box::new(String::from(reason).into())));
        match &mut self.1 {
            Sink::List(list) => list.push(self.0, fill),
            Sink::Array(rest) => {
                rest.next().map_or_else(|| refuse(FULL), |next| fill(ViewMut::existing(next)))
            }
            Sink::NewArray(made, len) if made.len() < *len => {
                make_owned(self.0, fill).map(|element| made.push(element))
            }
            Sink::NewArray(..) => refuse(FULL),
            Sink::Keyed(set) if set.ty().is_set() => {
                set.ty().keyed_ops().insert(set.reborrow(), 1, &mut |key, _| fill(key))
            }
            Sink::Keyed(_) => refuse("a map takes keys and values"),
        }
    }

    /// Appends to an array or a list the [plain](TypeInfo::plain_size) elements whose memory is `bytes`.
    /// If they are of another type, or do not fit, it does nothing and returns `false`.
    #[inline]
    #[must_use]
    pub fn push_bytes(&mut self, bytes: &[u8]) -> bool {
        let size = self.0.plain_size().filter(|&size| size > 0 && bytes.len().is_multiple_of(size));
        let room = size.and_then(|size| self.grow(bytes.len() / size)?.into_bytes());
        room.map(|room| room.copy_from_slice(bytes)).is_some()
    }

    /// Has `write` give a key and its value, and puts them into a map. They replace an equal key's.
    ///
    /// # Errors
    /// Those of `write`, after which nothing is inserted, and a [`Misfit`] if this is no map or set.
    pub fn insert<E: From<Misfit>>(
        &mut self,
        write: impl FnOnce(ViewMut<'_>, ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut write = Some(write);
        self.insert_many(1, |key, value| write.take().map_or(Ok(()), |write| write(key, value)))
    }

    /// As [`ItemsMut::insert`] that many times, but faster.
    ///
    /// # Errors
    /// As for `insert`. It stops at the first, and the entries before that stay.
    #[inline]
    pub fn insert_many<E: From<Misfit>>(
        &mut self,
        count: usize,
        mut write: impl FnMut(ViewMut<'_>, ViewMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Sink::Keyed(map) = &mut self.1 else {
            return Err(Misfit::from(String::from("only a map takes keys and values")).into());
        };
        let mut error = None;
        let inserted = map.ty().keyed_ops().insert(map.reborrow(), count, &mut |key, value| {
            write(key, value).map_err(|own| kept(&mut error, own))
        });
        inserted.map_err(|misfit| reunite(misfit, error))
    }
}

impl fmt::Debug for ItemsMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ItemsMut").field(self.0).finish()
    }
}
