//! An object tree as text for people.

use super::Objects;
use crate::{Obj, UClass, Value};

impl Objects {
    /// The object and everything inside it, with every property, as indented text.
    ///
    /// References show as `@` and a path. The text is for people, and its form may change.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Chest { gold: u32, key: Obj<Object> }
    ///
    /// let mut objects = Objects::new();
    /// let chest = objects.create::<Chest>();
    /// objects[chest].key = objects.create_with(NewObject::new().subobject_of(chest).name("Key"))?;
    /// assert_eq!(objects.dump(chest), "\
    /// Chest_0: Chest
    ///   gold = 0
    ///   key = @Chest_0/Key
    ///   Key: Object
    /// ");
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn dump<T: UClass>(&self, object: Obj<T>) -> String {
        let heap = &self.store.heap;
        let root = match heap.slot(object) {
            Ok(root) => root,
            Err(error) => return format!("<{error}>\n"),
        };
        let spell = |target: Obj| match heap.live_slot(target) {
            Some(slot) => format!("@{}", heap.path(slot)),
            None if target.is_null() => "null".into(),
            None => "stale".into(),
        };
        let mut text = String::new();
        let mut outers = Vec::new();
        for slot in heap.live_tree(root) {
            let (links, class) = (heap.slots.links(slot), heap.class_info(slot));
            while outers.pop_if(|outer| *outer != links.outer).is_some() {}
            let indent = "  ".repeat(outers.len());
            outers.push(slot);

            text += &format!("{indent}{}: {}\n", links.name, class.name());
            for index in class.link_order() {
                let value = Value::of(heap.property(slot, index));
                let (name, value) = (class.property_name(index), value.display_with(&spell));
                text += &format!("{indent}  {name} = {value}\n");
            }
        }
        text
    }
}
