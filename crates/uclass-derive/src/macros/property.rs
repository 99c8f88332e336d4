//! `#[derive(Property)]`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Generics, LitStr, WherePredicate, parse_quote};

use super::Paths;
use super::attributes::Attributes;
use super::errors::Errors;
use super::field::{self, Field, Owner, reflected};
use super::options;
use super::syntax::{doc, find_word, local, packed};

struct PropertyType {
    ident: Ident,
    generics: Generics,
    needs_default: bool,
    shape: Shape,
}

enum Shape {
    Struct(Vec<Field>),
    Enum(Vec<Variant>),
}

struct Variant {
    ident: Ident,
    doc: String,
    aliases: Vec<LitStr>,
    attributes: Attributes,
    fields: Vec<Field>,
}

pub(crate) fn derive_property(paths: &Paths, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(input) = errors.keep(syn::parse2::<DeriveInput>(item)) else {
        return errors.beside(TokenStream::new());
    };
    let ty = PropertyType::parse(&input, &mut errors);
    let output = match errors.keep(check_shape(&input)) {
        Some(()) => ty.expand(paths),
        None => ty.stub(paths),
    };
    errors.beside(output)
}

fn check_shape(input: &DeriveInput) -> syn::Result<()> {
    if let Data::Union(data) = &input.data {
        let message =
            "a union cannot be a property, as nothing says which field is live; use an enum";
        return Err(syn::Error::new_spanned(data.union_token, message));
    }
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "a property cannot borrow; own the data, and refer to objects by `Obj<T>`";
        return Err(syn::Error::new_spanned(lifetime, message));
    }
    if let Some(attr) = packed(&input.attrs) {
        let message = "a property type cannot be packed, as its fields are reached by reference; remove `packed`";
        return Err(syn::Error::new_spanned(attr, message));
    }
    Ok(())
}

fn parse_fields(fields: &Fields, owner: Owner, errors: &mut Errors) -> Vec<Field> {
    let parse = |(member, field)| Field::parse(member, field, owner, errors);
    let fields: Vec<_> = fields.members().zip(fields).map(parse).collect();
    field::check_field_aliases(&fields, errors);
    fields
}

impl Variant {
    fn parse(variant: &syn::Variant, errors: &mut Errors) -> Self {
        let (mut aliases, mut attributes) = (Vec::new(), Attributes::default());
        options::parse(&variant.attrs, "uproperty", errors, |option| {
            match option.name.as_str() {
                "alias" => aliases.push(option.text()?),
                "attribute" => attributes.add(option)?,
                _ => return Err(option.unknown("a variant", &["alias", "attribute"])),
            }
            Ok(())
        });
        let fields = parse_fields(&variant.fields, Owner::Variant, errors);
        Variant {
            ident: variant.ident.clone(),
            doc: doc(&variant.attrs),
            aliases,
            attributes,
            fields,
        }
    }

    fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

impl PropertyType {
    fn parse(input: &DeriveInput, errors: &mut Errors) -> Self {
        let given = options::parse(&input.attrs, "uproperty", errors, |option| {
            if option.name == "default" {
                Ok(())
            } else {
                Err(option.unknown("a type", &["default"]))
            }
        });
        let shape = match &input.data {
            Data::Struct(data) => Shape::Struct(parse_fields(&data.fields, Owner::Struct, errors)),
            Data::Enum(data) => {
                let variants: Vec<_> =
                    data.variants.iter().map(|variant| Variant::parse(variant, errors)).collect();
                let aliases = variants.iter().flat_map(|variant| &variant.aliases);
                field::check_aliases(variants.iter().map(Variant::name).collect(), aliases, errors);
                Shape::Enum(variants)
            }
            Data::Union(_) => Shape::Struct(Vec::new()),
        };
        PropertyType {
            ident: input.ident.clone(),
            generics: input.generics.clone(),
            needs_default: !given.is_empty(),
            shape,
        }
    }

