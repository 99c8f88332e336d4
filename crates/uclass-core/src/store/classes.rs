//! Asking a store about its classes.

use super::Objects;
use crate::{Class, ClassInfo, Error, Obj, PropertyInfo, UClass};

impl Objects {
    /// Makes `T` and its bases known to this store by name. Doing so twice is harmless.
    ///
    /// Discovery and first use register classes too. Call this for a class that the program names
    /// only in data, since the linker may drop a crate that no code uses.
    ///
    /// # Errors
    /// If the class is wrongly defined, or another has the same package and name.
    pub fn register<T: UClass>(&mut self) -> Result<Class<T>, Error> {
        let class = Class::native::<T>();
        self.store.heap.register(class)?;
        Ok(class.retype())
    }

    /// The registered classes, ordered by qualified name.
    pub fn classes(&self) -> impl Iterator<Item = &ClassInfo> {
        self.store.heap.classes.iter()
    }

    /// The registered classes that derive from `base`, directly or not, ordered by qualified name.
    pub fn subclasses(&self, base: Class) -> impl Iterator<Item = &ClassInfo> {
        self.classes().filter(move |info| info.class() != base && info.is_a(base))
    }

    /// The class named `package.Class`, or by a short name or alias that only one class has. A
    /// user's class comes before a built-in one.
    ///
    /// # Errors
    /// If no class has that name, or several do.
    pub fn find_class(&self, name: &str) -> Result<Class, Error> {
        self.store.heap.classes.find(name).map(ClassInfo::class)
    }

    /// The description of a registered class.
    pub fn class_info(&self, class: Class) -> Option<&ClassInfo> {
        self.store.heap.classes.get(class)
    }

    /// The exact class of the object, unless the handle is null or stale.
    pub fn class_of<T: UClass>(&self, object: Obj<T>) -> Option<Class<T>> {
        Some(self.store.heap.class_info(self.store.heap.live_slot(object)?).class().retype())
    }

    /// The properties in which the class default object can differ from the struct's `Default`:
    /// config properties, those that a data-defined class adds, and those that `construct` or an
    /// edit changed. In the order of
    /// [`ClassInfo::property_link`].
    ///
    /// An instance of a `#[uclass(post_construct)]` class copies only these from the CDO. This builds
    /// the CDO to find them.
    ///
    /// # Errors
    /// As for [`Objects::cdo_of`].
    #[doc(alias = "PostConstructLink")]
    pub fn post_construct_link(&mut self, class: Class) -> Result<Vec<&PropertyInfo>, Error> {
        let id = self.store.heap.register(class)?;
        self.store.default_object(id)?;
        let members = self.store.templates.post_construct_link(&self.store.heap, id);
        let info = &self.store.heap.classes[id];
        let link = info.link_order().filter(|index| members.contains(index));
        Ok(link.map(|index| &info.properties[index]).collect())
    }
}
