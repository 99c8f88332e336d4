//! Merges what follows an `=`.

use std::borrow::Cow;

use super::brackets::{self, Item};
use super::compare::{is_in_order, is_redundant};
use super::{Merge, spell};
use crate::text::syntax::{Form, Node};
use crate::text::vocabulary::Role;

/// An item of an inline table, with the offset by which it is sorted.
type Ranked<'t> = (usize, Item<'t>);

impl<'t> Merge<'t> {
    /// The text of `new`, spelt like `old` as far as they agree.
    pub(super) fn value(&mut self, old: Node<'t>, new: Node<'t>, role: Role) -> Cow<'t, str> {
        let is_verbatim = new.is_value() && old.spelling() == new.spelling();
        if is_verbatim || self.judge.is_same(old, new, role) {
            return old.spelling().into();
        }
        let is_blank = old.len() == 0 && !old.spelling().contains('#');
        let items = if old.is_list() && new.is_list() && !(is_blank && new.len() > 0) {
            let (pairs, _) = self.judge.pair(old, new, role);
            let items = pairs.into_iter().map(|pair| match pair.old {
                Some(old) => self.item(old, pair.new, role),
                None => Item { was: None, text: self.fresh(pair.new).into() },
            });
            items.collect()
        } else if old.is_table() && new.is_table() && !(is_blank && new.len() > 0) {
            self.members(old, new, role, "").into_iter().map(|(_, item)| item).collect::<Vec<_>>()
        } else {
            return self.fresh(new).into();
        };
        let mut spans: Vec<_> = leaves(old).into_iter().map(Node::pair_span).collect();
        spans.sort_by_key(|span| span.start);
        let starts = spans.iter().map(|span| Some(span.start));
        self.has_moved |= old.is_table() && !starts.eq(items.iter().map(|item| item.was));
        brackets::refill(self.text, old.span(), &spans, &items, self.newline).into()
    }

    fn fresh(&self, new: Node<'_>) -> String {
        spell::value(new).replace('\n', self.newline)
    }

    fn item(&mut self, old: Node<'t>, new: Node<'t>, role: Role) -> Item<'t> {
        let value = self.value(old, new, role);
        if value == old.spelling() {
            return self.kept(old);
        }
        let start = old.pair_span().start;
        Item {
            was: Some(start),
            text: [&self.text[start..old.span().start], &value].concat().into(),
        }
    }

    fn kept(&self, old: Node<'t>) -> Item<'t> {
        Item { was: Some(old.pair_span().start), text: self.text[old.pair_span()].into() }
    }

    /// The items for an inline table, or for the dotted table `prefix` inside one.
    fn members(
        &mut self,
        old: Node<'t>,
        new: Node<'t>,
        role: Role,
        prefix: &str,
    ) -> Vec<Ranked<'t>> {
        let (pairs, rest) = self.judge.pair(old, new, role);
        let mut groups: Vec<Vec<Ranked<'t>>> = (pairs.iter())
            .map(|pair| {
                pair.old.map_or_else(Vec::new, |old| self.member(old, pair.new, role, prefix))
            })
            .collect();
        if role.is_ordered() && !is_in_order(&pairs) {
            let mut ranks: Vec<_> = groups.iter().flatten().map(|&(rank, _)| rank).collect();
            ranks.sort_unstable();
            groups.iter_mut().flatten().zip(ranks).for_each(|(item, rank)| item.0 = rank);
        }
        let mut items = Vec::new();
        let mut rank = old.pair_span().start;
        for (pair, group) in pairs.iter().zip(groups) {
            match group.last() {
                Some(last) => rank = last.0,
                None => {
                    let key = spell::join(prefix, &pair.new.key());
                    let text = format!("{key} = {}", self.fresh(pair.new)).into();
                    items.push((rank, Item { was: None, text }));
                }
            }
            items.extend(group);
        }
        for old in rest.into_iter().filter(|&old| is_redundant(old, role)) {
            items.extend(self.all_kept(old));
        }
        items.sort_by_key(|&(rank, _)| rank);
        items
    }

    /// Gives no item if `old` cannot hold `new`.
    fn member(
        &mut self,
        old: Node<'t>,
        new: Node<'t>,
        outer: Role,
        prefix: &str,
    ) -> Vec<Ranked<'t>> {
        let role = outer.of(&old.key());
        if old.is_value() {
            vec![(old.pair_span().start, self.item(old, new, role))]
        } else if new.is_table() {
            self.members(old, new, role, &spell::join(prefix, &old.key()))
        } else if self.judge.is_same(old, new, role) {
            self.all_kept(old)
        } else {
            Vec::new()
        }
    }

    fn all_kept(&self, old: Node<'t>) -> Vec<Ranked<'t>> {
        let leaves = if old.is_value() { vec![old] } else { leaves(old) };
        leaves.into_iter().map(|leaf| (leaf.pair_span().start, self.kept(leaf))).collect()
    }
}

/// The elements of a list, or each `key = value` of an inline or dotted table.
fn leaves(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut leaves, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        for child in node.children() {
            if child.form() == Form::Dotted { pending.push(child) } else { leaves.push(child) }
        }
    }
    leaves
}
