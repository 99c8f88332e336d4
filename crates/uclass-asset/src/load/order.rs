//! Which classes and templates have to be defined before which.

use uclass_core::Objects;

use super::definitions::{State, Subject};
use super::faults::At;
use super::loader::Loader;
use super::lookup::template_route;
use crate::Severity;
use crate::diagnostic::Keys;
use crate::document::qualified;
use crate::limits::MAX_DERIVATION_DEPTH;

impl Loader<'_> {
    /// The file's definitions that are due, and those that they are made from, each after those.
    pub(super) fn order(&mut self, objects: &Objects, file: usize) -> Vec<usize> {
        let mut order = Vec::new();
        for definition in self.definitions.of_file(file) {
            self.visit(objects, definition, &mut Vec::new(), &mut order);
        }
        order
    }

    /// `chain` is what led here. The limit on its length also limits the recursion.
    fn visit(
        &mut self,
        objects: &Objects,
        at: usize,
        chain: &mut Vec<usize>,
        order: &mut Vec<usize>,
    ) {
        match self.definitions.all[at].state {
            State::Unseen if chain.len() > MAX_DERIVATION_DEPTH => return self.too_deep(chain[0]),
            State::Unseen => {}
            State::Visiting => return self.report_cycle(at, chain),
            _ => return,
        }
        self.definitions.all[at].state = State::Visiting;
        chain.push(at);
        let (mut depth, mut has_failed) = (0, false);
        for base in self.bases(objects, at) {
            self.visit(objects, base, chain, order);
            let base = &self.definitions.all[base];
            depth = depth.max(base.depth + 1);
            has_failed |= matches!(base.state, State::Unseen | State::Visiting | State::Failed);
        }
        chain.pop();
        if depth > MAX_DERIVATION_DEPTH && !has_failed {
            self.too_deep(at);
        }
        let definition = &mut self.definitions.all[at];
        definition.depth = depth;
        if has_failed || depth > MAX_DERIVATION_DEPTH {
            definition.state = State::Failed;
        } else {
            definition.state = State::Due;
            order.push(at);
        }
    }

    fn too_deep(&mut self, definition: usize) {
        let fault = format!("it is made from a chain of more than {MAX_DERIVATION_DEPTH} others");
        self.report(Severity::Error, self.definitions.all[definition].at, Keys::new(), fault);
    }

    fn report_cycle(&mut self, again: usize, chain: &[usize]) {
        let cycle = chain.iter().skip_while(|&&it| it != again).chain([&again]);
        let names: Vec<_> = cycle.map(|&it| self.definitions.all[it].name.as_str()).collect();
        let fault =
            format!("a template cannot contain or derive from itself: {}", names.join(" -> "));
        let At { file, node } = self.definitions.all[again].at;
        self.report_in(Severity::Error, file, self.files[file].packed.keys(node), fault);
    }

    /// The definitions of this load that the definition names as a parent, class or template.
    fn bases(&self, objects: &Objects, definition: usize) -> Vec<usize> {
        let own = &self.definitions.all[definition];
        let (file, packed) = (own.at.file, &self.files[own.at.file].packed);
        let (mut classes, mut bases) = (Vec::new(), Vec::new());
        if let Subject::Class(at) = own.subject {
            classes.push(packed.classes[at].0.parent.as_str());
        }
        for node in packed.tree(own.at.node).map(|node| &packed.nodes[node]) {
            classes.extend(node.class.map(|class| packed.string(class)));
            let Some(template) = node.details.as_ref().and_then(|it| it.template.as_ref()) else {
                continue;
            };
            match template_route(&template.path) {
                ("classes", class, _) => classes.push(class),
                (_, name, _) => bases.extend(self.template_definitions(file, template, name)),
            }
        }
        for name in classes.into_iter().flat_map(|name| self.redirects.class_names(name)) {
            // `[classes."mod.Hero"]` may well have the parent `Hero`, if there is another.
            let means_another = |&it: &usize| {
                it == definition
                    && objects
                        .find_class(name)
                        .is_ok_and(|it| it.to_string() != qualified(&own.name))
            };
            bases.extend(self.definitions.classes_named(name).filter(|it| !means_another(it)));
        }
        bases.sort_unstable();
        bases.dedup();
        bases
    }
}
