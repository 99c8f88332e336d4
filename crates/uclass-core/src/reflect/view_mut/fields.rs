//! Writing the members of a struct or a variant.

use std::fmt;

use super::{Place, ViewMut, default_of, wrong_sort};
use crate::reflect::{Misfit, OwnedValue, Parts, PropertyInfo, Shape};

/// The members of a struct or a variant that is being written.
pub struct FieldsMut<'a> {
    target: ViewMut<'a>,
    variant: usize,
    fields: &'static [PropertyInfo],
    /// The members so far, if some have no default to start from. Otherwise they are written in place.
    loose: Option<Vec<Option<OwnedValue>>>,
}

impl<'a> FieldsMut<'a> {
    /// The member at that position of the declaration, skipped fields apart.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn field(&mut self, index: usize) -> ViewMut<'_> {
        match (&mut self.loose, &mut self.target.0) {
            (None, Place::Existing(value)) => {
                ViewMut::existing(value.reborrow().field_as(index, &self.fields[index]))
            }
            (loose, _) => {
                let room = &mut loose.as_mut().expect("a missing value has loose members")[index];
                ViewMut(Place::Missing(self.fields[index].ty(), room))
            }
        }
    }

    /// As [`FieldsMut::field`], for a position that comes from outside.
    ///
    /// # Errors
    /// If there is no such member.
    #[inline]
    pub fn try_field(&mut self, index: usize) -> Result<ViewMut<'_>, Misfit> {
        if index >= self.fields.len() {
            return Err(format!("`{:?}` has no member number {index}", self.target.ty()).into());
        }
        Ok(self.field(index))
    }

    #[inline]
    pub(super) fn open(mut target: ViewMut<'a>, variant: Option<usize>) -> Result<Self, Misfit> {
        match (target.ty().shape, variant, &mut target.0) {
            (Shape::Struct { fields, .. }, None, Place::Existing(_)) => {
                Ok(FieldsMut { target, variant: 0, fields, loose: None })
            }
            (Shape::Enum { variants, ops }, Some(variant), Place::Existing(value))
                if variant < variants.len() =>
            {
                let fields = variants[variant].fields();
                let is_ready = ops.start(value.reborrow(), variant, fields);
                let loose = (!is_ready).then(|| vec![None; fields.len()]);
                Ok(FieldsMut { target, variant, fields, loose })
            }
            _ => FieldsMut::open_other(target, variant),
        }
    }

    /// For a value that is yet to be made, or is of the wrong sort.
    fn open_other(target: ViewMut<'a>, variant: Option<usize>) -> Result<Self, Misfit> {
        let ty = target.ty();
        let (fields, variant) = match (ty.shape, variant) {
            (Shape::Struct { fields, .. }, None) => (fields, 0),
            (Shape::Enum { variants, .. }, Some(at)) if at < variants.len() => {
                (variants[at].fields(), at)
            }
            (_, None) => return Err(wrong_sort(ty, "a struct")),
            (_, Some(at)) => return Err(wrong_sort(ty, &format!("variant number {at}"))),
        };
        let start = match ty.has_blank() {
            true => ty.new_default(),
            false => ty.assemble(variant, Parts::blank(fields)),
        };
        Ok(match (start, target.0) {
            (Some(start), Place::Missing(_, room)) => {
                FieldsMut { target: room.insert(start).view_mut(), variant, fields, loose: None }
            }
            (_, place) => {
                let loose = Some(vec![None; fields.len()]);
                FieldsMut { target: ViewMut(place), variant, fields, loose }
            }
        })
    }

    #[inline]
    pub(super) fn close(self) -> Result<(), Misfit> {
        if self.loose.is_some() { self.assemble() } else { Ok(()) }
    }

    fn assemble(self) -> Result<(), Misfit> {
        let members = self.loose.into_iter().flatten().zip(self.fields).map(|(given, field)| {
            let member = given.map_or_else(|| default_of(field.ty()), Ok);
            member.map_err(|misfit| misfit.inside(format_args!(".{}", field.name())))
        });
        let ty = self.target.ty();
        let made = ty.assemble(self.variant, Parts::new(members.collect::<Result<_, _>>()?));
        self.target
            .put(made.ok_or_else(|| format!("a skipped field of `{ty:?}` has no `Default`"))?);
        Ok(())
    }
}

impl fmt::Debug for FieldsMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FieldsMut").field(&self.fields).finish()
    }
}
