//! From lines to an outline.
//!
//! A line that makes no sense is kept as text, with a warning. Only a file that is not T3D, is cut
//! short or nests too deep is refused.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use uclass_asset::{FileError, MAX_OBJECT_DEPTH, ObjectEntry};

use super::Faults;
use super::line::{Assignment, Attribute, Line, attributes};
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
    fn line(&mut self, line: Line<'a>) -> Result<(), String> {
        let is_block = |(kind, rest): &(&str, &str)| {
            !rest.contains('=') || self.kinds.contains(&kind.to_ascii_lowercase())
        };
        if let Some((kind, rest)) = line.begin().filter(is_block) {
            return self.begin(line, kind, rest);
        }
        if let Some(kind) = line.end().filter(|_| self.has_begun()) {
            self.end(line, kind);
            return Ok(());
        }
        let content = line.content();
        match self.open.last().map(|open| open.block) {
            Some(None) => self.verbatim.push(content),
            _ if content.starts_with("//") || content.starts_with(';') => {}
            None if self.has_begun() => self.keep_unread(ROOT, line, "this is in no block"),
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
                    Err(reason) => self.keep_unread(id, line, &reason),
                }
            }
        }
        Ok(())
    }

    fn has_begun(&self) -> bool {
        self.outline.blocks[ROOT].line.number > 0
    }

    fn keep_unread(&mut self, id: Id, line: Line<'a>, reason: &str) {
        self.outline.blocks[id].keep_unread(line, reason, self.faults);
    }

    /// The block that lines belong to now, or `None` inside one that is kept verbatim.
    fn current(&self) -> Option<Id> {
        self.open.last().map_or(Some(ROOT), |open| open.block)
    }

    fn begin(&mut self, line: Line<'a>, kind: &'a str, rest: &'a str) -> Result<(), String> {
        // A map and a level lie around the objects, and a brush's three blocks inside them.
        if self.open.len() == MAX_OBJECT_DEPTH + 5 {
            return Err(too_deep());
        }
        if !self.has_begun() {
            self.outline.blocks[ROOT].line = line;
        }
        let is = |name: &str| kind.eq_ignore_ascii_case(name);
        // Actors do not nest.
        while is("Actor") && self.current() != Some(ROOT) {
            self.close_early(line);
        }
        let block = match (self.current(), CONTAINERS.into_iter().find(|kind| is(kind))) {
            (Some(ROOT), Some(container)) => Some(self.container(line, container, rest)),
            (Some(outer), _) if is("Actor") || is("Object") => {
                Some(self.object(line, outer, is("Actor"), rest)?)
            }
            _ => None,
        };
        if block.is_none() {
            self.verbatim.push(line.content());
        }
        self.open.push(Open { kind, line, block });
        Ok(())
    }

    fn end(&mut self, line: Line<'a>, kind: &str) {
        let Some(at) = self.open.iter().rposition(|open| open.kind.eq_ignore_ascii_case(kind))
        else {
            let id = self.open.iter().rev().find_map(|open| open.block).unwrap_or(ROOT);
            return self.keep_unread(id, line, "it ends no block");
        };
        while self.open.len() > at + 1 {
            self.close_early(line);
        }
        self.close(Some(line));
    }

    /// Closes the innermost block, whose `End` line is missing before `next`.
    fn close_early(&mut self, next: Line<'a>) {
        if let Some(Open { kind, line, .. }) = self.open.last() {
            let reason =
                format!("this has no `End {kind}`, so it ends before line {}", next.number);
            self.faults.warn(*line, reason);
        }
        self.close(None);
    }

    fn close(&mut self, end: Option<Line<'a>>) {
        let Some(Open { kind, line, block: None }) = self.open.pop() else { return };
        // Every level ends with an empty `Surface` block, which says nothing.
        let is_empty = self.verbatim.len() == 1 && line.content().split_whitespace().count() == 2;
        self.verbatim.extend(end.map(Line::content));
        if let Some(owner) = self.current() {
            let lines = std::mem::take(&mut self.verbatim);
            if !is_empty {
                self.outline.blocks[owner].keep_lines(&format!("Begin {kind}"), lines);
            }
        }
    }

    fn container(&mut self, line: Line<'a>, kind: &str, rest: &'a str) -> Id {
        let (attributes, fault) = attributes(rest);
        self.outline.has_container = true;
        self.outline.homes.note_container(kind, &attributes);
        self.keep_attributes(ROOT, &format!("Begin {kind}"), line, attributes, fault);
        ROOT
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
        let (mut attributes, fault) = attributes(rest);
        let mut take = |name: &str| {
            let at = attributes.iter().position(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(attributes.remove(at).1).filter(|value| !value.is_empty())
        };
        let (name, written_class) = (take("Name").unwrap_or_default(), take("Class"));
        if outer == ROOT {
            self.outline.homes.note_object(&attributes);
        }
        let mut block = Block { line, outer, is_actor, written_class, ..Block::default() };
        let id = match self.outline.child(outer, &name) {
            None => self.outline.add(Block { entry: ObjectEntry::new(name), ..block }),
            Some(first) if defines(&block, &self.outline.blocks[first]) => first,
            Some(first) => {
                let (shown, first) = (excerpt(&name), self.outline.blocks[first].line.number);
                let reason = format!("line {first} has the name {shown} too, so this gets another");
                self.faults.warn(line, reason);
                block.keep_attribute(block.header_key(), "Name", &name);
                self.outline.add(block)
            }
        };
        self.keep_attributes(id, self.outline.blocks[id].header_key(), line, attributes, fault);
        Ok(id)
    }

    /// `fault` says why the line has more than `read`.
    fn keep_attributes(
        &mut self,
        id: Id,
        key: &str,
        line: Line<'a>,
        read: Vec<Attribute<'_>>,
        fault: Option<String>,
    ) {
        let block = &mut self.outline.blocks[id];
        let refused = read.iter().filter(|(name, value)| !block.keep_attribute(key, name, value));
        if refused.count() > 0 {
            block.keep_lines(OVERRULED, [line.content()]);
        }
        if let Some(reason) = fault {
            self.keep_unread(id, line, &reason);
        }
    }
}

/// Whether `later` gives the values of the object that its namesake `first` declared.
fn defines(later: &Block<'_>, first: &Block<'_>) -> bool {
    let is_repeat = first.assignments.is_empty() && first.written_class == later.written_class;
    !later.is_actor && !first.is_actor && (later.written_class.is_none() || is_repeat)
}

fn too_deep() -> String {
    format!("blocks nest too deep; a file's objects may lie {MAX_OBJECT_DEPTH} deep")
}

/// Names the objects that have no name of their own, or one that a store refuses.
fn give_valid_names(outline: &mut Outline<'_>) {
    let mut numbers = HashMap::<String, usize>::new();
    for id in ROOT + 1..outline.blocks.len() {
        let block = &mut outline.blocks[id];
        let (outer, name) = (block.outer, block.entry.name.clone());
        let stem = match name.as_str() {
            "" if let Some(taken) = block.attribute("Name").filter(|name| !name.is_empty()) => {
                taken
            }
            "" if let Some(class) = &block.written_class => short_name(class),
            "" if block.is_actor => "Actor",
            "" => "Object",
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
