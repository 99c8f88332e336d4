//! The questions that the editor asks.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use egui::{Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};
use uclass::Class;

use crate::action::{Action, Departure};
use crate::browser::Browser;
use crate::{Document, Editor};

pub(crate) enum Dialog {
    Open(Browser),
    SaveAs(Browser, Option<Departure>),
    Replace(PathBuf, Option<Departure>),
    /// Saving to `path` would drop what is in `file`, which may be one that the level imports.
    Conflict {
        file: String,
        path: PathBuf,
        then: Option<Departure>,
    },
    Unsaved(Departure),
    /// With the names of the classes.
    NativeEdits(String, Option<Departure>),
    Subclass(Class, String),
    Message {
        title: &'static str,
        lines: Vec<String>,
    },
}

impl Dialog {
    pub(crate) fn open(path: &Path) -> Dialog {
        Dialog::Open(Browser::new(path, &["toml", "ucb", "t3d", "copy"]))
    }

    pub(crate) fn save(path: &Path, then: Option<Departure>) -> Dialog {
        Dialog::SaveAs(Browser::new(path, &["toml", "ucb"]), then)
    }

    pub(crate) fn of_warnings(warnings: &[impl Display]) -> Option<Dialog> {
        const MOST: usize = 200;
        let mut lines: Vec<_> = warnings.iter().take(MOST).map(ToString::to_string).collect();
        lines
            .extend((warnings.len() > MOST).then(|| format!("and {} more", warnings.len() - MOST)));
        (!lines.is_empty()).then_some(Dialog::Message { title: "Warnings", lines })
    }

    pub(crate) fn of_native_edits(document: &Document, then: Option<&Departure>) -> Option<Dialog> {
        let classes = document.edited_native_classes();
        (!classes.is_empty()).then(|| Dialog::NativeEdits(classes.join(", "), then.cloned()))
    }

    /// Shows all but the buttons, and gives those with what they do. The first also answers to Enter.
    fn show(&mut self, ui: &mut Ui, caption: &str) -> Vec<(&'static str, Option<Action>)> {
        let cancel = ("Cancel", None);
        match self {
            Dialog::Open(browser) => {
                let prompt = "Path of a .toml, .ucb or .t3d file";
                let path = ask(ui, "Open a level", prompt, &mut browser.text).into();
                browser.show(ui);
                vec![("Open file", Some(Action::Leave(Departure::Open(path)))), cancel]
            }
            Dialog::SaveAs(browser, then) => {
                let prompt = "Path of a .toml or .ucb file";
                let path = ask(ui, "Save the level as", prompt, &mut browser.text).into();
                browser.show(ui);
                vec![("Save file", Some(Action::SaveAs(path, then.clone()))), cancel]
            }
            Dialog::Replace(path, then) => {
                ui.heading("Replace the file?");
                ui.label(format!("{} exists already.", path.display()));
                vec![cancel, ("Replace", Some(Action::Write(path.clone(), then.clone())))]
            }
            Dialog::Conflict { file, path, then } => {
                ui.heading("Overwrite other work?");
                ui.label(format!("{file} holds work that this editor has not loaded. Saving over it drops that work."));
                vec![cancel, ("Overwrite", Some(Action::Overwrite(path.clone(), then.clone())))]
            }
            Dialog::Unsaved(departure) => {
                ui.heading("Save your changes?");
                ui.label(format!("{caption} has changes that are not saved."));
                vec![
                    ("Save changes", Some(Action::Save(Some(departure.clone())))),
                    ("Discard changes", Some(Action::Discard(departure.clone()))),
                    cancel,
                ]
            }
            Dialog::NativeEdits(classes, then) => {
                ui.heading("Some changes cannot be saved");
                ui.label(format!(
                    "The defaults of {classes} come from Rust code. To keep your values, set them in \
                     a new subclass or on the actors."
                ));
                match then.clone().map(Action::Discard) {
                    None => vec![("OK", None)],
                    discard => vec![cancel, ("Discard changes", discard)],
                }
            }
            Dialog::Subclass(parent, name) => {
                let name = ask(ui, &format!("A subclass of {parent}"), "Class name", name);
                vec![("Create", Some(Action::Subclass(*parent, name))), cancel]
            }
            Dialog::Message { title, lines } => {
                ui.heading(*title);
                // Errors in files come with an excerpt, whose marks must line up.
                ScrollArea::vertical()
                    .max_height(320.0)
                    .min_scrolled_height(320.0)
                    .auto_shrink([false, true])
                    .show(ui, |ui| {
                        lines.iter().for_each(|line| _ = ui.label(RichText::new(line).monospace()));
                    });
                vec![("OK", None)]
            }
        }
    }
}

fn ask(ui: &mut Ui, title: &str, prompt: &str, text: &mut String) -> String {
    ui.heading(title);
    let prompt = ui.label(prompt);
    let field =
        ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(prompt.id);
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    text.trim().into()
}

impl Editor {
    pub(crate) fn show_dialog(&mut self, ui: &Ui) -> Option<Action> {
        let dialog = self.dialog.as_mut()?;
        let frame = egui::Frame::popup(ui.style()).inner_margin(16);
        // With one id for all, a dialog would start at the size of the last and then shift.
        let id = Id::unique("dialog").with(std::mem::discriminant(&*dialog));
        let modal = Modal::new(id).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(if matches!(dialog, Dialog::Message { .. }) { 640.0 } else { 460.0 });
            ui.spacing_mut().item_spacing.y = 8.0;
            let is_on_button = ui.memory(|it| it.focused().is_some()) && !ui.text_edit_focused();
            let mut is_default = !is_on_button && ui.input(|input| input.key_pressed(Key::Enter));
            let buttons = dialog.show(ui, &self.document.name());
            let mut answer = None;
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding = egui::vec2(9.0, 4.0);
                for (label, action) in buttons {
                    if ui.button(label).clicked() | std::mem::take(&mut is_default) {
                        answer = Some(action);
                    }
                }
            });
            answer
        });
        if modal.should_close() || modal.inner.is_some() {
            self.dialog = None;
        }
        modal.inner.flatten()
    }
}
