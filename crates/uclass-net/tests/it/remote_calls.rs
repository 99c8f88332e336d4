//! Where remote functions run, in which order, and with which arguments.

use uclass::prelude::*;
use uclass::{Role, StoreOptions, Value};
use uclass_net::{MAX_CALL_BYTES, NetExt, ServerConfig, ServerEvent, Simulation};

use crate::fixture::*;

/// Two clients, of which the first owns the pawn with the label 1. Returns that and its copy.
fn owned(link: uclass_net::LinkConditions) -> (Simulation, Obj<Pawn>, Obj<Pawn>) {
    let mut game = game(&[link, link]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.give(pawn, 0);
    game.agree();
    _ = (game.log(0), game.log(1), take_log(&mut game.objects));
    let copy = game.find(0, 1).unwrap();
    (game, pawn, copy)
}

#[test]
fn each_sort_runs_where_it_should() {
    let (mut game, pawn, copy) = owned(BAD);
    copy.ask(&mut game.clients[0].objects, 1).unwrap();
    pawn.tell(&mut game.objects, 2).unwrap();
    pawn.call_remote(&mut game.objects, "shout", &[Value::Int(3)]).unwrap();
    game.objects.call_function(pawn, "tell", &[Value::Int(4)]).unwrap();
    assert!(pawn.call_remote(&mut game.objects, "shout", &[Value::Int(-1)]).is_err());
    let lamp = copy.component::<Lamp>(&game.clients[0].objects).unwrap();
    lamp.fill(&mut game.clients[0].objects, 6).unwrap();
    (0..120).for_each(|_| game.step());
    assert_eq!(take_log(&mut game.objects), ["shout 1 3", "ask 1"]);
    assert_eq!(game.log(0), ["tell 2", "shout 1 3", "tell 4"]);
    assert_eq!(game.log(1), ["shout 1 3"]);
    assert_eq!(game.clients[0].objects[lamp].oil, 6);
}

#[derive(UClass, Default)]
struct Crier {
    #[base]
    pawn: Pawn,
}

#[umethods]
impl Crier {
    #[ufunction(multicast)]
    fn shout(this: &mut This<Self>, number: u32) {
        log(this, "rings");
        Pawn::shout(This::upcast(this), number);
    }
}

#[test]
fn a_multicast_that_calls_its_bases_is_sent_once() {
    let mut game = game(&[PERFECT]);
    let crier = game.spawn::<Crier>(1, 0.0);
    game.agree();
    _ = (game.log(0), take_log(&mut game.objects));
    game.objects.call_function(crier, "shout", &[Value::Int(2)]).unwrap();
    crier.call_remote(&mut game.objects, "shout", &[Value::Int(3)]).unwrap();
    game.agree();
    let expected = ["rings", "shout 1 2", "rings", "shout 1 3"];
    assert_eq!([take_log(&mut game.objects), game.log(0)], [expected, expected]);
}

#[test]
fn the_same_code_runs_standalone_and_for_a_listen_servers_player() {
    let play = |objects: &mut Objects, world: Obj<World>| {
        let pawn = world.spawn::<Pawn>(objects, Transform::IDENTITY).unwrap();
        assert!(pawn.has_authority(objects) && pawn.is_locally_owned(objects));
        [pawn.ask(objects, 1), pawn.tell(objects, 2), pawn.shout(objects, 3)]
            .into_iter()
            .for_each(Result::unwrap);
        take_log(objects).split_off(1)
    };
    let (mut objects, world) = World::for_test();
    assert_eq!(play(&mut objects, world), ["ask 1", "tell 2", "shout 0 3"]);
    let mut listen = game(&[PERFECT]);
    assert_eq!(play(&mut listen.objects, listen.world), ["ask 1", "tell 2", "shout 0 3"]);
    let mut dedicated = serve_in(
        store_with(StoreOptions::default().role(Role::Server), files()),
        ServerConfig::default(),
    );
    assert_eq!(play(&mut dedicated.objects, dedicated.world), ["ask 1", "shout 0 3"]);
}

#[test]
fn calls_keep_their_order_and_reliable_ones_run_once() {
    let (mut game, pawn, copy) = owned(BAD);
    for number in (0..400).step_by(2) {
        if number % 10 == 0 {
            pawn.shout(&mut game.objects, number).unwrap();
            copy.ask(&mut game.clients[0].objects, number).unwrap();
        }
        pawn.mutter(&mut game.objects, number + 1).unwrap();
        copy.steer(&mut game.clients[0].objects, number as f32 + 1.0).unwrap();
        take_log(&mut game.objects)
            .into_iter()
            .filter(|line| line.starts_with(['a']) || line.starts_with("st"))
            .for_each(|line| {
                game.objects[pawn].plan += &format!("{line}\n");
            });
        game.step();
    }
    game.agree();
    let mut on_server: Vec<_> = game.objects[pawn].plan.lines().map(String::from).collect();
    on_server.extend(take_log(&mut game.objects));
    for log in [on_server, game.log(0), game.log(1)] {
        let numbers: Vec<u32> =
            log.iter().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
        assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
        assert!(numbers.iter().copied().filter(|number| number % 2 == 0).eq((0..400).step_by(10)));
        assert!((80..240).contains(&numbers.len()), "{}", numbers.len());
    }
}

#[test]
fn a_call_comes_after_its_actors_spawn_and_before_its_end() {
    let mut game = game(&[BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    pawn.shout(&mut game.objects, 1).unwrap();
    game.step();
    pawn.shout(&mut game.objects, 2).unwrap();
    pawn.destroy(&mut game.objects);
    game.agree();
    assert_eq!(game.log(0), ["begin 1 with 100", "shout 1 1", "shout 1 2", "end 1 Destroyed"]);
}

#[test]
fn a_call_waits_for_an_argument_on_its_way_and_gets_null_for_one_that_will_never_come() {
    let (mut game, pawn, _) = owned(BAD);
    let (large, far, doomed) =
        (game.spawn::<Pawn>(2, 0.0), game.spawn::<Scout>(3, 99.0), game.spawn::<Pawn>(4, 0.0));
    [large, doomed].into_iter().for_each(|pawn| game.objects[pawn].blob = vec![1; 50_000]);
    game.world.load_level(&mut game.objects, "cave.toml").unwrap();
    for other in [large, far, game.pawn(2001), doomed] {
        pawn.point_at(&mut game.objects, other).unwrap();
    }
    pawn.tell(&mut game.objects, 5).unwrap();
    game.step();
    doomed.destroy(&mut game.objects);
    game.agree();
    let calls: Vec<_> = game.log(0).into_iter().filter(|line| !line.starts_with("begin")).collect();
    assert_eq!(
        calls,
        ["point at Some(2)", "point at None", "point at Some(2001)", "point at None", "tell 5"]
    );
}

#[test]
fn ownership_follows_the_chain_of_owners() {
    let (mut game, pawn, _) = owned(PERFECT);
    let between = game.world.spawn::<Actor>(&mut game.objects, Transform::IDENTITY).unwrap();
    let diary = game.spawn::<Diary>(2, 0.0);
    game.objects[diary].owner = between;
    game.agree();
    assert_eq!(game.find(0, 2), None);

    game.objects[between].owner = pawn.upcast();
    game.agree();
    assert_eq!((diary.owning_client(&game.objects), game.find(1, 2)), (Some(game.id(0)), None));
    game.find(0, 2).unwrap().ask(&mut game.clients[0].objects, 1).unwrap();
    (0..3).for_each(|_| game.step());
    assert_eq!(take_log(&mut game.objects).last().unwrap(), "ask 1");

    game.give(pawn, 1);
    game.agree();
    assert!(game.find(0, 2).is_none() && game.find(1, 2).is_some());
}

#[test]
fn a_call_of_an_actor_that_the_client_does_not_own_does_not_run() {
    let (mut game, pawn, copy) = owned(PERFECT);
    game.find(1, 1).unwrap().ask(&mut game.clients[1].objects, 1).unwrap();
    copy.ask(&mut game.clients[0].objects, 2).unwrap();
    game.give(pawn, 1);
    (0..3).for_each(|_| game.step());
    assert_eq!(take_log(&mut game.objects), [""; 0]);
    assert!(
        game.clients[1].client.take_errors()[0]
            .to_string()
            .ends_with("this client does not own it")
    );
    assert!(
        matches!(game.events.last(), Some(&ServerEvent::CallRefused { client, .. }) if client == game.id(0))
    );
    assert!(copy.set_owning_client(&mut game.clients[0].objects, None).is_err());
}

#[test]
fn a_clients_arguments_are_checked() {
    let (mut game, _, copy) = owned(PERFECT);
    let scout = game.spawn::<Scout>(2, 0.0);
    game.agree();
    let (other, objects) = (game.find(0, 2).unwrap(), &mut game.clients[0].objects);
    copy.greet(objects, other, "Hello".into(), vec![0; 20_000]).unwrap();
    copy.greet(objects, other, "Hello".into(), vec![0; MAX_CALL_BYTES]).unwrap();
    (0..60).for_each(|_| game.step());
    assert!(game.clients[0].client.take_errors()[0].to_string().contains("the limit is 32768"));

    // By the time that these arrive, the client cannot see the scout.
    let objects = &mut game.clients[0].objects;
    copy.steer(objects, f32::NAN).unwrap();
    copy.greet(objects, other, "Hello".into(), Vec::new()).unwrap();
    scout.set_actor_location(&mut game.objects, [99.0; 3]).unwrap();
    (0..3).for_each(|_| game.step());
    assert_eq!(
        take_log(&mut game.objects)[1..],
        ["greet Some(2) Hello 20000", "greet None Hello 0"]
    );
    let Some(ServerEvent::CallRefused { reason, .. }) = game.events.last() else {
        panic!("{:?}", game.events)
    };
    assert!(reason.ends_with("Pawn.steer`: an argument is not a finite number"), "{reason}");
}

#[test]
fn a_burst_of_calls_is_paced_and_keeps_the_connection() {
    let (mut game, _, copy) = owned(BAD);
    (0..1000).for_each(|number| copy.ask(&mut game.clients[0].objects, number).unwrap());
    game.agree();
    assert!(
        take_log(&mut game.objects).into_iter().eq((0..1000).map(|number| format!("ask {number}")))
    );
}
