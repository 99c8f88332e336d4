//! Writing an object's values.

use std::collections::{BTreeMap, VecDeque};

use uclass_core::__private::transfer;
use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Kind, Obj, TypeInfo, Value};

use super::saver::Saver;
use super::survey::Item;
use crate::binary::tag;
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};
use crate::plan::{Layout, Plan, Shortcut, is_table};
use crate::typed::{data_of, struct_data};
use crate::unknown::{AnchoredData, KeptValue};
use crate::{Data, Values};

/// The object whose values are being written.
pub(super) struct Subject<'a> {
    pub(super) object: Obj,
    /// Where relative paths start.
    pub(super) scope: Obj,
    pub(super) own: &'a LeafSet,
    pub(super) kept: &'a [KeptValue],
    /// It is a CDO, whose values from config are not the file's.
    pub(super) is_cdo: bool,
}

impl Subject<'_> {
    fn overrides(&self, part: &Member) -> bool {
        part.leaves.clone().any(|leaf| self.own.contains(leaf))
    }
}

impl Saver<'_> {
    pub(super) fn write_values(&mut self, item: &Item<'_>, plan: &Plan, scope: Obj, is_cdo: bool) {
        let kept = item.kept.map_or(&[][..], |kept| &kept.values);
        let subject = Subject { object: item.object, scope, own: &item.own, kept, is_cdo };
        if kept.is_empty() && !is_cdo {
            return self.write_table(&subject, plan, &plan.parts, &plan.saved, 0);
        }
        let values = self.values(&subject, plan);
        self.writer.values(&values);
    }

    /// The object's overrides and what it keeps, the general way.
    pub(super) fn values(&mut self, subject: &Subject<'_>, plan: &Plan) -> Values {
        let (mut values, _) = self.members(subject, &plan.parts, &mut Vec::new());
        values.retain(|(_, data)| self.check_depth(subject.object, data, 0));
        values.into_iter().collect()
    }

    pub(super) fn check_depth(&mut self, object: Obj, data: &Data, depth: usize) -> bool {
        let fits = data.fits(MAX_VALUE_DEPTH.saturating_sub(depth));
        if !fits {
            self.fail(object, too_deep_value());
        }
        fits
    }

    /// As `values`, without making data of what has a shortcut.
    fn write_table(
        &mut self,
        subject: &Subject<'_>,
        plan: &Plan,
        parts: &[Member],
        layouts: &[Layout],
        depth: usize,
    ) {
        for layout in layouts.iter().filter(|layout| subject.overrides(&parts[layout.at])) {
            let part = &parts[layout.at];
            self.writer.repeated_key(&part.name, &layout.key);
            match &part.members {
                Some(members) if is_table(members) && depth + 2 < MAX_VALUE_DEPTH => {
                    self.writer.byte(tag::TABLE);
                    self.write_table(subject, plan, members, &layout.members, depth + 1);
                }
                None if self.take_shortcut(subject, plan, part.leaves.start).is_some() => {}
                _ => {
                    let data = self.part(subject, part, &mut Vec::new());
                    let data = data.filter(|data| self.check_depth(subject.object, data, depth));
                    self.writer.data(&data.unwrap_or(Data::None));
                }
            }
        }
        self.writer.end();
    }

    #[inline]
    fn take_shortcut(&mut self, subject: &Subject<'_>, plan: &Plan, leaf: usize) -> Option<()> {
        let view = transfer::leaf_value(self.objects, subject.object, leaf);
        match plan.shortcuts[leaf] {
            Shortcut::None => None,
            Shortcut::Plain(codec) => (codec.write)(view, &mut self.writer),
            Shortcut::Handle(_) => self.write_inner_reference(subject.scope, view.target()?),
            Shortcut::Handles(_) => {
                let (mut elements, start) = (view.elements()?, self.writer.mark());
                self.writer.list(elements.len());
                let written = elements
                    .try_for_each(|it| self.write_inner_reference(subject.scope, it.target()?));
                // The general way names the same strings first, so they keep their numbers.
                written.or_else(|| {
                    self.writer.go_back(start);
                    None
                })
            }
        }
    }

    /// The members that have something to say, and whether that is all of them and nothing else.
    fn members(
        &mut self,
        subject: &Subject<'_>,
        parts: &[Member],
        path: &mut Vec<String>,
    ) -> (Vec<(String, Data)>, bool) {
        let mut members = Vec::new();
        for part in parts {
            members.extend(self.part(subject, part, path).map(|data| (part.name.clone(), data)));
        }
        let known = members.len();
        for kept in subject.kept.iter().filter(|kept| kept.path.starts_with(path)) {
            let [name, inner @ ..] = &kept.path[path.len()..] else { continue };
            let part = parts.iter().find(|part| part.name == *name);
            if part.is_some_and(|part| inner.is_empty() == part.members.is_none()) {
                continue;
            }
            // The rest of the path is there only if a reload has taken a struct away.
            let nest = |data, name: &String| Data::Table([(name.clone(), data)].into());
            let data = inner.iter().rfold(self.respelt(subject, &kept.written), nest);
            match (members.iter_mut().find(|member| member.0 == *name), data) {
                (None, data) => members.push((name.clone(), data)),
                (Some((_, Data::Table(known))), Data::Table(more)) => merge(known, more),
                (Some(_), _) => {}
            }
        }
        let is_whole = known == parts.len() && members.len() == known;
        (members, is_whole)
    }

    /// `None` if it has nothing to say.
    pub(super) fn part(
        &mut self,
        subject: &Subject<'_>,
        part: &Member,
        path: &mut Vec<String>,
    ) -> Option<Data> {
        path.push(part.name.clone());
        let data = match &part.members {
            Some(members) => {
                let (members, is_whole) = self.members(subject, members, path);
                (!members.is_empty()).then(|| struct_data(members, is_whole))
            }
            None => self.leaf(subject, part, subject.kept.iter().find(|kept| kept.path == *path)),
        };
        path.pop();
        data
    }

    fn leaf(
        &mut self,
        subject: &Subject<'_>,
        part: &Member,
        kept: Option<&KeptValue>,
    ) -> Option<Data> {
        let (objects, leaf) = (self.objects, part.leaves.start);
        let is_own = subject.own.contains(leaf);
        let is_unchanged = |kept: &&KeptValue| match &kept.loaded {
            Some(loaded) => is_own && *loaded == AnchoredData::of(objects, subject.object, leaf),
            None => !is_own,
        };
        if let Some(kept) = kept.filter(is_unchanged) {
            return Some(self.respelt(subject, &kept.written));
        }
        let current = || Some(transfer::leaf_value(objects, subject.object, leaf).to_value());
        let authored = (is_own && subject.is_cdo)
            .then(|| transfer::authored_value(objects, subject.object, leaf));
        let value = is_own.then(|| authored.flatten().unwrap_or_else(current))??;
        self.need_classes(part.info.ty(), &value);
        let is_weak = matches!(part.info.ty().kind(), Kind::Weak(_));
        let mut data = data_of(Some(part.info.ty()), &value, &mut |target| {
            self.reference(subject.scope, target).unwrap_or_else(|| {
                self.stray_reference(subject.object, &part.name, target, is_weak)
            })
        });
        if let (Kind::List(_) | Kind::Array(..), Data::List(elements), Some(kept)) =
            (part.info.ty().kind(), &mut data, kept)
        {
            self.keep_unchanged_elements(subject, kept, elements);
        }
        Some(data)
    }

    /// In a list that has changed, the elements that are as they were loaded get back what the load
    /// did not understand of them.
    fn keep_unchanged_elements(
        &mut self,
        subject: &Subject<'_>,
        kept: &KeptValue,
        now: &mut [Data],
    ) {
        let Some(loaded) = &kept.loaded else { return };
        // The elements that have gone may refer to what no file has.
        let faults = self.faults.len();
        let lists = [loaded, &kept.written].map(|held| self.respelt(subject, held));
        self.faults.truncate(faults);
        let [Data::List(loaded), Data::List(written)] = lists else { return };
        let mut spellings = BTreeMap::<Data, VecDeque<Data>>::new();
        for (loaded, written) in loaded.into_iter().zip(written) {
            spellings.entry(loaded).or_default().push_back(written);
        }
        for element in now {
            if let Some(written) = spellings.get_mut(element).and_then(VecDeque::pop_front) {
                *element = written;
            }
        }
    }

    /// Imports the files of the classes that the value names.
    fn need_classes(&mut self, ty: &'static TypeInfo, value: &Value) {
        let mut inside = |fields: &[uclass_core::PropertyInfo], members: &[(String, Value)]| {
            fields
                .iter()
                .zip(members)
                .for_each(|(field, (_, it))| self.need_classes(field.ty(), it));
        };
        match (ty.kind(), value) {
            (Kind::Struct(fields), Value::Struct(members)) => inside(fields, members),
            (Kind::Enum(variants), Value::Variant(name, members)) => {
                variants
                    .iter()
                    .filter(|it| it.name() == name)
                    .for_each(|it| inside(it.fields(), members));
            }
            (Kind::Class(_), Value::Text(name)) if !name.is_empty() => {
                self.objects.find_class(name).into_iter().for_each(|class| self.need_class(class));
            }
            (Kind::Option(item), Value::Option(Some(inner))) => self.need_classes(item, inner),
            (Kind::Array(item, _) | Kind::List(item) | Kind::Set(item), Value::List(items)) => {
                items.iter().for_each(|it| self.need_classes(item, it));
            }
            (Kind::Map(key, mapped), Value::Map(entries)) => entries.iter().for_each(|(k, v)| {
                self.need_classes(key, k);
                self.need_classes(mapped, v);
            }),
            _ => {}
        }
    }
}

fn merge(table: &mut Values, more: Values) {
    for (name, data) in more {
        match (table.get_mut(&name), data) {
            (None, data) => _ = table.insert(name, data),
            (Some(Data::Table(inner)), Data::Table(more)) => merge(inner, more),
            (Some(_), _) => {}
        }
    }
}
