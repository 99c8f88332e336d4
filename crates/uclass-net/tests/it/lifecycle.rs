//! Actors and subobjects that come, move and go.

use uclass::prelude::*;
use uclass::{NetRole, Role, StoreOptions};
use uclass_net::{NetExt, ServerConfig, has_authority};

use crate::fixture::*;

#[test]
fn an_actor_has_its_values_before_it_begins_play_and_ends_as_on_the_server() {
    let mut game = game(&[BAD]);
    let pawn = game.spawn::<Pawn>(7, 3.0);
    let lamp = pawn.component::<Lamp>(&game.objects).unwrap();
    (game.objects[pawn].health, game.objects[lamp].oil) = (40, 2);
    game.agree();
    assert_eq!(game.log(0), ["lamp begins with 2", "begin 7 with 40", "health 100 to 40, might 0"]);

    let (copy, objects) = (game.find(0, 7).unwrap(), &game.clients[0].objects);
    assert_eq!(copy.actor_location(objects), Some([3.0, 0.0, 0.0]));
    assert_eq!(objects.path(copy), game.objects.path(pawn));
    assert_eq!(copy.actor_status(objects).unwrap().net_role, NetRole::Proxy);
    assert_eq!((copy.has_authority(objects), pawn.has_authority(&game.objects)), (false, true));

    pawn.destroy(&mut game.objects);
    game.agree();
    assert_eq!(game.log(0), ["end 7 Destroyed"]);
}

#[test]
fn an_actor_of_a_class_that_has_not_opted_in_stays_on_its_side() {
    let mut game = game(&[PERFECT]);
    game.world.spawn::<Actor>(&mut game.objects, Transform::IDENTITY).unwrap();
    let side = &mut game.clients[0];
    let own = side.world.spawn::<Actor>(&mut side.objects, Transform::IDENTITY).unwrap();
    game.agree();
    let side = &game.clients[0];
    assert!(side.world.actors::<Actor>(&side.objects).eq([own]));
}

#[test]
fn an_unfinished_spawn_waits_and_a_life_span_is_the_servers() {
    let mut game = game(&[PERFECT]);
    game.clients[0]
        .objects
        .cdo::<Pawn>()
        .edit_template(&mut game.clients[0].objects, |pawn| {
            pawn.initial_life_span = 0.05;
            Ok(())
        })
        .unwrap();
    let pending =
        game.world.spawn_deferred::<Pawn>(&mut game.objects, Transform::IDENTITY).unwrap();
    game.agree();
    assert_eq!(game.find(0, 0), None);
    pending.finish(&mut game.objects, Transform::IDENTITY).unwrap();
    (0..20).for_each(|_| game.step());
    assert!(game.find(0, 0).is_some());
}

#[test]
fn an_actor_from_a_template_of_a_file_is_made_from_that() {
    let mut game = game(&[PERFECT]);
    let captain = game.objects.load_object::<Pawn>("things.toml#Captain").unwrap();
    game.world.spawn_with(&mut game.objects, SpawnParams::<Pawn>::new().template(captain)).unwrap();
    game.agree();
    assert_eq!((game.copy(0, 0).health, &*game.copy(0, 0).plan), (250, "Lead"));
}

