//! Naming the class and the template of an object to the other side.

use uclass_asset::{FileError, FileExt};
use uclass_core::{Class, ClassInfo, Obj, Object, Objects};

use super::{Layout, Layouts};
use crate::DisconnectReason;
use crate::bytes::{Decoded, Put, Reader};
use crate::directory::asset_path;

/// What an object is made from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    class: String,
    /// The file that defines the class, or nothing.
    file: String,
    /// The soft path of its template, or nothing for the class's default object.
    pub(crate) template: String,
    fingerprint: u32,
}

impl Origin {
    /// The object's origin, and the template that this names: the nearest that a client can load too.
    pub(crate) fn of(objects: &Objects, object: Obj, layout: &Layout) -> (Origin, Obj) {
        let class = objects.class_info_of(object);
        let defaults = class.and_then(ClassInfo::existing_cdo).unwrap_or_default();
        let archetypes =
            std::iter::successors(objects.archetype(object), |&inner| objects.archetype(inner));
        let (source, template) = archetypes
            .take_while(|&archetype| archetype != defaults && layout.fits(objects, archetype))
            .filter(|&archetype| objects.outer(archetype).is_none())
            .find_map(|archetype| Some((archetype, asset_path(objects, archetype)?)))
            .unwrap_or((defaults, String::new()));
        let file = class.map_or("", |class| file_of_class(objects, class)).into();
        (
            Origin { class: layout.class.clone(), file, template, fingerprint: layout.fingerprint },
            source,
        )
    }

    /// The class and the template, if any, on this side. It loads their files.
    pub(crate) fn find(
        &self,
        objects: &mut Objects,
        layouts: &mut Layouts,
    ) -> Result<(Class, Option<Obj>), DisconnectReason> {
        let mismatch =
            |fault: String| DisconnectReason::Mismatch(format!("class `{}`: {fault}", self.class));
        let class = find_class(objects, &self.class, &self.file).map_err(mismatch)?;
        let layout = class.info(objects).map(|class| layouts.of_class(objects, class));
        if layout.is_none_or(|layout| layout.fingerprint != self.fingerprint) {
            return Err(mismatch("the client's has other replicated members".into()));
        }
        let load =
            (!self.template.is_empty()).then(|| objects.load_object::<Object>(&self.template));
        Ok((class, load.transpose().map_err(|error| mismatch(error.to_string()))?))
    }

    /// The class's name without its package.
    pub(crate) fn short_name(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        [&self.class, &self.file, &self.template].into_iter().for_each(|text| out.text(text));
        out.number(self.fingerprint.into());
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Decoded<Origin> {
        let (class, file, template) =
            (reader.text()?.into(), reader.text()?.into(), reader.text()?.into());
        Ok(Origin { class, file, template, fingerprint: reader.number()? as u32 })
    }
}

/// The file that defines the class, or nothing if code does.
pub(crate) fn file_of_class<'a>(objects: &'a Objects, class: &ClassInfo) -> &'a str {
    let defaults = class.existing_cdo().filter(|_| !class.is_native());
    defaults.and_then(|defaults| objects.file_of(defaults)).unwrap_or_default()
}

/// The class of that name. Unless the store has it or `file` is empty, that is loaded for it.
pub(crate) fn find_class(objects: &mut Objects, name: &str, file: &str) -> Result<Class, String> {
    if !file.is_empty() && objects.find_class(name).is_err() {
        let short = name.rsplit('.').next().unwrap_or_default();
        let loaded = objects.load_object::<Object>(&format!("{file}#/classes/{short}"));
        loaded.map_err(|error: FileError| error.to_string())?;
    }
    objects.find_class(name).map_err(|error| error.to_string())
}
