//! Reading one value, straight into a field's type.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use uclass_core::extend::{Freeform, Member, Scalar, ViewMut};
use uclass_core::{Class, Kind, Obj, Value};

use super::containers::Members;
use super::{Fault, Reader};
use crate::plain::Anything;
use crate::references;
use crate::spelling::{self, Layout, MAX_DEPTH, NONE, SOME};

/// A value that the input is about to give.
pub(super) struct Target<'r, 'o> {
    pub(super) reader: &'r mut Reader<'o>,
    pub(super) view: ViewMut<'r>,
    /// While only structs lie between it and its object: there it can be pinned by itself.
    pub(super) member: Option<&'r Member>,
}

impl<'r, 'o> Target<'r, 'o> {
    pub(super) fn new(
        reader: &'r mut Reader<'o>,
        view: ViewMut<'r>,
        member: Option<&'r Member>,
    ) -> Self {
        if let Some(leaf) = member.filter(|member| member.members.is_none()) {
            reader.named.push(leaf.leaves.start);
        }
        Target { reader, view, member }
    }

    /// Runs `read` one level down.
    fn deeper<E: de::Error>(
        self,
        read: impl FnOnce(Target<'_, 'o>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Target { reader, view, member } = self;
        if reader.depth == MAX_DEPTH {
            return Err(reader.fail(spelling::too_deep()));
        }
        reader.depth += 1;
        let outcome = read(Target { reader, view, member });
        reader.depth -= 1;
        outcome
    }

    pub(super) fn mismatch<E: de::Error>(self, found: impl fmt::Display) -> E {
        self.reader.fail(format_args!("expected `{:?}`, found {found}", self.view.ty()))
    }

    fn some<E: de::Error>(
        self,
        read: impl FnOnce(Target<'_, 'o>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Target { reader, view, .. } = self;
        let outcome = view
            .set_some(|content| read(Target::new(reader, content, None)).map_err(Fault::Format));
        reader.settle(outcome)
    }

    /// Gives `read` what lies inside any options and newtypes, which the input does not show.
    fn innermost<E: de::Error>(
        self,
        read: impl FnOnce(Target<'_, 'o>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.view.ty().kind() {
            Kind::Option(_) => {
                self.some(|content| content.deeper(|content| content.innermost(read)))
            }
            Kind::Struct(infos) if Layout::of(infos) == Layout::Newtype => {
                self.members(infos, None, |mut members| {
                    members.field(0, |only| only.deeper(|only| only.innermost(read)))
                })
            }
            _ => read(self),
        }
    }

    fn scalar<E: de::Error>(self, given: Scalar<'_>) -> Result<(), E> {
        self.innermost(|target| target.set(given))
    }

    pub(super) fn set<E: de::Error>(self, given: Scalar<'_>) -> Result<(), E> {
        let kind = self.view.ty().kind();
        if let (Kind::Enum(variants), Scalar::Text(name)) = (kind, given) {
            return self.variant(variants, name, |_| Ok(()));
        }
        let Target { reader, view, .. } = self;
        let scalar = reader.convert(given, kind).map_err(|reason| reader.fail(reason))?;
        reader.settle(view.set(scalar))
    }

    fn freeform<'de, D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let value = match self.reader.is_readable {
            true => Anything { room: MAX_DEPTH - self.reader.depth, is_verbatim: false }
                .deserialize(input)?,
            false => Value::deserialize(input)?,
        };
        self.set(Scalar::Freeform(&Freeform::new(value)))
    }

    /// Asks a format that does not describe itself for what the writer has put there.
    fn ask_by_type<'de, D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.view.ty().kind() {
            Kind::Bool => input.deserialize_bool(self),
            Kind::Int { min: 0.., .. } => input.deserialize_u64(self),
            Kind::Int { max: i128::MAX, .. } => input.deserialize_i128(self),
            Kind::Int { .. } => input.deserialize_i64(self),
            Kind::F32 => input.deserialize_f32(self),
            Kind::F64 => input.deserialize_f64(self),
            Kind::Option(_) => input.deserialize_option(self),
            Kind::Array(..) | Kind::List(_) | Kind::Set(_) | Kind::Map(..) => {
                input.deserialize_seq(self)
            }
            Kind::Enum(_) => input.deserialize_map(self),
            _ => input.deserialize_str(self),
        }
    }
}

