//! What each heading stands for.

use std::cmp::Ordering;

use uclass_asset::tools::Key;
use uclass_asset::{Diagnostic, MAX_VALUE_DEPTH, Severity};
use uclass_core::extend::{did_you_mean, nearest_name};
use uclass_core::{Kind, PropertyInfo, TypeInfo};

use super::cells::content;
use super::sheet::{Sheet, letters};
use crate::tables::rows::{ALIASES, MOST_FAULTS, spell};

/// The [folded](fold) headings of the column with the names of the rows, the clearest first. Unreal
/// exports `---`.
pub(super) const NAME_HEADINGS: [&str; 6] = ["row", "rowname", "---", "id", "key", "name"];

pub(super) struct Columns {
    pub(super) names: usize,
    pub(super) aliases: Option<usize>,
    /// In the order of their paths, of which none starts with another.
    pub(super) members: Vec<Column>,
}

pub(super) struct Column {
    pub(super) index: usize,
    /// From the row to what the column sets.
    pub(super) path: Vec<Key>,
    pub(super) ty: &'static TypeInfo,
}

impl Columns {
    pub(super) fn read(
        sheet: &Sheet<'_>,
        row: &'static TypeInfo,
        faults: &mut Vec<Diagnostic>,
    ) -> Columns {
        let mut report = |severity, column, fault: &str| {
            // Warnings must not crowd out the errors.
            let listed = faults.iter().filter(|listed| listed.severity() == severity).count();
            let fault = || sheet.diagnostic(severity, &sheet.headings, column, fault);
            faults.extend((listed < MOST_FAULTS / 4).then(fault));
        };
        let headings = sheet.headings.cells.iter().map(|cell| (cell.column, cell.text.trim()));
        let headings = headings.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
        let rank = |text| NAME_HEADINGS.iter().position(|heading| *heading == fold(text));
        let ranked = headings.clone().filter_map(|(index, text)| Some((rank(text)?, index)));
        let names = ranked.min().map_or(0, |(_, index)| index);

        let (mut aliases, mut members, mut foreign) = (None, Vec::new(), Vec::new());
        for (index, heading) in headings {
            match resolve(row, heading) {
                Ok((path, ty)) => members.push(Column { index, path, ty }),
                Err(_) if index == names => {}
                Err(_) if fold(heading) == ALIASES && aliases.is_none() => aliases = Some(index),
                Err(fault) if is_foreign(row, heading) => foreign.push((index, fault)),
                Err(fault) => report(Severity::Error, index, &fault),
            }
        }
        // A member without a column may be what such a heading means, and would lose its values.
        let (severity, advice) = match &without_column(row, &[], &members)[..] {
            [] => (Severity::Warning, "so the column is passed over;".into()),
            unset => (
                Severity::Error,
                format!("and no column sets `{}`; correct the heading, or", unset.join("`, `")),
            ),
        };
        for (index, fault) in foreign {
            report(
                severity,
                index,
                &format!("{fault}, {advice} start a heading of notes with `#`"),
            );
        }
        // The names also fill a member that is called as their column, unless another column does.
        members.sort_by(|a, b| {
            compare(&a.path, &b.path).then((a.index == names).cmp(&(b.index == names)))
        });
        members.dedup_by(|later, first| {
            let overlaps = later.path.starts_with(&first.path);
            if overlaps && later.index != names {
                let (path, other) = (spell(&first.path), letters(first.index));
                report(
                    Severity::Error,
                    later.index,
                    &format!("column {other} sets `{path}` already"),
                );
            }
            overlaps
        });
        Columns { names, aliases, members }
    }

    /// The column of the value that `keys` lead to, or else that of the names.
    pub(super) fn find(&self, keys: &[Key]) -> usize {
        let holds = |column: &&Column| keys.starts_with(&column.path);
        let is_part = |column: &&Column| !keys.is_empty() && column.path.starts_with(keys);
        let found = self.members.iter().find(|column| holds(column) || is_part(column));
        found.map_or(self.names, |column| column.index)
    }
}

