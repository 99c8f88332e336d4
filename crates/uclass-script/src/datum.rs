//! A script's value, apart from Luau.

use mlua::{Table, Value, Vector};
use uclass_core::{Obj, Property, Weak};

use crate::budget::BYTES_PER_STEP;
use crate::error::Fault;
use crate::vm::Vm;

/// Tables can nest this deep on their way into the game, which also ends a cycle.
const MOST_DEPTH: usize = 64;

/// What a script gives the game, or gets from it.
// The names of the variants and fields are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) enum Datum {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    Vector([f32; 3]),
    Object(Weak),
    Place(Place),
    /// A table with the keys 1, 2, 3 and so on. An empty one is this too.
    List(Vec<Datum>),
    Table(Vec<(Datum, Datum)>),
    /// A copy of part of a property, whose tables refuse writes that would be lost.
    Frozen(Box<Datum>),
    /// The function that calls the member of that name on its first argument.
    Method(String),
    /// A function that a class's script has for its own use.
    Helper {
        file: String,
        name: String,
    },
}

/// A struct, a container or an event inside an object. A script reads and writes through it.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) object: Weak,
    pub(crate) path: String,
}

/// The handle, whether or not its object is there.
pub(crate) fn handle(object: Weak) -> Obj {
    Obj::from_bits(object.to_bits())
}

impl Datum {
    /// Nil for a null handle.
    pub(crate) fn object<T: uclass_core::UClass>(object: Obj<T>) -> Datum {
        let object: Obj = uclass_core::extend::retype(object);
        if object.is_null() { Datum::Nil } else { Datum::Object(object.downgrade()) }
    }

    /// What a message calls it.
    pub(crate) fn describe(&self) -> String {
        match self {
            Datum::Nil => "nil".into(),
            Datum::Bool(value) => value.to_string(),
            Datum::Number(number) if number.abs() >= 1e21 => format!("the number {number:e}"),
            Datum::Number(number) => format!("the number {number}"),
            Datum::Text(text) => format!("the string {:?}", &text[..text.floor_char_boundary(40)]),
            Datum::Vector(_) => "a vector".into(),
            Datum::Object(_) => "an object".into(),
            Datum::Place(place) => format!("the property `{}`", place.path),
            Datum::List(_) | Datum::Table(_) | Datum::Frozen(_) => "a table".into(),
            Datum::Method(_) | Datum::Helper { .. } => "a function".into(),
        }
    }

    /// Makes it name `new` if it names `old`.
    pub(crate) fn redirect(&mut self, old: Obj, new: Obj) {
        if let Datum::Object(object) | Datum::Place(Place { object, .. }) = self
            && *object == old.downgrade()
        {
            *object = new.downgrade();
        }
    }

    pub(crate) fn from_lua(vm: &Vm, value: &Value) -> Result<Datum, Fault> {
        Datum::from_lua_within(vm, value, MOST_DEPTH)
    }

    fn from_lua_within(vm: &Vm, value: &Value, depth: usize) -> Result<Datum, Fault> {
        Ok(match value {
            Value::Nil => Datum::Nil,
            &Value::Boolean(value) => Datum::Bool(value),
            &Value::Integer(number) => Datum::Number(number as f64),
            &Value::Number(number) => Datum::Number(number),
            Value::String(text) => {
                vm.spend(text.as_bytes().len() / BYTES_PER_STEP)?;
                Datum::Text(text.to_str().map_err(|_| "the string is not UTF-8")?.to_owned())
            }
            Value::Vector(vector) => Datum::Vector([vector.x(), vector.y(), vector.z()]),
            Value::UserData(_) if let Some(object) = vm.machine.object_in(value) => {
                Datum::Object(object.downgrade())
            }
            Value::UserData(place) if place.is::<Place>() => {
                match vm.prelude.raw_get::<Table>("detached")?.raw_get(value)? {
                    Value::Nil => Datum::Place(place.borrow::<Place>()?.clone()),
                    old => Datum::from_lua_within(vm, &old, depth)?,
                }
            }
            Value::Table(table) => {
                let depth =
                    depth.checked_sub(1).ok_or("the table contains itself, or nests too deep")?;
                Datum::from_table(vm, table, depth)?
            }
            Value::Function(_) => {
                return Err(
                    "the game cannot hold a function: a timer or an event takes the name of a \
                    declared one, and `world` and `data` are called with a dot"
                        .into(),
                );
            }
            other => return Err(format!("the game cannot hold a {}", other.type_name()).into()),
        })
    }

