//! The options of replication. Each becomes an attribute of the crate `uclass-net`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, FnArg, Pat, ReturnType, Signature, Stmt, Token, parse_quote};

use super::Paths;
use super::errors::Errors;
use super::options::Setting;
use super::syntax::{at, local};

/// A constant of `uclass-net`, without the path to that crate.
pub(super) struct NetAttribute {
    option: Span,
    constant: TokenStream,
}

/// One of the options inside `replicated(..)`.
struct Detail {
    name: Ident,
    value: Option<Expr>,
}

impl Parse for Detail {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Detail { name, value })
    }
}

/// Each with an example of its value, if it takes one.
type Details = [(&'static str, Option<&'static str>)];

const CONDITIONS: [&str; 3] = ["owner_only", "skip_owner", "initial_only"];
const OF_PROPERTY: &Details = &[
    ("owner_only", None),
    ("skip_owner", None),
    ("initial_only", None),
    ("quantize", Some("0.01")),
    ("notify", Some("\"a_function\"")),
];
const OF_CLASS: &Details = &[
    ("owner_only", None),
    ("distance", Some("50.0")),
    ("priority", Some("2.0")),
    ("smoothing", Some("0.1")),
];

impl NetAttribute {
    pub(super) fn of_property(option: &Setting<'_>) -> syn::Result<Self> {
        NetAttribute::parse(option, quote!(Replicated), OF_PROPERTY)
    }

    pub(super) fn of_class(option: &Setting<'_>) -> syn::Result<Self> {
        NetAttribute::parse(option, quote!(ReplicatedClass), OF_CLASS)
    }

    fn parse(option: &Setting<'_>, ty: TokenStream, known: &Details) -> syn::Result<Self> {
        let details: Vec<Detail> =
            if option.has_list() { option.list("owner_only")? } else { Vec::new() };
        let mut constant = quote!(#ty::new());
        for (position, Detail { name, value }) in details.iter().enumerate() {
            let is_condition = |name: &Ident| CONDITIONS.iter().any(|condition| name == condition);
            let mut earlier = details[..position].iter().map(|detail| &detail.name);
            let clash =
                earlier.find(|&other| other == name || is_condition(other) && is_condition(name));
            let message = match (known.iter().find(|(key, _)| name == key), value, clash) {
                (None, ..) => {
                    let names: Vec<_> = known.iter().map(|&(key, _)| key).collect();
                    let names = names.join(", ");
                    format!(
                        "`{name}` is not an option of `replicated` here; the options are: {names}"
                    )
                }
                (.., Some(other)) => format!("`{name}` conflicts with `{other}`; remove one"),
                (Some((_, Some(example))), None, _) => format!("expected `{name} = {example}`"),
                (Some((_, None)), Some(_), _) => format!("`{name}` takes no value"),
                _ => {
                    constant.extend(quote!(.#name(#value)));
                    continue;
                }
            };
            return Err(syn::Error::new(name.span(), message));
        }
        Ok(NetAttribute { option: option.span(), constant })
    }

    /// The attribute of a function that has those options, if it is remote.
    pub(super) fn of_function(options: &[Ident], errors: &mut Errors) -> Option<Self> {
        let unreliable = options.iter().find(|option| *option == "unreliable");
        let is_target = |option: &&Ident| TARGETS.contains(&&*option.to_string());
        let mut targets = options.iter().filter(is_target);
        let Some(target) = targets.next() else {
            errors.at(unreliable?, "`unreliable` needs one of `server`, `client` and `multicast`");
            return None;
        };
        for other in targets {
            errors.at(other, format!("`{other}` conflicts with `{target}`; remove one"));
        }
        let name = format_ident!("{}", target.to_string().to_uppercase());
        let unreliable = unreliable.map(|_| quote!(.unreliable()));
        Some(NetAttribute { option: target.span(), constant: quote!(Remote::#name #unreliable) })
    }

    pub(super) fn option(&self) -> Span {
        self.option
    }

    pub(super) fn expand(&self, paths: &Paths) -> Expr {
        let (home, constant) = (home(paths, self.option), &self.constant);
        Expr::Verbatim(
            home.map_or_else(syn::Error::into_compile_error, |home| quote!(#home::#constant)),
        )
    }

    /// The first statement of a remote function, which sends the call if it is to run elsewhere.
    pub(super) fn stub(
        &self,
        paths: &Paths,
        signature: &mut Signature,
        name: &str,
    ) -> syn::Result<Stmt> {
        if let ReturnType::Type(_, result) = &signature.output {
            let message = "a remote function returns nothing, as its caller does not wait; answer with another call";
            return Err(syn::Error::new_spanned(result, message));
        }
        for (position, parameter) in signature.inputs.iter_mut().enumerate() {
            if let FnArg::Typed(typed) = parameter
                && matches!(*typed.pat, Pat::Wild(_))
            {
                let name = local(&format!("argument{position}"));
                *typed.pat = parse_quote!(#name);
            }
        }
        let names = signature.inputs.iter().map(|parameter| match parameter {
            FnArg::Typed(typed) if let Pat::Ident(binding) = &*typed.pat => Ok(&binding.ident),
            other => Err(syn::Error::new_spanned(
                other,
                "a remote function sends its parameters, so each needs a name",
            )),
        });
        let names = names.collect::<syn::Result<Vec<_>>>()?;
        let (this, arguments, api) = (names[0], &names[1..], &paths.api);
        // Without the crate, the attribute has the error.
        let Ok(home) = home(paths, self.option) else { return Ok(parse_quote!({})) };
        let (running, views) =
            (local("_running"), quote!(&[#(#api::extend::View::of(&#arguments)),*]));
        Ok(parse_quote! {
            let ::core::option::Option::Some(#running) = #home::runs_here(#this, #name, #views) else {
                return;
            };
        })
    }
}

/// Where a remote function runs.
pub(super) const TARGETS: [&str; 3] = ["server", "client", "multicast"];

/// The path to the items of `uclass-net`. If `uclass` lacks them, the compiler names the feature.
fn home(paths: &Paths, option: Span) -> syn::Result<TokenStream> {
    let message = "replication needs the feature `net`: `uclass = { .., features = [\"net\"] }`";
    let segments = (paths.net_module)().ok_or_else(|| syn::Error::new(option, message))?;
    let segments = segments.iter().map(|segment| Ident::new(segment, at(&option)));
    Ok(quote_spanned!(at(&option)=> #(::#segments)*))
}
