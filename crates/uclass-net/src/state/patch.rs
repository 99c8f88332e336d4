//! The bytes that take one tree to another. They describe themselves, so they can be read without types.

use super::node::Table;
use super::{Body, Node, Tick};
use crate::MAX_VALUE_DEPTH;
use crate::bytes::{Decoded, Put, Reader, malformed};
use crate::schema::Condition;

/// The sorts 0 to 3 are leaves of 1 to 4 bytes.
const LEAF: u8 = 4;
const WITHHELD: u8 = 5;
const LIST: u8 = 6;
const TABLE: u8 = 7;

/// What comes before a key of a table. Any other mark is `ENTRY` plus the sort of the key's value.
const END: u8 = 0;
const REMOVED: u8 = 1;
const ENTRY: u8 = 2;

/// Above a value are its actor's table of subobjects, and its subobject's list of properties.
const MAX_DEPTH: usize = MAX_VALUE_DEPTH + 2;

/// What the reader of a patch has already.
#[derive(Clone, Copy)]
pub(crate) enum Base<'a> {
    Nothing,
    /// The same tree as it was at that tick, or at any since.
    Tick(Tick),
    Tree(&'a Node),
}

/// Writes a patch of the list `root`, whose length the reader knows. It is empty if nothing differs.
pub(crate) fn write(root: &Node, base: Base<'_>, is_owner: bool, out: &mut Vec<u8>) {
    if let Body::List { items, resized } = &root.body {
        Writer { out, is_owner }.items(items, *resized, base);
    }
}

/// The whole of a node, as the key of a table has it.
pub(crate) fn to_key(node: &Node) -> Vec<u8> {
    let mut out = vec![sort_of(node)];
    Writer { out: &mut out, is_owner: true }.body(node, Base::Nothing);
    out
}

/// Appends what has changed in a node since that tick.
pub(crate) fn write_change(node: &Node, since: Tick, out: &mut Vec<u8>) {
    out.push(sort_of(node));
    Writer { out, is_owner: true }.body(node, Base::Tick(since));
}

fn sort_of(node: &Node) -> u8 {
    match &node.body {
        Body::Leaf(bytes) if (1..=4).contains(&bytes.len()) => bytes.len() as u8 - 1,
        Body::Leaf(_) => LEAF,
        Body::Withheld => WITHHELD,
        Body::List { .. } => LIST,
        Body::Table(_) => TABLE,
    }
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    is_owner: bool,
}

/// Each method tells whether anything differs. If not, its caller takes back what it has written.
impl Writer<'_> {
    fn body(&mut self, node: &Node, base: Base<'_>) -> bool {
        let old = if let Base::Tree(old) = base { Some(&old.body) } else { None };
        match &node.body {
            Body::Withheld => !matches!(old, Some(Body::Withheld)),
            Body::Leaf(bytes) => {
                if sort_of(node) == LEAF {
                    self.out.number(bytes.len() as u64);
                }
                self.out.extend_from_slice(bytes);
                !matches!(old, Some(Body::Leaf(old)) if old == bytes)
            }
            Body::List { items, resized } => {
                let head = self.out.len();
                self.out.number((items.len() as u64) << 1);
                let has_items = self.items(items, *resized, base);
                self.out[head] |= u8::from(has_items);
                has_items
                    || match base {
                        Base::Tick(tick) => *resized > tick,
                        _ => {
                            !matches!(old, Some(Body::List { items: old, .. }) if old.len() == items.len())
                        }
                    }
            }
            Body::Table(table) => self.table(table, base),
        }
    }

    fn items(&mut self, items: &[Node], resized: Tick, base: Base<'_>) -> bool {
        let is_new = !matches!(base, Base::Tick(tick) if resized <= tick);
        let old_items = if let Base::Tree(Node { body: Body::List { items, .. }, .. }) = base {
            &items[..]
        } else {
            &[]
        };
        let (mut next, mut last_key) = (0, None);
        let withheld = Node::default();
        for (at, item) in items.iter().enumerate() {
            let base = match base {
                Base::Tick(tick) if item.changed <= tick => continue,
                Base::Tick(_) => base,
                _ => old_items.get(at).map_or(Base::Nothing, Base::Tree),
            };
            let is_admitted = item.condition.admits(self.is_owner);
            if !is_new && (!is_admitted || item.condition == Condition::InitialOnly) {
                continue;
            }
            let (item, key) = (if is_admitted { item } else { &withheld }, self.out.len());
            self.out.number(((at - next) as u64) << 4 | u64::from(sort_of(item)) << 1);
            if !self.body(item, base) {
                self.out.truncate(key);
                continue;
            }
            if let Some(last) = last_key.replace(key) {
                self.out[last] |= 1;
            }
            next = at + 1;
        }
        last_key.is_some()
    }

    fn table(&mut self, table: &Table, base: Base<'_>) -> bool {
        let (since, old) = match base {
            Base::Tick(tick) if table.since <= tick => (Some(tick), None),
            Base::Tree(Node { body: Body::Table(old), .. }) => (None, Some(&old.entries)),
            _ => (None, None),
        };
        let is_whole = since.is_none() && old.is_none();
        self.out.push(u8::from(is_whole));
        let start = self.out.len();
        let lost =
            table.removed.iter().filter(|&(_, &when)| since.is_some_and(|since| when > since));
        let absent = old
            .into_iter()
            .flat_map(|old| old.keys())
            .filter(|&key| !table.entries.contains_key(key));
        for key in lost.map(|(key, _)| key).chain(absent) {
            self.out.push(REMOVED);
            self.out.sized(key);
        }
        for (key, value) in &table.entries {
            let base = match since {
                Some(since) if value.changed <= since => continue,
                Some(_) => base,
                None => old.and_then(|old| old.get(key)).map_or(Base::Nothing, Base::Tree),
            };
            let entry = self.out.len();
            self.out.push(ENTRY + sort_of(value));
            self.out.sized(key);
            if !self.body(value, base) {
                self.out.truncate(entry);
            }
        }
        self.out.push(END);
        is_whole || self.out.len() > start + 1
    }
}

