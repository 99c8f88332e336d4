//! Which classes and templates have to be defined before which.

use uclass_core::Objects;

use super::definitions::{Definition, State};
use super::faults::Faults;
use super::files::File;
use super::resolver::{Resolver, split_template_path};
use crate::Severity;
use crate::document::qualified;
use crate::limits::MAX_DERIVATION_DEPTH;

/// A depth-first search through what each definition is made from.
pub(super) struct Order<'a, 'o> {
    objects: &'o Objects,
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    /// The definitions that led to the present one. The limit on its length also limits the recursion.
    chain: Vec<&'a Definition>,
    due: Vec<&'a Definition>,
}

impl<'a, 'o> Order<'a, 'o> {
    /// The file's outstanding definitions and those that they are made from, each after its bases.
    pub(super) fn of(
        objects: &'o Objects,
        resolver: &'a Resolver,
        faults: &'a Faults,
        file: &File,
    ) -> Vec<&'a Definition> {
        let mut order = Order { objects, resolver, faults, chain: Vec::new(), due: Vec::new() };
        resolver.definitions.of_file(file).iter().for_each(|definition| order.visit(definition));
        order.due
    }

    fn visit(&mut self, definition: &'a Definition) {
        match definition.state.get() {
            State::Unseen if self.chain.len() > MAX_DERIVATION_DEPTH => {
                return self.too_deep(self.chain[0]);
            }
            State::Unseen => definition.state.set(State::Visiting),
            State::Visiting => return self.report_cycle(definition),
            _ => return,
        }
        self.chain.push(definition);
        let (mut depth, mut has_failed) = (0, false);
        for base in self.bases(definition) {
            self.visit(base);
            depth = depth.max(base.depth.get() + 1);
            has_failed |= !matches!(base.state.get(), State::Due | State::Done);
        }
        self.chain.pop();
        if depth > MAX_DERIVATION_DEPTH && !has_failed {
            self.too_deep(definition);
            has_failed = true;
        }
        definition.depth.set(depth);
        definition.state.set(if has_failed { State::Failed } else { State::Due });
        self.due.extend((!has_failed).then_some(definition));
    }

    fn too_deep(&self, definition: &Definition) {
        let fault = format!("it is made from a chain of more than {MAX_DERIVATION_DEPTH} others");
        self.faults.report(Severity::Error, definition.entry(self.resolver.files), &[], fault);
    }

    fn report_cycle(&self, definition @ Definition { index, name, .. }: &Definition) {
        let entry = definition.entry(self.resolver.files);
        let cycle = self.chain.iter().skip_while(|link| link.index != *index);
        let cycle: String = cycle.map(|link| format!("{} -> ", link.name)).collect();
        let fault = format!("a template cannot contain or derive from itself: {cycle}{name}");
        self.faults.report_in(Severity::Error, entry.file, entry.path().keys(), fault);
    }

    /// The definitions of this load that `own` names as a parent, class or template.
    fn bases(&self, own: &Definition) -> Vec<&'a Definition> {
        let Resolver { files, definitions, redirects, .. } = self.resolver;
        let mut classes = Vec::from_iter(own.class(files).map(|class| class.parent.as_str()));
        let mut bases = Vec::new();
        for entry in own.entry(files).tree() {
            classes.extend(entry.class().map(|class| entry.packed().string(class)));
            let Some(template) = &entry.details().template else { continue };
            match split_template_path(&template.path) {
                ("classes", class, _) => classes.push(class),
                (_, name, _) => {
                    bases.extend(self.resolver.definition(self.objects, entry.file, template, name))
                }
            }
        }
        for name in classes.into_iter().flat_map(|name| redirects.class_names(name)) {
            // `[classes."mod.Hero"]` may well have the parent `Hero`, if there is another.
            let is_another = |class| format!("{class}") != qualified(&own.name);
            let is_meant = |base: &&Definition| {
                base.index != own.index || !self.objects.find_class(name).is_ok_and(is_another)
            };
            bases.extend(definitions.classes_named(name).filter(is_meant));
        }
        bases.sort_unstable_by_key(|base| base.index);
        bases.dedup_by_key(|base| base.index);
        bases
    }
}
