//! The questions that the editor asks.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};
use uclass::Class;

use super::browser::Browser;
use crate::action::{Action, Next, Saving};
use crate::editor::Editor;

pub(crate) enum Dialog {
    NewLevel(Browser),
    Open(Browser),
    SaveAs(Browser, Next),
    /// The save would drop what is in those files.
    Overwrite(Vec<String>, Saving),
    Unsaved(Vec<String>, Next),
    /// The file has changed both here and on disk.
    Contested(String),
    Recover(Vec<String>),
    Subclass {
        parent: Class,
        title: String,
        keeps_edits: bool,
        name: String,
        file: String,
        then: Option<Next>,
    },
    Template {
        name: String,
        file: String,
    },
    Message {
        title: &'static str,
        text: String,
    },
}

/// Labels, with what they do. The first also answers to Enter.
type Buttons = Vec<(&'static str, Option<Action>)>;

impl Dialog {
    pub(crate) fn has_fields(&self) -> bool {
        use Dialog::*;
        matches!(self, NewLevel(_) | Open(_) | SaveAs(..) | Subclass { .. } | Template { .. })
    }

    /// Shows all but the buttons.
    fn show(&mut self, ui: &mut Ui, takes_first: &mut bool) -> Buttons {
        let cancel = ("Cancel", None);
        match self {
            Dialog::NewLevel(browser) => {
                ui.heading("A new level");
                let path = ask(ui, "Path of its file, such as levels/cave.toml", &mut browser.text);
                browser.show(ui);
                vec![("Create", Some(Action::Go(Next::New(path)))), cancel]
            }
            Dialog::Open(browser) => {
                ui.heading("Open a level, or a file of classes and templates");
                let path = ask(ui, "Path of a .toml, .ucb or .t3d file", &mut browser.text);
                *takes_first |= browser.show(ui);
                vec![("Open file", Some(Action::Go(Next::Open(path)))), cancel]
            }
            Dialog::SaveAs(browser, then) => {
                ui.heading("Save the level as");
                let path = Some(ask(ui, "Path of a .toml or .ucb file", &mut browser.text));
                browser.show(ui);
                vec![
                    (
                        "Save file",
                        Some(Action::Save(Saving { path, ..Saving::then(then.clone()) })),
                    ),
                    cancel,
                ]
            }
            Dialog::Overwrite(files, saving) => {
                ui.heading("Overwrite other work?");
                ui.label(format!(
                    "Saving drops what is on disk in {}, which this editor has not loaded.",
                    files.join(", ")
                ));
                vec![cancel, ("Overwrite", Some(Action::Save(saving.clone())))]
            }
            Dialog::Unsaved(names, next) => {
                let discard = ("Discard changes", Some(Action::Discard(next.clone())));
                let is_revert = matches!(next, Next::Revert(_));
                ui.heading(if is_revert {
                    "Go back to the saved level?"
                } else {
                    "Save your changes?"
                });
                ui.label(format!("There are unsaved changes in {}.", names.join(", ")));
                match is_revert {
                    true => vec![cancel, discard],
                    false => vec![
                        ("Save changes", Some(Action::Save(Saving::then(next.clone())))),
                        discard,
                        cancel,
                    ],
                }
            }
            Dialog::Contested(path) => {
                ui.heading("A file has changed on disk");
                ui.label(format!(
                    "{path} also has unsaved changes here. Merging takes in the file's changes, keeps \
                     your value where both have changed one, and can be undone."
                ));
                vec![
                    ("Not now", None),
                    ("Merge", Some(Action::Merge(path.clone()))),
                    ("Discard mine", Some(Action::TakeTheirs(path.clone()))),
                ]
            }
            Dialog::Recover(names) => {
                ui.heading("Recover unsaved work?");
                let place = if names.is_empty() {
                    String::new()
                } else {
                    format!(" in {}", names.join(", "))
                };
                ui.label(format!("An editor has ended with unsaved changes{place}. Recovering opens them, and writes no file."));
                vec![
                    ("Recover", Some(Action::Recover)),
                    ("Not now", None),
                    ("Discard it", Some(Action::DiscardRecovery)),
                ]
            }
            Dialog::Subclass { parent, title, keeps_edits, name, file, then } => {
                if *keeps_edits {
                    ui.heading("Keep your edits as a subclass");
                    ui.label(format!(
                        "The defaults of {title} come from Rust code, so no file can hold your edits. A \
                         subclass takes them over, along with the open levels' actors of {title}."
                    ));
                } else {
                    ui.heading(format!("A subclass of {title}"));
                }
                let (name, file) =
                    (ask(ui, "Class name", name), ask(ui, "File to save it in", file));
                let create = Action::Subclass { parent: *parent, name, file, then: then.clone() };
                let quit = (*then == Some(Next::Quit))
                    .then_some(("Discard changes", Some(Action::Discard(Next::Quit))));
                [("Create", Some(create))].into_iter().chain(quit).chain([cancel]).collect()
            }
            Dialog::Template { name, file } => {
                ui.heading("A template from the selection");
                ui.label("The selected actors will follow it. Several make a group, which is placed as a whole.");
                let (name, file) =
                    (ask(ui, "Template name", name), ask(ui, "File to save it in", file));
                vec![("Create", Some(Action::Template { name, file })), cancel]
            }
            Dialog::Message { title, text } => {
                ui.heading(*title);
                show_error(ui, RichText::new(&*text));
                vec![("OK", None)]
            }
        }
    }
}

/// The first field of a dialog takes the focus. Typing then replaces the name in it, and keeps a folder.
fn ask(ui: &mut Ui, prompt: &str, text: &mut String) -> String {
    let prompt = ui.label(prompt);
    let field =
        ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(prompt.id);
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
        let folder = &text[..text.rfind(std::path::is_separator).map_or(0, |at| at + 1)];
        let [start, end] = [folder, text].map(|text| CCursor::new(text.chars().count()));
        let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
        state.store(ui.ctx(), field.id);
    }
    text.trim().into()
}