/// Applies all of `bytes` to a list of `len` items, and stamps what it reaches with `now`.
pub(crate) fn apply(root: &mut Node, len: usize, bytes: &[u8], now: Tick) -> Decoded {
    let mut reader = Reader(bytes);
    root.update_list(len, now, |items| match bytes {
        [] => Ok(()),
        _ => read_items(&mut reader, Some(items), now, 0),
    })?;
    reader.end()
}

/// Takes one patch that is not empty off the front of `reader`.
pub(crate) fn split<'a>(reader: &mut Reader<'a>) -> Decoded<&'a [u8]> {
    let all = reader.0;
    read_items(reader, None, 0, 0)?;
    Ok(&all[..all.len() - reader.0.len()])
}

pub(crate) fn from_key(key: &[u8]) -> Decoded<Node> {
    let (mut reader, mut node) = (Reader(key), Node::default());
    let sort = reader.byte()?;
    read_body(&mut reader, sort, Some(&mut node), 0, 0)?;
    reader.end().map(|()| node)
}

/// Without `items` it only passes over the bytes, as `read_body` does without a node.
fn read_items(
    reader: &mut Reader<'_>,
    mut items: Option<&mut [Node]>,
    now: Tick,
    depth: usize,
) -> Decoded {
    loop {
        let key = reader.number()?;
        let mut item = None;
        if let Some(rest) = &mut items {
            let passed = usize::try_from(key >> 4).ok().and_then(|gap| rest.split_off_mut(..=gap));
            let Some([.., last]) = passed else {
                return malformed("an item is past the end of its list");
            };
            item = Some(last);
        }
        read_body(reader, (key >> 1) as u8 & 7, item, now, depth)?;
        if key & 1 == 0 {
            return Ok(());
        }
    }
}

fn read_body(
    reader: &mut Reader<'_>,
    sort: u8,
    mut node: Option<&mut Node>,
    now: Tick,
    depth: usize,
) -> Decoded {
    if depth > MAX_DEPTH {
        return malformed("a value nests too deep");
    }
    if let Some(node) = &mut node {
        node.changed = now;
    }
    match sort {
        0..=LEAF => {
            let bytes =
                if sort == LEAF { reader.sized()? } else { reader.bytes(u64::from(sort) + 1)? };
            if let Some(node) = node {
                node.set_leaf(bytes, now);
            }
            Ok(())
        }
        WITHHELD => {
            if let Some(node) = node {
                node.body = Body::Withheld;
            }
            Ok(())
        }
        LIST => read_list(reader, node, now, depth),
        TABLE => {
            let Some(node) = node else { return read_table(reader, None, now, depth) };
            let mut outcome = Ok(());
            node.update_table(now, |table| {
                outcome = read_table(reader, Some(table), now, depth);
                true
            });
            outcome
        }
        _ => malformed("a value is of no known sort"),
    }
}

fn read_list(reader: &mut Reader<'_>, node: Option<&mut Node>, now: Tick, depth: usize) -> Decoded {
    let head = reader.number()?;
    let read = |reader: &mut Reader<'_>, items: Option<&mut [Node]>| match head & 1 {
        0 => Ok(()),
        _ => read_items(reader, items, now, depth + 1),
    };
    let Some(node) = node else { return read(reader, None) };
    let old_len = node.items().map_or(0, <[Node]>::len);
    if head >> 1 > old_len as u64 {
        // Each new item is in the patch, so the memory for them is in proportion to its bytes.
        let mut ahead = *reader;
        if count_items(&mut ahead, head, depth)? < (head >> 1) - old_len as u64 {
            return malformed("a list lacks items");
        }
    }
    node.update_list((head >> 1) as usize, now, |items| read(reader, Some(items)))
}

fn count_items(reader: &mut Reader<'_>, head: u64, depth: usize) -> Decoded<u64> {
    let (mut count, mut has_more) = (0, head & 1 == 1);
    while has_more {
        let key = reader.number()?;
        read_body(reader, (key >> 1) as u8 & 7, None, 0, depth + 1)?;
        (count, has_more) = (count + 1, key & 1 == 1);
    }
    Ok(count)
}

fn read_table(
    reader: &mut Reader<'_>,
    mut table: Option<&mut Table>,
    now: Tick,
    depth: usize,
) -> Decoded {
    if reader.byte()? != 0
        && let Some(table) = &mut table
    {
        table.entries.clear();
    }
    loop {
        match reader.byte()? {
            END => return Ok(()),
            REMOVED => {
                let key = reader.sized()?;
                table.as_mut().map(|table| table.entries.remove(key));
            }
            mark => {
                let key = reader.sized()?;
                let value = table.as_mut().map(|table| table.entry(key, now));
                read_body(reader, mark - ENTRY, value, now, depth + 1)?;
            }
        }
    }
}
