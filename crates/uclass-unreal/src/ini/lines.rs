//! Joining the lines of a value that is written over several.

use std::borrow::Cow;

use super::syntax::{self, Statement};
use crate::encoding;

/// The lines of `text`, each with those that continue it and the number of the first.
pub(super) fn joined(text: &str) -> impl Iterator<Item = (usize, Result<Cow<'_, str>, String>)> {
    let mut lines = encoding::lines(text).peekable();
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let Ok(Some(Statement::Edit(line))) = syntax::parse(first) else {
            return Some((number, Ok(first.into())));
        };
        if line.text.starts_with('{') && brace_balance(line.text) > 0 {
            let key = &first[..first.len() - line.text.len()];
            let value = in_braces(line.text, lines.by_ref().map(|(_, line)| line));
            return Some((number, value.map(|value| format!("{key}{value}").into())));
        }
        let (mut start, mut last) = (String::new(), first);
        while let Some((_, next)) = lines.next_if(|(_, next)| continues(last, next)) {
            start.extend([last.trim_end_matches('\\').trim_end(), " "]);
            last = next;
        }
        Some((number, Ok(if start.is_empty() { last.into() } else { (start + last).into() })))
    })
}

/// A backslash right after a word may be a folder's, as in `Cache=C:\Temp\`. It is taken so if the
/// next line can stand by itself.
fn continues(line: &str, next: &str) -> bool {
    line.ends_with('\\')
        && (line.trim_end_matches('\\').ends_with([' ', '\t', ',', '('])
            || next.starts_with(['(', ')', ',', '"'])
            || syntax::parse(next).is_err())
}

/// What stands between the `{` that starts `first` and the `}` on a later line.
fn in_braces<'a>(first: &str, mut rest: impl Iterator<Item = &'a str>) -> Result<String, String> {
    let (mut value, mut open) = (first[1..].to_owned(), brace_balance(first));
    while open > 0 {
        let line = rest.next().ok_or("the `{` has no closing `}`")?;
        if !syntax::is_blank_or_comment(line) {
            open += brace_balance(line);
            value.extend([" ", line]);
        }
    }
    value.pop().filter(|&last| last == '}').ok_or("the closing `}` must end its line")?;
    Ok(value)
}

/// How many more braces the line opens than it closes.
fn brace_balance(line: &str) -> isize {
    syntax::outside_quotes(line).map(|(_, c)| isize::from(c == '{') - isize::from(c == '}')).sum()
}
