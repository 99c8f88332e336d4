//! What is wrong with a file, and where.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::document::{Key, Keys};

/// Of a longer line, only this much on each side of the fault is shown.
pub(crate) const CONTEXT_BYTES: usize = 100;
/// A file with more faults than this is shown only in part.
const MOST_SHOWN: usize = 50;

/// Whether a [`Diagnostic`] stops a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The file loads, and what was not understood is kept. A strict load refuses it.
    Warning,
    /// The file does not load.
    Error,
}

/// One fault in a file. It displays as a compiler's message does, with the line that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    file: String,
    message: String,
    keys: Keys,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    /// A fault in `file`, with no position yet.
    pub fn new(severity: Severity, file: &str, message: impl Into<String>) -> Diagnostic {
        let (file, message) = (file.into(), message.into());
        Diagnostic { severity, file, message, keys: Keys::new(), excerpt: None }
    }

    /// Says where in the document the fault is. [`tools::locate`](crate::tools::locate) finds the line.
    #[must_use]
    pub fn at(self, keys: Vec<Key>) -> Diagnostic {
        Diagnostic { keys, ..self }
    }

    /// Points at the bytes `marked` of `text`, which is the line with that number, counted from 1.
    /// A range that runs past the text, or into a character, is cut back.
    #[must_use]
    pub fn on_line(self, line: usize, text: &str, marked: Range<usize>) -> Diagnostic {
        let start = text.floor_char_boundary(marked.start);
        let end = text.floor_char_boundary(marked.end.clamp(start, start + CONTEXT_BYTES));
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = text.floor_char_boundary(end + CONTEXT_BYTES);
        let [before, marked, after] =
            [from..start, start..end, end..to].map(|part| shown(&text[part]));
        let excerpt = Excerpt {
            line,
            column: text[..start].chars().count() + 1,
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &after,
        };
        Diagnostic { excerpt: Some(excerpt), ..self }
    }

    /// Corrects the column, where [`Self::on_line`] was given only a part of the line.
    pub(crate) fn at_column(self, column: usize) -> Diagnostic {
        Diagnostic { excerpt: self.excerpt.map(|excerpt| Excerpt { column, ..excerpt }), ..self }
    }

    /// Whether it stops a load.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file's path.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// What is wrong, with the object and the property where there is one.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where in the document the fault is, in either format. It is empty for a fault in the syntax, and
    /// for one that is about the whole file.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The line and the column, both counted from 1. A binary file has none.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }
}

/// Tells the host's log of a warning.
pub(crate) fn log(warning: &Diagnostic) {
    tracing::warn!(target: "uclass::files", "{warning}");
}

/// Makes a warning of each message, and logs it.
pub(crate) fn logged_warnings(file: &str, messages: Vec<String>) -> Vec<Diagnostic> {
    let warning = |message| Diagnostic::new(Severity::Warning, file, message);
    messages.into_iter().map(warning).inspect(log).collect()
}

/// `text` with nothing that a terminal would act on.
fn shown(text: &str) -> String {
    let is_active = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// The alternate form, `{:#}`, has a terminal's colours.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(shown(&self.message)));
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        let file = shown(&self.file);
        let Some(Excerpt { line, column, text, marked }) = &self.excerpt else {
            return f.write_str(&renderer.render(&[group.element(Origin::path(file))]));
        };
        let snippet = Snippet::source(text).path(&file).line_start(*line);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(marked.clone()));
        // The renderer counts the column in the excerpt, which may be cut short or escaped.
        let place = |column| format!("{file}:{line}:{column}\n");
        let counted = place(text[..marked.start].chars().count() + 1);
        let rendered = renderer.render(&[group.element(snippet)]);
        f.write_str(&rendered.replacen(&counted, &place(*column), 1))
    }
}

/// Why a file was not read, loaded or saved. Nothing has changed.
#[derive(Clone, PartialEq, Eq)]
pub struct FileError {
    diagnostics: Vec<Diagnostic>,
    is_conflict: bool,
}

impl FileError {
    /// An error made of those faults, of which at least one should be an error.
    pub fn new(diagnostics: Vec<Diagnostic>) -> FileError {
        FileError { diagnostics, is_conflict: false }
    }

    /// An error that is about the whole file.
    pub fn about(file: &str, message: impl fmt::Display) -> FileError {
        FileError::new(vec![Diagnostic::new(Severity::Error, file, message.to_string())])
    }

    pub(crate) fn conflict(file: &str, message: impl fmt::Display) -> FileError {
        FileError { is_conflict: true, ..FileError::about(file, message) }
    }

    /// Whether a save was refused because the file holds what the store has not read. An editor can
    /// then ask its user, and save with [`Save::overwrite`](crate::Save::overwrite).
    pub fn is_conflict(&self) -> bool {
        self.is_conflict
    }

    /// Every fault that was found, warnings too.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Errors first. The alternate form, `{:#}`, has a terminal's colours.
impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = |severity| self.diagnostics.iter().filter(move |fault| fault.severity == severity);
        let all = of(Severity::Error).chain(of(Severity::Warning));
        for (at, diagnostic) in all.take(MOST_SHOWN).enumerate() {
            f.write_str(if at == 0 { "" } else { "\n\n" })?;
            diagnostic.fmt(f)?;
        }
        match self.diagnostics.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n\n... and {more} more"),
        }
    }
}

/// As it displays, since `unwrap` and `main` show this form to people.
impl fmt::Debug for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for FileError {}
