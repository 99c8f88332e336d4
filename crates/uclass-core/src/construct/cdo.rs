//! Class default objects: `Default`, then each `construct`, then config.

use scopeguard::ScopeGuard;

use super::overrides::Choice;
use super::subobjects::Construction;
use super::{Stage, SubobjectOverrides};
use crate::class::{ClassId, OwnedObject};
use crate::edits::{EditReport, Editor};
use crate::error::or_panic;
use crate::handle::{RawHandle, Slot};
use crate::mutator::Mutator;
use crate::naming::CDO_PREFIX;
use crate::reflect::{OwnedValue, identical};
use crate::slots::{Flags, Links};
use crate::store::Store;
use crate::suggest::did_you_mean;
use crate::{Class, Error, Name, Obj, Objects, UClass};

/// A template that `construct` has built, with what its class keeps if it is the CDO.
pub(super) struct Constructed {
    pub(super) object: RawHandle,
    post_construct: Vec<usize>,
    unconfigured: Vec<(usize, OwnedValue)>,
}

impl Objects {
    /// The class default object of `T`, which is built on first use. It is a template: new objects
    /// are copies of it.
    ///
    /// # Panics
    /// If the class is wrongly defined. [`Objects::cdo_of`] returns that error instead.
    #[doc(alias = "GetDefaultObject")]
    #[track_caller]
    pub fn cdo<T: UClass>(&mut self) -> Obj<T> {
        or_panic(self.cdo_of(Class::native::<T>().retype()))
    }

    /// The class default object of `class`, which is built on first use.
    ///
    /// # Errors
    /// If the class is null, unknown or wrongly defined.
    #[inline]
    pub fn cdo_of<T: UClass>(&mut self, class: Class<T>) -> Result<Obj<T>, Error> {
        let class = self.store.heap.register(class.retype())?;
        self.store.default_object(class).map(|cdo| Obj::from_raw(self.store.heap.handle(cdo)))
    }

    /// The class default object of `T`, if it has been built.
    pub fn existing_cdo<T: UClass>(&self) -> Option<Obj<T>> {
        self.store.heap.classes.get(Class::native::<T>())?.cdo.map(Obj::from_raw)
    }
}

/// A `construct` can need any other class, and so gets the whole store.
impl Store {
    /// The CDO, which is built on first use.
    #[inline]
    pub(crate) fn default_object(&mut self, class: ClassId) -> Result<Slot, Error> {
        let cdo = self.heap.classes[class].cdo;
        cdo.map_or_else(|| self.build_default_object(class), |cdo| Ok(cdo.slot()))
    }

    /// The CDO as `construct` should see it.
    pub(super) fn unedited_default_object(&mut self, class: ClassId) -> Result<Slot, Error> {
        let cdo = self.default_object(class)?;
        Ok(self.templates.unedited.version_of(self.heap.handle(cdo)))
    }

    #[cold]
    fn build_default_object(&mut self, class: ClassId) -> Result<Slot, Error> {
        let is_cycle = self.underway.contains(&Stage::Class(class));
        self.underway.push(Stage::Class(class));
        // A CDO is there for good, whatever becomes of the transaction or edit that first needs it.
        let mut recording = self.journal().replace_recording(None);
        recording.iter_mut().for_each(|recording| recording.note_new_cdo());
        let mut guard = scopeguard::guard(self, |store| {
            store.underway.pop();
            store.journal().replace_recording(recording);
        });
        let store = &mut **guard;
        let info = &store.heap.classes[class];
        if is_cycle {
            return Err(store.invalid_class(format!("class `{}` contains itself", info.name())));
        }
        let name = Name::new(&format!("{CDO_PREFIX}{}", info.name()));
        let parent = info.parent_generation().map(|parent| parent.id);
        let archetype =
            parent.map_or(Ok(Slot::NONE), |parent| store.unedited_default_object(parent))?;
        let built = store.construct_object(class, name, archetype, Vec::new())?;
        let (info, cdo) = (&mut store.heap.classes[class], built.object.slot());
        (info.cdo, info.post_construct) = (Some(built.object), built.post_construct);
        info.unconfigured = built.unconfigured;

        let mut store = scopeguard::guard(store, |store| {
            store.heap.classes[class].cdo = None;
            discard(store.mutator(), cdo);
        });
        Editor { store: &mut store, report: &mut EditReport::default() }.catch_up(cdo)?;
        ScopeGuard::into_inner(store);
        Ok(cdo)
    }

