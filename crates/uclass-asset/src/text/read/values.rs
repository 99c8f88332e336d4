//! Reads the values of properties.

use super::Reader;
use crate::text::position::Fault;
use crate::text::syntax::{Form, Node, Scalar};
use crate::text::vocabulary::unescape;
use crate::{Data, MAX_VALUE_DEPTH, Reference, Values};

impl Reader {
    pub(super) fn values(&mut self, table: Node<'_>) -> Values {
        self.members(table, 0)
    }

    fn members(&mut self, table: Node<'_>, depth: usize) -> Values {
        let mut values = Values::new();
        for node in self.table(table) {
            match unescape(&node.key()) {
                Some(name) => _ = values.insert(name.to_owned(), self.data(node, depth)),
                None => self.misused_keyword(node),
            }
        }
        values
    }

    /// A value that lies inside `depth` lists and tables.
    pub(super) fn data(&mut self, node: Node<'_>, depth: usize) -> Data {
        let fault = match node.scalar() {
            Some(Scalar::Bool(bool)) => return Data::Bool(bool),
            Some(Scalar::Int(int)) => return Data::Int(int),
            Some(Scalar::Float(float)) => return Data::Float(float),
            Some(Scalar::Text(text)) => return Data::Text(text.into_owned()),
            Some(Scalar::Date) => "a value cannot be a date or a time; put it in quotes",
            Some(Scalar::HugeInt) => {
                "this integer is beyond TOML's 64 signed bits; write it in decimal, in quotes"
            }
            Some(Scalar::HugeFloat) => "this float is too large for 64 bits; infinity is `inf`",
            None if node.form() == Form::Broken => return Data::None,
            None => return keyword(node).unwrap_or_else(|| self.nested(node, depth + 1)),
        };
        self.fail(node, fault);
        Data::None
    }

    fn nested(&mut self, node: Node<'_>, depth: usize) -> Data {
        if depth > MAX_VALUE_DEPTH {
            self.fail(node, crate::limits::too_deep_value());
            Data::None
        } else if node.is_list() {
            let mut list = Vec::with_capacity(node.len());
            list.extend(node.children().map(|element| self.data(element, depth)));
            Data::List(list)
        } else {
            Data::Table(self.members(node, depth))
        }
    }

    fn misused_keyword(&mut self, node: Node<'_>) {
        if node.form() == Form::Broken {
            return;
        }
        let key = node.key();
        let usage = match &*key {
            "ref" => "a reference is `{ ref = \"path\" }`, with at most a `file = \"path\"` more",
            _ => "`None` is `{ none = true }`, with nothing more",
        };
        let message =
            format!("`{key}` is a keyword: {usage}; a property or member of that name is `_{key}`");
        self.faults.push(Fault::new(node.key_span(), message));
    }
}

/// The reference or `None` that `node` is, if it is a well-formed one.
fn keyword(node: Node<'_>) -> Option<Data> {
    let text = |key| match node.get(key)?.scalar()? {
        Scalar::Text(text) => Some(text),
        _ => None,
    };
    match node.len() {
        1 => match node.get("none") {
            Some(none) => matches!(none.scalar()?, Scalar::Bool(true)).then_some(Data::None),
            None => Some(Data::Ref(Reference::new(text("ref")?))),
        },
        2 => {
            let path = text("ref")?;
            Some(Data::Ref(Reference::in_file(text("file")?, path)))
        }
        _ => None,
    }
}
