//! The comma-separated options inside `#[uclass(..)]`, `#[uproperty(..)]` and `#[ufunction(..)]`.

use proc_macro2::{Ident, Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, LitStr, Meta, Token};

use super::errors::Errors;
use super::syntax::named;

/// One option, with the input positioned just after its name.
pub(super) struct Setting<'a> {
    pub(super) name: String,
    key: Ident,
    input: ParseStream<'a>,
}

impl Setting<'_> {
    pub(super) fn span(&self) -> Span {
        self.key.span()
    }

    pub(super) fn error(&self, message: String) -> syn::Error {
        syn::Error::new(self.key.span(), message)
    }

    pub(super) fn unknown(&self, place: &str, expected: &[&str]) -> syn::Error {
        let (name, expected) = (&self.name, expected.join(", "));
        self.error(format!("`{name}` is not an option of {place}; the options are: {expected}"))
    }

    pub(super) fn malformed(&self, rest: &str) -> syn::Error {
        self.error(format!("expected `{}{rest}`", self.name))
    }

    /// Reads `= value`.
    pub(super) fn value<T: Parse>(&self, example: &str) -> syn::Result<T> {
        let value = self.input.parse::<Token![=]>().and_then(|_| self.input.parse());
        value.map_err(|_| self.malformed(&format!(" = {example}")))
    }

    /// Reads `= "text"`.
    pub(super) fn text(&self) -> syn::Result<LitStr> {
        let text: LitStr = self.value("\"text\"")?;
        if text.value().is_empty() {
            let message = format!("`{}` is empty; fill it in or remove it", self.name);
            return Err(syn::Error::new(text.span(), message));
        }
        Ok(text)
    }

    pub(super) fn has_list(&self) -> bool {
        self.input.peek(syn::token::Paren)
    }

    /// Reads `(a, b)`.
    pub(super) fn list<T: Parse>(&self, example: &str) -> syn::Result<Vec<T>> {
        let read = || {
            let items;
            syn::parenthesized!(items in self.input);
            items.parse_terminated(T::parse, Token![,])
        };
        match read() {
            Ok(items) if !items.is_empty() => Ok(items.into_iter().collect()),
            _ => Err(self.malformed(&format!("({example})"))),
        }
    }
}

/// The options that may be given more than once.
const REPEATABLE: [&str; 5] = ["alias", "overrides", "implements", "column", "attribute"];

/// Hands each option of each `#[attribute(..)]` to `accept`, and returns the names of those taken.
pub(super) fn parse(
    attrs: &[Attribute],
    attribute: &str,
    errors: &mut Errors,
    mut accept: impl FnMut(&Setting<'_>) -> syn::Result<()>,
) -> Vec<Ident> {
    let mut taken = Vec::new();
    for attr in named(attrs, attribute).filter(|attr| !matches!(attr.meta, Meta::Path(_))) {
        let parsed = attr.parse_args_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                let key = errors.keep(parse_one(input, &taken, &mut accept));
                taken.extend(key);
                // Also skips the rest of a bad option, so that the good ones after it count.
                while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    input.parse::<TokenTree>()?;
                }
            }
            Ok(())
        });
        errors.keep(parsed);
    }
    taken
}

fn parse_one(
    input: ParseStream<'_>,
    taken: &[Ident],
    accept: &mut impl FnMut(&Setting<'_>) -> syn::Result<()>,
) -> syn::Result<Ident> {
    let key = Ident::parse_any(input)?;
    let setting = Setting { name: key.unraw().to_string(), key, input };
    let name = &setting.name;
    if taken.iter().any(|key| key == name) && !REPEATABLE.contains(&name.as_str()) {
        return Err(setting.error(format!("`{name}` is given twice; remove one")));
    }
    accept(&setting)?;
    if input.is_empty() || input.peek(Token![,]) {
        Ok(setting.key.unraw())
    } else {
        Err(input.error(format!("expected a comma: `{name}` takes nothing more")))
    }
}
