//! Integers and floats, which are most of what gets read and written and so are reached without a call.

use super::{Scalar, ValueMut, View};

macro_rules! numbers {
    (integers: $($int:ident $int_type:ty),*; floats: $($float:ident $float_type:ty),*) => {
        /// Which of Rust's numbers a type is.
        #[derive(Clone, Copy)]
        pub(super) enum Number {
            $($int,)*
            $($float,)*
        }

        impl Number {
            #[inline(always)]
            pub(super) fn get(self, value: View<'_>) -> Scalar<'static> {
                match self {
                    $(Number::$int => Scalar::Int(*value.expect::<$int_type>() as i128),)*
                    $(Number::$float => Scalar::$float(*value.expect()),)*
                }
            }

            /// Tells whether the scalar is of the number's own sort and in its range, and so was set.
            #[inline(always)]
            pub(super) fn set(self, target: ValueMut<'_>, scalar: Scalar<'_>) -> bool {
                match (self, scalar) {
                    $((Number::$int, Scalar::Int(int)) => {
                        int.try_into().map(|int| *target.expect::<$int_type>() = int).is_ok()
                    })*
                    $((Number::$float, Scalar::$float(float)) => {
                        *target.expect() = float;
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
