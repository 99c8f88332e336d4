//! A field of a class, struct or variant, with its `#[uproperty(..)]` options.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprRange, Lit, LitStr, Member, RangeLimits, Type, UnOp};

use super::Paths;
use super::attributes::Attributes;
use super::errors::Errors;
use super::net::NetAttribute;
use super::options::{self, Setting};
use super::syntax::{at, doc, local, ungroup_expr};

pub(super) struct Field {
    pub(super) member: Member,
    pub(super) ty: Type,
    /// It is not reflected, which holds for an opaque one too.
    pub(super) skip: bool,
    pub(super) opaque: bool,
    pub(super) adapter: Option<Adapter>,
    pub(super) aliases: Vec<LitStr>,
    attributes: Attributes,
    doc: String,
    flags: Vec<Ident>,
    category: Option<LitStr>,
    range: Option<ExprRange>,
}

/// What stands between reflection and a field whose type is no property.
pub(super) enum Adapter {
    /// `with = Type`.
    Given(Box<Type>),
    /// `serde`, and where that word is.
    Serde(Span),
}

/// What a field is part of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Class,
    Struct,
    Variant,
}

/// Flags that are about an object as a whole, and so mean nothing inside a value.
const CLASS_FLAGS: [&str; 7] = [
    "config",
    "global_config",
    "transient",
    "duplicate_transient",
    "save_game",
    "expose_on_spawn",
    "replicated",
];
const FLAGS: [&str; 2] = ["shared", "read_only"];
const OTHER_OPTIONS: [&str; 8] =
    ["skip", "opaque", "category", "range", "alias", "with", "serde", "attribute"];

const CONFLICTS: [(&str, &str, &str); 3] = [
    ("with", "serde", "each names an adapter"),
    ("config", "global_config", "they read different sections"),
    ("transient", "save_game", "a transient property is never saved"),
];

impl Field {
    pub(super) fn parse(
        member: Member,
        field: &syn::Field,
        owner: Owner,
        errors: &mut Errors,
    ) -> Self {
        let mut parsed = Field {
            member,
            ty: field.ty.clone(),
            skip: false,
            opaque: false,
            adapter: None,
            aliases: Vec::new(),
            attributes: Attributes::default(),
            doc: doc(&field.attrs),
            flags: Vec::new(),
            category: None,
            range: None,
        };
        let given =
            options::parse(&field.attrs, "uproperty", errors, |option| parsed.set(option, owner));
        check_conflicts(&given, errors);
        parsed
    }

    fn set(&mut self, option: &Setting<'_>, owner: Owner) -> syn::Result<()> {
        match option.name.as_str() {
            "skip" => self.skip = true,
            "opaque" => (self.skip, self.opaque) = (true, true),
            "category" => self.category = Some(option.text()?),
            "range" => self.range = Some(check_range(option.value("0.0..=1.0")?)?),
            "alias" => self.aliases.push(option.text()?),
            "attribute" => self.attributes.add(option)?,
            "with" => self.adapter = Some(Adapter::Given(option.value("AnAdapterType")?)),
            "serde" => self.adapter = Some(Adapter::Serde(option.span())),
            flag if CLASS_FLAGS.contains(&flag) && owner != Owner::Class => {
                return Err(option.error(format!(
                    "`{flag}` applies only to a field of a class; put it on the class's field that holds this type"
                )));
            }
            "replicated" => self.attributes.net = Some(NetAttribute::of_property(option)?),
            flag if CLASS_FLAGS.contains(&flag) || FLAGS.contains(&flag) => {
                self.flags.push(format_ident!("{}", flag.to_uppercase()));
            }
            _ => {
                let class_flags = if owner == Owner::Class { &CLASS_FLAGS[..] } else { &[] };
                let expected = [class_flags, &FLAGS, &OTHER_OPTIONS].concat();
                return Err(option.unknown("a field", &expected));
            }
        }
        Ok(())
    }

