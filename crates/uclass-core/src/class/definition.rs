//! The description of a class that is defined at run time.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;

use super::identity::defined_class;
use crate::attribute::{self, Attribute, Attributes};
use crate::hash::SeededSet;
use crate::reflect::{Description, OwnedValue, PropertyDecl, Resolver, Texts, build};
use crate::{
    Behaviour, Class, Error, Property, PropertyFlags, PropertyInfo, TypeInfo, UClass, Value,
};

/// The name, parent and new properties of a data-defined class, for
/// [`Objects::define_class`](crate::Objects::define_class). `T` is a native class that it derives from.
#[doc(alias = "Blueprint")]
#[must_use]
pub struct ClassDefinition<T> {
    texts: Texts,
    pub(crate) parent: Class,
    is_abstract: bool,
    attributes: Attributes,
    properties: Vec<PropertyDefinition>,
    script: Option<String>,
    pub(crate) behaviour: Option<Behaviour>,
    native: PhantomData<fn() -> T>,
}

impl<T: UClass> ClassDefinition<T> {
    /// A class called `package.Class` below `parent`, which may be native or data-defined.
    pub fn new(qualified_name: &str, parent: Class<T>) -> Self {
        ClassDefinition {
            texts: Texts { name: qualified_name.into(), ..Texts::default() },
            parent: parent.retype(),
            is_abstract: false,
            attributes: &[],
            properties: Vec::new(),
            script: None,
            behaviour: None,
            native: PhantomData,
        }
    }

    /// Adds a property. It may repeat the name of an inherited one, which it then hides.
    pub fn property(mut self, property: PropertyDefinition) -> Self {
        self.properties.push(property);
        self
    }

    /// Sets the class's description.
    pub fn doc(mut self, doc: &str) -> Self {
        self.texts.doc = doc.into();
        self
    }

    /// Adds a former name that still finds the class.
    pub fn alias(mut self, alias: &str) -> Self {
        self.texts.aliases.push(alias.into());
        self
    }

    /// Adds an attribute, such as `&Replicated { owner_only: true }`. A class with two of one type
    /// cannot be defined. Files cannot hold attributes, so saving the class to one is an error.
    pub fn attribute(mut self, attribute: &'static dyn Attribute) -> Self {
        self.attributes = attribute::append(self.attributes, attribute);
        self
    }

    /// Allows instances of its subclasses only.
    pub fn make_abstract(mut self) -> Self {
        self.is_abstract = true;
        self
    }

    /// Gives it functions, overrides of hooks and interfaces. A file does not hold those.
    pub fn behaviour(mut self, behaviour: Behaviour) -> Self {
        self.behaviour = Some(behaviour);
        self
    }

    /// Names the file that has its behaviour, by a path in the store's file source. Until a script host
    /// has [set](crate::Objects::set_behaviour) that, its objects can be made, edited and saved, but
    /// [cannot play](crate::Objects::check_scripts).
    pub fn script(mut self, path: &str) -> Self {
        self.script = Some(path.into());
        self
    }

    /// Checks the names and builds the defaults.
    pub(crate) fn declare(&self, store: &dyn Resolver) -> Result<Declaration, Error> {
        let invalid = |name: &str, reason| Error::InvalidName { name: name.into(), reason };
        let (package, short) = self.texts.name.rsplit_once('.').unwrap_or_default();
        if package.is_empty() || short.is_empty() || self.texts.name.contains('/') {
            return Err(invalid(
                &self.texts.name,
                "a class is called `package.Class`, with no `/`",
            ));
        }
        let fault = |reason| Error::InvalidClass { chain: vec![short.into()], reason };
        let class = defined_class(&self.texts.name).map_err(fault)?;
        let check_attributes = |owner: &str, attributes| match attribute::repeated(attributes) {
            Some(second) => Err(fault(format!("`{owner}` has two attributes like `{second:?}`"))),
            None => Ok(()),
        };
        check_attributes(short, self.attributes)?;
        let mut properties = Vec::<(PropertyInfo, OwnedValue)>::new();
        let mut names = SeededSet::default();
        for definition in &self.properties {
            let PropertyDefinition { decl, texts: Texts { name, .. }, default } = definition;
            if name.is_empty() || name.contains(['.', '[', ']']) {
                return Err(invalid(
                    name,
                    "a property's name is not empty, and has no `.`, `[` or `]`",
                ));
            }
            if !names.insert(name) {
                return Err(fault(format!("it has two properties called `{name}`")));
            }
            if let Some((min, max)) = decl.range.filter(|&(min, max)| (min..=max).is_empty()) {
                return Err(fault(format!("the range of `{name}` is empty: {min}..={max}")));
            }
            check_attributes(name, decl.attributes)?;
            let info = definition.info(class);
            let default = match default {
                Initial::Typed(value) => value.clone(),
                Initial::Neutral(value) => {
                    build(info.ty(), value, store).map_err(|misfit| misfit.at(name))?
                }
            };
            properties.push((info, default));
        }
        Ok(Declaration {
            class,
            description: Description::of(self.texts.clone()),
            attributes: self.attributes,
            is_abstract: self.is_abstract,
            properties,
            script: self.script.clone(),
            behaviour: Mutex::new(self.behaviour.clone()),
        })
    }
}