/// Errors in files come with an excerpt, whose marks must line up.
fn show_error(ui: &mut Ui, text: RichText) {
    let text = if text.text().contains(" --> ") { text.monospace() } else { text };
    let area = ScrollArea::vertical().id_salt("error").max_height(240.0).min_scrolled_height(240.0);
    area.auto_shrink([false, true]).show(ui, |ui| ui.label(text));
}

impl Editor {
    /// Gives the answer, with the dialog that it has closed.
    pub(crate) fn show_dialog(&mut self, ui: &Ui) -> Option<(Action, Dialog)> {
        let dialog = self.dialog.as_mut()?;
        let frame = egui::Frame::popup(ui.style()).inner_margin(16);
        // With one id for all, a dialog would start at the size of the last and then shift.
        let id = Id::unique("dialog").with(std::mem::discriminant(&*dialog));
        let modal = Modal::new(id).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(if matches!(dialog, Dialog::Message { .. }) { 640.0 } else { 480.0 });
            ui.spacing_mut().item_spacing.y = 8.0;
            let is_on_button = ui.memory(|it| it.focused().is_some()) && !ui.text_edit_focused();
            let mut takes_first = !is_on_button && ui.input(|input| input.key_pressed(Key::Enter));
            let buttons = dialog.show(ui, &mut takes_first);
            if let Some(refusal) = &self.refusal {
                show_error(ui, RichText::new(refusal).color(ui.visuals().error_fg_color));
            }
            let mut answer = None;
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding = egui::vec2(9.0, 4.0);
                for (label, action) in buttons {
                    if ui.button(label).clicked() | std::mem::take(&mut takes_first) {
                        answer = Some(action);
                    }
                }
            });
            answer
        });
        let closed = self.dialog.take_if(|_| modal.should_close() || modal.inner.is_some())?;
        self.refusal = None;
        Some((modal.inner??, closed))
    }
}
