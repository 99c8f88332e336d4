//! The macros, as functions on tokens.
//!
//! Each parses its input into a model, validates it and expands it. A mistake is recorded in
//! [`Errors`](errors::Errors) and the rest still expands, so that one mistake gives one message.
//!
//! `cargo xtask codegen` compiles this directory as a module of its own, so nothing here may name
//! `crate::` or `proc_macro`.

mod attributes;
mod calls;
mod class;
mod errors;
mod family;
mod field;
mod function;
mod methods;
mod net;
mod options;
mod overriding;
mod property;
mod reflected;
mod syntax;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub(crate) use class::derive_uclass;
pub(crate) use family::{uinterface, uvirtual};
pub(crate) use methods::umethods;
pub(crate) use overriding::uoverride;
pub(crate) use property::derive_property;

/// How generated code names the library.
pub(crate) struct Paths {
    api: TokenStream,
    private: TokenStream,
    /// Finds the crate that exports the adapter of `#[uproperty(serde)]`, if the user has one.
    pub(crate) serde_crate: fn() -> Option<String>,
    /// Finds the path to the items of `uclass-net`, if the user can have them.
    pub(crate) net_module: fn() -> Option<Vec<String>>,
}

impl Paths {
    pub(crate) fn new(crate_name: &str) -> Self {
        let name = format_ident!("{crate_name}");
        let (api, private) = (quote!(::#name), quote!(::#name::__private));
        Paths { api, private, serde_crate: || None, net_module: || None }
    }
}
