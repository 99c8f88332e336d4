//! Property types without parts.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::duration::DurationText;
use super::number::IsNumber;
use super::view_mut::wrong_sort;
use super::{Freeform, Kind, Misfit, Property, Shape, Type, ValueMut, View};
use crate::{Class, Name, Obj, Soft, UClass};

/// A borrowed value without parts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Scalar<'a> {
    /// A `bool`.
    Bool(bool),
    /// Any integer.
    Int(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A `char`.
    Char(char),
    /// A string, or the path of a [`Soft`].
    Text(&'a str),
    /// A [`Name`].
    Name(Name),
    /// A [`Class`], which may be null.
    Class(Class),
    /// A strong or weak reference, which may be null or stale.
    Ref(Obj),
    /// A value whose shape no type describes. A path that is not UTF-8 is a [failed](Freeform::failed) one.
    Freeform(&'a Freeform),
}

impl Scalar<'_> {
    /// The variant, as an error message names it.
    pub(super) fn sort(self) -> &'static str {
        match self {
            Scalar::Bool(_) => "a bool",
            Scalar::Int(_) => "an integer",
            Scalar::F32(_) => "an f32",
            Scalar::F64(_) => "an f64",
            Scalar::Char(_) | Scalar::Text(_) | Scalar::Name(_) => "text",
            Scalar::Class(_) => "a class",
            Scalar::Ref(_) => "a reference",
            Scalar::Freeform(_) => "a freeform value",
        }
    }
}

pub(crate) trait ScalarOps: Sync {
    fn kind(&self) -> Kind;
    fn get<'a>(&self, value: View<'a>) -> Scalar<'a>;
    fn set(&self, target: ValueMut<'_>, scalar: Scalar<'_>) -> Result<(), Misfit>;
    fn identical(&self, a: View<'_>, b: View<'_>) -> bool;
    /// Only a [`Soft`] has one.
    fn set_origin(&self, _target: ValueMut<'_>, _origin: Obj) {}
}

struct Typed<T>(PhantomData<fn() -> T>);

/// Makes a type a property. `set` lists the scalars that fit it, `same` compares two values, and `starts` stands
/// in for a `Default`.
macro_rules! scalar {
    ([$($generics:tt)*] $type:ty: $kind:expr, get |$this:ident| $get:expr,
        set { $($pattern:pat => $new:expr),* }, same $same:expr $(, starts $first:expr)? $(=> $mark:ident)? $(; $more:item)?) => {
        impl<$($generics)*> ScalarOps for Typed<$type> {
            fn kind(&self) -> Kind {
                $kind
            }

            fn get<'a>(&self, value: View<'a>) -> Scalar<'a> {
                let $this: &$type = value.expect();
                $get
            }

            fn set(&self, target: ValueMut<'_>, scalar: Scalar<'_>) -> Result<(), Misfit> {
                let ty = target.ty();
                *target.expect::<$type>() = match scalar {
                    $($pattern => $new,)*
                    _ => return Err(wrong_sort(ty, scalar.sort())),
                };
                Ok(())
            }

            fn identical(&self, a: View<'_>, b: View<'_>) -> bool {
                let same: fn(&$type, &$type) -> bool = $same;
                same(a.expect(), b.expect())
            }

            $($more)?
        }

        impl<$($generics)*> Property for $type {
            const TYPE: Type<Self> = Type::new(Shape::Scalar(&Typed::<Self>(PhantomData)))
                .with_default(Some(or_default!($($first)?))) $(.$mark())?;
        }
    };
}

macro_rules! or_default {
    () => {
        Self::default
    };
    ($first:expr) => {
        || $first
    };
}

macro_rules! number {
    ($type:ty: $kind:expr, set $set:tt) => {
        scalar!([] $type: $kind, get |this| <$type>::NUMBER.get(View::of(this)), set $set,
            same |a, b| bytemuck::bytes_of(a) == bytemuck::bytes_of(b) => number_type);
    };
}

/// The integer that `float` is exactly.
fn whole_number<F: Into<f64> + std::fmt::Debug + Copy>(float: F) -> Result<i128, String> {
    let wide = float.into();
    let is_whole = wide.fract() == 0.0 && wide.abs() < i128::MAX as f64;
    let fault = || format!("{float:?} is not a whole number that an integer can hold");
    is_whole.then_some(wide as i128).ok_or_else(fault)
}

#[inline]
fn narrowed<T: TryFrom<i128>>(int: i128, (min, max): (i128, i128)) -> Result<T, String> {
    T::try_from(int).map_err(|_| format!("{int} is outside {min}..={max}"))
}

