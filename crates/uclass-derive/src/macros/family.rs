//! `#[uvirtual]`, and `#[uinterface]`, which is a family that starts at `Object`.
//!
//! A hook `fire` becomes three methods of its trait: `fire` dispatches, `super_fire` calls what the
//! parent class would run, and the hidden `__fire` holds a class's own body. No name that the user
//! writes reaches a body directly, so no call can skip an override by mistake.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{ItemTrait, Token, TraitItem, TraitItemFn, Type};

use super::Paths;
use super::calls::{Call, Calls, this};
use super::errors::Errors;
use super::function::{Argument, Function, allow_unused};
use super::reflected;
use super::syntax::{display, find_word, generated, leaves, local};

struct Family {
    /// The trait, emptied of its items.
    item: ItemTrait,
    root: Type,
    kind: Kind,
    hooks: Vec<Hook>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Callable,
    /// Only the engine calls the hooks, so they get no verbs.
    Lifecycle,
    Interface,
}

struct Hook {
    function: Function,
    default: DefaultBody,
    /// It is marked `#[overridable]`: data-defined classes can override it, but it has no call by name.
    is_overridable: bool,
    /// The type in `#[looped(..)]`, which runs a class's `tick` over many objects.
    looper: Option<Type>,
}

enum DefaultBody {
    Abstract,
    /// Does nothing, so callers can skip it.
    Empty,
    /// Already in the form of the hidden method.
    Given(Box<TraitItemFn>),
}

const USAGE: &str = "name the class that the hooks start at, as in `#[uvirtual(Weapon)]`";

/// The attributes that describe a hook to its callers. All others belong to its body.
const PUBLIC_ATTRS: [&str; 3] = ["doc", "deprecated", "must_use"];

/// The required method of every family. The compiler names it when an impl lacks the attribute.
pub(super) fn marker() -> Ident {
    format_ident!("this_impl_needs_the_uoverride_attribute")
}

/// The hook that gets a loop of its own in each class, into which its body can be inlined.
///
/// `#[uoverride]` cannot see the trait, so it asks for the loop of any hook of this name. A family
/// that does not mark the hook `#[looped(..)]` ignores that.
pub(super) const LOOPED_HOOK: &str = "tick";

