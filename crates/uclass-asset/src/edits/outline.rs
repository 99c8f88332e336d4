//! What a template or a class's defaults say of themselves, as a value that can be kept and compared.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use uclass_core::extend::{Column, LeafSet, Member};
use uclass_core::{Class, Obj, Objects, ReferenceCollector};

use crate::builder::Receipt;
use crate::codec::{Plan, Plans, is_transient};
use crate::earlier::Earlier;
use crate::hash::HashSet;
use crate::tree::{self, saved_subobjects};
use crate::unknown::mark;
use crate::{Data, Reference};

/// How a path to a part of the same template starts. The parts' [keys](key) follow.
pub(super) const OWN_PART: &str = "/edited";
/// What the key of an inherited part starts with.
const INHERITED: char = '^';
/// What the key of a part starts with if a sibling has once had its name.
const NEWER: char = '+';

/// How one part of a template differs from its archetype. A change further up leaves it the same.
#[derive(Clone, Default)]
pub(super) struct Outline {
    /// `None` for the template itself, and for an inherited part.
    pub(super) origin: Option<Origin>,
    /// `None` for the template itself, and for an inherited part with the name of its original.
    pub(super) name: Option<String>,
    /// It is inherited, and not there.
    pub(super) is_removed: bool,
    /// By [`Leaf::path`]. A reference out of the template is a [`mark`].
    pub(super) values: BTreeMap<String, Data>,
    /// The values that config has set in place of those.
    pub(super) configured: BTreeMap<String, Data>,
    /// By [`key`]. An inherited one that differs in nothing is left out.
    pub(super) parts: BTreeMap<String, Outline>,
    /// The keys of all its parts.
    pub(super) order: Vec<String>,
    /// The inherited parts do not come first, or not in the order of their originals.
    pub(super) has_own_order: bool,
}

/// What a part is made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Class(Class),
    Template(Obj),
}

/// Config and order follow from changes elsewhere, so they do not count.
impl PartialEq for Outline {
    fn eq(&self, other: &Outline) -> bool {
        (self.origin, &self.name, self.is_removed, &self.values, &self.parts)
            == (other.origin, &other.name, other.is_removed, &other.values, &other.parts)
    }
}

/// The key that a part had when its file was loaded or saved.
pub(super) struct Label(pub(super) String);

impl Column for Label {}

/// What tells a part of a template from its siblings, and stays when an edit renames it.
pub(super) fn key(objects: &Objects, part: Obj) -> String {
    if tree::is_inherited(objects, part) {
        return inherited_key(objects, objects.archetype(part).unwrap_or_default());
    }
    let first_name = |part: Obj| match objects.column(part) {
        Some(Label(label)) => Some(label.clone()),
        None => Some(name_of(objects, tree::unedited_copy(objects, part)?)),
    };
    first_name(part).unwrap_or_else(|| {
        let siblings = saved_subobjects(objects, objects.outer(part).unwrap_or_default());
        let own = siblings.filter(|&sibling| !tree::is_inherited(objects, sibling));
        let (taken, mut key) =
            (HashSet::from_iter(own.filter_map(first_name)), name_of(objects, part));
        while taken.contains(&key) {
            key.insert(0, NEWER);
        }
        key
    })
}

/// The key of the copies of `original`.
pub(super) fn inherited_key(objects: &Objects, original: Obj) -> String {
    format!("{INHERITED}{}", key(objects, original))
}

/// The name that a key was made from.
pub(super) fn name_in(key: &str) -> &str {
    key.trim_start_matches([INHERITED, NEWER])
}

pub(super) fn name_of(objects: &Objects, object: Obj) -> String {
    tree::name(objects, object).unwrap_or_default().to_string()
}

/// The reference to `target` if it lies in `top`.
pub(super) fn own_part(objects: &Objects, top: Obj, target: Obj) -> Option<Reference> {
    let way = Vec::from_iter(tree::outwards(objects, target));
    let (_, inside) = way.split_last().filter(|(outermost, _)| **outermost == top)?;
    let keys = inside.iter().rev().map(|&part| format!("/{}", key(objects, part)));
    Some(Reference::new(keys.fold(OWN_PART.to_owned(), |path, key| path + &key)))
}

/// A leaf that is saved.
pub(super) struct Leaf<'a> {
    /// The names of its property and members, joined by `/`.
    pub(super) path: String,
    pub(super) member: &'a Member,
    /// Its object's archetype does not have it.
    pub(super) is_declared: bool,
}

