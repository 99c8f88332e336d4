//! What must tick after what. The frame runs in the order of the ranks that this graph gives.
//!
//! It has two kinds of edge: prerequisites, which a game adds, and attachments, which lead from a
//! scene component that ticks up through all its ancestors. Those that do not tick are in the graph
//! too, so that a change anywhere in the chain finds the ticks below it without a search.
//!
//! The edges in force never form a cycle. A prerequisite that would close one with other
//! prerequisites is refused. An attachment on a cycle is *overruled* for as long as that lasts.

use indexmap::{IndexMap, IndexSet};
use uclass_core::Obj;

use crate::TickGroup;

const MOST_SEARCHED: usize = 16;

#[derive(Default)]
pub(super) struct TickGraph {
    nodes: IndexMap<Obj, Node>,
    /// The children whose attachments are overruled.
    overruled: IndexSet<Obj>,
    /// Objects whose ranking has been put off until the next frame, with all that follows them.
    pub(super) postponed: IndexSet<Obj>,
}

#[derive(Default)]
struct Node {
    prerequisites: IndexSet<Obj>,
    followers: IndexSet<Obj>,
    parent: Option<Obj>,
    children: IndexSet<Obj>,
    rank: Rank,
    /// The lowest rank that what is attached to it may have.
    rank_of_children: Rank,
}

/// A place in the frame.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) group: TickGroup,
    /// The length of the longest chain within that group that must tick first.
    depth: u32,
}

impl Rank {
    pub(super) fn first_in(group: TickGroup) -> Rank {
        Rank { group, depth: 0 }
    }

    fn next(self) -> Rank {
        Rank { depth: self.depth + 1, ..self }
    }
}

/// The objects that a change of edges has left to be ranked anew.
pub(super) type Unranked = Vec<Obj>;

impl TickGraph {
    #[inline]
    pub(super) fn rank(&self, ticker: Obj) -> Option<Rank> {
        self.nodes.get(&ticker).map(|node| node.rank)
    }

    /// The attach parent that the graph knows of, overruled or not.
    pub(super) fn parent(&self, child: Obj) -> Option<Obj> {
        self.nodes.get(&child)?.parent
    }

    /// Fails with the prerequisites that lead from `earlier` back to `later`, if there are such.
    pub(super) fn add_prerequisite(
        &mut self,
        later: Obj,
        earlier: Obj,
    ) -> Result<Unranked, Vec<Obj>> {
        let mut overruled = Vec::new();
        while self.ticks_after(earlier, later) {
            // Only the first turn can fail, since the later ones have the same prerequisites.
            if let Some(chain) = chain(later, earlier, |ticker| self.followers_of(ticker)) {
                return Err(chain);
            }
            let chain = chain(later, earlier, |ticker| self.successors(ticker));
            let chain = chain.expect("one ticks after the other");
            let by_attachment = chain
                .windows(2)
                .find(|pair| !self.nodes[&pair[0]].prerequisites.contains(&pair[1]));
            let child = by_attachment.expect("prerequisites alone make no such chain")[0];
            self.overruled.insert(child);
            overruled.push(child);
        }
        self.nodes.entry(later).or_default().prerequisites.insert(earlier);
        self.nodes.entry(earlier).or_default().followers.insert(later);
        // Overruling one attachment may have broken the cycle of another.
        Ok([vec![earlier, later], self.reinstate_after(overruled)].concat())
    }

    /// `None` if it was no prerequisite.
    pub(super) fn remove_prerequisite(&mut self, later: Obj, earlier: Obj) -> Option<Unranked> {
        self.nodes.get_mut(&later)?.prerequisites.swap_remove(&earlier).then_some(())?;
        self.nodes[&earlier].followers.swap_remove(&later);
        Some(self.reinstate_after(vec![later]))
    }

