//! Quoted strings and their escapes.

use std::ops::RangeInclusive;

/// Reads a string whose opening quote came just before `text`, and returns what follows it too.
pub(crate) fn unquote(mut text: &str) -> Result<(String, &str), String> {
    let mut string = String::new();
    loop {
        let stop = text.find(['"', '\\']).ok_or("a quoted string has no closing `\"`")?;
        string.push_str(&text[..stop]);
        let after = &text[stop + 1..];
        if text[stop..].starts_with('"') {
            return Ok((string, after));
        }
        let (escaped, rest) = escape(after)?;
        string.push(escaped);
        text = rest;
    }
}

/// Reads what follows a backslash. One that starts no escape stands for itself, as in `"G:\Maps"`.
fn escape(text: &str) -> Result<(char, &str), String> {
    let code = match text.split_at_checked(1) {
        Some(("n", rest)) => return Ok(('\n', rest)),
        Some(("r", rest)) => return Ok(('\r', rest)),
        Some(("t", rest)) => return Ok(('\t', rest)),
        Some(("\"", rest)) => return Ok(('"', rest)),
        Some(("'", rest)) => return Ok(('\'', rest)),
        Some(("\\", rest)) => return Ok(('\\', rest)),
        Some(("x", rest)) => hex(rest, 2..=4),
        Some(("u", rest)) => hex(rest, 4..=4).map(|high| surrogate_pair(high).unwrap_or(high)),
        Some(("U", rest)) => hex(rest, 8..=8),
        _ => None,
    };
    let Some((code, rest)) = code else { return Ok(('\\', text)) };
    let escape = &text[..text.len() - rest.len()];
    let character = char::from_u32(code).ok_or_else(|| format!("`\\{escape}` is no character"))?;
    Ok((character, rest))
}

fn hex(text: &str, digits: RangeInclusive<usize>) -> Option<(u32, &str)> {
    let count = text.bytes().take(*digits.end()).take_while(u8::is_ascii_hexdigit).count();
    let code = u32::from_str_radix(&text[..count], 16).ok()?;
    digits.contains(&count).then_some((code, &text[count..]))
}

fn surrogate_pair((high, text): (u32, &str)) -> Option<(u32, &str)> {
    let (low, rest) = hex(text.strip_prefix("\\u")?, 4..=4)?;
    let joined = char::decode_utf16([high as u16, low as u16]).next()?.ok()?;
    (joined.len_utf16() == 2).then_some((joined.into(), rest))
}
