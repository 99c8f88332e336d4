//! The old text as statements with their comments, which can be changed, moved and taken out.

use std::collections::HashMap;
use std::ops::Range;

use super::renames::DOOMED;
use crate::text::syntax::{Form, Node, Tree};

/// Where new text can go. The number is a [`Statement::place`], so the spot stays when statements
/// trade places.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spot {
    /// Above a statement and its comments.
    Before(usize),
    After(usize),
    /// Below the last line of a header's section.
    AfterSection(usize),
}

/// A header or a `key = value`. The first stands for the root, and holds the top of the file.
struct Statement {
    /// Where the blank lines above it start, with the comments that stand apart among them.
    gap: usize,
    /// Where the comments right above it start.
    comments: usize,
    lines: Range<usize>,
    /// For a header, the comments right below its section's last line.
    tail: Range<usize>,
    /// The header that it is, or that it is under.
    header: usize,
    /// Its position in the new text, which starts as its index. Headers trade places with headers
    /// and take their sections along. Lines trade places within a section.
    place: usize,
    is_removed: bool,
}

/// The comments of one statement. Those above and below are whole lines.
#[derive(Default)]
pub(super) struct Comments<'t> {
    pub(super) above: String,
    beside: &'t str,
    below: String,
}

pub(super) struct Layout<'t> {
    text: &'t str,
    newline: &'static str,
    statements: Vec<Statement>,
    /// The statement that defines each node.
    defined_by: Vec<Option<u32>>,
    /// Where the text that follows the last section starts.
    end: usize,
    replaced: HashMap<usize, (Range<usize>, String)>,
    inserted: HashMap<Spot, String>,
}

impl<'t> Layout<'t> {
    pub(super) fn new(text: &'t str, tree: &Tree<'_>, newline: &'static str) -> Self {
        let mut end = tree.statements().next().map_or(text.len(), |(lines, _)| lines.start);
        let statement = |gap, comments, lines, header, place| Statement {
            gap,
            comments,
            lines,
            tail: 0..0,
            header,
            place,
            is_removed: false,
        };
        let mut statements = vec![statement(0, 0, 0..end, 0, 0)];
        let mut defined_by = vec![None; tree.len()];
        defined_by[tree.root().id()] = Some(0);
        let mut header = 0;
        for (lines, node) in tree.statements() {
            let at = statements.len();
            let comments = lines.start - comment_bytes(lines_of(&text[end..lines.start]).rev());
            if node.form() == Form::Header {
                statements[header].tail = end..end + comment_bytes(lines_of(&text[end..comments]));
                (end, header) = (statements[header].tail.end, at);
            }
            statements.push(statement(end, comments, lines.clone(), header, at));
            (end, defined_by[node.id()]) = (lines.end, Some(at as u32));
        }
        statements[header].tail = end..end + comment_bytes(lines_of(&text[end..]));
        let end = statements[header].tail.end;
        let (replaced, inserted) = Default::default();
        Layout { text, newline, statements, defined_by, end, replaced, inserted }
    }

    pub(super) fn statement_of(&self, node: Node<'_>) -> Option<usize> {
        self.defined_by[node.id()].map(|at| at as usize)
    }

    /// The statements that define `node` and all in it, in the order that they have now.
    pub(super) fn statements_in(&self, node: Node<'_>) -> Vec<usize> {
        self.statements_of(node, |_| true)
    }