pub(crate) fn uvirtual(paths: &Paths, args: TokenStream, item: TokenStream) -> TokenStream {
    family(paths, item, "`#[uvirtual]` goes on a trait", |errors| {
        (|input: ParseStream<'_>| parse_args(input, errors)).parse2(args)
    })
}

pub(crate) fn uinterface(paths: &Paths, args: TokenStream, item: TokenStream) -> TokenStream {
    family(paths, item, "`#[uinterface]` goes on a trait", |errors| {
        if !args.is_empty() {
            errors.at(args, "`#[uinterface]` takes no arguments; for hooks of one class, use `#[uvirtual(TheClass)]`");
        }
        let api = &paths.api;
        Ok((syn::parse_quote!(#api::Object), Kind::Interface))
    })
}

fn family(
    paths: &Paths,
    item: TokenStream,
    usage: &str,
    parse_args: impl FnOnce(&mut Errors) -> syn::Result<(Type, Kind)>,
) -> TokenStream {
    let mut errors = Errors::default();
    let family = errors.parse_item(&item, usage).and_then(|parsed| {
        let args = parse_args(&mut errors);
        let (root, kind) = errors.keep(args)?;
        Family::parse(parsed, root, kind, &mut errors)
    });
    errors.beside(family.map_or(item, |family| family.expand(paths)))
}

fn parse_args(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<(Type, Kind)> {
    let root = input.parse().map_err(|error| syn::Error::new(error.span(), USAGE))?;
    let separated = input.parse::<Option<Token![,]>>()?.is_some();
    let rest: TokenStream = input.parse()?;
    let lifecycle = separated && matches!(display(&rest).as_str(), "lifecycle" | "lifecycle,");
    if !lifecycle && !rest.is_empty() {
        errors.at(rest, "after the class, `#[uvirtual]` takes only `, lifecycle`");
    }
    Ok((root, if lifecycle { Kind::Lifecycle } else { Kind::Callable }))
}

impl Family {
    fn parse(mut item: ItemTrait, root: Type, kind: Kind, errors: &mut Errors) -> Option<Self> {
        if !item.generics.params.is_empty() {
            errors.at(&item.generics, "a family cannot be generic; declare one for each type");
            return None;
        }
        if let Some(token) = item.unsafety.take() {
            errors.at(token, "a family cannot be `unsafe`; remove the keyword");
        }
        if item.colon_token.take().is_some() {
            let message = "a family has no supertraits; remove them, and list each family in the class's `overrides(..)`";
            errors.at(std::mem::take(&mut item.supertraits), message);
        }
        if let Some(clause) = item.generics.where_clause.take() {
            errors.at(clause, "a family has no `where` clause; remove it");
        }

        let mut hooks = Vec::new();
        for member in std::mem::take(&mut item.items) {
            match member {
                TraitItem::Fn(function) => {
                    let hook = Hook::parse(function, errors);
                    hooks.extend(errors.keep(hook));
                }
                other => errors.at(other, "a family holds only hooks; move this out of the trait"),
            }
        }
        if kind != Kind::Lifecycle {
            hooks.iter().for_each(|hook| hook.function.check_name_is_free(errors));
        }
        Some(Family { item, root, kind, hooks })
    }

    fn expand(&self, paths: &Paths) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let Family { item: ItemTrait { attrs, vis, ident, trait_token, .. }, root, .. } = self;
        let attrs = attrs.iter().map(|attr| &attr.meta);
        let methods = self.hooks.iter().map(|hook| self.trait_methods(paths, hook));
        let (marker, table) = (marker(), generated(format_ident!("{ident}Table")));
        let option = quote!(::core::option::Option);

        let (mut slots, mut defaults, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
        for Hook { function, default, .. } in &self.hooks {
            let (cfg, name) = (function.attrs(&["cfg"]), generated(function.ident.clone()));
            let (borrow, output, body) =
                (function.borrow(), &function.output, function.body_name());
            let types = function.arguments.iter().map(|argument| &argument.ty);
            slots.push(quote!(#cfg #vis #name: #option<fn(#borrow #api::This<#root> #(, #types)*) #output>));
            if let DefaultBody::Given(method) = default {
                defaults.push(quote!(#cfg #name: #option::Some(<#root as #ident>::#body)));
                bodies.push(method);
            } else {
                defaults.push(quote!(#cfg #name: #option::None));
            }
        }
        let looped = self.hooks.iter().find(|hook| hook.function.name() == LOOPED_HOOK);
        if let Some(looper) = looped.and_then(|hook| hook.looper.as_ref()) {
            slots.push(quote!(#vis tick_loop: #option<fn(&mut #api::Objects, &mut #looper)>));
            defaults.push(quote!(tick_loop: #option::None));
        }
        let add_loop = looped.map(|hook| self.add_loop(paths, hook, &table));
        let calls = (self.kind != Kind::Lifecycle).then(|| self.calls(paths).expand(paths));
        let (in_family, beside) = self.reflected(paths);
        quote! {
            #(#[#attrs])*
            #vis #trait_token #ident {
                #(#methods)*
                #[doc(hidden)]
                fn #marker() where Self: ::core::marker::Sized;
            }
            impl #ident for #root {
                #(#bodies)*
                fn #marker() {}
            }
            const _: () = {
                #[doc(hidden)]
                #[derive(::core::clone::Clone, ::core::marker::Copy)]
                #vis struct #table {
                    #(#slots,)*
                }
                #[automatically_derived]
                impl #private::Family for dyn #ident {
                    type Root = #root;
                    type Table = #table;
                    #in_family
                    fn base_table() -> &'static #table {
                        const { &#table { #(#defaults,)* } }
                    }
                }
                #add_loop
                #beside
            };
            #calls
        }
    }

    /// The method of the table that `#[uoverride]` calls for a class with a [`LOOPED_HOOK`].
    fn add_loop(&self, Paths { api, .. }: &Paths, hook: &Hook, table: &Ident) -> TokenStream {
        let (ItemTrait { vis, ident, .. }, body) = (&self.item, hook.function.body_name());
        let (objects, targets) = (local("objects"), local("targets"));
        let set = hook.looper.as_ref().map(|_| {
            quote! {
                self.tick_loop = ::core::option::Option::Some(|#objects, #targets| {
                    #targets.run(#objects, <__Class as #ident>::#body)
                });
            }
        });
        quote! {
            impl #table {
                #[doc(hidden)]
                #vis fn __add_loop<__Class: #ident + #api::UClass>(&mut self) { #set }
            }
        }
    }

    /// What goes inside the family's impl and beside it. An interface carries its functions to each
    /// class that implements it; another family gives them to its root.
    fn reflected(&self, paths: &Paths) -> (Option<TokenStream>, Option<TokenStream>) {
        let (Paths { api, private, .. }, root, family) = (paths, &self.root, &self.item.ident);
        let hooks =
            self.hooks.iter().filter(|hook| hook.function.is_reflected || hook.is_overridable);
        let entries = Vec::from_iter(hooks.map(|hook| self.function_info(paths, hook)));
        let functions = (!entries.is_empty())
            .then(|| quote!(const FUNCTIONS: &'static [#api::FunctionInfo] = &[#(#entries),*];));
        if self.kind == Kind::Interface {
            let name = format!("::{}", family.unraw());
            let interface = quote! {
                impl #api::UInterface for dyn #family {
                    const __NAME: &'static str = ::core::concat!(::core::module_path!(), #name);
                }
                #private::register_interface!(#api::extend::InterfaceInfo::of::<dyn #family>());
            };
            return (functions, Some(interface));
        }
        (
            None,
            functions
                .map(|table| quote!(impl #private::OneFamilyWithFunctions for #root { #table })),
        )
    }

    /// A hook's description, with the table entry that leads to a data-defined class's closure.
    fn function_info(&self, paths: &Paths, hook: &Hook) -> TokenStream {
        let (Paths { api, private, .. }, family, function) =
            (paths, &self.item.ident, &hook.function);
        let (this, tables, table, result) =
            (this(), local("tables"), local("table"), local("result"));
        let native = quote!(#private::native_table::<dyn #family>(#this));
        let info = reflected::entry(paths, &self.root, function, &hook.call(paths, &native));
        let (field, name, is_listed) = (&function.ident, function.name(), function.is_reflected);
        let (forward, names) = (function.fitting("forward"), Vec::from_iter(function.names()));
        let (option, otherwise) =
            (quote!(::core::option::Option), hook.call_or_panic(paths, &native));
        // The native class's loop would pass the closure by.
        let drop_loop = hook.looper.as_ref().map(|_| quote!(#table.tick_loop = #option::None;));
        quote! {
            #info.__hook(#private::HookDecl {
                is_listed: #is_listed,
                forward: |#tables| #tables.edit::<dyn #family>(|#table| {
                    #drop_loop
                    #table.#field = #option::Some(|#this #(, #names)*| {
                        let #result = #private::#forward(#this, #name, &[#(#api::extend::View::of(&#names)),*]);
                        match #result {
                            #option::Some(#result) => #result,
                            #option::None => #otherwise,
                        }
                    });
                }),
            })
        }
    }

    fn trait_methods(&self, paths: &Paths, hook: &Hook) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let (family, root, function) = (&self.item.ident, &self.root, &hook.function);
        let Function { this: Argument { name: receiver, ty: receiver_ty }, output, .. } = function;
        let (cfg, public) = (function.attrs(&["cfg"]), function.attrs(&PUBLIC_ATTRS));
        let names = function.names();
        let types: Vec<_> = function.arguments.iter().map(|argument| &argument.ty).collect();
        let parameters = quote!(#receiver: #receiver_ty #(, #names: #types)*);
        // This implies `Sized`, which keeps `dyn Family` a type that can name the family.
        let bound = quote!(where Self: #api::IsA<#root>);

        let (this, depth, upcast) = (this(), local("_depth"), function.fitting("upcast"));
        let upcast = quote!(let #this = #api::This::#upcast::<#root>(#receiver););
        let dispatch = hook.call_or_panic(paths, &quote!(#private::table::<dyn #family>(#this)));
        let inherited =
            hook.call_or_panic(paths, &quote!(#private::super_table::<dyn #family, Self>()));

        let (name, body) = (generated(function.ident.clone()), function.body_name());
        let super_name = generated(format_ident!("super_{}", function.ident));
        let super_doc = format!(" Runs `{}` as the parent class would.", function.name());
        quote! {
            #cfg #public
            #[inline]
            fn #name(#parameters) #output #bound {
                let #depth = #private::self_call();
                #upcast
                #dispatch
            }
            #cfg
            #[doc = #super_doc]
            #[inline]
            fn #super_name(#parameters) #output #bound, <Self as #api::UClass>::Base: #api::IsA<#root> {
                #upcast
                #inherited
            }
            #cfg
            #[doc(hidden)]
            fn #body(_: #receiver_ty #(, _: #types)*) #output where Self: ::core::marker::Sized {
                ::core::unreachable!()
            }
        }
    }

    fn calls(&self, paths: &Paths) -> Calls<'_> {
        let Paths { private, .. } = paths;
        let Family { item: ItemTrait { vis, ident, .. }, root, .. } = self;
        let (this, family) = (this(), ident.unraw());
        let calls = self.hooks.iter().map(|hook| {
            let function = &hook.function;
            let (name, names) = (&function.ident, function.names());
            Call {
                function,
                subject: format!("[`{family}::{}`]", function.name()),
                direct: quote!(<#root as #ident>::#name(#this #(, #names)*)),
                checked: Some(hook.call(paths, &quote!(#private::table::<dyn #ident>(#this)))),
            }
        });
        let subject = format!("the hooks of [`{family}`]");
        Calls {
            vis,
            stem: ident.clone(),
            class: root,
            interface: (self.kind == Kind::Interface).then_some(ident),
            subject,
            calls: calls.collect(),
        }
    }
}

impl Hook {
    fn parse(mut item: TraitItemFn, errors: &mut Errors) -> syn::Result<Self> {
        let marks = reflected::take_marks(&mut item.attrs);
        let is_marked =
            item.attrs.extract_if(.., |attr| attr.path().is_ident("overridable")).count() > 0;
        let looped = item.attrs.iter().position(|attr| attr.path().is_ident("looped"));
        let looped = looped.filter(|_| item.sig.ident == LOOPED_HOOK);
        let looper = looped.map(|at| item.attrs.remove(at).parse_args()).transpose()?;
        let mut function = Function::parse_hook(&item.attrs, &item.sig)?;
        function.reflect_if(&marks, errors);
        let is_overridable = is_marked && errors.keep(reflected::check(&function)).is_some();
        if let Some(word) = find_word(function.types(), "Self") {
            let message = "a hook has one signature for all subclasses, so only `this` can use `Self`; name the class";
            return Err(syn::Error::new_spanned(word, message));
        }
        let super_call =
            ["Self", ":", ":", &format!("super_{}", function.name())].map(String::from);
        let is_super_call =
            |run: &&[TokenTree]| run.iter().map(ToString::to_string).eq(super_call.clone());
        if let Some(call) = leaves(&item.default).windows(super_call.len()).find(is_super_call) {
            let message =
                "a hook starts with this body, so there is no parent's to call; remove the call";
            errors.at(call.iter().cloned().collect::<TokenStream>(), message);
            item.default = None;
        }
        let default = match &item.default {
            None => DefaultBody::Abstract,
            Some(body) if body.stmts.is_empty() && display(function.return_type()) == "()" => {
                DefaultBody::Empty
            }
            Some(_) => {
                item.attrs
                    .retain(|attr| !PUBLIC_ATTRS.iter().any(|name| attr.path().is_ident(name)));
                item.sig.ident = function.body_name();
                // A default names its parameters for the sake of overrides and callers.
                allow_unused(&mut item.sig, usize::MAX);
                DefaultBody::Given(Box::new(item))
            }
        };
        Ok(Hook { function, default, is_overridable, looper })
    }

    /// Calls the entry of `table`, giving `Result<_, CallError>`.
    fn call(&self, Paths { private, .. }: &Paths, table: &TokenStream) -> TokenStream {
        let (this, name, result) = (this(), self.function.name(), quote!(::core::result::Result));
        let missing = match self.default {
            DefaultBody::Empty => quote!(#result::Ok(())),
            _ => quote!(#result::Err(#private::unimplemented(#this, #name))),
        };
        self.dispatch(table, |call| quote!(#result::Ok(#call)), missing)
    }

    /// Calls the entry of `table`, giving its plain result.
    fn call_or_panic(&self, Paths { private, .. }: &Paths, table: &TokenStream) -> TokenStream {
        let (this, name) = (this(), self.function.name());
        let missing = match self.default {
            DefaultBody::Abstract => {
                quote!(::core::panic!("{}", #private::unimplemented(#this, #name)))
            }
            DefaultBody::Empty => quote!({}),
            DefaultBody::Given(_) => quote!(::core::unreachable!()),
        };
        self.dispatch(table, |call| call, missing)
    }

    fn dispatch(
        &self,
        table: &TokenStream,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
        missing: TokenStream,
    ) -> TokenStream {
        let (this, entry) = (this(), local("hook"));
        let (name, names) = (&self.function.ident, self.function.names());
        let found = wrap(quote!(#entry(#this #(, #names)*)));
        quote! {
            match #table.#name {
                ::core::option::Option::Some(#entry) => #found,
                ::core::option::Option::None => #missing,
            }
        }
    }
}
