//! Values as files spell them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use uclass_core::Property;

/// Properties or members by name.
pub type Values = BTreeMap<String, Data>;

/// A value in a file. What it means depends on the type of the property that it is read into.
///
/// Floats compare by their bits.
#[derive(Property, Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// `true` or `false`.
    Bool(bool),
    /// An integer. One outside this range is written as [`Data::Text`].
    Int(i64),
    /// A float. Of a NaN only the sign counts; one with a payload is written as [`Data::Text`].
    Float(f64),
    /// A string, name, class, soft path, or variant without fields.
    Text(String),
    /// An `Option` that is `None`.
    None,
    /// A reference to an object.
    Ref(Reference),
    /// An array, list, set or tuple, or a map as a list of pairs.
    List(Vec<Data>),
    /// A struct, a map with text keys, or a variant's name with its fields.
    Table(Values),
}

/// Where an object is.
///
/// | Path | Leads to |
/// |---|---|
/// | `Tower/Gun` | that object in the file; inside a template or class, that subobject of it |
/// | `/` | the file's root; inside a template or class, that template |
/// | `/objects/Tower`, `/templates/Wheel/Hub` | that object or template of the file, from anywhere |
/// | `/classes/game.Hero/Gun` | a class default object, or a subobject of one |
/// | empty | nothing |
#[derive(Property, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reference {
    /// The other file that the object is in, as a path from the referring file's folder.
    pub file: Option<String>,
    /// The names that lead to the object, joined by `/`.
    pub path: String,
}

impl Reference {
    /// Refers to an object in the same file.
    pub fn new(path: impl Into<String>) -> Self {
        Reference { file: None, path: path.into() }
    }

    /// Refers to an object in another file.
    pub fn in_file(file: impl Into<String>, path: impl Into<String>) -> Self {
        Reference { file: Some(file.into()), path: path.into() }
    }
}

impl Data {
    /// The number, whether it is written as an integer or as a float.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Data::Int(int) => Some(int as f64),
            Data::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The text, if that is what this is.
    pub fn as_str(&self) -> Option<&str> {
        if let Data::Text(text) = self { Some(text) } else { None }
    }

    /// Like `==`, except that the `1` which a person types is the `1.0` which a save writes.
    pub fn says_same_as(&self, other: &Data) -> bool {
        match (self, other) {
            (&Data::Int(int), &Data::Float(float)) | (&Data::Float(float), &Data::Int(int)) => {
                (int as f64).to_bits() == float.to_bits() && float as i128 == i128::from(int)
            }
            (Data::List(a), Data::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.says_same_as(b))
            }
            (Data::Table(a), Data::Table(b)) => Data::tables_say_same(a, b),
            _ => self == other,
        }
    }

    pub(crate) fn tables_say_same(a: &Values, b: &Values) -> bool {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| a.says_same_as(b))
    }

    /// The rank of the variant in the order, and how an error message names it.
    pub(crate) fn sort(&self) -> (u8, &'static str) {
        match self {
            Data::None => (0, "`{ none = true }`"),
            Data::Bool(_) => (1, "a bool"),
            Data::Int(_) => (2, "an integer"),
            Data::Float(_) => (3, "a float"),
            Data::Text(_) => (4, "a string"),
            Data::Ref(_) => (5, "a reference"),
            Data::List(_) => (6, "a list"),
            Data::Table(_) => (7, "a table"),
        }
    }
}

/// An `f32` is written with the fewest digits that give it back: `0.1`, not `0.10000000149011612`.
impl From<f32> for Data {
    fn from(float: f32) -> Data {
        Data::Float(shortest(float))
    }
}

/// The `f64` that the shortest decimal of `float` denotes, if narrowing that gives `float` again.
pub(crate) fn shortest(float: f32) -> f64 {
    if float.is_nan() {
        return if float.is_sign_negative() { -f64::NAN } else { f64::NAN };
    }
    if float.abs() <= 1e6 && float as i32 as f32 == float {
        return float.into();
    }
    by_rounding(float).unwrap_or_else(|| by_printing(float))
}

/// Tries ever more decimal places, each of which is exact in an `f64`. It leaves out powers of two,
/// whose shortest decimal need not be the nearest one of its length.
fn by_rounding(float: f32) -> Option<f64> {
    let is_power_of_two = float.to_bits().trailing_zeros() >= f32::MANTISSA_DIGITS - 1;
    ((1e-3..1e6).contains(&float.abs()) && !is_power_of_two).then_some(())?;
    let scales = std::iter::successors(Some(10.0), |scale| Some(scale * 10.0)).take(12);
    let rounded = |scale: f64| (f64::from(float.abs()) * scale + 0.5) as i64 as f64 / scale;
    scales.map(|scale| rounded(scale).copysign(float.into())).find(|&it| it as f32 == float)
}

fn by_printing(float: f32) -> f64 {
    let decimal = format!("{float:e}").parse::<f64>().ok();
    // Rounding twice can miss, as it does for 7.038531e-26.
    decimal.filter(|&decimal| decimal as f32 == float).unwrap_or(float.into())
}

/// The order in which the elements of a set are written.
impl Ord for Data {
    fn cmp(&self, other: &Data) -> Ordering {
        match (self, other) {
            (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
            (Data::Int(a), Data::Int(b)) => a.cmp(b),
            (Data::Float(a), Data::Float(b)) if a.is_nan() && b.is_nan() => {
                a.is_sign_positive().cmp(&b.is_sign_positive())
            }
            (Data::Float(a), Data::Float(b)) => a.total_cmp(b),
            (Data::Text(a), Data::Text(b)) => a.cmp(b),
            (Data::Ref(a), Data::Ref(b)) => a.cmp(b),
            (Data::List(a), Data::List(b)) => a.cmp(b),
            (Data::Table(a), Data::Table(b)) => a.cmp(b),
            _ => self.sort().cmp(&other.sort()),
        }
    }
}

impl PartialOrd for Data {
    fn partial_cmp(&self, other: &Data) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Data {
    fn eq(&self, other: &Data) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Data {}

#[cfg(test)]
mod tests {
    use super::{by_printing, by_rounding};

    #[test]
    fn rounding_finds_the_decimal_that_printing_does() {
        let spread = (1e-3_f32.to_bits()..1e6_f32.to_bits()).step_by(4099).map(f32::from_bits);
        for float in spread.chain([0.1, -0.3, 1.5, 262_144.13, 524_288.25, 999_999.94]) {
            assert_eq!(by_rounding(float), Some(by_printing(float)), "{float}");
        }
    }
}
