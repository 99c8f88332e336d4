//! The tree of a value, which has no types: only bytes, lists and tables.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::bytes::{Decoded, malformed};
use crate::schema::Condition;

/// The number of a server's update. It has 64 bits, so it never wraps.
pub(crate) type Tick = u64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// When it or anything in it last changed.
    pub(crate) changed: Tick,
    /// Who may know it, if it is a property.
    pub(crate) condition: Condition,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Body {
    /// The value is not for this client, or is too large.
    #[default]
    Withheld,
    Leaf(SmallVec<[u8; 16]>),
    List {
        items: Vec<Node>,
        resized: Tick,
    },
    Table(Box<Table>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) entries: BTreeMap<Vec<u8>, Node>,
    /// The keys that it has lost, and when.
    pub(crate) removed: BTreeMap<Vec<u8>, Tick>,
    /// `removed` goes back to here. A client that is further behind gets the whole table.
    pub(crate) since: Tick,
}

impl Node {
    pub(crate) fn new(now: Tick) -> Node {
        Node { changed: now, ..Node::default() }
    }

    #[inline]
    pub(crate) fn set_leaf(&mut self, bytes: &[u8], now: Tick) {
        if !matches!(&self.body, Body::Leaf(old) if **old == *bytes) {
            (self.body, self.changed) = (Body::Leaf(SmallVec::from_slice(bytes)), now);
        }
    }

    /// Makes it a list of that length, and has `update` go through the items.
    #[inline]
    pub(crate) fn update_list<R>(
        &mut self,
        len: usize,
        now: Tick,
        update: impl FnOnce(&mut [Node]) -> R,
    ) -> R {
        if !matches!(self.body, Body::List { .. }) {
            self.body = Body::List { items: Vec::with_capacity(len), resized: now };
        }
        let Body::List { items, resized } = &mut self.body else { unreachable!("it was made one") };
        if items.len() != len {
            items.resize(len, Node::new(now));
            *resized = now;
        }
        let result = update(items);
        if *resized == now || items.iter().any(|item| item.changed == now) {
            self.changed = now;
        }
        result
    }

    /// Makes it a table, and has `update` go through the entries. That tells whether it has changed any.
    pub(crate) fn update_table(&mut self, now: Tick, update: impl FnOnce(&mut Table) -> bool) {
        if !matches!(self.body, Body::Table(_)) {
            let table = Box::new(Table { since: now, ..Table::default() });
            (self.body, self.changed) = (Body::Table(table), now);
        }
        if let Body::Table(table) = &mut self.body
            && update(table)
        {
            self.changed = now;
        }
    }

    pub(crate) fn is_withheld(&self) -> bool {
        matches!(self.body, Body::Withheld)
    }

    pub(crate) fn leaf(&self) -> Decoded<&[u8]> {
        if let Body::Leaf(bytes) = &self.body {
            Ok(bytes)
        } else {
            malformed("expected a plain value")
        }
    }

    pub(crate) fn items(&self) -> Decoded<&[Node]> {
        if let Body::List { items, .. } = &self.body {
            Ok(items)
        } else {
            malformed("expected a list")
        }
    }

    pub(crate) fn entries(&self) -> Decoded<&BTreeMap<Vec<u8>, Node>> {
        if let Body::Table(table) = &self.body {
            Ok(&table.entries)
        } else {
            malformed("expected a table")
        }
    }

    /// About how many bytes all of it takes on the wire, and how deep it nests.
    pub(crate) fn measure(&self) -> (usize, usize) {
        let add = |(bytes, depth): (usize, usize), (key, inner): (usize, &Node)| {
            let (more, below) = inner.measure();
            (bytes + key + more, depth.max(below + 1))
        };
        match &self.body {
            Body::Withheld => (2, 0),
            Body::Leaf(bytes) => (bytes.len() + 1 + usize::from(bytes.len() > 4), 0),
            Body::List { items, .. } => items.iter().map(|item| (0, item)).fold((2, 1), add),
            Body::Table(table) => {
                table.entries.iter().map(|(key, value)| (key.len() + 1, value)).fold((3, 1), add)
            }
        }
    }
}

impl Table {
    /// The value under `key`, which is made if there is none.
    pub(crate) fn entry(&mut self, key: &[u8], now: Tick) -> &mut Node {
        if !self.entries.contains_key(key) {
            self.removed.remove(key);
            self.entries.insert(key.into(), Node::new(now));
        }
        self.entries.get_mut(key).expect("it was just put in")
    }

    /// Removes the entries that `keep` refuses, and tells whether there were any.
    pub(crate) fn retain(&mut self, now: Tick, keep: impl Fn(&[u8]) -> bool) -> bool {
        const FEW: usize = 32;
        let before = self.entries.len();
        self.removed
            .extend(self.entries.extract_if(.., |key, _| !keep(key)).map(|(key, _)| (key, now)));
        // Sending the whole table now costs no more than those removals have.
        if self.removed.len() > self.entries.len().max(FEW) {
            self.removed.clear();
            self.since = now;
        }
        self.entries.len() < before
    }
}
