//! JSON for scripts.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;
use uclass::{Data, Values};

use crate::Output;
use crate::shown::is_active;

/// Writes one line.
pub(crate) fn print(output: &Output, value: &impl Serialize) {
    output.write(|stream| {
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut *stream, Inert))?;
        writeln!(stream)
    });
}

/// Also escapes the characters that JSON allows and a terminal acts on.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| is_active(c)) {
            write!(to, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
        to.write_all(&text.as_bytes()[written..])
    }
}

/// An object with these keys and values, in this order.
pub(crate) struct Entries<K, V>(pub(crate) Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

pub(crate) struct Json<'a>(&'a Data);

pub(crate) fn values(values: &Values) -> Entries<&str, Json<'_>> {
    Entries(values.iter().map(|(name, data)| (name.as_str(), Json(data))).collect())
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::Bool(flag) => to.serialize_bool(*flag),
            Data::Int(int) => to.serialize_i64(*int),
            Data::Float(float) if float.is_finite() => to.serialize_f64(*float),
            Data::Float(float) => to.collect_str(float),
            Data::Text(text) => to.serialize_str(text),
            Data::None => to.serialize_none(),
            Data::Ref(reference) => {
                let mut map = to.serialize_map(None)?;
                map.serialize_entry("ref", &reference.path)?;
                if let Some(file) = &reference.file {
                    map.serialize_entry("file", file)?;
                }
                map.end()
            }
            Data::List(items) => to.collect_seq(items.iter().map(Json)),
            Data::Table(members) => values(members).serialize(to),
            other => to.collect_str(&format_args!("{other:?}")),
        }
    }
}
