//! Sends each `for .. in` of a script through a function of ours.
//!
//! Luau goes through a table in the order of its hashes, some of which are addresses, and takes no step
//! for the empty slots. No hook changes that, so `in X do` is compiled as `in f(X) do`.

use std::collections::BTreeSet;

/// What the text has opened and not closed.
enum Open {
    Bracket,
    /// A `{` in a string between backticks.
    Interpolation,
    /// The head of a loop, before any `in` and after it.
    Head,
    Subject,
}

/// The source with the same lines, and the name of the global that its loops call. The script has no
/// variable of that name.
pub(crate) fn rewrite(source: &str) -> (String, String) {
    let (mut open, mut words, mut edges) = (Vec::new(), BTreeSet::new(), Vec::new());
    let (bytes, mut at) = (source.as_bytes(), 0);
    while let Some(&first) = bytes.get(at) {
        let rest = &bytes[at..];
        let word = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let word = &rest[..word.count()];
        match (word, open.last_mut()) {
            (b"for" | b"while", _) => open.push(Open::Head),
            (b"in", Some(head @ Open::Head)) => {
                *head = Open::Subject;
                edges.push((at + word.len(), true));
            }
            (b"do", Some(Open::Head)) => _ = open.pop(),
            (b"do", Some(Open::Subject)) => {
                open.pop();
                edges.push((at, false));
            }
            _ => _ = words.insert(word),
        }
        at += match first {
            _ if !word.is_empty() => word.len(),
            b'-' if rest.starts_with(b"--") => {
                let line = rest.iter().take_while(|byte| !b"\r\n".contains(byte));
                long_string(&rest[2..]).map_or_else(|| line.count(), |len| 2 + len)
            }
            b'[' if let Some(len) = long_string(rest) => len,
            b'"' | b'\'' | b'`' => string(rest, first, &mut open),
            b'(' | b'[' | b'{' => {
                open.push(Open::Bracket);
                1
            }
            b')' | b']' | b'}' => match open.pop() {
                Some(Open::Interpolation) => string(rest, b'`', &mut open),
                _ => 1,
            },
            _ => 1,
        };
    }
    let mut names = (0_usize..).map(|number| format!("each_{number}"));
    let name = names.find(|name| !words.contains(name.as_bytes())).expect("the numbers do not end");
    let (mut text, mut copied, call) = (String::new(), 0, format!(" {name}("));
    for (at, opens) in edges {
        text.extend([&source[copied..at], if opens { &call } else { ")" }]);
        copied = at;
    }
    (text + &source[copied..], name)
}

/// The length of the string such as `[==[ .. ]==]` that the text begins with.
fn long_string(text: &[u8]) -> Option<usize> {
    let level = |text: &[u8], bracket: u8| {
        let signs = text.strip_prefix(&[bracket])?.iter().take_while(|&&byte| byte == b'=').count();
        (text.get(1 + signs) == Some(&bracket)).then_some(signs)
    };
    let own = level(text, b'[')?;
    let end = (own + 2..text.len()).find(|&at| level(&text[at..], b']') == Some(own));
    Some(end.map_or(text.len(), |at| at + own + 2))
}

/// The length of a string from its first delimiter to its `quote`, or to an interpolation, which it opens.
fn string(text: &[u8], quote: u8, open: &mut Vec<Open>) -> usize {
    let mut len = 1;
    loop {
        len += match text.get(len..).unwrap_or_default() {
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', ..] => 2,
            [b'{', ..] if quote == b'`' => {
                open.push(Open::Interpolation);
                return len + 1;
            }
            [other, ..] if *other != quote => 1,
            _ => return len + 1,
        };
    }
}
