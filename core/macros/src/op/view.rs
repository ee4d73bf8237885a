//! The accessors and setters of an op's typed view.

use isogloss_syntax::op::{Arity, Kind};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;
use syn::spanned::Spanned;

use super::declaration::Declaration;
use super::field::Field;
use crate::common::{core_crate, core_crate_at, local, split_type};

/// The return type and the body of an accessor.
struct Getter {
    output: TokenStream,
    body: TokenStream,
}

/// The message with which the accessor of a required `field` panics on an invalid op.
fn missing_message(op: &Declaration, field: &Field) -> String {
    format!("'{}' op lacks a valid `{}`", op.name.value(), field.name)
}

fn property_getter(op: &Declaration, field: &Field) -> Getter {
    let index = field.index;
    let read = property_item(field, "read");
    let value = property_item(field, "Ref<'a>");
    let optional = quote!(self.op.property_at(#index).and_then(#read));
    if field.arity == Arity::One {
        let missing = missing_message(op, field);
        Getter { output: value, body: quote!(#optional.expect(#missing)) }
    } else {
        Getter { output: quote!(::core::option::Option<#value>), body: optional }
    }
}

/// The getter of regions or successors. `one` and `all` are the methods of `Op` that give an `item` and all of them.
fn positional_getter(field: &Field, item: TokenStream, one: &TokenStream, all: &TokenStream) -> Getter {
    let index = field.index;
    if field.arity == Arity::One {
        return Getter { output: item, body: quote!(self.op.#one(#index)) };
    }
    // Only the last field of its kind can hold several, so it has all that are left.
    let output = quote!(impl ExactSizeIterator<Item = #item> + DoubleEndedIterator + Clone);
    Getter { output, body: quote!(self.op.#all().skip(#index)) }
}

/// The getter of operands or results.
fn value_getter(op: &Declaration, field: &Field) -> Getter {
    let ir = core_crate();
    let index = field.index;
    let (one, group) = match field.kind {
        Kind::Output => (quote!(result), quote!(result_group)),
        _ => (quote!(operand), quote!(operand_group)),
    };
    let value = quote!(#ir::Value<'a>);
    // If no earlier field varies in size, the position is known now and needs no look at the sizes of the groups.
    let has_fixed_position = op.of_kind(field.kind).take(index).all(|earlier| earlier.arity == Arity::One);
    let missing = missing_message(op, field);
    match field.arity {
        Arity::One if has_fixed_position => Getter { output: value, body: quote!(self.op.#one(#index)) },
        Arity::One => Getter { output: value, body: quote!(self.op.#group(#index).next().expect(#missing)) },
        Arity::Optional => {
            Getter { output: quote!(::core::option::Option<#value>), body: quote!(self.op.#group(#index).next()) }
        }
        Arity::Many => Getter { output: quote!(#ir::Values<'a>), body: quote!(self.op.#group(#index)) },
        Arity::Lists => Getter {
            output: quote!(impl Iterator<Item = #ir::Values<'a>> + Clone),
            body: quote!(self.op.operand_lists(#index)),
        },
    }
}

/// The method that reads `field`.
pub(super) fn accessor(op: &Declaration, field: &Field) -> TokenStream {
    let ir = core_crate();
    let name = &field.ident;
    let index = field.index;
    let Getter { output, body } = match field.kind {
        Kind::Flag => Getter { output: quote!(bool), body: quote!(self.op.property_at(#index).is_some()) },
        Kind::Property => property_getter(op, field),
        Kind::Region => positional_getter(field, quote!(#ir::Region<'a>), &quote!(region), &quote!(regions)),
        Kind::Successor => positional_getter(field, quote!(#ir::Block<'a>), &quote!(successor), &quote!(successors)),
        Kind::Operand | Kind::Output => value_getter(op, field),
    };
    let doc = if field.doc.is_empty() {
        let plural = if matches!(field.arity, Arity::Many | Arity::Lists) { "s" } else { "" };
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

/// The path of `item` in the `PropertyValue` impl of a property. All its tokens have the span of the property's type,
/// so that the compiler reports a missing impl there, and only once.
pub(super) fn property_item(field: &Field, item: &str) -> TokenStream {
    let span = field.argument.span();
    let ir = core_crate_at(span);
    // Parsing a literal is the way to give every token its span.
    let item: TokenStream = LitStr::new(item, span).parse().expect("a path");
    let ty = field.argument.as_ref().map_or_else(|| quote!(#ir::define::Unit), |ty| quote!(#ty));
    quote_spanned!(span=> <#ty as #ir::define::PropertyValue>::#item)
}

/// For a property, a `where` clause that its type implements `PropertyValue`. If it does, the clause changes nothing.
/// If it does not, the clause keeps the compiler from reporting that again for the accessor's signature. The unused
/// lifetime defers the check of the clause itself to the callers.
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

/// The function that sets `field`. Results, regions and successors have none.
pub(super) fn setter(op: &Declaration, field: &Field) -> TokenStream {
    let ir = core_crate();
    let Field { ident: name, index, .. } = field;
    let kind = &op.name;
    let [target, id] = ["ir", "op"].map(local);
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
        // Most setters are never called, and no code is made for an inline function until it is.
        #[inline]
        #[track_caller]
        pub fn #setter(#target: &mut #ir::Ir, #id: #ir::OpId, #name: #ty) {
            assert!(#target.op(#id).name() == <Self as #ir::OpDef>::op_name(), "the op is not a '{}'", #kind);
            #target.#edit;
        }
    }
}
