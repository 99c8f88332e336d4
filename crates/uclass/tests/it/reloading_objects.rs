//! Reloads that reach a file's objects, and levels that an editor opens with parts missing.

use uclass::prelude::*;
use uclass::{FileSource, Loaded, MemoryFiles, UnknownData};

#[derive(UClass, Default)]
#[uclass(package = "orchard", overrides(ObjectHooks, ActorHooks))]
struct Tree {
    #[base]
    actor: Actor,
    height: u32,
    #[uproperty(save_game)]
    fruit: u32,
    partner: Obj<Actor>,
    trunk: Obj<SceneComponent>,
    #[uproperty(transient)]
    height_at_start: u32,
    #[uproperty(transient)]
    edits: u32,
}

impl Construct for Tree {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.trunk = init.create_default_subobject("Trunk");
    }
}

#[uoverride]
impl ObjectHooks for Tree {
    fn post_edit_change(this: &mut This<Self>) {
        this.edits += 1;
    }
}

#[uoverride]
impl ActorHooks for Tree {
    fn begin_play(this: &mut This<Self>) {
        this.height_at_start = this.height;
    }

    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        let partner = this.partner;
        if let Some(partner) = this.objects_mut().get_mut(partner) {
            partner.tags.push("bereaved".into());
        }
    }
}

#[derive(UClass, Default)]
#[uclass(package = "orchard")]
struct Shrub {
    #[base]
    actor: Actor,
    height: u32,
    fruit: u32,
}

struct Orchard {
    files: MemoryFiles,
    objects: Box<Objects>,
    world: Obj<World>,
    level: Obj<Level>,
}

fn write(files: &MemoryFiles, path: &str, body: &str) {
    files.insert(path, format!("format = 1\n{body}\n"));
}

fn warnings<T>(loaded: &Loaded<T>) -> Vec<String> {
    loaded.warnings().iter().map(|warning| warning.message().into()).collect()
}

impl Orchard {
    fn playing(body: &str) -> Orchard {
        let (files, (mut objects, world)) = (MemoryFiles::new(), World::for_test());
        write(&files, "orchard.toml", body);
        objects.set_file_source(files.clone());
        let level = world.load_level(&mut objects, "orchard.toml").unwrap().root();
        Orchard { files, objects, world, level }
    }

    fn editing(body: &str) -> (Orchard, Vec<String>) {
        let (files, mut objects) = (MemoryFiles::new(), Objects::new());
        write(&files, "orchard.toml", body);
        objects.set_file_source(files.clone());
        let world = World::create_editor(&mut objects);
        let loaded = world.load_level(&mut objects, "orchard.toml").unwrap();
        (Orchard { files, objects, world, level: loaded.root() }, warnings(&loaded))
    }

    #[track_caller]
    fn reload_with_warnings(&mut self, body: &str) -> Vec<String> {
        write(&self.files, "orchard.toml", body);
        warnings(&self.objects.reload_file("orchard.toml").unwrap())
    }

    #[track_caller]
    fn reload(&mut self, body: &str) {
        assert_eq!(self.reload_with_warnings(body), [""; 0]);
    }

    #[track_caller]
    fn at<T: UClass>(&self, path: &str) -> Obj<T> {
        let found = self.objects.find_subobject(self.level, path);
        found.unwrap_or_else(|| panic!("no `{path}` in\n{}", self.objects.dump(self.level)))
    }

    #[track_caller]
    fn tree(&mut self, name: &str) -> &mut Tree {
        let tree = self.at::<Tree>(name);
        &mut self.objects[tree]
    }

    fn names(&self) -> Vec<String> {
        let name = |object| self.objects.name(object).unwrap().to_string();
        self.objects.subobjects(self.level).map(name).collect()
    }

    fn text(&mut self, level: Obj<Level>) -> String {
        self.objects.to_document(Save::to("copy.toml").root(level)).unwrap().to_toml().unwrap()
    }

    fn save(&mut self) -> String {
        self.objects.save_file(self.level, "orchard.toml").unwrap();
        String::from_utf8(self.files.read("orchard.toml").unwrap()).unwrap()
    }
}

