//! A parallel step in which many objects first read the whole store, and then each writes itself.
//!
//! Invariant: between the two phases no user code gets the store, so each object is still at the
//! address at which it read.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::Threads;
use crate::slots::Flags;
use crate::{Obj, Objects, This, UClass};

/// An object that has read, with what it found.
struct Reader<T, I> {
    handle: Obj<T>,
    address: NonNull<T>,
    input: I,
}

// SAFETY: the address leads to an object, and every class is `Send + Sync`.
unsafe impl<T: UClass, I: Send> Send for Reader<T, I> {}

/// Runs `read` on the object that `target` gives for each position below `count`, if that is live and no
/// template, and then `write` on each. Both phases are shared among the store's threads. `finish` then
/// gets the queues that the writes have filled, in the order of the positions.
///
/// # Panics
/// If two positions give one object, before any has written. If `read` or `write` does, after `finish`.
/// An object whose `read` panics does not write.
pub fn read_then_write<T: UClass, A, I: Send, Q: Default + Send>(
    objects: &mut Objects,
    count: usize,
    target: impl Fn(usize) -> Option<(Obj<T>, A)> + Sync,
    read: impl Fn(&This<T>, A) -> I + Sync,
    write: impl Fn(&mut T, Obj<T>, I, &mut Q) + Sync,
    finish: impl FnOnce(&mut Objects, Vec<Q>),
) {
    let (threads, shared) = (Threads::of(objects), &*objects);
    let read_at = |position| {
        let (handle, argument) = target(position)?;
        let header = shared.store.heap.slots.resolve(handle.raw);
        header.filter(|header| !header.flags.contains(Flags::TEMPLATE))?;
        This::enter_shared(shared, handle.raw, |this: &This<T>| Reader {
            handle,
            address: this.address(),
            input: read(this, argument),
        })
    };
    let size = threads.piece_size(count);
    let pieces = (0..count).step_by(size).map(|first| first..count.min(first + size));
    let (readers, mut panic) = threads.run(pieces, Vec::with_capacity, |readers, position| {
        if let Some(reader) = read_at(position) {
            readers.push(reader);
        }
    });

    let mut all = Vec::with_capacity(count);
    readers.iter().for_each(|piece| all.extend(piece.iter().map(|reader| reader.handle.raw)));
    objects.store.open_loan(&mut all).expect("each position gives another object");

    let pieces = readers.into_iter().map(Vec::into_iter);
    let write_reader = |queue: &mut Q, Reader { handle, mut address, input }: Reader<T, I>| {
        // SAFETY: the object is still there, the loan has found all to differ, and the store is
        // borrowed exclusively and not used until the phase is over.
        write(unsafe { address.as_mut() }, handle, input, queue);
    };
    let (queues, later) = threads.run(pieces, |_| Q::default(), write_reader);
    panic.add(later);
    panic.catch(|| finish(objects, queues));
    panic.resume();
}

/// Wrong on purpose. `cargo xtask sanitize --threads` fails unless the sanitizer reports it.
#[cfg(all(test, uclass_sanitize_threads))]
mod canaries {
    use std::sync::atomic::AtomicU64;

    #[test]
    #[ignore = "must crash"]
    fn two_threads_write_one_value() {
        let value = AtomicU64::new(0);
        // SAFETY: there is none.
        let write = || unsafe { value.as_ptr().write_volatile(1) };
        std::thread::scope(|scope| {
            scope.spawn(write);
            write();
        });
    }
}
