//! Timers and ticks through a restore, and through a level's absence.

use std::sync::Mutex;

use proptest::prelude::*;
use uclass_actor::persist::{self, Keeper, PathSnapshot, Paused, Resumption, Snapshot};
use uclass_core::Value;
use uclass_core::extend::{Pinning, Resource, View};

use crate::probe::*;

/// An actor whose `begin_play` is the test's script.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Bell {
    #[base]
    actor: Actor,
    saved: TimerHandle,
    #[uproperty(transient)]
    fresh: TimerHandle,
    rings: u32,
}

#[uoverride]
impl ActorHooks for Bell {
    fn begin_play(this: &mut This<Self>) {
        if let Some(&Script(script)) =
            this.objects().resource::<Scripts>().and_then(|all| all.0.as_ref())
        {
            script(this);
        }
    }

    fn end_play(this: &mut This<Self>, _: EndPlayReason) {
        this.world().cancel_timer(this, this.fresh);
    }
}

#[umethods]
impl Bell {
    #[ufunction]
    fn toll(this: &mut This<Self>, times: u32, of: Obj<Bell>) {
        let of = this.objects().name(of).map_or("nobody".into(), |name| name.to_string());
        mark(format!("{times}x{of}"));
    }
}

struct Script(fn(&mut This<Bell>));

#[derive(Default)]
struct Scripts(Option<Script>);

impl Resource for Scripts {}

fn on_begin_play(objects: &mut Objects, script: fn(&mut This<Bell>)) {
    objects.resource_mut::<Scripts>().0 = Some(Script(script));
}

fn with_bell(script: fn(&mut This<Bell>)) -> (Box<Objects>, Obj<World>, Obj<Level>, Obj<Bell>) {
    let (mut objects, world) = playing();
    on_begin_play(&mut objects, script);
    let level = level_of::<Bell>(&mut objects, &["Bell"]);
    world.add_level(&mut objects, level).unwrap();
    let bell = objects.find_subobject(level, "Bell").unwrap();
    (objects, world, level, bell)
}

#[track_caller]
fn after(this: &mut This<Bell>, seconds: f32, text: &'static str) -> TimerHandle {
    this.world().set_timer(this, this.handle(), seconds, move |_| mark(text)).unwrap()
}

/// The marks of each of so many frames of one second.
fn frames(objects: &mut Objects, world: Obj<World>, count: usize) -> Vec<String> {
    log();
    let frame = |_| {
        assert!(world.tick(objects, 1.0));
        log_of(&["mark"]).join(" ").replace(" mark", "")
    };
    (0..count).map(frame).collect()
}

fn tree(objects: &Objects, root: Obj) -> Vec<Obj> {
    let inner = objects.subobjects(root).flat_map(|inner| tree(objects, inner));
    std::iter::once(root).chain(inner).collect()
}

fn save(objects: &Objects, world: Obj<World>) -> Snapshot {
    let (snapshot, warnings) = Snapshot::take(objects, world).unwrap();
    assert_eq!((warnings, snapshot.check(objects, world).errors), (vec![], vec![]));
    snapshot
}

/// Restores the snapshot with the world's present objects, and gives the warnings.
fn restore(objects: &mut Objects, world: Obj<World>, snapshot: Snapshot) -> Vec<String> {
    restore_with(objects, world, snapshot, Vec::new())
}

fn restore_with(
    objects: &mut Objects,
    world: Obj<World>,
    snapshot: Snapshot,
    placeholders: Vec<Obj>,
) -> Vec<String> {
    let placed = tree(objects, world.upcast());
    let parent_of =
        |&child| Some((child, objects.view(child, "attach_parent").ok()?.to_owned_value()));
    let attachments: Vec<_> = placed.iter().filter_map(parent_of).collect();
    let resumption = |objects: &mut Objects| {
        // Ending the actors has detached them.
        for (child, parent) in attachments {
            objects.view_mut(child, "attach_parent", Pinning::Keep).unwrap().assign(parent.view());
        }
        Resumption { snapshot, placed, placeholders, ..Resumption::default() }
    };
    persist::restore(objects, world, resumption).unwrap().warnings
}

