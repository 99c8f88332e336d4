//! Events as properties.

use std::collections::HashMap;

use uclass_core::extend::{Bindings, Resource};
use uclass_core::prelude::*;
use uclass_core::{Error, Value};

#[derive(UClass, Default)]
struct Alarm {
    raised: Event<(u32, Obj<Alarm>)>,
    silenced: Event,
    siren: Obj<Sentry>,
}

impl Construct for Alarm {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.siren = init.create_default_subobject("Siren");
        self.raised.add(self.siren, "hear").unwrap();
    }
}

#[derive(Property, Clone, Copy, Default)]
enum Reaction {
    #[default]
    Nothing,
    Unbind(Obj<Sentry>),
    Bind(Obj<Sentry>),
    Destroy(Obj),
    Echo,
}

#[derive(UClass, Default)]
struct Sentry {
    heard: Vec<u32>,
    reaction: Reaction,
}

#[umethods]
impl Sentry {
    #[ufunction]
    fn hear(this: &mut This<Self>, level: u32, source: Obj) {
        this.heard.push(level);
        let alarm = source.cast::<Alarm>(this).unwrap_or_default();
        match this.reaction {
            Reaction::Nothing => {}
            Reaction::Unbind(other) => assert!(this[alarm].raised.remove(other, "hear")),
            Reaction::Bind(other) => listen(this, alarm, other).unwrap(),
            Reaction::Destroy(victim) => assert!(victim.destroy(this)),
            Reaction::Echo => drop(raise(this, alarm, level + 1)),
        }
    }

    #[ufunction]
    fn relax(this: &mut This<Self>) -> usize {
        std::mem::take(&mut this.heard).len()
    }

    #[ufunction]
    fn greet(this: &This<Self>, _level: u32, _colleague: Obj<Sentry>) {}
}

fn listen(
    cx: &mut (impl Context + ?Sized),
    alarm: Obj<Alarm>,
    sentry: Obj<Sentry>,
) -> Result<(), Error> {
    Event::bind(cx, alarm, |alarm| &mut alarm.raised, sentry, "hear")
}

fn raise(cx: &mut (impl Context + ?Sized), alarm: Obj<Alarm>, level: u32) -> Result<(), Error> {
    alarm.broadcast(cx, |alarm| &alarm.raised, (level, alarm))
}

fn guarded<const N: usize>() -> (Box<Objects>, Obj<Alarm>, [Obj<Sentry>; N]) {
    let mut objects = Objects::new();
    let alarm = objects.create::<Alarm>();
    let sentries = std::array::from_fn(|_| objects.create::<Sentry>());
    sentries.iter().for_each(|&sentry| listen(&mut objects, alarm, sentry).unwrap());
    (objects, alarm, sentries)
}

fn heard<const N: usize>(objects: &Objects, sentries: [Obj<Sentry>; N]) -> [Vec<u32>; N] {
    sentries.map(|sentry| objects[sentry].heard.clone())
}

#[test]
fn a_broadcast_calls_each_binding_once() {
    let (mut objects, alarm, [sentry]) = guarded();
    let siren = objects[alarm].siren;
    listen(&mut objects, alarm, sentry).unwrap();
    listen(&mut objects, alarm, siren).unwrap();
    raise(&mut objects, alarm, 3).unwrap();
    assert_eq!(heard(&objects, [siren, sentry]), [vec![3], vec![3]]);

    Event::bind(&mut objects, alarm, |alarm| &mut alarm.silenced, sentry, "relax").unwrap();
    alarm.broadcast(&mut objects, |alarm| &alarm.silenced, ()).unwrap();
    assert_eq!(heard(&objects, [siren, sentry]), [vec![3], vec![]]);
}

