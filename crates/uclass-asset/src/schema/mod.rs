//! A JSON Schema of the text format, with the classes of one store.

mod classes;
mod format;
mod types;

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};
use uclass_core::Objects;

/// A JSON Schema (draft-07) with which an editor completes and checks TOML files.
///
/// It has the classes that are registered in `objects`, with their documentation. The `values` of an
/// entry whose `class` is one of them are checked by name, type and range; other entries are only
/// checked for their form. The same classes give the same text.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Gate {
///     /// How far it opens.
///     width: f32,
/// }
///
/// let schema = uclass_asset::json_schema(&Objects::new());
/// assert!(schema.contains("How far it opens."));
/// ```
pub fn json_schema(objects: &Objects) -> String {
    let mut schema = Schema { objects, definitions: Map::new(), types: HashMap::new() };
    let mut file = schema.file();
    file["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    file["definitions"] = schema.definitions.into();
    // Another crate may have turned on serde_json's `preserve_order`.
    file.sort_all_objects();
    format!("{file:#}\n")
}

struct Schema<'a> {
    objects: &'a Objects,
    definitions: Map<String, Json>,
    /// The definition of each struct and enum, by its name and the address of its members.
    types: HashMap<(String, usize), String>,
}

impl Schema<'_> {
    /// A name like `wish` that no definition has, and that a URI can hold as it is.
    fn reserve(&mut self, wish: &str) -> String {
        let name = variations(wish).find(|name| !self.definitions.contains_key(name));
        let name = name.expect("there is no end to the variations");
        self.definitions.insert(name.clone(), Json::Null);
        name
    }

    /// Adds a definition, and refers to it.
    fn define(&mut self, wish: &str, schema: Json) -> Json {
        let name = self.reserve(wish);
        self.definitions[&name] = schema;
        refer(&name)
    }
}

fn variations(wish: &str) -> impl Iterator<Item = String> {
    let plain = wish.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
    (1..).map(move |count| if count == 1 { plain.clone() } else { format!("{plain}-{count}") })
}

fn refer(definition: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

/// `schema` with a description, unless that is empty.
fn described(schema: Json, description: &str) -> Json {
    if description.is_empty() {
        return schema;
    }
    // Draft-07 ignores whatever stands beside a `$ref`.
    let mut schema =
        if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
    schema["description"] = description.into();
    schema
}

/// A table with those keys and no others.
fn closed(properties: impl Into<Json>) -> Json {
    json!({ "type": "object", "properties": properties.into(), "additionalProperties": false })
}

fn requiring(mut table: Json, key: &str) -> Json {
    table["required"] = json!([key]);
    table
}

fn table_of(schema: Json) -> Json {
    json!({ "type": "object", "additionalProperties": schema })
}