fn quickload(objects: &mut Objects, world: Obj<World>) -> Vec<String> {
    restore(objects, world, save(objects, world))
}

/// Lies in a level, so that a copy of the level has a snapshot of its own objects.
#[derive(UClass, Default)]
struct Memory {
    snapshot: Snapshot,
    format_1: PathSnapshot,
}

struct Once(Mutex<Option<Resumption>>);

impl Keeper for Once {
    fn entering(
        &self,
        _: &mut Objects,
        _: Obj<World>,
        _: Obj<Level>,
    ) -> Result<Option<Resumption>, String> {
        Ok(self.0.lock().unwrap().take())
    }
}

/// Replaces a level that has streamed out by a copy with new handles, and adds that.
fn return_anew(objects: &mut Objects, world: Obj<World>, old: Obj<Level>) -> Obj<Level> {
    let paused = Paused::take(objects, old).unwrap();
    let memory =
        objects.create_with(NewObject::<Memory>::new().subobject_of(old).name("Memory")).unwrap();
    objects[memory].snapshot = paused.snapshot().clone();
    let new = objects.duplicate(old).unwrap();
    let pairs: Vec<_> =
        tree(objects, old.upcast()).into_iter().zip(tree(objects, new.upcast())).collect();
    let successor =
        |old: Weak| pairs.iter().find(|pair| pair.0.downgrade() == old).map(|pair| pair.1);
    persist::redirect_references(objects, world, &successor);
    assert!(old.destroy(objects));

    let memory = objects.find_subobject::<Memory>(new, "Memory").unwrap();
    let snapshot = objects[memory].snapshot.clone();
    assert!(memory.destroy(objects));
    let (placed, closures) = (tree(objects, new.upcast()), paused.into_closures());
    let resumption = Resumption { snapshot, placed, closures, ..Resumption::default() };
    persist::set_keeper(objects, Once(Mutex::new(Some(resumption))));
    world.add_level(objects, new).unwrap();
    new
}

#[test]
fn a_closure_that_was_set_in_play_fails_the_save_until_it_is_expendable() {
    let (mut objects, world, level, bell) = with_bell(|_| {});
    let (timer, line) = (world.set_timer(&mut objects, bell, 2.0, |_| mark("x")).unwrap(), line!());
    let message = Snapshot::take(&objects, world).unwrap_err().to_string();
    let (path, site) = (objects.path(bell).unwrap(), format!("{}:{line}:", file!()));
    for part in [&*path, &site, "set_function_timer_with", "expendable"] {
        assert!(message.contains(part), "{message}");
    }
    let _kept = world.remove_level(&mut objects, level).unwrap();
    assert_eq!(
        Paused::of(&objects, level).unwrap().check_savable().unwrap_err().to_string(),
        message
    );
    world.add_level(&mut objects, level).unwrap();
    assert!(Snapshot::take(&objects, world).is_err());

    timer.expendable(&mut objects);
    assert_eq!(quickload(&mut objects, world), [""; 0]);
    assert_eq!(frames(&mut objects, world, 3), ["", "", ""]);
}

#[test]
fn a_closure_whose_setter_is_gone_fails_the_save() {
    let (mut objects, world, _, bell) = with_bell(|_| {});
    in_hook("Ringer", "begin_play", move |objects, _| {
        world.set_timer(objects, bell, 2.0, |_| mark("rung")).unwrap();
    });
    let ringer = spawn::<Dot>(&mut objects, world, "Ringer");
    frames(&mut objects, world, 1);
    assert_eq!(quickload(&mut objects, world), [""; 0]);
    assert!(ringer.destroy(&mut objects));
    assert!(Snapshot::take(&objects, world).is_err());
    assert_eq!(frames(&mut objects, world, 3), ["rung", "", ""]);
}

