//! Borrowing several objects mutably at once.

use uclass_core::Error;
use uclass_core::prelude::*;

use crate::fixture::*;
use crate::gc_fixtures::{Knot, rooted, run_cycle};

#[derive(UClass, Default)]
#[uclass(package = "disjoint")]
struct Purse {
    coins: u32,
    debtors: Vec<Obj<Purse>>,
}

#[derive(UClass, Default)]
#[uclass(package = "disjoint")]
struct Vault {
    #[base]
    purse: Purse,
    visits: u32,
}

#[umethods]
impl Purse {
    fn collect(this: &mut This<Self>, dies_first: bool) -> Result<u32, Error> {
        if dies_first {
            this.handle().destroy(this);
        }
        let (own, debtors) = This::and_mut(this, this.debtors.clone())?;
        debtors.into_iter().for_each(|debtor| own.coins += std::mem::take(&mut debtor.coins));
        Ok(own.coins)
    }
}

fn purses<const N: usize>(objects: &mut Objects, coins: [u32; N]) -> [Obj<Purse>; N] {
    coins.map(|coins| {
        let purse = objects.create::<Purse>();
        objects[purse].coins = coins;
        purse
    })
}

#[test]
fn tuples_arrays_and_slices_lend_each_object_as_its_own_class() {
    let mut objects = store();
    let [a, b, c] = purses(&mut objects, [1, 2, 4]);
    let vault = objects.create::<Vault>();
    let (safe, [first, second], rest) =
        objects.get_disjoint_mut((vault, [b, a], &[c][..])).unwrap();
    std::mem::swap(first, second);
    (safe.coins, safe.visits) = (rest[0].coins, 1);
    assert_eq!([a, b, vault.upcast()].map(|purse| objects[purse].coins), [2, 1, 4]);
}

#[test]
fn a_repeated_stale_or_template_handle_is_refused() {
    let mut objects = store();
    let [a, gone] = purses(&mut objects, [1, 2]);
    let (vault, cdo) = (objects.create::<Vault>(), objects.cdo::<Purse>());
    gone.destroy(&mut objects);
    assert_eq!(
        refusal(objects.get_disjoint_mut((vault, a, vault.upcast::<Purse>())).map(drop)),
        "cannot borrow `Vault_0`: it is asked for twice, and only one borrow can be mutable"
    );
    assert_eq!(refusal(objects.get_disjoint_mut([a, gone]).map(drop)), stale_text("Purse"));
    assert!(matches!(objects.get_disjoint_mut([a, cdo]), Err(Error::Template { .. })));
    let forged = Obj::<Vault>::from_bits(a.to_bits());
    assert!(matches!(objects.get_disjoint_mut((forged, vault)), Err(Error::WrongClass { .. })));
}

#[test]
fn a_hook_borrows_its_object_with_others_even_after_destroying_it() {
    for dies_first in [false, true] {
        let mut objects = store();
        let debtors = purses(&mut objects, [2, 4]);
        let vault = objects.create::<Vault>();
        objects[vault].debtors = debtors.into();
        assert_eq!(vault.collect(&mut objects, dies_first).unwrap(), Ok(6));
        assert_eq!(debtors.map(|debtor| objects[debtor].coins), [0, 0]);
    }
    let mut objects = store();
    let [own] = purses(&mut objects, [1]);
    objects[own].debtors = vec![own];
    assert!(matches!(own.collect(&mut objects, false), Ok(Err(Error::Refused { .. }))));
}

#[test]
fn an_undo_takes_back_the_writes_to_all() {
    let mut objects = store();
    let [a, b] = purses(&mut objects, [1, 2]);
    let swap =
        |objects: &mut Objects| objects.get_disjoint_mut([a, b]).map(|[a, b]| std::mem::swap(a, b));
    objects.transaction("Swap", swap).unwrap();
    objects.undo().unwrap();
    assert_eq!([a, b].map(|purse| objects[purse].coins), [1, 2]);
}

#[test]
fn references_written_during_marking_count_however_many_objects_are_borrowed() {
    for moment in 1.. {
        let mut objects = Objects::new();
        let (keeper, _root) = rooted::<Knot>(&mut objects);
        let knots: Vec<_> = (0..1000).map(|_| objects.create::<Knot>()).collect();
        objects[keeper].list = knots.iter().map(|knot| knot.upcast()).collect();
        let strays: Vec<_> = knots.iter().map(|_| objects.create::<Object>()).collect();
        let mut has_written = false;
        run_cycle(&mut objects, 200, |objects, slice| {
            if slice == moment && strays[0].is_valid(objects) {
                let borrowed = objects.get_disjoint_mut(&knots[..]).unwrap();
                borrowed.into_iter().zip(&strays).for_each(|(knot, &stray)| knot.next = stray);
                has_written = true;
            }
        });
        if !has_written {
            return assert!(moment > 4);
        }
        assert!(strays.iter().all(|stray| stray.is_valid(&objects)), "after slice {moment}");
    }
}
