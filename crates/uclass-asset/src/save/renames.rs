//! Finding what the entries and keys of a file's old text are called now, so that they keep their
//! comments.
//!
//! Entries are matched through their objects: the store knows where each stood when the file was
//! loaded or last saved. Without an object, only a name or an alias matches.

use std::borrow::Cow;
use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, VecDeque};

use uclass_core::extend::{Member, Resource};
use uclass_core::{Obj, ObjectName, Objects};

use crate::codec::Plans;
use crate::document::qualified;
use crate::hash::HashMap;
use crate::registry::Record;
use crate::save_game::Baselines;
use crate::text::{Renames, Whither, escape};
use crate::{CoreRedirects, Data, Document, ObjectEntry, Values, paths, tree};

/// The object of each entry of a text, by the entry's path, such as `/objects/Tent/Pole`.
#[derive(Clone, Default)]
pub(super) struct Places(pub(super) HashMap<String, Obj>);

/// For each file, the root and the places of the text that was last saved.
#[derive(Default)]
struct SavedPlaces(HashMap<String, (Obj, Places)>);

impl Resource for SavedPlaces {}

impl Places {
    pub(super) fn remember(self, objects: &mut Objects, record: &Record) {
        let saved = objects.resource_mut::<SavedPlaces>();
        saved.0.insert(paths::identity(&record.path), (record.root, self));
    }

    /// Those of the file's present text.
    pub(super) fn of<'a>(objects: &'a Objects, record: &Record) -> Cow<'a, Places> {
        let saved = objects.resource::<SavedPlaces>();
        let saved = saved.and_then(|saved| saved.0.get(&paths::identity(&record.path)));
        match saved.filter(|(root, _)| *root == record.root) {
            Some((_, places)) => Cow::Borrowed(places),
            None => Cow::Owned(Places::as_loaded(objects, record)),
        }
    }

    fn as_loaded(objects: &Objects, record: &Record) -> Places {
        let is_loaded = record.seen.roots.iter().any(|&(root, _)| root == record.root);
        let members =
            is_loaded.then(|| Baselines::paths(objects, record.root)).into_iter().flatten();
        let members = members.map(|(path, object)| (format!("/objects/{path}"), object));
        let templates = record.templates.iter();
        let templates =
            templates.map(|filed| (format!("/templates/{}", filed.name), filed.handle()));
        Places(members.chain(templates).collect())
    }
}

pub(crate) fn renames_by_alias(old: &Document, new: &Document) -> Renames {
    Walk { store: None, places: &Places::default(), left: RefCell::default() }.document(old, new)
}

/// The new document of a save, with the objects that it was made from.
pub(super) struct Finder<'a> {
    objects: &'a Objects,
    record: &'a Record,
    redirects: &'a CoreRedirects,
    plans: Plans,
    new: &'a Document,
    entries: HashMap<Obj, &'a ObjectEntry>,
    places: Places,
}

impl<'a> Finder<'a> {
    pub(super) fn new(
        objects: &'a Objects,
        record: &'a Record,
        redirects: &'a CoreRedirects,
        new: &'a Document,
    ) -> Self {
        let (plans, entries, places) = Default::default();
        let mut finder = Finder { objects, record, redirects, plans, new, entries, places };
        finder.index(&new.root, record.root, "/objects".into());
        let named =
            record.templates.iter().map(|filed| (filed.current_name(objects), filed.handle()));
        let templates: HashMap<_, _> = named.collect();
        for entry in &new.templates {
            let template = templates.get(&Some(entry.name.clone())).copied().unwrap_or_default();
            finder.index(entry, template, format!("/templates/{}", entry.name));
        }
        for class in &new.classes {
            let path = format!("/classes/{}", qualified(&class.name));
            finder.index(&class.defaults, finder.cdo(&class.name), path);
        }
        finder
    }

