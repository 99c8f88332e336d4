use uclass_asset::{FileSource, Load};
use uclass_core::Value;
use uclass_data::DataExt;

use crate::*;

#[test]
fn a_tag_matches_itself_and_its_parents_by_whole_parts() {
    assert_eq!(Vec::from_iter(BURN.ancestors()), [BURN, FIRE, DAMAGE]);
    assert!(BURN.ancestors().all(|above| BURN.matches(above)));
    assert!(!FIRE.matches(BURN) && !FIREWORK.matches(FIRE));
    assert!(!BURN.matches(Tag::NONE) && !Tag::NONE.matches(Tag::NONE));
    assert_eq!((BURN.leaf(), DAMAGE.leaf(), DAMAGE.parent()), ("Burn", "Damage", None));
    assert!(matches!(BURN.parent(), Some(FIRE)));
    assert_eq!(size_of::<Option<Tag>>(), 2 * size_of::<usize>());
}

#[test]
fn a_set_holds_each_tag_once_and_in_order() {
    let mut set = TagSet::from([WET, FIREWORK, BURN, WET, Tag::NONE]);
    assert_eq!(Vec::from_iter(&set), [BURN, FIREWORK, WET]);
    assert!(set.has(FIRE) && !set.has_exact(FIRE) && set.has_all([DAMAGE, WET]));
    assert_eq!(Vec::from_iter(set.matching(DAMAGE)), [BURN, FIREWORK]);
    assert!(!set.remove(FIRE) && set.remove(BURN) && !set.has_any([FIRE, BURN]));
    assert!(set.insert(FIRE) && !set.insert(FIRE) && !set.insert(Tag::NONE));
    assert_eq!(Vec::from_iter(&set), [FIRE, FIREWORK, WET]);
}

#[test]
fn no_question_allocates() {
    let (set, other) = (TagSet::from([BURN, WET]), TagSet::from([FIRE]));
    let query = (FIREWORK | TagQuery::exact(BURN)) & !(WET & !DAMAGE);
    let asked = allocation_counter::measure(|| {
        assert!(BURN.matches(FIRE) && BURN.parent() == Some(FIRE) && BURN > FIRE);
        assert!(BURN.ancestors().count() == 3 && BURN.leaf() == "Burn");
        assert!(set.has(FIRE) && set.has_exact(WET) && set.has_any(&other) && set.has_all(&other));
        assert!(set.matching(DAMAGE).eq([BURN]));
        assert!(query.matches(&set) && !query.matches(&other));
    });
    assert_eq!(asked.count_total, 0);
    assert_eq!(allocation_counter::measure(|| assert_eq!(set.clone(), set)).count_total, 1);
}

#[test]
fn code_declares_parents_comments_and_aliases() {
    let objects = Objects::new();
    let declared = objects.declared_tags();
    let names = Vec::from_iter(declared.iter().map(|(tag, _)| tag.as_str()));
    assert_eq!(
        names,
        ["Damage", "Damage.Fire", "Damage.Fire.Burn", "Damage.Firework", "Status", "Status.Wet"]
    );
    assert_eq!(declared[2], (BURN, "Hurts each second."));
    assert_eq!(objects.find_tag("Damage.Burn"), Ok(BURN));
}

#[test]
fn all_three_are_stored_as_text_in_both_formats() {
    let (mut objects, files) = store(&[]);
    let hero = objects.create::<Hero>();
    objects[hero].stance = BURN;
    objects[hero].tags = [WET, FIRE].into();
    objects[hero].fears = FIRE & !WET;
    objects[hero].resists = [(FIRE, 3)].into();
    for path in ["a.toml", "b.ucb"] {
        objects.save_file(hero, path).unwrap();
        let mut other = store_on(&files);
        let copy = other.load_object::<Hero>(path).unwrap();
        let Hero { stance, tags, fears, resists, .. } = &other[copy];
        assert_eq!((*stance, tags, fears), (BURN, &[FIRE, WET].into(), &(FIRE & !WET)));
        assert_eq!(*resists, [(FIRE, 3)].into());
    }
    let text = String::from_utf8(files.read("a.toml").unwrap()).unwrap();
    for line in [
        r#"values.stance = "Damage.Fire.Burn""#,
        r#"values.tags = ["Damage.Fire", "Status.Wet"]"#,
        r#"values.fears = "Damage.Fire & !Status.Wet""#,
        r#"values.resists."Damage.Fire" = 3"#,
    ] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn a_misspelt_tag_is_an_error_wherever_it_is() {
    let values = "stance = 'Damage.Frie'\ntags = ['Status.Wet', 'damage.fire.burn']\n\
                  fears = 'Damage & !Wet'\nresists.'Damage.Fire.Brun' = 1";
    let (mut objects, _) = store(&[("hero.toml", &hero_file(values))]);
    assert_eq!(
        faults(load_hero(&mut objects)),
        [
            "hero.toml:4:10: the root, `stance`: there is no tag `Damage.Frie`; did you mean `Damage.Fire`?",
            "hero.toml:5:23: the root, `tags[1]`: there is no tag `damage.fire.burn`; did you mean `Damage.Fire.Burn`?",
            "hero.toml:6:9: the root, `fears`: there is no tag `Wet`; did you mean `Status.Wet`?",
            "hero.toml:7:30: the root, `resists.Damage.Fire.Brun`: there is no tag `Damage.Fire.Brun`; did you mean `Damage.Fire.Burn`?",
        ]
    );
}

#[test]
fn an_editor_opens_a_file_with_an_unknown_tag_and_writes_it_back() {
    let (mut objects, files) = store(&[("hero.toml", &hero_file("tags = ['Status.Dry']\n"))]);
    let loaded = objects.load_with(Load::file("hero.toml").root::<Hero>().for_editing()).unwrap();
    assert_eq!(loaded.warnings().len(), 1);
    objects[loaded.root()].tags.insert(FIRE);
    objects.save_file(loaded.root(), "hero.toml").unwrap();
    let text = String::from_utf8(files.read("hero.toml").unwrap()).unwrap();
    assert!(text.contains("Status.Dry") && text.contains("Damage.Fire"), "{text}");
}

#[test]
fn reflection_and_config_refuse_a_misspelt_tag() {
    #[derive(UClass, Default)]
    struct Brazier {
        #[uproperty(config)]
        deals: TagSet,
    }

    let mut objects = Objects::new();
    let hero = objects.create::<Hero>();
    let mut set = |name: &str| objects.set_value(hero, "stance", &Value::Text(name.into()));
    assert!(set("Damage.Frie").unwrap_err().to_string().contains("did you mean `Damage.Fire`?"));
    set("Damage.Burn").unwrap();
    assert_eq!(objects[hero].stance, BURN);

    let mut configure = |line: &str| {
        let mut config = uclass_unreal::IniConfig::new();
        config.add_text("Game.ini", &format!("[Brazier]\n{line}")).unwrap();
        objects.load_config(config)
    };
    assert!(configure("+Deals=Damage.Frie").unwrap_err().to_string().contains("`Damage.Fire`?"));
    configure("+Deals=Damage.Fire").unwrap();
    let brazier = objects.create::<Brazier>();
    assert_eq!(objects[brazier].deals, [FIRE].into());
}
