//! Collecting mistakes, so that all are reported at once.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::Parse;

#[derive(Default)]
pub(super) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(super) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub(super) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// Parses the item under an attribute. `usage` says where the attribute belongs.
    pub(super) fn parse_item<T: Parse>(&mut self, item: &TokenStream, usage: &str) -> Option<T> {
        let parsed = syn::parse2(item.clone());
        if parsed.is_err() && syn::parse2::<syn::Item>(item.clone()).is_ok() {
            self.at(TokenStream::new(), usage);
            return None;
        }
        self.keep(parsed)
    }

    /// The messages, followed by `output`.
    pub(super) fn beside(self, output: TokenStream) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).chain([output]).collect()
    }
}
