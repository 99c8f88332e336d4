//! From a document to TOML 1.0, with a line for each value so that changes merge.

use std::fmt::{self, Display, Formatter, Write};

use toml_writer::{TomlKeyBuilder, TomlStringBuilder, TomlWrite};

use super::vocabulary::escape;
use crate::document::FLAG_KEYS;
use crate::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Reference, Values};

/// A list of lists, tables or references that is wider than this gets a line for each.
const WIDEST_LIST: usize = 80;

pub(crate) fn write(document: &Document) -> String {
    let mut writer = Writer::default();
    writer.document(document).expect("writing to a string cannot fail");
    writer.out
}

#[derive(Default)]
struct Writer {
    out: String,
    /// The keys of the header that is being written.
    header: String,
    /// The start of the dotted key that is being written.
    prefix: String,
}

impl Writer {
    fn document(&mut self, document: &Document) -> fmt::Result {
        writeln!(self.out, "format = {}", document.format())?;
        self.texts("imports", &document.imports)?;
        for class in &document.classes {
            self.out.push('\n');
            self.entry("classes", &class.name, |writer| writer.class(class))?;
        }
        self.top_level("templates", &document.templates)?;

        let before = self.out.len();
        self.out.push_str("\n[root]\n");
        let empty = self.out.len();
        self.object(&document.root)?;
        if self.out.len() == empty {
            self.out.truncate(before);
        }

        self.top_level("objects", &document.root.subobjects)?;
        if !document.moved.is_empty() {
            self.out.push_str("\n[moved]\n");
        }
        for (former, place) in &document.moved {
            writeln!(self.out, "{} = {}", Key(former), reference(place))?;
        }
        if let Some(values) = &document.save_game {
            self.out.push_str("\n[save_game]\n");
            self.values("", values)?;
        }
        Ok(())
    }

    fn top_level(&mut self, group: &str, objects: &[ObjectEntry]) -> fmt::Result {
        objects.iter().try_for_each(|object| {
            self.out.push('\n');
            self.tree(group, object)
        })
    }

    fn entry(
        &mut self,
        group: &str,
        name: &str,
        body: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let outer = self.header.len();
        write!(self.header, "{group}.{}", Key(name))?;
        writeln!(self.out, "[{}]", self.header)?;
        body(self)?;
        self.header.truncate(outer);
        Ok(())
    }

    fn tree(&mut self, group: &str, object: &ObjectEntry) -> fmt::Result {
        self.entry(group, &object.name, |writer| {
            writer.object(object)?;
            writer.subobjects(object)
        })
    }

    fn subobjects(&mut self, object: &ObjectEntry) -> fmt::Result {
        object.subobjects.iter().try_for_each(|inner| self.tree(".subobjects", inner))
    }

    fn class(&mut self, class: &ClassEntry) -> fmt::Result {
        self.line("parent", Some(Text(&class.parent)))?;
        self.line("script", class.script.as_deref().map(Text))?;
        self.line("doc", (!class.doc.is_empty()).then_some(Text(&class.doc)))?;
        self.line("abstract", class.is_abstract.then_some(true))?;
        self.line("copy", class.is_copy.then_some(true))?;
        self.texts("aliases", &class.aliases)?;
        self.texts("attributes", &class.attributes)?;
        self.structure(&class.defaults)?;
        for property in &class.properties {
            self.property(property)?;
        }
        self.values("defaults.", &class.defaults.values)?;
        self.subobjects(&class.defaults)
    }

    fn property(&mut self, property: &PropertyEntry) -> fmt::Result {
        let out = &mut self.out;
        write!(out, "properties.{} = {{ type = {}", Key(&property.name), Text(&property.ty))?;
        if let Some(default) = &property.default {
            write!(out, ", default = {default}")?;
        }
        for (key, _) in FLAG_KEYS.iter().filter(|(_, flag)| property.flags.contains(*flag)) {
            write!(out, ", {key} = true")?;
        }
        if let Some((least, greatest)) = property.range {
            write!(out, ", range = [{}, {}]", Data::Float(least), Data::Float(greatest))?;
        }
        for (key, texts) in [("aliases", &property.aliases), ("attributes", &property.attributes)] {
            if !texts.is_empty() {
                write!(out, ", {key} = {}", list(texts.iter().map(|text| Text(text))))?;
            }
        }
        for (key, text) in [("category", &property.category), ("doc", &property.doc)] {
            if !text.is_empty() {
                write!(out, ", {key} = {}", Text(text))?;
            }
        }
        out.write_str(" }\n")
    }

