//! `#[ufunction]`, which the macro of the enclosing trait or impl reads and removes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Type};

use super::Paths;
use super::calls::this;
use super::function::{Argument, Function};
use super::syntax::{at, find_word, local, replace_self, ungroup};

/// Moves each `#[ufunction]` out of `attrs`.
pub(super) fn take_marks(attrs: &mut Vec<Attribute>) -> Vec<Attribute> {
    attrs.extract_if(.., |attr| attr.path().is_ident("ufunction")).collect()
}

/// A function is called by name with values, so its signature holds owned, concrete types.
pub(super) fn check(function: &Function) -> syn::Result<()> {
    let generic = "a `#[ufunction]` cannot be generic; use concrete property types";
    if !function.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(&function.generics, generic));
    }
    if let Some(word) = find_word(function.types(), "impl") {
        return Err(syn::Error::new_spanned(word, generic));
    }
    let result = function.return_type();
    let mut types = function.arguments.iter().map(|argument| &argument.ty).chain([&result]);
    match types.find(|ty| matches!(ungroup(ty), Type::Reference(_))) {
        Some(borrow) => Err(syn::Error::new_spanned(
            borrow,
            "a `#[ufunction]` takes and returns owned property types; use `String` for `&str`, and a handle for an object",
        )),
        None => Ok(()),
    }
}

/// The table of `functions`. Each comes with an expression that calls it as in [`super::calls::Call`],
/// giving `Result<_, CallError>`.
pub(super) fn table<'a>(
    paths: &Paths,
    class: &Type,
    functions: impl Iterator<Item = (&'a Function, TokenStream)>,
) -> Option<TokenStream> {
    let entries: Vec<_> =
        functions.map(|(function, call)| entry(paths, class, function, &call)).collect();
    (!entries.is_empty()).then(|| replace_self(quote!(&[#(#entries),*]), class))
}

pub(super) fn entry(
    paths @ Paths { api, private, .. }: &Paths,
    class: &Type,
    function: &Function,
    call: &TokenStream,
) -> TokenStream {
    let (objects, object, given, this) =
        (local("objects"), local("object"), local("given"), this());
    let type_of = |ty: &Type| quote_spanned!(at(ty)=> #api::TypeInfo::of::<#ty>);
    let parameters = function.arguments.iter().map(|Argument { name, ty }| {
        let (name, ty) = (name.unraw().to_string(), type_of(ty));
        quote!(#private::property(#private::PropertyDecl { name: #name, ty: #ty, ..#private::PropertyDecl::BLANK }))
    });
    let takes = function
        .arguments
        .iter()
        .map(|Argument { name, ty }| quote!(let #name: #ty = #given.argument();));
    let (cfg, name, doc) = (function.attrs(&["cfg"]), function.name(), function.doc());
    let (returns, pin) = (type_of(&function.return_type()), function.fitting("call"));
    let access = if function.exclusive { quote!(Exclusive) } else { quote!(Shared) };
    let attributes = function.attributes.slice(paths).unwrap_or_else(|| quote!(&[]));
    quote! {
        #cfg
        #private::function(#private::FunctionDecl {
            name: #name,
            doc: #doc,
            attributes: #attributes,
            parameters: const { &[#(#parameters),*] },
            returns: #returns,
            invoke: #private::Invoke::#access(|#objects, #object, #given| {
                #(#takes)*
                let #object = #private::retype::<#class>(#object);
                #private::#pin(#objects, #object, |#this| #call)?.map(#private::returned)
            }),
        })
    }
}