#[test]
fn instancing_redirects_bindings_into_the_copy() {
    let (mut objects, alarm, [outsider]) = guarded();
    let inner =
        objects.create_with(NewObject::<Sentry>::new().subobject_of(alarm).name("Inner")).unwrap();
    listen(&mut objects, alarm, inner).unwrap();
    let copy = objects.duplicate(alarm).unwrap();
    raise(&mut objects, copy, 7).unwrap();

    let copied = [objects[copy].siren, objects.find_subobject(copy, "Inner").unwrap(), outsider];
    assert_eq!(heard(&objects, copied), [vec![7], vec![7], vec![7]]);
    assert_eq!(heard(&objects, [objects[alarm].siren, inner]), [vec![], vec![]]);
}

#[test]
fn bindings_keep_nothing_alive_and_do_not_pile_up() {
    let (mut objects, alarm, sentries) = guarded::<3>();
    let _alarm = alarm.root(&mut objects);
    objects.collect_garbage();
    assert!(sentries.iter().all(|sentry| !sentry.is_valid(&objects)));
    assert_eq!(raise(&mut objects, alarm, 1), Ok(()));

    let newcomer = objects.create::<Sentry>();
    listen(&mut objects, alarm, newcomer).unwrap();
    let Ok(Value::List(bindings)) = objects.get_value(alarm, "raised.in_play.0") else { panic!() };
    assert_eq!(bindings.len(), 1);
}

#[test]
fn only_authored_bindings_are_overrides_and_edits_keep_the_others() {
    let (mut objects, alarm, [sentry]) = guarded();
    assert_eq!(objects.overrides(alarm), Ok(Vec::new()));

    let edited = objects.cdo::<Alarm>().edit_template(&mut objects, |edit| {
        let siren = edit.siren;
        assert!(edit.raised.remove(siren, "hear"));
        Ok(())
    });
    edited.unwrap();
    raise(&mut objects, alarm, 2).unwrap();
    assert_eq!(heard(&objects, [objects[alarm].siren, sentry]), [vec![], vec![2]]);

    objects[alarm].silenced.add(sentry, "relax").unwrap();
    assert_eq!(objects.overrides(alarm).unwrap()[0].path, "silenced.authored");
}

#[test]
fn a_listener_may_unbind_bind_and_destroy() {
    let (mut objects, alarm, [unbinder, binder, destroyer, unbound, victim, last]) = guarded();
    let late = objects.create::<Sentry>();
    objects[unbinder].reaction = Reaction::Unbind(unbound);
    objects[binder].reaction = Reaction::Bind(late);
    objects[destroyer].reaction = Reaction::Destroy(victim.upcast());
    raise(&mut objects, alarm, 1).unwrap();
    assert_eq!(heard(&objects, [unbound, late, last]), [vec![], vec![], vec![1]]);
    assert!(objects[alarm].raised.contains(late, "hear") && !victim.is_valid(&objects));
}

#[test]
fn the_remaining_listeners_hear_an_event_whose_source_is_destroyed() {
    let (mut objects, alarm, [destroyer, last]) = guarded();
    objects[destroyer].reaction = Reaction::Destroy(alarm.upcast());
    raise(&mut objects, alarm, 1).unwrap();
    assert_eq!(objects[last].heard, [1]);
    assert!(matches!(raise(&mut objects, alarm, 2), Err(Error::StaleHandle { .. })));
}

#[test]
fn an_event_that_feeds_itself_stops_at_the_depth_limit() {
    let (mut objects, alarm, [echo]) = guarded();
    objects[echo].reaction = Reaction::Echo;
    raise(&mut objects, alarm, 0).unwrap();
    assert_eq!(objects[echo].heard.len(), uclass_core::MAX_CALL_DEPTH);
}

