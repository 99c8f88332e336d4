//! Families of hooks: dispatch, super calls, verbs and shared methods.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass_core::MAX_CALL_DEPTH;
use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(package = "hooks")]
struct Tower {
    shots: u32,
    log: Vec<String>,
    ally: Obj<Tower>,
}

#[uvirtual(Tower)]
trait TowerHooks {
    fn fire(this: &mut This<Self>, power: u32) -> u32 {
        this.shots += 1;
        this.log.push("tower".into());
        power
    }

    fn range(this: &This<Self>) -> u32 {
        10
    }

    fn price(this: &This<Self>) -> u32;

    fn on_built(this: &mut This<Self>) {}

    fn befriend(this: &mut This<Self>, ally: Obj<Tower>) {
        this.ally = ally;
    }

    fn describe(this: &This<Self>, (open, close): (char, char), out: &mut String) {
        *out = format!("{open}{}{close}", this.range());
    }

    /// Runs `script` as the body of a hook.
    fn run(this: &mut This<Self>, script: &mut dyn FnMut(&mut This<Tower>)) {
        script(this);
    }

    fn pass_on(this: &mut This<Self>) -> CallError {
        this.shots += 1;
        this.ally.pass_on(this).unwrap_or_else(|error| error)
    }

    fn recurse(this: &mut This<Self>) {
        this.recurse();
    }

    #[cfg(any())]
    fn absent(this: &mut This<Self>, argument: NoSuchType) {}
}

#[umethods]
impl Tower {
    pub(crate) fn volley(this: &mut This<Self>, count: u32) -> u32 {
        (0..count).map(|_| this.fire(1)).sum()
    }

    pub(crate) fn outranges(this: &This<Self>, other: Obj<Self>) -> bool {
        other.range(this).is_ok_and(|range| range < this.range())
    }

    fn note<T: ToString>(this: &mut This<Self>, first: T, second: impl ToString) {
        this.log.extend([first.to_string(), second.to_string()]);
    }

    fn last_note(this: &This<Self>) -> &str {
        this.log.last().map_or("", String::as_str)
    }

    fn is_fresh(&self) -> bool {
        self.shots == 0
    }
}

#[umethods(Resetting)]
impl Tower {
    fn reset(this: &mut This<Self>) {
        this.shots = 0;
    }
}

/// Overrides nothing. Its base is not at the start, so every cast has to move.
#[derive(UClass, Default)]
#[uclass(package = "hooks")]
#[repr(C)]
struct Archer {
    arrows: i64,
    #[base]
    tower: Tower,
}

#[derive(UClass, Default)]
#[uclass(package = "hooks", overrides(TowerHooks))]
struct Sniper {
    #[base]
    archer: Archer,
}

#[uoverride]
impl TowerHooks for Sniper {
    fn fire(this: &mut This<Self>, power: u32) -> u32 {
        this.arrows -= 1;
        this.log.push("sniper".into());
        Self::super_fire(this, power * 2)
    }

    fn range(this: &This<Self>) -> u32 {
        Self::super_range(this) * 3
    }

    fn price(this: &This<Self>) -> u32 {
        50
    }

    fn on_built(this: &mut This<Self>) {
        Self::super_on_built(this);
        let ranges = [this.range(), Self::range(this), this.volley(1)];
        this.note("built", format!("{ranges:?}"));
    }

    #[cfg(any())]
    fn absent(this: &mut This<Self>, argument: NoSuchType) {}
}

#[derive(UClass, Default)]
#[uclass(package = "hooks", overrides(TowerHooks, SaleHooks))]
struct Marksman {
    #[base]
    sniper: Sniper,
}

#[uoverride]
impl TowerHooks for Marksman {
    fn fire(this: &mut This<Self>, power: u32) -> u32 {
        this.log.push("marksman".into());
        Self::super_fire(this, power + 1)
    }

    fn range(this: &This<Self>) -> u32 {
        Self::super_range(this) + 1
    }
}

/// A family on a class of another crate.
#[uvirtual(Object)]
trait SaleHooks {
    fn refund(this: &This<Self>) -> u32 {
        1
    }
}

#[uoverride]
impl SaleHooks for Marksman {
    fn refund(this: &This<Self>) -> u32 {
        this.price() / 2 + Self::super_refund(this)
    }
}

