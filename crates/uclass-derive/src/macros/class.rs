//! `#[derive(UClass)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DeriveInput, Fields, Generics, LitInt, LitStr, Member, Meta, Path, Type,
};

use super::Paths;
use super::attributes::Attributes;
use super::errors::Errors;
use super::field::{self, Field, Owner};
use super::net::NetAttribute;
use super::options::{self, Setting};
use super::syntax::{at, display, doc, local, named, packed};

struct Class {
    ident: Ident,
    doc: String,
    options: Options,
    base: Option<Base>,
    fields: Vec<Field>,
}

struct Base {
    member: Member,
    ty: Type,
}

#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    package: Option<LitStr>,
    aliases: Vec<LitStr>,
    attributes: Attributes,
    /// The `bool` fields of `ClassDecl` that are set.
    switches: Vec<Ident>,
    role: Option<Ident>,
    families: Vec<Path>,
    columns: Vec<Type>,
    supervisor: Option<Path>,
    version: Option<LitInt>,
    migrate: Option<Path>,
}

/// All but `supervisor`, which is for sibling crates.
const OPTIONS: [&str; 14] = [
    "abstract",
    "post_construct",
    "cluster",
    "only_for",
    "package",
    "name",
    "alias",
    "version",
    "migrate",
    "overrides",
    "implements",
    "column",
    "replicated",
    "attribute",
];

pub(crate) fn derive_uclass(paths: &Paths, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(input) = errors.keep(syn::parse2::<DeriveInput>(item)) else {
        return errors.beside(TokenStream::new());
    };
    let class = Class::parse(&input, &mut errors);
    let output = match errors.keep(check_shape(&input)) {
        Some(()) => class.expand(paths),
        None => class.stub(paths, &input.generics),
    };
    errors.beside(output)
}

fn check_shape(input: &DeriveInput) -> syn::Result<()> {
    if !matches!(input.data, Data::Struct(_)) {
        let message = "only a struct can be a class; make this a field of one, with `#[derive(Property)]` if it is an enum";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    if !input.generics.params.is_empty() {
        let message = "a class cannot be generic; move the generic part into a `#[derive(Property)]` type, and give each class a field of it";
        return Err(syn::Error::new_spanned(&input.generics, message));
    }
    if let Some(attr) = packed(&input.attrs) {
        let message =
            "a class cannot be packed, as its fields are reached by reference; remove `packed`";
        return Err(syn::Error::new_spanned(attr, message));
    }
    Ok(())
}

fn refuse(attrs: &[Attribute], name: &str, message: &str, errors: &mut Errors) {
    named(attrs, name).for_each(|attr| errors.at(attr, message));
}

impl Options {
    fn set(&mut self, option: &Setting<'_>) -> syn::Result<()> {
        match option.name.as_str() {
            "abstract" => self.switches.push(format_ident!("is_abstract")),
            "post_construct" | "cluster" => self.switches.push(format_ident!("{}", option.name)),
            "only_for" => self.role = Some(parse_role(option)?),
            "package" => self.package = Some(option.text()?),
            "name" => self.name = Some(check_name(option.text()?)?),
            "alias" => self.aliases.push(option.text()?),
            "attribute" => self.attributes.add(option)?,
            "replicated" => self.attributes.net = Some(NetAttribute::of_class(option)?),
            "version" => self.version = Some(option.value("2")?),
            "migrate" => self.migrate = Some(option.value("a_function")?),
            "overrides" => self.add_families(option.list("ActorHooks, OtherHooks")?)?,
            "implements" => self.add_families(option.list("AnInterface, Another")?)?,
            "column" => self.columns.push(option.value("AColumnType")?),
            "supervisor" => self.supervisor = Some(option.value("ASupervisor")?),
            _ => return Err(option.unknown("a class", &OPTIONS)),
        }
        Ok(())
    }

    fn add_families(&mut self, families: Vec<Path>) -> syn::Result<()> {
        for family in families {
            let name = display(&family);
            if self.families.iter().any(|listed| display(listed) == name) {
                let message = format!("`{name}` is listed twice; remove one");
                return Err(syn::Error::new_spanned(family, message));
            }
            self.families.push(family);
        }
        Ok(())
    }
}

fn parse_role(option: &Setting<'_>) -> syn::Result<Ident> {
    match &option.list::<Ident>("server")?[..] {
        [role] if role == "client" => Ok(format_ident!("Client")),
        [role] if role == "server" => Ok(format_ident!("Server")),
        [role] if role == "editor" => Ok(format_ident!("Editor")),
        _ => Err(option.error("`only_for` takes one of `client`, `server` and `editor`".into())),
    }
}

/// Class names turn up in object paths and config sections, where punctuation has a meaning.
fn check_name(name: LitStr) -> syn::Result<LitStr> {
    if name.value().chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Ok(name);
    }
    let message =
        "a class name has only letters, digits and `_`; to qualify it, use `package = \"..\"`";
    Err(syn::Error::new(name.span(), message))
}

