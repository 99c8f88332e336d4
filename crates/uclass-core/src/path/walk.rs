//! Following a resolved path through a value.

use super::PropertyPath;
use super::resolve::Step;
use crate::Error;
use crate::reflect::{SequenceKind, Shape, ValueMut, View};

impl PropertyPath {
    /// From the path's property down to its end.
    pub(crate) fn walk<'a>(&self, mut value: View<'a>) -> Result<View<'a>, Error> {
        for (step, before) in &self.steps {
            value = step.take(value).ok_or_else(|| Error::InvalidPath {
                path: self.text().into(),
                reason: format!("`{}` {}", &self.text()[..*before], dead_end(value)),
            })?;
        }
        Ok(value)
    }

    /// As `walk`, for a value that has passed it.
    pub(crate) fn walk_mut<'a>(&self, value: ValueMut<'a>) -> Option<ValueMut<'a>> {
        self.steps.iter().try_fold(value, |value, (step, _)| step.take_mut(value))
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
