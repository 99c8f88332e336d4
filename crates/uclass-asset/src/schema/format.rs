//! The keys of the format itself.

use serde_json::{Map, Value as Json, json};
use uclass_core::{Class, Object};

use super::{Schema, closed, described, refer, requiring, table_of};
use crate::document::FLAG_KEYS;
use crate::text::FORMAT;

impl Schema<'_> {
    pub(super) fn file(&mut self) -> Json {
        let reference = keys([
            ("ref", text(), "The names that lead to the object, joined by `/`. Empty for null."),
            ("file", text(), "The file that it is in, from this file's folder."),
        ]);
        self.define("reference", requiring(closed(reference), "ref"));
        self.define("none", requiring(closed(json!({ "none": { "const": true } })), "none"));

        let rules = self.class_rules();
        let any_class = self.class_name(Class::<Object>::of::<Object>());
        self.define("values", rules.any_values);
        self.define("objects", table_of(refer("object")));
        let mut checks = rules.by_class;
        checks.push(json!({ "not": { "required": ["class", "template"] } }));
        let checks = self.define("checks", json!({ "allOf": checks }));
        let entry = |keys: Map<String, Json>| {
            let mut entry = closed(keys);
            // Not `allOf`, which Taplo takes to be all that there is to a schema.
            (entry["if"], entry["then"]) = (json!({ "type": "object" }), checks.clone());
            entry
        };
        let mut object = object_keys(&any_class);
        self.define("object", entry(object.clone()));
        object.remove("subobjects");
        let root = entry(object);

        let mut class = requiring(closed(class_keys(&any_class)), "parent");
        class["if"] = json!({ "type": "object" });
        class["then"] = json!({ "allOf": rules.by_parent });
        let file = keys([
            ("format", json!({ "enum": Vec::from_iter(1..=FORMAT) }), "The version of the format."),
            ("imports", texts(), "The files to load first, for their classes and templates."),
            ("classes", table_of(class), "The classes that this file defines."),
            ("templates", refer("objects"), "The templates that this file defines."),
            ("root", root, "The object that stands for the file, such as a level."),
            ("objects", refer("objects"), "The root's subobjects, in order."),
            ("moved", table_of(refer("reference")), "Where the objects that had these paths are."),
            ("save_game", json!({ "type": "object" }), "The engine's state in a save game."),
        ]);
        let mut file = requiring(closed(file), "format");
        file["if"] = json!({ "properties": { "format": { "const": 1 } } });
        file["then"] = json!({ "properties": {
            "moved": { "maxProperties": 0 },
            "classes": { "additionalProperties": {
                "not": { "anyOf": [{ "required": ["script"] }, { "required": ["attributes"] }] },
                "properties": { "properties": { "additionalProperties": { "not": { "required": ["attributes"] } } } },
            } },
        } });
        file
    }
}

fn object_keys(any_class: &Json) -> Map<String, Json> {
    let template = json!({ "anyOf": [text(), refer("reference")] });
    let mut object = keys([
        ("class", any_class.clone(), "The class to make it from."),
        ("template", template, "The template to make it from, in place of a class."),
        ("stand_in", any_class.clone(), "The class of its placeholder if its own is unknown."),
        ("from", text(), "The name that this inherited subobject has in the archetype."),
        ("loose", flag(), "Whether it merely lies inside its outer, which does not own it."),
        ("values", refer("values"), "The properties in which it differs from its archetype."),
    ]);
    object.extend(shared_keys());
    object
}

fn class_keys(any_class: &Json) -> Map<String, Json> {
    let range =
        json!({ "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 2 });
    let mut property = keys([
        ("type", text(), "Its Rust type, such as `f32` or `Vec<Name>`."),
        ("default", json!({}), "Its default, unless that is the type's."),
        ("doc", text(), "Its description."),
        ("category", text(), "The heading under which an editor shows it."),
        ("range", range, "The least and the greatest value that an editor offers."),
        ("attributes", texts(), "Its options for other crates, such as `replicated(owner_only)`."),
        ("aliases", texts(), "Its former names."),
    ]);
    for (key, _) in FLAG_KEYS {
        property.insert(key.into(), described(flag(), &format!("As `#[uproperty({key})]`.")));
    }
    let properties = table_of(requiring(closed(property), "type"));
    let mut class = keys([
        ("parent", any_class.clone(), "The class that it derives from."),
        ("script", text(), "The Luau file that has its behaviour, from this file's folder."),
        ("doc", text(), "Its description."),
        ("abstract", flag(), "Whether only its subclasses can have instances."),
        ("copy", flag(), "Whether a save has copied it from a class that code defines."),
        ("attributes", texts(), "Its options for other crates, such as `replicated`."),
        ("properties", properties, "The properties that it adds, in order."),
        ("defaults", refer("values"), "The defaults in which it differs from its parent."),
    ]);
    class.extend(shared_keys());
    class
}

fn shared_keys() -> Map<String, Json> {
    let versions = table_of(json!({ "type": "integer", "minimum": 0, "maximum": u32::MAX }));
    keys([
        ("aliases", texts(), "Its former names."),
        ("removed", texts(), "The inherited subobjects that it lacks."),
        ("order", texts(), "The order of all its subobjects."),
        ("versions", versions, "The version of each class that the values were written for."),
        ("subobjects", refer("objects"), "The subobjects that it adds or changes, in order."),
    ])
}

fn keys<const N: usize>(keys: [(&str, Json, &str); N]) -> Map<String, Json> {
    keys.into_iter().map(|(key, schema, doc)| (key.into(), described(schema, doc))).collect()
}

fn text() -> Json {
    json!({ "type": "string" })
}

fn texts() -> Json {
    json!({ "type": "array", "items": text() })
}

fn flag() -> Json {
    json!({ "type": "boolean" })
}