/// The paths of the members that no column sets, within the value of type `ty` at `path`.
fn without_column(ty: &'static TypeInfo, path: &[Key], columns: &[Column]) -> Vec<String> {
    let Kind::Struct(members) = content(ty).kind() else { return Vec::new() };
    let unset = |member: &PropertyInfo| {
        let path = [path, &[Key::Name(member.name().into())]].concat();
        match columns.iter().find(|column| column.path.starts_with(&path)) {
            None => vec![spell(&path)],
            Some(column) if column.path == path => Vec::new(),
            Some(_) => without_column(member.ty(), &path, columns),
        }
    };
    members.iter().filter(|member| member.ty().is_saved()).flat_map(unset).collect()
}

fn compare(a: &[Key], b: &[Key]) -> Ordering {
    fn rank(key: &Key) -> (usize, &str) {
        match key {
            Key::Index(at) => (*at, ""),
            Key::Name(name) => (0, name),
        }
    }
    a.iter().map(rank).cmp(b.iter().map(rank))
}

/// Makes `Max Health`, `MaxHealth` and `max_health` equal.
pub(super) fn fold(text: &str) -> String {
    if text.trim() == "---" {
        return "---".into();
    }
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-');
    text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

/// Whether the heading is like no member of the row, and so may not be meant for the game.
fn is_foreign(row: &TypeInfo, heading: &str) -> bool {
    let first = heading.split(['.', '[', '(']).next().unwrap_or(heading).trim();
    let Kind::Struct(members) = row.kind() else { return false };
    member(row, members, first).is_err()
        && nearest_name(first, members.iter().map(PropertyInfo::name)).is_none()
}

/// Follows a heading such as `stats.luck` or `loot[0].count` from the row's type.
fn resolve(row: &'static TypeInfo, heading: &str) -> Result<(Vec<Key>, &'static TypeInfo), String> {
    let (mut path, mut ty, mut rest) = (Vec::new(), row, heading);
    for _ in 0..MAX_VALUE_DEPTH {
        if rest.is_empty() {
            return Ok((path, ty));
        }
        let inside = rest.strip_prefix(['.', '[']).unwrap_or(rest);
        let (step, after) = inside.split_at(inside.find(['.', '[']).unwrap_or(inside.len()));
        let step = step.trim().trim_end_matches(']');
        let (key, inner, after) = match ty.kind() {
            Kind::Option(inner) => (None, inner, rest),
            Kind::Struct([only]) if only.name() == "0" => (None, only.ty(), rest),
            Kind::Struct(members) => {
                let member = member(ty, members, step)?;
                (Some(Key::Name(member.name().into())), member.ty(), after)
            }
            Kind::Array(item, _) | Kind::List(item) | Kind::Set(item) => {
                (Some(Key::Index(index(ty, step)?)), item, after)
            }
            // A key may hold dots, as a tag does, so only brackets let a heading go on after it.
            Kind::Map(_, value) => {
                let bracketed = inside.split_once(']').filter(|_| rest.starts_with('['));
                let (key, after) = bracketed.unwrap_or((inside, ""));
                (Some(Key::Name(key.trim().into())), value, after)
            }
            _ => {
                return Err(format!(
                    "`{}` is of type `{ty:?}`, which takes one column",
                    spell(&path)
                ));
            }
        };
        path.extend(key);
        (ty, rest) = (inner, after);
    }
    Err(format!("the heading leads more than {MAX_VALUE_DEPTH} deep"))
}

fn member<'a>(
    ty: &TypeInfo,
    members: &'a [PropertyInfo],
    name: &str,
) -> Result<&'a PropertyInfo, String> {
    let saved = || members.iter().filter(|member| member.ty().is_saved());
    let is_like = |own: &str| fold(own) == fold(name);
    let found = (saved().find(|member| member.name() == name))
        .or_else(|| saved().find(|member| is_like(member.name())))
        .or_else(|| saved().find(|member| member.aliases().iter().any(|alias| is_like(alias))));
    found.ok_or_else(|| {
        let hint = did_you_mean(name, saved().map(PropertyInfo::name));
        format!("`{ty:?}` has no member `{name}`{hint}")
    })
}

fn index(ty: &TypeInfo, step: &str) -> Result<usize, String> {
    let length = if let Kind::Array(_, length) = ty.kind() { length } else { usize::MAX };
    let axis = || ["x", "y", "z", "w"].iter().position(|axis| length <= 4 && *axis == fold(step));
    let index = step.parse().ok().or_else(axis).filter(|&index| index < length);
    index.ok_or_else(|| format!("`{ty:?}` has no element `{step}`; the first is `[0]`"))
}
