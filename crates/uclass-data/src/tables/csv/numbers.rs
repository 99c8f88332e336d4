//! Numbers as spreadsheets of any country write them.
//!
//! Most tell their decimal sign by themselves: `1,5`, `0.125`, `1.234.567`. One like `1.234` does not,
//! and is read by the sign of the file's other numbers.

use uclass_asset::Data;
use uclass_core::Kind;

/// Signs that only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The decimal signs that a file's numbers have shown.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    delimiter: u8,
    has_point: bool,
    has_comma: bool,
}

impl Convention {
    pub(super) fn new(delimiter: u8) -> Convention {
        Convention { delimiter, has_point: false, has_comma: false }
    }

    pub(super) fn learn(&mut self, number: &str) {
        match (plain(number, '.').is_some(), plain(number, ',').is_some()) {
            (true, false) => self.has_point = true,
            (false, true) => self.has_comma = true,
            _ => {}
        }
    }

    /// Whether `1,5` in a list of numbers may be one number.
    pub(super) fn allows_comma(self) -> bool {
        self.has_comma || !self.has_point && self.delimiter != b','
    }

    /// Spells a float with the file's decimal sign, and never with three decimals, which could be
    /// taken for thousands.
    pub(super) fn write(self, float: f64) -> String {
        let mut text = float.to_string().to_lowercase();
        if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) {
            text.push('0');
        }
        if self.has_comma && !self.has_point { text.replace('.', ",") } else { text }
    }

    /// Reads the text as an integer or a float of that kind.
    pub(super) fn read(self, text: &str, kind: &Kind) -> Result<Data, String> {
        let is_integer = matches!(kind, Kind::Int { .. });
        let number = match (plain(text, '.'), plain(text, ',')) {
            (Some(by_point), Some(by_comma)) if by_point != by_comma => {
                match (self.has_point, self.has_comma) {
                    (true, false) => by_point,
                    (false, true) => by_comma,
                    // Where commas part the cells, a fraction has a point.
                    (false, false)
                        if self.delimiter == b',' && text.contains('.') && !is_integer =>
                    {
                        by_point
                    }
                    _ => return Err(ambiguous(text, is_integer)),
                }
            }
            (Some(number), _) | (_, Some(number)) => number,
            _ if !is_integer && matches!(text, "inf" | "-inf" | "nan") => text.into(),
            _ => return Err(format!("expected a number, found `{text}`")),
        };
        let too_large = || format!("`{text}` is too large");
        let fits = |is_infinite: bool| !is_infinite || text.ends_with("inf");
        match *kind {
            Kind::Int { min, max } => integer(text, &number, min..=max),
            Kind::F32 => (number.parse::<f32>().ok().filter(|float| fits(float.is_infinite())))
                .map(Data::from)
                .ok_or_else(too_large),
            _ => (number.parse::<f64>().ok().filter(|float| fits(float.is_infinite())))
                .map(Data::Float)
                .ok_or_else(too_large),
        }
    }
}

fn ambiguous(text: &str, is_integer: bool) -> String {
    let whole = text.replace(['.', ','], "");
    let fraction = if is_integer { "" } else { ", or with a fourth decimal" };
    format!(
        "`{text}` may have decimals or be in the thousands, and the file's other numbers do not \
         tell; write it as `{whole}`{fraction}"
    )
}

fn integer(
    text: &str,
    number: &str,
    range: std::ops::RangeInclusive<i128>,
) -> Result<Data, String> {
    if text.contains(['e', 'E']) {
        return Err(format!(
            "`{text}` may have lost digits; give the cell a format that shows all"
        ));
    }
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let int = whole.parse().ok().filter(|int| range.contains(int));
    match int.filter(|_| fraction.bytes().all(|digit| digit == b'0')) {
        Some(int) => Ok(i64::try_from(int).map_or_else(|_| Data::Text(int.to_string()), Data::Int)),
        None => {
            let (least, most) = range.into_inner();
            Err(format!("expected a whole number from {least} to {most}, found `{text}`"))
        }
    }
}

/// The number as Rust spells it, if it is one with that decimal sign. `50%` is a half.
fn plain(text: &str, decimal: char) -> Option<String> {
    let is_digits = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let (sign, text) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(text) => ("-", text),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (text, exponent) = match (text.strip_suffix('%'), text.split_once(['e', 'E'])) {
        (Some(text), _) => (text.trim_end(), Some(-2)),
        (_, Some((text, exponent))) => (text, Some(exponent.parse::<i32>().ok()?)),
        _ => (text, None),
    };
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let is_grouping = |c: char| SPACERS.contains(&c) || matches!(c, '.' | ',');
    let groups = Vec::from_iter(whole.split(is_grouping));
    let is_grouped_well = match groups[..] {
        [only] => !only.is_empty() || !fraction.is_empty(),
        // India's groups have two digits, but for the last.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size))
                && last.len() == 3
        }
        [] => false,
    };
    let whole = groups.concat();
    (is_grouped_well && is_digits(&whole) && is_digits(fraction)).then(|| {
        let exponent = exponent.map(|exponent| format!("e{exponent}")).unwrap_or_default();
        format!("{sign}0{whole}.{fraction}0{exponent}")
    })
}
