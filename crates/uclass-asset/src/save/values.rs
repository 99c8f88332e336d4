//! Writing an object's values.

use uclass_core::extend::{LeafSet, Member, Scalar, View};
use uclass_core::{Class, Kind, Obj};

use super::saver::Saver;
use super::survey::Item;
use crate::binary::{Writer, tag};
use crate::codec::merge as merge_unread;
use crate::codec::{
    Encoded, Form, Layout, Mentions, Plan, Sink, Table, below, encode, struct_data, to_data,
};
use crate::hash::HashSet;
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};
use crate::unknown::{self, AnchoredData, KeptValue, Pairings, Understood, mark};
use crate::{Data, Reference, Values, paths, tree};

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
    #[inline(always)]
    fn overrides(&self, part: &Member) -> bool {
        match part.members {
            None => self.own.contains(part.leaves.start),
            Some(_) => part.leaves.clone().any(|leaf| self.own.contains(leaf)),
        }
    }
}

/// A save as the codec sees it while it writes one leaf.
struct LeafSink<'s, 'a> {
    saver: &'s mut Saver<'a>,
    subject: &'s Subject<'s>,
    leaf: &'s Member,
}

impl Mentions for LeafSink<'_, '_> {
    fn spell(&mut self, target: Obj, is_weak: bool) -> Reference {
        let (saver, Subject { object, scope, .. }) = (&mut *self.saver, self.subject);
        saver.spell(*scope, (*object, &self.leaf.name), target, is_weak)
    }

    fn need_class(&mut self, class: Class) {
        self.saver.need_class(class);
    }

    /// A view cannot check what is written through it, and a load would refuse these.
    #[inline]
    fn vet(&mut self, scalar: Scalar<'_>, kind: &Kind) {
        let objects = self.saver.objects;
        let (found, bound) = match (scalar, kind) {
            (Scalar::Ref(target), Kind::Obj(bound) | Kind::Weak(bound)) => {
                (objects.class_info_of(target), *bound)
            }
            (Scalar::Class(class), Kind::Class(bound)) => (objects.class_info(class), *bound),
            (Scalar::Text(path), _) => return self.vet_soft_path(path),
            _ => return,
        };
        if let Some(found) = found.filter(|found| !found.is_a(bound)) {
            self.refuse_class(found.class(), bound);
        }
    }
}

impl LeafSink<'_, '_> {
    #[cold]
    fn refuse_class(&mut self, found: Class, bound: Class) {
        let fault =
            format!("`{}` leads to a `{found}`, and must lead to a `{bound}`", self.leaf.path);
        self.saver.fail(self.subject.object, fault);
    }

    fn vet_soft_path(&mut self, path: &str) {
        let file = path.split_once('#').map_or(path, |(file, _)| file);
        // Any other path is one in the store.
        if paths::Format::by_extension(file).is_some() {
            self.saver.check_named(file);
        }
    }
}

impl Sink for LeafSink<'_, '_> {
    #[inline]
    fn writer(&mut self) -> &mut Writer {
        &mut self.saver.writer
    }

    #[inline]
    fn write_nearby_reference(&mut self, target: Obj) -> Option<()> {
        self.saver.write_inner_reference(self.subject.scope, target)
    }
}

