//! `[CoreRedirects]`, which has lines in Epic's own files that only the engine can read.

use std::borrow::Cow;

use uclass_asset::CoreRedirects;
use uclass_core::{Class, ClassInfo, ConfigError, PropertyInfo, Value};

use super::layering::Edit;
use super::property;
use super::section_name::ClassName;
use super::syntax::{Operator, trailing_comment};
use crate::value_text::Node;

pub(super) fn is_section(name: &str) -> bool {
    ClassName::parse(name).name == "coreredirects"
}

/// The redirect without a comment after it, and with a last `)` if only that is missing.
pub(super) fn mended(text: &str) -> Cow<'_, str> {
    let text = text[..trailing_comment(text).unwrap_or(text.len())].trim_end();
    let closed = Node::parse(text).is_err().then(|| format!("{text})"));
    closed.filter(|closed| Node::parse(closed).is_ok()).map_or(text.into(), Cow::Owned)
}

/// Why the line is passed over, if it is a redirect that cannot be read.
pub(super) fn fault(
    class: &ClassInfo,
    property: &PropertyInfo,
    edit: &Edit,
) -> Option<ConfigError> {
    if class.class() != Class::of::<CoreRedirects>() {
        return None;
    }
    let mut alone = edit.clone();
    if let Operator::SetElement(index) = &mut alone.operator {
        *index = 0;
    }
    let reason = match property::value(&[], &[&alone], property.ty(), &Value::List(Vec::new())) {
        Err(error) => error.reason().to_string(),
        // Without a member such as `MatchWildcard` it would mean something else.
        Ok(_) => property::unknown_part(&alone, property.ty())?,
    };
    Some(edit.error(format!("the redirect is left out: {reason}")))
}
