//! Incremental collection of the random graph, which changes between slices.

use std::time::Duration;

use anyhow::{Result, ensure};
use uclass::GcBudget;

use super::graph::Graph;
use super::uclass::{Node, Store};
use super::{Heap, OBJECTS};
use crate::contest::{Contestant, millis, percentile, time};
use crate::payload;

const BUDGET: Duration = Duration::from_millis(1);

/// A round runs whole cycles until it has this many slices.
const SLICES: usize = 500;

/// A round that needs more slices than this is taken never to end.
const MOST_SLICES: usize = 50_000;

const CHANGES_PER_FRAME: usize = 500;

/// The nodes whose last reference is to a short-lived leaf.
const HOLDERS: usize = 10_000;
const LEAF: usize = 3;

pub fn contestants() -> Vec<Contestant> {
    let mut game = Game::new();
    vec![
        Contestant::new("uclass", move || game.round()),
        Contestant::new("floor", || Ok(millis(BUDGET))),
    ]
}

struct Game {
    store: Store,
    rng: fastrand::Rng,
    /// How many objects can be reached, which no frame changes.
    live: usize,
}

impl Game {
    fn new() -> Self {
        let mut store = Store::new(&Graph::random(OBJECTS));
        for &holder in &store.nodes[..HOLDERS] {
            store.objects[holder].edges[LEAF] = store.objects.create::<Node>();
        }
        Self { live: store.objects.len(), store, rng: payload::rng() }
    }

    /// The 99th percentile of the slices, in milliseconds.
    fn round(&mut self) -> Result<f64> {
        let (mut slices, mut dropped) = (Vec::with_capacity(MOST_SLICES), 0);
        while slices.len() < SLICES || self.store.objects.is_collecting() {
            ensure!(slices.len() < MOST_SLICES, "a cycle did not end in {MOST_SLICES} slices");
            self.frame()?;
            let (elapsed, report) = time(&mut self.store.objects, |objects| {
                objects.collect_step(GcBudget::time(BUDGET))
            });
            slices.push(millis(elapsed));
            dropped += report.map_or(0, |report| report.dropped);
        }
        ensure!(dropped > 0, "the slices freed nothing");
        self.check()?;
        Ok(percentile(&mut slices, 99))
    }

    /// Rewires nodes all over the heap, moves leaves behind the collector's back, and makes garbage.
    fn frame(&mut self) -> Result<()> {
        let Store { objects, nodes, .. } = &mut self.store;
        for _ in 0..CHANGES_PER_FRAME {
            // The first reference stays, as it forms the ring that keeps every node alive.
            let [node, target] = [(); 2].map(|()| nodes[self.rng.usize(..OBJECTS)]);
            objects.try_get_mut(node)?.edges[1] = target;

            let [from, to] = [(); 2].map(|()| nodes[self.rng.usize(..HOLDERS)]);
            objects.try_get_mut(to)?.edges[LEAF] = objects.try_get(from)?.edges[LEAF];
            objects.try_get_mut(from)?.edges[LEAF] = objects.create::<Node>();
        }
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        let Store { objects, nodes, .. } = &mut self.store;
        for &node in &*nodes {
            for edge in objects.try_get(node)?.edges {
                ensure!(edge.is_null() || edge.is_valid(objects), "a reachable node was freed");
            }
        }
        objects.collect_garbage();
        ensure!(objects.len() == self.live, "{} objects are left of {}", objects.len(), self.live);
        Ok(())
    }
}
