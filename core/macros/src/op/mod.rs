//! `#[op]`

mod build;
mod declaration;
mod describe;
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
    let (view_impls, branch) = (view_impls(ident), branch(&op));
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
                static NAME: ::std::sync::LazyLock<#ir::OpName> = ::std::sync::LazyLock::new(|| { #description });
                *NAME
            }

            #[inline]
            fn wrap(op: #ir::Op<'a>) -> Self {
                Self { op }
            }
        }

        #branch
    }
}

fn branch(op: &Declaration) -> Option<TokenStream> {
    let (ir, ident) = (core_crate(), &op.item.ident);
    let arms = op.of_kind(Kind::Successor).filter_map(|successor| {
        let group = op.of_kind(Kind::Operand).find(|field| Some(&field.ident) == successor.operands.as_ref())?.index;
        let first = successor.index;
        Some(match successor.arity {
            Arity::One => quote!(#first => Some((#group, 0)),),
            _ => quote!(#first.. => Some((#group, successor - #first)),),
        })
    });
    op.is_branch().then(|| {
        quote! {
            impl<'a> #ir::interfaces::Branch<'a> for #ident<'a> {
                #[allow(unreachable_patterns)]
                fn forwarding(&self, successor: usize) -> ::core::option::Option<(usize, usize)> {
                    match successor { #(#arms)* _ => None }
                }
            }
        }
    })
}