macro_rules! integers {
    ($($int:ty),*) => {$(
        const _: () = {
            const RANGE: (i128, i128) = (<$int>::MIN as i128, <$int>::MAX as i128);
            number!($int: Kind::Int { min: RANGE.0, max: RANGE.1 },
            set {
                Scalar::Int(int) => narrowed(int, RANGE)?,
                Scalar::F32(float) => narrowed(whole_number(float)?, RANGE)?,
                Scalar::F64(float) => narrowed(whole_number(float)?, RANGE)?
            });

            const NON_ZERO: (i128, i128) = (if RANGE.0 == 0 { 1 } else { RANGE.0 }, RANGE.1);
            fn non_zero(int: i128) -> Result<NonZero<$int>, String> {
                NonZero::new(narrowed(int, NON_ZERO)?).ok_or_else(|| "it cannot be 0".into())
            }
            scalar!([] NonZero<$int>: Kind::Int { min: NON_ZERO.0, max: NON_ZERO.1 },
            get |this| Scalar::Int(this.get() as i128), set {
                Scalar::Int(int) => non_zero(int)?,
                Scalar::F32(float) => non_zero(whole_number(float)?)?,
                Scalar::F64(float) => non_zero(whole_number(float)?)?
            }, same PartialEq::eq, starts const { NonZero::new(1).unwrap() });
        };
    )*};
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);

fn exact<T>(converted: T, is_exact: bool, given: &dyn std::fmt::Debug) -> Result<T, String> {
    let lossy = || format!("{given:?} does not fit an `{}` exactly", std::any::type_name::<T>());
    is_exact.then_some(converted).ok_or_else(lossy)
}

macro_rules! floats {
    ($($float:ty, $own:ident, $other:ident;)*) => {$(
        number!($float: Kind::$own, set {
            Scalar::$own(float) => float,
            Scalar::Int(int) => {
                exact(int as $float, int != i128::MAX && int as $float as i128 == int, &int)?
            },
            Scalar::$other(float) => {
                let converted = float as $float;
                // 0.1 differs between the two widths, yet nothing written is lost.
                let same_digits = || converted.to_string() == float.to_string();
                exact(converted, f64::from(converted) == f64::from(float) || same_digits(), &float)?
            }
        });
    )*};
}

floats! {
    f32, F32, F64;
    f64, F64, F32;
}

/// For the types that any text fits. `new` makes one from a `&str`.
macro_rules! texts {
    ($([$($generics:tt)*] $type:ty: $kind:expr, |$this:ident| $get:expr, $new:expr;)*) => {$(
        scalar!([$($generics)*] $type: $kind, get |$this| $get, set {
            Scalar::Text(text) => $new(text),
            Scalar::Name(name) => $new(&*name.text()),
            Scalar::Char(char) => $new(&*char.encode_utf8(&mut [0; 4]))
        }, same PartialEq::eq);
    )*};
}

texts! {
    [] String: Kind::String, |this| Scalar::Text(this), String::from;
    [] Box<str>: Kind::String, |this| Scalar::Text(this), Box::from;
    [] Arc<str>: Kind::String, |this| Scalar::Text(this), Arc::from;
    [] Cow<'static, str>: Kind::String, |this| Scalar::Text(this), |text: &str| Cow::Owned(text.into());
}

/// What a path reads as if it is no text. It fails whatever would store the path.
static NO_TEXT: LazyLock<Freeform> =
    LazyLock::new(|| Freeform::failed("the path is not valid UTF-8"));

scalar!([] PathBuf: Kind::String,
    get |this| this.to_str().map_or_else(|| Scalar::Freeform(&NO_TEXT), Scalar::Text), set {
    Scalar::Text(text) => text.into(),
    Scalar::Name(name) => PathBuf::from(&*name.text())
}, same |a, b| a.as_os_str() == b.as_os_str());

scalar!([] DurationText: Kind::String, get |this| Scalar::Text(&this.0), set {
    Scalar::Text(text) => DurationText(text.into()),
    Scalar::Int(seconds) => DurationText(seconds.to_string()),
    Scalar::F32(seconds) => DurationText(seconds.to_string()),
    Scalar::F64(seconds) => DurationText(seconds.to_string())
}, same PartialEq::eq);

scalar!([T: UClass] Soft<T>: Kind::Soft(Class::native::<T>()), get |this| Scalar::Text(this.path()), set {
    Scalar::Text(text) => Soft::new(text),
    Scalar::Name(name) => Soft::new(&name.text()),
    Scalar::Char(char) => Soft::new(char.encode_utf8(&mut [0; 4]))
}, same PartialEq::eq;
fn set_origin(&self, target: ValueMut<'_>, origin: Obj) {
    target.expect::<Soft<T>>().set_origin(origin);
});

scalar!([] bool: Kind::Bool, get |this| Scalar::Bool(*this), set { Scalar::Bool(flag) => flag },
    same PartialEq::eq);

scalar!([] char: Kind::Char, get |this| Scalar::Char(*this), set {
    Scalar::Char(char) => char,
    Scalar::Text(text) => text.parse().map_err(|_| format!("{text:?} is not one character"))?
}, same PartialEq::eq);

scalar!([] Name: Kind::Name, get |this| Scalar::Name(*this), set {
    Scalar::Name(name) => name,
    Scalar::Text(text) => Name::new(text)
}, same PartialEq::eq);

scalar!([T: UClass] Class<T>: Kind::Class(Class::native::<T>()),
    get |this| Scalar::Class(this.retype()), set { Scalar::Class(class) => class.retype() },
    same PartialEq::eq);

scalar!([] Freeform: Kind::Freeform, get |this| Scalar::Freeform(this), set {
    Scalar::Freeform(value) => value.value().map(|_| value.clone()).map_err(String::from)?
}, same |a, b| a.value().is_ok() && a == b);
