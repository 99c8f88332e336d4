//! Adds statements to a tree, by TOML's rules on what may be defined where.

use std::borrow::Cow;

use toml_parser::ParseError;
use toml_parser::parser::{Event, EventKind};

use super::statements::describe;
use super::{END, Form, MOST_SCANNED, Scalar, Slot, Span, Tree, scalar};
use crate::text::position::Fault;
use crate::{MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH};

/// No node lies deeper, which leaves room for the deepest value in the deepest object.
pub(super) const MAX_NESTING: usize = 2 * MAX_OBJECT_DEPTH + MAX_VALUE_DEPTH + 16;

pub(super) fn too_deep() -> String {
    format!(
        "this is nested too deeply; the limits are {MAX_OBJECT_DEPTH} levels of objects and \
         {MAX_VALUE_DEPTH} levels in a value"
    )
}

/// A table or list that is being filled.
#[derive(Clone, Copy)]
struct Open {
    id: u32,
    depth: usize,
}

const ROOT: Open = Open { id: 0, depth: 0 };

pub(super) struct Builder<'a> {
    tree: Tree<'a>,
    faults: Vec<Fault>,
    /// The table of the last header.
    section: Open,
    /// The statement that is being read.
    lines: Span,
    /// The brackets that are open.
    brackets: Vec<Open>,
    /// The parts of the key that is being read.
    keys: Vec<Span>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str, has_mentions: bool) -> Self {
        let slots = vec![Slot::new(Form::Header, Span::default())];
        let mentions = has_mentions.then(Vec::new);
        let tree =
            Tree { text, slots, statements: Vec::new(), index: Default::default(), mentions };
        let (faults, brackets, keys, lines) = Default::default();
        Builder { tree, faults, section: ROOT, lines, brackets, keys }
    }

    pub(super) fn finish(self) -> (Tree<'a>, Vec<Fault>) {
        (self.tree, self.faults)
    }

    /// Adds a statement. Of one with a `fault` only the key counts, so that it is not also missed.
    pub(super) fn statement(&mut self, lines: Span, events: &[Event], fault: Option<Fault>) {
        self.lines = lines;
        self.keys.clear();
        self.brackets.clear();
        if let Some(fault) = fault {
            let reported = self.faults.len();
            self.salvage(events);
            self.faults.truncate(reported);
            return self.faults.push(fault);
        }
        for event in events {
            let span = Span::from(event.span());
            match event.kind() {
                EventKind::SimpleKey => self.keys.push(span),
                EventKind::StdTableClose => self.header(Form::Header),
                EventKind::ArrayTableClose => self.header(Form::HeaderList),
                EventKind::Scalar => {
                    let form = if self.check_scalar(span) { Form::Scalar } else { Form::Broken };
                    self.value(form, span);
                }
                EventKind::ArrayOpen | EventKind::InlineTableOpen => {
                    let is_list = event.kind() == EventKind::ArrayOpen;
                    let open = self.value(if is_list { Form::List } else { Form::Inline }, span);
                    self.brackets.push(open);
                }
                EventKind::ArrayClose | EventKind::InlineTableClose => {
                    if let Some(open) = self.brackets.pop() {
                        self.slot(open.id).value.1 = span.1;
                    }
                }
                _ => {}
            }
        }
        // The parser leaves a header such as `[a.` to be refused for its empty key.
        if !self.keys.is_empty() {
            self.header(Form::Header);
        }
    }

    fn salvage(&mut self, events: &[Event]) {
        for event in events {
            match event.kind() {
                EventKind::StdTableOpen | EventKind::ArrayTableOpen => {
                    return self.section = self.stray(Form::Header);
                }
                EventKind::SimpleKey => self.keys.push(event.span().into()),
                EventKind::KeyValSep => break,
                _ => {}
            }
        }
        if let Some(&key) = self.keys.last() {
            self.value(Form::Broken, key);
        }
    }

    fn header(&mut self, form: Form) {
        self.section = self.try_header(form).unwrap_or_else(|| self.stray(Form::Header));
        self.tree.statements.push((self.lines, self.section.id));
        self.keys.clear();
    }

    fn try_header(&mut self, form: Form) -> Option<Open> {
        let (table, key, found) = self.descend(ROOT, Form::Implied)?;
        let mut id = match found {
            None => self.add(table.id, form, key),
            Some(id) if form == Form::Header && self.slot(id).form == Form::Implied => {
                let slot = self.slot(id);
                (slot.form, slot.key, slot.value) = (form, key, key);
                id
            }
            Some(id) if form == Form::HeaderList && self.slot(id).form == form => id,
            Some(_) => return self.duplicate(key),
        };
        self.mention(key, id);
        if form == Form::HeaderList {
            id = self.add(id, Form::Header, key);
        }
        Some(Open { id, depth: table.depth + 1 })
    }

    /// Adds a value under the key that was just read, or to the list that is open.
    fn value(&mut self, form: Form, span: Span) -> Open {
        let open = self.try_value(form, span).unwrap_or_else(|| self.stray(form));
        self.slot(open.id).value = span;
        if self.brackets.is_empty() {
            self.tree.statements.push((self.lines, open.id));
        }
        self.keys.clear();
        open
    }

    fn try_value(&mut self, form: Form, span: Span) -> Option<Open> {
        let outer = self.brackets.last().copied().unwrap_or(self.section);
        let (outer, key) = if self.slot(outer.id).form == Form::List {
            self.check_depth(outer.depth + 1, span)?;
            (outer, Span(span.0, span.0))
        } else {
            match self.descend(outer, Form::Dotted)? {
                (table, key, None) => (table, key),
                (_, key, Some(_)) => return self.duplicate(key),
            }
        };
        let id = self.add(outer.id, form, key);
        self.mention(key, id);
        Some(Open { id, depth: outer.depth + 1 })
    }

    fn mention(&mut self, key: Span, id: u32) {
        self.tree.mentions.iter_mut().for_each(|mentions| mentions.push((key, id)));
    }

    /// Follows the key that was just read, and makes the tables on its way in `form`. Gives the last
    /// of them, the last part of the key, and what is there already.
    fn descend(&mut self, mut table: Open, form: Form) -> Option<(Open, Span, Option<u32>)> {
        for at in 0..self.keys.len() {
            let key = self.keys[at];
            self.check_depth(table.depth + 1, key)?;
            let name = self.check_key(key)?;
            let found = self.tree.node(table.id).get(&name).map(|node| node.id);
            if at + 1 == self.keys.len() {
                return Some((table, key, found));
            }
            let id = found.unwrap_or_else(|| self.add(table.id, form, key));
            self.mention(key, id);
            let slot = self.slot(id);
            let id = match (slot.form, form) {
                (Form::Dotted, _) | (Form::Header | Form::Implied, Form::Implied) => id,
                (Form::HeaderList, Form::Implied) => slot.last,
                (Form::Implied, _) => {
                    slot.form = Form::Dotted;
                    id
                }
                _ => return self.duplicate(key),
            };
            table = Open { id, depth: table.depth + 1 };
        }
        None
    }

    fn add(&mut self, outer: u32, form: Form, key: Span) -> u32 {
        let id = self.tree.slots.len() as u32;
        let start = self.keys.first().unwrap_or(&key).0;
        self.tree.slots.push(Slot { start, ..Slot::new(form, key) });
        let slot = self.slot(outer);
        slot.len += 1;
        let len = slot.len;
        match std::mem::replace(&mut slot.last, id) {
            END => slot.first = id,
            previous => self.slot(previous).next = id,
        }
        if len > MOST_SCANNED && self.tree.node(outer).is_table() {
            let mut unindexed = if len == MOST_SCANNED + 1 { self.slot(outer).first } else { id };
            while unindexed != END {
                let Slot { key, next, .. } = *self.slot(unindexed);
                let name = scalar::valid_key(&self.tree.text[key.range()]);
                self.tree.index.insert((outer, name), unindexed);
                unindexed = next;
            }
        }
        id
    }

    /// A node outside the tree, which takes in what follows a fault so that it is still checked.
    fn stray(&mut self, form: Form) -> Open {
        self.tree.slots.push(Slot::new(form, Span::default()));
        Open { id: self.tree.slots.len() as u32 - 1, depth: 0 }
    }

    fn slot(&mut self, id: u32) -> &mut Slot {
        &mut self.tree.slots[id as usize]
    }

    fn check_depth(&mut self, depth: usize, span: Span) -> Option<()> {
        if depth > MAX_NESTING { self.fail(span, too_deep()) } else { Some(()) }
    }

    fn check_key(&mut self, span: Span) -> Option<Cow<'a, str>> {
        let mut error = None::<ParseError>;
        let name = scalar::key(&self.tree.text[span.range()], &mut error);
        match error {
            Some(error) => self.fail(span, describe(&error)),
            None => Some(name),
        }
    }

    fn check_scalar(&mut self, span: Span) -> bool {
        let mut error = None::<ParseError>;
        let message = match (Scalar::decode(&self.tree.text[span.range()], &mut error), error) {
            (Some(_), None) => return true,
            (_, Some(error)) => describe(&error),
            (None, None) => "invalid number".to_owned(),
        };
        self.faults.push(Fault::new(span.range(), message));
        false
    }

    fn duplicate<T>(&mut self, key: Span) -> Option<T> {
        let name = scalar::valid_key(&self.tree.text[key.range()]);
        self.fail(key, format!("`{name}` is already defined"))
    }

    fn fail<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.faults.push(Fault::new(span.range(), message));
        None
    }
}
