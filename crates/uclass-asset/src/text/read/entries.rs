//! Reads classes, their properties, and objects.

use std::collections::BTreeMap;

use uclass_core::extend::did_you_mean;

use super::Reader;
use crate::document::FLAG_KEYS;
use crate::text::syntax::{Form, Node, Scalar};
use crate::text::vocabulary::{CLASS_KEYS, OBJECT_KEYS, PROPERTY_KEYS};
use crate::{
    ClassEntry, MAX_LOADED_OBJECTS, MAX_OBJECT_DEPTH, ObjectEntry, PropertyEntry, Reference,
};

/// After so many faults, looking for similar names would take long.
const MOST_HINTS: usize = 100;

impl Reader {
    pub(super) fn class(&mut self, table: Node<'_>, classes: Node<'_>) -> ClassEntry {
        let mut class = ClassEntry { name: table.key().into_owned(), ..ClassEntry::default() };
        // A slip in `[classes.Name.defaults]` starts another class, which has no parent.
        self.require(table, "class", ("parent", "Object"), || {
            let whole = classes.children().filter(|other| other.get("parent").is_some());
            let names = Vec::from_iter(whole.map(Node::key));
            did_you_mean(&class.name, names.iter().map(|name| &**name))
        });
        for node in self.table(table) {
            match &*node.key() {
                "parent" => class.parent = self.text(node),
                "script" => class.script = Some(self.text(node)),
                "doc" => class.doc = self.text(node),
                "abstract" => class.is_abstract = self.flag(node),
                "copy" => class.is_copy = self.flag(node),
                "attributes" => class.attributes = self.texts(node),
                "aliases" => class.aliases = self.texts(node),
                "removed" => class.defaults.removed = self.texts(node),
                "order" => class.defaults.order = self.texts(node),
                "versions" => class.defaults.versions = self.versions(node),
                "properties" => class.properties = self.each(node, Self::property),
                "defaults" => class.defaults.values = self.values(node),
                "subobjects" => class.defaults.subobjects = self.objects(node, 1),
                _ => self.unknown(node, "a class", CLASS_KEYS, Some("defaults")),
            }
        }
        class
    }

    fn property(&mut self, table: Node<'_>) -> PropertyEntry {
        let name = table.key().into_owned();
        let mut property = PropertyEntry { name, ..PropertyEntry::default() };
        self.require(table, "property", ("type", "f32"), String::new);
        for node in self.table(table) {
            match &*node.key() {
                "type" => property.ty = self.text(node),
                "default" => property.default = Some(self.data(node, 0)),
                "doc" => property.doc = self.text(node),
                "category" => property.category = self.text(node),
                "range" => property.range = self.range(node),
                "attributes" => property.attributes = self.texts(node),
                "aliases" => property.aliases = self.texts(node),
                key => match FLAG_KEYS.iter().find(|(name, _)| *name == key) {
                    Some(&(_, flag)) if self.flag(node) => property.flags = property.flags | flag,
                    Some(_) => {}
                    None => {
                        let keys = [PROPERTY_KEYS, &FLAG_KEYS.map(|(name, _)| name)].concat();
                        self.unknown(node, "a property", &keys, None);
                    }
                },
            }
        }
        property
    }

    fn require(
        &mut self,
        table: Node<'_>,
        what: &str,
        (key, example): (&str, &str),
        hint: impl FnOnce() -> String,
    ) {
        if table.is_table() && table.get(key).is_none() {
            let name = table.key();
            let example = format!("{key} = \"{example}\"");
            let hint = if self.faults.len() < MOST_HINTS { hint() } else { String::new() };
            self.fail(
                table,
                format!("the {what} `{name}` needs a `{key}`, such as `{example}`{hint}"),
            );
        }
    }

    fn range(&mut self, node: Node<'_>) -> Option<(f64, f64)> {
        let mut bounds = node.children().map(|bound| match bound.scalar()? {
            Scalar::Int(int) => Some(int as f64),
            Scalar::Float(float) => Some(float),
            _ => None,
        });
        let range = bounds.next().flatten().zip(bounds.next().flatten());
        let range = range.filter(|_| node.is_list() && node.len() == 2);
        if range.is_none() && node.form() != Form::Broken {
            self.fail(node, "`range` must be two numbers, as in `range = [0, 100]`");
        }
        range
    }

