//! The builders of an op: `builder`, the type that holds its named options, and the short form `build`.
//!
//! The code written here only hands the fields to an `OpParts`, which infers the result types from the op's
//! description.

use isogloss_syntax::op::{Arity, Inference, Kind, Source};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::declaration::Declaration;
use super::field::Field;
use super::view::{parameter_type, plain_type};
use crate::common::{core_crate, local};

/// The code for building one kind of op.
pub(super) struct Builders {
    /// The functions for the `impl` of the op's view.
    pub(super) functions: TokenStream,
    /// The type with a method for each optional property. It is empty for an op that has none.
    pub(super) options: TokenStream,
}

/// `exact` lists the fields that the op's syntax shows to have a constraint of one type.
pub(super) fn write(op: &Declaration, exact: &[usize]) -> Builders {
    let ir = core_crate();
    let view = &op.item.ident;
    let parts = local("parts");
    let inferences = plan_inferences(op, exact);

    // The parameters of `builder`, their names, and the statements of its body.
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    let mut statements = Vec::new();
    for (position, field) in op.fields.iter().enumerate() {
        if is_option(field) {
            continue;
        }
        if inferences.iter().any(|inference| inference.field == position) {
            // This keeps the place of the results, whose types are filled in when the op is built.
            statements.push(quote!(#parts.results(&[]);));
        } else if field.kind == Kind::Region && field.arity == Arity::One {
            statements.push(quote!(#parts.regions(1);));
        } else {
            let (name, ty) = (&field.ident, parameter_type(field));
            parameters.push(quote!(#name: #ty));
            arguments.push(name);
            statements.push(add_field(field, &quote!(#parts)));
        }
    }

    let has_options = op.fields.iter().any(is_option);
    let options_type = format_ident!("{view}Builder");
    let mut ready = quote!(#ir::OpBuilder::new(#parts));
    let mut ready_type = quote!(#ir::OpBuilder<#view<'static>>);
    if has_options {
        ready = quote!(#options_type(#ready));
        ready_type = quote!(#options_type);
    }
    let doc = format!("Starts a `{}` with its required fields. `build` or `try_build` then makes it.", op.name.value());
    let inferences = inferences.iter().map(write_inference);
    let short_form = write_short_form(op, &parameters, &arguments);
    let functions = quote! {
        #[doc = #doc]
        #[inline]
        #[allow(unused_mut, clippy::too_many_arguments)]
        pub fn builder(#(#parameters),*) -> #ready_type {
            let mut #parts = #ir::__private::OpParts::new(<Self as #ir::OpDef>::op_name(), &[#(#inferences),*]);
            #(#statements)*
            #ready
        }

        #short_form
    };
    Builders { functions, options: if has_options { write_options(op, &options_type) } else { TokenStream::new() } }
}

/// Whether `field` is set by a named option, not by a parameter.
fn is_option(field: &Field) -> bool {
    field.is_property() && field.is_optional()
}

/// How the builder infers the types of results. It takes a parameter for each result that has no inference.
///
/// Results are made parameters one at a time, since one given type may let others be inferred.
fn plan_inferences(op: &Declaration, exact: &[usize]) -> Vec<Inference> {
    let shape = op.shape();
    let mut given: Vec<bool> = op.fields.iter().map(|field| field.kind != Kind::Output).collect();
    loop {
        let inferences = shape.infer_types(given.clone(), |at| exact.contains(&at));
        let unknown = (0..given.len()).filter(|&at| !given[at] && inferences.iter().all(|step| step.field != at));
        // A result with `#[infer]` is chosen last, as it may only be waiting for one of the others.
        match unknown.min_by_key(|&at| op.fields[at].infer.is_some()) {
            Some(at) => given[at] = true,
            None => return inferences,
        }
    }
}

fn write_inference(&Inference { field, source }: &Inference) -> TokenStream {
    let ir = core_crate();
    let source = match source {
        Source::Same(peer) => quote!(Same(#peer)),
        Source::Inferred => quote!(Inferred),
        Source::Exact => quote!(Exact),
    };
    quote!(#ir::__private::Inference { field: #field, source: #ir::__private::TypeSource::#source })
}

/// The statement that hands the variable named after `field` to `parts`.
fn add_field(field: &Field, parts: &TokenStream) -> TokenStream {
    let Field { ident: name, index, argument, .. } = field;
    let slice = match field.arity {
        Arity::One => quote!(&[#name]),
        Arity::Optional => quote!(#name.as_slice()),
        Arity::Many | Arity::Lists => quote!(#name),
    };
    match field.kind {
        Kind::Operand if field.arity == Arity::Lists => quote!(#parts.operand_lists(#name);),
        Kind::Operand => quote!(#parts.operands(#slice);),
        Kind::Output => quote!(#parts.results(#slice);),
        Kind::Successor => quote!(#parts.successors(#slice);),
        Kind::Region => quote!(#parts.regions(#name);),
        Kind::Flag => quote!(#parts.flag(#index, #name);),
        Kind::Property => {
            let value = quote_spanned!(argument.span()=> ::core::convert::Into::into(#name));
            let value = if field.arity == Arity::One { quote!(Some(#value)) } else { value };
            // The call stands at the property's type, so that a type which cannot be a property is reported there.
            quote_spanned!(argument.span()=> #parts.property::<#argument>(#index, #value);)
        }
    }
}

/// `build`, which takes the same parameters as `builder` and returns a plain id.
fn write_short_form(op: &Declaration, parameters: &[TokenStream], arguments: &[&Ident]) -> TokenStream {
    let (ir, builder) = (core_crate(), local("builder"));
    let has_one_result = op.of_kind(Kind::Output).map(|field| field.arity).eq([Arity::One]);
    let has_regions = op.of_kind(Kind::Region).next().is_some();
    // The caller needs the op itself to fill its regions.
    let (output, method, returned) = if has_one_result && !has_regions {
        (quote!(#ir::ValueId), quote!(result), "its result")
    } else {
        (quote!(#ir::OpId), quote!(id), "it")
    };
    let regions = if has_regions { " Its regions are empty." } else { "" };
    let doc =
        format!("Makes a `{}` at the builder's insertion point, and returns {returned}.{regions}", op.name.value());
    quote! {
        #[doc = #doc]
        #[inline]
        #[track_caller]
        #[allow(clippy::too_many_arguments)]
        pub fn build(#builder: &mut #ir::Builder<'_>, #(#parameters),*) -> #output {
            Self::builder(#(#arguments),*).build(#builder).#method()
        }
    }
}

/// The type `name`, with a method for each optional property of `op`.
fn write_options(op: &Declaration, name: &Ident) -> TokenStream {
    let (ir, view, visibility) = (core_crate(), &op.item.ident, &op.item.vis);
    let methods = op.fields.iter().filter(|field| is_option(field)).map(write_option);
    let doc = format!("A `{}` that is not yet built, with a method for each optional property.", op.name.value());
    quote! {
        #[doc = #doc]
        #[derive(Debug)]
        #[must_use = "nothing is built until `build` or `try_build` is called"]
        #visibility struct #name(#ir::OpBuilder<#view<'static>>);

        #[allow(dead_code, clippy::wrong_self_convention, clippy::should_implement_trait)]
        impl #name {
            #(#methods)*

            /// Makes the op at the builder's insertion point, without verifying it.
            ///
            /// # Panics
            /// If a property is invalid, or the type of a result cannot be inferred.
            #[inline]
            #[track_caller]
            pub fn build(self, builder: &mut #ir::Builder<'_>) -> #ir::Built<#view<'static>> {
                self.0.build(builder)
            }

            /// Makes the op if it is valid. Otherwise the IR stays as it was, and the error is at the builder's
            /// location.
            #[inline]
            #[track_caller]
            pub fn try_build(
                self,
                builder: &mut #ir::Builder<'_>,
            ) -> ::core::result::Result<#ir::Built<#view<'static>>, #ir::Diagnostics> {
                self.0.try_build(builder)
            }
        }
    }
}

fn write_option(field: &Field) -> TokenStream {
    let name = &field.ident;
    let ty = if field.arity == Arity::Optional {
        // Both `value` and `Some(value)` or `None` are accepted.
        let value = plain_type(field);
        quote!(impl ::core::convert::Into<::core::option::Option<#value>>)
    } else {
        parameter_type(field)
    };
    let doc = format!("Sets `{}`. {}", field.name, field.doc);
    let statement = add_field(field, &quote!(self.0.parts));
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn #name(mut self, #name: #ty) -> Self {
            #statement
            self
        }
    }
}
