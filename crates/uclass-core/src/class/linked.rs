//! A native class joined with its bases, once a process.

use std::sync::atomic::{AtomicBool, Ordering};

use super::identity::Identity;
use super::layout::ClassLayout;
use super::{NativeClass, ObjectHooks};
use crate::hash::HashSet;
use crate::hooks::{Family, HookTables};
use crate::slots::DeclaredColumn;
use crate::supervisor::Supervisor;
use crate::{FunctionInfo, Role};

/// Everything about a native class that is the same in every store.
pub(crate) struct Linked {
    pub(crate) native: &'static NativeClass,
    pub(crate) identity: Identity,
    pub(crate) layout: ClassLayout,
    pub(crate) hooks: HookTables,
    /// A data-defined class below it has other tables, in some store. Until then no call looks further.
    has_overriding_subclass: AtomicBool,
    /// Most derived first, each name once, with the hooks that are not listed.
    pub(crate) functions: Vec<&'static FunctionInfo>,
    /// Its bases' first.
    pub(crate) columns: Vec<DeclaredColumn>,
    pub(crate) supervisor: Option<&'static dyn Supervisor>,
    /// One of `columns` reports references.
    pub(crate) has_traced_column: bool,
    pub(crate) only_for: Option<Role>,
    pub(crate) cluster: bool,
    pub(crate) post_construct: bool,
    /// Each instance runs `Default`, and then has properties copied over that.
    pub(crate) starts_from_default: bool,
    /// It or a base has fields that are cloned but not reflected.
    pub(crate) has_opaque_fields: bool,
    /// Marking has something to follow, apart from the object's links.
    pub(crate) is_traced: bool,
    /// There is more to that than the words of its layout.
    pub(crate) has_deep_edges: bool,
    /// It overrides `add_referenced_objects`.
    pub(crate) reports_references: bool,
    pub(crate) has_teardown_hooks: bool,
}

impl Linked {
    pub(super) fn new(native: &'static NativeClass) -> Linked {
        let decl = &native.decl;
        let base = native.base.map(|base| base().linked());
        let inherits = |flag: fn(&Linked) -> bool| base.is_some_and(flag);
        let layout = ClassLayout::new(native);
        let hooks = HookTables::new(base.map(|base| &base.hooks), decl.overrides);
        let columns = [base.map_or(&[][..], |base| &base.columns), decl.columns].concat();
        let has_traced_column = columns.iter().any(|column| column.has_references);
        let post_construct = decl.post_construct || inherits(|base| base.post_construct);

        let own = hooks.get::<dyn ObjectHooks>();
        let root = <dyn ObjectHooks as Family>::base_table();
        // An inherited entry is a copy of the root's pointer, so the addresses compare reliably.
        let waits = own.is_ready_for_finish_destroy.map(|hook| hook as usize)
            != root.is_ready_for_finish_destroy.map(|hook| hook as usize);
        let reports_references = own.add_referenced_objects.is_some();
        let has_deep_edges = reports_references || has_traced_column || !layout.nested().is_empty();
        let has_teardown_hooks =
            own.begin_destroy.is_some() || own.finish_destroy.is_some() || waits;

        Linked {
            native,
            identity: Identity::new(format!("{}.{}", native.package(), decl.name), Some(native)),
            functions: functions(native, base),
            columns,
            has_traced_column,
            supervisor: base.and_then(|base| base.supervisor).or(decl.supervisor),
            only_for: decl.only_for.or(base.and_then(|base| base.only_for)),
            cluster: decl.cluster || inherits(|base| base.cluster),
            post_construct,
            starts_from_default: post_construct
                || decl.has_skipped_fields
                || inherits(|base| base.starts_from_default),
            has_opaque_fields: decl.has_opaque_fields || inherits(|base| base.has_opaque_fields),
            is_traced: has_deep_edges || !layout.strong_words.is_empty(),
            has_deep_edges,
            reports_references,
            has_overriding_subclass: AtomicBool::new(false),
            has_teardown_hooks,
            layout,
            hooks,
        }
    }

    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.layout.ancestors().len() - 1
    }

    #[inline]
    pub(crate) fn has_overriding_subclass(&self) -> bool {
        self.has_overriding_subclass.load(Ordering::Relaxed)
    }

    pub(super) fn note_overriding_subclass(&self) {
        self.has_overriding_subclass.store(true, Ordering::Relaxed);
    }

    pub(crate) fn base(&self) -> Option<&'static Linked> {
        self.native.base.map(|base| base().linked())
    }

    /// Where that base, or the class itself, lies in an object.
    #[inline]
    pub(crate) fn offset_of(&self, base: &NativeClass, depth: usize) -> Option<usize> {
        // The class itself is asked for most, and needs no look at the table.
        if std::ptr::eq(self.native, base) { Some(0) } else { self.layout.offset_of(base, depth) }
    }

    pub(crate) fn derives_from(&self, base: &Linked) -> bool {
        self.layout.offset_of(base.native, base.depth()).is_some()
    }
}

fn functions(native: &'static NativeClass, base: Option<&Linked>) -> Vec<&'static FunctionInfo> {
    let of_interfaces = native.decl.overrides.iter().map(|entry| entry.functions);
    let own = native.decl.functions.into_iter().chain(of_interfaces).flatten();
    let mut names = HashSet::default();
    let all = own.chain(base.into_iter().flat_map(|base| base.functions.iter().copied()));
    all.filter(|function| names.insert((function.name(), function.is_listed()))).collect()
}
