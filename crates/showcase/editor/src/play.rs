//! Playing a copy of the level.

use egui::Ui;
use uclass::prelude::*;

use crate::{Editor, Result};

/// A frame that took longer, as under a dragged window, plays only this many seconds.
const LONGEST_FRAME: f32 = 0.1;

impl Editor {
    pub(crate) fn play(&mut self) -> Result {
        let copy = self.document.world.play_in_editor(&mut self.document.objects)?;
        self.carry_selection(self.document.world, copy);
        self.playing = Some(copy);
        Ok(())
    }

    pub(crate) fn stop(&mut self) {
        if let Some(copy) = self.playing.take() {
            self.carry_selection(copy, self.document.world);
            copy.destroy(&mut self.document.objects);
            self.document.objects.collect_garbage();
        }
    }

    pub(crate) fn tick(&mut self, ui: &Ui) -> Result {
        let Some(copy) = self.playing else { return Ok(()) };
        let objects = &mut self.document.objects;
        copy.tick(objects, ui.input(|input| input.stable_dt).min(LONGEST_FRAME));
        // The game may have quit.
        self.playing = self.playing.filter(|copy| copy.is_valid(objects));
        ui.request_repaint();
        Ok(())
    }

    /// Selects the object at the same path in the other world.
    fn carry_selection(&mut self, from: Obj<World>, to: Obj<World>) {
        let objects = &self.document.objects;
        if self.selection.world(objects) == from {
            let path = objects.path(self.selection).unwrap_or_default();
            let inner = path.split_once('/').map_or("", |(_, inner)| inner);
            self.selection = objects.find_subobject(to, inner).unwrap_or_default();
        }
    }
}
