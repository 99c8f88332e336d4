//! The editor's state, and one frame of it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::rc::Rc;

use egui::{CentralPanel, Panel, Ui, ViewportCommand};
use uclass::prelude::*;
use uclass::{FileError, Gesture};
use uclass_egui::{Details, Outliner};

use crate::Result;
use crate::action::{Action, Next};
use crate::edits::actors;
use crate::panels::classes;
use crate::panels::dialog::Dialog;
use crate::panels::drawer::Drawer;
use crate::panels::viewport::Viewport;
use crate::project::{Project, Work};
use crate::recovery::Recovery;
use crate::status::Status;
use crate::upkeep::Upkeep;

/// The whole editor without its window. It draws into a `Ui` of egui 0.38.
///
/// Dropping it counts as a crash: the next editor in that folder offers what was not saved.
pub struct Editor {
    pub(crate) project: Project,
    pub(crate) upkeep: Upkeep,
    /// The copy of the project's world, while that plays.
    pub(crate) playing: Option<Obj<World>>,
    pub(crate) selection: Vec<Obj>,
    /// Where new actors go: the level of what was last selected.
    pub(crate) active_level: Obj<Level>,
    pub(crate) outliner: Outliner,
    pub(crate) details: Details,
    pub(crate) viewport: Viewport,
    pub(crate) drawer: Drawer,
    /// Edited objects after which `on_construction` must run again, once the drag is over.
    pub(crate) unconstructed: Option<(Vec<Obj>, Gesture)>,
    pub(crate) dialog: Option<Dialog>,
    /// Why the dialog's last answer was refused.
    pub(crate) refusal: Option<String>,
    /// What an editor before this one has left behind, until the user has answered.
    pub(crate) left_behind: Option<Recovery>,
    /// The file that is offered for the level that has none.
    pub(crate) first_path: String,
    pub(crate) status: Status,
    title: String,
    pub(crate) may_close: bool,
}

impl Editor {
    /// Opens those levels, whose paths start at the working directory. If there is none, or only one
    /// that does not exist yet, it starts a new level. `new_store` is as for [`run`](crate::run).
    ///
    /// # Errors
    /// If a level cannot be opened, or the store's files are not on disk.
    pub fn new(
        new_store: impl Fn() -> Box<Objects> + 'static,
        levels: &[PathBuf],
    ) -> Result<Editor, FileError> {
        Editor::start(Rc::new(new_store), levels).map_err(|error| match error.downcast() {
            Ok(error) => *error,
            Err(error) => FileError::about(".", error),
        })
    }

    fn start(new_store: crate::project::NewStore, levels: &[PathBuf]) -> Result<Editor> {
        let mut project = Project::start(new_store, &Work::default())?;
        let mut paths = Vec::new();
        for level in levels {
            // A level that the working directory lacks may be meant from the content folder.
            let path = std::path::absolute(level)?;
            let is_meant = path.exists() || path.starts_with(&project.folder);
            paths.push(project.own_path(if is_meant { &path } else { level }));
        }
        let new = paths.pop_if(|path| levels.len() == 1 && !project.exists(path));
        if !paths.is_empty() {
            project = project.restart(&Work { levels: paths, ..Work::default() })?;
        }
        let mut editor = Editor {
            left_behind: Recovery::find(&project.folder),
            active_level: project.levels[0].root,
            project,
            upkeep: Upkeep::default(),
            playing: None,
            selection: Vec::new(),
            outliner: Outliner::new(),
            details: Details::new(),
            viewport: Viewport::default(),
            drawer: Drawer::default(),
            unconstructed: None,
            dialog: None,
            refusal: None,
            first_path: new.unwrap_or("level.toml".into()),
            status: Status::default(),
            title: String::new(),
            may_close: false,
        };
        editor.offer_recovery();
        Ok(editor)
    }

    /// The store. Closing, reverting or renaming a level puts a new one in its place.
    #[cfg(feature = "egui-0_38")]
    pub fn objects(&self) -> &Objects {
        &self.project.objects
    }

    /// The world that is shown: the one that is edited, or its copy in play.
    pub fn world(&self) -> Obj<World> {
        self.playing.unwrap_or(self.project.world)
    }

    /// The selected objects, the latest last.
    #[cfg(feature = "egui-0_38")]
    pub fn selection(&self) -> &[Obj] {
        &self.selection
    }

    /// Runs one frame, and fills `ui`. It answers a request to close the window itself, after asking
    /// about unsaved work.
    pub fn show(&mut self, ui: &mut Ui) {
        self.guarded(|editor| editor.tick(ui));
        let mut actions = Vec::new();
        if self.dialog.is_none() {
            actions.extend(self.shortcut(ui));
        }
        Panel::top("toolbar").show(ui, |ui| actions.extend(self.show_toolbar(ui)));
        Panel::bottom("status").show(ui, |ui| self.show_status(ui));
        self.guarded(|editor| {
            editor.show_panels(ui, &mut actions);
            Ok(())
        });
        let answer = self.show_dialog(ui);
        if ui.input(|input| input.viewport().close_requested()) && !self.may_close {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Go(Next::Quit));
        }

