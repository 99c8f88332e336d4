//! References, whose targets come and go.

use uclass::prelude::*;

use crate::fixture::*;

#[test]
fn a_reference_is_null_until_its_target_is_there() {
    let mut game = game(&[BAD]);
    let (b, a) = (game.spawn::<Pawn>(2, 0.0), game.spawn::<Scout>(1, 100.0));
    game.give(b, 0);
    let pawn = &mut game.objects[b];
    (pawn.target, pawn.friends, pawn.ranks) = (a, vec![a.downgrade()], [(a, 3)].into());
    let seen = |game: &uclass_net::Simulation| {
        let copy = game.copy(0, 2);
        [copy.target, Obj::from_bits(copy.friends[0].to_bits()), *copy.ranks.keys().next().unwrap()]
    };
    game.agree();
    assert_eq!(seen(&game), [Obj::null(); 3]);
    game.log(0);

    for _ in 0..2 {
        a.set_actor_location(&mut game.objects, [5.0, 0.0, 0.0]).unwrap();
        game.agree();
        assert_eq!(seen(&game), [game.find(0, 1).unwrap(); 3]);
        assert_eq!(game.log(0), ["begin 1 with 100", "target Some(1)"]);

        a.set_actor_location(&mut game.objects, [100.0, 0.0, 0.0]).unwrap();
        game.agree();
        assert_eq!(seen(&game), [Obj::null(); 3]);
        assert_eq!(game.log(0), ["end 1 Destroyed", "target None"]);
    }
}

#[test]
fn actors_that_come_together_begin_with_their_references_to_each_other() {
    let mut game = game(&[PERFECT]);
    let [a, b] = [1, 2].map(|label| game.spawn::<Pawn>(label, 0.0));
    (game.objects[a].target, game.objects[b].target) = (b, a);
    game.agree();
    assert_eq!(
        game.log(0),
        ["begin 1 with 100", "begin 2 with 100", "target Some(2)", "target Some(1)"]
    );
}

#[test]
fn a_reference_never_leads_to_a_namesake() {
    let mut game = game(&[PERFECT]);
    let [a, b] = [1, 2].map(|label| game.spawn::<Pawn>(label, 0.0));
    let lamp = game.objects.find_subobject::<Lamp>(a, "Lamp").unwrap();
    game.objects[b].favourite = lamp.upcast();
    game.agree();
    assert_eq!(game.clients[0].objects.path(game.copy(0, 2).favourite), game.objects.path(lamp));

    lamp.destroy(&mut game.objects);
    a.add_component::<Lamp>(&mut game.objects, "Lamp").unwrap();
    game.agree();
    assert!(game.copy(0, 2).favourite.is_null());
}

#[test]
fn references_lead_to_placed_actors_assets_templates_and_the_world() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    let hall = game.world.load_level(&mut game.objects, "hall.toml").unwrap().root();
    let mut targets = vec![game.world.upcast(), hall.upcast(), game.objects.cdo::<Gem>().upcast()];
    targets.extend(
        ["Wall", "Cook/Ring"]
            .map(|path| game.objects.find_subobject::<Object>(hall, path).unwrap()),
    );
    targets.extend(
        ["things.toml#Ruby", "things.toml#Captain"]
            .map(|path| game.objects.load_object::<Object>(path).unwrap()),
    );
    for target in targets {
        game.objects[pawn].favourite = target;
        game.agree();
        assert_eq!(
            game.clients[0].objects.name(game.copy(0, 1).favourite),
            game.objects.name(target)
        );
    }

    game.objects[pawn].favourite = game.objects.create::<Gem>().upcast();
    game.agree();
    assert!(game.copy(0, 1).favourite.is_null());
}

#[test]
fn a_reference_into_a_level_comes_back_with_it() {
    let mut game = game(&[BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    for round in 0..2 {
        game.world.stream_in(&mut game.objects, "cave.toml").unwrap();
        game.world.finish_streaming(&mut game.objects);
        if round == 0 {
            game.objects[pawn].target = game.pawn(2001);
        }
        game.agree();
        assert_eq!(Some(game.copy(0, 1).target), game.find(0, 2001));

        game.world.stream_out(&mut game.objects, "cave").unwrap();
        game.world.finish_streaming(&mut game.objects);
        game.agree();
        assert!(game.copy(0, 1).target.is_null());
    }
}
