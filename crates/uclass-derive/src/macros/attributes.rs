//! The option `attribute = ..`, by which other crates attach their own constants to an item.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

use super::Paths;
use super::net::NetAttribute;
use super::options::Setting;
use super::syntax::{at, local};

#[derive(Default)]
pub(super) struct Attributes {
    given: Vec<Expr>,
    /// What the options of replication come to.
    pub(super) net: Option<NetAttribute>,
}

impl Attributes {
    pub(super) fn add(&mut self, option: &Setting<'_>) -> syn::Result<()> {
        self.given.push(option.value("AConstant { field: 1 }")?);
        Ok(())
    }

    /// The slice of them, if there are any. It does not compile if two have one type.
    pub(super) fn slice(&self, paths @ Paths { api, private, .. }: &Paths) -> Option<TokenStream> {
        let (mut bindings, mut checks, mut items) = (quote!(), quote!(), quote!());
        let name = |position: usize, value: &Expr| {
            let mut name = local(&format!("attribute{position}"));
            name.set_span(name.span().located_at(at(value)));
            name
        };
        let net = self.net.as_ref().map(|net| net.expand(paths));
        for (position, value) in self.given.iter().chain(&net).enumerate() {
            let own = name(position, value);
            bindings.extend(quote_spanned!(at(value)=> let #own = const { &(#value) };));
            items.extend(quote_spanned!(at(value)=> #own as &dyn #api::extend::Attribute,));
            for earlier in (0..position).map(|earlier| name(earlier, value)) {
                checks.extend(quote_spanned! {at(value)=>
                    Distinct::distinct(Pair(#earlier, #own).compare());
                });
            }
        }
        // In a closure that is never called, because a constant cannot call a trait's method.
        let checks = (!checks.is_empty())
            .then(|| quote!(let _ = || { use #private::{Distinct, Pair, Unlike}; #checks };));
        (!items.is_empty()).then(|| quote!(const { #bindings #checks &[#items] }))
    }
}
