//! What the user can ask for. The panels only ask, and the editor acts when all are drawn.

use egui::{Ui, ViewportCommand};
use uclass::prelude::*;
use uclass::{EditReport, Error, Gesture, RowEdit, TableInfo};

use crate::Result;
use crate::editor::Editor;
use crate::edits::actors::{self, Source};
use crate::edits::{clipboard, templates};
use crate::panels::dialog::Dialog;
use crate::project::TEMPLATES_FILE;

#[derive(Clone)]
pub(crate) enum Action {
    AskForNewLevel,
    AskToOpen,
    AskToSaveAs,
    /// Goes on, after a prompt if that would lose work.
    Go(Next),
    /// Goes on, and loses that work.
    Discard(Next),
    /// Saves everything, after asking what it has to, and then goes on.
    Save(Saving),
    Reload,
    Merge(String),
    TakeTheirs(String),
    Recover,
    DiscardRecovery,
    Undo,
    Redo,
    Play,
    Stop,
    /// Selects the object, and brings it into view.
    Reveal(Obj),
    ShowDefaults(Source),
    AskForSubclass(Class),
    /// After a save, `then` is where that was to lead.
    Subclass {
        parent: Class,
        name: String,
        file: String,
        then: Option<Next>,
    },
    AskForTemplate,
    Template {
        name: String,
        file: String,
    },
    /// Without a location, in the middle of the view.
    Place(Source, Option<[f32; 2]>),
    Transform(&'static str, Vec<(Obj<Actor>, Transform)>, Gesture),
    DropOn(Vec<Obj<Actor>>, Obj),
    Cut,
    Copy,
    AskForClipboard,
    Paste(String),
    Duplicate,
    Delete,
    SelectAll,
    Frame,
    EditRow(TableInfo, String, RowEdit),
    Refuse(String),
}

/// What is to happen once unsaved work is dealt with.
#[derive(Clone, PartialEq)]
pub(crate) enum Next {
    Stay,
    New(String),
    Open(String),
    Close(Obj<Level>),
    Revert(Obj<Level>),
    Quit,
}

/// A save, with the answers that the user has given so far.
#[derive(Clone)]
pub(crate) struct Saving {
    /// Another file for the active level.
    pub(crate) path: Option<String>,
    /// The files whose content on disk may be lost.
    pub(crate) agreed: Vec<String>,
    pub(crate) then: Next,
}

impl Saving {
    pub(crate) fn then(then: Next) -> Saving {
        Saving { path: None, agreed: Vec::new(), then }
    }
}

impl Editor {
    pub(crate) fn perform(&mut self, action: Action, ui: &Ui) -> Result {
        let (selected, level, step) =
            (self.selected_actors(), self.active_level, self.viewport.grid_step());
        let objects = &mut *self.project.objects;
        match action {
            Action::AskForNewLevel => self.dialog = Some(Dialog::NewLevel(self.browser(""))),
            Action::AskToOpen => self.dialog = Some(Dialog::Open(self.browser("").with_imports())),
            Action::AskToSaveAs => self.ask_for_path(Next::Stay),
            Action::Go(next) => self.go(next)?,
            Action::Discard(next) => self.depart(next)?,
            Action::Save(saving) => self.save(saving)?,
            Action::Reload => self.reload(true),
            Action::Merge(path) => {
                self.project.merge(&path)?;
                self.take_stock();
                self.status.say(format!("Merged {path}"));
            }
            Action::TakeTheirs(path) => {
                let project = self.project.revert(&path)?;
                self.replace_project(project);
                self.status.say(format!("Reloaded {path}"));
            }
            Action::Recover => self.recover()?,
            Action::DiscardRecovery => {
                self.left_behind.take().into_iter().for_each(|it| it.discard())
            }
            Action::Undo => self.travel("Undid", Objects::undo_label, Objects::undo)?,
            Action::Redo => self.travel("Redid", Objects::redo_label, Objects::redo)?,
            Action::Play => self.play()?,
            Action::Stop => self.stop(),
            Action::Reveal(object) => {
                self.selection = vec![object];
                if let Some(copy) = self.playing {
                    self.carry_selection(self.project.world, copy);
                }
                self.viewport.frame_selection();
            }
            Action::ShowDefaults(source) => self.selection = vec![source.archetype(objects)?],
            Action::AskForSubclass(parent) => self.ask_for_subclass(parent, None),
            Action::Subclass { parent, name, file, then } => {
                let file = self.typed_path(&file)?;
                self.selection = vec![self.project.subclass(parent, &name, &file)?];
                self.status.say(format!("{name} will be saved in {file}"));
                if let Some(then) = then {
                    self.save(Saving::then(then))?;
                }
            }
            Action::AskForTemplate => {
                self.dialog =
                    Some(Dialog::Template { name: String::new(), file: TEMPLATES_FILE.into() });
            }
            Action::Template { name, file } => {
                let file = self.typed_path(&file)?;
                templates::make(&mut self.project, &selected, &name, &file)?;
                self.status.say(format!("{name} will be saved in {file}"));
            }
            Action::Place(source, location) => {
                let location = location.unwrap_or_else(|| self.viewport.free_spot());
                let placed = actors::place(objects, level, source, location)?;
                self.select(placed);
            }
            Action::Transform(verb, changes, gesture) => {
                actors::transform(objects, verb, &changes, gesture)?
            }
            Action::DropOn(dropped, target) => actors::drop_on(objects, &dropped, target)?,
            Action::Cut | Action::Copy => {
                self.status.say(actors::label("Copied", objects, &selected));
                ui.ctx().copy_text(clipboard::copy(&mut self.project, &selected)?);
                if let Action::Cut = action {
                    actors::delete(&mut self.project.objects, &selected)?;
                }
            }
            Action::AskForClipboard => ui.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::Paste(text) => {
                let pasted = clipboard::paste(&mut self.project, level, &text, step)?;
                self.status.say(actors::label("Pasted", &self.project.objects, &pasted));
                self.select(pasted);
            }
            Action::Duplicate => {
                let copies = actors::duplicate(objects, &selected, step)?;
                self.select(copies);
            }
            Action::Delete => actors::delete(objects, &selected)?,
            Action::SelectAll => self.select(self.world().actors(&self.project.objects).collect()),
            Action::Frame => self.viewport.frame_selection(),
            Action::EditRow(table, row, edit) => self.project.edit_table(table, &row, &edit)?,
            Action::Refuse(reason) => return Err(reason.into()),
        }
        Ok(())
    }

    fn travel(
        &mut self,
        verb: &str,
        label: fn(&Objects) -> Option<&str>,
        travel: fn(&mut Objects) -> Result<Option<EditReport>, Error>,
    ) -> Result {
        let objects = &mut self.project.objects;
        let status = format!("{verb}: {}", label(objects).unwrap_or_default());
        let Some(report) = travel(objects)? else { return Ok(()) };
        for selected in &mut self.selection {
            let heir = report.replaced().iter().find(|(old, _)| old == selected);
            *selected = heir.map_or(*selected, |&(_, new)| new);
        }
        for lost in report.lost_overrides() {
            let object = self.project.objects.find(&lost.object).unwrap_or_default();
            self.project.add_warning("History", lost.to_string(), object);
        }
        self.status.say(status);
        self.project.follow_table_history()
    }
}
