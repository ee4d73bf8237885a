//! The code that fills in an op's `OpDescription`, by the calls that any program can make.

use isogloss_syntax::op::{Arity, Kind};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::declaration::{Declaration, Field};
use super::inference;
use super::syntax::Syntax;
use crate::common::{call, core_crate, doc_text, local};

/// The statements that make the op's `OpName`.
pub(super) fn write(op: &Declaration, syntax: &Syntax) -> TokenStream {
    let (ir, name, doc) = (core_crate(), &op.name, doc_text(&op.item.attrs));
    let mut calls = vec![quote!(document(#doc))];
    for (at, field) in op.fields.iter().enumerate() {
        calls.push(add_field(field, !syntax.is_faulty && syntax.exact.contains(&at)));
    }
    // These come after all the fields, whose slots the accessors know.
    for Field { name, rust_name, doc, sizes, .. } in &op.fields {
        calls.extend(sizes.iter().map(|sizes| quote!(property::<::std::vec::Vec<i32>>(#sizes))));
        if !doc.is_empty() {
            calls.push(quote!(document_field(#name, #doc)));
        }
        if name != rust_name {
            calls.push(quote!(rust_name(#name, #rust_name)));
        }
    }
    calls.extend(type_rules(op));
    calls.extend(behaviour(op));
    calls.extend(syntax.calls.iter().cloned());
    let description = local("description");
    quote! {
        let mut #description = #ir::define::OpDescription::new(#name);
        #(#description.#calls;)*
        #description.finish_declared()
    }
}

/// The call that adds `field`. It `is_exact` if its constraint must allow just one type.
fn add_field(field: &Field, is_exact: bool) -> TokenStream {
    let (ir, Field { name, argument, sizes, .. }) = (core_crate(), field);
    let arity = match field.arity {
        Arity::One => quote!(One),
        Arity::Optional => quote!(Optional),
        Arity::Many => quote!(Many),
        Arity::Lists => quote!(Lists(#sizes)),
    };
    let arity = quote!(#ir::define::Arity::#arity);
    let shape = argument.as_ref().map_or_else(|| quote!(AnyBlocks), |shape| quote!(#shape));
    let exact = inference::exact_set(field);
    match (field.kind, &field.default) {
        (Kind::Operand, _) if is_exact => quote!(add_operand(#name, #arity, #exact)),
        (Kind::Operand, _) => quote!(operand::<#argument>(#name, #arity)),
        (Kind::Output, _) if is_exact => quote!(add_result(#name, #arity, #exact)),
        (Kind::Output, _) => quote!(result::<#argument>(#name, #arity)),
        (Kind::Successor, _) => quote!(successor(#name, #arity)),
        (Kind::Region, _) => quote!(region(#name, #arity, #ir::define::RegionShape::#shape)),
        (Kind::Flag, _) => quote!(flag(#name)),
        (Kind::Property, Some(default)) => {
            let default = quote_spanned!(default.span()=> ::core::convert::Into::into(#default));
            quote!(default_property::<#argument>(#name, #default))
        }
        (Kind::Property, None) if field.arity == Arity::One => quote!(property::<#argument>(#name)),
        (Kind::Property, None) => quote!(optional_property::<#argument>(#name)),
    }
}

/// The calls for each `same_type(..)` and `#[infer]`.
fn type_rules(op: &Declaration) -> Vec<TokenStream> {
    let (view, inputs) = (&op.item.ident, local("inputs"));
    let mut calls = Vec::new();
    for tie in &op.ties {
        let names = tie.iter().map(|&at| &op.fields[at].name);
        calls.push(quote!(same_type(&[#(#names),*])));
    }
    for field in op.fields.iter().filter(|field| field.infer.is_some()) {
        let (mut names, mut arguments) = (Vec::new(), Vec::new());
        for (position, at) in op.inputs(field).into_iter().enumerate() {
            let held = if op.fields[at].is_value() { quote!(ty) } else { quote!(property) };
            names.push(&op.fields[at].name);
            arguments.push(quote!(#inputs[#position].#held()));
        }
        let (name, function) = (&field.name, inference::function(field));
        let as_list = (field.arity == Arity::One).then(|| quote!(.map(|ty| ::core::iter::once(ty).collect())));
        calls.push(quote!(infer(#name, &[#(#names),*], |#inputs| #view::#function(#(#arguments),*) #as_list)));
    }
    calls
}

/// The calls for its traits, interfaces and hooks.
fn behaviour(op: &Declaration) -> Vec<TokenStream> {
    let (ir, view) = (core_crate(), &op.item.ident);
    let mut calls = Vec::new();
    calls.extend(op.traits.iter().map(|name| quote!(with_trait::<#name>())));
    calls.extend(op.is_branch().then(|| quote!(interface::<dyn #ir::interfaces::Branch, #view>())));
    calls.extend(op.interfaces.iter().map(|name| quote_spanned!(name.span()=> interface::<dyn #name, #view>())));
    calls.extend(op.verify.iter().map(|check| adapt(op, check, false)).map(|check| quote!(verify(#check))));
    calls.extend(op.verify_regions.iter().map(|check| adapt(op, check, false)).map(|it| quote!(verify_regions(#it))));
    calls.extend(op.verify_symbols.iter().map(|check| adapt(op, check, true)).map(|it| quote!(verify_symbols(#it))));
    calls.extend(op.names.iter().map(|names| adapt(op, names, true)).map(|names| quote!(result_names(#names))));
    if let Some((parse, print)) = &op.hooks {
        let print = adapt(op, print, true);
        calls.push(quote!(syntax(#parse, #print)));
    }
    calls.extend(op.terminator.iter().map(|name| quote!(implicit_terminator(<#name as #ir::OpDef>::op_name))));
    calls.extend(op.default_dialect.iter().map(|dialect| quote!(default_dialect(#dialect))));
    calls
}

/// A closure that gives `hook` the op, and perhaps one more argument. The hook may take the typed view, or the plain
/// `Op` if several kinds of op share it.
fn adapt(op: &Declaration, hook: &Expr, takes_more: bool) -> TokenStream {
    let (ident, span) = (&op.item.ident, hook.span());
    let [view, more] = ["op", "more"].map(|name| Ident::new(name, Span::mixed_site().located_at(span)));
    let (typed, more) = (quote!(#ident { op: #view }), takes_more.then(|| quote!(, #more)));
    let call = call(hook, &quote_spanned!(span=> ::core::convert::Into::into(#typed) #more));
    quote!(|#view #more| #call)
}