    /// Builds a template of `class` that is in no outer yet.
    pub(super) fn construct_object(
        &mut self,
        class: ClassId,
        name: Name,
        archetype: Slot,
        outer_choices: Vec<Choice>,
    ) -> Result<Constructed, Error> {
        let (native, pool) = (self.heap.classes[class].native, self.heap.classes[class].pool);
        let constructors =
            native.layout.ancestors().iter().filter_map(|base| base.class.decl.construct);
        let mut overrides = SubobjectOverrides { choices: Vec::new() };
        constructors
            .clone()
            .for_each(|constructor| (constructor.override_subobjects)(&mut overrides));
        overrides.choices.extend(outer_choices);

        let mut value = OwnedObject::default_of(native);
        let copy_of = |value: &OwnedObject, at| value.as_ref().property(at).to_owned_value();
        let before: Vec<_> =
            (0..native.layout.properties().len()).map(|at| copy_of(&value, at)).collect();

        let object = self.heap.slots.reserve(pool);
        let (slot, mut flags) = (object.slot(), Flags::TEMPLATE | Flags::LINKED);
        flags.set(Flags::EXCLUDED, self.heap.excludes(class));
        *self.heap.slots.links_mut(slot) = Links::new(name, class, archetype);
        *self.heap.slots.flags_mut(slot) = flags;
        let mut store = scopeguard::guard(self, |store| discard(store.mutator(), slot));

        let (stand_ins, borrowed) = Default::default();
        let mut state = Construction { object, overrides, error: None, stand_ins, borrowed };
        let skipped = constructors.clone().next().map(|_| value.as_ref().fingerprints());
        for constructor in constructors {
            (constructor.construct)(value.as_mut(), &mut store, &mut state);
            state.error.take().map_or(Ok(()), Err)?;
        }
        let heap = &store.heap;
        let parts = state
            .borrowed
            .iter()
            .filter_map(|(part, before)| Some((before, heap.slots.object(heap.locate(*part)?)?)));
        for (before, object) in skipped.iter().map(|before| (before, value.as_ref())).chain(parts) {
            super::skipped::report_changes(heap.classes[class].name(), before, object);
        }
        if let Some(Choice { path, .. }) =
            state.overrides.choices.iter().find(|choice| !choice.used)
        {
            let names: Vec<_> =
                heap.slots.children(slot).map(|child| heap.name(child).text()).collect();
            let hint = did_you_mean(path, names.iter().map(|name| &**name));
            let reason = format!("there is no subobject `{path}` to replace or suppress{hint}");
            return Err(store.invalid_class(reason));
        }
        let config = heap.classes[class].config_properties();
        let unconfigured: Vec<_> = config.map(|at| (at, copy_of(&value, at))).collect();
        for (property, coded) in &unconfigured {
            if let Some(source) = &store.templates.config
                && let Some(mut set) = source.applied_to(heap, class, *property, coded.view())?
            {
                value.as_mut().property(*property).swap(&mut set);
            }
        }
        let changed = (0..before.len()).filter(|&at| {
            native.layout.properties()[at].flags().is_config()
                || !identical(before[at].view(), value.as_ref().property(at))
        });
        let post_construct = changed.collect();

        let mut journal = ScopeGuard::into_inner(store).journal();
        journal.mutator.heap.slots.fill(slot, value);
        inherit_archetypes(&mut journal.mutator, slot);
        journal.note_births(&[object]);
        Ok(Constructed { object, post_construct, unconfigured })
    }

    /// An error that names the way to the fault.
    pub(super) fn invalid_class(&self, reason: String) -> Error {
        let chain = self.underway.iter().map(|stage| match stage {
            Stage::Class(class) => self.heap.classes[*class].name().into(),
            Stage::Subobject(name) => format!("\"{name}\""),
        });
        Error::InvalidClass { chain: chain.collect(), reason }
    }
}

/// A subobject that the archetype has too, with the same class, descends from that one.
fn inherit_archetypes(mutator: &mut Mutator<'_>, root: Slot) {
    let mut pairs = vec![(root, mutator.heap.archetype(root))];
    while let Some((outer, archetype)) = pairs.pop() {
        mutator.set_archetype(outer, archetype);
        let heap = &*mutator.heap;
        pairs.extend(heap.slots.children(outer).filter_map(|child| {
            let inherited = heap.child_named(archetype.some()?, heap.name(child))?;
            (heap.class_id(inherited) == heap.class_id(child)).then_some((child, inherited))
        }));
    }
}

/// Frees a tree that nothing outside has seen, and that is in no outer.
fn discard(Mutator { heap, templates, plans, .. }: Mutator<'_>, root: Slot) {
    for slot in heap.slots.tree(root).map(|entry| entry.slot).collect::<Vec<_>>() {
        heap.names.indices.forget_outer(slot);
        plans.forget(slot);
        templates.forget(slot);
        heap.slots.free(slot);
    }
}
