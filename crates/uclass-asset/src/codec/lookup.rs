//! Finding the objects and classes that a value names.

use std::borrow::Cow;

use uclass_core::{Class, Obj, Objects};

use crate::binary::Cursor;
use crate::vocabulary::Term;
use crate::{CoreRedirects, Reference, Severity};

/// What only the load can say about the names in a value.
pub(crate) trait NameLookup {
    fn objects(&self) -> &Objects;
    fn redirects(&self) -> &CoreRedirects;
    fn object(&self, reference: &Reference, class: Class) -> Lookup<Obj>;
    fn class(&self, name: &str) -> Lookup<Class>;
    /// False once there are so many faults that looking for similar names would take long.
    fn wants_hints(&self) -> bool;

    /// What to read for `text`, of which its type's vocabulary says `term`.
    fn term<'t>(&self, text: &'t str, term: Term) -> Lookup<Cow<'t, str>> {
        Lookup::of_term(text, term, || Severity::Warning)
    }

    /// As `object` for the path at the cursor, if that can be followed without spelling it out.
    fn nearby_object(&self, _cursor: &mut Cursor<'_>, _class: Class) -> Option<Obj> {
        None
    }
}

/// The outcome of looking for an object or a class.
pub(crate) enum Lookup<T> {
    Found(T),
    /// The load will get to it later.
    Pending,
    /// Without a severity it is kept in silence, as its cause has been reported or is no fault.
    Missing(Option<Severity>, String),
}

impl<'t> Lookup<Cow<'t, str>> {
    pub(crate) fn of_term(text: &'t str, term: Term, unknown: impl Fn() -> Severity) -> Self {
        match term {
            Term::Known => Lookup::Found(text.into()),
            Term::Renamed(new) => Lookup::Found(new.into()),
            Term::Unknown(message) => Lookup::Missing(Some(unknown()), message),
            Term::Refused(message) => Lookup::error(message),
        }
    }
}

impl<T> Lookup<T> {
    pub(crate) const SILENTLY_MISSING: Self = Lookup::Missing(None, String::new());

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Lookup::Missing(Some(Severity::Error), message.into())
    }

    pub(crate) fn wrong_class(reference: &Reference, found: Class, wanted: Class) -> Self {
        Lookup::error(format!("`{}` is of class `{found}`, not `{wanted}`", reference.path))
    }

    pub(crate) fn and_then<U>(self, next: impl FnOnce(T) -> Lookup<U>) -> Lookup<U> {
        match self {
            Lookup::Found(found) => next(found),
            Lookup::Pending => Lookup::Pending,
            Lookup::Missing(severity, message) => Lookup::Missing(severity, message),
        }
    }
}

/// A lookup outside any load.
pub(crate) struct StoreLookup<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) redirects: &'a CoreRedirects,
    /// Gives the target of a reference that is not null.
    pub(crate) find: &'a dyn Fn(&Reference) -> Option<Obj>,
    /// How grave it is if an object or a class is not found.
    pub(crate) missing: Option<Severity>,
}

impl NameLookup for StoreLookup<'_> {
    fn objects(&self) -> &Objects {
        self.objects
    }

    fn redirects(&self) -> &CoreRedirects {
        self.redirects
    }

    fn object(&self, reference: &Reference, class: Class) -> Lookup<Obj> {
        let target = if *reference == Reference::default() {
            Some(Obj::null())
        } else {
            (self.find)(reference)
        };
        let missing =
            || Lookup::Missing(self.missing, format!("there is no object `{}`", reference.path));
        match target.and_then(|target| self.objects.class_info_of(target)) {
            Some(found) if !found.is_a(class) => {
                Lookup::wrong_class(reference, found.class(), class)
            }
            _ => target.map_or_else(missing, Lookup::Found),
        }
    }

    fn class(&self, name: &str) -> Lookup<Class> {
        match self.redirects.find_class(self.objects, name) {
            Ok(class) => Lookup::Found(class.class()),
            Err(error) => Lookup::Missing(self.missing, error.to_string()),
        }
    }

    fn wants_hints(&self) -> bool {
        self.missing.is_some()
    }
}
