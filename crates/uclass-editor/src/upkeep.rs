//! What the editor does by itself: noting what is unsaved, keeping a copy of that, and reloading files.

use std::collections::HashSet;

use egui::Ui;
use uclass::Revision;
use uclass::prelude::*;
use uclass::tools::Checksum;

use crate::Result;
use crate::editor::Editor;
use crate::pace::Pace;
use crate::panels::dialog::Dialog;
use crate::project::{Unsaved, Warning, Work};
use crate::recovery::Recovery;

/// Seconds between two looks at the files while nothing else asks for a frame.
const POLL_TIME: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Upkeep {
    pub(crate) unsaved: Unsaved,
    pub(crate) warnings: Vec<Warning>,
    /// For which those two hold.
    revision: Option<Revision>,
    /// That of the last frame.
    latest: Option<Revision>,
    pace: Pace,
    polled_at: f64,
    /// The changes on disk that the user has been asked about.
    asked: HashSet<(String, Checksum)>,
    /// With the work that is in it.
    recovery: Option<(Recovery, Work)>,
}

impl Editor {
    pub(crate) fn keep_up(&mut self, ui: &Ui) -> Result {
        let (now, revision) = (ui.input(|input| input.time), self.project.objects.revision());
        ui.ctx().request_repaint_after_secs(POLL_TIME as f32);
        let upkeep = &mut self.upkeep;
        upkeep.pace.note_frame(now);
        let is_edited = upkeep.latest.replace(revision) != Some(revision);
        if is_edited {
            self.outliner.refresh();
        }
        if upkeep.revision != Some(revision) {
            if is_edited {
                upkeep.pace.note_edit(now);
            }
            if ui.dragged_id().is_none() && upkeep.pace.begin_if_due(now) {
                self.take_stock();
                ui.request_repaint();
            }
        } else if now - upkeep.polled_at >= POLL_TIME / 2.0
            && self.dialog.is_none()
            && ui.dragged_id().is_none()
        {
            upkeep.polled_at = now;
            self.reload(false);
        }
        Ok(())
    }

    /// Brings up to date what is unsaved, the copy of that, and the warnings.
    pub(crate) fn take_stock(&mut self) {
        self.upkeep.pace.note_stock_taken();
        self.upkeep.revision = Some(self.project.objects.revision());
        self.upkeep.unsaved = self.project.unsaved();
        self.upkeep.warnings = self.project.warnings(&self.upkeep.unsaved);
        if let Err(error) = self.keep_recovery() {
            let text = format!("the latest changes would not survive a crash: {error}");
            self.upkeep.warnings.insert(0, Warning::new("Recovery", text, Obj::null()));
        }
    }

    fn keep_recovery(&mut self) -> Result {
        if self.upkeep.unsaved.is_empty() {
            self.discard_recovery();
            return Ok(());
        }
        let work = self.project.work(&self.upkeep.unsaved)?;
        let (recovery, kept) = match &mut self.upkeep.recovery {
            Some(recovery) => recovery,
            none => none.insert((Recovery::create(&self.project.folder)?, Work::default())),
        };
        if *kept != work {
            recovery.write(&work)?;
            *kept = work;
        }
        Ok(())
    }

    pub(crate) fn discard_recovery(&mut self) {
        self.upkeep.recovery.take().into_iter().for_each(|(recovery, _)| recovery.discard());
    }

    pub(crate) fn offer_recovery(&mut self) {
        let Some(recovery) = &self.left_behind else { return };
        let list =
            |work: Work| Unsaved::list(work.untitled.is_some(), work.drafts.keys(), &work.defaults);
        let names = recovery.read().map_or(Vec::new(), list);
        self.dialog = Some(Dialog::Recover(names));
    }

    /// The folder becomes this editor's. If the work cannot be loaded, it stays as it is.
    pub(crate) fn recover(&mut self) -> Result {
        let recovery = self.left_behind.take().ok_or("there is nothing to recover")?;
        let restored = recovery.read().and_then(|work| Ok((self.project.restart(&work)?, work)));
        let folder = recovery.folder().display();
        let (project, work) =
            restored.map_err(|error| format!("{error}\n\nThe work is still in {folder}."))?;
        self.discard_recovery();
        self.upkeep.recovery = Some((recovery, work));
        self.replace_project(project);
        self.viewport.frame_all();
        self.status.say("Recovered. No file changes until you save.");
        Ok(())
    }

    /// Asks about each file that has unsaved work too: once, or again if the user has asked for a reload.
    pub(crate) fn reload(&mut self, is_asked_for: bool) {
        if is_asked_for {
            self.take_stock();
            self.upkeep.asked.clear();
            self.status.say("No file has changed");
        }
        let outcomes = self.project.reload(&self.upkeep.unsaved, is_asked_for);
        if let Some((path, _)) = outcomes.iter().find(|(_, is_done)| !is_done) {
            self.status.say(format!("{path} was not reloaded; see the warnings"));
        } else if !outcomes.is_empty() {
            let paths = Vec::from_iter(outcomes.iter().map(|(path, _)| &**path));
            self.status.say(format!("Reloaded {}", paths.join(", ")));
        }
        let mut contested = self.project.contested(&self.upkeep.unsaved).into_iter();
        let new = contested.find(|change| self.upkeep.asked.insert(change.clone()));
        if is_asked_for || new.is_some() || !outcomes.is_empty() {
            self.outliner.refresh();
            self.take_stock();
        }
        if let Some((path, _)) = new {
            self.status.say(format!("{path} has changed on disk"));
            self.dialog = Some(Dialog::Contested(path));
        }
    }
}