#[test]
fn closures_of_start_up_keep_their_times_and_handles_and_those_that_ended_stay_away() {
    let (mut objects, world, _, bell) = with_bell(|this| {
        for (seconds, text) in [(1.0, "fired"), (4.0, "a"), (4.0, "b")] {
            this.fresh = after(this, seconds, text);
        }
        this.saved = after(this, 4.0, "cancelled");
        this.world().set_repeating_timer(this, this.handle(), 3.0, |_| mark("beat")).unwrap();
    });
    let Bell { saved: cancelled, fresh, .. } = objects[bell];
    assert!(world.cancel_timer(&mut objects, cancelled));
    assert_eq!(frames(&mut objects, world, 2), ["fired", ""]);
    let snapshot = save(&objects, world);
    for _ in 0..2 {
        assert_eq!(quickload(&mut objects, world), [""; 0]);
        assert_eq!(save(&objects, world), snapshot);
    }
    assert_eq!((objects[bell].saved, objects[bell].fresh), (cancelled, fresh));
    assert_eq!(world.remaining_time(&objects, fresh), Some(2.0));
    assert_eq!(frames(&mut objects, world, 4), ["beat", "a b", "", "beat"]);
}

#[test]
fn a_start_up_that_depends_on_saved_values_swaps_no_closure() {
    let (mut objects, world, _, bell) = with_bell(|this| {
        match this.rings {
            0 => after(this, 3.0, "first visit"),
            _ => after(this, 5.0, "later visit"),
        };
        after(this, 5.0 + this.rings as f32, "always");
    });
    objects[bell].rings = 1;
    frames(&mut objects, world, 1);
    let warnings = quickload(&mut objects, world);
    let path = objects.path(bell).unwrap();
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(warning.starts_with(&format!(
        "a timer of `{path}` is lost: it called the closure at {}",
        file!()
    )));
    assert_eq!(frames(&mut objects, world, 7), ["", "", "", "always", "", "", ""]);
}

#[test]
fn a_closure_whose_line_has_moved_is_known_by_its_delay() {
    let (mut objects, world, _, _) = with_bell(|this| {
        after(this, 2.0, "old short");
        after(this, 3.0, "old long");
    });
    frames(&mut objects, world, 1);
    let snapshot = save(&objects, world);
    on_begin_play(&mut objects, |this| {
        after(this, 3.0, "long");
        after(this, 2.0, "short");
    });
    let warnings = restore(&mut objects, world, snapshot);
    assert!(warnings.len() == 2 && warnings[0].contains("now call the closure at"), "{warnings:?}");
    assert_eq!(frames(&mut objects, world, 3), ["short", "long", ""]);
}

#[test]
fn format_1_knows_a_closure_by_its_number_and_delay() {
    let (mut objects, world, level, bell) = with_bell(|this| {
        after(this, 4.0, "cancelled");
        after(this, 4.0, "running");
    });
    let [level, bell] =
        [objects.path(level), objects.path(bell)].map(|path| Value::Text(path.unwrap()));
    let members = [
        ("object", bell.clone()),
        ("number", Value::Int(2)),
        ("deadline", Value::F64(4.0)),
        ("seconds", Value::F32(4.0)),
    ];
    let timer = Value::Struct(members.map(|(name, value)| (name.into(), value)).into());
    let memory = objects.create::<Memory>();
    for (path, value) in [
        ("phase", Value::Variant("Playing".into(), Vec::new())),
        ("time", Value::F64(3.0)),
        ("levels", Value::List(vec![level])),
        ("timers.last_numbers", Value::Map(vec![(bell, Value::Int(2))])),
        ("timers.running", Value::List(vec![timer])),
    ] {
        objects.set_value(memory, &*format!("format_1.{path}"), &value).unwrap();
    }
    let find = |path: &str| objects.find(path).unwrap_or_default();
    let snapshot = objects[memory].format_1.clone().into_snapshot(&find);
    assert_eq!(restore(&mut objects, world, snapshot), [""; 0]);
    assert_eq!(frames(&mut objects, world, 5), ["running", "", "", "", ""]);
}

