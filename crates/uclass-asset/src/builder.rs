//! The changes that a load or a restore makes to a store, and that core lets no other crate make.
//!
//! They reach into templates, and pass by the hooks and the checks that guard objects in use, so they
//! are only for objects that are being loaded. This is the one module that calls core's hidden API
//! to change a store.

use std::any::Any;
use std::collections::BTreeMap;

use uclass_core::__private::privileged;
use uclass_core::extend::{LeafSet, Member, OwnedValue};
use uclass_core::{
    Class, ClassDefinition, EditReport, Error, Name, Obj, Object, ObjectHooks, ObjectName, Objects,
    Root,
};

use crate::aliases::Aliases;
use crate::tree;
use crate::unknown::{self, PartlyKnownTemplates};

pub(crate) use uclass_core::__private::privileged::{
    Receipt, Rework, edit_quietly, post_load, remove_unused, reorder_quietly,
};

/// Builds live objects, or inside [`edit_templates`] templates.
///
/// A change of structure does not reach what is made from a template, so it is for new ones only. The
/// methods that return no `Result` panic for an object that is not live.
pub(crate) struct Builder<'a>(privileged::Builder<'a>);

/// Whether the objects that follow an edited template hear of it through `post_edit_change`.
#[derive(PartialEq)]
pub(crate) enum Hooks {
    Run,
    Skip,
}

/// The payload of a panic.
pub(crate) type Panic = Box<dyn Any + Send>;

/// Runs `work`, and takes back all that it did if it gives `None`. Under a `label` it is a step of the
/// store's undo history, if there is one.
///
/// The `Drop` of an old value may panic when the work stands already. That panic is returned, for the
/// caller to resume once it has kept its own books.
pub(crate) fn all_or_nothing(
    objects: &mut Objects,
    label: Option<&str>,
    work: impl FnOnce(&mut Objects) -> Option<()>,
) -> Option<Option<Panic>> {
    privileged::commit(objects, label, |objects| work(objects).ok_or(())).ok()
}

/// Runs `work` on templates, inside [`all_or_nothing`]. Unless it returns `true`, it is taken back and
/// there is no report. No hook runs before it is over.
pub(crate) fn edit_templates(
    objects: &mut Objects,
    hooks: Hooks,
    work: impl FnOnce(&mut Builder) -> bool,
) -> Result<Option<EditReport>, Error> {
    privileged::revise(objects, hooks == Hooks::Skip, |inner| work(&mut Builder(inner.reborrow())))
}

fn filling(fill: impl FnOnce(&mut Builder, Obj)) -> impl FnOnce(&mut privileged::Builder, Obj) {
    |inner, template| fill(&mut Builder(inner.reborrow()), template)
}

impl<'a> Builder<'a> {
    pub(crate) fn new(objects: &'a mut Objects) -> Self {
        Builder(privileged::Builder::new(objects))
    }

    #[inline]
    pub(crate) fn objects(&self) -> &Objects {
        self.0.objects()
    }

    pub(crate) fn keep_alive(&mut self, object: Obj) -> Root {
        self.0.root(object)
    }

    /// The class's default object, which is built if need be.
    pub(crate) fn cdo(&mut self, class: Class) -> Result<Obj, Error> {
        self.0.cdo(class)
    }

    /// Makes an object in `outer` from the template `source`. A live one gets `post_init_properties`.
    #[inline]
    pub(crate) fn add(
        &mut self,
        outer: Obj,
        name: Name,
        source: Obj,
        is_owned: bool,
    ) -> Result<Obj, Error> {
        self.0.add(outer, name, source, is_owned)
    }

    /// Removes a subobject. The objects that it was instanced with refer to `heir` in its place.
    pub(crate) fn remove(&mut self, object: Obj, heir: Option<Obj>) -> Result<(), Error> {
        match heir {
            Some(heir) => self.0.replace(object, heir),
            None => self.0.remove(object),
        }
    }

    pub(crate) fn rename(&mut self, object: Obj, name: Name) -> Result<(), Error> {
        self.0.rename(object, name)
    }

