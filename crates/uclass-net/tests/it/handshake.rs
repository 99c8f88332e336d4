//! Builds that differ, options that make no sense, and connections that end.

use uclass::StoreOptions;
use uclass::prelude::*;
use uclass_net::{
    Client, ClientConfig, ClientStatus, DisconnectReason, NetError, NetExt, Replicated,
    ReplicatedClass, Server, ServerConfig, ServerEvent,
};

use crate::fixture::*;

/// Declares one build of a class, which a store without discovery can choose.
macro_rules! door {
    ($build:ident, $width:ty, $($function:ident),*) => {
        mod $build {
            use uclass::prelude::*;

            #[derive(UClass, Default)]
            #[uclass(package = "builds", replicated)]
            pub struct Door { #[base] actor: Actor, #[uproperty(replicated)] width: $width }

            #[umethods]
            impl Door {
                $(#[ufunction(server)] fn $function(this: &mut This<Self>) { this.width = Default::default() })*
            }
        }
    };
}

door!(plain, u8, open, shut);
door!(reordered, u8, shut, open);
door!(lockable, u8, open, lock, shut);
door!(wide, u16, open, shut);

fn build<A: UClass, B: UClass>() -> Box<Objects> {
    let mut objects = store_with(StoreOptions::default().discovery(false), files());
    _ = (objects.register::<A>().unwrap(), objects.register::<B>().unwrap());
    objects
}

/// The difference that both sides name, if any.
pub fn difference(server: Box<Objects>, client: Box<Objects>) -> Option<String> {
    let mut game = serve_in(server, ServerConfig::default());
    game.join(client, BAD).unwrap();
    (0..120).for_each(|_| game.step());
    match (game.clients[0].client.status(), &game.events[..]) {
        (ClientStatus::Joined(_), [ServerEvent::Joined(_)]) => None,
        (
            ClientStatus::Disconnected(own @ DisconnectReason::Mismatch(text)),
            [ServerEvent::Left(_, told)],
        ) if own == told => Some(text.clone()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_handshake_names_the_class_and_the_member_that_differ() {
    let plain = build::<plain::Door, Gem>;
    assert_eq!(difference(plain(), build::<Gem, reordered::Door>()), None);
    let named = |server, client| difference(server, client).unwrap();
    assert_eq!(
        named(build::<lockable::Door, Gem>(), plain()),
        "the function `lock` of `builds.Door` is only in the server's build"
    );
    assert_eq!(
        named(plain(), build::<lockable::Door, Gem>()),
        "the function `lock` of `builds.Door` is only in the client's build"
    );
    assert_eq!(
        named(plain(), build::<wide::Door, Gem>()),
        "the property `width` of `builds.Door` has another type or other options"
    );
    assert!(
        named(plain(), build::<Gem, Gem>()).starts_with("the client lacks the class `builds.Door`")
    );
    assert!(
        named(build::<Gem, Gem>(), plain())
            .ends_with("of `builds.Door` is only in the client's build")
    );
}

#[test]
fn the_handshake_names_another_version_of_the_game() {
    let mut game = serve_in(store(), ServerConfig::default().version("1.1"));
    game.join(store(), PERFECT).unwrap();
    let side = &mut game.clients[0];
    let world = World::create(&mut side.objects);
    side.client =
        Client::new(&mut side.objects, world, ClientConfig::default().version("1.0")).unwrap();
    let fault = game.settle().unwrap_err();
    assert!(
        fault.contains("the server has version `1.1` of the game, and the client `1.0`"),
        "{fault}"
    );
}

#[test]
fn an_option_that_makes_no_sense_is_an_error_at_the_start() {
    let fault = |definition: ClassDefinition<Object>| {
        let (mut objects, world) = World::for_test();
        objects.define_class(definition, |_| Ok(())).unwrap();
        Server::new(&mut objects, world, ServerConfig::default()).unwrap_err().to_string()
    };
    let class = || ClassDefinition::new("game.Odd", Class::of::<Pawn>());
    let timer = PropertyDefinition::new("fuse", Some(TimerHandle::default()));
    let timer = class().property(timer.attribute(const { &Replicated::new() }));
    assert!(fault(timer).contains("a timer or a task exists on one side only"));
    let with = |options: &'static Replicated| {
        class().property(PropertyDefinition::new("gold", 0_u8).attribute(options))
    };
    assert_eq!(
        fault(with(const { &Replicated::new().notify("paid") })),
        "cannot replicate `game.Odd.gold`: its notify `paid` is no `#[ufunction]` of the class"
    );
    assert!(
        fault(with(const { &Replicated::new().notify("health_changed") }))
            .ends_with("must take nothing, or the old `u8`")
    );
    assert!(
        fault(with(const { &Replicated::new().quantize(0.0) }))
            .ends_with("`quantize` is 0, and must be more than zero and finite")
    );
    assert!(
        fault(class().attribute(const { &ReplicatedClass::new().distance(-1.0) }))
            .contains("`distance` is -1")
    );
    assert!(
        fault(
            ClassDefinition::new("game.Odd", Class::of::<Gem>())
                .attribute(const { &ReplicatedClass::new() })
        )
        .contains("only an actor class")
    );
}

#[test]
fn a_world_has_one_server_or_client_at_a_time() {
    let (mut objects, world) = World::for_test();
    let client = Client::new(&mut objects, world, ClientConfig::default()).unwrap();
    assert!(matches!(
        Server::new(&mut objects, world, ServerConfig::default()),
        Err(NetError::WorldTaken)
    ));
    assert!(!world.has_authority(&objects));
    drop(client);
    assert!(
        world.has_authority(&objects)
            && Server::new(&mut objects, world, ServerConfig::default()).is_ok()
    );
}

#[test]
fn a_client_that_vanishes_times_out_and_loses_its_actors() {
    let mut game = game(&[PERFECT]);
    let (pawn, id) = (game.spawn::<Pawn>(1, 0.0), game.id(0));
    game.give(pawn, 0);
    game.agree();
    let mut vanished = game.clients.remove(0);
    (0..570).for_each(|_| game.step());
    assert_eq!(pawn.owning_client(&game.objects), Some(id));
    (0..50).for_each(|_| game.step());
    assert!(matches!(game.events.last(), Some(ServerEvent::Left(_, DisconnectReason::TimedOut))));
    assert_eq!((pawn.owning_client(&game.objects), game.server.connection_stats(id)), (None, None));

    (0..12).for_each(|_| vanished.client.update(&mut vanished.objects, 1.0));
    assert_eq!(vanished.client.status(), &ClientStatus::Disconnected(DisconnectReason::TimedOut));
}

#[test]
fn each_side_hears_why_the_other_has_ended_the_connection() {
    let mut game = serve_in(store(), ServerConfig::default().max_clients(2));
    (0..3).for_each(|_| _ = game.join(store(), PERFECT).unwrap());
    (0..5).for_each(|_| game.step());
    game.server.disconnect(game.id(0), DisconnectReason::Closed("Rude".into()));
    game.clients[1].client.disconnect(DisconnectReason::Closed("Supper".into()));
    (0..2).for_each(|_| game.step());
    let told = [0, 2].map(|client| game.clients[client].client.status().clone());
    assert_eq!(
        told,
        [DisconnectReason::Closed("Rude".into()), DisconnectReason::Full]
            .map(ClientStatus::Disconnected)
    );
    assert!(
        matches!(game.events.last(), Some(ServerEvent::Left(_, DisconnectReason::Closed(text))) if text == "Supper")
    );
}

#[test]
fn a_long_frame_on_either_side_drops_no_one() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.server.update(&mut game.objects, 30.0);
    let side = &mut game.clients[0];
    side.client.update(&mut side.objects, 30.0);
    game.objects[pawn].health = 1;
    (0..60).for_each(|_| game.step());
    assert_eq!((game.server.clients().count(), game.copy(0, 1).health), (1, 1));
}
