//! A store crosses threads, so what it is lent must be able to.

use std::cell::Cell;
use std::rc::Rc;

use uclass_core::prelude::*;

fn lend_what_cannot_be_sent(objects: &mut Objects) {
    objects.lend(&mut Rc::new(1), |_| ());
}

fn share_what_cannot_be_shared(objects: &Objects) {
    objects.service::<Cell<u8>>();
}

fn main() {}