#[test]
fn a_function_that_does_not_fit_is_not_bound() {
    let (mut objects, alarm, [sentry]) = guarded();
    let before = objects.dump(alarm);
    let mut refusal = |name| {
        Event::bind(&mut objects, alarm, |it| &mut it.raised, sentry, name).unwrap_err().to_string()
    };
    assert!(refusal("heer").ends_with("did you mean `hear`?"));
    assert_eq!(
        refusal("relax"),
        "wrong arguments for `relax() -> usize`: it takes 0, and the event's arguments are `(u32, Obj<Alarm>)`"
    );
    assert!(refusal("greet").ends_with("`_colleague`: the event gives `Obj<Alarm>`"));
    assert!(objects[alarm].silenced.add(sentry, "hear").is_err());
    assert_eq!(objects.dump(alarm), before);
}

#[test]
fn a_broken_binding_from_data_is_reported_after_the_others_are_called() {
    let (mut objects, alarm, [sentry]) = guarded();
    objects.set_property(alarm, "raised.authored[0].function", Name::new("gone")).unwrap();
    assert!(matches!(raise(&mut objects, alarm, 4), Err(Error::UnknownFunction { .. })));
    assert_eq!(objects[sentry].heard, [4]);
}

#[test]
fn long_lists_of_bindings_keep_their_order_through_any_additions_and_removals() {
    let (mut objects, alarm, sentries) = guarded::<90>();
    let siren = objects[alarm].siren;
    objects[alarm].raised.remove(siren, "hear");
    let (mut authored, mut in_play, mut dice) = (Vec::new(), Vec::from_iter(0..90), 15_usize);
    for round in 0..3000 {
        dice = (dice * 1103 + 12_347) % 65_521;
        let at = dice % sentries.len();
        // Waves, in which the lists grow long and then short again.
        if dice / 90 % 10 < [2, 8][round / 500 % 2] {
            let was_bound = authored.contains(&at) || in_play.contains(&at);
            assert_eq!(objects[alarm].raised.remove(sentries[at], "hear"), was_bound);
            authored.retain(|&other| other != at);
            in_play.retain(|&other| other != at);
        } else if at % 2 == 0 {
            objects[alarm].raised.add(sentries[at], "hear").unwrap();
            authored.extend((!authored.contains(&at)).then_some(at));
        } else {
            listen(&mut objects, alarm, sentries[at]).unwrap();
            in_play.extend((!in_play.contains(&at)).then_some(at));
        }
        let is_bound = authored.contains(&at) || in_play.contains(&at);
        assert_eq!(objects[alarm].raised.contains(sentries[at], "hear"), is_bound);
        if round % 100 == 0 {
            let mut expected = Event::<(u32, Obj<Alarm>)>::default();
            authored
                .iter()
                .chain(&in_play)
                .for_each(|&at| expected.add(sentries[at], "hear").unwrap());
            assert_eq!(format!("{:?}", objects[alarm].raised), format!("{expected:?}"));
            let Ok(Value::List(saved)) = objects.get_value(alarm, "raised.authored") else {
                panic!()
            };
            assert_eq!(saved.len(), authored.len());
        }
    }
}

#[derive(Property, Clone, Default)]
struct Button {
    pressed: Event,
}

#[derive(Property, Clone, Default)]
enum Mount {
    #[default]
    Empty,
    Fitted(Box<Button>),
}

#[derive(UClass, Default)]
struct Switchboard {
    main: Button,
    row: Vec<Button>,
    by_sentry: HashMap<Weak<Sentry>, Option<Event>>,
    mount: Mount,
    #[uproperty(transient)]
    test: Event,
}

/// A board with an event in each kind of place, which `events_of` lists.
fn switchboard(objects: &mut Objects, key: Obj<Sentry>) -> Obj<Switchboard> {
    let board = objects.create::<Switchboard>();
    objects[board].row = vec![Button::default(); 2];
    objects[board].by_sentry =
        [(key.downgrade(), Some(Event::default())), (Weak::null(), None)].into();
    objects[board].mount = Mount::Fitted(Box::default());
    board
}

