//! A neutral value that can itself be stored.

use crate::reflect::build;
use crate::{Obj, Objects, Property, TypeInfo, Value, Weak};

/// A [`Value`] in the form of a [`Property`], so that whatever stores properties can store a value
/// whose type is only known at run time. Its references keep nothing alive.
///
/// ```
/// # use uclass_core::{Object, Objects, Value, extend::WeakValue};
/// let mut objects = Objects::new();
/// let barrel = objects.create::<Object>();
/// let stored = WeakValue::new(&Value::Ref(barrel));
/// assert_eq!(stored.to_value(&objects), Value::Ref(barrel));
///
/// barrel.destroy(&mut objects);
/// assert_eq!(stored.to_value(&objects), Value::Ref(Default::default()));
/// ```
// The names of the variants are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum WeakValue {
    /// An empty `Option`.
    #[default]
    None,
    /// An `Option` with its content.
    Some(Box<WeakValue>),
    /// As [`Value::Bool`].
    Bool(bool),
    /// As [`Value::Int`].
    Int(i128),
    /// As [`Value::F32`].
    F32(f32),
    /// As [`Value::F64`].
    F64(f64),
    /// As [`Value::Text`].
    Text(String),
    /// As [`Value::List`].
    List(Vec<WeakValue>),
    /// As [`Value::Map`].
    Map(Vec<(WeakValue, WeakValue)>),
    /// As [`Value::Struct`].
    Struct(Vec<(String, WeakValue)>),
    /// As [`Value::Variant`].
    Variant(String, Vec<(String, WeakValue)>),
    /// As [`Value::Ref`].
    Ref(Weak),
}

impl WeakValue {
    /// A copy of `value`.
    pub fn new(value: &Value) -> WeakValue {
        let named = |members: &[(String, Value)]| {
            members.iter().map(|(name, member)| (name.clone(), Self::new(member))).collect()
        };
        match value {
            Value::Option(None) => Self::None,
            Value::Option(Some(content)) => Self::Some(Box::new(Self::new(content))),
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(int) => Self::Int(*int),
            Value::F32(float) => Self::F32(*float),
            Value::F64(float) => Self::F64(*float),
            Value::Text(text) => Self::Text(text.clone()),
            Value::List(items) => Self::List(items.iter().map(Self::new).collect()),
            Value::Map(entries) => Self::Map(
                entries.iter().map(|(key, mapped)| (Self::new(key), Self::new(mapped))).collect(),
            ),
            Value::Struct(members) => Self::Struct(named(members)),
            Value::Variant(name, fields) => Self::Variant(name.clone(), named(fields)),
            Value::Ref(object) => Self::Ref(object.downgrade()),
        }
    }

    /// The value, with null for each reference whose target is gone.
    pub fn to_value(&self, objects: &Objects) -> Value {
        self.to_value_with(&|target| target.upgrade(objects).unwrap_or_default())
    }

    /// As [`to_value`](Self::to_value), converted to a `T` if it fits one.
    pub fn to_typed<T: Property>(&self, objects: &Objects) -> Option<T> {
        let built = build(TypeInfo::of::<T>(), &self.to_value(objects), &objects.store.heap);
        Some(built.ok()?.into_inner())
    }

    /// The value, with what `resolve` gives for each reference.
    pub fn to_value_with(&self, resolve: &dyn Fn(Weak) -> Obj) -> Value {
        let convert = |part: &WeakValue| part.to_value_with(resolve);
        let named = |members: &[(String, WeakValue)]| {
            members.iter().map(|(name, member)| (name.clone(), convert(member))).collect()
        };
        match self {
            Self::None => Value::Option(None),
            Self::Some(content) => Value::Option(Some(Box::new(convert(content)))),
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(int) => Value::Int(*int),
            Self::F32(float) => Value::F32(*float),
            Self::F64(float) => Value::F64(*float),
            Self::Text(text) => Value::Text(text.clone()),
            Self::List(items) => Value::List(items.iter().map(convert).collect()),
            Self::Map(entries) => Value::Map(
                entries.iter().map(|(key, mapped)| (convert(key), convert(mapped))).collect(),
            ),
            Self::Struct(members) => Value::Struct(named(members)),
            Self::Variant(name, fields) => Value::Variant(name.clone(), named(fields)),
            Self::Ref(target) => Value::Ref(resolve(*target)),
        }
    }
}
