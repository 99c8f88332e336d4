//! Mark and sweep over one array of one type, with plain indices and nothing to drop.

use std::mem;

use anyhow::Result;

use super::Heap;
use super::graph::{Graph, REFERENCES};

const NULL: u32 = u32::MAX;

pub struct Floor {
    nodes: Vec<Node>,
    states: Vec<State>,
    kept: Vec<u32>,
    doomed: Vec<u32>,
    /// Visited first in, first out, which lets the processor overlap the cache misses.
    queue: Vec<u32>,
    free: Vec<u32>,
}

struct Node {
    id: u32,
    edges: [u32; REFERENCES],
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    Unmarked,
    Marked,
}

impl Heap for Floor {
    const NAME: &'static str = "floor";

    fn new(graph: &Graph) -> Self {
        let nodes = graph.edges.iter().zip(0..);
        Self {
            nodes: nodes
                .map(|(edges, id)| Node { id, edges: edges.map(|edge| edge.unwrap_or(NULL)) })
                .collect(),
            states: vec![State::Unmarked; graph.edges.len()],
            kept: graph.kept.clone(),
            doomed: graph.doomed.clone(),
            queue: Vec::new(),
            free: Vec::with_capacity(graph.edges.len()),
        }
    }

    fn unroot_doomed(&mut self) {
        self.doomed.clear();
    }

    fn collect(&mut self) {
        let Self { nodes, states, queue, .. } = self;
        let mut reach = |queue: &mut Vec<u32>, node: u32| {
            if node != NULL
                && mem::replace(&mut states[node as usize], State::Marked) == State::Unmarked
            {
                queue.push(node);
            }
        };
        queue.clear();
        let mut visited = 0;
        for &root in self.kept.iter().chain(&self.doomed) {
            reach(queue, root);
            while let Some(&node) = queue.get(visited) {
                visited += 1;
                nodes[node as usize].edges.into_iter().for_each(|edge| reach(queue, edge));
            }
        }

        for (state, node) in states.iter_mut().zip(0..) {
            match state {
                State::Free => {}
                State::Marked => *state = State::Unmarked,
                State::Unmarked => {
                    *state = State::Free;
                    self.free.push(node);
                }
            }
        }
    }

    fn node_count(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        graph.check(&self.kept, |handle| {
            let node = &self.nodes[handle as usize];
            let edges = node.edges.map(|edge| (edge != NULL).then_some(edge));
            (self.states[handle as usize] != State::Free).then_some((node.id, edges))
        })
    }
}
