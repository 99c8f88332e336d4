//! The steps of opening, closing and saving, with the questions on the way.

use std::path::Path;

use uclass::prelude::*;

use crate::Result;
use crate::action::{Next, Saving};
use crate::editor::Editor;
use crate::panels::browser::Browser;
use crate::panels::dialog::Dialog;
use crate::project::CLASSES_FILE;

impl Editor {
    /// In the folder of the active level.
    pub(crate) fn browser(&self, name: &str) -> Browser {
        let level = self.project.level(self.active_level).and_then(|level| level.path.as_deref());
        let path = level.unwrap_or(&self.first_path);
        let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
        Browser::new(&self.project.folder, format!("{folder}{name}"))
    }

    pub(crate) fn ask_for_path(&mut self, then: Next) {
        let level = self.project.level(self.active_level).and_then(|level| level.path.as_deref());
        let name = level.unwrap_or(&self.first_path).rsplit('/').next().unwrap_or_default();
        self.dialog = Some(Dialog::SaveAs(self.browser(name), then));
    }

    pub(crate) fn ask_for_subclass(&mut self, parent: Class, then: Option<Next>) {
        let objects = &self.project.objects;
        let Some(info) = parent.info(objects) else { return };
        let keeps_edits =
            self.upkeep.unsaved.defaults.iter().any(|it| it.class == info.qualified_name());
        let (title, name, file) = (info.name().into(), String::new(), CLASSES_FILE.into());
        self.dialog = Some(Dialog::Subclass { parent, title, keeps_edits, name, file, then });
    }

    /// The store's path for a typed one. Without an extension it is a TOML file.
    pub(crate) fn typed_path(&self, text: &str) -> Result<String> {
        if text.is_empty()
            || text.ends_with(std::path::is_separator)
            || self.project.folder.join(text).is_dir()
        {
            return Err("the path needs the name of a file".into());
        }
        let extension = if Path::new(text).extension().is_none() { ".toml" } else { "" };
        Ok(self.project.own_path(format!("{text}{extension}").as_ref()))
    }

    pub(crate) fn go(&mut self, next: Next) -> Result {
        self.take_stock();
        let unsaved = &self.upkeep.unsaved;
        let at_stake = match &next {
            Next::Stay => Vec::new(),
            Next::New(path) | Next::Open(path) => {
                let path = self.typed_path(path)?;
                let is_new = matches!(next, Next::New(_));
                if is_new && self.project.exists(&path) {
                    return Err(format!("there is a file `{path}` already").into());
                }
                let is_level = is_new || self.project.is_level(&path)?;
                Vec::from_iter((is_level && unsaved.has_untitled).then(|| "Untitled".to_owned()))
            }
            &Next::Close(level) | &Next::Revert(level) => {
                let level = self.project.level(level).filter(|level| unsaved.has(level));
                Vec::from_iter(level.map(|level| level.name().to_owned()))
            }
            Next::Quit if unsaved.has_untitled || unsaved.files().next().is_some() => {
                unsaved.names()
            }
            Next::Quit => Vec::new(),
        };
        if !at_stake.is_empty() {
            self.dialog = Some(Dialog::Unsaved(at_stake, next));
        } else if let Some(edit) =
            unsaved.defaults.first().filter(|_| matches!(next, Next::Stay | Next::Quit))
        {
            let class = self.project.objects.find_class(&edit.class)?;
            self.ask_for_subclass(class, Some(next));
        } else {
            self.depart(next)?;
        }
        Ok(())
    }

    pub(crate) fn depart(&mut self, next: Next) -> Result {
        match &next {
            Next::Stay => {}
            Next::New(path) => {
                let path = self.typed_path(path)?;
                self.project.create_level_file(&path)?;
                self.open(&path)?;
            }
            Next::Open(path) => {
                self.open(&self.typed_path(path)?)?;
                self.viewport.frame_all();
            }
            &Next::Close(level) | &Next::Revert(level) => {
                let path = self.project.level(level).and_then(|level| level.path.clone());
                let mut work = self.project.work_without(level)?;
                work.levels
                    .retain(|own| matches!(next, Next::Revert(_)) || Some(own) != path.as_ref());
                self.replace_project(self.project.restart(&work)?);
                self.status.say("");
            }
            Next::Quit => {
                self.discard_recovery();
                self.may_close = true;
            }
        }
        Ok(())
    }

    fn open(&mut self, path: &str) -> Result {
        self.stop();
        let level = match self.project.untitled() {
            Some(untitled) if self.project.is_level(path)? => {
                let mut work = self.project.work_without(untitled)?;
                work.levels.push(path.into());
                self.replace_project(self.project.restart(&work)?);
                self.project.levels[0].root
            }
            _ => self.project.open(path)?,
        };
        if !level.is_null() {
            self.selection = vec![level.upcast()];
        }
        self.take_stock();
        self.status.say(format!("Opened {path}"));
        Ok(())
    }

    pub(crate) fn save(&mut self, mut saving: Saving) -> Result {
        self.take_stock();
        let own = self.project.level(self.active_level).and_then(|level| level.path.clone());
        let new = saving.path.as_deref().map(|path| self.typed_path(path)).transpose()?;
        let new = new.filter(|new| Some(new) != own.as_ref());
        let unsaved = &self.upkeep.unsaved;
        if own.is_none()
            && new.is_none()
            && (unsaved.has_untitled || unsaved.is_empty() && saving.then == Next::Stay)
        {
            self.ask_for_path(saving.then);
            return Ok(());
        }
        let is_twin = |new: &String| {
            own.as_ref().is_some_and(|own| {
                Path::new(own).with_extension("") == Path::new(new).with_extension("")
            })
        };
        if let Some(new) = new.as_ref().filter(|new| self.project.is_loaded(new) && !is_twin(new)) {
            return Err(format!("`{new}` is in use; choose another file").into());
        }
        let is_copy = own.is_some() && new.is_some();
        let mut conflicts = if is_copy { Vec::new() } else { self.project.conflicts() };
        conflicts.extend(new.clone().filter(|new| self.project.exists(new)));
        conflicts.retain(|path| !saving.agreed.contains(path));
        if !conflicts.is_empty() {
            saving.agreed.extend(conflicts.clone());
            self.dialog = Some(Dialog::Overwrite(conflicts, saving));
            return Ok(());
        }
        let outcome = match new {
            Some(new) if is_copy => return self.save_copy(&new),
            Some(new) => self.project.save_untitled(&new, &saving.agreed),
            None => self.project.save(&saving.agreed),
        };
        self.take_stock();
        self.status.say(match Vec::from_iter(outcome?).join(", ") {
            files if files.is_empty() => "No file needs saving".into(),
            files => format!("Saved {files}"),
        });
        self.go(saving.then)
    }

    fn save_copy(&mut self, path: &str) -> Result {
        let mut project = self.project.save_copy(self.active_level, path)?;
        let level = project.open(path)?;
        self.replace_project(project);
        self.active_level = level;
        self.status.say(format!("Saved {path}"));
        Ok(())
    }
}
