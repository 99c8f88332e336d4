//! An engine's own state in a save game, and its say in a restore.

use std::cell::RefCell;

use uclass_asset::engine::{self, Engine, Findings, Finished, Paths};
use uclass_asset::{FileError, FileExt, Load, MemoryFiles, SaveGameExt};
use uclass_core::prelude::*;

use crate::fixture::Lamp;

/// Its state is the path of the lamp that is in focus.
struct Stage<'a> {
    focus: String,
    log: &'a RefCell<Vec<String>>,
}

impl Engine for Stage<'_> {
    fn check(&self, _: &Objects, class_at: &dyn Fn(&str) -> Option<Class>) -> Findings {
        let error = class_at(&self.focus).is_none().then(|| format!("no `{}`", self.focus));
        Findings { errors: error.into_iter().collect(), warnings: Vec::new() }
    }

    fn begin(&mut self, _: &mut Objects) {
        self.log.borrow_mut().push("begin".into());
    }

    fn admit(&mut self, _: &mut Objects, _: Obj, path: &str) {
        self.log.borrow_mut().push(format!("admit {path}"));
    }

    fn finish(&mut self, objects: &mut Objects, paths: &Paths, _: &Paths) -> Finished {
        let lamp = paths[&self.focus].cast::<Lamp>(objects).unwrap();
        let warnings = vec![format!("the focus is {} bright", objects[lamp].brightness)];
        Finished { warnings, ..Finished::default() }
    }
}

/// A store with a save of a root that has one lamp, and another root that has nothing.
fn saved(focus: Option<&str>) -> (Box<Objects>, Obj) {
    let mut objects = Objects::new();
    objects.set_file_source(MemoryFiles::new());
    let [root, empty] = [(); 2].map(|()| objects.create::<Object>());
    let lamp =
        objects.create_with(NewObject::<Lamp>::new().subobject_of(root).name("Spot")).unwrap();
    objects[lamp].brightness = 3.0;
    let warnings = engine::save_game(&objects, root, "slot.toml", |path_of| {
        assert_eq!((path_of(root).as_deref(), path_of(empty)), (Some("/"), None));
        let focus = focus.map(String::from).or_else(|| path_of(lamp.upcast())).unwrap();
        Ok((focus, vec!["the fog is not saved".into()]))
    });
    assert_eq!(warnings.unwrap()[0].message(), "the fog is not saved");
    (objects, empty)
}

#[test]
fn an_engine_starts_from_its_saved_state_and_hears_of_each_step() {
    let ((mut objects, root), log) = (saved(None), &RefCell::default());
    let start = |_: &Objects, focus| Ok(Stage { focus, log });
    let warnings =
        engine::restore_game(&mut objects, root, Load::file("slot.toml"), start).unwrap();
    assert_eq!(*log.borrow(), ["begin", "admit Spot"]);
    assert_eq!(warnings[0].message(), "the focus is 3 bright");
}

#[test]
fn a_state_that_is_refused_changes_nothing() {
    let ((mut objects, root), log) = (saved(Some("Moon")), &RefCell::default());
    let slot = || Load::file("slot.toml");
    let message = |error: FileError| error.diagnostics()[0].message().to_owned();

    let checked =
        engine::restore_game(&mut objects, root, slot(), |_, focus| Ok(Stage { focus, log }));
    assert_eq!(message(checked.unwrap_err()), "no `Moon`");
    let refuse = |_: &Objects, _: String| Err::<Stage, _>("not now".into());
    assert_eq!(
        message(engine::restore_game(&mut objects, root, slot(), refuse).unwrap_err()),
        "not now"
    );
    let mistyped = |_: &Objects, _: u32| Ok(Stage { focus: String::new(), log });
    let error = engine::restore_game(&mut objects, root, slot(), mistyped).unwrap_err();
    assert!(message(error).contains("expected an integer"));
    assert!(message(objects.restore_game(root, "slot.toml").unwrap_err()).contains("of a world"));

    assert_eq!((log.borrow().len(), objects.subobjects(root).count()), (0, 0));
}