    /// Gives the object a name that is free, so that another can have its own.
    pub(crate) fn rename_aside(&mut self, object: Obj) -> Result<(), Error> {
        self.0.rename_aside(object)
    }

    /// Puts the subobjects of one outer into that order.
    pub(crate) fn reorder(&mut self, subobjects: Vec<Obj>) {
        subobjects.into_iter().for_each(|subobject| self.0.move_to_end(subobject));
    }

    /// Notes the former names of an object or a template that has just been made.
    #[cold]
    pub(crate) fn declare_aliases(&mut self, object: Obj, aliases: &[String]) {
        let names = aliases.iter().map(ObjectName::from);
        if self.objects().is_template(object) {
            return names.for_each(|name| self.0.add_alias(object, tree::lend(&name)));
        }
        let mut all = std::mem::take(self.0.resource_mut::<Aliases>());
        all.insert(self.objects(), object, names.collect());
        *self.0.resource_mut() = all;
    }

    /// Swaps each value with that member of the object, and pins nothing.
    #[inline]
    pub(crate) fn swap_members<'v>(
        &mut self,
        object: Obj,
        values: impl Iterator<Item = (&'v Member, &'v mut OwnedValue)>,
    ) {
        self.0.swap_members(object, values);
    }

    /// The same for the `chosen` leaves, each with the value of its number.
    #[inline]
    pub(crate) fn swap_leaves(
        &mut self,
        object: Obj,
        chosen: &LeafSet,
        values: &mut [Option<OwnedValue>],
    ) {
        self.0.swap_leaves(object, chosen, values);
    }

    /// Sets and pins a whole property.
    pub(crate) fn set_property<V: 'static>(
        &mut self,
        object: Obj,
        name: &str,
        value: V,
    ) -> Result<(), Error> {
        self.0.set_property(object, name, value)
    }

    #[inline]
    pub(crate) fn pin(&mut self, object: Obj, leaves: LeafSet) {
        self.0.pin(object, leaves);
    }

    /// Gives a member its archetype's value, and unpins it. No hook runs.
    pub(crate) fn revert(&mut self, object: Obj, member: &Member) {
        self.0.revert(object, member);
    }

    /// Takes back all that the object overrides, except what no file holds. No hook runs.
    pub(crate) fn revert_saved_values(&mut self, object: Obj) {
        self.0.revert_all(object);
    }
}

/// These are for use inside [`edit_templates`], and each is all or nothing. `fill` is given the template
/// to fill in, which in a redefinition is a draft that the real one then follows.
impl Builder<'_> {
    /// Defines the class, or redefines it if it `exists`.
    pub(crate) fn define_class(
        &mut self,
        class: ClassDefinition<Object>,
        exists: bool,
        fill: impl FnOnce(&mut Builder, Obj),
    ) -> Result<(), Error> {
        self.0.define_class(class, exists, filling(fill))
    }

    /// Makes a template from `source`, or makes `existing` into that, and returns it.
    pub(crate) fn define_template(
        &mut self,
        name: Name,
        source: Obj,
        existing: Option<Obj>,
        fill: impl FnOnce(&mut Builder, Obj),
    ) -> Result<Obj, Error> {
        self.0.define_template(name, source, existing, filling(fill))
    }

    /// Changes values of a template, and of what follows it.
    pub(crate) fn edit(
        &mut self,
        template: Obj,
        fill: impl FnOnce(&mut Builder, Obj),
    ) -> Result<(), Error> {
        self.0.edit(template, filling(fill))
    }

    /// The objects that have been replaced so far, each with the one that took its place.
    pub(crate) fn replaced(&self) -> &[(Obj, Obj)] {
        self.0.replaced()
    }
}

/// What only the restore of a save game does.
pub(crate) mod restoring {
    use super::*;

    pub(crate) use privileged::{
        copy_saved_properties, redirect_value, relocate, set_soft_origins, swap_contents,
    };

    /// The next number of each stem of generated names.
    pub(crate) type Numbering = BTreeMap<String, u32>;