#[test]
fn start_up_can_take_over_an_expendable_closure_that_was_set_in_play() {
    fn light(this: &mut This<Bell>) {
        this.rings = 1;
        after(this, 3.0, "bang").expendable(this);
    }
    let (mut objects, world, _, bell) = with_bell(|this| {
        if this.rings > 0 {
            light(this);
        }
    });
    objects.with_this(bell, light);
    frames(&mut objects, world, 1);
    assert_eq!(quickload(&mut objects, world), [""; 0]);
    assert_eq!(frames(&mut objects, world, 3), ["", "bang", ""]);
}

#[test]
fn begin_play_sees_a_saved_function_timer_and_cannot_double_it() {
    let (mut objects, world, _, _) = with_bell(|this| {
        mark(format!("{:?}", this.world().remaining_time(this, this.saved)));
        let arguments = (1, this.handle());
        let timer =
            this.world().set_function_timer_with(this, this.handle(), 3.0, "toll", arguments);
        this.saved = timer.unwrap();
    });
    frames(&mut objects, world, 1);
    quickload(&mut objects, world);
    assert_eq!(log_of(&["mark"]), ["Some(2.0) mark"]);
    assert_eq!(frames(&mut objects, world, 3), ["", "1xBell", ""]);
}

#[test]
fn arguments_are_checked_when_set_and_keep_nothing_alive() {
    let (mut objects, world, _, bell) = with_bell(|_| {});
    let other = spawn::<Bell>(&mut objects, world, "Other");
    let errors = [
        world.set_function_timer(&mut objects, bell, 1.0, "toll"),
        world.set_function_timer_with(&mut objects, bell, 1.0, "toll", 2),
        world.set_function_timer_with(&mut objects, bell, 1.0, "toll", (-2, other)),
        world.set_function_timer_with(&mut objects, bell, 1.0, "toll", (2, world)),
    ];
    let reasons = ["is given 0", "is given 1", "`times`", "`of`"];
    for (error, reason) in errors.into_iter().zip(reasons) {
        assert!(error.clone().unwrap_err().to_string().contains(reason), "{error:?}");
    }
    world.set_repeating_function_timer_with(&mut objects, bell, 1.0, "toll", (2, other)).unwrap();
    assert_eq!(frames(&mut objects, world, 1), ["2xOther"]);
    assert!(other.destroy(&mut objects));
    assert_eq!(frames(&mut objects, world, 1), ["2xnobody"]);
}

#[test]
fn timers_and_life_spans_stand_still_while_their_level_is_out() {
    for is_anew in [false, true] {
        let (mut objects, world, mut level, bell) = with_bell(|this| {
            after(this, 1.0, "fired");
            this.fresh = after(this, 3.0, "tidied");
        });
        let counter = |this: &mut This<Bell>| this.rings += 1;
        objects[bell].saved = world.set_timer(&mut objects, bell, 2.0, counter).unwrap();
        world.set_function_timer_with(&mut objects, bell, 4.0, "toll", (1, bell)).unwrap();
        world.set_timer(&mut objects, level, 5.0, |_| mark("level")).unwrap();
        let tower = spawn::<Bell>(&mut objects, world, "Tower");
        world.set_function_timer_with(&mut objects, tower, 12.0, "toll", (2, bell)).unwrap();
        bell.set_life_span(&mut objects, 6.0).unwrap();
        frames(&mut objects, world, 1);

        let _kept = world.remove_level(&mut objects, level).unwrap();
        assert_eq!(frames(&mut objects, world, 10).concat(), "tidied", "only the tower's");
        match is_anew {
            true => level = return_anew(&mut objects, world, level),
            false => world.add_level(&mut objects, level).unwrap(),
        }
        let bell = objects.find_subobject::<Bell>(level, "Bell").unwrap();
        assert_eq!(world.remaining_time(&objects, objects[bell].saved), Some(1.0));
        assert_eq!(frames(&mut objects, world, 4), ["2xBell", "tidied", "1xBell", "level"]);
        assert_eq!((objects[bell].rings, bell.remaining_life_span(&objects)), (1, Some(1.0)));
        frames(&mut objects, world, 1);
        assert!(!bell.is_valid(&objects));
    }
}

