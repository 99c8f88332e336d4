//! "Did you mean" for misspelt names.

/// The candidate closest to `name`, if it is close enough to be a likely typo.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = fold(name);
    let length = name.chars().count();
    let tolerance = (length / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.chars().count().abs_diff(length) <= tolerance)
        .map(|(folded, candidate)| (strsim::osa_distance(&name, &folded), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Makes `MaxHealth` and `max_health` equal.
pub(crate) fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// The end of an error message that offers the [`nearest_name`], or an empty string if none is near.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    hint(&nearest_name(name, candidates))
}

/// The end of an error message that offers `nearest`.
pub(crate) fn hint(nearest: &Option<impl AsRef<str>>) -> String {
    nearest.as_ref().map_or_else(String::new, |name| format!("; did you mean `{}`?", name.as_ref()))
}
