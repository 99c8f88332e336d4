//! What the writer and the reader agree on.
//!
//! A format that calls itself human-readable gets one spelling that JSON, TOML and RON can all hold,
//! and is read by what it shows. Any other is read by type alone. There, every value takes at least
//! one byte, so that a false length cannot make a reader loop without using up its input.

use std::borrow::Cow;

use uclass_core::{Kind, PropertyInfo, TypeInfo};

/// How deep values may nest. It bounds the stack, whether or not the format has a limit of its own.
pub(crate) const MAX_DEPTH: usize = 64;

pub(crate) fn too_deep() -> String {
    format!("values nest more than {MAX_DEPTH} deep")
}

/// The key of the list of objects. It sorts before the keys of properties and subobjects.
pub(crate) const OUTLINE: &str = "$objects";
/// TOML has no null.
pub(crate) const NONE: &str = "$none";
/// Tells `Some(None)` from `None`.
pub(crate) const SOME: &str = "$some";

/// The keys that have a meaning in some place, each with one leading `$`. Data that looks like one is
/// written with one `$` more.
#[derive(Clone, Copy)]
pub(crate) struct Marks(pub(crate) &'static [&'static str]);

pub(crate) const OPTION_MARKS: Marks = Marks(&[NONE, SOME]);

impl Marks {
    fn resemble(self, key: &str) -> bool {
        key.starts_with('$') && self.0.iter().any(|mark| mark[1..] == *key.trim_start_matches('$'))
    }

    pub(crate) fn escape(self, key: &str) -> Cow<'_, str> {
        if self.resemble(key) { format!("${key}").into() } else { key.into() }
    }

    pub(crate) fn unescape(self, key: &str) -> &str {
        if key.starts_with("$$") && self.resemble(key) { &key[1..] } else { key }
    }
}

/// How the members of a struct or a variant are spelt.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// As the one unnamed member.
    Newtype,
    /// As a list.
    Tuple,
    /// As a table.
    Named,
}

impl Layout {
    pub(crate) fn of(fields: &[PropertyInfo]) -> Layout {
        match fields {
            [only] if only.name() == "0" => Layout::Newtype,
            [first, ..] if first.name() == "0" => Layout::Tuple,
            _ => Layout::Named,
        }
    }
}

/// Whether a `Some` of this type needs the key [`SOME`], because its content could read as `None`.
pub(crate) fn can_look_empty(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(_) | Kind::Freeform => true,
        Kind::Struct(fields) if Layout::of(fields) == Layout::Newtype => {
            can_look_empty(fields[0].ty())
        }
        _ => false,
    }
}

/// Whether a map with such keys is a table in a readable format. Others are lists of pairs.
pub(crate) fn is_table_key(ty: &TypeInfo) -> bool {
    use Kind::{Bool, Char, Class, Int, Name, Obj, Soft, String, Weak};
    matches!(
        ty.kind(),
        Bool | Int { .. } | Char | String | Name | Soft(_) | Class(_) | Obj(_) | Weak(_)
    )
}

/// The `f64` with the fewest digits that narrows to `float` again: `0.1`, not `0.10000000149011612`.
pub(crate) fn widen(float: f32) -> f64 {
    let shortest = float.to_string().parse::<f64>().ok();
    shortest.filter(|&wide| (wide as f32).to_bits() == float.to_bits()).unwrap_or(float.into())
}

/// Spells the floats that JSON lacks, bit for bit.
macro_rules! non_finite {
    ($float:ident, $bits:ident, $spell:ident, $parse:ident) => {
        pub(crate) fn $spell(float: $float) -> String {
            match float.to_bits() {
                _ if !float.is_nan() => float.to_string(),
                bits if bits == $float::NAN.to_bits() => "nan".into(),
                bits => format!("nan:{bits:#x}"),
            }
        }

        pub(crate) fn $parse(text: &str) -> Option<$float> {
            match text {
                "inf" => Some($float::INFINITY),
                "-inf" => Some($float::NEG_INFINITY),
                "nan" => Some($float::NAN),
                _ => {
                    let bits = $bits::from_str_radix(text.strip_prefix("nan:0x")?, 16).ok()?;
                    Some($float::from_bits(bits)).filter(|float| float.is_nan())
                }
            }
        }
    };
}

non_finite!(f32, u32, spell_f32, parse_f32);
non_finite!(f64, u64, spell_f64, parse_f64);
