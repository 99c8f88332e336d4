//! Objects whose file said more than the program understands.

use uclass_core::{Obj, Objects};

/// The name of the object's class, or of the unknown one that it stands for.
pub(crate) fn class_name(objects: &Objects, object: Obj) -> &str {
    let class = || objects.class_of(object)?.info(objects).map(|info| info.name());
    unknown_class(objects, object).or_else(class).unwrap_or_default()
}

/// What is inside the object, without its holder of unknown data.
pub(crate) fn contents(objects: &Objects, object: Obj) -> impl Iterator<Item = Obj> {
    objects.subobjects(object).filter(|&it| !is_holder(objects, it))
}

pub(crate) use backend::{is_holder, unknown_class, unknown_values};

#[cfg(feature = "files")]
mod backend {
    use uclass_asset::UnknownData;
    use uclass_core::{Obj, Objects};

    pub(crate) fn is_holder(objects: &Objects, object: Obj) -> bool {
        object.cast::<UnknownData>(objects).is_some()
    }

    /// Without its package.
    pub(crate) fn unknown_class(objects: &Objects, object: Obj) -> Option<&str> {
        let name = objects[UnknownData::of(objects, object)?].placeholder_for()?;
        name.rsplit('.').next().filter(|name| !name.is_empty())
    }

    /// Each with its path, as text.
    pub(crate) fn unknown_values(objects: &Objects, object: Obj) -> Vec<(String, String)> {
        let holder = UnknownData::of(objects, object);
        let values = holder.into_iter().flat_map(|it| objects[it].values(objects));
        values.map(|(path, data)| (path, data.to_string())).collect()
    }
}

#[cfg(not(feature = "files"))]
mod backend {
    use uclass_core::{Obj, Objects};

    pub(crate) fn is_holder(_: &Objects, _: Obj) -> bool {
        false
    }

    pub(crate) fn unknown_class(_: &Objects, _: Obj) -> Option<&str> {
        None
    }

    pub(crate) fn unknown_values(_: &Objects, _: Obj) -> Vec<(String, String)> {
        Vec::new()
    }
}
