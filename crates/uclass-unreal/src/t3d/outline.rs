//! The objects of a file, as a tree of blocks.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;

use uclass_asset::{Data, Document, ObjectEntry, Reference, Values};
use uclass_core::{Class, IsA, Obj, Object, Objects};

use super::Faults;
use super::line::{Assignment, Line};
use super::references::Homes;

/// A block's position in the outline. An outer comes before what is inside it.
pub(super) type Id = usize;

/// The map, the level, or the clipboard.
pub(super) const ROOT: Id = 0;

/// The key for lines that make no sense.
const UNREAD: &str = "Unread lines";

pub(super) struct Outline<'a> {
    pub(super) blocks: Vec<Block<'a>>,
    /// By outer and lower-case name, since Unreal's names ignore case.
    children: HashMap<(Id, String), Id>,
    /// By lower-case name alone; `None` where several objects have it.
    anywhere: HashMap<String, Option<Id>>,
    pub(super) homes: Homes,
    /// Whether there is a `Begin Map` or the like.
    pub(super) has_container: bool,
}

/// An object's declaration and its definition together.
#[derive(Default)]
pub(super) struct Block<'a> {
    /// Its first `Begin` line.
    pub(super) line: Line<'a>,
    pub(super) outer: Id,
    pub(super) inner: Vec<Id>,
    pub(super) is_actor: bool,
    /// Its `Class=`.
    pub(super) written_class: Option<Cow<'a, str>>,
    /// Those that have no meaning yet. After parsing they are sorted by name and index.
    pub(super) assignments: Vec<Assignment<'a>>,
    /// The class that it will be an instance of: the matching one, or the stand-in.
    pub(super) class: Class,
    pub(super) is_placeholder: bool,
    /// What the members that the file leaves out come from.
    pub(super) archetype: Obj,
    /// Whether the archetype is a subobject of its outer's.
    pub(super) is_inherited: bool,
    /// The result so far, without subobjects.
    pub(super) entry: ObjectEntry,
}

impl<'a> Outline<'a> {
    pub(super) fn new() -> Self {
        Outline {
            blocks: vec![Block::default()],
            children: HashMap::new(),
            anywhere: HashMap::new(),
            homes: Homes::default(),
            has_container: false,
        }
    }

    /// Adds a block to its outer. If it has a name, no sibling has that.
    pub(super) fn add(&mut self, block: Block<'a>) -> Id {
        let id = self.blocks.len();
        self.blocks[block.outer].inner.push(id);
        self.blocks.push(block);
        self.index_name(id);
        id
    }

    /// Makes the block's present name find it.
    pub(super) fn index_name(&mut self, id: Id) {
        let block = &self.blocks[id];
        let name = block.entry.name.to_lowercase();
        if !name.is_empty() {
            self.children.insert((block.outer, name.clone()), id);
            self.anywhere.entry(name).and_modify(|only| *only = None).or_insert(Some(id));
        }
    }

    pub(super) fn child(&self, outer: Id, name: &str) -> Option<Id> {
        self.children.get(&(outer, name.to_lowercase())).copied()
    }

    /// The file's one object of that name.
    pub(super) fn only(&self, name: &str) -> Option<Id> {
        *self.anywhere.get(&name.to_lowercase())?
    }

    /// The block and those around it, without the root.
    pub(super) fn outwards(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&block| Some(self.blocks[block].outer))
            .take_while(|&block| block != ROOT)
    }

    pub(super) fn reference_to(&self, id: Id) -> Data {
        let mut names: Vec<_> =
            self.outwards(id).map(|block| &*self.blocks[block].entry.name).collect();
        names.reverse();
        Data::Ref(Reference::new(names.join("/")))
    }

    pub(super) fn into_document(mut self) -> Document {
        let mut document = Document::default();
        document.root = self.take_entry(ROOT);
        document
    }

    fn take_entry(&mut self, id: Id) -> ObjectEntry {
        let Block { mut entry, inner, .. } = std::mem::take(&mut self.blocks[id]);
        entry.subobjects = inner.into_iter().map(|inner| self.take_entry(inner)).collect();
        entry
    }
}

impl<'a> Block<'a> {
    pub(super) fn is_a<T: IsA<Object>>(&self, objects: &Objects) -> bool {
        self.derives_from(objects, Class::of::<T>())
    }

    pub(super) fn derives_from(&self, objects: &Objects, base: Class) -> bool {
        objects.class_info(self.class).is_some_and(|class| class.is_a(base))
    }

    /// The line `name=..`.
    pub(super) fn assignment(&self, name: &str) -> Option<Assignment<'a>> {
        self.assignments.iter().find(|given| given.is(name)).copied()
    }

    /// Where the property `name` is set, with an index or without.
    pub(super) fn first_line_of(&self, name: &str) -> Option<Line<'a>> {
        let at = self.assignments.partition_point(|given| name_order(given.name, name).is_lt());
        self.assignments
            .get(at)
            .filter(|given| given.name.eq_ignore_ascii_case(name))
            .map(|given| given.line)
    }

    /// Takes away the line `name=..`, which has been given its meaning.
    pub(super) fn consume(&mut self, name: &str) {
        self.assignments.retain(|given| !given.is(name));
    }

    /// The key under which the attributes of its `Begin` lines are kept. No property has that name.
    pub(super) fn header_key(&self) -> &'static str {
        if self.is_actor { "Begin Actor" } else { "Begin Object" }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        let Data::Table(header) = self.entry.values.get(self.header_key())? else { return None };
        header.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str()
    }

    /// Takes away an attribute that has been given its meaning.
    pub(super) fn consume_attribute(&mut self, name: &str) {
        let key = self.header_key();
        if let Some(Data::Table(header)) = self.entry.values.get_mut(key) {
            header.retain(|key, _| !key.eq_ignore_ascii_case(name));
            if header.is_empty() {
                self.entry.values.remove(key);
            }
        }
    }

    /// Keeps an attribute under `key`, unless it has another value there already.
    pub(super) fn keep_attribute(&mut self, key: &str, name: &str, value: &str) -> bool {
        let header = self.entry.values.entry(key.into()).or_insert(Data::Table(Values::new()));
        let Data::Table(header) = header else { return false };
        header.entry(name.into()).or_insert_with(|| Data::Text(value.into())).as_str()
            == Some(value)
    }

    /// Keeps a line that could not be given its whole meaning, and warns of it.
    pub(super) fn keep_unread(&mut self, line: Line<'_>, reason: &str, faults: &mut Faults<'_>) {
        faults.warn(line, format!("{reason}; the line is kept under `{UNREAD}`"));
        self.keep_lines(UNREAD, [line.content()]);
    }

    /// Adds to the lines that are kept under `key` as they are.
    pub(super) fn keep_lines<'l>(&mut self, key: &str, lines: impl IntoIterator<Item = &'l str>) {
        let list = self.entry.values.entry(key.into()).or_insert(Data::List(Vec::new()));
        if let Data::List(list) = list {
            list.extend(lines.into_iter().map(|line| Data::Text(line.into())));
        }
    }
}

/// The order of a block's assignments.
pub(super) fn name_order(a: &str, b: &str) -> Ordering {
    let [a, b] = [a, b].map(|name| name.bytes().map(|byte| byte.to_ascii_lowercase()));
    a.cmp(b)
}

impl Assignment<'_> {
    fn is(&self, name: &str) -> bool {
        self.index.is_none() && self.name.eq_ignore_ascii_case(name)
    }
}
