//! The code that works out the types that a builder is not given.

use isogloss_syntax::op::{Arity, Source};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::declaration::{Declaration, Field};
use super::view::property_item;
use crate::common::{core_crate, core_crate_at, local};

/// The variable that holds the type or types of `field` in a builder.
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
            let types = exact_set(field);
            quote!(#types.only())
        }
    }
}

/// The constraint of `field` as a `TypeSet` of one type. The builder and the description both use this expression, so that a
/// constraint of several types gives one error.
pub(super) fn exact_set(field: &Field) -> TokenStream {
    let (constraint, span) = (&field.argument, field.argument.span());
    let ir = core_crate_at(span);
    quote_spanned!(span=> #ir::define::TypeSet::of_exact::<#constraint>())
}
