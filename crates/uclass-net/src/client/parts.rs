//! Giving a proxy the subobjects that the server's actor has.

use uclass_actor::prelude::*;
use uclass_core::{Class, Error, NewObject, Obj, Object, Objects, UClass};

use super::mirror::{Mirror, Part, Proxy, Stage};
use super::settling::Sequel;
use crate::DisconnectReason;
use crate::bytes::text;
use crate::directory::descend;
use crate::state::{Image, PartHeader};

impl Mirror {
    /// Tells whether a subobject has come or gone.
    pub(super) fn match_parts(
        &mut self,
        objects: &mut Objects,
        actor: Obj<Actor>,
        proxy: &mut Proxy,
        sequel: &mut Sequel,
    ) -> Result<bool, DisconnectReason> {
        let Some(tree) = proxy.tree.as_ref().filter(|_| actor.is_valid(objects)) else {
            return Ok(false);
        };
        let listed = Image::parts_of(tree)?;
        let mut missing = Vec::new();
        for (path, node) in listed {
            let (path, part) =
                (text(path)?, text(path).ok().and_then(|path| proxy.parts.get(path)));
            let header_changed = node.items()?.last().map_or(0, |header| header.changed);
            if part.is_none_or(|part| part.settled <= 1 || header_changed > part.settled) {
                let header = PartHeader::of(node)?;
                missing.extend(
                    part.is_none_or(|part| part.serial != header.serial).then_some((path, header)),
                );
            }
        }
        let is_lost = |path: &String, _: &mut Part| {
            !listed.contains_key(path.as_bytes()) || missing.iter().any(|(other, _)| other == path)
        };
        let mut has_changed = false;
        for (_, part) in proxy.parts.extract_if(.., is_lost) {
            self.members.remove(&part.object);
            self.panic.catch(|| part.object.destroy(objects));
            has_changed = true;
        }

        // The server's order, in which an outer comes before what is in it.
        missing.sort_by_key(|(_, header)| header.serial);
        missing.retain(|(_, header)| !header.is_early || matches!(proxy.stage, Stage::Started));
        for (path, header) in missing {
            let (outer, name) = path.rsplit_once('/').unwrap_or(("", path));
            let outer = descend(objects, actor, outer);
            if outer.is_none() && !matches!(proxy.stage, Stage::Started) {
                continue;
            }
            let (class, template) = header.origin.find(objects, &mut self.layouts)?;
            let made = outer.and_then(|outer| {
                self.panic
                    .catch(|| adopt_or_make(objects, actor, outer, name, (class, template), sequel))
            });
            let object = match made.transpose() {
                Ok(object) => object.unwrap_or_default(),
                Err(WorldError::Object(Error::NotInRole { .. })) => Obj::null(),
                Err(error) => {
                    self.report(
                        &format!("{}/{path}", objects.path(actor).unwrap_or_default()),
                        error,
                    );
                    Obj::null()
                }
            };
            self.members.extend((!object.is_null()).then_some((object, actor)));
            proxy
                .parts
                .insert(path.into(), Part::new(objects, &mut self.layouts, object, header.serial));
            has_changed = true;
        }
        proxy.must_relink |= has_changed;
        Ok(has_changed)
    }
}

/// A subobject that the client's own hook has made stands for the server's, if it has its name and class.
fn adopt_or_make(
    objects: &mut Objects,
    actor: Obj<Actor>,
    outer: Obj,
    name: &str,
    (class, template): (Class, Option<Obj>),
    sequel: &mut Sequel,
) -> Result<Obj, WorldError> {
    if let Some(namesake) = objects.find_subobject::<Object>(outer, name) {
        if objects.class_of(namesake) == Some(class) && namesake != outer {
            return Ok(namesake);
        }
        objects.try_destroy(namesake)?;
    }
    let Some(component_class) =
        class.cast::<Component>(objects).filter(|_| outer == actor.upcast())
    else {
        let object =
            objects.create_with(new_object(objects, name, class, template).subobject_of(outer))?;
        sequel.unregistered.extend(
            object.cast::<Component>(objects).filter(|&inner| objects[inner].auto_register),
        );
        return Ok(object);
    };
    // It registers and begins play once it has its values.
    let (new, mut registers) = (new_object(objects, name, component_class, template), false);
    let component = actor.add_component_with(objects, new, |component| {
        registers = std::mem::take(&mut component.auto_register)
    })?;
    sequel.unregistered.extend(registers.then_some(component));
    Ok(component.upcast())
}

fn new_object<T: UClass + uclass_core::IsA<T>>(
    objects: &Objects,
    name: &str,
    class: Class<T>,
    template: Option<Obj>,
) -> NewObject<T> {
    let new = NewObject::new().class(class).name(name);
    match template.and_then(|template| template.cast::<T>(objects)) {
        Some(template) => new.template(template),
        None => new,
    }
}
