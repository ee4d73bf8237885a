//! `#[interface]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, FnArg, GenericParam, ItemTrait, Pat, Result, Signature, TraitItem, Type, parse_quote};

use crate::common::{core_crate, fail, view_impls};
use crate::options::Options;

/// The signature of `member`, if a table of function pointers can hold it.
fn signature_of(member: &TraitItem) -> Result<&Signature> {
    let TraitItem::Fn(method) = member else { return fail(member, "an interface has only methods") };
    let signature = &method.sig;
    if !signature.receiver().is_some_and(|receiver| receiver.reference.is_some() && receiver.mutability.is_none()) {
        return fail(&signature.ident, "a method of an interface takes `&self`");
    }
    let implicit =
        signature.inputs.iter().find(|input| matches!(input, FnArg::Typed(it) if matches!(*it.ty, Type::ImplTrait(_))));
    let explicit = signature.generics.type_params().next();
    match explicit.map(ToTokens::to_token_stream).or(implicit.map(ToTokens::to_token_stream)) {
        Some(parameter) => fail(parameter, "a method of an interface cannot be generic over types; take a `&dyn`"),
        None => Ok(signature),
    }
}

pub(crate) fn write(options: &mut Options, mut item: ItemTrait) -> TokenStream {
    let ir = core_crate();
    let (name, visibility) = (item.ident.clone(), item.vis.clone());
    let (view, table) = (format_ident!("{name}Op"), format_ident!("{name}Table"));
    if !matches!(item.generics.params.iter().collect::<Vec<_>>()[..], [GenericParam::Lifetime(l)] if l.lifetime.ident == "a")
    {
        options.reject(&name, format!("an interface has the lifetime of its op, and no other parameter: `{name}<'a>`"));
        item.generics = parse_quote!(<'a>);
    }
    let mut hooks = TokenStream::new();
    for hook in ["verify", "verify_regions"] {
        let (check, hook) = (options.value::<Expr>(hook), format_ident!("{hook}"));
        hooks.extend(check.map(
            |check| quote!(fn #hook(op: #ir::Op<'_>) -> #ir::Verdict { op.cast::<#view<'_>>().map_or(Ok(()), #check) }),
        ));
    }
    item.items.retain(|member| options.recover(signature_of(member)).is_some());

    let (mut fields, mut entries, mut methods) = (Vec::new(), Vec::new(), Vec::new());
    for member in &item.items {
        let TraitItem::Fn(method) = member else { continue };
        let signature = &method.sig;
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for (position, input) in signature.inputs.iter().enumerate() {
            let FnArg::Typed(input) = input else { continue };
            names.push(match &*input.pat {
                Pat::Ident(named) => format_ident!("{}", named.ident.to_string().trim_start_matches('_')),
                _ => format_ident!("argument{position}"),
            });
            types.push(&input.ty);
        }
        let (ident, output) = (&signature.ident, &signature.output);
        let lifetimes: Vec<_> = signature.generics.lifetimes().collect();
        let docs = method.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        fields.push(quote!(#ident: for<'a, #(#lifetimes),*> fn(#ir::Op<'a>, #(#types),*) #output));
        entries.push(quote!(#ident: |__op, #(#names),*| #name::#ident(&<O::View<'_> as #ir::OpDef<'_>>::wrap(__op), #(#names),*)));
        methods.push(quote! {
            #(#docs)*
            #[inline]
            pub fn #ident<#(#lifetimes),*>(self, #(#names: #types),*) #output {
                (self.table.#ident)(self.op, #(#names),*)
            }
        });
    }
    item.supertraits.push(parse_quote!(#ir::AsOp<'a>));
    let (view_doc, view_impls) = (format!("Any op that has the interface [`{name}`]."), view_impls(&view));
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