fn tower<T: IsA<Tower>>(objects: &mut Objects) -> Obj<Tower> {
    objects.create::<T>().upcast()
}

fn panic_text(action: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(action)).unwrap_err().downcast::<String>().unwrap()
}

#[test]
fn a_verb_runs_the_override_of_the_objects_class() {
    let mut objects = Objects::new();
    let towers = [tower::<Tower>, tower::<Archer>, tower::<Sniper>, tower::<Marksman>];
    let towers = towers.map(|create| create(&mut objects));
    assert_eq!(towers.map(|tower| tower.fire(&mut objects, 5).unwrap()), [5, 5, 10, 12]);
    assert_eq!(towers.map(|tower| objects[tower].shots), [1; 4]);
}

#[test]
fn super_calls_go_up_the_chain_past_classes_that_override_nothing() {
    let mut objects = Objects::new();
    let marksman = objects.create::<Marksman>();
    marksman.fire(&mut objects, 1).unwrap();
    assert_eq!(objects[marksman].log, ["marksman", "sniper", "tower"]);
    assert_eq!(objects[marksman].arrows, -1);
}

#[test]
fn an_override_is_inherited_by_a_class_that_overrides_other_hooks() {
    let mut objects = Objects::new();
    assert_eq!(objects.create::<Marksman>().price(&objects).unwrap(), 50);
}

#[test]
fn every_way_of_calling_ones_own_hook_dispatches() {
    let mut objects = Objects::new();
    let marksman = objects.create::<Marksman>();
    marksman.on_built(&mut objects).unwrap();
    assert_eq!(objects[marksman].log.last().unwrap(), "[31, 31, 4]");
}

#[test]
fn a_hook_that_only_reads_needs_only_a_shared_store() {
    let mut objects = Objects::new();
    let sniper = tower::<Sniper>(&mut objects);
    let (shared, mut text): (&Objects, _) = (&objects, String::new());
    let held = &shared[sniper];
    sniper.describe(shared, ('<', '>'), &mut text).unwrap();
    assert_eq!((text.as_str(), held.shots), ("<30>", 0));
}

#[test]
fn a_template_answers_reading_hooks_and_refuses_changing_ones() {
    let mut objects = Objects::new();
    let cdo = objects.cdo::<Sniper>();
    assert_eq!(cdo.range(&objects).unwrap(), 30);
    assert!(matches!(cdo.fire(&mut objects, 1), Err(CallError::Template { class: "Sniper", .. })));
}

#[test]
fn an_empty_hook_succeeds_and_still_checks_the_handle() {
    let mut objects = Objects::new();
    let tower = objects.create::<Tower>();
    tower.on_built(&mut objects).unwrap();
    tower.destroy(&mut objects);
    assert!(matches!(tower.on_built(&mut objects), Err(CallError::StaleHandle { .. })));
    assert!(matches!(tower.range(&objects), Err(CallError::StaleHandle { .. })));
    assert!(matches!(Obj::<Tower>::null().range(&objects), Err(CallError::NullHandle { .. })));
}

#[test]
fn an_abstract_hook_is_an_error_from_a_verb_and_a_panic_from_a_self_call() {
    let mut objects = Objects::new();
    let archer = tower::<Archer>(&mut objects);
    let expected = "class `Archer` does not implement the abstract hook `price`";
    assert_eq!(archer.price(&objects).unwrap_err().to_string(), expected);
    let text = panic_text(|| archer.run(&mut objects, &mut |this| _ = this.price()).unwrap());
    assert_eq!(text, expected);
}

#[test]
fn a_handle_argument_takes_any_subclass() {
    let mut objects = Objects::new();
    let (archer, sniper) = (objects.create::<Archer>(), objects.create::<Sniper>());
    archer.befriend(&mut objects, sniper).unwrap();
    sniper.run(&mut objects, &mut |this| this.befriend(archer)).unwrap();
    assert_eq!((objects[archer].ally, objects[sniper].ally), (sniper.upcast(), archer.upcast()));
    assert!(sniper.outranges(&objects, archer).unwrap());
    assert!(!archer.outranges(&objects, sniper).unwrap());
}

