//! Gives faults their lines and columns.

use std::collections::HashMap;
use std::ops::Range;

use super::syntax::{BOM, Node, Tree};
use super::vocabulary::{Role, escape};
use crate::diagnostic::CONTEXT_BYTES;
use crate::document::Key;
use crate::{Diagnostic, FileError, MAX_FILE_BYTES, Severity};

/// What is wrong with some bytes of a text.
#[derive(Debug)]
pub(super) struct Fault {
    span: Range<usize>,
    message: String,
}

impl Fault {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Fault {
        Fault { span, message: message.into() }
    }

    /// Blames what pasting has brought along, if the fault is at such a thing: a character that only
    /// looks like the one that belongs there, or the fence of a Markdown block.
    pub(super) fn blame_pasting(&mut self, text: &str) {
        let from = text.floor_char_boundary(self.span.start);
        let to = self.span.end.clamp(from + 1, from + CONTEXT_BYTES);
        let marked = &text[from..text.ceil_char_boundary(to)];
        // Inside real quotes, any character is fine.
        let unquoted = marked.split(['"', '\'']).next().unwrap_or(marked);
        let found = unquoted.chars().find_map(|c| match c {
            '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' | '\u{201e}' => Some((c, "quote")),
            '\u{2013}' | '\u{2212}' => Some((c, "minus sign")),
            _ => (c.is_whitespace() && !c.is_ascii()).then_some((c, "space")),
        });
        if let Some((c, plain)) = found {
            let code = u32::from(c);
            self.message = format!("U+{code:04X} only looks like a {plain}; type a plain one");
        }
        let before = &text[text.floor_char_boundary(from.saturating_sub(CONTEXT_BYTES))..from];
        let line_start = from - before.rsplit('\n').next().map_or(0, str::len);
        if text[line_start..].starts_with("```") {
            self.message = "this line is Markdown's fence around the text; delete it".into();
        }
    }

    /// Whether it is a carriage return without a line feed.
    pub(super) fn is_lone_cr(&self, text: &str) -> bool {
        let (before, after) = text.split_at(text.floor_char_boundary(self.span.start));
        before.ends_with('\r') && !after.starts_with('\n')
    }

    pub(super) fn reworded(&self, message: &str) -> Fault {
        Fault::new(self.span.clone(), message)
    }
}

/// Whether a line of the text gives `format` a number, as each file of ours does. Any other file may
/// hold secrets, so no message quotes it.
pub(super) fn is_ours(text: &str) -> bool {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\u{feff}');
    text.split(['\r', '\n']).filter_map(|line| line.split_once('=')).any(|(key, value)| {
        key.trim_matches(is_padding) == "format"
            && value.trim_start_matches(is_padding).starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The error that lists `faults` in the order of the text.
pub(super) fn refuse(file: &str, text: &str, mut faults: Vec<Fault>) -> FileError {
    faults.sort_by_key(|fault| fault.span.start);
    let (mut cursor, may_quote) = (Cursor::new(text), is_ours(text));
    let placed = faults.into_iter().map(|Fault { span, message }| {
        let placed = cursor.place(Diagnostic::new(Severity::Error, file, message), span);
        match placed.position().filter(|_| !may_quote) {
            Some((line, column)) => placed.on_line(line, "", 0..0).at_column(column),
            None => placed,
        }
    });
    FileError::new(placed.collect())
}

/// Points each diagnostic at the value that its keys lead to, or as far as they lead.
///
/// The diagnostics keep their order. One whose first key is missing gets no position.
pub(crate) fn locate(text: &str, faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if faults.is_empty() || text.len() > MAX_FILE_BYTES {
        return faults;
    }
    let (tree, _) = Tree::parse(text);
    let mut lists = HashMap::new();
    let mut found: Vec<_> = (faults.into_iter().enumerate())
        .map(|(at, diagnostic)| (find(tree.root(), diagnostic.keys(), &mut lists), at, diagnostic))
        .collect();
    found.sort_by_key(|(span, ..)| span.as_ref().map(|span| span.start));
    let mut cursor = Cursor::new(text);
    let mut placed: Vec<_> = (found.into_iter())
        .map(|(span, at, diagnostic)| match span {
            Some(span) => (at, cursor.place(diagnostic, span)),
            None => (at, diagnostic),
        })
        .collect();
    placed.sort_by_key(|&(at, _)| at);
    placed.into_iter().map(|(_, diagnostic)| diagnostic).collect()
}

/// `lists` remembers elements, so that many faults in one list cost one walk along it.
fn find<'t>(
    mut node: Node<'t>,
    keys: &[Key],
    lists: &mut HashMap<usize, Vec<Node<'t>>>,
) -> Option<Range<usize>> {
    let (mut role, mut span) = (Role::File, None);
    for key in keys {
        let child = match key {
            Key::Index(at) if node.is_list() => lists
                .entry(node.id())
                .or_insert_with(|| node.children().collect())
                .get(*at)
                .copied(),
            Key::Index(at) => node.get(&at.to_string()),
            Key::Name(name) => {
                let is_value = matches!(role, Role::Values | Role::Data);
                role = role.of(name);
                if is_value { node.get(&escape(name)) } else { node.get(name) }
            }
        };
        let Some(child) = child else { break };
        (node, span) = (child, Some(child.mark()));
    }
    span
}

/// Counts lines and columns in one pass, however many faults share a line.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: usize,
    line_start: usize,
    /// The characters of the line that come before `at`.
    columns: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        let at = if text.starts_with(BOM) { BOM.len() } else { 0 };
        Cursor { text, at, line: 1, line_start: at, columns: 0 }
    }

    /// Spans must come in the order of their starts.
    fn place(&mut self, diagnostic: Diagnostic, span: Range<usize>) -> Diagnostic {
        let start = self.text.floor_char_boundary(span.start).max(self.at);
        for (offset, c) in self.text[self.at..start].char_indices() {
            self.columns += 1;
            if c == '\n' {
                (self.line, self.line_start, self.columns) =
                    (self.line + 1, self.at + offset + 1, 0);
            }
        }
        self.at = start;

        let from = self.text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let from = from.max(self.line_start);
        let rest = &self.text[start..self.text.floor_char_boundary(start + 2 * CONTEXT_BYTES)];
        let to = start + rest.lines().next().map_or(0, str::len);
        let marked = start - from..span.end.clamp(start, to) - from;
        diagnostic.on_line(self.line, &self.text[from..to], marked).at_column(self.columns + 1)
    }
}
