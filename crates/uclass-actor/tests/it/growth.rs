//! Many components, attachments and prerequisites. At quadratic cost these would run for many minutes.

use uclass_actor::persist::Snapshot;

use crate::probe::*;

const MANY: usize = 20_000;

type Scene = Obj<SceneComponent>;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Link {
    #[base]
    actor: Actor,
    turn: usize,
}

#[derive(Default)]
struct Turns(usize);

impl uclass_core::extend::Resource for Turns {}

#[uoverride]
impl ActorHooks for Link {
    fn tick(this: &mut This<Self>, _: f32) {
        let turns = this.objects_mut().resource_mut::<Turns>();
        turns.0 += 1;
        this.turn = turns.0;
    }
}

fn links(count: usize) -> (Box<Objects>, Obj<World>, Vec<Obj<Link>>) {
    let (mut objects, world) = World::for_test();
    let links = (0..count).map(|_| world.spawn(&mut objects, HERE).unwrap()).collect();
    (objects, world, links)
}

fn add<C: IsA<Component>>(objects: &mut Objects, actor: Obj<Link>) -> Obj<C> {
    actor.add_component_with(objects, NewObject::new(), |_| {}).unwrap()
}

#[test]
fn a_chain_of_prerequisites_is_built_from_either_end() {
    for from_the_end in [false, true] {
        let (mut objects, world, links) = links(MANY);
        let mut pairs: Vec<_> = links.windows(2).collect();
        from_the_end.then(|| pairs.reverse());
        pairs.iter().for_each(|pair| pair[0].add_tick_prerequisite(&mut objects, pair[1]).unwrap());
        assert!(links[MANY - 1].add_tick_prerequisite(&mut objects, links[0]).is_err());
        world.tick(&mut objects, 1.0);
        assert!(links.iter().rev().map(|&link| objects[link].turn).eq(1..=MANY));
        assert!(links.iter().rev().all(|link| link.destroy(&mut objects)));
    }
}

#[test]
fn one_actor_waits_for_many_and_many_wait_for_it() {
    let (mut objects, world, links) = links(MANY);
    let (hub, (later, earlier)) = (links[0], links[1..].split_at(MANY / 2));
    for (&later, &earlier) in later.iter().zip(earlier) {
        later.add_tick_prerequisite(&mut objects, hub).unwrap();
        hub.add_tick_prerequisite(&mut objects, earlier).unwrap();
    }
    world.tick(&mut objects, 1.0);
    assert!(earlier.iter().all(|&link| objects[link].turn < objects[hub].turn));
    assert!(later[..earlier.len()].iter().all(|&link| objects[link].turn > objects[hub].turn));
}

#[test]
fn a_game_that_is_saved_before_a_long_reordering_is_restored_in_the_same_order() {
    let turns = |restores: bool| {
        let (mut objects, world, links) = links(100);
        for (at, &link) in links.iter().enumerate().skip(1).rev() {
            link.add_tick_prerequisite(&mut objects, links[at.saturating_sub(2 + at % 2)]).unwrap();
        }
        if restores {
            let (snapshot, _) = Snapshot::take(&objects, world).unwrap();
            restore_in_place(&mut objects, world, snapshot, |_| {});
        }
        world.tick(&mut objects, 1.0);
        links.iter().map(|&link| objects[link].turn).collect::<Vec<_>>()
    };
    assert_eq!(turns(true), turns(false));
}

#[test]
fn a_chain_of_actors_is_attached_and_destroyed() {
    let (mut objects, _, links) = links(MANY);
    let objects = &mut *objects;
    links.iter().for_each(|&link| _ = add::<SceneComponent>(objects, link));
    for pair in links.windows(2) {
        pair[1].attach_to_actor(objects, pair[0], AttachRule::KeepRelative).unwrap();
    }
    let cycle = links[0].attach_to_actor(objects, links[MANY - 1], AttachRule::KeepRelative);
    assert!(matches!(cycle, Err(WorldError::AttachmentCycle { .. })));
    assert!(links.iter().rev().all(|link| link.destroy(objects)));
}

#[test]
fn one_actor_gains_and_loses_many_components() {
    let (mut objects, _, links) = links(1);
    let (objects, actor) = (&mut *objects, links[0]);
    let plain: Vec<Obj<Component>> = (0..MANY).map(|_| add(objects, actor)).collect();
    plain.iter().for_each(|component| component.register_component(objects).unwrap());
    let scene: Vec<Scene> = (0..MANY).map(|_| add(objects, actor)).collect();
    assert!(scene[0].attach_children(objects).eq(scene[1..].iter().copied()));
    for pair in scene[1..].windows(2) {
        pair[1].attach_to_component(objects, pair[0], AttachRule::KeepRelative).unwrap();
    }
    for pair in scene.windows(2) {
        assert!(pair[0].attach_children(objects).eq([pair[1]]));
        pair[0].destroy(objects);
        assert_eq!(actor.root_component(objects), Some(pair[1]));
    }
}

#[test]
fn a_large_actor_knows_the_children_that_are_written_directly_copied_or_undone() {
    let (mut objects, world) = loaded();
    let objects = &mut *objects;
    let actor = world.spawn::<Link>(objects, HERE).unwrap();
    let scene: Vec<Scene> = (0..50).map(|_| add(objects, actor)).collect();
    let [parent, child] = [scene[20], scene[40]];
    assert_eq!(parent.attach_children(objects).len(), 0);
    objects[child].setup_attachment(parent);
    assert!(parent.attach_children(objects).eq([child]));
    let copy = objects.duplicate(child).unwrap();
    assert!(parent.attach_children(objects).eq([child, copy]));

    objects.transaction("Delete", |objects| objects.try_destroy(parent)).unwrap();
    assert_eq!(scene[0].attach_children(objects).len(), 49);
    objects.undo().unwrap();
    assert!(parent.attach_children(objects).eq([child, copy]));
    assert_eq!(scene[0].attach_children(objects).len(), 48);
}
