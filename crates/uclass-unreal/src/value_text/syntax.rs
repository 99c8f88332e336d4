//! The structure of value text, before any type gives it a meaning.

use super::quoted::unquote;
use crate::excerpt::excerpt;

/// How deep parentheses may nest. It bounds every recursion over a [`Node`].
const MAX_NESTING: usize = 64;

/// The highest `N` in `Name[N]`. It bounds the list that one short line can ask for.
const MAX_INDEX: usize = u16::MAX as usize;

/// One value and the values inside it.
pub(crate) struct Node<'a> {
    /// The text it was read from, trimmed.
    pub(crate) source: &'a str,
    pub(crate) form: Form<'a>,
    /// The number of the object that it names, in a file that has objects.
    pub(crate) target: Option<usize>,
}

pub(crate) enum Form<'a> {
    /// A number, a name, unquoted text, or nothing at all.
    Bare,
    /// A quoted string, with its escapes resolved.
    Quoted(String),
    /// `(..)`: a struct, a list or a map.
    Group(Vec<Item<'a>>),
    /// `Name(..)`: localised text, or a variant with its fields.
    Call(&'a str, Vec<Item<'a>>),
}

/// What stands between two commas: `value`, `Name=value` or `Name[N]=value`.
pub(crate) struct Item<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) index: Option<usize>,
    pub(crate) value: Node<'a>,
}

impl<'a> Node<'a> {
    /// Parses all of `text`. Outside parentheses, bare text may hold any character.
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let text = text.trim();
        let is_call = call_name(text).is_some() && text.ends_with(')');
        if !is_call && !text.starts_with(['(', '"']) {
            return Ok(Node::bare(text));
        }
        let mut parser = Parser { rest: text, depth: 0 };
        let node = parser.value()?;
        match parser.rest.trim_start() {
            "" => Ok(node),
            rest => Err(format!("unexpected {} after the value", excerpt(rest))),
        }
    }

    pub(crate) fn bare(source: &'a str) -> Self {
        Node { source, form: Form::Bare, target: None }
    }

    /// The items of a group. Unreal writes an empty one as nothing at all.
    pub(crate) fn items(&self) -> Option<&[Item<'a>]> {
        match &self.form {
            Form::Group(items) => Some(items),
            _ => self.source.is_empty().then_some(&[]),
        }
    }

    /// The value of each of `names`, if this is a struct that has no other member and none twice.
    pub(crate) fn named(&self, names: &[&str]) -> Option<Vec<Option<&Node<'a>>>> {
        let mut members = vec![None; names.len()];
        for item in self.items()? {
            let name = item.name.filter(|_| item.index.is_none())?;
            let at = names.iter().position(|it| it.eq_ignore_ascii_case(name))?;
            if members[at].replace(&item.value).is_some() {
                return None;
            }
        }
        Some(members)
    }
}

/// Splits `Name[N]` into its name and index; a name without brackets has no index.
pub(crate) fn split_index(target: &str) -> Result<(&str, Option<usize>), String> {
    let Some(bracket) = target.find(['[', ']']) else { return Ok((target, None)) };
    let (name, brackets) = target.split_at(bracket);
    let digits = brackets.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match digits.and_then(|digits| digits.trim().parse().ok()) {
        Some(index @ ..=MAX_INDEX) => Ok((name.trim_end(), Some(index))),
        None if brackets.contains("].") => Err(format!(
            "{} names a member; set the element, as in `{name}[0]=(Member=..)`",
            excerpt(target)
        )),
        _ => Err(format!("expected an index from [0] to [{MAX_INDEX}] in {}", excerpt(target))),
    }
}

/// The `Name` of text that starts with `Name(`.
pub(super) fn call_name(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'))?;
    (end > 0 && text[end..].starts_with('(')).then(|| &text[..end])
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn value(&mut self) -> Result<Node<'a>, String> {
        self.rest = self.rest.trim_start();
        let start = self.rest;
        let form = if self.eat('"') {
            let (string, rest) = unquote(self.rest)?;
            self.rest = rest;
            Form::Quoted(string)
        } else if self.eat('(') {
            Form::Group(self.items()?)
        } else if let Some(name) = call_name(start) {
            self.rest = &start[name.len() + 1..];
            Form::Call(name, self.items()?)
        } else {
            self.skip_bare()?;
            Form::Bare
        };
        Ok(Node { source: start[..start.len() - self.rest.len()].trim_end(), form, target: None })
    }

    /// Reads from after a `(` to after its `)`.
    fn items(&mut self) -> Result<Vec<Item<'a>>, String> {
        if self.depth == MAX_NESTING {
            return Err(format!("parentheses nest more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let mut items = Vec::new();
        while !self.eat(')') {
            items.push(self.item()?);
            if !self.eat(',') && !self.rest.starts_with(')') {
                return Err(match self.rest {
                    "" => "a `(` has no closing `)`".into(),
                    rest => format!("expected `,` or `)`, found {}", excerpt(rest)),
                });
            }
        }
        self.depth -= 1;
        Ok(items)
    }

    fn item(&mut self) -> Result<Item<'a>, String> {
        let stop = self.rest.find(['=', ',', '(', ')', '"']).unwrap_or(self.rest.len());
        let Some(after) = self.rest[stop..].strip_prefix('=') else {
            return Ok(Item { name: None, index: None, value: self.value()? });
        };
        let (name, index) = split_index(self.rest[..stop].trim())?;
        if name.is_empty() {
            return Err(format!(
                "a member's name is missing before {}",
                excerpt(&self.rest[stop..])
            ));
        }
        self.rest = after;
        Ok(Item { name: Some(name), index, value: self.value()? })
    }

    /// Moves to the `,` or `)` that ends bare text, past any parentheses of its own.
    fn skip_bare(&mut self) -> Result<(), String> {
        let mut open = 0_usize;
        let ends = |c| {
            match c {
                '(' => open += 1,
                ')' if open > 0 => open -= 1,
                ',' | ')' => return open == 0,
                _ => {}
            }
            false
        };
        let (bare, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        // Otherwise a forgotten comma would make the next member part of this one's text.
        if bare.contains('=') {
            return Err(format!("{} needs a comma between members, or quotes", excerpt(bare)));
        }
        self.rest = rest;
        Ok(())
    }

    /// Skips white space, and then `expected` if it is next.
    fn eat(&mut self, expected: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}
