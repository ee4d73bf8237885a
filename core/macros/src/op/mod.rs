//! `#[op]`

mod build;
mod declaration;
mod format;
mod groups;
mod hooks;
mod inference;
mod view;

use declaration::{Arity, Declaration, Field, Kind};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, ItemStruct};

use crate::common::{call, core_crate, doc_text, local, view_impls};
use crate::options::Options;

pub(crate) fn write(options: &mut Options, item: ItemStruct) -> TokenStream {
    let op = Declaration::new(options, item);
    let ir = core_crate();
    let ItemStruct { attrs, vis, ident, .. } = &op.item;
    let hooks = op.syntax.as_ref().map(|syntax| {
        options.recover_if_first(hooks::write(&op, syntax)).unwrap_or_else(|| hooks::stand_in(&op, syntax))
    });
    let (hooks, exact) = hooks.map(|hooks| (hooks.code, hooks.exact)).unwrap_or_default();
    let accessors = op.fields.iter().map(|field| view::accessor(&op, field));
    let setters = op.fields.iter().map(|field| view::setter(&op, field));
    let inferences = op.fields.iter().map(|field| inference::write_function(&op, field));
    let (builders, description) = (build::write(&op, &exact), describe(&op));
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
            #hooks
        }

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

fn is_branch(op: &Declaration) -> bool {
    op.fields.iter().any(|field| field.operands.is_some())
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
    is_branch(op).then(|| {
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

/// The call on an `OpDescription` that adds `field`.
fn describe_field(field: &Field) -> TokenStream {
    let (ir, Field { name, argument, sizes, .. }) = (core_crate(), field);
    let arity = match field.arity {
        Arity::One => quote!(One),
        Arity::Optional => quote!(Optional),
        Arity::Many => quote!(Many),
        Arity::Lists => quote!(Lists(#sizes)),
    };
    let arity = quote!(#ir::define::Arity::#arity);
    let shape = argument.as_ref().map_or_else(|| quote!(AnyBlocks), |shape| quote!(#shape));
    match (field.kind, &field.default) {
        (Kind::Operand, _) => quote!(operand::<#argument>(#name, #arity)),
        (Kind::Output, _) => quote!(result::<#argument>(#name, #arity)),
        (Kind::Successor, _) => quote!(successor(#name, #arity)),
        (Kind::Region, _) => quote!(region(#name, #arity, #ir::define::RegionShape::#shape)),
        (Kind::Flag, _) => quote!(optional_property::<#ir::define::Unit>(#name)),
        (Kind::Property, Some(default)) => {
            let default = quote_spanned!(default.span()=> ::core::convert::Into::into(#default));
            quote!(default_property::<#argument>(#name, #default))
        }
        (Kind::Property, None) if field.arity == Arity::One => quote!(property::<#argument>(#name)),
        (Kind::Property, None) => quote!(optional_property::<#argument>(#name)),
    }
}

/// The calls that add the checks of `same_type(..)` and `#[infer]`.
fn describe_constraints(op: &Declaration) -> impl Iterator<Item = TokenStream> {
    let ident = &op.item.ident;
    let group = |field: &Field| {
        let (index, method) = (field.index, format_ident!("{}_group", field.kind.noun()));
        quote!(op.#method(#index))
    };
    let ties = op.ties.iter().map(move |tie| {
        let fields = tie.iter().map(|&at| &op.fields[at]);
        let names = fields.clone().map(|field| format!("`{}`", field.name)).collect::<Vec<_>>().join(", ");
        let types = fields.map(|field| match (field.is_value(), group(field), field.index) {
            (true, values, _) => quote!(#values.types()),
            (false, _, slot) => quote!(op.property_at(#slot).and_then(|value| value.ty().or(value.as_type()))),
        });
        quote!(constraint(|op| op.__check_same_type(#names, ::core::iter::empty()#(.chain(#types))*)))
    });
    let inferred = op.fields.iter().filter(|field| field.infer.is_some()).map(move |field| {
        let inputs = op.inputs(field).into_iter().map(|at| match (&op.fields[at], op.fields[at].index) {
            (Field { kind: Kind::Property, .. }, slot) => quote!(op.property_at(#slot)),
            (Field { ident: input, .. }, _) => quote!(Some(#ident { op }.#input().ty())),
        });
        let (name, values, function) = (&field.name, group(field), inference::function(field));
        let list =
            if field.arity == Arity::One { quote!(as_ref().map(::core::slice::from_ref)) } else { quote!(as_deref()) };
        quote!(constraint(|op| op.__check_inferred(#name, #values, #ident::#function(#(#inputs),*).#list)))
    });
    ties.chain(inferred)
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

/// The statements that make the op's `OpName`.
fn describe(op: &Declaration) -> TokenStream {
    let (ir, ident, name) = (core_crate(), &op.item.ident, &op.name);
    let (doc, syntax) = (
        doc_text(&op.item.attrs),
        op.syntax.as_ref().map(|syntax| syntax.value().replace('\n', " ")).unwrap_or_default(),
    );
    let mut calls = vec![quote!(document(#doc, #syntax))];
    calls.extend(op.fields.iter().map(describe_field));
    calls.extend(
        op.fields
            .iter()
            .filter_map(|field| field.sizes.as_ref())
            .map(|sizes| quote!(property::<::std::vec::Vec<i32>>(#sizes))),
    );
    calls.extend(
        op.fields
            .iter()
            .filter(|field| !field.doc.is_empty())
            .map(|Field { name, doc, .. }| quote!(document_field(#name, #doc))),
    );
    calls.extend(describe_constraints(op));
    calls.extend(op.traits.iter().map(|name| quote!(with_trait::<#name>())));
    calls.extend(is_branch(op).then(|| quote!(interface::<dyn #ir::interfaces::Branch, #ident>())));
    calls.extend(op.interfaces.iter().map(|name| quote_spanned!(name.span()=> interface::<dyn #name, #ident>())));

    calls.extend(op.verify.iter().map(|check| adapt(op, check, false)).map(|check| quote!(verify(#check))));
    calls.extend(op.verify_regions.iter().map(|check| adapt(op, check, false)).map(|it| quote!(verify_regions(#it))));
    calls.extend(op.verify_symbols.iter().map(|check| adapt(op, check, true)).map(|it| quote!(verify_symbols(#it))));
    calls.extend(op.names.iter().map(|names| adapt(op, names, true)).map(|names| quote!(result_names(#names))));
    calls.extend(op.hooks.iter().map(|(parse, print)| {
        let print = adapt(op, print, true);
        quote!(syntax(#parse, #print))
    }));
    calls.extend(op.syntax.iter().map(|_| quote!(syntax(#ident::__parse, #ident::__print))));
    calls.extend(op.terminator.iter().map(|name| quote!(implicit_terminator(<#name as #ir::OpDef>::op_name))));
    calls.extend(op.default_dialect.iter().map(|dialect| quote!(default_dialect(#dialect))));
    let description = local("description");
    quote! {
        let mut #description = #ir::define::OpDescription::new(#name);
        #(#description.#calls;)*
        #description.finish()
    }
}