#[test]
fn a_returning_level_does_not_double_a_timer_on_an_object_that_stayed() {
    let (mut objects, world, level, _) = with_bell(|this| {
        let (world, bell) = (this.world(), this.handle());
        let report = move |this: &mut This<World>| mark(format!("{}", bell.is_valid(this)));
        world.set_repeating_timer(this, world, 2.0, report).unwrap();
    });
    frames(&mut objects, world, 1);
    let _kept = world.remove_level(&mut objects, level).unwrap();
    return_anew(&mut objects, world, level);
    assert_eq!(frames(&mut objects, world, 4), ["true", "", "true", ""]);
    assert_eq!(quickload(&mut objects, world), [""; 0]);
}

#[test]
fn no_timer_runs_while_its_level_is_half_way_back() {
    let (mut objects, world) = playing();
    in_hook("Dot", "post_initialize_components", move |objects, hit| {
        for (seconds, text) in [(1.0, "fired"), (3.0, "due")] {
            world.set_timer(objects, hit.object, seconds, move |_| mark(text)).unwrap();
        }
    });
    let level = level_of::<Dot>(&mut objects, &["A", "B", "C", "Dot"]);
    world.add_level(&mut objects, level).unwrap();
    assert_eq!(frames(&mut objects, world, 1), ["fired"]);
    let _kept = world.remove_level(&mut objects, level).unwrap();

    let dot = objects.find_subobject::<Dot>(level, "Dot").unwrap();
    let mut entry = persist::LevelEntry::begin(&mut objects, world, level).unwrap();
    while !dot.actor_status(&objects).is_some_and(|status| status.is_playing) {
        assert_eq!(frames(&mut objects, world, 1), [""]);
        entry.step(&mut objects, &mut || true);
    }
    assert!(entry.step(&mut objects, &mut || false));
    assert_eq!(frames(&mut objects, world, 3), ["", "due", ""]);
}

#[test]
fn the_timers_of_a_placeholder_wait_for_a_later_restore() {
    let (mut objects, world, _, bell) = with_bell(|_| {});
    world.set_function_timer_with(&mut objects, bell, 2.0, "toll", (1, bell)).unwrap();
    bell.set_life_span(&mut objects, 9.0).unwrap();
    let snapshot = save(&objects, world);
    restore_with(&mut objects, world, snapshot, vec![bell.upcast()]);
    assert_eq!(frames(&mut objects, world, 3).concat(), "");
    assert_eq!(quickload(&mut objects, world), [""; 0]);
    assert_eq!(bell.remaining_life_span(&objects), Some(6.0));
    assert_eq!(frames(&mut objects, world, 2), ["", "1xBell"]);
}

fn ticks(objects: &mut Objects, world: Obj<World>, count: usize) -> Vec<String> {
    log();
    (0..count).for_each(|_| assert!(world.tick(objects, 1.0)));
    log_of(&["tick"])
}

#[test]
fn settings_and_prerequisites_come_back_with_their_levels_in_either_order() {
    for first_back in 0..2 {
        let (mut objects, world) = playing();
        let levels = ["Late", "Early"].map(|name| level_of::<Dot>(&mut objects, &[name]));
        levels.iter().for_each(|&level| world.add_level(&mut objects, level).unwrap());
        let [late, early] = levels.map(|level| level.level_actors::<Dot>(&objects).next().unwrap());
        late.add_tick_prerequisite(&mut objects, early).unwrap();
        early.change_tick_settings(&mut objects, |tick| tick.interval = 2.0).unwrap();
        ticks(&mut objects, world, 1);

        let _kept = levels.map(|level| world.remove_level(&mut objects, level).unwrap());
        return_anew(&mut objects, world, levels[first_back]);
        return_anew(&mut objects, world, levels[1 - first_back]);
        let order: Vec<_> =
            ticks(&mut objects, world, 1).iter().map(|line| line[..5].to_owned()).collect();
        assert_eq!(order, ["Early", "Late "], "level {first_back} is back first");
    }
}

