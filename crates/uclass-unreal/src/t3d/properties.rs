//! Giving each line that is left to a property, or keeping it.

use std::collections::BTreeMap;

use uclass_asset::CoreRedirects;
use uclass_core::{Class, ClassInfo, Objects, PropertyFlags, PropertyInfo, TypeInfo};

use super::classes::{BUILT_IN_PACKAGE, Classes};
use super::line::Assignment;
use super::outline::{Block, Outline};
use super::typed::Reader;
use super::{Faults, T3dReport, kept};
use crate::excerpt::excerpt;
use crate::names;

/// Unreal's names for properties of the built-in classes. No other name finds one, since a Blueprint
/// may well have a variable called `Root`.
const BUILT_IN: [(&str, &str); 8] = [
    ("Tags", "tags"),
    ("Owner", "owner"),
    ("Instigator", "instigator"),
    ("InitialLifeSpan", "initial_life_span"),
    ("bAutoRegister", "auto_register"),
    ("bWantsInitializeComponent", "wants_initialize"),
    ("SphereRadius", "radius"),
    ("BoxExtent", "half_extents"),
];

pub(super) fn convert(
    objects: &Objects,
    outline: &mut Outline<'_>,
    classes: &mut Classes,
    report: &mut T3dReport,
    faults: &mut Faults<'_>,
) {
    for id in 0..outline.blocks.len() {
        outline.blocks[id].entry.versions = versions(objects, outline.blocks[id].class);
        let assignments = std::mem::take(&mut outline.blocks[id].assignments);
        for lines in assignments.chunk_by(|a, b| a.name.eq_ignore_ascii_case(b.name)) {
            let Assignment { name, line, .. } = lines[0];
            let block = &outline.blocks[id];
            let property = find(objects, &classes.redirects, block, name);
            let typed = property.and_then(|(property, ty)| {
                let current = objects.get_value(block.archetype, property.as_str()).ok();
                let data = match block.entry.values.contains_key(&property) {
                    true => Err(format!("another line sets `{property}`")),
                    false => Reader { objects, classes, outline, from: id }.data(
                        lines,
                        ty,
                        current.as_ref(),
                    ),
                };
                let warn =
                    |reason| faults.warn(line, format!("{} is only kept: {reason}", excerpt(name)));
                Some((property, data.map_err(warn).ok()?))
            });
            report.count_property(block, name, typed.as_ref().map(|(property, _)| &**property));
            let (key, data) = typed.unwrap_or_else(|| {
                (free_key(objects, &classes.redirects, block, name), kept::data(outline, id, lines))
            });
            outline.blocks[id].entry.values.insert(key, data);
        }
    }
}

/// The values are read as today's properties, so a load must not migrate them.
fn versions(objects: &Objects, class: Class) -> BTreeMap<String, u32> {
    let lineage = std::iter::successors(class.info(objects), |class| class.parent()?.info(objects));
    let versioned = lineage.filter(|class| class.version() > 0);
    versioned.map(|class| (class.class().to_string(), class.version())).collect()
}

fn find(
    objects: &Objects,
    redirects: &CoreRedirects,
    block: &Block<'_>,
    written: &str,
) -> Option<(String, &'static TypeInfo)> {
    let class = objects.class_info(block.class)?;
    let is_built_in = |property: &&PropertyInfo| {
        objects
            .class_info(property.declared_by())
            .is_some_and(|class| class.package() == BUILT_IN_PACKAGE)
    };
    let own = || class.property_link().filter(|property| !is_built_in(property));
    let mut redirected = redirects.property_names(objects, class, written).skip(1);
    let property = redirected
        .find_map(|name| class.property(name))
        .or_else(|| names::find(written, own()))
        .or_else(|| names::find(&written.replace(' ', "_"), own()))
        .or_else(|| built_in(class, written).filter(is_built_in))?;
    let is_saved = !property.flags().contains(PropertyFlags::TRANSIENT);
    is_saved.then(|| (property.name().into(), property.ty()))
}

fn built_in<'c>(class: &'c ClassInfo, written: &str) -> Option<&'c PropertyInfo> {
    let (_, name) = BUILT_IN.iter().find(|(unreal, _)| unreal.eq_ignore_ascii_case(written))?;
    class.property(name)
}

/// The name as written, unless a load would take that for a property's or something is kept under it.
fn free_key(
    objects: &Objects,
    redirects: &CoreRedirects,
    block: &Block<'_>,
    written: &str,
) -> String {
    let class = objects.class_info(block.class);
    let is_property = |key: &str| {
        class.is_some_and(|class| {
            redirects.property_names(objects, class, key).any(|name| class.property(name).is_some())
        })
    };
    let mut key = written.to_owned();
    while block.entry.values.contains_key(&key) || is_property(&key) {
        key += " (T3D)";
    }
    key
}
