//! Property types without parts.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Kind, Property, Resolver, Shape, Type, Value, ValueMut, ValueRef};
use crate::{Class, Name, Soft, UClass};

trait Scalar: Default + PartialEq + Clone + Send + Sync + 'static {
    fn kind() -> Kind;
    fn to_value(&self) -> Value;
    /// `Ok(None)` for a value of another sort altogether.
    fn from_value(value: &Value, resolver: &dyn Resolver) -> Result<Option<Self>, String>;

    fn identical(&self, other: &Self) -> bool {
        self == other
    }
}

pub(crate) trait ScalarOps: Sync {
    fn kind(&self) -> Kind;
    fn get(&self, value: ValueRef<'_>) -> Value;
    /// `Ok(false)` for a value of another sort altogether.
    fn set(&self, target: ValueMut<'_>, value: &Value, by: &dyn Resolver) -> Result<bool, String>;
    fn identical(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> bool;
}

struct Typed<T>(PhantomData<fn() -> T>);

impl<T: Scalar> ScalarOps for Typed<T> {
    fn kind(&self) -> Kind {
        T::kind()
    }

    fn get(&self, value: ValueRef<'_>) -> Value {
        value.expect::<T>().to_value()
    }

    fn set(&self, target: ValueMut<'_>, value: &Value, by: &dyn Resolver) -> Result<bool, String> {
        Ok(T::from_value(value, by)?.map(|new| *target.expect::<T>() = new).is_some())
    }

    fn identical(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
        a.expect::<T>().identical(b.expect())
    }
}

const fn scalar_type<T: Scalar>() -> Type<T> {
    Type::new(Shape::Scalar(&Typed::<T>(PhantomData))).with_default(Some(T::default))
}

macro_rules! properties {
    ($($scalar:ty),*) => {$(
        impl Property for $scalar {
            const TYPE: Type<Self> = scalar_type();
        }
    )*};
}

impl Scalar for bool {
    fn kind() -> Kind {
        Kind::Bool
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value, _: &dyn Resolver) -> Result<Option<Self>, String> {
        Ok(if let Value::Bool(value) = value { Some(*value) } else { None })
    }
}

/// The integer that `value` is exactly.
fn whole_number(value: &Value) -> Result<Option<i128>, String> {
    let float = match *value {
        Value::Int(int) => return Ok(Some(int)),
        Value::F32(float) => f64::from(float),
        Value::F64(float) => float,
        _ => return Ok(None),
    };
    if float.fract() == 0.0 && float.abs() < i128::MAX as f64 {
        Ok(Some(float as i128))
    } else {
        Err(format!("{value} is not a whole number that an integer can hold"))
    }
}

macro_rules! integers {
    ($($int:ty),*) => {$(
        impl Scalar for $int {
            fn kind() -> Kind {
                Kind::Int { min: <$int>::MIN as i128, max: <$int>::MAX as i128 }
            }

            fn to_value(&self) -> Value {
                Value::Int(*self as i128)
            }

            fn from_value(value: &Value, _: &dyn Resolver) -> Result<Option<Self>, String> {
                let Some(int) = whole_number(value)? else { return Ok(None) };
                let outside = |_| format!("{int} is outside {}..={}", <$int>::MIN, <$int>::MAX);
                Self::try_from(int).map(Some).map_err(outside)
            }
        }

        properties!($int);
    )*};
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);

macro_rules! floats {
    ($($float:ty, $own:ident, $other:ident;)*) => {$(
        impl Scalar for $float {
            fn kind() -> Kind {
                Kind::$own
            }

            fn to_value(&self) -> Value {
                Value::$own(*self)
            }

            fn from_value(value: &Value, _: &dyn Resolver) -> Result<Option<Self>, String> {
                let (converted, exact) = match *value {
                    Value::$own(float) => (float, true),
                    Value::Int(int) => (int as Self, int != i128::MAX && int as Self as i128 == int),
                    Value::$other(float) => {
                        let converted = float as Self;
                        // 0.1 differs between the two widths, yet nothing written is lost.
                        let same_digits = || converted.to_string() == float.to_string();
                        (converted, f64::from(converted) == f64::from(float) || same_digits())
                    }
                    _ => return Ok(None),
                };
                let lossy = || format!("{value} does not fit an `{}` exactly", stringify!($float));
                exact.then_some(Some(converted)).ok_or_else(lossy)
            }

            fn identical(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }
        }

        properties!($float);
    )*};
}

floats! {
    f32, F32, F64;
    f64, F64, F32;
}

macro_rules! texts {
    ($([$($generics:tt)*] $scalar:ty, $kind:expr, |$this:ident, $text:ident, $resolver:pat_param|
        $to_text:expr, $from_text:expr;)*) => {$(
        impl<$($generics)*> Scalar for $scalar {
            fn kind() -> Kind {
                $kind
            }

            fn to_value(&self) -> Value {
                let $this = self;
                Value::Text($to_text.to_string())
            }

            fn from_value(value: &Value, $resolver: &dyn Resolver) -> Result<Option<Self>, String> {
                let Value::Text($text) = value else { return Ok(None) };
                Ok(Some($from_text))
            }
        }

        impl<$($generics)*> Property for $scalar {
            const TYPE: Type<Self> = scalar_type();
        }
    )*};
}

texts! {
    [] char, Kind::Char, |this, text, _|
        this, text.parse().map_err(|_| format!("{text:?} is not one character"))?;
    [] String, Kind::String, |this, text, _| this, text.clone();
    [] Box<str>, Kind::String, |this, text, _| this, text.as_str().into();
    [] Arc<str>, Kind::String, |this, text, _| this, text.as_str().into();
    [] Cow<'static, str>, Kind::String, |this, text, _| this, text.clone().into();
    [] Name, Kind::Name, |this, text, _| this, Name::new(text);
    [T: UClass] Soft<T>, Kind::Soft(Class::native::<T>()), |this, text, _| this.path(), Soft::new(text);
    [T: UClass] Class<T>, Kind::Class(Class::native::<T>()), |this, text, resolver|
        this.qualified_name(),
        if text.is_empty() {
            Class::null()
        } else {
            resolver.class_named(text, Class::native::<T>())?.retype()
        };
}

properties!(bool);
