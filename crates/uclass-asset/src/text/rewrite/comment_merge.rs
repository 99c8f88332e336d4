//! Merging the comments of three texts that say the same.
//!
//! A comment belongs to a line, and a line is known by the keys of what starts on it. So two people's
//! comments meet only if they are about the same thing.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::with_last_break;
use crate::hash::{HashMap, HashSet};
use crate::text::syntax::{BOM, Node, Tree};

/// `ours`, with the changes to the comments of `base` that `theirs` has. All three are valid.
pub(crate) fn merge_comments(base: &str, ours: &str, theirs: &str) -> String {
    let ended = [base, ours, theirs].map(with_last_break);
    let texts = ended.each_ref().map(|(text, _)| text.strip_prefix(BOM).unwrap_or(text));
    let trees = texts.map(|text| Tree::parse(text).0);
    let [old, own, new] = [0, 1, 2].map(|at| Outline::new(texts[at], &trees[at]));
    let (old, new, newline) = (old.comments_for(&own), new.comments_for(&own), ended[1].1);

    let mut merged = String::from(if ours.starts_with(BOM) { BOM } else { "" });
    for ((line, old), new) in own.lines.iter().zip(old).zip(new) {
        if old.says_same_as(&new) {
            merged += line.whole;
            continue;
        }
        let Comments { above, after } = line.comments.merge(&old, new);
        above.iter().for_each(|comment| merged.extend([comment, newline]));
        if !line.code.is_empty() {
            merged.extend([line.code, after.unwrap_or_default(), newline]);
        }
    }
    if !ours.ends_with('\n') {
        merged.truncate(merged.strip_suffix(newline).unwrap_or(&merged).len());
    }
    merged
}

#[derive(Clone, Default)]
struct Comments<'t> {
    /// The comments and blank lines before a line, with their indentation.
    above: Vec<&'t str>,
    /// The comment at its end, with the spaces before that.
    after: Option<&'t str>,
}

fn texts_of<'t>(lines: impl IntoIterator<Item = &'t str>) -> impl Iterator<Item = &'t str> {
    lines.into_iter().map(str::trim).filter(|line| !line.is_empty())
}

impl<'t> Comments<'t> {
    fn above(&self) -> impl Iterator<Item = &'t str> {
        texts_of(self.above.iter().copied())
    }

    fn after(&self) -> Option<&'t str> {
        self.after.map(str::trim)
    }

    fn says_same_as(&self, other: &Comments<'t>) -> bool {
        self.above().eq(other.above()) && self.after() == other.after()
    }

    /// Where both sides have written something, it keeps both.
    fn merge(&self, base: &Comments<'t>, theirs: Comments<'t>) -> Comments<'t> {
        let mut merged = self.clone();
        let [old, own, new] = [base, self, &theirs].map(|side| HashSet::from_iter(side.above()));
        if self.above().eq(base.above()) && !theirs.above().eq(base.above()) {
            merged.above.clone_from(&theirs.above);
        } else {
            merged.above.retain(|line| new.contains(line.trim()) || !old.contains(line.trim()));
            let is_added =
                |line: &str| new.contains(line) && !old.contains(line) && !own.contains(line);
            // What a blank line sets apart is not about this line, and stays before our comment on it.
            let apart = theirs.above.iter().rposition(|line| line.trim().is_empty());
            let (apart, near) = theirs.above.split_at(apart.unwrap_or(0));
            let added = |lines: &[&'t str]| {
                Vec::from_iter(lines.iter().copied().filter(|line| is_added(line.trim())))
            };
            merged.above = [added(apart), merged.above, added(near)].concat();
        }
        if theirs.after() != base.after() && theirs.after() != self.after() {
            match self.after.is_none() || self.after() == base.after() {
                true => merged.after = theirs.after,
                false => merged.above.extend(theirs.after()),
            }
        }
        merged
    }
}

