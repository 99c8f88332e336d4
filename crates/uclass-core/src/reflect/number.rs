//! Integers and floats, which are most of what gets read and written and so are reached without a call.

use super::{Scalar, ValueMut, View};

/// One of the types listed below, each of which has a `NUMBER` of its own. Unsafe code relies on that.
pub(super) trait IsNumber: bytemuck::Pod {
    const NUMBER: Number;
}

macro_rules! numbers {
    (integers: $($int:ident $int_type:ty),*; floats: $($float:ident $float_type:ty),*) => {
        /// Which of Rust's numbers a type is.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Number {
            $($int,)*
            $($float,)*
        }

        $(impl IsNumber for $int_type { const NUMBER: Number = Number::$int; })*
        $(impl IsNumber for $float_type { const NUMBER: Number = Number::$float; })*

        impl Number {
            #[inline(always)]
            pub(super) fn get(self, value: View<'_>) -> Scalar<'static> {
                match self {
                    $(Number::$int => Scalar::Int(value.number::<$int_type>() as i128),)*
                    $(Number::$float => Scalar::$float(value.number()),)*
                }
            }

            #[inline(always)]
            pub(super) fn identical(self, a: View<'_>, b: View<'_>) -> bool {
                match self {
                    $(Number::$int => a.number::<$int_type>() == b.number(),)*
                    $(Number::$float => a.number::<$float_type>().to_bits() == b.number::<$float_type>().to_bits(),)*
                }
            }

            /// Tells whether the scalar is of the number's own sort and in its range, and so was set.
            #[inline(always)]
            pub(super) fn set(self, target: ValueMut<'_>, scalar: Scalar<'_>) -> bool {
                match (self, scalar) {
                    $((Number::$int, Scalar::Int(int)) => {
                        int.try_into().map(|int| target.set_number::<$int_type>(int)).is_ok()
                    })*
                    $((Number::$float, Scalar::$float(float)) => {
                        target.set_number(float);
                        true
                    })*
                    _ => false,
                }
            }
        }
    };
}

numbers! {
    integers: I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize;
    floats: F32 f32, F64 f64
}
