//! Describes the built-in classes, by reflection.

use uclass::{ClassInfo, Objects, PropertyInfo};

const PACKAGE: &str = "uclass";

pub(super) fn generate() -> String {
    let objects = Objects::new();
    let mut page = format!(
        "<!-- {} -->\n\n# Built-in classes\n\nThe classes of the package `{PACKAGE}`. Each lists its own properties, and inherits its base's.\n",
        super::NOTICE
    );
    for class in objects.classes().filter(|class| class.package() == PACKAGE) {
        page += &section(&objects, class);
    }
    page
}

fn section(objects: &Objects, class: &ClassInfo) -> String {
    let mut text = format!("\n## {}\n\n{}\n", class.name(), summary(class.doc()));
    if let Some(base) = class.parent().and_then(|base| objects.class_info(base)) {
        let (name, anchor) = (base.name(), base.name().to_lowercase());
        let note = if class.is_abstract() { " Abstract." } else { "" };
        text += &format!("\nBase: [{name}](#{anchor}).{note}\n");
    }
    let own = class.property_link().filter(|property| property.declared_by() == class.class());
    let rows: String = own.map(row).collect();
    if !rows.is_empty() {
        text += "\n| Property | Type | Flags | Description |\n|---|---|---|---|\n";
        text += &rows;
    }
    text
}

fn row(property: &PropertyInfo) -> String {
    let (name, ty, flags) = (property.name(), property.ty().name(), property.flags());
    format!("| `{name}` | `{ty}` | {flags} | {} |\n", summary(property.doc()).replace('|', "\\|"))
}

/// The first paragraph on one line, with rustdoc's links reduced to their code.
fn summary(doc: &str) -> String {
    let lines: Vec<_> = doc.lines().take_while(|line| !line.is_empty()).collect();
    let (line, mut text) = (lines.join(" "), String::new());
    let mut rest = line.as_str();
    while let Some((before, link)) = rest.split_once("[`")
        && let Some((code, after)) = link.split_once("`]")
    {
        text += &format!("{before}`{code}`");
        let target = after.strip_prefix('(').and_then(|target| target.split_once(')'));
        rest = target.map_or(after, |(_, after)| after);
    }
    text + rest
}