impl Class {
    fn parse(input: &DeriveInput, errors: &mut Errors) -> Self {
        let mut options = Options::default();
        options::parse(&input.attrs, "uclass", errors, |option| options.set(option));
        if let (None, Some(migrate)) = (&options.version, &options.migrate) {
            errors.at(migrate, "a migration leads up to a version; add `version = 1`");
        }
        let message = "`#[base]` goes on the field that holds the parent class";
        refuse(&input.attrs, "base", message, errors);
        let message = "`#[uproperty]` goes on a field; options of the class go in `#[uclass(..)]`";
        refuse(&input.attrs, "uproperty", message, errors);

        let mut class = Class {
            ident: input.ident.clone(),
            doc: doc(&input.attrs),
            options,
            base: None,
            fields: Vec::new(),
        };
        if let Data::Struct(data) = &input.data {
            class.parse_fields(&data.fields, errors);
        }
        field::check_field_aliases(&class.fields, errors);
        class
    }

    fn parse_fields(&mut self, fields: &Fields, errors: &mut Errors) {
        for (member, field) in fields.members().zip(fields) {
            let message =
                "`#[uclass]` goes on the struct; options of a field go in `#[uproperty(..)]`";
            refuse(&field.attrs, "uclass", message, errors);
            if named(&field.attrs, "base").next().is_none() {
                self.fields.push(Field::parse(member, field, Owner::Class, errors));
                continue;
            }
            let message = "the base is not a property; put options on the base class's own fields";
            refuse(&field.attrs, "uproperty", message, errors);
            for attr in named(&field.attrs, "base") {
                if !matches!(attr.meta, Meta::Path(_)) {
                    errors
                        .at(attr, "write `#[base]` alone: the field's type names the parent class");
                }
                if self.base.is_some() {
                    errors.at(attr, "a class has one base; hold the other as a subobject, in an `Obj<..>` field");
                }
                self.base.get_or_insert(Base { member: member.clone(), ty: field.ty.clone() });
            }
            if self.base.as_ref().is_some_and(|base| base.member != member) {
                // Skipped, so that it is not reported again as a type that cannot be a property.
                let mut extra = Field::parse(member, field, Owner::Class, &mut Errors::default());
                extra.skip = true;
                self.fields.push(extra);
            }
        }
    }

    fn base_type(&self, Paths { api, .. }: &Paths) -> TokenStream {
        match &self.base {
            Some(Base { ty, .. }) => quote!(#ty),
            None => quote!(#api::Object),
        }
    }

    fn has_skipped_fields(&self) -> bool {
        self.skipped_fields().next().is_some()
    }

    fn skipped_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.skip && !field.opaque)
    }

    fn has_opaque_fields(&self) -> bool {
        self.fields.iter().any(|field| field.opaque)
    }

