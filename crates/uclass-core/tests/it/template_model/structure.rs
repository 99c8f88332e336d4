//! How the model's trees follow a change in the structure of a template.

use std::collections::{BTreeMap, BTreeSet};

use super::forest::{Forest, Id, Pinning, Refusal};

impl Forest {
    pub fn check_name(&self, outer: Id, name: &str) -> Result<(), Refusal> {
        self.child(outer, name).map_or(Ok(()), |_| Err(Refusal::NameTaken))
    }

    pub fn add_subobject(&mut self, outer: Id, name: &str, source: Id) -> Result<(), Refusal> {
        self.check_name(outer, name)?;
        let before = self.clone();
        let added = self.instantiate(source, None, name, true);
        self[added].outer = Some(outer);
        self.follow(&before, &[])
    }

    pub fn remove_subobject(&mut self, id: Id) -> Result<(), Refusal> {
        let before = self.clone();
        self.delete(id);
        self.follow(&before, &[])
    }

    pub fn rename(&mut self, id: Id, name: &str) -> Result<(), Refusal> {
        if self[id].name == name {
            return Ok(());
        }
        self.check_name(self[id].outer.unwrap(), name)?;
        let before = self.clone();
        self[id].name = name.into();
        self[id].former_names.push(before[id].name.clone());
        self.follow(&before, &[])
    }

    pub fn reclass_subobject(&mut self, id: Id, cdo: Id) -> Result<(), Refusal> {
        if self.class(id) == self.class(cdo) {
            return Ok(());
        }
        // What it has from a subobject of another template becomes its own.
        let inheriting = self.clone();
        self.tree(self.top(id)).into_iter().for_each(|part| self.freeze(part, &inheriting));
        self.disinherit(id, &inheriting);
        self.settle(&inheriting, Pinning::Never);
        let before = self.clone();
        self[id].archetype = Some(cdo);
        self.follow(&before, &[])
    }

    /// Makes the copy of a subobject an instance of the whole template behind that, and returns the
    /// nodes that get other archetypes.
    fn disinherit(&mut self, id: Id, before: &Forest) -> BTreeSet<Id> {
        let mut moved = BTreeSet::new();
        loop {
            let now = self.clone();
            let original = |id| {
                let archetype = now[id].archetype.unwrap();
                now.nodes.get(&archetype).unwrap_or_else(|| &before[archetype])
            };
            if original(id).outer.is_none() {
                return moved;
            }
            let mut parts = vec![id];
            while let Some(part) = parts.pop() {
                self[part].archetype = original(part).archetype;
                moved.insert(part);
                let is_copy = |&it: &Id| original(it).outer == now[part].archetype;
                parts.extend(now.children(part).into_iter().filter(is_copy));
            }
        }
    }

    /// Puts the tree of `draft` in the place of that of `cdo`. Nodes that match stay the same.
    pub fn redefine(&mut self, cdo: Id, draft: Id) -> Result<(), Refusal> {
        let mut ids: BTreeMap<_, _> = self.tree(draft).into_iter().map(|id| (id, id)).collect();
        self.match_names(cdo, draft, &mut ids);
        let drafted: Vec<_> = ids.keys().map(|&id| (ids[&id], self[id].clone())).collect();
        self.delete(draft);
        let mut before = self.clone();
        self.delete(cdo);
        for (id, mut node) in drafted {
            let renumber = |id| Some(ids.get(&id).copied().unwrap_or(id));
            node.outer = node.outer.and_then(renumber);
            node.own.values_mut().for_each(|own| own.value = own.value.map(renumber));
            self.nodes.insert(id, node);
        }
        // None of the old CDO's overrides stands any more, so none can be overtaken.
        for id in before.tree(cdo) {
            before[id].own.values_mut().for_each(|own| own.is_pinned = true);
        }
        self.follow(&before, &[cdo])
    }

    /// A drafted node matches the old one with its name, or else one with a name that it has given up.
    fn match_names(&self, old: Id, drafted: Id, ids: &mut BTreeMap<Id, Id>) {
        ids.insert(drafted, old);
        for child in self.children(drafted) {
            let former = self[child].former_names.iter().rev();
            let given_up = former.filter(|name| self.child(drafted, name).is_none());
            let mut bearers = [&self[child].name]
                .into_iter()
                .chain(given_up)
                .filter_map(|it| self.child(old, it));
            if let Some(bearer) = bearers.find(|it| !ids.values().any(|taken| taken == it)) {
                self.match_names(bearer, child, ids);
            }
        }
    }

