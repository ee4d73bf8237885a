//! The accessors and setters of an op's typed view.

use isogloss_syntax::op::{Arity, Kind};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;
use syn::spanned::Spanned;

use super::declaration::{Declaration, Field};
use crate::common::{core_crate, core_crate_at, split_type};

pub(super) fn accessor(op: &Declaration, field: &Field) -> TokenStream {
    let (ir, name, index) = (core_crate(), &field.ident, field.index);
    let (one, group) = match field.kind {
        Kind::Output => (quote!(result), quote!(result_group)),
        _ => (quote!(operand), quote!(operand_group)),
    };
    let list = |item: TokenStream| quote!(impl ExactSizeIterator<Item = #item> + DoubleEndedIterator + Clone);
    let is_leading = op.of_kind(field.kind).take(index).all(|earlier| earlier.arity == Arity::One);
    let (read, value) = (property_item(field, "read"), property_item(field, "Ref<'a>"));
    let read = quote!(self.op.property_at(#index).and_then(#read));
    let missing = format!("'{}' op lacks a valid `{}`", op.name.value(), field.name);
    let (output, body) = match (field.kind, field.arity) {
        (Kind::Flag, _) => (quote!(bool), quote!(self.op.property_at(#index).is_some())),
        (Kind::Property, Arity::One) => (quote!(#value), quote!(#read.expect(#missing))),
        (Kind::Property, _) => (quote!(::core::option::Option<#value>), read),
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
    let bounds = property_bound(field);
    quote! {
        #[doc = #doc]
        #[inline]
        #[track_caller]
        pub fn #name(self) -> #output #bounds {
            #body
        }
    }
}

/// `item` of the `PropertyValue` impl of a property. All of it stands at the property's type, so that the compiler
/// reports a missing impl there, and once.
pub(super) fn property_item(field: &Field, item: &str) -> TokenStream {
    let span = field.argument.span();
    let (ir, item) = (core_crate_at(span), LitStr::new(item, span).parse::<TokenStream>().expect("a path"));
    let ty = field.argument.as_ref().map_or_else(|| quote!(#ir::define::Unit), |ty| quote!(#ty));
    quote_spanned!(span=> <#ty as #ir::define::PropertyValue>::#item)
}

/// For a property, a `where` clause that its type is fit to be one. It changes nothing if it is. If it is not, it keeps the
/// compiler from saying so again for the accessor's signature.
fn property_bound(field: &Field) -> Option<TokenStream> {
    let (ir, ty) = (core_crate(), &field.argument);
    (field.kind == Kind::Property).then(|| quote!(where for<'deferred> #ty: #ir::define::PropertyValue))
}

/// The type of the value that builders and setters take for a property: `PropertyValue::Owned`, but spelled plainly, so
/// that documentation and error messages show it.
pub(super) fn plain_type(field: &Field) -> TokenStream {
    if let Some(stated) = &field.takes {
        return quote!(#stated);
    }
    let (ir, declared) = (core_crate(), &field.argument);
    // These name a kind of property and have no values of their own.
    let name = declared.as_ref().and_then(split_type).map(|(name, _)| name.to_string());
    match name.as_deref() {
        Some("SymbolName") => quote!(#ir::Text),
        Some("FlatSymbol") => quote!(#ir::SymbolRef),
        Some("TypedConstant") => quote!(#ir::Attribute),
        Some("DictionaryList") => quote!(#ir::attributes::Array),
        Some("Unit") => quote!(()),
        _ => quote!(#declared),
    }
}

/// The type by which a builder or setter takes an operand or property.
pub(super) fn parameter_type(field: &Field) -> TokenStream {
    let (ir, owned) = (core_crate(), plain_type(field));
    let item = match field.kind {
        Kind::Flag => return quote!(bool),
        Kind::Property if field.arity == Arity::One => {
            return quote_spanned!(field.argument.span()=> impl ::core::convert::Into<#owned>);
        }
        Kind::Region => return quote!(usize),
        Kind::Property => owned,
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
fn stored(field: &Field) -> TokenStream {
    let (ir, name, write) = (core_crate(), &field.ident, property_item(field, "write"));
    match (field.kind, field.arity) {
        (Kind::Flag, _) => quote!(#name.then_some(#ir::Attribute::UNIT)),
        (_, Arity::One) => {
            quote_spanned!(field.argument.span()=> Some(#write(::core::convert::Into::into(#name))))
        }
        _ => quote!(#name.map(#write)),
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
    let (setter, ty) = (format_ident!("set_{}", name), parameter_type(field));
    let doc = format!("Sets `{}` of `op`. Panics if that is not a `{}`.", field.name, kind.value());
    quote! {
        #[doc = #doc]
        #[track_caller]
        pub fn #setter(#target: &mut #ir::Ir, #id: #ir::OpId, #name: #ty) {
            assert!(#target.op(#id).name() == <Self as #ir::OpDef>::op_name(), "the op is not a '{}'", #kind);
            #target.#edit;
        }
    }
}
