//! Expands the sample hierarchy, so that a change in generated code shows in review.

// A proc-macro crate exports only macros, and rustc prints expansions only on nightly.
#[path = "../../../crates/uclass-derive/src/macros/mod.rs"]
mod macros;

use anyhow::{Context, Result};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Item, Meta, Token};

use macros::Paths;

const SAMPLE: &str = include_str!("../../sample/hierarchy.rs");

pub(super) fn generate() -> Result<String> {
    let paths = Paths::new("uclass");
    let mut text = format!("// {}\n// What the macros emit for hierarchy.rs.\n", super::NOTICE);
    for item in syn::parse_file(SAMPLE).context("the sample does not parse")?.items {
        if let Some((title, tokens)) = expand(&paths, item)? {
            let file = syn::parse2(tokens).with_context(|| format!("{title} does not parse"))?;
            text += &format!("\n// {title}\n\n{}", prettyplease::unparse(&file));
        }
    }
    Ok(text)
}

/// A title and the output of our macro on `item`, if it has one.
fn expand(paths: &Paths, mut item: Item) -> Result<Option<(String, TokenStream)>> {
    let (subject, attrs) = match &mut item {
        Item::Struct(item) => (item.ident.to_token_stream(), &mut item.attrs),
        Item::Enum(item) => (item.ident.to_token_stream(), &mut item.attrs),
        Item::Trait(item) => (item.ident.to_token_stream(), &mut item.attrs),
        Item::Impl(item) => (item.self_ty.to_token_stream(), &mut item.attrs),
        _ => return Ok(None),
    };
    let derived = derived(attrs)?;
    for (name, derive) in
        [("UClass", macros::derive_uclass as fn(_, _) -> _), ("Property", macros::derive_property)]
    {
        if derived.iter().any(|path| path.is_ident(name)) {
            let title = format!("#[derive({name})] on {subject}");
            return Ok(Some((title, derive(paths, item.to_token_stream()))));
        }
    }
    for (name, attribute) in [
        ("uvirtual", macros::uvirtual as fn(_, _, _) -> _),
        ("uinterface", macros::uinterface),
        ("uoverride", macros::uoverride),
        ("umethods", macros::umethods),
    ] {
        if let Some(position) = attrs.iter().position(|attr| attr.path().is_ident(name)) {
            let args = match attrs.remove(position).meta {
                Meta::List(list) => list.tokens,
                _ => TokenStream::new(),
            };
            let title = format!("#[{name}] on {subject}");
            return Ok(Some((title, attribute(paths, args, item.to_token_stream()))));
        }
    }
    Ok(None)
}

fn derived(attrs: &[Attribute]) -> Result<Vec<syn::Path>> {
    let mut paths = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("derive")) {
        paths.extend(attr.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated)?);
    }
    Ok(paths)
}
