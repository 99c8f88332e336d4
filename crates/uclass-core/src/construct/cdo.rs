//! Class default objects: `Default`, then each `construct`, then config.

use scopeguard::ScopeGuard;

use super::SubobjectOverrides;
use super::overrides::Choice;
use super::subobjects::Construction;
use crate::class::{ClassId, OwnedObject};
use crate::handle::{RawHandle, Slot};
use crate::reflect::{OwnedValue, identical};
use crate::slots::{Flags, Links};
use crate::store::{CDO_PREFIX, Store};
use crate::suggest::did_you_mean;
use crate::{Class, Error, Name, Obj, Objects, UClass};

/// One step of the construction in progress, for finding cycles and for naming the way to a fault.
#[derive(PartialEq)]
pub(crate) enum Underway {
    Class(ClassId),
    Subobject(Name),
}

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
        match self.cdo_of(Class::native::<T>().retype()) {
            Ok(cdo) => cdo,
            Err(error) => panic!("{error}"),
        }
    }

    /// The class default object of `class`, which is built on first use.
    pub fn cdo_of<T: UClass>(&mut self, class: Class<T>) -> Result<Obj<T>, Error> {
        let class = self.store.class_id(class.retype())?;
        self.store.default_object(class).map(Obj::from_raw)
    }

    /// The class default object of `T`, if it has been built.
    pub fn existing_cdo<T: UClass>(&self) -> Option<Obj<T>> {
        self.store.classes.get(Class::native::<T>())?.cdo.map(Obj::from_raw)
    }
}

impl Store {
    #[inline]
    pub(crate) fn default_object(&mut self, class: ClassId) -> Result<RawHandle, Error> {
        self.classes[class].cdo.map_or_else(|| self.build_default_object(class), Ok)
    }

    #[cold]
    fn build_default_object(&mut self, class: ClassId) -> Result<RawHandle, Error> {
        let is_cycle = self.underway.contains(&Underway::Class(class));
        self.underway.push(Underway::Class(class));
        // A CDO is there for good, whatever becomes of the transaction or edit that first needs it.
        let mut recording = self.replace_recording(None);
        recording.iter_mut().for_each(|it| it.note_new_cdo());
        let mut store = scopeguard::guard(self, |store| {
            store.underway.pop();
            store.replace_recording(recording);
        });
        if is_cycle {
            let reason = format!("class `{}` contains itself", store.classes[class].name());
            return Err(store.invalid_class(reason));
        }
        let parent = store.classes[class].parent_generation().map(|parent| parent.id);
        let archetype = parent.map(|parent| store.default_object(parent)).transpose()?;
        let archetype = archetype.map_or(Slot::NONE, |cdo| store.pristine(cdo).slot());
        let name = Name::new(&format!("{CDO_PREFIX}{}", store.classes[class].name()));
        let built = store.construct_object(class, name, archetype, Vec::new())?;
        let info = &mut store.classes[class];
        (info.cdo, info.post_construct) = (Some(built.object), built.post_construct);
        info.unconfigured = built.unconfigured;

        let mut unless_caught_up = scopeguard::guard(&mut **store, |store| {
            store.classes[class].cdo = None;
            store.discard(built.object.slot());
        });
        unless_caught_up.catch_up(built.object.slot())?;
        ScopeGuard::into_inner(unless_caught_up);
        Ok(built.object)
    }

    /// Builds a template of `class` that is in no outer yet.
    pub(super) fn construct_object(
        &mut self,
        class: ClassId,
        name: Name,
        archetype: Slot,
        outer_choices: Vec<Choice>,
    ) -> Result<Constructed, Error> {
        let (native, pool) = (self.classes[class].native, self.classes[class].pool);
        let constructors =
            || native.layout.ancestors().iter().filter_map(|it| it.class.decl.construct);
        let mut overrides = SubobjectOverrides { choices: Vec::new() };
        constructors().for_each(|constructor| (constructor.override_subobjects)(&mut overrides));
        overrides.choices.extend(outer_choices);

        let mut value = OwnedObject::default_of(native);
        let properties = 0..native.layout.properties().len();
        let before: Vec<_> =
            properties.map(|at| value.as_ref().property(at).to_owned_value()).collect();

        let object = self.slots.reserve(pool);
        let slot = object.slot();
        *self.slots.links_mut(slot) = Links::new(name, class, archetype);
        let excluded = native.only_for.is_some_and(|audience| !self.role.needs(audience));
        let flags = self.slots.flags_mut(slot);
        *flags = Flags::TEMPLATE | Flags::LINKED;
        flags.set(Flags::EXCLUDED, excluded);
        let mut store = scopeguard::guard(self, |store| store.discard(slot));

        let mut state = Construction { object, overrides, error: None, stand_ins: Vec::new() };
        for constructor in constructors() {
            (constructor.construct)(value.as_mut(), &mut store, &mut state);
            state.error.take().map_or(Ok(()), Err)?;
        }
        if let Some(unused) = state.overrides.choices.iter().find(|choice| !choice.used) {
            let names: Vec<_> =
                store.children(slot).map(|it| store.slots.links(it).name.text()).collect();
            let hint = did_you_mean(&unused.path, names.iter().map(|name| &**name));
            let reason =
                format!("there is no subobject `{}` to replace or suppress{hint}", unused.path);
            return Err(store.invalid_class(reason));
        }
        let config = store.classes[class].config_properties();
        let unconfigured: Vec<_> =
            config.map(|at| (at, value.as_ref().property(at).to_owned_value())).collect();
        for (property, coded) in &unconfigured {
            if let Some(source) = store.config.as_deref()
                && let Some(mut set) = store.configured(source, class, *property, coded.view())?
            {
                value.as_mut().property(*property).swap(&mut set);
            }
        }
        let changed = (0..before.len()).filter(|&at| {
            native.layout.properties()[at].flags().is_config()
                || !identical(before[at].view(), value.as_ref().property(at))
        });
        let post_construct = changed.collect();

        let store = ScopeGuard::into_inner(store);
        store.slots.fill(slot, value);
        store.inherit_archetypes(slot);
        store.note_births(&[object]);
        Ok(Constructed { object, post_construct, unconfigured })
    }

    /// A subobject that the archetype has too, with the same class, descends from that one.
    fn inherit_archetypes(&mut self, root: Slot) {
        let mut pairs = vec![(root, self.slots.links(root).archetype)];
        while let Some((outer, archetype)) = pairs.pop() {
            self.set_archetype(outer, archetype);
            let Some(archetype) = archetype.some() else { continue };
            pairs.extend(self.children(outer).filter_map(|child| {
                let links = self.slots.links(child);
                let inherited = self.child_named(archetype, links.name)?;
                (self.slots.links(inherited).class == links.class).then_some((child, inherited))
            }));
        }
    }

    /// Frees a tree that nothing outside has seen, and that is in no outer.
    fn discard(&mut self, root: Slot) {
        for slot in self.tree(root).collect::<Vec<_>>() {
            self.names.forget_outer(slot);
            self.forget_template(slot);
            self.slots.free(slot);
        }
    }

    pub(super) fn invalid_class(&self, reason: String) -> Error {
        let chain = self.underway.iter().map(|step| match step {
            Underway::Class(class) => self.classes[*class].name().into(),
            Underway::Subobject(name) => format!("\"{name}\""),
        });
        Error::InvalidClass { chain: chain.collect(), reason }
    }
}
