//! Levels in files.

use uclass::prelude::*;
use uclass::{FileSource, MemoryFiles, StoreOptions};

#[derive(Default)]
struct Log(Vec<String>);

fn note(cx: &mut (impl Context + ?Sized), object: Obj<impl UClass>, hook: &str) {
    let name = cx.objects().name(object).unwrap();
    if let Some(log) = cx.objects_mut().service_mut::<Log>() {
        log.0.push(format!("{name} {hook}"));
    }
}

#[derive(UClass, Default)]
#[uclass(package = "park", overrides(ObjectHooks, ActorHooks))]
struct Geyser {
    #[base]
    actor: Actor,
    heat: u32,
    partner: Obj<Geyser>,
}

impl Construct for Geyser {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let base = init.create_default_subobject::<SceneComponent>("Base");
        let vent = init.create_default_subobject::<SphereComponent>("Vent");
        init[vent].setup_attachment(base);
    }
}

#[uoverride]
impl ObjectHooks for Geyser {
    fn post_load(this: &mut This<Self>) {
        let heat = this.partner.get(this).map_or(0, |partner| partner.heat);
        note(this, this.handle(), &format!("post_load sees {heat}"));
    }
}

#[uoverride]
impl ActorHooks for Geyser {
    fn post_actor_created(this: &mut This<Self>) {
        note(this, this.handle(), "post_actor_created");
    }

    fn on_construction(this: &mut This<Self>) {
        note(this, this.handle(), "on_construction");
        this.handle().add_component::<SceneComponent>(this, "Steam").unwrap();
    }

    fn begin_play(this: &mut This<Self>) {
        let heat = this.partner.get(this).map_or(0, |partner| partner.heat);
        note(this, this.handle(), &format!("begin_play sees {heat}"));
    }
}

const PARK: &str = r#"format = 1

# The two take turns.
[objects.Old]
class = "Geyser"
values = { heat = 1, partner = { ref = "Young" } }
subobjects.Base.values.relative_transform.location = [1, 2, 3]

[objects.Young]
class = "Geyser"
values = { heat = 2, partner = { ref = "Old" }, rootless_transform.location = [0, 5, 0] }

[objects.Rock]
class = "Actor"
values.owner = { ref = "Old" }
"#;

fn park() -> MemoryFiles {
    let files = MemoryFiles::new();
    files.insert("park.toml", PARK);
    files
}

fn store(files: &MemoryFiles, knows_geysers: bool) -> Box<Objects> {
    let mut objects = Objects::with_options(StoreOptions::default().discovery(false));
    objects.set_file_source(files.clone());
    objects
        .register::<Actor>()
        .and(objects.register::<Level>())
        .and(objects.register::<SceneComponent>())
        .unwrap();
    if knows_geysers {
        objects.register::<Geyser>().unwrap();
    }
    objects
}

fn actor(objects: &Objects, level: Obj<Level>, name: &str) -> Obj<Actor> {
    objects.find_subobject(level, name).unwrap()
}

fn location(objects: &Objects, level: Obj<Level>, name: &str) -> [f32; 3] {
    actor(objects, level, name).actor_transform(objects).unwrap().location
}

fn play(files: &MemoryFiles) -> (Box<Objects>, Obj<Level>, Vec<String>) {
    let (mut objects, mut log) = (store(files, true), Log::default());
    let world = World::create(&mut objects);
    world.start_play(&mut objects);
    let loaded = objects.lend(&mut log, |objects| world.load_level(objects, "park.toml")).unwrap();
    assert_eq!(loaded.warnings(), []);
    (objects, loaded.root(), log.0)
}

fn edit(files: &MemoryFiles, knows_geysers: bool, change: impl FnOnce(&mut Objects, Obj<Level>)) {
    let mut objects = store(files, knows_geysers);
    let world = World::create_editor(&mut objects);
    let level = world.load_level(&mut objects, "park.toml").unwrap().root();
    change(&mut objects, level);
    objects.save_file(level, "park.toml").unwrap();
}

#[test]
fn a_typed_level_is_loaded_whole_and_then_constructed_and_begun() {
    let expected = [
        "Old post_load sees 2",
        "Young post_load sees 1",
        "Old on_construction",
        "Young on_construction",
        "Old begin_play sees 2",
        "Young begin_play sees 1",
    ];
    assert_eq!(play(&park()).2, expected);
}

