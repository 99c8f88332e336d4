//! Saving objects whose every value is overridden, and loading them back as live objects.

mod bevy;
mod floor;
mod mixed;
mod scaling;
mod uclass;

use std::array;
use std::hint::black_box;

use anyhow::{Result, ensure};
pub use scaling::{PEAK_VARIABLE, memory_scaling, print_peak, time_scaling};

use self::bevy::Bevy;
use self::mixed::Mixed;
use self::uclass::Store;
use crate::contest::{Contestant, millis, time};
use crate::payload::{Body, PARTS, PartBody};

const COUNT: usize = 10_000;

/// What a file holds many of, in a form that is the same for every contestant.
trait Sample: PartialEq {
    /// No value and no reference is as in the template, or as in the next sample.
    fn numbered(number: usize) -> Self;
    /// Grows with the sample's number.
    fn order(&self) -> Option<u32>;
}

/// A tree's content, with references as positions among its children.
#[derive(Debug, PartialEq)]
struct Tree {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [usize; PARTS],
    children: [(PartBody, usize); PARTS],
}

impl Sample for Tree {
    fn numbered(number: usize) -> Tree {
        let float = |index: usize| (number + index) as f32 * 0.37 + 1000.0;
        Tree {
            body: array::from_fn(float),
            label: format!("{number:024}"),
            items: (0..8).map(|index| (number + index) as u32).collect(),
            parts: array::from_fn(|part| PARTS - 1 - part),
            children: array::from_fn(|part| {
                (array::from_fn(|index| float(16 * part + index)), (part + 2) % PARTS)
            }),
        }
    }

    fn order(&self) -> Option<u32> {
        self.items.first().copied()
    }
}

trait Storage: Sized + 'static {
    type Sample: Sample;
    const NAME: &'static str;

    /// Ready to load, with its types registered.
    fn empty() -> Self;
    fn add(&mut self, samples: impl Iterator<Item = Self::Sample>) -> Result<()>;
    fn save(&mut self) -> Result<Vec<u8>>;
    fn load(&mut self, bytes: Vec<u8>) -> Result<()>;
    /// In any order.
    fn samples(&self) -> Result<Vec<Self::Sample>>;
    /// Leaves the memory ready for the next load.
    fn clear(&mut self);
}

fn filled<S: Storage>(count: usize) -> Result<S> {
    let mut storage = S::empty();
    storage.add((0..count).map(Sample::numbered))?;
    Ok(storage)
}

fn check(storage: &impl Storage, count: usize) -> Result<()> {
    let mut samples = storage.samples()?;
    samples.sort_by_key(Sample::order);
    ensure!(samples.into_iter().eq((0..count).map(Sample::numbered)), "the loaded data differs");
    Ok(())
}

/// Milliseconds for each save. The first file is loaded and checked, and the others equal it.
fn saving<S: Storage>(count: usize) -> Result<impl FnMut() -> Result<f64>> {
    let (mut storage, mut loaded) = (filled::<S>(count)?, S::empty());
    let checked = storage.save()?;
    loaded.load(checked.clone())?;
    check(&loaded, count)?;
    Ok(move || {
        // glibc merges small freed blocks at the next large request. This one spares a contestant the
        // blocks that the one before it freed, as the copy of the bytes does before a load.
        drop(black_box(checked.clone()));
        let (elapsed, bytes) = time(&mut storage, S::save);
        ensure!(bytes? == checked, "two saves differ");
        Ok(millis(elapsed))
    })
}

/// Milliseconds for each load.
fn loading<S: Storage>(count: usize) -> Result<impl FnMut() -> Result<f64>> {
    let (bytes, mut storage) = (filled::<S>(count)?.save()?, S::empty());
    Ok(move || {
        let bytes = bytes.clone();
        let (elapsed, loaded) = time(&mut storage, |storage| storage.load(bytes));
        loaded.and_then(|()| check(&storage, count))?;
        storage.clear();
        Ok(millis(elapsed))
    })
}

fn saver<S: Storage>() -> Result<Contestant> {
    Ok(Contestant::new(S::NAME, saving::<S>(COUNT)?))
}

fn loader<S: Storage>() -> Result<Contestant> {
    Ok(Contestant::new(S::NAME, loading::<S>(COUNT)?))
}

pub fn save() -> Result<Vec<Contestant>> {
    Ok(vec![saver::<uclass::Binary>()?, saver::<floor::Arenas>()?, saver::<Bevy<Tree>>()?])
}

pub fn load() -> Result<Vec<Contestant>> {
    Ok(vec![loader::<uclass::Binary>()?, loader::<floor::Arenas>()?, loader::<Bevy<Tree>>()?])
}

pub fn save_mixed() -> Result<Vec<Contestant>> {
    Ok(vec![saver::<Store<Mixed>>()?, saver::<Vec<Mixed>>()?, saver::<Bevy<Mixed>>()?])
}

pub fn load_mixed() -> Result<Vec<Contestant>> {
    Ok(vec![loader::<Store<Mixed>>()?, loader::<Vec<Mixed>>()?, loader::<Bevy<Mixed>>()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_notices_a_missing_tree_and_a_wrong_reference() {
        let mut storage = filled::<uclass::Binary>(2).unwrap();
        assert!(check(&storage, 2).is_ok() && check(&storage, 3).is_err());
        storage.add([Tree { parts: [0; PARTS], ..Tree::numbered(2) }].into_iter()).unwrap();
        assert!(check(&storage, 3).is_err());
    }

    #[test]
    fn the_check_notices_a_wrong_member_of_a_struct_in_a_list() {
        let mut storage = filled::<Store<Mixed>>(2).unwrap();
        assert!(check(&storage, 2).is_ok());
        let mut wrong = Mixed::numbered(2);
        wrong.route[7].wait += 1.0;
        storage.add([wrong].into_iter()).unwrap();
        assert!(check(&storage, 3).is_err());
    }
}
