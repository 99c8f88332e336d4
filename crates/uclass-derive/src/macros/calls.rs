//! The two extension traits that make functions callable as methods: verbs on `Obj`, and self calls
//! on `This`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, Visibility};

use super::Paths;
use super::function::{Argument, Function};
use super::syntax::{argument_of, display, generated, local, replace_self, ungroup};

pub(super) struct Calls<'a> {
    pub(super) vis: &'a Visibility,
    /// The traits are named by adding `Calls` and `SelfCalls` to this.
    pub(super) stem: Ident,
    pub(super) class: &'a Type,
    /// For an interface, its trait. The verbs are then on its handle, and there are no self calls.
    pub(super) interface: Option<&'a Ident>,
    /// What the traits' docs call the functions, such as "the hooks of `X`".
    pub(super) subject: String,
    pub(super) calls: Vec<Call<'a>>,
}

/// How to call one function. The expressions see [`this`], as the class, and the arguments.
pub(super) struct Call<'a> {
    pub(super) function: &'a Function,
    /// What the methods' docs call the function.
    pub(super) subject: String,
    /// Gives the plain result.
    pub(super) direct: TokenStream,
    /// Gives `Result<_, CallError>`, once the object is pinned. Without it there is no verb.
    pub(super) checked: Option<TokenStream>,
}

pub(super) fn this() -> Ident {
    local("this")
}

/// A method of one of the traits.
struct Method<'a> {
    function: &'a Function,
    attrs: TokenStream,
    signature: TokenStream,
    body: TokenStream,
}

impl Calls<'_> {
    pub(super) fn expand(&self, paths: &Paths) -> TokenStream {
        let Paths { api, .. } = paths;
        let (subject, class) = (&self.subject, display(self.class));
        let verbs = self.calls.iter().filter_map(|call| self.verb(paths, call));
        if let Some(interface) = self.interface {
            let doc = format!(" Calls {subject} on a handle to an object that implements it.");
            let receiver = (quote!(), quote!(#api::Interface<dyn #interface>));
            return self.extension("Calls", &doc, receiver, verbs.collect());
        }
        let any_subclass = |wrapper| {
            let class = self.class;
            (quote!(<__T: #api::IsA<#class>>), quote!(#api::#wrapper<__T>))
        };
        let doc = format!(" Calls {subject} on a handle to a `{class}` or a subclass.");
        let mut output = self.extension("Calls", &doc, any_subclass(quote!(Obj)), verbs.collect());

        let own = self.calls.iter().map(|call| self.self_call(paths, call));
        let doc = format!(" Calls {subject} on the `this` of a `{class}` or a subclass.");
        output.extend(self.extension("SelfCalls", &doc, any_subclass(quote!(This)), own.collect()));
        output
    }

    fn extension(
        &self,
        suffix: &str,
        doc: &str,
        (generics, receiver): (TokenStream, TokenStream),
        methods: Vec<Method<'_>>,
    ) -> TokenStream {
        let Calls { vis, stem, .. } = self;
        let name = generated(format_ident!("{stem}{suffix}"));
        let declarations = methods.iter().map(|Method { function, attrs, signature, .. }| {
            let inherited = function.attrs(&["cfg", "deprecated"]);
            quote!(#attrs #inherited #signature;)
        });
        let definitions = methods.iter().map(|Method { function, signature, body, .. }| {
            let cfg = function.attrs(&["cfg"]);
            let deprecated = !function.attrs(&["deprecated"]).is_empty();
            let allow = deprecated.then(|| quote!(#[allow(deprecated)]));
            quote!(#cfg #allow #[inline] #signature { #body })
        });
        quote! {
            #[doc = #doc]
            #[allow(clippy::too_many_arguments)]
            #vis trait #name {
                #(#declarations)*
            }
            #[automatically_derived]
            impl #generics #name for #receiver {
                #(#definitions)*
            }
        }
    }

    fn verb<'a>(&self, paths: &Paths, call: &Call<'a>) -> Option<Method<'a>> {
        let Paths { api, private, .. } = paths;
        let (function, checked, class) = (call.function, call.checked.as_ref()?, self.class);
        let (cx, this, borrow) = (local("cx"), this(), function.borrow());
        let (pin, result) = (function.fitting("call"), function.return_type());
        let objects = if function.exclusive { quote!(objects_mut) } else { quote!(objects) };
        let (signature, upcasts) = self.signature(
            paths,
            function,
            quote!(self, #cx: #borrow (impl #api::Context + ?::core::marker::Sized)),
            quote!(-> ::core::result::Result<#result, #api::CallError>),
        );
        let handle =
            self.interface.map_or(quote!(self.upcast::<#class>()), |_| quote!(self.handle()));
        let body = quote! {
            #upcasts
            #private::#pin(#api::Context::#objects(#cx), #handle, |#this| #checked)?
        };
        let doc = format!(" Calls {}, or returns why the object cannot be called.", call.subject);
        Some(Method { function, attrs: quote!(#[doc = #doc]), signature, body })
    }

    fn self_call<'a>(&self, paths: &Paths, call: &Call<'a>) -> Method<'a> {
        let Paths { api, .. } = paths;
        let Call { function, subject, direct, .. } = call;
        let (class, this, upcast) = (self.class, this(), function.fitting("upcast"));
        let lifetime = match ungroup(&function.this.ty) {
            Type::Reference(reference) => reference.lifetime.as_ref(),
            _ => None,
        };
        let (exclusive, output) = (function.exclusive.then(|| quote!(mut)), &function.output);
        let (signature, upcasts) =
            self.signature(paths, function, quote!(&#lifetime #exclusive self), quote!(#output));
        let body = quote! {
            #upcasts
            let #this = #api::This::#upcast::<#class>(self);
            #direct
        };
        let doc = format!(" Calls {subject} on this object.");
        let must_use = function.attrs(&["must_use"]);
        Method { function, attrs: quote!(#[doc = #doc] #must_use), signature, body }
    }

    /// A signature in which each `Obj<X>` takes any subclass, and the statements that upcast them.
    fn signature(
        &self,
        Paths { api, .. }: &Paths,
        function: &Function,
        receiver: TokenStream,
        output: TokenStream,
    ) -> (TokenStream, TokenStream) {
        let Function { ident, generics, arguments, .. } = function;
        let (mut parameters, mut upcasts) = (receiver, TokenStream::new());
        for Argument { name, ty } in arguments {
            match argument_of(ty, "Obj").filter(|target| !function.is_generic_in(target)) {
                Some(target) => {
                    parameters.extend(quote!(, #name: #api::Obj<impl #api::IsA<#target>>));
                    upcasts.extend(quote!(let #name: #ty = #name.upcast();));
                }
                None => parameters.extend(quote!(, #name: #ty)),
            }
        }
        let (ident, bounds) = (generated(ident.clone()), &generics.where_clause);
        let signature = quote!(fn #ident #generics(#parameters) #output #bounds);
        (replace_self(signature, self.class), replace_self(upcasts, self.class))
    }
}
