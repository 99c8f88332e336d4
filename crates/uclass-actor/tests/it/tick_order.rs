//! An attached component ticks after its parent.

use proptest::prelude::*;
use uclass_actor::persist::Snapshot;

use crate::probe::*;

type Scene = Obj<SceneComponent>;

/// A subclass, so that replacing a [`Part`] by it changes the native class.
#[derive(UClass, Default)]
struct SparePart {
    #[base]
    part: Part,
}

/// The root of a new actor that does not tick itself.
fn root<C: IsA<SceneComponent> + IsA<Component>>(
    objects: &mut Objects,
    world: Obj<World>,
) -> Scene {
    let actor = world.spawn::<Actor>(objects, HERE).unwrap();
    actor.add_component::<C>(objects, "Root").unwrap().upcast()
}

fn tickers<const N: usize>() -> (Box<Objects>, Obj<World>, [Scene; N]) {
    let (mut objects, world) = playing();
    let tickers = [(); N].map(|()| root::<Part>(&mut objects, world));
    (objects, world, tickers)
}

fn attach(objects: &mut Objects, child: Scene, parent: Scene) {
    child.attach_to_component(objects, parent, AttachRule::KeepRelative).unwrap();
}

/// The components that tick in one frame, in order.
fn frame(objects: &mut Objects, world: Obj<World>) -> Vec<Scene> {
    let earlier = hits().len();
    assert!(world.tick(objects, 1.0));
    let ticks = hits().into_iter().skip(earlier).filter(|hit| hit.hook == "tick");
    ticks.filter_map(|hit| hit.object.cast(objects)).collect()
}

#[test]
fn the_order_holds_through_components_that_do_not_tick() {
    let (mut objects, world, [child, parent]) = tickers();
    let between = root::<SceneComponent>(&mut objects, world);
    attach(&mut objects, child, between);
    assert_eq!(frame(&mut objects, world), [child, parent]);
    attach(&mut objects, between, parent);
    assert_eq!(frame(&mut objects, world), [parent, child]);
}

#[test]
fn a_child_moves_to_the_group_of_a_ticking_parent_until_it_is_detached() {
    let (mut objects, world, [child, parent, other]) = tickers();
    let still = root::<SceneComponent>(&mut objects, world);
    for late in [parent, still] {
        late.change_tick_settings(&mut objects, |tick| tick.group = TickGroup::PostPhysics)
            .unwrap();
    }
    attach(&mut objects, child, parent);
    assert_eq!(frame(&mut objects, world), [other, parent, child]);
    attach(&mut objects, child, still);
    assert_eq!(frame(&mut objects, world), [other, child, parent]);
}

#[test]
fn a_parent_that_begins_play_after_its_child_still_ticks_first() {
    let (mut objects, world, [child]) = tickers();
    let pending = world.spawn_deferred::<Probe>(&mut objects, HERE).unwrap();
    let [body, arm] = [objects[pending.handle()].body, objects[pending.handle()].arm];
    attach(&mut objects, child, arm.upcast());
    pending.finish(&mut objects, HERE).unwrap();
    assert_eq!(frame(&mut objects, world), [body.upcast(), arm.upcast(), child]);
}

#[test]
fn a_prerequisite_overrules_the_attachment_for_as_long_as_it_lasts() {
    for attach_first in [false, true] {
        let (mut objects, world, [child, parent]) = tickers();
        attach_first.then(|| attach(&mut objects, child, parent));
        parent.add_tick_prerequisite(&mut objects, child).unwrap();
        attach(&mut objects, child, parent);
        assert_eq!(frame(&mut objects, world), [child, parent]);
        assert!(!child.remove_tick_prerequisite(&mut objects, parent));
        assert!(parent.remove_tick_prerequisite(&mut objects, child));
        assert_eq!(frame(&mut objects, world), [parent, child]);
    }
}

#[test]
fn each_overruled_attachment_of_a_chain_comes_back() {
    let (mut objects, world, [hand, arm, body]) = tickers();
    attach(&mut objects, hand, arm);
    attach(&mut objects, arm, body);
    body.add_tick_prerequisite(&mut objects, hand).unwrap();
    body.add_tick_prerequisite(&mut objects, arm).unwrap();
    assert_eq!(frame(&mut objects, world), [arm, hand, body]);
    body.remove_tick_prerequisite(&mut objects, hand);
    body.remove_tick_prerequisite(&mut objects, arm);
    assert_eq!(frame(&mut objects, world), [body, arm, hand]);
}

#[test]
fn attaching_during_a_frame_counts_from_the_next() {
    let (mut objects, world, [first, child, parent]) = tickers();
    in_hooks(move |objects, hit| {
        if hit.object == first.upcast() && hit.hook == "tick" {
            attach(objects, child, parent);
        }
    });
    assert_eq!(frame(&mut objects, world), [first, child, parent]);
    assert_eq!(frame(&mut objects, world), [first, parent, child]);
}

#[test]
fn the_order_follows_undo_and_redo() {
    let (mut objects, world, [a, b]) = tickers();
    attach(&mut objects, a, b);
    let reverse = |objects: &mut Objects| {
        a.detach_from_component(objects, AttachRule::KeepRelative)?;
        b.attach_to_component(objects, a, AttachRule::KeepRelative)
    };
    objects.transaction("Reverse", reverse).unwrap();
    assert_eq!(frame(&mut objects, world), [a, b]);
    objects.undo().unwrap();
    assert_eq!(frame(&mut objects, world), [b, a]);
    objects.redo().unwrap();
    assert_eq!(frame(&mut objects, world), [a, b]);
}

