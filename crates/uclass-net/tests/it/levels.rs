//! Placed actors, streaming, travel and save games.

use uclass::prelude::*;
use uclass::{FileSource, LevelRequest, NetRole, StoreOptions};
use uclass_net::{ClientStatus, DisconnectReason, ServerConfig, Simulation};

use crate::fixture::*;

fn stream_in(game: &mut Simulation, level: impl Into<LevelRequest>) {
    game.world.stream_in(&mut game.objects, level).unwrap();
    game.world.finish_streaming(&mut game.objects);
}

fn travel(game: &mut Simulation, file: &str, keep: &[Obj<Actor>]) {
    let level = game.objects.load_with(Load::file(file).level()).unwrap().root();
    game.world.travel(&mut game.objects, level, keep).unwrap();
}

#[test]
fn a_placed_actor_costs_nothing_until_it_changes() {
    let mut game = game(&[PERFECT]);
    let world = game.world;
    let upstairs =
        LevelRequest::file("hall.toml").offset(Transform::from_location([0.0, 0.0, 3.0]));
    let cost = game.cost(|objects| {
        world.stream_in(objects, upstairs).unwrap();
        world.finish_streaming(objects);
    });
    assert_eq!(cost, 0);
    let (guard, objects) = (game.find(0, 1001).unwrap(), &game.clients[0].objects);
    assert_eq!((objects[guard].health, guard.actor_location(objects)), (70, Some([0.0, 0.0, 3.0])));
    assert_eq!(Some(objects[guard].target), game.find(0, 1002));
    assert_eq!(guard.actor_status(objects).unwrap().net_role, NetRole::Proxy);
    game.log(0);

    let original = game.pawn(1001);
    assert!(game.cost(|objects| objects[original].health = 60) > 0);
    assert_eq!(game.cost(|objects| objects[original].health = 50), 2);
    assert_eq!(game.log(0), ["health 70 to 60, might 0", "health 60 to 50, might 0"]);
    assert_eq!(game.find(0, 1001), Some(guard));
}

#[test]
fn a_late_joiner_never_starts_what_play_has_removed() {
    let store = || {
        let files = files();
        let hall = String::from_utf8(files.read("hall.toml").unwrap()).unwrap();
        files.insert("hall.toml", hall + "objects.Cook.subobjects.Lamp.values.oil = 4");
        store_with(StoreOptions::default(), files)
    };
    let mut game = serve_in(store(), ServerConfig::default());
    game.join(store(), BAD).unwrap();
    stream_in(&mut game, "hall.toml");
    game.agree();
    assert!(game.log(0).contains(&"lamp begins with 4".into()));
    let cook = game.pawn(1002);
    game.pawn(1001).destroy(&mut game.objects);
    game.objects[cook].health = 5;
    for path in ["Lamp", "Ring"] {
        game.objects.find_subobject::<Object>(cook, path).unwrap().destroy(&mut game.objects);
    }
    game.agree();

    game.join(store(), BAD).unwrap();
    game.agree();
    assert_eq!(
        game.log(1),
        ["begin 1002 with 5", "begin 1003 with 100", "health 100 to 5, might 0"]
    );
    let [early, late] =
        [0, 1].map(|client| game.clients[client].client.listing(&game.clients[client].objects));
    assert_eq!(early, late);
    assert_eq!(game.clients[1].objects.subobjects(game.find(1, 1002).unwrap()).count(), 2);
}

#[test]
fn a_server_that_starts_late_finds_what_play_has_changed() {
    let mut objects = store();
    let world = World::create(&mut objects);
    world.start_play(&mut objects);
    let hall = world.load_level(&mut objects, "hall.toml").unwrap().root();
    let [guard, cook] =
        ["Guard", "Cook"].map(|name| objects.find_subobject::<Pawn>(hall, name).unwrap());
    objects[guard].health = 100;
    cook.destroy(&mut objects);

    let mut game = Simulation::new(objects, world, ServerConfig::default()).unwrap();
    game.join(store(), BAD).unwrap();
    game.agree();
    assert_eq!((game.copy(0, 1001).health, game.find(0, 1002)), (100, None));
}