impl<T> Clone for ClassDefinition<T> {
    fn clone(&self) -> Self {
        ClassDefinition {
            texts: self.texts.clone(),
            properties: self.properties.clone(),
            script: self.script.clone(),
            behaviour: self.behaviour.clone(),
            ..*self
        }
    }
}

impl<T> fmt::Debug for ClassDefinition<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut class = f.debug_struct(&self.texts.name);
        class
            .field("parent", &self.parent)
            .field("properties", &self.properties)
            .finish_non_exhaustive()
    }
}

/// A property that a [`ClassDefinition`] adds. Reach it through reflection, by its name.
#[derive(Clone)]
#[must_use]
pub struct PropertyDefinition {
    decl: PropertyDecl,
    texts: Texts,
    default: Initial,
}

#[derive(Clone)]
enum Initial {
    Typed(OwnedValue),
    Neutral(Value),
}

impl PropertyDefinition {
    /// A property of type `V`.
    pub fn new<V: Property>(name: &str, default: V) -> Self {
        let default = Initial::Typed(OwnedValue::new(default, TypeInfo::of::<V>()));
        PropertyDefinition::of(name, TypeInfo::of::<V>, default)
    }

    /// A property of type `V` whose default is given as a [`Value`]. If that does not fit, the class
    /// cannot be defined.
    pub fn from_value<V: Property>(name: &str, default: Value) -> Self {
        PropertyDefinition::neutral(name, TypeInfo::of::<V>, default)
    }

    pub(crate) fn neutral(name: &str, ty: fn() -> &'static TypeInfo, default: Value) -> Self {
        PropertyDefinition::of(name, ty, Initial::Neutral(default))
    }

    fn of(name: &str, ty: fn() -> &'static TypeInfo, default: Initial) -> Self {
        let texts = Texts { name: name.into(), ..Texts::default() };
        PropertyDefinition { decl: PropertyDecl { ty, ..PropertyDecl::BLANK }, texts, default }
    }

    fn info(&self, declared_by: Class) -> PropertyInfo {
        let description = Some(Arc::new(Description::of(self.texts.clone())));
        PropertyInfo { decl: self.decl, declared_by, description }
    }

    /// Sets the flags that `#[uproperty(..)]` would.
    pub fn flags(mut self, flags: PropertyFlags) -> Self {
        self.decl.flags = flags;
        self
    }

    /// Sets the description that an editor shows.
    pub fn doc(mut self, doc: &str) -> Self {
        self.texts.doc = doc.into();
        self
    }

    /// Sets the heading under which an editor shows it.
    pub fn category(mut self, category: &str) -> Self {
        self.texts.category = category.into();
        self
    }

    /// Sets the values that an editor offers. A class with an empty range cannot be defined.
    pub fn range(mut self, range: RangeInclusive<f64>) -> Self {
        self.decl.range = Some(range.into_inner());
        self
    }

    /// Adds a former name. A redefinition carries overrides over from the property of that name.
    pub fn alias(mut self, alias: &str) -> Self {
        self.texts.aliases.push(alias.into());
        self
    }

    /// Adds an attribute, under the rules of [`ClassDefinition::attribute`].
    pub fn attribute(mut self, attribute: &'static dyn Attribute) -> Self {
        self.decl.attributes = attribute::append(self.decl.attributes, attribute);
        self
    }
}

impl fmt::Debug for PropertyDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info(Class::null()).fmt(f)
    }
}

/// What a data-defined class says about itself, whatever its parent is.
pub(crate) struct Declaration {
    pub(crate) class: Class,
    pub(super) description: Description,
    pub(super) attributes: Attributes,
    pub(super) is_abstract: bool,
    pub(crate) properties: Vec<(PropertyInfo, OwnedValue)>,
    pub(super) script: Option<String>,
    /// The one part that can be replaced, for all the records that share the declaration.
    pub(super) behaviour: Mutex<Option<Behaviour>>,
}
