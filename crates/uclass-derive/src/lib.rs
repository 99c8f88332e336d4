//! The macros of uclass. Use them through the `uclass` crate, which re-exports them.

#![forbid(unsafe_code)]

mod macros;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};

use macros::Paths;

/// Makes a struct a class.
#[proc_macro_derive(UClass, attributes(uclass, uproperty, base))]
pub fn derive_uclass(item: TokenStream) -> TokenStream {
    macros::derive_uclass(&paths(), item.into()).into()
}

/// Lets a struct or enum be the type of a reflected field.
#[proc_macro_derive(Property, attributes(uproperty))]
pub fn derive_property(item: TokenStream) -> TokenStream {
    macros::derive_property(&paths(), item.into()).into()
}

/// Turns a trait into a family of hooks.
#[proc_macro_attribute]
pub fn uvirtual(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::uvirtual(&paths(), args.into(), item.into()).into()
}

/// Overrides hooks of a family.
#[proc_macro_attribute]
pub fn uoverride(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::uoverride(&paths(), args.into(), item.into()).into()
}

/// Shares functions with subclasses.
#[proc_macro_attribute]
pub fn umethods(args: TokenStream, item: TokenStream) -> TokenStream {
    macros::umethods(&paths(), args.into(), item.into()).into()
}

/// Finds the library under the name that the calling crate's manifest gives it.
fn paths() -> Paths {
    match crate_name("uclass-core").or_else(|_| crate_name("uclass")) {
        Ok(FoundCrate::Name(name)) => Paths::new(&name),
        // Core calls itself by this name too, so the path also holds in its doctests.
        Ok(FoundCrate::Itself) => Paths::new("uclass_core"),
        // Build systems other than Cargo have no manifest.
        Err(_) => Paths::new("uclass"),
    }
}