    pub(super) fn root(&mut self, table: Node<'_>) -> ObjectEntry {
        if let Some(node) = table.get("subobjects") {
            self.fail(node, "the root's subobjects go under `objects`, as in `[objects.Name]`");
        }
        ObjectEntry { name: String::new(), ..self.object(table, 0) }
    }

    /// The objects in `table`, which lie `depth` levels deep.
    pub(super) fn objects(&mut self, table: Node<'_>, depth: usize) -> Vec<ObjectEntry> {
        if let Some(first) = table.children().next().filter(|_| depth > MAX_OBJECT_DEPTH) {
            self.fail(first, format!("objects are nested more than {MAX_OBJECT_DEPTH} deep"));
            return Vec::new();
        }
        let before = self.objects;
        self.objects += table.len();
        if self.objects > MAX_LOADED_OBJECTS {
            if before <= MAX_LOADED_OBJECTS {
                self.fail(table, format!("the file has more than {MAX_LOADED_OBJECTS} objects"));
            }
            return Vec::new();
        }
        self.each(table, |reader, node| reader.object(node, depth))
    }

    fn object(&mut self, table: Node<'_>, depth: usize) -> ObjectEntry {
        let mut object = ObjectEntry::new(table.key());
        for node in self.table(table) {
            match &*node.key() {
                "class" => object.class = Some(self.text(node)),
                "template" => object.template = Some(self.template(node)),
                "stand_in" => object.stand_in = Some(self.text(node)),
                "from" => object.from = Some(self.text(node)),
                "loose" => object.is_loose = self.flag(node),
                "aliases" => object.aliases = self.texts(node),
                "removed" => object.removed = self.texts(node),
                "order" => object.order = self.texts(node),
                "versions" => object.versions = self.versions(node),
                "values" => object.values = self.values(node),
                "subobjects" => object.subobjects = self.objects(node, depth + 1),
                _ => self.unknown(node, "an object", OBJECT_KEYS, Some("values")),
            }
        }
        if object.class.is_some()
            && let Some(template) = table.get("template")
        {
            let name = &object.name;
            let message = format!(
                "`{name}` has both a `class` and a `template`; keep one, as a template has its \
                 own class"
            );
            self.fail(template, message);
        }
        object
    }

    /// A key of the table `moved`, with the place that it leads to.
    pub(super) fn moved(&mut self, node: Node<'_>) -> (String, Reference) {
        (
            node.key().into_owned(),
            self.reference_table(node, "a reference such as `{ ref = \"Name\" }`"),
        )
    }

    fn template(&mut self, node: Node<'_>) -> Reference {
        if let Some(Scalar::Text(path)) = node.scalar() {
            return Reference::new(path);
        }
        self.reference_table(node, "a name or `{ ref = \"Name\", file = \"other.toml\" }`")
    }

    fn reference_table(&mut self, node: Node<'_>, expected: &str) -> Reference {
        if node.get("ref").is_none() {
            self.mismatch(node, expected);
            return Reference::default();
        }
        let mut reference = Reference::default();
        for node in node.children() {
            match &*node.key() {
                "ref" => reference.path = self.text(node),
                "file" => reference.file = Some(self.text(node)),
                _ => self.unknown(node, "a reference", &["ref", "file"], None),
            }
        }
        reference
    }

    fn versions(&mut self, table: Node<'_>) -> BTreeMap<String, u32> {
        let mut versions = BTreeMap::new();
        for node in self.table(table) {
            let class = node.key();
            match node.scalar() {
                Some(Scalar::Int(int)) => match u32::try_from(int) {
                    Ok(version) => _ = versions.insert(class.into_owned(), version),
                    Err(_) => self.fail(node, format!("a version is from 0 to {}", u32::MAX)),
                },
                _ if node.form() == Form::Dotted => {
                    let rest = node.children().next().map(Node::key).unwrap_or_default();
                    let message = format!("put the class in quotes: `\"{class}.{rest}\"`");
                    self.fail(node, message);
                }
                _ => self.mismatch(node, "a version number"),
            }
        }
        versions
    }
}
