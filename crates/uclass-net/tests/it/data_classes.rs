//! Classes that files define.

use uclass::prelude::*;
use uclass::{Behaviour, FunctionDefinition, StoreOptions, Value};
use uclass_net::{NetExt, Remote, Server, ServerConfig};

use crate::fixture::*;
use crate::handshake::difference;

const CHEST: &str = r#"
    format = 2
    [classes.Chest]
    parent = "Actor"
    attributes = ["replicated(priority = 2)"]
    properties.gold = { type = "u32", default = 5, attributes = ["replicated"] }
    properties.tilt = { type = "f32", attributes = ["replicated(quantize = 0.5)"] }
    properties.code = { type = "u32", attributes = ["replicated(owner_only)"] }
    properties.note = { type = "String" }

    [classes.Coffer]
    parent = "Chest"
    attributes = ["of another crate"]

    [classes.Knight]
    parent = "Pawn"
    properties.armour = { type = "i32", attributes = ['replicated(notify = "health_changed")'] }
"#;

fn store_of(text: &str) -> Box<Objects> {
    let files = files();
    files.insert("chest.toml", text);
    store_with(StoreOptions::default(), files)
}

fn loaded(text: &str) -> Box<Objects> {
    let mut objects = store_of(text);
    objects.load_file("chest.toml").unwrap();
    objects
}

fn spawn(game: &mut uclass_net::Simulation, class: &str) -> Obj<Actor> {
    let class = game.objects.find_class(class).unwrap().cast(&game.objects).unwrap();
    game.world.spawn_with(&mut game.objects, SpawnParams::<Actor>::new().class(class)).unwrap()
}

#[test]
fn a_class_of_a_file_replicates_whenever_the_server_loads_that() {
    for is_late in [false, true] {
        let mut game = serve_in(
            if is_late { store_of(CHEST) } else { loaded(CHEST) },
            ServerConfig::default(),
        );
        game.join(store_of(CHEST), BAD).unwrap();
        game.agree();
        game.objects.load_file("chest.toml").unwrap();
        let (coffer, knight) = (spawn(&mut game, "Coffer"), spawn(&mut game, "Knight"));
        let values = [
            ("gold", Value::Int(9)),
            ("tilt", Value::F32(1.4)),
            ("code", Value::Int(7)),
            ("note", Value::Text("Mine".into())),
        ];
        values
            .iter()
            .for_each(|(name, value)| game.objects.set_value(coffer, *name, value).unwrap());
        game.objects.set_property(knight, "armour", 3).unwrap();
        game.agree();

        assert_eq!(game.log(0), ["begin 0 with 100", "health 0 to 100, might 0"]);
        let side = &game.clients[0];
        let copy = side.world.actors::<Actor>(&side.objects).next().unwrap();
        assert_eq!(
            values.map(|(name, _)| side.objects.get_value(copy, name).unwrap().to_string()),
            ["9", "1.5", "0", "\"\""]
        );
    }
}

#[test]
fn the_handshake_compares_the_classes_of_files() {
    let other = CHEST
        .replace(r#"{ type = "String" }"#, r#"{ type = "String", attributes = ["replicated"] }"#);
    assert_eq!(difference(store_of(CHEST), loaded(CHEST)), None);
    assert_eq!(
        difference(loaded(&other), store_of(CHEST)).unwrap(),
        "the property `note` of `game.Chest` is only in the server's build"
    );
}

#[test]
fn a_class_that_both_sides_reload_goes_on() {
    let files = files();
    files.insert("chest.toml", CHEST);
    let store = || store_with(StoreOptions::default(), files.clone());
    let mut game = serve_in(store(), ServerConfig::default());
    game.join(store(), PERFECT).unwrap();
    game.objects.load_file("chest.toml").unwrap();
    let chest = spawn(&mut game, "Chest");
    game.agree();

    files.insert(
        "chest.toml",
        CHEST.replace(
            r#"{ type = "String" }"#,
            r#"{ type = "String", attributes = ["replicated"] }"#,
        ),
    );
    game.objects.reload_file("chest.toml").unwrap();
    game.clients[0].objects.reload_file("chest.toml").unwrap();
    game.objects.set_property(chest, "note", "Shared".to_owned()).unwrap();
    game.agree();
    assert!(
        game.clients[0]
            .client
            .listing(&game.clients[0].objects)
            .to_string()
            .contains("note\t\"Shared\"")
    );
}

#[test]
fn a_fault_in_the_options_of_a_file_is_named() {
    for (option, fault) in [
        ("replicatd", "`replicatd` is no attribute of replication; did you mean `replicated`?"),
        ("replicated(owner)", "`owner` is no option here"),
        ("replicated(quantize = fine)", "`fine` is no number"),
        ("replicated(owner_only, skip_owner)", "it has two conditions"),
        ("replicated(quantize = 1", "expected `replicated` or `replicated(..)`"),
    ] {
        let mut objects = loaded(&CHEST.replace("replicated(owner_only)", option));
        let world = World::create(&mut objects);
        let error =
            Server::new(&mut objects, world, ServerConfig::default()).unwrap_err().to_string();
        assert!(error.contains(".code`: ") && error.contains(fault), "{error}");
    }
}

#[test]
fn a_function_that_is_a_closure_can_be_remote() {
    let store = || {
        let ring =
            FunctionDefinition::new("ring").parameter::<i32>("times").attribute(&Remote::MULTICAST);
        let behaviour = Behaviour::new().function(ring, |call| {
            let (bell, times) = (call.object(), call.arguments()[0].to_value());
            call.objects_mut()?.set_value(bell, "rung", &times).map_err(|error| error.to_string())
        });
        let bell = ClassDefinition::<Pawn>::new("game.Bell", Class::of::<Pawn>())
            .property(PropertyDefinition::new("rung", 0_i32));
        let mut objects = store();
        objects.define_class(bell.behaviour(behaviour), |_| Ok(())).unwrap();
        objects
    };
    let mut game = serve_in(store(), ServerConfig::default());
    game.join(store(), BAD).unwrap();
    game.agree();
    let bell = spawn(&mut game, "Bell");
    bell.call_remote(&mut game.objects, "ring", &[Value::Int(3)]).unwrap();
    game.agree();
    let copy = game.find(0, 0).unwrap();
    assert_eq!(
        [
            game.objects.get_property(bell, "rung"),
            game.clients[0].objects.get_property(copy, "rung")
        ],
        [Ok(3), Ok(3)]
    );
}
