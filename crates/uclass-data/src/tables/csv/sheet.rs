//! From the text of a CSV file to its cells, with their places.

use std::cmp::Reverse;
use std::ops::Range;

use uclass_asset::tools::TextFile;
use uclass_asset::{Diagnostic, FileError, Severity};

use super::columns::{NAME_HEADINGS, fold};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the headings may be, below a title and notes.
const MOST_ROWS_ABOVE: usize = 32;

/// The rows from the headings on, without those that are blank or are comments.
pub(super) struct Sheet<'a> {
    pub(super) file: &'a TextFile,
    pub(super) delimiter: u8,
    pub(super) headings: Row,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    /// As a spreadsheet counts, for which a cell with line breaks is in one row.
    pub(super) number: usize,
    /// Where in the text its first cell starts.
    pub(super) start: usize,
    /// Those that are not empty.
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Cell {
    pub(super) column: usize,
    pub(super) text: String,
    span: Range<usize>,
    quotes: Quotes,
}

#[derive(Clone, Copy, PartialEq)]
enum Quotes {
    None,
    Whole,
    /// The first is not closed, or not at the cell's end. The `csv` crate lets that pass.
    Broken,
}

impl Row {
    pub(super) fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }

    fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| cell.text.trim().is_empty())
    }

    /// Pasting from Markdown brings its fence along.
    fn is_comment(&self) -> bool {
        let starts_one =
            |text: &str| text == "#" || text.starts_with("# ") || text.starts_with("```");
        self.cell(0).is_some_and(|cell| starts_one(&cell.text))
    }

    fn names_rows(&self) -> bool {
        self.cells.iter().any(|cell| NAME_HEADINGS.contains(&&*fold(&cell.text)))
    }
}

impl<'a> Sheet<'a> {
    /// The delimiter is the one that first gives several cells, of which one heads the names of the rows.
    pub(super) fn read(file: &'a TextFile) -> Result<Sheet<'a>, FileError> {
        let candidates = DELIMITERS.into_iter().rev().filter_map(|delimiter| {
            let top = Vec::from_iter(rows(file.text(), delimiter).take(MOST_ROWS_ABOVE));
            let wide = top.iter().position(|row| row.names_rows() && row.cells.len() > 1);
            let at = wide.or_else(|| top.iter().position(Row::names_rows))?;
            Some(((wide.is_some(), Reverse(top[at].number), top[at].cells.len()), delimiter, at))
        });
        let (_, delimiter, above) = candidates.max_by_key(|&(rank, ..)| rank).ok_or_else(|| {
            let fault = "no column has the names of the rows; head one `row`, `id` or `name`";
            FileError::about(file.path(), fault)
        })?;
        let mut all = rows(file.text(), delimiter).skip(above);
        let headings = all.next().expect("the headings have been found");
        let mut sheet = Sheet { file, delimiter, headings, rows: all.collect() };
        sheet.check_quotes()?;
        sheet.rows.retain(|row| !row.is_blank() && !row.is_comment());
        if sheet.is_padded() {
            let cells = sheet.rows.iter_mut().flat_map(|row| &mut row.cells);
            let bare = cells.filter(|cell| cell.quotes == Quotes::None);
            bare.for_each(|cell| cell.text = cell.text.trim().into());
        }
        Ok(sheet)
    }

    /// Whether it was typed with a space after each delimiter, which is then no part of a text.
    pub(super) fn is_padded(&self) -> bool {
        let later = &self.headings.cells[1..];
        !later.is_empty() && later.iter().all(|cell| cell.text.starts_with(' '))
    }

    /// After such a fault the cells may be cut in the wrong places, so it is reported alone.
    fn check_quotes(&self) -> Result<(), FileError> {
        let is_padded = self.is_padded();
        for row in std::iter::once(&self.headings).chain(&self.rows) {
            for cell in &row.cells {
                let fault = match cell.quotes {
                    Quotes::Broken => {
                        "the cell starts with a quote, but does not end with the next; inside \
                         quotes, a quote is written twice"
                    }
                    Quotes::None if is_padded && cell.text.trim_start().starts_with('"') => {
                        "a quote counts only right after the delimiter; delete the space before it"
                    }
                    _ => continue,
                };
                return Err(FileError::new(vec![self.fault(row, cell.column, fault)]));
            }
        }
        Ok(())
    }

    /// A fault that names the cell as a spreadsheet does, and shows its line.
    pub(super) fn fault(&self, row: &Row, column: usize, message: &str) -> Diagnostic {
        self.diagnostic(Severity::Error, row, column, message)
    }

    pub(super) fn diagnostic(
        &self,
        severity: Severity,
        row: &Row,
        column: usize,
        message: &str,
    ) -> Diagnostic {
        let heading = self.headings.cell(column).filter(|_| row.number != self.headings.number);
        let heading = heading.map(|cell| format!(" (`{}`)", cell.text.trim())).unwrap_or_default();
        let message = format!("row {}, column {}{heading}: {message}", row.number, letters(column));
        let span = row.cell(column).unwrap_or(&row.cells[0]).span.clone();
        let text = self.file.text();
        let start = text[..span.start].rfind(['\r', '\n']).map_or(0, |end| end + 1);
        let line = text[start..].split(['\r', '\n']).next().unwrap_or_default();
        Diagnostic::new(severity, self.file.path(), message).on_line(
            1 + line_ends(&text[..start]),
            line,
            span.start - start..span.end - start,
        )
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ::csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let (mut at, mut number) = (0, 1);
    // Valid text that is cut at ASCII gives no error.
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(move |record| {
        let rest = text.get(at..).unwrap_or_default();
        let gap = &rest[..rest.len() - rest.trim_start_matches(['\r', '\n']).len()];
        (at, number) = (at + gap.len(), number + line_ends(gap));
        let (row_start, mut cells) = (at, Vec::new());
        for (column, content) in record.iter().enumerate() {
            let start = text.ceil_char_boundary(at + usize::from(column > 0));
            let (quotes, length) = spelling(&text[start..], content);
            at = text.floor_char_boundary(start + length);
            if !content.is_empty() || quotes == Quotes::Broken {
                let text = content.replace("\r\n", "\n");
                cells.push(Cell { column, text, span: start..at, quotes });
            }
        }
        Row { number, start: row_start, cells }
    })
}

/// How the cell with that content is written at the start of `text`, and in how many bytes.
fn spelling(text: &str, content: &str) -> (Quotes, usize) {
    if !text.starts_with('"') {
        return (Quotes::None, content.len());
    }
    let quoted = format!("\"{}\"", content.replace('"', "\"\""));
    (if text.starts_with(&quoted) { Quotes::Whole } else { Quotes::Broken }, quoted.len())
}

fn line_ends(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

/// 0 is `A`, and 26 is `AA`.
pub(super) fn letters(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
