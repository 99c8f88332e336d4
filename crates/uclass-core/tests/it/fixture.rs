//! What the tests of classes, objects and reflection share.
//!
//! Each topic's classes have a package of their own, so that discovery finds no clash among them.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass_core::prelude::*;
use uclass_core::{Error, Role, StoreOptions};

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// A store that knows only the classes that its test uses. Also clears the log.
pub fn store() -> Box<Objects> {
    store_for(Role::Standalone)
}

pub fn store_for(role: Role) -> Box<Objects> {
    take_log();
    Objects::with_options(StoreOptions::default().discovery(false).role(role))
}

pub fn log(entry: impl Into<String>) {
    LOG.with_borrow_mut(|log| log.push(entry.into()));
}

pub fn take_log() -> Vec<String> {
    LOG.take()
}

/// The text of the error that `result` must be.
#[track_caller]
pub fn refusal<T: Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

/// The message with which `action` must panic.
#[track_caller]
pub fn panic_of<T>(action: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("it did not panic") };
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    literal.or_else(|| payload.downcast_ref().cloned()).unwrap()
}

pub fn name_of(objects: &Objects, object: Obj<impl UClass>) -> String {
    objects.name(object).unwrap().to_string()
}

/// The names directly inside `outer`, in order.
pub fn names_in(objects: &Objects, outer: Obj<impl UClass>) -> Vec<String> {
    objects.subobjects(outer).map(|inner| name_of(objects, inner)).collect()
}

/// Creates an owned subobject.
pub fn add<T: UClass>(objects: &mut Objects, owner: Obj<impl UClass>, name: &str) -> Obj<T> {
    objects.create_with(NewObject::new().subobject_of(owner).name(name)).unwrap()
}

/// Creates an inner object that its outer does not own.
pub fn add_loose<T: UClass>(objects: &mut Objects, outer: Obj<impl UClass>, name: &str) -> Obj<T> {
    objects.create_with(NewObject::new().outer(outer).name(name)).unwrap()
}

pub fn template_of<T: IsA<T>>(objects: &mut Objects, source: Obj<T>) -> Obj<T> {
    objects.create_template(NewObject::new().template(source)).unwrap()
}

pub fn instance_of<T: IsA<T>>(objects: &mut Objects, template: Obj<T>) -> Obj<T> {
    objects.create_with(NewObject::new().template(template)).unwrap()
}

pub const NO_OUTER: Obj = Obj::null();

pub fn stale_text(class: &str) -> String {
    format!(
        "the `{class}` handle is stale: its object was destroyed, is in another store, or was collected because no root led to it. To keep an object, hold the guard from `handle.root(&mut objects)`, or store the handle in a property of an object that stays"
    )
}
