//! The rows of one file, between its text and their type.

use std::fmt::Write;

use uclass_asset::tools::{Key, TextFile};
use uclass_asset::{Data, Diagnostic, FileError, MAX_LOADED_OBJECTS, Severity};
use uclass_core::extend::OwnedValue;
use uclass_core::{Kind, Objects, PropertyInfo, TypeInfo};

use super::csv;

/// The key or column with a row's former names, unless the row has a member that is called so.
pub(super) const ALIASES: &str = "aliases";

/// How many faults of one file are listed. Finding a fault's line takes a pass over the text.
pub(super) const MOST_FAULTS: usize = 200;

pub(crate) struct Rows<'a> {
    file: &'a TextFile,
    /// Each row's name and aliases.
    pub(super) names: Vec<(String, Vec<String>)>,
    pub(super) values: Vec<Data>,
    pub(super) faults: Vec<Diagnostic>,
    pub(super) places: Places<'a>,
}

/// What it takes to point a fault at its place.
pub(super) enum Places<'a> {
    /// The key of each row.
    Toml(Vec<String>),
    Csv(csv::Grid<'a>),
}

impl<'a> Rows<'a> {
    /// Parses a file. It fails only if that leaves the names of the rows unknown.
    pub(crate) fn read(file: &'a TextFile, row: &'static TypeInfo) -> Result<Rows<'a>, FileError> {
        let refuse = |reason: String| Err(FileError::about(file.path(), reason));
        let Kind::Struct(members) = row.kind() else {
            return refuse(format!("a table's rows must be structs, and `{row:?}` is none"));
        };
        let extension = file.path().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let rows = match &*extension {
            _ if file.text().trim().is_empty() && extension == "toml" => {
                return refuse("the file is empty; a table without rows needs a comment".into());
            }
            "toml" => Rows::from_toml(file, members)?,
            "csv" | "tsv" | "txt" => csv::read(file, row)?,
            _ => {
                return refuse(
                    "a table's file must end in `.csv`, `.tsv`, `.txt` or `.toml`".into(),
                );
            }
        };
        match rows.values.len() > MAX_LOADED_OBJECTS {
            true => refuse(format!("the table has more than {MAX_LOADED_OBJECTS} rows")),
            false => Ok(rows),
        }
    }

    pub(super) fn new(file: &'a TextFile, places: Places<'a>) -> Rows<'a> {
        Rows { file, names: Vec::new(), values: Vec::new(), faults: Vec::new(), places }
    }

    fn from_toml(file: &'a TextFile, members: &[PropertyInfo]) -> Result<Rows<'a>, FileError> {
        let (names, values): (Vec<_>, Vec<_>) = file.to_values()?.into_iter().unzip();
        let mut rows = Rows::new(file, Places::Toml(names.clone()));
        let has_aliases = members.iter().all(|member| member.name() != ALIASES);
        for (at, (name, mut value)) in names.into_iter().zip(values).enumerate() {
            let aliases = match &mut value {
                Data::Table(values) if has_aliases => values.remove(ALIASES),
                _ => None,
            };
            let aliases = texts(aliases).unwrap_or_else(|| {
                rows.report_at(at, &[Key::Name(ALIASES.into())], "expected a list of names".into());
                Vec::new()
            });
            if name.is_empty() {
                rows.report(at, "a row needs a name".into());
            }
            rows.names.push((name, aliases));
            rows.values.push(value);
        }
        Ok(rows)
    }

    pub(super) fn path(&self) -> &str {
        self.file.path()
    }

    /// Notes a fault of a whole row.
    pub(super) fn report(&mut self, row: usize, message: String) {
        self.report_at(row, &[], message);
    }

    /// Notes a fault in what `keys` lead to inside a row.
    pub(super) fn report_at(&mut self, row: usize, keys: &[Key], message: String) {
        if self.faults.len() >= MOST_FAULTS {
            return;
        }
        self.faults.push(match &self.places {
            Places::Csv(grid) => grid.fault_in_row(row, keys, &message),
            Places::Toml(names) => {
                let keys = [&[Key::Name(names[row].clone())], keys].concat();
                let message = format!("`{}`: {message}", spell(&keys));
                Diagnostic::new(Severity::Error, self.path(), message).at(keys)
            }
        });
    }

    /// Makes the rows, as a value of the type `list`, or adds all that is wrong with them to `faults`.
    pub(crate) fn decode(
        mut self,
        objects: &Objects,
        list: &'static TypeInfo,
        faults: &mut Vec<Diagnostic>,
    ) -> Option<OwnedValue> {
        let decoded = Data::List(std::mem::take(&mut self.values)).to_plain_value(objects, list);
        let decoded = decoded.map_err(|misfits| {
            for (keys, message) in misfits {
                match keys.split_first() {
                    Some((&Key::Index(row), inside)) => self.report_at(row, inside, message),
                    _ => self.faults.push(Diagnostic::new(Severity::Error, self.path(), message)),
                }
            }
        });
        if let Places::Toml(_) = self.places {
            self.faults = self.file.locate(self.faults);
        }
        self.faults.sort_by_key(Diagnostic::position);
        faults.append(&mut self.faults);
        decoded.ok()
    }
}

/// The strings of a list that may be missing, unless it is something else.
pub(super) fn texts(list: Option<Data>) -> Option<Vec<String>> {
    match list {
        None => Some(Vec::new()),
        Some(Data::List(items)) => items.iter().map(|item| item.as_str().map(Into::into)).collect(),
        Some(_) => None,
    }
}

/// `loot`, 2, `count` as `loot[2].count`.
pub(super) fn spell(keys: &[Key]) -> String {
    let mut path = String::new();
    for key in keys {
        _ = match key {
            Key::Name(name) => write!(path, "{}{name}", if path.is_empty() { "" } else { "." }),
            Key::Index(at) => write!(path, "[{at}]"),
        };
    }
    path
}