#[test]
fn subobjects_are_added_replaced_and_removed() {
    let mut game = game(&[BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.agree();
    game.log(0);
    let add = |objects: &mut Objects, oil| {
        pawn.add_component_with(objects, NewObject::<Lamp>::new().name("Spare"), |lamp| {
            lamp.oil = oil
        })
        .unwrap()
    };
    let spare = add(&mut game.objects, 5);
    let gem =
        game.objects.create_with(NewObject::<Gem>::new().subobject_of(spare).name("Gem")).unwrap();
    game.objects[gem].carats = 2;
    game.agree();
    assert_eq!(game.log(0), ["lamp begins with 5"]);

    spare.destroy(&mut game.objects);
    add(&mut game.objects, 6);
    game.objects.find_subobject::<Lamp>(pawn, "Lamp").unwrap().destroy(&mut game.objects);
    game.agree();
    assert_eq!(game.log(0), ["lamp begins with 6"]);

    game.join(store(), BAD).unwrap();
    game.agree();
    assert_eq!(game.log(1), ["lamp begins with 6", "begin 1 with 100"]);
    for client in [0, 1] {
        let (copy, objects) = (game.find(client, 1).unwrap(), &game.clients[client].objects);
        assert_eq!(copy.components::<Lamp>(objects).len(), 1);
        assert_eq!(objects.find_subobject::<Gem>(copy, "Spare/Gem"), None);
    }
}

#[test]
fn attachments_follow_and_can_swap() {
    let mut game = game(&[BAD]);
    let [horse, rider] = [(1, 5.0), (2, 7.0)].map(|(label, x)| game.spawn::<Pawn>(label, x));
    let hand = game.objects.find_subobject::<SceneComponent>(horse, "Hand").unwrap();
    rider
        .root_component(&game.objects)
        .unwrap()
        .attach_to_component(&mut game.objects, hand, AttachRule::KeepWorld)
        .unwrap();
    game.objects[hand].relative_transform.location = [0.0, 1.0, 0.0];
    game.agree();
    let [horses, riders] = [1, 2].map(|label| game.find(0, label).unwrap());
    assert_eq!(riders.actor_location(&game.clients[0].objects), Some([7.0, 1.0, 0.0]));

    rider.detach_from_actor(&mut game.objects, AttachRule::KeepWorld).unwrap();
    horse.attach_to_actor(&mut game.objects, rider, AttachRule::KeepWorld).unwrap();
    game.agree();
    assert_eq!(horses.attach_parent_actor(&game.clients[0].objects), Some(riders.upcast()));

    rider.destroy(&mut game.objects);
    game.agree();
    assert_eq!(horses.actor_location(&game.clients[0].objects), Some([5.0, 0.0, 0.0]));
}

/// Its `begin_play` does not ask who has the authority.
#[derive(UClass, Default)]
#[uclass(replicated, overrides(ActorHooks))]
struct Careless {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    charges: u32,
    lamp: Obj<Lamp>,
    had_authority: bool,
}

#[uoverride]
impl ActorHooks for Careless {
    fn begin_play(this: &mut This<Self>) {
        this.charges = 3;
        this.had_authority = has_authority(this);
        this.lamp = Actor::add_component(this, "Lamp").unwrap();
        Actor::add_component::<Lamp>(this, "Broken").unwrap();
        this.world().spawn::<Pawn>(this, Transform::IDENTITY).unwrap();
    }
}

#[test]
fn what_a_clients_begin_play_makes_gives_way_to_the_servers() {
    let mut game = game(&[BAD]);
    let actor = game.world.spawn::<Careless>(&mut game.objects, Transform::IDENTITY).unwrap();
    let lamp = game.objects[actor].lamp;
    (game.objects[actor].charges, game.objects[lamp].oil) = (1, 8);
    game.objects.find_subobject::<Lamp>(actor, "Broken").unwrap().destroy(&mut game.objects);
    game.agree();

    let side = &game.clients[0];
    let copy = side.world.actors::<Careless>(&side.objects).next().unwrap();
    let Careless { charges, lamp, had_authority, .. } = side.objects[copy];
    assert_eq!((charges, side.objects[lamp].oil, had_authority), (1, 8, false));
    assert!(copy.components::<Lamp>(&side.objects).eq([lamp]));
    assert_eq!(side.world.actors::<Pawn>(&side.objects).len(), 1);
}

#[test]
fn a_client_cannot_destroy_the_servers_objects_until_it_has_left() {
    let mut game = game(&[BAD]);
    let pawn = game.world.spawn::<Pawn>(&mut game.objects, Transform::IDENTITY).unwrap();
    let spare = pawn.add_component::<Lamp>(&mut game.objects, "Spare").unwrap();
    let lamp = game.objects.find_subobject::<Lamp>(pawn, "Lamp").unwrap();
    (game.objects[lamp].oil, game.objects[spare].oil) = (4, 5);
    game.agree();

    let side = &mut game.clients[0];
    let copy = side.world.actors::<Pawn>(&side.objects).next().unwrap();
    let error = side.objects.try_destroy(copy).unwrap_err().to_string();
    assert!(error.contains("only the server destroys"), "{error}");
    copy.components::<Lamp>(&side.objects)
        .for_each(|lamp| assert!(lamp.destroy(&mut side.objects)));
    game.step();
    game.agree();

    let side = &mut game.clients[0];
    let oil = |name| side.objects[side.objects.find_subobject::<Lamp>(copy, name).unwrap()].oil;
    assert_eq!(["Lamp", "Spare"].map(oil), [4, 5]);
    side.client.disconnect(uclass_net::DisconnectReason::Closed("quit".into()));
    assert!(copy.destroy(&mut side.objects));
}

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Statue {
    #[base]
    actor: Actor,
}

impl Construct for Statue {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        for (name, role) in [("Brain", Role::Server), ("Mesh", Role::Client)] {
            let part = init.create_default_subobject::<Component>(name);
            init.set_only_for(part, role);
        }
    }
}

#[test]
fn each_role_keeps_its_own_subobjects() {
    let store = |role| {
        let files = files();
        files.insert("garden.toml", "format = 1\nobjects.Statue.class = 'Statue'");
        store_with(StoreOptions::default().role(role), files)
    };
    let mut game = serve_in(store(Role::Server), ServerConfig::default());
    game.join(store(Role::Client), PERFECT).unwrap();
    game.world.load_level(&mut game.objects, "garden.toml").unwrap();
    game.world.spawn::<Statue>(&mut game.objects, Transform::IDENTITY).unwrap();
    for statue in game.world.actors::<Statue>(&game.objects) {
        statue.set_actor_location(&mut game.objects, [1.0; 3]).unwrap();
    }
    game.agree();
    let side = &game.clients[0];
    let parts = side
        .world
        .actors::<Statue>(&side.objects)
        .flat_map(|statue| side.objects.subobjects(statue));
    assert!(parts.map(|part| side.objects.name(part).unwrap()).eq(["Mesh", "Mesh"]));
}

#[derive(UClass, Default)]
#[uclass(replicated(smoothing = 0.1))]
struct Ghost {
    #[base]
    actor: Actor,
}

#[test]
fn a_smoothed_actor_glides_to_exactly_its_place() {
    let mut game = game(&[PERFECT]);
    let ghost = game
        .world
        .spawn::<Ghost>(&mut game.objects, Transform::from_location([6.0, 0.0, 0.0]))
        .unwrap();
    game.step();
    let place = |game: &uclass_net::Simulation| {
        let side = &game.clients[0];
        side.world
            .actors::<Ghost>(&side.objects)
            .next()
            .unwrap()
            .actor_transform(&side.objects)
            .unwrap()
    };
    assert_eq!(place(&game).location[0], 6.0);

    let goal = Transform::from_location([12.0, 0.0, 0.0]).with_axis_angle([0.0, 0.0, 1.0], 2.0);
    ghost.set_actor_transform(&mut game.objects, goal).unwrap();
    let way = [(); 7].map(|()| {
        game.step();
        place(&game).location[0].round()
    });
    assert_eq!(way, [7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 12.0]);
    assert_eq!(place(&game), goal);
}

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Bomb {
    #[base]
    actor: Actor,
    #[uproperty(replicated(notify = "burst"))]
    is_lit: bool,
}

#[umethods]
impl Bomb {
    #[ufunction]
    fn burst(_: &mut This<Self>) {
        panic!("burst");
    }

    #[ufunction(multicast)]
    fn hiss(_: &mut This<Self>, _: u8) {}
}

#[test]
fn a_clients_update_is_completed_before_a_panic_goes_on() {
    let mut game = game(&[PERFECT]);
    let bomb = game.world.spawn::<Bomb>(&mut game.objects, Transform::IDENTITY).unwrap();
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.agree();
    (game.objects[bomb].is_lit, game.objects[pawn].health) = (true, 1);
    bomb.hiss(&mut game.objects, 1).unwrap();
    pawn.shout(&mut game.objects, 2).unwrap();
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game.step())).is_err());
    assert_eq!(game.log(0)[1..], ["health 100 to 1, might 0", "shout 1 2"]);
    game.agree();
}

#[test]
fn a_template_that_code_has_made_is_not_kept_for_clients() {
    let mut game = game(&[PERFECT]);
    let sent = [(); 3].map(|()| {
        let before = game.bytes_sent(0);
        let template = game.objects.create_template(NewObject::<Pawn>::new()).unwrap();
        game.world
            .spawn_with(&mut game.objects, SpawnParams::<Pawn>::new().template(template))
            .unwrap();
        game.agree();
        game.bytes_sent(0) - before
    });
    assert!(sent[0] > 200 && sent[1] < 40 && sent[2] < 40, "{sent:?}");
}
