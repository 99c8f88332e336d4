//! Lays out the items of a `[..]` or `{..}` as the old ones were, each with its comments.

use std::borrow::Cow;
use std::ops::Range;

/// An element, or a `key = value`.
pub(super) struct Item<'t> {
    /// Where the old item that it stands for starts.
    pub(super) was: Option<usize>,
    pub(super) text: Cow<'t, str>,
}

/// What lies between two items, or between an item and a bracket.
struct Gap {
    has_comma: bool,
    /// The rest of the line of the item before, if the line ends here.
    trail: String,
    /// What leads up to the item after. If the gap has a line break, this starts with it.
    lead: String,
}

impl Gap {
    fn new(text: &str) -> Gap {
        let mut is_comment = false;
        let comma = text.find(|c| {
            is_comment = c == '#' || is_comment && c != '\n';
            c == ',' && !is_comment
        });
        let mut trail = comma.map_or(text.to_owned(), |at| [&text[..at], &text[at + 1..]].concat());
        let lead = match trail.find(['\r', '\n']) {
            Some(at) => trail.split_off(at),
            None => std::mem::take(&mut trail),
        };
        Gap { has_comma: comma.is_some(), trail, lead }
    }

    fn has_break(&self) -> bool {
        self.lead.contains('\n')
    }

    /// The lead without its comments.
    fn spacing(&self, newline: &str) -> String {
        self.lead
            .rsplit_once('\n')
            .map_or(self.lead.clone(), |(_, indent)| [newline, indent].concat())
    }
}

/// The brackets at `whole`, which hold items at `spans`, with `items` in their place.
pub(super) fn refill(
    text: &str,
    whole: Range<usize>,
    spans: &[Range<usize>],
    items: &[Item<'_>],
    newline: &str,
) -> String {
    let (open, close) = (whole.start + 1, whole.end - 1);
    let starts = [open].into_iter().chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([close]);
    let gaps = starts.zip(ends).map(|(start, end)| &text[start..end]);
    let mut out = text[whole.start..open].to_owned();
    if items.iter().map(|item| item.was).eq(spans.iter().map(|span| Some(span.start))) {
        let texts = items.iter().map(|item| &*item.text).chain([""]);
        out.extend(gaps.zip(texts).flat_map(|(gap, text)| [gap, text]));
    } else {
        lay_out(&mut out, &gaps.map(Gap::new).collect::<Vec<_>>(), spans, items, newline);
    }
    out + &text[close..whole.end]
}

fn lay_out(
    out: &mut String,
    gaps: &[Gap],
    spans: &[Range<usize>],
    items: &[Item<'_>],
    newline: &str,
) {
    let (closing, leading) = (&gaps[spans.len()], &gaps[..spans.len()]);
    let on_new_line = leading.iter().find(|gap| gap.has_break());
    let on_new_line = on_new_line.map_or(format!("{newline}    "), |gap| gap.spacing(newline));
    let first = leading.first().map_or(on_new_line.clone(), |gap| gap.spacing(newline));
    let usual = match leading {
        [_, .., last] => last.spacing(newline),
        _ if first.contains('\n') => first.clone(),
        _ => " ".to_owned(),
    };

    let mut trail = &*gaps[0].trail;
    for (at, item) in items.iter().enumerate() {
        let was =
            item.was.and_then(|start| spans.binary_search_by_key(&start, |span| span.start).ok());
        let lead = match was {
            Some(was) if gaps[was].has_break() || was > 0 && at > 0 => &gaps[was].lead,
            _ if at == 0 => &first,
            _ => &usual,
        };
        let is_commented_out = trail.contains('#') && !lead.contains('\n');
        out.extend([trail, if is_commented_out { &on_new_line } else { lead }, &item.text]);
        if at + 1 < items.len() || closing.has_comma {
            out.push(',');
        }
        trail = was.map_or("", |was| &gaps[was + 1].trail);
    }
    if !items.is_empty() || trail.contains('#') || closing.lead.contains('#') {
        let is_commented_out = trail.contains('#') && !closing.has_break();
        out.extend([trail, if is_commented_out { newline } else { &closing.lead }]);
    }
}