/// Contents of one file that differ in each way that a file can.
const VERSIONS: &[&str] = &[
    "",
    "objects.Ash.class = 'Tree'\nobjects.Elm.class = 'Tree'",
    "objects.Elm.class = 'Tree'\nobjects.Fir.class = 'Shrub'\nobjects.Ash.class = 'Tree'",
    "objects.Ash = { class = 'Tree', values = { height = 3, partner.ref = 'Elm' } }
     objects.Elm = { class = 'Shrub', values.height = 0 }",
    "objects.Elm = { class = 'Tree', values = { height = 5, partner.ref = 'Oak' } }
     objects.Oak = { class = 'Tree', aliases = ['Ash'], values.partner.ref = 'Elm' }",
    "objects.Ash = { class = 'Tree', removed = ['Trunk'] }",
    "[objects.Ash]
     class = 'Tree'
     subobjects.Stem = { from = 'Trunk', values.relative_transform.location = [1, 2, 3] }
     subobjects.Nest = { class = 'SceneComponent', values.attach_parent.ref = 'Ash/Stem' }",
    "objects.Ash = { class = 'Tree', values.rootless_transform.location = [7, 0, 0] }",
    "objects.Ash = { class = 'Tree', values.rootless_transform.location = [8, 0, 0] }",
    "objects.Ash = { class = 'Shrub', values.rootless_transform.location = [9, 0, 0] }",
    "objects.Ash = { class = 'Tree', values.bark = 'rough' }",
    "objects.Ash = { class = 'Tree', values = { bark = 'smooth', twin.ref = 'Ash/Trunk' } }",
    "objects.Ash = { template = 'Tall', subobjects.Crown.values.relative_transform.scale = [2, 2, 2] }
     objects.Elm = { template = 'Tall', removed = ['Crown'] }",
];

