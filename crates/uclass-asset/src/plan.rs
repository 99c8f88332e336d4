//! What loading and saving work out once for each class.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use uclass_core::__private::transfer::{self, Migration};
use uclass_core::extend::Member;
use uclass_core::{Class, ClassInfo, Kind, Obj, Objects, PropertyFlags};

use crate::typed::{Codec, is_newtype, is_tuple};
use crate::{Data, Values};

pub(crate) struct Plan {
    pub(crate) class: Class,
    /// Bases first, as core numbers them.
    pub(crate) parts: Vec<Member>,
    /// The parts that are saved, in the order of their names.
    pub(crate) saved: Vec<Layout>,
    /// The leaves of the parts that are not.
    pub(crate) transient: Vec<usize>,
    /// For each leaf, how it can skip the general conversions.
    pub(crate) shortcuts: Vec<Shortcut>,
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

impl transfer::Migratable for Data {}

impl Version {
    pub(crate) fn has_migration(self) -> bool {
        self.migration.is_some()
    }

    /// Brings values that were written for the version `from` up to the next.
    pub(crate) fn migrate(self, from: u32, values: &mut Values) -> Result<(), String> {
        self.migration.map_or(Ok(()), |migrate| migrate(from, values))
    }
}

/// A part as the binary format has it.
pub(crate) struct Layout {
    /// Its position among its siblings.
    pub(crate) at: usize,
    /// The number of its name in the file that is being saved.
    pub(crate) key: OnceCell<u32>,
    pub(crate) members: Vec<Layout>,
}

#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    Plain(Codec),
    /// A reference to that class.
    Handle(Class),
    /// An array or a list of those.
    Handles(Class),
}

impl Plan {
    fn new(objects: &Objects, class: &ClassInfo) -> Plan {
        let parts = Member::all(class);
        let mut shortcuts = Vec::new();
        parts.iter().for_each(|part| add_shortcuts(part, &mut shortcuts));
        let mut saved = sorted(&parts);
        saved.retain(|it| !is_transient(&parts[it.at]));
        let transient = parts.iter().filter(|it| is_transient(it));
        let transient = transient.flat_map(|it| it.leaves.clone()).collect();
        let versions = transfer::class_versions(objects, class).into_iter();
        let versions = versions
            .map(|(class, number, migration)| Version { class, number, migration })
            .collect();
        Plan { class: class.class(), parts, saved, transient, shortcuts, versions }
    }
}

pub(crate) fn is_transient(part: &Member) -> bool {
    part.info.flags().contains(PropertyFlags::TRANSIENT)
}

/// Whether it is a struct that is written as a table of its members.
pub(crate) fn is_table(members: &[Member]) -> bool {
    let names = || members.iter().map(|member| member.name.as_str());
    !is_newtype(names()) && !is_tuple(names())
}

fn sorted(parts: &[Member]) -> Vec<Layout> {
    let layout = |(at, part): (usize, &Member)| Layout {
        at,
        key: OnceCell::new(),
        members: sorted(part.members.as_deref().unwrap_or_default()),
    };
    let mut layouts: Vec<_> = parts.iter().enumerate().map(layout).collect();
    layouts.sort_by_key(|layout| &parts[layout.at].name);
    layouts
}

fn add_shortcuts(part: &Member, shortcuts: &mut Vec<Shortcut>) {
    if let Some(members) = &part.members {
        return members.iter().for_each(|member| add_shortcuts(member, shortcuts));
    }
    let target = |kind| if let Kind::Obj(it) | Kind::Weak(it) = kind { Some(it) } else { None };
    let shortcut = match part.info.ty().kind() {
        kind if let Some(class) = target(kind) => Shortcut::Handle(class),
        Kind::Array(item, _) | Kind::List(item) if let Some(class) = target(item.kind()) => {
            Shortcut::Handles(class)
        }
        _ => Codec::of(part.info.ty()).map_or(Shortcut::None, Shortcut::Plain),
    };
    shortcuts.extend(part.leaves.clone().map(|_| shortcut));
}

/// The plans of one load or save.
#[derive(Default)]
pub(crate) struct Plans(RefCell<Vec<Option<Rc<Plan>>>>);

impl Plans {
    /// `None` if the object is gone.
    #[inline(always)]
    pub(crate) fn of(&self, objects: &Objects, object: Obj) -> Option<Rc<Plan>> {
        let class = objects.class_info_of(object)?;
        let key = class.index();
        let known = self.0.borrow().get(key).cloned().flatten();
        Some(known.unwrap_or_else(|| self.add(objects, key, class)))
    }

    #[cold]
    fn add(&self, objects: &Objects, key: usize, class: &ClassInfo) -> Rc<Plan> {
        let mut plans = self.0.borrow_mut();
        let len = plans.len().max(key + 1);
        plans.resize(len, None);
        Rc::clone(plans[key].insert(Rc::new(Plan::new(objects, class))))
    }
}