    /// As `statements_in`, with only the nodes inside that are `wanted`.
    fn statements_of(&self, node: Node<'_>, wanted: impl Fn(&Node<'_>) -> bool) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            found.extend(self.statement_of(node));
            if !node.is_value() {
                pending.extend(node.children().filter(&wanted));
            }
        }
        found.sort_by_key(|&at| (self.place(self.header(at)), !self.is_header(at), self.place(at)));
        found
    }

    pub(super) fn header(&self, statement: usize) -> usize {
        self.statements[statement].header
    }

    pub(super) fn is_header(&self, statement: usize) -> bool {
        self.header(statement) == statement
    }

    pub(super) fn place(&self, statement: usize) -> usize {
        self.statements[statement].place
    }

    /// Puts `statements` in that order, in the places that they hold between them.
    pub(super) fn arrange(&mut self, statements: &[usize]) {
        let mut places: Vec<_> = statements.iter().map(|&at| self.place(at)).collect();
        places.sort_unstable();
        for (&at, place) in statements.iter().zip(places) {
            self.statements[at].place = place;
        }
    }

    /// Gives another value to `node`, which a statement defines.
    pub(super) fn replace(&mut self, node: Node<'_>, value: String) {
        self.replaced.extend(self.statement_of(node).map(|at| (at, (node.span(), value))));
    }

    pub(super) fn remove(&mut self, node: Node<'_>) {
        for at in self.statements_in(node) {
            self.statements[at].is_removed = true;
        }
    }

    /// The comments that [`Self::remove`] takes out with `node`, each on a line. Those of an entry
    /// that has moved out of it go with that.
    pub(super) fn comments_in(&self, node: Node<'_>) -> String {
        let statements = self.statements_of(node, |inner| !inner.key().starts_with(DOOMED));
        let statements = statements.into_iter().map(|at| &self.statements[at]);
        let texts = statements.flat_map(|statement| {
            let is_orphan = self.statements[statement.header].is_removed;
            let is_line = statement.place != self.place(statement.header);
            let start = if is_orphan && is_line { statement.gap } else { statement.comments };
            [start..statement.lines.end, statement.tail.clone()]
        });
        texts.map(|range| comment_lines(&self.text[range])).collect()
    }

    /// The comments that go when the statement that defines `node` is removed, apart from those inside
    /// its value.
    pub(super) fn comments_of(&self, node: Node<'_>) -> Comments<'t> {
        let Some(at) = self.statement_of(node) else { return Comments::default() };
        let statement = &self.statements[at];
        let is_orphan = at != statement.header && self.statements[statement.header].is_removed;
        let start = if is_orphan { statement.gap } else { statement.comments };
        Comments {
            above: comment_lines(&self.text[start..statement.lines.start]),
            beside: &self.text[self.end_of_line(at, node)],
            below: comment_lines(&self.text[statement.tail.clone()]),
        }
    }

    /// Puts `comments` around the statement that defines `node`, or if none does, above `otherwise`.
    pub(super) fn add_comments(&mut self, node: Node<'_>, otherwise: usize, comments: &Comments) {
        let own = self.statement_of(node);
        let at = own.unwrap_or(otherwise);
        self.insert(Spot::Before(at), &comments.above);
        match own.map(|at| self.end_of_line(at, node)).filter(Range::is_empty) {
            Some(end) => {
                let (span, text) = self.replaced.entry(at).or_insert((end.clone(), String::new()));
                text.extend([&self.text[span.end..end.end], comments.beside]);
                span.end = end.end;
            }
            None => self.insert(Spot::Before(at), &comment_lines(comments.beside)),
        }
        let below = if self.is_header(at) { Spot::AfterSection(at) } else { Spot::Before(at) };
        self.insert(below, &comments.below);
    }

    /// The comment that ends the statement `at`, which defines `node`, with the spaces before it.
    fn end_of_line(&self, at: usize, node: Node<'_>) -> Range<usize> {
        let from = node.span().end;
        let rest = self.text[from..self.statements[at].lines.end].trim_end();
        let code = rest.split('#').next().unwrap_or(rest).trim_end();
        from + code.len()..from + rest.len()
    }

    /// Adds lines, which end in `\n`, after any that are at `spot` already.
    pub(super) fn insert(&mut self, spot: Spot, lines: &str) {
        self.inserted.entry(spot).or_default().push_str(&lines.replace('\n', self.newline));
    }

    pub(super) fn render(&self) -> String {
        let mut holders = vec![0; self.statements.len()];
        for (at, statement) in self.statements.iter().enumerate() {
            holders[statement.place] = at;
        }
        let mut out = Output { text: String::with_capacity(self.text.len()), has_hole: false };
        for place in (0..holders.len()).filter(|&place| self.is_header(place)) {
            let header = holders[place];
            let lines = (header + 1..holders.len()).take_while(|&line| self.header(line) == header);
            for place in [place].into_iter().chain(lines) {
                self.render_statement(holders[place], &mut out);
            }
            if !self.statements[header].is_removed {
                out.push(&self.text[self.statements[header].tail.clone()]);
            }
            out.push(self.inserted_at(Spot::AfterSection(place)));
        }
        out.push(&self.text[self.end..]);
        while out.has_hole && out.ends_with_blank_line() {
            let last = lines_of(&out.text).next_back().map_or(0, str::len);
            out.text.truncate(out.text.len() - last);
        }
        out.text
    }

    fn render_statement(&self, at: usize, out: &mut Output) {
        let Statement { gap, comments, ref lines, header, place, is_removed, .. } =
            self.statements[at];
        if at == header || !self.statements[header].is_removed {
            out.push(&self.text[gap..comments]);
        }
        out.push(self.inserted_at(Spot::Before(place)));
        if is_removed {
            out.has_hole = true;
        } else if let Some((span, value)) = self.replaced.get(&at) {
            out.push(&self.text[comments..span.start]);
            out.text.extend([value, &self.text[span.end..lines.end]]);
        } else {
            out.push(&self.text[comments..lines.end]);
        }
        out.push(self.inserted_at(Spot::After(place)));
    }

    fn inserted_at(&self, spot: Spot) -> &str {
        self.inserted.get(&spot).map_or("", String::as_str)
    }
}

/// Keeps the blank lines on both sides of a removed statement from adding up.
struct Output {
    text: String,
    has_hole: bool,
}

impl Output {
    fn push(&mut self, mut text: &str) {
        if self.has_hole && self.ends_with_blank_line() {
            let blank = lines_of(text).take_while(|line| line.trim().is_empty());
            text = &text[blank.map(str::len).sum()..];
        }
        self.has_hole &= text.trim().is_empty();
        self.text.push_str(text);
    }

    fn ends_with_blank_line(&self) -> bool {
        let last =
            self.text.strip_suffix('\n').map(|text| text.trim_end_matches([' ', '\t', '\r']));
        last.is_some_and(|rest| rest.ends_with('\n'))
    }
}

/// The comments in `text`, each on a line.
pub(super) fn comment_lines(text: &str) -> String {
    let tokens = toml_parser::Source::new(text).lex();
    let comments = tokens.filter(|token| token.kind() == toml_parser::lexer::TokenKind::Comment);
    comments.flat_map(|token| [&text[token.span().start()..token.span().end()], "\n"]).collect()
}

fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

/// The length of the comments that `lines` starts with.
fn comment_bytes<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    lines.take_while(|line| line.trim_start().starts_with('#')).map(str::len).sum()
}
