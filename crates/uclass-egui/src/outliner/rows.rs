//! Flattening a tree of objects into rows.

use std::collections::HashSet;
use std::fmt::Write;

use uclass_core::{Obj, Objects};

use crate::placeholder::{class_name, contents};
use crate::search::Search;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) object: Obj,
    pub(super) depth: u32,
    /// False for an outer that is only listed for what is inside it.
    pub(super) is_match: bool,
}

/// Lists what is inside `root`: the unfolded part, or else each match with its outers. Returns how
/// many objects that looked at.
pub(super) fn list(
    rows: &mut Vec<Row>,
    objects: &Objects,
    root: Obj,
    unfolded: &HashSet<Obj>,
    search: &Search,
) -> usize {
    rows.clear();
    let (mut visited, mut text) = (0, String::new());
    let mut outers = vec![contents(objects, root)];
    while let Some(siblings) = outers.last_mut() {
        let Some(object) = siblings.next() else {
            outers.pop();
            // An outer that is still the last row holds no match.
            rows.pop_if(|row| !row.is_match && row.depth as usize + 1 == outers.len());
            continue;
        };
        visited += 1;
        let is_match = search.is_empty() || {
            text.clear();
            let name = objects.name(object).unwrap_or_default();
            _ = write!(text, "{name} {}", class_name(objects, object));
            search.matches(&mut text)
        };
        rows.push(Row { object, depth: outers.len() as u32 - 1, is_match });
        if !search.is_empty() || unfolded.contains(&object) {
            outers.push(contents(objects, object));
        }
    }
    visited
}
