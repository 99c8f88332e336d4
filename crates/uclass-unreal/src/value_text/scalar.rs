//! Values without parts: bools, numbers, text and paths.

use std::str::FromStr;

use super::syntax::{Form, Item, Node, call_name};
use crate::excerpt::excerpt;

/// The macros that stand for display text, with how many quoted arguments each takes.
const TEXT_MACROS: [(&str, usize); 3] = [("NSLOCTEXT", 3), ("LOCTEXT", 2), ("INVTEXT", 1)];
const STRING_TABLE_MACRO: &str = "LOCTABLE";

/// Whether `text` is anything but a string that is simply written out.
pub(super) fn is_quoted_or_macro(text: &str) -> bool {
    let is_macro = |name| name == STRING_TABLE_MACRO || arity(name).is_some();
    text.starts_with('"') || call_name(text).is_some_and(is_macro)
}

fn arity(name: &str) -> Option<usize> {
    TEXT_MACROS.iter().find(|(known, _)| *known == name).map(|&(_, arity)| arity)
}

impl Node<'_> {
    pub(crate) fn expected(&self, what: impl std::fmt::Display) -> String {
        format!("expected {what}, found {}", excerpt(self.source))
    }

    /// The text without its quotes, which any scalar may have.
    pub(crate) fn word(&self) -> &str {
        match &self.form {
            Form::Quoted(string) => string,
            _ => self.source,
        }
    }

    pub(crate) fn bool(&self) -> Result<bool, String> {
        match self.word().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(self.expected("`True` or `False`")),
        }
    }

    pub(super) fn int(&self, min: i128, max: i128) -> Result<i128, String> {
        let int = whole_number(self.word()).filter(|int| (min..=max).contains(int));
        int.ok_or_else(|| self.expected(format_args!("a whole number from {min} to {max}")))
    }

    pub(crate) fn float<F: FromStr + Into<f64> + Copy>(&self) -> Result<F, String> {
        let number = without_float_suffix(self.word());
        let float: F = number.parse().map_err(|_| self.expected("a number such as `1.5`"))?;
        // Parsing rounds a number that is too large to infinity.
        if float.into().is_infinite() && number.contains(|c: char| c.is_ascii_digit()) {
            let ty = std::any::type_name::<F>();
            return Err(format!("{} is too large for an `{ty}`", excerpt(self.source)));
        }
        Ok(float)
    }

    pub(super) fn char(&self) -> Result<char, String> {
        self.word().parse().map_err(|_| self.expected("one character"))
    }

    pub(super) fn text(&self) -> Result<&str, String> {
        match &self.form {
            Form::Group(_) => Err(self.expected("text")),
            Form::Call(STRING_TABLE_MACRO, _) => {
                Err("string tables are not supported; write the text itself".into())
            }
            Form::Call(name, arguments) if let Some(arity) = arity(name) => {
                let quoted =
                    |it: &Item| it.name.is_none() && matches!(it.value.form, Form::Quoted(_));
                if arguments.len() != arity || !arguments.iter().all(quoted) {
                    return Err(self.expected(format_args!("{arity} quoted arguments")));
                }
                Ok(arguments[arity - 1].value.word())
            }
            _ => Ok(self.word()),
        }
    }

    /// The path in `Path`, `Class'Path'` or `Class'"Path"'`; empty for `None`.
    pub(super) fn path(&self) -> Result<&str, String> {
        let text = self.text()?;
        let wrapped = text.strip_suffix('\'').and_then(|text| text.split_once('\''));
        let path = wrapped.map_or(text, |(_class, path)| path.trim_matches('"'));
        Ok(if super::is_none(path) { "" } else { path })
    }
}

/// Strips the `f` of `1.f` and `0.5f`, but not of `inf`.
fn without_float_suffix(text: &str) -> &str {
    let is_number = |rest: &&str| rest.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    text.strip_suffix(['f', 'F']).filter(is_number).unwrap_or(text)
}

fn whole_number(text: &str) -> Option<i128> {
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return i128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with(['+', '-']));
    }
    match without_float_suffix(text).split_once('.') {
        // Many locales write a thousand as `1.000`, so exactly three zeros are not taken for a fraction.
        Some((whole, zeros)) if zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0') => {
            whole.parse().ok()
        }
        _ => text.parse().ok(),
    }
}