    /// Brings every tree but the `finished` ones up to date with its archetypes.
    fn follow(&mut self, before: &Forest, finished: &[Id]) -> Result<(), Refusal> {
        let mut order = Vec::new();
        for top in self.all(|node| node.outer.is_none()) {
            self.list_after_archetypes(top, before, &mut Vec::new(), &mut order)?;
        }
        let mut orphans = BTreeSet::new();
        for top in order.into_iter().filter(|top| !finished.contains(top)) {
            self.follow_tree(top, before, &mut orphans)?;
        }
        orphans.into_iter().for_each(|orphan| self.freeze(orphan, before));
        self.settle(before, Pinning::WhenOvertaken);
        for id in before.all(|_| true).into_iter().filter(|&id| self.has(id)).collect::<Vec<_>>() {
            let is_same = self.native_class(id) == before.native_class(id);
            self[id].body = if is_same { before[id].body } else { self.fresh_id() };
        }
        Ok(())
    }

    fn list_after_archetypes(
        &self,
        top: Id,
        before: &Forest,
        underway: &mut Vec<Id>,
        order: &mut Vec<Id>,
    ) -> Result<(), Refusal> {
        if underway.contains(&top) {
            return Err(Refusal::Cycle);
        } else if order.contains(&top) {
            return Ok(());
        }
        underway.push(top);
        for archetype in self.tree(top).into_iter().filter_map(|id| self[id].archetype) {
            let needed = if self.has(archetype) { self } else { before }.top(archetype);
            self.list_after_archetypes(needed, before, underway, order)?;
        }
        order.extend(underway.pop());
        Ok(())
    }

    fn follow_tree(
        &mut self,
        id: Id,
        before: &Forest,
        orphans: &mut BTreeSet<Id>,
    ) -> Result<(), Refusal> {
        let Some(archetype) = self[id].archetype.filter(|_| before.has(id)) else { return Ok(()) };
        if !orphans.contains(&id) {
            orphans.extend(self.pair_children(id, archetype, before));
            self.rename_children(id, before)?;
            self.add_children(id, archetype, before)?;
        } else if !self.has(archetype) {
            self[id].archetype = before.lineage(archetype).find(|&it| self.has(it));
        }
        self.children(id).into_iter().try_for_each(|it| self.follow_tree(it, before, orphans))
    }

    /// A copy whose original has left goes over to its namesake, or else goes unless it has edits.
    fn pair_children(&mut self, id: Id, archetype: Id, before: &Forest) -> Vec<Id> {
        let (originals, mut orphans) = (self.children(archetype), Vec::new());
        for child in self.children(id) {
            let original = self[child].archetype.unwrap();
            if !before.has(child) || !before.is_inherited(child) || originals.contains(&original) {
                continue;
            }
            let is_edited = |&it: &Id| !before[it].own.is_empty() || !before.is_inherited(it);
            match self.child(archetype, &before[original].name) {
                Some(namesake) => self[child].archetype = Some(namesake),
                None if before.tree(child).iter().any(is_edited) => {
                    orphans.extend(self.disinherit(child, before))
                }
                None => self.delete(child),
            }
        }
        orphans
    }

    fn rename_children(&mut self, id: Id, before: &Forest) -> Result<(), Refusal> {
        for child in self.children(id).into_iter().filter(|&it| before.has(it)) {
            let original = self[child].archetype.unwrap();
            let followed = before.is_inherited(child)
                && self.is_inherited(child)
                && before[child].name == before[before[child].archetype.unwrap()].name;
            if followed && before.has(original) && self[original].name != before[original].name {
                let name = self[original].name.clone();
                self.check_name(id, &name)?;
                self[child].name = name;
            }
        }
        Ok(())
    }

    fn add_children(&mut self, id: Id, archetype: Id, before: &Forest) -> Result<(), Refusal> {
        let known = before.children(before[id].archetype.unwrap());
        for original in self.children(archetype) {
            let name = self[original].name.clone();
            let is_copy = |&it: &Id| self[it].archetype == Some(original);
            if self.children(id).iter().any(is_copy)
                || known.iter().any(|&it| it == original || before[it].name == name)
            {
                continue;
            }
            match self.child(id, &name) {
                None => drop(self.instantiate(original, Some(id), &name, self[id].is_template)),
                Some(it)
                    if !before.is_inherited(it) && before.class(it) == self.class(original) =>
                {
                    self[it].archetype = Some(original);
                }
                Some(_) => return Err(Refusal::NameTaken),
            }
        }
        Ok(())
    }
}
