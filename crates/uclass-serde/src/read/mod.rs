//! Reading a tree or a patch.
//!
//! Each property is read into a copy of its present value. The copies are swapped in once the whole
//! input has been read, so a fault anywhere changes nothing.

mod containers;
mod document;
mod staging;
mod value;

use std::fmt::Display;

use serde::de::{self, Deserializer};
use uclass_core::extend::{Misfit, TentativeNames, did_you_mean};
use uclass_core::{Error, Obj, Objects, Root};

use self::document::Document;
use crate::SerdeError;
use crate::error::Trail;
use crate::outline::Placement;
use crate::plain::Key;

pub(crate) fn patch<'de>(
    objects: &mut Objects,
    root: Obj,
    input: impl Deserializer<'de>,
) -> Result<(), SerdeError> {
    objects.try_get(root).map_err(SerdeError::new)?;
    let names = TentativeNames::default();
    let read = Document::new(objects, root, None, &mut Vec::new(), &names).read(input);
    read.map(drop).inspect_err(|_| names.take_back())
}

pub(crate) fn load<'de>(
    objects: &mut Objects,
    placement: &dyn Placement,
    input: impl Deserializer<'de>,
) -> Result<Obj, SerdeError> {
    let (names, mut new) = (TentativeNames::default(), NewTree { objects, made: Vec::new() });
    let document = Document::new(new.objects, Obj::null(), Some(placement), &mut new.made, &names);
    let root = document.read(input).inspect_err(|_| names.take_back())?;
    let _kept_alive = std::mem::take(&mut new.made);
    new.objects.finish_loading(root);
    Ok(root)
}

/// What to say after a key that is none of `names`. It may be a path into one, as `pinned` has them.
fn hint<'a>(key: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    let first = key.split(['.', '[']).next().unwrap_or(key);
    if !names.clone().any(|name| name == first) {
        did_you_mean(key, names)
    } else if let Some((whole, _)) = key.split_once('[') {
        format!("; a key is not a path, so give the whole of `{whole}`")
    } else {
        let nest = |inner, name| format!("{{ {name:?}: {inner} }}");
        format!("; a key is not a path, so write `{}`", key.rsplit('.').fold("..".to_owned(), nest))
    }
}

/// Destroys what a load has made so far, if that fails or panics.
struct NewTree<'a> {
    objects: &'a mut Objects,
    /// The root comes first.
    made: Vec<Root>,
}

impl Drop for NewTree<'_> {
    fn drop(&mut self) {
        if let Some(root) = self.made.first() {
            root.handle().destroy(self.objects);
        }
    }
}

/// What the reading of values shares.
struct Reader<'o> {
    objects: &'o mut Objects,
    root: Obj,
    is_readable: bool,
    depth: usize,
    trail: Trail,
    /// The leaves that the input has named in the property at hand.
    named: Vec<usize>,
}

/// The error of a closure that writes through a view.
enum Fault<E> {
    Misfit(Misfit),
    Format(E),
}

impl<E> From<Misfit> for Fault<E> {
    fn from(misfit: Misfit) -> Self {
        Fault::Misfit(misfit)
    }
}

impl Reader<'_> {
    fn key(&self) -> Key {
        Key { is_readable: self.is_readable }
    }

    fn fail<E: de::Error>(&mut self, reason: impl Display) -> E {
        E::custom(self.trail.fail(reason))
    }

    fn fail_with<E: de::Error>(&mut self, error: SerdeError) -> E {
        self.trail.leave(error.path());
        self.fail(error.reason())
    }

    /// Turns a fault into the format's error.
    fn settle<E: de::Error>(&mut self, outcome: Result<(), impl Into<Fault<E>>>) -> Result<(), E> {
        outcome.map_err(|fault| match fault.into() {
            Fault::Format(error) => error,
            Fault::Misfit(misfit) => match misfit.at("") {
                Error::InvalidValue { path, reason, .. } => {
                    self.trail.leave(path);
                    self.fail(reason)
                }
                other => self.fail(other),
            },
        })
    }
}
