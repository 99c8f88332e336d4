//! A document as a flat list of things to compare.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use uclass::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Values};

/// An object, a template, a class or one of its properties, or the file itself.
pub(super) struct Item<'a> {
    /// Its sort and its path, such as `object Crane/Hook`.
    pub(super) label: String,
    pub(super) facts: BTreeMap<Fact<'a>, Cow<'a, Data>>,
    /// The names inside it whose order counts.
    pub(super) inner: Vec<&'a str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact<'a> {
    /// What the format says about it, such as its class.
    Keyword(&'static str),
    Value(&'a str),
}

impl fmt::Display for Fact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fact::Keyword(keyword) => write!(f, "({keyword})"),
            Fact::Value(name) => f.write_str(name),
        }
    }
}

pub(super) fn of(document: &Document) -> Vec<Item<'_>> {
    let mut file = Item::of_entry("file".into(), &document.root);
    file.note("imports", names(&document.imports));
    let mut items = vec![file];
    for (former, place) in &document.moved {
        let facts = [(Fact::Keyword("to"), Cow::Owned(Data::Ref(place.clone())))].into();
        items.push(Item { label: format!("moved {former}"), facts, inner: Vec::new() });
    }
    if let Some(state) = &document.save_game {
        items.push(Item::new("save game".into(), state));
    }
    document.classes.iter().for_each(|class| add_class(class, &mut items));
    add_entries("template ", &document.templates, &mut items);
    add_entries("object ", &document.root.subobjects, &mut items);
    items
}

fn add_entries<'a>(prefix: &str, entries: &'a [ObjectEntry], items: &mut Vec<Item<'a>>) {
    for entry in entries {
        let label = format!("{prefix}{}", entry.name);
        let inner = format!("{label}/");
        items.push(Item::of_entry(label, entry));
        add_entries(&inner, &entry.subobjects, items);
    }
}

fn add_class<'a>(class: &'a ClassEntry, items: &mut Vec<Item<'a>>) {
    let mut item = Item::of_entry(format!("class {}", class.name), &class.defaults);
    item.note("parent", text(&class.parent));
    item.note("script", class.script.as_deref().and_then(text));
    item.note("doc", text(&class.doc));
    item.note("abstract", class.is_abstract.then_some(Data::Bool(true)));
    item.note("copy", class.is_copy.then_some(Data::Bool(true)));
    item.note("aliases", names(&class.aliases));
    item.note("attributes", names(&class.attributes));
    item.note("properties", names(class.properties.iter().map(|property| &property.name)));
    items.push(item);
    items.extend(class.properties.iter().map(|property| Item::of_property(class, property)));
    add_entries(&format!("class {}/", class.name), &class.defaults.subobjects, items);
}

impl<'a> Item<'a> {
    fn new(label: String, values: &'a Values) -> Self {
        let facts = values.iter().map(|(name, data)| (Fact::Value(name), Cow::Borrowed(data)));
        Item { label, facts: facts.collect(), inner: Vec::new() }
    }

    fn of_entry(label: String, entry: &'a ObjectEntry) -> Self {
        let mut item = Item::new(label, &entry.values);
        item.inner = entry.subobjects.iter().map(|inner| inner.name.as_str()).collect();
        item.note("class", entry.class.clone().map(Data::Text));
        item.note("template", entry.template.clone().map(Data::Ref));
        item.note("stand_in", entry.stand_in.clone().map(Data::Text));
        item.note("from", entry.from.clone().map(Data::Text));
        item.note("loose", entry.is_loose.then_some(Data::Bool(true)));
        item.note("aliases", names(&entry.aliases));
        item.note("removed", names(&entry.removed));
        item.note("order", names(&entry.order));
        let versions = entry
            .versions
            .iter()
            .map(|(class, &version)| (class.clone(), Data::Int(version.into())));
        item.note(
            "versions",
            (!entry.versions.is_empty()).then(|| Data::Table(versions.collect())),
        );
        item
    }

    fn of_property(class: &ClassEntry, property: &PropertyEntry) -> Self {
        let label = format!("property {}.{}", class.name, property.name);
        let mut item = Item { label, facts: BTreeMap::new(), inner: Vec::new() };
        item.note("type", text(&property.ty));
        item.note("default", property.default.clone());
        item.note("flags", text(&property.flags.to_string()));
        item.note("doc", text(&property.doc));
        item.note("category", text(&property.category));
        let range = property.range.map(|(min, max)| vec![Data::Float(min), Data::Float(max)]);
        item.note("range", range.map(Data::List));
        item.note("aliases", names(&property.aliases));
        item.note("attributes", names(&property.attributes));
        item
    }

    fn note(&mut self, keyword: &'static str, data: Option<Data>) {
        self.facts.extend(data.map(|data| (Fact::Keyword(keyword), Cow::Owned(data))));
    }
}

fn text(text: &str) -> Option<Data> {
    (!text.is_empty()).then(|| Data::Text(text.into()))
}

fn names<'n>(names: impl IntoIterator<Item = &'n String>) -> Option<Data> {
    let names: Vec<_> = names.into_iter().cloned().map(Data::Text).collect();
    (!names.is_empty()).then_some(Data::List(names))
}