    pub(super) fn set_parent(&mut self, child: Obj, parent: Option<Obj>) -> Unranked {
        let mut unranked = vec![child];
        if let Some(old) = self.nodes.entry(child).or_default().parent.take() {
            self.nodes[&old].children.swap_remove(&child);
            self.overruled.swap_remove(&child);
            unranked = self.reinstate_after(unranked);
        }
        if let Some(parent) = parent {
            if self.ticks_after(parent, child) {
                self.overruled.insert(child);
            }
            self.nodes[&child].parent = Some(parent);
            self.nodes.entry(parent).or_default().children.insert(child);
        }
        unranked
    }

    /// Takes an object out with all its edges.
    pub(super) fn remove(&mut self, ticker: Obj) -> Unranked {
        let Some(node) = self.nodes.swap_remove(&ticker) else { return Vec::new() };
        self.overruled.swap_remove(&ticker);
        self.postponed.swap_remove(&ticker);
        for earlier in &node.prerequisites {
            self.nodes[earlier].followers.swap_remove(&ticker);
        }
        for later in &node.followers {
            self.nodes[later].prerequisites.swap_remove(&ticker);
        }
        // A plain write can attach a component to itself, whose node is gone here.
        if let Some(parent) = node.parent.and_then(|parent| self.nodes.get_mut(&parent)) {
            parent.children.swap_remove(&ticker);
        }
        for child in &node.children {
            self.nodes.get_mut(child).map(|child| child.parent.take());
            self.overruled.swap_remove(child);
        }
        self.reinstate_after(node.followers.into_iter().chain(node.children).collect())
    }

    /// Ranks an object whose settings ask for `group`. If that changes anything, it adds what comes
    /// directly after the object to `unranked`. Tells whether the object's own rank has changed.
    pub(super) fn update_rank(
        &mut self,
        ticker: Obj,
        group: TickGroup,
        ticks: bool,
        unranked: &mut impl Extend<Obj>,
    ) -> bool {
        let Some(node) = self.nodes.get(&ticker) else { return false };
        let parent = node.parent.filter(|_| !self.overruled.contains(&ticker));
        let inherited =
            parent.map_or(Rank::default(), |parent| self.nodes[&parent].rank_of_children);
        let earlier = node.prerequisites.iter().map(|earlier| self.nodes[earlier].rank.next());
        let own = earlier.fold(Rank::first_in(group), Rank::max);
        let rank = if ticks { own.max(inherited) } else { own };
        let rank_of_children = if ticks { rank.next() } else { inherited };

        let has_moved = rank != node.rank;
        if has_moved || rank_of_children != node.rank_of_children {
            unranked.extend(self.successors(ticker));
            let node = &mut self.nodes[&ticker];
            (node.rank, node.rank_of_children) = (rank, rank_of_children);
        }
        has_moved
    }

    /// The number of edges that ranking the object looks at.
    pub(super) fn cost_of_ranking(&self, ticker: Obj) -> usize {
        1 + self.nodes.get(&ticker).map_or(0, |node| node.prerequisites.len())
    }

    /// The postponed objects and all that follows them, each after those that it follows.
    pub(super) fn unsettled(&self) -> IndexSet<Obj> {
        let mut waits_for: IndexMap<Obj, usize> =
            self.postponed.iter().map(|&ticker| (ticker, 0)).collect();
        let mut next = 0;
        while let Some((&earlier, _)) = waits_for.get_index(next) {
            self.successors(earlier).for_each(|later| *waits_for.entry(later).or_default() += 1);
            next += 1;
        }
        let mut sorted: IndexSet<Obj> =
            self.postponed.iter().copied().filter(|ticker| waits_for[ticker] == 0).collect();
        let mut next = 0;
        while let Some(&earlier) = sorted.get_index(next) {
            for later in self.successors(earlier) {
                waits_for[&later] -= 1;
                sorted.extend((waits_for[&later] == 0).then_some(later));
            }
            next += 1;
        }
        sorted
    }

    pub(super) fn prerequisites_of(&self, ticker: Obj) -> impl Iterator<Item = Obj> {
        self.nodes.get(&ticker).into_iter().flat_map(|node| &node.prerequisites).copied()
    }

