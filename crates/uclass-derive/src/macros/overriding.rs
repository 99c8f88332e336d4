//! `#[uoverride]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ImplItem, ItemImpl, parse_quote};

use super::Paths;
use super::calls::this;
use super::errors::Errors;
use super::family::marker;
use super::function::{Function, allow_unused};
use super::reflected;
use super::syntax::{at, local};

const USAGE: &str = "`#[uoverride]` goes on the impl of a family, as in `impl ActorHooks for Hero`; for a class's own functions, use `#[umethods]`";

pub(crate) fn uoverride(paths: &Paths, args: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !args.is_empty() {
        errors.at(args, "`#[uoverride]` takes no arguments; remove them");
    }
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
    let hooks = rename_hooks(&mut block, &mut errors);
    errors.beside(expand(paths, block, &family, &hooks))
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
        // An assignment cannot carry an attribute, but a block can.
        if cfg.is_empty() { entry } else { quote!(#cfg { #entry }) }
    });
    let class = &block.self_ty;
    quote! {
        #block
        #[automatically_derived]
        impl #private::Overrides<dyn #family> for #class {
            fn install(#table: &mut <dyn #family + 'static as #private::Family>::Table) {
                #(#entries)*
            }
        }
    }
}
