//! `#[enumeration]` and `#[flags]`

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, Expr, Fields, Ident, ItemEnum, LitStr, parse_quote};

use crate::common::{core_crate, doc_text, snake_case};
use crate::options::Options;

/// Takes the `#[keyword]` marks off the variants, and returns each variant's keyword, which is also its default doc.
fn keywords(options: &mut Options, item: &mut ItemEnum) -> Vec<String> {
    let is_verbatim = options.flag("verbatim");
    let spelling = |variant: &Ident| if is_verbatim { variant.to_string() } else { snake_case(&variant.to_string()) };
    let mut keywords = Vec::new();
    for variant in &mut item.variants {
        if !variant.fields.is_empty() {
            let fields = std::mem::replace(&mut variant.fields, Fields::Unit);
            options.reject(fields, "a variant that is a keyword has no fields");
        }
        let marks: Vec<_> = variant.attrs.extract_if(.., |attribute| attribute.path().is_ident("keyword")).collect();
        let given = options.of_member(&marks, |options| options.value::<LitStr>("keyword"));
        let keyword = given.map_or_else(|| spelling(&variant.ident), |given| given.value());
        if keywords.contains(&keyword) {
            options.reject(&variant.ident, format!("two variants have the keyword `{keyword}`"));
        }
        if !variant.attrs.iter().any(|attribute| attribute.path().is_ident("doc")) {
            let doc = format!("`{keyword}`");
            variant.attrs.push(parse_quote!(#[doc = #doc]));
        }
        keywords.push(keyword);
    }
    keywords
}

/// An expression for the `EnumInfo` of `cases`, which is a slice of keywords with their bits.
fn info(options: &mut Options, item: &ItemEnum, cases: &TokenStream) -> TokenStream {
    let (ir, doc) = (core_crate(), doc_text(&item.attrs));
    let name = options.has_name().then(|| options.qualified_name());
    let storage = match (name, options.flag("i32"), options.flag("i64")) {
        (Some(name), false, false) => Ok(quote!(named(#name, #cases))),
        (None, true, false) => Ok(quote!(integer(32, #cases))),
        (None, false, true) => Ok(quote!(integer(64, #cases))),
        _ => Err(Error::new(Span::call_site(), "expected one of `i32`, `i64` and a name such as \"dialect.name\"")),
    };
    let storage = options.recover_if_first(storage).unwrap_or_else(|| quote!(integer(64, #cases)));
    let spaced = options.flag("spaced").then(|| quote!(.spaced()));
    quote!(#ir::define::EnumInfo::#storage #spaced.document(#doc))
}

/// The impls that enums and flags share. `bits` and `from_bits` are the bodies of the methods of those names.
fn impls(name: &Ident, info: &TokenStream, bits: &TokenStream, from_bits: &TokenStream) -> TokenStream {
    let ir = core_crate();
    quote! {
        impl #ir::define::Enumeration for #name {
            #[inline]
            fn info() -> &'static #ir::define::EnumInfo {
                static INFO: #ir::define::EnumInfo = #info;
                &INFO
            }

            #[inline]
            fn bits(self) -> u64 {
                #bits
            }

            #[inline]
            fn from_bits(bits: u64) -> ::core::option::Option<Self> {
                #from_bits
            }
        }

        impl ::core::fmt::Display for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.write_str(&#ir::Printer::render(|p| #ir::define::Enumeration::print_keywords(*self, p)))
            }
        }

        impl ::core::convert::From<#name> for #ir::Attribute {
            fn from(value: #name) -> Self {
                #ir::define::Enumeration::to_attribute(value)
            }
        }
    }
}

pub(crate) fn write_enum(options: &mut Options, mut item: ItemEnum) -> TokenStream {
    let keywords = keywords(options, &mut item);
    let name = &item.ident;
    let variants: Vec<&Ident> = item.variants.iter().map(|variant| &variant.ident).collect();
    let info = info(options, &item, &quote!(&[#((#keywords, #name::#variants as u64)),*]));
    let from_bits = quote!([#(Self::#variants),*].into_iter().find(|case| *case as u64 == bits));
    let impls = impls(name, &info, &quote!(self as u64), &from_bits);
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #item

        impl #name {
            /// How it is written.
            #[allow(dead_code)]
            pub const fn keyword(self) -> &'static str {
                match self { #(Self::#variants => #keywords),* }
            }
        }

        #impls
    }
}

pub(crate) fn write_flags(options: &mut Options, mut item: ItemEnum) -> TokenStream {
    let keywords = keywords(options, &mut item);
    let mut constants = Vec::new();
    let mut values: Vec<Expr> = Vec::new();
    for variant in &item.variants {
        let value = match &variant.discriminant {
            Some((_, value)) => value.clone(),
            None => {
                options.reject(&variant.ident, "a flag needs its bits: `= 1`");
                parse_quote!(0)
            }
        };
        let docs = &variant.attrs;
        let constant = format_ident!("{}", snake_case(&variant.ident.to_string()).to_uppercase());
        constants.push(quote!(#(#docs)* pub const #constant: Self = Self(#value);));
        values.push(value);
    }
    let ItemEnum { attrs, vis, ident: name, .. } = &item;
    if !values.iter().any(|value| quote!(#value).to_string() == "0") {
        options.reject(name, "flags need a keyword for the empty set, such as `None = 0`");
    }
    let info = info(options, &item, &quote!(&[#((#keywords, #values)),*]));
    let separator = options.value::<LitStr>("separator").map_or_else(|| ", ".to_owned(), |given| given.value());
    // Bits are valid only if they are a union of whole variants. Anything else could not be printed as keywords.
    let spelled = quote!([#(#values),*].into_iter().filter(|case: &u64| case & !bits == 0).fold(0, |a, b| a | b));
    let from_bits = quote!((#spelled == bits).then_some(Self(bits)));
    let quoted = options.flag("quoted").then(|| quote!(.quoted()));
    let impls = impls(name, &quote!(#info.flags(#separator) #quoted), &quote!(self.0), &from_bits);
    quote! {
        #(#attrs)*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #vis struct #name(u64);

        #[allow(dead_code)]
        impl #name {
            #(#constants)*

            /// Whether all flags of `other` are set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl ::core::ops::BitOr for #name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl ::core::ops::BitAnd for #name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        #impls
    }
}
