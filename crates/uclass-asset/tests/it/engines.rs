//! An engine's own state in a save game, and its say in a restore.

use uclass_asset::engine::{self, Engine, Staged};
use uclass_asset::{FileError, FileExt, Load, MemoryFiles, SaveGameExt, Severity};
use uclass_core::extend::{OwnedValue, View};
use uclass_core::prelude::*;

use crate::fixture::Lamp;

/// Its state is the lamp that is in focus.
struct Theatre;

impl Engine for Theatre {
    fn state(
        &self,
        objects: &Objects,
        root: Obj,
        warnings: &mut Vec<String>,
    ) -> Result<Option<OwnedValue>, String> {
        let focus = objects.find_subobject::<Lamp>(root, "Spot").ok_or("nothing is in focus")?;
        warnings.push("the fog is not saved".into());
        Ok(Some(View::of(&focus).to_owned_value()))
    }
}

/// A store with a save of a root that has one lamp, that root, and another that has nothing.
fn saved() -> (Box<Objects>, [Obj; 2]) {
    let mut objects = Objects::new();
    objects.set_file_source(MemoryFiles::new());
    let [root, empty] = [(); 2].map(|()| objects.create::<Object>());
    let lamp =
        objects.create_with(NewObject::<Lamp>::new().subobject_of(root).name("Spot")).unwrap();
    objects[lamp].brightness = 3.0;
    let warnings = engine::save_game(&objects, root, "slot.toml", &Theatre);
    assert_eq!(warnings.unwrap()[0].message(), "the fog is not saved");
    objects[lamp].brightness = 9.0;
    (objects, [root, empty])
}

fn stage(objects: &mut Objects, root: Obj) -> Staged {
    Staged::new(objects, root, Load::file("slot.toml"), &Theatre).unwrap()
}

#[test]
fn the_handles_in_an_engines_state_lead_to_the_restored_objects() {
    let (mut objects, roots) = saved();
    for root in roots {
        let mut staged = stage(&mut objects, root);
        let focus: Obj<Lamp> = staged.state(&objects).unwrap();
        assert!(objects[focus].brightness == 3.0 && objects.outer(focus) != Some(root));

        let (focus, listed, restored) =
            staged.accept(&mut objects).unwrap().commit(&mut objects, focus);
        assert_eq!((objects.outer(focus), objects[focus].brightness), (Some(root), 3.0));
        assert_eq!(listed.made[..2], [root, focus.upcast()]);
        assert_eq!(
            restored.finish(&mut objects, vec!["it is dark".into()])[0].message(),
            "it is dark"
        );
    }
}

#[test]
fn a_state_that_is_refused_changes_nothing() {
    let (mut objects, [_, root]) = saved();
    let message = |error: FileError| error.diagnostics()[0].message().to_owned();
    let count = objects.top_level().count();

    let staged = stage(&mut objects, root);
    staged.report(&objects, Severity::Error, "not now");
    assert_eq!(message(staged.accept(&mut objects).unwrap_err()), "not now");
    let mut staged = stage(&mut objects, root);
    assert_eq!(staged.state::<u32>(&objects), None);
    assert!(message(staged.accept(&mut objects).unwrap_err()).contains("expected an integer"));
    assert!(message(objects.restore_game(root, "slot.toml").unwrap_err()).contains("of a world"));
    assert_eq!(
        message(engine::save_game(&objects, root, "slot.toml", &Theatre).unwrap_err()),
        "nothing is in focus"
    );
    assert_eq!((objects.top_level().count(), objects.subobjects(root).count()), (count, 0));
}
