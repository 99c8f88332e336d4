//! A binary file that has been checked, with an index of its entries.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Cursor;
use super::container::{self, HEADER_BYTES};
use super::wire::{FileId, NameCode, field, tag};
use crate::document::{EntryPath, is_save_key_of_format_1};
use crate::hash::HashSet;
use crate::limits::{self, MAX_FILE_BYTES, MAX_LOADED_OBJECTS, MAX_OBJECT_DEPTH};
use crate::{ClassEntry, ObjectEntry, Reference, Values};

/// Values stay as bytes until someone reads them.
pub(crate) struct Packed {
    bytes: Arc<Vec<u8>>,
    strings: Vec<Box<str>>,
    pub(crate) id: FileId,
    /// Outers first. The root is the first.
    pub(crate) nodes: Vec<Node>,
    /// Some node has a `from`.
    pub(crate) has_renames: bool,
    /// Each without its defaults, and the node of those.
    pub(crate) classes: Vec<(ClassEntry, usize)>,
    pub(crate) templates: Vec<usize>,
    pub(crate) save_game: Option<Values>,
    pub(crate) imports: Vec<String>,
    pub(crate) moved: BTreeMap<String, Reference>,
    /// The files that references name, each with the first node that does.
    pub(crate) referenced: Vec<(String, usize)>,
}

/// The entry of an object, of a template, or of a class's defaults.
pub(crate) struct Node {
    pub(crate) name: NameCode,
    pub(crate) class: Option<u32>,
    /// The fields that most entries lack. Its name, class, values and subobjects are empty.
    pub(crate) details: Option<Box<ObjectEntry>>,
    outer: Result<u32, Top>,
    /// The node after the last one inside this.
    end: u32,
    /// How far its values are from the end of the file.
    values: u32,
}

/// What a tree of nodes describes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Top {
    Root,
    Template,
    Class(u32),
}

struct Scan<'a> {
    cursor: Cursor<'a>,
    nodes: Vec<Node>,
    referenced: Vec<(String, usize)>,
    seen_files: HashSet<String>,
    /// The strings that name files in what is being read.
    files: Vec<u32>,
    has_renames: bool,
}

impl Scan<'_> {
    /// Reads an entry with those inside it, unless their list has ended.
    #[inline(always)]
    fn entry(&mut self, outer: Result<u32, Top>, depth: usize) -> Option<usize> {
        let fields = Some(self.cursor.uint()).filter(|&fields| fields != 0)?;
        self.entry_with(fields, outer, depth)
    }

    fn entry_with(&mut self, fields: u64, outer: Result<u32, Top>, depth: usize) -> Option<usize> {
        let cursor = &mut self.cursor;
        if fields & field::ENTRY == 0 || fields > field::ALL {
            return cursor.malformed("an entry has unknown fields");
        } else if depth > MAX_OBJECT_DEPTH {
            return cursor.fail(limits::too_deep_objects());
        } else if self.nodes.len() >= MAX_LOADED_OBJECTS {
            return cursor.fail(limits::too_many_objects());
        }
        let (name, class) = (cursor.name(), (fields & field::CLASS != 0).then(|| cursor.id()));
        let details =
            (fields > field::ENTRY | field::CLASS).then(|| Box::new(cursor.details(fields)));
        self.has_renames |= details.as_ref().is_some_and(|it| it.from.is_some());
        let (at, values) = (self.nodes.len(), cursor.rest.len() as u32);
        if let Some(file) = details.as_ref().and_then(|it| it.template.as_ref()?.file.as_ref()) {
            self.note_file(file, at);
        }
        self.cursor.skip_values(&mut self.files);
        self.note_files();
        self.nodes.push(Node { name, class, details, outer, end: 0, values });
        while self.entry(Ok(at as u32), depth + 1).is_some() {}
        self.nodes[at].end = self.nodes.len() as u32;
        Some(at)
    }

    fn required_entry(&mut self, top: Top) -> usize {
        self.entry(Err(top), 0).unwrap_or_else(|| self.cursor.malformed("an entry is missing"))
    }

    /// Notes `files` as named by the next node.
    #[inline(always)]
    fn note_files(&mut self) {
        if !self.files.is_empty() {
            for file in std::mem::take(&mut self.files) {
                self.note_file(self.cursor.spell(file), self.nodes.len());
            }
        }
    }

    fn note_file(&mut self, file: &str, node: usize) {
        if !self.seen_files.contains(file) {
            self.seen_files.insert(file.into());
            self.referenced.push((file.into(), node));
        }
    }
}

