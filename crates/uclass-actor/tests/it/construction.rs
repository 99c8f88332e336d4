//! An editor's actors and their templates: what follows, and what is never applied.

use uclass_core::Value;

use crate::probe::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Fence {
    #[base]
    actor: Actor,
    width: f32,
    leans_on: Obj<BoxComponent>,
}

#[uoverride]
impl ActorHooks for Fence {
    fn on_construction(this: &mut This<Self>) {
        let (fence, width) = (this.handle(), this.width);
        let set_up = |panel: &mut BoxComponent| panel.half_extents = [width; 3];
        fence.add_component_with(this, NewObject::new(), set_up).unwrap();
    }
}

fn editor() -> (Box<Objects>, Obj<World>, [Obj<Fence>; 2]) {
    let mut objects = Objects::new();
    let world = World::create_editor(&mut objects);
    let fences = [1.0, 2.0].map(|x| world.spawn(&mut objects, at(x, 0.0, 0.0)).unwrap());
    (objects, world, fences)
}

fn panel(objects: &Objects, fence: Obj<Fence>) -> Obj<BoxComponent> {
    fence.component(objects).unwrap()
}

fn set_default_width(objects: &mut Objects, width: f32) -> Result<(), uclass_core::Error> {
    let cdo = objects.cdo::<Fence>();
    objects.edit_value(cdo, "width", &Value::F32(width))
}

#[test]
fn an_edit_of_the_template_constructs_again_in_the_same_step_of_the_history() {
    let (mut objects, _, [fence, _]) = editor();
    let first = panel(&objects, fence);
    objects.transaction("Widen", |objects| set_default_width(objects, 4.0)).unwrap();
    let second = panel(&objects, fence);
    assert_eq!(objects[second].half_extents, [4.0; 3]);
    assert_near(fence.actor_transform(&objects), at(1.0, 0.0, 0.0));
    objects.undo().unwrap();
    assert!(fence.components::<BoxComponent>(&objects).eq([first]));
    objects.redo().unwrap();
    assert!(fence.components::<BoxComponent>(&objects).eq([second]));
}

#[test]
fn edits_references_attachments_and_additions_pass_to_the_new_components() {
    let (mut objects, _, [left, right]) = editor();
    let objects = &mut *objects;
    let old = panel(objects, left);
    objects.set_property(old, "half_extents", [9.0_f32; 3]).unwrap();
    objects[right].leans_on = old;
    let sign = left.add_component::<SceneComponent>(objects, "Sign").unwrap();
    let note = objects.create_with(NewObject::<Object>::new().subobject_of(old).name("Note"));

    set_default_width(objects, 4.0).unwrap();
    let new = panel(objects, left);
    assert_ne!(new, old);
    let extents = [new, panel(objects, right)].map(|panel| objects[panel].half_extents[0]);
    assert_eq!(extents, [9.0, 4.0]);
    assert_eq!((objects[right].leans_on, objects[sign].attach_parent()), (new, new.upcast()));
    assert_eq!(left.root_component(objects), Some(new.upcast()));
    assert_eq!(objects.find_subobject(new, "Note"), note.ok());
}

#[test]
fn a_game_keeps_what_was_constructed() {
    let (mut objects, world, _) = editor();
    let game = world.play_in_editor(&mut objects).unwrap();
    set_default_width(&mut objects, 4.0).unwrap();
    let fence = game.actors::<Fence>(&objects).next().unwrap();
    assert_eq!(objects[panel(&objects, fence)].half_extents, [0.0; 3]);
}

#[test]
fn neither_a_place_nor_a_construction_is_applied_to_a_template() {
    let (mut objects, world, [fence, _]) = editor();
    let objects = &mut *objects;
    let rootless = world.spawn::<Actor>(objects, at(1.0, 0.0, 0.0)).unwrap();
    let probe = spawn::<Probe>(objects, world, "Probe");
    probe.attach_to_actor(objects, fence, AttachRule::KeepWorld).unwrap();
    let (body, arm) = (objects[probe].body, objects[probe].arm);
    let refused: [(Obj, _, _); 6] = [
        (rootless.upcast(), "rootless_transform", "place"),
        (body.upcast(), "relative_transform.location", "place"),
        (body.upcast(), "attach_parent", "place"),
        (fence.upcast(), "constructed", "on_construction"),
        (fence.upcast(), "construction", "on_construction"),
        (panel(objects, fence).upcast(), "made_by_construction", "on_construction"),
    ];
    for (object, path, cause) in refused {
        let error = objects.apply_to_archetype(object, path).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    objects[arm].relative_transform = at(0.0, 7.0, 0.0);
    objects.apply_to_archetype(arm, "relative_transform").unwrap();
    let next = spawn::<Probe>(objects, world, "Next");
    assert_eq!(objects[objects[next].arm].relative_transform, at(0.0, 7.0, 0.0));
}
