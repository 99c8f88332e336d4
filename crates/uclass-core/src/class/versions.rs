//! The records of data-defined classes. A class gets a new one each time its properties may change.

use std::sync::Arc;

use super::info::Generation;
use super::{ClassId, ClassInfo, Declaration, Leaves, Registry};
use crate::PropertyInfo;
use crate::name::Stem;
use crate::naming::Counters;
use crate::reflect::{RecordLayout, View};

impl Registry {
    /// Adds a record that no name stands for yet, and that has no CDO.
    pub(crate) fn add_version(
        &mut self,
        declaration: Arc<Declaration>,
        parent: ClassId,
        counters: &mut Counters,
    ) -> ClassId {
        let (id, class, parent) = (self.next_id(), declaration.class, &self[parent]);
        let mut properties = parent.properties.clone();
        properties.extend(declaration.properties.iter().map(|(property, _)| *property));
        let mut lineage = parent.lineage.clone();
        lineage.push(
            Generation::new(id, class, parent.properties.len()..properties.len())
                .with_attributes(declaration.attributes),
        );
        let added = &properties[parent.native.layout.properties().len()..];
        self.push(ClassInfo {
            id,
            class,
            native: parent.native,
            pool: parent.pool,
            recipe: parent.recipe.clone(),
            is_abstract: declaration.is_abstract,
            record_layout: (!added.is_empty()).then(|| Arc::new(RecordLayout::new(added))),
            leaves: Leaves::new(&properties),
            lineage,
            properties,
            declaration: Some(declaration),
            cdo: None,
            post_construct: Vec::new(),
            unconfigured: Vec::new(),
            counter: counters.of(Stem::new(class.short_name())),
        });
        id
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
            let is_same = |it: &PropertyInfo| {
                it.declared_by() == sought.declared_by() && it.name() == sought.name()
            };
            class.properties.iter().position(is_same)
        };
        let property = &self.properties[index];
        position_in(other, property).or_else(|| {
            let target = other.find_property(property.name())?;
            let is_spoken_for = position_in(self, &other.properties[target]).is_some();
            (!is_spoken_for && self.find_property(property.name()) == Some(index)).then_some(target)
        })
    }
}
