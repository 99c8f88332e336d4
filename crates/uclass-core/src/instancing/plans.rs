//! The plans that a store has compiled.

use super::new_object::Request;
use super::plan::Plan;
use crate::class::{ClassId, Registry};
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::slots::Slots;

/// A plan's position, which holds until a template changes.
#[derive(Clone, Copy)]
pub(super) struct PlanId(u32);

const RECENT_BITS: u32 = 8;

/// The plan of each template that has been instanced since it last changed.
pub(crate) struct Plans {
    plans: Vec<Option<Plan>>,
    vacant: Vec<PlanId>,
    by_template: HashMap<Slot, PlanId>,
    /// A cache in front of `by_template`, so that creation hashes nothing. Its templates are live.
    recent: Box<[(Option<RawHandle>, PlanId); 1 << RECENT_BITS]>,
    /// The line of `recent` that was found last. Its plan can be loaded before the template is known.
    last: (Option<RawHandle>, PlanId),
}

impl Default for Plans {
    fn default() -> Self {
        let recent = Box::new([(None, PlanId(0)); 1 << RECENT_BITS]);
        Plans {
            plans: Vec::new(),
            vacant: Vec::new(),
            by_template: HashMap::default(),
            recent,
            last: (None, PlanId(0)),
        }
    }
}

/// Multiplied, since templates tend to be the first slots of their blocks.
#[inline]
fn line_of(template: Slot) -> usize {
    (template.0.wrapping_mul(0x9E37_79B1) >> (u32::BITS - RECENT_BITS)) as usize
}

const IN_USE: &str = "a plan outlives the creation that uses it";

impl Plans {
    /// The plan that fits the request, if there is one. Its template passed all checks to get it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fitting(
        &mut self,
        slots: &Slots,
        classes: &Registry,
        request: &Request,
    ) -> Option<(PlanId, &mut Plan)> {
        let template = match request.template {
            _ if request.transients_from_cdo => return None,
            Some((template, _)) => template,
            None => classes.get(request.class.unwrap_or_else(|| request.base.class()))?.cdo?,
        };
        let id = self.find(slots, template)?;
        let (plan, base) = (self.get_mut(id), request.base);
        if !std::ptr::eq(plan.last_base, base.native) {
            std::hint::cold_path();
            plan.native.layout.offset_of(base.native, base.depth)?;
            plan.last_base = base.native;
        }
        request.class.is_none_or(|class| class == plan.class).then_some((id, plan))
    }

    /// The plan of a live template, if it has one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn find(&mut self, slots: &Slots, template: RawHandle) -> Option<PlanId> {
        let is_for_it = |line: (Option<_>, _)| line.0.map_or(0, RawHandle::bits) == template.bits();
        if !is_for_it(self.last) {
            std::hint::cold_path();
            let line = self.recent[line_of(template.slot())];
            if !is_for_it(line) {
                return self.find_and_cache(slots, template);
            }
            self.last = line;
        }
        Some(self.last.1)
    }

    #[cold]
    #[inline(never)]
    fn find_and_cache(&mut self, slots: &Slots, template: RawHandle) -> Option<PlanId> {
        slots.resolve(template)?;
        let id = *self.by_template.get(&template.slot())?;
        self.recent[line_of(template.slot())] = (Some(template), id);
        Some(id)
    }

    /// The classes in a new instance of the template, if it has a plan and that has no hook to run.
    #[inline]
    pub(crate) fn classes_of_copy(
        &mut self,
        slots: &Slots,
        template: RawHandle,
    ) -> Option<&[ClassId]> {
        let id = self.find(slots, template)?;
        Some(self.get(id)).filter(|plan| !plan.has_post_init).map(|plan| &plan.classes[..])
    }

    pub(super) fn insert(&mut self, template: Slot, plan: Plan) -> PlanId {
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.plans.push(None);
            PlanId(self.plans.len() as u32 - 1)
        });
        self.plans[id.0 as usize] = Some(plan);
        self.by_template.insert(template, id);
        id
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get(&self, id: PlanId) -> &Plan {
        self.plans[id.0 as usize].as_ref().expect(IN_USE)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get_mut(&mut self, id: PlanId) -> &mut Plan {
        self.plans[id.0 as usize].as_mut().expect(IN_USE)
    }

    /// For when templates may have stopped being live without `forget`.
    pub(crate) fn empty_cache(&mut self) {
        self.recent.fill((None, PlanId(0)));
        self.last.0 = None;
    }

    /// Drops the plans that copy this object: its own and those of its outers.
    pub(crate) fn forget_around(&mut self, heap: &Heap, slot: Slot) {
        if heap.is_template(slot) {
            heap.slots.outers_from(slot).for_each(|template| self.forget(template));
        }
    }

    pub(crate) fn forget(&mut self, template: Slot) {
        if let Some(id) = self.by_template.remove(&template) {
            self.plans[id.0 as usize] = None;
            self.vacant.push(id);
            (self.recent[line_of(template)].0, self.last.0) = (None, None);
        }
    }
}
