//! Working out the types that are not spelled.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::declaration::{Arity, Declaration, Field, Kind};
use super::view::property_item;
use crate::common::{core_crate, core_crate_at, local};

/// Where the type of a field comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The field at this position.
    Same(usize),
    /// Its `#[infer]`.
    Inferred,
    /// Its constraint, which allows one type.
    Exact,
}

/// Each field whose type follows from those that are `known`, in an order that works. Where nothing else helps, a
/// field that `may_be_exact` is taken to have a constraint of one type.
pub(super) fn plan(
    op: &Declaration,
    mut known: Vec<bool>,
    may_be_exact: impl Fn(usize) -> bool,
) -> Vec<(usize, Source)> {
    let groups = op.type_groups();
    let mut steps = Vec::new();
    loop {
        let open = || (0..op.fields.len()).filter(|&at| op.fields[at].is_value() && !known[at]);
        // A field of varying size cannot tell another its type: it may be empty.
        let gives_type = |&at: &usize| known[at] && op.fields[at].arity == Arity::One;
        let can_take_one = |at: usize| op.fields[at].kind == Kind::Operand || op.fields[at].arity == Arity::One;
        let derive = |at: usize| {
            let field = &op.fields[at];
            let peer = groups.iter().filter(|group| group.contains(&at)).flatten().copied().find(gives_type);
            let is_inferred = field.infer.is_some() && op.inputs(field).iter().all(|&input| known[input]);
            let source =
                peer.filter(|_| can_take_one(at)).map(Source::Same).or(is_inferred.then_some(Source::Inferred));
            Some((at, source?))
        };
        let exact = || open().find(|&at| op.fields[at].infer.is_none() && can_take_one(at) && may_be_exact(at));
        let Some((at, source)) = open().find_map(derive).or_else(|| Some((exact()?, Source::Exact))) else {
            return steps;
        };
        known[at] = true;
        steps.push((at, source));
    }
}

/// The variable that holds the type or types of `field` in a parser or builder.
pub(super) fn type_variable(field: &Field) -> Ident {
    local(&format!("{}_{}_type", field.kind.noun(), field.index))
}

pub(super) fn function(field: &Field) -> Ident {
    format_ident!("__infer_{}", field.ident)
}

/// The function behind the `#[infer]` of `field`.
pub(super) fn write_function(op: &Declaration, field: &Field) -> TokenStream {
    let ir = core_crate();
    let Some(expression) = &field.infer else { return TokenStream::new() };
    let (mut parameters, mut reads) = (Vec::new(), Vec::new());
    for input in op.inputs(field).into_iter().map(|at| &op.fields[at]) {
        let (name, read) = (&input.ident, property_item(input, "read"));
        if input.is_value() {
            parameters.push(quote!(#name: ::core::option::Option<#ir::Type>));
            reads.push(quote!(let #name = #name?;));
        } else {
            parameters.push(quote!(#name: ::core::option::Option<&#ir::Attribute>));
            reads.push(quote!(let #name = #read(#name?)?;));
        }
    }
    let (output, body) = match field.arity {
        Arity::One => (quote!(#ir::Type), quote_spanned!(expression.span()=> ::core::convert::Into::into(#expression))),
        _ => (
            quote!(#ir::ShortList<#ir::Type>),
            quote!(::core::option::Option::map(#expression, |types| types.into_iter().collect())),
        ),
    };
    let function = function(field);
    quote! {
        #[inline]
        #[allow(clippy::useless_conversion)]
        fn #function(#(#parameters),*) -> ::core::option::Option<#output> {
            #(#reads)*
            #body
        }
    }
}

/// An expression for the type of `field` by `source`, as an `Option`. It reads properties from `state`, and the types
/// of values from their [variables](type_variable), which are `Option`s too.
pub(super) fn write_step(op: &Declaration, field: &Field, source: Source) -> TokenStream {
    let state = local("state");
    let read = |at: usize| {
        let (other, slot) = (&op.fields[at], op.fields[at].index);
        let variable = type_variable(other);
        if other.is_value() { quote!(#variable) } else { quote!(#state.property_at(#slot)) }
    };
    match source {
        Source::Same(at) if op.fields[at].is_value() => read(at),
        Source::Same(at) => {
            let property = read(at);
            quote!(#property.and_then(|value| value.ty().or(value.as_type())))
        }
        Source::Inferred => {
            let (view, function, inputs) = (&op.item.ident, function(field), op.inputs(field).into_iter().map(read));
            quote!(#view::#function(#(#inputs),*))
        }
        Source::Exact => {
            let (constraint, span) = (&field.argument, field.argument.span());
            let ir = core_crate_at(span);
            let ty = quote_spanned!(span=> <#constraint as #ir::define::ExactType>::ty());
            quote!(::core::option::Option::Some(#ty))
        }
    }
}
