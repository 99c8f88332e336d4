//! Changing one row of a sheet, and leaving every other byte as it is.

use std::ops::Range;

use uclass_asset::tools::{Key, TextFile};
use uclass_asset::{Data, FileError};
use uclass_core::TypeInfo;

use super::Grid;
use super::sheet::Row;
use crate::RowEdit;

/// A part of the text, and what takes its place.
type Splice = (Range<usize>, String);

pub(in crate::tables) fn edit(
    file: &TextFile,
    ty: &'static TypeInfo,
    name: &str,
    edit: &RowEdit,
) -> Result<String, FileError> {
    let grid = Grid::read(file, ty, &mut Vec::new())?;
    let refusal = |reason: String| FileError::about(file.path(), reason);
    let row = || {
        let found = grid.sheet.rows.iter().find(|row| grid.names(row, &mut |_, _| ()).0 == name);
        found.ok_or_else(|| refusal(format!("the file no longer has the row `{name}`")))
    };
    let splices = match edit {
        RowEdit::Add => vec![grid.add(name)],
        RowEdit::Remove => vec![grid.remove(row()?)],
        RowEdit::Set(member, value) => grid.set(row()?, member, value).map_err(refusal)?,
    };
    let mut text = file.text().to_owned();
    splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    Ok(text)
}

impl Grid<'_> {
    fn add(&self, name: &str) -> Splice {
        let (sheet, text) = (&self.sheet, self.sheet.file.text());
        let mut cells = vec![String::new(); self.cells(&sheet.headings).len()];
        cells[self.columns.names] = self.quoted(name, self.columns.names);
        let end = self.span(sheet.rows.last().unwrap_or(&sheet.headings)).end;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        (end..end, format!("{newline}{}", self.join(&cells)))
    }

    /// With the line break before it, since the last row may have none after it.
    fn remove(&self, row: &Row) -> Splice {
        let before = &self.sheet.file.text()[..row.start];
        let newline = if before.ends_with("\r\n") { 2 } else { 1 };
        (row.start - newline..self.span(row).end, String::new())
    }

    /// In the order of the text.
    fn set(&self, row: &Row, member: &str, value: &Data) -> Result<Vec<Splice>, String> {
        let (key, mut splices) = (Key::Name(member.into()), Vec::new());
        let columns = self.columns.members.iter().filter(|column| column.path[0] == key);
        let mut new = Vec::from_iter(columns.map(|it| (it.index, part(value, &it.path[1..]))));
        if new.iter().any(|&(column, _)| column == self.columns.names) {
            return Err(format!("`{member}` is the name of the row"));
        } else if new.is_empty() {
            let (column, end) = (self.width(), self.span(&self.sheet.headings).end);
            let gaps = column + 1 - self.cells(&self.sheet.headings).len();
            let heading = self.join(&vec![String::new(); gaps + 1]) + &self.quoted(member, column);
            splices.push((end..end, heading));
            new.push((column, Some(value)));
        }
        let text = self.sheet.file.text();
        let mut cells = Vec::from_iter(self.cells(row).into_iter().map(|at| text[at].to_owned()));
        for (column, data) in new {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = self.quoted(&self.spell(data), column);
        }
        splices.push((self.span(row), self.join(&cells)));
        Ok(splices)
    }

    fn spell(&self, data: Option<&Data>) -> String {
        match data {
            None | Some(Data::None) => String::new(),
            Some(Data::Text(text)) => text.clone(),
            Some(Data::Bool(is_on)) => is_on.to_string().to_uppercase(),
            Some(&Data::Float(float)) => self.numbers.write(float),
            Some(data) => data.to_string(),
        }
    }

    fn quoted(&self, cell: &str, column: usize) -> String {
        let is_special =
            |c| matches!(c, '"' | '\r' | '\n') || c == char::from(self.sheet.delimiter);
        if cell.contains(is_special) || cell.trim() != cell {
            format!("\"{}\"", cell.replace('"', "\"\""))
        } else {
            let is_padded = column > 0 && self.sheet.is_padded();
            format!("{}{cell}", if is_padded { " " } else { "" })
        }
    }

    fn join(&self, cells: &[String]) -> String {
        cells.join(&char::from(self.sheet.delimiter).to_string())
    }

    /// The first column that no row has anything in, nor any after it.
    fn width(&self) -> usize {
        let last = self.sheet.rows.iter().filter_map(|row| Some(row.cells.last()?.column + 1));
        last.fold(self.cells(&self.sheet.headings).len(), usize::max)
    }

    fn span(&self, row: &Row) -> Range<usize> {
        row.start..self.cells(row).last().map_or(row.start, |cell| cell.end)
    }

    /// Where each cell is, also the empty ones. The sheet's quotes are known to be in order.
    fn cells(&self, row: &Row) -> Vec<Range<usize>> {
        let (text, mut cells) = (self.sheet.file.text().as_bytes(), Vec::new());
        let (mut start, mut is_quoted) = (row.start, false);
        for at in row.start..=text.len() {
            let byte = text.get(at).copied().unwrap_or(b'\n');
            if byte == b'"' && text[start] == b'"' {
                is_quoted = !is_quoted;
            } else if !is_quoted && [self.sheet.delimiter, b'\r', b'\n'].contains(&byte) {
                cells.push(start..at);
                start = at + 1;
                if byte != self.sheet.delimiter {
                    break;
                }
            }
        }
        cells
    }
}

fn part<'a>(value: &'a Data, path: &[Key]) -> Option<&'a Data> {
    path.iter().try_fold(value, |data, key| match (data, key) {
        (Data::Table(members), Key::Name(name)) => members.get(name),
        (Data::List(items), &Key::Index(at)) => items.get(at),
        _ => None,
    })
}
