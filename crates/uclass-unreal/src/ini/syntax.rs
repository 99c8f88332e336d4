//! What one line of an INI file says.

use crate::excerpt::excerpt;
use crate::value_text::split_index;

/// A line that is neither blank nor a comment.
pub(super) enum Statement<'a> {
    Section(&'a str),
    Edit { key: &'a str, operator: Operator, text: &'a str },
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
    /// `!K`
    Clear,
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
        edit(line).map(Some)
    }
}

fn is_blank_or_comment(text: &str) -> bool {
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

fn edit(line: &str) -> Result<Statement<'_>, String> {
    let (operator, rest) = match line.split_at_checked(1) {
        Some(("+", rest)) => (Operator::AddUnique, rest),
        Some((".", rest)) => (Operator::Add, rest),
        Some(("-", rest)) => (Operator::Remove, rest),
        Some(("!", rest)) => (Operator::Clear, rest),
        _ => (Operator::Set, line),
    };
    let (target, text) = match rest.split_once('=') {
        Some(halves) => halves,
        None if operator == Operator::Clear => (rest, ""),
        None => {
            let found = excerpt(line);
            return Err(format!("expected `Key=Value`, `[Section]` or `; comment`, found {found}"));
        }
    };
    let (key, index) = split_index(target.trim())?;
    if key.is_empty() {
        return Err("the key is missing".into());
    }
    if key.starts_with(['+', '.', '-', '!']) {
        return Err(format!("{} has more than one operator", excerpt(line)));
    }
    if key.contains(';') || key.contains(char::is_control) {
        return Err(format!("{} is not a key; a comment needs a line of its own", excerpt(key)));
    }
    let operator = match (operator, index) {
        (_, None) => operator,
        (Operator::Set, Some(index)) => Operator::SetElement(index),
        _ => return Err(format!("{} has both an operator and an index", excerpt(line))),
    };
    Ok(Statement::Edit { key, operator, text: text.trim() })
}

/// Whether a value seems to be followed by a comment, outside quotes.
pub(super) fn has_trailing_comment(text: &str) -> bool {
    let (mut quoted, mut escaped) = (false, false);
    text.starts_with(';')
        || text.char_indices().any(|(at, c)| {
            quoted ^= c == '"' && !escaped;
            escaped = quoted && c == '\\' && !escaped;
            let after = &text[at + c.len_utf8()..];
            !quoted
                && c.is_whitespace()
                && [";", "//", "# "].iter().any(|start| after.starts_with(start))
        })
}
