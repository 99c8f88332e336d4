//! Between [`Data`] and values, for those that have no type to go by and for callers outside a file.

use uclass_core::extend::{OwnedValue, View};
use uclass_core::{Obj, Objects, TypeInfo, Value};

use super::{Form, StoreLookup, read_value, to_data};
use crate::binary::Writer;
use crate::{CoreRedirects, Data, Reference, Severity};

impl Data {
    /// What a file would say for the value. `spell` gives the way to each object that it refers to.
    ///
    /// ```
    /// # use uclass_asset::{Data, Reference};
    /// # use uclass_core::{Objects, TypeInfo, extend::View};
    /// let data = Data::from_view(View::of(&vec![7_u8]), |_| Reference::default())?;
    /// assert_eq!(data.to_string(), "[7]");
    /// let value = data.to_value(&Objects::new(), TypeInfo::of::<[f32; 1]>(), |_| None)?;
    /// assert_eq!(value.into_inner::<[f32; 1]>(), [7.0]);
    /// # Ok::<(), String>(())
    /// ```
    ///
    /// # Errors
    /// Why no file can hold the value, such as that it is nested too deep.
    pub fn from_view(
        view: View<'_>,
        mut spell: impl FnMut(Obj) -> Reference,
    ) -> Result<Data, String> {
        Ok(to_data(view, &mut spell)?)
    }

    /// As [`Data::from_view`], for a value whose type is not at hand. It spells an empty map as a
    /// table, and leaves a set in its order.
    pub fn from_value(value: &Value, mut spell: impl FnMut(Obj) -> Reference) -> Data {
        value_data(value, &mut spell, true)
    }

    /// Reads the data as a value of the type `ty`. `find` gives the target of each reference that is
    /// not null. Aliases apply, and redirects do not.
    ///
    /// # Errors
    /// Says why, if a part does not fit the type or would be rounded, or if a reference, class,
    /// member or variant is not found.
    pub fn to_value(
        &self,
        objects: &Objects,
        ty: &'static TypeInfo,
        find: impl Fn(&Reference) -> Option<Obj>,
    ) -> Result<OwnedValue, String> {
        self.check_depth()?;
        let (redirects, missing) = (&CoreRedirects::default(), Some(Severity::Error));
        let (value, notes) =
            read_value(&StoreLookup { objects, redirects, find: &find, missing }, ty, self);
        let fault = notes.into_iter().next().map(|note| note.message);
        value.filter(|_| fault.is_none()).ok_or_else(|| fault.unwrap_or_default())
    }
}

/// A freeform value's members are always a table, since no type would tell how to read anything else.
pub(super) fn freeform_data(value: &Value) -> Data {
    value_data(value, &mut |_| Reference::default(), false)
}

pub(super) fn freeform_value(data: &Data) -> Value {
    match data {
        Data::Bool(flag) => Value::Bool(*flag),
        Data::Int(int) => Value::Int((*int).into()),
        Data::Float(float) => Value::F64(*float),
        Data::Text(text) => Value::Text(text.clone()),
        Data::None => Value::Option(None),
        // A freeform value refuses it, with a reason.
        Data::Ref(_) => Value::Ref(Obj::null()),
        Data::List(items) => Value::List(items.iter().map(freeform_value).collect()),
        Data::Table(members) => Value::Struct(
            members.iter().map(|(name, data)| (name.clone(), freeform_value(data))).collect(),
        ),
    }
}

/// `has_forms` if a type will read it back, and so knows a tuple or a newtype without its names.
fn value_data(value: &Value, spell: &mut dyn FnMut(Obj) -> Reference, has_forms: bool) -> Data {
    let number = |write: &dyn Fn(&mut Writer)| {
        let mut writer = Writer::default();
        write(&mut writer);
        writer.read_back(|cursor| cursor.data())
    };
    if let Value::Ref(target) = value {
        return Data::Ref(spell(*target));
    }
    let mut inner = |value: &Value| value_data(value, spell, has_forms);
    match value {
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(int) => number(&|writer| writer.int(*int)),
        Value::F32(float) => number(&|writer| writer.f32(*float)),
        Value::F64(float) => number(&|writer| writer.f64(*float)),
        Value::Text(text) => Data::Text(text.clone()),
        Value::Option(Some(content)) if is_option(content) => Data::List(vec![inner(content)]),
        Value::Option(content) => content.as_deref().map_or(Data::None, inner),
        Value::List(items) => Data::List(items.iter().map(inner).collect()),
        Value::Map(entries) if entries.iter().all(|(key, _)| matches!(key, Value::Text(_))) => {
            let key = |key: Data| key.as_str().unwrap_or_default().into();
            Data::Table(entries.iter().map(|(k, v)| (key(inner(k)), inner(v))).collect())
        }
        Value::Map(entries) => {
            Data::List(entries.iter().map(|(k, v)| Data::List(vec![inner(k), inner(v)])).collect())
        }
        Value::Variant(name, members) if members.is_empty() => Data::Text(name.clone()),
        Value::Struct(members) | Value::Variant(_, members) => {
            let members = members.iter().map(|(name, member)| (name.clone(), inner(member)));
            match (value, struct_data(members.collect(), has_forms)) {
                (Value::Variant(name, _), fields) => Data::Table([(name.clone(), fields)].into()),
                (_, data) => data,
            }
        }
        _ => unreachable!("this crate and core are released together"),
    }
}

/// As `Layout::can_be_none` for its type.
fn is_option(value: &Value) -> bool {
    match value {
        Value::Struct(members) if let [(name, only)] = &members[..] => {
            name == "0" && is_option(only)
        }
        _ => matches!(value, Value::Option(_)),
    }
}

/// A struct from its members in their declared order. Only one that `is_whole` can be other than a table.
pub(crate) fn struct_data(mut members: Vec<(String, Data)>, is_whole: bool) -> Data {
    match Form::of(members.iter().map(|(name, _)| name.as_str())) {
        Form::Newtype if is_whole => members.remove(0).1,
        Form::Tuple if is_whole => Data::List(members.into_iter().map(|(_, data)| data).collect()),
        _ => Data::Table(members.into_iter().collect()),
    }
}
