//! Templates that stay alive: overrides, edits, and classes defined in data.
//!
//! Objects hold whole values, and an override is what differs from the archetype or is pinned. So a
//! change has to find out what is overridden *before* it alters an archetype. A change of values
//! does that from the old values in the journal (`propagate`). A change of structure notes it first
//! (`capture`), and then makes everything follow its archetype again (`synchronise`).

mod capture;
mod decided;
mod define;
mod dependencies;
mod edit;
mod effects;
mod engine;
mod inherited;
mod instances;
mod orphans;
mod overrides;
mod pins;
mod pristine;
mod propagate;
mod reclass;
mod reconfigure;
mod report;
mod restructure;
mod subobjects;
mod synchronise;

pub(crate) use capture::Capture;
pub use edit::Edit;
pub(crate) use effects::Effects;
pub use engine::Writer;
pub(crate) use instances::Instances;
pub use overrides::Override;
pub use report::{EditReport, LostOverride};

use crate::Name;
use crate::class::LeafSet;
use crate::handle::Slot;
use crate::hash::HashMap;
use crate::slots::SlotMap;
use crate::store::Store;

#[derive(Default)]
pub(crate) struct Templates {
    pub(crate) instances: Instances,
    /// Only for objects flagged `PINNED`.
    pins: SlotMap<LeafSet>,
    former_names: HashMap<Slot, Vec<Name>>,
    pub(crate) pristine: pristine::Pristine,
}

impl Store {
    /// Drops what is kept about a template that has ended.
    pub(crate) fn forget_template(&mut self, template: Slot) {
        self.plans.forget(template);
        self.templates.instances.forget(template);
        self.templates.former_names.remove(&template);
        self.templates.pristine.forget(template);
    }

    /// Oldest first.
    pub(crate) fn own_former_names(&self, template: Slot) -> &[Name] {
        self.templates.former_names.get(&template).map_or(&[], Vec::as_slice)
    }

    /// For a subobject under construction, which no history covers.
    pub(crate) fn declare_former_name(&mut self, template: Slot, name: Name) {
        self.templates.former_names.entry(template).or_default().push(name);
    }

    pub(crate) fn swap_former_names(&mut self, template: Slot, names: &mut Vec<Name>) {
        std::mem::swap(self.templates.former_names.entry(template).or_default(), names);
    }

    /// Drops the plans that copy this object.
    pub(crate) fn forget_plans(&mut self, slot: Slot) {
        if !self.is_template(slot) {
            return;
        }
        for template in self.outers_from(slot).collect::<Vec<_>>() {
            self.plans.forget(template);
        }
    }

    pub(crate) fn note_template_write(&mut self, slot: Slot, property: usize) {
        self.forget_plans(slot);
        if self.is_template(slot) && self.is_cdo(slot) {
            let link = &mut self.classes[self.slots.links(slot).class].post_construct;
            if !link.contains(&property) {
                link.push(property);
            }
        }
    }

    /// The outermost object that `slot` is in, or itself.
    pub(crate) fn top(&self, slot: Slot) -> Slot {
        self.outers_from(slot).last().unwrap_or(slot)
    }
}