#[test]
fn a_callee_can_call_back_into_its_caller() {
    let mut objects = Objects::new();
    let (caller, callee) = (tower::<Sniper>(&mut objects), tower::<Tower>(&mut objects));
    let mut script = |this: &mut This<Tower>| {
        this.shots = 10;
        callee.run(this, &mut |this| _ = caller.fire(this, 1).unwrap()).unwrap();
        assert_eq!(this.shots, 11);
    };
    caller.run(&mut objects, &mut script).unwrap();
}

#[test]
fn this_outlives_self_destruction_and_a_collection() {
    let mut objects = Objects::new();
    let sniper = tower::<Sniper>(&mut objects);
    let mut script = |this: &mut This<Tower>| {
        this.log.push("before".into());
        assert!(this.handle().destroy(this));
        this.objects_mut().collect_garbage();
        // It would take the slot, if that were free.
        let other = tower::<Sniper>(this.objects_mut());
        assert_eq!(this.fire(2), 4);
        assert_eq!(this.log, ["before", "sniper", "tower"]);
        assert!(this[other].is_fresh());
        assert!(matches!(this.handle().fire(this, 2), Err(CallError::StaleHandle { .. })));
    };
    sniper.run(&mut objects, &mut script).unwrap();
    assert!(!sniper.is_valid(&objects));
}

#[test]
fn calls_nested_past_the_limit_return_an_error() {
    let mut objects = Objects::new();
    let tower = objects.create::<Tower>();
    objects[tower].ally = tower;
    for round in 1..=2 {
        assert!(matches!(tower.pass_on(&mut objects), Ok(CallError::TooDeep)));
        assert_eq!(objects[tower].shots as usize, round * MAX_CALL_DEPTH);
    }
}

#[test]
fn runaway_self_calls_panic_before_the_stack_overflows() {
    let mut objects = Objects::new();
    let tower = objects.create::<Tower>();
    assert!(panic_text(|| tower.recurse(&mut objects).unwrap()).contains("nested more than"));
    assert_eq!(tower.fire(&mut objects, 3).unwrap(), 3);
}

#[test]
fn a_panic_in_a_hook_leaves_no_pin_and_no_depth_behind() {
    let mut objects = Objects::new();
    let (outer, inner) = (objects.create::<Tower>(), objects.create::<Tower>());
    let mut script = |this: &mut This<Tower>| {
        inner.run(this, &mut |this| panic!("jammed after {}", this.shots)).unwrap();
    };
    assert_eq!(panic_text(|| outer.run(&mut objects, &mut script).unwrap()), "jammed after 0");

    objects[outer].ally = outer;
    outer.pass_on(&mut objects).unwrap();
    assert_eq!(objects[outer].shots as usize, MAX_CALL_DEPTH);
    objects.collect_garbage();
    assert!(!outer.is_valid(&objects) && !inner.is_valid(&objects));
}

#[test]
fn shared_methods_work_on_subclasses_as_verbs_and_self_calls() {
    let mut objects = Objects::new();
    let marksman = objects.create::<Marksman>();
    assert_eq!(marksman.volley(&mut objects, 3).unwrap(), 12);
    marksman.reset(&mut objects).unwrap();
    assert!(objects[marksman].is_fresh());

    marksman.note(&mut objects, 1, 'x').unwrap();
    marksman.run(&mut objects, &mut |this| assert_eq!(this.last_note(), "x")).unwrap();
    marksman.destroy(&mut objects);
    assert!(matches!(marksman.reset(&mut objects), Err(CallError::StaleHandle { .. })));
}

#[test]
fn a_family_can_start_at_another_crates_class() {
    let mut objects = Objects::new();
    let all: [Obj<Object>; 3] = [
        objects.create::<Object>(),
        objects.create::<Sniper>().upcast(),
        objects.create::<Marksman>().upcast(),
    ];
    assert_eq!(all.map(|object| object.refund(&objects).unwrap()), [1, 1, 26]);
}

#[test]
fn a_hook_reaches_a_lent_service() {
    let mut objects = Objects::new();
    let tower = objects.create::<Tower>();
    let mut sounds = Vec::<&str>::new();
    let mut script = |this: &mut This<Tower>| {
        this.objects_mut().service_mut::<Vec<&str>>().unwrap().push("bang");
    };
    objects.lend(&mut sounds, |objects| tower.run(objects, &mut script)).unwrap();
    assert_eq!(sounds, ["bang"]);
}
