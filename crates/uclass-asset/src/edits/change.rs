//! The change of one part of a template, and how a save game spells it.

use std::collections::BTreeMap;

use crate::{Data, Reference, Values};

/// How a part of a template differs from what its file or its program gives.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Change {
    /// The class to make it from, if it is new or of another class.
    pub(super) class: Option<String>,
    /// As `class`.
    pub(super) template: Option<Reference>,
    pub(super) name: Option<String>,
    pub(super) is_removed: Option<bool>,
    /// As in an object's entry.
    pub(super) values: Values,
    pub(super) versions: BTreeMap<String, u32>,
    /// The paths of the leaves that it no longer overrides.
    pub(super) reverted: Vec<String>,
    /// By key.
    pub(super) parts: BTreeMap<String, Change>,
    /// The keys of all its parts, if it has gained or lost one.
    pub(super) order: Vec<String>,
}

impl Change {
    pub(super) fn to_data(&self) -> Data {
        let versions =
            self.versions.iter().map(|(class, &at)| (class.clone(), Data::Int(at.into())));
        table([
            ("class", self.class.clone().map(Data::Text)),
            ("template", self.template.clone().map(Data::Ref)),
            ("name", self.name.clone().map(Data::Text)),
            ("removed", self.is_removed.map(Data::Bool)),
            ("values", some_table(self.values.clone())),
            ("versions", some_table(versions.collect())),
            ("reverted", some_texts(&self.reverted)),
            ("parts", some_changes(&self.parts)),
            ("order", some_texts(&self.order)),
        ])
    }

    pub(super) fn read(data: &Data) -> Result<Change, String> {
        let mut change = Change::default();
        let version = |data: &Data| match *data {
            Data::Int(number) if let Ok(number) = number.try_into() => Ok(number),
            _ => Err(format!("`{data}` is no version")),
        };
        for (key, data) in members(data)? {
            match (&**key, data) {
                ("class", Data::Text(class)) => change.class = Some(class.clone()),
                ("template", Data::Ref(template)) => change.template = Some(template.clone()),
                ("name", Data::Text(name)) => change.name = Some(name.clone()),
                ("removed", &Data::Bool(is_removed)) => change.is_removed = Some(is_removed),
                ("values", Data::Table(values)) => change.values = values.clone(),
                ("versions", _) => change.versions = each(data, version)?,
                ("reverted", _) => change.reverted = texts(data)?,
                ("parts", _) => change.parts = each(data, Change::read)?,
                ("order", _) => change.order = texts(data)?,
                _ => return Err(format!("an edit cannot have `{key} = {data}`")),
            }
        }
        Ok(change)
    }
}

/// All that a save game holds of classes and templates.
#[derive(Default)]
pub(super) struct Changes {
    /// By qualified name.
    pub(super) classes: BTreeMap<String, Change>,
    /// For each class that code has defined, by qualified name, all in which it differs from its parent.
    pub(super) defined: BTreeMap<String, Change>,
    /// By file, and there by name.
    pub(super) templates: BTreeMap<String, BTreeMap<String, Change>>,
    /// The files of those, and of the classes that they name.
    pub(super) files: Vec<String>,
}

impl Changes {
    pub(super) fn to_data(&self) -> Data {
        let of_file = |(file, all): (&String, _)| Some((file.clone(), some_changes(all)?));
        table([
            ("classes", some_changes(&self.classes)),
            ("defined", some_changes(&self.defined)),
            ("templates", some_table(self.templates.iter().filter_map(of_file).collect())),
            ("files", some_texts(&self.files)),
        ])
    }

    pub(super) fn read(data: &Data) -> Result<Changes, String> {
        let mut changes = Changes::default();
        for (key, data) in members(data)? {
            match &**key {
                "classes" => changes.classes = each(data, Change::read)?,
                "defined" => changes.defined = each(data, Change::read)?,
                "templates" => changes.templates = each(data, |all| each(all, Change::read))?,
                "files" => changes.files = texts(data)?,
                _ => return Err(format!("the edits cannot have `{key}`")),
            }
        }
        Ok(changes)
    }
}

fn table<const N: usize>(members: [(&str, Option<Data>); N]) -> Data {
    Data::Table(members.into_iter().filter_map(|(key, data)| Some((key.into(), data?))).collect())
}

fn some_table(members: Values) -> Option<Data> {
    (!members.is_empty()).then_some(Data::Table(members))
}

fn some_changes(changes: &BTreeMap<String, Change>) -> Option<Data> {
    some_table(changes.iter().map(|(key, change)| (key.clone(), change.to_data())).collect())
}

fn some_texts(texts: &[String]) -> Option<Data> {
    (!texts.is_empty()).then(|| Data::List(texts.iter().cloned().map(Data::Text).collect()))
}

fn members(data: &Data) -> Result<&Values, String> {
    if let Data::Table(members) = data { Ok(members) } else { Err(format!("`{data}` is no table")) }
}

pub(super) fn each<T>(
    data: &Data,
    read: impl Fn(&Data) -> Result<T, String>,
) -> Result<BTreeMap<String, T>, String> {
    members(data)?.iter().map(|(key, data)| Ok((key.clone(), read(data)?))).collect()
}

fn texts(data: &Data) -> Result<Vec<String>, String> {
    let texts = match data {
        Data::List(items) => items.iter().map(|item| item.as_str().map(String::from)).collect(),
        _ => None,
    };
    texts.ok_or_else(|| format!("`{data}` is no list of strings"))
}
