//! A file holds overrides, and nothing else.

use uclass_asset::FileExt;
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, Stats, lines};

const FORMATS: [&str; 2] = ["farm.toml", "farm.ucb"];

fn set_default<T: UClass>(game: &mut Game, change: impl FnOnce(&mut T)) {
    let edit = |edit: &mut uclass_core::Edit<'_, T>| {
        change(edit);
        Ok(())
    };
    game.cdo::<T>().edit_template(&mut **game, edit).unwrap();
}

#[test]
fn a_value_that_was_set_to_the_default_on_purpose_outlasts_a_new_default() {
    for path in FORMATS {
        let mut game = Game::new();
        let root = game.root();
        let (chosen, _) = (game.add::<Lamp>(root, "A"), game.add::<Lamp>(root, "B"));
        game.set_property(chosen, "lit", false).unwrap();
        game.save_file(root, path).unwrap();

        let mut game = game.restart();
        set_default::<Lamp>(&mut game, |lamp| lamp.lit = true);
        let root = game.load(path);
        let (a, b) = (game.at::<Lamp>(root, "A"), game.at::<Lamp>(root, "B"));
        assert_eq!((game[a].lit, game[b].lit), (false, true));
        game.revert(a, "lit").unwrap();
        assert!(game[a].lit);
    }
}

#[test]
fn an_untouched_object_follows_its_template_and_the_file_never_mentions_the_value() {
    let mut game = Game::new();
    let parts =
        |brightness| format!("[templates.Lamp]\nclass = 'Lamp'\nvalues.brightness = {brightness}");
    game.write("parts.toml", &parts(1));
    game.write("farm.toml", "imports = ['parts.toml']\n[objects.Porch]\ntemplate = 'Lamp'");
    let root = game.load("farm.toml");
    game.write("parts.toml", &parts(2));
    game.reload_file("parts.toml").unwrap();
    assert_eq!(game[game.at::<Lamp>(root, "Porch")].brightness, 2.0);
    game.save_file(root, "farm.toml").unwrap();
    assert!(!game.text("farm.toml").contains("brightness"));

    game.write("parts.toml", &parts(3));
    let mut game = game.restart();
    let root = game.load("farm.toml");
    let porch = game.at::<Lamp>(root, "Porch");
    assert_eq!((game[porch].brightness, game.overrides(porch).unwrap().len()), (3.0, 0));
}

#[test]
fn a_shorter_list_a_removed_key_and_none_stay_so() {
    for path in FORMATS {
        let prepare = |game: &mut Game| {
            set_default::<Keeper>(game, |keeper| {
                keeper.route = vec![Stats::default(); 4];
                keeper.prices = [("hay".into(), 1), ("oats".into(), 2)].into();
                keeper.lucky_number = Some(7);
            });
        };
        let mut game = Game::new();
        prepare(&mut game);
        let root = game.root();
        let (one, none) = (game.add::<Keeper>(root, "One"), game.add::<Keeper>(root, "None"));
        game[one].route.truncate(1);
        game[one].prices.remove("hay");
        (game[none].route, game[none].lucky_number) = (Vec::new(), None);
        game.save_file(root, path).unwrap();

        let mut game = game.restart();
        prepare(&mut game);
        let root = game.load(path);
        let (one, none) =
            (&game[game.at::<Keeper>(root, "One")], &game[game.at::<Keeper>(root, "None")]);
        assert_eq!((one.route.len(), none.route.len()), (1, 0));
        assert_eq!(
            (one.prices.keys().collect::<Vec<_>>(), none.prices.len()),
            (vec![&"oats".to_owned()], 2)
        );
        assert_eq!((one.lucky_number, none.lucky_number), (Some(7), None));
    }
}