#[test]
fn the_order_survives_a_new_class_for_the_parent() {
    let (mut objects, world, [child]) = tickers();
    let probe = spawn::<Probe>(&mut objects, world, "Probe");
    let body = objects[probe].body;
    attach(&mut objects, child, body.upcast());
    let reclassed = objects.cdo::<Probe>().edit_template(&mut objects, |edit| {
        edit.reclass_subobject(edit.body, Class::<Part>::of::<SparePart>()).map(drop)
    });
    reclassed.unwrap();
    let order = frame(&mut objects, world);
    assert_eq!((order.len(), order[0]), (3, objects[probe].body.upcast()));
}

#[test]
fn a_restored_game_and_a_copy_of_the_world_tick_in_the_same_order() {
    let (mut objects, world, [a, b, parent]) = tickers();
    attach(&mut objects, b, parent);
    attach(&mut objects, a, parent);
    let (snapshot, _) = Snapshot::take(&objects, world).unwrap();
    assert_eq!(frame(&mut objects, world), [parent, b, a]);

    a.detach_from_component(&mut objects, AttachRule::KeepRelative).unwrap();
    restore_in_place(&mut objects, world, snapshot, |objects| {
        [a, b].into_iter().for_each(|child| objects[child].setup_attachment(parent));
    });
    assert_eq!(frame(&mut objects, world), [parent, b, a]);

    let copy = world.play_in_editor(&mut objects).unwrap();
    let order = frame(&mut objects, copy);
    assert!(order[1..].iter().all(|&child| objects[child].attach_parent() == order[0]));
}

#[test]
fn a_cycle_of_attachments_that_is_written_directly_still_ticks() {
    for to_itself in [false, true] {
        let (mut objects, world) = loaded();
        let probe = spawn::<Probe>(&mut objects, world, "Probe");
        let (body, arm) = (objects[probe].body, objects[probe].arm);
        objects[body].setup_attachment(if to_itself { body } else { arm });
        world.start_play(&mut objects);
        assert_eq!(frame(&mut objects, world).len(), 2);
        audit(objects);
    }
}

const COUNT: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Change {
    Attach(usize, usize),
    Detach(usize),
    Order(usize, usize),
    Unorder(usize, usize),
    Delay(usize),
    Destroy(usize),
}

fn change() -> impl Strategy<Value = Change> {
    (0..14, 0..COUNT, 0..COUNT).prop_map(|(kind, a, b)| match kind {
        0..6 => Change::Attach(a, b),
        6 => Change::Detach(a),
        7..10 => Change::Order(a, b),
        10..12 => Change::Unorder(a, b),
        12 => Change::Delay(a),
        _ => Change::Destroy(a),
    })
}

/// Checks the pairs of which both tick.
#[track_caller]
fn assert_in_order(order: &[Scene], earlier: Scene, later: Scene) {
    let position = |ticker| order.iter().position(|&other| other == ticker);
    if let Some((earlier, later)) = position(earlier).zip(position(later)) {
        assert!(earlier < later, "{order:?}");
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn prerequisites_always_hold_and_attachments_do_without_them(
        ticks in any::<[bool; COUNT]>(),
        changes in prop::collection::vec(change(), 0..40),
    ) {
        let (mut objects, world) = playing();
        let objects = &mut *objects;
        let all = ticks.map(|ticks| match ticks {
            true => root::<Part>(objects, world),
            false => root::<SceneComponent>(objects, world),
        });
        let mut prerequisites = Vec::new();
        // Some changes are refused, for a cycle or a destroyed component.
        for change in changes {
            match change {
                Change::Attach(a, b) => {
                    _ = all[a].attach_to_component(objects, all[b], AttachRule::KeepRelative);
                }
                Change::Detach(a) => {
                    _ = all[a].detach_from_component(objects, AttachRule::KeepRelative);
                }
                Change::Order(a, b) => {
                    let added = all[a].add_tick_prerequisite(objects, all[b]);
                    prerequisites.extend(added.map(|()| (all[b], all[a])));
                }
                Change::Unorder(a, b) => {
                    all[a].remove_tick_prerequisite(objects, all[b]);
                    prerequisites.retain(|&pair| pair != (all[b], all[a]));
                }
                Change::Delay(a) => {
                    _ = all[a].change_tick_settings(objects, |tick| tick.group = TickGroup::PostPhysics);
                }
                Change::Destroy(a) => _ = all[a].destroy(objects),
            }
        }
        let order = frame(objects, world);
        for &(earlier, later) in &prerequisites {
            assert_in_order(&order, earlier, later);
            later.remove_tick_prerequisite(objects, earlier);
        }

        let order = frame(objects, world);
        let live = all.iter().filter(|component| component.cast::<Part>(objects).is_some());
        assert_eq!(order.len(), live.count());
        for &child in &order {
            let parent = |&child: &Scene| Some(objects.get(child)?.attach_parent());
            for ancestor in std::iter::successors(parent(&child), parent) {
                assert_in_order(&order, ancestor, child);
            }
        }
    }
}