    pub(super) fn followers_of(&self, ticker: Obj) -> impl Iterator<Item = Obj> {
        self.nodes.get(&ticker).into_iter().flat_map(|node| &node.followers).copied()
    }

    fn children_of(&self, ticker: Obj) -> impl Iterator<Item = Obj> {
        self.nodes.get(&ticker).into_iter().flat_map(|node| &node.children).copied()
    }

    /// What the edges in force put directly after `ticker`.
    fn successors(&self, ticker: Obj) -> impl Iterator<Item = Obj> {
        let children = self.children_of(ticker).filter(|child| !self.overruled.contains(child));
        self.followers_of(ticker).chain(children)
    }

    /// What the edges in force put directly before `ticker`.
    fn predecessors(&self, ticker: Obj) -> impl Iterator<Item = Obj> {
        let node = self.nodes.get(&ticker);
        let parent =
            node.and_then(|node| node.parent).filter(|_| !self.overruled.contains(&ticker));
        node.into_iter().flat_map(|node| &node.prerequisites).copied().chain(parent)
    }

    /// Whether the edges in force lead from `earlier` to `later`, or the two are the same.
    ///
    /// It searches from both ends in step, so joining two graphs costs only as much as the smaller.
    fn ticks_after(&self, later: Obj, earlier: Obj) -> bool {
        let forward = walk(earlier, |ticker| self.successors(ticker));
        let backward = walk(later, |ticker| self.predecessors(ticker));
        later == earlier
            || forward.zip(backward).any(|(ahead, behind)| ahead == later || behind == earlier)
    }

    /// Puts the attachments back in force whose cycles are broken now that `heads` have each lost an
    /// edge. Returns `heads` and the children of those attachments.
    fn reinstate_after(&mut self, mut heads: Unranked) -> Unranked {
        if self.overruled.is_empty() {
            return heads;
        }
        let mut reached: IndexSet<Obj> = heads.iter().copied().collect();
        let mut next = 0;
        // Only what follows the heads can be freed, but trying all may be quicker than finding that.
        while let Some(&parent) = reached.get_index(next) {
            if reached.len() > MOST_SEARCHED + self.overruled.len() {
                for child in self.overruled.clone() {
                    heads.extend(self.reinstate(child));
                }
                break;
            }
            reached.extend(self.followers_of(parent).chain(self.children_of(parent)));
            for child in self.children_of(parent).collect::<Vec<_>>() {
                heads.extend(self.reinstate(child));
            }
            next += 1;
        }
        heads
    }

    /// Gives the child if its attachment was overruled, and is on no cycle any more.
    fn reinstate(&mut self, child: Obj) -> Option<Obj> {
        let parent = self.parent(child).filter(|_| self.overruled.contains(&child))?;
        (!self.ticks_after(parent, child) && self.overruled.swap_remove(&child)).then_some(child)
    }
}

/// The far end of each edge that can be reached from `first`, an edge at a time.
fn walk<I: Iterator<Item = Obj>>(
    first: Obj,
    edges_of: impl Fn(Obj) -> I,
) -> impl Iterator<Item = Obj> {
    let (mut edges, mut reached, mut next) = (edges_of(first), IndexSet::new(), 0);
    std::iter::from_fn(move || {
        loop {
            if let Some(end) = edges.next() {
                reached.insert(end);
                return Some(end);
            }
            edges = edges_of(*reached.get_index(next)?);
            next += 1;
        }
    })
}

/// The objects on a shortest way from `first` to `last`, in reverse, if `successors` leads there.
fn chain<I: Iterator<Item = Obj>>(
    first: Obj,
    last: Obj,
    successors: impl Fn(Obj) -> I,
) -> Option<Vec<Obj>> {
    // Each object that has been reached, with the one before it.
    let mut reached = IndexMap::from([(first, None)]);
    let mut next = 0;
    while !reached.contains_key(&last) {
        let (&earlier, _) = reached.get_index(next)?;
        for later in successors(earlier) {
            reached.entry(later).or_insert(Some(earlier));
        }
        next += 1;
    }
    Some(std::iter::successors(Some(last), |later| reached[later]).collect())
}
