//! Comments survive a save in which what they describe has another name or place.

use proptest::prelude::{Just, any, prop, prop_assert, prop_assert_eq, prop_oneof};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use uclass_asset::{Document, FileExt, Save};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp};

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Size {
    #[uproperty(alias = "w")]
    width: f32,
    #[uproperty(alias = "h")]
    height: f32,
}

#[derive(UClass, Default)]
struct Crate {
    #[uproperty(alias = "hp")]
    health: u32,
    armour: u32,
    #[uproperty(alias = "extent")]
    size: Size,
    parts: Vec<Size>,
}

fn loaded(body: &str) -> (Game, Obj) {
    let mut game = Game::new();
    game.register::<Crate>().unwrap();
    game.write("farm.toml", body);
    let root = game.load("farm.toml");
    (game, root)
}

#[track_caller]
fn assert_saves(game: &mut Game, body: &str) {
    game.save_with(Save::to("farm.toml")).unwrap();
    game.write("expected.toml", body);
    assert_eq!(game.text("farm.toml"), game.text("expected.toml"));
}

fn rename(game: &mut Game, root: Obj, path: &str, name: &str) {
    let object = game.at::<Object>(root, path);
    game.rename(object, name).unwrap();
}

#[test]
fn a_renamed_object_stays_as_it_is_written_save_after_save() {
    let text = |ann: &str, bo: &str| {
        format!(
            "# first
             objects.{bo} = {{ class = 'Lamp' }} # inline

             # second
             [objects.{ann}] # header
             class = 'Keeper'
             [objects.{ann}.subobjects.Lamp]
             values.lit = true # inner"
        )
    };
    let (mut game, root) = loaded(&text("Ann", "Bo"));
    rename(&mut game, root, "Ann", "Cy");
    let aliased = |text: String| text.replace("'Keeper'", "'Keeper'\naliases = [\"Ann\"]");
    assert_saves(&mut game, &aliased(text("Cy", "Bo")));
    for (old, new) in [("Cy", "Spare"), ("Bo", "Cy"), ("Spare", "Bo")] {
        rename(&mut game, root, old, new);
    }
    assert_saves(&mut game, &aliased(text("Bo", "Cy")));
}

#[test]
fn an_object_that_takes_the_name_of_a_destroyed_one_keeps_its_own_comments() {
    let (mut game, root) =
        loaded("# gone\nobjects.Ann.class = 'Lamp'\n# kept\nobjects.Bo.class = 'Lamp' # too");
    game.at::<Lamp>(root, "Ann").destroy(&mut *game);
    rename(&mut game, root, "Bo", "Ann");
    assert_saves(
        &mut game,
        "# kept\nobjects.Ann.class = 'Lamp' # too\nobjects.Ann.aliases = [\"Bo\"]",
    );
}

