//! Which lines reach which class and property.

use uclass_core::prelude::*;
use uclass_core::{ConfigReport, Error, StoreOptions};

use crate::{layers, loaded};

#[derive(UClass, Default)]
#[uclass(package = "my_game", alias = "Brawler")]
struct Fighter {
    #[uproperty(config, alias = "hit_points")]
    max_health: f32,
    #[uproperty(config)]
    can_fly: bool,
    #[uproperty(config)]
    taunts: Vec<String>,
    #[uproperty(global_config)]
    gravity: f32,
    score: u32,
}

impl Construct for Fighter {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.max_health = 100.0;
        self.taunts = vec!["from code".into()];
    }
}

#[derive(UClass, Default)]
#[uclass(package = "my_game")]
struct Knight {
    #[base]
    fighter: Fighter,
    #[uproperty(config)]
    lock: bool,
    #[uproperty(config)]
    block: bool,
}

impl Construct for Knight {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.max_health = 150.0;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "my_game")]
struct Ghost {
    #[base]
    fighter: Fighter,
    #[uproperty(config)]
    max_health: u8,
}

/// Reads a new instance of `T`, made after loading `texts`.
fn instance<T: UClass, R>(texts: &[&str], read: impl FnOnce(&T) -> R) -> R {
    let mut objects = loaded(texts).unwrap();
    let instance = objects.create::<T>();
    read(&objects[instance])
}

fn health(texts: &[&str]) -> f32 {
    instance(texts, |fighter: &Fighter| fighter.max_health)
}

fn unknown_keys(report: &ConfigReport) -> Vec<(&str, usize, Option<&str>)> {
    let keys = report.unknown_keys().iter();
    keys.map(|it| (it.origin().key(), it.origin().line(), it.nearest())).collect()
}

#[test]
fn config_beats_code_in_the_default_object_and_its_instances() {
    let mut objects = loaded(&["[Fighter]\nMaxHealth=7"]).unwrap();
    let (cdo, instance) = (objects.cdo::<Fighter>(), objects.create::<Fighter>());
    assert_eq!((objects[cdo].max_health, objects[instance].max_health), (7.0, 7.0));
    assert_eq!(objects[instance].taunts, ["from code"]);
}

#[test]
fn a_section_names_the_class_with_or_without_its_package() {
    for name in ["FIGHTER", "/Script/my_game.Fighter", "/script/MyGame.fighter", "Brawler"] {
        assert_eq!(health(&[&format!("[{name}]\nMaxHealth=7")]), 7.0, "{name}");
    }
    for name in ["/Script/Other.Fighter", "/Script/my_game.Fighter.IOS", "Fighters", "Knight"] {
        assert_eq!(health(&[&format!("[{name}]\nMaxHealth=7")]), 100.0, "{name}");
    }
}

#[test]
fn all_spellings_of_a_section_and_key_count_together_in_file_order() {
    let text = "[Fighter]\n+Taunts=a\nMaxHealth=1\n\
                [/Script/my_game.Fighter]\n+taunts=b\nmax_health=2\n\
                [Fighter]\n+Taunts=c\n-Taunts=b";
    assert_eq!(instance(&[text], |it: &Fighter| it.taunts.clone()), ["a", "c"]);
    assert_eq!(health(&[text]), 2.0);
    assert_eq!(health(&[text, "[Fighter]\nHitPoints=3"]), 3.0);
}

#[test]
fn a_subclass_section_beats_its_parents_which_beats_the_subclass_code() {
    let knight = |texts| instance(texts, |knight: &Knight| knight.max_health);
    assert_eq!(knight(&[]), 150.0);
    assert_eq!(knight(&["[Fighter]\nMaxHealth=1"]), 1.0);
    assert_eq!(knight(&["[Knight]\nMaxHealth=2", "[Fighter]\nMaxHealth=1"]), 2.0);
}

#[test]
fn global_config_reads_only_the_declaring_class() {
    let text = "[Fighter]\nGravity=-9\n[Knight]\nGravity=-1";
    assert_eq!(instance(&[text], |knight: &Knight| knight.gravity), -9.0);
    let report = Objects::new().load_config(layers(&[text])).unwrap();
    assert_eq!(unknown_keys(&report), [("Gravity", 4, None)]);
}

#[test]
fn a_list_that_config_touches_starts_empty() {
    let taunts = |text| instance(&[text], |knight: &Knight| knight.taunts.clone());
    assert_eq!(taunts("[Fighter]\n+Taunts=a"), ["a"]);
    assert_eq!(taunts("[Fighter]\n+Taunts=a\n[Knight]\n+Taunts=b"), ["b"]);
    assert_eq!(taunts("[Fighter]\n-Taunts=absent"), [""; 0]);
    assert_eq!(taunts("[Fighter]\n!Taunts"), [""; 0]);
}

#[test]
fn a_cleared_single_value_falls_back_to_code() {
    assert_eq!(health(&["[Fighter]\nMaxHealth=1", "[Fighter]\n!MaxHealth"]), 100.0);
}

#[test]
fn keys_match_in_unreal_spelling() {
    for key in ["bCanFly", "BCANFLY", "CanFly", "can_fly"] {
        assert!(instance(&[&format!("[Fighter]\n{key}=True")], |it: &Fighter| it.can_fly), "{key}");
    }
    assert_eq!(health(&["[Fighter]\nbMaxHealth=1"]), 100.0);
}