        // Last, so that a save includes what a field has committed in this frame.
        if ui.dragged_id().is_none()
            && let Some((edited, gesture)) = self.unconstructed.take()
        {
            let world = self.project.world;
            self.guarded(|it| {
                actors::reconstruct(&mut it.project.objects, world, &edited, gesture)
            });
        }
        if !actions.is_empty() || answer.is_some() {
            ui.request_repaint();
        }
        if let Some((action, dialog)) = answer {
            self.answer(action, dialog, ui);
        }
        for action in actions {
            self.guarded(|editor| editor.perform(action, ui));
        }
        if self.may_close {
            return ui.send_viewport_cmd(ViewportCommand::Close);
        }
        self.guarded(|editor| editor.keep_up(ui));
        self.status.end_frame(self.project.objects.revision());
        self.follow_selection();
        let title = format!("{} - uclass editor", self.caption());
        if self.title != title {
            self.title.clone_from(&title);
            ui.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    /// A dialog in which the user has typed comes back if that is refused.
    fn answer(&mut self, action: Action, dialog: Dialog, ui: &Ui) {
        self.guarded(|editor| match editor.perform(action, ui) {
            Err(error) if dialog.has_fields() => {
                (editor.dialog, editor.refusal) = (Some(dialog), Some(error.to_string()));
                Ok(())
            }
            outcome => outcome,
        });
    }

    fn show_panels(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (world, is_playing, levels) =
            (self.world(), self.playing.is_some(), self.level_captions());
        let objects = &mut *self.project.objects;
        Panel::left("objects").default_size(260.0).size_range(180.0..=480.0).show(ui, |ui| {
            let classes = Panel::bottom("classes").resizable(true).default_size(260.0);
            classes.frame(egui::Frame::NONE).show(ui, |ui| {
                actions.extend(classes::show(ui, objects, &self.selection, !is_playing));
            });
            ui.add_space(4.0);
            ui.strong(if is_playing { "Outliner (playing)" } else { "Outliner" });
            self.outliner.note_changes(&objects.drain_changes());
            let dropped = self.outliner.show_levels(ui, objects, &levels, &mut self.selection);
            actions.extend(
                dropped.filter(|_| !is_playing).map(|it| Action::DropOn(it.actors, it.target)),
            );
        });
        let details = Panel::right("details").default_size(360.0).size_range(280.0..=720.0);
        details.show(ui, |ui| actions.extend(self.show_inspector(ui)));
        actions.extend(self.drawer.show(ui, &self.project.objects, &self.upkeep.warnings));
        CentralPanel::no_frame().show(ui, |ui| {
            let objects = &self.project.objects;
            actions.extend(self.viewport.show(ui, objects, world, &mut self.selection));
        });
    }

    fn level_captions(&self) -> Vec<(Obj, String)> {
        let Some(copy) = self.playing else {
            let caption = |level: &crate::project::OpenLevel| {
                let mark = if self.upkeep.unsaved.has(level) { " *" } else { "" };
                (level.root.upcast(), format!("{}{mark}", level.name()))
            };
            return self.project.levels.iter().map(caption).collect();
        };
        let objects = &self.project.objects;
        let caption = |level: Obj<Level>| {
            let is_original =
                |open: &&crate::project::OpenLevel| objects.name(open.root) == objects.name(level);
            let original = self.project.levels.iter().find(is_original).map(|open| open.name());
            (level.upcast(), objects.file_of(level).or(original).unwrap_or("Spawned").to_owned())
        };
        copy.levels(objects).map(caption).collect()
    }

    pub(crate) fn caption(&self) -> String {
        let name = self.project.level(self.active_level).map_or("", |level| level.name());
        format!("{name}{}", if self.upkeep.unsaved.is_empty() { "" } else { " *" })
    }

    fn follow_selection(&mut self) {
        self.selection.retain(|object| object.is_valid(&self.project.objects));
        if let Some(level) = self.selection.last().and_then(|&it| self.project.level_of(it)) {
            self.active_level = level.root;
        }
    }

    pub(crate) fn select(&mut self, actors: Vec<Obj<Actor>>) {
        self.selection = actors.into_iter().map(|actor| actor.upcast()).collect();
    }

    /// Those that are in a level, and so no templates.
    pub(crate) fn selected_actors(&self) -> Vec<Obj<Actor>> {
        let objects = &self.project.objects;
        let actors = self.selection.iter().filter_map(|object| object.cast(objects));
        actors.filter(|&actor| !objects.is_template(actor)).collect()
    }

    /// No handle means anything in the new store.
    pub(crate) fn replace_project(&mut self, project: Project) {
        self.stop();
        let active = self.project.level(self.active_level).and_then(|level| level.path.clone());
        let same = project.levels.iter().find(|level| level.path == active);
        self.active_level = same.unwrap_or(&project.levels[0]).root;
        (self.project, self.selection, self.unconstructed) = (project, Vec::new(), None);
        (self.outliner, self.details) = Default::default();
        self.viewport.forget_actors();
        self.take_stock();
    }

    /// Shows an error, or the panic of a hook, and carries on: the user has work to save.
    fn guarded(&mut self, work: impl FnOnce(&mut Editor) -> Result) {
        let text = match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => {
                _ = catch_unwind(AssertUnwindSafe(|| self.stop()));
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                format!("The game's code panicked: {text}")
            }
        };
        self.dialog = Some(Dialog::Message { title: "That did not work", text });
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor").field("folder", &self.project.folder).finish_non_exhaustive()
    }
}
