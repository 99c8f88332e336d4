//! What a spawned instance must look like, whoever made it.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::Spawner;
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

/// A tree's root, as a store with handles `H` holds it.
pub struct RootView<'a, H> {
    pub body: &'a Body,
    pub label: &'a str,
    pub items: &'a [u32],
    pub parts: [H; PARTS],
}

/// A tree's child.
pub struct PartView<'a, H> {
    pub body: &'a PartBody,
    /// Whether it has the name that was asked for, and belongs to this root and no other.
    pub in_place: bool,
    pub sibling: H,
}

pub fn instances<S: Spawner>(store: &S, count: usize, instances: &[S::Handle]) -> Result<()> {
    let distinct = instances.iter().collect::<HashSet<_>>().len();
    ensure!(distinct == count, "{distinct} instances were made instead of {count}");
    instances.iter().try_for_each(|&instance| store.check(instance))
}

pub fn flat(body: Option<&Body>) -> Result<()> {
    ensure!(*body.context("an instance is missing")? == payload::body(), "an instance differs");
    Ok(())
}

/// `part` looks a child up, given its handle and the name that it should have.
pub fn tree<'a, H: Copy + Eq>(
    root: Option<RootView<'a, H>>,
    part: impl Fn(H, &str) -> Option<PartView<'a, H>>,
) -> Result<()> {
    let root = root.context("a root is missing")?;
    ensure!(
        *root.body == payload::body() && root.label == LABEL && root.items == ITEMS,
        "a root differs from the template"
    );
    for (index, name) in PART_NAMES.into_iter().enumerate() {
        let part = part(root.parts[index], name).with_context(|| format!("{name} is missing"))?;
        ensure!(part.in_place, "the root's reference to {name} was not remapped");
        ensure!(*part.body == payload::part_body(index), "{name} differs from the template");
        ensure!(
            part.sibling == root.parts[sibling_of(index)],
            "{name}'s reference to its sibling was not remapped"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a tree in a store whose template has the children 0 to 3, and whose instance 4 to 7.
    fn verdict(parts: [usize; PARTS], siblings: [usize; PARTS]) -> Result<(), String> {
        let body = payload::body();
        let bodies: [_; PARTS] = std::array::from_fn(payload::part_body);
        let root = RootView { body: &body, label: LABEL, items: &ITEMS, parts };
        let part = |handle: usize, _: &str| {
            let index = handle % PARTS;
            Some(PartView { body: &bodies[index], in_place: handle >= 4, sibling: siblings[index] })
        };
        tree(Some(root), part).map_err(|error| error.to_string())
    }

    #[test]
    fn references_that_still_point_at_the_template_fail() {
        assert_eq!(verdict([4, 5, 6, 7], [5, 6, 7, 4]), Ok(()));
        assert_eq!(
            verdict([0, 1, 2, 3], [1, 2, 3, 0]).unwrap_err(),
            "the root's reference to Hull was not remapped"
        );
        assert_eq!(
            verdict([4, 5, 6, 7], [5, 6, 7, 0]).unwrap_err(),
            "Antenna's reference to its sibling was not remapped"
        );
    }
}
