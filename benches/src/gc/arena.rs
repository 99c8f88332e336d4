//! gc-arena, with `Gc<Lock<_>>` nodes.

use anyhow::Result;
use gc_arena::lock::Lock;
use gc_arena::{Arena, Collect, Gc, Rootable};

use super::Heap;
use super::graph::{Edges, Graph};

pub struct GcArena(Arena<Rootable![Roots<'_>]>);

type Handle<'gc> = Gc<'gc, Lock<Node<'gc>>>;

#[derive(Collect, Clone, Copy)]
#[collect(no_drop)]
struct Node<'gc> {
    id: u32,
    edges: Edges<Handle<'gc>>,
}

#[derive(Collect)]
#[collect(no_drop)]
struct Roots<'gc> {
    kept: Vec<Handle<'gc>>,
    doomed: Vec<Handle<'gc>>,
}

impl Heap for GcArena {
    const NAME: &'static str = "gc-arena";

    fn new(graph: &Graph) -> Self {
        Self(Arena::new(|mutation| {
            let handles: Vec<Handle<'_>> = (0..graph.edges.len() as u32)
                .map(|id| Gc::new(mutation, Lock::new(Node { id, edges: Edges::default() })))
                .collect();
            let handle = |&id: &u32| handles[id as usize];
            for (node, edges) in handles.iter().zip(&graph.edges) {
                let edges = edges.map(|edge| edge.as_ref().map(handle));
                node.set(mutation, Node { edges, ..node.get() });
            }
            Roots {
                kept: graph.kept.iter().map(handle).collect(),
                doomed: graph.doomed.iter().map(handle).collect(),
            }
        }))
    }

    fn unroot_doomed(&mut self) {
        self.0.mutate_root(|_, roots| roots.doomed.clear());
    }

    fn collect(&mut self) {
        self.0.finish_cycle();
    }

    fn node_count(&self) -> usize {
        self.0.metrics().total_gc_count()
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        self.0.mutate(|_, roots| {
            graph.check(&roots.kept, |handle| Some((handle.get().id, handle.get().edges)))
        })
    }
}
