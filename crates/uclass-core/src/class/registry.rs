//! The classes of one store.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use super::directory::Directory;
use super::discovery::discovered;
use super::identity::BUILT_IN_PACKAGE;
use super::info::{Generation, new_stamp};
use super::{Class, ClassId, ClassInfo, Declaration, Leaves, Linked, NativeClass, Recipe};
use crate::hash::HashSet;
use crate::name::Stem;
use crate::naming::Counters;
use crate::reflect::RecordLayout;
use crate::slots::{PoolId, Slots};
use crate::suggest::nearest_name;
use crate::{Error, PropertyInfo};

/// Up to this many classes are all compared with a misspelt name.
const MOST_COMPARED: usize = 64;

/// Each class that a store knows, native or defined in data, and each earlier version of the latter.
#[derive(Default)]
pub(crate) struct Registry {
    classes: Vec<ClassInfo>,
    /// The records that have been emptied, for new ones to take.
    vacant: Vec<ClassId>,
    /// How many records that no name stands for were still in use at the last search.
    outdated_in_use: usize,
    /// Indexed by the key of a class's identity.
    by_key: Vec<Option<ClassId>>,
    /// By qualified name, which is also the order of listings.
    by_name: BTreeMap<&'static str, ClassId>,
    directory: Directory,
    /// Why discovery left out a class, by its qualified name.
    rejected: BTreeMap<&'static str, Error>,
    /// How often a class has got other hook tables than it had.
    pub(crate) hook_changes: u64,
    pub(super) may_lack_scripts: bool,
}

impl Registry {
    #[inline]
    pub(crate) fn id_of(&self, class: Class) -> Option<ClassId> {
        *self.by_key.get(class.identity()?.key as usize)?
    }