/// The leaves of `object` that are `wanted`, and those that its archetype does not have.
pub(super) fn leaves<'a>(
    objects: &Objects,
    (object, plan): (Obj, &'a Plan),
    wanted: &dyn Fn(usize) -> bool,
) -> Vec<Leaf<'a>> {
    let is_default =
        objects.archetype(object).and_then(|base| objects.class_of(base)) != Some(plan.class);
    let (mut pending, mut leaves) = (Vec::new(), Vec::new());
    for property in plan.properties.iter().filter(|property| !is_transient(property)) {
        let is_declared = is_default && property.info.declared_by() == plan.class;
        let is_wanted = |member: &Member| is_declared || member.leaves.clone().any(wanted);
        pending.extend(is_wanted(property).then(|| (property.name.clone(), property)));
        while let Some((path, member)) = pending.pop() {
            let Some(members) = &member.members else {
                leaves.push(Leaf { path, member, is_declared });
                continue;
            };
            let members = members.iter().filter(|inner| is_wanted(inner));
            pending.extend(members.map(|inner| (format!("{path}/{}", inner.name), inner)));
        }
    }
    leaves
}

impl Outline {
    /// That of a whole template, a CDO, or the unedited copy of a CDO.
    pub(super) fn of(objects: &Objects, plans: &Plans, top: Obj) -> Outline {
        let mut outline = Outline::default();
        outline.describe(objects, plans, top, top);
        outline
    }

    /// The templates that its own parts are made from, at any depth.
    fn templates(&self) -> Vec<Obj> {
        let mut all = Vec::from_iter(self.parts.values().flat_map(Outline::templates));
        if let Some(Origin::Template(template)) = self.origin {
            all.push(template);
        }
        all
    }

    fn describe(&mut self, objects: &Objects, plans: &Plans, object: Obj, top: Obj) {
        self.describe_values(objects, plans, object, top);
        for part in saved_subobjects(objects, object) {
            let (name, is_inherited) = (name_of(objects, part), tree::is_inherited(objects, part));
            let original = objects.archetype(part).unwrap_or_default();
            let mut outline = Outline {
                origin: (!is_inherited).then(|| Origin::of(objects, part)),
                name: Some(name)
                    .filter(|name| !is_inherited || *name != name_of(objects, original)),
                ..Outline::default()
            };
            outline.describe(objects, plans, part, top);
            self.order.push(key(objects, part));
            if outline != Outline::default() {
                self.parts.extend(self.order.last().cloned().map(|key| (key, outline)));
            }
        }
        let archetype = objects.archetype(object).unwrap_or_default();
        let copied =
            || saved_subobjects(objects, object).filter_map(|part| objects.archetype(part));
        let (mut in_turn, copied) = (copied(), HashSet::from_iter(copied()));
        for original in tree::expected_subobjects(objects, object, archetype) {
            if copied.contains(&original) {
                self.has_own_order |= in_turn.next() != Some(original);
            } else {
                let removed = Outline { is_removed: true, ..Outline::default() };
                self.parts.insert(inherited_key(objects, original), removed);
            }
        }
    }

    pub(super) fn describe_values(
        &mut self,
        objects: &Objects,
        plans: &Plans,
        object: Obj,
        top: Obj,
    ) {
        let Some((plan, class)) = plans.of(objects, object).zip(objects.class_info_of(object))
        else {
            return;
        };
        // Config reaches the unedited copy of a Rust class's defaults too.
        let has_config = class.existing_cdo() == Some(object) && !class.is_native();
        let own: LeafSet = tree::chosen_leaves(objects, object);
        let spell = |target: Obj| match target.is_valid(objects) {
            true => own_part(objects, top, target).unwrap_or_else(|| mark(target)),
            false => Reference::default(),
        };
        let data = |view| {
            Data::from_view(view, spell)
                .unwrap_or_else(|_| Data::from_value(&view.to_value(), spell))
        };
        for Leaf { path, member, .. } in leaves(objects, (object, &plan), &|at| own.contains(at)) {
            let Ok(view) = objects.view(object, &member.path) else { continue };
            let at = member.leaves.start;
            match has_config.then(|| tree::authored_value(objects, object, at)).flatten() {
                Some(authored) => {
                    self.configured.insert(path.clone(), data(view));
                    self.values.extend(authored.map(|authored| (path, data(authored))));
                }
                None => _ = self.values.insert(path, data(view)),
            }
        }
    }
}

impl Origin {
    /// That of a part that is not inherited.
    pub(super) fn of(objects: &Objects, part: Obj) -> Origin {
        let archetype = objects.archetype(part).unwrap_or_default();
        let class = objects.class_of(part).unwrap_or_default();
        let cdo = class.info(objects).and_then(|info| info.existing_cdo()).unwrap_or_default();
        let is_cdo = archetype == cdo || tree::unedited_copy(objects, cdo) == Some(archetype);
        if is_cdo { Origin::Class(class) } else { Origin::Template(archetype) }
    }
}

