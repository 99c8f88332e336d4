//! Applying config to classes that are already in use.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Editor;
use super::propagate::Edited;
use super::synchronise::Capture;
use crate::handle::Slot;
use crate::hash::HashSet;
use crate::history::Change;
use crate::reflect::{OwnedValue, View, identical};
use crate::templates::Inheritance;
use crate::{ConfigError, ConfigReport, ConfigSource, Error, Objects};

/// The config before a change, and after it.
type Sources<'a> = [Option<&'a dyn ConfigSource>; 2];

impl Objects {
    /// Makes `source` the store's config, in place of any earlier one.
    ///
    /// Classes that are in use follow as in a template edit: each default that changes reaches the
    /// objects that do not override it, and one whose key is gone returns to the value from code. A
    /// default that an edit has changed stays.
    ///
    /// # Errors
    /// If a value for a registered class is wrong, and then nothing changes. A class that is
    /// registered later reports its wrong value when it is first used.
    pub fn load_config(&mut self, source: impl ConfigSource) -> Result<ConfigReport, Error> {
        let source: Arc<dyn ConfigSource> = Arc::new(source);
        source.check(&self.store.heap)?;
        self.edit_templates("Load config", |editor| editor.reconfigure(source))?;
        Ok(self.config_report())
    }

    /// What [`load_config`](Self::load_config) reports, for the classes that the store has now.
    pub fn config_report(&self) -> ConfigReport {
        let source = self.store.templates.config.as_deref();
        source.map(|source| source.report(&self.store.heap)).unwrap_or_default()
    }
}

