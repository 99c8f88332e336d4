//! T3D import, mostly as far as the document.

mod classes;
mod faults;
mod kept;
mod loading;
mod placement;
mod references;

use uclass_asset::{Data, ObjectEntry};
use uclass_core::Objects;
use uclass_unreal::T3dImport;

#[track_caller]
fn import(text: &str) -> T3dImport {
    T3dImport::from_bytes(&mut Objects::new(), "a.t3d", text.as_bytes()).unwrap()
}

/// An actor called `A` of that class, with those lines from line 2 on.
fn actor(class: &str, body: &str) -> String {
    format!("Begin Actor Class={class} Name=A\n{body}\nEnd Actor\n")
}

#[track_caller]
fn entry<'a>(import: &'a T3dImport, path: &str) -> &'a ObjectEntry {
    path.split_terminator('/').fold(&import.document().root, |outer, name| {
        outer.subobjects.iter().find(|it| it.name == name).expect(path)
    })
}

/// The object's values on one line, with `@` before a reference.
#[track_caller]
fn values(import: &T3dImport, path: &str) -> String {
    let values = entry(import, path).values.iter();
    values.map(|(name, data)| format!("{name}={}", show(data))).collect::<Vec<_>>().join(" ")
}

fn show(data: &Data) -> String {
    match data {
        Data::Bool(flag) => flag.to_string(),
        Data::Int(int) => int.to_string(),
        Data::Float(float) => format!("{float:?}"),
        Data::Text(text) => format!("<{text}>"),
        Data::Ref(reference) => format!("@{}", reference.path),
        Data::List(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(",")),
        Data::Table(members) => {
            let members = members.iter().map(|(name, data)| format!("{name}:{}", show(data)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        other => format!("{other:?}"),
    }
}

/// Each warning as `line: message`.
fn warnings(import: &T3dImport) -> Vec<String> {
    let warnings = import.report().warnings().iter();
    warnings.map(|it| format!("{}: {}", it.position().unwrap().0, it.message())).collect()
}
