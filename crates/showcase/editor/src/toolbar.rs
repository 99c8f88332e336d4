//! The commands, as buttons and as keys, and the status line.

use egui::{Align, Button, Key, KeyboardShortcut, Layout, Modifiers, Ui};
use uclass::prelude::*;

use crate::Editor;
use crate::action::Action;

struct Command {
    name: &'static str,
    hint: String,
    keys: KeyboardShortcut,
    /// `None` while it is not available.
    action: Option<Action>,
}

impl Editor {
    /// In groups.
    fn commands(&self) -> [Vec<Command>; 4] {
        let (plain, command) = (Modifiers::NONE, Modifiers::COMMAND);
        let shifted = command | Modifiers::SHIFT;
        let new = |name, hint: &str, modifiers, key, action| Command {
            name,
            hint: hint.into(),
            keys: KeyboardShortcut::new(modifiers, key),
            action,
        };
        let (objects, is_editing) = (&self.document.objects, self.playing.is_none());
        let step = |name, label: Option<&str>, modifiers, action| {
            let hint = format!("{name}: {}", label.unwrap_or("nothing"));
            new(name, &hint, modifiers, Key::Z, (is_editing && label.is_some()).then_some(action))
        };
        let on_actor = |action| (is_editing && !self.selected_actor().is_null()).then_some(action);
        [
            vec![
                new("Open", "Open a level", command, Key::O, Some(Action::AskToOpen)),
                new("Save", "Save the level", command, Key::S, Some(Action::Save(None))),
                new(
                    "Save as",
                    "Save to another file",
                    shifted,
                    Key::S,
                    Some(Action::AskToSave(None)),
                ),
            ],
            vec![
                step("Undo", objects.undo_label(), command, Action::Undo),
                step("Redo", objects.redo_label(), shifted, Action::Redo),
            ],
            vec![
                new("Duplicate", "Copy the actor", command, Key::D, on_actor(Action::Duplicate)),
                new("Delete", "Delete the actor", plain, Key::Delete, on_actor(Action::Delete)),
                new("Frame", "Show the actor, or else all", plain, Key::F, Some(Action::Frame)),
            ],
            vec![match is_editing {
                true => new("Play", "Play a copy of the level", plain, Key::F5, Some(Action::Play)),
                false => new("Stop", "Go back to the level", plain, Key::F5, Some(Action::Stop)),
            }],
        ]
    }

    pub(crate) fn shortcut(&self, ui: &Ui) -> Option<Action> {
        let mut commands: Vec<_> = self.commands().into_iter().flatten().collect();
        // egui takes Ctrl+Shift+Z for Ctrl+Z as well.
        commands.sort_by_key(|it| !it.keys.modifiers.shift);
        if ui.text_edit_focused() {
            commands.retain(|it| matches!(it.keys.logical_key, Key::O | Key::S | Key::F5));
        }
        let is_pressed = |it: &Command| ui.input_mut(|input| input.consume_shortcut(&it.keys));
        let action = commands.into_iter().find(is_pressed)?.action?;
        // The field that is being typed in then commits, before the action runs.
        if ui.text_edit_focused() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        Some(action)
    }

    pub(crate) fn show_toolbar(&self, ui: &mut Ui) -> Option<Action> {
        let mut chosen = None;
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(9.0, 4.0);
            for group in self.commands() {
                for Command { name, hint, keys, action } in group {
                    let button = Button::new(name).selected(matches!(name, "Stop"));
                    let hint = format!("{hint} ({})", ui.format_shortcut(&keys));
                    if ui.add_enabled(action.is_some(), button).on_hover_text(hint).clicked() {
                        chosen = action;
                    }
                }
                ui.add_space(14.0);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let path = self.document.path().display().to_string();
                ui.strong(self.document.caption()).on_hover_text(path);
            });
        });
        ui.add_space(2.0);
        chosen
    }

    pub(crate) fn show_status(&self, ui: &mut Ui) -> Option<Action> {
        let (objects, world) = (&self.document.objects, self.world());
        ui.horizontal(|ui| {
            ui.label(match world.actors::<Actor>(objects).len() {
                1 => "1 actor".into(),
                count => format!("{count} actors"),
            });
            ui.separator();
            ui.label(match self.playing {
                Some(_) => format!("Playing for {:.1} s", world.time(objects)),
                None => self.status.clone(),
            });
            let text = match self.document.warnings.len() {
                0 => return None,
                1 => "1 warning".into(),
                count => format!("{count} warnings"),
            };
            let text = egui::RichText::new(text).color(ui.visuals().warn_fg_color);
            let button = ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button(text));
            button.inner.clicked().then_some(Action::ShowWarnings)
        })
        .inner
    }
}
