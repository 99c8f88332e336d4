//! Editing a template until it is the unedited one with a saved change.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use uclass_core::extend::{Member, OwnedValue};
use uclass_core::{Class, Error, NewObject, Obj, Object, Objects, Value};

use super::Find;
use super::change::Change;
use super::outline::{
    AsFiled, Label, OWN_PART, Origin, Outline, inherited_key, key, leaves, name_in, name_of,
};
use crate::builder::{Builder, edit_quietly, reorder_quietly};
use crate::codec::{Plan, Plans, StoreLookup, read_value};
use crate::tree::{self, saved_subobjects};
use crate::unknown::marked;
use crate::{CoreRedirects, Data, Reference, Severity, Values};

/// One round over the templates. It touches only what differs, so the rest keeps its handles.
pub(super) struct Conformer<'a> {
    plans: &'a Plans,
    redirects: &'a CoreRedirects,
    find: Find<'a>,
    /// The template or CDO in hand.
    top: Obj,
    pub(super) warnings: Vec<String>,
    /// A part has been added or removed.
    pub(super) has_restructured: bool,
    /// Why a part has not got its name.
    pub(super) obstacle: Option<Error>,
}

/// A part that a template is to have.
struct Wanted<'o> {
    key: String,
    name: String,
    /// The template to make it from: for an inherited part its original.
    source: Obj,
    before: &'o Outline,
    change: &'o Change,
    /// Null until it is there.
    object: Obj,
}

static BLANK: LazyLock<(Outline, Change)> = LazyLock::new(Default::default);

impl<'a> Conformer<'a> {
    pub(super) fn new(plans: &'a Plans, redirects: &'a CoreRedirects, find: Find<'a>) -> Self {
        let (top, warnings, has_restructured, obstacle) = Default::default();
        Conformer { plans, redirects, find, top, warnings, has_restructured, obstacle }
    }

    pub(super) fn conform(
        &mut self,
        objects: &mut Objects,
        top: Obj,
        before: &Outline,
        change: &Change,
    ) -> Result<(), String> {
        self.top = top;
        if objects.column(top).is_some_and(|filed: &AsFiled| filed.is_redefined(objects, top)) {
            self.warn(objects, top, "it keeps the parent and the properties of its redefinition");
        }
        let failed = |objects: &Objects, part, fault| {
            let path = objects.path(part).unwrap_or_default();
            format!("cannot restore the edits of `{path}`: {fault}")
        };
        // All parts come before any value, which may refer to one.
        let (mut parts, mut next) = (vec![(top, before, change)], 0);
        while let Some(&(outer, before, change)) = parts.get(next) {
            let inner = self.conform_parts(objects, outer, before, change);
            let inner = inner.map_err(|error| failed(objects, outer, error.to_string()))?;
            parts.extend(inner.into_iter().map(|part| (part.object, part.before, part.change)));
            next += 1;
        }
        parts.into_iter().try_for_each(|(part, before, change)| {
            let outcome = self.conform_values(objects, part, before, change);
            outcome.map_err(|fault| failed(objects, part, fault))
        })
    }

    fn warn(&mut self, objects: &Objects, part: Obj, fault: impl std::fmt::Display) {
        let path = objects.path(part).unwrap_or_default();
        self.warnings.push(format!("`{path}` is not as it was saved: {fault}"));
    }

