//! The graphs that every collector is given.

use std::{array, mem};

use anyhow::{Context, Result, ensure};

use crate::payload;

pub const REFERENCES: usize = 4;

/// A node's references, as handles `H`.
pub type Edges<H> = [Option<H>; REFERENCES];

/// Nodes that are known by their index, which each also stores as its id.
pub struct Graph {
    pub edges: Vec<Edges<u32>>,
    /// Roots that stay.
    pub kept: Vec<u32>,
    /// Roots that go before the timed collection.
    pub doomed: Vec<u32>,
    /// How many nodes the kept roots reach.
    pub survivors: usize,
}

impl Graph {
    /// `live` nodes with random references. The first ones form a ring, so one root reaches all.
    ///
    /// A hundred more nodes are doomed, or a collector that did nothing would pass.
    pub fn random(live: usize) -> Self {
        let mut rng = payload::rng();
        let count = live as u32;
        let mut edges: Vec<Edges<u32>> =
            (0..live).map(|_| array::from_fn(|_| Some(rng.u32(..count)))).collect();
        let mut ring: Vec<u32> = (0..count).collect();
        rng.shuffle(&mut ring);
        for (position, &node) in ring.iter().enumerate() {
            edges[node as usize][0] = Some(ring[(position + 1) % live]);
        }
        let doomed: Vec<u32> = (count..count + 100).collect();
        edges.resize(live + doomed.len(), [None; REFERENCES]);
        Self { edges, kept: vec![0], doomed, survivors: live }
    }

    /// Trees of a root and four children that each refer to a sibling. Every other tree is doomed.
    pub fn forest(nodes: usize) -> Self {
        const TREE: usize = 1 + REFERENCES;
        let mut graph =
            Self { edges: Vec::new(), kept: Vec::new(), doomed: Vec::new(), survivors: 0 };
        for tree in 0..nodes / TREE {
            let root = graph.edges.len() as u32;
            let child = |index: usize| Some(root + 1 + index as u32);
            graph.edges.push(array::from_fn(child));
            for index in 0..REFERENCES {
                graph.edges.push([child(payload::sibling_of(index)), None, None, None]);
            }
            if tree % 2 == 0 { &mut graph.kept } else { &mut graph.doomed }.push(root);
        }
        graph.survivors = graph.kept.len() * TREE;
        graph
    }

    /// Walks a heap from its kept `roots`, and fails unless it finds this graph's survivors whole.
    ///
    /// `read` gives a node's id and references, or `None` if it was freed.
    pub fn check<H: Copy>(
        &self,
        roots: &[H],
        read: impl Fn(H) -> Option<(u32, Edges<H>)>,
    ) -> Result<()> {
        let mut seen = vec![false; self.edges.len()];
        let mut found: Vec<(H, u32)> = roots.iter().copied().zip(self.kept.clone()).collect();
        found.iter().for_each(|&(_, id)| seen[id as usize] = true);
        let mut visited = 0;
        while let Some(&(handle, expected)) = found.get(visited) {
            visited += 1;
            let (id, edges) = read(handle).with_context(|| format!("node {expected} was freed"))?;
            ensure!(id == expected, "node {id} is where node {expected} should be");
            for (handle, target) in edges.into_iter().zip(self.edges[id as usize]) {
                ensure!(handle.is_some() == target.is_some(), "node {id} has other references");
                if let Some((handle, target)) = handle.zip(target)
                    && !mem::replace(&mut seen[target as usize], true)
                {
                    found.push((handle, target));
                }
            }
        }
        ensure!(visited == self.survivors, "only {visited} nodes can be reached");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_freed_survivor_fails_the_check() {
        for graph in [Graph::random(500), Graph::forest(500)] {
            let check_without = |freed: u32| {
                graph.check(&graph.kept, |id| (id != freed).then(|| (id, graph.edges[id as usize])))
            };
            assert!(check_without(graph.doomed[0]).is_ok());
            assert_eq!(check_without(3).unwrap_err().to_string(), "node 3 was freed");
        }
    }
}
