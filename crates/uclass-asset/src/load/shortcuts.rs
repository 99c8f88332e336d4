//! Reading the commonest values straight into their properties.
//!
//! Whatever is unusual about a property, from a former name to a fault, leaves the whole of it to
//! `values`, which writes it again.

use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Class, Name, Obj};

use super::files::{Entry, File};
use super::resolver::Resolver;
use crate::Values;
use crate::binary::{Cursor, tag};
use crate::builder::Builder;
use crate::plan::{Plan, Shortcut, is_table, is_transient};

pub(super) struct Shortcuts<'a> {
    resolver: &'a Resolver<'a>,
    /// The first step of the last path, from that root. References mostly stay within one tree.
    step: Option<(Obj, Name, Obj)>,
    targets: Vec<Obj>,
}

struct Target<'a, 'b> {
    builder: &'a mut Builder<'b>,
    file: &'a File,
    object: Obj,
    root: Obj,
    plan: &'a Plan,
    pins: &'a mut LeafSet,
}

impl<'a> Shortcuts<'a> {
    pub(super) fn new(resolver: &'a Resolver) -> Self {
        Shortcuts { resolver, step: None, targets: Vec::new() }
    }

    /// Returns the values that it has not dealt with, if there are any.
    #[inline]
    pub(super) fn take(
        &mut self,
        builder: &mut Builder<'_>,
        entry: Entry,
        (object, plan): (Obj, &Plan),
        root: Obj,
        pins: &mut LeafSet,
    ) -> Option<Values> {
        let packed = entry.packed();
        let (mut cursor, mut rest) = (packed.values(entry.node), None::<Values>);
        // A class's own defaults have to come before these.
        let allows = packed.values_key(entry.node) == "values";
        let mut target = Target { builder, file: entry.file, object, root, plan, pins };
        while let Some(key) = cursor.key() {
            let (name, start) = (cursor.spell(key), cursor.position());
            let part = plan
                .parts
                .iter()
                .find(|it| it.name == name)
                .filter(|it| allows && !is_transient(it));
            if part.and_then(|part| self.part(&mut target, part, &mut cursor)).is_none() {
                cursor.go_back(start);
                rest.get_or_insert_default().insert(name.into(), cursor.data());
            }
        }
        // A former name must not win over the present one, which is written again to see to that.
        let is_former = |name: &String| plan.parts.iter().all(|part| part.name != *name);
        rest.map(
            |it| if it.keys().any(is_former) { packed.values(entry.node).values() } else { it },
        )
    }

    fn part(
        &mut self,
        target: &mut Target<'_, '_>,
        part: &Member,
        cursor: &mut Cursor<'_>,
    ) -> Option<()> {
        if let Some(members) = &part.members {
            (is_table(members) && cursor.byte() == tag::TABLE).then_some(())?;
            while let Some(key) = cursor.key() {
                self.part(target, members.iter().find(|it| it.name == cursor.spell(key))?, cursor)?;
            }
            return Some(());
        }
        let leaf = part.leaves.start;
        match target.plan.shortcuts[leaf] {
            Shortcut::None => return None,
            Shortcut::Plain(codec) => {
                (codec.read)(cursor, target.builder.leaf_mut(target.object, leaf))?
            }
            Shortcut::Handle(class) => {
                let found = self.reference(target, class, cursor)?;
                target.builder.leaf_mut(target.object, leaf).set_targets(&[found]).then_some(())?;
            }
            Shortcut::Handles(class) => {
                (cursor.byte() == tag::LIST).then_some(())?;
                self.targets.clear();
                for _ in 0..cursor.count() {
                    let found = self.reference(target, class, cursor)?;
                    self.targets.push(found);
                }
                target
                    .builder
                    .leaf_mut(target.object, leaf)
                    .set_targets(&self.targets)
                    .then_some(())?;
            }
        }
        target.pins.set(leaf, true);
        Some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reference(
        &mut self,
        target: &Target<'_, '_>,
        class: Class,
        cursor: &mut Cursor<'_>,
    ) -> Option<Obj> {
        let (objects, root, own) = (target.builder.objects(), target.root, target.object);
        let steps = (cursor.byte() == tag::REF).then(|| cursor.count())?;
        if steps == 0 {
            return Some(Obj::null());
        }
        // An empty first name, which starts an absolute path, finds nothing.
        let first = target.file.name(cursor.name());
        let mut found = match self.step {
            Some((from, name, found)) if (from, name) == (root, first) => found,
            // A tree's root is the first of it to get its values, and needs no search.
            _ if objects.name(own) == Some(first) && objects.outer(own) == Some(root) => own,
            _ => objects.subobject_named(root, first)?,
        };
        self.step = Some((root, first, found));
        for _ in 1..steps {
            found = objects.subobject_named(found, target.file.name(cursor.name()))?;
        }
        let fits = objects.class_info_of(found)?.is_a(class);
        (fits && !self.resolver.is_excluded(found)).then_some(found)
    }
}