    /// Whether a reflected field holds values of the type parameter. Bounds go on parameters, not
    /// on the fields' types, because the latter would never resolve for a recursive type.
    fn stores(&self, param: &syn::TypeParam) -> bool {
        let name = param.ident.to_string();
        let mut bounds = quote!(#param);
        for predicate in self.generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let WherePredicate::Type(on) = predicate
                && find_word(&on.bounded_ty, &name).is_some()
            {
                bounds.extend(quote!(#on));
            }
        }
        let is_class = ["UClass", "IsA"].iter().any(|word| find_word(&bounds, word).is_some());
        let mentions = |fields: &[Field]| {
            reflected(fields)
                .any(|field| field.adapter.is_none() && find_word(&field.ty, &name).is_some())
        };
        !is_class
            && match &self.shape {
                Shape::Struct(fields) => mentions(fields),
                Shape::Enum(variants) => variants.iter().any(|variant| mentions(&variant.fields)),
            }
    }

    fn bounded_generics(&self, Paths { api, .. }: &Paths) -> Generics {
        let mut generics = self.generics.clone();
        let predicates = &mut generics.make_where_clause().predicates;
        for param in self.generics.type_params() {
            let ident = &param.ident;
            predicates.push(match self.stores(param) {
                true => parse_quote!(#ident: #api::Property),
                false => parse_quote!(#ident: 'static),
            });
        }
        if !self.generics.params.is_empty() {
            predicates.push(storable());
        }
        if self.needs_default {
            predicates.push(parse_quote!(Self: ::core::default::Default));
        }
        generics
    }

    fn expand(&self, paths: &Paths) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let generics = self.bounded_generics(paths);
        let (params, arguments, bounds) = generics.split_for_impl();
        let ident = &self.ident;
        let ty = quote!(#ident #arguments #bounds);
        let (variant, parts, rows) = (local("variant"), local("parts"), local("rows"));
        let default = quote!(#private::Probe::<Self>::DEFAULT);
        let option = quote!(::core::option::Option);

        let (description, assembled, access) = match &self.shape {
            Shape::Struct(fields) => {
                let table = field::table(paths, fields, Owner::Struct);
                // The table holds the user's expressions, so it stays out of the unsafe block.
                let description = quote!({
                    let #rows = #table;
                    unsafe { #private::struct_type::<Self>(#rows, #default) }
                });
                let fields = assemble(paths, fields, &parts);
                (description, quote!(#option::Some(Self { #fields })), None)
            }
            Shape::Enum(variants) => {
                let rows = variants.iter().map(|variant| {
                    let Variant { doc, aliases, fields, .. } = variant;
                    let (name, table) =
                        (variant.name(), field::table(paths, fields, Owner::Variant));
                    let attributes = variant
                        .attributes
                        .slice(paths)
                        .map(|slice| quote!(.__with_attributes(#slice)));
                    quote!(#private::variant(#name, #doc, &[#(#aliases),*], #table) #attributes)
                });
                let description =
                    quote!(#private::enum_type::<Self>(const { &[#(#rows),*] }, #default));
                let arms = numbered(variants).map(|(number, Variant { ident, fields, .. })| {
                    let fields = assemble(paths, fields, &parts);
                    quote!(#number => #option::Some(Self::#ident { #fields }),)
                });
                let methods = enum_access(variants);
                let access = quote! {
                    #[automatically_derived]
                    impl #params #private::EnumAccess for #ty { #methods }
                };
                (description, quote!(match #variant { #(#arms)* _ => #option::None }), Some(access))
            }
        };
        let check = match &self.shape {
            Shape::Struct(fields) => Some(field::check_layout(None, fields)),
            Shape::Enum(_) => None,
        };
        quote! {
            #[allow(clippy::needless_update)]
            const _: () = {
                use #private::Fallback as _;

                #[automatically_derived]
                impl #params #api::Property for #ty {
                    const TYPE: #api::Type<Self> = #description;
                }
                #[automatically_derived]
                impl #params #private::Assemble for #ty {
                    fn assemble(#variant: ::core::primitive::usize, #parts: &mut #private::Parts) -> #option<Self> {
                        #assembled
                    }
                    #check
                }
                #access
            };
        }
    }

    /// Lets fields of a type that cannot be a property type-check. It stands beside an error, so
    /// it is never built.
    fn stub(&self, Paths { api, .. }: &Paths) -> TokenStream {
        let mut generics = self.generics.clone();
        generics.make_where_clause().predicates.push(storable());
        let (params, arguments, bounds) = generics.split_for_impl();
        let ident = &self.ident;
        quote! {
            impl #params #api::Property for #ident #arguments #bounds {
                const TYPE: #api::Type<Self> = loop {};
            }
        }
    }
}

fn storable() -> WherePredicate {
    parse_quote!(Self: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static)
}

fn numbered<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Literal, T)> {
    (0..).map(Literal::usize_unsuffixed).zip(items)
}

/// The inside of a struct expression that takes each reflected field from `parts`.
fn assemble(Paths { private, .. }: &Paths, fields: &[Field], parts: &Ident) -> TokenStream {
    let initializer = |Field { member, ty, skip, .. }: &Field| match skip {
        true => quote!(#member: #private::Probe::<#ty>::DEFAULT?(),),
        false => quote!(#member: #parts.take::<#ty>()?,),
    };
    fields.iter().map(initializer).collect()
}

fn enum_access(variants: &[Variant]) -> TokenStream {
    let (index, value) = (local("index"), local("value"));
    let (usize, option) = (quote!(::core::primitive::usize), quote!(::core::option::Option));
    let numbers = numbered(variants)
        .map(|(number, Variant { ident, .. })| quote!(Self::#ident { .. } => #number,));
    let mut arms = TokenStream::new();
    for Variant { ident, fields, .. } in variants {
        for (number, Field { member, .. }) in numbered(reflected(fields)) {
            arms.extend(quote! {
                (Self::#ident { #member: #value, .. }, #number) => #option::Some(#value),
            });
        }
    }
    let find = quote!(match (self, #index) { #arms _ => #option::None });
    quote! {
        fn variant(&self) -> #usize {
            match *self { #(#numbers)* }
        }
        fn field(&self, #index: #usize) -> #option<&dyn ::core::any::Any> {
            #find
        }
        fn field_mut(&mut self, #index: #usize) -> #option<&mut dyn ::core::any::Any> {
            #find
        }
    }
}
