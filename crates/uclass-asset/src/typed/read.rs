//! Reading data as a value of some type.

use uclass_core::extend::did_you_mean;
use uclass_core::{Class, Kind, Obj, Objects, PropertyInfo, TypeInfo, Value, VariantInfo};

use super::{NAN_PREFIX, can_be_none, is_newtype, is_tuple};
use crate::document::{Key, Keys};
use crate::limits::MAX_VALUE_DEPTH;
use crate::{CoreRedirects, Data, Reference, Severity};

/// The outcome of looking for an object or a class.
pub(crate) enum Lookup<T> {
    Found(T),
    /// The load will get to it later.
    Pending,
    /// Without a severity it is kept in silence, as its cause has been reported or is no fault.
    Missing(Option<Severity>, String),
}

impl<T> Lookup<T> {
    pub(crate) const SILENTLY_MISSING: Self = Lookup::Missing(None, String::new());

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Lookup::Missing(Some(Severity::Error), message.into())
    }

    pub(crate) fn and_then<U>(self, next: impl FnOnce(T) -> Lookup<U>) -> Lookup<U> {
        match self {
            Lookup::Found(found) => next(found),
            Lookup::Pending => Lookup::Pending,
            Lookup::Missing(severity, message) => Lookup::Missing(severity, message),
        }
    }
}

/// Finds what the names in a value stand for.
pub(crate) trait NameLookup {
    fn redirects(&self) -> &CoreRedirects;
    fn object(&self, reference: &Reference, class: Class) -> Lookup<Obj>;
    fn class(&self, name: &str) -> Lookup<Class>;
    /// False once there are so many faults that looking for similar names would take long.
    fn wants_hints(&self) -> bool;
}

/// A lookup outside any load.
pub(crate) struct StoreLookup<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) redirects: &'a CoreRedirects,
    /// Gives the target of a reference that is not null.
    pub(crate) find: &'a dyn Fn(&Reference) -> Option<Obj>,
    /// How grave it is if an object or a class is not found.
    pub(crate) missing: Option<Severity>,
}

impl NameLookup for StoreLookup<'_> {
    fn redirects(&self) -> &CoreRedirects {
        self.redirects
    }

    fn object(&self, reference: &Reference, _: Class) -> Lookup<Obj> {
        let target = if *reference == Reference::default() {
            Some(Obj::null())
        } else {
            (self.find)(reference)
        };
        let missing =
            || Lookup::Missing(self.missing, format!("there is no object `{}`", reference.path));
        target.map_or_else(missing, Lookup::Found)
    }

    fn class(&self, name: &str) -> Lookup<Class> {
        match self.redirects.find_class(self.objects, name) {
            Ok(class) => Lookup::Found(class.class()),
            Err(error) => Lookup::Missing(self.missing, error.to_string()),
        }
    }

    fn wants_hints(&self) -> bool {
        self.missing.is_some()
    }
}

/// Converts `data`, which is at `keys` in its file, to a value of the type `ty`.
pub(crate) fn read_value(
    lookup: &dyn NameLookup,
    ty: &'static TypeInfo,
    data: &Data,
    keys: Keys,
) -> (Option<Value>, Vec<Note>) {
    let mut reading = Reading { keys, ..Reading::new(lookup) };
    (reading.value(ty, data), reading.notes)
}

pub(crate) struct Note {
    pub(crate) severity: Severity,
    pub(crate) keys: Keys,
    pub(crate) message: String,
}

/// Reads on after a fault, so that all are reported.
pub(crate) struct Reading<'a> {
    pub(crate) lookup: &'a dyn NameLookup,
    /// The way to the data that is being read.
    pub(crate) keys: Keys,
    pub(crate) notes: Vec<Note>,
    /// Something was left out or rounded, so the data has to be kept.
    pub(crate) is_partial: bool,
    pub(crate) is_pending: bool,
    depth: usize,
}