#[test]
fn a_moved_object_takes_its_comments_along() {
    let (mut game, root) = loaded(
        "[objects.Shed]
         class = 'Object'

         # the crate
         [objects.Box] # header
         class = 'Crate'
         # never above 5
         values.hp = 5 # a hard cap
         values.parts = [
         { width = 1, height = 2 }, # lid
         ]
         # the end
         [objects.Box.subobjects.Light]
         class = 'Lamp' # dim",
    );
    let (shed, boxed) = (game.at::<Object>(root, "Shed"), game.at::<Crate>(root, "Box"));
    rename(&mut game, root, "Box/Light", "Glow");
    game.reparent(boxed, shed).unwrap();
    game.save_with(Save::to("farm.toml")).unwrap();
    let text = game.text("farm.toml");
    for part in [
        "# the crate\n[objects.Shed.subobjects.Box] # header\n",
        "# never above 5\nvalues.health = 5 # a hard cap\n",
        "values.parts = [\n{ width = 1, height = 2 }, # lid\n]\n",
        "# the end\n[objects.Shed.subobjects.Box.subobjects.Glow]\nclass = \"farm.Lamp\" # dim\n",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert_eq!(text.matches('#').count(), 7);
}

#[test]
fn a_property_or_member_under_its_new_name_keeps_its_comments() {
    let (mut game, root) = loaded(
        "[objects.Box]
         class = 'Crate'
         values.hp = 5 # cap
         values.extent.w = 1 # wide
         values.extent.height = 2 # high
         values.parts = [
         { w = 3, h = 4 }, # lid
         ]",
    );
    let boxed = game.at::<Crate>(root, "Box");
    (game[boxed].health, game[boxed].size.width) = (6, 7.0);
    assert_saves(
        &mut game,
        "[objects.Box]
         class = 'Crate'
         values.health = 6 # cap
         values.size.width = 7.0 # wide
         values.size.height = 2 # high
         values.parts = [
         { width = 3, height = 4 }, # lid
         ]",
    );
}

#[test]
fn the_comment_of_a_reverted_value_does_not_pass_to_another() {
    let (mut game, root) = loaded("[objects.Box]\nclass = 'Crate'\nvalues.health = 5 # cap");
    let boxed = game.at::<Crate>(root, "Box");
    game.revert(boxed, "health").unwrap();
    game[boxed].armour = 5;
    assert_saves(&mut game, "[objects.Box]\nclass = 'Crate'\nvalues.armour = 5");
}

#[test]
fn a_renamed_template_and_its_parts_keep_their_comments() {
    let (mut game, _) = loaded(
        "# top\n[templates.Boss]\nclass = 'Keeper'\n# part\n[templates.Boss.subobjects.Hat]\nclass = 'Lamp'",
    );
    let boss = game.load_object::<Keeper>("farm.toml#Boss").unwrap();
    let hat = game.at::<Lamp>(boss, "Hat");
    boss.edit_template(&mut *game, |boss| boss.rename_subobject(hat, "Cap")).unwrap();
    for name in ["Chief", "King"] {
        game.rename(boss, name).unwrap();
        game.save_with(Save::to("farm.toml")).unwrap();
        let text = game.text("farm.toml");
        assert!(text.contains(&format!("# top\n[templates.{name}]")), "{text}");
        assert!(text.contains(&format!("# part\n[templates.{name}.subobjects.Cap]")), "{text}");
    }
}

#[test]
fn without_a_store_an_alias_marks_a_rename() {
    let old =
        "format = 1\n\n# class\n[classes.A]\nparent = 'Object'\nproperties.p.type = 'f32' # p\n";
    let mut document = Document::from_toml("a.toml", old).unwrap();
    let class = &mut document.classes[0];
    (class.name, class.aliases) = ("B".into(), vec!["A".into()]);
    (class.properties[0].name, class.properties[0].aliases) = ("q".into(), vec!["p".into()]);
    let new = document.to_toml_over("a.toml", old, |old, new| old == new).unwrap();
    assert!(new.contains("# class\n[classes.B]") && new.contains("q.type = 'f32' # p"), "{new}");
    assert_eq!(Document::from_toml("a.toml", &new), Ok(document));
}

#[test]
fn no_series_of_renames_and_moves_loses_or_misplaces_a_comment() {
    let styles = prop_oneof![prop::collection::vec(0..3_usize, 6), Just(vec![2; 6])];
    let steps = prop::collection::vec((0..6_usize, 0..7_usize, 0..8_usize, any::<bool>()), 1..12);
    let mut runner = TestRunner::new_with_rng(
        Config { cases: 200, failure_persistence: None, ..Config::default() },
        TestRng::deterministic_rng(RngAlgorithm::default()),
    );
    let outcome = runner.run(&(styles, steps), |(mut styles, steps)| {
        styles.sort_unstable();
        // Without headers, the comments of an entry and of those inside it can come to stand together.
        let may_gather = styles[0] < 2 && steps.iter().any(|&(.., saves)| saves);
        let entry = |(at, style)| match style {
            0 => format!("objects.N{at} = {{ class = 'Crate', values.hp = {at} }} # <{at}>\n"),
            1 => {
                format!("objects.N{at}.class = 'Crate'\nobjects.N{at}.values.hp = {at} # <{at}>\n")
            }
            _ => format!("[objects.N{at}]\nclass = 'Crate'\nvalues.hp = {at} # <{at}>\n"),
        };
        let (mut game, root) =
            loaded(&String::from_iter(styles.into_iter().enumerate().map(entry)));
        let all = Vec::from_iter(game.subobjects(root).chain([root]));
        for (object, outer, name, saves) in steps {
            // Either fails if the name is taken or the outer is inside the object.
            _ = game.reparent(all[object], all[outer]);
            _ = game.rename(all[object], format!("N{name}").as_str());
            saves.then(|| game.save_file(root, "farm.toml").unwrap());
        }
        game.save_file(root, "farm.toml").unwrap();
        let text = game.text("farm.toml");
        let expected = game.to_document(Save::to("farm.toml")).unwrap().to_toml().unwrap();
        let mut next = game.restart();
        next.register::<Crate>().unwrap();
        next.load("farm.toml");
        prop_assert_eq!(
            next.to_document(Save::to("farm.toml")).unwrap().to_toml().unwrap(),
            expected
        );
        for at in 0..6 {
            let (comment, value) = (format!("# <{at}>"), format!("health = {at}"));
            prop_assert_eq!(text.matches(&comment).count(), 1, "{}", text);
            // The next value, on its line or below, is its object's.
            let mut lines = text.lines().skip_while(|line| !line.contains(&comment));
            let next = lines.find(|line| line.contains("health"));
            let is_placed = next.is_some_and(|line| line.contains(&value));
            prop_assert!(is_placed || may_gather, "{}", text);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}

const COMMENTED: &str = "objects.Bo.class = 'Lamp'

    # why Ann is here
    [objects.Ann]
    class = 'Keeper'
    values.health = 5 # tuned
    [objects.Ann.subobjects.Lamp]
    values.lit = true # at night";

#[track_caller]
fn assert_has_comments(text: &str) {
    for line in ["# why Ann is here\n[objects.Ann]", "= 5 # tuned", "= true # at night"] {
        assert_eq!(text.matches(line).count(), 1, "{text}");
    }
    assert_eq!(text.matches('#').count(), 3, "{text}");
}

#[test]
fn comments_follow_an_object_into_another_file_whichever_is_saved_first() {
    for order in [["farm.toml", "town.toml"], ["town.toml", "farm.toml"]] {
        let (mut game, root) = loaded(COMMENTED);
        game.write("town.toml", "objects.Cy.class = 'Lamp'");
        let (town, ann) = (game.load("town.toml"), game.at::<Keeper>(root, "Ann"));
        game.reparent(ann, town).unwrap();
        [order, order].concat().iter().for_each(|path| game.save_with(Save::to(path)).unwrap());
        assert_has_comments(&game.text("town.toml"));
        assert!(!game.text("farm.toml").contains('#'));
    }
}

#[test]
fn a_tree_that_is_saved_under_another_name_keeps_its_comments() {
    let (mut game, root) = loaded(COMMENTED);
    game.write("old.toml", "objects.Cy.class = 'Lamp'");
    game.save_file(root, "new.toml").unwrap();
    game.save_with(Save::to("old.toml").root(root).overwrite()).unwrap();
    assert_eq!(game.text("new.toml"), game.text("farm.toml"));
    assert_has_comments(&game.text("old.toml"));
}

#[test]
fn comments_come_back_with_an_object_whose_deletion_is_undone_after_saves() {
    let (mut game, root) = loaded(COMMENTED);
    let ann = game.at::<Keeper>(root, "Ann");
    game.transaction("Delete", |objects| objects.try_destroy(ann)).unwrap();
    (0..2).for_each(|_| game.save_file(root, "farm.toml").unwrap());
    assert!(!game.text("farm.toml").contains('#'));
    game.undo().unwrap();
    game.save_file(root, "farm.toml").unwrap();
    assert_has_comments(&game.text("farm.toml"));
}
