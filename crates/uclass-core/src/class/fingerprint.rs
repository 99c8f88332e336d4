//! Telling whether a skipped field has changed, though its type need implement nothing.
//!
//! A fingerprint is a hash of the field's `Debug` text if it has one, and its [`Outline`] if it has one.
//! A change that shows in neither goes unnoticed.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::Probe;

/// The state of one skipped field.
#[derive(PartialEq)]
pub(crate) struct Fingerprint {
    pub(crate) class: &'static str,
    pub(crate) field: &'static str,
    pub(crate) print: [u64; 2],
}

impl<T: Debug> Probe<T> {
    pub fn debug_hash(value: &T) -> u64 {
        let mut text = String::new();
        // A `Debug` that fails has still said something.
        _ = std::fmt::write(&mut text, format_args!("{value:?}"));
        BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
    }
}

impl<T: Outline> Probe<T> {
    pub fn outline(value: &T) -> u64 {
        value.outline() as u64
    }
}

/// What a container or a pointer shows without looking at what it holds.
pub trait Outline {
    fn outline(&self) -> usize;
}

macro_rules! outlines {
    ($([$($generics:tt)*] $type:ty, |$this:ident| $outline:expr;)*) => {$(
        impl<$($generics)*> Outline for $type {
            fn outline(&self) -> usize {
                let $this = self;
                $outline
            }
        }
    )*};
}

outlines! {
    [T] Option<T>, |this| this.is_some().into();
    [T: ?Sized] Box<T>, |this| std::ptr::from_ref::<T>(this).addr();
    [T: ?Sized] Arc<T>, |this| Arc::as_ptr(this).addr();
    [T] Vec<T>, |this| this.len();
    [T] VecDeque<T>, |this| this.len();
    [K, V] BTreeMap<K, V>, |this| this.len();
    [K, V, S] HashMap<K, V, S>, |this| this.len();
}
