//! The code behind the types that follow from `#[infer]` or from a constraint.

use isogloss_syntax::op::Arity;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::declaration::Declaration;
use super::field::Field;
use super::view::property_item;
use crate::common::{core_crate, core_crate_at};

/// The name of the function that [`write_function`] writes.
pub(super) fn function(field: &Field) -> Ident {
    format_ident!("__infer_{}", field.ident)
}

/// The function that evaluates the `#[infer]` of `field`. It has a parameter for each field that the expression uses,
/// under that field's name, and returns `None` if one of them is missing or invalid.
pub(super) fn write_function(op: &Declaration, field: &Field) -> TokenStream {
    let ir = core_crate();
    let Some(expression) = &field.infer else { return TokenStream::new() };
    let mut parameters = Vec::new();
    let mut reads = Vec::new();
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

/// The constraint of `field` as a `TypeSet` of one type.
pub(super) fn exact_set(field: &Field) -> TokenStream {
    let (constraint, span) = (&field.argument, field.argument.span());
    let ir = core_crate_at(span);
    quote_spanned!(span=> #ir::define::TypeSet::of_exact::<#constraint>())
}
