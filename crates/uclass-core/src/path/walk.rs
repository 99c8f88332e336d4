//! Following a resolved path through an object.

use super::PropertyPath;
use super::resolve::Step;
use crate::Error;
use crate::handle::Slot;
use crate::heap::Heap;
use crate::reflect::{SequenceKind, Shape, ValueMut, View};

impl PropertyPath {
    /// The value that the path leads to in the object.
    #[inline]
    pub(crate) fn read<'a>(&self, heap: &'a Heap, slot: Slot) -> Result<View<'a>, Error> {
        let direct = self.place.as_ref().and_then(|place| heap.slots.object(slot)?.at(place));
        direct.map_or_else(|| self.walk(heap, slot), Ok)
    }

    /// As `read`, if the value has a fixed place whatever is redefined.
    #[inline(always)]
    pub(crate) fn read_directly<'a>(&self, heap: &'a Heap, slot: Slot) -> Option<View<'a>> {
        heap.slots.object(slot)?.at(self.lasting_place()?)
    }

    fn walk<'a>(&self, heap: &'a Heap, slot: Slot) -> Result<View<'a>, Error> {
        self.check_class(heap.class_info(slot))?;
        let mut value = heap.property(slot, self.property);
        for (step, before) in &self.steps {
            value = step.take(value).ok_or_else(|| Error::InvalidPath {
                path: self.text().into(),
                reason: format!("`{}` {}", &self.text()[..*before], dead_end(value)),
            })?;
        }
        Ok(value)
    }

    /// As `read`, for an object that has passed it. Nobody hears of the change.
    #[inline]
    pub(crate) fn write<'a>(&self, heap: &'a mut Heap, slot: Slot) -> Option<ValueMut<'a>> {
        if let Some(place) = &self.place {
            return heap.slots.object_mut(slot)?.at(place);
        }
        let property = heap.property_mut(slot, self.property);
        self.steps.iter().try_fold(property, |value, (step, _)| step.take_mut(value))
    }

    /// The value, if it is a `V` that can be written with no check and with nobody told.
    #[inline(always)]
    pub(super) fn unwatched_place<'a, V: 'static>(
        &self,
        heap: &'a mut Heap,
        slot: Slot,
    ) -> Option<&'a mut V> {
        let is_handle = matches!(self.ty().shape, Shape::Handle { .. });
        if heap.slots.is_watched() || is_handle || heap.is_template(slot) {
            return None;
        }
        heap.slots.object_mut(slot)?.at(self.lasting_place()?)?.downcast()
    }
}

impl Step {
    fn take<'a>(&self, value: View<'a>) -> Option<View<'a>> {
        match (self, value.ty().shape) {
            (Step::Member(index), _) => Some(value.member(*index)),
            (Step::Item(index), _) => value.item(*index),
            (Step::VariantField(indices), Shape::Enum { ops, .. }) => {
                Some(value.field(indices[ops.variant(value)]?))
            }
            (Step::Entry(key), Shape::Keyed { ops, .. }) => ops.get(value, key.view()),
            _ => None,
        }
    }

    fn take_mut<'a>(&self, value: ValueMut<'a>) -> Option<ValueMut<'a>> {
        match (self, value.ty().shape) {
            (Step::Member(index), _) => Some(value.member(*index)),
            (Step::Item(index), _) => value.item(*index),
            (Step::VariantField(indices), Shape::Enum { ops, .. }) => {
                let index = indices[ops.variant(value.as_ref())]?;
                Some(value.field(index))
            }
            (Step::Entry(key), Shape::Keyed { ops, .. }) => ops.get_mut(value, key.view()),
            _ => None,
        }
    }
}

fn dead_end(value: View<'_>) -> String {
    match (value.ty().shape, value.variant()) {
        (_, Some(variant)) => format!("is `{}`, which has no such field", variant.name()),
        (Shape::Sequence { kind: SequenceKind::Option, .. }, _) => "is `None`".into(),
        (Shape::Sequence { .. }, _) => format!("has length {}", value.item_count()),
        _ => "has no such key".into(),
    }
}