impl Reader<'_> {
    /// What `given` means for a type of that kind. If it means nothing, the view will say so.
    fn convert<'s>(&mut self, given: Scalar<'s>, kind: Kind) -> Result<Scalar<'s>, String> {
        Ok(match (kind, given) {
            (Kind::Int { .. }, Scalar::Text(text)) => text.parse().map_or(given, Scalar::Int),
            (Kind::F32, Scalar::Text(text)) => spelling::parse_f32(text).map_or(given, Scalar::F32),
            (Kind::F64, Scalar::Text(text)) => spelling::parse_f64(text).map_or(given, Scalar::F64),
            // Rounded, as serde does for an `f32`, but not as far as infinity.
            (Kind::F32, Scalar::F64(float)) if (float as f32).is_finite() => {
                Scalar::F32(float as f32)
            }
            (Kind::Class(_), Scalar::Text("")) => Scalar::Class(Class::null()),
            (Kind::Class(base), Scalar::Text(name)) => {
                let class = self.objects.find_class(name).map_err(|error| error.to_string())?;
                if !self.objects.class_info(class).is_some_and(|class| class.is_a(base)) {
                    return Err(format!("`{class}` does not derive from `{base}`"));
                }
                Scalar::Class(class)
            }
            (Kind::Obj(base) | Kind::Weak(base), Scalar::Text(path)) => {
                let target = references::resolve(self.objects, self.root, path)?;
                if let Some(class) =
                    self.objects.class_info_of(target).filter(|class| !class.is_a(base))
                {
                    return Err(format!(
                        "`{path}` is a `{}`, not a `{base}`",
                        class.qualified_name()
                    ));
                }
                Scalar::Ref(target)
            }
            _ => given,
        })
    }

    /// Checks that a table has no key after its `only` one.
    pub(super) fn end_of<'de, A: MapAccess<'de>>(
        &mut self,
        only: &str,
        mut table: A,
    ) -> Result<(), A::Error> {
        match table.next_key_seed(self.key())? {
            Some(other) => {
                Err(self.fail(format_args!("`{only}` stands alone, but `{other}` follows it")))
            }
            None => Ok(()),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Target<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        self.deeper(|target| match target.view.ty().kind() {
            Kind::Struct(infos) => target
                .members(infos, None, |members: Members<'_, '_, '_>| members.deserialize(input)),
            Kind::Freeform => target.freeform(input),
            _ if target.reader.is_readable => input.deserialize_any(target),
            _ => target.ask_by_type(input),
        })
    }
}

macro_rules! visit_as {
    ($($method:ident($type:ty) => $variant:ident;)*) => {$(
        fn $method<E: de::Error>(self, given: $type) -> Result<(), E> {
            self.scalar(Scalar::$variant(given.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Target<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{:?}`", self.view.ty())
    }

    visit_as! {
        visit_bool(bool) => Bool;
        visit_i64(i64) => Int;
        visit_u64(u64) => Int;
        visit_i128(i128) => Int;
        visit_f32(f32) => F32;
        visit_f64(f64) => F64;
        visit_str(&str) => Text;
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        match self.view.ty().kind() {
            Kind::Option(_) => self.reader.settle(self.view.set_none()),
            Kind::Obj(_) | Kind::Weak(_) => self.set(Scalar::Ref(Obj::null())),
            _ => Err(self.mismatch("null")),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<(), D::Error> {
        self.some(|target| target.deserialize(content))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        self.innermost(|target| target.list(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        let first = table.next_key_seed(self.reader.key())?;
        let Some(mark @ (NONE | SOME)) = first.as_deref() else {
            return self.innermost(|target| target.table(first, table));
        };
        let Target { reader, view, member } = self;
        let target = Target { reader, view, member };
        if mark == SOME {
            target.some(|content| table.next_value_seed(content))?;
        } else if table.next_value::<bool>()? {
            target.visit_none()?;
        } else {
            return Err(reader.fail(format_args!("`{NONE}` can only be true")));
        }
        reader.end_of(mark, table)
    }
}
