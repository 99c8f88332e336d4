//! Changing a row in the text of its file, for editors.

use std::path::Path;

use uclass_asset::tools::TextFile;
use uclass_asset::{Data, FileError, FileExt, Values};
use uclass_core::{Objects, TypeInfo};

use super::{RowNames, csv};

/// One of a store's tables, for code that does not know its row type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TableInfo {
    /// The type of its rows, whose name is the table's.
    pub row: &'static TypeInfo,
    /// The type of a [`RowRef`](crate::RowRef) to one of those.
    pub reference: &'static TypeInfo,
}

/// What [`DataExt::edit_table_file`](crate::DataExt::edit_table_file) is to do with a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RowEdit {
    /// Adds it to the table's last file, with its defaults.
    Add,
    /// Takes it out.
    Remove,
    /// Gives the member of that name a value.
    Set(String, Data),
}

pub(crate) fn edit_file(
    objects: &mut Objects,
    (ty, names): (&'static TypeInfo, &RowNames),
    row: &str,
    edit: &RowEdit,
) -> Result<(String, Vec<u8>), FileError> {
    let position = names.position(row);
    let path = names.file_at(position.unwrap_or(usize::MAX));
    let refuse = |reason: String| Err(FileError::about(path, reason));
    let row = match (position, edit) {
        (Some(_), RowEdit::Add) => return refuse(format!("there is a row `{row}` already")),
        (None, RowEdit::Add) if row.is_empty() || row.trim() != row || row.starts_with('#') => {
            return refuse(
                "a row's name cannot be empty, start with `#` or have spaces around".into(),
            );
        }
        (None, RowEdit::Add) => row,
        (None, _) => return refuse(names.missing(row)),
        (Some(at), _) => &names.in_order[at],
    };
    let file = TextFile::read(objects, path)?;
    let is_toml = Path::new(path).extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
    let mut text = match edit {
        _ if !is_toml => csv::edit(&file, ty, row, edit)?,
        RowEdit::Add => file.with_value(row, None, Some(&Data::Table(Values::new())))?,
        RowEdit::Remove => file.with_value(row, None, None)?,
        RowEdit::Set(member, value) => file.with_value(row, Some(member), Some(value))?,
    };
    if text.trim().is_empty() {
        // An empty file counts as half written.
        text = "# No rows.\n".into();
    }
    let old = objects.file_source().read(path).map_err(|error| FileError::about(path, error))?;
    Ok((path.into(), encode_like(&old, &text)))
}

/// A spreadsheet goes by the byte order mark, so that stays.
fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = || format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked().into(),
        _ => text.into(),
    }
}