impl Editor<'_> {
    /// Makes `source` the config, and passes each default that this changes on as an edit would.
    fn reconfigure(&mut self, source: Arc<dyn ConfigSource>) -> Result<(), Error> {
        let ([native, defined], old) = (self.cdos(), self.store.templates.config.clone());
        let sources = [old.as_deref(), Some(&*source)];
        self.reconfigure_natives(&native, sources)?;
        defined.iter().try_for_each(|&cdo| self.reconfigure_defined(cdo, sources))?;
        let cdos = native.iter().chain(&defined).map(|&cdo| self.store.heap.handle(cdo)).collect();
        self.store.journal().change(Change::Config { source: Some(source), cdos });
        Ok(())
    }

    /// Makes the captured objects follow the `replayed` entries. A CDO that was built after a config
    /// was loaded has no entries for that load, and so is configured again here.
    pub(super) fn follow_replay(
        &mut self,
        mut capture: Capture,
        replayed: &[Change],
    ) -> Result<(), Error> {
        let loads = Vec::from_iter(replayed.iter().filter_map(|change| match change {
            Change::Config { source, cdos } => Some((source.as_deref(), cdos)),
            _ => None,
        }));
        let (present, mut late_defined) = (self.store.templates.config.clone(), Vec::new());
        for (at, &(old, known)) in loads.iter().enumerate() {
            let sources = [old, loads.get(at + 1).map_or(present.as_deref(), |next| next.0)];
            let (known, store): (HashSet<_>, _) = (known.iter().collect(), &*self.store);
            let [native, defined] = self.cdos().map(|mut cdos| {
                cdos.retain(|&cdo| !known.contains(&store.heap.handle(cdo)));
                cdos
            });
            for &cdo in &native {
                let cdo = store.heap.handle(cdo);
                for property in store.heap.class_info(cdo.slot()).config_properties() {
                    let copy = store.templates.unedited.copy_of(cdo);
                    copy.into_iter()
                        .chain([cdo])
                        .for_each(|own| capture.settle_value(own, property));
                }
            }
            self.reconfigure_natives(&native, sources)?;
            late_defined
                .extend(defined.into_iter().map(|cdo| (self.store.heap.handle(cdo), sources)));
        }
        capture.synchronise(self.store, self.report)?;
        // These inherit from their parents, which are right only now.
        for (cdo, sources) in late_defined {
            let Some(cdo) = self.store.heap.locate(cdo) else { continue };
            self.reconfigure_defined(cdo, sources)?;
        }
        Ok(())
    }

    /// The CDOs of native classes and those of data-defined ones, bases first.
    fn cdos(&self) -> [Vec<Slot>; 2] {
        let heap = &self.store.heap;
        let mut cdos: Vec<_> =
            heap.classes.iter().filter_map(|class| Some(class.cdo?.slot())).collect();
        cdos.sort_by_key(|&cdo| heap.class_info(cdo).lineage.len());
        cdos.iter().partition(|&&cdo| heap.class_info(cdo).is_native()).into()
    }

    fn reconfigure_natives(&mut self, cdos: &[Slot], sources: Sources<'_>) -> Result<(), Error> {
        let mut edited = VecDeque::new();
        cdos.iter().try_for_each(|&cdo| self.reconfigure_native(cdo, sources, &mut edited))?;
        // Each native CDO reads its bases' sections itself, and so does its unedited copy.
        self.propagate(edited, |store, instance| {
            let is_copy = store.heap.outer(instance) == Slot::NONE
                && store.templates.unedited.original_of(instance).is_some();
            !((store.heap.is_cdo(instance) || is_copy)
                && store.heap.class_info(instance).is_native())
        });
        Ok(())
    }

    /// A value that an edit has changed since it was configured stays.
    fn reconfigure_native(
        &mut self,
        cdo: Slot,
        sources: Sources<'_>,
        edited: &mut VecDeque<Edited>,
    ) -> Result<(), Error> {
        let mut targets =
            vec![cdo, self.store.templates.unedited.version_of(self.store.heap.handle(cdo))];
        targets.dedup();
        for (property, coded) in self.store.heap.class_info(cdo).unconfigured.clone() {
            let [old, new] = self.old_and_new(cdo, property, coded.view(), sources)?;
            for &template in &targets {
                let object = Inheritance::of(&self.store.heap, template);
                let (leaves, value) = (object.leaves(), object.own(property));
                let is_unedited =
                    |at: usize| identical(leaves[at].of(value), leaves[at].of(old.view()));
                if let Some(merged) = object.merged(property, new.view(), is_unedited) {
                    edited.push_back(Edited { template, property, old: value.to_owned_value() });
                    self.store.journal().assign(template, property, merged);
                }
            }
        }
        Ok(())
    }

    /// Applies the class's own section to a CDO that its definition has just set up.
    pub(super) fn configure_defined(&mut self, cdo: Slot) -> Result<(), Error> {
        let (heap, overridden) = (&self.store.heap, self.store.overridden_leaves(cdo));
        let (object, class) = (Inheritance::of(heap, cdo), heap.class_id(cdo));
        let is_own = |at: &usize| {
            !object.properties().contains(at)
                || object.leaves().of_property(*at).any(|leaf| overridden.contains(leaf))
        };
        let properties: Vec<_> = heap.classes[class].config_properties().collect();
        let coded = properties
            .iter()
            .copied()
            .filter(is_own)
            .map(|at| (at, object.own(at).to_owned_value()));
        self.store.heap.classes[class].unconfigured = coded.collect();
        for property in properties {
            let Some(source) = &self.store.templates.config else { break };
            let (heap, base) = (&self.store.heap, self.store.heap.property(cdo, property));
            if let Some(value) = source.applied_to(heap, class, property, base)? {
                let set = source.leaves_set(&heap.classes[class], property, base);
                self.store.journal().assign(cdo, property, value);
                // A class's section beats its parent's even where they agree for now.
                self.store.journal().set_pins(cdo, set, true);
            }
        }
        Ok(())
    }

    fn reconfigure_defined(&mut self, cdo: Slot, sources: Sources<'_>) -> Result<(), Error> {
        for property in self.store.heap.class_info(cdo).config_properties().collect::<Vec<_>>() {
            let (object, class) =
                (Inheritance::of(&self.store.heap, cdo), self.store.heap.class_info(cdo));
            let (leaves, old) = (object.leaves(), object.own(property).to_owned_value());
            let coded = class.unconfigured.iter().find(|(at, _)| *at == property);
            let is_inherited = coded.is_none() && object.properties().contains(&property);
            let base = match coded {
                Some((_, coded)) => coded.clone(),
                None if is_inherited => object.inherited(property).view().to_owned_value(),
                None => old.clone(),
            };
            let leaves_set =
                |source: &dyn ConfigSource| source.leaves_set(class, property, base.view());
            let [was_set, is_set] =
                sources.map(|source| source.map(leaves_set).unwrap_or_default());
            let [before, after] = self.old_and_new(cdo, property, base.view(), sources)?;
            let is_unedited =
                |&at: &usize| identical(leaves[at].of(old.view()), leaves[at].of(before.view()));
            let touched: Vec<_> =
                was_set.iter().chain(&is_set).copied().filter(is_unedited).collect();
            let merged = object.merged(property, after.view(), |at| touched.contains(&at));
            let mut journal = self.store.journal();
            merged.into_iter().for_each(|merged| journal.assign(cdo, property, merged));
            for leaf in touched {
                journal.set_pins(cdo, [leaf], is_set.contains(&leaf) || !is_inherited);
            }
            self.propagate([Edited { template: cdo, property, old }].into(), |_, _| true);
        }
        Ok(())
    }

    /// What the old and the new config each make of `base`, as that property of the CDO.
    fn old_and_new(
        &self,
        cdo: Slot,
        property: usize,
        base: View<'_>,
        [old, new]: Sources<'_>,
    ) -> Result<[OwnedValue; 2], ConfigError> {
        let heap = &self.store.heap;
        let apply =
            |source: &dyn ConfigSource| source.applied_to(heap, heap.class_id(cdo), property, base);
        // The old config was accepted once. If a class that it names has gone since, it sets nothing.
        let old = old.and_then(|old| apply(old).ok()?);
        Ok([old, new.map_or(Ok(None), apply)?]
            .map(|set| set.unwrap_or_else(|| base.to_owned_value())))
    }
}
