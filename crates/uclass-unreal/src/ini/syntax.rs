//! What one line of an INI file says.

use crate::excerpt::excerpt;
use crate::value_text::split_index;

/// A line that is neither blank nor a comment.
pub(super) enum Statement<'a> {
    Section(&'a str),
    Edit(EditLine<'a>),
}

pub(super) struct EditLine<'a> {
    pub(super) key: &'a str,
    pub(super) operator: Operator,
    pub(super) text: &'a str,
    /// Why the brackets after a name are no index. They are then part of the key.
    pub(super) bad_index: Option<String>,
}

/// What a line does to its key's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// `K=V`
    Set,
    /// `K[N]=V`
    SetElement(usize),
    /// `+K=V`
    AddUnique,
    /// `.K=V`
    Add,
    /// `-K=V`
    Remove,
    /// `!K`, `^K`
    Clear,
    /// `@K=Member`
    KeyBy,
    /// `*K=Member`, which also counts in the sections of the class's objects.
    KeyObjectsBy,
}

impl Operator {
    pub(super) fn names_member(self) -> bool {
        matches!(self, Operator::KeyBy | Operator::KeyObjectsBy)
    }
}

/// Parses a trimmed line.
pub(super) fn parse(line: &str) -> Result<Option<Statement<'_>>, String> {
    if line.contains('\0') {
        Err("the line holds a NUL character; save the file as UTF-8 text".into())
    } else if is_blank_or_comment(line) {
        Ok(None)
    } else if let Some(header) = line.strip_prefix('[') {
        section(header).map(Some)
    } else {
        edit(line).map(Statement::Edit).map(Some)
    }
}

pub(super) fn is_blank_or_comment(text: &str) -> bool {
    text.is_empty() || text.starts_with([';', '#']) || text.starts_with("//")
}

fn section(header: &str) -> Result<Statement<'_>, String> {
    let (name, after) = header.split_once(']').ok_or("the section header has no closing `]`")?;
    match (name.trim(), after.trim_start()) {
        ("", _) => Err("the section has no name".into()),
        (name, after) if is_blank_or_comment(after) => Ok(Statement::Section(name)),
        (_, after) => Err(format!("unexpected {} after the section header", excerpt(after))),
    }
}

fn edit(line: &str) -> Result<EditLine<'_>, String> {
    // A `~` only tells Unreal's packaging about the line.
    let (operator, rest) = split_operator(line.strip_prefix('~').unwrap_or(line));
    let (target, text) = match rest.split_once('=') {
        Some((target, text)) => (target.trim(), text.trim()),
        None if operator == Operator::Clear => (rest.trim(), ""),
        None => {
            let found = excerpt(line);
            return Err(format!("expected `Key=Value`, `[Section]` or `; comment`, found {found}"));
        }
    };
    if target.is_empty() {
        return Err("the key is missing".into());
    }
    if target.starts_with(['+', '.', '-', '!']) {
        return Err(format!("{} has more than one operator", excerpt(line)));
    }
    if target.contains(';') || target.contains(|c: char| c.is_control() && c != '\t') {
        return Err(format!("{} is not a key; a comment needs a line of its own", excerpt(target)));
    }
    if operator.names_member() && text.is_empty() {
        return Err(format!("{} names no member to tell the entries apart", excerpt(line)));
    }
    let mut edit = EditLine { key: target, operator, text, bad_index: None };
    // A key can be a pattern, as `Phone7,[13]` is.
    if before_brackets(target).chars().all(|c| c.is_alphanumeric() || "_.- ".contains(c)) {
        match split_index(target) {
            Ok((_, None)) => {}
            Ok((key, Some(index))) if operator == Operator::Set && !key.is_empty() => {
                (edit.key, edit.operator) = (key, Operator::SetElement(index));
            }
            Ok(_) => edit.bad_index = Some("a line takes an operator or an index, not both".into()),
            Err(reason) => edit.bad_index = Some(reason),
        }
    }
    Ok(edit)
}

fn split_operator(line: &str) -> (Operator, &str) {
    let is_name =
        |rest: &str| rest.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '_');
    match line.split_at_checked(1) {
        Some(("+", rest)) => (Operator::AddUnique, rest),
        Some((".", rest)) => (Operator::Add, rest),
        Some(("-", rest)) => (Operator::Remove, rest),
        Some(("!", rest)) => (Operator::Clear, rest),
        // These three also start patterns, as in `*.txt=Text`.
        Some(("^", rest)) if is_name(rest) => (Operator::Clear, rest),
        Some(("@", rest)) if is_name(rest) => (Operator::KeyBy, rest),
        Some(("*", rest)) if is_name(rest) => (Operator::KeyObjectsBy, rest),
        _ => (Operator::Set, line),
    }
}

pub(super) fn before_brackets(key: &str) -> &str {
    key[..key.find(['[', ']']).unwrap_or(key.len())].trim_end()
}

/// Where a comment seems to follow a value, outside quotes.
pub(super) fn trailing_comment(text: &str) -> Option<usize> {
    let is_start = |&(at, c): &(usize, char)| {
        let after = &text[at + c.len_utf8()..];
        at == 0 && c == ';'
            || c.is_whitespace() && [";", "//", "# "].iter().any(|start| after.starts_with(start))
    };
    outside_quotes(text).find(is_start).map(|(at, _)| at)
}

/// The characters that are in no quoted string, with their offsets.
pub(super) fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quoted, mut escaped) = (false, false);
    text.char_indices().filter(move |&(_, c)| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        !quoted
    })
}
