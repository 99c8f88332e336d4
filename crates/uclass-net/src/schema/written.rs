//! The options of a class or a property that a file defines, which are spelt as in Rust:
//! `attributes = ["replicated(owner_only, quantize = 0.01)"]`.

use uclass_asset::tools::TextAttributes;
use uclass_core::extend::nearest_name;

use super::{Condition, Replicated, ReplicatedClass};

const KEYWORD: &str = "replicated";

/// An option's name, and its value if it has one.
type Written = (&'static str, Option<&'static str>);

pub(super) fn class_options(
    attributes: &'static TextAttributes,
) -> Result<Option<ReplicatedClass>, String> {
    let Some(written) = split(attributes)? else { return Ok(None) };
    let add = |options: ReplicatedClass, option: Written| match option {
        ("owner_only", None) => Ok(options.owner_only()),
        ("distance", Some(value)) => number(value).map(|distance| options.distance(distance)),
        ("priority", Some(value)) => number(value).map(|priority| options.priority(priority)),
        ("smoothing", Some(value)) => number(value).map(|seconds| options.smoothing(seconds)),
        (name, _) => Err(unknown(name, "owner_only, distance = 50, priority = 2, smoothing = 0.1")),
    };
    written.into_iter().try_fold(ReplicatedClass::new(), add).map(Some)
}

pub(super) fn property_options(
    attributes: &'static TextAttributes,
) -> Result<Option<Replicated>, String> {
    let Some(written) = split(attributes)? else { return Ok(None) };
    let add = |options: Replicated, option: Written| match option {
        ("owner_only" | "skip_owner" | "initial_only", None)
            if options.condition != Condition::Always =>
        {
            Err("it has two conditions; remove one".into())
        }
        ("owner_only", None) => Ok(options.owner_only()),
        ("skip_owner", None) => Ok(options.skip_owner()),
        ("initial_only", None) => Ok(options.initial_only()),
        ("quantize", Some(value)) => number(value).map(|step| options.quantize(step)),
        ("notify", Some(name)) => Ok(options.notify(name.trim_matches('"'))),
        (name, _) => Err(unknown(
            name,
            "owner_only, skip_owner, initial_only, quantize = 0.01, notify = \"a_function\"",
        )),
    };
    written.into_iter().try_fold(Replicated::new(), add).map(Some)
}

/// The options of `replicated`, if that is among the attributes. The others are for other crates.
fn split(attributes: &'static TextAttributes) -> Result<Option<Vec<Written>>, String> {
    for text in attributes.texts() {
        let (name, rest) = text.split_once('(').unwrap_or((text, ")"));
        if name.trim() == KEYWORD {
            let list = rest
                .trim_end()
                .strip_suffix(')')
                .ok_or("expected `replicated` or `replicated(..)`")?;
            let options = list.split(',').map(str::trim).filter(|option| !option.is_empty());
            let written = |option: &'static str| match option.split_once('=') {
                Some((name, value)) => (name.trim(), Some(value.trim())),
                None => (option, None),
            };
            return Ok(Some(options.map(written).collect()));
        } else if nearest_name(name.trim(), [KEYWORD]).is_some() {
            return Err(format!(
                "`{name}` is no attribute of replication; did you mean `{KEYWORD}`?"
            ));
        }
    }
    Ok(None)
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is no number"))
}

fn unknown(name: &str, examples: &str) -> String {
    format!(
        "`{name}` is no option here, or lacks its value; the options are like these: {examples}"
    )
}
