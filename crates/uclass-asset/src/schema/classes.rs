//! The names and the properties of the registered classes.

use serde_json::{Map, Value as Json, json};
use uclass_core::{Class, ClassInfo, PropertyFlags};

use super::{Schema, closed, described, refer};
use crate::text::escape;

/// What the classes add to the format.
pub(super) struct ClassRules {
    /// Each checks the `values` of an object with one `class`.
    pub(super) by_class: Vec<Json>,
    /// Each checks the `defaults` of a class with one `parent`.
    pub(super) by_parent: Vec<Json>,
    /// Accepts any table, and offers the properties of all classes.
    pub(super) any_values: Json,
}

impl Schema<'_> {
    pub(super) fn class_rules(&mut self) -> ClassRules {
        let (mut by_class, mut by_parent) = (Vec::new(), Vec::new());
        let mut offers = vec![json!({ "type": "object" })];
        for class in self.objects.classes() {
            let properties = self.properties(class);
            let known = closed(
                properties.keys().map(|key| (key.clone(), json!({}))).collect::<Map<_, _>>(),
            );
            let name = class.qualified_name();
            let known = self.define(&format!("keys.{name}"), known);
            let typed = json!({ "type": "object", "properties": properties });
            let typed = self.define(&format!("values.{name}"), typed);
            let names = self.names(class);
            let is_named =
                |key: &str| json!({ "required": [key], "properties": { key: { "enum": names } } });
            by_class.push(json!({
                "if": is_named("class"),
                "then": { "properties": { "values": { "allOf": [typed, known] } } },
            }));
            by_parent.push(json!({
                "if": is_named("parent"),
                "then": {
                    "properties": { "defaults": typed },
                    "if": { "not": { "required": ["properties"] } },
                    "then": { "properties": { "defaults": known } },
                },
            }));
            offers.push(typed);
        }
        ClassRules { by_class, by_parent, any_values: json!({ "anyOf": offers }) }
    }

    /// Any string, since a file may define the class. It offers `base` and its subclasses.
    pub(super) fn class_name(&mut self, base: Class) -> Json {
        let key = (base.to_string(), 0);
        if !self.types.contains_key(&key) {
            let classes = self.objects.classes().filter(|class| class.is_a(base));
            let offers =
                classes.map(|it| described(json!({ "const": it.qualified_name() }), it.doc()));
            let any: Vec<_> = [json!({ "type": "string" })].into_iter().chain(offers).collect();
            let name = self.reserve(&format!("classes.{base}"));
            self.definitions[&name] = json!({ "anyOf": any });
            self.types.insert(key.clone(), name);
        }
        refer(&self.types[&key])
    }

    /// The names that find `class` and no other.
    fn names(&self, class: &ClassInfo) -> Vec<String> {
        let short = class.aliases().iter().copied().chain([class.name()]);
        let names = short.flat_map(|name| [name.into(), format!("{}.{name}", class.package())]);
        names
            .filter(|name| self.objects.find_class(name).is_ok_and(|it| it == class.class()))
            .collect()
    }

    fn properties(&mut self, class: &ClassInfo) -> Map<String, Json> {
        let mut properties = Map::new();
        let saved =
            class.property_link().filter(|it| !it.flags().contains(PropertyFlags::TRANSIENT));
        for property in saved {
            let finds_it =
                |name: &str| class.property(name).is_some_and(|it| std::ptr::eq(it, property));
            let base = self.objects.class_info(property.declared_by()).map_or("", ClassInfo::name);
            for (name, schema) in self.member(property) {
                let key =
                    [name.into(), format!("{base}.{name}")].into_iter().find(|it| finds_it(it));
                properties.extend(key.map(|key| (escape(&key).into_owned(), schema)));
            }
        }
        properties
    }
}
