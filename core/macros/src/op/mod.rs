//! `#[op]`
//!
//! The macro first reads the struct and its options into a [`Declaration`], and compiles the syntax string to find its
//! mistakes. It then writes three things:
//!
//! - the typed view, with an accessor and a setter for each field (`view.rs`);
//! - the builders (`build.rs`);
//! - code that fills in the op's description when its name is first asked for (`describe.rs`).
//!
//! It writes no parser, printer or verifier. The core interprets the description for those, which keeps the generated
//! code small and the build fast.

mod build;
mod declaration;
mod describe;
mod field;
mod inference;
mod syntax;
mod view;

use declaration::Declaration;
use isogloss_syntax::op::{Arity, Kind};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemStruct;

use crate::common::{core_crate, view_impls};
use crate::options::Options;

pub(crate) fn write(options: &mut Options, item: ItemStruct) -> TokenStream {
    let op = Declaration::new(options, item);
    let ir = core_crate();
    let ItemStruct { attrs, vis, ident, .. } = &op.item;
    let syntax = syntax::check(&op, options);
    let accessors = op.fields.iter().map(|field| view::accessor(&op, field));
    let setters = op.fields.iter().map(|field| view::setter(&op, field));
    let inferences = op.fields.iter().map(|field| inference::write_function(&op, field));
    let build::Builders { functions: builders, options: builder_type } = build::write(&op, &syntax.exact);
    let description = describe::write(&op, &syntax);
    let view_impls = view_impls(ident);
    let branch = branch_impl(&op);
    quote! {
        #(#attrs)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #vis struct #ident<'a> {
            op: #ir::Op<'a>,
        }

        #[allow(dead_code, clippy::wrong_self_convention, clippy::should_implement_trait)]
        impl<'a> #ident<'a> {
            #(#accessors)*
            #builders
            #(#setters)*
            #(#inferences)*
        }

        #builder_type

        #view_impls

        impl<'a> #ir::OpDef<'a> for #ident<'a> {
            type View<'b> = #ident<'b>;

            #[inline]
            fn op_name() -> #ir::OpName {
                #[allow(clippy::useless_conversion)]
                static NAME: #ir::__private::DeclaredName = #ir::__private::DeclaredName::new(|| { #description });
                NAME.get()
            }

            #[inline]
            fn wrap(op: #ir::Op<'a>) -> Self {
                Self { op }
            }
        }

        #branch
    }
}

/// The `Branch` impl, if any successor has `#[operands(..)]`. For each successor it gives the group of operands that is
/// passed to it, and which list of that group.
fn branch_impl(op: &Declaration) -> Option<TokenStream> {
    if !op.is_branch() {
        return None;
    }
    let mut arms = Vec::new();
    for successor in op.of_kind(Kind::Successor) {
        let Some(name) = &successor.operands else { continue };
        let Some(operands) = op.of_kind(Kind::Operand).find(|field| field.ident == *name) else { continue };
        let group = operands.index;
        let first = successor.index;
        arms.push(match successor.arity {
            Arity::One => quote!(#first => Some((#group, 0)),),
            // Only the last field can hold several successors, so it has all from `first` on.
            _ => quote!(#first.. => Some((#group, successor - #first)),),
        });
    }
    let ir = core_crate();
    let ident = &op.item.ident;
    Some(quote! {
        impl<'a> #ir::interfaces::Branch<'a> for #ident<'a> {
            #[allow(unreachable_patterns)]
            fn forwarding(&self, successor: usize) -> ::core::option::Option<(usize, usize)> {
                match successor { #(#arms)* _ => None }
            }
        }
    })
}