impl Saver<'_> {
    pub(super) fn write_values(&mut self, item: &Item<'_>, plan: &Plan, scope: Obj, is_cdo: bool) {
        let kept = item.kept.map_or(&[][..], |kept| &kept.values);
        let subject = Subject { object: item.object, scope, own: &item.own, kept, is_cdo };
        let has_bases = self.seeks_bases
            && !item.own.is_empty()
            && unknown::has_bases(self.objects, item.object);
        if kept.is_empty() && !is_cdo && !has_bases {
            if item.own.is_empty() {
                return self.writer.end();
            }
            let leaves = &tree::leaf_values(self.objects, item.object);
            let written = self.write_table(
                (&subject, leaves),
                &plan.properties,
                &plan.table,
                MAX_VALUE_DEPTH,
            );
            return written.unwrap_or_else(|fault| self.fail(item.object, fault));
        }
        // What it keeps has to be merged with its overrides, which takes them as data.
        let (mut values, _) = self.members(&subject, &plan.properties, &mut Vec::new());
        values.retain(|(_, data)| self.check_depth(item.object, data));
        self.writer.values(&values.into_iter().collect());
    }

    pub(super) fn check_depth(&mut self, object: Obj, data: &Data) -> bool {
        data.fits(MAX_VALUE_DEPTH) || {
            self.fail(object, too_deep_value());
            false
        }
    }

    /// Writes those of `members` that are overridden, each with that many `levels` to itself.
    fn write_table<'v>(
        &mut self,
        (subject, leaves): (&Subject<'_>, &impl Fn(usize) -> View<'v>),
        members: &[Member],
        table: &Table,
        levels: usize,
    ) -> Encoded {
        for (at, key) in &table.by_name {
            let (member, field) = (&members[*at], &table.fields[*at]);
            if subject.overrides(member) {
                self.writer.repeated_key(&field.name, key);
                self.write_member((subject, leaves), member, &field.layout, levels)?;
            }
        }
        self.writer.end();
        Ok(())
    }

    #[inline(always)]
    fn write_member<'v>(
        &mut self,
        (subject, leaves): (&Subject<'_>, &impl Fn(usize) -> View<'v>),
        member: &Member,
        layout: &Layout,
        levels: usize,
    ) -> Encoded {
        let Some(members) = &member.members else {
            let view = leaves(member.leaves.start);
            let written =
                encode(&mut LeafSink { saver: self, subject, leaf: member }, view, layout, levels);
            return written.map_err(|fault| format!("`{}`: {fault}", member.path).into());
        };
        self.write_struct((subject, leaves), members, layout.table(0), levels)
    }

    #[inline(never)]
    fn write_struct<'v>(
        &mut self,
        (subject, leaves): (&Subject<'_>, &impl Fn(usize) -> View<'v>),
        members: &[Member],
        table: &Table,
        levels: usize,
    ) -> Encoded {
        let layout = |at: usize| &table.fields[at].layout;
        let is_whole = || members.iter().all(|member| subject.overrides(member));
        match table.form {
            Form::Newtype => self.write_member((subject, leaves), &members[0], layout(0), levels),
            Form::Tuple if is_whole() => {
                let (levels, list) = (below(levels)?, self.writer.start_list(members.len()));
                for (at, member) in members.iter().enumerate() {
                    self.write_member((subject, leaves), member, layout(at), levels)?;
                }
                self.writer.end_list(list);
                Ok(())
            }
            _ => {
                self.writer.byte(tag::TABLE);
                self.write_table((subject, leaves), members, table, below(levels)?)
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
            None => self.leaf(subject, part, subject.kept.iter().rfind(|kept| kept.path == *path)),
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
        let view = objects.view(subject.object, &part.path).expect("the plan is the object's");
        if !is_own {
            let unread = kept.filter(|kept| kept.understood.is_none())?;
            return Some(self.respelt(subject, &unread.written));
        }
        let unconfigured =
            subject.is_cdo.then(|| tree::authored_value(objects, subject.object, leaf));
        let view = unconfigured.flatten().unwrap_or(Some(view))?;
        let data = to_data(view, &mut LeafSink { saver: self, subject, leaf: part });
        let data = data
            .map_err(|fault| self.fail(subject.object, format!("`{}`: {fault}", part.path)))
            .ok()?;
        // A value without parts has none to inherit.
        let has_parts = matches!(data, Data::List(_) | Data::Table(_));
        let inherited = (kept.is_none() && self.seeks_bases && has_parts)
            .then(|| unknown::base(objects, subject.object, &part.path.to_string()))
            .flatten();
        let Some(KeptValue { written, understood: Some(Understood { loaded, aligned }), .. }) =
            kept.or(inherited.as_ref())
        else {
            return Some(data);
        };
        let mut targets = HashSet::default();
        let current = Data::from_view(view, |target| {
            targets.insert(target);
            mark(target)
        });
        let (current, place) = (current.ok()?, (subject.object, leaf));
        let mut pairing = Pairings::last(objects, place, &aligned[1]);
        let mut merged = if current == loaded.marked() {
            pairing = Default::default();
            written.clone()
        } else {
            let [written, loaded] = aligned.each_ref().map(AnchoredData::marked);
            AnchoredData::from_marked(merge_unread(&written, &loaded, current, &mut pairing))
        };
        self.pairings.insert(place, &aligned[1], pairing);
        // The value's own references that lead out of the file have failed the save, unless they are weak.
        // A part of a packed tree keeps them all.
        targets.retain(|_| !self.is_part());
        for anchor in merged.anchors.iter_mut().flatten().filter(|anchor| targets.contains(anchor))
        {
            *anchor = self.reference(subject.scope, *anchor).map_or(Obj::null(), |_| *anchor);
        }
        Some(self.respelt(subject, &merged))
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
