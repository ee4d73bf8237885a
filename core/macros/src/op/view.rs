//! The accessors and setters of an op's typed view.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::declaration::{Arity, Declaration, Field, Kind};
use crate::common::core_crate;

pub(super) fn accessor(op: &Declaration, field: &Field) -> TokenStream {
    let (ir, name, index) = (core_crate(), &field.ident, field.index);
    let (one, group) = match field.kind {
        Kind::Output => (quote!(result), quote!(result_group)),
        _ => (quote!(operand), quote!(operand_group)),
    };
    let list = |item: TokenStream| quote!(impl ExactSizeIterator<Item = #item> + DoubleEndedIterator + Clone);
    let is_leading = op.of_kind(field.kind).take(index).all(|earlier| earlier.arity == Arity::One);
    let value = property_value(field);
    let read = quote!(self.op.property_at(#index).and_then(#value::read));
    let missing = format!("'{}' op lacks a valid `{}`", op.name.value(), field.name);
    let (output, body) = match (field.kind, field.arity) {
        (Kind::Flag, _) => (quote!(bool), quote!(self.op.property_at(#index).is_some())),
        (Kind::Property, Arity::One) => (quote!(#value::Ref<'a>), quote!(#read.expect(#missing))),
        (Kind::Property, _) => (quote!(::core::option::Option<#value::Ref<'a>>), read),
        (Kind::Region, Arity::One) => (quote!(#ir::Region<'a>), quote!(self.op.region(#index))),
        (Kind::Region, _) => (list(quote!(#ir::Region<'a>)), quote!(self.op.regions().skip(#index))),
        (Kind::Successor, Arity::One) => (quote!(#ir::Block<'a>), quote!(self.op.successor(#index))),
        (Kind::Successor, _) => (list(quote!(#ir::Block<'a>)), quote!(self.op.successors().skip(#index))),
        (_, Arity::One) if is_leading => (quote!(#ir::Value<'a>), quote!(self.op.#one(#index))),
        (_, Arity::One) => (quote!(#ir::Value<'a>), quote!(self.op.#group(#index).next().expect(#missing))),
        (_, Arity::Optional) => (quote!(::core::option::Option<#ir::Value<'a>>), quote!(self.op.#group(#index).next())),
        (_, Arity::Many) => (quote!(#ir::Values<'a>), quote!(self.op.#group(#index))),
        (_, Arity::Lists) => {
            (quote!(impl Iterator<Item = #ir::Values<'a>> + Clone), quote!(self.op.operand_lists(#index)))
        }
    };
    let plural = if matches!(field.arity, Arity::Many | Arity::Lists) { "s" } else { "" };
    let doc = if field.doc.is_empty() {
        format!("The {}{plural} `{}`.", field.kind.noun(), field.name)
    } else {
        field.doc.clone()
    };
    quote! {
        #[doc = #doc]
        #[inline]
        #[track_caller]
        pub fn #name(self) -> #output {
            #body
        }
    }
}

/// The `PropertyValue` impl of a property.
pub(super) fn property_value(field: &Field) -> TokenStream {
    let ir = core_crate();
    match &field.argument {
        Some(ty) => quote!(<#ty as #ir::define::PropertyValue>),
        None => quote!(<#ir::define::Unit as #ir::define::PropertyValue>),
    }
}

/// The type by which a builder or setter takes an operand or property.
pub(super) fn parameter_type(field: &Field) -> TokenStream {
    let (ir, value) = (core_crate(), property_value(field));
    let item = match field.kind {
        Kind::Flag => return quote!(bool),
        Kind::Property if field.arity == Arity::One => return quote!(impl ::core::convert::Into<#value::Owned>),
        Kind::Region => return quote!(usize),
        Kind::Property => quote!(#value::Owned),
        Kind::Operand => quote!(#ir::ValueId),
        Kind::Output => quote!(#ir::Type),
        Kind::Successor => quote!(#ir::BlockId),
    };
    match field.arity {
        Arity::One => item,
        Arity::Optional => quote!(::core::option::Option<#item>),
        Arity::Many => quote!(&[#item]),
        Arity::Lists => quote!(&[::std::vec::Vec<#item>]),
    }
}

/// The `Option<Attribute>` for the parameter of a property.
pub(super) fn stored(field: &Field) -> TokenStream {
    let (ir, name, value) = (core_crate(), &field.ident, property_value(field));
    match (field.kind, field.arity) {
        (Kind::Flag, _) => quote!(#name.then_some(#ir::Attribute::UNIT)),
        (_, Arity::One) => quote!(::core::option::Option::Some(#value::write(#name.into()))),
        _ => quote!(#name.map(#value::write)),
    }
}

pub(super) fn setter(op: &Declaration, field: &Field) -> TokenStream {
    let (ir, name, index, kind) = (core_crate(), &field.ident, field.index, &op.name);
    let (target, id) = (crate::common::local("ir"), crate::common::local("op"));
    let edit = match (field.kind, field.arity) {
        (Kind::Property | Kind::Flag, _) => {
            let stored = stored(field);
            quote!(set_property_at(#id, #index, #stored))
        }
        (Kind::Operand, Arity::One) => {
            quote!(set_operand(#id, #target.op(#id).operand_group_range(#index).start, #name))
        }
        (Kind::Operand, Arity::Optional) => quote!(set_operand_group(#id, #index, #name.as_slice())),
        (Kind::Operand, Arity::Many) => quote!(set_operand_group(#id, #index, #name)),
        (Kind::Operand, Arity::Lists) => quote!(set_operand_lists(#id, #index, #name)),
        _ => return TokenStream::new(),
    };
    let (setter, ty) = (format_ident!("set_{name}"), parameter_type(field));
    let doc = format!("Sets `{}` of `op`. Panics if that is not a `{}`.", field.name, kind.value());
    quote! {
        #[doc = #doc]
        #[track_caller]
        pub fn #setter(#target: &mut #ir::Ir, #id: #ir::OpId, #name: #ty) {
            assert!(#target.op(#id).name() == <Self as #ir::OpDef>::op_name(), concat!("the op is not a '", #kind, "'"));
            #target.#edit;
        }
    }
}
