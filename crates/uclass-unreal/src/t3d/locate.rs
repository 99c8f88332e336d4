//! Giving the faults that a load finds their lines in the T3D text.

use uclass_asset::Diagnostic;
use uclass_asset::tools::Key;

use super::outline::{Outline, ROOT};
use super::{Faults, Line, parse};

/// It parses the text again, which costs less than to keep a line for every value.
pub(super) fn locate(text: &str, faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let outline = parse::parse(text, &mut Faults::new("")).expect("the text has been imported");
    faults.into_iter().map(|fault| line_at(&outline, fault.keys()).mark(fault)).collect()
}

/// The value's line if that can be told, and otherwise its object's first.
fn line_at<'a>(outline: &Outline<'a>, keys: &[Key]) -> Line<'a> {
    let names =
        keys.iter().map_while(|key| if let Key::Name(name) = key { Some(&**name) } else { None });
    let mut names = names.skip_while(|&name| name == "root");
    let mut id = ROOT;
    while let (Some(keyword), Some(name)) = (names.next(), names.next()) {
        match (keyword, outline.child(id, name)) {
            ("objects" | "subobjects", Some(inner)) => id = inner,
            ("values", _) if let Some(line) = outline.blocks[id].first_line_of(name) => {
                return line;
            }
            _ => break,
        }
    }
    outline.blocks[id].line
}