    fn index(&mut self, entry: &'a ObjectEntry, object: Obj, path: String) {
        if object.is_null() {
            return;
        }
        for inner in &entry.subobjects {
            let child = tree::child_called(self.objects, object, &inner.name);
            self.index(inner, child.unwrap_or_default(), format!("{path}/{}", inner.name));
        }
        self.entries.insert(object, entry);
        self.places.0.insert(path, object);
    }

    fn cdo(&self, class: &str) -> Obj {
        let class = self.objects.find_class(&qualified(class)).ok();
        class.and_then(|class| class.info(self.objects)?.existing_cdo()).unwrap_or_default()
    }

    /// `places` are those of `old`. It also gives the objects whose entries have left, each with its path.
    pub(super) fn renames(&self, old: &Document, places: &Places) -> (Renames, Vec<(Obj, String)>) {
        let walk = Walk { store: Some(self), places, left: RefCell::default() };
        (walk.document(old, self.new), walk.left.take())
    }

    pub(super) fn into_places(self) -> Places {
        self.places
    }

    /// The subobject that a load finds under `name`.
    fn child(&self, outer: Obj, name: &str) -> Option<Obj> {
        let (objects, class) = (self.objects, self.objects.class_info_of(outer)?);
        self.redirects.subobject_names(objects, class, name).map(ObjectName::from).find_map(
            |name| {
                let name = tree::lend(&name);
                objects
                    .subobject_named(outer, name)
                    .or_else(|| tree::formerly_named(objects, outer, name))
            },
        )
    }

    /// The keys of the entry of one of the file's objects.
    fn keys_of(&self, object: Obj) -> Vec<String> {
        let way =
            tree::outwards(self.objects, object).take_while(|&outer| outer != self.record.root);
        let names = way.filter_map(|step| tree::name(self.objects, step));
        let mut keys: Vec<_> =
            names.flat_map(|name| [name.to_string(), "subobjects".into()]).collect();
        keys.reverse();
        keys.iter_mut().take(1).for_each(|first| *first = "objects".into());
        keys
    }

    fn values(&self, old: &Values, new: &Values, object: Obj) -> Option<Renames> {
        (old != new).then_some(())?;
        let (class, plan) =
            (self.objects.class_info_of(object)?, self.plans.of(self.objects, object)?);
        Some(table_renames(old, new, &|key| {
            let mut names = self.redirects.property_names(self.objects, class, key);
            names.find_map(|name| Member::position(class, name)).map(|at| &plan.properties[at])
        }))
    }

    /// The keys of the value that has taken over from the struct `gone`, if a load has handed that to
    /// a subobject: one that has changed, and has all its members.
    fn handed_down(
        &self,
        gone: &Values,
        [old, new]: [&ObjectEntry; 2],
        object: Obj,
    ) -> Option<Vec<String>> {
        let in_file = tree::outwards(self.objects, object).any(|outer| outer == self.record.root);
        (in_file && object != self.record.root && !gone.is_empty()).then_some(())?;
        new.subobjects.iter().find_map(|inner| {
            let before = old.subobjects.iter().find(|before| before.name == inner.name);
            let (key, _) = inner.values.iter().find(|&(key, data)| {
                matches!(data, Data::Table(members) if gone.keys().all(|it| members.contains_key(it)))
                    && before.is_none_or(|before| before.values.get(key) != Some(data))
            })?;
            let below = ["subobjects", &inner.name, "values", &escape(key)].map(String::from);
            Some([self.keys_of(object), below.into()].concat())
        })
    }
}

/// A walk through the old document.
struct Walk<'a> {
    store: Option<&'a Finder<'a>>,
    /// Those of the old document.
    places: &'a Places,
    /// The objects that have no entry any more, each with the path of its old one.
    left: RefCell<Vec<(Obj, String)>>,
}