    fn from_table(vm: &Vm, table: &Table, depth: usize) -> Result<Datum, Fault> {
        vm.machine.weigh.call::<()>(table)?;
        let mut entries = Vec::new();
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry?;
            vm.spend(1)?;
            let [key, value] = [key, value].map(|part| Datum::from_lua_within(vm, &part, depth));
            entries.push((key?, value?));
        }
        let position = |key: &Datum| if let Datum::Number(number) = *key { number } else { 0.0 };
        // Not in Luau's order, which may follow addresses.
        entries.sort_by(|(a, _), (b, _)| match (a, b) {
            (Datum::Text(a), Datum::Text(b)) => a.cmp(b),
            _ => position(a).total_cmp(&position(b)).then(a.rank().cmp(&b.rank())),
        });
        Ok(match entries.iter().zip(1_u32..).all(|((key, _), at)| position(key) == f64::from(at)) {
            true => Datum::List(entries.into_iter().map(|(_, value)| value).collect()),
            false => Datum::Table(entries),
        })
    }

    /// Orders the keys that are neither both numbers nor both strings.
    fn rank(&self) -> (u8, [u32; 3]) {
        match *self {
            Datum::Number(_) => (0, [0; 3]),
            Datum::Text(_) => (1, [0; 3]),
            Datum::Bool(value) => (2, [value.into(); 3]),
            Datum::Vector(parts) => (3, parts.map(f32::to_bits)),
            Datum::Object(object) => (4, [object.to_bits() as u32; 3]),
            _ => (5, [0; 3]),
        }
    }

    pub(crate) fn to_lua(&self, vm: &Vm) -> mlua::Result<Value> {
        self.to_lua_as(vm, false)
    }

    fn to_lua_as(&self, vm: &Vm, is_frozen: bool) -> mlua::Result<Value> {
        let (lua, part) = (&vm.machine.lua, |part: &Datum| part.to_lua_as(vm, is_frozen));
        let table = match self {
            Datum::List(items) => {
                lua.create_sequence_from(items.iter().map(part).collect::<Result<Vec<_>, _>>()?)?
            }
            Datum::Table(entries) => {
                let table = lua.create_table()?;
                for (key, value) in entries.iter().filter(|(key, _)| *key != Datum::Nil) {
                    table.raw_set(part(key)?, part(value)?)?;
                }
                table
            }
            Datum::Frozen(content) => return content.to_lua_as(vm, true),
            Datum::Nil => return Ok(Value::Nil),
            &Datum::Bool(value) => return Ok(Value::Boolean(value)),
            &Datum::Number(number) => return Ok(Value::Number(number)),
            Datum::Text(text) => {
                // Luau may have the string already, and then allocates nothing that the meter sees.
                vm.machine.with_meter(|meter| meter.note_size(text.len()));
                return lua.create_string(text).map(Value::String);
            }
            &Datum::Vector([x, y, z]) => return Ok(Value::Vector(Vector::new(x, y, z))),
            &Datum::Object(object) => return vm.machine.value_of(handle(object)),
            Datum::Place(place) => {
                return lua.create_any_userdata(place.clone()).map(Value::UserData);
            }
            Datum::Method(name) => return vm.method(name),
            Datum::Helper { file, name } => return Ok(vm.helper(file, name).unwrap_or_default()),
        };
        table.set_readonly(is_frozen);
        Ok(Value::Table(table))
    }
}
