//! `#[dialect]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ItemStruct, Type};

use crate::common::{call, core_crate, doc_text};
use crate::options::Options;

pub(crate) fn write(options: &mut Options, item: ItemStruct) -> TokenStream {
    let name = options.name(|name| !name.is_empty() && !name.contains('.'), "a namespace without a dot");
    let mut entries = Vec::new();
    // Each option, with the method of `Registry` that registers its entries.
    let kinds = [
        ("requires", "require"),
        ("ops", "op"),
        ("types", "ty"),
        ("attributes", "attribute"),
        ("enums", "enumeration"),
    ];
    for (option, method) in kinds {
        let method = format_ident!("{method}");
        for entry in options.list::<Type>(option) {
            entries.push(quote!(registry.#method::<#entry>()));
        }
    }
    if let Some(register) = options.value("register") {
        entries.push(call(&register, &quote!(registry)));
    }
    let ir = core_crate();
    let ident = &item.ident;
    let doc = doc_text(&item.attrs);
    quote! {
        #[derive(Clone, Copy, Debug)]
        #item

        impl #ir::Dialect for #ident {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;

            #[allow(unused_variables)]
            fn register(registry: &mut #ir::Registry) {
                #(#entries;)*
            }
        }

        #ir::link_dialect!(#ident);
    }
}
