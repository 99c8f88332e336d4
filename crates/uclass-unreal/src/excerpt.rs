//! Quoting a file's text in a message.

use std::fmt::{self, Write};

const MAX_CHARS: usize = 48;

/// Displays the start of `text` in backticks, with nothing that a terminal would act on.
pub(crate) fn excerpt(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        if text.is_empty() {
            return f.write_str("nothing");
        }
        f.write_char('`')?;
        let mut chars = text.chars();
        for c in chars.by_ref().take(MAX_CHARS) {
            match c {
                '"' | '\'' | '\\' => f.write_char(c)?,
                _ => write!(f, "{}", c.escape_debug())?,
            }
        }
        f.write_str(if chars.next().is_some() { "...`" } else { "`" })
    })
}