    /// An object to build a restored root in. One without subobjects gets no hooks: it only lends its
    /// properties to the real root, and may be of a class whose hooks set up a whole world.
    pub(crate) fn create_twin(objects: &mut Objects, source: Obj) -> Result<Obj, Error> {
        match objects.subobjects(source).count() {
            0 => privileged::create_bare(objects, source),
            _ => objects.create_with(uclass_core::NewObject::new().template(source)),
        }
    }

    /// Points the references of `holders` at what `successor` gives, which is of the same class.
    pub(crate) fn redirect(
        objects: &mut Objects,
        holders: &[Obj],
        successor: &dyn Fn(Obj) -> Option<Obj>,
    ) {
        privileged::redirect_in(objects, holders, false, successor);
    }

    /// As `redirect`, for successors of any class. A property that cannot hold one stays as it is.
    pub(crate) fn redirect_where_it_fits(
        objects: &mut Objects,
        holders: &[Obj],
        successor: &dyn Fn(Obj) -> Option<Obj>,
    ) {
        privileged::redirect_in(objects, holders, true, successor);
    }

    pub(crate) fn has_post_init(objects: &Objects, object: Obj) -> bool {
        privileged::hooks::<dyn ObjectHooks>(objects, object)
            .is_some_and(|hooks| hooks.post_init_properties.is_some())
    }

    /// Whether a load runs a hook of the object.
    #[inline]
    pub(crate) fn has_loading_hooks(objects: &Objects, object: Obj) -> bool {
        let hooks = privileged::hooks::<dyn ObjectHooks>(objects, object);
        hooks.is_some_and(|hooks| {
            hooks.post_init_properties.is_some()
                || hooks.post_load.is_some()
                || hooks.post_load_subobjects.is_some()
        })
    }

    #[inline]
    pub(crate) fn has_post_restore(objects: &Objects, object: Obj) -> bool {
        privileged::hooks::<dyn ObjectHooks>(objects, object)
            .is_some_and(|hooks| hooks.post_restore.is_some())
    }

    /// Makes the object a subobject of `outer`, even if its engine would not let it move.
    pub(crate) fn move_into(objects: &mut Objects, object: Obj, outer: Obj) {
        privileged::relocate(objects, object, outer);
        privileged::set_owned(objects, object);
    }

    /// Makes generated names go on from the saved number of each stem, and any other from zero.
    pub(crate) fn resume_numbering(objects: &mut Objects, next: &Numbering) {
        privileged::set_numbering(objects, next.iter().map(|(stem, &next)| (&**stem, next)));
    }

    pub(crate) fn call_post_restore(objects: &mut Objects, object: Obj) {
        let hooks = privileged::hooks::<dyn ObjectHooks>(objects, object);
        hooks.and_then(|hooks| objects.with_this(object, hooks.post_restore?));
    }
}

/// What unknown data needs.
impl Builder<'_> {
    /// As [`Builder::add`] for an owned subobject, but an edit may give one to a live object too.
    pub(crate) fn add_to_any(&mut self, outer: Obj, name: Name, source: Obj) -> Result<Obj, Error> {
        self.0.add_to_any(outer, name, source)
    }

    pub(crate) fn note_partly_known_template(&mut self) {
        self.0.resource_mut::<PartlyKnownTemplates>();
    }
}

/// Lets unknown data follow the values that it belongs to.
pub(crate) struct UnknownDataSupervisor;

impl privileged::Supervisor for UnknownDataSupervisor {
    fn outer_released(&self, builder: &mut privileged::Builder<'_>, release: &privileged::Release) {
        let privileged::Release { object, property, leaves, overridden, is_applied } = release;
        let builder = &mut Builder(builder.reborrow());
        unknown::release(builder, *object, (*property, leaves), overridden, *is_applied);
    }

    /// A template is being made from a live object that has unknown data.
    fn strip_local(&self, writer: &mut privileged::Writer<'_>, _: Obj, _: &dyn Fn(Obj) -> Obj) {
        writer.resource_mut::<PartlyKnownTemplates>();
    }
}
