//! What an import matched, and what it only kept.

use std::collections::BTreeMap;
use std::fmt;

use uclass_asset::Diagnostic;
use uclass_core::Class;

use super::outline::Block;

/// What an import matched, and what it only kept. It displays as a summary with a line for each class.
#[derive(Clone, Debug, Default)]
pub struct T3dReport {
    /// A name has several entries if only some of its objects are subobjects that a class brings.
    classes: BTreeMap<String, Vec<T3dClass>>,
    pub(super) warnings: Vec<Diagnostic>,
}

/// The objects that have one class in the file, and one in the store.
#[derive(Clone, Debug)]
pub struct T3dClass {
    name: String,
    class: Class,
    is_matched: bool,
    objects: usize,
    properties: BTreeMap<String, T3dProperty>,
}

/// The values that the objects of a [`T3dClass`] have under one name.
#[derive(Clone, Debug, Default)]
pub struct T3dProperty {
    name: String,
    property: Option<String>,
    kept: usize,
}

impl T3dReport {
    /// The file's classes, ordered by name.
    pub fn classes(&self) -> impl Iterator<Item = &T3dClass> {
        self.classes.values().flatten()
    }

    /// The lines that could not take effect, such as a value of the wrong type or an attachment to an
    /// actor that is not in the file. They are kept too.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(super) fn count_object(&mut self, block: &Block<'_>) {
        if self.entry(block).is_none() {
            let (class, is_matched) = (block.class, !block.is_placeholder);
            let (name, properties) = (written_class(block).to_owned(), BTreeMap::new());
            let entries = self.classes.entry(name.clone()).or_default();
            entries.push(T3dClass { name, class, is_matched, objects: 0, properties });
        }
        self.entry(block).into_iter().for_each(|class| class.objects += 1);
    }

    pub(super) fn count_property(&mut self, block: &Block<'_>, name: &str, property: Option<&str>) {
        let Some(class) = self.entry(block) else { return };
        let new = || T3dProperty { name: name.into(), ..T3dProperty::default() };
        let entry = class.properties.entry(name.into()).or_insert_with(new);
        match property {
            Some(property) => drop(entry.property.get_or_insert_with(|| property.into())),
            None => entry.kept += 1,
        }
    }

    fn entry(&mut self, block: &Block<'_>) -> Option<&mut T3dClass> {
        let mut entries = self.classes.get_mut(written_class(block))?.iter_mut();
        entries.find(|entry| entry.class == block.class && entry.is_matched != block.is_placeholder)
    }
}

fn written_class<'b>(block: &'b Block<'_>) -> &'b str {
    block.written_class.as_deref().or(block.entry.class.as_deref()).unwrap_or_default()
}

impl T3dClass {
    /// The name as the file has it, such as `/Script/Engine.PointLight`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The class that the objects get: the one that matches, or else the placeholders' stand-in.
    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether they are real instances, and not placeholders.
    pub fn is_matched(&self) -> bool {
        self.is_matched
    }

    /// How many objects there are.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// The properties that any of them sets, ordered by name.
    pub fn properties(&self) -> impl Iterator<Item = &T3dProperty> {
        self.properties.values()
    }
}

impl T3dProperty {
    /// The name as the file has it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The property that took the values, if one took any.
    pub fn matched(&self) -> Option<&str> {
        self.property.as_deref()
    }

    /// For how many objects the value was only kept.
    pub fn kept(&self) -> usize {
        self.kept
    }
}

impl fmt::Display for T3dReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of = |is_matched| self.classes().filter(move |class| class.is_matched == is_matched);
        let [matched, kept] =
            [true, false].map(|is_matched| of(is_matched).map(T3dClass::objects).sum::<usize>());
        write!(f, "objects: {matched} matched, {kept} kept as placeholders")?;
        for class in of(true).chain(of(false)) {
            let verb = if class.is_matched { "matched" } else { "kept" };
            let T3dClass { name, class: target, objects, .. } = class;
            write!(f, "\n{verb:>9} {objects} × {} as {target}", name.escape_debug())?;
            let kept = class.properties().filter(|property| class.is_matched && property.kept > 0);
            for (at, property) in kept.enumerate() {
                let lead = if at == 0 { "; only kept: " } else { ", " };
                write!(f, "{lead}{}", property.name.escape_debug())?;
            }
        }
        Ok(())
    }
}
