//! From lines to an outline.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use uclass_asset::{FileError, MAX_OBJECT_DEPTH, ObjectEntry};

use super::Faults;
use super::line::{Assignment, Line, attributes};
use super::outline::{Block, Id, Outline, ROOT, name_order};
use super::references::short_name;
use crate::encoding;
use crate::excerpt::excerpt;

/// The blocks that only hold the file's objects.
const CONTAINERS: [&str; 3] = ["Map", "Level", "ActorList"];
const CUSTOM: &str = "CustomProperties";
/// The key for lines that a later one overrules.
const OVERRULED: &str = "Overruled lines";

pub(super) fn parse<'a>(text: &'a str, faults: &mut Faults<'_>) -> Result<Outline<'a>, FileError> {
    let lines = || encoding::raw_lines(text).map(|(number, text)| Line { number, text });
    let ended = lines().filter_map(Line::end).chain(["Actor", "Object", "Brush", "Polygon"]);
    let kinds = ended.chain(CONTAINERS).map(str::to_ascii_lowercase).collect();
    let mut parser =
        Parser { outline: Outline::new(), open: Vec::new(), verbatim: Vec::new(), kinds, faults };

    let mut last = None;
    for line in lines().filter(|line| !line.content().is_empty()) {
        parser.line(line).map_err(|reason| parser.faults.fatal(line, reason))?;
        last = Some(line);
    }
    let Parser { mut outline, open, faults, .. } = parser;
    if let (Some(Open { kind, line, .. }), Some(last)) = (open.last(), last) {
        let (begin, number) = (excerpt(line.content()), line.number);
        let reason = format!("the file ends before the `End {kind}` for {begin} on line {number}");
        return Err(faults.fatal(last, reason));
    }
    if outline.blocks[ROOT].line.number == 0 {
        let reason = "the file is empty: T3D starts with `Begin Map` or `Begin Object`";
        return Err(faults.fatal(Line { number: 1, text: "" }, reason));
    }
    give_valid_names(&mut outline);
    outline.blocks.iter_mut().for_each(|block| sort_assignments(block, faults));
    Ok(outline)
}

struct Parser<'a, 'f, 'n> {
    outline: Outline<'a>,
    open: Vec<Open<'a>>,
    /// The lines so far of a block that is no object, such as a brush.
    verbatim: Vec<&'a str>,
    /// The kinds of block, in lower case. Any other `Begin Play Delay=2` is a property.
    kinds: HashSet<String>,
    faults: &'f mut Faults<'n>,
}

struct Open<'a> {
    kind: &'a str,
    line: Line<'a>,
    /// `None` for a block that is kept verbatim.
    block: Option<Id>,
}

impl<'a> Parser<'a, '_, '_> {
    /// An error is one after which the structure is unknown.
    fn line(&mut self, line: Line<'a>) -> Result<(), String> {
        let is_block = |(kind, rest): &(&str, &str)| {
            !rest.contains('=') || self.kinds.contains(&kind.to_ascii_lowercase())
        };
        if let Some((kind, rest)) = line.begin().filter(is_block) {
            return self.begin(line, kind, rest);
        }
        if let Some(kind) = line.end() {
            return self.end(line, kind);
        }
        let content = line.content();
        match self.open.last().map(|open| open.block) {
            Some(None) => self.verbatim.push(content),
            _ if content.starts_with("//") || content.starts_with(';') => {}
            None => {
                let expected = "`Begin Map`, `Begin Actor` or `Begin Object`";
                return Err(format!("expected {expected}, found {}", excerpt(content)));
            }
            Some(Some(id)) => {
                let block = &mut self.outline.blocks[id];
                if let Some(rest) = line.after(CUSTOM) {
                    block.keep_lines(CUSTOM, [rest]);
                    return Ok(());
                }
                match Assignment::parse(line) {
                    Ok(assignment) => block.assignments.push(assignment),
                    Err(reason) => self.faults.error(line, reason),
                }
            }
        }
        Ok(())
    }

    fn begin(&mut self, line: Line<'a>, kind: &'a str, rest: &'a str) -> Result<(), String> {
        // A map and a level lie around the objects, and a brush's three blocks inside them.
        if self.open.len() == MAX_OBJECT_DEPTH + 5 {
            return Err(too_deep());
        }
        if self.open.is_empty() && self.outline.blocks[ROOT].line.number == 0 {
            self.outline.blocks[ROOT].line = line;
        }
        let is = |name: &str| kind.eq_ignore_ascii_case(name);
        let container = CONTAINERS.into_iter().find(|kind| is(kind));
        let block = match (self.open.last().map_or(Some(ROOT), |open| open.block), container) {
            (Some(ROOT), Some(container)) => Some(self.container(line, container, rest)?),
            (Some(ROOT), _) if is("Actor") => Some(self.object(line, ROOT, true, rest)?),
            (Some(outer), _) if is("Object") => Some(self.object(line, outer, false, rest)?),
            _ if is("Actor") => return Err(self.unclosed("`Begin Actor`")),
            _ => None,
        };
        if block.is_none() {
            self.verbatim.push(line.content());
        }
        self.open.push(Open { kind, line, block });
        Ok(())
    }

