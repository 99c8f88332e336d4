//! What loading and saving work out once for each class.

use std::cell::RefCell;
use std::rc::Rc;

use uclass_core::__private::privileged::{self, Migration};
use uclass_core::extend::{Member, OwnedValue};
use uclass_core::{Class, ClassInfo, Obj, Objects, PropertyFlags};

use super::Table;
use crate::{Data, Values};

pub(crate) struct Plan {
    pub(crate) class: Class,
    /// Bases first. `table` has a field for each, and a struct's layout one for each of its members.
    pub(crate) properties: Vec<Member>,
    pub(crate) table: Table,
    /// By number.
    pub(crate) leaves: Vec<Member>,
    /// Where a load makes each leaf's value before it swaps that into an object. What it gets back
    /// serves for the next object, so nothing is allocated.
    pub(crate) staged: RefCell<Vec<Option<OwnedValue>>>,
    /// The leaves that are not saved.
    pub(crate) transient: Vec<usize>,
    /// The leaves of the properties that are marked `save_game`.
    pub(crate) always_saved: Vec<usize>,
    /// The properties that can name something which fails only when the program uses it.
    pub(crate) with_late_targets: Vec<usize>,
    /// The classes of the lineage that have a version, bases first.
    pub(crate) versions: Vec<Version>,
}

/// The present version of a class.
#[derive(Clone, Copy)]
pub(crate) struct Version {
    pub(crate) class: Class,
    pub(crate) number: u32,
    migration: Option<Migration>,
}

impl privileged::Migratable for Data {}

impl Version {
    pub(crate) fn has_migration(self) -> bool {
        self.migration.is_some()
    }

    /// Brings values that were written for the version `from` up to the next.
    pub(crate) fn migrate(self, from: u32, values: &mut Values) -> Result<(), String> {
        self.migration.map_or(Ok(()), |migrate| migrate(from, values))
    }
}

impl Plan {
    fn new(objects: &Objects, class: &ClassInfo) -> Plan {
        fn add_leaves(members: &[Member], leaves: &mut Vec<Member>) {
            for member in members {
                match &member.members {
                    Some(members) => add_leaves(members, leaves),
                    None => leaves.push(member.clone()),
                }
            }
        }
        let (properties, mut leaves) = (Member::all(class), Vec::new());
        add_leaves(&properties, &mut leaves);
        let transient = properties.iter().filter(|property| is_transient(property));
        let is_marked = |property: &&Member| {
            property.info.flags().contains(PropertyFlags::SAVE_GAME) && !is_transient(property)
        };
        let version = |(class, number, migration)| Version { class, number, migration };
        Plan {
            class: class.class(),
            table: Table::new(
                properties.iter().map(|property| (&*property.name, &property.info)),
                0,
            ),
            staged: vec![None; leaves.len()].into(),
            leaves,
            transient: transient.flat_map(|property| property.leaves.clone()).collect(),
            always_saved: properties
                .iter()
                .filter(is_marked)
                .flat_map(|marked| marked.leaves.clone())
                .collect(),
            with_late_targets: (0..properties.len())
                .filter(|&at| privileged::has_late_targets(properties[at].info.ty()))
                .collect(),
            versions: privileged::class_versions(objects, class).into_iter().map(version).collect(),
            properties,
        }
    }
}

#[inline]
pub(crate) fn is_transient(property: &Member) -> bool {
    property.info.flags().contains(PropertyFlags::TRANSIENT)
}

/// The plans of one load or save.
#[derive(Default)]
pub(crate) struct Plans(RefCell<Vec<Option<Rc<Plan>>>>);

impl Plans {
    /// `None` if the object is gone.
    #[inline(always)]
    pub(crate) fn of(&self, objects: &Objects, object: Obj) -> Option<Rc<Plan>> {
        let class = objects.class_info_of(object)?;
        let known = self.0.borrow().get(class.index()).cloned().flatten();
        Some(known.unwrap_or_else(|| self.add(objects, class)))
    }

    /// Whether any class that has been met has [such properties](Plan::with_late_targets).
    pub(crate) fn have_late_targets(&self) -> bool {
        self.0.borrow().iter().flatten().any(|plan| !plan.with_late_targets.is_empty())
    }

    #[cold]
    fn add(&self, objects: &Objects, class: &ClassInfo) -> Rc<Plan> {
        let mut plans = self.0.borrow_mut();
        let count = plans.len().max(class.index() + 1);
        plans.resize(count, None);
        Rc::clone(plans[class.index()].insert(Rc::new(Plan::new(objects, class))))
    }
}
