//! `#[dialect]`

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, ItemStruct, Result, Type};

use crate::common::{Options, core_crate, doc_text, fail};

pub(crate) fn write(mut options: Options, item: ItemStruct) -> Result<TokenStream> {
    let name = match options.optional_name() {
        Some(name) if !name.value().is_empty() && !name.value().contains('.') => name,
        name => {
            return fail(name.map_or_else(Span::call_site, |name| name.span()), "expected a namespace without a dot");
        }
    };
    let mut entries = Vec::new();
    let kinds = [
        ("requires", "require"),
        ("ops", "op"),
        ("types", "ty"),
        ("attributes", "attribute"),
        ("enums", "enumeration"),
    ];
    for (option, method) in kinds {
        let method = format_ident!("{method}");
        entries.extend(options.list::<Type>(option)?.into_iter().map(|entry| quote!(registry.#method::<#entry>();)));
    }
    entries.extend(options.value::<Expr>("register")?.map(|register| quote!(#register(registry);)));
    options.finish()?;
    let (ir, ident, doc) = (core_crate(), &item.ident, doc_text(&item.attrs));
    Ok(quote! {
        #[derive(Clone, Copy, Debug)]
        #item

        impl #ir::Dialect for #ident {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;

            #[allow(unused_variables)]
            fn register(registry: &mut #ir::Registry) {
                #(#entries)*
            }
        }

        #ir::link_dialect!(#ident);
    })
}
