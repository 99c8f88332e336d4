//! From TOML to a document.

mod entries;
mod values;

use uclass_core::extend::nearest_name;

use super::encoding::check_size;
use super::position::{Fault, is_ours, refuse};
use super::syntax::{Form, Node, Scalar, Tree, conflicts};
use super::vocabulary::{FILE_KEYS, FORMAT};
use crate::document::is_save_key_of_format_1;
use crate::{Data, Document, FileError};

/// Reads a document, or reports all that is wrong with it.
pub(crate) fn parse(file: &str, text: &str) -> Result<Document, FileError> {
    let (tree, faults) = syntax(file, text)?;
    let mut reader = Reader { faults, objects: 0 };
    let document = reader.document(tree.root());
    if reader.faults.is_empty() {
        return Ok(document);
    }
    // The other messages name keys, which in another program's file may be secrets.
    let mut keys = tree.root().children().map(Node::key);
    let is_foreign =
        !is_ours(text) && keys.any(|key| key == "format" || !FILE_KEYS.contains(&&*key));
    let faults = if is_foreign { vec![no_format(tree.root())] } else { reader.faults };
    Err(refuse(file, text, faults))
}

/// Reads TOML that holds only values: each top-level key in order, with its own.
pub(crate) fn parse_values(file: &str, text: &str) -> Result<Vec<(String, Data)>, FileError> {
    let (tree, faults) = syntax(file, text)?;
    let mut reader = Reader { faults, objects: 0 };
    let values = reader.each(tree.root(), |reader, node| (node.key().into(), reader.data(node, 0)));
    if reader.faults.is_empty() { Ok(values) } else { Err(refuse(file, text, reader.faults)) }
}

fn no_format(file: Node<'_>) -> Fault {
    match file.get("format") {
        Some(node) => Fault::new(node.mark(), "`format` must be the integer 1 or 2"),
        None => {
            let format = if keys_of_format_2(file).next().is_some() { 2 } else { 1 };
            let message = format!("`format` is missing; add `format = {format}` as the first line");
            Fault::new(0..0, message)
        }
    }
}

/// The keys in the file that format 1 does not have.
fn keys_of_format_2(file: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let state = file.get("save_game").filter(|state| state.is_table());
    let in_state = state.into_iter().flat_map(Node::children);
    let moved = file.get("moved").filter(|moved| moved.len() > 0);
    let classes = file.get("classes").into_iter().flat_map(Node::children);
    let in_classes = classes.flat_map(|class| {
        let properties = class.get("properties").into_iter().flat_map(Node::children);
        let attributes = properties.chain([class]).filter_map(|item| item.get("attributes"));
        class.get("script").into_iter().chain(attributes)
    });
    moved
        .into_iter()
        .chain(in_classes)
        .chain(in_state.filter(|node| !is_save_key_of_format_1(&node.key())))
}

/// The tree of `text` with its faults, unless there is one that makes all others meaningless.
pub(super) fn syntax<'a>(file: &str, text: &'a str) -> Result<(Tree<'a>, Vec<Fault>), FileError> {
    check_size(file, text.len())?;
    let (tree, mut faults) = Tree::parse(text);
    if let Some(first) = faults.iter().find(|fault| fault.is_lone_cr(text)) {
        let message = "a line ends in CR alone; save the file with LF or CRLF line ends";
        return Err(refuse(file, text, vec![first.reworded(message)]));
    }
    faults.iter_mut().for_each(|fault| fault.blame_pasting(text));
    if let Some(format) = tree.root().get("format")
        && let Some(Scalar::Int(version)) = format.scalar()
        && version > FORMAT
    {
        let message =
            format!("the file has format {version}, and this program reads up to format {FORMAT}");
        return Err(refuse(file, text, vec![Fault::new(format.span(), message)]));
    }
    let conflicts = if faults.is_empty() { Vec::new() } else { conflicts(text) };
    if conflicts.is_empty() { Ok((tree, faults)) } else { Err(refuse(file, text, conflicts)) }
}

/// Goes on after a fault, with a default in place of what could not be read.
struct Reader {
    faults: Vec<Fault>,
    objects: usize,
}

