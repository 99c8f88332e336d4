//! A reload keeps the edits of classes and templates that their file lacks.

use uclass_asset::{FileExt, Save};
use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Value};

use crate::fixture::{Game, Keeper, Lamp, messages};

const TEMPLATE: &str = "[templates.Guard]
    class = 'Keeper'
    values = { speed = 1, health = 7 }
    subobjects = { Horn.class = 'Lamp', Bell.class = 'Lamp' }";

const CLASS: &str = "[classes.Guard]
    parent = 'Keeper'
    defaults = { speed = 1, health = 7 }
    subobjects = { Horn.class = 'Lamp', Bell.class = 'Lamp' }";

/// Gives the definition, and an object in another file that is made from it.
fn start(body: &str) -> (Game, Obj<Keeper>, Obj<Keeper>) {
    let (mut game, key) = (Game::new(), if body == CLASS { "class" } else { "template" });
    game.write("guard.toml", body);
    game.write("farm.toml", &format!("imports = ['guard.toml']\nobjects.Ann.{key} = 'Guard'"));
    let ann = game.load_object("farm.toml#Ann").unwrap();
    let guard = game.load_object("guard.toml#Guard").unwrap();
    (game, guard, ann)
}

fn reload(game: &mut Game, body: &str) -> Vec<String> {
    game.write("guard.toml", body);
    messages(game.reload_file("guard.toml").unwrap().warnings())
}

fn is_unsaved(game: &mut Game) -> bool {
    let outcome = game.save_with(Save::to("farm.toml"));
    outcome.is_err_and(|error| error.to_string().contains("save `guard.toml` first"))
}

#[test]
fn edited_values_stay_and_are_unsaved_until_the_file_has_them() {
    for body in [TEMPLATE, CLASS] {
        let (mut game, guard, ann) = start(body);
        game.edit_value(guard, "health", &Value::Int(50)).unwrap();
        game[ann].health = 7;
        for speed in [2, 3] {
            assert_eq!(
                reload(&mut game, &body.replace("speed = 1", &format!("speed = {speed}"))),
                [""; 0]
            );
            assert_eq!(
                (game[guard].health, game[ann].health, game[ann].speed),
                (50, 7, speed as f32)
            );
            assert!(is_unsaved(&mut game));
        }
        let warnings = reload(&mut game, &body.replace("health = 7", "health = 8"));
        assert!(
            warnings[0].contains("its `health` has changed in the program too"),
            "{warnings:?}"
        );
        assert_eq!(game[guard].health, 50);
        assert_eq!(reload(&mut game, &body.replace("health = 7", "health = 50")), [""; 0]);
        assert!(!is_unsaved(&mut game));
        reload(&mut game, body);
        assert_eq!(game[guard].health, 7);
    }
}

#[test]
fn edited_subobjects_stay_and_their_copies_keep_handles_and_overrides() {
    for body in [TEMPLATE, CLASS] {
        let (mut game, guard, ann) = start(body);
        let [horn, bell, spare] =
            ["Horn", "Bell", "Spare"].map(|name| game.at::<Lamp>(guard, name));
        let edit = |guard: &mut uclass_core::Edit<'_, Keeper>| {
            guard.add_subobject(NewObject::<Lamp>::new().name("Torch"))?;
            guard.rename_subobject(horn, "Bugle")?;
            guard.remove_subobject(bell)?;
            guard.remove_subobject(spare)
        };
        guard.edit_template(&mut *game, edit).unwrap();
        let torch = game.at::<Lamp>(guard, "Torch");
        game.edit_value(torch, "lit", &Value::Bool(true)).unwrap();
        game.edit_value(guard, "anything", &Value::Ref(torch.upcast())).unwrap();
        game.revert(guard, "health").unwrap();
        let [own_torch, bugle] = ["Torch", "Bugle"].map(|name| game.at::<Lamp>(ann, name));
        game[own_torch].brightness = 9.0;

        for brightness in [2, 3] {
            let horn = format!("Horn = {{ class = 'Lamp', values.brightness = {brightness} }}");
            assert_eq!(reload(&mut game, &body.replace("Horn.class = 'Lamp'", &horn)), [""; 0]);
            assert_eq!(game.names(ann), ["Lamp", "Bugle", "Torch"]);
            assert_eq!((game[own_torch].lit, game[own_torch].brightness), (true, 9.0));
            assert_eq!((game[bugle].brightness, game[ann].health), (brightness as f32, 100));
            assert_eq!(game[ann].anything, own_torch.upcast());
            assert!(is_unsaved(&mut game));
        }
        for file in ["guard.toml", "farm.toml"] {
            game.save_with(Save::to(file)).unwrap();
        }
        let mut next = game.restart();
        let loaded = next.load_object::<Keeper>("farm.toml#Ann").unwrap();
        assert_eq!(next.dump(loaded), game.dump(ann));
    }
}

#[test]
fn a_value_that_is_applied_to_a_template_of_the_same_file_stays() {
    let body = "templates.Guard = { class = 'Keeper', values.anything.ref = '/objects/Bo' }
        objects = { Ann = { template = 'Guard', values.health = 5 }, Bo.template = 'Guard' }";
    let mut game = Game::new();
    game.write("guard.toml", body);
    let root = game.load("guard.toml");
    let [ann, bo] = ["Ann", "Bo"].map(|name| game.at::<Keeper>(root, name));
    game.apply_to_archetype(ann, "health").unwrap();
    assert_eq!(reload(&mut game, body), [""; 0]);
    assert_eq!((game[ann].health, game[bo].health, game[ann].anything), (5, 5, bo.upcast()));
}

#[test]
fn a_class_that_the_program_has_redefined_stays() {
    let (mut game, guard, ann) = start(CLASS);
    let wider = ClassDefinition::<Keeper>::new("game.Guard", Class::of::<Keeper>())
        .property(uclass_core::PropertyDefinition::new("rank", 3_i32));
    game.redefine_class(wider, |_| Ok(())).unwrap();
    let warnings = reload(&mut game, CLASS);
    assert!(warnings[0].contains("the program has redefined it"), "{warnings:?}");
    assert_eq!([guard, ann].map(|object| game.get_property::<i32>(object, "rank")), [Ok(3), Ok(3)]);
}

#[test]
fn what_a_template_gets_from_the_reload_of_another_file_is_no_edit() {
    let captain = |rank| {
        format!(
            "imports = ['guard.toml']\ntemplates.Captain = {{ class = 'Guard', values.rank = {rank} }}"
        )
    };
    let (mut game, ..) = start(CLASS);
    game.write("captain.toml", &captain(1));
    let template = game.load_object::<Keeper>("captain.toml#Captain").unwrap();
    reload(&mut game, &format!("{CLASS}\nproperties.rank.type = 'i32'"));
    game.write("captain.toml", &captain(2));
    assert_eq!(game.reload_file("captain.toml").unwrap().warnings(), []);
    assert_eq!(game.get_property::<i32>(template, "rank"), Ok(2));
}
