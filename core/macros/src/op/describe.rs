//! The code that fills in an op's `OpDescription`, by the calls that any program can make.

use isogloss_syntax::op::{Arity, Kind};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::declaration::Declaration;
use super::field::Field;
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
    // The properties for sizes are added after all fields, so that the slots of the others stay as the accessors
    // expect.
    for Field { name, rust_name, doc, sizes, .. } in &op.fields {
        if let Some(sizes) = sizes {
            calls.push(quote!(property::<::std::vec::Vec<i32>>(#sizes)));
        }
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
    let ir = core_crate();
    let Field { name, argument, sizes, .. } = field;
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
    for positions in &op.same_types {
        let names = positions.iter().map(|&at| &op.fields[at].name);
        calls.push(quote!(same_type(&[#(#names),*])));
    }
    for field in op.fields.iter().filter(|field| field.infer.is_some()) {
        let mut names = Vec::new();
        let mut arguments = Vec::new();
        for (position, at) in op.inputs(field).into_iter().enumerate() {
            let held = if op.fields[at].is_value() { quote!(ty) } else { quote!(property) };
            names.push(&op.fields[at].name);
            arguments.push(quote!(#inputs[#position].#held()));
        }
        let (name, function) = (&field.name, inference::function(field));
        // The description wants a list of types for every field.
        let as_list = (field.arity == Arity::One).then(|| quote!(.map(|ty| ::core::iter::once(ty).collect())));
        let method = if field.is_unchecked { quote!(assume_types) } else { quote!(infer) };
        calls.push(quote!(#method(#name, &[#(#names),*], |#inputs| #view::#function(#(#arguments),*) #as_list)));
    }
    calls
}

/// The calls for its traits, interfaces and hooks.
fn behaviour(op: &Declaration) -> Vec<TokenStream> {
    let (ir, view) = (core_crate(), &op.item.ident);
    let mut calls = Vec::new();
    for name in &op.traits {
        calls.push(quote!(with_trait::<#name>()));
    }
    if op.is_branch() {
        calls.push(quote!(interface::<dyn #ir::interfaces::Branch, #view>()));
    }
    for name in &op.interfaces {
        calls.push(quote_spanned!(name.span()=> interface::<dyn #name, #view>()));
    }
    let hooks = [
        (quote!(verify), &op.verify, Arguments::Op),
        (quote!(verify_regions), &op.verify_regions, Arguments::Op),
        (quote!(verify_symbols), &op.verify_symbols, Arguments::OpAndOneMore),
        (quote!(result_names), &op.names, Arguments::OpAndOneMore),
        (quote!(custom_if), &op.custom_if, Arguments::Op),
    ];
    for (method, hook, arguments) in hooks {
        if let Some(hook) = hook {
            let closure = hook_closure(op, hook, arguments);
            calls.push(quote!(#method(#closure)));
        }
    }
    if let Some((parse, print)) = &op.hooks {
        let print = hook_closure(op, print, Arguments::OpAndOneMore);
        calls.push(quote!(syntax(#parse, #print)));
    }
    if op.has_equal_sizes {
        calls.push(quote!(sizing(#ir::define::Sizing::Equal, #ir::define::Sizing::AsNeeded)));
    }
    if let Some(terminator) = &op.terminator {
        calls.push(quote!(implicit_terminator(<#terminator as #ir::OpDef>::op_name)));
    }
    if let Some(dialect) = &op.default_dialect {
        calls.push(quote!(default_dialect(#dialect)));
    }
    calls
}

/// What a hook is called with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    Op,
    /// The op, and something else such as the printer.
    OpAndOneMore,
}

/// A closure that takes a plain `Op` and calls `hook`. The view is passed through `Into`, so the hook may take either
/// the typed view, or a plain `Op` if several kinds of op share it.
fn hook_closure(op: &Declaration, hook: &Expr, arguments: Arguments) -> TokenStream {
    let span = hook.span();
    let [plain_op, more] = ["op", "more"].map(|name| Ident::new(name, Span::mixed_site().located_at(span)));
    let more = (arguments == Arguments::OpAndOneMore).then(|| quote!(, #more));
    let ident = &op.item.ident;
    let view = quote!(#ident { op: #plain_op });
    let call = call(hook, &quote_spanned!(span=> ::core::convert::Into::into(#view) #more));
    quote!(|#plain_op #more| #call)
}