#[test]
fn only_the_members_and_subobjects_that_differ_are_written() {
    let mut game = Game::new();
    let root = game.root();
    let (ann, bob) = (game.add::<Keeper>(root, "Ann"), game.add::<Keeper>(root, "Bob"));
    let lamp = game[ann].lamp;
    (game[ann].stats.wit, game[ann].scratch, game[ann].friend, game[lamp].brightness) =
        (3, 9, bob, 0.1);
    game[bob].anything = lamp.upcast();
    let expected = r#"format = 1
        [objects.Ann]
        class = "farm.Keeper"
        values.friend = { ref = "Bob" }
        values.stats.wit = 3
        [objects.Ann.subobjects.Lamp]
        values.brightness = 0.1
        [objects.Bob]
        class = "farm.Keeper"
        values.anything = { ref = "Ann/Lamp" }"#;
    assert_eq!(lines(&game.saved(root)), lines(expected));
}

#[test]
fn transient_objects_are_left_out_and_references_to_them_are_null() {
    let mut game = Game::new();
    let root = game.root();
    let ann = game.add::<Keeper>(root, "Ann");
    let spark = game.create_with(NewObject::<Lamp>::new().subobject_of(ann).transient()).unwrap();
    game[ann].lamp = spark;
    game.save_file(root, "farm.ucb").unwrap();

    let mut game = game.restart();
    let root = game.load("farm.ucb");
    let ann = game.at::<Keeper>(root, "Ann");
    assert!(game[ann].lamp.is_null());
    assert_eq!(game.names(ann), ["Lamp", "Spare"]);
}

#[test]
fn inherited_subobjects_stay_removed_renamed_reordered_and_duplicated() {
    for path in FORMATS {
        let mut game = Game::new();
        let root = game.root();
        let [gone, swapped, moved, doubled] =
            ["Gone", "Swapped", "Moved", "Doubled"].map(|it| game.add::<Keeper>(root, it));
        game[gone].lamp.destroy(&mut *game);
        game.add::<Keeper>(gone, "Lamp");
        let (lamp, spare) = (game[swapped].lamp, game.at::<Lamp>(swapped, "Spare"));
        for (object, name) in [(lamp, "Aside"), (spare, "Lamp"), (lamp, "Spare")] {
            game.rename(object, name).unwrap();
        }
        game.add::<Lamp>(moved, "Own");
        let lamp = game[moved].lamp;
        game.reparent(lamp, moved).unwrap();
        let lamp = game[doubled].lamp;
        game.duplicate(lamp).unwrap();
        let loose = game.create_with(NewObject::new().outer(doubled).name("Loose")).unwrap();
        game[doubled].anything = loose;
        game.save_file(root, path).unwrap();

        let mut next = game.restart();
        let loaded = next.load(path);
        next.rename(loaded, "root").unwrap();
        assert_eq!(next.dump(loaded), game.dump(root));
        assert_eq!(next.saved(loaded), game.saved(root));
        assert!(!next.is_owned(next.at::<Object>(loaded, "Doubled/Loose")));
        set_default::<Lamp>(&mut next, |lamp| lamp.lit = true);
        assert!(next[next.at::<Lamp>(loaded, "Doubled/Lamp_0")].lit);
    }
}

#[test]
fn an_entry_with_a_class_reuses_or_replaces_the_inherited_subobject() {
    #[derive(UClass, Default)]
    #[uclass(package = "farm")]
    struct Lantern {
        #[base]
        lamp: Lamp,
    }
    let mut game = Game::new();
    game.register::<Lantern>().unwrap();
    game.write(
        "farm.toml",
        "[objects.Ann]
        class = 'Keeper'
        subobjects.Lamp = { class = 'Lantern' }
        subobjects.Spare = { class = 'Lamp', values.lit = true }",
    );
    let root = game.load("farm.toml");
    let ann = game.at::<Keeper>(root, "Ann");
    assert_eq!(game[ann].lamp, game.at::<Lantern>(ann, "Lamp").upcast());
    let spare = game.at::<Lamp>(ann, "Spare");
    assert_eq!(game.path(game.archetype(spare).unwrap()).unwrap(), "Default__Keeper/Spare");
    assert!(game[spare].lit);
}
