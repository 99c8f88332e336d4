use crate::*;

#[test]
fn every_format_gives_the_same_tree() {
    let folder = Folder::with(&[DOCKS]);
    let report = folder.run("convert docks.t3d a.toml").err;
    assert_has(&report, &["1 matched, 4 kept", "1 × /Game/Winch.Winch_C as uclass.Actor"]);
    folder.out("convert a.toml b.ucb");
    folder.out("convert b.ucb c.toml");
    for file in ["a.toml", "b.ucb", "c.toml"] {
        assert_eq!(folder.out(&format!("tree {file} --json")), folder.out("tree docks.t3d --json"));
    }
    assert_has(&fs::read_to_string(folder.path("c.toml")).unwrap(), &["Vertex +00001.000000,"]);
}

#[test]
fn bad_input_leaves_the_output_alone() {
    let folder =
        Folder::with(&[CAMP, ("cut.t3d", &DOCKS.1[..400]), ("cut.toml", "format = 1\n[objects.")]);
    assert_has(&folder.err("convert cut.t3d camp.toml"), &["cut.t3d:10"]);
    assert_has(&folder.err("convert cut.toml new.ucb"), &["cut.toml:2"]);
    assert_has(&folder.err("convert gone.ucb new.toml"), &["gone.ucb"]);
    assert_eq!(fs::read_to_string(folder.path("camp.toml")).unwrap(), CAMP.1);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn t3d_cannot_be_written() {
    let outcome = Folder::with(&[CAMP]).run("convert camp.toml camp.t3d");
    assert_eq!(outcome.code, 2);
    assert_has(&outcome.err, &["must end in `.toml` or `.ucb`"]);
}

#[test]
fn the_output_is_replaced_as_the_help_says() {
    let old = "# Mine.\nformat = 1\nobjects.Old.class = 'Actor'\n";
    let folder = Folder::with(&[CAMP, ("old.toml", old)]);
    folder.out("convert camp.toml old.toml");
    folder.out("diff camp.toml old.toml");
    assert_has(&fs::read_to_string(folder.path("old.toml")).unwrap(), &["# Mine."]);
    assert_has(&folder.out("convert --help"), &["OUT is replaced", "keeps its comments"]);
}

#[test]
fn a_path_that_leads_nowhere_from_another_folder_is_a_warning() {
    let level = "format = 1
imports = ['camp.toml']
objects.A.template = { ref = 'T', file = 'kits/a.toml' }
objects.A.subobjects.B.values.loot = [{ item = { ref = 'Sword', file = 'items.toml' } }]";
    let folder = Folder::with(&[CAMP, ("a.toml", level)]);
    assert_eq!(folder.run("convert a.toml ./b.toml").err, "");
    let outcome = folder.run("convert a.toml out/a.ucb");
    assert_eq!(outcome.code, 0);
    assert_has(&outcome.err, &["`out/camp.toml`", "`out/kits/a.toml`", "`out/items.toml`"]);

    folder.out("convert camp.toml out/camp.ucb");
    let messages = folder.run("convert a.toml out/a.ucb").err;
    assert!(messages.matches("warning: ").count() == 2 && !messages.contains("camp"), "{messages}");
}
