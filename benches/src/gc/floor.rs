//! Mark and sweep over one array of one type, with plain indices, a bit for each and nothing to drop.

use anyhow::Result;

use super::Heap;
use super::graph::{Graph, REFERENCES};
use crate::prefetch::prefetch;

/// How far ahead in the queue nodes are fetched into the cache.
const LOOKAHEAD: usize = 32;

pub struct Floor {
    nodes: Vec<Node>,
    live: Vec<u64>,
    marked: Vec<u64>,
    kept: Vec<u32>,
    doomed: Vec<u32>,
    /// Visited first in, first out, which lets the cache misses overlap. It has room for all nodes.
    queue: Vec<u32>,
}

struct Node {
    id: u32,
    /// The number of nodes stands for null.
    edges: [u32; REFERENCES],
}

fn bit_of(node: u32) -> (usize, u64) {
    (node as usize / 64, 1 << (node % 64))
}

impl Floor {
    fn null(&self) -> u32 {
        self.nodes.len() as u32
    }
}

impl Heap for Floor {
    const NAME: &'static str = "floor";

    fn new(graph: &Graph) -> Self {
        let (nodes, count) = (graph.edges.iter().zip(0..), graph.edges.len());
        let null = count as u32;
        Self {
            nodes: nodes
                .map(|(edges, id)| Node { id, edges: edges.map(|edge| edge.unwrap_or(null)) })
                .collect(),
            live: vec![u64::MAX; count / 64 + 1],
            marked: vec![0; count / 64 + 1],
            kept: graph.kept.clone(),
            doomed: graph.doomed.clone(),
            queue: vec![0; count + 1 + LOOKAHEAD],
        }
    }

    fn unroot_doomed(&mut self) {
        self.doomed.clear();
    }

    fn collect(&mut self) {
        let null = self.null();
        let (nodes, marked, queue) = (&self.nodes[..], &mut self.marked[..], &mut self.queue[..]);
        // It does not branch on the mark, which no processor could predict.
        let mut reach = |queue: &mut [u32], end: &mut usize, node: u32| {
            if node != null {
                let (word, bit) = bit_of(node);
                queue[*end] = node;
                *end += usize::from(marked[word] & bit == 0);
                marked[word] |= bit;
            }
        };
        let (mut visited, mut end) = (0, 0);
        self.kept.iter().chain(&self.doomed).for_each(|&root| reach(queue, &mut end, root));
        while visited < end {
            prefetch(nodes, queue[visited + LOOKAHEAD] as usize);
            for edge in nodes[queue[visited] as usize].edges {
                reach(queue, &mut end, edge);
            }
            visited += 1;
        }
        for (live, marked) in self.live.iter_mut().zip(&mut self.marked) {
            *live &= std::mem::take(marked);
        }
    }

    fn node_count(&self) -> usize {
        self.live.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        graph.check(&self.kept, |handle| {
            let (node, (word, bit)) = (&self.nodes[handle as usize], bit_of(handle));
            let edges = node.edges.map(|edge| (edge != self.null()).then_some(edge));
            (self.live[word] & bit != 0).then_some((node.id, edges))
        })
    }
}