impl Walk<'_> {
    fn document(&self, old: &Document, new: &Document) -> Renames {
        let root = self.store.map(|store| store.record.root).unwrap_or_default();
        let (mut file, mut classes, mut of_root) = <(Renames, Renames, Renames)>::default();
        let heirs = by_name(&new.classes, |class| (&class.name, &class.aliases), qualified);
        for class in &old.classes {
            // An alias may leave out its package.
            let names = [&*class.name, class.name.rsplit('.').next().unwrap_or_default()];
            let Some(heir) = names.iter().find_map(|name| heirs.get(&qualified(name))) else {
                continue;
            };
            let cdo = self.store.map(|store| store.cdo(&heir.name)).unwrap_or_default();
            let path = format!("/classes/{}", qualified(&class.name));
            let mut renames =
                self.entry(&class.defaults, Some(&heir.defaults), cdo, &path, "defaults");
            renames.whither = renamed(&class.name, &heir.name);
            let heirs = by_name(&heir.properties, |new| (&new.name, &new.aliases), str::to_owned);
            let mut properties = Renames::default();
            for name in class.properties.iter().map(|property| &property.name) {
                let mut property = Renames::default();
                property.whither = heirs.get(name).and_then(|heir| renamed(name, &heir.name));
                properties.add(name, property);
            }
            renames.add("properties", properties);
            classes.add(&class.name, renames);
        }
        of_root.add("values", self.values(&old.root, Some(&new.root), root));
        file.add("root", of_root);
        file.add("classes", classes);
        file.add(
            "templates",
            self.entries(&old.templates, &new.templates, Obj::null(), "/templates"),
        );
        file.add(
            "objects",
            self.entries(&old.root.subobjects, &new.root.subobjects, root, "/objects"),
        );
        file
    }

    /// `old` and `new` are the entries inside `outer`, which is null if it is unknown or gone.
    fn entries(&self, old: &[ObjectEntry], new: &[ObjectEntry], outer: Obj, path: &str) -> Renames {
        let heirs = LazyCell::new(|| by_name(new, |new| (&new.name, &new.aliases), str::to_owned));
        let mut all = Renames::default();
        for entry in old {
            let path = format!("{path}/{}", entry.name);
            let found = self.store.and_then(|store| {
                let placed = self.places.0.get(&path).copied();
                let object = placed.filter(|object| store.entries.contains_key(object));
                let object = object.or_else(|| store.child(outer, &entry.name))?;
                Some((store, object, *store.entries.get(&object)?, placed == Some(object)))
            });
            let (heir, object) = match found {
                Some((_, object, heir, _)) => (Some(heir), object),
                None => (heirs.get(&entry.name).copied(), Obj::null()),
            };
            if let Some(&placed) = self.places.0.get(&path).filter(|_| heir.is_none()) {
                self.left.borrow_mut().push((placed, path.clone()));
            }
            let mut renames = self.entry(entry, heir, object, &path, "values");
            renames.whither = match found {
                Some((store, .., true))
                    if store.objects.outer(object).unwrap_or_default() != outer =>
                {
                    Some(Whither::Path(store.keys_of(object)))
                }
                _ => heir.and_then(|heir| renamed(&entry.name, &heir.name)),
            };
            all.add(&entry.name, renames);
        }
        all
    }

    fn entry(
        &self,
        old: &ObjectEntry,
        new: Option<&ObjectEntry>,
        object: Obj,
        path: &str,
        values_key: &str,
    ) -> Renames {
        let (mut renames, inner) = (Renames::default(), new.map_or(&[][..], |new| &new.subobjects));
        renames.add(values_key, self.values(old, new, object));
        renames.add("subobjects", self.entries(&old.subobjects, inner, object, path));
        renames
    }

    fn values(&self, old: &ObjectEntry, new: Option<&ObjectEntry>, object: Obj) -> Renames {
        let Some((store, new)) = self.store.zip(new) else { return Renames::default() };
        let mut all = store.values(&old.values, &new.values, object).unwrap_or_default();
        for (key, data) in old.values.iter().filter(|(key, _)| !new.values.contains_key(*key)) {
            if let Data::Table(gone) = data
                && !all.has(&escape(key))
                && let Some(keys) = store.handed_down(gone, [old, new], object)
            {
                let mut moved = Renames::default();
                moved.whither = Some(Whither::Path(keys));
                all.add(&escape(key), moved);
            }
        }
        all
    }
}

