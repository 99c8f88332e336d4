//! What the user can ask for. The panels only ask, and the editor acts when all are drawn.

use std::path::PathBuf;

use uclass::prelude::*;
use uclass::{EditReport, Error, FileError, Gesture};

use crate::dialog::Dialog;
use crate::level::Source;
use crate::{Document, Editor, Result, level};

pub(crate) enum Action {
    AskToOpen,
    /// Leaves the document, after a prompt if it has unsaved work.
    Leave(Departure),
    Discard(Departure),
    /// Saves, after asking where if need be, and then goes on.
    Save(Option<Departure>),
    AskToSave(Option<Departure>),
    SaveAs(PathBuf, Option<Departure>),
    Write(PathBuf, Option<Departure>),
    /// Writes even over what someone else has put in the file.
    Overwrite(PathBuf, Option<Departure>),
    Undo,
    Redo,
    Play,
    Stop,
    ShowWarnings,
    ShowDefaults(Source),
    AskForSubclass(Class),
    Subclass(Class, String),
    /// Without a location, in the middle of the view.
    Place(Source, Option<[f32; 2]>),
    Move(Obj<Actor>, [f32; 2], Gesture),
    Duplicate,
    Delete,
    Frame,
}

/// A way to lose unsaved work.
#[derive(Clone)]
pub(crate) enum Departure {
    Open(PathBuf),
    Quit,
}

impl Editor {
    pub(crate) fn perform(&mut self, action: Action) -> Result {
        let (selected, document) = (self.selected_actor(), &mut self.document);
        match action {
            Action::AskToOpen => self.dialog = Some(Dialog::open(document.path())),
            Action::Leave(departure) if document.is_modified() => {
                self.dialog = Some(Dialog::Unsaved(departure));
            }
            Action::Leave(departure) => match Dialog::of_native_edits(document, Some(&departure)) {
                None => self.depart(departure)?,
                dialog => self.dialog = dialog,
            },
            Action::Discard(departure) => self.depart(departure)?,
            Action::Save(then) if document.save_path() == document.path() => {
                let path = document.save_path();
                self.save(path, then, false)?;
            }
            Action::Save(then) | Action::AskToSave(then) => {
                self.dialog = Some(Dialog::save(&document.save_path(), then));
            }
            Action::SaveAs(path, then) if path.exists() && path != document.path() => {
                self.dialog = Some(Dialog::Replace(path, then));
            }
            Action::SaveAs(path, then) | Action::Write(path, then) => {
                self.save(path, then, false)?
            }
            Action::Overwrite(path, then) => self.save(path, then, true)?,
            Action::Undo => self.travel("Undid", Objects::undo_label, Objects::undo)?,
            Action::Redo => self.travel("Redid", Objects::redo_label, Objects::redo)?,
            Action::Play => self.play()?,
            Action::Stop => self.stop(),
            Action::ShowWarnings => self.dialog = Dialog::of_warnings(&document.warnings),
            Action::ShowDefaults(source) => {
                self.selection = source.archetype(&mut document.objects)?.upcast();
            }
            Action::AskForSubclass(parent) => {
                self.dialog = Some(Dialog::Subclass(parent, "".into()))
            }
            Action::Subclass(parent, name) => {
                self.selection = level::subclass(document, parent, &name)?
            }
            Action::Place(source, location) => {
                let location = location.unwrap_or_else(|| self.viewport.free_spot());
                self.selection = level::place(document, source, location)?.upcast();
            }
            Action::Move(actor, to, gesture) => level::drag(document, actor, to, gesture)?,
            Action::Duplicate => {
                let offset = self.viewport.grid_step();
                self.selection = level::duplicate(document, selected, offset)?.upcast();
            }
            Action::Delete => level::delete(document, selected)?,
            Action::Frame => self.viewport.frame(selected),
        }
        Ok(())
    }

    /// Null if the selection is no actor of the level.
    pub(crate) fn selected_actor(&self) -> Obj<Actor> {
        let objects = &self.document.objects;
        self.selection.cast(objects).filter(|&it| !objects.is_template(it)).unwrap_or_default()
    }

    fn save(&mut self, path: PathBuf, then: Option<Departure>, may_overwrite: bool) -> Result {
        match self.document.save(&path, may_overwrite) {
            Ok(files) => self.status = format!("Saved {}", files.join(" and ")),
            Err(error) => {
                let conflict = error.downcast_ref::<FileError>().filter(|it| it.is_conflict());
                let Some(fault) = conflict.and_then(|it| it.diagnostics().first()) else {
                    return Err(error);
                };
                self.dialog = Some(Dialog::Conflict { file: fault.file().into(), path, then });
                return Ok(());
            }
        }
        match then {
            Some(departure) => self.perform(Action::Leave(departure))?,
            None => self.dialog = Dialog::of_native_edits(&self.document, None),
        }
        Ok(())
    }

    fn depart(&mut self, departure: Departure) -> Result {
        match departure {
            Departure::Open(path) => *self = Editor::new(Document::open(&path)?),
            Departure::Quit => self.may_close = true,
        }
        Ok(())
    }

    fn travel(
        &mut self,
        verb: &str,
        label: fn(&Objects) -> Option<&str>,
        travel: fn(&mut Objects) -> std::result::Result<Option<EditReport>, Error>,
    ) -> Result {
        let objects = &mut self.document.objects;
        let status = format!("{verb}: {}", label(objects).unwrap_or_default());
        if let Some(report) = travel(objects)? {
            let heir = report.replaced().iter().find(|(old, _)| *old == self.selection);
            self.selection = heir.map_or(self.selection, |&(_, new)| new);
            self.dialog = Dialog::of_warnings(report.lost_overrides());
            self.status = status;
        }
        Ok(())
    }
}