#[test]
fn a_key_sets_only_the_property_that_it_fits_best() {
    let set =
        |key| instance(&[&format!("[Knight]\n{key}=True")], |it: &Knight| (it.lock, it.block));
    assert_eq!(set("bLock"), (true, false));
    assert_eq!(set("Block"), (false, true));
    assert_eq!(set("bBlock"), (false, true));
}

#[test]
fn a_repeated_property_name_means_the_property_of_the_sections_class() {
    let both = |text| instance(&[text], |it: &Ghost| (it.max_health, it.fighter.max_health));
    assert_eq!(both("[Ghost]\nMaxHealth=1"), (1, 100.0));
    assert_eq!(both("[Fighter]\nMaxHealth=3"), (0, 3.0));
}

#[test]
fn unknown_keys_are_reported_once_with_the_nearest_name() {
    let text = "[Fighter]\nMaxHelth=1\nScore=2\n+Tuants=a\n+Tuants=b\nCanFly=1\n[URL]\nPort=1";
    let mut objects = Objects::new();
    let report = objects.load_config(layers(&[text])).unwrap();
    assert_eq!(
        unknown_keys(&report),
        [("MaxHelth", 2, Some("max_health")), ("Score", 3, None), ("Tuants", 4, Some("taunts"))]
    );
    let fighter = objects.create::<Fighter>();
    assert_eq!((objects[fighter].score, objects[fighter].can_fly), (0, true));
}

#[test]
fn a_wrong_value_names_file_line_and_key_and_changes_nothing() {
    let mut objects = loaded(&["[Fighter]\nMaxHealth=1"]).unwrap();
    let wrong = layers(&["[Fighter]\nMaxHealth=2", "[Knight]\n\nbLock=Maybe"]);
    let Err(Error::Config(error)) = objects.load_config(wrong) else { panic!("it was accepted") };
    let origin = error.origin();
    assert_eq!((origin.file(), origin.line(), origin.key()), ("1.ini", 3, "bLock"));

    let (cdo, knight) = (objects.cdo::<Fighter>(), objects.create::<Knight>());
    assert_eq!((objects[cdo].max_health, objects[knight].max_health), (1.0, 1.0));
}

#[test]
fn the_order_in_which_classes_are_first_used_does_not_matter() {
    let text = "[Fighter]\nMaxHealth=1\n+Taunts=a\nGravity=2\n[Knight]\nbLock=True";
    let first_uses: [fn(&mut Objects); 3] =
        [|_| {}, |objects| _ = objects.cdo::<Fighter>(), |objects| _ = objects.create::<Ghost>()];
    for discovery in [true, false] {
        for first_use in first_uses {
            let mut objects = Objects::with_options(StoreOptions::default().discovery(discovery));
            objects.load_config(layers(&[text])).unwrap();
            first_use(&mut objects);
            let knight = objects.create::<Knight>();
            let knight = &objects[knight];
            assert_eq!((knight.max_health, knight.gravity, knight.lock), (1.0, 2.0, true));
            assert_eq!(knight.taunts, ["a"]);
        }
    }
}

#[test]
fn config_for_a_class_in_use_reaches_its_objects_and_later_subclasses() {
    let mut objects = Objects::new();
    let fighter = objects.create::<Fighter>();
    objects.load_config(layers(&["[Fighter]\nMaxHealth=1"])).unwrap();
    let ghost = objects.create::<Ghost>();
    assert_eq!((objects[fighter].max_health, objects[ghost].fighter.max_health), (1.0, 1.0));
}

#[test]
fn loading_again_replaces_the_earlier_config() {
    let mut objects = loaded(&["[Fighter]\nMaxHealth=1\nCanFly=True"]).unwrap();
    objects.load_config(layers(&["[Fighter]\nCanFly=True"])).unwrap();
    let fighter = objects.create::<Fighter>();
    assert_eq!((objects[fighter].max_health, objects[fighter].can_fly), (100.0, true));
}

#[test]
fn a_section_may_use_the_qualified_name() {
    assert_eq!(instance(&["[my_game.Fighter]\nMaxHealth=3"], |it: &Fighter| it.max_health), 3.0);
    assert_eq!(instance(&["[other.Fighter]\nMaxHealth=3"], |it: &Fighter| it.max_health), 100.0);
}

#[test]
fn the_report_lists_unknown_sections_and_keys_that_lack_the_config_flag() {
    let text = "[Figther]\nMaxHealth=3\n[Fighter]\nScore=1\n[/Script/Gmae.Fighter]";
    let report = Objects::new().load_config(layers(&[text])).unwrap();
    assert_eq!(report.unknown_sections(), ["Figther", "/Script/Gmae.Fighter"]);
    let message = report.unknown_keys()[0].to_string();
    assert!(message.ends_with("; mark `score` with `#[uproperty(config)]`"), "{message}");
}

#[test]
fn a_key_that_names_an_element_s_member_says_how_to_set_it() {
    let error =
        uclass_unreal::IniConfig::new().add_text("Game.ini", "[A]\nWaves[0].Count=3").unwrap_err();
    assert!(
        error.to_string().ends_with("set the element, as in `Waves[0]=(Member=..)`"),
        "{error}"
    );
}