    pub(super) fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        }
    }

    /// The field's row in the table. What is left out comes from `BLANK`.
    fn row(&self, paths: &Paths, owner: Owner) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let Field { member, ty, doc, aliases, .. } = self;
        let name = self.name();
        let mut row = match &self.adapter {
            Some(Adapter::Given(adapter)) => {
                quote!(name: #name, ty: #private::adapted::<#ty, #adapter, _>,)
            }
            Some(Adapter::Serde(option)) => {
                let description = serde_description(paths, ty, *option);
                quote!(name: #name, ty: #description,)
            }
            None => quote!(name: #name, ty: #api::TypeInfo::of::<#ty>,),
        };
        if owner != Owner::Variant {
            row.extend(quote!(offset: ::core::mem::offset_of!(Self, #member),));
        }
        if owner == Owner::Class {
            let witness = quote!(#private::Probe::<#ty>::PLAIN);
            row.extend(quote!(plain: #private::Plain::<#ty>::is_copy(#witness),));
        }
        if let [first, rest @ ..] = &self.flags[..] {
            let flags = quote!(#api::PropertyFlags);
            row.extend(quote!(flags: #flags::#first #(.union(#flags::#rest))*,));
        }
        if !doc.is_empty() {
            row.extend(quote!(doc: #doc,));
        }
        if let Some(category) = &self.category {
            row.extend(quote!(category: #category,));
        }
        if let Some(range) = &self.range {
            let min = limit(range.start.as_deref(), quote!(NEG_INFINITY));
            let max = limit(range.end.as_deref(), quote!(INFINITY));
            row.extend(quote!(range: ::core::option::Option::Some((#min, #max)),));
        }
        if !aliases.is_empty() {
            row.extend(quote!(aliases: &[#(#aliases),*],));
        }
        if let Some(attributes) = self.attributes.slice(paths) {
            row.extend(quote!(attributes: #attributes,));
        }
        quote!(#private::property(#private::PropertyDecl { #row ..#private::PropertyDecl::BLANK }))
    }
}

fn serde_description(paths: &Paths, ty: &Type, option: Span) -> TokenStream {
    let Some(home) = (paths.serde_crate)() else {
        let message =
            "`serde` needs the feature of that name: `uclass = { .., features = [\"serde\"] }`";
        return syn::Error::new(option, message).into_compile_error();
    };
    let (home, private) = (format_ident!("{home}"), &paths.private);
    quote_spanned!(at(ty)=> #private::adapted::<#ty, ::#home::AsSerde<#ty>, _>)
}

pub(super) fn reflected(fields: &[Field]) -> impl Iterator<Item = &Field> {
    fields.iter().filter(|field| !field.skip)
}

/// The slice that describes the reflected ones of `fields`, which are fields of `Self`.
pub(super) fn table(paths: &Paths, fields: &[Field], owner: Owner) -> TokenStream {
    let rows = reflected(fields).map(|field| field.row(paths, owner));
    quote!(const { &[#(#rows),*] })
}

/// A method that compiles only if `base` and each reflected field is aligned and has exactly the type
/// given for it. Tokens cannot tell that: an attribute macro below the derive may change them.
pub(super) fn check_layout(base: Option<(&Member, &Type)>, fields: &[Field]) -> TokenStream {
    let value = local("_value");
    let fields = reflected(fields).map(|field| (&field.member, &field.ty));
    // A packed field cannot be borrowed, and a `*mut` allows neither subtyping nor `Deref`.
    let check = |(member, ty)| quote!(let _: *mut #ty = &mut #value.#member;);
    let checks = base.into_iter().chain(fields).map(check);
    quote!(fn __check_layout(#value: &mut Self) { #(#checks)* })
}

pub(super) fn check_field_aliases(fields: &[Field], errors: &mut Errors) {
    let names = reflected(fields).map(Field::name).collect();
    check_aliases(names, fields.iter().flat_map(|field| &field.aliases), errors);
}

/// An alias must leave no doubt about what it finds.
pub(super) fn check_aliases<'a>(
    mut names: Vec<String>,
    aliases: impl IntoIterator<Item = &'a LitStr>,
    errors: &mut Errors,
) {
    for alias in aliases {
        let name = alias.value();
        if names.contains(&name) {
            errors
                .at(alias, format!("`{name}` is already a name or alias here; remove this alias"));
        }
        names.push(name);
    }
}

fn check_conflicts(given: &[Ident], errors: &mut Errors) {
    let find = |name| given.iter().find(|key| *key == name);
    if find("skip").is_some()
        && let Some(other) = given.iter().find(|key| *key != "skip")
    {
        errors
            .at(other, format!("`{other}` has no effect on a skipped field; remove it or `skip`"));
    } else if find("opaque").is_some()
        && let Some(other) = given.iter().find(|key| *key != "opaque")
    {
        let message = format!(
            "`{other}` has no effect on an opaque field, which is not reflected; remove it or `opaque`"
        );
        errors.at(other, message);
    }
    for (first, second, reason) in CONFLICTS {
        if let (Some(_), Some(key)) = (find(first), find(second)) {
            errors.at(key, format!("`{second}` conflicts with `{first}`: {reason}; remove one"));
        }
    }
}

fn check_range(range: ExprRange) -> syn::Result<ExprRange> {
    let (min, max) = (range.start.as_deref(), range.end.as_deref());
    let message = if max.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)) {
        "a property's range includes its end; write `..=`"
    } else if min.and_then(number).zip(max.and_then(number)).is_some_and(|(min, max)| min > max) {
        "this range is empty; put the smaller number first"
    } else {
        return Ok(range);
    };
    Err(syn::Error::new_spanned(range, message))
}

/// One end of a range, as an `f64`.
fn limit(end: Option<&Expr>, open: TokenStream) -> TokenStream {
    let Some(end) = end else { return quote!(::core::primitive::f64::#open) };
    match number(end) {
        // A cast would first read an integer literal as an `i32`.
        Some(number) => Literal::f64_unsuffixed(number).into_token_stream(),
        None => quote!((#end) as ::core::primitive::f64),
    }
}

fn number(expr: &Expr) -> Option<f64> {
    let number = match ungroup_expr(expr) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => -number(&unary.expr)?,
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) => int.base10_parse().ok()?,
            Lit::Float(float) => float.base10_parse().ok()?,
            _ => return None,
        },
        _ => return None,
    };
    number.is_finite().then_some(number)
}
