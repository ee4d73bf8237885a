//! `#[type_def]` and `#[attr_def]`
//!
//! The struct of a type or attribute is its *payload*: the value that a `Type` or `Attribute` holds. Unlike the struct
//! of an op it is kept as written, and its fields are the *parameters*. [`write_common`] writes what both kinds need:
//! the accessors, `Payload`, and the syntax. A type also becomes a constraint, and an attribute a kind of property.

mod syntax;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Fields, Generics, Ident, ItemStruct, LitStr, Path, Type, parse_quote};

use self::syntax::Hooks;
use crate::common::{call, check_plain, core_crate, core_crate_at, doc_text, local, split_type, unwrap_type};
use crate::options::Options;

/// A field of a type or attribute.
struct Parameter {
    ident: Ident,
    /// Its name in text.
    name: String,
    /// `ident` without any `r#`.
    rust_name: String,
    ty: Type,
    default: Option<Expr>,
}

impl Parameter {
    /// The path of its type's `Parameter` impl. It has the span of the type, so that a missing impl is reported there.
    fn methods(&self) -> TokenStream {
        let (ir, ty) = (core_crate_at(self.ty.span()), &self.ty);
        quote_spanned!(ty.span()=> <#ty as #ir::define::Parameter>)
    }
}

/// Removes the `#[name]` and `#[default]` attributes from the fields of `item`, and returns the parameters.
fn parameters(options: &mut Options, item: &mut ItemStruct) -> Vec<Parameter> {
    if options.recover(check_plain(item)).is_none() {
        // The macro goes on with an empty struct, so that the mistake gives only one error.
        item.fields = Fields::Unit;
        item.generics = Generics::default();
    }
    let is_camel_case = options.flag("camel_case");
    let mut parameters = Vec::new();
    for field in &mut item.fields {
        let attributes: Vec<_> = field.attrs.extract_if(.., |attribute| !attribute.path().is_ident("doc")).collect();
        let (name, default) = options.of_member(&attributes, |member| {
            let name = member.value::<LitStr>("name");
            let default = if member.bare("default") {
                Some(parse_quote!(::core::default::Default::default()))
            } else {
                member.argument("default")
            };
            (name, default)
        });
        let Some(ident) = field.ident.clone() else { continue };
        let rust_name = ident.unraw().to_string();
        let name = match name {
            Some(name) => name.value(),
            None if is_camel_case => camel_case(&rust_name),
            None => rust_name.clone(),
        };
        parameters.push(Parameter { ident, name, rust_name, ty: field.ty.clone(), default });
    }
    parameters
}

/// `size_in_bits` as `sizeInBits`.
fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        camel.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    camel
}

pub(crate) fn write_type(options: &mut Options, mut item: ItemStruct) -> TokenStream {
    let ir = core_crate();
    let name = options.qualified_name();
    let is_element = options.flag("element");
    let by_name = write_by_name(options, &item);
    let common = write_common(options, &mut item, &name, "!");
    let ident = &item.ident;
    let summary = format!("a !{}", name.value());
    // Without parameters there is only one such type, so an op's syntax can leave it out.
    let exact = item.fields.is_empty().then(|| {
        quote! {
            impl #ir::define::ExactType for #ident {
                #[inline]
                fn ty() -> #ir::Type {
                    static TYPE: ::std::sync::OnceLock<#ir::Type> = ::std::sync::OnceLock::new();
                    *TYPE.get_or_init(|| #ir::Type::new(#ident {}))
                }
            }
        }
    });
    quote! {
        #common

        impl #ir::TypeDef for #ident {
            fn can_be_element(&self) -> bool {
                #is_element
            }

            #by_name
        }

        impl #ir::define::TypeConstraint for #ident {
            fn summary() -> ::std::string::String {
                #summary.into()
            }

            #[inline]
            fn accepts(ty: #ir::Type) -> bool {
                ty.is::<Self>()
            }
        }

        #exact
    }
}

