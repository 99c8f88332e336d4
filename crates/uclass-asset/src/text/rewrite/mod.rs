//! Saves a document over a text, and changes no more of that text than it must.
//!
//! The old text is compared with what [`write`] gives, and edited in place. A library that parses
//! and prints would not do: `toml_edit` regroups dotted keys and drops carriage returns.

mod brackets;
mod comment_merge;
mod compare;
mod inline;
mod layout;
mod renames;
mod spell;
mod tables;

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) use self::comment_merge::merge_comments;
use self::compare::Judge;
use self::layout::Layout;
pub(crate) use self::renames::{Renames, Whither};
use super::position::refuse;
use super::read::syntax;
use super::syntax::{BOM, Node, Tree};
use super::vocabulary::{Role, escape};
use super::write::write;
use crate::{Data, Document, FileError};

/// Taking out a line can take out the table that only it defined, or change which of two entries
/// comes first. The next pass mends that, and the last finds nothing to move.
const MOST_PASSES: usize = 6;

/// The text `old`, changed so that it says `document`. What `renames` lists keeps its comments.
///
/// A class's name stays as it is if `same_class(old, new)`. Fails if `old` is not TOML, or is of a
/// newer format.
pub(crate) fn rewrite(
    file: &str,
    old: &str,
    document: &Document,
    renames: &Renames,
    same_class: &dyn Fn(&str, &str) -> bool,
) -> Result<String, FileError> {
    let fresh = write(document);
    if fresh == old {
        return Ok(fresh);
    }
    let new = valid_tree(file, &fresh)?;
    let (text, newline) = with_last_break(old);
    let is_open_ended = text.len() > old.len();
    let (renamed, moves) = renames.apply(text);
    let judge = Judge { same_class };
    let mut merged = merge_fully(file, &renamed, (&new, Role::File), newline, judge)?;
    if !moves.is_empty() {
        let (from, to) = (valid_tree(file, &renamed)?, valid_tree(file, &merged)?);
        let mut layout = Layout::new(&merged, &to, newline);
        Merge::new(&renamed, &from, newline, judge).carry_comments(&from, &to, &moves, &mut layout);
        merged = layout.render();
    }
    if is_open_ended {
        merged.truncate(merged.strip_suffix(newline).unwrap_or(&merged).len());
    }
    Ok(merged)
}

/// The text `old`, which holds plain values, with another one at `key`, or at a `member` of that.
/// Without a `value` the key is taken out.
pub(crate) fn rewrite_value(
    file: &str,
    old: &str,
    (key, member): (&str, Option<&str>),
    value: Option<&Data>,
) -> Result<String, FileError> {
    let (text, newline) = with_last_break(old);
    let (tree, member) = (valid_tree(file, &text)?, member.map(escape));
    let line = |key: &str, value: &dyn Display| format!("{} = {value}\n", spell::join("", key));
    let header = |key: &str| format!("[{}]\n", spell::join("", key));
    // What the text is to say. Lines come before headers, and the merge keeps the old order.
    let (mut lines, mut sections) = (String::new(), String::new());
    for node in tree.root().children().filter(|node| node.key() != key) {
        if node.is_table() {
            sections += &header(&node.key());
            sections.extend(node.children().map(|child| line(&child.key(), &spell::value(child))));
        } else {
            lines += &line(&node.key(), &spell::value(node));
        }
    }
    match (&member, value) {
        (Some(member), _) => {
            sections += &header(key);
            let members = tree.root().get(key).filter(|node| node.is_table());
            let others = members.into_iter().flat_map(Node::children);
            let others = others.filter(|child| child.key() != *member);
            sections.extend(others.map(|child| line(&child.key(), &spell::value(child))));
            sections.extend(value.map(|value| line(member, value)));
        }
        (None, Some(Data::Table(members))) => {
            sections += &header(key);
            sections.extend(members.iter().map(|(name, value)| line(&escape(name), value)));
        }
        (None, value) => lines.extend(value.map(|value| line(key, value))),
    }
    let (fresh, judge) = (lines + &sections, Judge { same_class: &|old, new| old == new });
    merge_fully(file, &text, (&valid_tree(file, &fresh)?, Role::Values), newline, judge)
}

/// `text` with the comments that `donor` has for some of its entries. Each of `entries` has the keys of
/// one in `donor`, and those in `text`. An entry that has comments already gets none.
pub(crate) fn carry_comments(
    donor: &str,
    text: &str,
    entries: &[[Vec<String>; 2]],
) -> Option<String> {
    fn find<'t>(tree: &'t Tree<'t>, keys: &[String]) -> Option<Node<'t>> {
        keys.iter().try_fold(tree.root(), |outer, key| outer.get(key))
    }
    let ((donor, donor_newline), (ended, newline)) =
        (with_last_break(donor), with_last_break(text));
    let (from, to) = (valid_tree("", &donor).ok()?, valid_tree("", &ended).ok()?);
    let mut layout = Layout::new(&ended, &to, newline);
    let moves = Vec::from_iter(entries.iter().filter_map(|[old, new]| {
        layout.comments_in(find(&to, new)?).is_empty().then_some(())?;
        Some((find(&from, old)?.id(), &new[..]))
    }));
    let judge = Judge { same_class: &|old, new| old == new };
    Merge::new(&donor, &from, donor_newline, judge).carry_comments(&from, &to, &moves, &mut layout);
    Some(layout.render())
}

/// The text with a line break at its end, and the sort of line break that it uses.
fn with_last_break(text: &str) -> (Cow<'_, str>, &'static str) {
    let is_crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let newline = if is_crlf { "\r\n" } else { "\n" };
    let is_open_ended = !text.ends_with('\n') && !text.trim_start_matches(BOM).is_empty();
    (if is_open_ended { [text, newline].concat().into() } else { text.into() }, newline)
}

fn merge_fully(
    file: &str,
    old: &str,
    (new, role): (&Tree<'_>, Role),
    newline: &'static str,
    judge: Judge<'_>,
) -> Result<String, FileError> {
    let mut text = Cow::Borrowed(old);
    for _ in 0..MOST_PASSES {
        let tree = valid_tree(file, &text)?;
        let mut merge = Merge::new(&text, &tree, newline, judge);
        merge.file(tree.root(), new.root(), role);
        let merged = merge.layout.render();
        if !merge.has_moved {
            return Ok(merged);
        }
        drop(merge);
        drop(tree);
        text = Cow::Owned(merged);
    }
    Err(FileError::about(file, "the changes do not fit the file's layout; save to a new file"))
}

fn valid_tree<'a>(file: &str, text: &'a str) -> Result<Tree<'a>, FileError> {
    let (tree, faults) = syntax(file, text)?;
    if faults.is_empty() { Ok(tree) } else { Err(refuse(file, text, faults)) }
}

/// One pass over the old text.
struct Merge<'t> {
    text: &'t str,
    newline: &'static str,
    judge: Judge<'t>,
    layout: Layout<'t>,
    /// Whether a key was added, taken out or moved.
    has_moved: bool,
}

impl<'t> Merge<'t> {
    fn new(text: &'t str, tree: &Tree<'_>, newline: &'static str, judge: Judge<'t>) -> Self {
        Merge { text, newline, judge, layout: Layout::new(text, tree, newline), has_moved: false }
    }
}
