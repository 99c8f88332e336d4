//! Merges the tables that are made of headers and dotted keys.

use super::compare::{Pair, is_in_order, is_redundant};
use super::layout::Spot;
use super::{Merge, spell};
use crate::text::syntax::{Form, Node};
use crate::text::vocabulary::Role;

/// An old table or `[[list]]`, and how its keys are spelt.
struct Table<'t> {
    node: Node<'t>,
    role: Role,
    /// Its keys from the root, for a header.
    path: String,
    /// Its keys from its [`Merge::home`], for a line.
    prefix: String,
}

impl<'t> Table<'t> {
    fn is_ordered(&self) -> bool {
        self.role.is_ordered() || self.node.is_list()
    }

    fn role_of(&self, child: Node<'_>) -> Role {
        if self.node.is_list() { self.role } else { self.role.of(&child.key()) }
    }

    fn path_of(&self, child: Node<'_>) -> String {
        if self.node.is_list() { self.path.clone() } else { spell::join(&self.path, &child.key()) }
    }

    fn inner(&self, node: Node<'t>) -> Table<'t> {
        let is_dotted = node.form() == Form::Dotted;
        let prefix = if is_dotted { spell::join(&self.prefix, &node.key()) } else { String::new() };
        Table { node, role: self.role_of(node), path: self.path_of(node), prefix }
    }
}

/// The places that a child takes up.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// Its first and last line in the home of its table.
    lines: Option<(usize, usize)>,
    /// Its first and last header.
    headers: Option<(usize, usize)>,
}

impl<'t> Merge<'t> {
    pub(super) fn file(&mut self, old: Node<'t>, new: Node<'t>, role: Role) {
        let (path, prefix) = Default::default();
        self.table(&Table { node: old, role, path, prefix }, new);
    }

    fn table(&mut self, table: &Table<'t>, new: Node<'t>) {
        let (mut pairs, rest) = self.judge.pair(table.node, new, table.role);
        for old in rest.into_iter().filter(|&old| !is_redundant(old, table.role)) {
            self.layout.remove(old);
            self.has_moved = true;
        }
        // A child that cannot stay as it is spelt is written anew, below its comments.
        let mut comments = vec![String::new(); pairs.len()];
        let misfits = self.misfits(table, &pairs);
        for at in misfits {
            if let Some(old) = pairs[at].old.take() {
                self.layout.remove(old);
                comments[at] = self.layout.comments_in(old);
            }
        }
        if table.is_ordered() && !is_in_order(&pairs) {
            self.reorder(table, &pairs);
        }
        if pairs.iter().all(|pair| pair.old.is_some()) {
            pairs.into_iter().for_each(|pair| self.child(table, pair));
        } else {
            self.has_moved = true;
            self.grow(table, &pairs, comments);
        }
    }

    fn child(&mut self, table: &Table<'t>, Pair { old, new }: Pair<'t>) {
        let Some(old) = old else { return };
        if old.is_value() {
            let value = self.value(old, new, table.role_of(old));
            if value != old.spelling() {
                self.layout.replace(old, value.into_owned());
            }
        } else if new.form() != Form::Scalar {
            self.table(&table.inner(old), new);
        }
    }

