//! Between a file's untyped data and a property's typed value.

mod codec;
mod public;
mod read;
mod write;

pub(crate) use codec::Codec;
pub(crate) use read::{Lookup, NameLookup, Note, Reading, StoreLookup, read_value};
pub(crate) use write::{data_of, struct_data};

use uclass_core::{Kind, TypeInfo};

/// How a NaN with a payload starts, which TOML has no number for.
const NAN_PREFIX: &str = "nan:0x";

/// Whether these are the members of a struct that is written as its only field.
pub(crate) fn is_newtype<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    names.eq(["0"])
}

/// Whether these are the members of a struct that is written as a list.
pub(crate) fn is_tuple<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let mut names = names.enumerate().peekable();
    names.peek().is_some() && names.all(|(at, name)| name.parse() == Ok(at))
}

/// Whether a value of this type can be written as none, so that `Some` of it needs brackets.
fn can_be_none(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(_) => true,
        Kind::Struct(fields) if is_newtype(fields.iter().map(|it| it.name())) => {
            can_be_none(fields[0].ty())
        }
        _ => false,
    }
}