    fn conform_parts<'o>(
        &mut self,
        objects: &mut Objects,
        outer: Obj,
        before: &'o Outline,
        change: &'o Change,
    ) -> Result<Vec<Wanted<'o>>, Error> {
        let mut wanted = self.wanted_parts(objects, outer, before, change)?;
        let mut present: BTreeMap<_, _> =
            saved_subobjects(objects, outer).map(|part| (key(objects, part), part)).collect();
        for part in &mut wanted {
            let fits = |&object: &Obj| objects.archetype(object) == Some(part.source);
            part.object = present.get(&part.key).copied().filter(fits).unwrap_or_default();
            if !part.object.is_null() {
                present.remove(&part.key);
            }
        }
        let is_restructured =
            !present.is_empty() || wanted.iter().any(|part| part.object.is_null());
        let is_misnamed = |objects: &Objects, part: &Wanted| {
            !part.object.is_null() && name_of(objects, part.object) != part.name
        };
        if is_restructured || wanted.iter().any(|part| is_misnamed(objects, part)) {
            self.has_restructured = true;
            let top = self.top;
            for surplus in present.into_values() {
                // A copy with overrides outlives its original, and has to fit the one that takes its name.
                let heir = wanted.iter().find(|part| part.name == name_of(objects, surplus));
                let heir = heir.filter(|heir| heir.object.is_null());
                let class = heir.and_then(|heir| objects.class_of(heir.source));
                edit_quietly(objects, top, |edit| {
                    let surplus = class
                        .map_or(Ok(surplus), |class| edit.reclass_subobject(surplus, class))?;
                    edit.remove_subobject(surplus)
                })?;
            }
            for part in &mut wanted {
                if part.object.is_null() || is_misnamed(objects, part) {
                    self.place(objects, outer, part)?;
                }
            }
        }
        if is_restructured || !change.order.is_empty() {
            let order = if change.order.is_empty() && before.has_own_order {
                &before.order
            } else {
                &change.order
            };
            let place = |part: &Wanted| order.iter().position(|key| *key == part.key);
            wanted.sort_by_cached_key(|part| place(part).unwrap_or(usize::MAX));
            let sorted = Vec::from_iter(wanted.iter().map(|part| part.object));
            if !saved_subobjects(objects, outer).eq(sorted.iter().copied()) {
                reorder_quietly(objects, outer, &sorted)?;
            }
        }
        Ok(wanted)
    }

    /// Adds or renames the part. If a sibling, or a part of something derived, still has its name, it
    /// gets another until the next round.
    fn place(&mut self, objects: &mut Objects, outer: Obj, part: &mut Wanted) -> Result<(), Error> {
        let Wanted { source, object, .. } = part;
        let mut place_as = |objects: &mut Objects, name: &str| {
            edit_quietly(objects, self.top, |edit| match object.is_null() {
                true => {
                    let new = NewObject::<Object>::new().template(*source).subobject_of(outer);
                    edit.add_subobject(new.name(name)).map(|added| *object = added)
                }
                false => edit.rename_subobject(*object, name),
            })
        };
        let mut outcome = place_as(objects, &part.name);
        // Only templates are restored. The copy that a removal has left in an object makes way.
        while let Err(Error::NameTaken { outer: Some(holder), .. }) = &outcome
            && let Some(holder) =
                objects.find::<Object>(holder).filter(|&it| !objects.is_template(it))
            && let Some(namesake) = objects.find_subobject(holder, &part.name)
        {
            Builder::new(objects).rename_aside(namesake)?;
            outcome = place_as(objects, &part.name);
        }
        match outcome {
            Err(error @ Error::NameTaken { .. }) => {
                self.obstacle = Some(error);
                let depth = std::iter::successors(Some(outer), |&it| objects.archetype(it)).count();
                place_as(objects, &format!("({} {depth})", part.key))?;
            }
            outcome => outcome?,
        }
        objects.insert_column(part.object, Label(part.key.clone())).map(drop)
    }

    /// The inherited parts come first.
    fn wanted_parts<'o>(
        &mut self,
        objects: &mut Objects,
        outer: Obj,
        before: &'o Outline,
        change: &'o Change,
    ) -> Result<Vec<Wanted<'o>>, Error> {
        let (blank, unchanged) = &*BLANK;
        let mut wanted = Vec::new();
        let mut want = |key: &String, name, source, before, change| {
            wanted.push(Wanted {
                key: key.clone(),
                name,
                source,
                before,
                change,
                object: Obj::null(),
            });
        };
        let archetype = objects.archetype(outer).unwrap_or_default();
        for original in tree::expected_subobjects(objects, outer, archetype) {
            let key = inherited_key(objects, original);
            let before = before.parts.get(&key).unwrap_or(blank);
            let name = before.name.clone().unwrap_or_else(|| name_of(objects, original));
            want(&key, name, original, before, unchanged);
        }
        for key in &before.order {
            let Some(before @ Outline { origin: Some(origin), name: Some(name), .. }) =
                before.parts.get(key)
            else {
                continue;
            };
            let source = match *origin {
                Origin::Class(class) => objects.cdo_of(class)?,
                Origin::Template(template) => template,
            };
            want(key, name.clone(), source, before, unchanged);
        }
        for (key, change) in &change.parts {
            let is_made = change.class.is_some() || change.template.is_some();
            let known = wanted.iter().position(|part| part.key == *key);
            if !is_made {
                match known.or_else(|| self.renamed(objects, outer, &wanted, key)) {
                    Some(at) => wanted[at].change = change,
                    None if change.is_removed == Some(true) => {}
                    None => self.warn(objects, outer, format!("it has no `{}` now", name_in(key))),
                }
            } else if let Some(source) = self.source(objects, outer, change)? {
                let (key, name) = (key.clone(), name_in(key).into());
                let part = Wanted { key, name, source, before: blank, change, object: Obj::null() };
                match known {
                    Some(at) => wanted[at] = part,
                    None => wanted.push(part),
                }
            }
        }
        wanted.retain(|part| !part.change.is_removed.unwrap_or(part.before.is_removed));
        for part in &mut wanted {
            part.change.name.iter().for_each(|name| part.name.clone_from(name));
        }
        Ok(wanted)
    }

    /// The position of the part that had the key before a patch renamed it, or moved it into a base.
    fn renamed(
        &self,
        objects: &Objects,
        outer: Obj,
        wanted: &[Wanted],
        key: &str,
    ) -> Option<usize> {
        let class = objects.class_info_of(outer)?;
        self.redirects.subobject_names(objects, class, name_in(key)).find_map(|name| {
            let aliased = tree::existing_name(name)
                .and_then(|name| tree::formerly_named(objects, outer, name));
            let aliased = aliased.map(|part| super::outline::key(objects, part));
            let by_alias = || wanted.iter().position(|part| Some(&part.key) == aliased.as_ref());
            wanted.iter().position(|part| part.name == name).or_else(by_alias)
        })
    }

    /// What a new part is made from, unless that is gone.
    fn source(
        &mut self,
        objects: &mut Objects,
        outer: Obj,
        new: &Change,
    ) -> Result<Option<Obj>, Error> {
        let class = |name| self.redirects.find_class(objects, name).ok().map(|class| class.class());
        let class: Option<Class> = new.class.as_deref().and_then(class);
        let template = new.template.as_ref().map(|template| (self.find)(objects, template));
        let template = template.filter(|&template| objects.is_template(template));
        let source = class.map(|class| objects.cdo_of(class)).transpose()?.or(template);
        if source.is_none() {
            let gone = new.class.as_ref().or(new.template.as_ref().map(|template| &template.path));
            let gone = gone.cloned().unwrap_or_default();
            self.warn(objects, outer, format!("it had a subobject of `{gone}`, which is gone"));
        }
        Ok(source)
    }

    fn conform_values(
        &mut self,
        objects: &mut Objects,
        object: Obj,
        before: &Outline,
        change: &Change,
    ) -> Result<(), String> {
        let Some(plan) = self.plans.of(objects, object) else { return Ok(()) };
        let values = self.migrated(objects, &plan, change)?;
        let mut saved = Vec::new();
        self.match_members(objects, (object, &plan), None, &values, &mut saved);
        let mut reverted = Values::new();
        change
            .reverted
            .iter()
            .for_each(|path| super::take::insert(&mut reverted, path, Data::None));
        let mut unset = Vec::new();
        self.match_members(objects, (object, &plan), None, &reverted, &mut unset);
        let covers = |all: &[(&Member, &Data)], leaf: &Member| {
            all.iter().any(|(member, _)| member.leaves.contains(&leaf.leaves.start))
        };

        let mut now = Outline::default();
        now.describe_values(objects, self.plans, object, self.top);
        let mut writes: Vec<(&Member, Option<Value>)> = Vec::new();
        for leaf in leaves(objects, (object, &plan), &|_| true) {
            let is_reverted = covers(&unset, leaf.member);
            let wanted = before.values.get(&leaf.path).filter(|_| !is_reverted);
            if covers(&saved, leaf.member) || wanted == now.values.get(&leaf.path) {
                continue;
            }
            match before.configured.get(&leaf.path).filter(|_| !is_reverted).or(wanted) {
                Some(data) => writes.extend(self.read(objects, object, leaf.member, data)?),
                None if leaf.is_declared => {}
                None => writes.push((leaf.member, None)),
            }
        }
        for (member, data) in saved {
            writes.extend(self.read(objects, object, member, data)?);
        }
        if writes.is_empty() {
            return Ok(());
        }
        let outcome = edit_quietly(objects, self.top, |edit| {
            writes.iter().try_for_each(|(member, value)| match value {
                Some(value) => edit.set_value(object, &member.path, value),
                None => edit.revert(object, &member.path),
            })
        });
        outcome.map_err(|error| error.to_string())
    }

    /// The values that the change gives a live object, each with its leaf.
    pub(super) fn saved_leaves(
        &mut self,
        objects: &Objects,
        object: Obj,
        change: &Change,
    ) -> Result<Vec<(usize, OwnedValue)>, String> {
        let Some(plan) = self.plans.of(objects, object) else { return Ok(Vec::new()) };
        let path = objects.path(object).unwrap_or_default();
        let failed = |fault| format!("cannot restore the changes of `{path}`: {fault}");
        let values = self.migrated(objects, &plan, change).map_err(failed)?;
        let (mut saved, mut all) = (Vec::new(), Vec::new());
        self.match_members(objects, (object, &plan), None, &values, &mut saved);
        for (member, data) in saved {
            let value = self.decode(objects, object, member, data).map_err(failed)?;
            let is_leaf = member.members.is_none();
            all.extend(value.filter(|_| is_leaf).map(|value| (member.leaves.start, value)));
        }
        Ok(all)
    }

    fn migrated(&self, objects: &Objects, plan: &Plan, change: &Change) -> Result<Values, String> {
        let mut values = change.values.clone();
        for version in plan.versions.iter().filter(|_| !change.values.is_empty()) {
            let (class, number) = (version.class, version.number);
            let is_class =
                |name| self.redirects.find_class(objects, name).is_ok_and(|it| it.class() == class);
            let saved =
                change.versions.iter().find(|(name, _)| is_class(name)).map_or(0, |(_, &at)| at);
            if saved > number {
                return Err(format!(
                    "they are for version {saved} of `{class}`, but this program has only {number}"
                ));
            }
            for from in saved..number {
                let failed =
                    |fault| format!("cannot bring `{class}` up from version {from}: {fault}");
                version.migrate(from, &mut values).map_err(failed)?;
            }
        }
        Ok(values)
    }

    /// Lists the member that each of `values` is for. They are those of the struct `outer`, if it is given.
    fn match_members<'m>(
        &mut self,
        objects: &Objects,
        (object, plan): (Obj, &'m Plan),
        outer: Option<&'m Member>,
        values: &'m Values,
        found: &mut Vec<(&'m Member, &'m Data)>,
    ) {
        let Some(class) = objects.class_info_of(object) else { return };
        for (name, data) in values {
            let member = match outer {
                None => (self.redirects.property_names(objects, class, name))
                    .find_map(|name| plan.properties.get(Member::position(class, name)?)),
                Some(outer) => {
                    let (members, ty) = (outer.members.iter().flatten(), outer.info.ty().name());
                    self.redirects.member_names(&ty, name).find_map(|name| {
                        let by_alias =
                            || members.clone().find(|one| one.info.aliases().contains(&name));
                        members.clone().find(|one| one.name == name).or_else(by_alias)
                    })
                }
            };
            match (member, data) {
                (Some(member), Data::Table(inner)) if member.members.is_some() => {
                    self.match_members(objects, (object, plan), Some(member), inner, found);
                }
                (Some(member), _) => found.push((member, data)),
                (None, _) => self.warn(objects, object, format!("it has no `{name}` now")),
            }
        }
    }

    /// The write that gives the member the value `data`, unless it has that as its own or a part is gone.
    fn read<'m>(
        &mut self,
        objects: &Objects,
        object: Obj,
        member: &'m Member,
        data: &Data,
    ) -> Result<Option<(&'m Member, Option<Value>)>, String> {
        let value = self.decode(objects, object, member, data)?;
        let (Some(value), Ok(present)) = (value, objects.view(object, &member.path)) else {
            return Ok(None);
        };
        let own = tree::chosen_leaves(objects, object);
        let is_right =
            present.is_identical(value.view()) && member.leaves.clone().all(|at| own.contains(at));
        Ok((!is_right).then(|| (member, Some(value.view().to_value()))))
    }

    fn decode(
        &mut self,
        objects: &Objects,
        object: Obj,
        member: &Member,
        data: &Data,
    ) -> Result<Option<OwnedValue>, String> {
        let (redirects, missing) = (self.redirects, Some(Severity::Warning));
        let find = &|reference: &Reference| Some(self.target(objects, reference));
        let (value, notes) =
            read_value(&StoreLookup { objects, redirects, find, missing }, member.info.ty(), data);
        for note in notes {
            let fault = format!("`{}`: {}", member.name, note.message);
            match note.severity {
                Severity::Error => return Err(fault),
                _ => self.warn(objects, object, fault),
            }
        }
        Ok(value)
    }

    /// Null if it is gone.
    fn target(&self, objects: &Objects, reference: &Reference) -> Obj {
        let own = reference.path.strip_prefix(OWN_PART).filter(|_| reference.file.is_none());
        let step = |outer, wanted: &str| {
            let by_name = || objects.subobject_named(outer, tree::existing_name(name_in(wanted))?);
            saved_subobjects(objects, outer)
                .find(|&part| key(objects, part) == wanted)
                .or_else(by_name)
        };
        let target = match own {
            Some(path) => path.split('/').skip(1).try_fold(self.top, step),
            None => marked(reference).or_else(|| Some((self.find)(objects, reference))),
        };
        target.filter(|target| target.is_valid(objects)).unwrap_or_default()
    }
}
