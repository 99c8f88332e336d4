//! Keeps the comments of what has another name or another outer in the new text.
//!
//! A renamed key is changed in the old text before the merge, which then finds it in place. An entry
//! that has moved is written anew by the merge, and gets its comments afterwards.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Merge;
use super::layout::{Layout, Spot, comment_lines};
use crate::hash::HashMap;
use crate::text::syntax::{Node, Tree};
use crate::text::vocabulary::Role;
use crate::text::write::Key;

/// Starts the key of a node that has moved or been replaced. No new text has such a key, so the merge
/// takes the node out.
pub(super) const DOOMED: &str = "\0uclass: moved or replaced\0";

/// What has become of one key of the old text, and of those inside it.
#[derive(Default)]
pub(crate) struct Renames {
    pub(crate) whither: Option<Whither>,
    /// By their old keys. The key of an element is its position.
    inside: BTreeMap<String, Renames>,
}

pub(crate) enum Whither {
    /// Another key of the same table.
    Key(String),
    /// The keys from the top of the new text.
    Path(Vec<String>),
}

/// The id of an old node, and the path of the new one that it has become.
type Move<'r> = (usize, &'r [String]);

impl Renames {
    pub(crate) fn add(&mut self, key: &str, renames: Renames) {
        if !renames.is_empty() {
            self.inside.insert(key.into(), renames);
        }
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.inside.contains_key(key)
    }

    fn is_empty(&self) -> bool {
        self.whither.is_none() && self.inside.is_empty()
    }

    /// The valid `text` with the new keys, and the moves that are left to do. No node's id changes.
    pub(super) fn apply<'a>(&self, text: Cow<'a, str>) -> (Cow<'a, str>, Vec<Move<'_>>) {
        let (mut keys, mut moves) = Default::default();
        if self.is_empty() {
            return (text, moves);
        }
        let tree = Tree::parse_with_mentions(&text);
        self.plan(tree.root(), &mut keys, &mut moves);
        let (mut renamed, mut copied) = (String::with_capacity(text.len()), 0);
        for (span, node) in tree.mentions() {
            if let Some(key) = keys.get(&node.id()) {
                renamed.extend([&text[copied..span.start], &Key(key).to_string()]);
                copied = span.end;
            }
        }
        ((renamed + &text[copied..]).into(), moves)
    }

    fn plan<'r>(
        &'r self,
        node: Node<'_>,
        keys: &mut HashMap<usize, String>,
        moves: &mut Vec<Move<'r>>,
    ) {
        let doomed = |node: Node<'_>| format!("{DOOMED}{}", node.id());
        let mut owners = HashMap::default();
        for (at, child) in node.children().enumerate() {
            let key = if node.is_list() { at.to_string().into() } else { child.key() };
            let Some(renames) = self.inside.get(&*key) else { continue };
            match &renames.whither {
                Some(Whither::Key(key)) if *owners.entry(key).or_insert(at) == at => {
                    keys.insert(child.id(), key.clone());
                    // What had that key has gone, unless it has a new one too.
                    if let Some(former) = node.get(key) {
                        keys.entry(former.id()).or_insert_with(|| doomed(former));
                    }
                }
                Some(Whither::Path(path)) => {
                    keys.insert(child.id(), doomed(child));
                    moves.push((child.id(), path));
                }
                _ => {}
            }
            renames.plan(child, keys, moves);
        }
    }
}

impl<'t> Merge<'t> {
    /// Gives the comments of the entries that have moved to their places in `new`.
    pub(super) fn carry_comments(
        &mut self,
        old: &'t Tree<'t>,
        new: &'t Tree<'t>,
        moves: &[Move<'_>],
        target: &mut Layout<'_>,
    ) {
        moves.iter().for_each(|&(id, _)| self.layout.remove(old.node(id as u32)));
        for &(id, path) in moves {
            let mut statement = 0;
            let found = path.iter().try_fold(new.root(), |outer, key| {
                statement = target.statement_of(outer).unwrap_or(statement);
                outer.get(key)
            });
            if let Some(found) = found {
                self.carry(old.node(id as u32), found, statement, target);
            }
        }
    }

    /// `outer` is the statement that `new` lies in, for the case that it has none of its own.
    fn carry(&mut self, old: Node<'t>, new: Node<'t>, outer: usize, target: &mut Layout<'_>) {
        let first = target.statements_in(new).first().copied().unwrap_or(outer);
        if !old.is_value() && new.is_value() {
            return target.insert(Spot::Before(first), &self.layout.comments_in(old));
        }
        let mut comments = self.layout.comments_of(old);
        let inner = if old.is_value() { comment_lines(old.spelling()) } else { String::new() };
        if new.is_value() && target.statement_of(new).is_some() && !inner.is_empty() {
            target.replace(new, self.value(old, new, Role::Data).into_owned());
        } else {
            comments.above += &inner;
        }
        target.add_comments(new, first, &comments);
        for child in old.children().filter(|_| !old.is_value()) {
            if let Some(heir) = new.get(&child.key()) {
                self.carry(child, heir, first, target);
            }
        }
    }
}
