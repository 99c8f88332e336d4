//! What the status line says of the last command.

use uclass::Revision;

/// It holds until the next edit, after which "Saved" would be untrue.
#[derive(Default)]
pub(crate) struct Status {
    text: String,
    /// That of the end of the frame in which it was said.
    revision: Option<Revision>,
}

impl Status {
    pub(crate) fn say(&mut self, text: impl Into<String>) {
        *self = Status { text: text.into(), revision: None };
    }

    pub(crate) fn end_frame(&mut self, revision: Revision) {
        if *self.revision.get_or_insert(revision) != revision {
            self.text.clear();
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}