#[test]
fn a_saved_level_remembers_its_construction_and_what_that_made() {
    let files = park();
    edit(&files, true, |_, _| {});
    let (mut objects, level, log) = play(&files);
    assert!(log.iter().all(|line| !line.contains("construction")), "{log:?}");
    let old = actor(&objects, level, "Old");
    old.rerun_construction(&mut objects).unwrap();
    assert_eq!(old.components::<SceneComponent>(&objects).len(), 3);
}

#[test]
fn a_place_that_was_saved_without_a_root_moves_to_the_root() {
    let files = park();
    for _ in 0..2 {
        let (objects, level, _) = play(&files);
        assert_eq!(location(&objects, level, "Young"), [0.0, 5.0, 0.0]);
        edit(&files, true, |_, _| {});
    }
}

#[test]
fn moving_an_actor_changes_one_line_and_keeps_the_comments() {
    let (files, place) = (park(), Transform::from_location([9.0, 2.0, 3.0]));
    let text = || String::from_utf8(files.read("park.toml").unwrap()).unwrap();
    edit(&files, true, |_, _| {});
    let before = text();
    edit(&files, true, |objects, level| {
        actor(objects, level, "Old").set_actor_transform(objects, place).unwrap()
    });
    assert!(before.contains("# The two take turns.\n") && before.contains("class = \"Geyser\""));
    assert_eq!(
        text().replace("[9.0, 2, 3]", "[1, 2, 3]").replace("[9.0, 2.0, 3.0]", "[1, 2, 3]"),
        before
    );
    assert_ne!(text(), before);
}

#[test]
fn a_tool_without_a_class_moves_things_and_the_game_finds_all_as_it_was() {
    for was_saved_by_the_game in [false, true] {
        let files = park();
        if was_saved_by_the_game {
            edit(&files, true, |_, _| {});
        }
        edit(&files, false, |objects, level| {
            assert_eq!(location(objects, level, "Old"), [1.0, 2.0, 3.0]);
            for (name, x) in [("Rock", 7.0), ("Old", 8.0)] {
                let place = Transform::from_location([x, 0.0, 0.0]);
                actor(objects, level, name).set_actor_transform(objects, place).unwrap();
            }
        });
        let (objects, level, log) = play(&files);
        let places = ["Rock", "Old", "Young"].map(|name| location(&objects, level, name));
        assert_eq!(places, [[7.0, 0.0, 0.0], [8.0, 0.0, 0.0], [0.0, 5.0, 0.0]]);
        assert!(log.contains(&"Old begin_play sees 2".into()));
        let old = actor(&objects, level, "Old");
        assert_eq!(objects[actor(&objects, level, "Rock")].owner, old);
        assert_eq!(old.components::<SceneComponent>(&objects).len(), 3);
    }
}

#[test]
fn a_level_loads_afresh_each_time_and_not_into_a_world_that_is_gone() {
    let (mut objects, level, _) = play(&park());
    let world = level.world(&objects);
    let again = world.load_level(&mut objects, "park.toml").unwrap().root();
    assert!(again != level && world.actors::<Geyser>(&objects).len() == 4);
    world.destroy(&mut objects);
    assert!(world.load_level(&mut objects, "park.toml").unwrap_err().to_string().contains("stale"));
    assert!(objects.is_empty());
}

#[test]
fn a_reload_changes_an_actor_in_play_and_a_broken_one_leaves_its_components() {
    let files = park();
    let guard = |rest: &str| {
        files.insert("guard.toml", format!("format = 1\n[classes.Hot]\nparent = 'Geyser'\n{rest}"))
    };
    guard("defaults.heat = 1\nsubobjects.Horn.class = 'SceneComponent'");
    let (mut objects, level, _) = play(&files);
    objects.load_file("guard.toml").unwrap();
    let class = objects.find_class("Hot").unwrap().cast::<Geyser>(&objects).unwrap();
    let hot =
        level.world(&objects).spawn_with(&mut objects, SpawnParams::new().class(class)).unwrap();
    let torch = hot.add_component::<SceneComponent>(&mut objects, "Torch").unwrap();
    let horn = objects.find_subobject::<SceneComponent>(hot, "Horn").unwrap();

    guard("defaults.heat = 2\n[classes.Late]\nparent = 'Hot'\ndefaults.heat = -1");
    assert!(objects.reload_file("guard.toml").is_err());
    assert!(objects[hot].heat == 1 && horn.is_component_playing(&objects));

    guard("defaults.heat = 2\nsubobjects.Bell.class = 'SceneComponent'");
    objects.reload_file("guard.toml").unwrap();
    let bell = objects.find_subobject::<SceneComponent>(hot, "Bell").unwrap();
    assert!(objects[hot].heat == 2 && !horn.is_valid(&objects));
    assert!(torch.is_component_playing(&objects) && bell.is_component_playing(&objects));
}

