//! `#[type_def]` and `#[attr_def]`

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
    /// Its `Parameter` impl.
    fn methods(&self) -> TokenStream {
        let (ir, ty) = (core_crate_at(self.ty.span()), &self.ty);
        quote_spanned!(ty.span()=> <#ty as #ir::define::Parameter>)
    }
}

/// Takes the marks off the fields of `item`, and returns what they declare.
fn parameters(options: &mut Options, item: &mut ItemStruct) -> Vec<Parameter> {
    if options.recover(check_plain(item)).is_none() {
        (item.fields, item.generics) = (Fields::Unit, Generics::default());
    }
    let is_camel_case = options.flag("camel_case");
    let read = |field: &mut syn::Field| {
        let marks: Vec<_> = field.attrs.extract_if(.., |attribute| !attribute.path().is_ident("doc")).collect();
        let (name, default) = options.of_member(&marks, |it| {
            let name = it.value::<LitStr>("name");
            let default = it.bare("default").then(|| parse_quote!(::core::default::Default::default()));
            (name, default.or_else(|| it.argument("default")))
        });
        let ident = field.ident.clone()?;
        let rust_name = ident.unraw().to_string();
        let derived = if is_camel_case { camel_case(&rust_name) } else { rust_name.clone() };
        let name = name.map_or(derived, |name| name.value());
        Some(Parameter { ident, name, rust_name, ty: field.ty.clone(), default })
    };
    item.fields.iter_mut().filter_map(read).collect()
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
    let (name, is_element) = (options.qualified_name(), options.flag("element"));
    let by_name = write_by_name(options, &item);
    let (ir, common, ident) = (core_crate(), write_common(options, &mut item, &name, "!"), &item.ident);
    let summary = format!("a !{}", name.value());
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

/// `TypeDef::by_name`, for `recursive(name, body)`. The reference keeps the name, and has `Default` values for all else.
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
    let (ir, name) = (core_crate(), options.qualified_name());
    let typed = options
        .value::<Ident>("ty")
        .map(|field| quote!(fn ty(&self) -> ::core::option::Option<#ir::Type> { self.#field.into() }));
    let (common, ident) = (write_common(options, &mut item, &name, "#"), &item.ident);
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

fn is_copy(ty: &Type) -> bool {
    const PLAIN: [&str; 9] = ["u8", "u16", "u32", "u64", "i32", "i64", "bool", "Type", "Identifier"];
    split_type(unwrap_type(ty, "Option").unwrap_or(ty)).is_some_and(|(name, _)| PLAIN.iter().any(|plain| name == plain))
}

fn accessor(field: &syn::Field) -> TokenStream {
    let (name, ty) = (&field.ident, &field.ty);
    let doc = Some(doc_text(&field.attrs)).filter(|doc| !doc.is_empty());
    let doc = doc.unwrap_or_else(|| format!("The parameter `{}`.", quote!(#name)));
    let (output, body) = match (unwrap_type(ty, "Vec"), unwrap_type(ty, "Option")) {
        _ if is_copy(ty) => (quote!(#ty), quote!(self.#name)),
        (Some(element), _) => {
            let ir = core_crate();
            (quote!(#ir::define::List<'_, #element>), quote!(#ir::define::List::new(&self.#name)))
        }
        (_, Some(inner)) => (quote!(::core::option::Option<&#inner>), quote!(self.#name.as_ref())),
        _ => (quote!(&#ty), quote!(&self.#name)),
    };
    quote!(#[doc = #doc] pub fn #name(&self) -> #output { #body })
}

fn write_common(options: &mut Options, item: &mut ItemStruct, name: &LitStr, sigil: &str) -> TokenStream {
    let parameters = parameters(options, item);
    let (ir, ident, doc, p) = (core_crate(), &item.ident, doc_text(&item.attrs), local("p"));
    let (names, types): (Vec<_>, Vec<_>) = parameters.iter().map(|it| (&it.ident, &it.ty)).unzip();
    let methods: Vec<_> = parameters.iter().map(Parameter::methods).collect();
    let stated = options.value::<LitStr>("syntax");
    let (Hooks { parse, print, support }, text) = match options.hooks(stated.as_ref()) {
        Some((parse, print)) => {
            let (parse, print) = (call(&parse, &quote!(#p)), call(&print, &quote!(self, #p)));
            (Hooks { parse, print, support: quote!() }, String::new())
        }
        None => {
            let text = stated.unwrap_or_else(|| LitStr::new(&syntax::default_text(&parameters), name.span()));
            let hooks = options.recover_if_first(syntax::write(&text, &parameters));
            (hooks.unwrap_or(Hooks { parse: quote!(unreachable!()), print: quote!(), support: quote!() }), text.value())
        }
    };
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