/// A line that is not only a comment. A string may take it over line breaks.
#[derive(Default)]
struct Line<'t> {
    /// Where its code starts.
    start: usize,
    /// Its text, from the end of the line before it.
    whole: &'t str,
    code: &'t str,
    comments: Comments<'t>,
    /// The keys and positions that lead to what starts on it. A closing bracket has none.
    path: Option<Vec<String>>,
}

/// A text as lines. The last has no code, and stands for the end.
struct Outline<'t> {
    root: Node<'t>,
    lines: Vec<Line<'t>>,
    /// For each node that a header or a `key = value` defines, where that starts.
    statements: HashMap<usize, usize>,
    /// The elements of each list, so that one is found by its position.
    elements: HashMap<usize, Vec<Node<'t>>>,
}

impl<'t> Outline<'t> {
    fn new(text: &'t str, tree: &'t Tree<'t>) -> Outline<'t> {
        let statements = tree.statements().map(|(lines, node)| (node.id(), lines.start)).collect();
        let (root, lines, elements) = (tree.root(), split(text), HashMap::default());
        let mut outline = Outline { root, lines, statements, elements };
        outline.name_lines(root, &mut Vec::new());
        outline
    }

    fn line_of(&self, node: Node<'_>) -> usize {
        let start = self.statements.get(&node.id()).copied().unwrap_or(node.pair_span().start);
        self.lines.partition_point(|line| line.start <= start).saturating_sub(1)
    }

    fn name_lines(&mut self, outer: Node<'t>, path: &mut Vec<String>) {
        if outer.is_list() {
            self.elements.insert(outer.id(), outer.children().collect());
        }
        for (at, node) in outer.children().enumerate() {
            path.push(if outer.is_list() { at.to_string() } else { node.key().into() });
            if node.is_value() || self.statements.contains_key(&node.id()) {
                let line = self.line_of(node);
                self.lines[line].path.get_or_insert_with(|| path.clone());
            }
            self.name_lines(node, path);
            path.pop();
        }
    }

    /// The line of what `path` leads to, or of as much of it as the text has.
    fn find(&self, path: &[String]) -> usize {
        let mut node = self.root;
        for step in path {
            let element =
                || self.elements.get(&node.id())?.get(step.parse::<usize>().ok()?).copied();
            let Some(inner) = node.get(step).or_else(element) else { break };
            node = inner;
        }
        self.line_of(node)
    }

    /// Its comments, for each line of `target`.
    fn comments_for(&self, target: &Outline<'_>) -> Vec<Comments<'t>> {
        let (mut all, end) =
            (vec![Comments::default(); target.lines.len()], target.lines.len() - 1);
        let mut at = 0;
        for line in &self.lines {
            let is_bracket_next = at + 1 < end && target.lines[at + 1].path.is_none();
            at = match &line.path {
                Some(path) => target.find(path),
                None if line.code.is_empty() => end,
                None => at + usize::from(is_bracket_next),
            };
            let comments = &mut all[at];
            comments.above.extend(&line.comments.above);
            match comments.after {
                Some(_) => comments.above.extend(line.comments.after()),
                None => comments.after = line.comments.after,
            }
        }
        all
    }
}

/// The text ends with a line break.
fn split(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut above) = (Vec::new(), Vec::new());
    let (mut first, mut start, mut code_end) = (0, 0, None);
    for token in Source::new(text).lex() {
        let span = token.span();
        match (token.kind(), code_end) {
            (TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof, _) => {}
            (TokenKind::Newline, None) => {
                above.push(&text[start..span.start()]);
                start = span.end();
            }
            (TokenKind::Newline, Some(end)) => {
                let after = Some(&text[end..span.start()]).filter(|rest| !rest.trim().is_empty());
                let comments = Comments { above: std::mem::take(&mut above), after };
                let (whole, code) = (&text[first..span.end()], &text[start..end]);
                lines.push(Line { start, whole, code, comments, path: None });
                (first, start, code_end) = (span.end(), span.end(), None);
            }
            _ => code_end = Some(span.end()),
        }
    }
    let comments = Comments { above, after: None };
    lines.push(Line { start, whole: &text[first..], comments, ..Line::default() });
    lines
}