impl Packed {
    pub(crate) fn parse(bytes: impl Into<Arc<Vec<u8>>>) -> Result<Packed, String> {
        let bytes = bytes.into();
        limits::check_size(bytes.len(), MAX_FILE_BYTES)?;
        container::check(&bytes)?;
        let id = FileId::default();
        let mut cursor = Cursor::new(&bytes[HEADER_BYTES..], &[], id);
        let strings: Vec<Box<str>> = cursor.repeat(|cursor| cursor.text().into());
        cursor.strings = &strings;

        let (nodes, referenced, seen_files, files) = Default::default();
        let mut scan = Scan { cursor, nodes, referenced, seen_files, files, has_renames: false };
        scan.required_entry(Top::Root);
        let mut classes = Vec::new();
        while let Some(class) = scan.cursor.class_head(&mut scan.files) {
            scan.note_files();
            classes.push((class, scan.required_entry(Top::Class(classes.len() as u32))));
        }
        let templates = std::iter::from_fn(|| scan.entry(Err(Top::Template), 0)).collect();
        let mut save_game = None;
        match scan.cursor.byte() {
            0 => {}
            1 => {
                save_game = Some(scan.cursor.clone());
                scan.cursor.skip_values(&mut scan.files);
                scan.note_files();
            }
            _ => scan.cursor.malformed("it is of an unknown kind"),
        }
        let Scan { mut cursor, nodes, mut referenced, has_renames, .. } = scan;
        let (imports, mut moved) = (cursor.strings(), BTreeMap::new());
        let is_first_format = container::version(&bytes) == Some(1);
        if !is_first_format {
            moved.extend(cursor.repeat(|cursor| {
                let former = cursor.string();
                match cursor.byte() {
                    tag @ (tag::REF | tag::REF_IN_FILE) => (former, cursor.reference(tag)),
                    _ => cursor.malformed("an object has moved to what is no reference"),
                }
            }));
        }
        if !cursor.rest.is_empty() {
            cursor.malformed::<()>("it goes on after its end");
        }
        if let Some(fault) = cursor.fault {
            return Err(fault.into());
        }
        referenced.iter_mut().filter(|it| it.1 >= nodes.len()).for_each(|it| it.1 = 0);
        let save_game = save_game.map(|mut cursor| cursor.values());
        let mut keys = save_game.iter().flat_map(|state: &Values| state.keys());
        if let Some(new) = keys.find(|key| is_first_format && !is_save_key_of_format_1(key)) {
            return Err(format!("the file is malformed: format 1 has no `{new}`"));
        }
        Ok(Packed {
            bytes,
            strings,
            id,
            nodes,
            has_renames,
            classes,
            templates,
            save_game,
            imports,
            moved,
            referenced,
        })
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.bytes)
    }

    pub(crate) fn content(&self) -> Arc<Vec<u8>> {
        Arc::clone(&self.bytes)
    }

    pub(crate) fn has_definitions(&self) -> bool {
        !self.classes.is_empty() || !self.templates.is_empty()
    }

    pub(crate) fn string_count(&self) -> usize {
        self.strings.len()
    }

    #[inline]
    pub(crate) fn string(&self, id: u32) -> &str {
        &self.strings[id as usize]
    }

    pub(crate) fn name(&self, node: usize) -> String {
        self.values(node).spell_name(self.nodes[node].name)
    }

    /// At the node's table of values.
    #[inline]
    pub(crate) fn values(&self, node: usize) -> Cursor<'_> {
        Cursor::new(
            &self.bytes[self.bytes.len() - self.nodes[node].values as usize..],
            &self.strings,
            self.id,
        )
    }

    pub(crate) fn has_value(&self, node: usize, name: &str) -> bool {
        let mut cursor = self.values(node);
        while let Some(key) = cursor.key() {
            if cursor.spell(key) == name {
                return true;
            }
            cursor.skip_data(&mut Vec::new());
        }
        false
    }

    /// The node and all that are inside it.
    pub(crate) fn tree(&self, node: usize) -> std::ops::Range<usize> {
        node..self.nodes[node].end as usize
    }

    #[inline]
    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let inside = move |next: usize| (next < self.nodes[node].end as usize).then_some(next);
        std::iter::successors(inside(node + 1), move |&it| inside(self.nodes[it].end as usize))
    }

    /// The position in `classes` of the class whose defaults the node is, if it is any.
    pub(crate) fn class_position(&self, node: usize) -> Option<usize> {
        if let Err(Top::Class(at)) = self.nodes[node].outer { Some(at as usize) } else { None }
    }

    pub(crate) fn path(&self, node: usize) -> EntryPath {
        match self.nodes[node].outer {
            Ok(outer) => self.path(outer as usize).subobject(self.name(node)),
            Err(Top::Root) => EntryPath::root(),
            Err(Top::Template) => EntryPath::template(self.name(node)),
            Err(Top::Class(at)) => EntryPath::class(&self.classes[at as usize].0.name),
        }
    }

    /// The key under which the node has its values in the text format.
    pub(crate) fn values_key(&self, node: usize) -> &'static str {
        if matches!(self.nodes[node].outer, Err(Top::Class(_))) { "defaults" } else { "values" }
    }
}
