//! The part of a save game that is not objects: its `save_game` table.

use std::collections::BTreeMap;

use uclass_core::extend::OwnedValue;
use uclass_core::{Property, TypeInfo};

use super::engine::{Engine, EngineStart, NoEngine};
use crate::codec::{Note, read_value};
use crate::document::keys;
use crate::load::faults::Faults;
use crate::load::files::File;
use crate::load::resolver::Scope;
use crate::save_game::key;
use crate::{Data, Severity};

#[derive(Default)]
pub(super) struct SavedState {
    /// By the path of each object that is the root of a file.
    pub(super) files: BTreeMap<String, String>,
    /// The new path of each object of a file that was renamed or moved, by its old one.
    pub(super) moved: BTreeMap<String, String>,
    /// The next number of each stem of generated names.
    pub(super) numbering: BTreeMap<String, u32>,
    pub(super) has_engine: bool,
}

/// The table of one save, and where its faults go.
#[derive(Clone, Copy)]
pub(super) struct StateTable<'a> {
    pub(super) save: &'a File,
    pub(super) faults: &'a Faults,
}

impl StateTable<'_> {
    /// Starts the engine with its part, and returns the rest. `None` if the restore cannot go on.
    pub(super) fn read<'e>(
        self,
        scope: &Scope,
        start: Option<EngineStart<'e>>,
    ) -> Option<(SavedState, Box<dyn Engine + 'e>)> {
        let (mut state, mut world) = (SavedState::default(), None);
        for (name, data) in self.save.packed().save_game.as_ref()? {
            match name.as_str() {
                key::FILES => state.files = self.typed(scope, name, data)?,
                key::MOVED => state.moved = self.typed(scope, name, data)?,
                key::NUMBERING => state.numbering = self.typed(scope, name, data)?,
                key::WORLD => world = Some(data),
                _ => self.report(
                    Severity::Warning,
                    name,
                    format!("`{name}` means nothing in a save game"),
                ),
            }
        }
        state.has_engine = start.is_some();
        let engine = match (start, world) {
            (None, None) => Ok(Box::new(NoEngine) as Box<dyn Engine>),
            (None, Some(_)) => Err("this is the save game of a world: restore it into one".into()),
            (Some(_), None) => {
                Err("this save game holds no world, so it cannot be restored into one".into())
            }
            (Some((ty, start)), Some(data)) => {
                start(scope.objects, self.value(scope, key::WORLD, ty, data)?)
            }
        };
        engine.map_or_else(|fault| self.fail(key::WORLD, fault), |engine| Some((state, engine)))
    }

    fn typed<T: Property>(self, scope: &Scope, name: &str, data: &Data) -> Option<T> {
        self.value(scope, name, TypeInfo::of::<T>(), data).map(OwnedValue::into_inner)
    }

    fn value(
        self,
        scope: &Scope,
        name: &str,
        ty: &'static TypeInfo,
        data: &Data,
    ) -> Option<OwnedValue> {
        let (value, notes) = read_value(scope, ty, data);
        for Note { severity, keys: inside, message } in notes {
            self.faults.report_in(
                severity,
                self.save,
                [keys(&["save_game", name]), inside].concat(),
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
