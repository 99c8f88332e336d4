//! Questions about the user's tokens, and the spans of ours.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, GenericArgument, Lit, Meta, PathArguments, Type};

/// A variable of the generated code, which no variable of the user's can clash with.
pub(super) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A span that points at the user's tokens but belongs to the macro: errors show there, and lints
/// such as `dead_code` leave it alone.
pub(super) fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// The user's name for an item of ours.
pub(super) fn generated(mut name: Ident) -> Ident {
    name.set_span(at(&name));
    name
}

/// The text of the doc comments among `attrs`.
pub(super) fn doc(attrs: &[Attribute]) -> String {
    let mut text = String::new();
    for attr in named(attrs, "doc") {
        if let Meta::NameValue(pair) = &attr.meta
            && let Expr::Lit(literal) = ungroup_expr(&pair.value)
            && let Lit::Str(comment) = &literal.lit
        {
            for line in comment.value().split('\n') {
                text += line.strip_prefix(' ').unwrap_or(line).trim_end();
                text.push('\n');
            }
        }
    }
    text.trim().to_owned()
}

pub(super) fn named<'a>(
    attrs: &'a [Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |attr| attr.path().is_ident(name))
}

/// The `#[repr(packed)]` among `attrs`.
pub(super) fn packed(attrs: &[Attribute]) -> Option<&Attribute> {
    named(attrs, "repr").find(|attr| find_word(attr, "packed").is_some())
}

/// Looks through parentheses, and through the invisible ones that `macro_rules` adds.
pub(super) fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        Type::Paren(paren) => ungroup(&paren.elem),
        _ => ty,
    }
}

pub(super) fn ungroup_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungroup_expr(&group.expr),
        _ => expr,
    }
}

/// The `T` of `wrapper<T>`, by whatever path `wrapper` is named.
pub(super) fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ungroup(ty) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    match list.args.first()? {
        GenericArgument::Type(argument) if list.args.len() == 1 => Some(argument),
        _ => None,
    }
}

/// Every token, at any depth, but for the brackets.
pub(super) fn leaves(tokens: impl ToTokens) -> Vec<TokenTree> {
    let flatten = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_token_stream().into_iter().flat_map(flatten).collect()
}

pub(super) fn find_word(tokens: impl ToTokens, word: &str) -> Option<Ident> {
    leaves(tokens).into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) if ident == word => Some(ident),
        _ => None,
    })
}

/// Spells out `Self`, for tokens that move to where it means something else.
pub(super) fn replace_self(tokens: impl ToTokens, ty: &impl ToTokens) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => ty.to_token_stream(),
        TokenTree::Group(group) if find_word(&group, "Self").is_some() => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), ty));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_token_stream().into_iter().map(replace).collect()
}

/// A type or path as the user would write it, for messages and docs.
pub(super) fn display(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string().replace(' ', "")
}
