//! uclass, with plain objects that one rooted object refers to.

use anyhow::Result;
use uclass::prelude::*;

use super::Heap;
use super::graph::{Graph, REFERENCES};

pub struct Store {
    pub objects: Box<Objects>,
    roots: Root<Roots>,
    /// Every node by id. The collector does not see this list.
    pub nodes: Vec<Obj<Node>>,
}

#[derive(UClass, Default)]
pub struct Node {
    pub id: u32,
    pub edges: [Obj<Node>; REFERENCES],
}

#[derive(UClass, Default)]
struct Roots {
    kept: Vec<Obj<Node>>,
    doomed: Vec<Obj<Node>>,
}

impl Heap for Store {
    const NAME: &'static str = "uclass";

    fn new(graph: &Graph) -> Self {
        let mut objects = Objects::new();
        let nodes: Vec<_> = graph.edges.iter().map(|_| objects.create::<Node>()).collect();
        let handle = |&id: &u32| nodes[id as usize];
        for ((&node, edges), id) in nodes.iter().zip(&graph.edges).zip(0..) {
            let edges = edges.map(|edge| edge.as_ref().map(handle).unwrap_or_default());
            objects[node] = Node { id, edges };
        }
        let roots = objects.create::<Roots>().root(&mut objects);
        objects[roots.handle()] = Roots {
            kept: graph.kept.iter().map(handle).collect(),
            doomed: graph.doomed.iter().map(handle).collect(),
        };
        Self { objects, roots, nodes }
    }

    fn unroot_doomed(&mut self) {
        self.objects[self.roots.handle()].doomed.clear();
    }

    fn collect(&mut self) {
        let report = self.objects.collect_garbage();
        assert_eq!(report.dropped, report.unreachable, "garbage was found but not dropped");
    }

    fn node_count(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_valid(&self.objects)).count()
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        graph.check(&self.objects[self.roots.handle()].kept, |handle| {
            let node = self.objects.get(handle)?;
            Some((node.id, node.edges.map(|edge| (!edge.is_null()).then_some(edge))))
        })
    }
}
