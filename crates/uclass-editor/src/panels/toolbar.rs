//! The commands, as buttons, menu items and keys, and the status line.

use egui::{Align, Button, Event, Key, KeyboardShortcut, Label, Layout, Modifiers, Ui};
use uclass::prelude::*;

use crate::action::{Action, Next, Saving};
use crate::editor::Editor;

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFTED: Modifiers = CTRL.plus(Modifiers::SHIFT);

struct Command {
    name: &'static str,
    hint: String,
    keys: KeyboardShortcut,
    /// `None` while it is not available.
    action: Option<Action>,
}

fn command(
    name: &'static str,
    hint: &str,
    (modifiers, key): (Modifiers, Key),
    action: Option<Action>,
) -> Command {
    Command { name, hint: hint.into(), keys: KeyboardShortcut::new(modifiers, key), action }
}

impl Editor {
    fn file_commands(&self) -> Vec<Command> {
        let save = Action::Save(Saving::then(Next::Stay));
        vec![
            command(
                "New level",
                "Add a level in a new file",
                (CTRL, Key::N),
                Some(Action::AskForNewLevel),
            ),
            command("Open", "Open a further level", (CTRL, Key::O), Some(Action::AskToOpen)),
            command("Save", "Save every file that has changed", (CTRL, Key::S), Some(save)),
            command(
                "Save as",
                "Save the active level to another file",
                (SHIFTED, Key::S),
                Some(Action::AskToSaveAs),
            ),
            command(
                "Reload",
                "Take in the files that have changed on disk",
                (CTRL, Key::R),
                Some(Action::Reload),
            ),
        ]
    }

    fn history_commands(&self) -> Vec<Command> {
        let step = |name, label: Option<&str>, modifiers, action| {
            let hint = format!("{name}: {}", label.unwrap_or("nothing"));
            let is_possible = self.playing.is_none() && label.is_some();
            command(name, &hint, (modifiers, Key::Z), is_possible.then_some(action))
        };
        let objects = &self.project.objects;
        vec![
            step("Undo", objects.undo_label(), CTRL, Action::Undo),
            step("Redo", objects.redo_label(), SHIFTED, Action::Redo),
        ]
    }

    fn edit_commands(&self) -> Vec<Command> {
        let (is_editing, has_actors) = (self.playing.is_none(), !self.selected_actors().is_empty());
        let on_actors = |action| (is_editing && has_actors).then_some(action);
        let close = is_editing.then_some(Action::Go(Next::Close(self.active_level)));
        vec![
            command("Cut", "", (CTRL, Key::X), on_actors(Action::Cut)),
            command("Copy", "", (CTRL, Key::C), on_actors(Action::Copy)),
            command("Paste", "", (CTRL, Key::V), is_editing.then_some(Action::AskForClipboard)),
            command("Duplicate", "", (CTRL, Key::D), on_actors(Action::Duplicate)),
            command("Delete", "", (PLAIN, Key::Delete), on_actors(Action::Delete)),
            command("Select all", "", (CTRL, Key::A), Some(Action::SelectAll)),
            command("Make a template", "", (CTRL, Key::T), on_actors(Action::AskForTemplate)),
            command("Close the active level", "", (CTRL, Key::W), close),
        ]
    }

    fn view_commands(&self) -> Vec<Command> {
        let play = match self.playing {
            None => command(
                "Play",
                "Play a copy of the open levels",
                (PLAIN, Key::F5),
                Some(Action::Play),
            ),
            Some(_) => command("Stop", "Go back to editing", (PLAIN, Key::F5), Some(Action::Stop)),
        };
        vec![
            command(
                "Frame",
                "Show the selection, or else all",
                (PLAIN, Key::F),
                Some(Action::Frame),
            ),
            play,
        ]
    }

    pub(crate) fn shortcut(&self, ui: &Ui) -> Option<Action> {
        let groups = [
            self.file_commands(),
            self.history_commands(),
            self.edit_commands(),
            self.view_commands(),
        ];
        let mut commands = Vec::from_iter(groups.into_iter().flatten());
        // egui takes Ctrl+Shift+Z for Ctrl+Z as well.
        commands.sort_by_key(|it| !it.keys.modifiers.shift);
        if ui.text_edit_focused() {
            commands.retain(|it| matches!(it.keys.logical_key, Key::N | Key::O | Key::S | Key::F5));
        }
        // The keys of the clipboard arrive as events of their own.
        let clipboard = |event: &Event| {
            let action = |name| commands.iter().find(|it| it.name == name)?.action.clone();
            match event {
                Event::Cut => action("Cut"),
                Event::Copy if !has_selected_text(ui) => action("Copy"),
                Event::Paste(text) => action("Paste").map(|_| Action::Paste(text.clone())),
                _ => None,
            }
        };
        if let Some(action) = ui.input(|input| input.events.clone()).iter().find_map(clipboard) {
            return Some(action);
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
            show_buttons(ui, self.file_commands(), &mut chosen);
            ui.menu_button("Edit", |ui| {
                for Command { name, keys, action, .. } in self.edit_commands() {
                    let item = Button::new(name).shortcut_text(ui.format_shortcut(&keys));
                    if ui.add_enabled(action.is_some(), item).accessible_name(name).clicked() {
                        chosen = action;
                    }
                }
            });
            show_buttons(ui, self.history_commands(), &mut chosen);
            show_buttons(ui, self.view_commands(), &mut chosen);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let names = self.upkeep.unsaved.names();
                let unsaved = if names.is_empty() { "nothing".into() } else { names.join(", ") };
                let caption = egui::RichText::new(self.caption()).strong();
                ui.add(Label::new(caption).truncate())
                    .on_hover_text(format!("The active level. Unsaved: {unsaved}"));
            });
        });
        ui.add_space(2.0);
        chosen
    }

    pub(crate) fn show_status(&mut self, ui: &mut Ui) {
        let (objects, world) = (&self.project.objects, self.world());
        ui.horizontal(|ui| {
            ui.label(match world.actors::<Actor>(objects).len() {
                1 => "1 actor".into(),
                count => format!("{count} actors"),
            });
            ui.separator();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.drawer.show_switches(ui, objects, self.upkeep.warnings.len());
                let status = match self.playing {
                    Some(_) => format!("Playing for {:.1} s", world.time(objects)),
                    None => self.status.text().into(),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(status).truncate())
                });
            });
        });
    }
}

fn has_selected_text(ui: &Ui) -> bool {
    ui.ctx().plugin::<egui::text_selection::LabelSelectionState>().lock().has_selection()
}

fn show_buttons(ui: &mut Ui, commands: Vec<Command>, chosen: &mut Option<Action>) {
    for Command { name, hint, keys, action } in commands {
        let button = Button::new(name).selected(name == "Stop");
        let hint = format!("{hint} ({})", ui.format_shortcut(&keys));
        if ui.add_enabled(action.is_some(), button).on_hover_text(hint).clicked() {
            *chosen = action;
        }
    }
    ui.add_space(14.0);
}
