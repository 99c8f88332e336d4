//! From the document on to objects.

use std::collections::BTreeMap;

use uclass_actor::prelude::*;
use uclass_asset::{FileExt, Save, Values};
use uclass_core::prelude::*;

use super::*;

#[derive(UClass, Default)]
struct Buoy {
    #[base]
    actor: Actor,
    mooring: Obj<Actor>,
    lights: BTreeMap<String, u64>,
    drift: (f32, f32),
    signal: Option<Option<u8>>,
}

#[test]
fn typed_values_load() {
    let lines = "Mooring=B\nLights=((Red,18446744073709551615))\nDrift=(2)\nSignal=3";
    let text = actor("Buoy", lines) + "Begin Actor Class=Anchor Name=B\nEnd Actor";
    let mut objects = Objects::new();
    let loaded = objects.load_with(import(&text).to_load()).unwrap();
    let buoy = &objects[objects.find_subobject::<Buoy>(loaded.root(), "A").unwrap()];
    assert_eq!(objects.name(buoy.mooring).unwrap(), "B");
    assert_eq!(
        (buoy.lights["Red"], buoy.drift, buoy.signal),
        (u64::MAX, (2.0, 0.0), Some(Some(3)))
    );
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum Flag {
    #[default]
    Red,
    Green,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Bell {
    pitch: u32,
}

#[derive(UClass, Default)]
struct Beacon {
    #[base]
    actor: Actor,
    flags: Vec<Flag>,
    bell: Bell,
}

#[test]
fn an_unknown_variant_or_member_costs_only_itself_and_is_kept() {
    let lines = "Flags(0)=Green\nFlags(1)=EFlag::Blue\nFlags(2)=Striped(Bands=2)\nFlags(3)=Red\n\
                 Bell=(Pitch=4,Echo=2)";
    let (mut objects, import) = (Objects::new(), import(&actor("Beacon", lines)));
    let loaded = objects.load_with(import.to_load()).unwrap();
    let beacon = &objects[objects.find_subobject::<Beacon>(loaded.root(), "A").unwrap()];
    assert_eq!((&beacon.flags[..], beacon.bell.pitch), (&[Flag::Green, Flag::Red][..], 4));
    assert_eq!(loaded.warnings().len(), 3);
    let saved = objects.to_document(Save::to("a.toml").root(loaded.root())).unwrap();
    assert_eq!(
        ["flags", "bell"].map(|name| show(&saved.root.subobjects[0].values[name])),
        ["[<Green>,<Blue>,{Striped:{Bands:2}},<Red>]", "{Echo:2,pitch:4}"]
    );
}

#[test]
fn a_save_writes_back_all_that_was_kept() {
    let import = import(&actor(
        "Raft Archetype=Raft'/Game/Raft'",
        "Begin Object Class=SceneComponent Name=Deck\nRelativeLocation=(X=1,Y=2,Z=3)\n\
         RelativeRotation=(Yaw=450)\nRelativeScale3D=(X=2,Y=2,Z=2)\nEnd Object\n\
         Begin Object Class=Sail Name=Main\nCustomProperties Pin (A=1,)\nEnd Object\n\
         Begin Brush\nVertex 1,2\nEnd Brush\nSails(2)=Sail'Main'",
    ));
    let mut objects = Objects::new();
    let loaded = objects.load_with(import.to_load()).unwrap();
    let saved = objects.to_document(Save::to("a.toml").root(loaded.root())).unwrap();
    assert_eq!(saved.root.subobjects, import.document().root.subobjects);
}

#[test]
fn the_messages_of_a_load_point_at_the_lines_of_the_text() {
    let text = actor("Buoy", "Begin Object Class=Bell Name=B\nEnd Object\nColour(0)=Red");
    let error = Objects::new().load_with(import(&text).to_load().strict()).unwrap_err();
    let lines = error.diagnostics().iter().map(|it| (it.file(), it.position().unwrap().0));
    assert!(lines.eq([("a.t3d", 2), ("a.t3d", 4)]), "{error}");
}

/// Each version counts in units a thousand times smaller.
fn scale_up(_from: u32, values: &mut Values) -> Result<(), String> {
    for value in values.values_mut() {
        if let Some(number) = value.as_f64() {
            *value = Data::Float(number * 1000.0);
        }
    }
    Ok(())
}

#[derive(UClass, Default)]
#[uclass(version = 1, migrate = scale_up)]
struct Ballast {
    #[base]
    component: Component,
    mass: f32,
}

#[derive(UClass, Default)]
#[uclass(version = 2, migrate = scale_up)]
struct Barge {
    #[base]
    actor: Actor,
    cargo: f32,
}

impl Construct for Barge {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Ballast>("Keel");
    }
}

#[derive(UClass, Default)]
struct CoalBarge {
    #[base]
    barge: Barge,
}

#[test]
fn imported_values_are_for_todays_versions_and_are_not_migrated() {
    let lines = "Cargo=500\nBegin Object Name=Keel\nMass=7\nEnd Object\n\
                 Begin Object Class=Ballast Name=Spare\nMass=9\nEnd Object";
    for class in ["Barge", "CoalBarge"] {
        let mut objects = Objects::new();
        let loaded = objects.load_with(import(&actor(class, lines)).to_load().strict()).unwrap();
        let barge = objects.find_subobject::<Barge>(loaded.root(), "A").unwrap();
        let mass = |name| objects[objects.find_subobject::<Ballast>(barge, name).unwrap()].mass;
        assert_eq!((objects[barge].cargo, mass("Keel"), mass("Spare")), (500.0, 7.0, 9.0));
    }
}

#[test]
fn an_import_and_its_load_call_the_file_the_same() {
    let (mut objects, text) = (Objects::new(), actor("Buoy", "Signal=loud"));
    let import = T3dImport::from_bytes(&mut objects, "./maps//a.t3d", text.as_bytes()).unwrap();
    let loaded = objects.load_with(import.to_load()).unwrap();
    assert_eq!(import.report().warnings()[0].file(), "maps/a.t3d");
    assert_eq!(loaded.warnings()[0].file(), "maps/a.t3d");
}
