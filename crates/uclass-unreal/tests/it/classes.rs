//! Which lines reach which class and property.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, ConfigReport, Error, StoreOptions};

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
    for name in [
        "FIGHTER",
        "/Script/my_game.Fighter",
        "/script/MyGame.fighter",
        "Brawler",
        "/Game/Foes/Fighter.Fighter_C",
    ] {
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

fn taunts(text: &str) -> Vec<String> {
    instance(&[text], |knight: &Knight| knight.taunts.clone())
}

#[test]
fn a_list_from_config_replaces_the_one_from_code_unless_it_only_removes() {
    assert_eq!(taunts("[Fighter]\n+Taunts=a"), ["a"]);
    assert_eq!(taunts("[Fighter]\n!Taunts"), [""; 0]);
    assert_eq!(taunts("[Fighter]\n-Taunts=absent"), ["from code"]);
    assert_eq!(taunts("[Fighter]\n@Taunts=Id"), ["from code"]);
    assert_eq!(taunts("[Knight]\n-Taunts=from code"), [""; 0]);
}

#[test]
fn a_subclass_section_edits_the_list_of_its_parents() {
    for (line, expected) in [
        ("+Taunts=c\n+Taunts=a", &["a", "b", "c"][..]),
        ("-Taunts=a", &["b"]),
        ("Taunts[0]=c", &["c", "b"]),
        ("Taunts=c", &["c"]),
        ("!Taunts\n+Taunts=c", &["c"]),
    ] {
        assert_eq!(taunts(&format!("[Knight]\n{line}\n[Fighter]\nTaunts=a\n+Taunts=b")), expected);
    }
}

#[test]
fn a_defined_subclass_edits_that_list_too_and_follows_when_it_is_reloaded() {
    let text = |last| format!("[Fighter]\n+Taunts=a\n+Taunts={last}\n[Squire]\n-Taunts=a");
    let mut objects = loaded(&[&text("b")]).unwrap();
    let squire = ClassDefinition::<Knight>::new("my_game.Squire", Class::of::<Knight>());
    let squire = objects.define_class(squire, |_| Ok(())).unwrap();
    let squire = objects.create_with(NewObject::new().class(squire)).unwrap();
    assert_eq!(objects[squire].taunts, ["b"]);
    objects.load_config(layers(&[&text("c")])).unwrap();
    assert_eq!(objects[squire].taunts, ["c"]);
}

#[test]
fn the_report_can_be_had_again_for_classes_that_are_defined_later() {
    let mut objects = loaded(&["[Squire]\nMaxHealth+=5\nMaxHelth=5"]).unwrap();
    assert_eq!(objects.config_report().unknown_sections(), ["Squire"]);
    let squire = ClassDefinition::<Knight>::new("my_game.Squire", Class::of::<Knight>());
    objects.define_class(squire, |_| Ok(())).unwrap();
    assert_eq!(
        unknown_keys(&objects.config_report()),
        [("MaxHealth+", 2, Some("max_health")), ("MaxHelth", 3, Some("max_health"))]
    );
}

fn warnings(text: &str) -> Vec<String> {
    let report = Objects::new().load_config(layers(&[text])).unwrap();
    report.warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn a_line_that_likely_means_something_else_gets_a_warning() {
    assert_eq!(
        warnings("[Fighter]\nTaunts=a,b\nTaunts=\"a,b\"\n+Taunts=c,d"),
        ["0.ini:2: `Taunts`: this is taken as one element; \
          write `Taunts=(a,b)` for several, or `Taunts=\"a,b\"` for one"]
    );
    let [path] = &warnings("[Fighter]\nTaunts=\"D:\\tmp\"\nTaunts=\"D:\\\\tmp\"")[..] else {
        panic!()
    };
    assert!(path.starts_with("0.ini:2: `Taunts`: `D:\\tmp` has a line break or a tab"), "{path}");
}

#[test]
fn the_section_of_one_object_is_reported_and_not_applied() {
    let text = "[Boss_1 Fighter]\nMaxHealth=7";
    assert_eq!(health(&[text]), 100.0);
    assert!(warnings(text)[0].contains("`Boss_1 Fighter` is for one object, and is not applied"));
}

#[test]
fn a_redirect_is_mended_or_left_out_and_the_others_count() {
    let text = r#"[CoreRedirects]
        +ClassRedirects=(OldName="A",NewName="Knight"
        +ClassRedirects=(OldName="B" NewName="Knight")
        +ClassRedirects=(OldName="C",NewName="Knight",MatchWildcard=true)
        +ClassRedirects=(OldName="D",NewName="Knight") ; since the fork"#;
    let mut objects = loaded(&[text]).unwrap();
    let redirects = uclass_asset::CoreRedirects::of(&mut objects).unwrap();
    let found = ["A", "B", "C", "D"].map(|name| redirects.find_class(&objects, name).is_ok());
    assert_eq!(found, [true, false, false, true]);
    let report = objects.config_report();
    assert!(report.warnings().iter().map(|warning| warning.origin().line()).eq([3, 4]));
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
