//! The records of data-defined classes. A class gets a new one each time its properties may change.

use std::sync::{Arc, OnceLock};

use super::{ClassId, ClassInfo, Declaration, Leaves, Recipe, Registry};
use crate::PropertyInfo;

use crate::naming::Counters;
use crate::reflect::View;

impl Registry {
    /// Adds a record that no name stands for yet, and that has no CDO.
    pub(crate) fn add_version(
        &mut self,
        declaration: Arc<Declaration>,
        parent: ClassId,
        counters: &mut Counters,
    ) -> ClassId {
        let (class, own) =
            (declaration.class, declaration.properties.iter().map(|(info, _)| info.clone()));
        let (native, pool) = (self[parent].native, self[parent].pool);
        self.add(class, (native, pool), Some(parent), own.collect(), Some(declaration), counters)
    }

    /// Adds a record for a data-defined class whose parent has a new one. It takes over the CDO, and
    /// the values that code gave config properties.
    pub(crate) fn renew(&mut self, old: ClassId, counters: &mut Counters) -> Option<ClassId> {
        let parent = self.id_of(self[old].parent()?)?;
        let version = self.add_version(self[old].declaration.clone()?, parent, counters);
        let (old, new) = (&self[old], &self[version]);
        let carried = old.unconfigured.iter().filter_map(|(property, value)| {
            let target = old.counterpart(*property, new)?;
            (new.properties[target].ty().id == value.view().ty().id)
                .then(|| (target, value.clone()))
        });
        (self[version].unconfigured, self[version].cdo) = (carried.collect(), old.cdo);
        Some(version)
    }
}

impl ClassInfo {
    /// A record that owns nothing, to stand in this one's place.
    pub(super) fn emptied(&self) -> ClassInfo {
        ClassInfo {
            lineage: Vec::new(),
            properties: Vec::new(),
            by_name: OnceLock::new(),
            cdo: None,
            post_construct: Vec::new(),
            unconfigured: Vec::new(),
            leaves: Leaves::new(self.native, &[]),
            declaration: None,
            dispatch: None,
            record_layout: None,
            recipe: Recipe::whole(self.native),
            ..*self
        }
    }

    /// The default with which a data-defined class declared the property at `index`.
    pub(crate) fn declared_default<'a>(&self, classes: &'a Registry, index: usize) -> View<'a> {
        let declared = self.lineage.iter().find_map(|generation| {
            let declaration = classes[generation.id].declaration.as_ref()?;
            declaration.properties.get(index.checked_sub(generation.properties.start)?)
        });
        declared.expect("an added property has a declaration").1.view()
    }

    /// The index in `other` of the property at `index`: the same one, or else one that its name finds.
    pub(crate) fn counterpart(&self, index: usize, other: &ClassInfo) -> Option<usize> {
        let position_in = |class: &ClassInfo, sought: &PropertyInfo| {
            class.search(sought.name(), |index| {
                let found = &class.properties[index];
                found.declared_by() == sought.declared_by() && found.name() == sought.name()
            })
        };
        let property = &self.properties[index];
        position_in(other, property).or_else(|| {
            let target = other.find_property(property.name())?;
            let is_spoken_for = position_in(self, &other.properties[target]).is_some();
            (!is_spoken_for && self.find_property(property.name()) == Some(index)).then_some(target)
        })
    }
}
