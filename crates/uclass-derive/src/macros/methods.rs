//! `#[umethods]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, GenericParam, ImplItem, ItemImpl, Signature, Type, Visibility};

use super::Paths;
use super::calls::{Call, Calls, this};
use super::errors::Errors;
use super::function::{Function, allow_unused};
use super::reflected;
use super::syntax::{display, find_word, ungroup};

struct Methods {
    block: ItemImpl,
    stem: Ident,
    /// A trait has one visibility, so the private functions get traits of their own.
    private: Vec<Function>,
    visible: Option<(Visibility, Vec<Function>)>,
}

const USAGE: &str = "`#[umethods]` goes on a class's own impl, as in `impl Weapon`; to override hooks, use `#[uoverride]`";

pub(crate) fn umethods(paths: &Paths, args: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let output = match Methods::parse(paths, args, &item, &mut errors) {
        Some(methods) => methods.expand(paths),
        None => item,
    };
    errors.beside(output)
}

fn parse_stem(args: TokenStream, block: &ItemImpl) -> syn::Result<Ident> {
    if let Some((path, _)) = &block.trait_ {
        return Err(syn::Error::new_spanned(path, USAGE));
    }
    if !block.generics.params.is_empty() {
        let message = "`#[umethods]` cannot be generic; write one impl for each class";
        return Err(syn::Error::new_spanned(&block.generics, message));
    }
    if !args.is_empty() {
        let message = "expected one name for the generated traits, as in `#[umethods(Reloading)]`";
        return syn::parse2(args.clone()).map_err(|_| syn::Error::new_spanned(args, message));
    }
    match ungroup(&block.self_ty) {
        Type::Path(ty) if let Some(last) = ty.path.segments.last() => {
            Ok(format_ident!("{}Methods", last.ident))
        }
        other => Err(syn::Error::new_spanned(other, USAGE)),
    }
}

/// Other functions in the block, such as those that take `self`, are none of our business.
fn takes_this(signature: &Signature) -> bool {
    let Some(FnArg::Typed(first)) = signature.inputs.first() else { return false };
    find_word(&first.ty, "This").is_some()
}

impl Methods {
    fn parse(
        paths: &Paths,
        args: TokenStream,
        item: &TokenStream,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut block: ItemImpl = errors.parse_item(item, USAGE)?;
        let stem = errors.keep(parse_stem(args, &block))?;
        let (mut private, mut visible) = (Vec::new(), None);
        for item in &mut block.items {
            let ImplItem::Fn(method) = item else { continue };
            let marks = reflected::take_marks(&mut method.attrs);
            if !takes_this(&method.sig) && marks.is_empty() {
                continue;
            }
            allow_unused(&mut method.sig, 1);
            let Some(mut function) = errors.keep(Function::parse(&method.attrs, &method.sig))
            else {
                continue;
            };
            function.check_name_is_free(errors);
            function.reflect_if(&marks, errors);
            if let Some(remote) = function.attributes.net.as_ref().filter(|_| function.is_reflected)
            {
                let stub = errors.keep(remote.stub(paths, &mut method.sig, &function.name()));
                method.block.stmts.splice(..0, stub);
            }
            if matches!(method.vis, Visibility::Inherited) {
                private.push(function);
                continue;
            }
            let (vis, functions) = visible.get_or_insert((method.vis.clone(), Vec::new()));
            if display(&vis) != display(&method.vis) {
                errors.at(&method.vis, format!(
                    "this block's traits are `{}`; use that, or move the function to a block with a name, as in `#[umethods(Internal)]`",
                    display(vis),
                ));
            }
            functions.push(function);
        }
        Some(Methods { block, stem, private, visible })
    }

    fn expand(&self, paths: &Paths) -> TokenStream {
        let Methods { block, stem, private, visible } = self;
        let mut output = quote!(#block);
        let mut stem = stem.clone();
        if let Some((vis, functions)) = visible {
            output.extend(self.calls(vis, stem.clone(), functions).expand(paths));
            stem = format_ident!("{stem}Private");
        }
        if !private.is_empty() {
            output.extend(self.calls(&Visibility::Inherited, stem, private).expand(paths));
        }
        output.extend(self.reflected(paths));
        output
    }

    fn reflected(&self, paths: &Paths) -> Option<TokenStream> {
        let (Paths { api, private, .. }, class, this) = (paths, &*self.block.self_ty, this());
        let all = self.visible.iter().flat_map(|(_, functions)| functions).chain(&self.private);
        let calls = all.filter(|function| function.is_reflected).map(|function| {
            let (name, names) = (&function.ident, function.names());
            (function, quote!(::core::result::Result::Ok(<#class>::#name(#this #(, #names)*))))
        });
        let table = reflected::table(paths, class, calls)?;
        Some(quote! {
            #[automatically_derived]
            impl #private::OneUmethodsBlockWithFunctions for #class {
                const FUNCTIONS: &'static [#api::FunctionInfo] = #table;
            }
        })
    }

    fn calls<'a>(
        &'a self,
        vis: &'a Visibility,
        stem: Ident,
        functions: &'a [Function],
    ) -> Calls<'a> {
        let (class, this) = (&*self.block.self_ty, this());
        let calls = functions.iter().map(|function| {
            let (name, names) = (&function.ident, function.names());
            let generics = function.generics.params.iter().filter_map(|param| match param {
                GenericParam::Type(param) => Some(&param.ident),
                GenericParam::Const(param) => Some(&param.ident),
                GenericParam::Lifetime(_) => None,
            });
            let generics: Vec<_> = generics.collect();
            let turbofish = (!generics.is_empty()).then(|| quote!(::<#(#generics),*>));
            let direct = quote!(<#class>::#name #turbofish(#this #(, #names)*));
            // A verb unpins the object as it returns, so its result cannot borrow.
            let checked =
                (!function.returns_borrow()).then(|| quote!(::core::result::Result::Ok(#direct)));
            let subject = format!("`{}::{}`", display(class), function.name());
            Call { function, subject, direct, checked }
        });
        Calls {
            vis,
            stem,
            class,
            interface: None,
            subject: "shared methods".to_owned(),
            calls: calls.collect(),
        }
    }
}