    fn object(&mut self, object: &ObjectEntry) -> fmt::Result {
        self.line("class", object.class.as_deref().map(Text))?;
        match &object.template {
            Some(Reference { file: None, path }) => self.line("template", Some(Text(path)))?,
            other => self.line("template", other.as_ref().map(reference))?,
        }
        self.line("stand_in", object.stand_in.as_deref().map(Text))?;
        self.line("from", object.from.as_deref().map(Text))?;
        self.line("loose", object.is_loose.then_some(true))?;
        self.texts("aliases", &object.aliases)?;
        self.structure(object)?;
        self.values("values.", &object.values)
    }

    /// The keys that classes and objects share.
    fn structure(&mut self, object: &ObjectEntry) -> fmt::Result {
        self.texts("removed", &object.removed)?;
        self.texts("order", &object.order)?;
        let versions = table(object.versions.iter());
        self.line("versions", (!object.versions.is_empty()).then_some(versions))
    }

    fn values(&mut self, prefix: &str, values: &Values) -> fmt::Result {
        let outer = self.prefix.len();
        self.prefix.push_str(prefix);
        let inner = self.prefix.len();
        for (name, data) in values {
            self.prefix.truncate(inner);
            write!(self.prefix, "{}", Key(&escape(name)))?;
            match data {
                Data::Table(members) if !members.is_empty() => self.values(".", members)?,
                _ => self.value(data)?,
            }
        }
        self.prefix.truncate(outer);
        Ok(())
    }

    fn value(&mut self, data: &Data) -> fmt::Result {
        self.out.extend([&self.prefix, " = "]);
        let start = self.out.len();
        writeln!(self.out, "{data}")?;
        let is_compound =
            |element: &Data| matches!(element, Data::List(_) | Data::Table(_) | Data::Ref(_));
        if let Data::List(elements) = data
            && self.out.len() - start > WIDEST_LIST
            && elements.iter().any(is_compound)
        {
            self.out.truncate(start);
            self.out.push_str("[\n");
            elements.iter().try_for_each(|element| writeln!(self.out, "    {element},"))?;
            self.out.push_str("]\n");
        }
        Ok(())
    }

    fn texts(&mut self, key: &str, texts: &[String]) -> fmt::Result {
        self.line(key, (!texts.is_empty()).then(|| list(texts.iter().map(|text| Text(text)))))
    }

    fn line(&mut self, key: &str, value: Option<impl Display>) -> fmt::Result {
        value.map_or(Ok(()), |value| writeln!(self.out, "{key} = {value}"))
    }
}

/// As the text format spells it, on one line.
impl Display for Data {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Data::Bool(bool) => write!(f, "{bool}"),
            Data::Int(int) => write!(f, "{int}"),
            Data::Float(nan) if nan.is_nan() => {
                f.write_str(if nan.is_sign_negative() { "-nan" } else { "nan" })
            }
            // Unlike `Display`, this always has a point or an exponent.
            Data::Float(float) => write!(f, "{float:?}"),
            Data::Text(text) => Text(text).fmt(f),
            Data::None => f.write_str("{ none = true }"),
            Data::Ref(target) => reference(target).fmt(f),
            Data::List(elements) => list(elements.iter()).fmt(f),
            Data::Table(members) => {
                table(members.iter().map(|(name, data)| (escape(name), data))).fmt(f)
            }
        }
    }
}

/// A key, in quotes if it needs them.
pub(super) struct Key<'a>(pub(super) &'a str);

impl Display for Key<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.key(TomlKeyBuilder::new(self.0).as_default())
    }
}

/// A string on one line, where no change of line endings can touch it.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let string = TomlStringBuilder::new(self.0);
        let plain = string.as_basic_pretty().or_else(|| string.as_literal());
        f.value(plain.unwrap_or_else(|| string.as_basic()))
    }
}

fn reference(reference: &Reference) -> impl Display {
    let file = reference.file.as_deref().map(|file| ("file", file));
    let pairs = [("ref", reference.path.as_str())].into_iter().chain(file);
    table(pairs.map(|(key, text)| (key, Text(text))))
}

fn list(elements: impl Iterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("[")?;
        for (at, element) in elements.clone().enumerate() {
            f.write_str(if at == 0 { "" } else { ", " })?;
            element.fmt(f)?;
        }
        f.write_str("]")
    })
}

pub(super) fn table<K: AsRef<str>, V: Display>(
    pairs: impl Iterator<Item = (K, V)> + Clone,
) -> impl Display {
    fmt::from_fn(move |f| {
        let mut is_empty = true;
        for (key, value) in pairs.clone() {
            write!(f, "{} {} = {value}", if is_empty { "{" } else { "," }, Key(key.as_ref()))?;
            is_empty = false;
        }
        f.write_str(if is_empty { "{}" } else { " }" })
    })
}
