//! Borrowing several objects mutably at once.
//!
//! Invariant: the objects of a [`Loan`] are all different, and whoever watches writes has heard of each.
//! Objects lie in blocks apart from the store's own struct, so looking one up leaves the borrow of
//! another intact.

#![allow(unsafe_code)]

use super::{Objects, Store};
use crate::handle::RawHandle;
use crate::slots::SlotSet;
use crate::{Error, Obj, This, UClass};

/// Handles whose objects can be borrowed mutably together, by [`Objects::get_disjoint_mut`] or
/// [`This::and_mut`]: an [`Obj`], or a tuple, an array, a slice or a `Vec` of such.
pub trait HandleGroup: Sealed {
    /// The same shape with `&mut T` for each `Obj<T>`. A slice gives a `Vec`.
    type Mut<'a>;

    #[doc(hidden)]
    fn __enlist(&self, objects: &Objects, loan: &mut Loan) -> Result<(), Error>;

    /// # Safety
    /// The handles must be in an opened `Loan`, each lent only once, and the store must stay borrowed
    /// exclusively and otherwise unused for `'a`.
    #[doc(hidden)]
    unsafe fn __lend<'a>(&self, objects: &mut Objects) -> Self::Mut<'a>;
}

pub trait Sealed {}

/// The objects that are about to be borrowed.
#[derive(Debug)]
pub struct Loan(Vec<RawHandle>);

impl Loan {
    /// Checks `handles` and `own`, the object of a running hook, and announces the writes to them.
    fn open(
        objects: &mut Objects,
        own: Option<RawHandle>,
        handles: &impl HandleGroup,
    ) -> Result<(), Error> {
        let mut loan = Loan(objects.store.spare_lists.take());
        loan.0.extend(own);
        handles.__enlist(objects, &mut loan)?;
        objects.store.open_loan(&mut loan.0)?;
        objects.store.spare_lists.give_back(loan.0);
        Ok(())
    }
}

impl Store {
    /// Checks that the objects all differ, and announces the writes to them.
    pub(crate) fn open_loan(&mut self, all: &mut [RawHandle]) -> Result<(), Error> {
        if !all.is_sorted_by(|first, second| first.slot() < second.slot()) {
            all.sort_unstable_by_key(|handle| handle.slot().0);
            if let Some(pair) = all.windows(2).find(|pair| pair[0].slot() == pair[1].slot()) {
                let reason = "it is asked for twice, and only one borrow can be mutable";
                return Err(self.heap.refusal("borrow", pair[0].slot(), reason));
            }
        }
        self.before_joint_write(SlotSet::groups_of(all));
        Ok(())
    }
}

impl Objects {
    /// Borrows several objects mutably at once. Inside a hook, [`This::and_mut`] includes the hook's own.
    ///
    /// # Errors
    /// If a handle is null or stale, an object is a template, or two handles lead to one object.
    ///
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Purse { coins: u32 }
    ///
    /// let mut objects = Objects::new();
    /// let (mine, yours) = (objects.create::<Purse>(), objects.create::<Purse>());
    /// objects[yours].coins = 5;
    /// let (to, from) = objects.get_disjoint_mut((mine, yours))?;
    /// to.coins += std::mem::take(&mut from.coins);
    /// assert_eq!((objects[mine].coins, objects[yours].coins), (5, 0));
    /// assert!(objects.get_disjoint_mut([mine, mine]).is_err());
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    #[doc(alias = "get_many_mut", alias = "get2_mut")]
    pub fn get_disjoint_mut<H: HandleGroup>(&mut self, handles: H) -> Result<H::Mut<'_>, Error> {
        Loan::open(self, None, &handles)?;
        // SAFETY: the loan is open, and the result takes over the borrow of the store.
        Ok(unsafe { handles.__lend(self) })
    }
}

impl<T: UClass> This<T> {
    /// Borrows the hook's object and `others` mutably at once, as in
    /// `let (own, rival) = This::and_mut(this, this.rival)?;`.
    ///
    /// # Errors
    /// As [`Objects::get_disjoint_mut`], and if the hook's object is among `others`. That object
    /// itself may have been destroyed.
    pub fn and_mut<H: HandleGroup>(
        this: &mut Self,
        others: H,
    ) -> Result<(&mut T, H::Mut<'_>), Error> {
        let own = this.handle().raw;
        Loan::open(this.objects_mut(), Some(own), &others)?;
        let mut own = this.address();
        // SAFETY: the loan is open and has the hook's object, which stays where it is while the hook
        // runs. The result takes over the borrow of `this`, and so that of the store.
        Ok(unsafe { (own.as_mut(), others.__lend(this.objects_mut())) })
    }
}

impl<T: UClass> Sealed for Obj<T> {}

impl<T: UClass> HandleGroup for Obj<T> {
    type Mut<'a> = &'a mut T;

    fn __enlist(&self, objects: &Objects, loan: &mut Loan) -> Result<(), Error> {
        objects.store.heap.instance_slot(*self).map(|_| loan.0.push(self.raw))
    }

    unsafe fn __lend<'a>(&self, objects: &mut Objects) -> &'a mut T {
        let object = objects.store.heap.slots.object_mut(self.raw.slot());
        let object = object.and_then(|object| object.downcast()).expect("the loan has checked it");
        // SAFETY: nothing else reaches this object for `'a`, as the caller promises.
        unsafe { &mut *std::ptr::from_mut::<T>(object) }
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty => $borrowed:ty, |$all:ident, $lend:ident| $map:expr;)*) => {$(
        impl<H: HandleGroup, $($generics)*> Sealed for $list {}

        impl<H: HandleGroup, $($generics)*> HandleGroup for $list {
            type Mut<'a> = $borrowed;

            fn __enlist(&self, objects: &Objects, loan: &mut Loan) -> Result<(), Error> {
                self.iter().try_for_each(|handles| handles.__enlist(objects, loan))
            }

            unsafe fn __lend<'a>(&self, objects: &mut Objects) -> Self::Mut<'a> {
                // SAFETY: the caller's promise covers each element, and each is lent once.
                let ($all, $lend) = (self, |handles: &H| unsafe { handles.__lend(objects) });
                $map
            }
        }
    )*};
}

lists! {
    [const N: usize] [H; N] => [H::Mut<'a>; N], |all, lend| all.each_ref().map(lend);
    [] &[H] => Vec<H::Mut<'a>>, |all, lend| all.iter().map(lend).collect();
    [] Vec<H> => Vec<H::Mut<'a>>, |all, lend| all.iter().map(lend).collect();
}

macro_rules! tuples {
    ($(($($member:ident $index:tt)*))*) => {$(
        impl<$($member: HandleGroup),*> Sealed for ($($member,)*) {}

        impl<$($member: HandleGroup),*> HandleGroup for ($($member,)*) {
            type Mut<'a> = ($($member::Mut<'a>,)*);

            fn __enlist(&self, objects: &Objects, loan: &mut Loan) -> Result<(), Error> {
                $(self.$index.__enlist(objects, loan)?;)*
                Ok(())
            }

            unsafe fn __lend<'a>(&self, objects: &mut Objects) -> Self::Mut<'a> {
                // SAFETY: the caller's promise covers each member, and each is lent once.
                unsafe { ($(self.$index.__lend(objects),)*) }
            }
        }
    )*};
}

tuples! {
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
}
