//! Reading and writing the text of a query.
//!
//! ```text
//! query   = nothing | any
//! any     = all ("|" all)*
//! all     = operand ("&" operand)*
//! operand = "!"* ("(" query ")" | "="? tag)
//! ```

use std::fmt;

use super::declared::words;
use super::query::{Condition, MAX_DEPTH};
use super::{Tag, TagError};

const SIGNS: [char; 6] = ['&', '|', '!', '=', '(', ')'];

pub(super) enum Fault {
    Unknown(String),
    Malformed(String),
}

type Find<'a> = &'a mut dyn FnMut(&str) -> Result<Tag, TagError>;

pub(super) fn parse(text: &str, find: Find<'_>) -> Result<Condition, Fault> {
    let mut parser = Parser { rest: text, find };
    let condition = parser.query(0)?;
    match parser.rest.trim_ascii() {
        "" if condition.depth() > MAX_DEPTH => Err(too_deep()),
        "" => Ok(condition),
        _ => Err(parser.expected("`&` or `|`")),
    }
}

fn too_deep() -> Fault {
    Fault::Malformed(format!("the query is nested more than {MAX_DEPTH} deep"))
}

struct Parser<'a, 'f> {
    rest: &'a str,
    find: Find<'f>,
}

/// `depth` counts the open parentheses.
impl Parser<'_, '_> {
    fn query(&mut self, depth: usize) -> Result<Condition, Fault> {
        if self.rest.trim_ascii_start().chars().next().is_none_or(|next| next == ')') {
            return Ok(Condition::ALWAYS);
        }
        let all = |parser: &mut Self| {
            parser.joined('&', |parser| parser.operand(depth)).map(Condition::all)
        };
        self.joined('|', all).map(Condition::any)
    }

    fn joined(
        &mut self,
        sign: char,
        part: impl Fn(&mut Self) -> Result<Condition, Fault>,
    ) -> Result<Vec<Condition>, Fault> {
        let mut parts = vec![part(self)?];
        while self.take(sign) {
            // Programmers write `&&` and `||`.
            self.rest = self.rest.strip_prefix(sign).unwrap_or(self.rest);
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn operand(&mut self, depth: usize) -> Result<Condition, Fault> {
        let mut is_negated = false;
        while self.take('!') {
            is_negated = !is_negated;
        }
        let operand = if self.take('(') {
            let inner = if depth < MAX_DEPTH { self.query(depth + 1)? } else { Err(too_deep())? };
            self.take(')').then_some(inner).ok_or_else(|| self.expected("`)`"))?
        } else if self.take('=') {
            Condition::Exact(self.tag()?)
        } else {
            Condition::Has(self.tag()?)
        };
        Ok(if is_negated { operand.negated() } else { operand })
    }

    fn tag(&mut self) -> Result<Tag, Fault> {
        let (name, rest) = self.rest.split_at(self.rest.find(SIGNS).unwrap_or(self.rest.len()));
        if name.trim_ascii().is_empty() {
            return Err(self.expected("a tag"));
        }
        self.rest = rest;
        let name = name.trim_ascii();
        // A tag's name can hold spaces, so even one with `and` in it is unknown and not malformed.
        (self.find)(name).map_err(|TagError(message)| {
            let signs = "a query has `&` for and, `|` for or, and `!` for not";
            Fault::Unknown(match self.lacks_signs(name) {
                true => format!("there is no tag `{name}`; {signs}"),
                false => message,
            })
        })
    }

    /// Whether `name` looks like a condition that is written in words, or as a list.
    fn lacks_signs(&mut self, name: &str) -> bool {
        words(name).any(|word| matches!(&*word.to_lowercase(), "and" | "or" | "not"))
            || words(name).filter(|word| (self.find)(word).is_ok()).count() > 1
    }

    fn take(&mut self, sign: char) -> bool {
        let rest = self.rest.trim_ascii_start().strip_prefix(sign);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Fault {
        let rest = self.rest.trim_ascii();
        Fault::Malformed(match &rest[..rest.floor_char_boundary(40)] {
            "" => format!("expected {what} at the end of the query"),
            rest => format!("expected {what} in the query, before `{rest}`"),
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, operands) = match self {
            Condition::Has(tag) => return write!(f, "{tag}"),
            Condition::Exact(tag) => return write!(f, "={tag}"),
            Condition::Not(inner) => {
                f.write_str("!")?;
                ("", std::slice::from_ref(&**inner))
            }
            Condition::All(parts) => (" & ", &parts[..]),
            Condition::Any(parts) => (" | ", &parts[..]),
        };
        for (at, operand) in operands.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { sign })?;
            match operand {
                Condition::All(_) | Condition::Any(_) => write!(f, "({operand})")?,
                _ => operand.fmt(f)?,
            }
        }
        Ok(())
    }
}
