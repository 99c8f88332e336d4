//! The syntax of property paths: `loadout[2].ammo`, `prices["iron ore"]`.

/// One step of a path as written.
#[derive(Debug, PartialEq)]
pub(super) enum Segment<'a> {
    Name(&'a str),
    /// What stands between brackets, without its quotes if it has any.
    Key(String),
}

/// Splits `path`, giving each segment with the length of the path up to its end.
pub(super) fn parse(path: &str) -> Result<Vec<(Segment<'_>, usize)>, String> {
    let mut segments = Vec::new();
    let (first, mut rest) = name(path)?;
    segments.push((first, path.len() - rest.len()));
    while let Some(next) = rest.chars().next() {
        let (segment, after) = match next {
            '.' => name(&rest[1..])?,
            '[' => key(&rest[1..])?,
            _ => return Err(format!("expected `.` or `[` before `{rest}`")),
        };
        rest = after;
        segments.push((segment, path.len() - rest.len()));
    }
    Ok(segments)
}

fn name(text: &str) -> Result<(Segment<'_>, &str), String> {
    match text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len())) {
        ("", _) => Err("a name is missing".into()),
        (name, rest) => Ok((Segment::Name(name), rest)),
    }
}

fn key(text: &str) -> Result<(Segment<'_>, &str), String> {
    let unclosed = || "a `[` is not closed".to_string();
    let Some(quoted) = text.strip_prefix('"') else {
        let (key, rest) = text.split_once(']').ok_or_else(unclosed)?;
        return Ok((Segment::Key(key.trim().into()), rest));
    };
    let (mut key, mut chars) = (String::new(), quoted.chars());
    loop {
        match chars.next().ok_or("a quoted key is not closed")? {
            '"' => break,
            '\\' => key.extend(chars.next()),
            other => key.push(other),
        }
    }
    Ok((Segment::Key(key), chars.as_str().strip_prefix(']').ok_or_else(unclosed)?))
}