#[test]
fn state_waits_while_the_client_loads_the_level() {
    let store = || {
        let (files, walls) =
            (files(), (0..6000).map(|wall| format!("objects.Wall{wall}.class = 'Actor'\n")));
        files.insert(
            "city.toml",
            format!("format = 1\nobjects.Mayor.class = 'Pawn'\n{}", walls.collect::<String>()),
        );
        store_with(StoreOptions::default(), files)
    };
    for is_travel in [false, true] {
        let mut game = serve_in(store(), ServerConfig::default());
        game.join(store(), PERFECT).unwrap();
        game.agree();
        if is_travel {
            travel(&mut game, "city.toml", &[])
        } else {
            stream_in(&mut game, "city.toml")
        }
        let mayor = game.pawn(0);
        let params = SpawnParams::<Pawn>::new().owner(mayor);
        let aide = game.world.spawn_with(&mut game.objects, params).unwrap();
        game.objects[aide].label = 1;
        mayor.shout(&mut game.objects, 9).unwrap();

        let mut frames = 0;
        while game.find(0, 0).is_none() {
            assert_eq!(game.find(0, 1), None);
            frames += 1;
            game.objects[mayor].health = frames;
            game.step();
        }
        game.agree();
        let log = game.log(0);
        assert!(
            frames > 3 && log.contains(&format!("begin 0 with {}", frames)),
            "{frames} {log:?}"
        );
        assert!(
            log.contains(&"shout 0 9".into()) && log.contains(&"begin 1 with 100".into()),
            "{log:?}"
        );
    }
}

#[test]
fn a_level_streams_out_and_comes_back_as_it_left() {
    let mut game = game(&[BAD]);
    stream_in(&mut game, "cave.toml");
    let bat = game.pawn(2001);
    game.objects[bat].health = 1;
    game.agree();
    game.log(0);

    game.world.stream_out(&mut game.objects, "cave").unwrap();
    game.world.finish_streaming(&mut game.objects);
    game.agree();
    assert_eq!(game.log(0), ["end 2001 RemovedFromWorld"]);
    stream_in(&mut game, "cave.toml");
    game.agree();
    assert_eq!(game.log(0), ["begin 2001 with 1", "health 100 to 1, might 0"]);
}

#[test]
fn a_client_that_streams_levels_of_its_own_places_the_servers_once() {
    let mut game = game(&[PERFECT]);
    let side = &mut game.clients[0];
    side.objects
        .load_with(Load::file("cave.toml").level())
        .unwrap()
        .root()
        .destroy(&mut side.objects);
    let offset = Transform::from_location([4.0, 0.0, 0.0]);
    for _ in 0..2 {
        stream_in(&mut game, LevelRequest::file("hall.toml").offset(offset));
        game.agree();
        let side = &game.clients[0];
        let wall = side.objects.find_subobject::<Actor>(side.world, "hall/Wall").unwrap();
        assert_eq!(wall.actor_transform(&side.objects), Some(offset));
        game.world.stream_out(&mut game.objects, "hall").unwrap();
        game.world.finish_streaming(&mut game.objects);
        game.agree();
        assert_eq!(game.clients[0].objects.subobjects(game.clients[0].world).count(), 1);
    }
}

#[test]
fn travellers_keep_their_copies_and_the_others_end() {
    let mut game = game(&[BAD]);
    travel(&mut game, "cave.toml", &[]);
    let [hero, _] = [1, 2].map(|label| game.spawn::<Pawn>(label, 0.0));
    let bat = game.pawn(2001);
    game.objects[bat].health = 3;
    game.agree();
    let copies = [1, 2001].map(|label| game.find(0, label));
    game.log(0);

    travel(&mut game, "hall.toml", &[hero.upcast(), bat.upcast()]);
    game.agree();
    assert_eq!([1, 2001].map(|label| game.find(0, label)), copies);
    assert_eq!(
        game.log(0),
        [
            "end 2 LevelTransition",
            "begin 1001 with 70",
            "begin 1002 with 100",
            "begin 1003 with 100"
        ]
    );
}

#[test]
fn an_actor_that_moves_to_another_level_outlasts_its_first() {
    let mut game = game(&[BAD]);
    stream_in(&mut game, "cave.toml");
    let bat = game.pawn(2001);
    game.objects[bat].health = 3;
    game.agree();
    let copy = game.find(0, 2001);

    let persistent = game.world.persistent_level(&game.objects);
    game.objects.reparent(bat, persistent).unwrap();
    game.join(store(), BAD).unwrap();
    game.agree();
    game.world.stream_out(&mut game.objects, "cave").unwrap();
    game.world.finish_streaming(&mut game.objects);
    game.agree();
    assert_eq!((game.find(0, 2001), game.copy(1, 2001).health), (copy, 3));
}

