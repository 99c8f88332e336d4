//! References within a file and between files, and the order of hooks.

use std::sync::Mutex;

use uclass_asset::{Document, FileExt, FileSource, Load, MemoryFiles};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, messages};

#[derive(UClass, Default)]
#[uclass(package = "farm", overrides(ObjectHooks))]
struct Gate {
    partner: Obj<Gate>,
    code: u32,
    #[uproperty(skip)]
    log: Mutex<Vec<(&'static str, u32)>>,
}

#[umethods]
impl Gate {
    fn note(this: &mut This<Self>, hook: &'static str) {
        let code = this.partner.get(this).map_or(0, |partner| partner.code);
        this.log.lock().unwrap().push((hook, code));
    }
}

#[uoverride]
impl ObjectHooks for Gate {
    fn post_init_properties(this: &mut This<Self>) {
        this.note("post_init_properties");
        this.objects_mut().collect_garbage();
    }

    fn post_load(this: &mut This<Self>) {
        this.note("post_load");
    }

    fn post_edit_change(this: &mut This<Self>) {
        this.note("post_edit_change");
    }
}

fn log(game: &Game, root: Obj, path: &str) -> Vec<(&'static str, u32)> {
    game[game.at::<Gate>(root, path)].log.lock().unwrap().clone()
}

#[test]
fn objects_that_refer_to_each_other_are_whole_by_post_load_even_across_files() {
    let mut game = Game::new();
    game.register::<Gate>().unwrap();
    let gate = |code, other| {
        format!(
            "[objects.Gate]\nclass = 'Gate'\nloose = true\nvalues = {{ code = {code}, partner = {{ ref = 'Gate', file = '{other}' }} }}"
        )
    };
    game.write("east/a.toml", &gate(1, "../b.toml"));
    game.write("b.toml", &gate(2, "east/a.toml"));
    let a = game.load("east/a.toml");
    let b = game.load("b.toml");
    assert_eq!(log(&game, a, "Gate"), [("post_init_properties", 0), ("post_load", 2)]);
    assert_eq!(log(&game, b, "Gate"), [("post_init_properties", 0), ("post_load", 1)]);
    let before = Document::read(&game.files, "east/a.toml").unwrap();
    game.save_file(a, "east/a.toml").unwrap();
    let after = Document::read(&game.files, "east/a.toml").unwrap();
    assert_eq!(after.root.subobjects[0].values, before.root.subobjects[0].values);
}

#[test]
fn a_template_may_refer_to_an_object_of_its_own_file() {
    let mut game = Game::new();
    game.register::<Gate>().unwrap();
    game.write(
        "farm.toml",
        "[templates.Side]
        class = 'Gate'
        values.partner = { ref = '/objects/Main' }
        [objects]
        Left.template = 'Side'
        Main = { class = 'Gate', values.code = 7 }",
    );
    let root = game.load("farm.toml");
    assert_eq!(log(&game, root, "Left"), [("post_init_properties", 0), ("post_load", 7)]);
    assert_eq!(game.saved(root).matches("/objects/Main").count(), 1);
}

#[test]
fn references_reach_the_root_templates_and_class_defaults() {
    let mut game = Game::new();
    game.write(
        "farm.toml",
        "[templates.Idol]
        class = 'Keeper'
        values.friend = { ref = '/' }
        [objects]
        A = { class = 'Keeper', values = { anything.ref = '/', friend.ref = '/templates/Idol' } }
        B = { class = 'Keeper', values.anything.ref = '/classes/farm.Keeper/Spare' }",
    );
    let root = game.load("farm.toml");
    game.save_file(root, "copy.ucb").unwrap();
    let mut game = game.restart();
    let root = game.load("copy.ucb");
    let (a, b) = (game.at::<Keeper>(root, "A"), game.at::<Keeper>(root, "B"));
    let idol = game.load_object::<Keeper>("copy.ucb#Idol").unwrap();
    assert_eq!((game[a].anything, game[a].friend, game[idol].friend), (root, idol, idol));
    assert_eq!(game.path(game[b].anything).unwrap(), "Default__Keeper/Spare");
}

#[test]
fn a_soft_reference_loads_its_file_on_request_and_the_store_keeps_it_until_unloaded() {
    let mut game = Game::new();
    game.write("barn.toml", "objects.Light = { class = 'Lamp', values.lit = true }");
    game.write("farm.toml", "objects.Ann = { class = 'Keeper', values.home = 'barn.toml#Light' }");
    let root = game.load("farm.toml");
    let home = game[game.at::<Keeper>(root, "Ann")].home.clone();
    assert_eq!((home.resolve(&*game), game.files()), (None, vec!["farm.toml".into()]));

    let light = game.load_object::<Lamp>(home.path()).unwrap();
    game.collect_garbage();
    assert_eq!((home.resolve(&*game), game[light].lit), (Some(light.upcast()), true));
    let error = game.load_object::<Lamp>("barn.toml#Ligt").unwrap_err();
    assert_eq!(
        messages(error.diagnostics()),
        ["barn.toml: there is no object or template `Ligt`; did you mean `Light`?"]
    );
    assert!(game.load_object::<Keeper>("barn.toml#Light").is_err());

    assert!(game.unload_file("barn.toml"));
    game.collect_garbage();
    assert_eq!(home.resolve(&*game), None);
    assert_ne!(game.load_object::<Lamp>(home.path()).unwrap(), light);
}

#[test]
fn a_file_loads_once_unless_fresh_objects_are_asked_for() {
    let mut game = Game::new();
    game.write("farm.toml", "[classes.Guard]\nparent = 'Keeper'\n[objects.Ann]\nclass = 'Guard'");
    let root = game.load("farm.toml");
    assert_eq!(game.load("./x/../farm.toml"), root);
    let fresh = game.load_with(Load::file("farm.toml").fresh()).unwrap().root();
    assert_eq!(game.class_of(game.at::<Keeper>(fresh, "Ann")), game.class_of(game.at(root, "Ann")));
    game.collect_garbage();
    assert!(root.is_valid(&*game) && !fresh.is_valid(&*game));
}

#[test]
fn a_fresh_load_takes_over_what_a_reference_has_loaded() {
    let mut game = Game::new();
    game.write("barn.toml", "objects.Bob.class = 'Keeper'");
    game.write(
        "farm.toml",
        "objects.Ann = { class = 'Keeper', values.friend = { ref = 'Bob', file = 'barn.toml' } }",
    );
    let farm = game.load("farm.toml");
    let [first, second] =
        [(); 2].map(|()| game.load_with(Load::file("barn.toml").fresh()).unwrap().root());
    assert_eq!(game[game.at::<Keeper>(farm, "Ann")].friend, game.at(first, "Bob"));
    assert_ne!(first, second);
}

#[test]
fn converted_files_find_each_other_without_their_text() {
    let game = Game::new();
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'\ndefaults.speed = 4");
    game.write("farm.toml", "imports = ['guard.toml']\nobjects.Ann.class = 'Guard'");
    let shipped = MemoryFiles::new();
    for name in ["guard", "farm"] {
        Document::read(&game.files, format!("{name}.toml"))
            .unwrap()
            .write(&shipped, format!("{name}.ucb"))
            .unwrap();
    }
    let mut game = Game::on(&shipped);
    let root = game.load("farm.ucb");
    assert_eq!(game[game.at::<Keeper>(root, "Ann")].speed, 4.0);
}

#[test]
fn reading_can_run_on_another_thread_and_the_load_then_reads_nothing() {
    let mut game = Game::new();
    game.write("guard.toml", "[classes.Guard]\nparent = 'Keeper'");
    game.write("farm.toml", "imports = ['guard.toml']\nobjects.Ann.class = 'Guard'");
    let source = game.file_source();
    let load = std::thread::spawn(move || Load::file("farm.toml").read_ahead(&*source));
    let load = load.join().unwrap().unwrap();
    game.set_file_source(MemoryFiles::new());
    let root = game.load_with(load).unwrap().root();
    assert_eq!(game.names(root), ["Ann"]);
}

#[test]
fn a_reference_to_an_object_in_no_file_fails_the_save_unless_it_is_weak() {
    let mut game = Game::new();
    let (root, stranger) = (game.root(), game.create::<Keeper>());
    let ann = game.add::<Keeper>(root, "Ann");
    game[ann].watched = stranger.upcast().downgrade();
    game.save_file(root, "farm.toml").unwrap();
    let saved = game.files.read("farm.toml").unwrap();
    game[ann].friend = stranger;
    let error = game.save_file(root, "farm.toml").unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`root/Ann`: `friend` refers to `Keeper_0`, which is in no file"),
        "{error}"
    );
    assert_eq!(game.files.read("farm.toml").unwrap(), saved);
}

#[test]
fn long_chains_of_objects_and_of_files_need_no_stack() {
    let mut game = Game::new();
    let root = game.root();
    let mut last = Obj::null();
    for _ in 0..20_000 {
        let keeper = game.create_with(NewObject::<Keeper>::new().subobject_of(root)).unwrap();
        game[keeper].friend = std::mem::replace(&mut last, keeper);
    }
    game.save_file(root, "0.ucb").unwrap();
    for link in 1..=3_000 {
        game.write(&format!("{link}.toml"), &format!("imports = ['{}.toml']", link - 1));
    }
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let length = small_stack.spawn(move || {
        let mut game = game.restart();
        game.load("3000.toml");
        let last = game.load_object::<Keeper>("0.ucb#Keeper_19999").unwrap();
        std::iter::successors(game.get(last), |keeper| game.get(keeper.friend)).count()
    });
    assert_eq!(length.unwrap().join().unwrap(), 20_000);
}
