//! Decodes keys, strings and numbers.

use std::borrow::Cow;
use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::{ErrorSink, ParseError, Raw, Span};

#[derive(Clone, Debug)]
pub(in crate::text) enum Scalar<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Date,
    /// An integer beyond `i64`.
    HugeInt,
    /// A finite float beyond `f64`.
    HugeFloat,
}

impl<'a> Scalar<'a> {
    /// Gives `None` or reports to `errors` if `text` is not valid.
    pub(super) fn decode(text: &'a str, errors: &mut dyn ErrorSink) -> Option<Scalar<'a>> {
        if text.is_empty() {
            errors.report_error(ParseError::new("a value is missing"));
            return None;
        }
        // A string's line breaks must not depend on how the file was checked out.
        if text.contains("\r\n") && !text.contains("\r\r\n") {
            let mut decoded = String::new();
            let _string = raw(&text.replace("\r\n", "\n")).decode_scalar(&mut decoded, errors);
            return Some(Scalar::Text(decoded.into()));
        }
        let mut decoded = Cow::Borrowed("");
        Some(match raw(text).decode_scalar(&mut decoded, errors) {
            ScalarKind::String => Scalar::Text(decoded),
            ScalarKind::Boolean(bool) => Scalar::Bool(bool),
            ScalarKind::DateTime => Scalar::Date,
            ScalarKind::Float => match decoded.parse::<f64>().ok()? {
                float if float.is_infinite() && !decoded.ends_with("inf") => Scalar::HugeFloat,
                float => Scalar::Float(float),
            },
            ScalarKind::Integer(radix) => match i64::from_str_radix(&decoded, radix.value()) {
                Ok(int) => Scalar::Int(int),
                Err(error) if matches!(error.kind(), PosOverflow | NegOverflow) => Scalar::HugeInt,
                Err(_) => return None,
            },
        })
    }
}

pub(super) fn key<'a>(text: &'a str, errors: &mut dyn ErrorSink) -> Cow<'a, str> {
    let mut decoded = Cow::Borrowed("");
    raw(text).decode_key(&mut decoded, errors);
    decoded
}

/// As [`key`], for one that is known to be valid.
pub(super) fn valid_key(text: &str) -> Cow<'_, str> {
    if text.starts_with(['"', '\'']) { key(text, &mut ()) } else { Cow::Borrowed(text) }
}

fn raw(text: &str) -> Raw<'_> {
    let encoding = match text.as_bytes() {
        [b'"', b'"', b'"', ..] => Some(Encoding::MlBasicString),
        [b'\'', b'\'', b'\'', ..] => Some(Encoding::MlLiteralString),
        [b'"', ..] => Some(Encoding::BasicString),
        [b'\'', ..] => Some(Encoding::LiteralString),
        _ => None,
    };
    Raw::new_unchecked(text, encoding, Span::new_unchecked(0, text.len()))
}
