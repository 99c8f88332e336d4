//! Loops over all objects of a class, on one thread and on several.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use uclass_core::extend::ChangeReader;
use uclass_core::prelude::*;
use uclass_core::{GcBudget, ObjectChange, SingleThread, ThreadPool};

use crate::gc_fixtures::{Knot, KnotCluster, rooted, run_cycle};

#[derive(UClass, Default)]
#[uclass(package = "bulk")]
struct Coin {
    value: u32,
}

/// Its base does not lie at its start.
#[derive(UClass, Default)]
#[uclass(package = "bulk")]
#[repr(C)]
struct Medal {
    motto: String,
    #[base]
    coin: Coin,
}

#[derive(UClass, Default)]
#[uclass(package = "bulk")]
struct Nothing;

#[umethods]
impl Coin {
    fn depth(this: &This<Self>) -> usize {
        this.handle().depth(this.objects()).map_or(0, |below| below + 1)
    }
}

/// Leaves all the work to threads of its own.
struct Scoped(usize);

impl ThreadPool for Scoped {
    fn threads(&self) -> usize {
        self.0
    }

    fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(work)));
    }
}

/// Claims that many threads, and does nothing.
struct Idle(usize);

impl ThreadPool for Idle {
    fn threads(&self) -> usize {
        self.0
    }

    fn run(&self, _: usize, _: &(dyn Fn() + Sync)) {}
}

fn pools() -> Vec<Arc<dyn ThreadPool>> {
    vec![
        Arc::new(SingleThread),
        Arc::new(Scoped(3)),
        Arc::new(Idle(0)),
        Arc::new(Idle(usize::MAX)),
        #[cfg(feature = "rayon-1")]
        Arc::new(rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap()),
    ]
}

/// Coins of three classes in several blocks, among templates, gaps and other objects.
fn hoard() -> (Box<Objects>, Vec<Obj<Coin>>) {
    let mut objects = Objects::new();
    let token = ClassDefinition::new("bulk.Token", Class::of::<Coin>());
    let token = objects.define_class(token, |_| Ok(())).unwrap();
    let mut coins = Vec::new();
    for value in 0..3000 {
        let coin = match value % 3 {
            0 => objects.create::<Coin>(),
            1 => objects.create::<Medal>().upcast(),
            _ => objects.create_with(NewObject::new().class(token)).unwrap(),
        };
        objects[coin].value = value;
        objects.create::<Nothing>();
        match value % 7 {
            0 => assert!(coin.destroy(&mut objects)),
            _ => coins.push(coin),
        }
    }
    (objects, coins)
}

fn values(objects: &Objects, coins: &[Obj<Coin>]) -> Vec<u32> {
    coins.iter().map(|&coin| objects[coin].value).collect()
}

type Loop<T> = fn(&mut Objects, &(dyn Fn(Obj<T>, &mut T) + Sync));

fn mutable_loops<T: UClass>() -> [Loop<T>; 2] {
    [
        // All the borrows are alive at once.
        |objects, visit| {
            let all = Vec::from_iter(objects.iter_mut());
            all.into_iter().for_each(|(handle, object)| visit(handle, object));
        },
        |objects, visit| {
            objects.set_thread_pool(Scoped(3));
            objects.par_for_each_mut(visit);
        },
    ]
}

#[test]
fn a_loop_gives_each_live_instance_of_the_class_and_its_subclasses_once() {
    let (objects, coins) = hoard();
    let found = Vec::from_iter(objects.iter::<Coin>());
    assert_eq!(found.len(), coins.len());
    assert_eq!(HashSet::<_>::from_iter(found.iter().map(|(coin, _)| coin)), coins.iter().collect());
    assert!(found.iter().all(|&(handle, coin)| std::ptr::eq(coin, &objects[handle])));
    assert!(objects.iter::<Medal>().all(|(_, medal)| medal.value % 3 == 1));
    assert_eq!(objects.iter::<Nothing>().count(), 3000);
    assert_eq!(objects.iter::<Object>().count(), objects.len());
    assert_eq!(objects.iter::<Knot>().count(), 0);
}

#[test]
fn a_loop_passes_over_garbage_that_is_not_freed_and_what_an_undo_has_parked() {
    let (mut objects, coins) = hoard();
    let _root = coins[5].root(&mut objects);
    objects
        .transaction("Mint", |objects| Ok::<_, uclass_core::Error>(objects.create::<Coin>()))
        .unwrap();
    objects.undo().unwrap();
    while coins[0].is_valid(&objects) {
        objects.collect_step(GcBudget::work(10));
    }
    assert_eq!(Vec::from_iter(objects.iter::<Coin>().map(|(coin, _)| coin)), [coins[5]]);
}

#[test]
fn parallel_loops_give_what_serial_ones_do_on_any_pool() {
    for pool in pools() {
        let (mut objects, coins) = hoard();
        objects.set_thread_pool(pool);
        let expected = Vec::from_iter(values(&objects, &coins).iter().map(|value| value + 1));
        objects.par_for_each_mut(|_, coin: &mut Coin| coin.value += 1);
        assert_eq!(values(&objects, &coins), expected);

        let serial = Vec::from_iter(objects.iter::<Coin>().map(|(at, coin)| (at, coin.value)));
        assert_eq!(objects.par_map(|at, coin: &Coin| (at, coin.value)), serial);
        assert_eq!(objects.par_map(|at, _: &Knot| at), []);
    }
}