#[test]
fn an_untouched_level_becomes_what_a_load_of_the_new_file_makes() {
    let whole = |body: &str| {
        let tall = "class = 'Tree', values.height = 9, subobjects.Crown.class = 'SceneComponent'";
        format!("templates.Tall = {{ {tall} }}\n{body}")
    };
    let mut wrong = String::new();
    for old in VERSIONS {
        for new in VERSIONS {
            let (mut orchard, _) = Orchard::editing(&whole(old));
            let found = orchard.reload_with_warnings(&whole(new));
            let fresh = orchard.world.load_level(&mut orchard.objects, "orchard.toml").unwrap();
            let (reloaded, loaded) = (orchard.text(orchard.level), orchard.text(fresh.root()));
            if reloaded != loaded || found != warnings(&fresh) {
                wrong += &format!("From\n{old}\nto\n{new}\ngives {found:?}\n{reloaded}\n");
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_file_that_spells_out_what_it_had_inherited_loses_nothing_to_play() {
    let mut orchard = Orchard::playing("objects.Ash.class = 'Tree'");
    (orchard.tree("Ash").height, orchard.tree("Ash").fruit) = (7, 7);
    let found = orchard.reload_with_warnings(
        "objects.Ash = { class = 'Tree', values = { height = 0, fruit = 1 } }",
    );
    assert_eq!(
        found,
        ["`Ash`: its `fruit` has changed in the program too, and stays as it is there"]
    );
    assert_eq!(orchard.tree("Ash").height, 7);
}

#[test]
fn a_reload_keeps_what_play_has_changed_and_says_where_the_file_has_lost() {
    let body = |height, fruit| {
        let entry =
            format!("{{ class = 'Tree', values = {{ height = {height}, fruit = {fruit} }} }}");
        format!("objects = {{ Ash = {entry}, Elm = {entry}, Fir = {entry}, Oak = {entry} }}")
    };
    let mut orchard = Orchard::playing(&body(1, 1));
    let second = orchard.world.load_level(&mut orchard.objects, "orchard.toml").unwrap().root();
    (orchard.tree("Ash").height, orchard.tree("Elm").fruit) = (7, 7);
    orchard.at::<Tree>("Fir").destroy(&mut orchard.objects);
    let oak = orchard.at::<Tree>("Oak");
    orchard.objects.rename(oak, "Old").unwrap();

    let found = orchard.reload_with_warnings(&body(2, 1));
    assert_eq!(
        found,
        ["`Ash`: its `height` has changed in the program too, and stays as it is there"]
    );
    assert_eq!(orchard.names(), ["Ash", "Elm", "Old"]);
    let state = |tree: &Tree| (tree.height, tree.fruit, tree.edits);
    let states = ["Ash", "Elm", "Old"].map(|name| state(orchard.tree(name)));
    assert_eq!(states, [(7, 1, 0), (2, 7, 1), (2, 1, 1)]);
    orchard.level = second;
    assert_eq!((orchard.tree("Ash").height, orchard.tree("Fir").height), (2, 2));
}

#[test]
fn actors_come_and_go_through_their_lifecycle() {
    let ash = "objects.Ash.class = 'Tree'";
    let mut orchard = Orchard::playing(ash);
    let elm = "objects.Elm = { class = 'Tree', values = { height = 4, partner.ref = 'Ash' } }";
    orchard.reload(&format!("{ash}\n{elm}"));
    let elm = orchard.at::<Tree>("Elm");
    assert!(elm.actor_status(&orchard.objects).unwrap().is_playing);
    assert_eq!((orchard.objects[elm].height_at_start, orchard.objects[elm].edits), (4, 0));

    orchard.reload(ash);
    assert!(!elm.is_valid(&orchard.objects));
    assert_eq!(orchard.tree("Ash").tags, ["bereaved"]);
    assert_eq!(orchard.world.actors::<Actor>(&orchard.objects).len(), 1);
}

#[test]
fn an_actor_of_a_new_class_keeps_its_referrers_and_what_play_has_changed() {
    let body = |class, height| {
        format!(
            "objects.Ash = {{ class = 'Tree', values.partner.ref = 'Elm' }}
             objects.Elm = {{ class = '{class}', values.height = {height} }}"
        )
    };
    let mut orchard = Orchard::playing(&body("Shrub", 1));
    let shrub = orchard.at::<Shrub>("Elm");
    orchard.objects[shrub].fruit = 6;
    orchard.reload(&body("Tree", 2));
    let elm = orchard.at::<Tree>("Elm");
    assert_eq!((orchard.objects[elm].height_at_start, orchard.objects[elm].fruit), (2, 6));
    assert_eq!(orchard.tree("Ash").partner, elm.upcast());
    orchard.reload(&body("Tree", 3));
    assert_eq!(orchard.objects[elm].height, 3);
}

#[test]
fn a_fault_among_the_objects_leaves_the_templates_and_runs_no_hook() {
    let mut orchard = Orchard::playing(
        "templates.Tall = { class = 'Tree', subobjects.Crown.class = 'SceneComponent' }
         objects = { Ash.template = 'Tall', Elm.class = 'Tree' }",
    );
    let (before, crown) = (orchard.objects.dump(orchard.level), orchard.at::<Object>("Ash/Crown"));
    for wrong in [
        "values.height = 'x'",
        "values.partner.ref = 'Oak'",
        "subobjects.Nest.class = 'Nset'",
        "subobjects.Trunk.values.attach_parent.ref = 'Fir/Trunk'",
    ] {
        let body = format!(
            "templates.Tall = {{ class = 'Tree', values.height = 9 }}
             objects = {{ Ash.template = 'Tall', Fir = {{ class = 'Tree', {wrong} }} }}"
        );
        write(&orchard.files, "orchard.toml", &body);
        assert!(orchard.objects.reload_file("orchard.toml").is_err(), "{wrong}");
        assert_eq!(orchard.objects.dump(orchard.level), before);
        assert_eq!((orchard.at("Ash/Crown"), orchard.tree("Ash").edits), (crown, 0));
    }
}

#[test]
fn a_template_can_name_an_object_that_the_same_reload_adds() {
    let mut orchard =
        Orchard::playing("templates.Tall.class = 'Tree'\nobjects.Ash.template = 'Tall'");
    orchard.reload(
        "templates.Tall = { class = 'Tree', values.partner.ref = '/objects/Elm' }
         objects = { Ash.template = 'Tall', Elm.class = 'Shrub' }",
    );
    let elm = orchard.at("Elm");
    assert_eq!(orchard.tree("Ash").partner, elm);
}

#[test]
fn a_reload_goes_on_from_the_last_save_and_can_be_undone() {
    let (mut orchard, _) =
        Orchard::editing("objects.Ash.class = 'Tree'\nobjects.Elm.class = 'Tree'");
    let (ash, elm) = (orchard.at::<Tree>("Ash"), orchard.at::<Tree>("Elm"));
    orchard
        .objects
        .transaction("Grow", |objects| objects.set_property(ash, "height", 40_u32))
        .unwrap();
    orchard.objects.rename(ash, "Oak").unwrap();
    let saved = orchard.save();

    let changed = saved.replace("40", "41").replace("Elm", "Fir").replace("format = 1", "");
    orchard.reload(&changed);
    assert_eq!(
        (orchard.objects[ash].height, orchard.names()),
        (41, vec!["Oak".into(), "Fir".into()])
    );
    assert!(orchard.save().contains("41"));

    orchard.objects.undo().unwrap();
    assert_eq!((orchard.objects[ash].height, orchard.at("Elm")), (40, elm));
    assert_eq!(orchard.world.actors::<Actor>(&orchard.objects).len(), 2);
    orchard.objects.redo().unwrap();
    assert_eq!(orchard.names(), ["Oak", "Fir"]);
}

#[test]
fn a_reload_puts_actors_where_their_levels_offset_has_them() {
    let tree = |name, x| {
        format!(
            "objects.{name} = {{ class = 'Tree', subobjects.Trunk.values.relative_transform.location = [{x}, 0, 0] }}\n"
        )
    };
    let mut orchard = Orchard::playing("");
    write(&orchard.files, "wood.toml", &(tree("Ash", 1) + &tree("Elm", 2)));
    let Orchard { files, objects, world, .. } = &mut orchard;
    let offset = Transform::from_location([100.0, 0.0, 0.0]);
    world.stream_in(objects, uclass::LevelRequest::file("wood.toml").offset(offset)).unwrap();
    world.finish_streaming(objects);

    write(files, "wood.toml", &(tree("Ash", 5) + &tree("Elm", 2) + &tree("Fir", 3)));
    assert_eq!(warnings(&objects.reload_file("wood.toml").unwrap()), [""; 0]);
    let x = |name| {
        let tree = objects.find_subobject::<Tree>(*world, &format!("wood/{name}")).unwrap();
        tree.actor_transform(objects).unwrap().location[0]
    };
    assert_eq!(["Ash", "Elm", "Fir"].map(x), [105.0, 102.0, 103.0]);
}

#[test]
fn a_game_that_is_saved_after_a_reload_fits_the_new_file() {
    let mut orchard = Orchard::playing(
        "objects = { Ash.class = 'Tree', Elm.class = 'Tree', Fir.class = 'Tree' }",
    );
    orchard.tree("Ash").fruit = 3;
    orchard.at::<Tree>("Fir").destroy(&mut orchard.objects);
    let body = |height| {
        format!(
            "objects.Oak = {{ class = 'Tree', aliases = ['Ash'] }}\nobjects.Fir.class = 'Tree'
             objects.Yew = {{ class = 'Tree', values.height = {height} }}"
        )
    };
    orchard.reload(&body(1));
    orchard.world.save_game(&orchard.objects, "slot.toml").unwrap();

    write(&orchard.files, "orchard.toml", &body(2));
    (orchard.objects, orchard.world) = World::for_test();
    orchard.objects.set_file_source(orchard.files.clone());
    assert!(orchard.world.restore_game(&mut orchard.objects, "slot.toml").unwrap().is_empty());
    orchard.level = orchard.world.levels(&orchard.objects).next_back().unwrap();
    assert_eq!(orchard.names(), ["Oak", "Yew"]);
    assert_eq!((orchard.tree("Oak").fruit, orchard.tree("Yew").height), (3, 2));
}

const WITH_GAPS: &str = "imports = ['trees.toml']
objects.Ash = { template = 'Tall', values.fruit = 12, subobjects.Trunk.values.relative_transform.location = [5, 0, 0] }
objects.Elm = { class = 'Tree', values.partner = { ref = 'Hedge', file = 'far.toml' } }
objects.Fir = { class = 'Tree', values.partner.ref = 'Felled' }
objects.Oak.template = { ref = 'Tall', file = 'trees.toml' }";

#[test]
fn an_editor_opens_saves_and_mends_a_level_that_a_game_refuses() {
    let (mut orchard, found) = Orchard::editing(WITH_GAPS);
    assert_eq!(found.len(), 6, "{found:#?}");
    let game = World::create(&mut orchard.objects);
    assert!(game.load_level(&mut orchard.objects, "orchard.toml").is_err());

    let saved = orchard.save().replace("format = 1", "");
    assert_eq!(Orchard::editing(&saved).1, found, "{saved}");
    assert_eq!(orchard.reload_with_warnings(&saved), found);

    write(&orchard.files, "trees.toml", "templates.Tall = { class = 'Tree', values.height = 9 }");
    write(&orchard.files, "far.toml", "objects.Hedge.class = 'Shrub'");
    orchard.reload(&saved.replace("Felled", "Ash"));
    let (ash, hedge) =
        (orchard.at::<Tree>("Ash"), orchard.objects.load_object("far.toml#Hedge").unwrap());
    assert_eq!((orchard.objects[ash].height, orchard.objects[ash].fruit), (9, 12));
    assert_eq!(ash.actor_transform(&orchard.objects).unwrap().location, [5.0, 0.0, 0.0]);
    assert_eq!((orchard.tree("Elm").partner, orchard.tree("Fir").partner), (hedge, ash.upcast()));
    assert_eq!(orchard.tree("Oak").height, 9);
    assert!(UnknownData::of(&*orchard.objects, ash).is_none());
    game.load_level(&mut orchard.objects, "orchard.toml").unwrap();
}

#[test]
fn a_game_refuses_a_template_that_an_editor_has_opened_without_its_base() {
    let (mut orchard, _) = Orchard::editing("");
    write(&orchard.files, "trees.toml", "templates.Tall.template = 'Gone'");
    write(&orchard.files, "wood.toml", "imports = ['trees.toml']\nobjects.Ash.template = 'Tall'");
    orchard.world.load_level(&mut orchard.objects, "wood.toml").unwrap();
    let game = World::create(&mut orchard.objects);
    let refusal = game.load_level(&mut orchard.objects, "wood.toml").unwrap_err().to_string();
    assert!(refusal.contains("needs a template that was missing"), "{refusal}");
}

#[test]
fn a_reload_reaches_the_copy_that_plays_in_an_editor() {
    let (mut orchard, _) =
        Orchard::editing("objects.Ash.class = 'Tree'\nobjects.Elm.class = 'Tree'");
    write(&orchard.files, "wood.toml", "root.class = 'Level'\nobjects.Yew.class = 'Tree'");
    orchard.world.load_level(&mut orchard.objects, "wood.toml").unwrap();
    let game = orchard.world.play_in_editor(&mut orchard.objects).unwrap();
    let in_game = |objects: &Objects, path| objects.find_subobject::<Tree>(game, path);
    let ash = in_game(&orchard.objects, "orchard/Ash").unwrap();
    orchard.objects[ash].fruit = 3;

    orchard.reload(
        "objects.Ash = { class = 'Tree', values = { height = 5, partner.ref = 'Oak' } }
         objects.Oak = { class = 'Tree', values = { height = 2, partner = { ref = 'Yew', file = 'wood.toml' } } }",
    );
    let objects = &orchard.objects;
    let [oak, yew] = ["orchard/Oak", "wood/Yew"].map(|path| in_game(objects, path).unwrap());
    assert_eq!(
        (objects[ash].height, objects[ash].fruit, objects[ash].partner),
        (5, 3, oak.upcast())
    );
    assert_eq!((objects[oak].height_at_start, objects[oak].partner), (2, yew.upcast()));
    assert_eq!(in_game(objects, "orchard/Elm"), None);
    assert_eq!((orchard.tree("Ash").fruit, orchard.tree("Oak").height_at_start), (0, 0));

    game.destroy(&mut orchard.objects);
    orchard.reload("objects.Ash.class = 'Tree'");
    assert_eq!(orchard.names(), ["Ash"]);
}

#[test]
fn an_editor_constructs_an_actor_again_when_a_reload_changes_its_template() {
    #[derive(UClass, Default)]
    #[uclass(package = "orchard", overrides(ActorHooks))]
    struct Hedge {
        #[base]
        actor: Actor,
        length: f32,
    }

    #[uoverride]
    impl ActorHooks for Hedge {
        fn on_construction(this: &mut This<Self>) {
            let (hedge, length) = (this.handle(), this.length);
            let set_up = |shape: &mut BoxComponent| shape.half_extents = [length; 3];
            hedge.add_component_with(this, NewObject::new(), set_up).unwrap();
        }
    }

    let file = |length: u8| {
        format!(
            "templates.Box = {{ class = 'Hedge', values.length = {length} }}\nobjects.North.template = 'Box'"
        )
    };
    let (mut orchard, _) = Orchard::editing(&file(1));
    let hedge = orchard.at::<Hedge>("North");
    for length in [4, 2] {
        orchard.reload(&file(length));
        let shapes = hedge.components::<BoxComponent>(&orchard.objects);
        let lengths = Vec::from_iter(shapes.map(|shape| orchard.objects[shape].half_extents[0]));
        assert_eq!(lengths, [f32::from(length)]);
    }
}

#[test]
fn a_reload_that_would_close_a_cycle_with_what_play_has_attached_changes_nothing() {
    let body = "objects.Ash.class = 'Tree'\nobjects.Elm.class = 'Tree'";
    let mut orchard = Orchard::playing(body);
    let (ash, elm) = (orchard.at::<Actor>("Ash"), orchard.at::<Actor>("Elm"));
    ash.attach_to_actor(&mut orchard.objects, elm, AttachRule::KeepWorld).unwrap();
    let before = orchard.text(orchard.level);

    let attached = "objects.Elm.subobjects.Trunk.values.attach_parent.ref = 'Ash/Trunk'";
    write(&orchard.files, "orchard.toml", &format!("{body}\n{attached}"));
    let error = orchard.objects.reload_file("orchard.toml").unwrap_err().to_string();
    assert!(error.contains("cycle of attachments"), "{error}");
    assert_eq!(orchard.text(orchard.level), before);
}
