//! The objects that are selected besides the one shown, and which get the same edits.

use uclass_core::{Obj, Objects, Value};

use super::sheet::placement;

/// The rows compare no more objects than this, so that a frame stays short. An edit reaches all.
const MOST_COMPARED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Peers<'a> {
    pub(super) shown: Obj,
    pub(super) others: &'a [Obj],
}

impl Peers<'_> {
    /// For a value of the shown object or of one inside it, where each of the others has that.
    pub(super) fn counterparts(
        self,
        objects: &Objects,
        holder: Obj,
        path: &str,
    ) -> impl Iterator<Item = Option<(Obj, String)>> {
        // Actors keep their transforms in roots of any name, or in themselves.
        let in_transform = placement(objects, self.shown)
            .and_then(|(root, name)| path.strip_prefix(name).filter(|_| root == holder));
        let ty = objects.view(holder, path).map(|view| view.ty().full_name()).ok();
        self.others.iter().map(move |&other| {
            let (holder, path) = match in_transform {
                Some(rest) => {
                    placement(objects, other).map(|(it, name)| (it, name.to_owned() + rest))?
                }
                None => (self.twin(objects, holder, other)?, path.to_owned()),
            };
            let is_alike = Some(objects.view(holder, &path).ok()?.ty().full_name()) == ty;
            is_alike.then_some((holder, path))
        })
    }

    /// The object that lies in `other` as `inner` does in the one shown.
    fn twin(self, objects: &Objects, inner: Obj, other: Obj) -> Option<Obj> {
        if inner == self.shown {
            return Some(other);
        }
        let outer = self.twin(objects, objects.outer(inner)?, other)?;
        objects.subobject_named(outer, objects.name(inner)?)
    }

    pub(super) fn all_have(self, objects: &Objects, holder: Obj, path: &str) -> bool {
        self.others.is_empty()
            || self.counterparts(objects, holder, path).take(MOST_COMPARED).all(|it| it.is_some())
    }

    /// The shown value, if another object has a different one. Each may refer to its own subobject.
    pub(super) fn mixed(self, objects: &Objects, holder: Obj, path: &str) -> Option<Value> {
        let shown = self.others.first().and_then(|_| objects.get_value(holder, path).ok())?;
        let places = self.counterparts(objects, holder, path).zip(self.others);
        let differs = places.take(MOST_COMPARED).any(|(place, &other)| {
            let theirs = place.and_then(|(holder, path)| objects.get_value(holder, &path).ok());
            match (&shown, theirs) {
                (&Value::Ref(own), Some(Value::Ref(theirs))) => {
                    own != theirs && self.twin(objects, own, other) != Some(theirs)
                }
                (_, theirs) => theirs.is_some_and(|theirs| theirs != shown),
            }
        });
        differs.then_some(shown)
    }
}