fn events_of(board: &mut Switchboard) -> [&mut Event; 5] {
    let Mount::Fitted(fitted) = &mut board.mount else { panic!("the mount is empty") };
    let keyed = board.by_sentry.values_mut().flatten().next().unwrap();
    [
        &mut board.main.pressed,
        &mut board.row[1].pressed,
        keyed,
        &mut fitted.pressed,
        &mut board.test,
    ]
}

fn wire(objects: &mut Objects, board: Obj<Switchboard>, at: usize, sentry: Obj<Sentry>) {
    Event::bind(
        objects,
        board,
        |board| events_of(board).into_iter().nth(at).unwrap(),
        sentry,
        "relax",
    )
    .unwrap();
}

fn wired_to(objects: &mut Objects, board: Obj<Switchboard>, sentry: Obj<Sentry>) -> [bool; 5] {
    events_of(&mut objects[board]).map(|event| event.contains(sentry, "relax"))
}

#[test]
fn bindings_are_read_and_replaced_at_any_depth() {
    let mut objects = Objects::new();
    let [key, saved, stray, kept] = [(); 4].map(|()| objects.create::<Sentry>());
    let [source, target] = [(); 2].map(|()| switchboard(&mut objects, key));
    // A stale key still finds its entry.
    key.destroy(&mut objects);
    assert!(objects.bindings(source).is_empty() && objects.bindings(saved).is_empty());
    for at in 0..5 {
        wire(&mut objects, source, at, saved);
        wire(&mut objects, target, at, kept);
        wire(&mut objects, target, at, stray);
    }

    let bindings = objects.bindings(source);
    assert_eq!(objects.set_bindings(target, &bindings, |target| target == kept.upcast()), [""; 0]);
    assert_eq!(wired_to(&mut objects, target, saved), [true, true, true, true, false]);
    assert_eq!(wired_to(&mut objects, target, stray), [false, false, false, false, true]);
    assert_eq!(wired_to(&mut objects, target, kept), [true; 5]);

    objects.set_bindings(target, &bindings, |_| false);
    assert_eq!(objects.bindings(target), bindings);
    objects.set_bindings(target, &Bindings::default(), |_| false);
    assert_eq!(wired_to(&mut objects, target, saved), [false; 5]);
}

#[test]
fn a_binding_whose_event_is_gone_is_reported_and_the_others_are_made() {
    let mut objects = Objects::new();
    let sentry = objects.create::<Sentry>();
    let source = switchboard(&mut objects, sentry);
    (0..2).for_each(|at| wire(&mut objects, source, at, sentry));
    let (bare, bindings) = (objects.create::<Switchboard>(), objects.bindings(source));

    let path = objects.path(bare).unwrap();
    assert_eq!(
        objects.set_bindings(bare, &bindings, |_| false),
        [format!("a binding in `row` of `{path}` is dropped: the event is not there any more")]
    );
    assert!(objects[bare].main.pressed.contains(sentry, "relax"));
}

#[test]
fn a_binding_outlasts_its_target_only_while_that_is_awaited() {
    #[derive(Default)]
    struct Away(Weak);

    impl Resource for Away {
        fn is_awaited(objects: &Objects, stale: Weak) -> bool {
            objects.resource::<Away>().is_some_and(|away| away.0 == stale)
        }
    }

    let mut objects = Objects::new();
    let [away, dead, newcomer] = [(); 3].map(|()| objects.create::<Sentry>());
    let [board, copy] = [(); 2].map(|()| switchboard(&mut objects, newcomer));
    objects.resource_mut::<Away>().0 = away.downgrade().upcast();
    for sentry in [away, dead] {
        wire(&mut objects, board, 0, sentry);
        sentry.destroy(&mut objects);
    }
    let bindings = objects.bindings(board);
    objects.set_bindings(copy, &bindings, |_| false);
    wire(&mut objects, board, 0, newcomer);
    for board in [board, copy] {
        assert_eq!(
            [away, dead].map(|sentry| wired_to(&mut objects, board, sentry)[0]),
            [true, false]
        );
    }
}