/// `TypeDef::by_name`, for `recursive(name, body)`. The reference keeps the name, and has `Default` values for all
/// else.
fn write_by_name(options: &mut Options, item: &ItemStruct) -> Option<TokenStream> {
    let named = options.lists::<Ident>("recursive").pop()?;
    let fields: Vec<&Ident> = item.fields.iter().filter_map(|field| field.ident.as_ref()).collect();
    if named.len() != fields.len() || named.len() < 2 || !fields.iter().all(|field| named.contains(field)) {
        options.reject(&item.ident, "`recursive(..)` lists the field that is the name, and then all other fields");
        return None;
    }
    let (name, body) = named.split_first()?;
    Some(quote! {
        fn by_name(&self) -> ::core::option::Option<Self> {
            let #name = ::core::clone::Clone::clone(&self.#name);
            ::core::option::Option::Some(Self { #name, #(#body: ::core::default::Default::default()),* })
        }
    })
}

/// `Payload::interfaces`, for `interfaces(..)`.
fn write_interfaces(options: &mut Options, payload: &Ident) -> Option<TokenStream> {
    let interfaces: Vec<Path> = options.list("interfaces");
    for (position, interface) in interfaces.iter().enumerate() {
        if interfaces[..position].iter().any(|earlier| quote!(#earlier).to_string() == quote!(#interface).to_string()) {
            options.reject(interface, "this interface is given twice");
        }
    }
    let (ir, count) = (core_crate(), interfaces.len());
    (count > 0).then(|| {
        quote! {
            fn interfaces() -> &'static [#ir::PayloadInterface] {
                static ALL: ::std::sync::OnceLock<[#ir::PayloadInterface; #count]> = ::std::sync::OnceLock::new();
                ALL.get_or_init(|| [#(#ir::PayloadInterface::new::<#payload, dyn #interfaces>(|payload| payload)),*])
            }
        }
    })
}

pub(crate) fn write_attribute(options: &mut Options, mut item: ItemStruct) -> TokenStream {
    let ir = core_crate();
    let name = options.qualified_name();
    let typed = options
        .value::<Ident>("ty")
        .map(|field| quote!(fn ty(&self) -> ::core::option::Option<#ir::Type> { self.#field.into() }));
    let common = write_common(options, &mut item, &name, "#");
    let ident = &item.ident;
    let summary = format!("a #{}", name.value());
    quote! {
        #common

        impl #ir::AttrDef for #ident {
            #typed

            fn dialect(&self) -> ::core::option::Option<&str> {
                #name.split('.').next()
            }
        }

        impl #ir::define::PropertyValue for #ident {
            type Owned = Self;
            type Ref<'a> = &'a Self;

            fn summary() -> ::std::string::String {
                #summary.into()
            }

            #[inline]
            fn read(attribute: &#ir::Attribute) -> ::core::option::Option<&Self> {
                attribute.get()
            }

            fn write(value: Self) -> #ir::Attribute {
                #ir::Attribute::new(value)
            }

            fn try_write(value: Self) -> ::core::result::Result<#ir::Attribute, #ir::Invalid> {
                #ir::Attribute::try_new(value)
            }

            fn starts(p: &#ir::Parser<'_>) -> bool {
                p.is_at("<") || p.is_at("#")
            }

            fn parse(p: &mut #ir::Parser<'_>) -> #ir::Parsed<#ir::Attribute> {
                p.mnemonic_or::<Self, _>(#ir::Attribute::try_new, #ir::Parser::attribute)
            }

            fn print(attribute: &#ir::Attribute, p: &mut #ir::Printer<'_>) {
                match attribute.get::<Self>() {
                    Some(payload) => p.mnemonic_body(attribute, payload),
                    None => _ = p.print(attribute),
                }
            }
        }
    }
}

/// Whether `ty` is known to be `Copy`, so that its accessor returns it by value. A macro can only go by the name.
fn is_copy(ty: &Type) -> bool {
    const PLAIN: [&str; 9] = ["u8", "u16", "u32", "u64", "i32", "i64", "bool", "Type", "Identifier"];
    split_type(unwrap_type(ty, "Option").unwrap_or(ty)).is_some_and(|(name, _)| PLAIN.iter().any(|plain| name == plain))
}

fn accessor(field: &syn::Field) -> TokenStream {
    let (name, ty) = (&field.ident, &field.ty);
    let mut doc = doc_text(&field.attrs);
    if doc.is_empty() {
        doc = format!("The parameter `{}`.", quote!(#name));
    }
    let (output, body) = match (unwrap_type(ty, "Vec"), unwrap_type(ty, "Option")) {
        _ if is_copy(ty) => (quote!(#ty), quote!(self.#name)),
        (Some(element), _) => {
            let ir = core_crate();
            (quote!(#ir::define::List<'_, #element>), quote!(#ir::define::List::new(&self.#name)))
        }
        (_, Some(inner)) => (quote!(::core::option::Option<&#inner>), quote!(self.#name.as_ref())),
        _ => (quote!(&#ty), quote!(&self.#name)),
    };
    quote!(#[doc = #doc] #[inline] pub fn #name(&self) -> #output { #body })
}

/// The code that reads and prints a payload, and its syntax string, which is empty for hand-written functions.
fn write_syntax(options: &mut Options, parameters: &[Parameter], name: &LitStr) -> (Hooks, String) {
    let stated = options.value::<LitStr>("syntax");
    if let Some((parse, print)) = options.hooks(stated.as_ref()) {
        let p = local("p");
        let parse = call(&parse, &quote!(#p));
        let print = call(&print, &quote!(self, #p));
        return (Hooks { parse, print, support: quote!() }, String::new());
    }
    let text = stated.unwrap_or_else(|| LitStr::new(&syntax::default_text(parameters), name.span()));
    // After a mistake the crate does not compile, so these bodies only have to type-check.
    let placeholder = Hooks { parse: quote!(unreachable!()), print: quote!(), support: quote!() };
    let hooks = options.recover_if_first(syntax::write(&text, parameters)).unwrap_or(placeholder);
    (hooks, text.value())
}

/// The struct, and the impls that types and attributes share. `sigil` is the `!` or `#` before the name in text.
fn write_common(options: &mut Options, item: &mut ItemStruct, name: &LitStr, sigil: &str) -> TokenStream {
    let parameters = parameters(options, item);
    let ir = core_crate();
    let ident = &item.ident;
    let doc = doc_text(&item.attrs);
    let p = local("p");
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.ident).collect();
    let types: Vec<_> = parameters.iter().map(|parameter| &parameter.ty).collect();
    let methods: Vec<_> = parameters.iter().map(Parameter::methods).collect();
    let (Hooks { parse, print, support }, text) = write_syntax(options, &parameters, name);
    let verify = options.value("verify").map(|check| call(&check, &quote!(self)));
    let verify = verify.map(|check| quote!(fn verify(&self) -> ::core::result::Result<(), #ir::Invalid> { #check }));
    let mnemonic = name.value().split_once('.').map(|(_, mnemonic)| mnemonic.replace('.', "_"));
    let stem = if options.bare("alias") { mnemonic } else { options.value::<LitStr>("alias").map(|stem| stem.value()) };
    let alias = stem.map(|stem| quote!(fn alias(&self) -> ::core::option::Option<&str> { Some(#stem) }));
    let interfaces = write_interfaces(options, ident);
    let accessors = item.fields.iter().map(accessor);
    let constructor = (!names.is_empty()).then(|| {
        quote! {
            /// The value with these parameters. They are checked when it becomes a type or attribute.
            #[allow(clippy::too_many_arguments)]
            #[inline]
            pub fn new(#(#names: #types),*) -> Self {
                Self { #(#names),* }
            }
        }
    });
    quote! {
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #item

        #[allow(dead_code)]
        impl #ident {
            #constructor
            #(#accessors)*
            #support
        }

        #[allow(unused_variables, unused_mut)]
        impl #ir::Payload for #ident {
            fn print(&self, p: &mut #ir::Printer<'_>) {
                p.mnemonic(#sigil, self);
            }

            fn visit_parts(&self, visit: &mut dyn FnMut(#ir::Part<'_>)) {
                #(#methods::visit_parts(&self.#names, visit);)*
            }

            fn replace_parts(&self, new: &mut #ir::NewParts) -> ::core::option::Option<Self> {
                let mut copy = ::core::clone::Clone::clone(self);
                #(#methods::replace_parts(&mut copy.#names, new);)*
                ::core::option::Option::Some(copy)
            }

            #interfaces

            fn text_size(&self) -> usize {
                #name.len() #(+ #methods::text_size(&self.#names))*
            }

            #verify
            #alias
        }

        #[allow(unused_variables, unused_assignments, unused_mut, unreachable_code, redundant_semicolons, clippy::all)]
        impl #ir::define::Mnemonic for #ident {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;
            const SYNTAX: &'static str = #text;

            fn parse_body(#p: &mut #ir::Parser<'_>) -> #ir::Parsed<Self> {
                #parse
            }

            fn print_body(&self, #p: &mut #ir::Printer<'_>) {
                #print;
            }
        }
    }
}
