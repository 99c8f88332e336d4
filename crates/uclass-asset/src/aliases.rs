//! The former names that files give to their objects. Those of templates are kept by the store.

use uclass_core::__private::ext;
use uclass_core::__private::transfer::Builder;
use uclass_core::{Name, Obj, Objects};

use crate::hash::HashMap;

/// They go by handle, so that a duplicate does not answer to the former name of its source.
#[derive(Default)]
pub(crate) struct Aliases {
    /// Each with the root of its load. While that lives, an undo or a restore can ask for an object
    /// that is gone.
    by_object: HashMap<Obj, (Obj, Vec<Name>)>,
    by_name: HashMap<Name, Vec<Obj>>,
    /// The size at which to drop those that nothing can ask for.
    next_sweep: usize,
}

impl Aliases {
    /// Notes the aliases of an object or a template that a load has just made.
    #[cold]
    pub(crate) fn declare(builder: &mut Builder<'_>, object: Obj, aliases: &[String]) {
        let names = aliases.iter().map(Name::from);
        if builder.objects().is_template(object) {
            return names.for_each(|name| builder.add_alias(object, name));
        }
        let mut all = std::mem::take(builder.extension_mut::<Aliases>());
        let objects = builder.objects();
        if all.by_object.len() >= all.next_sweep {
            all.by_object.retain(|it, (root, _)| it.is_valid(objects) || root.is_valid(objects));
            all.by_name.retain(|_, bearers| {
                bearers.retain(|it| all.by_object.contains_key(it));
                !bearers.is_empty()
            });
            all.next_sweep = 2 * all.by_object.len();
        }
        let root = std::iter::successors(Some(object), |&it| objects.outer(it)).last();
        names.clone().for_each(|name| all.by_name.entry(name).or_default().push(object));
        all.by_object.insert(object, (root.unwrap_or(object), names.collect()));
        *builder.extension_mut() = all;
    }

    pub(crate) fn of(objects: &Objects, object: Obj) -> &[Name] {
        let entry = ext::extension::<Aliases>(objects).and_then(|it| it.by_object.get(&object));
        entry.map_or(&[], |(_, names)| names)
    }

    /// The object directly inside `outer` that has had the name.
    pub(crate) fn child(objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        let bearers = ext::extension::<Aliases>(objects)?.by_name.get(&name)?;
        bearers.iter().copied().find(|&it| objects.outer(it) == Some(outer))
    }
}
