//! Visiting the references in parts of a document.

use super::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Reference};

impl Document {
    /// Visits every reference: those in values and defaults, and each entry's `template`. With
    /// [`imports`](Self::imports), their `file`s are all the files that the document needs.
    pub fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        self.classes.iter_mut().for_each(|class| class.for_each_reference(visit));
        let trees = self.templates.iter_mut().chain([&mut self.root]);
        trees.for_each(|entry| entry.for_each_reference(visit));
        let state = self.save_game.iter_mut().flat_map(|state| state.values_mut());
        state.for_each(|data| data.for_each_reference(visit));
    }

    /// Visits the values of all entries, and the defaults of properties.
    pub(crate) fn for_each_value(&mut self, visit: &mut dyn FnMut(&mut Data)) {
        let mut entries = Vec::from_iter(self.templates.iter_mut().chain([&mut self.root]));
        for ClassEntry { properties, defaults, .. } in &mut self.classes {
            properties.iter_mut().flat_map(|property| &mut property.default).for_each(&mut *visit);
            entries.push(defaults);
        }
        while let Some(ObjectEntry { values, subobjects, .. }) = entries.pop() {
            values.values_mut().for_each(&mut *visit);
            entries.extend(subobjects);
        }
    }
}

impl Data {
    /// Visits every reference inside the data, in the order in which they are written.
    pub fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut Reference)) {
        match self {
            Data::Ref(reference) => visit(reference),
            Data::List(items) => items.iter_mut().for_each(|item| item.for_each_reference(visit)),
            Data::Table(members) => {
                members.values_mut().for_each(|member| member.for_each_reference(visit))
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
