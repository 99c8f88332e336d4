//! The sorts of line.

use std::borrow::Cow;

use uclass_asset::Diagnostic;

use crate::excerpt::excerpt;
use crate::value_text::{Node, unquote};

/// A line as it stands in the file, indentation included.
#[derive(Clone, Copy, Default)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
}

impl<'a> Line<'a> {
    pub(super) fn content(self) -> &'a str {
        self.text.trim()
    }

    pub(super) fn mark(self, diagnostic: Diagnostic) -> Diagnostic {
        let indent = self.text.len() - self.text.trim_start().len();
        diagnostic.on_line(self.number, self.text, indent..indent + self.content().len())
    }

    /// What follows `keyword`, if that is the first word.
    pub(super) fn after(self, keyword: &str) -> Option<&'a str> {
        let (word, rest) = first_word(self.content());
        (word.eq_ignore_ascii_case(keyword) && !rest.starts_with('=')).then_some(rest)
    }

    /// The kind and the attributes in `Begin Kind Attribute=..`. A property can look the same.
    pub(super) fn begin(self) -> Option<(&'a str, &'a str)> {
        let (kind, rest) = first_word(self.after("Begin")?);
        (is_word(kind) && !rest.starts_with('=')).then_some((kind, rest))
    }

    /// The kind in `End Kind`.
    pub(super) fn end(self) -> Option<&'a str> {
        self.after("End").filter(|kind| is_word(kind))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// `Name=value`, or `Name(index)=value`.
#[derive(Clone, Copy)]
pub(super) struct Assignment<'a> {
    pub(super) name: &'a str,
    pub(super) index: Option<usize>,
    pub(super) text: &'a str,
    pub(super) line: Line<'a>,
}

impl<'a> Assignment<'a> {
    pub(super) fn parse(line: Line<'a>) -> Result<Self, String> {
        let expected = || format!("expected `Name=Value`, found {}", excerpt(line.content()));
        let (target, text) = line.content().split_once('=').ok_or_else(expected)?;
        let (name, index) = split_index(target.trim_end())?;
        // An open parenthesis means that the `=` is a member's, and the property's own is missing.
        if name.is_empty() || !is_closed(name) {
            return Err(expected());
        }
        let text = text.trim_start();
        if text.starts_with(['(', '"']) && !is_closed(text) {
            let reason = Node::parse(text).err();
            let reason = reason.as_deref().unwrap_or("its quotes or parentheses do not pair up");
            return Err(format!("{}: {reason}", excerpt(name)));
        }
        Ok(Assignment { name, index, text, line })
    }

    /// Text that no rule of value text covers, such as a struct's own export format, is bare.
    pub(super) fn value(&self) -> Node<'a> {
        Node::parse(self.text).unwrap_or_else(|_| Node::bare(self.text))
    }
}

/// A Blueprint's variable can be called `Speed (2)`, so only digits directly after a name count.
fn split_index(target: &str) -> Result<(&str, Option<usize>), String> {
    let split = |open, close| target.strip_suffix(close)?.rsplit_once(open);
    let is_index = |(name, digits): &(&str, &str)| {
        !name.ends_with(' ')
            && !digits.is_empty()
            && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    match split('(', ')').or_else(|| split('[', ']')).filter(is_index) {
        None => Ok((target, None)),
        Some((name, digits)) => match digits.parse::<u32>() {
            Ok(index) => Ok((name, Some(index as usize))),
            Err(_) => Err(format!("the index in {} is too large", excerpt(target))),
        },
    }
}

/// Whether every quote and parenthesis has its partner.
fn is_closed(text: &str) -> bool {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, is_quoted) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => is_quoted = !is_quoted,
            (b'(', false) => depth += 1,
            (b')', false) if depth == 0 => return false,
            (b')', false) => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && !is_quoted
}

/// The name and the value of a `Name=value` in a `Begin` line.
pub(super) type Attribute<'a> = (&'a str, Cow<'a, str>);

/// The attributes of a `Begin` line, and the first reason why there is more on it. A value without
/// quotes may hold spaces.
pub(super) fn attributes(mut text: &str) -> (Vec<Attribute<'_>>, Option<String>) {
    let (mut attributes, mut fault) = (Vec::new(), None);
    while !text.is_empty() {
        let Some((name, rest)) = attribute_name(text) else {
            let (word, rest) = first_word(text);
            fault.get_or_insert_with(|| {
                format!("expected `Attribute=Value`, found {}", excerpt(word))
            });
            text = rest;
            continue;
        };
        let (value, rest) = match value_length(rest) {
            Ok(length) => rest.split_at(length),
            Err(reason) => return (attributes, fault.or(Some(reason))),
        };
        let value = value.trim();
        let unquoted = value.strip_prefix('"').and_then(|quoted| unquote(quoted).ok());
        attributes.push(match unquoted {
            Some((string, "")) => (name, string.into()),
            _ => (name, value.into()),
        });
        text = rest;
    }
    (attributes, fault)
}

fn attribute_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    if name.is_empty() { None } else { Some((name, rest.trim_start().strip_prefix('=')?)) }
}

/// Up to the next attribute's name.
fn value_length(text: &str) -> Result<usize, String> {
    let mut is_quoted = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, is_quoted) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => is_quoted = !is_quoted,
            (b' ' | b'\t', false) if attribute_name(&text[at + 1..]).is_some() => return Ok(at + 1),
            _ => {}
        }
    }
    if is_quoted { Err("a quoted string has no closing `\"`".into()) } else { Ok(text.len()) }
}