#[test]
fn clients_follow_a_restored_game() {
    let mut game = game(&[BAD]);
    stream_in(&mut game, "hall.toml");
    let hero = game.spawn::<Pawn>(1, 0.0);
    game.world.save_game(&game.objects, "slot.ucb").unwrap();
    game.objects[hero].health = 1;
    game.pawn(1002).destroy(&mut game.objects);
    game.spawn::<Pawn>(2, 0.0);
    game.agree();

    game.world.restore_game(&mut game.objects, "slot.ucb").unwrap();
    game.agree();
    assert_eq!((game.copy(0, 1).health, game.find(0, 2)), (100, None));
    assert_eq!(Some(game.copy(0, 1001).target), game.find(0, 1002));
}

#[test]
fn another_or_a_missing_level_file_is_named() {
    for content in ["format = 1\nobjects.Owl.class = 'Pawn'", "format = "] {
        let mut game = serve_in(store(), ServerConfig::default());
        stream_in(&mut game, "cave.toml");
        let files = files();
        files.insert("cave.toml", content);
        game.join(store_with(StoreOptions::default(), files), PERFECT).unwrap();
        assert!(game.settle().is_err());
        let status = game.clients[0].client.status();
        assert!(
            matches!(status, ClientStatus::Disconnected(DisconnectReason::Mismatch(text)) if text.starts_with("the level `cave.toml`")),
            "{status:?}"
        );
    }
}

#[test]
fn a_reference_that_no_message_carries_leads_from_one_level_into_another() {
    let store = || {
        let files = files();
        files.insert("yard.toml", "format = 1\nobjects.Post = { class = 'Actor', values = { owner = { ref = 'Bat', file = 'cave.toml' } } }");
        store_with(StoreOptions::default(), files)
    };
    for files in [["yard.toml", "cave.toml"], ["cave.toml", "yard.toml"]] {
        let mut game = serve_in(store(), ServerConfig::default());
        game.join(store(), PERFECT).unwrap();
        for file in files {
            stream_in(&mut game, file);
            game.agree();
        }
        let side = &game.clients[0];
        let post = side.objects.find_subobject::<Actor>(side.world, "yard/Post").unwrap();
        assert_eq!(side.objects[post].owner, game.find(0, 2001).unwrap().upcast());
    }
}

#[test]
fn a_level_that_the_client_streams_in_too_does_not_double_its_actors() {
    let mut game = game(&[PERFECT]);
    let side = &mut game.clients[0];
    side.world.set_streaming_budget(&mut side.objects, uclass::StreamBudget::work(20));
    side.world.stream_in(&mut side.objects, "cave.toml").unwrap();
    stream_in(&mut game, "cave.toml");
    (0..100).for_each(|_| game.step());
    game.agree();
    let side = &game.clients[0];
    assert_eq!(
        (side.world.levels(&side.objects).len(), side.world.actors::<Pawn>(&side.objects).len()),
        (3, 1)
    );
}

#[test]
fn a_client_whose_load_has_other_values_gets_the_servers() {
    let mut game = game(&[BAD]);
    let edit = game.objects.cdo::<Pawn>().edit_template(&mut game.objects, |pawn| {
        pawn.health = 7;
        Ok(())
    });
    edit.unwrap();
    stream_in(&mut game, "cave.toml");
    game.agree();
    assert_eq!(game.log(0)[0], "begin 2001 with 7");
}

#[test]
fn a_client_joins_after_the_server_has_reloaded_a_level() {
    let files = files();
    let store = || store_with(StoreOptions::default(), files.clone());
    let mut game = serve_in(store(), ServerConfig::default());
    game.join(store(), PERFECT).unwrap();
    stream_in(&mut game, "cave.toml");
    game.agree();
    files.insert("cave.toml", "format = 1\nobjects.Bat = { class = 'Pawn', values = { label = 5 } }\nobjects.Owl.class = 'Pawn'");
    game.objects.reload_file("cave.toml").unwrap();
    game.agree();
    game.join(store(), BAD).unwrap();
    game.agree();
    assert_eq!(game.log(1), ["begin 5 with 100", "begin 0 with 100"]);
}