/// A member of a struct as it is written, with the position of its field if it has one.
pub(crate) struct Member<'d> {
    pub(crate) field: Option<usize>,
    /// `None` for the only field of a newtype.
    pub(crate) key: Option<Key>,
    pub(crate) data: &'d Data,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(lookup: &'a dyn NameLookup) -> Self {
        let (keys, notes) = Default::default();
        Reading { lookup, keys, notes, is_partial: false, is_pending: false, depth: 0 }
    }

    pub(crate) fn note<T>(&mut self, severity: Severity, message: String) -> Option<T> {
        self.is_partial = true;
        self.notes.push(Note { severity, keys: self.keys.clone(), message });
        None
    }

    pub(crate) fn inside<R>(&mut self, key: Option<Key>, read: impl FnOnce(&mut Self) -> R) -> R {
        let outside = self.keys.len();
        self.keys.extend(key);
        let result = read(self);
        self.keys.truncate(outside);
        result
    }

    pub(crate) fn hint<'n>(&self, name: &str, names: impl Iterator<Item = &'n str>) -> String {
        did_you_mean(name, names.take_while(|_| self.lookup.wants_hints()))
    }

    fn expected<T>(&mut self, what: &str, data: &Data) -> Option<T> {
        self.note(Severity::Error, format!("expected {what}, found {}", data.sort().1))
    }

    /// `None` if nothing of the value can be applied.
    pub(crate) fn value(&mut self, ty: &'static TypeInfo, data: &Data) -> Option<Value> {
        // Boxes and newtypes nest types without nesting the data.
        if self.depth > 4 * MAX_VALUE_DEPTH {
            return self.note(Severity::Error, crate::limits::too_deep_value());
        }
        self.depth += 1;
        let value = self.value_of_kind(ty, data);
        self.depth -= 1;
        value
    }

    fn value_of_kind(&mut self, ty: &'static TypeInfo, data: &Data) -> Option<Value> {
        Some(match (ty.kind(), data) {
            (Kind::Bool, Data::Bool(flag)) => Value::Bool(*flag),
            (Kind::Bool, _) => self.expected("`true` or `false`", data)?,
            (Kind::Int { min, max }, _) => Value::Int(self.integer(data, min, max)?),
            (Kind::F32, _) => Value::F32(self.f32(data)?),
            (Kind::F64, _) => Value::F64(self.f64(data)?),
            (Kind::Class(_), Data::Text(name)) if !name.is_empty() => {
                let class = self.found(self.lookup.class(name));
                Value::Text(class.map(|class| class.to_string()).unwrap_or_default())
            }
            (Kind::Char | Kind::String | Kind::Name | Kind::Soft(_) | Kind::Class(_), _) => {
                Value::Text(data.as_str().or_else(|| self.expected("a string", data))?.into())
            }
            (Kind::Obj(class) | Kind::Weak(class), Data::Ref(reference)) => {
                Value::Ref(self.found(self.lookup.object(reference, class)).unwrap_or_default())
            }
            (Kind::Obj(_) | Kind::Weak(_), Data::None) => Value::Ref(Obj::null()),
            (Kind::Obj(_) | Kind::Weak(_), _) => {
                self.expected("a reference such as `{ ref = \"Name\" }`", data)?
            }
            (Kind::Option(_), Data::None) => Value::Option(None),
            (Kind::Option(inner), _) => Value::Option(Some(Box::new(self.some(inner, data)?))),
            (Kind::Array(item, _) | Kind::List(item) | Kind::Set(item), Data::List(items)) => {
                let items = self.each(items, |reading, data| reading.value(item, data))?;
                Value::List(items)
            }
            (Kind::Array(..) | Kind::List(_) | Kind::Set(_), _) => self.expected("a list", data)?,
            (Kind::Map(key, mapped), _) => Value::Map(self.map(key, mapped, data)?),
            (Kind::Struct(fields), _) => Value::Struct(self.fields(ty, fields, data)?),
            (Kind::Enum(variants), _) => self.variant(ty, variants, data)?,
            _ => unreachable!("this crate and core are released together"),
        })
    }

    fn found<T>(&mut self, lookup: Lookup<T>) -> Option<T> {
        match lookup {
            Lookup::Found(found) => return Some(found),
            Lookup::Pending => self.is_pending = true,
            Lookup::Missing(Some(severity), message) => return self.note(severity, message),
            Lookup::Missing(None, _) => self.is_partial = true,
        }
        None
    }

    fn each<T>(
        &mut self,
        items: &[Data],
        read: impl Fn(&mut Self, &Data) -> Option<T>,
    ) -> Option<Vec<T>> {
        let read = |(at, data)| self.inside(Some(Key::Index(at)), |reading| read(reading, data));
        items.iter().enumerate().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    fn integer(&mut self, data: &Data, min: i128, max: i128) -> Option<i128> {
        let int = match *data {
            Data::Int(int) => int.into(),
            Data::Float(float) if float.fract() == 0.0 && float.abs() < i128::MAX as f64 => {
                float as i128
            }
            Data::Float(float) => {
                self.note(Severity::Error, format!("{float} is no whole number"))?
            }
            Data::Text(ref text)
                if let Ok(int) = text.parse::<i128>()
                    && i64::try_from(int).is_err() =>
            {
                int
            }
            _ => self.expected("an integer", data)?,
        };
        let outside = || self.note(Severity::Error, format!("{int} is outside {min}..={max}"));
        Some(int).filter(|int| (min..=max).contains(int)).or_else(outside)
    }

    fn f64(&mut self, data: &Data) -> Option<f64> {
        match *data {
            Data::Float(float) if float.is_nan() => Some(f64::NAN.copysign(float)),
            Data::Float(float) => Some(float),
            Data::Int(int) => {
                if int as f64 as i128 != i128::from(int) {
                    self.note::<()>(
                        Severity::Warning,
                        format!("{int} is rounded to {}", int as f64),
                    );
                }
                Some(int as f64)
            }
            _ => match nan_bits(data) {
                Some(bits) if f64::from_bits(bits).is_nan() => Some(f64::from_bits(bits)),
                _ => self.expected("a number", data),
            },
        }
    }

    fn f32(&mut self, data: &Data) -> Option<f32> {
        let payload = nan_bits(data).and_then(|bits| u32::try_from(bits).ok()).map(f32::from_bits);
        if let Some(nan) = payload.filter(|float| float.is_nan()) {
            return Some(nan);
        }
        let wide = self.f64(data)?;
        let narrow = wide as f32;
        if wide.is_nan() {
            return Some(if wide.is_sign_negative() { -f32::NAN } else { f32::NAN });
        } else if narrow.is_infinite() && wide.is_finite() {
            return self.note(Severity::Error, format!("{wide:e} is too large for an `f32`"));
        } else if f64::from(narrow) != wide && Data::from(narrow) != Data::Float(wide) {
            self.note::<()>(Severity::Warning, format!("an `f32` rounds {wide:?} to {narrow:?}"));
        }
        Some(narrow)
    }

    fn some(&mut self, inner: &'static TypeInfo, data: &Data) -> Option<Value> {
        match data {
            Data::List(items) if can_be_none(inner) && items.len() == 1 => {
                self.inside(Some(Key::Index(0)), |reading| reading.value(inner, &items[0]))
            }
            _ => self.value(inner, data),
        }
    }

    fn map(
        &mut self,
        key: &'static TypeInfo,
        mapped: &'static TypeInfo,
        data: &Data,
    ) -> Option<Vec<(Value, Value)>> {
        match data {
            Data::List(pairs) => self.each(pairs, |reading, pair| match pair {
                Data::List(pair) if let [k, v] = &pair[..] => {
                    let k = reading.inside(Some(Key::Index(0)), |it| it.value(key, k));
                    k.zip(reading.inside(Some(Key::Index(1)), |it| it.value(mapped, v)))
                }
                _ => reading.expected("a pair, `[key, value]`", pair),
            }),
            Data::Table(entries) => {
                let entry = |(name, value): (&String, _)| {
                    let k = match key.kind() {
                        Kind::Int { .. } if let Ok(int) = name.parse() => Data::Int(int),
                        Kind::Bool if let Ok(flag) = name.parse() => Data::Bool(flag),
                        _ => Data::Text(name.clone()),
                    };
                    let place = Some(Key::Name(name.clone()));
                    self.inside(place, |it| it.value(key, &k).zip(it.value(mapped, value)))
                };
                entries.iter().map(entry).collect::<Vec<_>>().into_iter().collect()
            }
            _ => self.expected("a table or a list of pairs", data),
        }
    }

    /// Matches what is written to the fields of a struct or variant.
    pub(crate) fn members<'d>(
        &mut self,
        ty: &'static TypeInfo,
        fields: &[&PropertyInfo],
        data: &'d Data,
    ) -> Option<Vec<Member<'d>>> {
        let names = || fields.iter().map(|field| field.name());
        match data {
            _ if is_newtype(names()) => Some(vec![Member { field: Some(0), key: None, data }]),
            Data::List(items) if is_tuple(names()) && items.len() <= fields.len() => {
                let member =
                    |(at, data)| Member { field: Some(at), key: Some(Key::Index(at)), data };
                Some(items.iter().enumerate().map(member).collect())
            }
            Data::Table(members) => {
                let member = |(name, data): (&String, _)| {
                    let key = Some(Key::Name(name.clone()));
                    let field = self.inside(key.clone(), |it| it.field(ty, fields, name));
                    Member { field, key, data }
                };
                let mut members: Vec<_> = members.iter().map(member).collect();
                // A field's own name comes last, so that it wins over a former one.
                let is_own = |it: &Member<'_>| matches!(&it.key, Some(Key::Name(name)) if names().any(|own| own == name));
                members.sort_by_key(is_own);
                Some(members)
            }
            _ if is_tuple(names()) => self.expected(&format!("a list of {}", fields.len()), data),
            _ => self.expected(&format!("a table with the members of `{ty:?}`"), data),
        }
    }

    fn field(&mut self, ty: &TypeInfo, fields: &[&PropertyInfo], name: &str) -> Option<usize> {
        let find = |name: &str| {
            let by_alias = || fields.iter().position(|it| it.aliases().contains(&name));
            fields.iter().position(|it| it.name() == name).or_else(by_alias)
        };
        let redirects = self.lookup.redirects();
        find(name).or_else(|| redirects.member_names(&ty.name(), name).find_map(find)).or_else(
            || {
                let hint = self.hint(name, fields.iter().map(|field| field.name()));
                self.note(Severity::Warning, format!("`{ty:?}` has no member `{name}`{hint}"))
            },
        )
    }

    fn fields(
        &mut self,
        ty: &'static TypeInfo,
        fields: &'static [PropertyInfo],
        data: &Data,
    ) -> Option<Vec<(String, Value)>> {
        let fields: Vec<_> = fields.iter().filter(|field| field.ty().is_saved()).collect();
        let known = self.members(ty, &fields, data)?.into_iter().filter_map(|member| {
            let field = fields[member.field?];
            let value = self.inside(member.key, |reading| reading.value(field.ty(), member.data));
            Some(value.map(|value| (field.name().into(), value)))
        });
        known.collect::<Vec<_>>().into_iter().collect()
    }

    fn variant(
        &mut self,
        ty: &'static TypeInfo,
        variants: &'static [VariantInfo],
        data: &Data,
    ) -> Option<Value> {
        let (name, fields) = match data {
            Data::Text(name) => (name, None),
            Data::Table(table) if table.len() == 1 => {
                table.iter().next().map(|(k, v)| (k, Some(v)))?
            }
            _ => self
                .expected(&format!("a variant of `{ty:?}`: \"Name\" or `{{ Name = .. }}`"), data)?,
        };
        let find = |name: &str| {
            let by_alias = || variants.iter().find(|it| it.aliases().contains(&name));
            variants.iter().find(|it| it.name() == name).or_else(by_alias)
        };
        let redirects = self.lookup.redirects();
        let variant =
            find(name).or_else(|| redirects.variant_names(&ty.name(), name).find_map(find));
        let variant = variant.or_else(|| {
            let hint = self.hint(name, variants.iter().map(VariantInfo::name));
            self.note(Severity::Warning, format!("`{ty:?}` has no variant `{name}`{hint}"))
        })?;
        let read = |data| {
            self.inside(Some(Key::Name(name.clone())), |it| it.fields(ty, variant.fields(), data))
        };
        Some(Value::Variant(variant.name().into(), fields.map_or(Some(Vec::new()), read)?))
    }
}

fn nan_bits(data: &Data) -> Option<u64> {
    u64::from_str_radix(data.as_str()?.strip_prefix(NAN_PREFIX)?, 16).ok()
}
