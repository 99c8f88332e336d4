//! Text and values from a file, for people to read.

use std::fmt::{self, Display, Write};

use uclass::{Data, ObjectEntry, Reference};

/// Whether a terminal would act on it, or change the order or the lines of the text around it.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with an escape for each active character.
pub(crate) fn shown(text: impl Display) -> impl Display {
    struct Escaping<'a, 'f>(&'a mut fmt::Formatter<'f>);

    impl Write for Escaping<'_, '_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|c| match is_active(c) {
                true => write!(self.0, "{}", c.escape_default()),
                false => self.0.write_char(c),
            })
        }
    }

    fmt::from_fn(move |f| write!(Escaping(f), "{text}"))
}

/// The start of `text`, if it is longer than `most` characters.
pub(crate) fn shortened(text: impl Display, most: usize) -> String {
    let mut text = text.to_string();
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., "...");
    }
    text
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// On one line, much as TOML spells it, with `@` before a reference.
pub(crate) fn value(data: &Data) -> impl Display {
    shown(fmt::from_fn(move |f| write_value(data, f)))
}

fn write_value(data: &Data, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match data {
        Data::Bool(flag) => write!(f, "{flag}"),
        Data::Int(int) => write!(f, "{int}"),
        Data::Float(float) => write!(f, "{float:?}"),
        Data::Text(text) => write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        Data::None => f.write_str("none"),
        Data::Ref(to) if *to == Reference::default() => f.write_str("null"),
        Data::Ref(to) => write!(f, "@{}", reference(to)),
        Data::List(items) => {
            f.write_char('[')?;
            for (at, item) in items.iter().enumerate() {
                f.write_str(if at == 0 { "" } else { ", " })?;
                write_value(item, f)?;
            }
            f.write_char(']')
        }
        Data::Table(members) => {
            f.write_char('{')?;
            for (at, (name, member)) in members.iter().enumerate() {
                write!(f, "{} {name} = ", if at == 0 { "" } else { "," })?;
                write_value(member, f)?;
            }
            f.write_str(if members.is_empty() { "}" } else { " }" })
        }
        other => write!(f, "{other:?}"),
    }
}

pub(crate) fn reference(to: &Reference) -> String {
    to.file.as_ref().map_or_else(|| to.path.clone(), |file| format!("{file}#{}", to.path))
}

/// The class or the template that an entry names. One that changes an inherited subobject has none.
pub(crate) fn origin(entry: &ObjectEntry) -> Option<String> {
    let template =
        entry.template.as_ref().map(|template| format!("template {}", reference(template)));
    template.or_else(|| entry.class.clone())
}