#[cfg(feature = "unreal")]
#[test]
fn config_redirects_old_names_and_is_not_saved_as_a_classs_own() {
    let files = park();
    let text = "format = 1\n\n[classes.Hot]\nparent = \"park.Geyser\"\nproperties.fee = { type = \"u32\", default = 1, config = true }\n";
    files.insert("hot.toml", text);
    files.insert("old.toml", "format = 1\nobjects.A = { class = 'old.Spring', values.warmth = 4 }");
    let mut config = uclass::IniConfig::new();
    let ini = "[Hot]\nFee=9\n[CoreRedirects]\n+ClassRedirects=(OldName=\"/Script/old.Spring\",NewName=\"/Script/park.Geyser\")\n\
               +PropertyRedirects=(OldName=\"Geyser.warmth\",NewName=\"heat\")\n+EnumRedirects=(OldName=\"E\",ValueChanges=((\"A\",\"B\")))";
    config.add_text("game.ini", ini).unwrap();
    let mut objects = store(&files, true);
    objects.load_config(config).unwrap();
    let spring = objects.load_object::<Geyser>("old.toml#A").unwrap();
    assert_eq!(objects[spring].heat, 4);

    objects.load_file("hot.toml").unwrap();
    assert_eq!(
        objects.get_property(objects.find::<Geyser>("Default__Hot").unwrap(), "fee"),
        Ok(9_u32)
    );
    objects.save_with(Save::to("hot.toml")).unwrap();
    assert_eq!(files.read("hot.toml").unwrap(), text.as_bytes());
}

#[derive(UClass, Default)]
#[uclass(package = "park", overrides(ActorHooks))]
struct Pond {
    #[base]
    actor: Actor,
    size: f32,
    constructions: u32,
}

#[uoverride]
impl ActorHooks for Pond {
    fn on_construction(this: &mut This<Self>) {
        this.constructions += 1;
        for name in ["Water", "Bank"] {
            let sphere = this.handle().add_component::<SphereComponent>(this, name).unwrap();
            this[sphere].radius = this.size;
        }
    }
}

#[test]
fn an_editor_constructs_from_the_present_template_and_keeps_what_was_edited() {
    for file in ["ponds.toml", "ponds.ucb"] {
        let files = MemoryFiles::new();
        let open = |size: u32, from: &str, bank: Option<f32>| {
            let template =
                format!("format = 1\ntemplates.Pool = {{ class = 'Pond', values.size = {size} }}");
            files.insert("pool.toml", template);
            let mut objects = Objects::new();
            objects.set_file_source(files.clone());
            let world = World::create_editor(&mut objects);
            let level = world.load_level(&mut objects, from).unwrap().root();
            let pond: Obj<Pond> = objects.find_subobject(level, "North").unwrap();
            let spheres: Vec<_> = pond.components::<SphereComponent>(&objects).collect();
            bank.inspect(|&bank| objects[spheres[1]].radius = bank);
            objects.save_file(level, file).unwrap();
            let radii = [0, 1].map(|at| objects[spheres[at]].radius);
            (radii, objects[pond].constructions)
        };
        files.insert(
            "new.toml",
            "format = 1\nimports = ['pool.toml']\nobjects.North.template = 'Pool'",
        );
        assert_eq!(open(2, "new.toml", None), ([2.0, 2.0], 1));
        let saved = files.read(file).unwrap();
        assert_eq!(open(2, file, None), ([2.0, 2.0], 1));
        assert_eq!(files.read(file).unwrap(), saved);
        assert_eq!(open(3, file, Some(9.0)), ([3.0, 9.0], 2));
        assert_eq!(open(4, file, None), ([4.0, 9.0], 3));
        assert_eq!(open(5, file, None), ([5.0, 9.0], 4));
    }
}
