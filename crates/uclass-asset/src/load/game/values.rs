//! Checking and writing the values of a save game.

use uclass_core::__private::transfer::{Builder, LeafMask};
use uclass_core::{Obj, Objects};

use super::check::at;
use super::{Kind, Restore};
use crate::load::lookup::Scope;
use crate::load::values::Outcome;
use crate::{Data, UnknownData};

impl Restore<'_> {
    /// What the entry's values come to for its object, or for its model while it has none. Only those
    /// that are `wanted` are read.
    fn read(
        &mut self,
        objects: &mut Objects,
        node: usize,
        wanted: fn(&Scope<'_>, &Data) -> bool,
    ) -> Option<Outcome> {
        let (spot, root) = (&self.spots[node], self.spots[0].object);
        let object = if spot.object.is_null() { spot.model } else { spot.object };
        let plan = self.loader.plans.of(objects, object)?;
        let mut values = self.save.packed.values(node).values();
        let steps = self.loader.outdated(objects, at(node), &plan);
        self.loader.migrate(at(node), steps, &mut values)?;
        let scope = Scope::new(&self.loader, objects, 0, root);
        values.retain(|_, data| wanted(&scope, data));
        Some(self.loader.read_values(
            &mut Builder::new(objects),
            at(node),
            (object, &plan),
            root,
            values,
        ))
    }

    pub(super) fn check_values(&mut self, objects: &mut Objects, node: usize) {
        if let Some(outcome) = self.read(objects, node, |_, _| true) {
            self.loader.check_values(
                &Builder::new(objects),
                at(node),
                self.spots[node].model,
                outcome,
            );
        }
    }

    /// Gives a new object the values that its start-up hooks can use: those with no reference to an
    /// object that is yet to be made. The root has no such hooks, and gets all.
    pub(super) fn fill_early(&mut self, objects: &mut Objects, node: usize) {
        let spot = &self.spots[node];
        if !matches!(spot.kind, Kind::Made | Kind::Inherited) || spot.object.is_null() {
            return;
        }
        let object = spot.object;
        let outcome = match node {
            0 => self.read(objects, node, |_, _| true),
            _ => self.read(objects, node, |scope, data| !scope.is_pending(data)),
        };
        for (leaf, value, _) in outcome.into_iter().flat_map(|outcome| outcome.writes) {
            // What does not fit was found by the check, or is reported with the final values.
            _ = Builder::new(objects).set_leaf(object, leaf, &value);
        }
    }

    /// Drops what is kept of the save's value for the property, so that no later save writes it back.
    pub(super) fn drop_kept(&self, objects: &mut Objects, object: Obj, property: &str) {
        let kept = UnknownData::of(objects, object).and_then(|it| UnknownData::own(objects, it));
        let last = kept.and_then(|it| it.values.iter().rposition(|it| it.path == [property]));
        if let Some(at) = last.filter(|&at| at >= self.origins.unknown_count(object)) {
            // The holder is there already, and only adding one can fail.
            _ = UnknownData::keep(&mut Builder::new(objects), object, None, |it| {
                _ = it.values.remove(at)
            });
        }
    }

    pub(super) fn fill_all(&mut self, objects: &mut Objects) {
        for (target, spot) in self.loader.targets.objects.iter_mut().zip(&self.spots) {
            *target = Some(spot.object.cast(objects).unwrap_or_default());
        }
        // The check has reported all that there is to say about the save's text.
        self.loader.diagnostics();
        for node in 0..self.spots.len() {
            let (object, is_original) =
                (self.spots[node].object, self.spots[node].kind == Kind::Original);
            if !object.is_valid(objects) {
                continue;
            } else if !is_original {
                Builder::new(objects).revert_all(object);
            }
            let from_file = if is_original { self.origins.unknown_count(object) } else { 0 };
            let kept =
                UnknownData::of(objects, object).and_then(|it| UnknownData::own(objects, it));
            if kept.is_some_and(|kept| kept.values.len() > from_file) {
                let builder = &mut Builder::new(objects);
                let dropped =
                    UnknownData::keep(builder, object, None, |it| it.values.truncate(from_file));
                self.loader.check(at(node), dropped);
            }
            if let Some(outcome) = self.read(objects, node, |_, _| true) {
                self.loader.write_values(
                    &mut Builder::new(objects),
                    at(node),
                    object,
                    outcome,
                    LeafMask::default(),
                );
            }
        }
        let errors = self
            .loader
            .diagnostics()
            .into_iter()
            .filter(|it| it.severity() == crate::Severity::Error);
        errors.for_each(|error| self.warn(error.message().into()));
    }
}
