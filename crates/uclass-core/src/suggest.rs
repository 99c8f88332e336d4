//! "Did you mean" for misspelt names.

/// The most pairs of characters that one suggestion compares: some thousand candidates of usual length.
const MOST_WORK: usize = 200_000;

/// What looking at a candidate costs at least, in the same unit.
const WORK_PER_CANDIDATE: usize = 50;

/// The candidate closest to `name`, if it is close enough to be a likely typo.
///
/// Its work is bounded, so of very many or very long candidates it considers only the first.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = fold(name);
    let length = name.chars().count();
    let tolerance = (length / 3).max(1);
    let mut work = 0_usize;
    candidates
        .into_iter()
        .take_while(|candidate| {
            let pairs = candidate.len().saturating_mul(length.min(2 * candidate.len()).max(1));
            work = work.saturating_add(pairs.max(WORK_PER_CANDIDATE));
            work <= MOST_WORK
        })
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
