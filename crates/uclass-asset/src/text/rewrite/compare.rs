//! Which parts of the old text say what the new one says.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::Data;
use crate::document::FLAG_KEYS;
use crate::text::syntax::{Node, Scalar};
use crate::text::vocabulary::Role;

/// A child of a new table or list, and the old child that becomes it.
#[derive(Clone, Copy)]
pub(super) struct Pair<'t> {
    pub(super) old: Option<Node<'t>>,
    pub(super) new: Node<'t>,
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'t> {
    pub(super) same_class: &'t dyn Fn(&str, &str) -> bool,
}

impl Judge<'_> {
    /// Whether `old` is another spelling of the scalar `new`.
    pub(super) fn is_same(self, old: Node<'_>, new: Node<'_>, role: Role) -> bool {
        let is_bare_reference = role == Role::Template && old.len() == 1;
        let old = old.get("ref").filter(|_| is_bare_reference).unwrap_or(old);
        let (Some(old), Some(new)) = (old.scalar(), new.scalar()) else { return false };
        match (old, new) {
            (Scalar::Bool(old), Scalar::Bool(new)) => old == new,
            // A newer format holds all that an older one does.
            (Scalar::Int(old), Scalar::Int(new)) if role == Role::Format => old >= new,
            (Scalar::Int(old), Scalar::Int(new)) => old == new,
            (Scalar::Float(old), Scalar::Float(new)) => Data::Float(old) == Data::Float(new),
            (Scalar::Int(int), Scalar::Float(float)) | (Scalar::Float(float), Scalar::Int(int)) => {
                let is_exact = float as i128 == i128::from(int);
                role == Role::Data && is_exact && float.to_bits() == (int as f64).to_bits()
            }
            (Scalar::Text(old), Scalar::Text(new)) => {
                old == new || role == Role::ClassName && (self.same_class)(&old, &new)
            }
            _ => false,
        }
    }

    /// Pairs the children of two tables or two lists, in the new order. Also gives the old children
    /// that are left over.
    pub(super) fn pair<'t>(
        self,
        old: Node<'t>,
        new: Node<'t>,
        role: Role,
    ) -> (Vec<Pair<'t>>, Vec<Node<'t>>) {
        let mut pairs: Vec<_> = if old.is_list() {
            align(old, new)
        } else {
            new.children().map(|new| Pair { old: old.get(&new.key()), new }).collect()
        };
        if pairs.iter().filter(|pair| pair.old.is_some()).count() == old.len() {
            return (pairs, Vec::new());
        }
        let paired: HashSet<_> = pairs.iter().filter_map(|pair| pair.old.map(Node::id)).collect();
        let mut rest: Vec<_> =
            old.children().filter(|child| !paired.contains(&child.id())).collect();
        if role == Role::Versions {
            for pair in pairs.iter_mut().filter(|pair| pair.old.is_none()) {
                let at = rest.iter().position(|old| (self.same_class)(&old.key(), &pair.new.key()));
                pair.old = at.map(|at| rest.remove(at));
            }
        }
        (pairs, rest)
    }
}

/// Whether the old children already come in the new order.
pub(super) fn is_in_order(pairs: &[Pair<'_>]) -> bool {
    pairs.iter().filter_map(|pair| pair.old).is_sorted_by_key(Node::id)
}

/// Whether `node`, in a table of role `outer`, says only what leaving it out would say.
pub(super) fn is_redundant(node: Node<'_>, outer: Role) -> bool {
    let key = node.key();
    let is_false = matches!(node.scalar(), Some(Scalar::Bool(false)));
    match (outer, &*key) {
        (Role::File, "root") => {
            node.is_table() && node.children().all(|child| is_redundant(child, Role::Root))
        }
        (Role::File, "classes" | "templates" | "objects" | "moved")
        | (Role::Class, "properties" | "defaults" | "subobjects" | "versions")
        | (Role::Object, "subobjects")
        | (Role::Object | Role::Root, "values" | "versions") => node.is_table() && node.len() == 0,
        (Role::File, "imports")
        | (Role::Property, "aliases")
        | (Role::Class | Role::Object | Role::Root, "aliases" | "removed" | "order") => {
            node.is_list() && node.len() == 0
        }
        (Role::Class, "doc") | (Role::Property, "doc" | "category") => {
            matches!(node.scalar(), Some(Scalar::Text(text)) if text.is_empty())
        }
        (Role::Class, "abstract" | "copy") | (Role::Object | Role::Root, "loose") => is_false,
        (Role::Property, key) => is_false && FLAG_KEYS.iter().any(|(flag, _)| *flag == key),
        _ => false,
    }
}

/// Finds for each new element the old one that is equal, or else the one whose place it takes.
fn align<'t>(old: Node<'t>, new: Node<'t>) -> Vec<Pair<'t>> {
    let [before, after] = [old, new].map(|list| list.children().map(digest).collect::<Vec<_>>());
    let mut sources = vec![None; after.len()];
    let mut is_taken = vec![false; before.len()];

    // Equal elements that have not moved come first, as a list may hold the same one many times.
    let shorter = before.len().min(after.len());
    let head = (0..shorter).take_while(|&at| before[at] == after[at]).count();
    let from_end = (head..before.len()).rev().zip((head..after.len()).rev());
    let tail = from_end.take_while(|&(old, new)| before[old] == after[new]);
    let level = if before.len() == after.len() { shorter } else { head };
    let level = (0..level).filter(|&at| before[at] == after[at]).map(|at| (at, at));
    for (old, new) in level.chain(tail) {
        (sources[new], is_taken[old]) = (Some(old), true);
    }

    let mut moved = HashMap::<u64, VecDeque<usize>>::new();
    for at in (0..before.len()).filter(|&at| !is_taken[at]) {
        moved.entry(before[at]).or_default().push_back(at);
    }
    for (source, digest) in sources.iter_mut().zip(&after).filter(|(source, _)| source.is_none()) {
        *source = moved.get_mut(digest).and_then(VecDeque::pop_front);
        source.inspect(|&at| is_taken[at] = true);
    }

    let mut next = 0;
    for source in &mut sources {
        if source.is_none() && is_taken.get(next) == Some(&false) {
            (*source, is_taken[next]) = (Some(next), true);
        }
        next = source.map_or(next, |at| at + 1);
    }
    let old: Vec<_> = old.children().collect();
    let pairs = sources.into_iter().zip(new.children());
    pairs.map(|(source, new)| Pair { old: source.map(|at| old[at]), new }).collect()
}

/// The same for all spellings of a value. A collision can only misplace a comment.
fn digest(node: Node<'_>) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    match node.scalar() {
        Some(Scalar::Bool(bool)) => hasher.hash_one(bool),
        Some(Scalar::Int(int)) => hasher.hash_one((int as f64).to_bits()),
        Some(Scalar::Float(float)) => hasher.hash_one(float.to_bits()),
        Some(Scalar::Text(text)) => hasher.hash_one(text),
        _ if node.is_list() => {
            node.children().fold(1, |sum, child| hasher.hash_one((sum, digest(child))))
        }
        _ => node
            .children()
            .fold(0, |sum, child| sum ^ hasher.hash_one((child.key(), digest(child)))),
    }
}
