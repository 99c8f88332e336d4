//! Tables as spreadsheets save them.
//!
//! `sheet` cuts the text into cells, `columns` matches the headings to the row's type, and `cells`
//! makes each cell the data that a TOML table would hold. From there both formats are read alike.

mod cells;
mod columns;
mod edit;
mod numbers;
mod sheet;

use uclass_asset::tools::{Key, TextFile};
use uclass_asset::{Data, Diagnostic, FileError};
use uclass_core::TypeInfo;

use super::rows::{MOST_FAULTS, Places, Rows, spell, texts};
use columns::{Column, Columns, fold};
pub(super) use edit::edit;
use numbers::Convention;
use sheet::{Row, Sheet};

/// What a spreadsheet calls the last row when it sums up the others.
const TOTALS: [&str; 8] =
    ["total", "totals", "grandtotal", "sum", "summe", "gesamt", "ergebnis", "totale"];

/// A sheet whose headings are understood.
pub(super) struct Grid<'a> {
    sheet: Sheet<'a>,
    columns: Columns,
    numbers: Convention,
}

pub(super) fn read<'a>(file: &'a TextFile, ty: &'static TypeInfo) -> Result<Rows<'a>, FileError> {
    let mut faults = Vec::new();
    let grid = Grid::read(file, ty, &mut faults)?;
    let read_row = |row| {
        let report = &mut |column, fault: &str| {
            faults
                .extend((faults.len() < MOST_FAULTS).then(|| grid.sheet.fault(row, column, fault)));
        };
        (grid.names(row, report), grid.values(row, report))
    };
    let (names, values) = grid.sheet.rows.iter().map(read_row).unzip();
    let mut rows = Rows::new(file, Places::Csv(grid));
    (rows.names, rows.values, rows.faults) = (names, values, faults);
    if let Some((name, _)) = rows.names.last().filter(|(name, _)| TOTALS.contains(&&*fold(name))) {
        let fault =
            format!("this may be a row of sums; if so write `# {name}`, and if not move it up");
        rows.report(rows.names.len() - 1, fault);
    }
    Ok(rows)
}

/// Takes a fault in a column of the row at hand.
type Report<'r> = &'r mut dyn FnMut(usize, &str);

impl<'a> Grid<'a> {
    fn read(
        file: &'a TextFile,
        ty: &'static TypeInfo,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<Grid<'a>, FileError> {
        let sheet = Sheet::read(file)?;
        let columns = Columns::read(&sheet, ty, faults);
        let mut numbers = Convention::new(sheet.delimiter);
        for column in columns.members.iter().filter(|column| cells::is_number(column.ty)) {
            let cells = sheet.rows.iter().filter_map(|row| row.cell(column.index));
            cells.for_each(|cell| numbers.learn(cell.text.trim()));
        }
        Ok(Grid { sheet, columns, numbers })
    }

    pub(super) fn fault_in_row(&self, row: usize, keys: &[Key], message: &str) -> Diagnostic {
        self.sheet.fault(&self.sheet.rows[row], self.columns.find(keys), message)
    }

    /// The row's name and its aliases.
    fn names(&self, row: &Row, report: Report<'_>) -> (String, Vec<String>) {
        let name = row.cell(self.columns.names).map_or("", |cell| cell.text.trim());
        if name.is_empty() {
            report(self.columns.names, "the row has no name; a row of notes starts with `# `");
        }
        let Some(cell) = self.columns.aliases.and_then(|column| row.cell(column)) else {
            return (name.into(), Vec::new());
        };
        let aliases = cells::read(&cell.text, TypeInfo::of::<Vec<String>>(), self.numbers);
        let aliases = aliases.ok().and_then(texts).unwrap_or_else(|| {
            report(cell.column, "expected a list of names");
            Vec::new()
        });
        (name.into(), aliases)
    }

    fn values(&self, row: &Row, report: Report<'_>) -> Data {
        let is_headed = |column| {
            self.sheet.headings.cell(column).is_some_and(|cell| !cell.text.trim().is_empty())
        };
        let mut stray = row.cells.iter().filter(|cell| !is_headed(cell.column));
        if let Some(cell) = stray.find(|cell| !cell.text.trim().is_empty()) {
            let delimiter = char::from(self.sheet.delimiter).escape_default();
            let fault = format!(
                "the column has no heading; give it one, or put an earlier cell that holds a \
                 `{delimiter}` in quotes"
            );
            report(cell.column, &fault);
        }
        let filled = self.columns.members.iter().filter_map(|column| {
            let data = cells::read(&row.cell(column.index)?.text, column.ty, self.numbers);
            Some((column, data.map_err(|fault| report(column.index, &fault)).ok()??))
        });
        assemble(&mut Vec::from_iter(filled), 0, report)
    }
}

/// Puts together the cells of one value, whose paths are in order and share their first `depth` keys.
fn assemble(cells: &mut [(&Column, Data)], depth: usize, report: Report<'_>) -> Data {
    if let [(column, data)] = cells
        && column.path.len() == depth
    {
        return std::mem::replace(data, Data::None);
    }
    let (mut members, mut elements) = (uclass_asset::Values::new(), Vec::new());
    for part in cells.chunk_by_mut(|(a, _), (b, _)| a.path[depth] == b.path[depth]) {
        let column = part[0].0;
        match &column.path[depth] {
            Key::Name(name) => _ = members.insert(name.clone(), assemble(part, depth + 1, report)),
            Key::Index(at) if *at == elements.len() => {
                elements.push(assemble(part, depth + 1, report));
            }
            Key::Index(_) => {
                let gap = spell(&[&column.path[..depth], &[Key::Index(elements.len())]].concat());
                report(column.index, &format!("`{gap}` comes before it, and has no value"));
                return Data::List(elements);
            }
        }
    }
    if elements.is_empty() { Data::Table(members) } else { Data::List(elements) }
}
