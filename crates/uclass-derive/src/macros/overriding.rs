//! `#[uoverride]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ImplItem, ItemImpl, parse_quote};

use super::Paths;
use super::calls::this;
use super::errors::Errors;
use super::family::{LOOPED_HOOK, marker};
use super::function::{Function, allow_unused};
use super::reflected;
use super::syntax::{at, local, named};

const USAGE: &str = "`#[uoverride]` goes on the impl of a family, as in `impl ActorHooks for Hero`; for a class's own functions, use `#[umethods]`";

pub(crate) fn uoverride(paths: &Paths, args: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let provider = errors.keep(parse_args(args)).flatten();
    let Some(mut block) = errors.parse_item::<ItemImpl>(&item, USAGE) else {
        return errors.beside(item);
    };
    let Some((family, _)) = block.trait_.clone() else {
        errors.at(&block.self_ty, USAGE);
        return errors.beside(item);
    };
    if !block.generics.params.is_empty() {
        errors.at(&block.generics, "an override cannot be generic; write one impl for each class");
        return errors.beside(TokenStream::new());
    }
    if let Some(provider) = &provider {
        add_provided_tick(paths, &mut block, provider, &mut errors);
    }
    let hooks = rename_hooks(&mut block, &mut errors);
    errors.beside(expand(paths, block, &family, &hooks, provider.as_ref()))
}

/// The trait in `tick = ParallelTick`, if there are arguments.
fn parse_args(args: TokenStream) -> syn::Result<Option<syn::Path>> {
    if args.is_empty() {
        return Ok(None);
    }
    match syn::parse2::<syn::MetaNameValue>(args.clone()) {
        Ok(syn::MetaNameValue { path, value: syn::Expr::Path(value), .. })
            if path.is_ident(LOOPED_HOOK) =>
        {
            Ok(Some(value.path))
        }
        _ => Err(syn::Error::new_spanned(args, "`#[uoverride]` takes only `tick = ParallelTick`")),
    }
}

/// Gives the block a `tick` that runs the provider's on one object, as `super_tick` needs.
fn add_provided_tick(
    Paths { api, .. }: &Paths,
    block: &mut ItemImpl,
    provider: &syn::Path,
    errors: &mut Errors,
) {
    block.items.retain(|item| match item {
        ImplItem::Fn(method) if method.sig.ident == LOOPED_HOOK => {
            let message = "the class has a parallel tick, and can have only one `tick`; move this work to `write`, or queue it there";
            errors.at(&method.sig.ident, message);
            false
        }
        _ => true,
    });
    let (this, delta) = (this(), local("delta"));
    let call = quote_spanned!(at(provider)=> <Self as #provider>::__tick_one(#this, #delta));
    block.items.push(parse_quote! {
        fn tick(#this: &mut #api::This<Self>, #delta: ::core::primitive::f32) { #call }
    });
}

/// Turns each hook into the hidden method that holds its body, and drops whatever is not a hook.
fn rename_hooks(block: &mut ItemImpl, errors: &mut Errors) -> Vec<Function> {
    let mut hooks = Vec::new();
    block.items.retain_mut(|item| {
        let ImplItem::Fn(method) = item else {
            errors.at(item, "an override holds only hooks; move this to the class's own impl");
            return false;
        };
        for mark in reflected::take_marks(&mut method.attrs) {
            errors.at(mark, "an override is reflected if its hook is; move `#[ufunction]` to the hook in the trait");
        }
        let Some(hook) = errors.keep(Function::parse_hook(&method.attrs, &method.sig)) else {
            return false;
        };
        method.sig.ident = hook.body_name();
        allow_unused(&mut method.sig, 1);
        if hook.name() == LOOPED_HOOK && named(&method.attrs, "inline").next().is_none() {
            method.attrs.push(parse_quote!(#[inline]));
        }
        hooks.push(hook);
        true
    });
    hooks
}

fn expand(
    paths: &Paths,
    mut block: ItemImpl,
    family: &syn::Path,
    hooks: &[Function],
    provider: Option<&syn::Path>,
) -> TokenStream {
    let Paths { private, .. } = paths;
    let (table, this, marker) = (local("table"), this(), marker());
    block.items.push(parse_quote!(fn #marker() {}));
    let entries = hooks.iter().map(|hook| {
        let (cfg, name, body) = (hook.attrs(&["cfg"]), &hook.ident, hook.body_name());
        let (downcast, names) = (hook.fitting("downcast"), hook.names().collect::<Vec<_>>());
        let entry = quote_spanned! {at(name)=>
            #table.#name = ::core::option::Option::Some(|#this #(, #names)*| {
                <Self as #family>::#body(#private::#downcast(#this) #(, #names)*)
            });
        };
        let entry = match provider {
            _ if hook.name() != LOOPED_HOOK => entry,
            None => quote!(#entry #table.__add_loop::<Self>();),
            Some(provider) => quote_spanned! {at(provider)=>
                #entry
                #table.tick_loop = ::core::option::Option::Some(<Self as #provider>::__tick_all);
            },
        };
        // An assignment cannot carry an attribute, but a block can.
        if cfg.is_empty() { entry } else { quote!(#cfg { #entry }) }
    });
    let class = &block.self_ty;
    let declaration = provider.map(|_| quote!(impl #private::DeclaresParallelTick for #class {}));
    quote! {
        #block
        #declaration
        #[automatically_derived]
        impl #private::Overrides<dyn #family> for #class {
            fn install(#table: &mut <dyn #family + 'static as #private::Family>::Table) {
                #(#entries)*
            }
        }
    }
}
