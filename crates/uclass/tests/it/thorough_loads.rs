//! A thorough load finds what would only fail later.

use uclass::MemoryFiles;
use uclass::prelude::*;

#[uinterface]
trait Ringable {
    fn ring(this: &mut This<Self>);
}

#[derive(UClass, Default)]
#[uclass(package = "belfry", implements(Ringable))]
struct Bell {
    struck: Event<u32>,
    chimes: Vec<Event<u32>>,
    next: Option<Interface<dyn Ringable>>,
    spare: Soft<Bell>,
}

#[uoverride]
impl Ringable for Bell {
    fn ring(_: &mut This<Self>) {}
}

#[umethods]
impl Bell {
    #[ufunction]
    fn echo(_this: &mut This<Self>, _strokes: u32) {}

    #[ufunction]
    fn muffle(_this: &mut This<Self>) {}
}

/// The fault in that entry, which an ordinary load lets pass.
fn fault_in(entry: &str) -> Option<String> {
    let files = MemoryFiles::new();
    files.insert(
        "foundry.toml",
        "format = 1\nobjects.Cast = { class = 'belfry.Bell', aliases = ['Raw'] }",
    );
    files.insert("tower.toml", format!("format = 1\nobjects.Rope.class = 'Object'\n{entry}"));
    let load = |load: Load| {
        let mut objects = Objects::new();
        objects.set_file_source(files.clone());
        objects.load_with(load.level()).map(drop)
    };
    load(Load::file("tower.toml")).unwrap();
    let error = load(Load::file("tower.toml").thorough()).err()?;
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    assert!(error.diagnostics()[0].position().is_some(), "{error}");
    Some(error.diagnostics()[0].message().into())
}

#[test]
fn bindings_interfaces_and_soft_paths_are_followed() {
    let bound = |function| format!("authored = [{{ target.ref = '/', function = '{function}' }}]");
    for (value, fault) in [
        (format!("struck.{}", bound("echo")), None),
        (format!("struck.{}", bound("ecko")), Some("did you mean `echo`")),
        (format!("chimes = [{{ {} }}]", bound("muffle")), Some("it takes 0")),
        ("next.ref = '/'".into(), None),
        ("next.ref = '/objects/Rope'".into(), Some("is no `Interface<dyn Ringable>`")),
        ("spare = 'tower.toml#Big'".into(), None),
        ("spare = 'foundry.toml#Raw'".into(), None),
        ("spare = 'tower.toml#Rope'".into(), Some("not `belfry.Bell`")),
        ("spare = 'tower.toml#Big/Tongue'".into(), Some("has no object or template")),
        ("spare = 'foundry.toml#Lost'".into(), Some("has no object or template `Lost`")),
        ("spare = 'gone.toml#Cast'".into(), Some("cannot read `gone.toml`")),
    ] {
        for (table, own) in [("objects", "'Big'"), ("templates", "'/'")] {
            let value = value.replace("'/'", own);
            let found =
                fault_in(&format!("{table}.Big = {{ class = 'belfry.Bell', values.{value} }}"));
            let is_right = match (&found, fault) {
                (Some(found), Some(fault)) => found.contains(fault),
                (found, fault) => found.is_none() && fault.is_none(),
            };
            assert!(is_right, "{table}, {value}: {found:?}");
        }
    }
}

#[test]
fn a_cycle_of_attachments_is_reported_once() {
    let on = |name: &str, parent: &str| {
        let part = format!("class = 'SceneComponent', values.attach_parent.ref = '{parent}/Hook'");
        format!("objects.{name} = {{ class = 'Actor', subobjects.Hook = {{ {part} }} }}\n")
    };
    let fault = fault_in(&[on("A", "B"), on("B", "C"), on("C", "B")].concat()).unwrap();
    assert_eq!(fault, "`B/Hook`: it is attached to itself, through a cycle of attachments");
}

#[test]
fn a_cycle_of_attachments_is_found_in_templates_classes_and_files_that_are_no_levels() {
    let hook = |path: &str| {
        format!(
            "subobjects.Hook = {{ class = 'SceneComponent', values.attach_parent.ref = '{path}' }}"
        )
    };
    for (entry, object) in [
        ("[templates.Derrick]\nclass = 'Actor'", "Derrick/Hook"),
        ("[classes.Derrick]\nparent = 'Actor'", "Default__Derrick/Hook"),
    ] {
        let fault = fault_in(&format!("{entry}\n{}", hook("Hook"))).unwrap();
        let expected = format!("`{object}` cannot be used: it would be attached to itself");
        assert!(fault.contains(&expected), "{fault}");
    }

    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    files.insert(
        "yard.toml",
        format!("format = 1\n[objects.A]\nclass = 'Actor'\n{}", hook("A/Hook")),
    );
    objects.set_file_source(files);
    let error = objects.load_with(Load::file("yard.toml").thorough()).unwrap_err().to_string();
    assert!(
        error.contains("`yard/A/Hook` cannot be used: it would be attached to itself"),
        "{error}"
    );
}
