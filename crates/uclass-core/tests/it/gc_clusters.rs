//! Trees that are marked as one.

use uclass_core::prelude::*;

use crate::gc_fixtures::*;

struct Scene {
    objects: Box<Objects>,
    root: Root<KnotCluster>,
    top: Obj<KnotCluster>,
    member: Obj<Knot>,
    /// Outside the cluster, and kept by `member` alone.
    texture: Obj,
}

fn scene() -> Scene {
    let mut objects = Objects::new();
    let (top, root) = rooted::<KnotCluster>(&mut objects);
    let middle = owned_by::<Object>(&mut objects, top);
    let (member, texture) = (owned_by::<Knot>(&mut objects, middle), objects.create());
    objects[member].next = texture;
    assert_eq!(objects.collect_garbage().unreachable, 0);
    assert_eq!(clusters(&objects), 1);
    Scene { objects, root, top, member, texture }
}

fn clusters(objects: &Objects) -> usize {
    objects.memory_usage().clusters
}

#[test]
fn a_cluster_keeps_what_its_members_refer_to_and_goes_as_one() {
    let Scene { mut objects, root, member, .. } = scene();
    assert_eq!(objects.collect_garbage().unreachable, 0);
    let member_root = member.root(&mut objects);
    drop(root);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    drop(member_root);
    assert_eq!(objects.collect_garbage().unreachable, 4);
    assert_eq!(clusters(&objects), 0);
}

#[test]
fn a_change_dissolves_a_cluster_until_it_has_been_still_for_a_cycle() {
    let Scene { mut objects, root: _root, member, texture, .. } = scene();
    let new_texture = objects.create();
    objects[member].next = new_texture;
    assert_eq!(clusters(&objects), 0);
    objects.collect_garbage();
    assert!(new_texture.is_valid(&objects) && !texture.is_valid(&objects));
    assert_eq!(clusters(&objects), 0);
    assert_eq!(objects.collect_garbage().unreachable, 0);
    assert_eq!(clusters(&objects), 1);
}

#[test]
fn a_cluster_follows_members_that_come_and_go() {
    let Scene { mut objects, root: _root, member, .. } = scene();
    owned_by::<Object>(&mut objects, member);
    assert_eq!(objects.collect_garbage().unreachable, 0);

    let Scene { mut objects, root: _root, member, .. } = scene();
    objects.reparent(member, Obj::<Object>::null()).unwrap();
    assert_eq!(objects.collect_garbage().unreachable, 2);

    let Scene { mut objects, root: _root, member, .. } = scene();
    member.destroy(&mut objects);
    assert_eq!(objects.collect_garbage().unreachable, 1);

    let Scene { mut objects, root: _root, top, .. } = scene();
    top.destroy(&mut objects);
    assert_eq!((clusters(&objects), objects.collect_garbage().dropped), (0, 4));
}

#[test]
fn an_object_that_is_merely_inside_a_cluster_is_collected_alone() {
    let Scene { mut objects, root: _root, member, .. } = scene();
    let guest = inside::<Object>(&mut objects, member).root(&mut objects);
    objects.collect_garbage();
    objects.collect_garbage();
    drop(guest);
    assert_eq!((objects.collect_garbage().unreachable, clusters(&objects)), (1, 1));
}

#[test]
fn a_cluster_inside_another_is_its_own() {
    let Scene { mut objects, root: _root, member, .. } = scene();
    let inner = owned_by::<KnotCluster>(&mut objects, member);
    owned_by::<Knot>(&mut objects, inner);
    for _ in 0..3 {
        assert_eq!(objects.collect_garbage().unreachable, 0);
    }
    assert_eq!(clusters(&objects), 2);
    objects.reparent(inner, Obj::<Object>::null()).unwrap();
    assert_eq!(objects.collect_garbage().unreachable, 2);
}

#[test]
fn a_subobject_that_reports_references_is_still_asked() {
    let Scene { mut objects, root: _root, top, .. } = scene();
    let informant = owned_by::<Informant>(&mut objects, top);
    objects.collect_garbage();
    objects.collect_garbage();
    let secret = objects.create();
    objects[informant].held.lock().unwrap().push(secret);
    assert_eq!((objects.collect_garbage().unreachable, clusters(&objects)), (0, 1));
}

#[test]
fn the_switch_changes_the_work_but_not_what_survives() {
    let Scene { mut objects, root: _root, top, texture, .. } = scene();
    for part in objects.create_batch(NewObject::<Knot>::new().subobject_of(top), 200).unwrap() {
        objects[part].list = vec![texture; 20];
    }
    let [with, without] = [true, false].map(|enabled| {
        objects.set_gc_clusters(enabled);
        assert_eq!(
            objects.collect_garbage().unreachable + objects.collect_garbage().unreachable,
            0
        );
        assert_eq!(clusters(&objects), usize::from(enabled));
        let (report, slices) = run_cycle(&mut objects, 100, |_, _| {});
        assert_eq!(report.unreachable, 0);
        slices
    });
    assert!(with * 4 < without, "{with} and {without} slices");
}

#[test]
fn a_tree_too_large_for_one_slice_is_marked_object_by_object() {
    let mut objects = Objects::new();
    let (top, _root) = rooted::<KnotCluster>(&mut objects);
    objects.create_batch(NewObject::<Object>::new().subobject_of(top), 5000).unwrap();
    assert_eq!((objects.collect_garbage().unreachable, clusters(&objects)), (0, 0));
}

#[test]
fn deeply_nested_clusters_take_work_in_proportion() {
    let mut objects = Objects::new();
    let (top, _root) = rooted::<KnotCluster>(&mut objects);
    (0..5000).fold(top, |outer, _| owned_by(&mut objects, outer));
    let (report, slices) = run_cycle(&mut objects, 5000, |_, _| {});
    assert!(report.unreachable == 0 && slices < 20, "{slices}");
}