/// Beside a file's template or CDO: what that was like when the file was last loaded or saved.
pub(crate) struct AsFiled {
    pub(super) outline: Outline,
    /// For a class, its parent and the properties that it adds.
    declaration: String,
    /// The store's count of edits when the template was last known to be like that.
    unedited_at: AtomicU64,
    /// The templates that its parts were made from, which are needed to make them again.
    origins: Vec<Obj>,
    /// Its outline and declaration before each reload.
    earlier: Earlier<(Outline, String)>,
}

impl Column for AsFiled {
    const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> =
        Some(|filed, collector| filed.origins.iter().for_each(|&origin| collector.add(origin)));
}

impl AsFiled {
    /// Notes that the template or CDO `top` is as its file has it.
    pub(crate) fn note(objects: &mut Objects, plans: &Plans, top: Obj) {
        AsFiled::note_with(objects, plans, top, None, |_| {});
    }

    /// The same, but for the edits that `unedit` takes out of its outline. A reload gives its receipt.
    pub(super) fn note_with(
        objects: &mut Objects,
        plans: &Plans,
        top: Obj,
        receipt: Option<&Receipt>,
        unedit: impl FnOnce(&mut Outline),
    ) {
        if !top.is_valid(objects) {
            return;
        }
        let mut pending = vec![top];
        while let Some(outer) = pending.pop() {
            let first = pending.len();
            pending.extend(saved_subobjects(objects, outer));
            let own = pending[first..].iter().filter(|&&part| !tree::is_inherited(objects, part));
            let mut own = Vec::from_iter(own.copied());
            let has_labels = own.iter().any(|&part| objects.column::<Label>(part).is_some());
            let label = |part| if has_labels { key(objects, part) } else { name_of(objects, part) };
            let labels = Vec::from_iter(own.drain(..).map(|part| (part, Label(label(part)))));
            labels.into_iter().for_each(|(part, label)| _ = objects.insert_column(part, label));
        }
        let (mut outline, mut earlier) = (Outline::of(objects, plans, top), Earlier::default());
        unedit(&mut outline);
        let mut unedited_at = tree::template_edits(objects);
        if let Some(old) = objects.column::<AsFiled>(top) {
            // It may have edits left, so the next to ask has to compare.
            unedited_at = unedited_at.wrapping_sub(1);
            if let Some(receipt) = receipt {
                let (outline, declaration) = old.in_force();
                earlier.clone_from(&old.earlier);
                earlier.push(receipt, (outline.clone(), declaration.into()));
            }
        }
        let (origins, declaration) = (outline.templates(), declaration(objects, top));
        let unedited_at = unedited_at.into();
        _ = objects
            .insert_column(top, AsFiled { outline, declaration, unedited_at, origins, earlier });
    }

    /// The outline and the declaration, or those from before the reloads that have been undone.
    fn in_force(&self) -> (&Outline, &str) {
        let earlier = self.earlier.in_force().map(|(outline, declared)| (outline, &**declared));
        earlier.unwrap_or((&self.outline, &self.declaration))
    }

    /// The outline that the program's edits start from, unless it has redefined the class.
    pub(super) fn before_edits(&self, objects: &Objects, top: Obj) -> Option<&Outline> {
        let (outline, declared) = self.in_force();
        (declared == declaration(objects, top)).then_some(outline)
    }

    /// Whether `top` is a file's, and no longer as that has it.
    pub(crate) fn differs(objects: &Objects, plans: &Plans, top: Obj) -> bool {
        objects.column(top).is_some_and(|filed: &AsFiled| {
            filed.is_redefined(objects, top) || filed.outline != Outline::of(objects, plans, top)
        })
    }

    /// As `differs`, at no cost while the program has edited no template.
    pub(crate) fn is_edited(objects: &Objects, plans: &Plans, top: Obj) -> bool {
        let Some(AsFiled { unedited_at, .. }) = objects.column(top) else { return false };
        let now = tree::template_edits(objects);
        let is_edited =
            unedited_at.load(Ordering::Relaxed) != now && AsFiled::differs(objects, plans, top);
        if !is_edited {
            unedited_at.store(now, Ordering::Relaxed);
        }
        is_edited
    }

    pub(super) fn is_redefined(&self, objects: &Objects, top: Obj) -> bool {
        self.declaration != declaration(objects, top)
    }
}

fn declaration(objects: &Objects, top: Obj) -> String {
    let class = objects.class_info_of(top).filter(|class| class.existing_cdo() == Some(top));
    let describe = |class: &uclass_core::ClassInfo| {
        let own = class.property_link().filter(|property| property.declared_by() == class.class());
        let own = Vec::from_iter(own.map(|property| (property.name(), property.ty())));
        // By handle, which stays when the parent is renamed.
        format!("{:?} {own:?}", objects.archetype(top).map(Obj::to_bits))
    };
    class.map(describe).unwrap_or_default()
}
