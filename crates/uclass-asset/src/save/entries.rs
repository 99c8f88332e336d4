//! Writing the entries of a tree.

use uclass_core::{Class, Obj, Object};

use super::saver::Saver;
use super::survey::Item;
use crate::binary::KeyCache;
use crate::codec::Plan;
use crate::tree;
use crate::{ObjectEntry, UnknownData};

/// How many items ahead of the one that is written are fetched into the cache.
const LOOKAHEAD: usize = 4;

/// What the first entry of a tree stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Root,
    ClassDefaults,
    Other,
}

impl Saver<'_> {
    pub(super) fn write_root(&mut self) {
        if self.root.is_null() {
            return self.writer.entry(&ObjectEntry::default());
        }
        let mut items = self.survey(self.root);
        self.saved = items.iter().map(|item| item.object).collect();
        self.open_item(&mut items, 0, self.root, Some(("", Role::Root)));
        while let Some((outsider, name)) = self.outsiders.next_to_write() {
            let mut items = self.survey(outsider);
            items[0].details().is_loose = true;
            self.saved.extend(items.iter().map(|item| item.object));
            self.write_item(&mut items, 0, self.root, Some((&name, Role::Other)));
        }
        self.writer.end();
    }

    /// Writes a template, which had the name `former` when the file was loaded if that is given.
    pub(super) fn write_tree(&mut self, template: Obj, name: &str, former: Option<String>) {
        let mut items = self.survey(template);
        if let Some(former) = former {
            items[0].details().aliases.push(former);
        }
        let aliases = items[0].details.iter().flat_map(|details| details.aliases.iter().cloned());
        self.own_names.extend(aliases.chain([name.into()]));
        self.write_item(&mut items, 0, template, Some((name, Role::Other)));
    }

    pub(super) fn write_defaults(&mut self, cdo: Obj) {
        let mut items = self.survey(cdo);
        self.write_item(&mut items, 0, cdo, Some(("", Role::ClassDefaults)));
    }

    fn write_item(
        &mut self,
        items: &mut [Item<'_>],
        at: usize,
        scope: Obj,
        top: Option<(&str, Role)>,
    ) {
        self.open_item(items, at, scope, top);
        self.writer.end();
    }

    /// Writes an entry and those inside it, and leaves room for more of these.
    #[inline]
    fn open_item(
        &mut self,
        items: &mut [Item<'_>],
        at: usize,
        scope: Obj,
        top: Option<(&str, Role)>,
    ) {
        items.get(at + LOOKAHEAD).inspect(|later| tree::prefetch(self.objects, later.object));
        let (objects, item) = (self.objects, &mut items[at]);
        let plan = self.plans.of(objects, item.object).expect("an item is live");
        let role = top.map_or(Role::Other, |(_, role)| role);
        let is_made = !item.is_inherited && role != Role::ClassDefaults;
        let class = if is_made { self.name_origin(item, &plan, role) } else { None };
        for version in &plan.versions {
            item.details().versions.insert(version.class.to_string(), version.number);
        }
        let name = |writer: &mut crate::binary::Writer| match top {
            Some((name, _)) => writer.name(name),
            None => writer.live_name(tree::name(objects, item.object).unwrap_or_default()),
        };
        // A placeholder's class is not its plan's.
        let (unused, is_own) = (KeyCache::default(), item.kept.is_none());
        let class = class.map(|class| (class, if is_own { &plan.table.key } else { &unused }));
        self.writer.head(name, class, item.details.as_deref());
        self.write_values(item, &plan, scope, role == Role::ClassDefaults);
        let mut next = at + 1;
        while next < items[at].end {
            self.write_item(items, next, scope, None);
            next = items[next].end;
        }
    }
}

impl<'a> Saver<'a> {
    /// The class to write for an object that its entry makes. A template goes into its details.
    fn name_origin(&mut self, item: &mut Item<'_>, plan: &Plan, role: Role) -> Option<&'a str> {
        let objects = self.objects;
        let class = objects.class_info_of(item.object)?;
        let stand_in = item.kept.filter(|kept| kept.is_stand_in);
        let archetype = stand_in.map_or(objects.archetype(item.object)?, |kept| kept.template);
        if stand_in.is_some() && archetype.is_null() {
            if let Some(mut template) = stand_in?.missing_template.clone() {
                self.rebase(&mut template);
                item.details().template = Some(template);
            }
            let holder = &objects[UnknownData::of(objects, item.object)?];
            let class = holder.placeholder_for()?;
            self.import_as(&stand_in?.file, class);
            return Some(class).filter(|name| !name.is_empty());
        }
        if stand_in.is_some() || class.existing_cdo() != Some(archetype) {
            let class = objects.class_info_of(archetype);
            item.details().template =
                class.map(|_| self.template_reference(item.object, archetype));
            return None;
        }
        self.need_class(plan.class);
        // A file that names no class for its root can be loaded as any.
        (role != Role::Root || plan.class != Class::of::<Object>()).then(|| class.qualified_name())
    }
}
