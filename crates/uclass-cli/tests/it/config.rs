use crate::*;

fn layers() -> Folder {
    Folder::with(&[
        ("a.ini", "[Waves]\nSize=1\n+Foes=Imp\n+Foes=Ogre\nLoot=Gold\n[Empty]"),
        ("b.ini", "[waves]\n-Foes=Imp\n+Foes=\"Elder Troll\"\nSize=2\n!Loot"),
    ])
}

#[test]
fn json_has_every_section_after_layering() {
    assert_eq!(
        layers().out("config a.ini b.ini --json").trim_end(),
        r#"{"Waves":{"Size":["2"],"Foes":["Ogre","\"Elder Troll\""],"Loot":[]},"Empty":{}}"#
    );
}

#[test]
fn the_text_names_the_line_that_set_each_value() {
    assert_eq!(
        layers().out("config a.ini b.ini"),
        r#"[Waves]
Size=2  ; b.ini:4
Foes[0]=Ogre  ; a.ini:4
Foes[1]="Elder Troll"  ; b.ini:3
Loot  ; no value is left

[Empty]
"#
    );
}

#[test]
fn a_malformed_layer_is_refused_with_its_line() {
    assert_has(&Folder::with(&[("a.ini", "[A]\n[B")]).err("config a.ini"), &["a.ini:2"]);
}

#[test]
fn config_is_reported_for_the_classes_that_files_define() {
    let class = "format = 1\n[classes.Inn]\nparent = 'Object'\n\
                 properties.guests = { type = 'Vec<String>', config = true }";
    let folder = Folder::with(&[("inn.toml", class), ("Game.ini", "[Inn]\nGeusts=a\nGuests=a,b")]);
    for line in ["check .", "check inn.toml --config Game.ini", "tree inn.toml --config Game.ini"] {
        let messages = folder.run(line).err;
        assert_has(&messages, &["did you mean `guests`?", "`Guests=(a,b)` for several"]);
        assert_eq!(messages.matches("Geusts").count(), 1, "{messages}");
    }
}