    fn expand(&self, paths: &Paths) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let Class { ident, options: Options { families, .. }, .. } = self;
        let declaration = self.declaration(paths);
        let base = self.base_type(paths);
        let offset = match &self.base {
            Some(Base { member, .. }) => quote!(::core::mem::offset_of!(Self, #member)),
            None => quote!(0),
        };
        let copy =
            if self.has_skipped_fields() { self.fingerprints(paths) } else { self.copy(paths) };
        let copy_opaque = self.has_opaque_fields().then(|| self.copy_opaque(paths));
        let base_field = self.base.as_ref().map(|base| (&base.member, &base.ty));
        let check = field::check_layout(base_field, &self.fields);
        let deref = self.deref(&Generics::default());
        let usize = quote!(::core::primitive::usize);
        quote! {
            #[allow(clippy::needless_update)]
            const _: () = {
                use #private::Fallback as _;

                static __CLASS: #private::NativeClass = #private::NativeClass::new::<#ident>();
                #private::register_class!(__CLASS);

                #[automatically_derived]
                unsafe impl #api::UClass for #ident {
                    type Base = #base;
                    const __BASE_OFFSET: #usize = #offset;
                    const __DEPTH: #usize = <#base as #api::UClass>::__DEPTH + 1;
                    const __DECL: #private::ClassDecl = #declaration;
                    #[inline]
                    fn __native() -> &'static #private::NativeClass {
                        &__CLASS
                    }
                    #copy
                    #copy_opaque
                    #check
                }
                #[automatically_derived]
                unsafe impl #api::IsA<#ident> for #ident {
                    const __OFFSET: #usize = 0;
                }
                #[automatically_derived]
                unsafe impl<__B: #api::UClass> #api::IsA<__B> for #ident where #base: #api::IsA<__B> {
                    const __OFFSET: #usize = #private::ancestor_offset::<Self, __B>();
                }
                #deref
                #(impl #private::Declares<dyn #families> for #ident {})*
            };
        }
    }

    /// The class's entry in the table. What is left out comes from `BLANK`.
    fn declaration(&self, paths: &Paths) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let Options {
            name, package, aliases, switches, role, families, columns, supervisor, ..
        } = &self.options;
        let name = name.as_ref().map_or_else(|| self.ident.unraw().to_string(), LitStr::value);
        let some = quote!(::core::option::Option::Some);
        let mut entry = quote!(name: #name, module: ::core::module_path!(), #(#switches: true,)*);
        if let Some(package) = package {
            entry.extend(quote!(package: #some(#package),));
        }
        let doc = &self.doc;
        if !doc.is_empty() {
            entry.extend(quote!(doc: #doc,));
        }
        if !aliases.is_empty() {
            entry.extend(quote!(aliases: &[#(#aliases),*],));
        }
        if let Some(attributes) = self.options.attributes.slice(paths) {
            entry.extend(quote!(attributes: #attributes,));
        }
        if let Some(version) = &self.options.version {
            entry.extend(quote!(version: #version,));
        }
        if let Some(migrate) = &self.options.migrate {
            let (from, values) = (local("from"), local("values"));
            let call = quote_spanned!(at(migrate)=> #private::migration(#migrate, #from, #values));
            entry.extend(quote!(migrate: #some(|#from, #values| #call),));
        }
        if let Some(role) = role {
            entry.extend(quote!(only_for: #some(#api::Role::#role),));
        }
        if self.has_skipped_fields() {
            entry.extend(quote!(has_skipped_fields: true,));
        }
        if self.has_opaque_fields() {
            entry.extend(quote!(has_opaque_fields: true,));
        }
        if !families.is_empty() {
            let (family, class) = (quote!(#private::FamilyOverride), &self.ident);
            entry.extend(quote!(overrides: &[#(#family::of::<#class, dyn #families>()),*],));
        }
        if !columns.is_empty() {
            entry.extend(quote!(columns: &[#(#private::DeclaredColumn::of::<#columns>()),*],));
        }
        if let Some(supervisor) = supervisor {
            entry.extend(quote!(supervisor: #some(&#supervisor),));
        }
        let properties = field::table(paths, &self.fields, Owner::Class);
        quote! {
            #private::ClassDecl {
                #entry
                properties: #properties,
                construct: #private::Probe::<Self>::CONSTRUCT,
                functions: [#private::Probe::<Self>::METHODS, #private::Probe::<Self>::HOOKS],
                ..#private::ClassDecl::BLANK
            }
        }
    }

    /// The one algorithm that is emitted and not read from the table: it compiles to merged copies.
    fn copy(&self, Paths { api, private, .. }: &Paths) -> TokenStream {
        let source = local("source");
        let base = self.base.iter().map(
            |Base { member, ty }| quote!(#member: <#ty as #api::UClass>::__copy(&#source.#member)),
        );
        let fields = self.fields.iter().map(|Field { member, ty, .. }| {
            quote_spanned!(at(ty)=> #member: #private::Probe::<#ty>::copy(&#source.#member))
        });
        let fields = base.chain(fields);
        quote! {
            #[inline]
            fn __copy(#source: &Self) -> Self {
                Self { #(#fields),* }
            }
        }
    }

    fn copy_opaque(&self, Paths { private, .. }: &Paths) -> TokenStream {
        let (target, source) = (local("target"), local("source"));
        let opaque = self.fields.iter().filter(|field| field.opaque);
        let assignments = opaque.map(|Field { member, ty, .. }| {
            quote_spanned!(at(ty)=> #target.#member = #private::Probe::<#ty>::copy(&#source.#member);)
        });
        quote!(fn __copy_opaque(#target: &mut Self, #source: &Self) { #(#assignments)* })
    }

    /// Lets the store see that `construct` has set a skipped field.
    fn fingerprints(&self, Paths { private, .. }: &Paths) -> TokenStream {
        let (value, visit) = (local("value"), local("visit"));
        let calls = self.skipped_fields().map(|field @ Field { member, ty, .. }| {
            let (name, probe) = (field.name(), quote!(#private::Probe::<#ty>));
            quote!(#visit(#name, [#probe::debug_hash(&#value.#member), #probe::outline(&#value.#member)]);)
        });
        let visitor = quote!(
            dyn ::core::ops::FnMut(&'static ::core::primitive::str, [::core::primitive::u64; 2])
        );
        quote!(fn __fingerprints(#value: &Self, #visit: &mut #visitor) { #(#calls)* })
    }

    fn deref(&self, generics: &Generics) -> Option<TokenStream> {
        let (ident, Base { member, ty }) = (&self.ident, self.base.as_ref()?);
        let (params, arguments, bounds) = generics.split_for_impl();
        Some(quote! {
            #[automatically_derived]
            impl #params ::core::ops::Deref for #ident #arguments #bounds {
                type Target = #ty;
                #[inline]
                fn deref(&self) -> &#ty {
                    &self.#member
                }
            }
            #[automatically_derived]
            impl #params ::core::ops::DerefMut for #ident #arguments #bounds {
                #[inline]
                fn deref_mut(&mut self) -> &mut #ty {
                    &mut self.#member
                }
            }
        })
    }

    /// Lets uses of a type that cannot be a class type-check. It stands beside an error, so it is
    /// never built.
    fn stub(&self, paths: &Paths, generics: &Generics) -> TokenStream {
        let Paths { api, private, .. } = paths;
        let Class { ident, options: Options { families, .. }, .. } = self;
        let base = self.base_type(paths);
        let deref = self.deref(generics);
        let mut generics = generics.clone();
        // The binder keeps a bound that is false for a concrete type from being an error itself.
        generics.make_where_clause().predicates.push(syn::parse_quote! {
            for<'__a> Self: ::core::default::Default + ::core::marker::Send + ::core::marker::Sync + 'static
        });
        let (params, arguments, bounds) = generics.split_for_impl();
        let class = quote!(#ident #arguments #bounds);
        let mut any_ancestor = generics.clone();
        any_ancestor.params.push(syn::parse_quote!(__B: #api::UClass));
        let (any_ancestor, ..) = any_ancestor.split_for_impl();
        quote! {
            unsafe impl #params #api::UClass for #class {
                type Base = #base;
                const __BASE_OFFSET: usize = 0;
                const __DEPTH: usize = 0;
                const __DECL: #private::ClassDecl = #private::ClassDecl::BLANK;
                fn __native() -> &'static #private::NativeClass {
                    ::core::unreachable!()
                }
            }
            unsafe impl #any_ancestor #api::IsA<__B> for #class {
                const __OFFSET: usize = 0;
            }
            #deref
            #(impl #params #private::Declares<dyn #families> for #class {})*
        }
    }
}
