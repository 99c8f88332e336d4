//! A function that takes `this`: a hook, an override or a shared method.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Generics, Pat, ReturnType, Safety, Signature, Type, parse_quote};

use super::attributes::Attributes;
use super::errors::Errors;
use super::net::{NetAttribute, TARGETS};
use super::syntax::{
    argument_of, display, doc, find_word, generated, leaves, local, named, ungroup,
};
use super::{options, reflected};

pub(super) struct Function {
    pub(super) ident: Ident,
    pub(super) generics: Generics,
    pub(super) this: Argument,
    /// `this` is `&mut`.
    pub(super) exclusive: bool,
    pub(super) arguments: Vec<Argument>,
    pub(super) output: ReturnType,
    /// It is marked `#[ufunction]`.
    pub(super) is_reflected: bool,
    /// Those given in `#[ufunction(..)]`.
    pub(super) attributes: Attributes,
    is_hook: bool,
    attrs: Vec<Attribute>,
}

pub(super) struct Argument {
    /// The user's name for it, or one of ours if it is a pattern.
    pub(super) name: Ident,
    pub(super) ty: Type,
}

const THIS_METHODS: [&str; 4] = ["handle", "objects", "objects_mut", "world"];
const OBJ_METHODS: [&str; 12] = [
    "broadcast",
    "cast",
    "destroy",
    "downgrade",
    "edit_template",
    "get",
    "get_mut",
    "is_null",
    "is_valid",
    "null",
    "root",
    "upcast",
];

impl Function {
    pub(super) fn parse(attrs: &[Attribute], signature: &Signature) -> syn::Result<Self> {
        check_qualifiers(signature)?;
        let bad_receiver = || {
            let message = "the first parameter must be `this: &mut This<Self>`, or `this: &This<Self>` to only read";
            match signature.inputs.first() {
                Some(first) => syn::Error::new_spanned(first, message),
                None => syn::Error::new(signature.paren_token.span.join(), message),
            }
        };
        let arguments = signature.inputs.iter().enumerate().map(Argument::parse);
        let mut arguments = arguments.collect::<Option<Vec<_>>>().unwrap_or_default().into_iter();
        let this = arguments.next().ok_or_else(bad_receiver)?;
        let Type::Reference(reference) = ungroup(&this.ty) else { return Err(bad_receiver()) };
        if argument_of(&reference.elem, "This").is_none_or(|class| display(class) != "Self") {
            return Err(bad_receiver());
        }
        Ok(Function {
            ident: signature.ident.clone(),
            generics: signature.generics.clone(),
            exclusive: reference.mutability.is_some(),
            this,
            arguments: arguments.collect(),
            output: signature.output.clone(),
            is_reflected: false,
            attributes: Attributes::default(),
            is_hook: false,
            attrs: attrs.to_vec(),
        })
    }

    /// Parses a function that must fit in a table of function pointers.
    pub(super) fn parse_hook(attrs: &[Attribute], signature: &Signature) -> syn::Result<Self> {
        let hook = Function { is_hook: true, ..Function::parse(attrs, signature)? };
        let generic = "a hook cannot be generic, as it is called through a table; take a `&dyn Trait` or a concrete type, and elide lifetimes";
        if !hook.generics.params.is_empty() {
            return Err(syn::Error::new_spanned(&hook.generics, generic));
        }
        if let Some(clause) = &hook.generics.where_clause {
            return Err(syn::Error::new_spanned(clause, "a hook has no `where` clause; remove it"));
        }
        if let Some(word) = find_word(hook.types(), "impl") {
            return Err(syn::Error::new_spanned(word, generic));
        }
        if hook.returns_borrow() {
            let message = "a hook cannot return a borrow, as the object may be gone when it returns; return an owned value or a handle";
            return Err(syn::Error::new_spanned(hook.return_type(), message));
        }
        if let Some(prefix) =
            ["super_", "__"].iter().find(|prefix| hook.name().starts_with(**prefix))
        {
            let message = format!(
                "names that start with `{prefix}` are generated for each hook; write the hook's own name"
            );
            return Err(syn::Error::new_spanned(&hook.ident, message));
        }
        Ok(hook)
    }

    /// The library's own methods would silently win over a verb or self call of the same name.
    pub(super) fn check_name_is_free(&self, errors: &mut Errors) {
        let name = self.name();
        for (owner, methods) in [("This", &THIS_METHODS[..]), ("Obj", &OBJ_METHODS)] {
            if methods.contains(&name.as_str()) {
                let message = format!(
                    "`{owner}` has a method `{name}`, which would hide this one; choose another name"
                );
                errors.at(&self.ident, message);
            }
        }
    }