    fn end(&mut self, line: Line<'a>, kind: &str) -> Result<(), String> {
        let Some(closed) = self.open.pop_if(|open| open.kind.eq_ignore_ascii_case(kind)) else {
            return Err(self.unclosed(&excerpt(line.content()).to_string()));
        };
        if closed.block.is_none() {
            self.verbatim.push(line.content());
            if let Some(owner) = self.open.last().map_or(Some(ROOT), |open| open.block) {
                // Every level ends with an empty `Surface` block, which says nothing.
                if self.verbatim.len() > 2 || self.verbatim[0].split_whitespace().count() > 2 {
                    let key = format!("Begin {}", closed.kind);
                    self.outline.blocks[owner].keep_lines(&key, self.verbatim.iter().copied());
                }
                self.verbatim.clear();
            }
        }
        Ok(())
    }

    fn unclosed(&self, found: &str) -> String {
        match self.open.last() {
            Some(Open { kind, line, .. }) => {
                format!(
                    "expected `End {kind}` for the block on line {}, found {found}",
                    line.number
                )
            }
            None => format!("{found} ends no block"),
        }
    }

    fn container(&mut self, line: Line<'a>, kind: &str, rest: &'a str) -> Result<Id, String> {
        let attributes = attributes(rest)?;
        self.outline.has_container = true;
        self.outline.homes.note_container(kind, &attributes);
        self.keep_attributes(ROOT, &format!("Begin {kind}"), line, attributes);
        Ok(ROOT)
    }

    fn object(
        &mut self,
        line: Line<'a>,
        outer: Id,
        is_actor: bool,
        rest: &'a str,
    ) -> Result<Id, String> {
        if self.outline.outwards(outer).count() == MAX_OBJECT_DEPTH {
            return Err(too_deep());
        }
        let mut attributes = attributes(rest)?;
        let mut take = |name: &str| {
            let at = attributes.iter().position(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(attributes.remove(at).1).filter(|value| !value.is_empty())
        };
        let (name, written_class) = (take("Name").unwrap_or_default(), take("Class"));
        if outer == ROOT {
            self.outline.homes.note_object(&attributes);
        }
        let id = match self.outline.child(outer, &name) {
            None => {
                let entry = ObjectEntry::new(name);
                let block =
                    Block { line, outer, is_actor, written_class, entry, ..Block::default() };
                self.outline.add(block)
            }
            Some(id) => {
                let first = &self.outline.blocks[id];
                let is_same = |class: Cow<'_, str>| {
                    first.assignments.is_empty() && first.written_class == Some(class)
                };
                if is_actor || first.is_actor || !written_class.is_none_or(is_same) {
                    let (name, first) = (excerpt(&name), first.line.number);
                    self.faults.error(line, format!("{name} is declared on line {first} already"));
                }
                id
            }
        };
        self.keep_attributes(id, self.outline.blocks[id].header_key(), line, attributes);
        Ok(id)
    }

    fn keep_attributes(&mut self, id: Id, key: &str, line: Line<'a>, all: Vec<(&str, Cow<str>)>) {
        let block = &mut self.outline.blocks[id];
        let refused = all.iter().filter(|(name, value)| !block.keep_attribute(key, name, value));
        if refused.count() > 0 {
            block.keep_lines(OVERRULED, [line.content()]);
        }
    }
}

fn too_deep() -> String {
    format!("blocks nest too deep; a file's objects may lie {MAX_OBJECT_DEPTH} deep")
}

/// Names the objects that have no name, or one that a store refuses.
fn give_valid_names(outline: &mut Outline<'_>) {
    let mut numbers = HashMap::<String, usize>::new();
    for id in ROOT + 1..outline.blocks.len() {
        let block = &mut outline.blocks[id];
        let (outer, name) = (block.outer, block.entry.name.clone());
        let stem = match name.as_str() {
            "" => short_name(block.written_class.as_deref().unwrap_or("Object")),
            name => name,
        };
        let mut stem = stem.replace('/', "_");
        if let Some(rest) = stem.strip_prefix("Default_").filter(|rest| rest.starts_with('_')) {
            stem = format!("Default-{}", rest.trim_start_matches('_'));
        }
        if stem == name && !name.is_empty() {
            continue;
        }
        if !name.is_empty() {
            block.keep_attribute(block.header_key(), "Name", &name);
        }
        let number = numbers.entry(stem.to_lowercase()).or_default();
        outline.blocks[id].entry.name = loop {
            let name = format!("{stem}_{number}");
            *number += 1;
            if outline.child(outer, &name).is_none() {
                break name;
            }
        };
        outline.index_name(id);
    }
}

/// Brings each property's lines together. Of two for one place the last counts, as in Unreal.
fn sort_assignments(block: &mut Block<'_>, faults: &mut Faults<'_>) {
    fn order(a: &Assignment<'_>, b: &Assignment<'_>) -> Ordering {
        name_order(a.name, b.name).then(a.index.unwrap_or(0).cmp(&b.index.unwrap_or(0)))
    }
    let mut overruled = Vec::new();
    block.assignments.sort_by(order);
    block.assignments.dedup_by(|later, earlier| {
        let is_repeat = order(later, earlier).is_eq();
        if is_repeat {
            let (name, number) = (excerpt(later.name), later.line.number);
            faults
                .warn(earlier.line, format!("{name} is set again on line {number}, which counts"));
            overruled.push(std::mem::replace(earlier, *later).line.content());
        }
        is_repeat
    });
    if !overruled.is_empty() {
        block.keep_lines(OVERRULED, overruled);
    }
}
