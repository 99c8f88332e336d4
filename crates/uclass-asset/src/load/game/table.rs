//! Reading the part of a save game that is not objects: its `save_game` table.

use std::collections::BTreeMap;

use uclass_core::extend::OwnedValue;
use uclass_core::{Property, TypeInfo};

use crate::codec::{Note, read_value};
use crate::document::keys;
use crate::load::faults::Faults;
use crate::load::files::File;
use crate::load::resolver::Scope;
use crate::save_game::key;
use crate::{Data, Severity, Values};

/// The table of one save, and where its faults go.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) save: &'a File,
    pub(super) faults: &'a Faults,
}

impl<'a> Table<'a> {
    pub(super) fn all(self) -> &'a Values {
        static NONE: Values = BTreeMap::new();
        self.save.packed().save_game.as_ref().unwrap_or(&NONE)
    }

    /// Whether an engine has saved it.
    pub(super) fn has_state(save: &File) -> bool {
        let table = save.packed().save_game.iter();
        table.flat_map(Values::keys).any(|name| [key::STATE, key::FORMER_STATE].contains(&&**name))
    }

    pub(super) fn is_complete(self) -> bool {
        self.all().get(key::COMPLETE) == Some(&Data::Bool(true))
    }

    pub(super) fn state_key(self) -> &'static str {
        if self.is_complete() { key::STATE } else { key::FORMER_STATE }
    }

    pub(super) fn warn_of_unknown_keys(self) {
        for name in self.all().keys().filter(|name| !key::ALL.contains(&name.as_str())) {
            self.report(Severity::Warning, name, format!("`{name}` means nothing in a save game"));
        }
    }

    /// `None` if there is no such key, or if its value has an error.
    pub(super) fn read<T: Property>(self, scope: &Scope, name: &str) -> Option<T> {
        self.value(scope, name, TypeInfo::of::<T>(), self.all().get(name)?)
            .map(OwnedValue::into_inner)
    }

    /// Reads `data`, which is under the key `name`.
    pub(super) fn value(
        self,
        scope: &Scope,
        name: &str,
        ty: &'static TypeInfo,
        data: &Data,
    ) -> Option<OwnedValue> {
        let (value, notes) = read_value(scope, ty, data);
        for Note { severity, keys: inside, message } in notes {
            let place = [keys(&["save_game", name]), inside].concat();
            self.faults.report_in(
                severity,
                self.save,
                place,
                format!("`save_game.{name}`: {message}"),
            );
        }
        if value.is_none() && !self.faults.has_errors() {
            return self.fail(name, format!("`save_game.{name}` cannot be read"));
        }
        value
    }

    /// Reports a fault under the table's key `name`.
    pub(super) fn report(self, severity: Severity, name: &str, fault: String) {
        self.faults.report_in(severity, self.save, keys(&["save_game", name]), fault);
    }

    /// Reports an error, and returns `None` for the caller to give up with.
    pub(super) fn fail<T>(self, name: &str, fault: String) -> Option<T> {
        self.report(Severity::Error, name, fault);
        None
    }
}
