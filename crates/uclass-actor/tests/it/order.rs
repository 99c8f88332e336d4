//! The hooks of each path, written out.

use crate::probe::*;

const CREATE: [&str; 3] = [
    "Hero/Body post_init_properties",
    "Hero/Arm post_init_properties",
    "Hero post_init_properties",
];
const UNTIL_DEFERRED: [&str; 6] = [
    "Hero actor_pre_spawn",
    "Hero/Body on_component_created",
    "Hero/Arm on_component_created",
    "Hero/Body on_register",
    "Hero/Arm on_register",
    "Hero post_actor_created",
];
const CONSTRUCT: [&str; 1] = ["Hero on_construction"];
const POST_LOAD: [&str; 6] = [
    "Hero/Body post_load_subobjects",
    "Hero/Body post_load",
    "Hero/Arm post_load_subobjects",
    "Hero/Arm post_load",
    "Hero post_load_subobjects",
    "Hero post_load",
];
const REGISTER: [&str; 2] = ["Hero/Body on_register", "Hero/Arm on_register"];
const INITIALIZE: [&str; 4] = [
    "Hero pre_initialize_components",
    "Hero/Body initialize_component",
    "Hero/Arm initialize_component",
    "Hero post_initialize_components",
];
const ANNOUNCE: [&str; 1] = ["Hero actor_spawned"];
const BEGIN: [&str; 3] = ["Hero/Body begin_play", "Hero/Arm begin_play", "Hero begin_play"];
const UNREGISTER: [&str; 2] = ["Hero/Body on_unregister", "Hero/Arm on_unregister"];
const DESTROY: [&str; 6] = [
    "Hero destroyed",
    "Hero actor_destroyed",
    "Hero/Body on_unregister",
    "Hero/Arm on_unregister",
    "Hero/Body on_component_destroyed",
    "Hero/Arm on_component_destroyed",
];

fn ending(reason: &str, rest: &[&str]) -> Vec<String> {
    let ends = ["Hero", "Hero/Body", "Hero/Arm"].map(|it| format!("{it} end_play({reason})"));
    let uninitialize = ["Hero/Body uninitialize_component", "Hero/Arm uninitialize_component"];
    ends.into_iter().chain(uninitialize.iter().chain(rest).map(|it| it.to_string())).collect()
}

fn with_hero() -> (Box<Objects>, Obj<World>, Obj<Probe>) {
    let (mut objects, world) = playing();
    record_events(&mut objects, world);
    let hero = spawn(&mut objects, world, "Hero");
    (objects, world, hero)
}

#[test]
fn a_spawn_in_a_playing_world_runs_every_step() {
    let (objects, ..) = with_hero();
    let steps = [&CREATE[..], &UNTIL_DEFERRED, &CONSTRUCT, &INITIALIZE, &ANNOUNCE, &BEGIN];
    assert_eq!(log(), steps.concat());
    audit(objects);
}

#[test]
fn a_deferred_spawn_stops_after_post_actor_created() {
    let (mut objects, world) = playing();
    record_events(&mut objects, world);
    let pending = world.spawn_deferred_with(&mut objects, named::<Probe>("Hero")).unwrap();
    assert_eq!(log(), [&CREATE[..], &UNTIL_DEFERRED].concat());
    pending.finish(&mut objects, HERE).unwrap();
    assert_eq!(log(), [&CONSTRUCT[..], &INITIALIZE, &ANNOUNCE, &BEGIN].concat());
}

#[test]
fn the_world_runs_what_an_early_spawn_left_out_once() {
    let (mut objects, world) = loaded();
    record_events(&mut objects, world);
    spawn::<Probe>(&mut objects, world, "Hero");
    assert_eq!(log(), [&CREATE[..], &UNTIL_DEFERRED, &CONSTRUCT, &ANNOUNCE].concat());
    world.initialize_actors(&mut objects);
    assert_eq!(log(), INITIALIZE);
    world.start_play(&mut objects);
    assert_eq!(log(), BEGIN);
    assert!(world.start_play(&mut objects) && world.initialize_actors(&mut objects));
    assert_eq!(log(), [""; 0]);
}

#[test]
fn a_spawn_in_an_initialized_world_leaves_out_only_begin_play() {
    let (mut objects, world) = loaded();
    record_events(&mut objects, world);
    world.initialize_actors(&mut objects);
    spawn::<Probe>(&mut objects, world, "Hero");
    assert_eq!(log(), [&CREATE[..], &UNTIL_DEFERRED, &CONSTRUCT, &INITIALIZE, &ANNOUNCE].concat());
    world.start_play(&mut objects);
    assert_eq!(log(), BEGIN);
}

