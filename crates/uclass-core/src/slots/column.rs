//! The storage of [`Column`] values: for each block and type, one cell for each slot.

use std::any::TypeId;
use std::ptr::NonNull;

use super::block::Block;
use super::{Flags, Slots, split};
use crate::ReferenceCollector;
use crate::extend::Column;
use crate::handle::Slot;

/// A column that a class declares, of which each of its objects starts with the default.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct DeclaredColumn {
    pub(super) new: fn(usize) -> BlockColumn,
    pub(crate) size: usize,
    pub(crate) has_references: bool,
}

impl DeclaredColumn {
    pub const fn of<C: Column + Default>() -> DeclaredColumn {
        DeclaredColumn {
            new: |len| BlockColumn::new(len, Some(C::default)),
            size: size_of::<Option<C>>(),
            has_references: C::REFERENCES.is_some(),
        }
    }
}

/// One column of one block.
pub(super) struct BlockColumn {
    /// `first_cell` is the first of as many `Option`s of this type as the block has slots. They do
    /// not move.
    pub(super) value_type: TypeId,
    pub(super) first_cell: NonNull<u8>,
    pub(super) cells: Box<dyn AnyCells>,
}

impl BlockColumn {
    fn new<C: Column>(len: usize, initial: Option<fn() -> C>) -> BlockColumn {
        let mut cells: Vec<_> = (0..len).map(|_| initial.map(|make| make())).collect();
        let first_cell = NonNull::new(cells.as_mut_ptr().cast()).expect("a vector has an address");
        let cells = Box::new(Cells { cells, initial });
        BlockColumn { value_type: TypeId::of::<C>(), first_cell, cells }
    }
}

struct Cells<C> {
    cells: Vec<Option<C>>,
    /// What a vacant slot holds, for its next object to start with.
    initial: Option<fn() -> C>,
}

/// Puts a value that was taken from one slot into another.
type Insertion = Box<dyn FnOnce(&mut Slots, Slot)>;

pub(super) trait AnyCells: Send + Sync {
    fn reset(&mut self, index: usize);
    fn add_references(&self, index: usize, collector: &mut ReferenceCollector);
    /// Takes the value, unless the class declares the column.
    fn take_inserted(&mut self, index: usize) -> Option<Insertion>;
    /// The bytes of one cell, or zero if the class declares the column and so counts them.
    fn inserted_size(&self) -> usize;
    fn has_value(&self, index: usize) -> bool;
    fn release(self: Box<Self>);
}

impl<C: Column> AnyCells for Cells<C> {
    fn reset(&mut self, index: usize) {
        // Taken first, so that no panic leaves it for the slot's next object.
        let _old = self.cells[index].take();
        self.cells[index] = self.initial.map(|make| make());
    }

    fn add_references(&self, index: usize, collector: &mut ReferenceCollector) {
        if let Some((report, value)) = C::REFERENCES.zip(self.cells[index].as_ref()) {
            report(value, collector);
        }
    }

    fn take_inserted(&mut self, index: usize) -> Option<Insertion> {
        let value = self.cells[index].take_if(|_| self.initial.is_none())?;
        Some(Box::new(|slots, slot| _ = slots.insert_column(slot, value)))
    }

    fn inserted_size(&self) -> usize {
        if self.initial.is_none() { size_of::<Option<C>>() } else { 0 }
    }

    fn has_value(&self, index: usize) -> bool {
        self.cells[index].is_some()
    }

    fn release(self: Box<Self>) {
        super::pages::release(self.cells);
    }
}

/// Resets the cell of each column, even if a value's `Drop` panics.
pub(super) fn reset_all(columns: &mut [BlockColumn], index: usize) {
    if let [first, rest @ ..] = columns {
        let _rest = scopeguard::guard(rest, |rest| reset_all(rest, index));
        first.cells.reset(index);
    }
}

impl Slots {
    #[inline]
    pub(crate) fn column<C: Column>(&self, slot: Slot) -> Option<&C> {
        let (block, index) = split(slot);
        self.blocks.get(block)?.cell(index)?.as_ref()
    }

    /// `None` if no object of the slot's block has had a `C`.
    #[inline]
    pub(crate) fn column_cell<C: Column>(&mut self, slot: Slot) -> Option<&mut Option<C>> {
        let (block, index) = split(slot);
        self.blocks.get_mut(block)?.cell_mut(index)
    }

    pub(crate) fn insert_column<C: Column>(&mut self, slot: Slot, value: C) -> Option<C> {
        if self.column_cell::<C>(slot).is_none() {
            let block = self.block_mut(split(slot).0);
            block.add_column(BlockColumn::new::<C>(block.headers().len(), None));
        }
        if C::REFERENCES.is_some() {
            self.flags_mut(slot).insert(Flags::TRACED_COLUMN);
        }
        self.column_cell(slot).expect("the block has the column").replace(value)
    }

    /// Moves the values that were inserted for one object to another.
    pub(crate) fn move_columns(&mut self, from: Slot, to: Slot) {
        let (block, index) = split(from);
        let columns = self.block_mut(block).columns.iter_mut();
        let taken: Vec<_> =
            columns.filter_map(|column| column.cells.take_inserted(index)).collect();
        taken.into_iter().for_each(|insert| insert(self, to));
    }

    /// The bytes of the values that were inserted for the slot's object.
    pub(crate) fn inserted_bytes(&self, slot: Slot) -> usize {
        let (block, index) = split(slot);
        let held = self.blocks[block].columns.iter().filter(|column| column.cells.has_value(index));
        held.map(|column| column.cells.inserted_size()).sum()
    }

    /// The bytes of all the columns that no class declares, with their empty cells.
    pub(super) fn reserved_for_inserted(&self) -> usize {
        let of_block = |block: &Block| {
            let sizes = block.columns.iter().map(|column| column.cells.inserted_size());
            block.headers().len() * sizes.sum::<usize>()
        };
        self.blocks.iter().map(of_block).sum()
    }

    pub(crate) fn add_column_references(&self, slot: Slot, collector: &mut ReferenceCollector) {
        let (block, index) = split(slot);
        for column in &self.blocks[block].columns {
            column.cells.add_references(index, collector);
        }
    }
}
