//! Values that have been read, and are not in their objects yet.

use std::rc::Rc;

use uclass_core::extend::{Content, Member, OwnedValue, Pinning, View};
use uclass_core::{Error, Obj, Objects, Value};

#[derive(Default)]
pub(super) struct Staging(Vec<Staged>);

/// The new value of one property.
pub(super) struct Staged {
    pub(super) object: Obj,
    /// The properties of the object's class.
    pub(super) members: Rc<[Member]>,
    pub(super) position: usize,
    pub(super) value: OwnedValue,
    /// The leaves that the input has named. The others are as they were.
    pub(super) named: Vec<usize>,
}

impl Staging {
    pub(super) fn push(&mut self, staged: Staged) {
        self.0.push(staged);
    }

    /// Puts the values into the tree of `root`. `pinning` is for the leaves that were named.
    pub(super) fn apply(
        mut self,
        objects: &mut Objects,
        root: Obj,
        pinning: Pinning,
    ) -> Result<(), Error> {
        if objects.is_template(root) {
            return self.edit_template(objects, root, pinning);
        }
        // The old values end up in `self`, so no `Drop` of the user's runs before all are in place.
        self.swap(objects)?;
        let changed = Vec::from_iter(self.0.iter().map(|staged| staged.object));
        if let Err(fault) = objects.check_references(&changed) {
            return self.swap(objects).and(Err(fault));
        }
        for staged in self.0.iter().filter(|_| pinning == Pinning::Pin) {
            for (leaf, _) in staged.named_leaves() {
                objects.view_mut(staged.object, &leaf.path, Pinning::Pin)?;
            }
        }
        Ok(())
    }

    /// Exchanges each value with its object's.
    fn swap(&mut self, objects: &mut Objects) -> Result<(), Error> {
        for Staged { object, members, position, value, .. } in &mut self.0 {
            objects.view_mut(*object, &members[*position].path, Pinning::Keep)?.swap(value);
        }
        Ok(())
    }

    /// An edit takes values only in neutral form, and pins each one that it is given.
    fn edit_template(
        self,
        objects: &mut Objects,
        root: Obj,
        pinning: Pinning,
    ) -> Result<(), Error> {
        let edited = root.edit_template(objects, |edit| {
            let mut changes = Vec::new();
            for staged in &self.0 {
                for (leaf, value) in staged.named_leaves() {
                    let present = edit.objects().view(staged.object, &leaf.path)?;
                    if pinning == Pinning::Pin || !present.is_identical(value) {
                        changes.push((staged.object, &leaf.path, value.to_value()));
                    }
                }
            }
            // Each reference is checked as it is set, so the old ones must not count against the new.
            for (object, path, _) in
                changes.iter().filter(|change| matches!(change.2, Value::Ref(_)))
            {
                edit.set_value(*object, *path, &Value::Ref(Obj::null()))?;
            }
            changes
                .into_iter()
                .try_for_each(|(object, path, value)| edit.set_value(object, path, &value))
        });
        edited.map(drop)
    }
}

impl Staged {
    /// Each with its new value.
    fn named_leaves(&self) -> Vec<(&Member, View<'_>)> {
        let (mut leaves, mut waiting) =
            (Vec::new(), vec![(&self.members[self.position], self.value.view())]);
        while let Some((member, view)) = waiting.pop() {
            let Some(members) = &member.members else {
                leaves.extend(self.named.contains(&member.leaves.start).then_some((member, view)));
                continue;
            };
            if let Content::Struct(fields) = view.read() {
                let saved = fields.iter().filter(|(info, _)| info.ty().is_saved());
                waiting.extend(members.iter().zip(saved.map(|(_, view)| view)));
            }
        }
        leaves
    }
}
