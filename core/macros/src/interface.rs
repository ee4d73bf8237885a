//! `#[interface]`
//!
//! A view of an op is made on the fly and is not stored, so there is nothing for a `&dyn Trait` to point to. The macro
//! therefore builds the dynamic dispatch by hand. For a trait `Name` it writes:
//!
//! - `NameTable`, a struct with one function pointer for each method. Each takes a plain `Op`.
//! - An impl of `ImplementedBy<O>`, which fills that table for any kind of op `O` that implements the trait. The op's
//!   description keeps the table, under the type `dyn Name`.
//! - `NameOp`, a view that holds an op and its table, and has a method for each function pointer.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Expr, FnArg, GenericParam, Ident, ItemTrait, Pat, Result, Signature, TraitItem, TraitItemFn, Type, parse_quote,
};

use crate::common::{core_crate, fail, view_impls};
use crate::options::Options;

/// The signature of `member`, if a table of function pointers can hold it.
fn signature_of(member: &TraitItem) -> Result<&Signature> {
    let TraitItem::Fn(method) = member else { return fail(member, "an interface has only methods") };
    let signature = &method.sig;
    if !signature.receiver().is_some_and(|receiver| receiver.reference.is_some() && receiver.mutability.is_none()) {
        return fail(&signature.ident, "a method of an interface takes `&self`");
    }
    const GENERIC: &str = "a method of an interface cannot be generic over types; take a `&dyn`";
    if let Some(parameter) = signature.generics.type_params().next() {
        return fail(parameter, GENERIC);
    }
    for input in &signature.inputs {
        if matches!(input, FnArg::Typed(typed) if matches!(*typed.ty, Type::ImplTrait(_))) {
            return fail(input, GENERIC);
        }
    }
    Ok(signature)
}

/// The code for one method of an interface.
struct Method {
    /// The declaration of its function pointer in the table.
    field: TokenStream,
    /// The value of that field for the kind of op `O`.
    entry: TokenStream,
    /// The method of the view, which calls the function pointer.
    forwarder: TokenStream,
}

impl Method {
    fn new(interface: &Ident, method: &TraitItemFn) -> Self {
        let mut names = Vec::new();
        let mut types = Vec::new();
        for (position, input) in method.sig.inputs.iter().enumerate() {
            let FnArg::Typed(input) = input else { continue };
            names.push(match &*input.pat {
                // A default method may ignore a parameter, but the view passes it on.
                Pat::Ident(named) => format_ident!("{}", named.ident.to_string().trim_start_matches('_')),
                _ => format_ident!("argument{position}"),
            });
            types.push(&input.ty);
        }
        let ir = core_crate();
        let Signature { ident, output, generics, .. } = &method.sig;
        let lifetimes: Vec<_> = generics.lifetimes().collect();
        let docs = method.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let typed_view = quote!(<O::View<'_> as #ir::OpDef<'_>>::wrap(__op));
        Self {
            field: quote!(#ident: for<'a, #(#lifetimes),*> fn(#ir::Op<'a>, #(#types),*) #output),
            entry: quote!(#ident: |__op, #(#names),*| #interface::#ident(&#typed_view, #(#names),*)),
            forwarder: quote! {
                #(#docs)*
                #[inline]
                pub fn #ident<#(#lifetimes),*>(self, #(#names: #types),*) #output {
                    (self.table.#ident)(self.op, #(#names),*)
                }
            },
        }
    }
}

/// The methods of `Interface` for the options `verify` and `verify_regions`, which are functions of the `view`.
fn write_hooks(options: &mut Options, view: &Ident) -> TokenStream {
    let ir = core_crate();
    let mut hooks = TokenStream::new();
    for option in ["verify", "verify_regions"] {
        let Some(check) = options.value::<Expr>(option) else {
            if option == "verify" {
                hooks.extend(quote! { const HAS_RULE: bool = false; });
            }
            continue;
        };
        let hook = format_ident!("{option}");
        hooks.extend(quote! {
            fn #hook(op: #ir::Op<'_>) -> #ir::Verdict {
                op.cast::<#view<'_>>().map_or(Ok(()), #check)
            }
        });
    }
    hooks
}

pub(crate) fn write(options: &mut Options, mut item: ItemTrait) -> TokenStream {
    let ir = core_crate();
    let name = item.ident.clone();
    let visibility = item.vis.clone();
    let view = format_ident!("{name}Op");
    let table = format_ident!("{name}Table");

    let parameters: Vec<_> = item.generics.params.iter().collect();
    if !matches!(parameters[..], [GenericParam::Lifetime(only)] if only.lifetime.ident == "a") {
        options.reject(&name, format!("an interface has the lifetime of its op, and no other parameter: `{name}<'a>`"));
        item.generics = parse_quote!(<'a>);
    }
    let hooks = write_hooks(options, &view);
    item.items.retain(|member| options.recover(signature_of(member)).is_some());

    let mut fields = Vec::new();
    let mut entries = Vec::new();
    let mut methods = Vec::new();
    for member in &item.items {
        let TraitItem::Fn(method) = member else { continue };
        let Method { field, entry, forwarder } = Method::new(&name, method);
        fields.push(field);
        entries.push(entry);
        methods.push(forwarder);
    }
    // This lets default methods reach the op.
    item.supertraits.push(parse_quote!(#ir::AsOp<'a>));
    let view_doc = format!("Any op that has the interface [`{name}`].");
    let view_impls = view_impls(&view);
    quote! {
        #item

        #[doc(hidden)]
        #[allow(missing_debug_implementations, clippy::type_complexity)]
        #visibility struct #table { #(#fields),* }

        #[doc = #view_doc]
        #[derive(Clone, Copy)]
        #visibility struct #view<'a> {
            op: #ir::Op<'a>,
            #[allow(dead_code)]
            table: &'static #table,
        }

        #[allow(dead_code)]
        impl<'a> #view<'a> { #(#methods)* }

        #view_impls

        impl ::core::fmt::Debug for #view<'_> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.op, f)
            }
        }

        impl<'a> #ir::OpView<'a> for #view<'a> {
            #[inline]
            fn from_op(op: #ir::Op<'a>) -> ::core::option::Option<Self> {
                op.name().interface::<dyn #name<'static>>().map(|table| Self { op, table })
            }
        }

        impl #ir::define::Interface for dyn #name<'static> {
            type Table = #table;

            #hooks
        }

        #[diagnostic::do_not_recommend]
        impl<O: #ir::OpDef<'static>> #ir::define::ImplementedBy<O> for dyn #name<'static>
        where
            for<'a> O::View<'a>: #name<'a>,
        {
            fn table() -> #table {
                #table { #(#entries),* }
            }
        }
    }
}