#[test]
fn two_objects_are_visited_at_the_same_time() {
    let meet = |mut objects: Box<Objects>| {
        let (first, _) = (objects.create::<Coin>(), objects.create::<Coin>());
        let (sender, receiver) = sync_channel(1);
        let receiver = Mutex::new(receiver);
        objects.par_map(|handle, _: &Coin| match handle == first {
            true => receiver.lock().unwrap().recv_timeout(Duration::from_secs(60)).is_ok(),
            false => sender.send(()).is_ok(),
        })
    };
    let mut objects = Objects::new();
    objects.set_thread_pool(Scoped(2));
    assert_eq!(meet(objects), [true; 2]);
    #[cfg(feature = "rayon-1")]
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        assert_eq!(meet(Objects::new()), [true; 2]);
    });
    #[cfg(not(feature = "rayon-1"))]
    assert_eq!(Objects::new().thread_count(), 1);
}

#[test]
fn a_panic_costs_one_object_and_the_first_in_order_goes_on() {
    for pool in pools() {
        let (mut objects, coins) = hoard();
        objects.set_thread_pool(pool);
        let is_bad = |value: u32| value % 100 == 99;
        let first = objects.iter::<Coin>().map(|(_, coin)| coin.value).find(|&value| is_bad(value));
        let expected = values(&objects, &coins).into_iter().filter(|&value| is_bad(value));
        let expected = Vec::from_iter(expected);
        let panic = catch_unwind(AssertUnwindSafe(|| {
            objects.par_for_each_mut(|_, coin: &mut Coin| match is_bad(coin.value) {
                true => std::panic::resume_unwind(Box::new(coin.value)),
                false => coin.value = 0,
            });
        }));
        assert_eq!(panic.unwrap_err().downcast_ref::<u32>(), first.as_ref());
        let left = values(&objects, &coins).into_iter().filter(|&value| value != 0);
        assert_eq!(Vec::from_iter(left), expected);
    }
}

#[test]
fn calls_nest_as_deep_on_any_thread() {
    let (mut objects, coins) = hoard();
    let mut depths = HashSet::new();
    for pool in pools() {
        objects.set_thread_pool(pool);
        let found = objects.with_this(coins[0], |this| {
            let objects = this.objects();
            objects.par_map(|medal, _: &Medal| medal.depth(objects).unwrap())
        });
        depths.extend(found.unwrap());
    }
    assert_eq!(depths.len(), 1);
}

#[test]
fn an_undo_takes_back_a_mutable_loop() {
    for run in mutable_loops::<Coin>() {
        let (mut objects, coins) = hoard();
        let before = values(&objects, &coins);
        let melt = |objects: &mut Objects| {
            run(objects, &|_, coin| coin.value = 0);
            Ok::<_, uclass_core::Error>(())
        };
        objects.transaction("Melt", melt).unwrap();
        objects.undo().unwrap();
        assert_eq!(values(&objects, &coins), before);
        objects.redo().unwrap();
        assert_eq!(values(&objects, &coins), vec![0; coins.len()]);
    }
}

#[test]
fn readers_hear_once_of_each_object_of_a_mutable_loop_and_nothing_of_a_shared_one() {
    for run in mutable_loops::<Coin>() {
        let (mut objects, coins) = hoard();
        let reader = ChangeReader::new(&mut objects);
        objects.par_map(|_, coin: &Coin| coin.value);
        assert_eq!(reader.read(&mut objects), []);

        let new = objects.create::<Coin>();
        (0..2).for_each(|_| run(&mut objects, &|_, coin| coin.value += 1));
        let changes = reader.read(&mut objects);
        assert_eq!(changes.len(), coins.len() + 1);
        assert!(changes.contains(&ObjectChange::Created(new.upcast())));
        assert!(coins.iter().all(|coin| changes.contains(&ObjectChange::Changed(coin.upcast()))));
    }
}

#[test]
fn references_that_a_loop_writes_during_marking_count() {
    for run in mutable_loops::<Knot>() {
        for moment in 1.. {
            let mut objects = Objects::new();
            let (keeper, _root) = rooted::<Knot>(&mut objects);
            let knots = Vec::from_iter((0..1000).map(|_| objects.create::<Knot>().upcast()));
            objects[keeper].list = knots.clone();
            let strays = Vec::from_iter(knots.iter().map(|_| objects.create::<Object>()));
            let stray_of = |knot: Obj| Some(strays[knots.iter().position(|&own| own == knot)?]);
            let mut has_written = false;
            run_cycle(&mut objects, 400, |objects, slice| {
                if slice == moment && strays[0].is_valid(objects) {
                    run(objects, &|at, knot| knot.next = stray_of(at.upcast()).unwrap_or_default());
                    has_written = true;
                }
            });
            if !has_written {
                assert!(moment > 2);
                break;
            }
            assert!(strays.iter().all(|stray| stray.is_valid(&objects)), "after slice {moment}");
        }
    }
}

#[test]
fn references_that_a_loop_writes_into_a_cluster_count() {
    for run in mutable_loops::<Knot>() {
        let mut objects = Objects::new();
        let (cluster, _root) = rooted::<KnotCluster>(&mut objects);
        objects.create_with(NewObject::<Knot>::new().subobject_of(cluster)).unwrap();
        (0..3).for_each(|_| _ = objects.collect_garbage());
        let stray = objects.create::<Object>();
        run(&mut objects, &|_, knot| knot.next = stray);
        objects.collect_garbage();
        assert!(stray.is_valid(&objects));
    }
}
