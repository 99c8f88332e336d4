//! `Duration` as a property, spelt as `1.5s`, `250ms` or `1h 30m`.
//!
//! It is text because no float holds every duration.

use std::time::Duration;

use super::{Adapter, Property, Type};

const SECOND: u128 = 1_000_000_000;

/// Each with its length in nanoseconds.
const UNITS: [(&str, u128); 9] = [
    ("d", 86_400 * SECOND),
    ("h", 3600 * SECOND),
    ("m", 60 * SECOND),
    ("min", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1000),
    ("µs", 1000),
    ("ns", 1),
];

/// Further digits are worth less than a nanosecond even of a day.
const MOST_DECIMALS: usize = 18;

impl Property for Duration {
    const TYPE: Type<Self> =
        Type::adapted_exactly::<DurationText>().with_default(Some(Self::default));
}

/// What stands for a duration. Unlike a `String`, it can be set to a number.
#[derive(Clone, Default, PartialEq)]
pub(super) struct DurationText(pub(super) String);

impl Adapter for DurationText {
    type Foreign = Duration;
    type Proxy = DurationText;

    fn to_proxy(duration: &Duration) -> DurationText {
        DurationText(match (duration.as_secs(), duration.subsec_nanos()) {
            (seconds @ 1.., 0) if seconds % 3600 == 0 => format!("{}h", seconds / 3600),
            (seconds @ 1.., 0) if seconds % 60 == 0 => format!("{}m", seconds / 60),
            (seconds, 0) => format!("{seconds}s"),
            (0, nanos) if nanos % 1_000_000 == 0 => format!("{}ms", nanos / 1_000_000),
            (seconds, nanos) => {
                format!("{seconds}.{}s", format!("{nanos:09}").trim_end_matches('0'))
            }
        })
    }

    fn from_proxy(DurationText(text): DurationText) -> Result<Duration, String> {
        parse(text.trim()).map_err(|reason| format!("`{text}` is no duration: {reason}"))
    }
}

/// A number alone is seconds. It rounds to the nanosecond.
fn parse(text: &str) -> Result<Duration, &'static str> {
    const MALFORMED: &str = "write seconds, or text such as `1.5s`, `250ms` or `1h 30m`";
    const TOO_LONG: &str = "it is longer than a `Duration` can be";
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    if text.starts_with('-') {
        return Err("it is negative");
    }
    let (mut rest, mut total) = (text, 0_u128);
    loop {
        let (number, after) = split_while(rest, is_numeric);
        let (unit, after) = split_while(after.trim_start(), char::is_alphabetic);
        let unit = if number == text { "s" } else { unit };
        let &(_, unit) = UNITS.iter().find(|(name, _)| *name == unit).ok_or(MALFORMED)?;
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && decimals.is_empty() || decimals.contains('.') {
            return Err(MALFORMED);
        }
        let decimals = &decimals[..decimals.len().min(MOST_DECIMALS)];
        let scale = 10_u128.pow(decimals.len() as u32);
        let scaled = format!("{whole}{decimals}").parse::<u128>().ok();
        let nanos = scaled.and_then(|scaled| {
            let fraction = (scaled % scale * unit + scale / 2) / scale;
            (scaled / scale).checked_mul(unit)?.checked_add(fraction)
        });
        total = nanos.and_then(|nanos| total.checked_add(nanos)).ok_or(TOO_LONG)?;
        rest = after.trim_start();
        if rest.is_empty() {
            let seconds = u64::try_from(total / SECOND).map_err(|_| TOO_LONG)?;
            return Ok(Duration::new(seconds, (total % SECOND) as u32));
        }
    }
}

fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}
