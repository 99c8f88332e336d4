//! Applying config to classes that are already in use.

use std::collections::VecDeque;

use super::propagate::Edited;
use crate::class::ClassId;
use crate::config::ConfigSource;
use crate::handle::Slot;
use crate::history::Change;
use crate::reflect::{OwnedValue, View, identical};
use crate::store::Store;
use crate::{ConfigError, Error};

impl Store {
    /// Makes `source` the config, and passes each default that this changes on as an edit would.
    pub(crate) fn reconfigure(&mut self, source: Box<dyn ConfigSource>) -> Result<(), Error> {
        let mut built: Vec<_> = self.classes.iter().filter(|class| class.cdo.is_some()).collect();
        built.sort_by_key(|class| class.lineage.len());
        let (native, defined): (Vec<_>, Vec<_>) =
            built.into_iter().partition(|class| class.is_native());
        let [native, defined] =
            [native, defined].map(|all| all.iter().map(|it| it.id).collect::<Vec<_>>());

        let mut edited = VecDeque::new();
        for class in native {
            self.reconfigure_native(class, &*source, &mut edited)?;
        }
        // Each native CDO reads its bases' sections itself.
        self.propagate(edited, |store, instance| {
            let is_top = store.slots.links(instance).outer == Slot::NONE;
            let is_default =
                store.is_cdo(instance) || is_top && store.templates.pristine.is_copy(instance);
            !(is_default && store.class_info(instance).is_native())
        });
        for class in defined {
            self.reconfigure_defined(class, &*source)?;
        }
        self.change(Change::Config(Some(source)));
        Ok(())
    }

    /// A value that an edit has changed since it was configured stays.
    fn reconfigure_native(
        &mut self,
        class: ClassId,
        source: &dyn ConfigSource,
        edited: &mut VecDeque<Edited>,
    ) -> Result<(), Error> {
        let cdo = self.default_object(class)?;
        let mut targets = vec![cdo.slot(), self.pristine(cdo).slot()];
        targets.dedup();
        for (property, coded) in self.classes[class].unconfigured.clone() {
            let [old, new] = self.old_and_new(class, property, coded.view(), source)?;
            let [old, new] = [&old, &new].map(|it| it.as_ref().unwrap_or(&coded).view());
            for &template in &targets {
                let (leaves, value) =
                    (&self.classes[class].leaves, self.property(template, property));
                let is_unedited = |at: usize| identical(leaves[at].of(value), leaves[at].of(old));
                if let Some(merged) = self.merged(template, property, new, is_unedited) {
                    edited.push_back(Edited { template, property, old: value.to_owned_value() });
                    self.assign(template, property, merged);
                }
            }
        }
        Ok(())
    }

    /// Applies the class's own section to a CDO that its definition has just set up.
    pub(super) fn configure_defined(&mut self, class: ClassId, cdo: Slot) -> Result<(), Error> {
        let (own, info) = (self.own_leaves(cdo), &self.classes[class]);
        let is_own = |at: usize| {
            at >= self.inherited_count(cdo)
                || info.leaves.of_property(at).any(|it| own.contains(it))
        };
        let coded = info.config_properties().filter(|&property| is_own(property));
        self.classes[class].unconfigured =
            coded.map(|at| (at, self.property(cdo, at).to_owned_value())).collect();
        for property in self.classes[class].config_properties().collect::<Vec<_>>() {
            let Some(source) = self.config.as_deref() else { break };
            let base = self.property(cdo, property);
            if let Some(value) = self.configured(source, class, property, base)? {
                let set = self.configured_leaves(source, class, property, base);
                self.assign(cdo, property, value);
                // A class's section beats its parent's even where they agree for now.
                set.into_iter().for_each(|leaf| self.pin(cdo, leaf..leaf + 1, true));
            }
        }
        Ok(())
    }

    fn reconfigure_defined(
        &mut self,
        class: ClassId,
        source: &dyn ConfigSource,
    ) -> Result<(), Error> {
        let cdo = self.default_object(class)?.slot();
        for property in self.classes[class].config_properties().collect::<Vec<_>>() {
            let coded = self.classes[class].unconfigured.iter().find(|(at, _)| *at == property);
            let is_inherited = coded.is_none() && property < self.inherited_count(cdo);
            let base = match coded {
                Some((_, coded)) => coded.clone(),
                None if is_inherited => self.inherited(cdo, property).as_ref().to_owned_value(),
                None => self.property(cdo, property).to_owned_value(),
            };
            let old = self.property(cdo, property).to_owned_value();
            let [was_set, is_set] = [self.config.as_deref(), Some(source)].map(|source| {
                let leaves = |source| self.configured_leaves(source, class, property, base.view());
                source.map(leaves).unwrap_or_default()
            });
            let [before, after] = self.old_and_new(class, property, base.view(), source)?;
            let [before, after] = [&before, &after].map(|it| it.as_ref().unwrap_or(&base).view());
            let (leaves, value) = (&self.classes[class].leaves, old.view());
            let is_unedited = |at: usize| identical(leaves[at].of(value), leaves[at].of(before));
            let touched: Vec<_> =
                was_set.iter().chain(&is_set).copied().filter(|&at| is_unedited(at)).collect();
            let merged = self.merged(cdo, property, after, |at| touched.contains(&at));
            merged.into_iter().for_each(|merged| self.assign(cdo, property, merged));
            for leaf in touched {
                self.pin(cdo, leaf..leaf + 1, is_set.contains(&leaf) || !is_inherited);
            }
            self.propagate([Edited { template: cdo, property, old }].into(), |_, _| true);
        }
        Ok(())
    }

    /// What the present config and `source` each make of `base`.
    fn old_and_new(
        &self,
        class: ClassId,
        property: usize,
        base: View<'_>,
        source: &dyn ConfigSource,
    ) -> Result<[Option<OwnedValue>; 2], ConfigError> {
        // The old config was accepted once. If a class that it names has gone since, it sets nothing.
        let old = self
            .config
            .as_deref()
            .and_then(|old| self.configured(old, class, property, base).ok()?);
        Ok([old, self.configured(source, class, property, base)?])
    }
}
