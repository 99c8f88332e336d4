use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use uclass_actor::Transform;

use super::*;

fn component(name: &str, body: &str) -> String {
    format!("Begin Object Class=Thing Name=\"{name}\"\n{body}\nEnd Object\n")
}

/// The rotation of a component with that rotator, and whether the rotator was kept too.
fn rotation(rotator: &str) -> (Transform, bool) {
    let import = import(&actor("X", &component("C", &format!("RelativeRotation={rotator}"))));
    let values = &entry(&import, "A/C").values;
    let Data::Table(transform) = &values["relative_transform"] else { panic!("{values:?}") };
    let Data::List(parts) = &transform["rotation"] else { panic!("{transform:?}") };
    let quaternion = [0, 1, 2, 3].map(|at| parts[at].as_f64().unwrap() as f32);
    (Transform::IDENTITY.with_rotation(quaternion), values.contains_key("RelativeRotation"))
}

#[test]
fn a_rotator_applies_roll_then_pitch_then_yaw() {
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (rotator, from, to) in [
        ("(Yaw=90)", x, y),
        ("(Pitch=90)", x, z),
        ("(Roll=90)", z, y),
        ("(Roll=90,Yaw=-90)", z, x),
        ("(Pitch=-90,Yaw=90)", z, y),
        ("(Pitch=90,Roll=-90)", y, [-1.0, 0.0, 0.0]),
    ] {
        assert_eq!(rotation(rotator).0.transform_point(from).map(f32::round), to, "{rotator}");
    }
}

#[test]
fn numbers_that_the_transform_cannot_give_back_are_kept() {
    for rotator in ["(Yaw=450)", "(Pitch=120)", "(Pitch=90,Roll=10)", "(Yaw=10.000001)"] {
        assert!(rotation(rotator).1, "{rotator}");
    }
    let import = import(&actor("X", &component("C", "RelativeLocation=(X=16777217.000000)")));
    assert_eq!(
        values(&import, "A/C"),
        "RelativeLocation=<(X=16777217.000000)> relative_transform={location:[16777216.0,0.0,0.0]}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn an_ordinary_rotator_needs_no_copy(pitch in -80..80, yaw in -179..180, roll in -179..180) {
        let (_, is_kept) = rotation(&format!("(Pitch={pitch}.5,Yaw={yaw},Roll={roll})"));
        prop_assert!(!is_kept);
    }
}

#[test]
fn roots_and_attachments_become_references() {
    let crane = component("Hook", "AttachParent=\"Base\"\nRelativeScale3D=(Z=2)")
        + &component("Base", "")
        + &component("Brain", "")
        + "RootComponent=Base\nLocation=(X=1)";
    let cargo = component("Base", "AttachParent=Base") + "RootComponent=Base";
    let cargo = actor("X", &cargo).replace("Name=A", "Name=B ParentActor=A");
    let import = import(&(cargo + &actor("X", &crane)));

    assert_eq!(values(&import, "A"), "Location={X:1} root=@A/Base");
    assert_eq!(
        values(&import, "A/Hook"),
        "attach_parent=@A/Base relative_transform={scale:[1.0,1.0,2.0]}"
    );
    assert_eq!(values(&import, "B/Base"), "AttachParent=@B/Base attach_parent=@A/Base");
    let stand_ins = entry(&import, "A").subobjects.iter().map(|it| it.stand_in.as_deref());
    assert!(stand_ins.eq([
        Some("uclass.SceneComponent"),
        Some("uclass.SceneComponent"),
        Some("uclass.Object")
    ]));
}

#[test]
fn an_actor_of_the_older_engines_has_its_own_place() {
    let import = import(&actor("Engine.Light", "Location=(Z=127)\nRotation=(Yaw=32768)"));
    assert_eq!(
        values(&import, "A"),
        "rootless_transform={location:[0.0,0.0,127.0],rotation:[0.0,0.0,1.0,0.0]}"
    );
}

#[test]
fn draw_scale_multiplies_draw_scale_3d() {
    for (lines, scale) in [
        ("DrawScale=4.0\nDrawScale3D=(Y=0.5)", "4.0,2.0,4.0"),
        ("DrawScale=3", "3.0,3.0,3.0"),
        ("DrawScale3D=(Z=-1)", "1.0,1.0,-1.0"),
    ] {
        let expected = format!("rootless_transform={{scale:[{scale}]}}");
        assert_eq!(values(&import(&actor("Rock", lines)), "A"), expected);
    }
    let huge = import(&actor("Rock", "DrawScale=1e30\nDrawScale3D=(X=1e30)"));
    assert!(warnings(&huge)[0].starts_with("2: `DrawScale` is only kept"));
}

#[test]
fn an_attachment_that_cannot_be_made_is_kept_with_a_warning() {
    let text = actor("X", &component("C", "AttachParent=Gone")).replace("=A", "=A ParentActor=Far");
    let import = import(&text);
    assert_eq!(values(&import, "A/C"), "AttachParent=<Gone>");
    assert_eq!(
        warnings(&import),
        [
            "1: the actor is not attached to `Far`, since that is not in the file",
            "3: `AttachParent` is only kept: `Gone` is no scene component in the file",
        ]
    );
}
