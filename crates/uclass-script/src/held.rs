//! The places that a running function has been given.
//!
//! A script expects of `self.a, self.b = self.b, self.a` what it does of tables. So when a property is
//! assigned, the places that the function has in it are *detached*: from then on they stand for a plain
//! table with the old value.

use std::collections::BTreeMap;

use mlua::{Table, Value};

use crate::datum::{Datum, Place};
use crate::vm::Vm;

/// A function that waits in a loop for ever must not keep each place that it has seen.
const MOST_KEPT_THROUGH_A_WAIT: usize = 1024;

/// What the function has for each, by its object's bits and its path.
#[derive(Default)]
pub(crate) struct Held(BTreeMap<(u64, String), Value>);

impl Held {
    /// What the function has for a place, which is the same each time until that is detached.
    pub(crate) fn value_of(&mut self, vm: &Vm, place: &Place) -> mlua::Result<Value> {
        let key = (place.object.to_bits(), place.path.clone());
        if let Some(known) = self.0.get(&key) {
            return Ok(known.clone());
        }
        let value = Datum::Place(place.clone()).to_lua(vm)?;
        Ok(self.0.entry(key).or_insert(value).clone())
    }

    /// Those that are `whole` or lie inside it.
    pub(crate) fn within(&self, whole: &Place) -> Vec<Place> {
        let bits = whole.object.to_bits();
        let paths = self.0.range((bits, whole.path.clone())..).map_while(|((own, path), _)| {
            Some((path, path.strip_prefix(&whole.path).filter(|_| *own == bits)?))
        });
        let inside = paths.filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '[']));
        inside.map(|(path, _)| Place { object: whole.object, path: path.clone() }).collect()
    }

    pub(crate) fn detach(&mut self, vm: &Vm, place: &Place, old: &Datum) -> mlua::Result<()> {
        let Some(value) = self.0.remove(&(place.object.to_bits(), place.path.clone())) else {
            return Ok(());
        };
        vm.prelude.raw_get::<Table>("detached")?.raw_set(value, old.to_lua(vm)?)
    }

    pub(crate) fn trim(&mut self) {
        if self.0.len() > MOST_KEPT_THROUGH_A_WAIT {
            self.0.clear();
        }
    }
}
