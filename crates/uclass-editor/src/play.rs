//! Playing a copy of the open levels.

use egui::Ui;
use uclass::prelude::*;

use crate::Result;
use crate::editor::Editor;
use crate::edits::values::twin;

/// A frame that took longer, as under a dragged window, plays only this many seconds.
const LONGEST_FRAME: f32 = 0.1;

impl Editor {
    pub(crate) fn play(&mut self) -> Result {
        self.project.clear_added_warnings();
        self.take_stock();
        let copy = self.project.world.play_in_editor(&mut self.project.objects)?;
        self.carry_selection(self.project.world, copy);
        self.playing = Some(copy);
        Ok(())
    }

    pub(crate) fn stop(&mut self) {
        if let Some(copy) = self.playing.take() {
            self.carry_selection(copy, self.project.world);
            copy.destroy(&mut self.project.objects);
            self.project.objects.collect_garbage();
        }
    }

    pub(crate) fn tick(&mut self, ui: &Ui) -> Result {
        let Some(copy) = self.playing else { return Ok(()) };
        let objects = &mut self.project.objects;
        copy.tick(objects, ui.input(|input| input.stable_dt).min(LONGEST_FRAME));
        // The game may have quit.
        self.playing = self.playing.filter(|copy| copy.is_valid(objects));
        ui.request_repaint();
        // Attachments change in play without a step of the history.
        self.outliner.refresh();
        #[cfg(feature = "script")]
        self.note_script_errors();
        Ok(())
    }

    /// Each leads to the actor of the level whose copy has failed.
    #[cfg(feature = "script")]
    fn note_script_errors(&mut self) {
        let mut is_any_new = false;
        for error in self.project.objects.take_script_errors() {
            let inner = error.object().split_once('/').map_or("", |(_, inner)| inner);
            let object =
                self.project.objects.find_subobject(self.project.world, inner).unwrap_or_default();
            let place = format!("{}:{}", error.file(), error.line());
            is_any_new |= self.project.add_warning(&place, error.message().into(), object);
        }
        if is_any_new {
            self.upkeep.warnings = self.project.warnings(&self.upkeep.unsaved);
        }
    }

    /// Selects the objects at the same paths in the other world.
    pub(crate) fn carry_selection(&mut self, from: Obj<World>, to: Obj<World>) {
        let objects = &self.project.objects;
        for selected in self.selection.iter_mut().filter(|it| it.world(objects) == from) {
            *selected = twin(objects, from.upcast(), to.upcast(), *selected).unwrap_or_default();
        }
    }
}
