//! The `#[doc(hidden)]` items of a library that other crates can reach without naming `__private`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use quote::ToTokens;
use syn::{Attribute, Ident, ImplItem, Item, TraitItem, Type, UseTree, Visibility};

/// It resolves no types, so an item with the name of a hidden one counts as that. To tell the two
/// apart, start the hidden one's name with `__`.
pub(super) struct HiddenNames {
    /// The items that a documented module declares or re-exports.
    pub(super) exported: BTreeSet<String>,
    /// The methods, constants, fields and variants of documented types and traits.
    pub(super) members: BTreeSet<String>,
}

/// What the files of one library declare.
#[derive(Default)]
struct Survey {
    hidden_items: BTreeSet<String>,
    /// Each with the name of its type or trait.
    hidden_members: Vec<(String, String)>,
    /// The names, hidden or not, in the library's documented modules.
    exported: BTreeSet<String>,
}

impl HiddenNames {
    pub(super) fn of(src: &Path, sources: &BTreeMap<PathBuf, String>) -> Result<HiddenNames> {
        let mut modules = BTreeMap::new();
        for (path, text) in sources.iter().filter(|(path, _)| path.starts_with(src)) {
            let file = syn::parse_file(text)
                .with_context(|| format!("cannot parse {}", path.display()))?;
            let is_folders_own = path.ends_with("mod.rs") || *path == src.join("lib.rs");
            let module =
                if is_folders_own { path.with_file_name("") } else { path.with_extension("") };
            modules.insert(module, file.items);
        }
        let mut survey = Survey::default();
        modules.values().for_each(|items| survey.note_hidden(items));
        survey.note_exported(&modules, src, &modules[src]);

        let Survey { hidden_items, hidden_members, exported } = survey;
        let reachable =
            hidden_members.into_iter().filter(|(owner, _)| !hidden_items.contains(owner));
        Ok(HiddenNames {
            members: reachable.map(|(_, member)| member).collect(),
            exported: &exported & &hidden_items,
        })
    }
}

impl Survey {
    fn note_hidden(&mut self, items: &[Item]) {
        for item in items {
            let (attributes, _, names) = head(item);
            if is_hidden(attributes) {
                self.hidden_items.extend(names);
            }
            if let Item::Mod(module) = item {
                module.content.iter().for_each(|(_, items)| self.note_hidden(items));
            } else if let Some((owner, members)) = members(item) {
                let is_all_hidden = matches!(item, Item::Impl(block) if is_hidden(&block.attrs));
                let hidden = members
                    .into_iter()
                    .filter(|(attributes, _)| is_all_hidden || is_hidden(attributes));
                self.hidden_members
                    .extend(hidden.map(|(_, name)| (owner.to_string(), name.to_string())));
            }
        }
    }

    /// `items` are those of the documented module whose submodules are in `folder`.
    fn note_exported(
        &mut self,
        modules: &BTreeMap<PathBuf, Vec<Item>>,
        folder: &Path,
        items: &[Item],
    ) {
        for item in items {
            let (attributes, Some(Visibility::Public(_)), names) = head(item) else { continue };
            self.exported.extend(names);
            if let Item::Mod(module) = item
                && !is_hidden(attributes)
            {
                let inner = folder.join(module.ident.to_string());
                let items = module.content.as_ref().map(|(_, items)| items).or(modules.get(&inner));
                items.into_iter().for_each(|items| self.note_exported(modules, &inner, items));
            }
        }
    }
}

fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.meta.to_token_stream().to_string() == "doc (hidden)")
}

/// An item's attributes and visibility, and the names that it brings into its module.
fn head(item: &Item) -> (&[Attribute], Option<&Visibility>, Vec<String>) {
    let (attributes, visibility, name) = match item {
        Item::Use(item) => return (&item.attrs, Some(&item.vis), imported(&item.tree)),
        Item::Const(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Enum(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Fn(item) => (&item.attrs, &item.vis, &item.sig.ident),
        Item::Mod(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Static(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Struct(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Trait(item) => (&item.attrs, &item.vis, &item.ident),
        Item::Type(item) => (&item.attrs, &item.vis, &item.ident),
        _ => return (&[], None, Vec::new()),
    };
    (attributes, Some(visibility), vec![name.to_string()])
}

fn imported(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => imported(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Rename(rename) => vec![rename.rename.to_string()],
        UseTree::Glob(_) => Vec::new(),
    }
}

type Member<'a> = (&'a Vec<Attribute>, &'a Ident);

/// The type or trait that an item gives members to, and those.
fn members(item: &Item) -> Option<(&Ident, Vec<Member<'_>>)> {
    Some(match item {
        Item::Struct(item) => {
            let fields =
                item.fields.iter().filter_map(|field| Some((&field.attrs, field.ident.as_ref()?)));
            (&item.ident, fields.collect())
        }
        Item::Enum(item) => (
            &item.ident,
            item.variants.iter().map(|variant| (&variant.attrs, &variant.ident)).collect(),
        ),
        Item::Trait(item) => {
            let members = item.items.iter().filter_map(|member| match member {
                TraitItem::Const(member) => Some((&member.attrs, &member.ident)),
                TraitItem::Fn(member) => Some((&member.attrs, &member.sig.ident)),
                TraitItem::Type(member) => Some((&member.attrs, &member.ident)),
                _ => None,
            });
            (&item.ident, members.collect())
        }
        Item::Impl(item) if item.trait_.is_none() => {
            let Type::Path(owner) = &*item.self_ty else { return None };
            let members = item.items.iter().filter_map(|member| match member {
                ImplItem::Const(member) => Some((&member.attrs, &member.ident)),
                ImplItem::Fn(member) => Some((&member.attrs, &member.sig.ident)),
                _ => None,
            });
            (&owner.path.segments.last()?.ident, members.collect())
        }
        _ => return None,
    })
}
