//! Collecting a million objects.

mod arena;
pub mod clusters;
mod floor;
mod graph;
pub mod slice;
mod uclass;

use std::rc::Rc;

use anyhow::{Result, ensure};

use self::graph::Graph;
use crate::contest::{Contestant, millis, time};

const OBJECTS: usize = 1_000_000;

/// A heap that holds a [`Graph`].
trait Heap: 'static {
    const NAME: &'static str;

    /// Makes the nodes in order, and roots the doomed ones too.
    fn new(graph: &Graph) -> Self;

    fn unroot_doomed(&mut self);

    /// Marks and sweeps the whole heap.
    fn collect(&mut self);

    fn node_count(&self) -> usize;

    /// Hands the kept roots to [`Graph::check`].
    fn check(&self, graph: &Graph) -> Result<()>;
}

pub fn random(count: usize) -> Vec<Contestant> {
    contestants(Graph::random(count))
}

pub fn forest() -> Vec<Contestant> {
    contestants(Graph::forest(OBJECTS))
}

fn contestants(graph: Graph) -> Vec<Contestant> {
    let graph = Rc::new(graph);
    vec![
        collecting::<uclass::Store>(&graph),
        collecting::<floor::Floor>(&graph),
        collecting::<arena::GcArena>(&graph),
    ]
}

fn collecting<H: Heap>(graph: &Rc<Graph>) -> Contestant {
    let graph = Rc::clone(graph);
    Contestant::new(H::NAME, move || {
        let mut heap = H::new(&graph);
        // A first collection grows the collector's own queues, as in a game that has run a while.
        heap.collect();
        ensure!(heap.node_count() == graph.edges.len(), "rooted nodes were freed");

        heap.unroot_doomed();
        let (elapsed, ()) = time(&mut heap, H::collect);
        let left = heap.node_count();
        ensure!(left == graph.survivors, "{left} nodes are left instead of {}", graph.survivors);
        heap.check(&graph)?;
        Ok(millis(elapsed))
    })
}
