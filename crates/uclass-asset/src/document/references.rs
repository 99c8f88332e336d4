//! Visiting the references in parts of a document.

use super::{ClassEntry, Data, ObjectEntry, PropertyEntry, Reference};

impl Data {
    /// In the order in which they are written.
    pub(crate) fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        match self {
            Data::Ref(reference) => visit(reference),
            Data::List(items) => items.iter_mut().for_each(|it| it.for_each_reference(visit)),
            Data::Table(members) => {
                members.values_mut().for_each(|it| it.for_each_reference(visit))
            }
            _ => {}
        }
    }
}

impl ObjectEntry {
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        self.template.iter_mut().for_each(&mut *visit);
        self.values.values_mut().for_each(|value| value.for_each_reference(visit));
        self.subobjects.iter_mut().for_each(|subobject| subobject.for_each_reference(visit));
    }
}

impl PropertyEntry {
    pub(crate) fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        self.default.iter_mut().for_each(|default| default.for_each_reference(visit));
    }
}

impl ClassEntry {
    pub(crate) fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        self.properties.iter_mut().for_each(|property| property.for_each_reference(visit));
        self.defaults.for_each_reference(visit);
    }
}
