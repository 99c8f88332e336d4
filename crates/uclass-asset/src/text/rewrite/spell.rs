//! Spells a part of the new text in the style that its place in the old text calls for.

use std::borrow::Cow;

use crate::text::syntax::{Form, Node};
use crate::text::write::{Key, table};

/// `path` and `key` as a dotted key.
pub(super) fn join(path: &str, key: &str) -> String {
    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, Key(key))
}

/// As what follows an `=`.
pub(super) fn value(node: Node<'_>) -> Cow<'_, str> {
    if node.is_value() {
        return node.spelling().into();
    }
    let pairs: Vec<_> = node.children().map(|child| (child.key(), value(child))).collect();
    table(pairs.into_iter()).to_string().into()
}

/// As lines whose keys start with `path`.
pub(super) fn lines(out: &mut String, path: &str, node: Node<'_>) {
    if node.is_value() || node.len() == 0 {
        out.extend([path, " = ", &value(node), "\n"]);
    } else {
        node.children().for_each(|child| lines(out, &join(path, &child.key()), child));
    }
}

/// Whether the writer gives it, or what is in it, a header.
pub(super) fn has_header(node: Node<'_>) -> bool {
    matches!(node.form(), Form::Header | Form::Implied)
}

/// As the table `[path]`, or as one more `[[path]]`, with the tables inside it.
pub(super) fn sections(out: &mut String, path: &str, node: Node<'_>, is_element: bool) {
    if is_element {
        out.extend(["[[", path, "]]\n"]);
    } else if node.form() != Form::Implied {
        out.extend(["[", path, "]\n"]);
    }
    for child in node.children().filter(|&child| !has_header(child)) {
        lines(out, &join("", &child.key()), child);
    }
    for (at, child) in node.children().filter(|&child| has_header(child)).enumerate() {
        if at > 0 && !path.contains('.') {
            out.push('\n');
        }
        sections(out, &join(path, &child.key()), child, false);
    }
}