#[test]
fn a_loaded_actor_gets_post_load_and_never_post_actor_created() {
    let (mut objects, world) = playing();
    record_events(&mut objects, world);
    let level = level_of::<Probe>(&mut objects, &["Hero"]);
    assert_eq!(log(), CREATE);
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(log(), [&POST_LOAD[..], &REGISTER, &CONSTRUCT, &INITIALIZE, &BEGIN].concat());

    level.level_actors::<Probe>(&objects).next().unwrap().destroy(&mut objects);
    assert_eq!(log(), ending("Destroyed", &DESTROY[..4]));
}

#[test]
fn a_level_enters_play_in_passes() {
    let (mut objects, world) = playing();
    let level = level_of::<Probe>(&mut objects, &["A", "B"]);
    world.add_level(&mut objects, level).unwrap();
    let log: Vec<_> = log().into_iter().filter(|it| !it.contains("/Arm")).skip(12).collect();
    assert_eq!(
        log,
        [
            "A/Body on_register",
            "B/Body on_register",
            "A on_construction",
            "B on_construction",
            "A pre_initialize_components",
            "B pre_initialize_components",
            "A/Body initialize_component",
            "A post_initialize_components",
            "B/Body initialize_component",
            "B post_initialize_components",
            "A/Body begin_play",
            "A begin_play",
            "B/Body begin_play",
            "B begin_play",
        ]
    );
}

#[test]
fn play_in_editor_duplicates_then_starts_and_does_not_construct_again() {
    let (mut objects, _) = loaded();
    let editor = World::create_editor(&mut objects);
    spawn::<Probe>(&mut objects, editor, "Hero");
    log();
    let copy = editor.play_in_editor(&mut objects).unwrap();
    let duplicate = ["Hero/Body post_duplicate", "Hero/Arm post_duplicate", "Hero post_duplicate"];
    let steps = [&CREATE[..], &duplicate, &POST_LOAD, &REGISTER, &INITIALIZE, &BEGIN];
    assert_eq!(log(), steps.concat());

    record_events(&mut objects, copy);
    copy.destroy(&mut objects);
    assert_eq!(log(), ending("EndPlayInEditor", &DESTROY[..4]));
    audit(objects);
}

#[test]
fn a_level_streams_out_and_begins_again_when_it_streams_in() {
    let (mut objects, world) = playing();
    record_events(&mut objects, world);
    let level = level_of::<Probe>(&mut objects, &["Hero"]);
    world.add_level(&mut objects, level).unwrap();
    log();
    let _guard = world.remove_level(&mut objects, level).unwrap();
    assert_eq!(log(), ending("RemovedFromWorld", &UNREGISTER));
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(log(), [&REGISTER[..], &INITIALIZE, &BEGIN].concat());
    audit(objects);
}

#[test]
fn travel_ends_those_left_behind_and_runs_no_hook_of_those_kept() {
    let (mut objects, world, _) = with_hero();
    let kept = spawn::<Probe>(&mut objects, world, "Kept");
    let next = level_of::<Dot>(&mut objects, &["Next"]);
    log();
    world.travel(&mut objects, next, &[kept.upcast()]).unwrap();
    let arrival = [
        "Next post_load_subobjects",
        "Next post_load",
        "Next on_construction",
        "Next pre_initialize_components",
        "Next post_initialize_components",
        "Next begin_play",
    ];
    assert_eq!(log(), ending("LevelTransition", &[&DESTROY[..], &arrival].concat()));
    audit(objects);
}

#[test]
fn destroy_undoes_the_spawn_and_a_collection_tears_down() {
    let (mut objects, _, hero) = with_hero();
    log();
    hero.destroy(&mut objects);
    assert_eq!(log(), ending("Destroyed", &DESTROY));

    objects.collect_garbage();
    let mut log = log();
    log[..3].sort();
    log[3..].sort();
    let all = |hook| ["Hero", "Hero/Arm", "Hero/Body"].map(|name| format!("{name} {hook}"));
    assert_eq!(log, [all("begin_destroy"), all("finish_destroy")].concat());
}

#[test]
fn destroying_the_world_quits() {
    let (mut objects, world, _) = with_hero();
    log();
    assert!(world.destroy(&mut objects));
    assert_eq!(log(), ending("Quit", &DESTROY));
}

#[test]
fn dropping_the_store_quits_and_tears_down_once() {
    let (objects, ..) = with_hero();
    log();
    audit(objects);
    let (expected, log) = (ending("Quit", &DESTROY), log());
    assert_eq!(log[..expected.len()], expected);
    assert_eq!(log.len(), expected.len() + 6);
}

#[test]
fn a_step_whose_counterpart_never_ran_is_skipped() {
    let (mut objects, world) = loaded();
    record_events(&mut objects, world);
    let hero = spawn::<Probe>(&mut objects, world, "Hero");
    log();
    hero.destroy(&mut objects);
    assert_eq!(log(), DESTROY);
}
