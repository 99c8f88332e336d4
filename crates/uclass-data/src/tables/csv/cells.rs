//! From the text of a cell to data, by the type of its column.

use std::time::Duration;

use uclass_asset::tools::Vocabulary;
use uclass_asset::{Data, MAX_VALUE_DEPTH};
use uclass_core::{Kind, PropertyInfo, TypeInfo};

use super::columns::fold;
use super::numbers::Convention;

/// A spreadsheet saves a bool in the language of its user.
const TRUE: [&str; 19] = [
    "true",
    "yes",
    "y",
    "1",
    "wahr",
    "vrai",
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
    "sant",
    "sann",
    "sand",
    "tosi",
    "prawda",
    "pravda",
    "igaz",
    "doğru",
    "истина",
];
const FALSE: [&str; 18] = [
    "false", "no", "n", "0", "falsch", "faux", "falso", "onwaar", "falskt", "usann", "falsk",
    "epätosi", "fałsz", "nepravda", "hamis", "yanliş", "yanlış", "ложь",
];

/// The type inside any options and structs of one unnamed field.
pub(super) fn content(ty: &'static TypeInfo) -> &'static TypeInfo {
    let inner = |ty: &&'static TypeInfo| match ty.kind() {
        Kind::Option(inner) => Some(inner),
        Kind::Struct([only]) if only.name() == "0" => Some(only.ty()),
        _ => None,
    };
    std::iter::successors(Some(ty), inner).take(MAX_VALUE_DEPTH).last().unwrap_or(ty)
}

pub(super) fn is_number(ty: &'static TypeInfo) -> bool {
    has_decimals(ty) || matches!(content(ty).kind(), Kind::Int { .. })
}

fn has_decimals(ty: &'static TypeInfo) -> bool {
    matches!(content(ty).kind(), Kind::F32 | Kind::F64) || content(ty).is::<Duration>()
}

/// Whether it is a person's own text, in which even a space counts.
fn is_prose(ty: &'static TypeInfo) -> bool {
    let ty = content(ty);
    matches!(ty.kind(), Kind::String | Kind::Char)
        && !is_number(ty)
        && ty.attribute::<Vocabulary>().is_none()
}

/// `None` for a cell that leaves its member at the default.
pub(super) fn read(
    text: &str,
    ty: &'static TypeInfo,
    numbers: Convention,
) -> Result<Option<Data>, String> {
    let text = if is_prose(ty) { text } else { text.trim() };
    let ty = content(ty);
    let data = match ty.kind() {
        _ if text.is_empty() => return Ok(None),
        Kind::Array(item, _) | Kind::List(item) | Kind::Set(item) if !text.starts_with('[') => {
            list(text, std::iter::repeat(item), numbers)?
        }
        Kind::Struct(members @ [first, ..])
            if first.name() == "0" && !text.starts_with(['[', '{']) =>
        {
            list(text, members.iter().map(PropertyInfo::ty), numbers)?
        }
        _ => single(text, ty, numbers)?,
    };
    Ok(Some(data))
}

fn single(text: &str, ty: &'static TypeInfo, numbers: Convention) -> Result<Data, String> {
    let ty = content(ty);
    match ty.kind() {
        _ if ty.is::<Duration>() && !text.ends_with(char::is_alphabetic) => {
            numbers.read(text, &Kind::F64)
        }
        Kind::String | Kind::Char | Kind::Name | Kind::Soft(_) | Kind::Class(_) => {
            Ok(Data::Text(text.into()))
        }
        kind @ (Kind::Int { .. } | Kind::F32 | Kind::F64) => numbers.read(text, &kind),
        Kind::Bool => match &*text.to_lowercase() {
            word if TRUE.contains(&word) => Ok(Data::Bool(true)),
            word if FALSE.contains(&word) => Ok(Data::Bool(false)),
            _ => Err(format!("expected `TRUE` or `FALSE`, found `{text}`")),
        },
        Kind::Obj(_) | Kind::Weak(_) => {
            Err("a table outlives objects, so a row cannot refer to one; use a `Soft`".into())
        }
        _ if text.starts_with(['[', '{']) => Data::from_toml(text)
            .map_err(|fault| format!("in brackets or braces a value is TOML: {fault}")),
        Kind::Enum(variants) => {
            let names = || variants.iter().map(|variant| variant.name());
            let like = || names().find(|name| fold(name) == fold(text));
            Ok(Data::Text(names().find(|name| *name == text).or_else(like).unwrap_or(text).into()))
        }
        Kind::Freeform => Ok(Data::from_toml(text).unwrap_or_else(|_| Data::Text(text.into()))),
        _ => Err(format!(
            "expected a `{ty:?}` as TOML, such as `{{ key = 1 }}` or `[1, 2]`, found `{text}`; or \
             give each of its parts a column"
        )),
    }
}

/// Elements without brackets: one a line, or else between semicolons, or else between commas.
fn list(
    text: &str,
    mut types: impl Iterator<Item = &'static TypeInfo> + Clone,
    numbers: Convention,
) -> Result<Data, String> {
    let separator = ['\n', ';'].into_iter().find(|&sign| text.contains(sign)).unwrap_or(',');
    let is_between_digits = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    if separator == ','
        && numbers.allows_comma()
        && types.clone().next().is_some_and(has_decimals)
        && text.as_bytes().windows(3).any(is_between_digits)
    {
        return Err(format!(
            "a comma in `{text}` may be a decimal sign; put a `;` after each number of the list"
        ));
    }
    let elements = text.strip_suffix(separator).unwrap_or(text).split(separator).map(str::trim);
    let element = |element: &str| match types.next() {
        _ if element.is_empty() => Err(format!("`{text}` has an empty element")),
        Some(ty) => single(element, ty, numbers),
        None => Err(format!("`{text}` has too many elements")),
    };
    elements.map(element).collect::<Result<_, _>>().map(Data::List)
}