impl Reader {
    fn document(&mut self, file: Node<'_>) -> Document {
        let mut document = Document::default();
        let mut objects = Vec::new();
        if file.get("format").is_none() {
            self.faults.push(no_format(file));
        }
        for node in file.children() {
            match &*node.key() {
                "format" => self.format(node, file),
                "imports" => document.imports = self.texts(node),
                "classes" => {
                    document.classes = self.each(node, |reader, class| reader.class(class, node));
                }
                "templates" => document.templates = self.objects(node, 0),
                "root" => document.root = self.root(node),
                "objects" => objects = self.objects(node, 1),
                "moved" => document.moved = self.each(node, Self::moved).into_iter().collect(),
                "save_game" => document.save_game = Some(self.values(node)),
                _ => self.unknown(node, "a file", FILE_KEYS, None),
            }
        }
        document.root.subobjects = objects;
        document
    }

    fn format(&mut self, node: Node<'_>, file: Node<'_>) {
        match node.scalar() {
            Some(Scalar::Int(1)) => {
                if let Some(new) = keys_of_format_2(file).next() {
                    let message = format!("format 1 has no `{}`; write `format = 2`", new.key());
                    self.faults.push(Fault::new(new.key_span(), message));
                }
            }
            Some(Scalar::Int(2)) => {}
            _ if node.form() == Form::Broken => {}
            Some(Scalar::Int(_)) => self.fail(node, "`format` must be 1 or 2"),
            _ => self.mismatch(node, "the integer 1 or 2"),
        }
    }

    /// The entries of what must be a table.
    fn table<'t>(&mut self, node: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        if !node.is_table() {
            self.mismatch(node, "a table");
        }
        node.children().take(if node.is_table() { usize::MAX } else { 0 })
    }

    fn each<T>(
        &mut self,
        node: Node<'_>,
        mut read: impl FnMut(&mut Self, Node<'_>) -> T,
    ) -> Vec<T> {
        let mut all = Vec::with_capacity(node.len());
        all.extend(self.table(node).map(|child| read(self, child)));
        all
    }

    fn text(&mut self, node: Node<'_>) -> String {
        if let Some(Scalar::Text(text)) = node.scalar() {
            return text.into_owned();
        }
        self.mismatch(node, "a string");
        String::new()
    }

    fn texts(&mut self, node: Node<'_>) -> Vec<String> {
        if node.is_list() {
            return node.children().map(|element| self.text(element)).collect();
        }
        self.mismatch(node, "a list of strings");
        Vec::new()
    }

    fn flag(&mut self, node: Node<'_>) -> bool {
        if let Some(Scalar::Bool(flag)) = node.scalar() {
            return flag;
        }
        self.mismatch(node, "`true` or `false`");
        false
    }

    fn mismatch(&mut self, node: Node<'_>, expected: &str) {
        let found = match node.scalar() {
            Some(Scalar::Bool(_)) => "a bool",
            Some(Scalar::Int(_) | Scalar::HugeInt) => "an integer",
            Some(Scalar::Float(_) | Scalar::HugeFloat) => "a float",
            Some(Scalar::Text(_)) => "a string",
            Some(Scalar::Date) => "a date; put it in quotes",
            None if node.is_list() => "a list",
            None if node.is_table() => "a table",
            None => return,
        };
        let subject = match node.key_span().is_empty() {
            true => "this element".to_owned(),
            false => format!("`{}`", node.key()),
        };
        self.fail(node, format!("{subject} must be {expected}, but is {found}"));
    }

    /// `properties` is the key under which the `place` has its properties, if it has any.
    fn unknown(&mut self, node: Node<'_>, place: &str, keys: &[&str], properties: Option<&str>) {
        if node.form() == Form::Broken {
            return;
        }
        let key = node.key();
        let mut message = format!("`{key}` is not a key of {place}");
        match (nearest_name(&key, keys.iter().copied()), properties) {
            (Some(nearest), None) => message += &format!("; did you mean `{nearest}`?"),
            (Some(nearest), Some(under)) => {
                message += &format!("; did you mean `{nearest}`? Properties go under `{under}`");
            }
            (None, Some(under)) if matches!(&*key, "values" | "defaults") => {
                message += &format!("; did you mean `{under}`?");
            }
            (None, Some(under)) => {
                message += &format!("; properties go under `{under}`, as in `{under}.{key}`");
            }
            (None, None) => message += &format!(", which has `{}`", keys.join("`, `")),
        }
        self.faults.push(Fault::new(node.key_span(), message));
    }

    fn fail(&mut self, node: Node<'_>, message: impl Into<String>) {
        self.faults.push(Fault::new(node.mark(), message));
    }
}