#[test]
fn a_snapshot_with_impossible_times_is_refused() {
    let (mut objects, world, _, bell) = with_bell(|this| _ = after(this, 2.0, "ring"));
    bell.change_tick_settings(&mut objects, |tick| tick.interval = 1.0).unwrap();
    let (snapshot, memory) = (save(&objects, world), objects.create::<Memory>());
    let faults = [
        ("timers.horizon", Value::F64(f64::NAN), "the timers' `horizon`"),
        ("timers.objects[0].last_number", Value::Int(0), "above the object's last"),
        ("timers.objects[0].timers[0].number", Value::Int(0), "has the wrong number"),
        ("timers.objects[0].timers[0].seconds", Value::F32(-1.0), "the delay of a timer"),
        ("ticking.tickers[0].waited", Value::F64(-1.0), "ticked"),
    ];
    for (path, value, reason) in faults {
        objects[memory].snapshot = snapshot.clone();
        objects.set_value(memory, &*format!("snapshot.{path}"), &value).unwrap();
        let errors = objects[memory].snapshot.check(&objects, world).errors;
        assert!(errors.len() == 1 && errors[0].contains(reason), "{path}: {errors:?}");
    }
}

#[test]
fn the_order_of_untouched_actors_costs_nothing() {
    fn size(value: &Value) -> usize {
        match value {
            Value::List(items) => items.iter().map(size).sum(),
            Value::Struct(parts) | Value::Variant(_, parts) => {
                parts.iter().map(|part| size(&part.1)).sum()
            }
            _ => 1,
        }
    }
    let sizes = [10, 1000].map(|count| {
        let (mut objects, world) = playing();
        let names: Vec<_> = (0..count).map(|number| format!("Dot{number}")).collect();
        let level =
            level_of::<Dot>(&mut objects, &Vec::from_iter(names.iter().map(String::as_str)));
        world.add_level(&mut objects, level).unwrap();
        let third = level.level_actors::<Dot>(&objects).nth(2).unwrap();
        for enabled in [false, true] {
            third.set_tick_enabled(&mut objects, enabled).unwrap();
        }
        size(&View::of(&save(&objects, world)).to_value())
    });
    assert_eq!(sizes[0], sizes[1]);
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn a_restored_world_ticks_as_the_saved_one_would_have(
        changes in prop::collection::vec((0..7_u8, 0..24_usize, 0..24_usize), 0..30),
    ) {
        let runs = [false, true].map(|restores| {
            let (mut objects, world) = playing();
            for names in [["A", "B", "C", "D"], ["E", "F", "G", "H"]] {
                let level = level_of::<Probe>(&mut objects, &names);
                world.add_level(&mut objects, level).unwrap();
            }
            let actors: Vec<_> = world.actors::<Probe>(&objects).collect();
            let parts: Vec<_> = actors.iter().flat_map(|&actor| [objects[actor].body, objects[actor].arm]).collect();
            for &(change, a, b) in &changes {
                let (actor, other, part) = (actors[a % 8], actors[b % 8], parts[a % 16]);
                match change {
                    0 => _ = actor.set_tick_enabled(&mut objects, b % 2 == 0),
                    1 => _ = part.change_tick_settings(&mut objects, |tick| tick.interval = (b % 4) as f32),
                    2 => _ = actor.add_tick_prerequisite(&mut objects, other),
                    3 => _ = actor.remove_tick_prerequisite(&mut objects, other),
                    4 => _ = actor.attach_to_actor(&mut objects, other, AttachRule::KeepWorld),
                    5 => {
                        let level = objects.outer(other).unwrap();
                        objects.reparent(actor, level).unwrap();
                    }
                    _ => _ = world.tick(&mut objects, 1.0),
                }
            }
            if restores {
                assert_eq!(quickload(&mut objects, world), [""; 0]);
            }
            ticks(&mut objects, world, 3)
        });
        prop_assert_eq!(&runs[0], &runs[1]);
    }
}
