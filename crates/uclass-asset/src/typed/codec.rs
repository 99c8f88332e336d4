//! The commonest types, straight between their memory and the binary format.
//!
//! These give what the general conversions would. For anything unusual they give up, and leave it to
//! those.

use uclass_core::__private::transfer::{View, ViewMut};
use uclass_core::{Kind, TypeInfo};

use crate::binary::{Cursor, Writer, tag};

/// `write` gives up before it has written anything; `read` may have moved the cursor.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub(crate) write: fn(View<'_>, &mut Writer) -> Option<()>,
    pub(crate) read: fn(&mut Cursor<'_>, ViewMut<'_>) -> Option<()>,
}

trait Plain: Sized + 'static {
    fn is_usual(&self) -> bool {
        true
    }

    fn write(&self, writer: &mut Writer);
    fn read(cursor: &mut Cursor<'_>) -> Option<Self>;

    fn write_all(items: &[Self], writer: &mut Writer) {
        writer.list(items.len());
        items.iter().for_each(|item| item.write(writer));
    }

    fn read_list(cursor: &mut Cursor<'_>, list: &mut Vec<Self>) -> Option<()> {
        (cursor.byte() == tag::LIST).then(|| list.clear())?;
        (0..cursor.count()).try_for_each(|_| Self::read(cursor).map(|item| list.push(item)))
    }

    fn read_array(cursor: &mut Cursor<'_>, array: &mut [Self]) -> Option<()> {
        (cursor.byte() == tag::LIST && cursor.count() == array.len()).then_some(())?;
        array.iter_mut().try_for_each(|item| Self::read(cursor).map(|read| *item = read))
    }
}

impl Plain for bool {
    fn write(&self, writer: &mut Writer) {
        writer.byte(if *self { tag::TRUE } else { tag::FALSE });
    }

    fn read(cursor: &mut Cursor<'_>) -> Option<bool> {
        Some(cursor.byte())
            .filter(|it| matches!(*it, tag::TRUE | tag::FALSE))
            .map(|it| it == tag::TRUE)
    }
}

macro_rules! integers {
    ($($int:ty),*) => {$(
        impl Plain for $int {
            fn is_usual(&self) -> bool {
                i64::try_from(i128::from(*self)).is_ok()
            }

            fn write(&self, writer: &mut Writer) {
                writer.int(i128::from(*self) as i64);
            }

            fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
                Self::try_from(i128::from((cursor.byte() == tag::INT).then(|| cursor.int())?)).ok()
            }
        }
    )*};
}

integers!(u8, i32, u32, i64, u64);

impl Plain for String {
    fn write(&self, writer: &mut Writer) {
        writer.text(self);
    }

    fn read(cursor: &mut Cursor<'_>) -> Option<String> {
        (cursor.byte() == tag::TEXT).then(|| cursor.text().into())
    }
}

impl Plain for f32 {
    fn is_usual(&self) -> bool {
        !self.is_nan()
    }

    fn write(&self, writer: &mut Writer) {
        writer.f32(*self);
    }

    fn read(cursor: &mut Cursor<'_>) -> Option<f32> {
        (cursor.byte() == tag::F32).then(|| cursor.f32())
    }

    fn write_all(floats: &[f32], writer: &mut Writer) {
        writer.f32_list(floats);
    }

    fn read_list(cursor: &mut Cursor<'_>, list: &mut Vec<f32>) -> Option<()> {
        (cursor.byte() == tag::F32_LIST).then(|| *list = cursor.f32_list().collect())
    }

    fn read_array(cursor: &mut Cursor<'_>, array: &mut [f32]) -> Option<()> {
        let floats = (cursor.byte() == tag::F32_LIST).then(|| cursor.f32_list())?;
        (floats.len() == array.len())
            .then(|| array.iter_mut().zip(floats).for_each(|(a, b)| *a = b))
    }
}

impl Codec {
    pub(crate) fn of(ty: &TypeInfo) -> Option<Codec> {
        let codecs = [
            Codec::typed::<f32>,
            Codec::typed::<bool>,
            Codec::typed::<u8>,
            Codec::typed::<i32>,
            Codec::typed::<u32>,
            Codec::typed::<i64>,
            Codec::typed::<u64>,
            Codec::typed::<String>,
        ];
        codecs.into_iter().find_map(|codec| codec(ty))
    }

    fn typed<T: Plain>(ty: &TypeInfo) -> Option<Codec> {
        let write_all = |view: View<'_>, writer: &mut Writer| {
            let items = view.as_slice::<T>()?;
            // Not `all`, whose early exit keeps the loop from being vectorised.
            let is_usual = items.iter().fold(true, |so_far, item| so_far & item.is_usual());
            is_usual.then(|| T::write_all(items, writer))
        };
        match ty.kind() {
            _ if ty.is::<T>() => Some(Codec {
                write: |view, to| {
                    view.downcast::<T>().filter(|it| it.is_usual()).map(|it| it.write(to))
                },
                read: |from, view| T::read(from).zip(view.downcast()).map(|(read, it)| *it = read),
            }),
            _ if ty.is::<Vec<T>>() => Some(Codec {
                write: write_all,
                read: |from, view| T::read_list(from, view.downcast()?),
            }),
            Kind::Array(item, _) if item.is::<T>() => Some(Codec {
                write: write_all,
                read: |from, view| T::read_array(from, view.into_array()?),
            }),
            _ => None,
        }
    }
}
