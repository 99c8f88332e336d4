//! The part of a save game that is not objects.

use std::collections::BTreeMap;

use uclass_core::__private::{ext, transfer};
use uclass_core::{Obj, Objects, Property, TypeInfo, Value};

use super::Restore;
use crate::load::faults::names;
use crate::load::lookup::Scope;
use crate::save_game::key;
use crate::typed::{Note, Reading};
use crate::{Data, Severity};

#[derive(Default)]
pub(super) struct State {
    /// By the path of each object that is the root of a file.
    pub(super) files: BTreeMap<String, String>,
    /// The new path of each object of a file that was renamed or moved, by its old one.
    pub(super) moved: BTreeMap<String, String>,
    numbering: BTreeMap<String, u32>,
}

impl State {
    pub(super) fn set_numbering(&self, objects: &mut Objects) {
        ext::set_numbering(objects, self.numbering.iter().map(|(stem, &next)| (&**stem, next)));
    }
}

impl Restore<'_> {
    /// `None` if there is no point in going on.
    pub(super) fn read_state(&mut self, objects: &Objects) -> Option<()> {
        let state = self.save.packed.save_game.as_ref()?;
        let mut world = None;
        for (name, data) in state {
            match name.as_str() {
                key::FILES => self.state.files = self.read_typed(objects, name, data)?,
                key::MOVED => self.state.moved = self.read_typed(objects, name, data)?,
                key::NUMBERING => self.state.numbering = self.read_typed(objects, name, data)?,
                key::WORLD => world = Some(data),
                _ => self.report_state(
                    Severity::Warning,
                    name,
                    format!("`{name}` means nothing in a save game"),
                ),
            }
        }
        let outcome = match (self.engine.state_type(), world) {
            (None, None) => Ok(()),
            (None, Some(_)) => Err("this is the save game of a world: restore it into one".into()),
            (Some(_), None) => {
                Err("this save game holds no world, so it cannot be restored into one".into())
            }
            (Some(ty), Some(data)) => {
                let value = self.read_value(objects, key::WORLD, ty, data)?;
                self.engine.read(objects, &value)
            }
        };
        outcome.map_err(|fault| self.report_state(Severity::Error, key::WORLD, fault)).ok()
    }

    fn read_typed<T: Property>(&mut self, objects: &Objects, name: &str, data: &Data) -> Option<T> {
        let value = self.read_value(objects, name, TypeInfo::of::<T>(), data)?;
        let typed = transfer::from_value(objects, &value);
        typed.map_err(|fault| self.report_state(Severity::Error, name, fault)).ok()
    }

    fn read_value(
        &mut self,
        objects: &Objects,
        name: &str,
        ty: &'static TypeInfo,
        data: &Data,
    ) -> Option<Value> {
        let scope = Scope::new(&self.loader, objects, 0, Obj::null());
        let mut reading = Reading::new(&scope);
        reading.keys = names(["save_game", name]);
        let (value, notes) = (reading.value(ty, data), reading.notes);
        for Note { severity, keys, message } in notes {
            self.loader.report_in(severity, 0, keys, format!("`save_game.{name}`: {message}"));
        }
        if value.is_none() && self.loader.faults.errors == 0 {
            self.report_state(Severity::Error, name, format!("`save_game.{name}` cannot be read"));
        }
        value
    }

    pub(super) fn report_state(&mut self, severity: Severity, name: &str, fault: String) {
        self.loader.report_in(severity, 0, names(["save_game", name]), fault);
    }
}
