use std::collections::BTreeMap;

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

use super::*;

#[derive(Property, Clone, Default)]
enum Mode {
    #[default]
    Idle,
    Swing(f32),
}

#[derive(Property, Clone, Default)]
struct Load {
    mass: f32,
    on: Weak<Actor>,
}

#[derive(UClass, Default)]
#[uclass(package = "port")]
struct DockCrane {
    #[base]
    actor: Actor,
    lift_speed: f32,
    manned: bool,
    reach: [f32; 3],
    loads: Vec<Load>,
    fees: BTreeMap<u8, String>,
    mode: Mode,
    next: Obj<DockCrane>,
    cargo_class: Class<Actor>,
}

impl Construct for DockCrane {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let base = init.create_default_subobject::<SphereComponent>("Base");
        init[base].relative_transform.location = [1.0, 2.0, 3.0];
        self.reach = [4.0, 5.0, 6.0];
    }
}

#[derive(UClass, Default)]
#[uclass(package = "port")]
struct Tariff {}

#[test]
fn a_class_matches_by_any_of_unreals_names_for_it() {
    for written in ["DockCrane", "/Script/Port.DockCrane", "/Game/Dock_Crane.Dock_Crane_C"] {
        let import = import(&actor(written, ""));
        let actor = entry(&import, "A");
        assert_eq!(actor.class.as_deref(), Some("port.DockCrane"), "{written}");
        assert_eq!(actor.stand_in.as_deref(), Some("uclass.Actor"));
    }
}

#[test]
fn a_class_of_the_wrong_sort_does_not_match() {
    let import = import(&actor("Tariff", "Begin Object Class=World Name=W\nEnd Object"));
    assert_eq!(entry(&import, "A").class.as_deref(), Some("/Script/Unreal.Tariff"));
    assert_eq!(entry(&import, "A/W").class.as_deref(), Some("/Script/Unreal.World"));
}

#[test]
fn values_get_the_types_of_their_properties() {
    for (lines, expected) in [
        ("Lift Speed=0.100000\nbManned=True", "lift_speed=0.1 manned=true"),
        ("Reach=(Y=1)", "reach=[4.0,1.0,6.0]"),
        ("Reach(1)=1", "reach=[4.0,1.0,6.0]"),
        ("Loads(1)=(On=DockCrane'MyLevel.A')", "loads=[{mass:0.0,on:@},{on:@A}]"),
        ("Fees=((1,\"a\"))", "fees=[[1,<a>]]"),
        ("Mode=EMode::Idle", "mode=<Idle>"),
        ("Mode=Swing(2)", "mode={Swing:2.0}"),
        ("Next=\"A\"\nOwner=None", "next=@A owner=@"),
        ("CargoClass=Class'/Script/Port.DockCrane'", "cargo_class=<port.DockCrane>"),
        ("Tags(0)=\"End Actor\"\nTags(1)=A", "tags=[<End Actor>,<A>]"),
    ] {
        let import = import(&actor("DockCrane", lines));
        assert_eq!((values(&import, "A").as_str(), warnings(&import)), (expected, vec![]));
    }
}

#[test]
fn a_value_that_does_not_fit_is_kept_with_a_warning() {
    for (lines, kept, reason) in [
        ("lift_speed=fast", "lift_speed (T3D)=<fast>", "expected a number"),
        ("LiftSpeed(0)=1", "LiftSpeed=[1]", "takes no index"),
        ("Next=X'/Game/X.X'", "Next=<X'/Game/X.X'>", "is no object of the file"),
        (
            "Next=Base\nBegin Object Name=Base\nEnd Object",
            "Next=@A/Base",
            "`Base` is no `port.DockCrane`",
        ),
        ("CargoClass=Tariff", "CargoClass=<Tariff>", "no known `uclass.Actor` class"),
        ("Tags(60000)=a", "Tags={60000:<a>}", "too many elements"),
        ("LiftSpeed=1\nLift Speed=2", "LiftSpeed=1 lift_speed=2.0", "another line sets"),
    ] {
        let import = import(&actor("DockCrane", lines));
        assert_eq!(values(&import, "A"), kept);
        assert!(matches!(&warnings(&import)[..], [only] if only.contains(reason)), "{lines}");
    }
}

#[test]
fn a_subobject_that_the_class_brings_keeps_its_class_and_its_other_values() {
    let base =
        "Begin Object Class=Mesh Name=Base\nRelativeLocation=(Y=9)\nSphereRadius=7\nEnd Object";
    let import = import(&actor("DockCrane", base));
    assert_eq!(entry(&import, "A/Base").class.as_deref(), Some("uclass.SphereComponent"));
    assert_eq!(
        values(&import, "A/Base"),
        "Begin Object={Class:<Mesh>} radius=7.0 relative_transform={location:[1.0,9.0,3.0]}"
    );
}

#[test]
fn the_components_of_a_class_go_where_the_file_puts_the_actor() {
    let old = import(&actor("DockCrane", "Location=(Z=9)"));
    assert_eq!(values(&old, "A/Base"), "relative_transform={location:[1.0,2.0,9.0]}");

    let body = "Begin Object Class=SceneComponent Name=R\nEnd Object\nRootComponent=R";
    assert_eq!(values(&import(&actor("DockCrane", body)), "A/Base"), "attach_parent=@A/R");
}

#[test]
fn the_report_tells_what_was_matched_from_what_was_kept() {
    let body = "bManned=True\nColour=Red\nBegin Object Class=LightComponent Name=L\nEnd Object";
    let import = import(&actor("Dock_Crane_C", body));
    assert_eq!(
        import.report().to_string(),
        "objects: 1 matched, 1 kept as placeholders\n  \
           matched 1 × Dock_Crane_C as port.DockCrane; only kept: Colour\n     \
              kept 1 × LightComponent as uclass.Component"
    );
    let properties = import.report().classes().next().unwrap().properties();
    let properties: Vec<_> = properties.map(|it| (it.name(), it.matched(), it.kept())).collect();
    assert_eq!(properties, [("Colour", None, 1), ("bManned", Some("manned"), 0)]);
}