    /// The positions of the children whose form cannot hold their new value, or their new position.
    fn misfits(&self, table: &Table<'t>, pairs: &[Pair<'t>]) -> Vec<usize> {
        let fits = |old: Node<'_>, new: Node<'_>| match old.form() {
            _ if old.is_value() => true,
            Form::HeaderList => {
                new.is_list() && new.len() > 0 && new.children().all(Node::is_table)
            }
            _ => new.is_table() || self.judge.is_same(old, new, table.role_of(old)),
        };
        let moves = table.is_ordered() && !is_in_order(pairs);
        let home = moves.then(|| self.home(table)).flatten();
        let is_line = |old: Node<'_>| old.is_value() || old.form() == Form::Dotted;
        // A table's lines come before its headers, unless a header stands above the table's own.
        let mut is_past_lines = home.is_some_and(|home| {
            let first = self.layout.statements_in(table.node)[0];
            self.layout.header(first) != home
        });
        let mut misfits = Vec::new();
        for (at, pair) in pairs.iter().enumerate() {
            let Some(old) = pair.old else { continue };
            if !fits(old, pair.new) || moves && is_past_lines && is_line(old) {
                misfits.push(at);
            }
            is_past_lines |= !is_line(old);
        }
        misfits
    }

    fn reorder(&mut self, table: &Table<'t>, pairs: &[Pair<'t>]) {
        let home = self.home(table);
        let children = pairs.iter().filter_map(|pair| pair.old);
        let all: Vec<_> = children.flat_map(|old| self.layout.statements_in(old)).collect();
        let (lines, mut headers): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&at| Some(self.layout.header(at)) == home);
        headers.retain(|&at| self.layout.is_header(at));
        self.layout.arrange(&lines);
        self.layout.arrange(&headers);
        self.has_moved = true;
    }

    /// Merges the children of a table that gains some. Each new one follows the one before it.
    fn grow(&mut self, table: &Table<'t>, pairs: &[Pair<'t>], mut texts: Vec<String>) {
        let home = self.home(table);
        let whole = self.extent(Some(table.node), home);
        let extents: Vec<_> = pairs.iter().map(|pair| self.extent(pair.old, home)).collect();
        let home = home.map(|home| self.layout.place(home));
        let above_all = Spot::Before(whole.headers.map_or(0, |(first, _)| first));
        let mut line =
            home.map(|home| whole.lines.map_or(Spot::After(home), |lines| Spot::Before(lines.0)));
        if home.is_none() && !table.is_ordered() && pairs.iter().any(is_new_line) {
            self.layout.insert(above_all, &format!("[{}]\n", table.path));
            line = Some(above_all);
        }

        let (mut section, mut next, mut has_headers) = (home, 0, false);
        for (at, pair) in pairs.iter().enumerate() {
            if pair.old.is_some() {
                self.child(table, *pair);
                let Extent { lines, headers } = extents[at];
                line = lines.map(|(_, last)| Spot::After(last)).or(line);
                section = section.max(headers.map(|(_, last)| last));
                has_headers |= lines.is_none();
                continue;
            }
            next = (next.max(at)..pairs.len())
                .find(|&later| pairs[later].old.is_some())
                .unwrap_or(pairs.len());
            let next = extents.get(next).filter(|_| table.is_ordered());
            let next_header = next.and_then(|extent| extent.headers).map(|(first, _)| first);
            let is_line = match next {
                _ if !table.is_ordered() => is_new_line(pair),
                _ if has_headers => false,
                Some(Extent { lines: Some(_), .. }) => true,
                _ => is_new_line(pair) && next_header.is_none_or(|header| Some(header) > home),
            };
            let text = &mut texts[at];
            if let Some(line) = line.filter(|_| is_line) {
                spell::lines(text, &spell::join(&table.prefix, &pair.new.key()), pair.new);
                self.layout.insert(line, text);
                continue;
            }
            has_headers = true;
            spell::sections(text, &table.path_of(pair.new), pair.new, table.node.is_list());
            let blank = if table.path.contains('.') || table.node.is_list() { "" } else { "\n" };
            match (section, next_header) {
                (Some(last), next) if next.is_none_or(|next| last < next) => {
                    self.layout.insert(Spot::AfterSection(last), &format!("{blank}{text}"));
                }
                (_, next) => {
                    let spot = next.map_or(above_all, Spot::Before);
                    self.layout.insert(spot, &format!("{text}{blank}"));
                }
            }
        }
    }

    /// The header under which the table's own lines stand. An implied table has none.
    fn home(&self, table: &Table<'t>) -> Option<usize> {
        let mut node = table.node;
        while node.form() == Form::Dotted {
            node =
                node.children().find(|child| child.is_value() || child.form() == Form::Dotted)?;
        }
        self.layout.statement_of(node).map(|at| self.layout.header(at))
    }

    fn extent(&self, node: Option<Node<'t>>, home: Option<usize>) -> Extent {
        let mut extent = Extent::default();
        for at in node.map(|node| self.layout.statements_in(node)).unwrap_or_default() {
            let ends = match Some(self.layout.header(at)) == home {
                true if !self.layout.is_header(at) => &mut extent.lines,
                false if self.layout.is_header(at) => &mut extent.headers,
                _ => continue,
            };
            let place = self.layout.place(at);
            *ends = Some((ends.map_or(place, |(first, _)| first), place));
        }
        extent
    }
}

fn is_new_line(pair: &Pair<'_>) -> bool {
    pair.old.is_none() && !spell::has_header(pair.new)
}