    pub(super) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    pub(super) fn doc(&self) -> String {
        doc(&self.attrs)
    }

    /// Reflects the function if it has a `#[ufunction]` among `marks` and can be reflected.
    pub(super) fn reflect_if(&mut self, marks: &[Attribute], errors: &mut Errors) {
        let given =
            options::parse(marks, "ufunction", errors, |option| match option.name.as_str() {
                "attribute" => self.attributes.add(option),
                name if TARGETS.contains(&name) || name == "unreliable" => Ok(()),
                _ => Err(option
                    .unknown("a function", &[&TARGETS[..], &["unreliable", "attribute"]].concat())),
            });
        self.attributes.net = NetAttribute::of_function(&given, errors);
        if let Some(remote) = &self.attributes.net {
            let fault = match (self.is_hook, self.exclusive) {
                (true, _) => {
                    "a hook cannot be remote; call it from a remote function in `#[umethods]`"
                }
                (_, false) => "a remote function takes `this: &mut This<Self>`",
                _ => "",
            };
            if !fault.is_empty() {
                errors.keep::<()>(Err(syn::Error::new(remote.option(), fault)));
                self.attributes.net = None;
            }
        }
        self.is_reflected = !marks.is_empty() && errors.keep(reflected::check(self)).is_some();
    }

    /// The name of the trait method that holds a hook's body.
    pub(super) fn body_name(&self) -> Ident {
        generated(format_ident!("__{}", self.ident))
    }

    /// The types of everything but `this`.
    pub(super) fn types(&self) -> TokenStream {
        let (types, output) = (self.arguments.iter().map(|argument| &argument.ty), &self.output);
        quote!(#(#types,)* #output)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Ident> {
        self.arguments.iter().map(|argument| &argument.name)
    }

    pub(super) fn return_type(&self) -> Type {
        match &self.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => (**ty).clone(),
        }
    }

    /// Whether the result may borrow from a parameter, as far as its spelling tells.
    pub(super) fn returns_borrow(&self) -> bool {
        let tokens: Vec<_> = leaves(&self.output).iter().map(TokenTree::to_string).collect();
        tokens.windows(2).any(|pair| match (pair[0].as_str(), pair[1].as_str()) {
            ("&", next) => next != "'",
            ("'", lifetime) => lifetime != "static",
            (word, _) => word == "impl",
        })
    }

    /// Whether the caller chooses `ty`, or a part of it.
    pub(super) fn is_generic_in(&self, ty: &Type) -> bool {
        let params = self.generics.type_params().map(|param| param.ident.to_string());
        params.chain(["impl".to_owned()]).any(|word| find_word(ty, &word).is_some())
    }

    /// `&` or `&mut`, as `this` is.
    pub(super) fn borrow(&self) -> TokenStream {
        if self.exclusive { quote!(&mut) } else { quote!(&) }
    }

    /// The name of the function in a pair such as `upcast` and `upcast_ref` that fits `this`.
    pub(super) fn fitting(&self, function: &str) -> Ident {
        format_ident!("{function}{}", if self.exclusive { "" } else { "_ref" })
    }

    /// The user's attributes called one of `names`.
    pub(super) fn attrs(&self, names: &[&str]) -> TokenStream {
        let attrs = names.iter().flat_map(|name| named(&self.attrs, name));
        attrs.map(ToTokens::into_token_stream).collect()
    }
}

impl Argument {
    fn parse((position, argument): (usize, &FnArg)) -> Option<Self> {
        let FnArg::Typed(typed) = argument else { return None };
        let name = match &*typed.pat {
            Pat::Ident(binding) => generated(binding.ident.clone()),
            _ => local(&format!("argument{position}")),
        };
        Some(Argument { name, ty: (*typed.ty).clone() })
    }
}

fn check_qualifiers(signature: &Signature) -> syn::Result<()> {
    let (tokens, word) = match signature {
        Signature { asyncness: Some(token), .. } => (token.to_token_stream(), "async"),
        Signature { safety: Safety::Unsafe(token), .. } => (token.to_token_stream(), "unsafe"),
        Signature { abi: Some(abi), .. } => (abi.to_token_stream(), "extern"),
        _ => return Ok(()),
    };
    let message = format!("a function that takes `this` cannot be `{word}`; remove the keyword");
    Err(syn::Error::new_spanned(tokens, message))
}

/// Lets the first `count` parameters go unused without a warning, as `self` may.
pub(super) fn allow_unused(signature: &mut Signature, count: usize) {
    for argument in signature.inputs.iter_mut().take(count) {
        if let FnArg::Typed(typed) = argument {
            typed.attrs.push(parse_quote!(#[allow(unused_variables)]));
        }
    }
}
