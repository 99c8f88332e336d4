//! TOML as a tree of spans.
//!
//! `toml_parser` does the grammar. The tree is our own because it takes a few words a value, lies
//! flat so that no nesting strains the stack, and knows where every key and value is.

mod build;
mod scalar;
mod statements;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub(super) use scalar::Scalar;
pub(super) use statements::conflicts;

pub(super) const BOM: &str = "\u{feff}";

/// A table with more keys than this has them in [`Tree::index`].
const MOST_SCANNED: u32 = 12;
/// The root is nobody's child or sibling, so its id ends a chain.
const END: u32 = 0;

/// A TOML text with its structure. The text is within [`crate::MAX_FILE_BYTES`].
pub(super) struct Tree<'a> {
    text: &'a str,
    slots: Vec<Slot>,
    /// The lines of each header and `key = value`, with the node that it defines.
    statements: Vec<(Span, u32)>,
    index: HashMap<(u32, Cow<'a, str>), u32>,
    /// If asked for: each part of each key, in order, with the node that it names.
    mentions: Option<Vec<(Span, u32)>>,
}

/// What a node is, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Scalar,
    /// A value whose fault has been reported.
    Broken,
    /// `[1, 2]`
    List,
    /// `[[list]]`
    HeaderList,
    /// `{ a = 1 }`
    Inline,
    /// The `table` of `table.a = 1`.
    Dotted,
    /// `[table]`, an element of a `[[list]]`, or the root.
    Header,
    /// The `table` of `[table.a]`.
    Implied,
}

#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl Span {
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl From<toml_parser::Span> for Span {
    fn from(span: toml_parser::Span) -> Span {
        Span(span.start() as u32, span.end() as u32)
    }
}

struct Slot {
    form: Form,
    /// The last part of its key. An element of a `[..]` has none.
    key: Span,
    /// Where the whole dotted key that first names it starts.
    start: u32,
    /// What follows the `=`.
    value: Span,
    first: u32,
    last: u32,
    next: u32,
    len: u32,
}

impl Slot {
    fn new(form: Form, key: Span) -> Slot {
        Slot { form, key, start: key.0, value: key, first: END, last: END, next: END, len: 0 }
    }
}

impl Tree<'_> {
    pub(super) fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// How many nodes there are. Each has an id below that.
    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Each header and `key = value`: its whole lines, and the node that it defines.
    pub(super) fn statements(&self) -> impl Iterator<Item = (Range<usize>, Node<'_>)> {
        self.statements.iter().map(|&(lines, id)| (lines.range(), self.node(id)))
    }

    /// Each part of each key with the node that it names, for a tree from [`Self::parse_with_mentions`].
    pub(super) fn mentions(&self) -> impl Iterator<Item = (Range<usize>, Node<'_>)> {
        self.mentions.iter().flatten().map(|&(key, id)| (key.range(), self.node(id)))
    }

    pub(super) fn node(&self, id: u32) -> Node<'_> {
        Node { tree: self, id }
    }
}

/// A table, a list or a scalar.
#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree<'t>,
    id: u32,
}

impl<'t> Node<'t> {
    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.id as usize]
    }

    /// Of two siblings, the one that appears first has the lesser id.
    pub(super) fn id(self) -> usize {
        self.id as usize
    }

    pub(super) fn form(self) -> Form {
        self.slot().form
    }

    pub(super) fn is_table(self) -> bool {
        matches!(self.form(), Form::Inline | Form::Dotted | Form::Header | Form::Implied)
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self.form(), Form::List | Form::HeaderList)
    }

    pub(super) fn key(self) -> Cow<'t, str> {
        scalar::valid_key(&self.tree.text[self.key_span()])
    }

    pub(super) fn key_span(self) -> Range<usize> {
        self.slot().key.range()
    }

    /// Where a scalar, a `[..]` or a `{..}` is. For other forms, where the key is.
    pub(super) fn span(self) -> Range<usize> {
        self.slot().value.range()
    }

    /// The text of [`Self::span`].
    pub(super) fn spelling(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// From the start of its dotted key, if it has one, to the end of [`Self::span`].
    pub(super) fn pair_span(self) -> Range<usize> {
        self.slot().start as usize..self.span().end
    }

    /// Whether it is written as a whole after one `=`, or inside something that is.
    pub(super) fn is_value(self) -> bool {
        matches!(self.form(), Form::Scalar | Form::Broken | Form::List | Form::Inline)
    }

    /// What a diagnostic about it points at: a value, or the key of a table.
    pub(super) fn mark(self) -> Range<usize> {
        if self.is_table() && !self.key_span().is_empty() { self.key_span() } else { self.span() }
    }

    pub(super) fn scalar(self) -> Option<Scalar<'t>> {
        let text = (self.form() == Form::Scalar).then(|| self.spelling())?;
        Scalar::decode(text, &mut ())
    }

    pub(super) fn len(self) -> usize {
        self.slot().len as usize
    }

    /// The entries of a table or the elements of a list, in the order in which they first appear.
    pub(super) fn children(self) -> impl Iterator<Item = Node<'t>> {
        let node = move |id| (id != END).then(|| self.tree.node(id));
        std::iter::successors(node(self.slot().first), move |child| node(child.slot().next))
    }

    pub(super) fn get(self, key: &str) -> Option<Node<'t>> {
        if !self.is_table() {
            None
        } else if self.slot().len > MOST_SCANNED {
            let index: &HashMap<(u32, Cow<'_, str>), u32> = &self.tree.index;
            index.get(&(self.id, Cow::Borrowed(key))).map(|&id| self.tree.node(id))
        } else {
            self.children().find(|child| child.key() == key)
        }
    }
}
