//! The other files that a document names by a path from its own folder.

use std::collections::BTreeSet;
use std::path::Path;

use uclass::{Data, Diagnostic, Document, ObjectEntry, Severity};
use uclass_asset::__private::normalised;

/// One warning for each path that leads to no file if the document is at `path`.
pub(crate) fn broken(document: &Document, path: &Path) -> Vec<Diagnostic> {
    let mut files: BTreeSet<_> = document.imports.iter().map(String::as_str).collect();
    for class in &document.classes {
        let defaults = class.properties.iter().flat_map(|it| &it.default);
        defaults.for_each(|it| add_data(it, &mut files));
        add_entry(&class.defaults, &mut files);
    }
    document.templates.iter().chain([&document.root]).for_each(|it| add_entry(it, &mut files));

    let folder = path.parent().unwrap_or(Path::new(""));
    let broken = files.into_iter().filter_map(|written| {
        let target = normalised(&folder.join(written).to_string_lossy());
        // A load takes a file in either format.
        let twins = ["toml", "ucb"].map(|it| Path::new(&target).with_extension(it));
        let exists = Path::new(&target).is_file() || twins.iter().any(|it| it.is_file());
        (!exists).then(|| format!("it names `{written}`, but there is no `{target}`"))
    });
    let name = normalised(&path.to_string_lossy());
    broken.map(|message| Diagnostic::new(Severity::Warning, &name, message)).collect()
}

fn add_entry<'a>(entry: &'a ObjectEntry, files: &mut BTreeSet<&'a str>) {
    files.extend(entry.template.as_ref().and_then(|it| it.file.as_deref()));
    entry.values.values().for_each(|it| add_data(it, files));
    entry.subobjects.iter().for_each(|it| add_entry(it, files));
}

fn add_data<'a>(data: &'a Data, files: &mut BTreeSet<&'a str>) {
    match data {
        Data::Ref(to) => files.extend(to.file.as_deref()),
        Data::List(items) => items.iter().for_each(|it| add_data(it, files)),
        Data::Table(members) => members.values().for_each(|it| add_data(it, files)),
        _ => {}
    }
}