    #[inline]
    pub(crate) fn get(&self, class: Class) -> Option<&ClassInfo> {
        self.id_of(class).map(|id| &self[id])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &ClassInfo> {
        self.by_name.values().map(|&id| &self[id])
    }

    /// All records but the emptied ones, with those that no name stands for.
    pub(super) fn records(&self) -> impl Iterator<Item = &ClassInfo> {
        self.classes.iter().filter(|record| !record.lineage.is_empty())
    }

    /// The records of the classes that derive from `base`, each after its parent's.
    pub(crate) fn subclasses(&self, base: Class) -> Vec<ClassId> {
        let mut found: Vec<Class> = self.directory.children(base).collect();
        let mut visited = 0;
        while let Some(&parent) = found.get(visited) {
            found.extend(self.directory.children(parent));
            visited += 1;
        }
        found.into_iter().filter_map(|class| self.id_of(class)).collect()
    }

    pub(crate) fn forget_default_objects(&mut self) {
        self.classes.iter_mut().for_each(|class| class.cdo = None);
    }

    /// Works for native classes that are not registered, too.
    pub(crate) fn derives_from(&self, class: Class, base: Class) -> bool {
        let native = |class: Class| Some(class.identity()?.native()?.linked());
        match (self.get(class).or_else(|| self.renamed(class)), native(class), native(base)) {
            (Some(info), ..) => info.is_a(base),
            (None, Some(class), Some(base)) => class.derives_from(base),
            _ => false,
        }
    }

    /// The class with that qualified name, short name or alias.
    pub(crate) fn find(&self, name: &str) -> Result<&ClassInfo, Error> {
        if let Some(&id) = self.by_name.get(name) {
            return Ok(&self[id]);
        }
        let mut found: Vec<_> =
            self.directory.called(name).into_iter().filter_map(|class| self.get(class)).collect();
        // Even a user's alias comes first, so that a new built-in class changes no file's meaning.
        let rank = |class: &&ClassInfo| (class.package() == BUILT_IN_PACKAGE, class.name() != name);
        let best = found.iter().map(rank).min();
        found.retain(|class| Some(rank(class)) == best);
        match found[..] {
            [class] => Ok(class),
            [] => Err(self.unknown(name)),
            _ => Err(Error::AmbiguousClass {
                name: name.into(),
                candidates: found.iter().map(|class| class.qualified_name().into()).collect(),
            }),
        }
    }

    fn unknown(&self, name: &str) -> Error {
        let fits =
            |qualified: &str| qualified == name || qualified.rsplit('.').next() == Some(name);
        if let Some((_, reason)) = self.rejected.iter().find(|(qualified, _)| fits(qualified)) {
            return reason.clone();
        }
        let classes = match self.by_name.len() {
            ..=MOST_COMPARED => self.iter().map(ClassInfo::class).collect(),
            _ => self.directory.neighbours(name),
        };
        let names = classes.iter().flat_map(|class| [class.short_name(), class.qualified_name()]);
        Error::UnknownClass {
            name: name.into(),
            nearest: nearest_name(name, names).map(Into::into),
        }
    }

    /// Checks that `class` and its unregistered bases can all be added.
    fn admit(&self, class: &'static Linked) -> Result<(), Error> {
        let mut admitted: Vec<&Linked> = Vec::new();
        let lineage = class.layout.ancestors().iter().map(|ancestor| ancestor.class.linked());
        for new in lineage.filter(|new| self.id_of(new.identity.class()).is_none()) {
            let name = &*new.identity.qualified_name;
            if self.by_name.get(name).is_some_and(|&id| !self[id].is_native()) {
                let reason = "a class defined in data has that name".into();
                return Err(Error::Refused { action: "register", object: name.into(), reason });
            }
            let registered = self.by_name.get(name).map(|&id| self[id].native);
            let inherited = admitted.iter().find(|base| &*base.identity.qualified_name == name);
            if let Some(first) = registered.or(inherited.copied()) {
                return Err(clash(first.native, new.native));
            }
            admitted.push(new);
        }
        Ok(())
    }

    /// The data-defined class whose name is the first of the declaration's aliases that any has.
    pub(crate) fn formerly_named(&self, declaration: &Declaration) -> Option<ClassId> {
        let package = declaration.class.qualified_name().rsplit_once('.')?.0;
        let spellings = |alias: &str| [alias.into(), format!("{package}.{alias}")];
        let mut names = declaration.description.aliases().iter().flat_map(|alias| spellings(alias));
        names.find_map(|name| self.by_name.get(&*name).copied().filter(|&id| !self[id].is_native()))
    }

    /// The class that a data-defined one has been renamed to.
    fn renamed(&self, class: Class) -> Option<&ClassInfo> {
        class.identity().filter(|identity| identity.native().is_none())?;
        self.find(class.qualified_name()).ok().filter(|info| !info.is_native())
    }

    pub(crate) fn check_name_is_free(&self, class: Class) -> Result<(), Error> {
        let Some(&id) = self.by_name.get(class.qualified_name()) else { return Ok(()) };
        let reason = match self[id].is_native() {
            true => "a Rust class has that name",
            false => "it is defined already; use `redefine_class`",
        };
        Err(Error::Refused { action: "define", object: class.to_string(), reason: reason.into() })
    }

    /// Adds a record with the properties of `parent` and then its `own`, whose objects live in that
    /// pool of a native class.
    pub(super) fn add(
        &mut self,
        class: Class,
        (native, pool): (&'static Linked, PoolId),
        parent: Option<ClassId>,
        own: Vec<PropertyInfo>,
        declaration: Option<Arc<Declaration>>,
        counters: &mut Counters,
    ) -> ClassId {
        let id = self.vacant.pop().unwrap_or(ClassId(self.classes.len() as u32));
        let parent = parent.map(|parent| &self[parent]);
        let mut lineage = parent.map_or_else(Vec::new, |parent| parent.lineage.clone());
        let inherited = parent.map_or(&[][..], |parent| &parent.properties);
        let (properties, decl) = ([inherited, &own].concat(), &native.native.decl);
        let (is_abstract, attributes) = match &declaration {
            Some(declared) => (declared.is_abstract, declared.attributes),
            None => (decl.is_abstract, decl.attributes),
        };
        lineage.push(Generation::new(id, class, inherited.len()..properties.len(), attributes));
        let added = &properties[native.layout.properties().len()..];
        let record = ClassInfo {
            id,
            class,
            native,
            pool,
            is_abstract,
            declaration,
            record_layout: (!added.is_empty()).then(|| Arc::new(RecordLayout::new(added))),
            leaves: Leaves::new(native, &properties),
            lineage,
            event_mask: crate::functions::event_mask(&properties),
            properties,
            by_name: OnceLock::new(),
            cdo: None,
            post_construct: Vec::new(),
            unconfigured: Vec::new(),
            recipe: Recipe::whole(native),
            counter: counters.of(Stem::new(class.short_name())),
            hooks: &native.hooks,
            dispatch: None,
            stamp: new_stamp(),
        };
        match self.classes.get_mut(id.index()) {
            Some(vacant) => *vacant = record,
            None => self.classes.push(record),
        }
        self.link_behaviour(id);
        id
    }

    fn outdated(&self) -> usize {
        self.classes.len() - self.vacant.len() - self.by_name.len()
    }

    /// Whether enough records have become outdated to pay for a search of so many slots.
    #[inline]
    pub(crate) fn are_worth_a_search(&self, slots: usize) -> bool {
        let new = self.outdated().saturating_sub(self.outdated_in_use);
        new > slots / 512 + self.classes.len() / 16
    }

    /// Empties the outdated records that neither are `used` nor have a subclass that is, and returns
    /// what they held.
    pub(crate) fn take_unused(&mut self, used: HashSet<ClassId>) -> Vec<ClassInfo> {
        let mut stays = vec![false; self.classes.len()];
        let needed = used.iter().chain(self.by_name.values()).flat_map(|&id| &self[id].lineage);
        for id in needed.map(|generation| generation.id).chain(self.vacant.iter().copied()) {
            stays[id.index()] = true;
        }
        let unused = self.classes.iter_mut().filter(|record| !stays[record.id.index()]);
        let taken: Vec<_> =
            unused.map(|record| std::mem::replace(record, record.emptied())).collect();
        self.vacant.extend(taken.iter().map(|record| record.id));
        self.outdated_in_use = self.outdated();
        taken
    }

    /// Makes the class and its name stand for a record, or for none. Returns the record before.
    pub(crate) fn bind(&mut self, class: Class, record: Option<ClassId>) -> Option<ClassId> {
        let key = class.identity().expect("a registered class is not null").key as usize;
        if self.by_key.len() <= key {
            self.by_key.resize(key + 1, None);
        }
        match record {
            Some(id) => self.by_name.insert(class.qualified_name(), id),
            None => self.by_name.remove(class.qualified_name()),
        };
        let former = std::mem::replace(&mut self.by_key[key], record);
        if let Some(new) = record {
            let hooks = former.map_or(&self[new].native.hooks, |old| self[old].hooks);
            self.hook_changes += u64::from(!std::ptr::eq(hooks, self[new].hooks));
            self.may_lack_scripts |= self[new].lacks_script();
        }
        for (id, is_listed) in [(former, false), (record, true)] {
            // During a rename the old name stands for the new record too, which is listed once.
            let Some(id) = id.filter(|&id| self[id].class == class) else { continue };
            self.directory.list(&self.classes[id.index()], is_listed);
        }
        former
    }
}

fn clash(first: &'static NativeClass, second: &NativeClass) -> Error {
    Error::ClassNameClash {
        name: first.linked().identity.qualified_name.to_string(),
        first: (first.ops.type_name)().into(),
        second: (second.ops.type_name)().into(),
    }
}

impl Index<ClassId> for Registry {
    type Output = ClassInfo;

    #[inline]
    fn index(&self, id: ClassId) -> &ClassInfo {
        &self.classes[id.0 as usize]
    }
}

impl IndexMut<ClassId> for Registry {
    #[inline]
    fn index_mut(&mut self, id: ClassId) -> &mut ClassInfo {
        &mut self.classes[id.0 as usize]
    }
}

impl Registry {
    /// Adds a native class and those of its bases that are new, each with a pool and a name counter.
    #[cold]
    pub(crate) fn register(
        &mut self,
        class: Class,
        slots: &mut Slots,
        counters: &mut Counters,
    ) -> Result<ClassId, Error> {
        if let Some(id) = self.id_of(class).or_else(|| Some(self.renamed(class)?.id)) {
            return Ok(id);
        }
        let identity = class.identity().ok_or(Error::NullClass)?;
        let unknown = || self.unknown(class.qualified_name());
        let native = identity.native().ok_or_else(unknown)?.linked();
        self.admit(native)?;

        let base = native.base().map(|base| base.identity.class());
        let parent = base.map(|base| self.register(base, slots, counters)).transpose()?;
        let own = native.native.decl.properties.iter();
        let own =
            own.map(|property| PropertyInfo { declared_by: class, ..property.clone() }).collect();
        let id = self.add(class, (native, slots.add_pool(native)), parent, own, None, counters);
        self.bind(class, Some(id));
        Ok(id)
    }

    /// Registers the classes linked into the program.
    ///
    /// Of two with one name, neither is preferred: the name reports the clash until the program
    /// itself uses one of the types.
    pub(crate) fn discover(&mut self, slots: &mut Slots, counters: &mut Counters) {
        let classes = discovered();
        let name_of = |class: &'static NativeClass| &*class.linked().identity.qualified_name;
        for pair in classes.windows(2).filter(|pair| name_of(pair[0]) == name_of(pair[1])) {
            self.rejected.insert(name_of(pair[0]), clash(pair[0], pair[1]));
        }
        for class in classes {
            let mut lineage = class.linked().layout.ancestors().iter();
            let rejected = lineage.find_map(|base| self.rejected.get(name_of(base.class)));
            let outcome = match rejected {
                Some(reason) => Err(reason.clone()),
                None => self.register(class.linked().identity.class(), slots, counters),
            };
            if let Err(reason) = outcome {
                self.rejected.insert(name_of(class), reason);
            }
        }
    }
}