fn renamed(old: &str, new: &str) -> Option<Whither> {
    (old != new).then(|| Whither::Key(new.into()))
}

/// The items by the `key` of their names and aliases. A name goes before an alias.
fn by_name<'a, T>(
    items: &'a [T],
    names: impl Fn(&'a T) -> (&'a String, &'a Vec<String>),
    key: fn(&str) -> String,
) -> HashMap<String, &'a T> {
    let aliases =
        items.iter().flat_map(|item| names(item).1.iter().map(move |alias| (alias, item)));
    let own = items.iter().map(|item| (names(item).0, item));
    aliases.chain(own).map(|(name, item)| (key(name), item)).collect()
}

/// `find` gives the member that a key stands for. A key that stands for none, as one that a migration
/// took or one inside a list, goes to a new key with the same value, or else to the only new one.
fn table_renames<'m>(
    old: &Values,
    new: &Values,
    find: &dyn Fn(&str) -> Option<&'m Member>,
) -> Renames {
    let members: Vec<_> = old.keys().map(|key| find(key)).collect();
    let mut added: BTreeMap<&str, &Data> = new.iter().map(|(key, data)| (&**key, data)).collect();
    for (key, member) in old.keys().zip(&members) {
        added.remove(member.map_or(&**key, |member| &member.name));
    }
    let is_stray = |key: &String, member: &Option<_>| member.is_none() && !new.contains_key(key);
    let strays = old.keys().zip(&members).filter(|(key, member)| is_stray(key, member)).count();
    let only = added.keys().next().copied().filter(|_| added.len() == 1 && strays == 1);
    let mut by_value = BTreeMap::<Data, VecDeque<&str>>::new();
    for (key, data) in added.into_iter().filter(|_| strays > 0) {
        by_value.entry(with_floats(data)).or_default().push_back(key);
    }

    let mut all = Renames::default();
    for ((key, data), member) in old.iter().zip(members) {
        let name = match member {
            _ if new.contains_key(key) => Some(&**key),
            Some(member) => Some(&*member.name),
            None => by_value.get_mut(&with_floats(data)).and_then(VecDeque::pop_front).or(only),
        };
        if let Some((name, heir)) = name.and_then(|name| Some((name, new.get(name)?))) {
            let members = member.and_then(|member| member.members.as_deref());
            let mut renames = data_renames(data, heir, members.unwrap_or_default());
            renames.whither = renamed(&escape(key), &escape(name));
            all.add(&escape(key), renames);
        }
    }
    all
}

fn data_renames(old: &Data, new: &Data, members: &[Member]) -> Renames {
    let mut renames = Renames::default();
    match (old, new) {
        (Data::Table(old), Data::Table(new)) if old != new => {
            let aliased = |key: &str| members.iter().find(|one| one.info.aliases().contains(&key));
            let find =
                |key: &str| members.iter().find(|one| one.name == key).or_else(|| aliased(key));
            renames = table_renames(old, new, &find);
        }
        (Data::List(old), Data::List(new)) if old.len() == new.len() => {
            let tables = old.iter().zip(new).enumerate();
            for (at, (old, new)) in
                tables.filter(|(_, (old, _))| matches!(old, Data::Table(_) | Data::List(_)))
            {
                renames.add(&at.to_string(), data_renames(old, new, &[]));
            }
        }
        _ => {}
    }
    renames
}

/// A person writes `1` where a save writes `1.0`.
fn with_floats(data: &Data) -> Data {
    match data {
        Data::Int(int) => Data::Float(*int as f64),
        Data::List(items) => Data::List(items.iter().map(with_floats).collect()),
        Data::Table(members) => Data::Table(
            members.iter().map(|(key, data)| (key.clone(), with_floats(data))).collect(),
        ),
        other => other.clone(),
    }
}
