//! When the classes and templates of a file go.

use uclass_asset::{FileExt, Load, Save};
use uclass_core::prelude::*;
use uclass_core::{GcBudget, Root, Value};

use crate::fixture::{Game, Keeper, Lamp};

const TEMPLATES: &str = "
    templates.Bright = { class = 'Lamp', values.brightness = 9 }
    templates.Idle.class = 'Keeper'
    objects.Torch.template = 'Bright'";

/// Its class and its templates are made from each other.
const CLASSES: &str = "
    classes.Guard = { parent = 'Keeper', subobjects.Flare.template = 'Bright' }
    templates.Bright = { class = 'Lamp', values.brightness = 9 }
    templates.Idle.class = 'Guard'
    objects.Ann.class = 'Guard'";

fn with(body: &str) -> Game {
    let game = Game::new();
    game.write("camp.toml", body);
    game
}

fn fresh(game: &mut Game) -> Obj {
    game.load_with(Load::file("camp.toml").fresh()).unwrap().root()
}

/// How many files, templates and data-defined classes a collection leaves.
fn left(game: &mut Game) -> (usize, usize, usize) {
    game.collect_garbage();
    let templates = game.top_level().filter(|&top| game.is_template(top)).count();
    (game.files().len(), templates, game.classes().filter(|class| !class.is_native()).count())
}

fn template(game: &Game, name: &str) -> Obj {
    Soft::<Object>::new(&format!("camp.toml#/templates/{name}")).resolve(&**game).unwrap()
}

#[test]
fn an_unloaded_file_goes_in_one_collection_and_loads_again() {
    for (body, classes) in [(TEMPLATES, 0), (CLASSES, 1)] {
        let mut game = with(body);
        for _ in 0..3 {
            game.load("camp.toml");
            assert_eq!(left(&mut game), (1, 2, classes));
            assert!(game.unload_file("camp.toml"));
            assert_eq!(left(&mut game), (0, 0, 0));
        }
    }
}

#[test]
fn a_fresh_tree_keeps_all_definitions_of_its_file_while_it_lives() {
    for (body, classes) in [(TEMPLATES, 0), (CLASSES, 1)] {
        let mut game = with(body);
        let trees = [(); 2].map(|()| fresh(&mut game).root(&mut *game));
        for tree in trees {
            assert_eq!(left(&mut game), (1, 2, classes));
            tree.handle().destroy(&mut *game);
        }
        assert_eq!(left(&mut game), (0, 0, 0));
    }
}

#[test]
fn each_kind_of_use_keeps_all_definitions() {
    type Use = fn(&mut Game) -> Root;
    fn keeper(game: &mut Game, set: impl FnOnce(&mut Keeper)) -> Root {
        let keeper = game.create::<Keeper>();
        set(&mut game[keeper]);
        keeper.upcast::<Object>().root(&mut **game)
    }
    let of_templates: [Use; 3] = [
        |game| template(game, "Bright").root(&mut **game),
        |game| {
            let new = NewObject::<Object>::new().template(template(game, "Bright"));
            game.create_with(new).unwrap().root(&mut **game)
        },
        |game| {
            let part = game.at(template(game, "Idle"), "Spare");
            keeper(game, |keeper| keeper.anything = part)
        },
    ];
    let of_classes: [Use; 2] = [
        |game| {
            let new = NewObject::<Object>::new().class(game.find_class("Guard").unwrap());
            game.create_with(new).unwrap().root(&mut **game)
        },
        |game| {
            let user = keeper(game, |_| {});
            game.set_value(user.handle(), "heir", &Value::Text("Guard".into())).unwrap();
            user
        },
    ];
    let all = of_templates.into_iter().flat_map(|make| [(TEMPLATES, 0, make), (CLASSES, 1, make)]);
    for (body, classes, make) in all.chain(of_classes.map(|make| (CLASSES, 1, make))) {
        let mut game = with(body);
        fresh(&mut game);
        let user = make(&mut game);
        assert_eq!([(); 2].map(|()| left(&mut game)), [(1, 2, classes); 2]);
        let idle = template(&game, "Idle");
        fresh(&mut game);
        assert_eq!(template(&game, "Idle"), idle);
        drop(user);
        assert_eq!(left(&mut game), (0, 0, 0));
    }
}

#[test]
fn what_the_program_has_asked_for_or_saved_stays_until_it_unloads_the_file() {
    let asks: [fn(&mut Game); 2] = [
        |game| _ = game.load_object::<Lamp>("camp.toml#Bright").unwrap(),
        |game| game.save_with(Save::to("camp.toml")).unwrap(),
    ];
    for ask in asks {
        let mut game = with(TEMPLATES);
        fresh(&mut game);
        ask(&mut game);
        assert_eq!(left(&mut game), (1, 2, 0));
        game.unload_file("camp.toml");
        assert_eq!(left(&mut game), (0, 0, 0));
    }
}

#[test]
fn an_edited_template_stays() {
    let mut game = with(TEMPLATES);
    fresh(&mut game);
    let bright = template(&game, "Bright");
    game.edit_value(bright, "brightness", &Value::F32(2.0)).unwrap();
    assert_eq!(left(&mut game), (1, 2, 0));
    game.edit_value(bright, "brightness", &Value::F32(9.0)).unwrap();
    assert_eq!(left(&mut game), (0, 0, 0));
}

#[test]
fn a_class_stays_for_its_subclass_in_another_file() {
    let mut game = with(CLASSES);
    game.write("more.toml", "imports = ['camp.toml']\nclasses.Captain.parent = 'Guard'");
    game.load("more.toml");
    game.unload_file("camp.toml");
    assert_eq!(left(&mut game), (2, 2, 2));
    game.unload_file("more.toml");
    assert_eq!(left(&mut game), (0, 0, 0));
}

#[test]
fn a_load_at_any_point_of_a_collection_gets_whole_definitions() {
    for (body, classes) in [(TEMPLATES, 0), (CLASSES, 1)] {
        for slices in 0.. {
            let mut game = with(body);
            fresh(&mut game);
            let is_over = (0..slices).any(|_| game.collect_step(GcBudget::work(1)).is_some());
            let _tree = fresh(&mut game).root(&mut *game);
            assert_eq!(left(&mut game), (1, 2, classes), "after {slices} slices");
            if is_over {
                break;
            }
        }
    }
}

#[test]
fn reloads_in_a_store_without_frames_leave_no_pile_of_objects() {
    let mut game = Game::new();
    game.write("farm.toml", "objects.Ann.class = 'Keeper'");
    game.load("farm.toml");
    for health in 0..100 {
        game.write(
            "farm.toml",
            &format!("[objects.Ann]\nclass = 'Keeper'\nvalues.health = {health}"),
        );
        game.reload_file("farm.toml").unwrap();
    }
    assert!(game.collect_garbage().dropped < 100);
}
