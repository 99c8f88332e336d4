//! Finding out which values of an object have changed.

use super::{Column, OwnedValue, View};
use crate::reflect::identical;
use crate::{Error, Obj, Objects, PropertyInfo, UClass};

/// A copy of an object's properties, which tells what differs when it is brought up to date.
///
/// A [`ChangeReader`](super::ChangeReader) says which objects to look at. A shadow keeps no object alive.
///
/// ```
/// # use uclass_core::{prelude::*, extend::Shadow};
/// #[derive(UClass, Default)]
/// struct Tank { fuel: f32, ammo: u32 }
///
/// let mut objects = Objects::new();
/// let (tank, mut shadow) = (objects.create::<Tank>(), Shadow::default());
/// shadow.update(&objects, tank, |_| {})?;
///
/// objects[tank].ammo = 3;
/// let mut seen = Vec::new();
/// shadow.update(&objects, tank, |change| seen.push(format!("{} = {:?}", change.path(), change.new)))?;
/// assert_eq!(seen, ["ammo = 3"]);
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Shadow {
    filter: Option<fn(&PropertyInfo) -> bool>,
    /// Stands for the definition of the class that `values` belong to.
    class: Option<u64>,
    /// Each with the position of its property.
    values: Vec<(usize, OwnedValue)>,
}

impl Column for Shadow {}

/// A [leaf](super::Member) that differs from its [`Shadow`].
#[derive(Clone, Copy, Debug)]
pub struct Difference<'a> {
    /// The property that it is in.
    pub property: &'a PropertyInfo,
    /// The leaf's number.
    pub leaf: usize,
    /// `None` in a shadow's first update, and when the class is another or has been redefined.
    pub old: Option<View<'a>>,
    /// The present value.
    pub new: View<'a>,
    members: &'a str,
}

impl Difference<'_> {
    /// The property's name and the members on the way, such as `stats.armor`.
    pub fn path(&self) -> String {
        format!("{}{}", self.property.name(), self.members)
    }
}

impl Shadow {
    /// An empty shadow of the properties that pass `filter`. The default one takes all.
    pub fn only(filter: fn(&PropertyInfo) -> bool) -> Shadow {
        Shadow { filter: Some(filter), ..Shadow::default() }
    }

    /// Reports each leaf that differs, in the order of their numbers, and takes over its value.
    ///
    /// # Errors
    /// If the handle is null or stale.
    pub fn update(
        &mut self,
        objects: &Objects,
        object: Obj<impl UClass>,
        mut report: impl FnMut(Difference<'_>),
    ) -> Result<(), Error> {
        let (store, slot) = (&objects.store, objects.store.heap.slot(object)?);
        let (class, current) = (store.heap.class_info(slot), store.heap.properties(slot));
        let stamp = class.lineage.last().map(|generation| generation.stamp);
        let is_new = self.class != stamp;
        if is_new {
            let is_wanted =
                |&at: &usize| self.filter.is_none_or(|keep| keep(&class.properties[at]));
            let wanted = (0..class.properties.len()).filter(is_wanted);
            self.values = wanted.map(|at| (at, current(at).to_owned_value())).collect();
            self.class = stamp;
        }
        for (at, copy) in &mut self.values {
            for leaf in class.leaves.of_property(*at) {
                let (property, way) = (&class.properties[*at], &class.leaves[leaf]);
                let (old, new) = (way.of(copy.view()), way.of(current(*at)));
                if is_new || !identical(old, new) {
                    let old = (!is_new).then_some(old);
                    report(Difference { property, leaf, old, new, members: &way.suffix });
                    way.of_mut(copy.as_mut()).assign(new);
                }
            }
        }
        Ok(())
    }
}
