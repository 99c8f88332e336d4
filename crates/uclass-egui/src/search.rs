//! The search box that every list has.

use egui::{Response, TextEdit, Ui};

/// Words that must all occur, in any case.
#[derive(Debug, Default)]
pub(crate) struct Search {
    text: String,
    words: Vec<String>,
}

impl Search {
    pub(crate) fn show(&mut self, ui: &mut Ui, hint: &'static str) -> Response {
        let edit = TextEdit::singleline(&mut self.text).hint_text(hint);
        let response = ui.add(edit.desired_width(f32::INFINITY)).accessible_name(hint);
        if response.changed() {
            self.words = self.text.split_whitespace().map(str::to_lowercase).collect();
        }
        response
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// It changes the case of `text`, so that a caller can use one buffer for many objects.
    pub(crate) fn matches(&self, text: &mut String) -> bool {
        if text.is_ascii() {
            text.make_ascii_lowercase();
        } else {
            *text = text.to_lowercase();
        }
        self.words.iter().all(|word| text.contains(word.as_str()))
    }
}
